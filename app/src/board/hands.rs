//! Turns pointer and key events into presses and releases of squares.

use kempelen_game::club::Preferences;
use kempelen_game::{Millis, Side, Timestamp};
use leptos::html::Div;
use leptos::prelude::*;
use shakmaty::uci::UciMove;
use shakmaty::{Bitboard, Board, Chess, Move, Position, Role, Square};
use web_sys::PointerEvent;

use super::interaction::{Control, Intent, Interaction, Situation, after_premoves};
use super::pieces::Drag;
use super::shapes::Shape;
use super::square_at;
use crate::{browser, viewer};

/// A press that moves less than this many pixels is a tap.
const DRAG_THRESHOLD: f64 = 3.0;
/// A click this soon after a pointer event is that event's echo.
const CLICK_ECHO: Millis = Millis(500);
/// More than anyone can foresee.
const MAX_PREMOVES: usize = 10;

#[derive(Clone, Copy)]
pub struct Hands {
    pub position: Memo<Chess>,
    pub orientation: Signal<Side>,
    pub premoves: RwSignal<Vec<UciMove>>,
    /// The pieces as they are shown.
    pub board: Memo<Board>,
    pub shapes: RwSignal<Vec<Shape>>,
    pub drawing: RwSignal<Option<Shape>>,
    pub interaction: RwSignal<Interaction>,
    /// Where the selected piece may go.
    pub targets: Memo<Bitboard>,
    pub drag: RwSignal<Option<Drag>>,
    pub surface: NodeRef<Div>,
    control: Memo<Control>,
    preferences: RwSignal<Preferences>,
    on_move: Callback<Move>,
    pen: Option<super::Pen>,
    /// Where the pointer went down on a piece, while it stays down.
    grip: StoredValue<Option<(i32, i32)>>,
    last_pointer_event: StoredValue<Timestamp>,
}

impl Hands {
    pub fn new(
        position: Memo<Chess>,
        orientation: Signal<Side>,
        control: Memo<Control>,
        premoves: RwSignal<Vec<UciMove>>,
        on_move: Callback<Move>,
        pen: Option<super::Pen>,
    ) -> Hands {
        let (interaction, preferences) = (RwSignal::new(Interaction::default()), viewer::preferences());
        let control = Memo::new(move |_| match control.get() {
            Control::Premove(_) if !preferences.read().premoves => Control::Watch,
            control => control,
        });
        let board = Memo::new(move |_| match control.get() {
            Control::Premove(_) => after_premoves(&position.read(), &premoves.read()),
            _ => position.read().board().clone(),
        });
        let targets = Memo::new(move |_| {
            let situation = Situation { position: &position.read(), board: &board.read(), control: control.get() };
            interaction.get().selected.map_or(Bitboard::EMPTY, |from| situation.targets(from))
        });
        let hands = Hands {
            position,
            orientation,
            premoves,
            board,
            shapes: RwSignal::default(),
            drawing: RwSignal::new(None),
            preferences,
            interaction,
            targets,
            drag: RwSignal::new(None),
            surface: NodeRef::new(),
            control,
            on_move,
            pen,
            grip: StoredValue::new(None),
            last_pointer_event: StoredValue::default(),
        };
        // A piece stays in the hand while the opponent moves, unless it is the one taken.
        Effect::new(move || {
            let situation = Situation { position: &position.read(), board: &board.read(), control: control.get() };
            if !interaction.get_untracked().selected.is_some_and(|square| situation.can_pick_up(square)) {
                hands.let_go();
            }
        });
        Effect::watch(move || position.track(), move |(), _, _| hands.shapes.write().clear(), false);
        hands
    }

    pub fn pointer_down(self, event: &PointerEvent) {
        self.last_pointer_event.set_value(browser::now());
        let Some(square) = self.square_under(event).filter(|_| event.is_primary()) else { return };
        if let Some(colour) = self.pen.and_then(|pen| pen.colour.get_untracked()) {
            return self.drawing.set(Some(Shape { from: square, to: square, colour }));
        }
        // The right button takes back what is pending, or else draws.
        if event.button() == 2 && (self.selected().is_some() || !self.premoves.read_untracked().is_empty()) {
            return self.cancel();
        }
        if event.button() != 0 {
            return self.drawing.set((event.button() == 2).then(|| Shape::begin(square, event)));
        }
        self.shapes.write().clear();
        self.act(|interaction, situation| interaction.press(square, situation));
        if let Some(surface) = self.surface.get_untracked().filter(|_| self.selected() == Some(square)) {
            surface.set_pointer_capture(event.pointer_id()).ok();
            self.grip.set_value(Some((event.client_x(), event.client_y())));
        }
    }

    pub fn pointer_moved(self, event: &PointerEvent) {
        if let Some(shape) = self.drawing.get_untracked() {
            self.drawing.set(self.square_under(event).filter(|_| event.buttons() != 0).map(|to| Shape { to, ..shape }));
        }
        let Some(((x, y), from)) = self.grip.get_value().zip(self.selected()).filter(|_| event.is_primary()) else {
            return;
        };
        let travelled = f64::from(event.client_x() - x).hypot(f64::from(event.client_y() - y));
        if travelled >= DRAG_THRESHOLD || self.drag.get_untracked().is_some() {
            self.drag
                .set(self.point_under(event).map(|(x, y)| Drag { from, at: (x.clamp(0.0, 8.0), y.clamp(0.0, 8.0)) }));
        }
    }

    pub fn pointer_up(self, event: &PointerEvent) {
        self.last_pointer_event.set_value(browser::now());
        let drawn = self.drawing.write().take();
        match (drawn, self.pen) {
            (Some(shape), Some(pen)) => pen.on_draw.run(shape),
            (Some(shape), None) => shape.toggle_in(&mut self.shapes.write()),
            (None, _) => {}
        }
        if event.is_primary() && self.grip.write_value().take().is_some() {
            self.drag.set(None);
            let square = self.square_under(event);
            self.act(|interaction, situation| interaction.release(square, situation));
        }
    }

    /// Screen readers send a bare click, with no pointer events before it.
    pub fn click(self, square: Square) {
        if browser::now() - self.last_pointer_event.get_value() > CLICK_ECHO {
            self.tap(square);
        }
    }

    pub fn tap(self, square: Square) {
        self.act(|interaction, situation| {
            interaction.press(square, situation).or_else(|| interaction.release(Some(square), situation))
        });
    }

    pub fn promote(self, role: Role) {
        self.act(|interaction, situation| interaction.promote(role, situation));
    }

    pub fn cancel(self) {
        self.let_go();
        self.premoves.write().clear();
    }

    pub fn let_go(self) {
        self.grip.set_value(None);
        self.drag.set(None);
        self.interaction.set(Interaction::default());
    }

    fn selected(self) -> Option<Square> {
        self.interaction.get_untracked().selected
    }

    fn act(self, gesture: impl FnOnce(&mut Interaction, Situation<'_>) -> Option<Intent>) {
        let (position, board) = (self.position.get_untracked(), self.board.get_untracked());
        let situation = Situation { position: &position, board: &board, control: self.control.get_untracked() };
        let mut interaction = self.interaction.get_untracked();
        let mut intent = gesture(&mut interaction, situation);
        if interaction.promoting.is_some() && self.preferences.read_untracked().always_queen {
            intent = interaction.promote(Role::Queen, situation);
        }
        self.interaction.set(interaction);
        match intent {
            Some(Intent::Play(legal)) => self.on_move.run(legal),
            Some(Intent::Premove(uci)) if self.premoves.read_untracked().len() < MAX_PREMOVES => {
                self.premoves.write().push(uci)
            }
            Some(Intent::CancelPremove) => self.premoves.write().clear(),
            Some(Intent::Premove(_)) | None => {}
        }
    }

    /// In squares from the top left corner.
    fn point_under(self, event: &PointerEvent) -> Option<(f64, f64)> {
        let bounds = self.surface.get_untracked()?.get_bounding_client_rect();
        let across = |pixel: i32, edge: f64| (f64::from(pixel) - edge) * 8.0 / bounds.width();
        Some((across(event.client_x(), bounds.left()), across(event.client_y(), bounds.top())))
    }

    fn square_under(self, event: &PointerEvent) -> Option<Square> {
        let (x, y) = self.point_under(event).filter(|&(x, y)| x >= 0.0 && y >= 0.0)?;
        square_at((x as u8, y as u8), self.orientation.get_untracked())
    }
}
