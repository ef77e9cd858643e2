//! Who may read and change which study.

use kempelen_game::{Timestamp, UserId};
use kempelen_learning::study::{Right, StudyCard};
use sqlx::any::AnyRow;
use sqlx::{AnyExecutor, AssertSqlSafe, Row};

use crate::store::{Columns, Dialect, Transaction, damaged};
use crate::{Error, Forbidden, Member, Missing, time};

const LISTED: usize = 400;

/// The studies that the user may read, or only the one with this id. A junior's or a suspended member's is never open
/// to all, and a block hides each one's studies from the other.
pub async fn cards(db: impl AnyExecutor<'_>, user: Option<UserId>, id: Option<i64>) -> sqlx::Result<Vec<StudyCard>> {
    let comparison = if id.is_some() { "=" } else { "<>" };
    let query = format!(
        "WITH shares AS (SELECT study_id, can_edit FROM study_members WHERE user_id = $1 UNION ALL
            SELECT study_id, can_edit FROM study_groups JOIN member_groups ON name = group_name WHERE user_id = $1)
         SELECT studies.id, studies.name, owner, users.name AS owner_name, audience, changed_at,
            (SELECT MAX(can_edit) FROM shares WHERE study_id = studies.id) AS can_edit
         FROM studies JOIN users ON users.id = owner
         WHERE studies.id {comparison} $2 AND (owner = $1 OR studies.id IN (SELECT study_id FROM shares)
            OR junior + suspended = 0 AND (audience = 'public' OR audience = 'members' AND $1 > 0))
         AND NOT EXISTS (SELECT 1 FROM blocks WHERE user_id IN ($1, owner) AND blocked_user IN ($1, owner))
         ORDER BY owner = $1 DESC, studies.id IN (SELECT study_id FROM shares) DESC, changed_at DESC LIMIT {LISTED}"
    );
    let user = user.map_or(0, |user| user.0);
    let read = |row: &AnyRow| {
        let can_edit: Option<i64> = row.try_get("can_edit")?;
        Ok(StudyCard {
            id: row.try_get("id")?,
            name: row.try_get("name")?,
            owner: row.try_get("owner_name")?,
            audience: row.variant("audience")?.ok_or_else(|| damaged("a study has no audience"))?,
            right: match can_edit {
                _ if row.try_get::<i64, _>("owner")? == user => Right::Own,
                Some(1) => Right::Edit,
                _ => Right::Read,
            },
            is_shared: can_edit.is_some(),
            changed_at: Timestamp(row.try_get("changed_at")?),
        })
    };
    sqlx::query(AssertSqlSafe(query)).bind(user).bind(id.unwrap_or(0)).fetch_all(db).await?.iter().map(read).collect()
}

/// To anyone who may not read it, it does not exist.
pub async fn require(
    db: impl AnyExecutor<'_>,
    user: Option<UserId>,
    id: i64,
    needed: Right,
) -> Result<StudyCard, Error> {
    let card = cards(db, user, Some(id)).await?.pop().ok_or(Error::NotFound(Missing::Study))?;
    match needed {
        _ if card.right >= needed => Ok(card),
        Right::Own => Err(Forbidden::StudyOwnerOnly.into()),
        _ => Err(Forbidden::StudyReadOnly.into()),
    }
}

/// Has changes to the study take turns, and notes when it was changed.
pub async fn lock(transaction: &mut Transaction, member: &Member, id: i64, needed: Right) -> Result<StudyCard, Error> {
    Dialect::of(transaction).lock_rows(transaction, "studies", &[id]).await?;
    let card = require(&mut **transaction, Some(member.id), id, needed).await?;
    let touch = sqlx::query("UPDATE studies SET changed_at = $1 WHERE id = $2");
    touch.bind(time::wall().0).bind(id).execute(&mut **transaction).await?;
    Ok(card)
}
