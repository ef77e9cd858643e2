//! A page's copy of a study. It shows the server's chapter with the viewer's unanswered edits on top.

use std::time::Duration;

use kempelen_archive::tree::{Path, Tree};
use kempelen_archive::view::Step;
use kempelen_game::club::ErrorKind;
use kempelen_learning::edit::{Change, Edit};
use kempelen_learning::study::{Chapter, ChapterCard, Command, Right, StudyNews, StudyView};
use leptos::prelude::*;
use leptos::task::spawn_local;
use shakmaty::uci::UciMove;

use crate::archive::cursor::Cursor;
use crate::browser;
use crate::browser::socket::{Connectivity, Socket};
use crate::problem::Problem;
use crate::study_calls::{change_study, edit_chapter, load_chapter};
use crate::submission::{RETRY_PAUSE, Submission};

/// What is typed meanwhile goes in one request.
const TYPING_PAUSE: Duration = Duration::from_millis(400);

#[derive(Clone, Copy)]
pub struct Room {
    pub id: i64,
    pub study: RwSignal<StudyView>,
    pub right: Memo<Right>,
    /// The chapter that is shown. Its revision is left out, so that it does not change with each edit.
    pub chapter: Memo<ChapterCard>,
    /// The chapter to show, once it has been fetched.
    pub wanted: RwSignal<i64>,
    pub cursor: Cursor,
    pub path: Memo<Path>,
    /// Why the study can no longer be seen.
    pub refusal: RwSignal<Option<String>>,
    pub problem: RwSignal<Option<Problem>>,
    confirmed: RwSignal<Chapter>,
    /// With their chapters. The first is on its way, and the browser keeps them all through a reload.
    unanswered: RwSignal<Vec<(i64, Edit)>>,
    /// A reader's moves, which stay on their own board.
    tried: StoredValue<Vec<Edit>>,
    socket: Socket,
}

impl Room {
    pub fn open(first: StudyView, chapter: Chapter) -> Room {
        let (id, cursor, wanted) = (first.card.id, Cursor::new(chapter.steps.clone(), 0), RwSignal::new(chapter.id));
        let (first_card, study, confirmed) = (first.chapters[0].clone(), RwSignal::new(first), RwSignal::new(chapter));
        let card = Memo::new(move |earlier: Option<&ChapterCard>| {
            let card = study.read().chapters.iter().find(|card| card.id == confirmed.read().id).cloned();
            ChapterCard {
                id: confirmed.read().id,
                revision: 0,
                ..card.unwrap_or_else(|| earlier.unwrap_or(&first_card).clone())
            }
        });
        let room = Room {
            id,
            study,
            right: Memo::new(move |_| study.read().card.right),
            chapter: card,
            wanted,
            cursor,
            path: Memo::new(move |_| {
                cursor.steps.with(|steps| Tree::new(steps).path_to(cursor.at.get().min(steps.len() - 1)))
            }),
            refusal: RwSignal::default(),
            problem: RwSignal::default(),
            confirmed,
            unanswered: RwSignal::default(),
            tried: StoredValue::default(),
            socket: Socket::new(),
        };
        let side = Memo::new(move |_| card.with(|card| (card.id, card.side)));
        cursor.orientation.set(side.get_untracked().1);
        Effect::new(move || cursor.orientation.set(side.get().1));
        room.socket.keep_open(format!("/socket/study/{id}"), move |news| room.hear(news));
        room.keep_fetching();
        room.keep_sending();
        room
    }

    pub fn may_edit(self) -> bool {
        self.right.get() >= Right::Edit
    }

    pub fn status(self) -> &'static str {
        match (self.socket.link.get() == Connectivity::Reconnecting, self.unanswered.read().is_empty()) {
            (true, true) => "Reconnecting…",
            (true, false) => "Not saved yet. Reconnecting…",
            (false, false) => "Saving…",
            (false, true) if self.may_edit() => "Saved",
            (false, true) => "",
        }
    }

    /// Goes on to the chapter that the command adds or brings back.
    pub fn commands(self) -> (Submission<Option<i64>>, impl Fn(Command) + Copy + Send + Sync + 'static) {
        let submission = Submission::new();
        submission
            .on_success(move |chapter: Option<i64>| chapter.into_iter().for_each(|chapter| self.wanted.set(chapter)));
        (submission, move |command| submission.send(change_study(self.id, command)))
    }

    pub fn play(self, moves: &[UciMove]) {
        let mut tree = Tree::new(&self.cursor.steps.get_untracked());
        let at = tree.play(self.cursor.at.get_untracked(), moves);
        if at < self.cursor.steps.read_untracked().len() {
            self.cursor.at.set(at)
        } else {
            self.submit(tree.path_to(at), Change::Add)
        }
    }

    /// Of the move that is shown.
    pub fn change(self, change: Change) {
        self.submit(self.path.get_untracked(), change);
    }

    fn submit(self, path: Path, change: Change) {
        let (chapter, edit) =
            (self.confirmed.read_untracked().id, Edit { nonce: browser::nonce(), path: path.clone(), change });
        if untrack(|| self.may_edit()) {
            self.unanswered.update(|unanswered| queue(unanswered, chapter, edit));
            self.problem.set(None);
        } else {
            self.tried.write_value().push(edit);
        }
        self.redraw(&path);
    }

    /// Shows as much of the path as there is.
    fn redraw(self, path: &[String]) {
        let (id, mut tree) = self.confirmed.with_untracked(|chapter| (chapter.id, Tree::new(&chapter.steps)));
        let unanswered =
            self.unanswered.get_untracked().into_iter().filter(|(chapter, _)| *chapter == id).map(|(_, edit)| edit);
        unanswered.chain(self.tried.get_value()).for_each(|edit| _ = edit.apply(&mut tree));
        let (steps, at): (Vec<Step>, _) =
            tree.lay_out((0..=path.len()).rev().find_map(|plies| tree.find(&path[..plies])).unwrap_or(0));
        if steps[..] != self.cursor.steps.read_untracked()[..] {
            self.cursor.steps.set(steps.into());
        }
        if at != self.cursor.at.get_untracked() {
            self.cursor.at.set(at);
        }
    }

    fn hear(self, news: StudyNews) {
        match news {
            StudyNews::State { study } => {
                if let Some(first) = study
                    .chapters
                    .first()
                    .filter(|_| study.chapters.iter().all(|it| it.id != self.wanted.get_untracked()))
                {
                    self.wanted.set(first.id);
                }
                self.study.set(*study);
                self.refusal.set(None);
            }
            StudyNews::Edited { chapter, revision, edit } => self.confirm(chapter, revision, &edit),
            StudyNews::Led { spot } => self.study.write().spot = spot,
            StudyNews::Refused { message } => self.refusal.set(Some(message)),
            StudyNews::Pong => {}
        }
    }

    /// An edit comes both as news and as its request's answer. One that is out of turn has the chapter fetched.
    fn confirm(self, chapter: i64, revision: i64, edit: &Edit) {
        self.unanswered.write().retain(|(_, own)| own.nonce != edit.nonce);
        self.study
            .write()
            .chapters
            .iter_mut()
            .filter(|card| card.id == chapter)
            .for_each(|card| card.revision = revision.max(card.revision));
        if self.confirmed.with_untracked(|shown| (shown.id, shown.revision + 1) == (chapter, revision)) {
            self.confirmed.update(|shown| {
                let mut tree = Tree::new(&shown.steps);
                edit.apply(&mut tree);
                (shown.steps, shown.revision) = (tree.lay_out(0).0, revision);
                shown.nonces.push(edit.nonce);
            });
            self.redraw(&self.path.get_untracked());
        }
    }

    fn keep_fetching(self) {
        let is_fetching = RwSignal::new(false);
        Effect::new(move || {
            let (id, (shown, revision)) = (self.wanted.get(), self.confirmed.with(|shown| (shown.id, shown.revision)));
            let is_behind = self.study.read().chapters.iter().any(|card| card.id == id && card.revision > revision);
            if (id != shown || is_behind) && !is_fetching.get() && self.refusal.read().is_none() {
                is_fetching.set(true);
                spawn_local(async move {
                    match load_chapter(self.id, id).await {
                        Ok(chapter) if !is_fetching.is_disposed() => self.take(chapter),
                        _ => browser::sleep(RETRY_PAUSE).await,
                    }
                    is_fetching.try_set(false);
                });
            }
        });
    }

    fn take(self, chapter: Chapter) {
        let is_same = chapter.id == self.confirmed.read_untracked().id;
        if !is_same {
            self.tried.write_value().clear();
        }
        self.unanswered.write().retain(|(_, own)| !chapter.nonces.contains(&own.nonce));
        self.confirmed.set(chapter);
        self.redraw(&if is_same { self.path.get_untracked() } else { Path::new() });
    }

    fn keep_sending(self) {
        let key = move || format!("draft {} study {}", crate::client::viewer_id().unwrap_or_default(), self.id);
        let is_sending = RwSignal::new(false);
        Effect::new(move |has_run: Option<()>| {
            if has_run.is_none() {
                let mut kept: Vec<(i64, Edit)> =
                    browser::recall(&key()).and_then(|json| serde_json::from_str(&json).ok()).unwrap_or_default();
                kept.retain(|(_, edit)| !self.confirmed.read_untracked().nonces.contains(&edit.nonce));
                self.unanswered.set(kept);
                self.redraw(&self.path.get_untracked());
            }
            let unanswered = self.unanswered.get();
            let Some((chapter, edit)) = unanswered.first().cloned() else { return browser::forget(&key()) };
            browser::remember(&key(), &serde_json::to_string(&unanswered).expect("an edit is plain data"));
            if !is_sending.get() {
                is_sending.set(true);
                spawn_local(async move {
                    let answer = edit_chapter(self.id, chapter, edit.clone()).await;
                    if !is_sending.is_disposed() {
                        browser::sleep(self.settle(chapter, &edit, answer)).await;
                    }
                    is_sending.try_set(false);
                });
            }
        });
    }

    /// Returns how long to wait before the next edit is sent.
    fn settle(self, chapter: i64, edit: &Edit, answer: Result<Option<i64>, Problem>) -> Duration {
        let typed = if let Change::Comment { typed, .. } = &edit.change { Some(typed) } else { None };
        match answer {
            Ok(Some(revision)) => self.confirm(chapter, revision, edit),
            // The answer to an earlier try was lost, and the next state tells of the new revision.
            Ok(None) => self.unanswered.write().retain(|(_, own)| own.nonce != edit.nonce),
            Err(problem) if problem.is_passing() => return RETRY_PAUSE,
            Err(problem) if problem.kind == Some(ErrorKind::Unidentified) => {
                self.problem.set(Some(problem));
                return RETRY_PAUSE;
            }
            Err(Problem { error, .. }) => {
                let text = typed.map(|typed| format!(" Your comment was: {typed}")).unwrap_or_default();
                self.problem.set(Some(Problem::new(format!("Not saved. {error}{text}"))));
                self.unanswered.write().retain(|(_, own)| own.nonce != edit.nonce);
                self.redraw(&self.path.get_untracked());
            }
        }
        if typed.is_some() { TYPING_PAUSE } else { Duration::ZERO }
    }
}

/// More typing joins a comment that has not been sent yet.
fn queue(unanswered: &mut Vec<(i64, Edit)>, chapter: i64, edit: Edit) {
    if let ([_, .., (last_chapter, last)], Change::Comment { seen, typed }) = (&mut unanswered[..], &edit.change)
        && (*last_chapter, &last.path) == (chapter, &edit.path)
        && let Change::Comment { typed: so_far, .. } = &mut last.change
        && so_far == seen
    {
        return so_far.clone_from(typed);
    }
    unanswered.push((chapter, edit));
}
