//! How games against the engines felt.

use kempelen_game::engines::{EngineId, Impression, ImpressionTally};
use kempelen_game::view::Identity;
use kempelen_game::{GameId, Side, UserId};
use serde::Serialize;
use sqlx::any::AnyRow;
use sqlx::{AnyExecutor, Row};

use super::Opponents;
use crate::store::{Columns, variant_name};
use crate::{Error, Forbidden, Invalid, Member, Principal, accounts, time};

macro_rules! with_engines {
    ($columns:literal, $clauses:literal) => {
        concat!(
            "SELECT ",
            $columns,
            " FROM (
                SELECT impressions.*, blind, COALESCE(white_engine, black_engine) AS engine, trained.name AS engine_name,
                       result, CASE WHEN white_engine IS NULL THEN 'white' ELSE 'black' END AS side
                FROM impressions JOIN games ON games.id = game_id
                LEFT JOIN trained_engines trained ON trained.id = COALESCE(white_engine, black_engine) - 10000
             ) answers ",
            $clauses
        )
    };
}

/// An answer with its game, for a spreadsheet or a member's download. It does not say whose it is.
#[derive(Serialize)]
pub struct StoredImpression {
    pub game: String,
    pub date: String,
    pub opponent: String,
    pub blind: bool,
    /// The member's.
    pub score: Option<f64>,
    pub felt_like: Option<String>,
    pub difficulty: Option<String>,
}

impl Opponents {
    /// What the member has said of their game so far.
    pub async fn impression(&self, member: &Member, game: GameId) -> Result<Impression, Error> {
        Ok(read(self.store.pool(), member.id, game).await?)
    }

    /// Adds to what the member has said, or changes it. Saying what a mystery opponent felt like reveals it.
    pub async fn tell(&self, member: &Member, id: GameId, told: Impression) -> Result<Impression, Error> {
        let stored = self.games.stored(id).await?;
        let (view, side) = (stored.view(), stored.users().find(|&user| user == Some(member.id)));
        let side = side.ok_or(Forbidden::NotPlaying)?;
        let has_result = view.status.ending.is_some_and(|ending| ending.result.score(side).is_some());
        if !has_result
            || !stored.kind().is_chess()
            || !matches!(view.info.players[!side].identity, Identity::Engine { .. })
        {
            return Err(Invalid::NoImpression.into());
        }
        let mut transaction = self.store.begin_write().await?;
        accounts::lock_existing(&mut transaction, member.id).await?;
        let before = read(&mut *transaction, member.id, id).await?;
        if stored.was_blind() && before.likeness.zip(told.likeness).is_some_and(|(old, new)| old != new) {
            return Err(Invalid::EngineRevealed.into());
        }
        let (likeness, difficulty) = (told.likeness.or(before.likeness), told.difficulty.or(before.difficulty));
        sqlx::query(
            "INSERT INTO impressions (game_id, user_id, likeness, difficulty, created_at) VALUES ($1, $2, $3, $4, $5)
             ON CONFLICT (game_id) DO UPDATE SET likeness = $3, difficulty = $4",
        )
        .bind(id.as_str())
        .bind(member.id.0)
        .bind(likeness.and_then(variant_name))
        .bind(difficulty.and_then(variant_name))
        .bind(time::wall().0)
        .execute(&mut *transaction)
        .await?;
        if likeness.is_some() {
            self.games.reveal_engine(&mut transaction, id).await?;
        }
        self.outbox.commit(transaction).await?;
        Ok(Impression { likeness, difficulty })
    }

    pub async fn tallies(&self, principal: &Principal) -> Result<Vec<ImpressionTally>, Error> {
        principal.require_admin()?;
        let rows = sqlx::query(with_engines!(
            "engine, engine_name, blind,
             COUNT(CASE WHEN likeness = 'person' THEN 1 END) AS person,
             COUNT(CASE WHEN likeness = 'machine' THEN 1 END) AS machine,
             COUNT(CASE WHEN difficulty = 'too_easy' THEN 1 END) AS too_easy,
             COUNT(CASE WHEN difficulty = 'fair' THEN 1 END) AS fair,
             COUNT(CASE WHEN difficulty = 'too_hard' THEN 1 END) AS too_hard",
            "WHERE blind <> 1 GROUP BY engine, engine_name, blind ORDER BY engine, blind"
        ));
        let tally = |row: &AnyRow| {
            Ok(ImpressionTally {
                engine: engine_name(row)?,
                blind: row.flag("blind")?,
                person: row.try_get("person")?,
                machine: row.try_get("machine")?,
                too_easy: row.try_get("too_easy")?,
                fair: row.try_get("fair")?,
                too_hard: row.try_get("too_hard")?,
            })
        };
        Ok(rows.fetch_all(self.store.pool()).await?.iter().map(tally).collect::<sqlx::Result<_>>()?)
    }

    /// Oldest first, and without those whose opponent is still a mystery.
    pub async fn all_impressions(&self, principal: &Principal) -> Result<Vec<StoredImpression>, Error> {
        principal.require_admin()?;
        let rows = sqlx::query(with_engines!("*", "WHERE blind <> 1 ORDER BY created_at"))
            .fetch_all(self.store.pool())
            .await?;
        Ok(rows.iter().map(stored).collect::<sqlx::Result<_>>()?)
    }

    pub(crate) async fn impressions_of(&self, user: UserId) -> sqlx::Result<Vec<StoredImpression>> {
        let rows = sqlx::query(with_engines!("*", "WHERE user_id = $1 ORDER BY created_at")).bind(user.0);
        rows.fetch_all(self.store.pool()).await?.iter().map(stored).collect()
    }
}

async fn read(db: impl AnyExecutor<'_>, user: UserId, game: GameId) -> sqlx::Result<Impression> {
    let row = sqlx::query("SELECT likeness, difficulty FROM impressions WHERE game_id = $1 AND user_id = $2");
    let Some(row) = row.bind(game.as_str()).bind(user.0).fetch_optional(db).await? else {
        return Ok(Impression::default());
    };
    Ok(Impression { likeness: row.variant("likeness")?, difficulty: row.variant("difficulty")? })
}

/// Empty while it is a mystery.
fn engine_name(row: &AnyRow) -> sqlx::Result<String> {
    if row.number("blind")? == Some(1) {
        return Ok(String::new());
    }
    row.number("engine")?.and_then(EngineId::built_in_name).map_or_else(|| row.try_get("engine_name"), Ok)
}

fn stored(row: &AnyRow) -> sqlx::Result<StoredImpression> {
    let told_at = jiff::Timestamp::from_millisecond(row.try_get("created_at")?).unwrap_or_default();
    let result: Option<(kempelen_game::GameResult, Side)> = row.variant("result")?.zip(row.variant("side")?);
    Ok(StoredImpression {
        game: row.try_get("game_id")?,
        date: told_at.strftime("%F").to_string(),
        opponent: engine_name(row)?,
        blind: row.flag("blind")?,
        score: result.and_then(|(result, side)| result.score(side)),
        felt_like: row.try_get("likeness")?,
        difficulty: row.try_get("difficulty")?,
    })
}
