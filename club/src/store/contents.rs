//! What a storage holds, found out without creating or migrating anything.

use sqlx::{AnyConnection, Connection};

use super::schema::{self, Schema};
use super::{Dialect, Storage, locate};
use crate::OpenError;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Contents {
    Nothing,
    /// Opening it would migrate it. Only PostgreSQL knows of its servers.
    EarlierVersion {
        has_servers: bool,
    },
    /// Of this version, or of a newer one, which opening refuses.
    Site,
}

impl Storage {
    /// What opening it would find.
    pub async fn contents(&self) -> Result<Contents, OpenError> {
        if self.version_of(&schema::MAIN).await? == 0 {
            return Ok(Contents::Nothing);
        }
        for schema in schema::ALL {
            if (1..schema.latest()).contains(&self.version_of(schema).await?) {
                return Ok(Contents::EarlierVersion { has_servers: self.has_servers().await? });
            }
        }
        Ok(Contents::Site)
    }

    /// 0 if the schema is not there.
    async fn version_of(&self, schema: &Schema) -> Result<i64, OpenError> {
        if self.postgres_url.is_none() && !self.folder.join(schema.sqlite_file).exists() {
            return Ok(0);
        }
        let (dialect, url) = locate(self, schema)?;
        let read = async {
            let mut connection = AnyConnection::connect(&url).await?;
            let is_there = dialect.has_table(&mut connection, schema.version_table).await?;
            let version = if is_there { schema.version_in(&mut connection).await? } else { 0 };
            connection.close().await.map(|()| version)
        };
        read.await.map_err(OpenError::Connect)
    }

    async fn has_servers(&self) -> Result<bool, OpenError> {
        let (Dialect::Postgres, url) = locate(self, &schema::MAIN)? else { return Ok(false) };
        let read = async {
            let mut connection = AnyConnection::connect(&url).await?;
            let alive =
                sqlx::query("SELECT 1 FROM servers WHERE expires_at > now()").fetch_all(&mut connection).await?;
            connection.close().await.map(|()| !alive.is_empty())
        };
        read.await.map_err(OpenError::Connect)
    }
}
