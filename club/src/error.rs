use std::io;
use std::path::PathBuf;

use kempelen_game::Refusal;
use serde::{Deserialize, Serialize};

/// Why a request failed. The text is fit to show to whoever made it; internal detail stays in the source.
#[derive(Debug, thiserror::Error)]
pub enum Error {
    /// The input breaks the rule that the text states.
    #[error("{0}")]
    Invalid(String),
    #[error("Wrong name or password.")]
    WrongCredentials,
    #[error("Log in first.")]
    NotLoggedIn,
    #[error("The token is wrong or has been revoked.")]
    BadToken,
    #[error("{0}")]
    Forbidden(&'static str),
    /// Of someone whom the request is about.
    #[error("That account is suspended.")]
    Suspended,
    #[error("That account has been deleted.")]
    Deleted,
    #[error("There is no such {0}.")]
    NotFound(&'static str),
    #[error("Too many {what}. Try again in {wait_seconds} s.")]
    TooMany { what: &'static str, wait_seconds: u64 },
    #[error("The limit is {0} {1} at a time.")]
    Full(i64, &'static str),
    #[error(transparent)]
    Refused(#[from] Refusal),
    #[error("The server is busy. Try again in a moment.")]
    Busy,
    /// A fault in the program, which the panic hook has logged.
    #[error("Something went wrong on the server. It has been logged for the admin.")]
    Panicked,
    #[error("The server could not use its database. Try again in a moment.")]
    Database(#[from] sqlx::Error),
    /// Another server of the site gave this answer.
    #[error("{1}")]
    Relayed(ErrorKind, String),
}

/// What a caller needs to know of an [`Error`], besides its text.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum ErrorKind {
    Invalid,
    Unidentified,
    Forbidden,
    NotFound,
    TooFast,
    Full,
    Unavailable,
    Internal,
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
            Error::Relayed(kind, _) => *kind,
        }
    }

    pub(crate) fn invalid(rule: impl ToString) -> Error {
        Error::Invalid(rule.to_string())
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
