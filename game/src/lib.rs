//! A game of chess or checkers as a pure state machine, and the messages that browser, server and bridge share.
//!
//! Nothing here does I/O or reads a clock: the time is always an argument.

mod any_line;
pub mod boards;
pub mod bridge;
pub mod checkers;
mod clock;
pub mod club;
pub mod elo;
mod ending;
pub mod engines;
mod helpmate;
mod ids;
mod line;
pub mod notation;
mod page;
mod play;
pub mod protocol;
pub mod senses;
mod side;
pub mod speech;
mod square_names;
mod terms;
mod time_control;
pub mod tournaments;
mod units;
pub mod view;

pub use any_line::{AnyLine, GameKind, MoveCode, PIECE_VALUES, UnreadableMove};
pub use clock::{ClockReading, Lag};
pub use ending::{Ending, GameResult, Reason};
pub use ids::{BoardId, GameId, InvalidGameId, UserId};
pub use line::{Line, LineError, Start};
pub use play::{AFTER_HOLIDAY, Action, Claim, Game, Hold, Odds, Offers, PlayedMove, Progress, Refusal, Rules};
pub use side::{BySide, Side};
pub use terms::Terms;
pub use time_control::{Speed, TimeControl, TimeControlError};
pub use units::{Millis, Ply, Timestamp};
