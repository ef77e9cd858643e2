//! Which boards are in use.

use std::sync::Arc;

use kempelen_game::{BoardId, UserId};
use sqlx::AnyExecutor;
use tokio_util::sync::CancellationToken;

use super::Boards;
use super::handle::{Board, BridgePass};
use super::record::BoardRecord;
use crate::cluster::LeaseKey;
use crate::store::Dialect;
use crate::{Error, Invalid, Missing, audit, secret, time};

const MAX_NAME_CHARS: usize = 40;

/// What the simulated board's bridge needs. The token works until `retired` is cancelled.
pub struct Simulation {
    pub token: String,
    pub retired: CancellationToken,
}

impl Boards {
    /// Returns the token for the board's bridge.
    pub(crate) async fn add(self: &Arc<Self>, admin: Option<UserId>, name: &str) -> Result<String, Error> {
        let name = name.trim();
        if !(1..=MAX_NAME_CHARS).contains(&name.chars().count()) || name.contains(char::is_control) {
            return Err(Invalid::BoardName { most: MAX_NAME_CHARS }.into());
        }
        let mut transaction = self.store.begin_write().await?;
        Dialect::of(&transaction).lock_name(&mut transaction, "boards").await?;
        if real_board_named(&mut *transaction, name).await?.is_some() {
            return Err(Invalid::BoardNameTaken.into());
        }
        let token = insert(&mut *transaction, name, false).await?;
        audit::record(&mut *transaction, admin, &format!("registered the board {name}")).await?;
        transaction.commit().await?;
        self.refresh_now().await;
        Ok(token)
    }

    /// Stops the board's token working and closes its bridge's socket. A game on it goes on on screen.
    pub(crate) async fn revoke(self: &Arc<Self>, admin: Option<UserId>, id: BoardId) -> Result<(), Error> {
        let mut transaction = self.store.begin_write().await?;
        let revoke = sqlx::query_scalar(
            "UPDATE boards SET token_hash = NULL WHERE id = $1 AND simulated = 0 AND token_hash IS NOT NULL RETURNING name",
        );
        let name: String =
            revoke.bind(id.0).fetch_all(&mut *transaction).await?.pop().ok_or(Error::NotFound(Missing::Board))?;
        audit::record(&mut *transaction, admin, &format!("revoked the board {name}")).await?;
        transaction.commit().await?;
        self.refresh_now().await;
        Ok(())
    }

    /// The real board that is in use under this name.
    pub async fn named(&self, name: &str) -> Result<BoardId, Error> {
        real_board_named(self.db(), name.trim()).await?.map(BoardId).ok_or(Error::NotFound(Missing::Board))
    }

    /// Waits until the site has no real board and no other server simulates one, and then puts a simulated one in use.
    pub async fn simulate(self: &Arc<Self>) -> Result<Simulation, Error> {
        let mut in_use = self.in_use.subscribe();
        in_use.wait_for(|boards| boards.values().all(|board| board.view().simulated)).await.map_err(|_| Error::Busy)?;
        let lease = self.cluster.wait_for(&LeaseKey::for_the_session("simulation".to_owned())).await;
        let mut token = secret::generate();
        let renewal = sqlx::query("UPDATE boards SET token_hash = $1 WHERE simulated = 1").bind(secret::hash(&token));
        if renewal.execute(&mut *self.store.writer().await?).await?.rows_affected() == 0 {
            token = insert(&mut *self.store.writer().await?, "Simulated board", true).await?;
        }
        let retired = self.bridge_pass(&token).await?.board.actor.retired.child_token();
        let ending = retired.clone();
        self.tasks.spawn(async move {
            ending.run_until_cancelled(lease.ended.cancelled()).await;
            ending.cancel();
        });
        Ok(Simulation { token, retired })
    }

    pub async fn bridge_pass(self: &Arc<Self>, token: &str) -> Result<BridgePass, Error> {
        let query = sqlx::query_scalar("SELECT id FROM boards WHERE token_hash = $1").bind(secret::hash(token));
        let id = BoardId(query.fetch_optional(self.db()).await?.ok_or(Error::BadToken)?);
        self.clone().refresh().await?;
        Ok(BridgePass { boards: self.clone(), board: self.in_use(id).map_err(|_| Error::BadToken)? })
    }

    /// Only spares an admin the wait for the next refresh.
    async fn refresh_now(self: &Arc<Self>) {
        if self.has_started.get().is_some() {
            self.clone().refresh().await.ok();
        }
    }

    /// Gives an actor to each board in use, and retires the others. A simulated board gives way to any real one.
    pub(super) async fn refresh(self: Arc<Self>) -> Result<(), Error> {
        let _alone = self.refreshing.lock().await;
        let wanted: Vec<i64> = sqlx::query_scalar(
            "SELECT id FROM boards WHERE token_hash IS NOT NULL
             AND simulated = (SELECT MIN(simulated) FROM boards WHERE token_hash IS NOT NULL) ORDER BY id",
        )
        .fetch_all(self.db())
        .await?;
        for id in wanted.iter().copied().map(BoardId) {
            if self.in_use(id).is_err() {
                // Listed before anything is awaited, so that a dropped request cannot leave a second actor.
                let board = Board::spawn(&self, &BoardRecord::load(self.db(), id).await?);
                self.in_use.send_modify(|boards| drop(boards.insert(id, board)));
            }
            self.in_use(id)?.actor.ready().await?;
        }
        self.in_use.send_if_modified(|boards| {
            let retired = boards.extract_if(.., |id, _| !wanted.contains(&id.0));
            retired.map(|(_, board)| board.actor.retired.cancel()).count() > 0
        });
        Ok(())
    }

    /// A board that went out of use while its server was down has had no actor to let its game and its people go.
    pub(super) async fn clear_unused(self: Arc<Self>) -> Result<(), Error> {
        self.clone().refresh().await?;
        let occupied = sqlx::query_scalar(
            "SELECT id FROM boards WHERE game_id IS NOT NULL OR seat IS NOT NULL OR id IN (SELECT board_id FROM board_queue)",
        );
        for id in occupied.fetch_all(self.db()).await?.into_iter().map(BoardId).filter(|&id| self.in_use(id).is_err()) {
            let board = Board::spawn(&self, &BoardRecord::load(self.db(), id).await?);
            board.actor.ready().await?;
            board.actor.retired.cancel();
        }
        Ok(())
    }
}

async fn real_board_named(db: impl AnyExecutor<'_>, name: &str) -> sqlx::Result<Option<i64>> {
    let query =
        sqlx::query_scalar("SELECT id FROM boards WHERE name = $1 AND simulated = 0 AND token_hash IS NOT NULL");
    query.bind(name).fetch_optional(db).await
}

/// Returns the token for its bridge.
async fn insert(db: impl AnyExecutor<'_>, name: &str, simulated: bool) -> sqlx::Result<String> {
    let token = secret::generate();
    sqlx::query("INSERT INTO boards (name, token_hash, simulated, seat_code, created_at) VALUES ($1, $2, $3, $4, $5)")
        .bind(name)
        .bind(secret::hash(&token))
        .bind(i64::from(simulated))
        .bind(rand::random_range(100_000..1_000_000).to_string())
        .bind(time::wall().0)
        .execute(db)
        .await?;
    Ok(token)
}
