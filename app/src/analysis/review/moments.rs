//! The moves of a review that matter most, and what was wrong with the one on the board.

use kempelen_analysis::review::{Moment, ReviewState};
use kempelen_game::Side;
use leptos::prelude::*;
use shakmaty::uci::UciMove;

use super::Review;
use crate::archive::cursor::mover;
use crate::archive::heading::Heading;
use crate::archive::notation::sign;
use crate::board::Shape;
use crate::viewer;

const KEY_MOMENTS: usize = 3;

/// The side that the viewer played, if any.
pub fn own_side(heading: &Heading) -> Option<Side> {
    Side::BOTH
        .into_iter()
        .find(|side| viewer::member().is_some_and(|viewer| viewer.name == heading.tag(&side.to_string())))
}

pub fn arrows(moves: &[UciMove], colour: &'static str) -> Vec<Shape> {
    moves.iter().filter_map(|uci| Some(Shape { from: uci.from()?, to: uci.to()?, colour })).collect()
}

fn findability(Moment { better_san, rating, findability, .. }: &Moment) -> String {
    let share = match (findability * 10.0).round() as u32 {
        0 => "Few players".to_owned(),
        10 => "Nearly all players".to_owned(),
        tenths => format!("About {tenths} in 10 players"),
    };
    format!("{better_san} was best. {share} rated {rating} would find it.")
}

impl Review {
    /// The marked move that is on the board.
    fn current(self) -> Option<Moment> {
        let (ply, step) = (self.ply.get().checked_sub(1)?, self.workspace.cursor.step.get());
        let ReviewState::Done(assessment) = &*self.state.read() else { return None };
        let is_shown = self.moves.read_value().get(ply)?.fen == step.fen;
        assessment.moments.iter().find(|moment| is_shown && moment.ply == ply).cloned()
    }

    pub fn arrows(self) -> Option<Vec<Shape>> {
        let explanation = self.current()?.explanation;
        Some([arrows(&explanation.chances, "green"), arrows(&explanation.threats, "red")].concat())
    }

    pub fn moments(self) -> AnyView {
        let (subject, side) = (self.subject.get_value(), own_side(&self.workspace.heading.read_untracked()));
        let button = move |Moment { ply, fault, .. }: Moment| {
            let step = self.moves.read_value()[ply].clone();
            view! {
                <button type="button" class="button" data-glyph=fault.glyph() on:click=move |_| self.go_to(ply + 1)>
                    {format!("{} {}{}", step.number, step.san, sign(fault.glyph()))}
                </button>
            }
        };
        let explained = move || {
            self.current().map(|moment| {
                view! {
                    <strong data-glyph=moment.fault.glyph()>{moment.fault.name()} ". "</strong>
                    {moment.explanation.sentence.clone()} " " <span class="muted">{findability(&moment)}</span>
                }
            })
        };
        let content = move || {
            let ReviewState::Done(assessment) = self.state.get() else { return None };
            let is_own = |moment: &Moment| side.is_none_or(|side| mover(&self.moves.read_value()[moment.ply]) == side);
            let mut key = assessment.moments;
            key.sort_by(|one, other| {
                is_own(other).cmp(&is_own(one)).then(other.importance().total_cmp(&one.importance()))
            });
            key.truncate(KEY_MOMENTS);
            key.sort_by_key(|moment| moment.ply);
            let retry = key
                .iter()
                .any(is_own)
                .then(|| view! { <a class="link" href=format!("/review/{subject}/retry")>"Try again"</a> });
            Some(view! {
                <section class="moments" aria-label="Key moments">
                    <div class="buttons">{key.is_empty().then_some("No mistakes were found.")} {key.into_iter().map(button).collect_view()}</div>
                    <p role="status">{explained}</p>
                    <nav>{retry} <a class="link" href=format!("/puzzles?game={subject}")>"Puzzles from this game"</a></nav>
                </section>
            })
        };
        content.into_any()
    }
}
