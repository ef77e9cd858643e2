//! A bounded queue that is fair to everyone in it.

use std::collections::{HashMap, VecDeque};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::time::Duration;

use tokio::sync::oneshot;
use tokio::time::Instant;

use crate::limits::Source;
use crate::{Error, Resource};

/// A class of cost: how much of one kind of work goes on at once, and how much more may wait.
#[derive(Clone, Copy, Debug)]
pub struct Class {
    /// In the plural, as a refusal names it.
    pub work: Resource,
    pub at_once: usize,
    pub waiting: usize,
    /// How many of those may be one source's.
    pub waiting_each: usize,
}

impl Class {
    /// Work cannot be interrupted, so nobody gets more than half of the places, and a newcomer need not wait for them.
    fn at_once_for(&self, source: Source) -> usize {
        if source == Source::Site { self.at_once } else { self.at_once.div_ceil(2) }
    }
}

/// Gives out turns, first to the source that has lately held them for the least time. So whoever asks for much waits
/// behind their own work, and nobody else does. Clones share the queue.
#[derive(Clone)]
pub struct Turns(Arc<Mutex<Queue>>);

/// A place in the queue, and then at work. Dropping it gives up either.
pub struct Turn {
    turns: Turns,
    source: Source,
    ticket: u64,
}

struct Queue {
    class: Class,
    lines: HashMap<Source, Line>,
    running: usize,
    waiting: usize,
    last_ticket: u64,
    /// What a source would have used, had it been here all along with an equal share. Newcomers start from it.
    par: Duration,
}

/// One source's work.
#[derive(Default)]
struct Line {
    used: Duration,
    running: HashMap<u64, Instant>,
    waiting: VecDeque<(u64, oneshot::Sender<()>)>,
}

impl Turns {
    pub fn new(class: Class) -> Turns {
        let queue = Queue { class, lines: HashMap::new(), running: 0, waiting: 0, last_ticket: 0, par: Duration::ZERO };
        Turns(Arc::new(Mutex::new(queue)))
    }

    /// Waits for a turn. A source whose line is full is refused at once. When the whole queue is, the longest line
    /// loses its last place.
    pub async fn take(&self, source: Source) -> Result<Turn, Error> {
        let (call, called) = oneshot::channel();
        let ticket = self.queue().join(source, call)?;
        let turn = Turn { turns: self.clone(), source, ticket };
        called.await.map_err(|_| Error::Busy)?;
        Ok(turn)
    }

    fn queue(&self) -> MutexGuard<'_, Queue> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

impl Drop for Turn {
    fn drop(&mut self) {
        self.turns.queue().leave(self.source, self.ticket);
    }
}

impl Line {
    fn is_idle(&self) -> bool {
        self.running.is_empty() && self.waiting.is_empty()
    }
}

impl Queue {
    fn join(&mut self, source: Source, call: oneshot::Sender<()>) -> Result<u64, Error> {
        let line = self.lines.entry(source).or_default();
        if line.waiting.len() >= self.class.waiting_each && source != Source::Site {
            return Err(Error::TooMany { what: self.class.work, wait_seconds: 1 });
        }
        if line.is_idle() {
            line.used = line.used.max(self.par);
        }
        self.last_ticket += 1;
        line.waiting.push_back((self.last_ticket, call));
        self.waiting += 1;
        self.call_next();
        if self.waiting > self.class.waiting {
            self.shorten_the_longest_line();
        }
        Ok(self.last_ticket)
    }

    fn leave(&mut self, source: Source, ticket: u64) {
        let sources = self.lines.values().filter(|line| !line.is_idle()).count();
        if let Some(line) = self.lines.get_mut(&source) {
            if let Some(began) = line.running.remove(&ticket) {
                let held = began.elapsed();
                line.used += held;
                self.par += held / sources as u32;
                self.running -= 1;
            } else if let Some(place) = line.waiting.iter().position(|(waiter, _)| *waiter == ticket) {
                line.waiting.remove(place);
                self.waiting -= 1;
            }
        }
        // A source is remembered while it is above par, so that asking for one thing at a time gains nothing.
        let is_quiet = self.running + self.waiting == 0;
        self.lines.retain(|_, line| !line.is_idle() || (line.used > self.par && !is_quiet));
        self.call_next();
    }

    fn call_next(&mut self) {
        while self.running < self.class.at_once {
            let class = &self.class;
            let may_run =
                self.lines.iter_mut().filter(|(source, line)| line.running.len() < class.at_once_for(**source));
            let first_in_line = may_run.filter_map(|(_, line)| Some((line.waiting.front()?.0, line)));
            let next = first_in_line.min_by_key(|(ticket, line)| (line.running.len(), line.used, *ticket));
            let Some((_, line)) = next else { return };
            let (ticket, call) = line.waiting.pop_front().expect("the line has a first");
            line.running.insert(ticket, Instant::now());
            self.running += 1;
            self.waiting -= 1;
            call.send(()).ok();
        }
    }

    fn shorten_the_longest_line(&mut self) {
        let longest = self.lines.values_mut().max_by_key(|line| {
            let last_ticket = line.waiting.back().map(|(ticket, _)| *ticket);
            (line.waiting.len(), line.used, last_ticket)
        });
        if longest.and_then(|line| line.waiting.pop_back()).is_some() {
            self.waiting -= 1;
        }
    }
}

#[cfg(test)]
mod tests {
    use std::pin::Pin;
    use std::task::Poll;

    use futures_util::poll;
    use kempelen_game::UserId;

    use super::*;

    const GREEDY: Source = Source::Member(UserId(1));
    const OTHER: Source = Source::Member(UserId(2));
    const THIRD: Source = Source::Member(UserId(3));

    type Waiter<'a> = Pin<Box<dyn Future<Output = Result<Turn, Error>> + 'a>>;

    fn turns(at_once: usize) -> Turns {
        Turns::new(Class { work: Resource::Searches, at_once, waiting: 4, waiting_each: 3 })
    }

    async fn waiter(turns: &Turns, source: Source) -> Waiter<'_> {
        let mut waiter: Waiter<'_> = Box::pin(turns.take(source));
        assert!(poll!(&mut waiter).is_pending());
        waiter
    }

    #[tokio::test]
    async fn one_source_never_holds_every_place() {
        let turns = turns(2);
        let _first = turns.take(GREEDY).await.unwrap();
        let _second = waiter(&turns, GREEDY).await;
        assert!(matches!(poll!(Box::pin(turns.take(OTHER))), Poll::Ready(Ok(_))));
    }

    #[tokio::test(start_paused = true)]
    async fn short_work_passes_long_work_until_it_has_had_as_much_time() {
        let turns = turns(1);
        let long = turns.take(GREEDY).await.unwrap();
        let (mut next_long, mut short) = (waiter(&turns, GREEDY).await, waiter(&turns, OTHER).await);
        tokio::time::advance(Duration::from_millis(950)).await;
        drop(long);
        let mut passed = 0;
        while poll!(&mut next_long).is_pending() {
            let turn = short.await.unwrap();
            short = waiter(&turns, OTHER).await;
            tokio::time::advance(Duration::from_millis(100)).await;
            drop(turn);
            passed += 1;
        }
        assert_eq!(passed, 10);
    }

    #[tokio::test]
    async fn a_full_queue_turns_away_whoever_has_most_in_it() {
        let turns = turns(1);
        let _running = turns.take(GREEDY).await.unwrap();
        let mut line = [waiter(&turns, GREEDY).await, waiter(&turns, GREEDY).await, waiter(&turns, GREEDY).await];
        assert!(matches!(turns.take(GREEDY).await, Err(Error::TooMany { what: Resource::Searches, .. })));

        let _others = [waiter(&turns, OTHER).await, waiter(&turns, THIRD).await];
        assert!(matches!(poll!(&mut line[2]), Poll::Ready(Err(Error::Busy))));
        assert!(poll!(&mut line[1]).is_pending());
    }

    #[tokio::test]
    async fn an_asker_who_leaves_frees_their_place_and_is_forgotten() {
        let turns = turns(1);
        let running = turns.take(GREEDY).await.unwrap();
        for _ in 0..10 {
            drop(waiter(&turns, GREEDY).await);
        }
        let called_but_gone = waiter(&turns, OTHER).await;
        drop((running, called_but_gone));
        let queue = turns.queue();
        assert_eq!((queue.running, queue.waiting, queue.lines.len()), (0, 0, 0));
    }
}
