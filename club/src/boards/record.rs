//! A board and its queue as the database holds them.

use kempelen_game::boards::{Admission, BoardSettings, BoardView, GameRequest, Handling, Opponent};
use kempelen_game::senses::Grid;
use kempelen_game::{BoardId, GameId, UserId};
use serde::{Deserialize, Serialize};
use sqlx::any::AnyRow;
use sqlx::{AnyPool, FromRow, Row};

use super::bridge::Bridge;
use crate::games::Entrant;
use crate::store::{Columns, Transaction, damaged, variant_name};

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Seat {
    pub person: Entrant,
    pub handling: Handling,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct BoardRecord {
    pub id: BoardId,
    pub name: String,
    pub simulated: bool,
    pub seat_code: String,
    /// Any names in them are those of `invited`, and only for showing.
    pub settings: BoardSettings,
    pub invited: Vec<UserId>,
    pub camera_off: bool,
    /// The corners that an admin has marked in the camera's picture.
    pub grid: Option<Grid>,
    /// The game whose position the pieces show.
    pub game: Option<GameId>,
    /// Or they show a replay.
    pub shows_replay: bool,
    pub seat: Option<Seat>,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct QueueEntry {
    pub id: i64,
    pub person: Entrant,
    pub game_request: GameRequest,
}

/// The `settings` column. The camera's switch stands apart, so that saving a stale form cannot switch a camera on.
#[derive(Serialize, Deserialize)]
struct StoredSettings {
    #[serde(flatten)]
    settings: BoardSettings,
    #[serde(default)]
    camera_off: bool,
    #[serde(default)]
    grid: Option<Grid>,
    #[serde(default)]
    shows_replay: bool,
}

impl BoardRecord {
    pub async fn load(db: &AnyPool, id: BoardId) -> sqlx::Result<BoardRecord> {
        let mut record: BoardRecord = sqlx::query_as(
            "SELECT boards.*, seat_user AS user_id, users.name AS user_name
             FROM boards LEFT JOIN users ON users.id = seat_user WHERE boards.id = $1",
        )
        .bind(id.0)
        .fetch_one(db)
        .await?;
        record.read_invitations(&mut *db.acquire().await?).await?;
        Ok(record)
    }

    pub async fn read_invitations(&mut self, db: &mut sqlx::AnyConnection) -> sqlx::Result<()> {
        let invited = sqlx::query_as(
            "SELECT id, name FROM board_invitations JOIN users ON id = user_id WHERE board_id = $1 ORDER BY name_key",
        );
        let invited: Vec<(i64, String)> = invited.bind(self.id.0).fetch_all(db).await?;
        self.invited = invited.iter().map(|&(id, _)| UserId(id)).collect();
        if let Admission::Named { names } = &mut self.settings.admission {
            *names = invited.into_iter().map(|(_, name)| name).collect();
        }
        Ok(())
    }

    /// The members have to be locked.
    pub async fn invite_only(&mut self, transaction: &mut Transaction, members: &[UserId]) -> sqlx::Result<()> {
        sqlx::query("DELETE FROM board_invitations WHERE board_id = $1")
            .bind(self.id.0)
            .execute(&mut **transaction)
            .await?;
        for member in members {
            let invite = sqlx::query(
                "INSERT INTO board_invitations (board_id, user_id) SELECT $1, id FROM users WHERE id = $2 AND deleted = 0
                 ON CONFLICT DO NOTHING",
            );
            invite.bind(self.id.0).bind(member.0).execute(&mut **transaction).await?;
        }
        self.read_invitations(transaction).await
    }

    pub fn admits(&self, user: UserId) -> bool {
        self.settings.admission == Admission::Members || self.invited.contains(&user)
    }

    pub async fn update(&self, transaction: &mut Transaction) -> sqlx::Result<()> {
        let BoardRecord { camera_off, grid, shows_replay, .. } = *self;
        let mut stored = StoredSettings { settings: self.settings.clone(), camera_off, grid, shows_replay };
        if let Admission::Named { names } = &mut stored.settings.admission {
            names.clear();
        }
        sqlx::query("UPDATE boards SET settings = $1, game_id = $2, seat = $3, seat_user = $4 WHERE id = $5")
            .bind(serde_json::to_string(&stored).map_err(damaged)?)
            .bind(self.game.map(String::from))
            .bind(self.seat.as_ref().and_then(|seat| variant_name(seat.handling)))
            .bind(self.seat.as_ref().and_then(|seat| seat.person.user()).map(|user| user.0))
            .bind(self.id.0)
            .execute(&mut **transaction)
            .await?;
        Ok(())
    }

    /// The board with nothing going on.
    pub fn view(&self, bridge: &Bridge) -> BoardView {
        BoardView {
            id: self.id,
            name: self.name.clone(),
            simulated: self.simulated,
            condition: bridge.condition(false),
            settings: self.settings.clone(),
            is_open: false,
            seat: None,
            game: self.game,
            is_playing: false,
            replay: None,
            queue: Vec::new(),
            dismissed: Vec::new(),
            viewers: 0,
            camera: bridge.camera(),
            senses: bridge.senses(false),
        }
    }

    pub async fn last_game(&self, db: &AnyPool) -> sqlx::Result<Option<GameId>> {
        let query = sqlx::query("SELECT id FROM games WHERE board_id = $1 ORDER BY created_at DESC LIMIT 1");
        Ok(query.bind(self.id.0).fetch_optional(db).await?.map(|row| row.parsed("id")).transpose()?.flatten())
    }

    /// Whether the member in the seat has a game that began on this board and has not ended.
    pub async fn seat_has_unfinished_game(&self, db: &AnyPool) -> sqlx::Result<bool> {
        let Some(user) = self.seat.as_ref().and_then(|seat| seat.person.user()) else { return Ok(false) };
        let query = sqlx::query(
            "SELECT id FROM games WHERE finished_at IS NULL AND board_id = $1 AND (white_user = $2 OR black_user = $2)",
        );
        Ok(query.bind(self.id.0).bind(user.0).fetch_optional(db).await?.is_some())
    }

    /// First come, first served.
    pub async fn queue(&self, db: &AnyPool) -> sqlx::Result<Vec<QueueEntry>> {
        sqlx::query_as(
            "SELECT board_queue.*, users.name AS user_name FROM board_queue LEFT JOIN users ON users.id = user_id
             WHERE board_id = $1 ORDER BY board_queue.id",
        )
        .bind(self.id.0)
        .fetch_all(db)
        .await
    }

    pub async fn enqueue(
        &self,
        transaction: &mut Transaction,
        person: &Entrant,
        game_request: GameRequest,
    ) -> sqlx::Result<i64> {
        sqlx::query_scalar("INSERT INTO board_queue (board_id, user_id, request) VALUES ($1, $2, $3) RETURNING id")
            .bind(self.id.0)
            .bind(person.user().map(|user| user.0))
            .bind(serde_json::to_string(&game_request).map_err(damaged)?)
            .fetch_one(&mut **transaction)
            .await
    }
}

impl QueueEntry {
    /// Whether the game is against whoever sits at the board.
    pub fn needs_the_seat(&self) -> bool {
        !matches!(self.game_request.opponent, Opponent::Engine { .. })
    }

    pub async fn delete(&self, transaction: &mut Transaction) -> sqlx::Result<()> {
        sqlx::query("DELETE FROM board_queue WHERE id = $1").bind(self.id).execute(&mut **transaction).await?;
        Ok(())
    }
}

impl FromRow<'_, AnyRow> for BoardRecord {
    fn from_row(row: &AnyRow) -> sqlx::Result<BoardRecord> {
        let person = read_person(row)?;
        let StoredSettings { settings, camera_off, grid, shows_replay } =
            serde_json::from_str(row.try_get("settings")?).map_err(damaged)?;
        Ok(BoardRecord {
            id: BoardId(row.try_get("id")?),
            name: row.try_get("name")?,
            simulated: row.flag("simulated")?,
            seat_code: row.try_get("seat_code")?,
            settings,
            invited: Vec::new(),
            camera_off,
            grid,
            game: row.parsed("game_id")?,
            shows_replay,
            seat: row.variant("seat")?.map(|handling| Seat { person, handling }),
        })
    }
}

impl FromRow<'_, AnyRow> for QueueEntry {
    fn from_row(row: &AnyRow) -> sqlx::Result<QueueEntry> {
        let game_request = serde_json::from_str(row.try_get("request")?).map_err(damaged)?;
        Ok(QueueEntry { id: row.try_get("id")?, person: read_person(row)?, game_request })
    }
}

fn read_person(row: &AnyRow) -> sqlx::Result<Entrant> {
    Ok(match row.number("user_id")? {
        Some(id) => Entrant::Member { id: UserId(id), name: row.try_get("user_name")? },
        None => Entrant::Guest,
    })
}
