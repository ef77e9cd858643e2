//! Reading and changing a chapter's moves.

use kempelen_archive::MAX_PLIES;
use kempelen_learning::edit::{Change, Edit, tree_of};
use kempelen_learning::study::{Chapter, Right};

use super::chapters::{ChapterRecord, read_game};
use super::deletions::DeletedLine;
use super::following::Signal;
use super::revisions::{ROUNDS, TOO_LARGE, rewrite, store};
use super::{Studies, access};
use crate::{Error, Member, Principal};

/// A page repeats an edit within seconds, before so many others can have come.
const NONCES_KEPT: usize = 100;

impl Studies {
    pub async fn chapter(&self, principal: &Principal, study: i64, id: i64) -> Result<Chapter, Error> {
        self.open(principal, study).await?;
        let record = ChapterRecord::load(self.db(), study, id).await?;
        let (revision, nonces) = (record.revision, record.nonces());
        let lay_out = move || read_game(&record.pgn).map(|game| tree_of(&game.steps()).lay_out(0).0);
        Ok(Chapter { id, revision, nonces, steps: self.archive.read(principal.source(), lay_out).await?? })
    }

    /// Returns the revision that the edit made, or nothing if it had been made already.
    pub async fn edit(&self, member: &Member, study: i64, chapter: i64, edit: Edit) -> Result<Option<i64>, Error> {
        access::require(self.db(), Some(member.id), study, Right::Edit).await?;
        if edit.path.len() > MAX_PLIES {
            return Err(TOO_LARGE.into());
        }
        for _ in 0..ROUNDS {
            let mut record = ChapterRecord::load(self.db(), study, chapter).await?;
            if record.nonces().contains(&edit.nonce) {
                return Ok(None);
            }
            let (stored, given) = (std::mem::take(&mut record.pgn), edit.clone());
            let work = move || {
                rewrite(&stored, |tree| {
                    let deleted = tree.find(&given.path).filter(|&at| given.change == Change::Delete && at > 0);
                    let deleted = deleted.and_then(|at| DeletedLine::new(tree, at));
                    given.apply(tree).map(|()| deleted)
                })
            };
            let (pgn, deleted) = self.archive.read(member.into(), work).await??;

            let mut transaction = self.store.begin_write().await?;
            access::lock(&mut transaction, member, study, Right::Edit).await?;
            let nonces = [edit.nonce].into_iter().chain(record.nonces()).take(NONCES_KEPT);
            record.edit_nonces = nonces.map(|nonce| nonce.to_string()).collect::<Vec<_>>().join(" ");
            if store(&mut transaction, study, &record, pgn).await? {
                let revision = record.revision + 1;
                let mut signals = vec![Signal::Edited { chapter, revision, edit }];
                if let Some(deleted) = deleted {
                    deleted.keep(&mut transaction, study, &record).await?;
                    signals.push(Signal::Changed);
                }
                self.commit_and_tell(transaction, study, signals).await?;
                return Ok(Some(revision));
            }
        }
        Err(Error::Busy)
    }
}
