//! The one task that may change a game. It stores each change, and only then tells anyone.

use kempelen_game::view::{GameStatus, GameView};
use kempelen_game::{Action, BySide, Game, Hold, Millis, Refusal, Side, Timestamp};

use super::engine::Thought;
use super::guard::Guard;
use super::live::{Command, Directive, Request, Role};
use super::post::Post;
use super::record::Record;
use crate::cluster::Lease;
use crate::limits::Source;
use crate::ratings::{Contender, Settlement};
use crate::store::damaged;
use crate::{Club, Error, Notice, time};

/// After an outage, clocks wait this long for the player to move to come back.
const OUTAGE_GRACE: Millis = Millis::seconds(60);
const WAIT_AFTER_REFUSED_REMATCH: Millis = Millis::seconds(60);

pub struct Owner<'a> {
    club: &'a Club,
    post: &'a mut Post,
    lease: &'a Lease,
    /// What is stored.
    record: Record,
    game: Game,
    thought: Option<Thought>,
    /// When the clocks restart at the latest, if they had been running.
    outage_ends: Option<Timestamp>,
    rematch_offer: Option<Side>,
    next_rematch_offer: BySide<Timestamp>,
    /// A save has failed, and may yet have gone through. Only the stored game can say.
    in_doubt: bool,
}

impl<'a> Owner<'a> {
    /// The clocks go back to the last stored move, so that nobody pays for an outage.
    pub fn take_up(club: &'a Club, post: &'a mut Post, lease: &'a Lease, record: Record) -> Result<Owner<'a>, Error> {
        let now = time::steady();
        let mut game = Game::new(record.info.rules.clone(), record.progress.clone(), now).map_err(damaged)?;
        let interrupted = game.ending().is_none() && game.rules().time_control.is_some() && record.revision > 0;
        game.set_hold(Hold::Outage, interrupted, now);
        Side::BOTH.into_iter().for_each(|side| game.set_absent(side, true, now));
        Ok(Owner {
            club,
            post,
            lease,
            record,
            game,
            thought: None,
            outage_ends: interrupted.then_some(now + OUTAGE_GRACE),
            rematch_offer: None,
            next_rematch_offer: BySide::default(),
            in_doubt: false,
        })
    }

    /// Succeeds when the game is over and its last visitor has left.
    pub async fn run(mut self) -> Result<(), Error> {
        if self.record.revision == 0 {
            self.tell_players(Notice::GameStarted(self.post.id));
        }
        self.publish();
        self.post.presence.mark_changed();
        let mut stalls = time::stalls();
        while !self.in_doubt {
            self.think();
            let deadline = self.outage_ends.or(self.game.deadline());
            tokio::select! {
                request = self.post.requests.recv() => {
                    let Some(Request { command, reply }) = request else { return Ok(()) };
                    reply.send(self.obey(command).await).ok();
                }
                Some((side, answer)) = engine_answer(&mut self.thought, &self.game) => {
                    self.excuse_the_engines_wait();
                    self.thought = None;
                    if let Some(action) = answer {
                        self.obey(Command::Act(side, action)).await.or_else(unless_refused)?;
                    }
                }
                Ok(()) = self.post.presence.changed() => self.on_presence().await?,
                () = time::sleep_until(deadline) => self.on_deadline().await?,
                // The clocks stood still, but those on the players' screens did not.
                Ok(()) = stalls.changed(), if self.game.ending().is_none() => self.publish(),
            }
        }
        Err(Error::Busy)
    }

    async fn obey(&mut self, command: Command) -> Result<(), Error> {
        match command {
            Command::Act(side, action) => {
                if self.outage_ends.is_some() && side == self.awaited() {
                    self.end_outage().await?;
                }
                self.change(|game, now| Ok(game.act(side, action, now)?)).await?;
                match action {
                    // It came too late and lost on time, so it must not be acknowledged.
                    Action::Move { ply, .. } if self.game.line().ply() == ply => Err(Refusal::GameOver.into()),
                    _ => Ok(()),
                }
            }
            Command::Rematch { side, wanted } => self.rematch(side, wanted).await,
            Command::Direct(directive) => self.direct(directive).await,
        }
    }

    async fn direct(&mut self, directive: Directive) -> Result<(), Error> {
        self.change(|game, now| {
            match directive {
                Directive::Shown(ply) if ply == game.line().ply() => game.set_hold(Hold::RobotMoving, false, now),
                Directive::Fault(faulty) if game.rules().on_board => game.set_hold(Hold::BoardFault, faulty, now),
                // A takeback or the move to the screen has overtaken it.
                Directive::Shown(_) | Directive::Fault(_) => {}
                Directive::LeaveBoard => game.leave_board(now),
                Directive::Excuse(side, lost) if side == game.line().turn() => game.excuse(lost, now),
                Directive::Excuse(..) => {}
                Directive::AgreeDraw => game.agree_draw(now)?,
                Directive::AgreeTakeback => game.agree_takeback(now)?,
                Directive::CallOff => game.call_off(now),
                Directive::Void => game.void(),
                #[cfg(test)]
                Directive::Panic => panic!("expected by the test"),
            }
            Ok(())
        })
        .await
    }

    async fn on_deadline(&mut self) -> Result<(), Error> {
        if self.outage_ends.is_some() {
            return self.end_outage().await;
        }
        self.change(|game, now| {
            game.tick(now);
            Ok(())
        })
        .await
    }

    /// Whose return ends an outage. The engine is always there, so on its turn the game waits for its opponent.
    fn awaited(&self) -> Side {
        let mover = self.game.line().turn();
        if self.game.rules().engines[mover] { !mover } else { mover }
    }

    async fn on_presence(&mut self) -> Result<(), Error> {
        let connections = self.post.presence.borrow().players;
        if self.outage_ends.is_some() && connections[self.awaited()] > 0 {
            self.end_outage().await?;
        }
        let (now, claim) = (time::steady(), self.game.claim(time::steady()).is_some());
        for side in Side::BOTH {
            self.game.set_absent(side, connections[side] == 0, now);
        }
        if claim != self.game.claim(now).is_some() {
            self.publish();
        }
        Ok(())
    }

    async fn end_outage(&mut self) -> Result<(), Error> {
        self.change(|game, now| {
            game.set_hold(Hold::Outage, false, now);
            Ok(())
        })
        .await
    }

    fn think(&mut self) {
        let playable = self.game.ending().is_none() && self.game.hold().is_none();
        match self.record.engine_level(self.game.line().turn()).filter(|_| playable) {
            Some(level) => {
                // The search counts against the engine's opponent, so that many games slow only their own player's.
                let source = self.record.users[!self.game.line().turn()].map_or(Source::Site, Source::Member);
                self.thought.get_or_insert_with(|| Thought::begin(self.club.clone(), source, &self.game, level));
            }
            None => self.thought = None,
        }
    }

    fn excuse_the_engines_wait(&mut self) {
        if let Some(thought) = &mut self.thought {
            self.game.excuse(thought.take_wait(), time::steady());
        }
    }

    /// Works on a copy, so that a refusal or a failed save leaves the game as it was.
    async fn change(&mut self, edit: impl FnOnce(&mut Game, Timestamp) -> Result<(), Error>) -> Result<(), Error> {
        self.excuse_the_engines_wait();
        let (mut game, edited_at) = (self.game.clone(), time::steady());
        edit(&mut game, edited_at)?;
        let guard = Guard::of(game.rules(), game.line()).filter(|_| game.ending().is_none());
        let mut record = Record { progress: game.progress(), guard, ..self.record.clone() };
        record.info.rules.clone_from(game.rules());
        // A hold alone is not stored: after an outage the clocks go back to the last move.
        let (old, new) = (&self.record.progress, &record.progress);
        let ends_now = old.ending.is_none() && new.ending.is_some();
        if (&new.moves, new.paused, new.ending) != (&old.moves, old.paused, old.ending)
            || record.info != self.record.info
        {
            self.thought = None;
            let settlement = settlement(&record).filter(|_| ends_now);
            self.save(record, settlement).await?;
            // Nobody has heard of the change yet, so the wait for the database is not the next player's time.
            let now = time::steady();
            game.excuse(now - edited_at, now);
        }
        self.game = game;
        self.publish();
        if ends_now {
            self.tell_players(Notice::GameFinished(self.post.id));
        }
        Ok(())
    }

    async fn rematch(&mut self, side: Side, wanted: bool) -> Result<(), Error> {
        if self.game.ending().is_none() {
            return Err(Error::invalid("The game is not over yet."));
        }
        if self.record.info.venue.is_some() {
            return Err(Error::invalid("To play on the board again, join its queue."));
        }
        let now = time::steady();
        if !wanted {
            let offerer = self.rematch_offer.take().ok_or(Refusal::NoOffer)?;
            self.next_rematch_offer[offerer] = now + WAIT_AFTER_REFUSED_REMATCH;
        } else if self.record.rematch.is_some() {
            return Ok(());
        } else if self.rematch_offer == Some(!side) || self.game.rules().engines[!side] {
            let rematch = Some(self.club.start_rematch(&self.record, side).await?);
            self.save(Record { rematch, ..self.record.clone() }, None).await?;
            self.rematch_offer = None;
        } else if now < self.next_rematch_offer[side] {
            return Err(Refusal::OfferTooSoon.into());
        } else {
            self.rematch_offer = Some(side);
        }
        self.publish();
        Ok(())
    }

    async fn save(&mut self, record: Record, settlement: Option<Settlement>) -> Result<(), Error> {
        let saved = self.club.0.games.writer.save(record, settlement, self.lease.clone()).await;
        self.record = saved.inspect_err(|_| self.in_doubt = true)?;
        Ok(())
    }

    fn publish(&mut self) {
        self.excuse_the_engines_wait();
        let mut view = view(&self.record, &self.game, time::steady());
        view.status.rematch_offer = self.rematch_offer;
        self.post.publish(view, Role::Owner);
        if !self.game.is_held_for(Hold::Outage) {
            self.outage_ends = None;
        }
    }

    fn tell_players(&self, notice: Notice) {
        self.club.notify([self.record.users.white, self.record.users.black], notice);
    }
}

/// The engine's move can come just after its flag has fallen.
fn unless_refused(error: Error) -> Result<(), Error> {
    if matches!(error, Error::Refused(_)) { Ok(()) } else { Err(error) }
}

async fn engine_answer(thought: &mut Option<Thought>, game: &Game) -> Option<(Side, Option<Action>)> {
    Some((game.line().turn(), thought.as_mut()?.answer().await))
}

fn settlement(record: &Record) -> Option<Settlement> {
    let (rules, ending) = (&record.info.rules, record.progress.ending?);
    let contender = |side| match record.users[side] {
        Some(user) => Some(Contender::Member(user)),
        None => record.info.players[side].rating.map(|shown| Contender::Fixed(shown.rating)),
    };
    let counts = rules.rated && ending.result.score(Side::White).is_some();
    counts.then_some(Settlement {
        game: record.info.id,
        speed: rules.time_control?.speed(),
        contenders: BySide { white: contender(Side::White)?, black: contender(Side::Black)? },
        result: ending.result,
    })
}

fn view(record: &Record, game: &Game, now: Timestamp) -> GameView {
    GameView {
        info: record.info.clone(),
        moves: game.moves().to_vec(),
        status: GameStatus {
            version: 0,
            clock: game.clock_reading(now),
            offers: game.offers(),
            hold: game.hold(),
            ending: game.ending(),
            rating_changes: record.rating_changes,
            claim: game.claim(now),
            rematch_offer: None,
            rematch: record.rematch,
        },
    }
}
