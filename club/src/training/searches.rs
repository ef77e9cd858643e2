//! The queue of games to search, and the one worker who goes through it.

use std::collections::HashSet;
use std::sync::Arc;
use std::time::Duration;

use kempelen_archive::index::Query;
use kempelen_archive::view::Search;
use kempelen_archive::{Game, write_position};
use kempelen_game::view::GameView;
use kempelen_game::{GameId, Side, UserId};
use kempelen_learning::insights::Facts;
use sqlx::AssertSqlSafe;

use super::record::{PuzzleRecord, bits};
use super::{INSIGHT_GAMES, Training, facts};
use crate::limits::Source;
use crate::store::{id_list, to_json};
use crate::{Error, Forbidden, Missing, Principal, accounts, time};

const POLL_INTERVAL: Duration = Duration::from_secs(10);
/// Several times what a long game takes on a small machine.
const LEASE_MS: i64 = 300_000;
/// The lowest turn goes first. A long list's turns count up from the last of these, so lists advance side by side.
const ASKED: i64 = 0;
const JUST_ENDED: i64 = 1;
const LISTED: i64 = 2;
/// Some hours of one core. Asking again takes the next so many.
const GAMES_PER_REQUEST: usize = 1_000;
/// A shorter game is searched only if someone asks, and a longer one never.
const SEARCHED_PLIES: std::ops::RangeInclusive<usize> = 16..=600;

pub fn archive_id(subject: &str) -> Option<i64> {
    subject.strip_prefix("archive-")?.parse().ok()
}

#[derive(Default)]
struct Findings {
    puzzles: Vec<PuzzleRecord>,
    /// With the time at which the game began.
    facts: Vec<(UserId, i64, Facts)>,
}

impl Training {
    /// Queues the latest of a collection's games that have not been searched, and returns their number.
    pub async fn search_collection(&self, principal: &Principal, id: i64) -> Result<usize, Error> {
        principal.require_login()?;
        let collections = self.archive.collections(principal).await?;
        let collection = collections.iter().find(|it| it.id == id && it.searchable && !it.site);
        if !collection.ok_or(Error::NotFound(Missing::Collection))?.manageable {
            return Err(Forbidden::OthersCollection.into());
        }
        if self.waiting_in(id).await? > 0 {
            return Ok(0);
        }
        let (index, everything) = (
            self.archive.index(principal, &id.to_string()).await?,
            Query::new(&Search::default()).map_err(Error::invalid)?,
        );
        let games = self.archive.read(principal.source(), move || index.ids(&everything)).await?;
        let known = sqlx::query_scalar("SELECT subject FROM puzzle_searches WHERE collection = $1").bind(id);
        let known: HashSet<String> = known.fetch_all(self.db()).await?.into_iter().collect();
        let subjects =
            games.iter().rev().map(|game| format!("archive-{game}")).filter(|subject| !known.contains(subject));
        let subjects: Vec<String> = subjects.take(GAMES_PER_REQUEST).collect();
        self.queue(&subjects, Some(id), LISTED).await?;
        Ok(subjects.len())
    }

    pub(super) async fn waiting_in(&self, collection: i64) -> sqlx::Result<i64> {
        let count = sqlx::query_scalar("SELECT COUNT(*) FROM puzzle_searches WHERE collection = $1 AND is_done = 0");
        count.bind(collection).fetch_one(self.db()).await
    }

    /// Puts a game first, if a member asks. Returns its subject as that is stored, and whether it has yet to be searched.
    pub(super) async fn queue_asked(&self, principal: &Principal, subject: &str) -> Result<(String, bool), Error> {
        let is_short = self.analysis.subject(principal, subject).await?.plies().len() < *SEARCHED_PLIES.start();
        let (subject, collection) = match archive_id(subject) {
            Some(id) => (format!("archive-{id}"), self.archive.filed_game(id).await?.map(|(_, collection)| collection)),
            None => (subject.parse::<GameId>().map_err(|_| Error::NotFound(Missing::Game))?.to_string(), None),
        };
        let state = sqlx::query_as("SELECT is_done, turn FROM puzzle_searches WHERE subject = $1").bind(&subject);
        let state: Option<(i64, i64)> = state.fetch_optional(self.db()).await?;
        if state.is_some_and(|(is_done, turn)| is_done == 1 && turn == ASKED) || principal.member().is_none() {
            return Ok((subject, state.is_some_and(|(is_done, _)| is_done == 0)));
        }
        // A short game may have been passed over.
        let is_done = !is_short && state.is_some_and(|(is_done, _)| is_done == 1);
        if !is_done {
            let ask = sqlx::query(
                "INSERT INTO puzzle_searches (subject, collection, turn) VALUES ($1, $2, $3) ON CONFLICT (subject) DO UPDATE
                 SET turn = $3, is_done = 0, leased_until = 0 WHERE puzzle_searches.turn <> $3",
            );
            ask.bind(&subject).bind(collection).bind(ASKED).execute(&mut *self.store.writer().await?).await?;
            self.new_searches.send_replace(());
        }
        Ok((subject, !is_done))
    }

    /// Queues those of the member's latest games that are from before the search began. Returns how many wait.
    pub(super) async fn queue_games_of(&self, user: UserId) -> Result<i64, Error> {
        let latest = sqlx::query_scalar(
            "SELECT id FROM games WHERE (white_user = $1 OR black_user = $1) AND result <> 'void'
             ORDER BY created_at DESC LIMIT $2",
        );
        let mut latest: Vec<String> = latest.bind(user.0).bind(INSIGHT_GAMES).fetch_all(self.main_store.pool()).await?;
        let quoted: Vec<String> =
            latest.iter().filter_map(|id| Some(format!("'{}'", id.parse::<GameId>().ok()?))).collect();
        if quoted.is_empty() {
            return Ok(0);
        }
        let known = format!("SELECT subject, is_done FROM puzzle_searches WHERE subject IN ({})", quoted.join(","));
        let known: Vec<(String, i64)> =
            sqlx::query_as(AssertSqlSafe(known)).persistent(false).fetch_all(self.db()).await?;
        let waiting = latest.len() as i64 - known.iter().map(|(_, is_done)| is_done).sum::<i64>();
        latest.retain(|id| known.iter().all(|(subject, _)| subject != id));
        self.queue(&latest, None, LISTED).await?;
        Ok(waiting)
    }

    /// A game ends again when it is voided. Its search then starts afresh, and finds nothing to keep.
    pub(super) async fn queue_ended(self: Arc<Self>, ids: Vec<GameId>) -> Result<(), Error> {
        let mut transaction = self.store.begin_write().await?;
        for id in ids {
            let queue = sqlx::query(
                "INSERT INTO puzzle_searches (subject, turn) VALUES ($1, $2)
                 ON CONFLICT (subject) DO UPDATE SET is_done = 0, leased_until = 0",
            );
            queue.bind(id.as_str()).bind(JUST_ENDED).execute(&mut *transaction).await?;
        }
        transaction.commit().await?;
        self.new_searches.send_replace(());
        Ok(())
    }

    async fn queue(&self, subjects: &[String], collection: Option<i64>, first_turn: i64) -> sqlx::Result<()> {
        if subjects.is_empty() {
            return Ok(());
        }
        let mut transaction = self.store.begin_write().await?;
        for (turn, subject) in (first_turn..).zip(subjects) {
            let add = sqlx::query(
                "INSERT INTO puzzle_searches (subject, collection, turn) VALUES ($1, $2, $3) ON CONFLICT DO NOTHING",
            );
            add.bind(subject).bind(collection).bind(turn).execute(&mut *transaction).await?;
        }
        transaction.commit().await?;
        self.new_searches.send_replace(());
        Ok(())
    }

    pub(super) async fn tidy(self: Arc<Self>) -> Result<(), Error> {
        let searched =
            sqlx::query_scalar("SELECT DISTINCT collection FROM puzzle_searches WHERE collection IS NOT NULL");
        let mut gone: Vec<i64> = searched.fetch_all(self.db()).await?;
        let present = self.archive.collections(&Principal::CommandLine).await?;
        gone.retain(|&id| present.iter().all(|collection| collection.id != id));
        if !gone.is_empty() {
            let (mut transaction, gone) = (self.store.begin_write().await?, id_list(gone));
            for table in ["puzzle_searches", "puzzles"] {
                sqlx::raw_sql(AssertSqlSafe(format!("DELETE FROM {table} WHERE collection IN ({gone})")))
                    .execute(&mut *transaction)
                    .await?;
            }
            transaction.commit().await?;
        }
        Ok(())
    }

    pub(super) async fn keep_searching(self: Arc<Self>) {
        let mut new_searches = self.new_searches.subscribe();
        loop {
            match self.search_next().await {
                Ok(true) => continue,
                Ok(false) => {}
                Err(error) => tracing::warn!(?error, "could not search a game for puzzles"),
            }
            tokio::time::timeout(POLL_INTERVAL, new_searches.changed()).await.ok();
        }
    }

    /// Says whether there was one.
    async fn search_next(&self) -> Result<bool, Error> {
        let until = time::wall().0 + LEASE_MS;
        let lease = format!(
            "UPDATE puzzle_searches SET leased_until = $1 WHERE subject = (SELECT subject FROM puzzle_searches
             WHERE is_done = 0 AND leased_until < $1 - {LEASE_MS} ORDER BY turn LIMIT 1 {}) RETURNING subject, turn",
            self.store.skip_locked()
        );
        let leased: Vec<(String, i64)> =
            sqlx::query_as(AssertSqlSafe(lease)).bind(until).fetch_all(&mut *self.store.writer().await?).await?;
        let Some((subject, turn)) = leased.first() else { return Ok(false) };
        let findings = match self.search(subject, *turn == ASKED).await {
            // These would fail for ever.
            Err(Error::NotFound(_) | Error::Panicked | Error::Database(sqlx::Error::Decode(_))) => Findings::default(),
            findings => findings?,
        };

        let mut transaction = self.begin_for_members().await?;
        let finish = sqlx::query("UPDATE puzzle_searches SET is_done = 1 WHERE subject = $1 AND leased_until = $2");
        if finish.bind(subject).bind(until).execute(&mut *transaction).await?.rows_affected() == 0 {
            return Ok(true);
        }
        sqlx::query("DELETE FROM game_insights WHERE game_id = $1").bind(subject).execute(&mut *transaction).await?;
        if findings.puzzles.is_empty() {
            sqlx::query("DELETE FROM puzzles WHERE subject = $1").bind(subject).execute(&mut *transaction).await?;
        }
        for puzzle in &findings.puzzles {
            puzzle.insert(&mut transaction).await?;
        }
        for (user, played_at, facts) in &findings.facts {
            match accounts::require_active(self.main_store.pool(), *user).await {
                Err(Error::Deleted) => continue,
                Ok(()) | Err(Error::Suspended) => {}
                Err(error) => return Err(error),
            }
            let add =
                sqlx::query("INSERT INTO game_insights (user_id, game_id, played_at, facts) VALUES ($1, $2, $3, $4)");
            add.bind(user.0).bind(subject).bind(played_at).bind(to_json(facts)).execute(&mut *transaction).await?;
        }
        transaction.commit().await?;
        Ok(true)
    }

    async fn search(&self, subject: &str, was_asked: bool) -> Result<Findings, Error> {
        const NO_GAME: Error = Error::NotFound(Missing::Game);
        let (game, collection, players) = match archive_id(subject) {
            Some(id) => self
                .archive
                .filed_game(id)
                .await?
                .map(|(game, collection)| (game, Some(collection), Vec::new()))
                .ok_or(NO_GAME)?,
            None => {
                let stored = self.games.stored(subject.parse().map_err(|_| NO_GAME)?).await?;
                let person = |side: Side| {
                    Some((stored.users()[side]?, side, stored.view())).filter(|(.., view)| !view.info.players[side].bot)
                };
                let players: Vec<(UserId, Side, GameView)> = Side::BOTH.into_iter().filter_map(person).collect();
                (stored.finished_chess()?.filter(|_| was_asked || !players.is_empty()).ok_or(NO_GAME)?, None, players)
            }
        };
        let plies = game.plies().len();
        let is_searched =
            plies <= *SEARCHED_PLIES.end() && (plies >= *SEARCHED_PLIES.start() || was_asked || is_mate(&game));
        let index = match is_searched && !players.is_empty() {
            true => Some(self.archive.index(&Principal::Site, "").await?),
            false => None,
        };
        let (subject, tables) = (subject.to_owned(), self.analysis.tables());
        let search = move |analyst: &mut kempelen_analysis::Analyst| {
            let line = kempelen_learning::main_line(&game);
            let scores = is_searched.then(|| analyst.scan(&line)).flatten();
            let puzzles = scores.as_ref().map(|scores| analyst.find_puzzles(&line, scores)).unwrap_or_default();
            let known_plies = facts::known_plies(&line, index.as_ref());
            let describe = |(user, side, view): &(UserId, Side, GameView)| {
                let check = |suspect: &_| tables.check(analyst, suspect);
                let mistakes =
                    scores.as_ref().map(|scores| facts::mistakes(&line, scores, *side, check)).unwrap_or_default();
                (*user, view.info.created_at.0, facts::of(&game, &line, view, *side, known_plies, mistakes))
            };
            let facts = players.iter().map(describe).collect();
            let record = |puzzle: kempelen_analysis::Puzzle| {
                let moves = line.move_into(puzzle.ply).into_iter().chain(puzzle.solution);
                PuzzleRecord {
                    name: format!("{subject} {}", puzzle.ply),
                    fen: write_position(&line.positions[puzzle.ply - 1]),
                    moves: moves
                        .map(|legal| legal.to_uci(shakmaty::CastlingMode::Chess960).to_string())
                        .collect::<Vec<_>>()
                        .join(" "),
                    motifs: bits(puzzle.motifs),
                    rating: puzzle.rating.into(),
                    subject: Some(subject.clone()),
                    ply: Some(puzzle.ply as i64),
                    collection,
                    ..PuzzleRecord::default()
                }
            };
            Findings { puzzles: puzzles.into_iter().map(record).collect(), facts }
        };
        self.analyst.run(Source::Site, search).await
    }
}

fn is_mate(game: &Game) -> bool {
    shakmaty::Position::is_checkmate(game.end())
}
