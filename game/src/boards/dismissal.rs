use serde::{Deserialize, Serialize};

/// Why someone has lost their place in a board's queue, or its seat. Its text is written for them.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, thiserror::Error)]
#[serde(rename_all = "snake_case")]
pub enum Dismissal {
    #[error("Your turn has lapsed. You are welcome to queue again.")]
    TurnLapsed,
    #[error("An admin has taken you out of the queue.")]
    RemovedFromQueue,
    #[error("You are out of the queue, since the board has closed.")]
    BoardClosed,
    #[error("You are out of the queue, since the board no longer offers the clock that you chose.")]
    ClockWithdrawn,
    #[error("You are out of the queue, since the person at the board has left the seat.")]
    OpponentLeft,
    #[error("You are out of the queue, since your game could not begin. {0}")]
    GameRefused(String),
    #[error("Your seat has been freed from the operator's page or the bridge's terminal.")]
    SeatFreed,
    #[error("Someone else has taken your seat.")]
    SeatTaken,
    #[error("Your seat has been freed, since you had not used it for a long while.")]
    SeatForgotten,
}
