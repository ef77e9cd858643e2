//! Retrograde analysis, one block at a time.
//!
//! A capture or a man's move leaves the block for one that has been solved before. Only kings' steps stay within it, so
//! it can be solved alone, in the processor's cache, together with the block that has the other side to move.

use std::cmp::Ordering;

use kempelen_checkers::{Direction, MoveList, Squares};
use kempelen_engine::InstructionSet;

use super::Tables;
use super::index::{Material, Pieces, king_placements, turned};

/// Stands in the count of a position's unrefuted moves for a move that leaves the block and draws.
const WAY_OUT: u8 = 64;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Solution {
    /// For the side to move.
    pub result: Ordering,
    /// With best play in a game that is not drawn: the plies before the one that captures or moves a man.
    pub plies: u8,
}

pub struct Block {
    pub material: Material,
    pub men: [u32; 2],
    pub solutions: Vec<Solution>,
    kings: Vec<[u32; 2]>,
    unrefuted: Vec<u8>,
}

/// A position in one of the two blocks.
type Address = (u8, u32);

/// The block of `material` with these `men`, and the one with the other side to move.
pub fn solve(tables: &Tables, set: InstructionSet, material: Material, men: [u32; 2]) -> [Block; 2] {
    let mut blocks = [(material, men), (material.swapped(), turned(men))].map(|(material, men)| Block {
        material,
        men,
        solutions: Vec::new(),
        kings: king_placements(material, men),
        unrefuted: Vec::new(),
    });
    set.vectorise(
        #[inline(always)]
        || {
            // The positions are queued in the order of their distance.
            let mut queue: Vec<Address> = Vec::new();
            for (side, block) in blocks.iter_mut().enumerate() {
                judge_exits(tables, block);
                let decided = block.solutions.iter().enumerate().filter(|(_, it)| it.result != Ordering::Equal);
                queue.extend(decided.map(|(place, _)| (side as u8, place as u32)));
            }
            let mut open = blocks[0].kings.len() + blocks[1].kings.len() - queue.len();
            let mut next = 0;
            while let Some(&address) = queue.get(next).filter(|_| open > 0) {
                let queued = queue.len();
                step_back(&mut blocks, address, &mut queue);
                (open, next) = (open - (queue.len() - queued), next + 1);
            }
        },
    );
    for block in &mut blocks {
        (block.kings, block.unrefuted) = Default::default();
    }
    blocks
}

/// Settles what the moves that leave the block can, and counts the others.
#[inline(always)]
fn judge_exits(tables: &Tables, block: &mut Block) {
    let mut moves = MoveList::new();
    for &kings in &block.kings {
        let position = Pieces { men: block.men, kings }.position();
        let (mut unrefuted, mut wins) = (0, false);
        moves.clear();
        position.add_legal_moves(&mut moves);
        for &mv in &moves {
            if !position.is_progress(mv) {
                unrefuted += 1;
                continue;
            }
            match tables.result(&position.play(mv)) {
                Ordering::Less => wins = true,
                Ordering::Equal => unrefuted |= WAY_OUT,
                Ordering::Greater => {}
            }
            if wins {
                break;
            }
        }
        let result = match unrefuted {
            _ if wins => Ordering::Greater,
            0 => Ordering::Less,
            _ => Ordering::Equal,
        };
        block.solutions.push(Solution { result, plies: 0 });
        block.unrefuted.push(unrefuted);
    }
}

/// Tells a decided position's result to each one from which a king's step leads to it.
#[inline(always)]
fn step_back(blocks: &mut [Block; 2], (side, place): Address, queue: &mut Vec<Address>) {
    let block = &blocks[usize::from(side)];
    let (solution, kings) = (block.solutions[place as usize], turned(block.kings[place as usize]));
    let earlier = &mut blocks[usize::from(1 - side)];
    let now = Pieces { men: earlier.men, kings }.position();
    for king in now.ours() & now.kings() {
        let mut origins = Squares::NONE;
        for direction in Direction::ALL {
            origins = origins | king.alone().shifted(direction);
        }
        for origin in origins & !now.occupied() {
            let before =
                Pieces { men: earlier.men, kings: [kings[0] ^ 1 << king.index() ^ 1 << origin.index(), kings[1]] };
            let place = before.place();
            // Where a capture was due, the step could not be made.
            if earlier.solutions[place].result != Ordering::Equal || !before.position().jumpers().is_empty() {
                continue;
            }
            earlier.unrefuted[place] -= 1;
            if solution.result == Ordering::Less || earlier.unrefuted[place] == 0 {
                earlier.solutions[place] = Solution { result: solution.result.reverse(), plies: solution.plies + 1 };
                queue.push((1 - side, place as u32));
            }
        }
    }
}
