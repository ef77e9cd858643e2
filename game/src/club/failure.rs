use serde::{Deserialize, Serialize};

/// The sort of failure that a request met, which decides what a page or program can do about it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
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
