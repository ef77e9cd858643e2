//! What the club knows of a member beyond their name. Whoever calls these has checked that they may.

use std::collections::HashMap;

use kempelen_game::UserId;
use kempelen_game::club::{Detail, MemberDetails};
use sqlx::any::AnyRow;
use sqlx::{AnyConnection, AssertSqlSafe, Row};

use super::{ACCESS_CHANGED, Accounts, lock};
use crate::store::{Columns, Transaction, id_list};
use crate::{ClubRule, Error, Invalid, Missing, text};

const MAX_NAME_CHARS: usize = 80;
const MAX_GROUP_CHARS: usize = 30;
const MAX_GROUPS: usize = 12;
/// The longest that SMTP carries.
const MAX_EMAIL_CHARS: usize = 254;
const RATINGS: std::ops::RangeInclusive<i32> = 100..=3500;

pub async fn details_of(db: &mut AnyConnection, user: UserId) -> Result<MemberDetails, Error> {
    details_of_all(db, &[user]).await?.remove(&user).ok_or(Error::NotFound(Missing::Member))
}

pub async fn details_of_all(db: &mut AnyConnection, users: &[UserId]) -> sqlx::Result<HashMap<UserId, MemberDetails>> {
    let ids = id_list(users.iter().map(|user| user.0));
    let members = format!(
        "SELECT users.*, guardians.name AS guardian FROM users LEFT JOIN users guardians ON guardians.id = users.guardian_id
         WHERE users.id IN ({ids})"
    );
    let rows = sqlx::query(AssertSqlSafe(members)).persistent(false).fetch_all(&mut *db).await?;
    let mut details = rows.iter().map(read).collect::<sqlx::Result<HashMap<_, _>>>()?;
    let groups = format!("SELECT user_id, name FROM member_groups WHERE user_id IN ({ids})");
    let mut groups: Vec<(i64, String)> = sqlx::query_as(AssertSqlSafe(groups)).persistent(false).fetch_all(db).await?;
    groups.sort_unstable();
    for (user, group) in groups {
        details.entry(UserId(user)).or_default().groups.push(group);
    }
    Ok(details)
}

fn read(row: &AnyRow) -> sqlx::Result<(UserId, MemberDetails)> {
    let details = MemberDetails {
        real_name: row.try_get("real_name")?,
        email: row.try_get("email")?,
        starting_rating: row.number("starting_rating")?,
        groups: Vec::new(),
        junior: row.flag("junior")?,
        guardian: row.try_get::<Option<String>, _>("guardian")?.unwrap_or_default(),
        free_chat: row.flag("free_chat")?,
        approved: row.flag("approved")?,
    };
    Ok((UserId(row.try_get("id")?), details))
}

/// The detail as it would be stored, or why it cannot be.
pub fn checked(detail: Detail) -> Result<Detail, Error> {
    Ok(match detail {
        Detail::RealName(name) => Detail::RealName(text::line("A real name", &name, MAX_NAME_CHARS)?),
        Detail::Email(email) => {
            let email = text::line("An email address", &email, MAX_EMAIL_CHARS)?;
            let has_domain =
                |address: lettre::Address| address.domain().contains('.') && !address.domain().starts_with('[');
            if !email.is_empty() && !email.parse().is_ok_and(has_domain) {
                return Err(ClubRule::Email(email).into());
            }
            Detail::Email(email)
        }
        Detail::StartingRating(Some(rating)) if !RATINGS.contains(&rating) => {
            return Err(Invalid::Rating { least: *RATINGS.start(), most: *RATINGS.end() }.into());
        }
        Detail::Groups(typed) => {
            let groups = typed.iter().map(|group| text::line("A group's name", group, MAX_GROUP_CHARS));
            let mut groups = groups.collect::<Result<Vec<_>, _>>()?;
            groups.retain(|group| !group.is_empty());
            groups.sort_by_key(|group| group.to_lowercase());
            groups.dedup_by_key(|group| group.to_lowercase());
            if groups.len() > MAX_GROUPS {
                return Err(ClubRule::Groups { most: MAX_GROUPS }.into());
            }
            Detail::Groups(groups)
        }
        other => other,
    })
}

impl Accounts {
    pub(crate) async fn set_details(
        &self,
        transaction: &mut Transaction,
        user: UserId,
        details: Vec<Detail>,
    ) -> Result<(), Error> {
        let mut concerned = vec![user];
        for detail in &details {
            if let Detail::Guardian(name) = detail {
                concerned.extend(guardian_named(transaction, name).await?);
            }
        }
        lock(transaction, concerned).await?;
        super::lock_existing(transaction, user).await?;
        for detail in details {
            self.set_detail(transaction, user, detail).await?;
        }
        Ok(())
    }

    pub(super) async fn set_detail(
        &self,
        transaction: &mut Transaction,
        user: UserId,
        detail: Detail,
    ) -> Result<(), Error> {
        let update = |statement: &'static str| sqlx::query(statement).bind(user.0);
        let update = match checked(detail)? {
            Detail::RealName(name) => {
                let key = text::name_key(&name);
                update("UPDATE users SET real_name = $2, real_name_key = $3 WHERE id = $1").bind(name).bind(key)
            }
            Detail::Email(email) => update("UPDATE users SET email = $2 WHERE id = $1").bind(email),
            Detail::StartingRating(rating) => {
                update("UPDATE users SET starting_rating = $2 WHERE id = $1").bind(rating.map(i64::from))
            }
            Detail::Groups(groups) => return Ok(set_groups(transaction, user, groups).await?),
            Detail::Junior(true) if has_wards(transaction, user).await? => return Err(ClubRule::UnfitGuardian.into()),
            Detail::Junior(true) => update("UPDATE users SET junior = 1, approved = 1, waiting = 0 WHERE id = $1"),
            Detail::Junior(false) => {
                update("UPDATE users SET junior = 0, guardian_id = NULL, free_chat = 0 WHERE id = $1")
            }
            Detail::Guardian(name) => {
                let guardian = guardian_named(transaction, &name).await?;
                if let Some(guardian) = guardian {
                    self.appoint(transaction, guardian, user).await?;
                }
                update("UPDATE users SET guardian_id = $2 WHERE id = $1").bind(guardian.map(|guardian| guardian.0))
            }
            Detail::FreeChat(is_allowed) => {
                update("UPDATE users SET free_chat = $2 WHERE id = $1").bind(i64::from(is_allowed))
            }
            Detail::Approved(true) => update("UPDATE users SET approved = 1, waiting = 0 WHERE id = $1"),
            Detail::Approved(false) => {
                let has_role = update("SELECT 1 FROM users WHERE id = $1 AND junior + admin + organiser > 0");
                if has_role.fetch_optional(&mut **transaction).await?.is_some() || has_wards(transaction, user).await? {
                    return Err(ClubRule::AlwaysApproved.into());
                }
                update("UPDATE users SET approved = 0 WHERE id = $1")
            }
        };
        update.execute(&mut **transaction).await?;
        Ok(self.outbox.publish(transaction, ACCESS_CHANGED, user).await?)
    }

    async fn appoint(&self, transaction: &mut Transaction, guardian: UserId, ward: UserId) -> Result<(), Error> {
        if !details_of(transaction, ward).await?.junior {
            return Err(ClubRule::GuardianOfAdult.into());
        }
        let approve =
            sqlx::query("UPDATE users SET approved = 1, waiting = 0 WHERE id = $1 AND junior + deleted + bot = 0");
        if approve.bind(guardian.0).execute(&mut **transaction).await?.rows_affected() == 0 {
            return Err(ClubRule::UnfitGuardian.into());
        }
        Ok(self.outbox.publish(transaction, ACCESS_CHANGED, guardian).await?)
    }

    /// The approved member of this real name, if there is just one.
    pub(crate) async fn user_with_real_name(&self, name: &str) -> sqlx::Result<Option<UserId>> {
        let found =
            sqlx::query_scalar("SELECT id FROM users WHERE real_name_key = $1 AND $1 <> '' AND approved = 1 LIMIT 2");
        let found: Vec<i64> = found.bind(text::name_key(name)).fetch_all(self.db()).await?;
        Ok(if let [user] = found[..] { Some(UserId(user)) } else { None })
    }
}

/// None for no name.
async fn guardian_named(db: &mut AnyConnection, name: &str) -> Result<Option<UserId>, Error> {
    let name = text::line("A guardian's name", name, MAX_NAME_CHARS)?;
    if name.is_empty() {
        return Ok(None);
    }
    let id = sqlx::query_scalar("SELECT id FROM users WHERE name_key = $1").bind(name.to_lowercase());
    Ok(Some(UserId(id.fetch_optional(db).await?.ok_or(ClubRule::UnknownGuardian(name))?)))
}

async fn has_wards(db: &mut AnyConnection, user: UserId) -> sqlx::Result<bool> {
    Ok(sqlx::query("SELECT 1 FROM users WHERE guardian_id = $1 LIMIT 1")
        .bind(user.0)
        .fetch_optional(db)
        .await?
        .is_some())
}

/// A group keeps the spelling that it first had.
async fn set_groups(transaction: &mut Transaction, user: UserId, groups: Vec<String>) -> sqlx::Result<()> {
    sqlx::query("DELETE FROM member_groups WHERE user_id = $1").bind(user.0).execute(&mut **transaction).await?;
    let known: Vec<String> =
        sqlx::query_scalar("SELECT DISTINCT name FROM member_groups").fetch_all(&mut **transaction).await?;
    for group in groups {
        let name = known.iter().find(|known| known.to_lowercase() == group.to_lowercase()).unwrap_or(&group);
        let add = sqlx::query("INSERT INTO member_groups (user_id, name) VALUES ($1, $2)");
        add.bind(user.0).bind(name).execute(&mut **transaction).await?;
    }
    Ok(())
}
