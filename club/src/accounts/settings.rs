//! What members can see and change of their own account.

use kempelen_game::Timestamp;
use kempelen_game::club::{ANONYMOUS, AccessView, AccountRequest, AccountView};

use super::tokens::{self, read_scopes};
use super::{Member, UserId, keep_an_admin, sessions, store_password};
use crate::store::{Transaction, damaged};
use crate::{Club, Error, secret, time};

/// Bytes of a credential's hash that name it to its owner.
const ID_BYTES: usize = 8;

type AccessRow = (Vec<u8>, String, String, i64);

impl Club {
    pub async fn account(&self, member: &Member) -> Result<AccountView, Error> {
        let views = |rows: Vec<AccessRow>| {
            let view = |(hash, description, scopes, created_at): AccessRow| AccessView {
                id: public_id(&hash),
                description,
                scopes: read_scopes(&scopes),
                created_at: Timestamp(created_at),
                is_current: hash == member.credential_hash,
            };
            rows.into_iter().map(view).collect()
        };
        let (sessions, tokens) = self.credentials(member).await?;
        Ok(AccountView { preferences: member.preferences, sessions: views(sessions), tokens: views(tokens) })
    }

    /// Returns the new token, if the request was for one. It cannot be seen again.
    pub async fn change_account(&self, member: &Member, request: AccountRequest) -> Result<Option<String>, Error> {
        match request {
            AccountRequest::SetPreferences { preferences } => {
                let json = serde_json::to_string(&preferences).map_err(damaged)?;
                sqlx::query("UPDATE users SET preferences = $1 WHERE id = $2")
                    .bind(json)
                    .bind(member.id.0)
                    .execute(&mut *self.writer().await?)
                    .await?;
            }
            AccountRequest::ChangePassword { old, new } => self.change_password(member, &old, &new).await?,
            AccountRequest::CreateToken { description, scopes } => {
                let mut transaction = self.0.store.begin_write().await?;
                sessions::require_current(&mut transaction, member).await?;
                let token = tokens::create(&mut transaction, member.id, &description, &scopes).await?;
                transaction.commit().await?;
                return Ok(Some(token));
            }
            AccountRequest::Revoke { id } => self.revoke(member, &id).await?,
            AccountRequest::Delete { password } => {
                self.confirm_password(member, &password).await?;
                let mut transaction = self.0.store.begin_write().await?;
                erase(&mut transaction, member.id).await?;
                transaction.commit().await?;
                self.forget_chat(&member.name);
                self.delete_collections_of(member.id).await?;
            }
        }
        self.recheck_access(member.id);
        Ok(None)
    }

    async fn credentials(&self, member: &Member) -> sqlx::Result<(Vec<AccessRow>, Vec<AccessRow>)> {
        let sessions = sqlx::query_as(
            "SELECT token_hash, device, '', created_at FROM sessions WHERE user_id = $1 AND expires_at > $2 ORDER BY created_at DESC",
        );
        let tokens = sqlx::query_as(
            "SELECT token_hash, description, scopes, created_at FROM api_tokens WHERE user_id = $1 ORDER BY created_at DESC",
        );
        Ok((
            sessions.bind(member.id.0).bind(time::wall().0).fetch_all(self.db()).await?,
            tokens.bind(member.id.0).fetch_all(self.db()).await?,
        ))
    }

    async fn revoke(&self, member: &Member, id: &str) -> Result<(), Error> {
        let (sessions, tokens) = self.credentials(member).await?;
        let (hash, ..) = sessions
            .iter()
            .chain(&tokens)
            .find(|(hash, ..)| public_id(hash) == id)
            .ok_or(Error::NotFound("session or token"))?;
        for statement in ["DELETE FROM sessions WHERE token_hash = $1", "DELETE FROM api_tokens WHERE token_hash = $1"]
        {
            sqlx::query(statement).bind(hash).execute(&mut *self.writer().await?).await?;
        }
        Ok(())
    }

    async fn change_password(&self, member: &Member, old: &str, new: &str) -> Result<(), Error> {
        self.confirm_password(member, old).await?;
        let hash = self.0.accounts.passwords.hash(member.into(), new).await?;
        let mut transaction = self.0.store.begin_write().await?;
        sessions::require_current(&mut transaction, member).await?;
        store_password(&mut transaction, member.id, &hash).await?;
        let others = sqlx::query("DELETE FROM sessions WHERE user_id = $1 AND token_hash <> $2");
        others.bind(member.id.0).bind(&member.credential_hash).execute(&mut *transaction).await?;
        Ok(transaction.commit().await?)
    }

    async fn confirm_password(&self, member: &Member, password: &str) -> Result<(), Error> {
        self.0.accounts.confirmations.spend(&member.id)?;
        let stored = sqlx::query_scalar("SELECT password_hash FROM users WHERE id = $1")
            .bind(member.id.0)
            .fetch_one(self.db())
            .await?;
        let is_right = self.0.accounts.passwords.verify(member.into(), password, stored).await?;
        if is_right { Ok(()) } else { Err(Error::invalid("That is not your current password.")) }
    }
}

/// Deletes an account. Its games stay, under no name, and the name becomes free.
pub async fn erase(transaction: &mut Transaction, user: UserId) -> Result<(), Error> {
    keep_an_admin(transaction, user).await?;
    super::lock(transaction, [user]).await?;
    if crate::games::count_unfinished(&mut **transaction, user).await? > 0 {
        return Err(Error::invalid("The account has a game in progress. It has to end first."));
    }
    sessions::end_all(transaction, user).await?;
    for statement in [
        "DELETE FROM challenges WHERE from_user = $1 OR to_user = $1",
        "DELETE FROM chat_lines WHERE user_id = $1",
        "DELETE FROM ratings WHERE user_id = $1",
        "DELETE FROM board_queue WHERE user_id = $1",
        "DELETE FROM focus_losses WHERE user_id = $1",
        "DELETE FROM fair_play_cases WHERE user_id = $1",
        "DELETE FROM fair_play_screenings WHERE user_id = $1",
        "INSERT INTO archive_outbox (game_id) SELECT id FROM games WHERE white_user = $1 OR black_user = $1",
    ] {
        sqlx::query(statement).bind(user.0).execute(&mut **transaction).await?;
    }
    sqlx::query("UPDATE users SET name = $1, name_key = $2, password_hash = '', admin = 0, preferences = '{}', deleted = 1 WHERE id = $3")
        .bind(ANONYMOUS)
        .bind(format!("#{}", user.0))
        .bind(user.0)
        .execute(&mut **transaction)
        .await?;
    Ok(())
}

fn public_id(hash: &[u8]) -> String {
    secret::hex(&hash[..ID_BYTES.min(hash.len())])
}
