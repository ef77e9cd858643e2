//! The one task that may change a game. It stores each change, and only then tells anyone.

mod saving;

use std::sync::Arc;

use kempelen_game::view::{GameStatus, GameView};
use kempelen_game::{Action, BySide, Game, GameId, GameResult, Hold, Millis, Refusal, Side, Timestamp, UserId};

use super::engine::SearchTask;
use super::messages::{Command, Presence, Snapshot};
use super::record::{GameRecord, PlayingEngine};
use super::slow::holiday_end;
use super::writer::Deed;
use super::{Games, IDLE_WAIT, LiveGame, PATIENCE, board_lease};
use crate::actors::{self, Actor, Mailbox, Request};
use crate::cluster::{Lease, LeaseKey};
use crate::notices::Notice;
use crate::store::damaged;
use crate::{Error, Invalid, time};

/// After an outage, clocks wait this long for the player to move to come back.
const OUTAGE_GRACE: Millis = Millis::seconds(60);
/// However little patience was left before an outage, a player has this long to reconnect.
const LEAST_PATIENCE: Millis = Millis::seconds(10);
/// A slow game stays loaded only for the last moments before its deadline. Its timer loads it.
const SLOW_IDLE_WAIT: Millis = Millis::minutes(1);
const WAIT_AFTER_WITHDRAWN_REMATCH: Millis = Millis::seconds(3);
const WAIT_AFTER_REFUSED_REMATCH: Millis = Millis::seconds(60);

pub struct GameActor {
    games: Arc<Games>,
    id: GameId,
    just_read: Option<GameRecord>,
}

impl GameActor {
    pub fn spawn(games: &Arc<Games>, record: GameRecord) -> LiveGame {
        let (id, first) = (record.info.id, Snapshot::first(record.users, record.view()));
        let lease =
            record.info.venue.map_or(LeaseKey::while_needed(format!("game {id}")), |venue| board_lease(venue.board));
        let actor = GameActor { games: games.clone(), id, just_read: Some(record) };
        actors::spawn(&games.tasks, &games.cluster, lease, id, actor, first)
    }
}

impl Drop for GameActor {
    fn drop(&mut self) {
        self.games.forget(self.id);
    }
}

impl Actor for GameActor {
    const KIND: &'static str = "game";
    type Id = GameId;
    type Command = Command;
    type Reply = ();
    type State = Snapshot;
    type Update = GameView;
    type Audience = Presence;

    async fn run(&mut self, mailbox: &mut Mailbox<GameActor>, lease: &Lease) -> Result<(), Error> {
        let record = match self.just_read.take().filter(|_| !lease.is_contested()) {
            Some(record) => record,
            None => GameRecord::load(self.games.db(), self.id).await?,
        };
        RunningGame::take_up(&self.games, mailbox, lease, record).await?.run().await
    }

    fn next_state(snapshot: &Snapshot, view: GameView, is_first: bool) -> Option<Snapshot> {
        Some(if is_first { Snapshot::first(snapshot.users, view) } else { snapshot.next(view) })
    }

    fn update_to(snapshot: &Snapshot) -> GameView {
        snapshot.view()
    }

    fn stalled(snapshot: &Snapshot) -> GameView {
        let mut view = snapshot.view();
        if view.status.ending.is_none() {
            view.status.clock.iter_mut().for_each(|reading| reading.running = None);
            (view.status.hold, view.status.claim) = (Some(Hold::Outage), None);
        }
        view
    }

    fn needs_prompt_proxy(presence: Presence) -> bool {
        presence.players != BySide::default()
    }

    fn after_silent_proxy(presence: Presence, silence: Millis) -> Vec<Command> {
        let there = Side::BOTH.into_iter().filter(|&side| presence.players[side] > 0);
        there.map(|side| Command::Excuse(side, silence)).collect()
    }
}

struct RunningGame<'a> {
    games: &'a Arc<Games>,
    mailbox: &'a mut Mailbox<GameActor>,
    lease: &'a Lease,
    /// What is stored.
    record: GameRecord,
    /// When the stored timer is due, by the steady clock.
    timer: Option<Timestamp>,
    /// When to store one that has changed without a move.
    store_timer_at: Option<Timestamp>,
    game: Game,
    search: Option<SearchTask>,
    /// When the clocks restart at the latest, if they had been running.
    outage_ends: Option<Timestamp>,
    /// When each player's latest holiday ends, by the wall clock. Only a slow game reads them.
    holidays: BySide<Option<Timestamp>>,
    rematch_offer: Option<Side>,
    next_rematch_offer: BySide<Timestamp>,
    /// A write has failed, and may yet have gone through. Only the stored game can say.
    in_doubt: bool,
}

impl<'a> RunningGame<'a> {
    /// The clocks go back to the last stored move, so that nobody pays for an outage.
    async fn take_up(
        games: &'a Arc<Games>,
        mailbox: &'a mut Mailbox<GameActor>,
        lease: &'a Lease,
        record: GameRecord,
    ) -> Result<RunningGame<'a>, Error> {
        let is_over = record.progress.ending.is_some();
        let patience = if is_over { None } else { games.timers.left(PATIENCE, record.info.id.as_str()).await? };
        let now = time::steady();
        let mut game = Game::new(record.info.rules.clone(), record.progress.clone(), now).map_err(damaged)?;
        // Each move and each berserk is one revision, so the others were takebacks, or offers in a game under way.
        let berserks = Side::BOTH.into_iter().filter(|&side| record.info.rules.berserk()[side]).count();
        if !is_over && record.info.venue.is_none() && record.revision > (record.progress.moves.len() + berserks) as i64
        {
            game.resume_after_takeback(now);
        }
        let interrupted = !is_over && game.rules().time_control.is_some() && record.revision > 0;
        game.set_hold(Hold::Outage, interrupted, now);
        Side::BOTH.into_iter().for_each(|side| game.set_absent(side, true, now));
        patience.into_iter().for_each(|left| game.resume_patience(left.max(LEAST_PATIENCE)));
        Ok(RunningGame {
            games,
            mailbox,
            lease,
            record,
            timer: patience.map(|left| now + left),
            store_timer_at: None,
            game,
            search: None,
            outage_ends: interrupted.then_some(now + OUTAGE_GRACE),
            holidays: BySide::default(),
            rematch_offer: None,
            next_rematch_offer: BySide::default(),
            in_doubt: false,
        })
    }

    /// Succeeds when the game is over or idle, and its last subscriber has left.
    async fn run(mut self) -> Result<(), Error> {
        if self.record.revision == 0 {
            self.games.notices.send(self.record.members(), Notice::GameStarted(self.record.info.id));
        }
        self.read_holidays().await?;
        self.publish();
        self.mailbox.audience.mark_changed();
        let mut stalls = time::stalls();
        while !self.in_doubt {
            self.start_or_stop_search();
            self.plan_to_store_timer();
            let deadline = self.outage_ends.or(self.game.deadline());
            tokio::select! {
                request = self.mailbox.requests.recv() => {
                    let Some(Request { command, reply }) = request else { return Ok(()) };
                    let outcome = self.obey(command).await;
                    if self.in_doubt {
                        self.mailbox.keep_loaded(true);
                    }
                    reply.send(outcome);
                }
                Some((side, answer)) = engine_answer(&mut self.search, &self.game) => {
                    self.excuse_the_engines_wait();
                    self.search = None;
                    if let Some(action) = answer {
                        self.act(side, action).await.or_else(unless_refused)?;
                    }
                }
                Ok(()) = self.mailbox.audience.changed() => self.on_presence().await?,
                () = time::sleep_until(deadline) => self.on_deadline().await?,
                () = time::sleep_until(self.store_timer_at) => self.store_timer().await?,
                // The clocks stood still, but those on the players' screens did not.
                Ok(()) = stalls.changed(), if self.game.ending().is_none() => self.publish(),
            }
        }
        Err(Error::Busy)
    }

    async fn obey(&mut self, command: Command) -> Result<(), Error> {
        let (ply, turn, is_on_board) = (self.game.line().ply(), self.game.line().turn(), self.game.rules().on_board);
        match command {
            Command::Act(side, Action::Draw) if let Some(engine) = self.record.engine => {
                self.offer_draw_to_engine(side, engine).await
            }
            // A slow game's flag is the server's to see, which knows of holidays.
            Command::Act(_, Action::Flag) if self.game.rules().days.is_some() => Err(Refusal::TimeRemains.into()),
            Command::Act(side, action) => self.act(side, action).await,
            Command::Rematch { side, wanted } => self.rematch(side, wanted).await,
            Command::Shown(shown) if shown == ply => self.set_hold(Hold::RobotMoving, false).await,
            Command::Fault(is_faulty) if is_on_board => {
                self.apply_with_presence(|game, now| game.set_fault(is_faulty, now)).await
            }
            Command::Excuse(side, lost) if side == turn => self.apply(|game, now| game.excuse(lost, now)).await,
            // A move, a takeback or the move to the screen has overtaken it.
            Command::Shown(_) | Command::Fault(_) | Command::Excuse(..) => Ok(()),
            Command::LeaveBoard => self.apply_with_presence(Game::leave_board).await,
            Command::AgreeDraw => self.change(None, Game::agree_draw).await,
            Command::AgreeTakeback => self.change(None, Game::agree_takeback).await,
            Command::CallOff => self.apply(Game::call_off).await,
            Command::Abort { admin } => self.strike_out(admin, false).await,
            Command::Void { admin } => self.strike_out(admin, true).await,
            Command::ReloadPlayers => self.reload_players().await,
            #[cfg(test)]
            Command::Panic => panic!("expected by the test"),
        }
    }

    async fn act(&mut self, side: Side, action: Action) -> Result<(), Error> {
        if self.outage_ends.is_some() && side == self.ender_of_outage() {
            self.set_hold(Hold::Outage, false).await?;
        }
        self.change(None, |game, now| game.act(side, action, now)).await?;
        match action {
            // It came too late and lost on time, so it must not be acknowledged.
            Action::Move { ply, .. } if self.game.line().ply() == ply => Err(Refusal::GameOver.into()),
            _ => Ok(()),
        }
    }

    async fn offer_draw_to_engine(&mut self, side: Side, engine: PlayingEngine) -> Result<(), Error> {
        // An offer that the rules refuse is not worth a search.
        self.game.clone().act(side, Action::Draw, time::steady())?;
        let takes_it = self.games.engine_takes_draw(&self.record, &self.game, engine).await;
        let answer = if takes_it { Action::Draw } else { Action::DeclineDraw };
        self.change(None, |game, now| game.act(side, Action::Draw, now).and_then(|()| game.act(!side, answer, now)))
            .await?;
        if takes_it { Ok(()) } else { Err(Refusal::EngineTakesNoDraw.into()) }
    }

    /// `seen_finished` is how the admin saw the game. Doing it again changes nothing.
    async fn strike_out(&mut self, admin: Option<UserId>, seen_finished: bool) -> Result<(), Error> {
        let verb = match (self.game.ending(), seen_finished) {
            (Some(ending), _) if ending.result == GameResult::Void => return Ok(()),
            (Some(_), false) => return Err(Invalid::EndedMeanwhile.into()),
            (None, true) => return Err(Invalid::StillPlayed.into()),
            (Some(_), true) => "voided",
            (None, false) => "aborted",
        };
        let deed = Deed { admin, action: format!("{verb} the game {}", self.record.info.id) };
        self.change(Some(deed), |game, now| {
            if seen_finished {
                game.void()
            } else {
                game.call_off(now)
            }
            Ok(())
        })
        .await
    }

    async fn reload_players(&mut self) -> Result<(), Error> {
        let stored = GameRecord::load(self.games.db(), self.record.info.id).await;
        self.record.info.players = stored.inspect_err(|_| self.in_doubt = true)?.info.players;
        self.publish();
        Ok(())
    }

    /// Says whether they have changed.
    async fn read_holidays(&mut self) -> Result<bool, Error> {
        if self.game.rules().days.is_none() || self.game.ending().is_some() {
            return Ok(false);
        }
        let mut ends = BySide::default();
        for side in Side::BOTH {
            if let Some(user) = self.record.users[side] {
                ends[side] = holiday_end(self.games.db(), user).await?;
            }
        }
        self.game.set_holidays(BySide::from_fn(|side| ends[side].map(|end| time::steady() + (end - time::wall()))));
        Ok(std::mem::replace(&mut self.holidays, ends) != ends)
    }

    async fn on_deadline(&mut self) -> Result<(), Error> {
        self.read_holidays().await?;
        match self.outage_ends {
            Some(_) => self.set_hold(Hold::Outage, false).await,
            None => self.apply(|game, now| _ = game.tick(now)).await,
        }
    }

    /// Whose return ends an outage. The engine is always there, so on its turn the game waits for its opponent.
    fn ender_of_outage(&self) -> Side {
        let mover = self.game.line().turn();
        if self.game.rules().engines[mover] { !mover } else { mover }
    }

    async fn on_presence(&mut self) -> Result<(), Error> {
        let connections = self.mailbox.audience.borrow().players;
        if self.outage_ends.is_some() && connections[self.ender_of_outage()] > 0 {
            self.set_hold(Hold::Outage, false).await?;
        }
        let (now, claim) = (time::steady(), self.game.claim(time::steady()).is_some());
        let note = |game: &mut Game, now| {
            Side::BOTH.into_iter().for_each(|side| game.set_absent(side, connections[side] == 0, now));
        };
        // Who is awaited has to be stored. Who is connected does not.
        if self.game.awaits_anyone() {
            self.apply(note).await?;
        } else {
            note(&mut self.game, now);
        }
        // Or the rematch would begin while its offerer is on another page.
        let has_lapsed = self.rematch_offer.take_if(|offerer| connections[*offerer] == 0).is_some();
        let has_new_holidays = self.read_holidays().await?;
        if has_lapsed || has_new_holidays || claim != self.game.claim(now).is_some() {
            self.publish();
        }
        Ok(())
    }

    /// For a change that depends on who is there.
    async fn apply_with_presence(&mut self, edit: impl FnOnce(&mut Game, Timestamp)) -> Result<(), Error> {
        self.on_presence().await?;
        self.apply(edit).await
    }

    fn start_or_stop_search(&mut self) {
        let (playable, turn) = (self.game.ending().is_none() && self.game.hold().is_none(), self.game.line().turn());
        match self.record.engine.filter(|engine| playable && engine.side == turn) {
            Some(engine) => {
                self.search
                    .get_or_insert_with(|| SearchTask::begin(self.games.clone(), &self.record, &self.game, engine));
            }
            None => self.search = None,
        }
    }

    fn excuse_the_engines_wait(&mut self) {
        if let Some(search) = &mut self.search {
            self.game.excuse(search.take_wait(), time::steady());
        }
    }

    async fn set_hold(&mut self, hold: Hold, held: bool) -> Result<(), Error> {
        self.apply(|game, now| game.set_hold(hold, held, now)).await
    }

    async fn rematch(&mut self, side: Side, wanted: bool) -> Result<(), Error> {
        if self.game.ending().is_none() {
            return Err(Invalid::GameNotOver.into());
        }
        if self.record.info.venue.is_some() {
            return Err(Invalid::RematchOnBoard.into());
        } else if self.game.rules().tournament.is_some() {
            return Err(Refusal::NotInTournament.into());
        }
        self.on_presence().await?;
        let now = time::steady();
        if !wanted {
            let offerer = self.rematch_offer.take().ok_or(Refusal::NoOffer)?;
            let wait = if offerer == side { WAIT_AFTER_WITHDRAWN_REMATCH } else { WAIT_AFTER_REFUSED_REMATCH };
            self.next_rematch_offer[offerer] = now + wait;
        } else if self.record.rematch.is_some() {
            return Ok(());
        } else if self.rematch_offer == Some(!side) || self.game.rules().engines[!side] {
            self.record.rematch = Some(self.games.start_rematch(&self.record, side).await?);
            self.rematch_offer = None;
        } else if now < self.next_rematch_offer[side] {
            return Err(Refusal::OfferTooSoon.into());
        } else {
            self.rematch_offer = Some(side);
        }
        self.publish();
        Ok(())
    }

    /// An untimed game that only waits for a move loses nothing by being unloaded.
    fn is_needed(&self) -> bool {
        let rules = self.game.rules();
        let (wait, has_stored_offers) = match rules.days {
            Some(_) => (SLOW_IDLE_WAIT, true),
            None => (IDLE_WAIT, self.game.offers() == Default::default()),
        };
        let is_idle = rules.time_control.is_none()
            && !rules.on_board
            && has_stored_offers
            && self.timer.is_some_and(|due| due - time::steady() > wait);
        self.game.ending().is_none() && !is_idle
    }

    fn publish(&mut self) {
        self.excuse_the_engines_wait();
        let (game, now) = (&self.game, time::steady());
        let status = GameStatus {
            version: 0,
            clock: game.clock_reading(now),
            has_started: game.has_started(),
            first_move_within: game.first_move_within(now),
            offers: game.offers(),
            hold: game.hold(),
            awaited: game.awaited_mover(),
            holiday_until: self.holidays[game.line().turn()]
                .filter(|&end| end > time::wall() && game.ending().is_none()),
            ending: game.ending(),
            rating_changes: self.record.rating_changes,
            claim: game.claim(now),
            rematch_offer: self.rematch_offer,
            rematch: self.record.rematch,
        };
        self.mailbox.keep_loaded(self.is_needed());
        self.mailbox.publish(GameView { info: self.record.info.clone(), moves: game.moves().to_vec(), status });
        if !self.game.is_held_for(Hold::Outage) {
            self.outage_ends = None;
        }
    }
}

/// The engine's move can come just after its flag has fallen.
fn unless_refused(error: Error) -> Result<(), Error> {
    if matches!(error, Error::Refused(_)) { Ok(()) } else { Err(error) }
}

async fn engine_answer(search: &mut Option<SearchTask>, game: &Game) -> Option<(Side, Option<Action>)> {
    Some((game.line().turn(), search.as_mut()?.answer().await))
}
