//! The one task that runs a board. After anything happens it works out afresh what the board should do next.

use std::sync::Arc;
use std::time::Duration;

use kempelen_game::boards::{BoardView, Camera, SeatView, TableView};
use kempelen_game::bridge::{BridgeMessage, ServerMessage, TopView};
use kempelen_game::{BoardId, GameId, Line, Millis, Ply, Timestamp};
use tokio::sync::{mpsc, watch};
use tokio::time::MissedTickBehavior;

use super::Boards;
use super::bridge::{Bridge, Hands};
use super::dismissals::Dismissals;
use super::following::Following;
use super::messages::{BridgeEvent, CameraUsers, Command, Motion, Snapshot};
use super::record::{BoardRecord, QueueEntry};
use super::replay::Replay;
use crate::actors::{Actor, Mailbox, Request};
use crate::cluster::{self, Lease};
use crate::store::Transaction;
use crate::{Error, time};

/// Every limit that a board watches is counted in seconds or more.
const TICK: Duration = Duration::from_secs(1);
/// How long a finished game stays on the board for its watchers, unless someone is waiting.
const LINGER: Millis = Millis::seconds(20);

pub struct BoardActor {
    pub boards: Arc<Boards>,
    pub id: BoardId,
    pub bridge_events: mpsc::Receiver<BridgeEvent>,
    pub camera_users: watch::Receiver<CameraUsers>,
}

impl Actor for BoardActor {
    const KIND: &'static str = "board";
    type Id = BoardId;
    type Command = Command;
    /// The game, if the request began one.
    type Reply = Option<GameId>;
    type State = Snapshot;
    type Update = Snapshot;
    type Audience = u32;

    async fn run(&mut self, mailbox: &mut Mailbox<BoardActor>, lease: &Lease) -> Result<(), Error> {
        let board = RunningBoard::take_up(self, mailbox.state().motion.clone(), lease.clone()).await?;
        board.run(mailbox, &mut self.bridge_events).await
    }

    fn next_state(old: &Snapshot, new: Snapshot, _is_first: bool) -> Option<Snapshot> {
        let (same_view, same_motion) = (old.view == new.view, old.motion.serial == new.motion.serial);
        (!same_view || !same_motion).then(|| Snapshot {
            view: if same_view { old.view.clone() } else { new.view },
            motion: if same_motion { old.motion.clone() } else { new.motion },
        })
    }

    fn update_to(snapshot: &Snapshot) -> Snapshot {
        snapshot.clone()
    }

    fn stalled(Snapshot { view, motion }: &Snapshot) -> Snapshot {
        let camera = view.camera.trouble().map_or(Camera::Disconnected, |_| view.camera);
        let view = BoardView { condition: Bridge::default().condition(false), camera, ..BoardView::clone(view) };
        Snapshot { view: Arc::new(view), motion: motion.clone() }
    }
}

pub(super) enum Activity {
    /// The pieces are at the start, or on their way there.
    Free,
    /// Also after the game has ended or gone on screen, until the pieces are reset.
    Game(Following),
    Replay(Replay),
    /// The pieces stand as a game or a replay has left them, and nothing is asked of the bridge.
    Left,
}

pub(super) struct RunningBoard {
    pub boards: Arc<Boards>,
    pub record: BoardRecord,
    pub bridge: Bridge,
    pub activity: Activity,
    pub queue: Vec<QueueEntry>,
    /// The entry whose turn it is, and when that lapses.
    pub call: Option<(i64, Timestamp)>,
    pub last_game: Option<GameId>,
    /// The seated person has allowed the next reset.
    pub go_ahead: bool,
    pub seat_used_at: Timestamp,
    pub seat_is_busy: bool,
    pub dismissals: Dismissals,
    /// Someone in the seat, the queue or the list of those invited may have been suspended or deleted.
    pub members_in_doubt: bool,
    pub camera_users: watch::Receiver<CameraUsers>,
    go_ahead_wanted: bool,
    lease: Lease,
    motion: Arc<Motion>,
}

impl RunningBoard {
    async fn take_up(actor: &BoardActor, motion: Arc<Motion>, lease: Lease) -> Result<RunningBoard, Error> {
        let boards = actor.boards.clone();
        let record = BoardRecord::load(boards.db(), actor.id).await?;
        let mut bridge = Bridge::default();
        let activity = match record.game {
            Some(game) => {
                let game = Following::new(boards.games.live(game).await?);
                if game.is_on_board() { Activity::Game(game) } else { Activity::Left }
            }
            None if record.shows_replay => Activity::Left,
            None => {
                bridge.show(&Line::default(), Ply(0), Hands::default());
                Activity::Free
            }
        };
        Ok(RunningBoard {
            queue: record.queue(boards.db()).await?,
            last_game: record.last_game(boards.db()).await?,
            record,
            bridge,
            activity,
            call: None,
            go_ahead: false,
            seat_used_at: time::steady(),
            seat_is_busy: false,
            dismissals: Dismissals::default(),
            members_in_doubt: true,
            camera_users: actor.camera_users.clone(),
            go_ahead_wanted: false,
            lease,
            motion,
            boards,
        })
    }

    /// Runs until the board is retired.
    async fn run(
        mut self,
        mailbox: &mut Mailbox<BoardActor>,
        bridge_events: &mut mpsc::Receiver<BridgeEvent>,
    ) -> Result<(), Error> {
        let mut access_changes = self.boards.accounts.access_changes();
        let mut tick = tokio::time::interval(TICK);
        tick.set_missed_tick_behavior(MissedTickBehavior::Delay);
        self.publish(mailbox);
        loop {
            let mut answer = None;
            tokio::select! {
                // What the bridge has said goes before a request that may follow from it.
                biased;
                () = mailbox.retired.cancelled() => break,
                change = access_changes.recv() => self.note_access_change(change.ok().flatten()),
                Some(event) = bridge_events.recv() => self.on_bridge_event(event).await,
                Some(Request { command, reply }) = mailbox.requests.recv() => answer = Some((self.obey(command).await, reply)),
                () = self.activity.changed() => {}
                Ok(()) = self.camera_users.changed() => {}
                _ = tick.tick() => {}
            }
            if let Err(error) = self.advance().await {
                tracing::error!(board = self.record.name, ?error, "could not carry on");
            }
            self.bridge.demand(self.demand());
            self.publish(mailbox);
            // The answer comes last, so that whoever asked finds its effect in the view.
            if let Some((outcome, reply)) = answer {
                reply.send(outcome);
            }
        }
        self.retire().await
    }

    fn publish(&self, mailbox: &Mailbox<BoardActor>) {
        let view = BoardView { viewers: *mailbox.audience.borrow(), ..self.view() };
        mailbox.publish(Snapshot { view: Arc::new(view), motion: self.motion.clone() });
    }

    async fn obey(&mut self, Command(credential, request): Command) -> Result<Option<GameId>, Error> {
        let member = self.boards.accounts.holder(credential).await?.ok_or(Error::NotLoggedIn)?;
        self.serve(&member, request).await
    }

    async fn on_bridge_event(&mut self, event: BridgeEvent) {
        match event {
            BridgeEvent::Connected(id, outbox) => {
                self.bridge.connect(id, outbox);
                self.greet();
            }
            BridgeEvent::Message(id, message) if self.bridge.is_from(id) => self.hear(message).await,
            BridgeEvent::Message(..) | BridgeEvent::Closed => {}
        }
    }

    async fn hear(&mut self, message: BridgeMessage) {
        match message {
            BridgeMessage::Hello { layout, equipment, .. } => {
                self.bridge.equipment = equipment;
                if equipment.sight {
                    self.bridge.send(ServerMessage::Grid { grid: self.record.grid });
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
            BridgeMessage::State { state } => self.bridge.on_state(state),
            BridgeMessage::Outage { lasted } => self.bridge.on_outage(lasted),
            BridgeMessage::Camera { state } => self.bridge.on_camera(state),
            BridgeMessage::Shown { id } => self.bridge.on_shown(id),
            BridgeMessage::Sensed { id, sensed } => self.bridge.on_sensed(id, sensed),
            BridgeMessage::Grid { grid } => self.bridge.grid = grid,
            BridgeMessage::Typed { text } => {
                if let Err(error) = self.read_typed(&text).await {
                    self.bridge.say(error.to_string());
                }
            }
        }
    }

    fn move_table(&mut self, change: impl FnOnce(&mut Motion)) {
        let motion = Arc::make_mut(&mut self.motion);
        (motion.serial, motion.leg) = (motion.serial + 1, None);
        change(motion);
    }

    async fn advance(&mut self) -> Result<(), Error> {
        let now = time::steady();
        self.bridge.check(now);
        self.follow_stored_game().await?;
        self.free_forgotten_seat(now).await?;
        self.dismiss_former_members().await?;

        let is_seated = self.record.seat.is_some();
        let (is_done, replay_waits) = match &mut self.activity {
            Activity::Free => (false, false),
            Activity::Game(game) => (game.keep_up(&mut self.bridge, &self.record, now).await?, false),
            Activity::Replay(replay) => {
                let may_move = replay.is_allowed || !is_seated;
                (replay.keep_up(&mut self.bridge, may_move, now), !may_move && replay.has_moves_left())
            }
            Activity::Left => (true, false),
        };
        // With no game to give the time back to, it must not be kept for the next.
        self.bridge.take_unnoticed();

        let wanted = replay_waits || (is_done && is_seated && !self.go_ahead);
        if wanted && !self.go_ahead_wanted {
            self.bridge.say(match (replay_waits, self.bridge.equipment.robot) {
                (true, _) => "Type go when your hands are clear, and the robot will replay a game.",
                (_, true) => "Type go when your hands are clear, and the robot will set the pieces up.",
                (_, false) => "Set the pieces up for the next game, then type go.",
            });
        }
        self.go_ahead_wanted = wanted;
        let has_lingered = |since| is_seated || !self.queue.is_empty() || now - since >= LINGER;
        let is_due = matches!(self.activity, Activity::Left) || self.bridge.shown_at().is_some_and(has_lingered);
        if is_done && !wanted && is_due {
            self.reset().await?;
        }
        self.call_next(now).await
    }

    async fn reset(&mut self) -> Result<(), Error> {
        self.save(BoardRecord { game: None, shows_replay: false, ..self.record.clone() }).await?;
        (self.activity, self.go_ahead) = (Activity::Free, false);
        self.bridge.show(&Line::default(), Ply(0), Hands::default());
        Ok(())
    }

    async fn retire(&mut self) -> Result<(), Error> {
        self.follow_stored_game().await?;
        self.release_game().await?;
        self.drop_entries(None, |_| true).await?;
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
        let mut transaction = self.boards.store.begin_write().await?;
        if cluster::holds_all(&mut transaction, &[&self.lease]).await? { Ok(transaction) } else { Err(Error::Busy) }
    }

    /// The game that is being played on the board now.
    pub fn playing(&self) -> Option<&Following> {
        match &self.activity {
            Activity::Game(game) => Some(game).filter(|game| game.is_on_board()),
            _ => None,
        }
    }

    /// Takes the game that is being played off the board.
    pub async fn release_game(&mut self) -> Result<(), Error> {
        match &mut self.activity {
            Activity::Game(game) if game.is_on_board() => game.release().await,
            _ => Ok(()),
        }
    }

    fn view(&self) -> BoardView {
        BoardView {
            condition: self.bridge.condition(matches!(self.activity, Activity::Free)),
            is_open: self.is_open(),
            seat: self.record.seat.as_ref().map(|seat| SeatView {
                person: seat.person.identity(),
                handling: seat.handling,
                go_ahead_wanted: self.go_ahead_wanted,
                is_busy: self.seat_is_busy,
            }),
            game: self.last_game,
            is_playing: self.playing().is_some(),
            replay: match &self.activity {
                Activity::Replay(replay) => Some(replay.view(self.go_ahead_wanted)),
                _ => None,
            },
            queue: self.waiting(),
            dismissed: self.dismissals.view(),
            camera: self.camera(),
            senses: self.bridge.senses(self.playing().is_some_and(Following::is_shared)),
            ..self.record.view(&self.bridge)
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
