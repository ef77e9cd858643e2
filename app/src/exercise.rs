//! A board on which the viewer has to find one side's moves, and the opponent's are played for them.

use std::time::Duration;

use kempelen_analysis::after;
use kempelen_game::Side;
use kempelen_learning::drill::{Drill, Phase};
use leptos::prelude::*;
use shakmaty::Move;

use crate::board::{ChessBoard, Control, Shape};
use crate::browser;

/// Long enough to see a move land.
const PAUSE: Duration = Duration::from_millis(550);

#[derive(Clone, Copy)]
pub struct Exercise {
    pub drill: RwSignal<Drill>,
    pub phase: Memo<Phase>,
    /// By a hint, or by being shown a move.
    pub was_helped: RwSignal<bool>,
    side: Side,
    /// It is on the board for a moment.
    wrong_move: RwSignal<Option<Move>>,
    was_right: RwSignal<Option<bool>>,
    shows_piece: RwSignal<bool>,
}

impl Exercise {
    pub fn new(drill: Drill, side: Side) -> Exercise {
        let (drill, wrong_move) = (RwSignal::new(drill), RwSignal::new(None));
        let phase = Memo::new(move |_| drill.read().phase());
        Effect::new(move || {
            if drill.read().phase() == Phase::Replying {
                browser::once_settled(PAUSE, move || drill.write().advance());
            }
        });
        Effect::new(move || {
            if wrong_move.read().is_some() {
                browser::once_settled(PAUSE, move || wrong_move.set(None));
            }
        });
        let (was_helped, was_right, shows_piece) = Default::default();
        Exercise { drill, phase, was_helped, side, wrong_move, was_right, shows_piece }
    }

    pub fn board(self) -> AnyView {
        let Exercise { drill, phase, side, wrong_move, .. } = self;
        let position = Memo::new(move |_| {
            let position = drill.read().position();
            wrong_move.get().map_or_else(|| position.clone(), |legal| after(&position, legal))
        });
        let last_move = Memo::new(move |_| wrong_move.get().or_else(|| drill.read().last_move()));
        let may_move = move || phase.get() == Phase::Asking && wrong_move.read().is_none();
        let control = Memo::new(move |_| if may_move() { Control::Move(side.into()) } else { Control::Watch });
        let on_move = Callback::new(move |legal: Move| {
            let is_right = drill.write().answer(legal);
            wrong_move.set((!is_right).then_some(legal));
            self.was_right.set(Some(is_right));
            self.shows_piece.update(|shows| *shows &= !is_right);
        });
        let hints = Signal::derive(move || {
            let square = self.shows_piece.get().then(|| drill.read().expected()?.from()).flatten();
            square.map(|square| Shape { from: square, to: square, colour: "green" }).into_iter().collect::<Vec<_>>()
        });
        view! { <ChessBoard position last_move orientation=side control on_move hints /> }.into_any()
    }

    /// `task` says what to look for.
    pub fn verdict(self, task: &'static str) -> AnyView {
        let words = move || match (self.phase.get(), self.was_right.get()) {
            (Phase::Over, _) if self.was_helped.get() || self.drill.read().mistakes > 0 => {
                "Done, though not at the first try.".to_owned()
            }
            (Phase::Over, _) => "Solved.".to_owned(),
            (Phase::LineOver, _) => "That is the end of this line.".to_owned(),
            (_, Some(false)) => "That is not it. Try another move.".to_owned(),
            (_, Some(true)) => "Right. Keep going.".to_owned(),
            (_, None) => format!("You play {}. {task}", self.side),
        };
        let is = move |right: bool| move || self.was_right.get() == Some(right);
        view! { <p class="verdict" class:right=is(true) class:wrong=is(false) role="status">{words}</p> }.into_any()
    }

    /// First the piece, and then the move.
    pub fn help_button(self) -> AnyView {
        let help = move |_| {
            self.was_helped.set(true);
            if self.shows_piece.get_untracked() {
                self.drill.write().advance();
                self.was_right.set(None);
            }
            self.shows_piece.update(|shows| *shows = !*shows);
        };
        view! {
            <button type="button" class="button" disabled=move || self.phase.get() != Phase::Asking on:click=help>
                {move || if self.shows_piece.get() { "Show the move" } else { "Hint" }}
            </button>
        }
        .into_any()
    }

    pub fn begin_next_line(self) {
        self.drill.write().begin_next_line();
        self.was_right.set(None);
    }
}
