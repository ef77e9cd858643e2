//! The bar beside a board that shows who is winning.

use kempelen_analysis::Score;
use kempelen_game::Side;
use leptos::prelude::*;
use shakmaty::{Chess, Position};

use super::evaluator::Evaluator;
use crate::archive::result_text;
use crate::lazy_part::lazy_part;
use crate::problem::Problem;

/// A spectator's browser may be playing video too, so it leaves out the longest search.
const SPECTATORS_STAGES: usize = 2;

/// How a position stands.
#[derive(Clone, Debug, PartialEq)]
pub struct Balance {
    white_percent: f64,
    pub label: String,
}

impl Balance {
    /// A finished game needs no score.
    pub fn of(position: &Chess, score: Option<Score>) -> Option<Balance> {
        let Some(outcome) = position.outcome().known() else {
            return score.map(|score| Balance { white_percent: white_percent(score), label: score.to_string() });
        };
        let white_percent = outcome.winner().map_or(50.0, |winner| winner.fold_wb(100.0, 0.0));
        Some(Balance { white_percent, label: result_text(outcome.as_str()) })
    }
}

/// White's share of a bar or a chart. Only a mate fills it.
pub fn white_percent(score: Score) -> f64 {
    match score {
        Score::Mate(1..) => 100.0,
        Score::Mate(_) => 0.0,
        Score::Centipawns(_) => score.win_percent(),
    }
}

pub fn best_score(evaluator: Evaluator) -> Option<Score> {
    evaluator.reading.with(|reading| Some(reading.as_ref()?.evaluation.lines.first()?.score))
}

/// For a board's edge. While there is no score it stays where it was, and fades.
pub fn bar(balance: Memo<Option<Balance>>, orientation: Signal<Side>) -> AnyView {
    let white = Memo::new(move |earlier: Option<&f64>| {
        balance.get().map(|balance| balance.white_percent).or(earlier.copied()).unwrap_or(50.0)
    });
    let label = move || format!("Evaluation: {}", balance.get().map_or("none".to_owned(), |balance| balance.label));
    view! {
        <div
            class="evaluation-bar"
            class:unknown=move || balance.read().is_none()
            class:flipped=move || orientation.get() == Side::Black
            role="img"
            aria-label=label
        >
            <span style=move || format!("height:{:.1}%", white.get())></span>
        </div>
    }
    .into_any()
}

/// The bar for a game's page, and its score in words.
pub fn spectators_bar(
    position: Memo<Chess>,
    is_on: Memo<bool>,
    orientation: Signal<Side>,
) -> (AnyView, Signal<String>) {
    let words = RwSignal::new(String::new());
    let bar = move || {
        is_on.get().then(|| lazy_part!(running_bar(position, orientation, words), |problem| words.set(problem.error)))
    };
    (bar.into_any(), Signal::derive(move || if is_on.get() { words.get() } else { String::new() }))
}

/// It comes with the analysis board's section, which a game's page fetches only if the bar is switched on.
#[cfg_attr(feature = "hydrate", leptos::wasm_split::wasm_split(workspace, wasm_split_path = leptos::wasm_split, fallible))]
fn running_bar(position: Memo<Chess>, orientation: Signal<Side>, words: RwSignal<String>) -> Result<AnyView, Problem> {
    let evaluator = Evaluator::follow(position, Signal::stored(true), Signal::stored(1), SPECTATORS_STAGES);
    let balance = Memo::new(move |_| Balance::of(&position.read(), best_score(evaluator)));
    Effect::new(move || {
        words.set(balance.get().map(|balance| balance.label).or(evaluator.obstacle.get()).unwrap_or_default())
    });
    Ok(bar(balance, orientation))
}

#[cfg(test)]
mod tests {
    use kempelen_archive::read_position;

    use super::*;

    #[test]
    fn the_end_of_a_game_overrules_a_score() {
        let shown = |fen| {
            let balance = Balance::of(&read_position(fen).unwrap(), Some(Score::Mate(2))).unwrap();
            (balance.white_percent, balance.label)
        };
        assert_eq!(shown("7k/8/8/8/8/8/5PPP/r5K1 w - - 0 1"), (0.0, "0–1".to_owned()));
        assert_eq!(shown("7k/5Q2/8/8/8/8/8/K7 b - - 0 1"), (50.0, "½–½".to_owned()));
        assert_eq!(shown("7k/5Q2/8/8/8/8/8/K7 w - - 0 1"), (100.0, "#2".to_owned()));
    }
}
