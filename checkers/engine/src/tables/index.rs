//! Where a position's result lies in the tables.
//!
//! A position is stored with Black to move; one with White to move is turned round first. A slice holds all positions
//! of some material. Within it, a block holds those with the men on the same squares, which differ in their kings.

use kempelen_checkers::{Color, Position, Squares};

use super::MAX_PIECES;

/// Blocks begin on a byte.
pub const RESULTS_A_BYTE: usize = 4;
/// A man never stands on its far row.
const MEN_SQUARES: u32 = 28;
const COUNTS: usize = MAX_PIECES as usize;

/// The ways to choose so many squares from so many.
static CHOICES: [[u32; 8]; 33] = {
    let mut choices = [[0; 8]; 33];
    choices[0][0] = 1;
    let mut from = 1;
    while from < 33 {
        let mut chosen = 0;
        while chosen < 8 {
            choices[from][chosen] =
                choices[from - 1][chosen] + if chosen > 0 { choices[from - 1][chosen - 1] } else { 0 };
            chosen += 1;
        }
        from += 1;
    }
    choices
};

#[inline(always)]
fn choices(from: u32, chosen: u32) -> usize {
    CHOICES[from as usize % 33][chosen as usize % 8] as usize
}

/// The place of `set` among all sets of its size that avoid `taken`, in the order of [`subsets`].
#[inline(always)]
fn rank(mut set: u32, taken: u32) -> usize {
    let (mut rank, mut count) = (0, 0);
    while set != 0 {
        count += 1;
        rank += choices((!taken & (set - 1) & !set).count_ones(), count);
        set &= set - 1;
    }
    rank
}

/// All sets of `size` squares out of `free`, smallest number first.
pub fn subsets(free: u32, size: u32) -> Vec<u32> {
    if size == 0 {
        return vec![0];
    }
    let highest = (0..32).map(|index| 1 << index).filter(|bit| free & bit != 0);
    highest.flat_map(|bit| subsets(free & (bit - 1), size - 1).into_iter().map(move |rest| rest | bit)).collect()
}

/// The number of men and of kings, first of the side to move.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Material {
    pub men: [u32; 2],
    pub kings: [u32; 2],
}

impl Material {
    /// Those with a piece on each side, in an order in which no move leads to a later one, but for the other side's.
    pub fn all(max_pieces: u32) -> Vec<Material> {
        let digit = |number: u32, place: u32| number / MAX_PIECES.pow(place) % MAX_PIECES;
        let material = |n| Material { men: [digit(n, 0), digit(n, 1)], kings: [digit(n, 2), digit(n, 3)] };
        let mut all: Vec<Material> = (0..MAX_PIECES.pow(4)).map(material).collect();
        all.retain(|it| it.pieces() <= max_pieces && (0..2).all(|side| it.men[side] + it.kings[side] > 0));
        all.sort_by_key(|it| (it.pieces(), it.men[0] + it.men[1]));
        all
    }

    pub fn pieces(self) -> u32 {
        self.men[0] + self.men[1] + self.kings[0] + self.kings[1]
    }

    pub fn swapped(self) -> Material {
        Material { men: [self.men[1], self.men[0]], kings: [self.kings[1], self.kings[0]] }
    }

    #[inline(always)]
    fn number(self) -> usize {
        [self.men[0], self.men[1], self.kings[0], self.kings[1]]
            .iter()
            .fold(0, |number, &count| number * COUNTS + count as usize)
    }

    #[inline(always)]
    fn free_squares(self) -> u32 {
        32 - self.men[0] - self.men[1]
    }

    #[inline(always)]
    pub fn block_length(self) -> usize {
        let free = self.free_squares();
        (choices(free, self.kings[0]) * choices(free - self.kings[0], self.kings[1])).next_multiple_of(RESULTS_A_BYTE)
    }

    /// Every way to place the men, as [`Pieces::men`] has them.
    pub fn placements(self) -> Vec<[u32; 2]> {
        let (ours, theirs) = (subsets(u32::MAX >> 4, self.men[0]), subsets(u32::MAX << 4, self.men[1]));
        let pairs = ours.iter().flat_map(|&ours| theirs.iter().map(move |&theirs| [ours, theirs]));
        pairs.filter(|[ours, theirs]| ours & theirs == 0).collect()
    }
}

/// A position with Black to move. Each pair is Black's squares and White's, one bit for each.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Pieces {
    pub men: [u32; 2],
    pub kings: [u32; 2],
}

/// The same squares with the board turned round and the colours swapped.
#[inline(always)]
pub fn turned([black, white]: [u32; 2]) -> [u32; 2] {
    let bits = (u64::from(black) | u64::from(white) << 32).reverse_bits();
    [bits as u32, (bits >> 32) as u32]
}

impl Pieces {
    #[inline(always)]
    pub fn of(position: &Position) -> Pieces {
        let [black, white] = [position.pieces(Color::Black).dense(), position.pieces(Color::White).dense()];
        let kings = position.kings().dense();
        let (men, kings) = ([black & !kings, white & !kings], [black & kings, white & kings]);
        if position.turn() == Color::Black {
            Pieces { men, kings }
        } else {
            Pieces { men: turned(men), kings: turned(kings) }
        }
    }

    #[inline(always)]
    pub fn position(self) -> Position {
        let [black, white] = [self.men[0] | self.kings[0], self.men[1] | self.kings[1]].map(Squares::from_dense);
        Position::new(Color::Black, black, white, Squares::from_dense(self.kings[0] | self.kings[1]))
    }

    #[inline(always)]
    pub fn material(self) -> Material {
        let count = |pair: [u32; 2]| [pair[0].count_ones(), pair[1].count_ones()];
        Material { men: count(self.men), kings: count(self.kings) }
    }

    /// Its place in its block, in the order of [`king_placements`].
    #[inline(always)]
    pub fn place(self) -> usize {
        let (men, material) = (self.men[0] | self.men[1], self.material());
        let their_ways = choices(material.free_squares() - material.kings[0], material.kings[1]);
        rank(self.kings[0], men) * their_ways + rank(self.kings[1], men | self.kings[0])
    }
}

/// The kings of each position in a block.
pub fn king_placements(material: Material, men: [u32; 2]) -> Vec<[u32; 2]> {
    let free = !(men[0] | men[1]);
    let (ours, theirs) = (subsets(free, material.kings[0]), subsets(free, material.kings[1]));
    let mut placements = Vec::with_capacity(material.block_length());
    for ours in ours {
        placements.extend(theirs.iter().filter(|&theirs| ours & theirs == 0).map(|&theirs| [ours, theirs]));
    }
    placements
}

/// Where each slice begins.
pub struct Layout {
    starts: Vec<usize>,
    pub length: usize,
}

impl Layout {
    pub fn new(max_pieces: u32) -> Layout {
        let mut layout = Layout { starts: vec![0; COUNTS.pow(4)], length: 0 };
        for material in Material::all(max_pieces) {
            layout.starts[material.number()] = layout.length;
            let blocks = choices(MEN_SQUARES, material.men[0]) * choices(MEN_SQUARES, material.men[1]);
            layout.length += blocks * material.block_length();
        }
        layout
    }

    #[inline(always)]
    pub fn block_start(&self, material: Material, men: [u32; 2]) -> usize {
        let block = rank(men[0], 0) * choices(MEN_SQUARES, material.men[1]) + rank(men[1] >> 4, 0);
        self.starts[material.number()] + block * material.block_length()
    }
}
