//! Attack tables, all built at compile time.
//!
//! Sliders use kindergarten bitboards: a multiplication gathers the six inner squares of a line into an index. Their
//! tables take 9 kB, which leaves the caches to the network and keeps the wasm small.

use super::{Bitboard, Color, Role, Square};

type Step = (i32, i32);

const KNIGHT_STEPS: [Step; 8] = [(1, 2), (2, 1), (2, -1), (1, -2), (-1, -2), (-2, -1), (-2, 1), (-1, 2)];
const KING_STEPS: [Step; 8] = [(0, 1), (1, 1), (1, 0), (1, -1), (0, -1), (-1, -1), (-1, 0), (-1, 1)];
const FILE_A: u64 = Bitboard::FILE_A.0;
const FILE_B: u64 = FILE_A << 1;
/// Multiplying by this diagonal turns the a-file's inner squares into the top six bits.
const FILE_GATHERER: u64 = 0x0080_4020_1008_0400;

/// The squares reached from `square` by repeating `step`, up to and including the first of `blockers`.
const fn ray(square: usize, step: Step, blockers: u64) -> u64 {
    let (mut file, mut rank) = (square as i32 % 8 + step.0, square as i32 / 8 + step.1);
    let mut squares = 0;
    while 0 <= file && file < 8 && 0 <= rank && rank < 8 && squares & blockers == 0 {
        squares |= 1 << (rank * 8 + file);
        file += step.0;
        rank += step.1;
    }
    squares
}

const fn both_ways(square: usize, step: Step, blockers: u64) -> u64 {
    ray(square, step, blockers) | ray(square, (-step.0, -step.1), blockers)
}

const fn leaps(square: usize, steps: &[Step]) -> u64 {
    match steps {
        [] => 0,
        [step, rest @ ..] => ray(square, *step, !0) | leaps(square, rest),
    }
}

/// An array whose item at `$index` is `$value`, in a constant.
macro_rules! table {
    ($zero:expr; $length:expr; |$index:ident| $value:expr) => {{
        let mut items = [$zero; $length];
        let mut $index = 0;
        while $index < $length {
            items[$index] = $value;
            $index += 1;
        }
        items
    }};
}

static KNIGHT: [u64; 64] = table![0; 64; |square| leaps(square, &KNIGHT_STEPS)];
static KING: [u64; 64] = table![0; 64; |square| leaps(square, &KING_STEPS)];
static PAWN: [[u64; 64]; 2] = [
    table![0; 64; |square| leaps(square, &[(-1, 1), (1, 1)])],
    table![0; 64; |square| leaps(square, &[(-1, -1), (1, -1)])],
];
static DIAGONALS: [[u64; 2]; 64] =
    table![[0; 2]; 64; |square| [both_ways(square, (1, 1), 0), both_ways(square, (1, -1), 0)]];

/// By file and inner occupancy: the attacks along a rank, repeated on every rank.
static ACROSS: [[u64; 64]; 8] =
    table![[0; 64]; 8; |file| table![0; 64; |inner| both_ways(file, (1, 0), (inner as u64) << 1) * FILE_A]];

/// By rank and gathered occupancy: the attacks along the a-file.
static ALONG_FILE: [[u64; 64]; 8] = table![[0; 64]; 8; |rank| {
    let mut attacks = [0; 64];
    let inner_squares = FILE_A & !Bitboard::BACK_RANKS.0;
    let mut blockers = inner_squares;
    loop {
        attacks[gather_file(blockers)] = both_ways(rank * 8, (0, 1), blockers);
        if blockers == 0 {
            break attacks;
        }
        blockers = (blockers - 1) & inner_squares;
    }
}];

static BETWEEN: [[u64; 64]; 64] = table![[0; 64]; 64; |from| table![0; 64; |to| match direction(from, to) {
    Some(step) => ray(from, step, 1 << to) ^ (1 << to),
    None => 0,
}]];

const fn direction(from: usize, to: usize) -> Option<Step> {
    let (files, ranks) = (to as i32 % 8 - from as i32 % 8, to as i32 / 8 - from as i32 / 8);
    let aligned = from != to && (files == 0 || ranks == 0 || files.abs() == ranks.abs());
    if aligned { Some((files.signum(), ranks.signum())) } else { None }
}

#[inline(always)]
const fn gather_file(file_a: u64) -> usize {
    (file_a.wrapping_mul(FILE_GATHERER) >> 58) as usize
}

#[inline(always)]
pub fn knight(square: Square) -> Bitboard {
    Bitboard(KNIGHT[square.index()])
}

#[inline(always)]
pub fn king(square: Square) -> Bitboard {
    Bitboard(KING[square.index()])
}

#[inline(always)]
pub fn pawn(color: Color, square: Square) -> Bitboard {
    Bitboard(PAWN[color.index()][square.index()])
}

#[inline(always)]
pub fn pawns(color: Color, pawns: Bitboard) -> Bitboard {
    (pawns.west() | pawns.east()).ahead(color)
}

#[inline(always)]
pub fn bishop(square: Square, occupied: Bitboard) -> Bitboard {
    let across = &ACROSS[usize::from(square.file())];
    let along = |line: u64| across[((occupied.0 & line).wrapping_mul(FILE_B) >> 58) as usize] & line;
    let [rising, falling] = DIAGONALS[square.index()];
    Bitboard(along(rising) | along(falling))
}

#[inline(always)]
pub fn rook(square: Square, occupied: Bitboard) -> Bitboard {
    let (file, rank) = (usize::from(square.file()), usize::from(square.rank()));
    let on_rank = ACROSS[file][(occupied.0 >> (rank * 8 + 1)) as usize & 63] & (0xff << (rank * 8));
    let on_file = ALONG_FILE[rank][gather_file(occupied.0 >> file & FILE_A)] << file;
    Bitboard(on_rank | on_file)
}

#[inline(always)]
pub fn of(color: Color, role: Role, square: Square, occupied: Bitboard) -> Bitboard {
    match role {
        Role::Pawn => pawn(color, square),
        Role::Knight => knight(square),
        Role::Bishop => bishop(square, occupied),
        Role::Rook => rook(square, occupied),
        Role::Queen => bishop(square, occupied) | rook(square, occupied),
        Role::King => king(square),
    }
}

/// The squares strictly between two on one line; empty if they share none.
#[inline(always)]
pub fn between(from: Square, to: Square) -> Bitboard {
    Bitboard(BETWEEN[from.index()][to.index()])
}

/// Whether `a` and `b` lie on the same ray from `origin`.
#[inline(always)]
pub fn on_one_ray(origin: Square, a: Square, b: Square) -> bool {
    between(origin, a).contains(b) || between(origin, b).contains(a)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::random::Random;

    #[test]
    fn slider_tables_equal_walking_the_rays() {
        let mut random = Random::new(1);
        for _ in 0..2_000 {
            let occupied = random.next() & random.next();
            for square in Bitboard::FULL {
                let walk = |a, b| both_ways(square.index(), a, occupied) | both_ways(square.index(), b, occupied);
                assert_eq!(rook(square, Bitboard(occupied)).0, walk((1, 0), (0, 1)));
                assert_eq!(bishop(square, Bitboard(occupied)).0, walk((1, 1), (1, -1)));
            }
        }
    }
}
