use serde::{Deserialize, Serialize};

use super::Challenge;
use crate::Speed;
use crate::boards::BoardView;
use crate::elo::{Rating, Standing};
use crate::view::GameSummary;

/// The home page.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct LobbyView {
    /// Empty for a visitor.
    pub standings: Vec<(Speed, Standing)>,
    pub boards: Vec<BoardView>,
    /// The names of the first few members who are online, and how many there are in all.
    pub online: (Vec<String>, usize),
    pub seeks: Vec<Challenge>,
    pub yours: Vec<GameSummary>,
    pub live: Vec<GameSummary>,
    pub finished: Vec<GameSummary>,
    /// The ratings of the engine's levels, from the first.
    pub engine_ratings: Vec<Rating>,
}
