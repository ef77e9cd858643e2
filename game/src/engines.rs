//! The site's own opponents, and what members think of them.

use std::fmt;
use std::str::FromStr;

use serde::{Deserialize, Serialize};

use crate::elo::Rating;

const SELF_TAUGHT: i64 = 9;
/// The numbers of the opponents that a club has trained follow this one.
const LAST_BUILT_IN: i64 = 10_000;

/// Its number is what is stored and sent, and for a level or a clubmate also what people know it by.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(try_from = "i64", into = "i64")]
pub enum EngineId {
    /// The alpha-beta engine, from 1 to 8.
    Level(u8),
    /// The actor-critic network after self-play, with its own search.
    SelfTaught,
    /// It plays like a person of this rating.
    Clubmate(u16),
    /// A clubmate that has learnt from the club's games.
    Trained(i64),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, thiserror::Error)]
#[error("There is no such engine. The levels are 1 to 8, and the clubmates 400, 500 and so on to 2200.")]
pub struct UnknownEngine;

impl TryFrom<i64> for EngineId {
    type Error = UnknownEngine;

    fn try_from(number: i64) -> Result<EngineId, UnknownEngine> {
        match number {
            1..=8 => Ok(EngineId::Level(number as u8)),
            SELF_TAUGHT => Ok(EngineId::SelfTaught),
            400..=2200 if number % 100 == 0 => Ok(EngineId::Clubmate(number as u16)),
            _ if number > LAST_BUILT_IN => Ok(EngineId::Trained(number - LAST_BUILT_IN)),
            _ => Err(UnknownEngine),
        }
    }
}

impl From<EngineId> for i64 {
    fn from(id: EngineId) -> i64 {
        match id {
            EngineId::Level(level) => level.into(),
            EngineId::SelfTaught => SELF_TAUGHT,
            EngineId::Clubmate(rating) => rating.into(),
            EngineId::Trained(row) => LAST_BUILT_IN + row,
        }
    }
}

impl EngineId {
    /// None for one that a club has named.
    pub fn built_in_name(self) -> Option<String> {
        match self {
            EngineId::Level(level) => Some(format!("Kempelen level {level}")),
            EngineId::SelfTaught => Some("Kempelen self-taught".to_owned()),
            EngineId::Clubmate(rating) => Some(format!("Clubmate {rating}")),
            EngineId::Trained(_) => None,
        }
    }
}

/// Which engine someone asks to play.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum EngineChoice {
    /// The clubmate that their results call for.
    Fitting,
    /// A clubmate or a level of about their strength, whose name they learn once they have said how it felt.
    Mystery,
    #[serde(untagged)]
    One(EngineId),
}

impl From<EngineId> for EngineChoice {
    fn from(id: EngineId) -> EngineChoice {
        EngineChoice::One(id)
    }
}

impl FromStr for EngineChoice {
    type Err = UnknownEngine;

    fn from_str(text: &str) -> Result<EngineChoice, UnknownEngine> {
        match text {
            "fitting" => Ok(EngineChoice::Fitting),
            "mystery" => Ok(EngineChoice::Mystery),
            number => number.parse::<i64>().map_err(|_| UnknownEngine)?.try_into().map(EngineChoice::One),
        }
    }
}

impl fmt::Display for EngineChoice {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match *self {
            EngineChoice::Fitting => f.write_str("fitting"),
            EngineChoice::Mystery => f.write_str("mystery"),
            EngineChoice::One(id) => i64::from(id).fmt(f),
        }
    }
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct EngineCard {
    pub id: EngineId,
    pub name: String,
    /// It never changes.
    pub rating: Rating,
}

/// The engines that someone can choose from.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct EngineMenu {
    pub engines: Vec<EngineCard>,
    /// What [`EngineChoice::Fitting`] would give them now.
    pub fitting: EngineCard,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Likeness {
    Person,
    Machine,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Difficulty {
    TooEasy,
    Fair,
    TooHard,
}

/// How a game against an engine felt. Either answer may be given alone.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Impression {
    pub likeness: Option<Likeness>,
    pub difficulty: Option<Difficulty>,
}

/// The answers about one engine, from the games in which it was named or from those in which it was not.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct ImpressionTally {
    pub engine: String,
    pub blind: bool,
    pub person: i64,
    pub machine: i64,
    pub too_easy: i64,
    pub fair: i64,
    pub too_hard: i64,
}

/// A move, and how many in a hundred people would play it.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct LikelyMove {
    pub uci: String,
    pub san: String,
    pub percent: f32,
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_choice_reads_back_from_its_text_and_from_json() {
        for text in ["1", "8", "9", "400", "2200", "10001", "fitting", "mystery"] {
            let choice: EngineChoice = text.parse().unwrap();
            assert_eq!(choice.to_string(), text);
            assert_eq!(serde_json::to_string(&choice).unwrap().trim_matches('"'), text);
            assert_eq!(serde_json::from_value::<EngineChoice>(serde_json::json!(choice)).unwrap(), choice);
        }
        for text in ["0", "10", "450", "2300", "10000", "-1", ""] {
            assert_eq!(text.parse::<EngineChoice>(), Err(UnknownEngine), "{text}");
        }
    }
}
