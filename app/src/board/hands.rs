//! Turns pointer and key events into presses and releases of squares.

use kempelen_game::{Millis, Side, Timestamp};
use leptos::html::Div;
use leptos::prelude::*;
use shakmaty::uci::UciMove;
use shakmaty::{Bitboard, Chess, Move, Role, Square};
use web_sys::{MouseEvent, PointerEvent};

use super::interaction::{Control, Intent, Interaction, Situation};
use super::pieces::Drag;
use super::square_at;
use crate::browser;

/// A press that moves less than this many pixels is a tap.
const DRAG_THRESHOLD: f64 = 3.0;
/// A click this soon after a pointer event is that event's echo.
const CLICK_ECHO: Millis = Millis(500);

#[derive(Clone, Copy)]
pub struct Hands {
    pub position: Memo<Chess>,
    pub orientation: Signal<Side>,
    pub premove: RwSignal<Option<UciMove>>,
    pub interaction: RwSignal<Interaction>,
    /// Where the selected piece may go.
    pub targets: Memo<Bitboard>,
    pub drag: RwSignal<Option<Drag>>,
    pub surface: NodeRef<Div>,
    control: Memo<Control>,
    on_move: Callback<Move>,
    /// Where the pointer went down on a piece, while it stays down.
    grip: StoredValue<Option<(i32, i32)>>,
    last_pointer_event: StoredValue<Timestamp>,
}

impl Hands {
    pub fn new(
        position: Memo<Chess>,
        orientation: Signal<Side>,
        control: Memo<Control>,
        premove: RwSignal<Option<UciMove>>,
        on_move: Callback<Move>,
    ) -> Hands {
        let interaction = RwSignal::new(Interaction::default());
        let targets = Memo::new(move |_| {
            let situation = Situation { position: &position.read(), control: control.get() };
            interaction.get().selected.map_or(Bitboard::EMPTY, |from| situation.targets(from))
        });
        let hands = Hands {
            position,
            orientation,
            premove,
            interaction,
            targets,
            drag: RwSignal::new(None),
            surface: NodeRef::new(),
            control,
            on_move,
            grip: StoredValue::new(None),
            last_pointer_event: StoredValue::default(),
        };
        // A piece stays in the hand while the opponent moves, unless it is the one taken.
        Effect::new(move || {
            let situation = Situation { position: &position.read(), control: control.get() };
            if !interaction.get_untracked().selected.is_some_and(|square| situation.can_pick_up(square)) {
                hands.let_go();
            }
        });
        hands
    }

    pub fn pointer_down(self, event: &PointerEvent) {
        self.last_pointer_event.set_value(browser::now());
        let Some(square) = self.square_under(event).filter(|_| event.is_primary() && event.button() == 0) else {
            return;
        };
        self.act(|interaction, situation| interaction.press(square, situation));
        if let Some(surface) = self.surface.get_untracked().filter(|_| self.selected() == Some(square)) {
            surface.set_pointer_capture(event.pointer_id()).ok();
            self.grip.set_value(Some((event.client_x(), event.client_y())));
        }
    }

    pub fn pointer_moved(self, event: &PointerEvent) {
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
        if event.is_primary() && self.grip.write_value().take().is_some() {
            self.drag.set(None);
            let square = self.square_under(event);
            self.act(|interaction, situation| interaction.release(square, situation));
        }
    }

    /// The right button takes everything back. On a phone the event comes from a long press, which must not.
    pub fn context_menu(self, event: &MouseEvent) {
        event.prevent_default();
        if event.button() == 2 {
            self.cancel();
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
        self.premove.set(None);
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
        let situation = Situation { position: &self.position.get_untracked(), control: self.control.get_untracked() };
        let intent = gesture(&mut self.interaction.write(), situation);
        match intent {
            Some(Intent::Play(legal)) => self.on_move.run(legal),
            Some(Intent::Premove(uci)) => self.premove.set(Some(uci)),
            Some(Intent::CancelPremove) => self.premove.set(None),
            None => {}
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
