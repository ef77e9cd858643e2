//! A chapter's next revision. It is worked out with no lock held, and is stored only if the one that was read is still
//! the latest.

use kempelen_archive::tree::Tree;
use kempelen_archive::{Game, MAX_NESTING, MAX_NOTE_BYTES, MAX_PLIES};
use kempelen_learning::edit::tree_of;

use super::chapters::{self, ChapterRecord, read_game};
use crate::store::Transaction;
use crate::{Error, LearningRule};

/// Each round lets at least one editor through, so this many can change a chapter at the same instant.
pub const ROUNDS: usize = 16;
pub const TOO_LARGE: LearningRule =
    LearningRule::ChapterFull { plies: MAX_PLIES, kib: MAX_NOTE_BYTES >> 10, nesting: MAX_NESTING };

/// The PGN after a change to its tree, which gives `None` for an illegal move.
pub fn rewrite<T>(pgn: &str, change: impl FnOnce(&mut Tree) -> Option<T>) -> Result<(String, T), Error> {
    let game = read_game(pgn)?;
    let mut tree = tree_of(&game.steps());
    let outcome = change(&mut tree).ok_or(LearningRule::IllegalMove)?;
    let mut changed = Game::from_steps(&tree.lay_out(0).0, game.result).ok_or(LearningRule::IllegalMove)?;
    changed.tags = game.tags;
    let pgn = changed.to_pgn();
    // Whatever is stored has to open again.
    if changed.is_within_limits() && read_game(&pgn).is_ok() { Ok((pgn, outcome)) } else { Err(TOO_LARGE.into()) }
}

/// Says whether the record was still the latest.
pub async fn store(
    transaction: &mut Transaction,
    study: i64,
    record: &ChapterRecord,
    pgn: String,
) -> Result<bool, Error> {
    let store = sqlx::query(
        "UPDATE chapters SET bytes = $1, pgn = $2, edit_nonces = $3, revision = revision + 1
         WHERE id = $4 AND revision = $5 AND is_deleted = 0",
    );
    let store = store.bind(pgn.len() as i64).bind(pgn).bind(&record.edit_nonces).bind(record.id).bind(record.revision);
    let was_latest = store.execute(&mut **transaction).await?.rows_affected() > 0;
    chapters::require_within_limits(transaction, study).await.map(|()| was_latest)
}
