//! The members and groups with whom a study is shared. It is a way to write to someone, so chat's rules apply.

use kempelen_game::UserId;
use kempelen_learning::study::Guest;
use sqlx::AnyPool;

use crate::store::Transaction;
use crate::{Error, LearningRule, Member, Missing, Resource, accounts};

const MAX_SHARES: i64 = 100;

pub async fn list(db: &AnyPool, study: i64) -> sqlx::Result<Vec<(Guest, bool)>> {
    let groups =
        sqlx::query_as("SELECT group_name, can_edit FROM study_groups WHERE study_id = $1 ORDER BY 1").bind(study);
    let members = sqlx::query_as(
        "SELECT name, can_edit FROM study_members JOIN users ON id = user_id WHERE study_id = $1 ORDER BY 1",
    );
    let groups: Vec<(String, i64)> = groups.fetch_all(db).await?;
    let members: Vec<(String, i64)> = members.bind(study).fetch_all(db).await?;
    let groups = groups.into_iter().map(|(name, can_edit)| (Guest::Group(name), can_edit == 1));
    Ok(groups.chain(members.into_iter().map(|(name, can_edit)| (Guest::Member(name), can_edit == 1))).collect())
}

/// The club's groups, if the member is a coach, which is to say an organiser or an admin.
pub async fn groups_for(db: &AnyPool, member: Option<&Member>) -> sqlx::Result<Vec<String>> {
    match member.map(Member::require_organiser) {
        Some(Ok(())) => sqlx::query_scalar("SELECT DISTINCT name FROM member_groups ORDER BY name").fetch_all(db).await,
        _ => Ok(Vec::new()),
    }
}

pub async fn require_group(transaction: &mut Transaction, coach: &Member, group: &str) -> Result<(), Error> {
    coach.require_organiser()?;
    let member = sqlx::query("SELECT 1 FROM member_groups WHERE name = $1 LIMIT 1").bind(group.replace('\0', ""));
    member
        .fetch_optional(&mut **transaction)
        .await?
        .map(drop)
        .ok_or_else(|| LearningRule::UnknownGroup(group.to_owned()).into())
}

pub async fn share(
    transaction: &mut Transaction,
    owner: &Member,
    study: i64,
    guest: &Guest,
    can_edit: bool,
) -> Result<(), Error> {
    let add = match guest {
        Guest::Group(group) => {
            require_group(transaction, owner, group).await?;
            let add = sqlx::query(
                "INSERT INTO study_groups (group_name, study_id, can_edit) VALUES ($1, $2, $3)
                 ON CONFLICT (study_id, group_name) DO UPDATE SET can_edit = $3",
            );
            add.bind(group)
        }
        Guest::Member(name) => {
            let add = sqlx::query(
                "INSERT INTO study_members (user_id, study_id, can_edit) VALUES ($1, $2, $3)
                 ON CONFLICT (study_id, user_id) DO UPDATE SET can_edit = $3",
            );
            add.bind(fit_guest(transaction, owner, name).await?.0)
        }
    };
    add.bind(study).bind(i64::from(can_edit)).execute(&mut **transaction).await?;
    let shares = sqlx::query_scalar(
        "SELECT (SELECT COUNT(*) FROM study_members WHERE study_id = $1) + (SELECT COUNT(*) FROM study_groups WHERE study_id = $1)",
    );
    let shares: i64 = shares.bind(study).fetch_one(&mut **transaction).await?;
    if shares > MAX_SHARES { Err(Error::Full(MAX_SHARES, Resource::Shares)) } else { Ok(()) }
}

pub async fn unshare(transaction: &mut Transaction, study: i64, guest: &Guest) -> sqlx::Result<()> {
    let (statements, name): (&[&'static str], _) = match guest {
        Guest::Group(name) => (
            &[
                "DELETE FROM study_groups WHERE study_id = $1 AND group_name = $2",
                "DELETE FROM lessons WHERE study_id = $1 AND group_name = $2",
            ],
            name,
        ),
        Guest::Member(name) => (
            &["DELETE FROM study_members WHERE study_id = $1 AND user_id IN (SELECT id FROM users WHERE name = $2)"],
            name,
        ),
    };
    for &statement in statements {
        sqlx::query(statement).bind(study).bind(name.replace('\0', "")).execute(&mut **transaction).await?;
    }
    Ok(())
}

/// To an outsider a junior does not exist.
async fn fit_guest(transaction: &mut Transaction, owner: &Member, name: &str) -> Result<UserId, Error> {
    let guest = sqlx::query_scalar(
        "SELECT id FROM users WHERE lower(name) = lower($1) AND deleted = 0 AND junior + waiting <= $2",
    );
    let guest =
        guest.bind(name.trim().trim_start_matches('@').replace('\0', "")).bind(2 * i64::from(owner.is_approved));
    let guest = UserId(guest.fetch_optional(&mut **transaction).await?.ok_or(Error::NotFound(Missing::Member))?);
    if guest == owner.id {
        return Err(LearningRule::SharingWithOwner.into());
    }
    accounts::lock_existing(transaction, guest).await?;
    accounts::require_may_meet(transaction, owner.id, guest).await?;
    let unguarded = sqlx::query(
        "SELECT 1 FROM users child JOIN users other ON other.id IN ($1, $2) AND other.id <> child.id
         WHERE child.id IN ($1, $2) AND child.junior = 1 AND child.free_chat = 0
         AND other.admin + other.organiser = 0 AND other.id <> COALESCE(child.guardian_id, 0)",
    );
    let unguarded = unguarded.bind(owner.id.0).bind(guest.0).fetch_all(&mut **transaction).await?;
    if unguarded.is_empty() { Ok(guest) } else { Err(LearningRule::SharingWithJunior.into()) }
}
