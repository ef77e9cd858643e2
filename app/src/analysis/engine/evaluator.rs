//! Follows a board: asks the cache about each position, searches further, and gives back what it finds.

use std::collections::BTreeMap;
use std::time::Duration;

use kempelen_analysis::{Finding, Key, Task, WorkerReport};
use kempelen_game::Timestamp;
use leptos::prelude::*;
use leptos::task::spawn_local;
use shakmaty::{Chess, Position};

use super::note::{Note, Origin, Reading};
use crate::analysis::calls::{Reply, contribute, look_up};
use crate::analysis::pause_lending_while;
use crate::analysis::worker::Engine;
use crate::browser;
use crate::inbox::Inbox;

/// Positions that are stepped past faster than this are not asked about.
const SETTLING: Duration = Duration::from_millis(100);
/// After a refusal or a failure, since a rated game moves on and a network comes back.
const RETRY_INTERVAL: Duration = Duration::from_secs(2);
const IN_RATED_GAME: &str = "The engine is off until your rated game is over.";
/// A shorter search is too short to be timed.
const TIMED_MILLIS: u64 = 100;
/// A page that follows a board for days starts afresh after so many positions.
const MAX_NOTES: usize = 2_000;

/// A position, and the number of lines.
type Question = (Key, u8);

#[derive(Clone, Copy)]
pub struct Evaluator {
    pub reading: Memo<Option<Reading>>,
    /// Whether more is to come for this position.
    pub is_working: Memo<bool>,
    pub can_go_deeper: Memo<bool>,
    /// Why the position is not being searched.
    pub obstacle: RwSignal<Option<String>>,
    pub nodes_per_second: RwSignal<Option<u64>>,
    question: Memo<Option<Question>>,
    /// A position has a note once the cache has answered for it.
    notes: RwSignal<BTreeMap<Question, Note>>,
    stages: usize,
    engine: Engine,
    search_began: StoredValue<Timestamp>,
}

impl Evaluator {
    /// It makes at most `stages` ever longer searches of a position.
    pub fn follow(position: Memo<Chess>, is_on: Signal<bool>, lines: Signal<u8>, stages: usize) -> Evaluator {
        let (inbox, is_wanted) = (Inbox::get(), is_on);
        let is_on: Signal<bool> = Memo::new(move |_| is_wanted.get() && inbox.rated_game.read().is_none()).into();
        let key = Memo::new(move |_| {
            is_on.get().then(|| position.get()).filter(|shown| !shown.is_game_over()).map(|shown| Key::of(&shown))
        });
        let question = Memo::new(move |_| Some((key.get()?.ok()?, lines.get())));
        let (notes, obstacle) = (RwSignal::new(BTreeMap::<Question, Note>::new()), RwSignal::new(None::<String>));
        let note = Memo::new(move |_| notes.read().get(&question.get()?).cloned());
        let evaluator = Evaluator {
            reading: Memo::new(move |_| note.get()?.reading),
            is_working: Memo::new(move |_| {
                let is_open = question.read().is_some() && obstacle.with(Option::is_none);
                is_open && note.read().as_ref().is_none_or(|note| note.next_search().is_some())
            }),
            can_go_deeper: Memo::new(move |_| note.read().as_ref().and_then(Note::deeper).is_some()),
            obstacle,
            nodes_per_second: RwSignal::new(None),
            question,
            notes,
            stages,
            engine: Engine::new(),
            search_began: StoredValue::default(),
        };
        Effect::new(move || {
            let flaw = key.get().and_then(Result::err).map(|flaw| flaw.to_string());
            obstacle.set(if is_wanted.get() && !is_on.get() { Some(IN_RATED_GAME.to_owned()) } else { flaw });
            if !is_on.get() {
                evaluator.engine.stop();
            }
            evaluator.turn_to(question.get());
        });
        browser::every(RETRY_INTERVAL, move || {
            let unanswered = question.get_untracked().filter(|question| !notes.read_untracked().contains_key(question));
            if let Some(question) = unanswered.filter(|_| obstacle.read_untracked().is_some()) {
                spawn_local(evaluator.ask_store(question));
            }
        });
        pause_lending_while(is_on);
        evaluator
    }

    pub fn go_deeper(self) {
        if let Some(question) = self.question.get_untracked() {
            self.revise(&question, Note::go_deeper);
            self.advance();
        }
    }

    fn turn_to(self, question: Option<Question>) {
        if self.engine.task().map(question_of) != question {
            self.engine.abandon_long_search();
        }
        match question.filter(|question| !self.notes.read_untracked().contains_key(question)) {
            Some(new) => browser::once_settled(SETTLING, move || spawn_local(self.ask_store(new))),
            None => self.advance(),
        }
    }

    async fn ask_store(self, question: Question) {
        let reply = look_up(question.0.clone(), question.1).await;
        let Some(current) = self.question.try_get_untracked() else { return };
        // Only the server can say that no rated game forbids it, so without its answer nothing is searched.
        let (stored, obstacle) = match reply {
            Ok(Reply::Given(stored)) => (Some(stored), None),
            Ok(Reply::Nothing) => (None, None),
            Ok(Reply::Refused(reason)) => (None, Some(reason)),
            Err(problem) => (None, Some(problem.error)),
        };
        if current.as_ref() == Some(&question) {
            self.obstacle.set(obstacle.clone());
        }
        if obstacle.is_some() {
            return;
        }
        let note = Note::new(question.1, self.stages, stored);
        self.notes.update(|notes| {
            if notes.len() >= MAX_NOTES && current.as_ref() == Some(&question) {
                notes.clear();
            }
            notes.entry(question).or_insert(note);
        });
        self.advance();
    }

    fn next_task(self) -> Option<Task> {
        let question = self.question.get_untracked().filter(|_| self.obstacle.read_untracked().is_none())?;
        let effort = self.notes.read_untracked().get(&question)?.next_search()?;
        Some(Task { position: question.0, effort })
    }

    fn advance(self) {
        if let Some(task) = self.next_task()
            && self.engine.when_free(move |report| self.hear(report)).is_some()
        {
            self.search_began.set_value(browser::now());
            self.engine.search(task);
        }
    }

    fn hear(self, report: WorkerReport) {
        match report {
            WorkerReport::Ready(_) => {}
            WorkerReport::Progress { evaluation, nodes } => {
                let millis = (browser::now() - self.search_began.get_value()).0.unsigned_abs();
                if millis >= TIMED_MILLIS {
                    self.nodes_per_second.set(Some(nodes * 1000 / millis));
                }
                if let Some(task) = self.engine.task() {
                    self.revise(&question_of(task), |note| note.progress(evaluation));
                }
            }
            WorkerReport::Done(finding) => self.keep(finding),
            WorkerReport::Failed(reason) => self.obstacle.set(Some(reason)),
        }
        self.advance();
    }

    fn keep(self, finding: Finding) {
        let effort = finding.task.effort;
        let reading = Reading { evaluation: finding.evaluation.clone(), origin: Origin::Browser };
        self.revise(&question_of(finding.task.clone()), |note| note.finish(effort, reading));
        if effort.is_storable() {
            // The analysis is none the worse if the cache does not take it.
            spawn_local(async move { drop(contribute(finding).await) });
        }
    }

    fn revise(self, question: &Question, change: impl FnOnce(&mut Note)) {
        if let Some(note) = self.notes.write().get_mut(question) {
            change(note);
        }
    }
}

fn question_of(task: Task) -> Question {
    (task.position, task.effort.lines)
}
