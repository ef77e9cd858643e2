//! The engine as a player.

use std::sync::Arc;
use std::sync::atomic::AtomicBool;
use std::time::Instant;

use cpu_time::ThreadTime;
use kempelen_analysis::{Analyst, Outcome};
use kempelen_engine::{Level, Player, Turn, TurnClock};
use kempelen_game::elo::Rating;
use kempelen_game::{Action, Game, Lag, Millis, Ply, Timestamp};
use shakmaty::uci::UciMove;
use tokio_util::task::AbortOnDropHandle;

use super::Games;
use super::recall::Recall;
use super::record::GameRecord;
use super::terms::MAX_UNFINISHED_GAMES;
use crate::limits::Source;
use crate::pools::{self, Class, Pool, Priority};
use crate::{Error, Invalid, Resource, time};

/// Room for one turn from every game that a small machine could keep going.
const WAITING_TURNS: usize = 1024;
/// One from each of a member's games.
const WAITING_TURNS_EACH: usize = MAX_UNFINISHED_GAMES as usize;
/// Each thread keeps its own hash table.
const MAX_THREADS: usize = 4;
/// An instant reply is hard to follow, so the engine takes at least this long while it has time to spare.
const COURTESY_PAUSE: Millis = Millis(400);
const TIME_TO_SPARE: Millis = Millis::seconds(30);
/// After a failure, such as a full queue.
const RETRY_PAUSE: Millis = Millis::seconds(1);
/// The level that asks the evaluation cache, and gives back what it computes.
const TOP_LEVEL: u8 = 8;
/// With less on its clock it budgets its time, and so cannot make the fixed search that the cache needs.
const TIME_FOR_THE_CACHE: Millis = Millis::seconds(15);
const MAX_FIXED_SEARCH_MS: u64 = 1_400;

#[derive(Default)]
pub struct EngineState {
    player: Player,
    /// Made when the top level first needs it.
    analyst: Option<Analyst>,
}

pub fn pool() -> Pool<EngineState> {
    let at_once = pools::shared_threads(MAX_THREADS);
    let class =
        Class { work: Resource::EngineMoves, at_once, waiting: WAITING_TURNS, waiting_each: WAITING_TURNS_EACH };
    Pool::new(Priority::Awaited, class)
}

pub fn level(number: u8) -> Result<Level, Error> {
    Level::new(number).ok_or(Error::Invalid(Invalid::EngineLevel))
}

/// The fixed rating of each level, from the first.
pub fn ratings() -> Vec<Rating> {
    (1..).map_while(Level::new).map(|level| Rating(level.rating())).collect()
}

/// A search for one position. Dropping it stops the search, so a reply never reaches a position it was not meant for.
///
/// The engine's clock is charged for the processor time that it uses. The rest is waiting, for a thread or for a core.
pub struct SearchTask {
    task: AbortOnDropHandle<(Option<Action>, Millis)>,
    /// Up to here, [`SearchTask::take_wait`] has told of the waiting.
    counted_to: Timestamp,
    /// Known once the search is over.
    thinking: Millis,
}

impl SearchTask {
    pub fn begin(games: Arc<Games>, record: &GameRecord, game: &Game, level: u8) -> SearchTask {
        let (began, line) = (time::steady(), game.line());
        // The search counts against the engine's opponent, so that many games slow only their own player's.
        let (opponent, created_at) = (record.users[!line.turn()], record.info.created_at);
        let source = opponent.map_or(Source::Site, Source::Member);
        let remaining = game.clock_reading(began).map(|reading| reading.remaining[line.turn()]);
        let question = Question {
            start_fen: line.fen_at(Ply(0)).to_string(),
            chess960: game.rules().start.chess960,
            moves: game.moves().iter().map(|played| played.uci.to_string()).collect(),
            level,
            clock: remaining.zip(game.rules().time_control.map(|control| control.increment())),
        };
        let uses_cache = level == TOP_LEVEL && remaining.is_none_or(|remaining| remaining >= TIME_FOR_THE_CACHE);
        let (recall, rated, ply) = (uses_cache.then(|| Recall::new(line)).flatten(), game.rules().rated, line.ply());
        let task = tokio::spawn(async move {
            // Or the member could copy their rated game's moves into this one, and the engine's answers back.
            while let Some(member) = opponent
                && !matches!(games.rated_game_since(member, created_at).await, Ok(None))
            {
                time::sleep_until(Some(time::steady() + RETRY_PAUSE)).await;
            }
            let mut searches = Searches { games, source, used: Millis::ZERO };
            let shared = match recall {
                Some(recall) => searches.move_through_cache(recall, rated).await,
                None => None,
            };
            let answer = match shared {
                Some(uci) => Ok(uci),
                None => searches.run(move |engine, stop| question.answer(&mut engine.player, stop)).await.flatten(),
            };
            let (pause, thinking) = match &answer {
                Ok(_) if remaining.is_some_and(|remaining| remaining < TIME_TO_SPARE) => (Millis::ZERO, searches.used),
                Ok(_) => (COURTESY_PAUSE, searches.used.max(COURTESY_PAUSE)),
                Err(Error::Busy | Error::TooMany { .. }) => (RETRY_PAUSE, searches.used),
                // An engine that cannot move loses on time in the end, like anyone else.
                Err(error) => {
                    tracing::warn!(%error, "the engine found no move");
                    (RETRY_PAUSE, RETRY_PAUSE)
                }
            };
            time::sleep_until(Some(began + pause)).await;
            (answer.ok().map(|uci| Action::Move { ply, uci, lag: Lag::default() }), thinking)
        });
        SearchTask { task: AbortOnDropHandle::new(task), counted_to: began, thinking: Millis::ZERO }
    }

    /// The engine's move, or nothing if it has to be asked again.
    pub async fn answer(&mut self) -> Option<Action> {
        let (action, thinking) = (&mut self.task).await.ok()?;
        self.thinking = thinking;
        action
    }

    /// How much of the time since the last call was not the engine's own. Until the search is over, that is all of it.
    pub fn take_wait(&mut self) -> Millis {
        let now = time::steady();
        let passed = now - std::mem::replace(&mut self.counted_to, now);
        (passed - std::mem::take(&mut self.thinking)).max(Millis::ZERO)
    }
}

/// The searches for one move, and the processor time that they have used.
struct Searches {
    games: Arc<Games>,
    source: Source,
    used: Millis,
}

impl Searches {
    async fn run<T: Send + 'static>(
        &mut self,
        search: impl FnOnce(&mut EngineState, &AtomicBool) -> T + Send + 'static,
    ) -> Result<T, Error> {
        let timed = |engine: &mut EngineState, stop: &AtomicBool| {
            let began = ThreadTime::now();
            (search(engine, stop), began.elapsed())
        };
        let (found, used) = self.games.engines.run_cancellable(self.source, timed).await?;
        self.used += used.into();
        Ok(found)
    }

    /// None if the move has to be found with the game's history after all.
    async fn move_through_cache(&mut self, recall: Recall, rated: bool) -> Option<UciMove> {
        let cache = self.games.evaluations.get()?.upgrade()?;
        if let Some(evaluation) = cache.recall(&recall.task, rated).await.ok()? {
            return recall.choice(&evaluation);
        }
        let task = recall.task.clone();
        let search = move |engine: &mut EngineState, stop: &AtomicBool| {
            let (analyst, began) = (engine.analyst.get_or_insert_default(), Instant::now());
            analyst.evaluate_within(&task, MAX_FIXED_SEARCH_MS, &|| unsigned(began.elapsed().into()), stop)
        };
        match self.run(search).await.ok()? {
            Outcome::CutShort(evaluation) => recall.choice(&evaluation),
            Outcome::Finished(evaluation) => {
                let choice = recall.choice(&evaluation);
                cache.remember(recall.task, evaluation);
                choice
            }
        }
    }
}

fn unsigned(millis: Millis) -> u64 {
    millis.0.max(0).unsigned_abs()
}

struct Question {
    start_fen: String,
    chess960: bool,
    moves: Vec<String>,
    level: u8,
    /// Remaining time and increment.
    clock: Option<(Millis, Millis)>,
}

impl Question {
    fn answer(&self, player: &mut Player, stop: &AtomicBool) -> Result<UciMove, Error> {
        let turn = Turn {
            start_fen: &self.start_fen,
            chess960: self.chess960,
            moves: &self.moves,
            level: level(self.level)?,
            clock: self.clock.map(|(remaining, increment)| TurnClock {
                remaining_ms: unsigned(remaining),
                increment_ms: unsigned(increment),
            }),
            seed: rand::random(),
        };
        let began = Instant::now();
        let uci = player.choose(&turn, &|| unsigned(began.elapsed().into()), stop).map_err(Error::invalid)?;
        Ok(uci.parse().expect("the engine writes its moves in UCI"))
    }
}
