//! The record of what admins have done.

use sqlx::{Any, Executor};

use crate::accounts::UserId;
use crate::{Member, time};

/// With no member, the action came from the command line.
pub async fn record<'a>(
    db: impl Executor<'a, Database = Any>,
    admin: Option<&Member>,
    action: &str,
) -> sqlx::Result<()> {
    record_about(db, admin, action, None).await
}

/// The subject's name is shown after the action: "suspended" Vera.
pub async fn record_about<'a>(
    db: impl Executor<'a, Database = Any>,
    admin: Option<&Member>,
    action: &str,
    subject: Option<UserId>,
) -> sqlx::Result<()> {
    sqlx::query("INSERT INTO audit_log (admin_id, action, subject_id, created_at) VALUES ($1, $2, $3, $4)")
        .bind(admin.map(|admin| admin.id.0))
        .bind(action)
        .bind(subject.map(|subject| subject.0))
        .bind(time::wall().0)
        .execute(db)
        .await?;
    Ok(())
}
