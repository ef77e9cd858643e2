//! Values that are stored as text or as plain integers.

use std::error::Error;
use std::str::FromStr;

use serde::Serialize;
use serde::de::DeserializeOwned;
use sqlx::Row;
use sqlx::any::AnyRow;

pub fn damaged(cause: impl Into<Box<dyn Error + Send + Sync>>) -> sqlx::Error {
    sqlx::Error::Decode(cause.into())
}

/// A plain enum is stored under the name that it has in messages.
pub fn variant_name(variant: impl Serialize) -> Option<String> {
    serde_json::to_value(variant).ok()?.as_str().map(str::to_owned)
}

/// Reads each field of a struct from the column of its name. sqlx's derive would build sqlx a second time, for the host.
macro_rules! from_row {
    ($record:ident { $($field:ident),* }) => {
        impl sqlx::FromRow<'_, sqlx::any::AnyRow> for $record {
            fn from_row(row: &sqlx::any::AnyRow) -> sqlx::Result<$record> {
                Ok($record { $($field: sqlx::Row::try_get(row, stringify!($field))?),* })
            }
        }
    };
}
pub(crate) use from_row;

pub trait Columns {
    fn flag(&self, column: &str) -> sqlx::Result<bool>;
    fn number<T: TryFrom<i64>>(&self, column: &str) -> sqlx::Result<Option<T>>;
    fn parsed<T: FromStr<Err: Error + Send + Sync + 'static>>(&self, column: &str) -> sqlx::Result<Option<T>>;
    fn variant<T: DeserializeOwned>(&self, column: &str) -> sqlx::Result<Option<T>>;
}

impl Columns for AnyRow {
    fn flag(&self, column: &str) -> sqlx::Result<bool> {
        Ok(self.try_get::<i64, _>(column)? != 0)
    }

    fn number<T: TryFrom<i64>>(&self, column: &str) -> sqlx::Result<Option<T>> {
        let narrow = |wide| T::try_from(wide).map_err(|_| damaged(format!("{column} is out of range")));
        self.try_get::<Option<i64>, _>(column)?.map(narrow).transpose()
    }

    fn parsed<T: FromStr<Err: Error + Send + Sync + 'static>>(&self, column: &str) -> sqlx::Result<Option<T>> {
        self.try_get::<Option<String>, _>(column)?.map(|text| text.parse().map_err(damaged)).transpose()
    }

    fn variant<T: DeserializeOwned>(&self, column: &str) -> sqlx::Result<Option<T>> {
        let read = |name: String| serde_json::from_value(name.into()).map_err(damaged);
        self.try_get::<Option<String>, _>(column)?.map(read).transpose()
    }
}
