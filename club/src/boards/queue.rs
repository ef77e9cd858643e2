//! Who gets the board next.

use kempelen_game::boards::{Dismissal, GameRequest, Opponent, Waiting};
use kempelen_game::club::NotificationKind;
use kempelen_game::view::Venue;
use kempelen_game::{BySide, GameId, Millis, Rules, Timestamp, UserId};

use super::actor::{Activity, RunningBoard};
use super::following::Following;
use super::record::{BoardRecord, QueueEntry};
use crate::games::{Entrant, Origin, side_or_lot};
use crate::inbox::News;
use crate::{Error, Invalid, accounts, time};

/// Time to hear the prompt and get back to the page.
const CALL_LIMIT: Millis = Millis::seconds(45);
/// Beyond this the wait would be many hours.
const MAX_QUEUE: usize = 30;

impl RunningBoard {
    pub fn is_open(&self) -> bool {
        self.record.settings.hours.as_ref().is_none_or(|hours| {
            let Ok(now) = jiff::Timestamp::now().in_tz(&hours.time_zone) else { return false };
            let minute = i16::from(now.hour()) * 60 + i16::from(now.minute());
            hours.include(now.weekday().to_monday_zero_offset().unsigned_abs().into(), minute.unsigned_abs())
        })
    }

    pub async fn join(&mut self, person: Entrant, game_request: GameRequest) -> Result<(), Error> {
        let seated = self.record.seat.as_ref().map(|seat| &seat.person);
        match game_request.opponent {
            Opponent::Engine { .. } if !self.bridge.equipment.robot && seated != Some(&person) => {
                return Err(Error::Invalid(Invalid::NoRobotForEngine));
            }
            Opponent::Engine { level } => self.boards.engines.check(level).await?,
            _ if seated.is_none() => return Err(Error::Invalid(Invalid::NobodySeated)),
            Opponent::Seated if seated == Some(&person) => return Err(Error::Invalid(Invalid::AlreadySeated)),
            Opponent::Seated | Opponent::Across => {}
        }
        if !self.is_open() {
            return Err(Error::Invalid(Invalid::BoardClosed));
        }
        if !self.record.settings.time_controls.contains(&game_request.time_control) {
            return Err(Error::Invalid(Invalid::ClockNotOffered));
        }
        if self.queue.iter().any(|entry| entry.person == person) {
            return Err(Error::Invalid(Invalid::AlreadyQueued));
        }
        if self.queue.len() >= MAX_QUEUE {
            return Err(Invalid::QueueFull { most: MAX_QUEUE }.into());
        }
        // Asking for the next game is the seated person's go-ahead for the reset before it.
        self.go_ahead |=
            seated == Some(&person) && self.playing().is_none() && !matches!(self.activity, Activity::Free);
        let mut transaction = self.begin_write().await?;
        if let Some(user) = person.user() {
            accounts::lock_existing(&mut transaction, user).await?;
            let opponent = self.record.seat.as_ref().and_then(|seat| seat.person.user());
            if let Some(opponent) = opponent.filter(|_| game_request.opponent == Opponent::Seated) {
                accounts::require_may_meet(&mut transaction, user, opponent).await?;
            }
        }
        let id = self.record.enqueue(&mut transaction, &person, game_request).await?;
        transaction.commit().await?;
        person.user().into_iter().for_each(|user| self.dismissals.forget(user));
        self.queue.push(QueueEntry { id, person, game_request });
        Ok(())
    }

    /// `why` is what they are told, unless they know.
    pub async fn drop_entries(
        &mut self,
        why: Option<Dismissal>,
        is_dropped: impl Fn(&QueueEntry) -> bool,
    ) -> Result<(), Error> {
        while let Some(place) = self.queue.iter().position(&is_dropped) {
            let mut transaction = self.begin_write().await?;
            self.queue[place].delete(&mut transaction).await?;
            transaction.commit().await?;
            let entry = self.queue.remove(place);
            why.iter().for_each(|why| self.tell(entry.person.clone(), why.clone()));
        }
        Ok(())
    }

    /// A guest has only the terminal.
    pub fn tell(&mut self, person: Entrant, why: Dismissal) {
        match person {
            Entrant::Guest => self.bridge.say(why.to_string()),
            member => self.dismissals.add(member, why),
        }
    }

    /// Without a user, it may have been anyone's.
    pub fn note_access_change(&mut self, user: Option<UserId>) {
        match user {
            Some(user) => self.dismissals.forget(user),
            None => self.dismissals = Default::default(),
        }
        self.members_in_doubt |=
            user.is_none_or(|user| self.present_members().contains(&user) || self.record.invited.contains(&user));
    }

    /// Takes suspended and deleted members out of the queue and the seat. A game of theirs goes on, on screen.
    pub async fn dismiss_former_members(&mut self) -> Result<(), Error> {
        if !self.members_in_doubt {
            return Ok(());
        }
        for user in self.present_members() {
            match accounts::require_active(self.boards.db(), user).await {
                Ok(()) => continue,
                Err(Error::Suspended | Error::Deleted) => {}
                Err(failure) => return Err(failure),
            }
            self.drop_entries(None, |entry| entry.person.user() == Some(user)).await?;
            if self.record.seat.as_ref().is_some_and(|seat| seat.person.user() == Some(user)) {
                self.stand(None).await?;
            }
        }
        self.record.read_invitations(&mut *self.boards.db().acquire().await?).await?;
        self.members_in_doubt = false;
        Ok(())
    }

    fn present_members(&self) -> Vec<UserId> {
        let seated = self.record.seat.iter().map(|seat| &seat.person);
        seated.chain(self.queue.iter().map(|entry| &entry.person)).filter_map(Entrant::user).collect()
    }

    /// Prompts the first in the queue once the pieces are set up, and passes over them if they do not answer.
    pub async fn call_next(&mut self, now: Timestamp) -> Result<(), Error> {
        if !self.queue.is_empty() && !self.is_open() {
            self.drop_entries(Some(Dismissal::BoardClosed), |_| true).await?;
        }
        if let Some((called, _)) = self.call.filter(|&(_, lapses)| now >= lapses) {
            self.drop_entries(Some(Dismissal::TurnLapsed), |entry| entry.id == called).await?;
        }
        let is_ready = matches!(self.activity, Activity::Free) && self.bridge.shown_at().is_some();
        let first = self.queue.first().filter(|_| is_ready).cloned();
        self.seat_is_busy = first.as_ref().is_some_and(|first| self.is_seated(&first.person) || first.needs_the_seat())
            && self.record.seat_has_unfinished_game(self.boards.db()).await?;
        let Some(first) = first.filter(|_| !self.seat_is_busy) else {
            self.call = None;
            return Ok(());
        };
        if self.is_seated(&first.person) {
            // They are already there, so they need no prompt.
            if let Err(error) = self.start(&first).await {
                self.drop_entries(Some(Dismissal::GameRefused(error.to_string())), |entry| *entry == first).await?;
            }
            self.follow_stored_game().await?;
        } else if self.call.is_none_or(|(called, _)| called != first.id) {
            self.call = Some((first.id, now + CALL_LIMIT));
            if let Some(user) = first.person.user() {
                let (outbox, mut transaction) = (&self.boards.outbox, self.begin_write().await?);
                News::new(NotificationKind::BoardFree, self.record.id, first.id)
                    .tell(outbox, &mut transaction, user)
                    .await?;
                outbox.commit(transaction).await?;
            }
        }
        Ok(())
    }

    pub async fn take_turn(&mut self, person: &Entrant) -> Result<GameId, Error> {
        let is_called =
            |entry: &&QueueEntry| entry.person == *person && self.call.is_some_and(|(id, _)| id == entry.id);
        let entry = self.queue.first().filter(is_called).cloned();
        self.start(&entry.ok_or(Invalid::NotCalled)?).await
    }

    pub fn waiting(&self) -> Vec<Waiting> {
        let settings = &self.record.settings;
        let current =
            self.playing().map(|game| settings.likely_length(game.view().info.rules.time_control) - game.age());
        let mut ahead = current.map_or(Millis::ZERO, |left| left.max(Millis::minutes(2)));
        let waiting = |entry: &QueueEntry| {
            let wait = Millis::minutes((ahead.0 + 59_999) / 60_000);
            ahead += settings.likely_length(entry.game_request.time_control);
            let left = self.call.filter(|&(id, _)| id == entry.id).map(|(_, lapses)| lapses - time::steady());
            let called_for = left.map(|left| Millis::seconds(left.0.max(0) / 1000));
            Waiting {
                id: entry.id,
                person: entry.person.identity(),
                game_request: entry.game_request,
                wait,
                called_for,
            }
        };
        self.queue.iter().map(waiting).collect()
    }

    async fn start(&mut self, entry: &QueueEntry) -> Result<GameId, Error> {
        let GameRequest { opponent, side, time_control, rated } = entry.game_request;
        let is_shared = opponent == Opponent::Across;
        let opponent = match (opponent, &self.record.seat) {
            (Opponent::Engine { level }, _) => Entrant::Engine(level),
            (_, Some(seat)) if seat.person != entry.person => seat.person.clone(),
            (Opponent::Across, Some(_)) => Entrant::Guest,
            _ => return Err(Error::Invalid(Invalid::NobodyElseSeated)),
        };
        let entrants = BySide::seated(side_or_lot(side), entry.person.clone(), opponent);
        let seated = BySide::from_fn(|side| is_shared || self.is_seated(&entrants[side]));
        // Either of two people at a board can move for the other, so their game is never rated.
        let rules = Rules { time_control, rated: rated && !is_shared, ..Rules::default() };
        let origin = Origin::Board(Venue { board: self.record.id, seated });

        let mut transaction = self.begin_write().await?;
        let id = self.boards.games.create(&mut transaction, origin, entrants, rules, entry.person.user()).await?;
        let record = BoardRecord { game: Some(id), ..self.record.clone() };
        record.update(&mut transaction).await?;
        entry.delete(&mut transaction).await?;
        transaction.commit().await?;

        self.queue.retain(|other| other != entry);
        (self.record, self.last_game, self.call, self.go_ahead) = (record, Some(id), None, false);
        Ok(id)
    }

    /// Follows the game that is stored as the board's, which takes more than one try if it cannot be loaded.
    pub async fn follow_stored_game(&mut self) -> Result<(), Error> {
        if let (Some(id), Activity::Free) = (self.record.game, &self.activity) {
            self.activity = Activity::Game(Following::new(self.boards.games.live(id).await?));
        }
        Ok(())
    }
}
