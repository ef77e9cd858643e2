//! Games, live and finished.

mod chat;
mod engine;
mod guard;
mod history;
mod live;
mod lobby;
mod mirror;
mod owner;
mod pairing;
mod pgn;
mod post;
mod recall;
mod record;
pub mod terms;
#[cfg(test)]
mod tests;
mod writer;

use std::collections::HashMap;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError, Weak};

use futures_util::{StreamExt, TryStreamExt, stream};
use kempelen_game::view::{GameId, GameView};
use kempelen_game::{Action, Side};

pub use self::engine::level as engine_level;
pub use self::history::{GameCursor, GameFilter, StoredGame, count_unfinished};
pub use self::live::{Command, Directive, Edition, LiveGame, Role, Visit};
pub use self::pairing::{Entrant, new_game_id, require_room_for_a_game, side_or_lot};
use self::post::Post;
use self::record::{Record, side_of};
use self::writer::Writer;
use crate::accounts::UserId;
use crate::limits::{Rate, RateLimit};
use crate::pools::Pool;
use crate::store::Store;
use crate::{Club, Error, Member, Tasks};

/// As many as the database has connections.
const RESUMED_AT_ONCE: usize = 8;

pub struct Games {
    /// The games that have a post here: the unfinished ones that this server owns, and any that someone looks at.
    loaded: Mutex<HashMap<GameId, Weak<LiveGame>>>,
    writer: Writer,
    engines: Pool<engine::Mind>,
    new_games: RateLimit<UserId>,
    chat_lines: RateLimit<UserId>,
}

impl Games {
    pub fn new(store: &Store, tasks: &Tasks) -> Games {
        Games {
            loaded: Mutex::default(),
            writer: Writer::spawn(store.clone(), tasks),
            engines: engine::pool(),
            new_games: RateLimit::new("new games", Rate::one_in(5, 20)),
            chat_lines: RateLimit::new("chat lines", Rate::one_in(3, 5)),
        }
    }

    fn loaded(&self) -> MutexGuard<'_, HashMap<GameId, Weak<LiveGame>>> {
        self.loaded.lock().unwrap_or_else(PoisonError::into_inner)
    }

    fn find(&self, id: GameId) -> Option<Arc<LiveGame>> {
        self.loaded().get(&id)?.upgrade()
    }

    fn all(&self) -> Vec<Arc<LiveGame>> {
        self.loaded().values().filter_map(Weak::upgrade).collect()
    }

    fn forget(&self, id: GameId) {
        let mut loaded = self.loaded();
        if loaded.get(&id).is_some_and(|live| live.strong_count() == 0) {
            loaded.remove(&id);
        }
    }
}

impl Club {
    /// The game as it stands, and the side that the viewer plays in it.
    pub async fn game(&self, id: GameId, viewer: Option<&Member>) -> Result<(GameView, Option<Side>), Error> {
        // A finished game's page is not worth a lease.
        if self.is_one_of_several() && self.0.games.find(id).is_none() {
            let StoredGame(record) = self.stored_game(id).await?;
            if record.progress.ending.is_some() {
                return Ok((record.view(), side_of(record.users, viewer)));
            }
        }
        let live = self.live_game(id).await?;
        let view = live.editions.borrow().view();
        Ok((view, side_of(live.users, viewer)))
    }

    /// Joins a game: as a player if the member is one, and otherwise to watch.
    pub async fn visit(&self, id: GameId, member: Option<&Member>) -> Result<Visit, Error> {
        let live = self.live_game(id).await?;
        let side = side_of(live.users, member);
        Ok(Visit::new(live, side))
    }

    /// Acts for a player who need not be connected. Returns once the effect is on disk.
    pub async fn act(&self, id: GameId, member: &Member, action: Action) -> Result<(), Error> {
        let live = self.live_game(id).await?;
        let side = side_of(live.users, Some(member)).ok_or(live::NOT_PLAYING)?;
        live.send(Command::Act(side, action)).await
    }

    pub(crate) async fn resume_games(&self) -> Result<(), Error> {
        let unfinished = sqlx::query_scalar("SELECT id FROM games WHERE finished_at IS NULL");
        self.resume(unfinished.fetch_all(self.db()).await?).await
    }

    /// A damaged game is passed over.
    pub(crate) async fn resume(&self, ids: Vec<String>) -> Result<(), Error> {
        let ids: Vec<GameId> = ids.iter().filter_map(|id| id.parse().ok()).collect();
        let resume = |id| async move {
            match self.live_game(id).await {
                Err(Error::Database(sqlx::Error::Decode(error))) => {
                    tracing::error!(game = %id, %error, "could not resume the game");
                    Ok(())
                }
                live => live.map(drop),
            }
        };
        stream::iter(ids).map(resume).buffer_unordered(RESUMED_AT_ONCE).try_collect().await
    }

    /// A game is loaded as soon as it is made, however that came about.
    pub(crate) async fn live_game(&self, id: GameId) -> Result<Arc<LiveGame>, Error> {
        let live = match self.0.games.find(id) {
            Some(live) => live,
            None => self.load_game(id).await?,
        };
        live.role.clone().wait_for(|role| *role != Role::Undecided).await.map_err(|_| Error::Busy)?;
        Ok(live)
    }

    async fn load_game(&self, id: GameId) -> Result<Arc<LiveGame>, Error> {
        let record = Record::load(self.db(), id).await?.ok_or(Error::NotFound("game"))?;
        record.line()?;
        let chat = chat::load(self.db(), id).await?;
        let mut loaded = self.0.games.loaded();
        let live = loaded.get(&id).and_then(Weak::upgrade).unwrap_or_else(|| Post::spawn(self, record, chat));
        loaded.insert(id, Arc::downgrade(&live));
        Ok(live)
    }
}
