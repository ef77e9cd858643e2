//! A study's chapters. Each is stored as one game in PGN.

use kempelen_archive::{Game, read_position};
use kempelen_game::{Side, UserId};
use kempelen_learning::Nonce;
use kempelen_learning::study::{ChapterCard, Mode};
use shakmaty::{Chess, Outcome, Position};
use sqlx::any::AnyRow;
use sqlx::{AnyExecutor, Row};

use super::MAX_NAME_CHARS;
use crate::store::{Columns, Transaction, damaged, from_row, variant_name};
use crate::{Error, LearningRule, Missing, archive, text};

/// Lichess allows 64.
const MAX_CHAPTERS: i64 = 100;
pub const MAX_MIB: i64 = 2;
pub const FULL: LearningRule = LearningRule::StudyFull { chapters: MAX_CHAPTERS, mib: MAX_MIB };

/// A chapter that has yet to be stored.
pub struct Draft {
    /// It gets a number if this is empty.
    pub name: String,
    pub mode: Mode,
    pub side: Side,
    pub pgn: String,
}

impl Draft {
    /// The usual start, if `fen` is empty.
    pub fn of_position(name: &str, fen: &str) -> Result<Draft, Error> {
        let start =
            if fen.trim().is_empty() { Chess::new() } else { read_position(fen).map_err(LearningRule::Position)? };
        let name = text::line("The chapter's name", name, MAX_NAME_CHARS)?;
        Ok(Draft {
            name,
            mode: Mode::Read,
            side: start.turn().into(),
            pgn: Game::new(start, Outcome::Unknown).to_pgn(),
        })
    }

    pub fn require_room_for(chapters: usize) -> Result<(), Error> {
        if chapters as i64 > MAX_CHAPTERS { Err(FULL.into()) } else { Ok(()) }
    }
}

pub struct ChapterRecord {
    pub id: i64,
    pub name: String,
    pub revision: i64,
    pub edit_nonces: String,
    pub pgn: String,
}

from_row!(ChapterRecord { id, name, revision, edit_nonces, pgn });

impl ChapterRecord {
    pub async fn load(db: impl AnyExecutor<'_>, study: i64, id: i64) -> Result<ChapterRecord, Error> {
        let load = sqlx::query_as("SELECT * FROM chapters WHERE study_id = $1 AND id = $2 AND is_deleted = 0");
        load.bind(study).bind(id).fetch_optional(db).await?.ok_or(Error::NotFound(Missing::Chapter))
    }

    pub fn nonces(&self) -> Vec<Nonce> {
        self.edit_nonces.split(' ').filter_map(|nonce| nonce.parse().ok()).collect()
    }
}

pub fn read_game(pgn: &str) -> Result<Game, Error> {
    Ok(archive::first_game(pgn.as_bytes())?.ok_or_else(|| damaged("a chapter has no game"))?)
}

pub async fn cards(db: impl AnyExecutor<'_>, study: i64, viewer: Option<UserId>) -> sqlx::Result<Vec<ChapterCard>> {
    let rows = sqlx::query(
        "SELECT id, name, mode, side, revision, mistakes FROM chapters
         LEFT JOIN chapter_results ON chapter_id = id AND user_id = $2 WHERE study_id = $1 AND is_deleted = 0 ORDER BY place, id",
    );
    let read = |row: &AnyRow| {
        Ok(ChapterCard {
            id: row.try_get("id")?,
            name: row.try_get("name")?,
            mode: row.variant("mode")?.unwrap_or_default(),
            side: row.variant("side")?.unwrap_or(Side::White),
            revision: row.try_get("revision")?,
            is_done: row.number::<i64>("mistakes")?.is_some(),
        })
    };
    rows.bind(study).bind(viewer.map_or(0, |user| user.0)).fetch_all(db).await?.iter().map(read).collect()
}

/// Adds them at the end, once for each nonce. Returns the id of the first.
pub async fn add(transaction: &mut Transaction, study: i64, nonce: Nonce, drafts: Vec<Draft>) -> Result<i64, Error> {
    let known = sqlx::query_as("SELECT id, nonce, place FROM chapters WHERE study_id = $1 ORDER BY id").bind(study);
    let known: Vec<(i64, Nonce, i64)> = known.fetch_all(&mut **transaction).await?;
    if let Some(&(id, ..)) = known.iter().find(|&&(_, made_by, _)| made_by == nonce) {
        return Ok(id);
    }
    let (last_place, mut ids) = (known.iter().map(|&(.., place)| place).max().unwrap_or(0), Vec::new());
    for (place, Draft { name, mode, side, pgn }) in (last_place + 1..).zip(drafts) {
        let add = sqlx::query_scalar::<_, i64>(
            "INSERT INTO chapters (study_id, nonce, place, name, mode, side, bytes, pgn)
             VALUES ($1, $2, $3, $4, $5, $6, $7, $8) RETURNING id",
        );
        let add = add.bind(study).bind(nonce).bind(place).bind(if name.is_empty() {
            format!("Chapter {place}")
        } else {
            name
        });
        ids.extend(
            add.bind(variant_name(mode))
                .bind(side.key())
                .bind(pgn.len() as i64)
                .bind(pgn)
                .fetch_all(&mut **transaction)
                .await?,
        );
    }
    require_within_limits(transaction, study).await?;
    ids.first().copied().ok_or(Error::NotFound(Missing::Chapter))
}

pub async fn require_within_limits(transaction: &mut Transaction, study: i64) -> Result<(), Error> {
    let size = sqlx::query_as(
        "SELECT COUNT(*), CAST(SUM(bytes) AS BIGINT) FROM chapters WHERE study_id = $1 AND is_deleted = 0",
    );
    let (chapters, bytes): (i64, i64) = size.bind(study).fetch_one(&mut **transaction).await?;
    if chapters > MAX_CHAPTERS || bytes > MAX_MIB << 20 { Err(FULL.into()) } else { Ok(()) }
}

pub async fn move_before(
    transaction: &mut Transaction,
    study: i64,
    chapter: i64,
    before: Option<i64>,
) -> sqlx::Result<()> {
    let order = sqlx::query_scalar("SELECT id FROM chapters WHERE study_id = $1 AND id <> $2 ORDER BY place, id");
    let mut order: Vec<i64> = order.bind(study).bind(chapter).fetch_all(&mut **transaction).await?;
    order.insert(order.iter().position(|&id| Some(id) == before).unwrap_or(order.len()), chapter);
    for (place, id) in (1_i64..).zip(order) {
        let put = sqlx::query("UPDATE chapters SET place = $1 WHERE id = $2 AND study_id = $3 AND place <> $1");
        put.bind(place).bind(id).bind(study).execute(&mut **transaction).await?;
    }
    Ok(())
}
