//! A segment's main lines, at twelve bits a move: fewer than 4,096 different moves exist.

use super::file::{Columns, Draft};
use crate::storage::MoveCode;

const BITS: usize = 12;

impl Draft {
    /// Takes the moves of all games, as they are stored. `None` if they are too various to be moves.
    pub fn pack_moves(&mut self, stored: &[u8]) -> Option<()> {
        // For each code, its place in `move_codes` and one more.
        let mut places = vec![0u16; 1 << 16];
        let codes = &mut self.move_codes;
        let mut place = |code: [u8; 2]| {
            let known = &mut places[usize::from(u16::from_le_bytes(code))];
            if *known == 0 {
                codes.push(u16::from_le_bytes(code));
                *known = codes.len() as u16;
            }
            u32::from(known.wrapping_sub(1))
        };
        self.moves.reserve(stored.len() * BITS / 16 + 4);
        for pair in stored.as_chunks().0.chunks(2) {
            let packed = place(pair[0]) | pair.get(1).map_or(0, |&second| place(second)) << BITS;
            self.moves.extend_from_slice(&packed.to_le_bytes()[..3]);
        }
        (self.move_codes.len() <= 1 << BITS).then_some(())
    }
}

impl Columns<'_> {
    pub fn plies(&self, row: usize) -> u32 {
        self.move_starts[row + 1] - self.move_starts[row]
    }

    pub fn moves_of(&self, row: usize) -> impl Iterator<Item = MoveCode> {
        (self.move_starts[row] as usize..self.move_starts[row + 1] as usize).map(|ply| {
            let at = ply * BITS / 8;
            let place =
                u16::from_le_bytes([self.moves[at], self.moves[at + 1]]) >> (ply * BITS % 8) & ((1 << BITS) - 1);
            MoveCode(self.move_codes[usize::from(place)])
        })
    }
}
