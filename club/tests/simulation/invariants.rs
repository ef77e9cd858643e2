//! What must hold after every step, and what must come to hold once the databases work.

use std::collections::{BTreeMap, HashSet};
use std::time::{Duration, Instant};

use kempelen_club::OnDeletion;
use kempelen_club::personal_data::member_columns;
use kempelen_game::boards::Condition;
use kempelen_game::elo::{Rating, Standing};
use kempelen_game::view::{GameView, Identity};
use kempelen_game::{BySide, GameKind, Side};
use kempelen_testing::{skip_seconds, sqlite_file_of};
use sqlx::any::AnyRow;
use sqlx::{AnyConnection, AssertSqlSafe, Connection, Row};

use crate::board;
use crate::replay::{Ledger, Pool, RatedResult, Replay};
use crate::steps::BoardHealth;
use crate::world::World;

/// By the real clock, on a busy machine.
const PATIENCE: Duration = Duration::from_secs(20);
/// Anything that takes longer is waiting for a retry or a timer.
const WAIT_BEFORE_WINDING: Duration = Duration::from_millis(60);

/// How much a history has exercised.
#[derive(Clone, Copy, Debug, Default)]
pub struct Tally {
    pub games: usize,
    pub board_games: usize,
    pub checkers_games: usize,
    pub tournament_games: usize,
    pub chapter_edits: usize,
    /// Steps that a game with running clocks has spent held by its board.
    pub steps_of_held_games: usize,
    pub rated_results: usize,
    pub voids: usize,
    pub deletions: usize,
}

impl Tally {
    pub fn add(&mut self, other: Tally) {
        self.games += other.games;
        self.board_games += other.board_games;
        self.checkers_games += other.checkers_games;
        self.tournament_games += other.tournament_games;
        self.chapter_edits += other.chapter_edits;
        self.rated_results += other.rated_results;
        self.steps_of_held_games += other.steps_of_held_games;
        self.voids += other.voids;
        self.deletions += other.deletions;
    }
}

pub struct Invariants {
    pub tally: Tally,
    databases: BTreeMap<&'static str, AnyConnection>,
    replay: Replay,
    /// As of the last step.
    games: Vec<StoredGame>,
    barred: HashSet<i64>,
    deleted: Vec<i64>,
    /// The game that the board's outage was holding, after so many repairs.
    held: Option<(u32, GameView)>,
}

struct StoredGame {
    id: String,
    users: BySide<Option<i64>>,
    is_over: bool,
}

impl Invariants {
    pub async fn new(world: &World) -> Invariants {
        let mut databases = BTreeMap::new();
        for file in ["kempelen.db", "archive.db", "analysis.db"] {
            databases.insert(file, world.site.connect_to(file).await);
        }
        let (tally, replay, games, barred, deleted, held) = Default::default();
        Invariants { tally, databases, replay, games, barred, deleted, held }
    }

    pub async fn check(&mut self, world: &World) -> Result<(), String> {
        self.check_one_moment(world).await?;
        self.check_held_game(world).await?;
        if world.is_broken() {
            return Ok(());
        }
        let began = Instant::now();
        while let Err(broken) = self.check_settled(world).await {
            if began.elapsed() > PATIENCE {
                return Err(broken);
            }
            world.site.club.outbox().wake();
            tokio::time::sleep(Duration::from_millis(1)).await;
            // The winding is bounded, or it would in the end cure a stuck game by timing it out.
            if (WAIT_BEFORE_WINDING..WAIT_BEFORE_WINDING * 5).contains(&began.elapsed()) {
                skip_seconds(1).await;
                self.check_one_moment(world).await?;
            }
        }
        Ok(())
    }

    async fn check_one_moment(&mut self, world: &World) -> Result<(), String> {
        let begin =
            if world.site.storage.postgres_url.is_some() { "BEGIN ISOLATION LEVEL REPEATABLE READ" } else { "BEGIN" };
        let mut moment = self.databases.get_mut("kempelen.db").unwrap().begin_with(begin).await.unwrap();
        let games = "SELECT id, white_user, black_user, white_rating, black_rating, rated, time_control, result, reason, board_id,
                     checkers_start, tournament_id, days FROM games";
        let games = sqlx::query(games).fetch_all(&mut *moment).await.unwrap();
        let ledger = sqlx::query_as("SELECT game_id, user_id, rating_before, change FROM rating_changes");
        let ledger: Vec<(String, i64, i64, i64)> = ledger.fetch_all(&mut *moment).await.unwrap();
        let ratings = sqlx::query_as("SELECT user_id, speed, rating, peak, games FROM ratings");
        let ratings: Vec<(i64, String, i64, i64, i64)> = ratings.fetch_all(&mut *moment).await.unwrap();
        let barred = sqlx::query_as("SELECT id, deleted FROM users WHERE suspended = 1 OR deleted = 1");
        let barred: Vec<(i64, i64)> = barred.fetch_all(&mut *moment).await.unwrap();
        moment.commit().await.unwrap();

        self.deleted = barred.iter().filter(|(_, deleted)| *deleted == 1).map(|&(id, _)| id).collect();
        self.check_new_games(games.iter().map(read_game).collect(), barred.iter().map(|&(id, _)| id).collect())?;
        let results: Vec<RatedResult> = games.iter().filter_map(read_result).collect();
        self.tally = Tally {
            games: games.len(),
            board_games: games.iter().filter(|game| game.get::<Option<i64>, _>("board_id").is_some()).count(),
            checkers_games: games.iter().filter(|game| game.get::<Option<&str>, _>("checkers_start").is_some()).count(),
            tournament_games: games.iter().filter(|game| game.get::<Option<i64>, _>("tournament_id").is_some()).count(),
            rated_results: results.iter().filter(|game| game.result.score(Side::White).is_some()).count(),
            voids: games.iter().filter(|game| game.get::<Option<&str>, _>("reason") == Some("voided")).count(),
            deletions: self.deleted.len(),
            ..self.tally
        };
        let ledger: Ledger =
            ledger.into_iter().map(|(game, user, before, change)| ((game, user), (before, change))).collect();
        self.replay.catch_up(&results, &ledger)?;
        let standing = |(user, speed, rating, peak, games): (i64, String, i64, i64, i64)| {
            ((user, speed), Standing { rating: Rating(rating as i32), peak: Rating(peak as i32), games: games as _ })
        };
        self.check_ratings(&ratings.into_iter().map(standing).collect())
    }

    async fn check_held_game(&mut self, world: &World) -> Result<(), String> {
        let before = self.held.take().filter(|(repairs, _)| *repairs == world.board_repairs);
        let Some((_, before)) = before else { return Ok(()) };
        let Ok((now, _)) = world.site.club.games().view(before.info.id, None).await else { return Ok(()) };
        self.tally.steps_of_held_games += usize::from(before.status.has_started);
        board::check_held_game(&before, &now, world.game_may_leave_board.get())
    }

    /// Waits until a board that is out of order holds its game. Only a player's own Stop keeps it from that.
    async fn check_board(&mut self, world: &World) -> Result<(), String> {
        let (board, health) = (world.site.club.boards().list().remove(0), *world.board_health.borrow());
        let is_stopped = matches!(board.condition, Condition::NeedsHelp { stopped_by: Some(_), .. });
        let Some(id) = board.game.filter(|_| board.is_playing && health != BoardHealth::Sound) else { return Ok(()) };
        let (game, _) = world.site.club.games().view(id, None).await.map_err(|error| error.to_string())?;
        self.held = Some(game).filter(board::is_held).map(|game| (world.board_repairs, game));
        let is_excused = is_stopped && health == BoardHealth::Jammed;
        if self.held.is_some() || is_excused {
            Ok(())
        } else {
            Err(format!("{id} goes on, though its board is {health:?}"))
        }
    }

    fn check_new_games(&mut self, games: Vec<StoredGame>, barred: HashSet<i64>) -> Result<(), String> {
        let known: HashSet<String> =
            std::mem::replace(&mut self.games, games).into_iter().map(|game| game.id).collect();
        let barred_throughout = &std::mem::replace(&mut self.barred, barred) & &self.barred;
        for game in self.games.iter().filter(|game| !known.contains(&game.id)) {
            if game.users.find(|user| user.is_some_and(|user| barred_throughout.contains(&user))).is_some() {
                return Err(format!("a suspended or deleted member has begun the game {}", game.id));
            }
        }
        Ok(())
    }

    fn check_ratings(&self, stored: &BTreeMap<Pool, Standing>) -> Result<(), String> {
        for pool in stored.keys().chain(self.replay.pools()).filter(|(user, _)| !self.deleted.contains(user)) {
            let (stored, replayed) = (stored.get(pool).copied().unwrap_or_default(), self.replay.standing(pool));
            if stored != replayed {
                return Err(format!("{pool:?} has {stored:?}, and a replay gives {replayed:?}"));
            }
        }
        Ok(())
    }

    async fn check_settled(&mut self, world: &World) -> Result<(), String> {
        if let Some(subscriber) = self.texts("kempelen.db", "SELECT subscriber FROM outbox").await.pop() {
            return Err(format!("the outbox does not drain for \"{subscriber}\""));
        }
        for (fault, query) in crate::tournaments::FAULTS {
            if let Some(game) = self.texts("kempelen.db", query).await.pop() {
                return Err(format!("the pairing for {game} {fault}"));
            }
        }
        for (fault, file, query) in crate::learning::FAULTS {
            if let Some(row) = self.texts(file, query).await.pop() {
                return Err(format!("{fault}: {row}"));
            }
        }
        let edits =
            self.texts("kempelen.db", "SELECT edit_nonces FROM chapters").await.join(" ").split_whitespace().count();
        self.tally.chapter_edits = self.tally.chapter_edits.max(edits);
        self.check_actors(world).await?;
        self.check_board(world).await?;
        self.check_deleted(world).await
    }

    /// A game may do without an actor only if its timer is far off.
    async fn check_actors(&mut self, world: &World) -> Result<(), String> {
        let is_unloaded = |id: &String| !world.site.club.games().is_loaded(id.parse().unwrap());
        if !self.games.iter().any(|game| !game.is_over && is_unloaded(&game.id)) {
            return Ok(());
        }
        let needy = "SELECT id FROM games WHERE finished_at IS NULL AND id NOT IN (
                         SELECT subject FROM timers, heartbeat WHERE due_at > running_at)";
        match self.texts("kempelen.db", needy).await.into_iter().find(is_unloaded) {
            Some(id) => Err(format!("the game {id} has no actor")),
            None => Ok(()),
        }
    }

    async fn check_deleted(&mut self, world: &World) -> Result<(), String> {
        let mut queries = BTreeMap::<&str, Vec<String>>::new();
        let ids = self.deleted.iter().map(i64::to_string).collect::<Vec<_>>().join(", ");
        for rule in member_columns()
            .into_iter()
            .filter(|rule| !ids.is_empty() && !matches!(rule.on_deletion, OnDeletion::Keep(_)))
        {
            let query = format!("SELECT '{0}' FROM {0} WHERE {1} IN ({ids})", rule.table, rule.column);
            queries.entry(sqlite_file_of(rule.table)).or_default().push(query);
        }
        for (file, queries) in queries {
            if let Some(table) = self.texts(file, &queries.join(" UNION ALL ")).await.pop() {
                return Err(format!("a deleted member remains in {table}"));
            }
        }
        for shown in world.tabs.iter().flatten().flat_map(|tabs| &tabs.games).map(|game| game.view().info) {
            let users =
                self.games.iter().find(|game| game.id == shown.id.as_str()).map(|game| game.users).unwrap_or_default();
            for side in
                Side::BOTH.into_iter().filter(|&side| users[side].is_some_and(|user| self.deleted.contains(&user)))
            {
                if shown.players[side].identity
                    != (Identity::Member { name: kempelen_game::club::ANONYMOUS.to_owned() })
                {
                    return Err(format!("an open tab still names a deleted member in {}", shown.id));
                }
            }
        }
        Ok(())
    }

    async fn texts(&mut self, file: &str, query: &str) -> Vec<String> {
        sqlx::query_scalar(AssertSqlSafe(query)).fetch_all(self.databases.get_mut(file).unwrap()).await.unwrap()
    }
}

fn read_game(row: &AnyRow) -> StoredGame {
    let users = BySide { white: row.get("white_user"), black: row.get("black_user") };
    StoredGame { id: row.get("id"), users, is_over: row.get::<Option<&str>, _>("result").is_some() }
}

fn read_result(row: &AnyRow) -> Option<RatedResult> {
    let result = row.get::<Option<&str>, _>("result").filter(|_| row.get::<i64, _>("rated") == 1)?;
    let rating = |column| Rating(row.get::<i64, _>(column) as i32);
    Some(RatedResult {
        game: row.get("id"),
        users: read_game(row).users,
        starting_ratings: BySide { white: rating("white_rating"), black: rating("black_rating") },
        kind: row.get::<Option<&str>, _>("checkers_start").map_or(GameKind::Chess, |_| GameKind::Checkers),
        clock: row.get::<Option<String>, _>("time_control").map(|clock| clock.parse().unwrap()),
        days: row.get::<Option<i64>, _>("days").map(|days| days as u8),
        result: serde_json::from_value(result.into()).unwrap(),
    })
}
