//! What admins do to accounts, and the end of one. Whoever calls these has checked that they may.

use kempelen_game::club::{ANONYMOUS, Detail, MemberRow, Membership, Registration};
use kempelen_game::{Timestamp, UserId};
use sqlx::Row;
use sqlx::any::AnyRow;

use super::{Accounts, MEMBER_BARRED, MEMBER_DELETED, details_of_all, links, lock_existing};
use crate::paging::{Paging, name_pattern, real_name_pattern};
use crate::store::{Columns, Transaction, variant_name};
use crate::{Error, Invalid};

impl Accounts {
    /// Members whose name or real name holds the search. Those who wait for approval come first, and then the newest.
    pub(crate) async fn find(
        &self,
        search: &str,
        paging: Paging,
        is_online: impl Fn(UserId) -> bool,
    ) -> sqlx::Result<Vec<MemberRow>> {
        let rows = sqlx::query(
            "SELECT * FROM users WHERE deleted = 0 AND (name_key LIKE $1 ESCAPE '!' OR real_name_key LIKE $4 ESCAPE '!')
             ORDER BY waiting DESC, id DESC LIMIT $2 OFFSET $3",
);
        let rows = rows.bind(name_pattern(search)).bind(paging.limit()).bind(paging.offset());
        let rows = rows.bind(real_name_pattern(search)).fetch_all(self.db()).await?;
        let ids = rows.iter().map(|row| row.try_get("id").map(UserId)).collect::<sqlx::Result<Vec<_>>>()?;
        let mut details = details_of_all(&mut *self.db().acquire().await?, &ids).await?;
        let read = |row: &AnyRow| {
            let id = UserId(row.try_get("id")?);
            Ok(MemberRow {
                id,
                name: row.try_get("name")?,
                admin: row.flag("admin")?,
                organiser: row.flag("organiser")?,
                suspended: row.flag("suspended")?,
                muted: row.flag("muted")?,
                bot: row.flag("bot")?,
                online: is_online(id),
                details: details.remove(&id).unwrap_or_default(),
                membership: match row.try_get::<&str, _>("password_hash")? {
                    "" => Membership::Invited,
                    _ if row.flag("waiting")? => Membership::Waiting,
                    _ => Membership::Joined,
                },
                created_at: Timestamp(row.try_get("created_at")?),
            })
        };
        rows.iter().map(read).collect()
    }

    pub(crate) async fn set_admin(
        &self,
        transaction: &mut Transaction,
        user: UserId,
        admin: bool,
    ) -> Result<(), Error> {
        if admin {
            self.set_details(transaction, user, vec![Detail::Approved(true)]).await?;
        } else {
            keep_an_admin(transaction, user).await?;
        }
        set_flag(transaction, "UPDATE users SET admin = $1 WHERE id = $2", user, admin).await
    }

    pub async fn is_organiser(&self, user: UserId) -> Result<bool, Error> {
        let row = sqlx::query("SELECT 1 FROM users WHERE id = $1 AND organiser = 1").bind(user.0);
        Ok(row.fetch_optional(self.db()).await?.is_some())
    }

    pub(crate) async fn set_organiser(
        &self,
        transaction: &mut Transaction,
        user: UserId,
        organiser: bool,
    ) -> Result<(), Error> {
        if organiser {
            self.set_details(transaction, user, vec![Detail::Approved(true)]).await?;
        }
        set_flag(transaction, "UPDATE users SET organiser = $1 WHERE id = $2", user, organiser).await
    }

    pub(crate) async fn set_muted(
        &self,
        transaction: &mut Transaction,
        user: UserId,
        muted: bool,
    ) -> Result<(), Error> {
        set_flag(transaction, "UPDATE users SET muted = $1 WHERE id = $2", user, muted).await
    }

    pub(crate) async fn set_suspended(
        &self,
        transaction: &mut Transaction,
        user: UserId,
        suspended: bool,
    ) -> Result<(), Error> {
        if suspended {
            self.bar(transaction, user).await?;
        }
        set_flag(transaction, "UPDATE users SET suspended = $1 WHERE id = $2", user, suspended).await
    }

    pub(crate) async fn set_registration(
        &self,
        transaction: &mut Transaction,
        registration: Registration,
    ) -> sqlx::Result<()> {
        let set = sqlx::query("UPDATE site SET registration = $1").bind(variant_name(registration));
        set.execute(&mut **transaction).await.map(drop)
    }

    /// Returns the path of a link that lets one person sign up.
    pub(crate) async fn invite(&self, transaction: &mut Transaction) -> sqlx::Result<String> {
        links::invite_anyone(transaction).await
    }

    /// Returns the path of a link that sets a new password, in place of any earlier one.
    pub(crate) async fn issue_reset_link(&self, transaction: &mut Transaction, user: UserId) -> Result<String, Error> {
        lock_existing(transaction, user).await?;
        links::withdraw(transaction, user).await?;
        Ok(links::issue(transaction, user).await?.path)
    }

    /// Locks the member, and shuts them out.
    pub(crate) async fn bar(&self, transaction: &mut Transaction, user: UserId) -> Result<(), Error> {
        keep_an_admin(transaction, user).await?;
        lock_existing(transaction, user).await?;
        self.end_all_access(transaction, user).await?;
        Ok(self.outbox.publish(transaction, MEMBER_BARRED, user).await?)
    }

    /// The last step in deleting a member who has been [barred](Accounts::bar). The row stays, so that their games are
    /// whole, and the name becomes free.
    pub(crate) async fn anonymise(&self, transaction: &mut Transaction, user: UserId) -> sqlx::Result<()> {
        let anonymise = sqlx::query(
            "UPDATE users SET name = $1, name_key = $2, password_hash = '', admin = 0, organiser = 0, preferences = '{}',
                              real_name = '', real_name_key = '', email = '', starting_rating = NULL, junior = 0, guardian_id = NULL,
             free_chat = 0, approved = 0, waiting = 0, deleted = 1 WHERE id = $3",
);
        let wards = sqlx::query("UPDATE users SET guardian_id = NULL WHERE guardian_id = $1");
        wards.bind(user.0).execute(&mut **transaction).await?;
        anonymise.bind(ANONYMOUS).bind(format!("#{user}")).bind(user.0).execute(&mut **transaction).await?;
        self.outbox.publish(transaction, MEMBER_DELETED, user).await
    }
}

async fn set_flag(
    transaction: &mut Transaction,
    statement: &'static str,
    user: UserId,
    flag: bool,
) -> Result<(), Error> {
    lock_existing(transaction, user).await?;
    sqlx::query(statement).bind(i64::from(flag)).bind(user.0).execute(&mut **transaction).await?;
    Ok(())
}

/// Fails if the site would have no admin who can log in without this user.
async fn keep_an_admin(transaction: &mut Transaction, leaving: UserId) -> Result<(), Error> {
    // Locking the site's row keeps two admins from removing each other at once.
    sqlx::query("UPDATE site SET registration = registration").execute(&mut **transaction).await?;
    let query =
        sqlx::query_scalar("SELECT id FROM users WHERE admin = 1 AND suspended = 0 AND password_hash <> '' LIMIT 2");
    let admins: Vec<i64> = query.fetch_all(&mut **transaction).await?;
    if admins == [leaving.0] { Err(Error::Invalid(Invalid::LastAdmin)) } else { Ok(()) }
}
