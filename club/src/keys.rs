//! Keys that the site makes for itself, and that all its servers and backups share.

use crate::Error;
use crate::store::Store;

/// The stored key for this purpose. The first to ask makes it.
pub async fn get(store: &Store, purpose: &str, make: impl FnOnce() -> Vec<u8>) -> Result<Vec<u8>, Error> {
    let stored = || sqlx::query_scalar("SELECT secret FROM site_keys WHERE purpose = $1").bind(purpose);
    if let Some(key) = stored().fetch_optional(store.pool()).await? {
        return Ok(key);
    }
    let add = sqlx::query("INSERT INTO site_keys (purpose, secret) VALUES ($1, $2) ON CONFLICT DO NOTHING");
    add.bind(purpose).bind(make()).execute(&mut *store.writer().await?).await?;
    Ok(stored().fetch_one(store.pool()).await?)
}
