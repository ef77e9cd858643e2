//! Physical boards: their bridges, their queues, and the games on them.

mod camera;
mod following;
mod handle;
mod keeper;
mod link;
mod mirror;
mod post;
mod queue;
mod record;
mod replay;
mod requests;
mod seat;

use std::collections::BTreeMap;
use std::sync::Arc;
use std::time::Duration;

use kempelen_game::boards::{BoardId, BoardRequest, BoardView, TableView};
use kempelen_game::view::GameId;
use tokio::sync::{Mutex, watch};
use tokio_util::sync::CancellationToken;

use self::handle::{Board, Role};
pub use self::handle::{BoardWatch, BridgeLink, BridgePass};
use self::post::Post;
use self::record::BoardRecord;
use crate::accounts::UserId;
use crate::cluster::{Parcel, Subject};
use crate::limits::{Rate, RateLimit};
use crate::{Club, Error, Member, secret, time};

/// How soon a server notices a board that the command line has added or revoked.
const REFRESH_INTERVAL: Duration = Duration::from_secs(2);
const MAX_NAME_CHARS: usize = 40;

pub struct Boards {
    /// The boards in use, each with a post. Only a server has any.
    kept: watch::Sender<BTreeMap<BoardId, Arc<Board>>>,
    refreshing: Mutex<()>,
    seat_codes: RateLimit<UserId>,
}

impl Boards {
    pub fn new() -> Boards {
        Boards {
            kept: watch::Sender::default(),
            refreshing: Mutex::default(),
            seat_codes: RateLimit::new("attempts to sit down", Rate::one_in(60, 10)),
        }
    }
}

/// What the simulated board's bridge needs. The token works until `retired` is cancelled.
pub struct Simulation {
    pub token: String,
    pub retired: CancellationToken,
}

impl Club {
    /// Registers a board on the authority of whoever runs the command line, and returns its bridge's token.
    pub async fn add_board(&self, name: &str) -> Result<String, Error> {
        let name = name.trim();
        if !(1..=MAX_NAME_CHARS).contains(&name.chars().count()) || name.contains(char::is_control) {
            return Err(Error::invalid(format!("A board's name is one line of 1 to {MAX_NAME_CHARS} characters.")));
        }
        if self.real_board_named(name).await?.is_some() {
            return Err(Error::invalid("A board of that name is in use."));
        }
        self.insert_board(name, false).await
    }

    /// Stops the board's token working and closes its bridge's socket. A game on it goes on on screen.
    pub async fn revoke_board(&self, name: &str) -> Result<(), Error> {
        let id = self.real_board_named(name.trim()).await?.ok_or(Error::NotFound("board"))?;
        sqlx::query("UPDATE boards SET token_hash = NULL WHERE id = $1")
            .bind(id)
            .execute(&mut *self.writer().await?)
            .await?;
        Ok(())
    }

    /// Waits until the site has no real board and no other server simulates one, and then puts a simulated one in use.
    pub async fn simulate_board(&self) -> Result<Simulation, Error> {
        let mut kept = self.0.boards.kept.subscribe();
        kept.wait_for(|kept| kept.values().all(|board| board.view.borrow().simulated))
            .await
            .map_err(|_| Error::Busy)?;
        let lease = self.0.cluster.wait_for(Subject::Simulation).await;
        let mut token = secret::generate();
        let renewal = sqlx::query("UPDATE boards SET token_hash = $1 WHERE simulated = 1").bind(secret::hash(&token));
        if renewal.execute(&mut *self.writer().await?).await?.rows_affected() == 0 {
            token = self.insert_board("Simulated board", true).await?;
        }
        let retired = self.bridge_pass(&token).await?.0.retired.child_token();
        let ending = retired.clone();
        self.0.tasks.spawn(async move {
            ending.run_until_cancelled(lease.ended.cancelled()).await;
            ending.cancel();
        });
        Ok(Simulation { token, retired })
    }

    pub async fn bridge_pass(&self, token: &str) -> Result<BridgePass, Error> {
        let query = sqlx::query_scalar("SELECT id FROM boards WHERE token_hash = $1").bind(secret::hash(token));
        let id = BoardId(query.fetch_optional(self.db()).await?.ok_or(Error::BadToken)?);
        self.refresh_boards().await?;
        self.kept_board(id).map(BridgePass).map_err(|_| Error::BadToken)
    }

    pub fn boards(&self) -> Vec<BoardView> {
        self.0.boards.kept.borrow().values().map(|board| board.view.borrow().clone()).collect()
    }

    /// The table is absent until the board's bridge has been connected.
    pub fn board(&self, id: BoardId) -> Result<(BoardView, Option<TableView>), Error> {
        let board = self.kept_board(id)?;
        Ok((board.view.borrow().clone(), board.motion.borrow().table.clone()))
    }

    pub fn watch_board(&self, id: BoardId) -> Result<BoardWatch, Error> {
        self.kept_board(id).map(BoardWatch::new)
    }

    /// Returns the game, if the request began one.
    pub async fn ask_board(
        &self,
        member: &Member,
        id: BoardId,
        request: BoardRequest,
    ) -> Result<Option<GameId>, Error> {
        self.kept_board(id)?.request(member, request).await
    }

    pub fn is_kept_elsewhere(&self, id: BoardId) -> bool {
        self.kept_board(id).is_ok_and(|board| matches!(*board.role.borrow(), Role::Mirror(_)))
    }

    /// Returns the answer of the other server that keeps the board.
    pub async fn send_to_keeper(&self, id: BoardId, parcel: Parcel) -> Result<Parcel, Error> {
        let Role::Mirror(keeper) = self.kept_board(id)?.role.borrow().clone() else { return Err(Error::Busy) };
        self.0.cluster.deliver(&keeper, parcel).await
    }

    pub async fn seat_code(&self, member: &Member, id: BoardId) -> Result<String, Error> {
        member.require_admin()?;
        self.kept_board(id)?;
        Ok(BoardRecord::load(self.db(), id).await?.seat_code)
    }

    pub(crate) async fn start_boards(&self) -> Result<(), Error> {
        self.release_stranded_games().await?;
        self.0.tasks.keep_running(self, async |club: Club| {
            loop {
                tokio::time::sleep(REFRESH_INTERVAL).await;
                if let Err(error) = club.refresh_boards().await {
                    tracing::warn!(?error, "could not list the boards");
                }
            }
        });
        Ok(())
    }

    /// Gives a post to each board in use, and retires the others. A simulated board gives way to any real one.
    pub(crate) async fn refresh_boards(&self) -> Result<(), Error> {
        let _alone = self.0.boards.refreshing.lock().await;
        let in_use: Vec<i64> = sqlx::query_scalar(
            "SELECT id FROM boards WHERE token_hash IS NOT NULL
             AND simulated = (SELECT MIN(simulated) FROM boards WHERE token_hash IS NOT NULL) ORDER BY id",
        )
        .fetch_all(self.db())
        .await?;
        for id in in_use.iter().copied().map(BoardId).filter(|&id| self.kept_board(id).is_err()) {
            let board = Post::spawn(self, id).await?;
            self.0.boards.kept.send_modify(|kept| drop(kept.insert(id, board)));
        }
        self.0.boards.kept.send_if_modified(|kept| {
            let retired = kept.extract_if(.., |id, _| !in_use.contains(&id.0));
            retired.map(|(_, board)| board.retired.cancel()).count() > 0
        });
        Ok(())
    }

    /// A board that went out of use while the server was down has no keeper to let its game go.
    pub(crate) async fn release_stranded_games(&self) -> Result<(), Error> {
        self.refresh_boards().await?;
        let occupied: Vec<i64> =
            sqlx::query_scalar("SELECT id FROM boards WHERE game_id IS NOT NULL").fetch_all(self.db()).await?;
        for id in occupied.into_iter().map(BoardId).filter(|&id| self.kept_board(id).is_err()) {
            Post::spawn(self, id).await?.retired.cancel();
        }
        Ok(())
    }

    fn kept_board(&self, id: BoardId) -> Result<Arc<Board>, Error> {
        self.0.boards.kept.borrow().get(&id).cloned().ok_or(Error::NotFound("board"))
    }

    async fn real_board_named(&self, name: &str) -> sqlx::Result<Option<i64>> {
        let query =
            sqlx::query_scalar("SELECT id FROM boards WHERE name = $1 AND simulated = 0 AND token_hash IS NOT NULL");
        query.bind(name).fetch_optional(self.db()).await
    }

    async fn insert_board(&self, name: &str, simulated: bool) -> Result<String, Error> {
        let token = secret::generate();
        sqlx::query(
            "INSERT INTO boards (name, token_hash, simulated, seat_code, created_at) VALUES ($1, $2, $3, $4, $5)",
        )
        .bind(name)
        .bind(secret::hash(&token))
        .bind(i64::from(simulated))
        .bind(rand::random_range(100_000..1_000_000).to_string())
        .bind(time::wall().0)
        .execute(&mut *self.writer().await?)
        .await?;
        Ok(token)
    }
}
