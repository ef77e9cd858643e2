//! Who may play whom, and write what to whom: blocks, and the rules for juniors.

use kempelen_game::UserId;
use kempelen_game::protocol::PRESET_PHRASES;
use sqlx::AnyConnection;

use super::Accounts;
use super::principal::Member;
use super::privacy::Hidden;
use crate::{ClubRule, Error, Forbidden, Resource};

const MAX_BLOCKS: i64 = 500;

/// Which lines of a chat someone is shown.
pub struct ChatFilter {
    hidden: Hidden,
    has_only_presets: bool,
    blocked: Vec<i64>,
}

impl ChatFilter {
    pub fn shows(&self, author: UserId, text: &str) -> bool {
        !self.hidden.has_user(author)
            && !self.blocked.contains(&author.0)
            && (!self.has_only_presets || PRESET_PHRASES.contains(&text))
    }
}

impl Accounts {
    pub(crate) async fn chat_filter(&self, viewer: Option<&Member>) -> Result<ChatFilter, Error> {
        let blocked = match viewer {
            Some(viewer) => {
                let blocked = sqlx::query_scalar("SELECT blocked_user FROM blocks WHERE user_id = $1");
                blocked.bind(viewer.id.0).fetch_all(self.db()).await?
            }
            None => Vec::new(),
        };
        let has_only_presets = viewer.is_some_and(|viewer| viewer.chats_by_presets);
        Ok(ChatFilter { hidden: self.hidden_from(viewer).await?, has_only_presets, blocked })
    }

    /// `asker` is the user, or their guardian.
    pub(crate) async fn block(&self, asker: &Member, user: UserId, name: &str, is_blocked: bool) -> Result<(), Error> {
        let other = self.visible_user(name, Some(asker)).await?;
        if other == user {
            return Err(ClubRule::Oneself.into());
        }
        let mut transaction = self.store.begin_write().await?;
        super::lock(&mut transaction, [user, other]).await?;
        for member in [user, other] {
            super::lock_existing(&mut transaction, member).await?;
        }
        let unblock = sqlx::query("DELETE FROM blocks WHERE user_id = $1 AND blocked_user = $2");
        unblock.bind(user.0).bind(other.0).execute(&mut *transaction).await?;
        if is_blocked {
            let block = sqlx::query(
                "INSERT INTO blocks (user_id, blocked_user)
                 SELECT $1, $2 WHERE (SELECT COUNT(*) FROM blocks WHERE user_id = $1) < $3",
            );
            if block.bind(user.0).bind(other.0).bind(MAX_BLOCKS).execute(&mut *transaction).await?.rows_affected() == 0
            {
                return Err(Error::Full(MAX_BLOCKS, Resource::Blocks));
            }
            self.outbox.publish(&mut transaction, super::MEMBER_BLOCKED, other).await?;
        }
        Ok(self.outbox.commit(transaction).await?)
    }

    /// By name.
    pub(crate) async fn blocked_by(&self, user: UserId) -> sqlx::Result<Vec<String>> {
        let names = sqlx::query_scalar(
            "SELECT name FROM blocks JOIN users ON users.id = blocked_user WHERE user_id = $1 ORDER BY name_key",
        );
        names.bind(user.0).fetch_all(self.db()).await
    }
}

/// Fails if one has blocked the other, or one is a junior and the other is not approved.
pub async fn require_may_meet(db: &mut AnyConnection, one: UserId, other: UserId) -> Result<(), Error> {
    let obstacle = sqlx::query(
        "SELECT 1 FROM users WHERE id IN ($1, $2) AND approved = 0
         AND EXISTS (SELECT 1 FROM users WHERE id IN ($1, $2) AND junior = 1)
         UNION ALL SELECT 1 FROM blocks WHERE user_id IN ($1, $2) AND blocked_user IN ($1, $2)",
    );
    let obstacles = obstacle.bind(one.0).bind(other.0).fetch_all(db).await?;
    if obstacles.is_empty() { Ok(()) } else { Err(Forbidden::CannotMeet.into()) }
}

/// `opponent` is who would read it, in the players' room.
pub async fn require_may_say(
    db: &mut AnyConnection,
    author: UserId,
    opponent: Option<UserId>,
    text: &str,
) -> Result<(), Error> {
    let (is_preset, opponent) = (PRESET_PHRASES.contains(&text), opponent.map_or(0, |opponent| opponent.0));
    let obstacles = sqlx::query_as(
        "SELECT (SELECT COUNT(*) FROM users WHERE id = $1 AND junior = 1 AND free_chat = 0),
                (SELECT COUNT(*) FROM blocks WHERE user_id = $2 AND blocked_user = $1),
                (SELECT COUNT(*) FROM users WHERE id = $2 AND junior = 1
                 AND (free_chat = 0 OR EXISTS (SELECT 1 FROM users WHERE id = $1 AND approved = 0)))",
    );
    let obstacles: (i64, i64, i64) = obstacles.bind(author.0).bind(opponent).fetch_one(db).await?;
    match obstacles {
        (1.., _, _) if !is_preset => Err(Forbidden::PresetsOnly.into()),
        (_, 1.., _) => Err(Forbidden::Blocked.into()),
        (_, _, 1..) if !is_preset => Err(Forbidden::OpponentTakesPresets.into()),
        _ => Ok(()),
    }
}
