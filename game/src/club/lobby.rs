use serde::{Deserialize, Serialize};

use super::{Challenge, Noticeboard};
use crate::boards::BoardView;
use crate::elo::{RatingPool, Standing};
use crate::tournaments::TournamentCard;
use crate::view::GameSummary;

/// The home page of chess or of checkers.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct LobbyView {
    /// Empty for a visitor.
    pub standings: Vec<(RatingPool, Standing)>,
    pub offers_checkers: bool,
    pub noticeboard: Noticeboard,
    pub boards: Vec<BoardView>,
    /// The names of the first few members who are online, and how many there are in all.
    pub online: (Vec<String>, usize),
    /// The first few that are under way or to come.
    pub tournaments: Vec<TournamentCard>,
    pub seeks: Vec<Challenge>,
    /// Slow games come last, and of those the most urgent first.
    pub yours: Vec<GameSummary>,
    pub live: Vec<GameSummary>,
    pub finished: Vec<GameSummary>,
}
