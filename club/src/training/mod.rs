//! Puzzles and insights, and the search of games in the background that gives both.

mod attempts;
mod choice;
mod facts;
mod import;
mod record;
mod searches;

use std::sync::Arc;
use std::time::Duration;

use kempelen_analysis::Analyst;
use kempelen_game::UserId;
use kempelen_learning::insights::{Facts, Insights};
use serde_json::{Value, json};
use sqlx::AnyPool;
use tokio::sync::watch;

pub use self::import::PuzzleImport;
pub(crate) use self::record::read_ids;
use crate::accounts::MEMBER_DELETED;
use crate::analysis::Analysis;
use crate::archive::Archive;
use crate::games::{GAME_ENDED, Games};
use crate::outbox::Runs;
use crate::platform::Platform;
use crate::pools::{Class, Pool, Priority};
use crate::store::{Dialect, Download, MemberColumn, OnDeletion, Store, Transaction, from_json, rows_as_json};
use crate::tasks::Tasks;
use crate::{Error, Member, Resource};

const TRAINING: Download = Download::Key("training");
pub(crate) const MEMBER_COLUMNS: &[MemberColumn] = &[
    MemberColumn::new("puzzle_attempts", "user_id", OnDeletion::ByOutbox, TRAINING),
    MemberColumn::new("puzzle_ratings", "user_id", OnDeletion::ByOutbox, TRAINING),
    MemberColumn::new("game_insights", "user_id", OnDeletion::ByOutbox, TRAINING),
];

/// One thread, so that the search never takes much of a machine.
const SEARCHES: Class = Class { work: Resource::Positions, at_once: 1, waiting: 1, waiting_each: 1 };
const TIDY_INTERVAL: Duration = Duration::from_secs(60);
/// Older games say little of how someone plays now.
const INSIGHT_GAMES: i64 = 200;

pub struct Training {
    /// The analysis database, where millions of imported puzzles hold up no move.
    store: Store,
    main_store: Store,
    tasks: Tasks,
    games: Arc<Games>,
    archive: Arc<Archive>,
    analysis: Arc<Analysis>,
    analyst: Pool<Analyst>,
    new_searches: watch::Sender<()>,
}

impl Training {
    pub(crate) fn new(
        platform: &Platform,
        store: &Store,
        games: &Arc<Games>,
        archive: &Arc<Archive>,
        analysis: &Arc<Analysis>,
    ) -> Arc<Training> {
        let training = Arc::new(Training {
            store: store.clone(),
            main_store: platform.store.clone(),
            tasks: platform.tasks.clone(),
            games: games.clone(),
            archive: archive.clone(),
            analysis: analysis.clone(),
            analyst: Pool::new(Priority::Background, SEARCHES),
            new_searches: watch::Sender::new(()),
        });
        platform.outbox.subscribe(GAME_ENDED, "search for puzzles", Runs::Anywhere, &training, Training::queue_ended);
        platform.outbox.subscribe(MEMBER_DELETED, "erase from training", Runs::Anywhere, &training, Training::erase);
        training
    }

    pub(crate) fn start(self: &Arc<Self>) {
        self.tasks.keep_running(self, Training::keep_searching);
        self.tasks.every(TIDY_INTERVAL, "drop deleted collections' puzzles", self, Training::tidy);
    }

    /// Over the member's latest games. Any that have not been searched are queued.
    pub async fn insights(&self, member: &Member) -> Result<Insights, Error> {
        self.games.require_no_rated_game(&member.into()).await?;
        let waiting = self.queue_games_of(member.id).await?;
        let facts =
            sqlx::query_scalar("SELECT facts FROM game_insights WHERE user_id = $1 ORDER BY played_at DESC LIMIT $2");
        let facts: Vec<String> = facts.bind(member.id.0).bind(INSIGHT_GAMES).fetch_all(self.db()).await?;
        Ok(Insights::new(&facts.iter().map(|json| from_json(json)).collect::<sqlx::Result<Vec<Facts>>>()?, waiting))
    }

    pub(crate) async fn data_of(&self, user: UserId) -> sqlx::Result<Value> {
        let attempts = "SELECT fen, moves, first_attempt, streak, due_at FROM puzzle_attempts
                        JOIN puzzles ON puzzles.id = puzzle WHERE user_id = $1";
        Ok(json!({
            "rating": rows_as_json(self.db(), "SELECT rating, attempts FROM puzzle_ratings WHERE user_id = $1", user).await?,
            "attempts": rows_as_json(self.db(), attempts, user).await?,
            "insights": rows_as_json(self.db(), "SELECT game_id, facts FROM game_insights WHERE user_id = $1", user).await?,
        }))
    }

    async fn erase(self: Arc<Self>, users: Vec<UserId>) -> Result<(), Error> {
        let mut transaction = self.begin_for_members().await?;
        for user in users {
            for MemberColumn { table, .. } in MEMBER_COLUMNS {
                let erase = sqlx::query(sqlx::AssertSqlSafe(format!("DELETE FROM {table} WHERE user_id = $1")));
                erase.bind(user.0).execute(&mut *transaction).await?;
            }
        }
        Ok(transaction.commit().await?)
    }

    /// Erasing takes this lock too. So whoever finds a member undeleted while holding it writes nothing that stays.
    async fn begin_for_members(&self) -> sqlx::Result<Transaction> {
        let mut transaction = self.store.begin_write().await?;
        Dialect::of(&transaction).lock_name(&mut transaction, "training").await?;
        Ok(transaction)
    }

    fn db(&self) -> &AnyPool {
        self.store.pool()
    }
}
