//! Values that are stored as text or as plain integers.

use std::error::Error;
use std::str::FromStr;

use kempelen_game::UserId;
use serde::Serialize;
use serde::de::DeserializeOwned;
use serde_json::{Value, json};
use sqlx::any::AnyRow;
use sqlx::{AnyPool, Row};

pub fn damaged(cause: impl Into<Box<dyn Error + Send + Sync>>) -> sqlx::Error {
    sqlx::Error::Decode(cause.into())
}

/// A plain enum is stored under the name that it has in messages.
pub fn variant_name(variant: impl Serialize) -> Option<String> {
    serde_json::to_value(variant).ok()?.as_str().map(str::to_owned)
}

pub fn to_json(value: &impl Serialize) -> String {
    serde_json::to_string(value).expect("what is stored is plain data")
}

pub fn from_json<T: DeserializeOwned>(json: &str) -> sqlx::Result<T> {
    serde_json::from_str(json).map_err(damaged)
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

/// The rows that a query gives for the member `$1`, each as an object of its numbers and texts. It is for downloads.
pub async fn rows_as_json(db: &AnyPool, query: &'static str, user: UserId) -> sqlx::Result<Value> {
    let as_object = |row: &AnyRow| {
        let field = |column: &<sqlx::Any as sqlx::Database>::Column| {
            let name = sqlx::Column::name(column);
            let text = || json!(row.try_get::<Option<String>, _>(name).ok());
            (name.to_owned(), row.try_get::<i64, _>(name).map_or_else(|_| text(), Value::from))
        };
        Value::Object(row.columns().iter().map(field).collect())
    };
    Ok(sqlx::query(query).bind(user.0).fetch_all(db).await?.iter().map(as_object).collect())
}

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
