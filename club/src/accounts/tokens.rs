//! Personal API tokens.

use kempelen_game::UserId;
use kempelen_game::club::Scope;

use super::Accounts;
use super::principal::{Member, read_scopes};
use crate::store::Transaction;
use crate::{Error, Invalid, Resource, audit, secret, time};

const MAX_TOKENS: i64 = 20;
const MAX_DESCRIPTION_CHARS: usize = 60;

impl Accounts {
    /// The member whose token this is, limited to its scopes and never an admin.
    pub async fn api_member(&self, token: &str) -> Result<Member, Error> {
        self.token_holder(secret::hash(token)).await?.ok_or(Error::BadToken)
    }

    /// Makes a token with every scope, on the authority of whoever runs the command line.
    pub async fn create_token_for(&self, name: &str) -> Result<String, Error> {
        let user = self.user_named(name).await?;
        let mut transaction = self.store.begin_write().await?;
        let token = create(&mut transaction, user, "Made on the command line", &Scope::ALL).await?;
        audit::record_about(&mut *transaction, None, "made an API token for", Some(user)).await?;
        transaction.commit().await?;
        Ok(token)
    }

    /// Marks an account as a program's, for good. It must not have played.
    pub async fn become_bot(&self, member: &Member) -> Result<(), Error> {
        let upgrade = sqlx::query(
            "UPDATE users SET bot = 1 WHERE id = $1
             AND (bot = 1 OR NOT EXISTS (SELECT 1 FROM games WHERE white_user = $1 OR black_user = $1))",
        );
        match upgrade.bind(member.id.0).execute(&mut *self.store.writer().await?).await?.rows_affected() {
            0 => Err(Error::Invalid(Invalid::BotHasPlayed)),
            _ => Ok(()),
        }
    }

    pub(super) async fn token_holder(&self, hash: Vec<u8>) -> Result<Option<Member>, Error> {
        let query = sqlx::query_as(
            "SELECT users.id, name, 0 AS admin, bot, preferences, token_hash, scopes, 1 AS is_token, 0 AS offers_checkers,
                    users.admin + organiser AS can_organise, approved, junior, free_chat, 0 AS wards
             FROM api_tokens JOIN users ON users.id = user_id WHERE token_hash = $1 AND suspended + waiting = 0",
        );
        Ok(query.bind(hash).fetch_optional(self.db()).await?)
    }
}

pub(super) async fn create(
    transaction: &mut Transaction,
    user: UserId,
    description: &str,
    scopes: &[Scope],
) -> Result<String, Error> {
    let description = description.trim();
    if !(1..=MAX_DESCRIPTION_CHARS).contains(&description.chars().count()) || description.contains(char::is_control) {
        return Err(Invalid::TokenDescription { most: MAX_DESCRIPTION_CHARS }.into());
    }
    let token = secret::generate();
    super::lock_existing(transaction, user).await?;
    let added = sqlx::query(
        "INSERT INTO api_tokens (token_hash, user_id, description, scopes, created_at)
         SELECT $1, $2, $3, $4, $5 WHERE (SELECT COUNT(*) FROM api_tokens WHERE user_id = $2) < $6",
    )
    .bind(secret::hash(&token))
    .bind(user.0)
    .bind(description)
    .bind(Scope::join(&read_scopes(&Scope::join(scopes))))
    .bind(time::wall().0)
    .bind(MAX_TOKENS)
    .execute(&mut **transaction)
    .await?;
    if added.rows_affected() == 1 { Ok(token) } else { Err(Error::Full(MAX_TOKENS, Resource::Tokens)) }
}
