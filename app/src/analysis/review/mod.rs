//! A finished game's review: asking for it, waiting for it, and its figures.

mod chart;
mod moments;
mod retry;

use std::time::Duration;

use icondata_lu as icons;
use kempelen_analysis::review::{Assessment, Fault, Performance, ReviewState};
use kempelen_archive::view::Step;
use kempelen_game::Side;
use leptos::prelude::*;
use leptos::task::spawn_local;

pub use self::retry::RetryPage;
use super::calls::{request_review, review_progress};
use crate::analysis::workspace::Workspace;
use crate::archive::cursor::mover;
use crate::browser;
use crate::problem::{FormProblem, Problem};
use crate::widgets::{icon, primary_button};
use kempelen_archive::tree::{main_line, plies_along};

const POLL_INTERVAL: Duration = Duration::from_secs(1);
/// One and several, in the order of [`Fault::ALL`].
const FAULT_NOUNS: [[&str; 2]; 3] = [["inaccuracy", "inaccuracies"], ["mistake", "mistakes"], ["blunder", "blunders"]];

#[derive(Clone, Copy)]
pub struct Review {
    workspace: Workspace,
    subject: StoredValue<String>,
    /// The game as it was played, whatever becomes of the board's main line.
    moves: StoredValue<Vec<Step>>,
    /// How far into the game the board is, or where it left the game.
    ply: Memo<usize>,
    state: RwSignal<ReviewState>,
    is_calling: RwSignal<bool>,
    problem: RwSignal<Option<Problem>>,
}

impl Review {
    pub fn open(workspace: Workspace, subject: String, steps: Vec<Step>, state: ReviewState, asks: bool) -> Review {
        let (cursor, moves) = (workspace.cursor, StoredValue::new(main_line(&steps).cloned().collect::<Vec<_>>()));
        let review = Review {
            workspace,
            subject: StoredValue::new(subject),
            moves,
            ply: Memo::new(move |_| plies_along(&cursor.steps.read(), cursor.at.get(), &moves.read_value())),
            state: RwSignal::new(state.clone()),
            is_calling: RwSignal::new(false),
            problem: RwSignal::new(None),
        };
        Effect::new(move || match state {
            ReviewState::NotAsked if asks => review.call(true),
            // The tab's draft of this game may be older than the review.
            ReviewState::Done(_) => review.annotate(&steps),
            _ => {}
        });
        browser::every(POLL_INTERVAL, move || {
            if matches!(*review.state.read_untracked(), ReviewState::Waiting { .. } | ReviewState::Checking { .. }) {
                review.call(false);
            }
        });
        review
    }

    pub fn go_to(self, ply: usize) {
        let moves = self.moves.get_value();
        self.workspace.edit(|tree, _| tree.follow(&moves[..ply.min(moves.len())]));
    }

    /// What stands under the board: the button, then the progress, then the chart.
    pub fn strip(self) -> AnyView {
        let content = move || {
            match self.state.get() {
            ReviewState::NotAsked if self.is_calling.get() => progress(0, self.moves.read_value().len() + 1),
            ReviewState::NotAsked => primary_button(icons::LuChartLine, "Review this game", move || self.call(true)),
            ReviewState::Waiting { done, positions } => progress(done, positions),
            ReviewState::Checking { done, moves } => view! {
                <label>{format!("Looking deeper: {done} of {moves} moves")} <progress max=moves value=done></progress></label>
            }
            .into_any(),
            ReviewState::Done(assessment) => chart::chart(self, assessment),
        }
        };
        view! { <div class="card review-strip">{content} <FormProblem problem=self.problem /></div> }.into_any()
    }

    pub fn figures(self) -> AnyView {
        let subject = self.subject.get_value();
        let page = match subject.strip_prefix("archive-") {
            Some(number) => format!("/archive/games/{number}"),
            None => format!("/{subject}"),
        };
        let assessment = move || {
            let ReviewState::Done(Assessment { white, black, .. }) = self.state.get() else { return None };
            let sides = [(Side::White, white), (Side::Black, black)];
            let sides = sides.into_iter().filter_map(|(side, figures)| Some(self.performance(side, figures?)));
            Some(view! {
                <div class="performances">{sides.collect_view()}</div>
                <a class="button" href=format!("/review/{subject}/pgn") download="">{icon(icons::LuDownload)} "Annotated PGN"</a>
            })
        };
        view! { {assessment} <a class="link" href=page>"The game’s page"</a> }.into_any()
    }

    fn performance(self, side: Side, performance: Performance) -> AnyView {
        let row = |fault: Fault| {
            let count = performance.faults[fault as usize];
            let is_none = count == 0;
            view! {
                <button type="button" data-glyph=fault.glyph() disabled=is_none on:click=move |_| self.go_to_next(side, fault)>
                    <strong>{count}</strong> " " {FAULT_NOUNS[fault as usize][usize::from(count != 1)]}
                </button>
            }
        };
        view! {
            <section class=side.key() aria-label=side.to_string()>
                <h2>{self.workspace.heading.read_untracked().player(side)}</h2>
                <p class="accuracy"><strong>{format!("{:.0}%", performance.accuracy)}</strong> " accuracy"</p>
                {Fault::ALL.map(row)}
                <p><strong>{performance.mean_centipawn_loss}</strong> " mean centipawn loss"</p>
            </section>
        }
        .into_any()
    }

    fn go_to_next(self, side: Side, fault: Fault) {
        let ReviewState::Done(assessment) = self.state.get_untracked() else { return };
        let next = next_fault(&self.moves.read_value(), &assessment.faults, (side, fault), self.ply.get_untracked());
        next.into_iter().for_each(|ply| self.go_to(ply));
    }

    fn call(self, asks: bool) {
        if self.is_calling.get_untracked() {
            return;
        }
        self.is_calling.set(true);
        let subject = self.subject.get_value();
        spawn_local(async move {
            let asked = if asks { request_review(subject.clone()).await } else { Ok(()) };
            let answer = match asked {
                Ok(()) => review_progress(subject).await,
                Err(problem) => Err(problem),
            };
            if self.is_calling.try_set(false).is_some() {
                return;
            }
            self.problem.set(answer.as_ref().err().cloned());
            if let Ok((state, annotated)) = answer {
                self.annotate(&annotated);
                self.state.set(state);
            }
        });
    }

    fn annotate(self, annotated: &[Step]) {
        self.workspace.edit(|tree, at| {
            tree.merge(annotated);
            at
        });
    }
}

fn progress(done: usize, positions: usize) -> AnyView {
    view! {
        <label>
            {format!("Reviewing: {done} of {positions} positions")}
            <progress max=positions value=done></progress>
        </label>
    }
    .into_any()
}

/// The ply after a side's next such fault. From the last one it goes round to the first.
fn next_fault(moves: &[Step], faults: &[Option<Fault>], (side, fault): (Side, Fault), ply: usize) -> Option<usize> {
    let plies = (1..).zip(moves.iter().zip(faults));
    let found = plies.filter(|(_, (step, made))| mover(step) == side && **made == Some(fault));
    found.map(|(at, _)| at).min_by_key(|&at| (at <= ply, at))
}

#[cfg(test)]
mod tests {
    use kempelen_archive::Reader;

    use super::*;

    #[test]
    fn a_sides_faults_are_gone_through_in_a_ring() {
        let steps = Reader::new("1. a3 a6 2. b3 b6 3. c3 *".as_bytes()).next().unwrap().unwrap().steps();
        let blunder = Some(Fault::Blunder);
        let faults = [blunder, blunder, Some(Fault::Mistake), None, blunder];
        let next = |side, ply| next_fault(&steps[1..], &faults, (side, Fault::Blunder), ply);
        assert_eq!([0, 1, 5].map(|ply| next(Side::White, ply)), [Some(1), Some(5), Some(1)]);
        assert_eq!(next(Side::Black, 2), Some(2));
    }
}
