//! What members, boards, tournaments and games are known by.

use std::fmt;
use std::num::ParseIntError;
use std::str::FromStr;

use serde::{Deserialize, Serialize};

/// A member's number. Unlike a name, it is never given to anyone else.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub struct UserId(pub i64);

impl fmt::Display for UserId {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.fmt(f)
    }
}

impl FromStr for UserId {
    type Err = ParseIntError;
    fn from_str(text: &str) -> Result<UserId, ParseIntError> {
        text.parse().map(UserId)
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub struct BoardId(pub i64);

impl fmt::Display for BoardId {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.fmt(f)
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub struct TournamentId(pub i64);

impl fmt::Display for TournamentId {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.fmt(f)
    }
}

impl FromStr for TournamentId {
    type Err = ParseIntError;
    fn from_str(text: &str) -> Result<TournamentId, ParseIntError> {
        text.parse().map(TournamentId)
    }
}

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
