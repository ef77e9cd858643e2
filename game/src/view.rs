//! What pages are told about members and games.

use std::fmt;
use std::str::FromStr;

use serde::{Deserialize, Serialize};
use shakmaty::fen::Fen;
use shakmaty::uci::UciMove;

use crate::boards::{BoardView, Venue};
use crate::club::{Challenge, Preferences, Terms};
use crate::elo::{Rating, ShownRating, Standing};
use crate::{
    BySide, Claim, ClockReading, Ending, Hold, Line, LineError, Offers, PlayedMove, Ply, Rules, Side, Speed, Timestamp,
};

/// Eight letters and digits, not all of them lower-case letters, so that no id is ever the name of a page.
#[derive(Clone, Copy, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(try_from = "String", into = "String")]
pub struct GameId([u8; GameId::LENGTH]);

#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
#[error("That is not a game's id.")]
pub struct InvalidGameId;

impl GameId {
    pub const LENGTH: usize = 8;

    pub fn as_str(&self) -> &str {
        str::from_utf8(&self.0).expect("ids are checked to be ASCII")
    }
}

impl FromStr for GameId {
    type Err = InvalidGameId;
    fn from_str(text: &str) -> Result<GameId, InvalidGameId> {
        let bytes: [u8; GameId::LENGTH] = text.as_bytes().try_into().map_err(|_| InvalidGameId)?;
        let valid = bytes.iter().all(u8::is_ascii_alphanumeric) && !bytes.iter().all(u8::is_ascii_lowercase);
        valid.then_some(GameId(bytes)).ok_or(InvalidGameId)
    }
}

impl TryFrom<String> for GameId {
    type Error = InvalidGameId;
    fn try_from(text: String) -> Result<GameId, InvalidGameId> {
        text.parse()
    }
}

impl From<GameId> for String {
    fn from(id: GameId) -> String {
        id.as_str().to_owned()
    }
}

impl fmt::Display for GameId {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.as_str())
    }
}

impl fmt::Debug for GameId {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, f)
    }
}

/// The member whom a page is drawn for.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Viewer {
    pub name: String,
    pub admin: bool,
    pub preferences: Preferences,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(tag = "kind", rename_all = "snake_case")]
pub enum Identity {
    Member {
        name: String,
    },
    Engine {
        level: u8,
    },
    /// Someone at a physical board who has no account.
    Guest,
}

impl fmt::Display for Identity {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Identity::Member { name } => f.write_str(name),
            Identity::Engine { level } => write!(f, "Kempelen level {level}"),
            Identity::Guest => f.write_str("Guest"),
        }
    }
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct PlayerView {
    pub identity: Identity,
    /// As the game began. Members have none in an untimed game.
    pub rating: Option<ShownRating>,
    pub bot: bool,
}

/// What is settled when a game is made.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct GameInfo {
    pub id: GameId,
    pub players: BySide<PlayerView>,
    pub rules: Rules,
    pub venue: Option<Venue>,
    pub created_at: Timestamp,
}

impl GameInfo {
    /// Such as "Rated blitz · 3+2".
    pub fn terms(&self) -> String {
        let Rules { start, time_control, rated, odds, .. } = self.rules.clone();
        let (fen, own_clock) = (start.fen.map(|fen| fen.to_string()), odds.map(|odds| odds.clock));
        Terms { time_control, rated, side: None, chess960: start.chess960, fen, own_clock }.describe()
    }

    pub fn title(&self) -> String {
        format!("{} – {}", self.players.white.identity, self.players.black.identity)
    }
}

/// Everything but the moves that changes as a game goes on.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct GameStatus {
    /// Grows by one with each change. It starts afresh when the server does.
    pub version: u64,
    pub clock: Option<ClockReading>,
    pub offers: Offers,
    pub hold: Option<Hold>,
    pub ending: Option<Ending>,
    pub rating_changes: BySide<Option<i32>>,
    pub claim: Option<Claim>,
    pub rematch_offer: Option<Side>,
    pub rematch: Option<GameId>,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct GameView {
    pub info: GameInfo,
    pub moves: Vec<PlayedMove>,
    pub status: GameStatus,
}

/// The step from one version of a game to the next.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct GameUpdate {
    /// How many of the earlier moves still stand.
    pub keep: Ply,
    pub append: Vec<PlayedMove>,
    pub status: GameStatus,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
#[error("a version of the game was missed")]
pub struct MissedVersion;

impl GameView {
    pub fn line(&self) -> Result<Line, LineError> {
        Line::new(&self.info.rules.start, self.moves.iter().map(|played| played.uci))
    }

    pub fn update_from(&self, earlier: &GameView) -> GameUpdate {
        let keep = self.moves.iter().zip(&earlier.moves).take_while(|(new, old)| new == old).count();
        GameUpdate { keep: Ply(keep), append: self.moves[keep..].to_vec(), status: self.status.clone() }
    }

    pub fn apply(&mut self, update: GameUpdate) -> Result<(), MissedVersion> {
        if update.status.version != self.status.version + 1 {
            return Err(MissedVersion);
        }
        self.moves.truncate(update.keep.0);
        self.moves.extend(update.append);
        self.status = update.status;
        Ok(())
    }
}

/// A game in a list.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct GameSummary {
    pub info: GameInfo,
    pub fen: Fen,
    pub last_move: Option<UciMove>,
    pub ending: Option<Ending>,
    pub rating_changes: BySide<Option<i32>>,
    /// The side of the member who is looking, if they play.
    pub you: Option<Side>,
}

/// The home page.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Lobby {
    /// Empty for a visitor.
    pub standings: Vec<(Speed, Standing)>,
    pub boards: Vec<BoardView>,
    pub seeks: Vec<Challenge>,
    pub yours: Vec<GameSummary>,
    pub live: Vec<GameSummary>,
    pub finished: Vec<GameSummary>,
    /// The ratings of the engine's levels, from the first.
    pub engine_ratings: Vec<Rating>,
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn no_page_name_is_a_game_id() {
        for text in ["analysis", "settings", "abc", "abcdEFG/", "ábcdEFG"] {
            assert_eq!(text.parse::<GameId>(), Err(InvalidGameId), "{text}");
        }
        assert_eq!("abcdEFG1".parse::<GameId>().unwrap().as_str(), "abcdEFG1");
    }
}
