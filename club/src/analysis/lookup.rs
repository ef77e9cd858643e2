//! Asking the cache.

use kempelen_analysis::cache::{Cached, Trust};
use kempelen_analysis::{Effort, Key};
use sqlx::AnyExecutor;

use super::Analysis;
use super::results::{self, Entry};
use crate::games::OPENING;
use crate::{Error, Forbidden, Principal};

const IN_RATED_GAME: Error = Error::Forbidden(Forbidden::PositionInRatedGame);

impl Analysis {
    /// The deepest result with at least so many lines, whoever sent it.
    pub async fn look_up(&self, principal: &Principal, position: &Key, lines: u8) -> Result<Option<Cached>, Error> {
        self.games.require_no_rated_game(principal).await?;
        if !self.may_evaluate(position).await? {
            return Ok(None);
        }
        let found = self.find(self.db(), position, Effort { nodes: 0, lines }, Trust::Unverified).await?;
        Ok(found.map(Entry::into_cached))
    }

    /// For programs, which cannot be warned of an unverified result. It has fewer lines if none has as many.
    pub async fn look_up_trusted(
        &self,
        principal: &Principal,
        position: &Key,
        lines: u8,
    ) -> Result<Option<Cached>, Error> {
        self.games.require_no_rated_game(principal).await?;
        if !self.may_evaluate(position).await? {
            return Ok(None);
        }
        let known = results::of(self.db(), position).await?;
        let is_trusted = |entry: &&Entry| entry.sender.trust() >= Trust::Sampled;
        let lines = known.iter().filter(is_trusted).map(|entry| entry.task.effort.lines).max().unwrap_or(1).min(lines);
        Ok(self.choose(known, Effort { nodes: 0, lines }, Trust::Sampled).map(Entry::into_cached))
    }

    pub(super) async fn may_evaluate(&self, position: &Key) -> Result<bool, Error> {
        match self.games.rated_game_at(&position.position()).await? {
            Some(ply) if ply >= OPENING => Err(IN_RATED_GAME),
            found => Ok(found.is_none()),
        }
    }

    pub(super) async fn find(
        &self,
        db: impl AnyExecutor<'_>,
        position: &Key,
        effort: Effort,
        trust: Trust,
    ) -> sqlx::Result<Option<Entry>> {
        Ok(self.choose(results::of(db, position).await?, effort, trust))
    }

    fn choose(&self, mut known: Vec<Entry>, effort: Effort, trust: Trust) -> Option<Entry> {
        let chosen = known.iter().position(|entry| entry.satisfies(effort, trust));
        // One that is passed over for want of trust counts as wanted too, so that it comes to be recomputed.
        let deepest = known.iter().position(|entry| entry.task.effort.covers(effort));
        let wanted = chosen.into_iter().chain(deepest.filter(|_| deepest != chosen));
        self.note_question(chosen.is_some(), wanted.map(|index| known[index].id));
        chosen.map(|index| known.swap_remove(index))
    }
}
