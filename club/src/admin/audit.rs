//! The record of what admins have done.

use crate::{Member, time};

/// With no member, the action came from the command line.
pub async fn record<'a>(
    db: impl sqlx::Executor<'a, Database = sqlx::Any>,
    admin: Option<&Member>,
    action: &str,
) -> sqlx::Result<()> {
    sqlx::query("INSERT INTO audit_log (admin_id, action, created_at) VALUES ($1, $2, $3)")
        .bind(admin.map(|admin| admin.id.0))
        .bind(action)
        .bind(time::wall().0)
        .execute(db)
        .await?;
    Ok(())
}
