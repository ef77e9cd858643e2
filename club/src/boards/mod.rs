//! Physical boards: their bridges, their queues, and the games on them.

mod actor;
mod bridge;
mod camera;
mod dismissals;
mod following;
mod forwarding;
mod handle;
mod messages;
mod queue;
mod record;
mod registry;
mod replay;
mod requests;
mod seat;
mod stop;

use std::collections::BTreeMap;
use std::sync::{Arc, OnceLock};
use std::time::Duration;

use kempelen_game::boards::{BoardRequest, BoardView, TableView};
use kempelen_game::{BoardId, GameId, UserId};
use serde::Serialize;
use sqlx::AnyPool;
use tokio::sync::{Mutex, watch};

use self::actor::BoardActor;
use self::forwarding::FORWARDING_CALL;
pub use self::forwarding::Forwarded;
use self::handle::{BRIDGE_CALL, Board};
pub use self::handle::{BoardWatch, BridgeConnection, BridgePass};
use self::messages::Command;
use self::record::BoardRecord;
pub use self::registry::Simulation;
use crate::accounts::Accounts;
use crate::actors::{self, Actor};
use crate::archive::Archive;
use crate::cluster::{Cluster, NodeConnection};
use crate::engines::Engines;
use crate::games::Games;
use crate::limits::{Rate, RateLimit};
use crate::outbox::Outbox;
use crate::platform::Platform;
use crate::store::{Download, MemberColumn, OnDeletion, Store, from_row};
use crate::tasks::Tasks;
use crate::{Error, Member, Missing, Resource};

/// How soon a server notices a board that another process has added or revoked.
const REFRESH_INTERVAL: Duration = Duration::from_secs(2);

const FREE_THE_SEAT: OnDeletion =
    OnDeletion::Run("UPDATE boards SET seat = NULL, seat_user = NULL WHERE seat_user = $1");
pub(crate) const MEMBER_COLUMNS: &[MemberColumn] = &[
    MemberColumn::new("boards", "seat_user", FREE_THE_SEAT, Download::Key("boards")),
    MemberColumn::new("board_queue", "user_id", OnDeletion::DeleteRows, Download::Key("boards")),
    MemberColumn::new("board_invitations", "user_id", OnDeletion::DeleteRows, Download::Key("boards")),
];

pub struct Boards {
    store: Store,
    tasks: Tasks,
    cluster: Arc<Cluster>,
    outbox: Arc<Outbox>,
    accounts: Arc<Accounts>,
    engines: Arc<Engines>,
    games: Arc<Games>,
    archive: Arc<Archive>,
    /// Only a server has any.
    in_use: watch::Sender<BTreeMap<BoardId, Board>>,
    has_started: OnceLock<()>,
    refreshing: Mutex<()>,
    seat_codes: RateLimit<UserId>,
    forwarded_handler: OnceLock<forwarding::Handler>,
}

/// What a member has to do with a board: `seated`, `queued` or `invited`.
#[derive(Serialize)]
pub(crate) struct Place {
    board: String,
    place: String,
}

from_row!(Place { board, place });

impl Boards {
    pub(crate) fn new(
        platform: &Platform,
        accounts: &Arc<Accounts>,
        engines: &Arc<Engines>,
        games: &Arc<Games>,
        archive: &Arc<Archive>,
    ) -> Arc<Boards> {
        let Platform { store, tasks, cluster, outbox, .. } = platform;
        let boards = Arc::new(Boards {
            store: store.clone(),
            tasks: tasks.clone(),
            cluster: cluster.clone(),
            outbox: outbox.clone(),
            accounts: accounts.clone(),
            engines: engines.clone(),
            games: games.clone(),
            archive: archive.clone(),
            in_use: watch::Sender::default(),
            has_started: OnceLock::new(),
            refreshing: Mutex::default(),
            seat_codes: RateLimit::new(Resource::SeatCodes, Rate::one_in(60, 10)),
            forwarded_handler: OnceLock::new(),
        });
        cluster.on_call(BoardActor::KIND, &boards, async |boards: Arc<Boards>, mut connection: NodeConnection| {
            actors::serve_proxy(boards.in_use(connection.expect().await?)?.actor, connection).await
        });
        cluster.on_call(BRIDGE_CALL, &boards, async |boards: Arc<Boards>, mut connection: NodeConnection| {
            BridgePass { board: boards.in_use(connection.expect().await?)?, boards }.serve_relay(connection).await
        });
        cluster.on_call(FORWARDING_CALL, &boards, Boards::answer_forwarded);
        boards
    }

    pub(crate) async fn start(self: &Arc<Self>) -> Result<(), Error> {
        self.has_started.get_or_init(|| ());
        self.clone().clear_unused().await?;
        self.cluster.on_membership_change(self, Boards::clear_unused);
        self.tasks.every(REFRESH_INTERVAL, "list the boards", self, Boards::refresh);
        Ok(())
    }

    /// With everyone's name, as is [`Boards::view`]. What goes to a viewer comes from [`Boards::view_for`].
    pub fn list(&self) -> Vec<BoardView> {
        self.in_use.borrow().values().map(Board::view).collect()
    }

    /// The table is absent until the board's bridge has been connected.
    pub fn view(&self, id: BoardId) -> Result<(BoardView, Option<TableView>), Error> {
        let board = self.in_use(id)?;
        Ok((board.view(), board.actor.state().motion.table.clone()))
    }

    pub async fn view_for(
        &self,
        id: BoardId,
        viewer: Option<&Member>,
    ) -> Result<(BoardView, Option<TableView>), Error> {
        let (mut board, table) = self.view(id)?;
        self.accounts.hidden_from(viewer).await?.mask_board(&mut board);
        Ok((board, table))
    }

    pub async fn watch(&self, id: BoardId, viewer: Option<&Member>) -> Result<BoardWatch, Error> {
        Ok(BoardWatch::new(&self.in_use(id)?, self.accounts.hidden_from(viewer).await?))
    }

    /// Returns the game, if the request began one.
    pub async fn ask(&self, member: &Member, id: BoardId, request: BoardRequest) -> Result<Option<GameId>, Error> {
        let actor = self.in_use(id)?.actor;
        match actor.send(Command(member.credential(), request)).await {
            Err(Error::Busy) if actor.retired.is_cancelled() => Err(Error::NotFound(Missing::Board)),
            outcome => outcome,
        }
    }

    pub async fn seat_code(&self, member: &Member, id: BoardId) -> Result<String, Error> {
        member.require_admin()?;
        self.in_use(id)?;
        Ok(BoardRecord::load(self.db(), id).await?.seat_code)
    }

    pub(crate) async fn places_of(&self, user: UserId) -> sqlx::Result<Vec<Place>> {
        let places = sqlx::query_as(
            "SELECT name AS board, place FROM boards JOIN (
                 SELECT id AS board_id, 'seated' AS place FROM boards WHERE seat_user = $1
                 UNION ALL SELECT board_id, 'queued' FROM board_queue WHERE user_id = $1
                 UNION ALL SELECT board_id, 'invited' FROM board_invitations WHERE user_id = $1
             ) places ON board_id = id",
        );
        places.bind(user.0).fetch_all(self.db()).await
    }

    fn in_use(&self, id: BoardId) -> Result<Board, Error> {
        self.in_use.borrow().get(&id).cloned().ok_or(Error::NotFound(Missing::Board))
    }

    fn db(&self) -> &AnyPool {
        self.store.pool()
    }
}
