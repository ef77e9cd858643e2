//! What the network is told: the things that a person notices, as numbers of rows of weights. A small network would
//! spend all its games on learning what an attack is, so attacks, threats and exchanges are worked out for it. No other
//! network's opinion is among them.

mod encoder;
mod moves;
mod position;
mod survey;
mod tactics;

use std::ops::Range;

use self::survey::Survey;
use self::tactics::Threats;
use crate::InstructionSet;
use crate::board::{Color, Game, Move, Played, Position, Role, Square};

pub(super) const POSITION_ROWS: usize = 2813;
pub(super) const MOVE_ROWS: usize = 9438;
pub(super) const KEY_ROWS: usize = 2 * 6 * 64;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Speed {
    Bullet,
    Blitz,
    /// Rapid, and all that is slower.
    Slow,
}

impl Speed {
    /// Judges a clock by its time for forty moves.
    pub fn of(initial_seconds: u64, increment_seconds: u64) -> Speed {
        match initial_seconds.saturating_add(increment_seconds.saturating_mul(40)) {
            ..180 => Speed::Bullet,
            180..480 => Speed::Blitz,
            _ => Speed::Slow,
        }
    }
}

/// Whose move the network predicts.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Mover {
    /// On Lichess's scale. The network tells apart the hundreds from 700 to 2500.
    pub rating: u16,
    /// None stands for blitz and slower games together.
    pub speed: Option<Speed>,
}

impl Mover {
    pub const fn rated(rating: u16) -> Mover {
        Mover { rating, speed: None }
    }
}

pub(super) struct DescribedMove {
    pub mv: Move,
    rows: Range<usize>,
    /// For the piece on the square that it leaves, and on the one that it reaches.
    pub keys: [usize; 2],
}

#[derive(Default)]
pub(super) struct Features {
    pub position_rows: Vec<u16>,
    pub moves: Vec<DescribedMove>,
    move_rows: Vec<u16>,
    /// Each legal move, with the material that it gains once the captures have died down.
    gains: Vec<(Move, i32)>,
}

impl Features {
    pub fn rows_of(&self, described: &DescribedMove) -> &[u16] {
        &self.move_rows[described.rows.clone()]
    }

    pub fn extract(&mut self, set: InstructionSet, game: &Game, mover: Mover) {
        let position = game.position();
        self.gains.clear();
        self.gains.extend(position.legal_moves().into_iter().map(|mv| (mv, tactics::settled_gain(position, mv))));
        set.vectorise(
            #[inline(always)]
            || self.describe(game, mover),
        );
    }

    #[inline(always)]
    fn describe(&mut self, game: &Game, mover: Mover) {
        let scene = Scene::new(game, self.gains.iter().map(|&(_, gain)| gain).max().unwrap_or(0));
        self.position_rows.clear();
        position::describe(&scene, mover, self.gains.len(), &mut self.position_rows);
        self.moves.clear();
        self.move_rows.clear();
        for &(mv, gain) in &self.gains {
            let start = self.move_rows.len();
            moves::describe(&scene, mv, gain, &mut self.move_rows);
            let role = scene.position.mover(mv).role().index();
            let keys = [role * 64 + scene.square(mv.from()), (6 + role) * 64 + scene.square(mv.to())];
            self.moves.push(DescribedMove { mv, rows: start..self.move_rows.len(), keys });
        }
    }
}

/// What all the moves of one position have in common.
struct Scene<'a> {
    position: &'a Position,
    earlier_hashes: &'a [u64],
    recent: [Option<Played>; 4],
    us: Color,
    /// Once nobody can castle the board is mirrored, if need be, to put our king on the right.
    mirrored: bool,
    survey: Survey,
    /// What we could do now, and what they could if we passed.
    ours: Threats,
    theirs: Threats,
    /// From 0 for the opening to 3 for an ending.
    phase: usize,
    /// Our material less theirs.
    lead: i32,
    best_gain: i32,
}

impl<'a> Scene<'a> {
    #[inline(always)]
    fn new(game: &'a Game, best_gain: i32) -> Scene<'a> {
        let position = game.position();
        let (us, survey) = (position.turn(), Survey::of(position));
        let officers = position.occupied().count() - position.role(Role::Pawn).count() - 2;
        Scene {
            position,
            earlier_hashes: game.earlier_hashes(),
            recent: game.recent_moves(),
            us,
            mirrored: position.castling_rooks().is_empty() && position.king(us).file() < 4,
            ours: Threats::of_mover(position, &survey),
            theirs: Threats::of_waiter(position, &survey),
            survey,
            phase: match officers {
                12.. if position.castling_rooks().any() => 0,
                8.. => 1,
                4.. => 2,
                _ => 3,
            },
            lead: position.material(us) - position.material(!us),
            best_gain,
        }
    }

    /// The square's number as the mover sees the board.
    #[inline(always)]
    fn square(&self, square: Square) -> usize {
        if self.mirrored { square.mirrored() } else { square }.relative_to(self.us).index()
    }
}
