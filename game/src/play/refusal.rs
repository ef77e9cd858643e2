use serde::{Deserialize, Serialize};

/// Why an action changed nothing. Its text is written for the player.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, thiserror::Error)]
#[serde(rename_all = "snake_case")]
pub enum Refusal {
    #[error("The game is over.")]
    GameOver,
    #[error("It is not your turn.")]
    NotYourTurn,
    #[error("That move is not legal.")]
    IllegalMove,
    #[error("That move has already been played.")]
    AlreadyPlayed,
    #[error("That move was meant for another position.")]
    WrongPly,
    #[error("The game is paused.")]
    Held,
    #[error("Both sides have moved, so the game can no longer be aborted.")]
    TooLateToAbort,
    #[error("Both sides must move first. You can abort the game instead.")]
    NotStarted,
    #[error("Your opponent would rather play on.")]
    EngineTakesNoDraw,
    #[error("You offered that a short while ago.")]
    OfferTooSoon,
    #[error("There is no such offer.")]
    NoOffer,
    #[error("Moves cannot be taken back in a rated game.")]
    RatedTakeback,
    #[error("You have no move to take back.")]
    NothingToTakeBack,
    #[error("Only a timed game between two people on screen can be paused, once both have moved.")]
    NoPausing,
    #[error("Your opponent has not been gone for long enough.")]
    OpponentNotGone,
    #[error("Your time has not run out.")]
    TimeRemains,
    #[error("A tournament game cannot be aborted, paused or played again.")]
    NotInTournament,
    #[error("Berserk is for an arena that allows it, before your first move.")]
    NoBerserk,
}
