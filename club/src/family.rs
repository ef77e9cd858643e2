//! What a guardian can see of their juniors, and do for them.

use std::sync::Arc;

use kempelen_game::club::{Child, Detail, GuardianAction, QuotedLine};
use kempelen_game::{Timestamp, UserId};
use sqlx::AnyExecutor;

use crate::accounts::{self, Accounts};
use crate::games::{GameFilter, Games};
use crate::outbox::Outbox;
use crate::paging::Paging;
use crate::personal_data::PersonalData;
use crate::store::{Store, Transaction};
use crate::{Error, Forbidden, Member, audit};

const LISTED_GAMES: usize = 5;
const LISTED_LINES: i64 = 100;

pub struct Family {
    pub(crate) store: Store,
    pub(crate) outbox: Arc<Outbox>,
    pub(crate) accounts: Arc<Accounts>,
    pub(crate) games: Arc<Games>,
    pub(crate) personal_data: Arc<PersonalData>,
}

async fn require_guardian(db: impl AnyExecutor<'_>, guardian: &Member, child: UserId) -> Result<(), Error> {
    let ward = sqlx::query("SELECT 1 FROM users WHERE id = $1 AND guardian_id = $2").bind(child.0).bind(guardian.id.0);
    ward.fetch_optional(db).await?.map(drop).ok_or(Forbidden::GuardiansOnly.into())
}

impl Family {
    pub async fn children(&self, guardian: &Member) -> Result<Vec<Child>, Error> {
        let wards = sqlx::query_as("SELECT id, name, password_hash FROM users WHERE guardian_id = $1 ORDER BY id");
        let wards: Vec<(i64, String, String)> = wards.bind(guardian.id.0).fetch_all(self.store.pool()).await?;
        let mut children = Vec::new();
        for (id, name, password_hash) in wards {
            let id = UserId(id);
            let details = accounts::details_of(&mut *self.store.pool().acquire().await?, id).await?;
            let mut games = self.games.of_user(id, GameFilter::default()).await?.page(Paging::new(1)).await?.rows;
            games.truncate(LISTED_GAMES);
            let (blocked, chat) = (self.accounts.blocked_by(id).await?, self.chat_of(id).await?);
            children.push(Child { id, name, details, has_joined: !password_hash.is_empty(), blocked, games, chat });
        }
        Ok(children)
    }

    /// Returns the link's path, if the action made one.
    pub async fn act(&self, guardian: &Member, child: UserId, action: GuardianAction) -> Result<Option<String>, Error> {
        require_guardian(self.store.pool(), guardian, child).await?;
        match action {
            GuardianAction::AllowFreeChat { allowed } => {
                let mut transaction = self.store.begin_write().await?;
                self.accounts.set_details(&mut transaction, child, vec![Detail::FreeChat(allowed)]).await?;
                let deed = if allowed { "allowed free chat for" } else { "ended free chat for" };
                self.log_and_commit(transaction, guardian, child, deed).await?;
            }
            GuardianAction::ResetPassword => {
                let mut transaction = self.store.begin_write().await?;
                let link = self.accounts.issue_reset_link(&mut transaction, child).await?;
                self.log_and_commit(transaction, guardian, child, "made a password link for").await?;
                return Ok(Some(link));
            }
            GuardianAction::Block { name, blocked } => self.accounts.block(guardian, child, &name, blocked).await?,
            GuardianAction::Delete => self.personal_data.delete_at_own_wish(child).await?,
        }
        Ok(None)
    }

    /// The child is locked by now, so whether this is still their guardian cannot change before the commit.
    async fn log_and_commit(
        &self,
        mut transaction: Transaction,
        guardian: &Member,
        child: UserId,
        deed: &str,
    ) -> Result<(), Error> {
        require_guardian(&mut *transaction, guardian, child).await?;
        audit::record_members_deed(&mut *transaction, guardian.id, deed, Some(child)).await?;
        Ok(self.outbox.commit(transaction).await?)
    }

    async fn chat_of(&self, child: UserId) -> sqlx::Result<Vec<QuotedLine>> {
        let lines = sqlx::query_as(
            "SELECT name, text, said.created_at FROM (
                SELECT user_id, text, created_at, id FROM chat_lines WHERE user_id = $1 OR room = 'player' AND game_id IN (
                    SELECT id FROM games WHERE white_user = $1 UNION ALL SELECT id FROM games WHERE black_user = $1)
                UNION ALL SELECT user_id, text, created_at, id FROM tournament_chat WHERE user_id = $1
             ) said JOIN users ON users.id = user_id ORDER BY said.created_at DESC, said.id DESC LIMIT $2",
        );
        let lines = lines.bind(child.0).bind(LISTED_LINES).fetch_all(self.store.pool()).await?;
        Ok(lines.into_iter().rev().map(|(name, text, at)| QuotedLine { name, text, at: Timestamp(at) }).collect())
    }
}
