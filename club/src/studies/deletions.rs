//! Deleted lines and chapters, which any editor can bring back.

use kempelen_archive::Game;
use kempelen_archive::tree::Tree;
use kempelen_learning::edit::tree_of;
use kempelen_learning::study::Right;
use shakmaty::Outcome;
use sqlx::AnyPool;

use super::chapters::{self, ChapterRecord, MAX_MIB, read_game};
use super::following::Signal;
use super::revisions::{self, ROUNDS};
use super::{Studies, access};
use crate::store::Transaction;
use crate::{Error, LearningRule, Member};

/// More than a study has chapters, so that all of them can come back.
const KEPT: usize = 200;

pub struct DeletedLine {
    description: String,
    ply: usize,
    rank: usize,
    pgn: String,
}

impl DeletedLine {
    /// The move at this step, with all that follows it.
    pub fn new(tree: &Tree, at: usize) -> Option<DeletedLine> {
        let (steps, ply) = tree.branch(at).lay_out(at);
        let more = match steps.len() - 1 - ply {
            0 => String::new(),
            count => format!(" and {count} more"),
        };
        let description = format!("{} {}{more}", steps[ply].number, steps[ply].san);
        Some(DeletedLine {
            description,
            ply,
            rank: tree.rank(at),
            pgn: Game::from_steps(&steps, Outcome::Unknown)?.to_pgn(),
        })
    }

    pub async fn keep(self, transaction: &mut Transaction, study: i64, chapter: &ChapterRecord) -> sqlx::Result<()> {
        let keep = sqlx::query(
            "INSERT INTO study_deletions (chapter_id, description, bytes, ply, line_rank, line_pgn) VALUES ($1, $2, $3, $4, $5, $6)",
        );
        let keep = keep
            .bind(chapter.id)
            .bind(format!("{}, in {}", self.description, chapter.name))
            .bind(self.pgn.len() as i64);
        keep.bind(self.ply as i64).bind(self.rank as i64).bind(self.pgn).execute(&mut **transaction).await?;
        drop_the_oldest(transaction, study).await
    }
}

pub async fn list(db: &AnyPool, study: i64) -> sqlx::Result<Vec<(i64, String)>> {
    let list = sqlx::query_as(
        "SELECT study_deletions.id, description FROM study_deletions JOIN chapters ON chapters.id = chapter_id
         WHERE study_id = $1 AND (line_pgn IS NULL OR is_deleted = 0) ORDER BY 1 DESC",
    );
    list.bind(study).fetch_all(db).await
}

pub async fn delete_chapter(transaction: &mut Transaction, study: i64, id: i64) -> Result<(), Error> {
    let present = chapters::cards(&mut **transaction, study, None).await?;
    let Some(chapter) = present.iter().find(|chapter| chapter.id == id) else { return Ok(()) };
    if present.len() == 1 {
        return Err(LearningRule::LastChapter.into());
    }
    sqlx::query("UPDATE chapters SET is_deleted = 1 WHERE id = $1").bind(id).execute(&mut **transaction).await?;
    let keep = sqlx::query(
        "INSERT INTO study_deletions (chapter_id, description, bytes) SELECT id, $2, bytes FROM chapters WHERE id = $1",
    );
    keep.bind(id).bind(format!("The chapter {}", chapter.name)).execute(&mut **transaction).await?;
    Ok(drop_the_oldest(transaction, study).await?)
}

/// What is kept may take as much room as the study itself.
async fn drop_the_oldest(transaction: &mut Transaction, study: i64) -> sqlx::Result<()> {
    let kept = sqlx::query_as(
        "SELECT study_deletions.id, study_deletions.bytes FROM study_deletions JOIN chapters ON chapters.id = chapter_id
         WHERE study_id = $1 ORDER BY 1 DESC",
    );
    let (kept, mut room): (Vec<(i64, i64)>, _) = (kept.bind(study).fetch_all(&mut **transaction).await?, MAX_MIB << 20);
    for (place, (id, bytes)) in kept.into_iter().enumerate() {
        room -= bytes;
        if room < 0 || place >= KEPT {
            let chapter = "DELETE FROM chapters WHERE id IN (SELECT chapter_id FROM study_deletions WHERE id = $1 AND line_pgn IS NULL)";
            for statement in [chapter, "DELETE FROM study_deletions WHERE id = $1"] {
                sqlx::query(statement).bind(id).execute(&mut **transaction).await?;
            }
        }
    }
    Ok(())
}

impl Studies {
    /// Returns the chapter that it is in, or nothing if it has been brought back already.
    pub(super) async fn restore(&self, member: &Member, study: i64, id: i64) -> Result<Option<i64>, Error> {
        access::require(self.db(), Some(member.id), study, Right::Edit).await?;
        for _ in 0..ROUNDS {
            let deletion = sqlx::query_as(
                "SELECT chapter_id, ply, line_rank, line_pgn FROM study_deletions JOIN chapters ON chapters.id = chapter_id
                 WHERE study_deletions.id = $1 AND study_id = $2",
            );
            let deletion: Option<(i64, i64, i64, Option<String>)> =
                deletion.bind(id).bind(study).fetch_optional(self.db()).await?;
            let Some((chapter, ply, rank, line)) = deletion else { return Ok(None) };
            let mut grafted = None;
            if let Some(line) = line {
                let record = ChapterRecord::load(self.db(), study, chapter).await?;
                let graft = move || {
                    let branch = tree_of(&read_game(&line)?.steps()).lay_out(0).0;
                    let (pgn, ()) = revisions::rewrite(&record.pgn, |tree| {
                        tree.graft(&branch, ply as usize, rank as usize);
                        Some(())
                    })?;
                    Ok::<_, Error>((record, pgn))
                };
                grafted = Some(self.archive.read(member.into(), graft).await??);
            }

            let mut transaction = self.store.begin_write().await?;
            access::lock(&mut transaction, member, study, Right::Edit).await?;
            let take = sqlx::query("DELETE FROM study_deletions WHERE id = $1").bind(id);
            if take.execute(&mut *transaction).await?.rows_affected() == 0 {
                return Ok(None);
            }
            if let Some((record, pgn)) = grafted {
                if !revisions::store(&mut transaction, study, &record, pgn).await? {
                    continue;
                }
            } else {
                sqlx::query("UPDATE chapters SET is_deleted = 0 WHERE id = $1")
                    .bind(chapter)
                    .execute(&mut *transaction)
                    .await?;
                chapters::require_within_limits(&mut transaction, study).await?;
            }
            self.commit_and_tell(transaction, study, vec![Signal::Changed]).await?;
            return Ok(Some(chapter));
        }
        Err(Error::Busy)
    }
}
