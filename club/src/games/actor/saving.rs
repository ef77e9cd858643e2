//! Stores each change to a game, and the deadline for its next move.

use kempelen_game::{Game, Millis, Refusal, Timestamp};

use super::RunningGame;
use crate::games::record::{GameRecord, Guard};
use crate::games::writer::{Deed, Save, TimerChange};
use crate::notices::Notice;
use crate::{Error, time};

/// Most absences are a page reloading, and not worth a write.
const ABSENCE_WORTH_STORING: Millis = Millis::seconds(3);
/// A stored timer that is out by less is left as it is.
const TIMER_TOLERANCE: Millis = Millis::seconds(2);

impl RunningGame<'_> {
    /// A change that the rules cannot refuse.
    pub(super) async fn apply(&mut self, edit: impl FnOnce(&mut Game, Timestamp)) -> Result<(), Error> {
        self.change(None, |game, now| {
            edit(game, now);
            Ok(())
        })
        .await
    }

    /// Works on a copy, so that a refusal or a failed save leaves the game as it was.
    pub(super) async fn change(
        &mut self,
        deed: Option<Deed>,
        edit: impl FnOnce(&mut Game, Timestamp) -> Result<(), Refusal>,
    ) -> Result<(), Error> {
        self.excuse_the_engines_wait();
        let (mut game, edited_at) = (self.game.clone(), time::steady());
        edit(&mut game, edited_at)?;
        let guard = Guard::of(game.rules(), game.line()).filter(|_| game.ending().is_none());
        let mut record = GameRecord { progress: game.progress(), guard, ..self.record.clone() };
        record.info.rules.clone_from(game.rules());
        // A hold alone is not stored: after an outage the clocks go back to the last move.
        let (old, new) = (&self.record.progress, &record.progress);
        let ends_now = old.ending.is_none() && new.ending.is_some();
        if (&new.moves, new.paused, new.awaited, new.offers, new.ending)
            != (&old.moves, old.paused, old.awaited, old.offers, old.ending)
            || record.info != self.record.info
        {
            self.search = None;
            let rating_update = record.rating_update().filter(|_| ends_now);
            let timer = timer_for(&game).filter(|_| game.claim(edited_at).is_none());
            self.save(timer, Save { record: Some(record), rating_update, deed, ..Save::of(self.record.info.id) })
                .await?;
            // Nobody has heard of the change yet, so the wait for the database is not the next player's time.
            let now = time::steady();
            game.excuse(now - edited_at, now);
        }
        self.game = game;
        self.publish();
        if ends_now {
            self.games.notices.send(self.record.members(), Notice::GameFinished(self.record.info.id));
        }
        Ok(())
    }

    /// The wait for a player stands still during an outage, so the stored timer is left alone until that is over.
    pub(super) fn plan_to_store_timer(&mut self) {
        if self.outage_ends.is_some() || self.is_stored(timer_for(&self.game)) {
            self.store_timer_at = None;
        } else {
            let now = time::steady();
            let is_new_absence = self.timer.is_none() && self.game.claim(now).is_some();
            self.store_timer_at.get_or_insert(if is_new_absence { now + ABSENCE_WORTH_STORING } else { now });
        }
    }

    fn is_stored(&self, timer: Option<Timestamp>) -> bool {
        match self.timer.zip(timer) {
            Some((stored, wanted)) => (stored - wanted).max(wanted - stored) <= TIMER_TOLERANCE,
            None => self.timer == timer,
        }
    }

    pub(super) async fn store_timer(&mut self) -> Result<(), Error> {
        self.save(timer_for(&self.game), Save::of(self.record.info.id)).await?;
        self.mailbox.keep_loaded(self.is_needed());
        Ok(())
    }

    async fn save(&mut self, timer: Option<Timestamp>, mut save: Save) -> Result<(), Error> {
        if !self.is_stored(timer) {
            save.timer =
                timer.map_or(TimerChange::Clear, |due| TimerChange::Set(time::wall() + (due - time::steady())));
            self.timer = timer;
        }
        self.store_timer_at = None;
        let saved = self.games.writer.save(save, self.lease.clone()).await;
        if let Some(record) = saved.inspect_err(|_| self.in_doubt = true)? {
            self.record = record;
        }
        Ok(())
    }
}

/// On the engine's turn there is none, so that such a game is always given an actor.
fn timer_for(game: &Game) -> Option<Timestamp> {
    game.patience_ends().filter(|_| !game.rules().engines[game.line().turn()])
}
