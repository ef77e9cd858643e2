//! The one-time link that creates a new site's admin.

use super::{Device, sessions};
use crate::{Club, Error, secret};

impl Club {
    /// Returns a new link's token if the site has no admin. Earlier links stop working.
    pub async fn new_setup_link(&self) -> Result<Option<String>, Error> {
        let token = secret::generate();
        let mut transaction = self.0.store.begin_write().await?;
        sqlx::query("DELETE FROM setup_links").execute(&mut *transaction).await?;
        let added = sqlx::query(
            "INSERT INTO setup_links (token_hash) SELECT $1 WHERE NOT EXISTS (SELECT 1 FROM users WHERE admin = 1)",
        )
        .bind(secret::hash(&token))
        .execute(&mut *transaction)
        .await?;
        transaction.commit().await?;
        Ok((added.rows_affected() == 1).then_some(token))
    }

    /// Uses the link up, creates the admin, and returns the token of their first session.
    pub async fn create_first_admin(
        &self,
        link_token: &str,
        name: &str,
        password: &str,
        from: impl Into<Device>,
    ) -> Result<String, Error> {
        let device = from.into();
        self.0.accounts.sign_ups.spend(&device.address.into())?;
        let user = self.new_user(device.address.into(), name, password).await?;
        let mut transaction = self.0.store.begin_write().await?;
        let used = sqlx::query(
            "DELETE FROM setup_links WHERE token_hash = $1 AND NOT EXISTS (SELECT 1 FROM users WHERE admin = 1)",
        )
        .bind(secret::hash(link_token))
        .execute(&mut *transaction)
        .await?;
        if used.rows_affected() == 0 {
            return Err(Error::Forbidden(
                "This link has been used or replaced. A site with no admin prints a new one each time it starts.",
            ));
        }
        let id = user.insert(&mut transaction, true).await?;
        sessions::begin(transaction, id, &device).await
    }
}
