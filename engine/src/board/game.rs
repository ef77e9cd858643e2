use super::{Move, Position};

/// A position together with the earlier ones that it could repeat.
#[derive(Clone, Debug)]
pub struct Game {
    position: Position,
    /// Hashes since the last capture or pawn move, oldest first, without the present one.
    earlier: Vec<u64>,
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
        Game { position, earlier: Vec::new() }
    }

    pub fn position(&self) -> &Position {
        &self.position
    }

    pub(crate) fn earlier_hashes(&self) -> &[u64] {
        &self.earlier
    }

    /// Plays `mv`, which must be legal.
    pub fn play(&mut self, mv: Move) {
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
