//! The opening book: the positions that games most likely reach, each with the moves that a long search finds best.

use std::cmp::Reverse;
use std::collections::{BTreeMap, HashSet};
use std::path::PathBuf;

use anyhow::Result;
use kempelen_checkers::{Game, Move, Position};
use kempelen_checkers_engine::{Searcher, Setup, book, hundredths_of_a_man};
use kempelen_engine::search::{Control, Limits};

use super::Endgames;
use crate::{files, progress};

const LINES: usize = 4;
/// A move goes in the book if it is within so many hundredths of a man of the best.
const MARGIN: i32 = 6;
/// Or every game would begin alike.
const FIRST_MOVE_MARGIN: i32 = 14;
/// A line's cost grows by this for each ply, and by what its moves give away. The cheapest line is analysed next.
const PLY_COST: i32 = 10;
/// A ballot may force any first three moves, so those give nothing away.
const BALLOT_PLIES: usize = 3;

/// Makes the opening book by analysis.
#[derive(clap::Args)]
pub struct Args {
    #[arg(long, default_value = "checkers/engine/networks/book.txt")]
    out: PathBuf,
    #[arg(long, default_value_t = 1_000)]
    positions: usize,
    /// For each position
    #[arg(long, default_value_t = 3_000_000)]
    nodes: u64,
    #[command(flatten)]
    endgames: Endgames,
}

pub fn run(args: &Args) -> Result<()> {
    let mut searcher = Searcher::new(Setup { endgames: args.endgames.open()?, ..Setup::new(64) });
    let limits = Limits { nodes: Some(args.nodes), lines: LINES, ..Limits::default() };
    let (mut seen, mut entries) = (HashSet::from([Position::START]), Vec::new());
    let mut waiting: BTreeMap<(i32, usize), Vec<Move>> = BTreeMap::from([((0, 0), Vec::new())]);
    let bar = progress::bar(args.positions as u64, "positions");
    while let Some(((cost, _), line)) = waiting.pop_first().filter(|_| entries.len() < args.positions) {
        let position = line.iter().fold(Position::START, |at, &mv| at.play(mv));
        let mut losses: Vec<(Move, i32)> = position.legal_moves().iter().map(|&mv| (mv, 0)).collect();
        if losses.len() > 1 {
            let lines = searcher.search(&Game::new(position), &limits, Control::untimed()).lines;
            let mut scores: Vec<(Move, i32)> =
                lines.iter().map(|it| (it.moves[0], hundredths_of_a_man(it.score))).collect();
            scores.sort_by_key(|&(_, score)| Reverse(score));
            let judged: Vec<(Move, i32)> = scores.iter().map(|&(mv, score)| (mv, scores[0].1 - score)).collect();
            let margin = if line.is_empty() { FIRST_MOVE_MARGIN } else { MARGIN };
            let good: Vec<String> =
                judged.iter().filter(|it| it.1 <= margin).map(|it| position.notation(it.0)).collect();
            entries.push(format!("{}: {}\n", Position::START.line_notation(&line).join(" "), good.join(" ")));
            bar.inc(1);
            if line.len() >= BALLOT_PLIES {
                losses = judged;
            }
        }
        for (mv, loss) in losses {
            if seen.insert(position.play(mv)) {
                waiting.insert((cost + PLY_COST + loss, seen.len()), [&line[..], &[mv]].concat());
            }
        }
    }
    bar.finish_and_clear();
    entries.sort();
    files::write_whole(&args.out, format!("{}\n{}", book::HEADING, entries.concat()).as_bytes())
}
