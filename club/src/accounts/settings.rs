//! What members can see and change of their own account.

use kempelen_game::club::{AccessView, AccountRequest, AccountView, Detail, Preference, Preferences};
use kempelen_game::{Timestamp, UserId};

use super::principal::{Member, read_scopes};
use super::sessions::{self, Device};
use super::{ACCESS_CHANGED, Accounts, links, tokens};
use crate::limits::Source;
use crate::store::{Transaction, damaged};
use crate::{Error, Invalid, Missing, secret, time};

/// Bytes of a credential's hash that name it to its owner.
const ID_BYTES: usize = 8;

type AccessRow = (Vec<u8>, String, String, i64);

impl Accounts {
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
        let details = super::details_of(&mut *self.db().acquire().await?, member.id).await?;
        Ok(AccountView {
            preferences: member.viewer().preferences,
            details,
            blocked: self.blocked_by(member.id).await?,
            sessions: views(sessions),
            tokens: views(tokens),
        })
    }

    /// Returns the new token, if the request was for one. It cannot be seen again.
    pub async fn change_account(&self, member: &Member, request: AccountRequest) -> Result<Option<String>, Error> {
        match request {
            AccountRequest::SetPreference { preference } => self.set_preference(member, preference).await?,
            AccountRequest::SetRealName { name } => self.set_own_detail(member, Detail::RealName(name)).await?,
            AccountRequest::SetEmail { email, password } => {
                self.confirm_password(member, &password).await?;
                self.set_own_detail(member, Detail::Email(email)).await?;
            }
            AccountRequest::Block { name, blocked } => self.block(member, member.id, &name, blocked).await?,
            AccountRequest::ChangePassword { old, new } => self.change_password(member, &old, &new).await?,
            AccountRequest::CreateToken { description, scopes } => {
                let mut transaction = self.store.begin_write().await?;
                sessions::require_current(&mut transaction, member).await?;
                let token = tokens::create(&mut transaction, member.id, &description, &scopes).await?;
                transaction.commit().await?;
                return Ok(Some(token));
            }
            AccountRequest::Revoke { id } => self.revoke(member, &id).await?,
        }
        Ok(None)
    }

    pub async fn check_reset_link(&self, token: &str) -> Result<(), Error> {
        links::holder(self.db(), token).await.map(drop)
    }

    /// Ends every session and token, in case the account was in the wrong hands, and returns a new session's token.
    pub async fn reset_password(&self, link_token: &str, password: &str, device: Device) -> Result<String, Error> {
        // The link is looked at first. So it costs a stranger no hash, and no stranger's guesses can hold it up.
        let user = links::holder(self.db(), link_token).await?;
        let hash = self.passwords.hash(Source::Member(user), password).await?;
        let mut transaction = self.store.begin_write().await?;
        super::lock(&mut transaction, [user]).await?;
        links::redeem(&mut transaction, link_token).await?;
        store_password(&mut transaction, user, &hash).await?;
        self.end_all_access(&mut transaction, user).await?;
        sessions::begin(transaction, user, &device).await.inspect(|_| self.outbox.wake())
    }

    /// A junior's are the admins' to set, since what is hidden goes by their real name.
    async fn set_own_detail(&self, member: &Member, detail: Detail) -> Result<(), Error> {
        member.require_adult()?;
        let mut transaction = self.store.begin_write().await?;
        sessions::require_current(&mut transaction, member).await?;
        self.set_detail(&mut transaction, member.id, detail).await?;
        Ok(transaction.commit().await?)
    }

    async fn set_preference(&self, member: &Member, preference: Preference) -> Result<(), Error> {
        let mut transaction = self.store.begin_write().await?;
        super::lock_existing(&mut transaction, member.id).await?;
        let stored = sqlx::query_scalar("SELECT preferences FROM users WHERE id = $1").bind(member.id.0);
        let stored: String = stored.fetch_one(&mut *transaction).await?;
        let mut preferences: Preferences = serde_json::from_str(&stored).unwrap_or_default();
        preferences.set(preference);
        sqlx::query("UPDATE users SET preferences = $1 WHERE id = $2")
            .bind(serde_json::to_string(&preferences).map_err(damaged)?)
            .bind(member.id.0)
            .execute(&mut *transaction)
            .await?;
        Ok(transaction.commit().await?)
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
            .ok_or(Error::NotFound(Missing::Credential))?;
        self.end_access(member.id, hash).await
    }

    async fn change_password(&self, member: &Member, old: &str, new: &str) -> Result<(), Error> {
        self.confirm_password(member, old).await?;
        let hash = self.passwords.hash(member.into(), new).await?;
        let mut transaction = self.store.begin_write().await?;
        sessions::require_current(&mut transaction, member).await?;
        store_password(&mut transaction, member.id, &hash).await?;
        let others = sqlx::query("DELETE FROM sessions WHERE user_id = $1 AND token_hash <> $2");
        others.bind(member.id.0).bind(&member.credential_hash).execute(&mut *transaction).await?;
        self.outbox.publish(&mut transaction, ACCESS_CHANGED, member.id).await?;
        Ok(self.outbox.commit(transaction).await?)
    }

    pub(crate) async fn confirm_password(&self, member: &Member, password: &str) -> Result<(), Error> {
        self.confirmations.spend(&member.id)?;
        let stored = sqlx::query_scalar("SELECT password_hash FROM users WHERE id = $1")
            .bind(member.id.0)
            .fetch_one(self.db())
            .await?;
        let is_right = self.passwords.verify(member.into(), password, stored).await?;
        if is_right { Ok(()) } else { Err(Error::Invalid(Invalid::NotCurrentPassword)) }
    }
}

/// A link that would reset the old password ends with it.
async fn store_password(transaction: &mut Transaction, user: UserId, hash: &str) -> sqlx::Result<()> {
    links::withdraw(transaction, user).await?;
    sqlx::query("UPDATE users SET password_hash = $1 WHERE id = $2")
        .bind(hash)
        .bind(user.0)
        .execute(&mut **transaction)
        .await?;
    Ok(())
}

fn public_id(hash: &[u8]) -> String {
    secret::hex(&hash[..ID_BYTES.min(hash.len())])
}
