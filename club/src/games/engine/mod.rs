//! The engine as a player.

mod checkers;
mod question;
mod recall;

use std::sync::Arc;
use std::sync::atomic::AtomicBool;
use std::time::Instant;

use cpu_time::ThreadTime;
use kempelen_analysis::{Analyst, Outcome};
use kempelen_engine::Player;
use kempelen_engine::search::{Searcher, Setup};
use kempelen_game::engines::EngineId;
use kempelen_game::{Action, AnyLine, Game, Lag, Millis, Timestamp};
use shakmaty::uci::UciMove;
use tokio_util::task::AbortOnDropHandle;

use self::checkers::CheckersQuestion;
pub(crate) use self::question::replay;
use self::question::{Answer, Question};
pub(crate) use self::recall::EvaluationCache;
use self::recall::Recall;
use super::Games;
use super::record::{GameRecord, PlayingEngine};
use super::terms::MAX_UNFINISHED_GAMES;
use crate::limits::Source;
use crate::pools::{self, Class, Pool, Priority};
use crate::{Error, Resource, time};

/// Room for one turn from every game that a small machine could keep going.
const WAITING_TURNS: usize = 1024;
/// One from each of a member's games.
const WAITING_TURNS_EACH: usize = MAX_UNFINISHED_GAMES as usize;
/// Each thread keeps its own hash table.
const MAX_THREADS: usize = 4;
/// An instant reply is hard to follow, so an engine takes at least this long while it has time to spare.
const COURTESY_PAUSE: Millis = Millis(400);
const TIME_TO_SPARE: Millis = Millis::seconds(30);
/// After a failure, such as a full queue.
const RETRY_PAUSE: Millis = Millis::seconds(1);
/// The level that asks the evaluation cache, and gives back what it computes.
const TOP_LEVEL: EngineId = EngineId::Level(8);
/// With less on its clock it budgets its time, and so cannot make the fixed search that the cache needs.
const TIME_FOR_THE_CACHE: Millis = Millis::seconds(15);
const MAX_FIXED_SEARCH_MS: u64 = 1_400;
const CHECKERS_TABLE_MEGABYTES: usize = 8;

/// Each part is made when it is first needed.
#[derive(Default)]
pub struct EngineState {
    player: Option<Player>,
    analyst: Option<Analyst>,
    short_searcher: Option<Searcher>,
    checkers: Option<kempelen_checkers_engine::Searcher>,
}

impl EngineState {
    fn checkers_searcher(&mut self) -> &mut kempelen_checkers_engine::Searcher {
        use kempelen_checkers_engine::{Searcher, Setup};
        self.checkers.get_or_insert_with(|| Searcher::new(Setup::new(CHECKERS_TABLE_MEGABYTES)))
    }

    /// Its table is small, since it is cleared for each of the clubmates' short searches.
    fn short_searcher(&mut self) -> &mut Searcher {
        self.short_searcher.get_or_insert_with(|| Searcher::new(Setup::new(1)))
    }
}

pub fn pool() -> Pool<EngineState> {
    let at_once = pools::shared_threads(MAX_THREADS);
    let class =
        Class { work: Resource::EngineMoves, at_once, waiting: WAITING_TURNS, waiting_each: WAITING_TURNS_EACH };
    Pool::new(Priority::Awaited, class)
}

enum AnyQuestion {
    Chess(Question),
    Checkers(CheckersQuestion),
}

impl Games {
    fn question(&self, record: &GameRecord, game: &Game, engine: PlayingEngine) -> AnyQuestion {
        match game.line() {
            AnyLine::Chess(line) => AnyQuestion::Chess(Question::new(record, game, line, engine)),
            AnyLine::Checkers(line) => {
                AnyQuestion::Checkers(CheckersQuestion::new(game, line, engine, &self.engines.endgames))
            }
        }
    }

    /// It has a pool of its own, so that a game never waits behind other games' searches for the answer.
    pub(super) async fn engine_takes_draw(&self, record: &GameRecord, game: &Game, engine: PlayingEngine) -> bool {
        let (question, source) = (self.question(record, game, engine), source_of(record, engine));
        let answer = self
            .draw_offers
            .run(source, move |state| match question {
                AnyQuestion::Chess(question) => question.takes_a_draw(state.short_searcher()),
                AnyQuestion::Checkers(question) => Ok(question.takes_a_draw(state.checkers_searcher())),
            })
            .await;
        answer.flatten().unwrap_or(false)
    }
}

/// An engine's work counts against its opponent, so that many games slow only their own player's.
fn source_of(record: &GameRecord, engine: PlayingEngine) -> Source {
    record.users[!engine.side].map_or(Source::Site, Source::Member)
}

/// A search for one position. Dropping it stops the search, so a reply never reaches a position it was not meant for.
///
/// The engine's clock is charged for its processor time, or for the time that it pretends to think. The rest
/// is waiting, for a thread or for a core.
pub struct SearchTask {
    task: AbortOnDropHandle<(Option<Action>, Millis)>,
    /// Up to here, [`SearchTask::take_wait`] has told of the waiting.
    counted_to: Timestamp,
    /// Known once the search is over.
    thinking: Millis,
}

impl SearchTask {
    pub fn begin(games: Arc<Games>, record: &GameRecord, game: &Game, engine: PlayingEngine) -> SearchTask {
        let (began, line) = (time::steady(), game.line());
        let (opponent, created_at, source) =
            (record.users[!engine.side], record.info.created_at, source_of(record, engine));
        let remaining = game.clock_reading(began).map(|reading| reading.remaining[engine.side]);
        let question = games.question(record, game, engine);
        let uses_cache = engine.id == TOP_LEVEL && remaining.is_none_or(|remaining| remaining >= TIME_FOR_THE_CACHE);
        let (recall, rated, ply) =
            (line.chess().filter(|_| uses_cache).and_then(Recall::new), game.rules().rated, line.ply());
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
                Some(uci) => Ok(Answer { uci: Some(uci.into()), thinking: Millis::ZERO }),
                None => searches.answer(question).await,
            };
            let has_time_to_spare = remaining.is_none_or(|remaining| remaining >= TIME_TO_SPARE);
            let courtesy = if has_time_to_spare { COURTESY_PAUSE } else { Millis::ZERO };
            let (pause, thinking) = match &answer {
                Ok(answer) => (answer.thinking.max(courtesy), searches.used.max(answer.thinking).max(courtesy)),
                Err(Error::Busy | Error::TooMany { .. }) => (RETRY_PAUSE, searches.used),
                // An engine that cannot move loses on time in the end, like anyone else.
                Err(error) => {
                    tracing::warn!(%error, "the engine found no move");
                    (RETRY_PAUSE, RETRY_PAUSE)
                }
            };
            time::sleep_until(Some(began + pause)).await;
            let action = |answer: Answer| {
                answer.uci.map_or(Action::Resign, |uci| Action::Move { ply, uci, lag: Lag::default() })
            };
            (answer.ok().map(action), thinking)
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
        let (found, used) = self.games.searches.run_cancellable(self.source, timed).await?;
        self.used += used.into();
        Ok(found)
    }

    async fn answer(&mut self, question: AnyQuestion) -> Result<Answer, Error> {
        let question = match question {
            AnyQuestion::Chess(question) => question,
            AnyQuestion::Checkers(question) => {
                let chosen = self.run(move |state, stop| question.answer(state.checkers_searcher(), stop)).await??;
                return Ok(Answer { uci: Some(chosen.into()), thinking: Millis::ZERO });
            }
        };
        let trained = match question.engine.id {
            EngineId::Trained(row) => self.games.engines.trained_network(row).await?,
            _ => None,
        };
        self.run(move |state, stop| question.answer(trained, state, stop)).await.flatten()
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
            analyst.evaluate_within(&task, MAX_FIXED_SEARCH_MS, &|| began.elapsed().as_millis() as u64, stop)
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
