//! The record of what admins have done. An entry is written in the transaction of its deed.

use kempelen_game::club::{AuditEntry, LoggedMember, Page};
use kempelen_game::{Timestamp, UserId};
use sqlx::any::AnyRow;
use sqlx::{AnyExecutor, AnyPool, Row};

use crate::paging::Paging;
use crate::store::{Columns, Download, MemberColumn, OnDeletion, Transaction};
use crate::time;

const KEPT: OnDeletion = OnDeletion::Keep("admins answer for what they did");
const WITHHELD: Download = Download::Withheld("it is the admins' record of their own work");
pub const MEMBER_COLUMNS: &[MemberColumn] = &[
    MemberColumn::new("audit_log", "admin_id", KEPT, WITHHELD),
    MemberColumn::new("audit_log", "subject_id", KEPT, WITHHELD),
];

/// With no admin, the deed was done on the command line.
pub async fn record(db: impl AnyExecutor<'_>, admin: Option<UserId>, action: &str) -> sqlx::Result<()> {
    record_about(db, admin, action, None).await
}

/// The subject is shown after the action: "suspended" Vera.
pub async fn record_about(
    db: impl AnyExecutor<'_>,
    admin: Option<UserId>,
    action: &str,
    subject: Option<UserId>,
) -> sqlx::Result<()> {
    sqlx::query("INSERT INTO audit_log (admin_id, action, subject_id, created_at) VALUES ($1, $2, $3, $4)")
        .bind(admin.map(|admin| admin.0))
        .bind(action)
        .bind(subject.map(|subject| subject.0))
        .bind(time::wall().0)
        .execute(db)
        .await?;
    Ok(())
}

/// For what a member who is no admin may do to the club's property, or as a guardian.
pub async fn record_members_deed(
    db: impl AnyExecutor<'_>,
    member: UserId,
    action: &str,
    subject: Option<UserId>,
) -> sqlx::Result<()> {
    let insert = sqlx::query(
        "INSERT INTO audit_log (admin_id, action, subject_id, created_at, keeps_name) VALUES ($1, $2, $3, $4, 0)",
    );
    insert
        .bind(member.0)
        .bind(action)
        .bind(subject.map(|subject| subject.0))
        .bind(time::wall().0)
        .execute(db)
        .await
        .map(drop)
}

/// Puts the name of someone who is about to be deleted on what they did as an admin.
pub async fn keep_name_as_admin(transaction: &mut Transaction, user: UserId) -> sqlx::Result<()> {
    let keep = "UPDATE audit_log SET admin_name = (SELECT name FROM users WHERE id = $1)
                WHERE admin_id = $1 AND keeps_name = 1";
    sqlx::query(keep).bind(user.0).execute(&mut **transaction).await.map(drop)
}

/// Puts it on what was done to them, which is for when the deletion is an admin's deed and not their own wish.
pub async fn keep_name_as_subject(transaction: &mut Transaction, user: UserId) -> sqlx::Result<()> {
    let keep = "UPDATE audit_log SET subject_name = (SELECT name FROM users WHERE id = $1) WHERE subject_id = $1";
    sqlx::query(keep).bind(user.0).execute(&mut **transaction).await.map(drop)
}

/// Newest first.
pub async fn page(db: &AnyPool, paging: Paging) -> sqlx::Result<Page<AuditEntry>> {
    let rows = sqlx::query(
        "SELECT audit_log.*, acting.name AS admin_current_name, affected.name AS subject_current_name FROM audit_log
         LEFT JOIN users acting ON acting.id = admin_id AND acting.deleted = 0
         LEFT JOIN users affected ON affected.id = subject_id AND affected.deleted = 0
         ORDER BY audit_log.id DESC LIMIT $1 OFFSET $2",
    );
    let rows = rows.bind(paging.limit()).bind(paging.offset()).fetch_all(db).await?;
    let entry = |row: &AnyRow| {
        let (admin, subject) = (read_member(row, "admin")?, read_member(row, "subject")?);
        Ok(AuditEntry { admin, action: row.try_get("action")?, subject, at: Timestamp(row.try_get("created_at")?) })
    };
    Ok(paging.page(rows.iter().map(entry).collect::<sqlx::Result<_>>()?))
}

fn read_member(row: &AnyRow, part: &str) -> sqlx::Result<Option<LoggedMember>> {
    let Some(id) = row.number(&format!("{part}_id"))?.map(UserId) else { return Ok(None) };
    Ok(Some(match row.try_get(format!("{part}_current_name").as_str())? {
        Some(name) => LoggedMember::Current(name),
        None => LoggedMember::Deleted { id, name: row.try_get(format!("{part}_name").as_str())? },
    }))
}
