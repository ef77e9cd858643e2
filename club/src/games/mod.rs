//! Games, live and finished.

mod actor;
mod creation;
mod engine;
mod guard;
mod history;
mod messages;
mod pgn;
mod record;
mod slow;
mod subscription;
pub(crate) mod terms;
#[cfg(test)]
mod tests;
mod writer;

use std::collections::HashMap;
use std::sync::{Arc, Mutex, MutexGuard, OnceLock, PoisonError, Weak};

use futures_util::{StreamExt, TryStreamExt, stream};
use kempelen_game::view::GameView;
use kempelen_game::{Action, BoardId, BySide, GameId, Millis, Side, UserId};
use serde::{Deserialize, Serialize};
use sqlx::AnyPool;

use self::actor::GameActor;
pub(crate) use self::creation::{Entrant, Origin, new_game_id, require_room_for_a_game, side_or_lot};
pub(crate) use self::engine::{EvaluationCache, replay as replay_for_engine};
pub(crate) use self::history::count_unfinished;
pub use self::history::{GameCursor, GameFilter, StoredGame};
pub(crate) use self::messages::{Command, Snapshot};
pub(crate) use self::record::OPENING;
use self::record::{HIDDEN, REVEALED, side_of};
pub(crate) use self::slow::holiday_end;
pub use self::subscription::Subscription;
use self::writer::Writer;
use crate::accounts::{Accounts, Hidden, MEMBER_DELETED};
use crate::actors::{self, Actor, Handle, Location};
use crate::cluster::{Cluster, ClusterEvent, EventsMissed, LeaseKey, NodeConnection};
use crate::engines::Engines;
use crate::limits::{Rate, RateLimit};
use crate::notices::Notices;
use crate::outbox::{Outbox, Runs, Topic};
use crate::platform::Platform;
use crate::pools::Pool;
use crate::store::{Download, MemberColumn, OnDeletion, Store, Transaction};
use crate::tasks::Tasks;
use crate::timers::{Timer, Timers};
use crate::{Error, Forbidden, Member, Resource, time};

pub(crate) const GAME_CREATED: Topic<GameId> = Topic::new("game created");
/// The game has ended, or its result has been voided.
pub(crate) const GAME_ENDED: Topic<GameId> = Topic::new("game ended");
/// The name of its mystery opponent has been told.
pub(crate) const ENGINE_REVEALED: Topic<GameId> = Topic::new("engine revealed");
/// A game with days for each move has begun, or has been saved.
pub(crate) const SLOW_GAME_CHANGED: Topic<GameId> = Topic::new("slow game changed");

/// Runs out when the game has waited long enough for a player.
const PATIENCE: Timer = Timer("game");
/// A game whose timer is further off than this can do without an actor until someone comes to it.
const IDLE_WAIT: Millis = Millis::minutes(60);
/// As many as the database has connections.
const RESUMED_AT_ONCE: usize = 8;

const KEPT: OnDeletion = OnDeletion::Keep("the game is the opponent's too");
pub(crate) const MEMBER_COLUMNS: &[MemberColumn] = &[
    MemberColumn::new("games", "white_user", KEPT, Download::Key("games")),
    MemberColumn::new("games", "black_user", KEPT, Download::Key("games")),
];

pub(crate) type LiveGame = Arc<Handle<GameActor>>;

pub struct Games {
    store: Store,
    tasks: Tasks,
    cluster: Arc<Cluster>,
    outbox: Arc<Outbox>,
    timers: Arc<Timers>,
    accounts: Arc<Accounts>,
    notices: Arc<Notices>,
    /// The games in progress whose actors run here, and any that someone here looks at.
    loaded: Mutex<HashMap<GameId, Weak<Handle<GameActor>>>>,
    writer: Writer,
    engines: Arc<Engines>,
    searches: Pool<engine::EngineState>,
    draw_offers: Pool<engine::EngineState>,
    evaluations: OnceLock<Weak<dyn EvaluationCache>>,
    new_games: RateLimit<UserId>,
}

/// The member's name, or an opponent's, is no longer the one that their loaded games show.
#[derive(Serialize, Deserialize)]
struct PlayerRenamed(UserId);

impl ClusterEvent for PlayerRenamed {
    const NAME: &'static str = "player renamed";
}

impl Games {
    pub(crate) fn new(
        platform: &Platform,
        accounts: &Arc<Accounts>,
        notices: &Arc<Notices>,
        engines: &Arc<Engines>,
    ) -> Arc<Games> {
        let Platform { store, tasks, cluster, outbox, timers } = platform;
        let games = Arc::new(Games {
            store: store.clone(),
            tasks: tasks.clone(),
            cluster: cluster.clone(),
            outbox: outbox.clone(),
            timers: timers.clone(),
            accounts: accounts.clone(),
            notices: notices.clone(),
            loaded: Mutex::default(),
            writer: Writer::spawn(platform),
            engines: engines.clone(),
            searches: engine::pool(),
            draw_offers: engine::pool(),
            evaluations: OnceLock::new(),
            new_games: RateLimit::new(Resource::NewGames, Rate::one_in(5, 20)),
        });
        outbox.subscribe(GAME_CREATED, "start game", Runs::InServer, &games, Games::resume);
        outbox.subscribe(MEMBER_DELETED, "rename players", Runs::InServer, &games, |games, users| async move {
            users.into_iter().for_each(|user| games.cluster.announce(PlayerRenamed(user)));
            Ok(())
        });
        outbox.subscribe(ENGINE_REVEALED, "name engine", Runs::InServer, &games, Games::rename_engines);
        timers.on_due(PATIENCE, &games, |games, id| games.resume(id.parse().into_iter().collect()));
        cluster.on_event(&games, |games, PlayerRenamed(user)| games.reload_players(Some(user)));
        cluster.on_event(&games, |games, EventsMissed| games.reload_players(None));
        cluster.on_call(GameActor::KIND, &games, async |games: Arc<Games>, mut connection: NodeConnection| {
            actors::serve_proxy(games.live(connection.expect().await?).await?, connection).await
        });
        games
    }

    pub(crate) async fn start(self: &Arc<Self>) -> Result<(), Error> {
        self.renew_guards().await?;
        self.cluster.on_membership_change(self, Games::resume_unattended);
        if self.cluster.has_joined() { Ok(()) } else { self.clone().resume_unattended().await }
    }

    /// The game as it stands, and the side that the viewer plays in it.
    pub async fn view(
        self: &Arc<Self>,
        id: GameId,
        viewer: Option<&Member>,
    ) -> Result<(GameView, Option<Side>), Error> {
        let (mut game, users) = self.unmasked_view(id).await?;
        let side = side_of(users, viewer);
        self.hidden_from(viewer, side).await?.mask_game(&mut game.info);
        Ok((game, side))
    }

    async fn unmasked_view(self: &Arc<Self>, id: GameId) -> Result<(GameView, BySide<Option<UserId>>), Error> {
        // A finished game's page is not worth a lease.
        if self.cluster.has_joined() && self.find(id).is_none() {
            let StoredGame(record) = self.stored(id).await?;
            if record.progress.ending.is_some() {
                return Ok((record.view(), record.users));
            }
        }
        let snapshot = self.live(id).await?.state();
        Ok((snapshot.view(), snapshot.users))
    }

    /// A player knows whom they play.
    async fn hidden_from(&self, viewer: Option<&Member>, own_side: Option<Side>) -> Result<Hidden, Error> {
        if own_side.is_some() { Ok(Hidden::default()) } else { self.accounts.hidden_from(viewer).await }
    }

    /// Joins a game: as a player if the member is one, and otherwise to watch.
    pub async fn subscribe(self: &Arc<Self>, id: GameId, member: Option<&Member>) -> Result<Subscription, Error> {
        let live = self.live(id).await?;
        let side = side_of(live.state().users, member);
        Ok(Subscription::new(live, side, self.hidden_from(member, side).await?))
    }

    /// Acts for a player who need not be connected. Returns once the effect is on disk.
    pub async fn act(self: &Arc<Self>, id: GameId, member: &Member, action: Action) -> Result<(), Error> {
        let live = self.live(id).await?;
        let side = side_of(live.state().users, Some(member)).ok_or(Forbidden::NotPlaying)?;
        live.send(Command::Act(side, action)).await
    }

    /// Whether the game has an actor or a proxy on this server now.
    pub fn is_loaded(&self, id: GameId) -> bool {
        self.find(id).is_some()
    }

    pub(crate) async fn players(self: &Arc<Self>, id: GameId) -> Result<BySide<Option<UserId>>, Error> {
        Ok(self.live(id).await?.state().users)
    }

    /// Loads the game if it has to.
    pub(crate) async fn live(self: &Arc<Self>, id: GameId) -> Result<LiveGame, Error> {
        let live = match self.find(id) {
            Some(live) => live,
            None => self.load(id).await?,
        };
        live.ready().await?;
        Ok(live)
    }

    async fn load(self: &Arc<Self>, id: GameId) -> Result<LiveGame, Error> {
        let StoredGame(record) = self.stored(id).await?;
        record.line()?;
        let mut loaded = self.loaded();
        let live = loaded.get(&id).and_then(Weak::upgrade).unwrap_or_else(|| GameActor::spawn(self, record));
        loaded.insert(id, Arc::downgrade(&live));
        Ok(live)
    }

    /// Gives an actor to each game in progress that has none and cannot wait for its timer, as a slow one always can.
    async fn resume_unattended(self: Arc<Self>) -> Result<(), Error> {
        let has_no_lease = "AND NOT EXISTS (SELECT 1 FROM leases WHERE subject = 'game ' || games.id)";
        // Each server takes them in an order of its own, which shares them out.
        let query = format!(
            "SELECT id FROM games WHERE finished_at IS NULL AND days IS NULL {}
             AND NOT EXISTS (SELECT 1 FROM timers WHERE kind = $1 AND subject = games.id AND due_at > $2) ORDER BY random()",
            if self.cluster.has_joined() { has_no_lease } else { "" }
        );
        let ids = sqlx::query_scalar(sqlx::AssertSqlSafe(query)).bind(PATIENCE.0).bind((time::wall() + IDLE_WAIT).0);
        let ids: Vec<String> = ids.fetch_all(self.db()).await?;
        self.resume(ids.iter().filter_map(|id| id.parse().ok()).collect()).await
    }

    /// A damaged game is passed over.
    async fn resume(self: Arc<Self>, ids: Vec<GameId>) -> Result<(), Error> {
        let games = &self;
        let resume = |id| async move {
            match games.live(id).await {
                Err(error @ (Error::NotFound(_) | Error::Database(sqlx::Error::Decode(_)))) => {
                    tracing::error!(game = %id, ?error, "could not resume the game");
                    Ok(())
                }
                live => live.map(drop),
            }
        };
        stream::iter(ids).map(resume).buffer_unordered(RESUMED_AT_ONCE).try_collect().await
    }

    /// Ends the secret of who the engine was.
    pub(crate) async fn reveal_engine(&self, transaction: &mut Transaction, id: GameId) -> sqlx::Result<()> {
        let reveal = sqlx::query("UPDATE games SET blind = $1 WHERE id = $2 AND blind = $3");
        if reveal.bind(REVEALED).bind(id.as_str()).bind(HIDDEN).execute(&mut **transaction).await?.rows_affected() > 0 {
            self.outbox.publish(transaction, ENGINE_REVEALED, id).await?;
        }
        Ok(())
    }

    async fn rename_engines(self: Arc<Self>, ids: Vec<GameId>) -> Result<(), Error> {
        for id in ids {
            self.stored(id).await?.0.members().for_each(|user| self.cluster.announce(PlayerRenamed(user)));
        }
        Ok(())
    }

    /// Without a user, it may be anyone. A deleted member has no game in progress, or it is about to be called off.
    fn reload_players(&self, user: Option<UserId>) {
        let loaded: Vec<LiveGame> = self.loaded().values().filter_map(Weak::upgrade).collect();
        for live in loaded.into_iter().filter(|live| *live.location().borrow() == Location::Here) {
            let snapshot = live.state();
            let is_theirs = user.is_none() || snapshot.users.find(|&player| player == user).is_some();
            if is_theirs && snapshot.as_published().status.ending.is_some() {
                // If it fails, the actor starts afresh from what is stored.
                self.tasks.spawn(async move { drop(live.send(Command::ReloadPlayers).await) });
            }
        }
    }

    fn loaded(&self) -> MutexGuard<'_, HashMap<GameId, Weak<Handle<GameActor>>>> {
        self.loaded.lock().unwrap_or_else(PoisonError::into_inner)
    }

    fn find(&self, id: GameId) -> Option<LiveGame> {
        self.loaded().get(&id)?.upgrade()
    }

    fn forget(&self, id: GameId) {
        let mut loaded = self.loaded();
        if loaded.get(&id).is_some_and(|live| live.strong_count() == 0) {
            loaded.remove(&id);
        }
    }

    fn db(&self) -> &AnyPool {
        self.store.pool()
    }
}

/// A board holds this for the games played on it too, so that they stop and start together.
pub(crate) fn board_lease(board: BoardId) -> LeaseKey {
    LeaseKey::for_the_session(format!("board {board}"))
}
