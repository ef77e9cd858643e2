//! Asking the store.

use kempelen_analysis::store::{Standing, Stored};
use kempelen_analysis::{Effort, Key, Task};
use kempelen_game::Ply;
use sqlx::AnyExecutor;

use super::Analysis;
use super::results::{self, Entry};
use crate::{Club, Error};

/// Earlier positions are in every book. The store still keeps quiet about them, but nobody is told off for asking.
const OPENING: Ply = Ply(10);
const IN_RATED_GAME: Error =
    Error::Forbidden("This position is on the board in a rated game, so the site does not evaluate it now.");

impl Club {
    /// The deepest result with at least so many lines, whoever sent it.
    pub async fn look_up(&self, position: &Key, lines: u8) -> Result<Option<Stored>, Error> {
        if !self.may_evaluate(position).await? {
            return Ok(None);
        }
        let analysis = &self.0.analysis;
        let found = analysis.find(analysis.db(), position, Effort { nodes: 0, lines }, Standing::Unverified).await?;
        Ok(found.map(Entry::into_stored))
    }

    /// For programs, which cannot be warned of an unverified result. It has fewer lines if none has as many.
    pub async fn look_up_trusted(&self, position: &Key, lines: u8) -> Result<Option<Stored>, Error> {
        if !self.may_evaluate(position).await? {
            return Ok(None);
        }
        let known = results::of(self.0.analysis.db(), position).await?;
        let is_trusted = |entry: &&Entry| entry.sender.standing() >= Standing::Sampled;
        let lines = known.iter().filter(is_trusted).map(|entry| entry.task.effort.lines).max().unwrap_or(1).min(lines);
        Ok(self.0.analysis.choose(known, Effort { nodes: 0, lines }, Standing::Sampled).map(Entry::into_stored))
    }

    pub(super) async fn may_evaluate(&self, position: &Key) -> Result<bool, Error> {
        match self.rated_game_at(&position.position()).await? {
            Some(ply) if ply >= OPENING => Err(IN_RATED_GAME),
            found => Ok(found.is_none()),
        }
    }

    /// A result that the engine may play. In a rated game that is only one that the server has computed itself.
    pub(crate) async fn recall_for_play(&self, task: &Task, rated: bool) -> Result<Option<Stored>, Error> {
        let (analysis, standing) = (&self.0.analysis, if rated { Standing::Verified } else { Standing::Sampled });
        Ok(analysis.find(analysis.db(), &task.position, task.effort, standing).await?.map(Entry::into_stored))
    }
}

impl Analysis {
    pub(super) async fn find(
        &self,
        db: impl AnyExecutor<'_>,
        position: &Key,
        effort: Effort,
        standing: Standing,
    ) -> sqlx::Result<Option<Entry>> {
        Ok(self.choose(results::of(db, position).await?, effort, standing))
    }

    fn choose(&self, mut known: Vec<Entry>, effort: Effort, standing: Standing) -> Option<Entry> {
        let chosen = known.iter().position(|entry| entry.satisfies(effort, standing));
        // One that is passed over for want of trust counts as wanted too, so that it comes to be recomputed.
        let deepest = known.iter().position(|entry| entry.task.effort.covers(effort));
        let wanted = chosen.into_iter().chain(deepest.filter(|_| deepest != chosen));
        self.note_question(chosen.is_some(), wanted.map(|index| known[index].id));
        chosen.map(|index| known.swap_remove(index))
    }
}
