use super::{Move, Position, Role, Square};

const REMEMBERED_MOVES: usize = 4;

/// A position together with the earlier ones that it could repeat.
#[derive(Clone, Debug)]
pub struct Game {
    position: Position,
    /// Hashes since the last capture or pawn move, oldest first, without the present one.
    earlier: Vec<u64>,
    /// Latest first.
    recent: [Option<Played>; REMEMBERED_MOVES],
    passed_square: Option<Square>,
}

/// A move, with what the position after it no longer tells.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Played {
    pub mv: Move,
    pub role: Role,
    pub victim: Option<Role>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Ending {
    Checkmate,
    Stalemate,
    Repetition,
    FiftyMoves,
    InsufficientMaterial,
}

#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{text:?} is not a legal move in {fen}")]
pub struct IllegalMove {
    text: String,
    fen: String,
}

impl Game {
    pub fn new(position: Position) -> Game {
        Game { passed_square: position.en_passant(), position, earlier: Vec::new(), recent: [None; REMEMBERED_MOVES] }
    }

    /// For a FEN whose en passant square the position has dropped, as no pawn may take there.
    pub fn after_double_step(position: Position, passed: Square) -> Game {
        let (waiter, origin) = (!position.turn(), passed.ahead(position.turn()));
        let is_possible = passed.relative_to(waiter).rank() == 2
            && position.pieces(waiter, Role::Pawn).contains(passed.ahead(waiter))
            && (position.occupied() & (passed.bit() | origin.bit())).is_empty();
        Game { passed_square: is_possible.then_some(passed), ..Game::new(position) }
    }

    /// The square that a pawn has just stepped over, whether or not it can be taken there.
    pub fn passed_square(&self) -> Option<Square> {
        self.passed_square
    }

    pub fn position(&self) -> &Position {
        &self.position
    }

    pub(crate) fn earlier_hashes(&self) -> &[u64] {
        &self.earlier
    }

    /// The last few moves, latest first.
    pub fn recent_moves(&self) -> [Option<Played>; REMEMBERED_MOVES] {
        self.recent
    }

    /// Plays `mv`, which must be legal.
    pub fn play(&mut self, mv: Move) {
        let is_double_step = self.position.mover(mv).role() == Role::Pawn && mv.from().distance(mv.to()) == 2;
        self.passed_square = is_double_step.then(|| mv.from().ahead(self.position.turn()));
        self.recent.rotate_right(1);
        self.recent[0] = Some(Played { mv, role: self.position.mover(mv).role(), victim: self.position.victim(mv) });
        self.earlier.push(self.position.hash());
        self.position = self.position.play(mv);
        if self.position.halfmove_clock() == 0 {
            self.earlier.clear();
        }
    }

    /// A null move, which is not possible in check. No repetition counts across it.
    pub fn pass(&mut self) -> Result<(), IllegalMove> {
        if self.position.in_check() {
            return Err(IllegalMove { text: "0000".to_owned(), fen: self.position.to_fen() });
        }
        self.position.pass_turn();
        (self.recent, self.passed_square) = ([None; REMEMBERED_MOVES], None);
        self.earlier.clear();
        Ok(())
    }

    pub fn play_uci(&mut self, text: &str) -> Result<Move, IllegalMove> {
        let illegal = || IllegalMove { text: text.to_owned(), fen: self.position.to_fen() };
        let mv = self.position.parse_move(text).ok_or_else(illegal)?;
        self.play(mv);
        Ok(mv)
    }

    /// How the game has ended, counting every draw that a player could claim.
    pub fn ending(&self) -> Option<Ending> {
        let position = &self.position;
        if position.legal_moves().is_empty() {
            Some(if position.in_check() { Ending::Checkmate } else { Ending::Stalemate })
        } else if position.has_insufficient_material() {
            Some(Ending::InsufficientMaterial)
        } else if position.halfmove_clock() >= 100 {
            Some(Ending::FiftyMoves)
        } else {
            let repeats = self.earlier.iter().filter(|&&hash| hash == position.hash()).count();
            (repeats >= 2).then_some(Ending::Repetition)
        }
    }
}
