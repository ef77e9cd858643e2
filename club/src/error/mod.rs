//! Why a request failed, as values. The English attached to each is used only by pages and commands.

mod club;
mod forbidden;
mod invalid;
mod learning;
mod nouns;
mod tournament;

use std::io;
use std::path::PathBuf;

use kempelen_game::Refusal;
use kempelen_game::club::ErrorKind;
use serde::{Deserialize, Serialize};

pub use self::club::ClubRule;
pub use self::forbidden::Forbidden;
pub use self::invalid::Invalid;
pub use self::learning::LearningRule;
pub use self::nouns::{Missing, Resource};
pub use self::tournament::TournamentRule;

/// Its text is fit to show to whoever made the request; internal detail stays in the source.
///
/// An actor's answer crosses between servers, so all that an actor can answer is serializable.
#[derive(Debug, Serialize, Deserialize, thiserror::Error)]
pub enum Error {
    #[error(transparent)]
    Invalid(#[from] Invalid),
    #[error("Wrong name or password.")]
    WrongCredentials,
    #[error("Log in first.")]
    NotLoggedIn,
    #[error("The token is wrong or has been revoked.")]
    BadToken,
    #[error(transparent)]
    Forbidden(#[from] Forbidden),
    /// Of someone whom the request is about.
    #[error("That account is suspended.")]
    Suspended,
    #[error("That account has been deleted.")]
    Deleted,
    #[error("There is no such {0}.")]
    NotFound(Missing),
    #[error("Too many {what}. Try again in {wait_seconds} s.")]
    TooMany { what: Resource, wait_seconds: u64 },
    #[error("The limit is {0} {1} at a time.")]
    Full(i64, Resource),
    #[error(transparent)]
    Refused(#[from] Refusal),
    #[error("The server is busy. Try again in a moment.")]
    Busy,
    /// A fault in the program, which has been logged.
    #[error("Something went wrong on the server. It has been logged for the admin.")]
    Panicked,
    #[error("The server could not use its database. Try again in a moment.")]
    #[serde(skip)]
    Database(#[from] sqlx::Error),
}

impl Error {
    pub fn kind(&self) -> ErrorKind {
        match self {
            Error::Invalid(_) | Error::Refused(_) | Error::Suspended | Error::Deleted => ErrorKind::Invalid,
            Error::WrongCredentials | Error::NotLoggedIn | Error::BadToken => ErrorKind::Unidentified,
            Error::Forbidden(_) => ErrorKind::Forbidden,
            Error::NotFound(_) => ErrorKind::NotFound,
            Error::TooMany { .. } => ErrorKind::TooFast,
            Error::Full(..) => ErrorKind::Full,
            Error::Busy | Error::Database(_) => ErrorKind::Unavailable,
            Error::Panicked => ErrorKind::Internal,
        }
    }

    /// For the error of another crate, such as a reader's.
    pub fn invalid(cause: impl Into<Invalid>) -> Error {
        Error::Invalid(cause.into())
    }
}

impl From<ClubRule> for Error {
    fn from(rule: ClubRule) -> Error {
        Invalid::Club(rule).into()
    }
}

impl From<LearningRule> for Error {
    fn from(rule: LearningRule) -> Error {
        Invalid::Learning(rule).into()
    }
}

impl From<TournamentRule> for Error {
    fn from(rule: TournamentRule) -> Error {
        Invalid::Tournament(rule).into()
    }
}

/// Why the database could not be opened, for the admin.
#[derive(Debug, thiserror::Error)]
pub enum OpenError {
    #[error("cannot write to {}: {cause}", path.display())]
    Unwritable { path: PathBuf, cause: io::Error },
    #[error("the database URL must start with postgres://")]
    NotPostgres,
    #[error("cannot open the database: {0}")]
    Connect(sqlx::Error),
    #[error("the database was written by a newer Kempelen (schema version {0}); upgrade this program")]
    Newer(i64),
    #[error("cannot copy the database before bringing it up to date: {0}")]
    Copy(sqlx::Error),
    #[error("cannot bring the database up to date: {0}")]
    Migrate(sqlx::migrate::MigrateError),
}
