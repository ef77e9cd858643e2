//! What one game says of one of its players.

use kempelen_analysis::review::Fault;
use kempelen_analysis::{Check, MainLine, Score, Suspect, explain, written};
use kempelen_archive::index::{Index, Query, opening_at, opening_of};
use kempelen_archive::view::Search;
use kempelen_archive::{Game, write_position};
use kempelen_game::Side;
use kempelen_game::view::GameView;
use kempelen_learning::insights::{Facts, Mistake};
use shakmaty::{Chess, Color, Position};

/// In points of win percentage, by the quick scan. Smaller losses are seldom mistakes, and each check is costly.
const SUSPICIOUS_LOSS: f64 = 12.0;
/// A position that has no name is known once the public archive has it in so many games.
const KNOWN_GAMES: u64 = 5;
const OPENING_PLIES: usize = 40;
/// A player is short of time with less than this part of what they began with.
const TIME_TROUBLE_DIVISOR: u32 = 10;

/// How many plies the game stayed in known play.
pub fn known_plies(line: &MainLine, index: Option<&Index>) -> usize {
    let is_common = |position: &Chess| {
        let query = Query::new(&Search { fen: write_position(position), ..Search::default() });
        index.zip(query.ok()).is_some_and(|(index, query)| index.count(&query) >= KNOWN_GAMES)
    };
    line.positions
        .iter()
        .take(OPENING_PLIES)
        .rposition(|position| opening_at(position).is_some() || is_common(position))
        .unwrap_or(0)
}

pub fn mistakes(
    line: &MainLine,
    scores: &[Score],
    side: Side,
    mut check: impl FnMut(&Suspect) -> Check,
) -> Vec<Mistake> {
    let is_suspect =
        |&ply: &usize| line.positions[ply].turn() == Color::from(side) && line.is_suspect(ply, scores, SUSPICIOUS_LOSS);
    let confirm = |ply: usize| {
        let check = check(&line.suspect(ply)?);
        check.fault(&line.positions[ply]).filter(|&fault| fault >= Fault::Mistake)?;
        let explanation = explain(line, ply, &check);
        Some(Mistake { ply: ply + 1, motif: explanation.motif, was_missed: explanation.threats.is_empty() })
    };
    (0..line.moves.len()).filter(is_suspect).filter_map(confirm).collect()
}

pub fn of(
    game: &Game,
    line: &MainLine,
    view: &GameView,
    side: Side,
    known_plies: usize,
    mistakes: Vec<Mistake>,
) -> Facts {
    let is_own = |ply: usize| line.positions[ply].turn() == Color::from(side);
    let clocks: Vec<_> = game
        .plies()
        .iter()
        .enumerate()
        .filter(|&(ply, _)| is_own(ply))
        .filter_map(|(ply, it)| Some((ply, it.clock?)))
        .collect();
    let has_clock = !clocks.is_empty() && view.info.rules.days.is_none();
    let half_points = game.result.winner().map_or(1, |winner| if winner == Color::from(side) { 2 } else { 0 });
    let opening = opening_of(game).and_then(|opening| opening.name.split(':').next().map(str::to_owned));
    let departure = line.moves.get(known_plies).copied().flatten().filter(|_| opening.is_some() && is_own(known_plies));
    Facts {
        game: view.info.id,
        side,
        half_points,
        opening: opening.unwrap_or_else(|| "No named opening".to_owned()),
        departure: departure.map(|played| (known_plies + 1, written(&line.positions[known_plies], &[played]))),
        mistakes,
        has_clock,
        time_trouble: clocks
            .iter()
            .find(|(_, left)| has_clock && *left < clocks[0].1 / TIME_TROUBLE_DIVISOR)
            .map(|(ply, _)| ply + 1),
        lost_on_time: half_points == 0
            && view.status.ending.is_some_and(|ending| ending.reason == kempelen_game::Reason::OutOfTime),
    }
}
