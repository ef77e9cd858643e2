//! A position with its history, and the ways in which a game ends.

use crate::{Move, Position};

/// Forty moves of each side with no capture and no man moved are a draw.
pub const QUIET_PLY_LIMIT: usize = 80;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Ending {
    /// The side to move has lost, with no piece left or none that can move.
    NoMove,
    Repetition,
    FortyMoves,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Game {
    position: Position,
    /// Those since the last capture or man's move, without the present one.
    earlier: Vec<Position>,
}

impl Game {
    pub fn new(start: Position) -> Game {
        Game { position: start, earlier: Vec::new() }
    }

    pub fn position(&self) -> &Position {
        &self.position
    }

    /// The positions that could still be repeated, oldest first.
    pub fn earlier(&self) -> &[Position] {
        &self.earlier
    }

    /// The move must be legal.
    pub fn play(&mut self, mv: Move) {
        if self.position.is_progress(mv) {
            self.earlier.clear();
        } else {
            self.earlier.push(self.position);
        }
        self.position = self.position.play(mv);
    }

    /// The draws are those that the WCDF's rules let a player claim.
    pub fn ending(&self) -> Option<Ending> {
        if !self.position.has_step() && self.position.jumpers().is_empty() {
            Some(Ending::NoMove)
        } else if self.earlier.iter().filter(|&earlier| *earlier == self.position).count() >= 2 {
            Some(Ending::Repetition)
        } else {
            (self.earlier.len() >= QUIET_PLY_LIMIT).then_some(Ending::FortyMoves)
        }
    }
}
