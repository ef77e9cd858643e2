//! The checkers board: 32 numbered cells under a layer of pieces.

mod cells;
mod gesture;
mod pieces;

use kempelen_checkers::{Move, Position, Square};
use kempelen_game::Side;
use leptos::html::Div;
use leptos::prelude::*;
use web_sys::PointerEvent;

use self::gesture::{Gesture, Response};
pub use self::pieces::{pieces_in_words, still_pieces};
use crate::browser;

/// A press that moves less than this share of a square is a tap.
const DRAG_THRESHOLD: f64 = 0.15;
/// A click this soon after a pointer event is that event's echo.
const CLICK_ECHO: kempelen_game::Millis = kempelen_game::Millis(500);
const NUMBERS_KEY: &str = "checkers-numbers";

/// Column and row, from the top left.
pub fn cell_of(square: Square, orientation: Side) -> (u8, u8) {
    if orientation == Side::White { (square.column(), square.row()) } else { (7 - square.column(), 7 - square.row()) }
}

fn square_at((column, row): (u8, u8), orientation: Side) -> Option<Square> {
    if orientation == Side::White {
        Square::at(row, column)
    } else {
        Square::at(7u8.checked_sub(row)?, 7u8.checked_sub(column)?)
    }
}

/// Whether this browser shows the squares' numbers.
pub fn numbers_setting() -> RwSignal<bool> {
    let is_on = RwSignal::new(true);
    Effect::new(move || is_on.set(browser::recall(NUMBERS_KEY).is_none_or(|is_on| is_on == "true")));
    Effect::watch(move || is_on.get(), |is_on, _, _| browser::remember(NUMBERS_KEY, &is_on.to_string()), false);
    is_on
}

#[derive(Clone, Copy)]
struct Hands {
    position: Memo<Position>,
    orientation: Signal<Side>,
    /// The moves that the viewer may make.
    moves: Memo<Vec<Move>>,
    gesture: RwSignal<Gesture>,
    /// Where the centre of the piece in the hand is, in squares from the top left.
    dragged_to: RwSignal<Option<(f64, f64)>>,
    /// Where the pointer went down on a piece, and whether that piece was already chosen.
    grip: StoredValue<Option<((f64, f64), bool)>>,
    last_pointer_event: StoredValue<kempelen_game::Timestamp>,
    surface: NodeRef<Div>,
    on_move: Callback<Move>,
    on_hint: Callback<&'static str>,
}

/// A board to play on, by pointer or keyboard.
#[component]
pub fn CheckersBoard(
    position: Memo<Position>,
    last_move: Memo<Option<Move>>,
    #[prop(into)] orientation: Signal<Side>,
    may_move: Memo<bool>,
    #[prop(into)] shows_numbers: Signal<bool>,
    on_move: Callback<Move>,
    /// Told why a tap did nothing.
    on_hint: Callback<&'static str>,
    /// A move to point out.
    #[prop(optional, into)]
    arrow: Signal<Option<Move>>,
) -> impl IntoView {
    let moves = Memo::new(move |_| if may_move.get() { position.get().legal_moves().to_vec() } else { Vec::new() });
    let (gesture, dragged_to, grip, last_pointer_event) = Default::default();
    let hands = Hands {
        position,
        orientation,
        moves,
        gesture,
        dragged_to,
        grip,
        last_pointer_event,
        surface: NodeRef::new(),
        on_move,
        on_hint,
    };
    Effect::watch(move || (position.track(), moves.track()), move |_, _, _| hands.let_go(), false);
    let arrow = move || {
        let centre =
            |square| <[u8; 2]>::from(cell_of(square, orientation.get())).map(|index| format!("{index}.5")).join(",");
        let points: Vec<String> = arrow.get()?.path().into_iter().map(centre).collect();
        let (x, y) = cell_of(arrow.get()?.to(), orientation.get());
        Some(view! { <polyline points=points.join(" ") /> <circle cx=format!("{x}.5") cy=format!("{y}.5") r="0.2" /> })
    };
    view! {
        <div
            class="board checkers"
            class:playable=may_move
            class:numbered=shows_numbers
            node_ref=hands.surface
            on:pointerdown=move |event| hands.pointer_down(&event)
            on:pointermove=move |event| hands.pointer_moved(&event)
            on:pointerup=move |event| hands.pointer_up(&event)
            on:pointercancel=move |_| hands.let_go()
            on:contextmenu=|event| event.prevent_default()
            // A click must not take the focus, or the arrow keys would stop stepping through the moves.
            on:mousedown=|event| event.prevent_default()
        >
            {cells::cells(hands, last_move)}
            {pieces::layer(hands)}
            <svg class="shapes route" viewBox="0 0 8 8" aria-hidden="true">{arrow}</svg>
        </div>
    }
    .into_any()
}

impl Hands {
    fn tap(self, square: Square) {
        let (mut gesture, moves) = (self.gesture.get_untracked(), self.moves.get_untracked());
        let response = gesture.tap(square, &self.position.get_untracked(), &moves);
        self.gesture.set(gesture);
        match response {
            Response::Play(mv) => self.on_move.run(mv),
            Response::Hint(words) => self.on_hint.run(words),
            Response::Nothing => {}
        }
    }

    /// Screen readers send a bare click, with no pointer events before it.
    fn click(self, square: Square) {
        if browser::now() - self.last_pointer_event.get_value() > CLICK_ECHO {
            self.tap(square);
        }
    }

    fn let_go(self) {
        self.grip.set_value(None);
        self.dragged_to.set(None);
        self.gesture.set(Gesture::default());
    }

    fn pointer_down(self, event: &PointerEvent) {
        self.last_pointer_event.set_value(browser::now());
        let Some(point) = self.point_under(event).filter(|_| event.is_primary()) else { return };
        let Some(square) = self.square_near(point).filter(|_| event.button() == 0) else { return self.let_go() };
        let was_chosen = self.gesture.read_untracked().head() == Some(square);
        if !was_chosen {
            self.tap(square);
        }
        if let Some(surface) =
            self.surface.get_untracked().filter(|_| self.gesture.read_untracked().head() == Some(square))
        {
            surface.set_pointer_capture(event.pointer_id()).ok();
            self.grip.set_value(Some((point, was_chosen)));
        }
    }

    fn pointer_moved(self, event: &PointerEvent) {
        let Some((((from_x, from_y), _), (x, y))) = self.grip.get_value().zip(self.point_under(event)) else { return };
        if event.is_primary()
            && ((x - from_x).hypot(y - from_y) >= DRAG_THRESHOLD || self.dragged_to.get_untracked().is_some())
        {
            self.dragged_to.set(Some((x.clamp(0.0, 8.0), y.clamp(0.0, 8.0))));
        }
    }

    fn pointer_up(self, event: &PointerEvent) {
        self.last_pointer_event.set_value(browser::now());
        let Some((_, was_chosen)) = self.grip.write_value().take_if(|_| event.is_primary()) else { return };
        let was_dragged = self.dragged_to.write().take().is_some();
        let Some(square) = self.point_under(event).and_then(|point| self.square_near(point)) else { return };
        let (is_same, is_target) = self.gesture.with_untracked(|it| {
            (it.head() == Some(square), it.targets(&self.moves.read_untracked()).contains(square))
        });
        if if is_same { was_chosen && !was_dragged } else { is_target } {
            self.tap(square);
        }
    }

    /// In squares from the top left corner.
    fn point_under(self, event: &PointerEvent) -> Option<(f64, f64)> {
        let bounds = self.surface.get_untracked()?.get_bounding_client_rect();
        let across = |pixel: i32, edge: f64| (f64::from(pixel) - edge) * 8.0 / bounds.width();
        Some((across(event.client_x(), bounds.left()), across(event.client_y(), bounds.top())))
    }

    fn square_near(self, (x, y): (f64, f64)) -> Option<Square> {
        (x >= 0.0 && y >= 0.0).then(|| square_at((x as u8, y as u8), self.orientation.get_untracked()))?
    }
}
