//! The pieces on the board, wherever they stand.

use shakmaty::Role;

/// What each piece adds, by its number on a [`Replay`](super::replay::Replay)'s board. Kings add nothing.
const UNITS: [u64; 16] =
    [0, 1, 1 << 6, 1 << 12, 1 << 18, 1 << 24, 0, 0, 0, 1 << 30, 1 << 36, 1 << 42, 1 << 48, 1 << 54, 0, 0];

const SIDE_BITS: u32 = 30;

/// A count of six bits for each kind of piece.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Material(pub u64);

impl Material {
    pub fn add(&mut self, piece: u8) {
        self.0 = self.0.wrapping_add(UNITS[usize::from(piece & 15)]);
    }

    pub fn remove(&mut self, piece: u8) {
        self.0 = self.0.wrapping_sub(UNITS[usize::from(piece & 15)]);
    }

    /// Each side's knights, bishops, rooks and queens.
    pub fn officers(self) -> [u8; 2] {
        [0, SIDE_BITS].map(|side| (1..5).map(|role| (self.0 >> (side + 6 * role) & 63) as u8).sum())
    }

    fn with_colours_swapped(self) -> Material {
        Material(self.0 >> SIDE_BITS | (self.0 & ((1 << SIDE_BITS) - 1)) << SIDE_BITS)
    }
}

/// White's pieces and Black's, such as `KRPvKR`. A `*` gives its side any number of further pawns.
#[derive(Clone, Copy, Debug, Default)]
pub struct Balance {
    least: Material,
    /// The counts that may be higher.
    open: [u64; 2],
}

impl Balance {
    pub fn parse(text: &str) -> Option<Balance> {
        let text = text.to_ascii_lowercase().replace("vs", "v").replace(' ', "");
        let (white, black) = text.split_once(['v', '-', ':'])?;
        let mut balance = Balance::default();
        for (side, letters) in [white, black].into_iter().enumerate() {
            // No side has more men than a count holds.
            if letters.is_empty() || letters.len() > 63 {
                return None;
            }
            let black = 8 * side as u8;
            for letter in letters.chars() {
                match letter {
                    '*' => balance.open[side] = 63 * UNITS[usize::from(black | u8::from(Role::Pawn))],
                    _ => balance.least.add(black | u8::from(Role::from_char(letter)?)),
                }
            }
        }
        Some(balance)
    }

    pub fn with_colours_swapped(self) -> Balance {
        Balance {
            least: self.least.with_colours_swapped(),
            open: self.open.map(|open| Material(open).with_colours_swapped().0),
        }
    }

    pub fn officers(&self) -> [u8; 2] {
        self.least.officers()
    }

    pub fn fits(&self, Material(material): Material) -> bool {
        let ([white, black], least) = (self.open, self.least.0);
        (material ^ least) & !(white | black) == 0
            && material & white >= least & white
            && material & black >= least & black
    }
}
