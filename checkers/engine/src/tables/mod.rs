//! Who wins each position of up to five pieces, at two bits a position.
//!
//! Distances are not stored. When a game reaches the tables, those of its block are worked out again, which takes
//! milliseconds.

mod file;
mod index;
mod solve;

use std::cmp::Ordering;
use std::sync::{Arc, Mutex, OnceLock, PoisonError};

use kempelen_checkers::{Ending, Game, Move, Position, QUIET_PLY_LIMIT};
use kempelen_engine::InstructionSet;

pub use self::file::TablesError;
pub use self::index::Material;
use self::index::{Layout, Pieces, RESULTS_A_BYTE, king_placements, turned};
use self::solve::{Block, Solution, solve};

pub const MAX_PIECES: u32 = 5;
/// Blocks with men whose distances are kept, for the games that are being played in them.
const RECENT_BLOCKS: usize = 16;

pub struct Tables {
    max_pieces: u32,
    layout: Layout,
    results: Vec<u8>,
    /// Solving these takes a noticeable part of a second, so they are kept for good.
    kings_only: OnceLock<Vec<Arc<[Block; 2]>>>,
    /// The newest is last.
    recent: Mutex<Vec<Arc<[Block; 2]>>>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct RankedMove {
    pub mv: Move,
    /// For the mover, with the draws by repetition and by forty moves that the game's history forces.
    pub result: Ordering,
    /// With best play, until a capture or a man's move has been made.
    pub plies_to_progress: u8,
}

impl Tables {
    fn empty(max_pieces: u32) -> Tables {
        let layout = Layout::new(max_pieces);
        let results = vec![0; layout.length / RESULTS_A_BYTE];
        Tables { max_pieces, layout, results, kings_only: OnceLock::new(), recent: Mutex::default() }
    }

    /// Works them out, for up to [`MAX_PIECES`]. `go_on` is told the share that is done, and may call it off.
    pub fn generate(max_pieces: u32, mut go_on: impl FnMut(f32) -> bool) -> Option<Tables> {
        let (mut tables, set) = (Tables::empty(max_pieces.min(MAX_PIECES)), InstructionSet::fastest());
        let (all, mut done) = (Material::all(tables.max_pieces), 0);
        // A slice is solved together with the one that has the other side to move.
        for &material in all.iter().filter(|it| (it.men, it.kings) >= (it.swapped().men, it.swapped().kings)) {
            let mut placements = material.placements();
            placements.retain(|&men| material != material.swapped() || men <= turned(men));
            // Men only advance, so the blocks in which they have got furthest come first.
            placements.sort_by_cached_key(|&men| std::cmp::Reverse(advancement(men[0]) + advancement(turned(men)[0])));
            for men in placements {
                for block in solve(&tables, set, material, men) {
                    tables.store(&block);
                    done += block.solutions.len();
                }
                if !go_on(done as f32 / tables.layout.length as f32) {
                    return None;
                }
            }
        }
        Some(tables)
    }

    fn store(&mut self, block: &Block) {
        let bytes = &mut self.results[self.layout.block_start(block.material, block.men) / RESULTS_A_BYTE..];
        for (byte, solutions) in bytes.iter_mut().zip(block.solutions.chunks(RESULTS_A_BYTE)) {
            *byte = solutions.iter().rev().fold(0, |byte, solution| byte << 2 | (solution.result as i8 + 1) as u8);
        }
    }

    /// Does now what would otherwise hold up the first move that is ranked with only kings on the board.
    pub fn prepare(&self) {
        self.kings_only();
    }

    fn kings_only(&self) -> &[Arc<[Block; 2]>] {
        self.kings_only.get_or_init(|| {
            let slices =
                Material::all(self.max_pieces).into_iter().filter(|it| it.men == [0; 2] && it.kings[0] >= it.kings[1]);
            slices.map(|it| Arc::new(solve(self, InstructionSet::fastest(), it, [0; 2]))).collect()
        })
    }

    /// The result for the side to move, against a draw, whatever the game's history. None with too many pieces.
    #[inline(always)]
    pub fn probe(&self, position: &Position) -> Option<Ordering> {
        (position.occupied().size() <= self.max_pieces).then(|| self.result(position))
    }

    #[inline(always)]
    fn result(&self, position: &Position) -> Ordering {
        if position.ours().is_empty() || position.theirs().is_empty() {
            return if position.ours().is_empty() { Ordering::Less } else { Ordering::Greater };
        }
        let pieces = Pieces::of(position);
        let index = self.layout.block_start(pieces.material(), pieces.men) + pieces.place();
        (self.results[index / RESULTS_A_BYTE] >> (index % RESULTS_A_BYTE * 2) & 3).cmp(&1)
    }

    fn solution(&self, position: &Position) -> Solution {
        let pieces = Pieces::of(position);
        let find = |pair: &Arc<[Block; 2]>| {
            let block = pair.iter().find(|block| (block.material, block.men) == (pieces.material(), pieces.men))?;
            Some(block.solutions[pieces.place()])
        };
        let recent = || self.recent.lock().unwrap_or_else(PoisonError::into_inner);
        let known =
            if pieces.men == [0; 2] { self.kings_only().iter().find_map(find) } else { recent().iter().find_map(find) };
        known.unwrap_or_else(|| {
            let pair = Arc::new(solve(self, InstructionSet::fastest(), pieces.material(), pieces.men));
            let (solution, mut recent) = (pair[0].solutions[pieces.place()], recent());
            recent.push(pair);
            if recent.len() > RECENT_BLOCKS {
                recent.remove(0);
            }
            solution
        })
    }

    /// Best first: the quickest win, or the slowest loss. Empty with too many pieces.
    pub fn rank_moves(&self, game: &Game) -> Vec<RankedMove> {
        let position = game.position();
        if self.probe(position).is_none() || position.theirs().is_empty() {
            return Vec::new();
        }
        let rank = |&mv: &Move| {
            let mut after = game.clone();
            after.play(mv);
            let result = self.result(after.position()).reverse();
            match after.ending() {
                Some(Ending::NoMove) => RankedMove { mv, result, plies_to_progress: 0 },
                Some(_) => RankedMove { mv, result: Ordering::Equal, plies_to_progress: 0 },
                None if position.is_progress(mv) || result == Ordering::Equal => {
                    RankedMove { mv, result, plies_to_progress: 1 }
                }
                None => {
                    let plies = self.solution(after.position()).plies;
                    let is_in_time = after.earlier().len() + usize::from(plies) < QUIET_PLY_LIMIT;
                    RankedMove {
                        mv,
                        result: if is_in_time { result } else { Ordering::Equal },
                        plies_to_progress: plies + 2,
                    }
                }
            }
        };
        let mut ranked: Vec<RankedMove> = position.legal_moves().iter().map(rank).collect();
        // Among equals it takes most and gives least, as a person would.
        let exchange = |mv: Move| position.play(mv).jumpers().size() as i32 - 2 * mv.captured().size() as i32;
        ranked.sort_by_key(|it| {
            (it.result.reverse(), i32::from(it.plies_to_progress) * it.result as i32, exchange(it.mv))
        });
        ranked
    }

    /// The numbers of lost, drawn and won positions with this material.
    pub fn count(&self, material: Material) -> [u64; 3] {
        let mut counts = [0; 3];
        for men in material.placements() {
            for kings in king_placements(material, men) {
                counts[(self.result(&Pieces { men, kings }.position()) as i8 + 1) as usize] += 1;
            }
        }
        counts
    }
}

/// The rows that Black's men have come.
fn advancement(men: u32) -> u32 {
    (0..8).map(|row| row * (men >> (4 * row) & 15).count_ones()).sum()
}
