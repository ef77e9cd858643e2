//! The engine as a player.

use std::sync::atomic::AtomicBool;
use std::time::Instant;

use cpu_time::ThreadTime;
use kempelen_analysis::{Analyst, Outcome};
use kempelen_engine::{Level, Player, Turn, TurnClock};
use kempelen_game::elo::Rating;
use kempelen_game::{Action, Game, Lag, Millis, Ply, Timestamp};
use shakmaty::uci::UciMove;
use tokio_util::task::AbortOnDropHandle;

use super::pairing::MAX_UNFINISHED_GAMES;
use super::recall::Recall;
use crate::limits::Source;
use crate::pools::{self, Class, Pool, Priority};
use crate::{Club, Error, time};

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
/// The level that asks the shared store, and gives back what it computes.
const TOP_LEVEL: u8 = 8;
/// With less on its clock it budgets its time, and so cannot make the fixed search that the store needs.
const TIME_FOR_THE_STORE: Millis = Millis::seconds(15);
const MAX_FIXED_SEARCH_MS: u64 = 1_400;

#[derive(Default)]
pub struct Mind {
    player: Player,
    /// Made when the top level first needs it.
    analyst: Option<Analyst>,
}

pub fn pool() -> Pool<Mind> {
    let at_once = pools::shared_threads(MAX_THREADS);
    let class = Class { work: "engine moves", at_once, waiting: WAITING_TURNS, waiting_each: WAITING_TURNS_EACH };
    Pool::new(Priority::Awaited, class)
}

pub fn level(number: u8) -> Result<Level, Error> {
    Level::new(number).ok_or_else(|| Error::invalid("The engine's levels are 1 to 8."))
}

/// The fixed rating of each level, from the first.
pub fn ratings() -> Vec<Rating> {
    (1..).map_while(Level::new).map(|level| Rating(level.rating())).collect()
}

/// A search for one position. Dropping it stops the search, so a reply never reaches a position it was not meant for.
///
/// The engine's clock is charged for the processor time that it uses. The rest is waiting, for a thread or for a core.
pub struct Thought {
    task: AbortOnDropHandle<(Option<Action>, Millis)>,
    /// Up to here, [`Thought::take_wait`] has told of the waiting.
    counted_to: Timestamp,
    /// Known once the search is over.
    thinking: Millis,
}

impl Thought {
    pub fn begin(club: Club, source: Source, game: &Game, level: u8) -> Thought {
        let (began, line) = (time::steady(), game.line());
        let remaining = game.clock_reading(began).map(|reading| reading.remaining[line.turn()]);
        let question = Question {
            start_fen: line.fen_at(Ply(0)).to_string(),
            chess960: game.rules().start.chess960,
            moves: game.moves().iter().map(|played| played.uci.to_string()).collect(),
            level,
            clock: remaining.zip(game.rules().time_control.map(|control| control.increment())),
        };
        let uses_store = level == TOP_LEVEL && remaining.is_none_or(|remaining| remaining >= TIME_FOR_THE_STORE);
        let (recall, rated, ply) = (uses_store.then(|| Recall::new(line)).flatten(), game.rules().rated, line.ply());
        let task = tokio::spawn(async move {
            let mut searches = Searches { club, source, used: Millis::ZERO };
            let shared = match recall {
                Some(recall) => searches.move_through_store(recall, rated).await,
                None => None,
            };
            let answer = match shared {
                Some(uci) => Ok(uci),
                None => searches.run(move |mind, stop| question.answer(&mut mind.player, stop)).await.flatten(),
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
        Thought { task: AbortOnDropHandle::new(task), counted_to: began, thinking: Millis::ZERO }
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
    club: Club,
    source: Source,
    used: Millis,
}

impl Searches {
    async fn run<T: Send + 'static>(
        &mut self,
        search: impl FnOnce(&mut Mind, &AtomicBool) -> T + Send + 'static,
    ) -> Result<T, Error> {
        let timed = |mind: &mut Mind, stop: &AtomicBool| {
            let began = ThreadTime::now();
            (search(mind, stop), began.elapsed())
        };
        let (found, used) = self.club.0.games.engines.run_cancellable(self.source, timed).await?;
        self.used += used.into();
        Ok(found)
    }

    /// None if the move has to be found with the game's history after all.
    async fn move_through_store(&mut self, recall: Recall, rated: bool) -> Option<UciMove> {
        if let Some(stored) = self.club.recall_for_play(&recall.task, rated).await.ok()? {
            return recall.choice(&stored.evaluation);
        }
        let task = recall.task.clone();
        let search = move |mind: &mut Mind, stop: &AtomicBool| {
            let (analyst, began) = (mind.analyst.get_or_insert_default(), Instant::now());
            analyst.evaluate_within(&task, MAX_FIXED_SEARCH_MS, &|| unsigned(began.elapsed().into()), stop)
        };
        match self.run(search).await.ok()? {
            Outcome::CutShort(evaluation) => recall.choice(&evaluation),
            Outcome::Finished(evaluation) => {
                let choice = recall.choice(&evaluation);
                self.club.remember_from_play(recall.task, evaluation);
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
        uci.parse().map_err(Error::invalid)
    }
}
