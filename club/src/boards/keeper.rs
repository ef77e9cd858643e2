//! The one task that runs a board. After anything happens it works out afresh what the board should do next.

use std::time::Duration;

use kempelen_game::boards::{BoardView, SeatView, TableView};
use kempelen_game::bridge::{BridgeMessage, ServerMessage, TopView};
use kempelen_game::view::GameId;
use kempelen_game::{Line, Millis, Ply, Timestamp};
use tokio::sync::watch;
use tokio::time::MissedTickBehavior;

use super::camera::CameraUsers;
use super::following::Following;
use super::handle::{Motion, Order, Role};
use super::link::{Hands, Link};
use super::post::Post;
use super::record::{BoardRecord, QueueEntry};
use super::replay::Replay;
use crate::cluster::{self, Lease};
use crate::store::Transaction;
use crate::{Club, Error, time};

/// Every limit that a keeper watches is counted in seconds or more.
const TICK: Duration = Duration::from_secs(1);
/// How long a finished game stays on the board for its watchers, unless someone is waiting.
const LINGER: Millis = Millis::seconds(20);

pub(super) enum Activity {
    /// The pieces are at the start, or on their way there.
    Free,
    /// Also after the game has ended or gone on screen, until the pieces are reset.
    Game(Following),
    Replay(Replay),
}

pub(super) struct Keeper {
    pub club: Club,
    pub record: BoardRecord,
    pub link: Link,
    pub activity: Activity,
    pub queue: Vec<QueueEntry>,
    /// The entry whose turn it is, and when that lapses.
    pub call: Option<(i64, Timestamp)>,
    pub last_game: Option<GameId>,
    /// The seated person has allowed the next reset.
    pub go_ahead: bool,
    pub seat_used_at: Timestamp,
    /// Someone in the seat or the queue may have been suspended or deleted.
    pub members_in_doubt: bool,
    pub camera_users: watch::Receiver<CameraUsers>,
    go_ahead_wanted: bool,
    lease: Lease,
    motion: watch::Sender<Motion>,
    viewers: watch::Receiver<u32>,
}

impl Keeper {
    pub async fn take_up(club: &Club, post: &Post, lease: Lease) -> Result<Keeper, Error> {
        let record = BoardRecord::load(club.db(), post.id).await?;
        let mut link = Link::default();
        let activity = match record.game {
            Some(game) => Activity::Game(Following::new(club.live_game(game).await?)),
            None => {
                link.show(&Line::default(), Ply(0), Hands::default());
                Activity::Free
            }
        };
        Ok(Keeper {
            club: club.clone(),
            queue: record.queue(club.db()).await?,
            last_game: record.last_game(club.db()).await?,
            record,
            link,
            activity,
            call: None,
            go_ahead: false,
            seat_used_at: time::steady(),
            members_in_doubt: true,
            camera_users: post.camera_users.clone(),
            go_ahead_wanted: false,
            lease,
            motion: post.motion.clone(),
            viewers: post.viewers.clone(),
        })
    }

    /// Runs until the board is retired.
    pub async fn run(mut self, post: &mut Post) {
        post.publish(self.view());
        post.role.send_replace(Role::Keeper);
        let mut access_changes = self.club.0.accounts.changes();
        let mut tick = tokio::time::interval(TICK);
        tick.set_missed_tick_behavior(MissedTickBehavior::Delay);
        loop {
            let answered = tokio::select! {
                Some(order) = post.orders.recv() => self.obey(order).await,
                () = self.activity.changed() => None,
                Ok(()) = self.camera_users.changed() => None,
                change = access_changes.recv() => {
                    self.note_access_change(change.ok().flatten());
                    None
                }
                _ = tick.tick() => None,
                () = post.retired.cancelled() => break,
            };
            if let Err(error) = self.advance().await {
                tracing::error!(board = self.record.name, ?error, "could not carry on");
            }
            self.link.demand(self.demand());
            post.publish(self.view());
            // The answer comes last, so that whoever asked finds its effect in the view.
            if let Some(answer) = answered {
                answer();
            }
        }
        if let Err(error) = self.retire().await {
            tracing::error!(board = self.record.name, ?error, "could not clear the board");
        }
    }

    async fn obey(&mut self, order: Order) -> Option<Box<dyn FnOnce() + Send>> {
        match order {
            Order::Connect(id, outbox) => {
                self.link.connect(id, outbox);
                self.greet();
            }
            Order::Bridge(id, message) if self.link.is_from(id) => self.hear(message).await,
            Order::Bridge(..) | Order::Check => {}
            Order::Request(member, request, reply) => {
                let outcome = self.serve(&member, request).await;
                return Some(Box::new(move || drop(reply.send(outcome))));
            }
        }
        None
    }

    async fn hear(&mut self, message: BridgeMessage) {
        match message {
            BridgeMessage::Hello { layout, equipment, .. } => {
                self.link.equipment = equipment;
                if equipment.sight {
                    self.link.send(ServerMessage::Grid { grid: self.record.grid });
                }
                self.move_table(|motion| motion.table = Some(TableView { layout, top: TopView::default() }));
            }
            BridgeMessage::View(top) => {
                self.move_table(|motion| motion.table.iter_mut().for_each(|table| table.top = top.clone()))
            }
            BridgeMessage::Leg(leg) => self.move_table(|motion| {
                motion.table.iter_mut().for_each(|table| table.top.apply(&leg));
                motion.leg = Some(leg);
            }),
            BridgeMessage::State { state } => self.link.on_state(state),
            BridgeMessage::Camera { state } => self.link.on_camera(state),
            BridgeMessage::Shown { id } => self.link.on_shown(id),
            BridgeMessage::Sensed { id, sensed } => self.link.on_sensed(id, sensed),
            BridgeMessage::Grid { grid } => self.link.grid = grid,
            BridgeMessage::Typed { text } => {
                if let Err(error) = self.read_typed(&text).await {
                    self.link.say(error.to_string());
                }
            }
        }
    }

    fn move_table(&self, change: impl FnOnce(&mut Motion)) {
        self.motion.send_modify(|motion| {
            (motion.serial, motion.leg) = (motion.serial + 1, None);
            change(motion);
        });
    }

    async fn advance(&mut self) -> Result<(), Error> {
        let now = time::steady();
        self.link.check(now);
        let is_done = match &mut self.activity {
            Activity::Free => false,
            Activity::Game(game) => game.keep_up(&mut self.link, &self.record, now).await?,
            Activity::Replay(replay) => replay.keep_up(&mut self.link, now),
        };
        self.free_forgotten_seat(now).await?;
        self.dismiss_former_members().await?;

        let is_seated = self.record.seat.is_some();
        let wanted = is_done && is_seated && !self.go_ahead;
        if wanted && !self.go_ahead_wanted {
            self.link.say(if self.link.equipment.robot {
                "Type go when your hands are clear, and the robot will set the pieces up."
            } else {
                "Set the pieces up for the next game, then type go."
            });
        }
        self.go_ahead_wanted = wanted;
        let has_lingered = |since| is_seated || !self.queue.is_empty() || now - since >= LINGER;
        if is_done && !wanted && self.link.shown_at().is_some_and(has_lingered) {
            self.reset().await?;
        }
        self.call_next(now).await
    }

    async fn reset(&mut self) -> Result<(), Error> {
        self.save(BoardRecord { game: None, ..self.record.clone() }).await?;
        (self.activity, self.go_ahead) = (Activity::Free, false);
        self.link.show(&Line::default(), Ply(0), Hands::default());
        Ok(())
    }

    async fn retire(&mut self) -> Result<(), Error> {
        if let Some(game) = self.playing() {
            game.release().await?;
        }
        self.drop_entries(|_| true).await?;
        self.save(BoardRecord { game: None, seat: None, ..self.record.clone() }).await
    }

    pub async fn save(&mut self, record: BoardRecord) -> Result<(), Error> {
        let mut transaction = self.begin_write().await?;
        record.update(&mut transaction).await?;
        transaction.commit().await?;
        self.record = record;
        Ok(())
    }

    /// Fails if the board has passed to another server.
    pub async fn begin_write(&self) -> Result<Transaction, Error> {
        let mut transaction = self.club.0.store.begin_write().await?;
        let lost = cluster::find_lost(&mut transaction, &[&self.lease]).await?;
        if lost.is_none() { Ok(transaction) } else { Err(Error::Busy) }
    }

    /// The game that is being played on the board now.
    pub fn playing(&self) -> Option<&Following> {
        match &self.activity {
            Activity::Game(game) => Some(game).filter(|game| game.is_on_board()),
            _ => None,
        }
    }

    fn view(&self) -> BoardView {
        BoardView {
            condition: self.link.condition(matches!(self.activity, Activity::Free)),
            is_open: self.is_open(),
            seat: self.record.seat.as_ref().map(|seat| SeatView {
                person: seat.person.identity(),
                handling: seat.handling,
                go_ahead_wanted: self.go_ahead_wanted,
            }),
            game: self.last_game,
            is_playing: self.playing().is_some(),
            replay: match &self.activity {
                Activity::Replay(replay) => Some(replay.view()),
                _ => None,
            },
            queue: self.waiting(),
            viewers: *self.viewers.borrow(),
            camera: self.camera(),
            senses: self.link.senses(self.playing().is_some_and(Following::is_shared)),
            ..self.record.view(&self.link)
        }
    }
}

impl Activity {
    async fn changed(&mut self) {
        match self {
            Activity::Game(game) => game.changed().await,
            _ => std::future::pending().await,
        }
    }
}
