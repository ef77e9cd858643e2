//! A stored game, played through on the board with nobody's clock running.

use std::sync::Arc;

use kempelen_game::boards::ReplayView;
use kempelen_game::{Line, Millis, Ply, Start, Timestamp};
use shakmaty::fen::Fen;
use shakmaty::{CastlingMode, EnPassantMode};

use super::bridge::{Bridge, Hands};
use crate::games::Games;
use crate::store::damaged;
use crate::{Error, Invalid, archive};

/// Time to take each position in.
const PAUSE: Millis = Millis(900);

pub struct Replay {
    title: String,
    line: Line,
    ply: Ply,
}

impl Replay {
    /// `text` is the id of a game of the site, a link that ends in one, or a PGN.
    pub async fn find(games: &Arc<Games>, text: &str) -> Result<Replay, Error> {
        let text = text.trim();
        let (title, line) = match text.rsplit('/').next().and_then(|last| last.parse().ok()) {
            Some(id) => {
                let (game, _) = games.view(id, None).await?;
                (game.info.title(), game.line().map_err(damaged)?)
            }
            None => read_pgn(text)?,
        };
        Ok(Replay { title, line, ply: Ply(0) })
    }

    pub fn begin(&self, bridge: &mut Bridge) {
        bridge.show(&self.line, Ply(0), Hands::default());
    }

    /// Makes the position now on the board the last.
    pub fn stop(&mut self) {
        self.line.truncate(self.ply);
    }

    /// Returns whether the last position has been reached.
    pub fn keep_up(&mut self, bridge: &mut Bridge, now: Timestamp) -> bool {
        let is_last = self.ply == self.line.ply();
        if !is_last && bridge.shown_at().is_some_and(|since| now - since >= PAUSE) {
            self.ply.0 += 1;
            bridge.show(&self.line, self.ply, Hands { made_last: Some(false), to_move: false });
        }
        is_last && bridge.shown_at().is_some()
    }

    pub fn view(&self) -> ReplayView {
        ReplayView {
            title: self.title.clone(),
            fen: self.line.fen_at(self.ply),
            last_move: self.line.move_into(self.ply).map(|played| self.line.uci(played)),
            ply: self.ply,
            length: self.line.ply(),
        }
    }
}

fn read_pgn(text: &str) -> Result<(String, Line), Error> {
    let game = archive::first_game(text.as_bytes())?.ok_or(Invalid::NothingToReplay)?;
    let moves = game.moves().ok_or(Error::Invalid(Invalid::ReplayWithPass))?;
    let start =
        Start { fen: Some(Fen::from_position(game.start(), EnPassantMode::Legal)), chess960: game.is_chess960() };
    let line =
        Line::new(&start, moves.iter().map(|played| played.to_uci(CastlingMode::Chess960))).map_err(Error::invalid)?;
    let [white, black] = ["White", "Black"].map(|side| game.tags.get(side).unwrap_or(side));
    Ok((format!("{white} – {black}"), line))
}
