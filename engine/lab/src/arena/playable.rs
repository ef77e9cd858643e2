//! What the referee needs to know of a game's rules.

use anyhow::Result;
use kempelen_engine::board::{Color, Ending, Game, Notation};

use crate::data::Outcome;

pub trait Playable: Clone + Send + Sync {
    fn fen(&self) -> String;

    fn turn(&self) -> Color;

    /// None while the game goes on.
    fn outcome(&self) -> Option<Outcome>;

    /// Gives the move as programs are told it.
    fn play_text(&mut self, text: &str, notation: Notation) -> Result<String>;
}

impl Playable for Game {
    fn fen(&self) -> String {
        self.position().to_fen()
    }

    fn turn(&self) -> Color {
        self.position().turn()
    }

    fn outcome(&self) -> Option<Outcome> {
        Some(if self.ending()? == Ending::Checkmate { Outcome::win_for(!self.turn()) } else { Outcome::Draw })
    }

    fn play_text(&mut self, text: &str, notation: Notation) -> Result<String> {
        Ok(self.play_uci(text)?.to_uci(notation))
    }
}
