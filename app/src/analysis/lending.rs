//! Lending a member's browser to the site's queue of positions.
//!
//! The choice holds for all tabs, but only the one that was last in front does the work. That is where the member plays
//! or analyses, so it is the one that knows when to pause.

use std::time::Duration;

use kempelen_analysis::cache::Answer;
use kempelen_analysis::{Build, Finding, WorkerReport};
use leptos::ev;
use leptos::prelude::*;
use leptos::task::spawn_local;

use crate::analysis::calls::{Reply, answer_job, lease_job};
use crate::analysis::worker::Engine;
use crate::lazy_part::lazy_part;
use crate::pages::counted;
use crate::problem::Problem;
use crate::widgets::icon;
use crate::{browser, viewer};

/// Holds the name of the member who lends, so that the next to log in does not inherit the choice.
const LENDER_KEY: &str = "lender";
const WORKING_TAB_KEY: &str = "lending-tab";
/// How often an empty queue is asked again.
const RETRY_INTERVAL: Duration = Duration::from_secs(5);

#[derive(Clone, Copy)]
pub struct Lender {
    pub is_on: RwSignal<bool>,
    /// Since the page was loaded.
    pub jobs_done: RwSignal<u64>,
    /// Why the lending ended by itself.
    refusal: RwSignal<Option<String>>,
    /// The member's own games and analyses on this page.
    pauses: RwSignal<usize>,
    is_working_tab: RwSignal<bool>,
    /// The token of the job that is being searched.
    job: RwSignal<Option<String>>,
    is_calling: StoredValue<bool>,
    engine: Engine,
}

pub fn provide() {
    provide_context(Lender {
        is_on: RwSignal::new(false),
        jobs_done: RwSignal::new(0),
        refusal: RwSignal::new(None),
        pauses: RwSignal::new(0),
        is_working_tab: RwSignal::new(false),
        job: RwSignal::new(None),
        is_calling: StoredValue::new(false),
        engine: Engine::new(),
    });
}

/// Keeps the processor for the member, while the calling component is shown.
pub fn pause_lending_while(is_needed: Signal<bool>) {
    let Lender { pauses, .. } = expect_context();
    Effect::new(move || {
        if is_needed.get() {
            pauses.update(|pauses| *pauses += 1);
            on_cleanup(move || pauses.update(|pauses| *pauses -= 1));
        }
    });
}

/// Does the work, and says so on every page.
#[component]
pub fn Lending() -> impl IntoView {
    let Some(viewer) = viewer::member() else { return ().into_any() };
    let lender: Lender = expect_context();
    lender.agree_with_other_tabs(viewer.name);
    let has_been_on = Memo::new(move |before: Option<&bool>| before == Some(&true) || lender.is_on.get());
    (move || has_been_on.get().then(|| lazy_part!(at_work(lender), drop))).into_any()
}

#[cfg_attr(feature = "hydrate", leptos::wasm_split::wasm_split(workspace, wasm_split_path = leptos::wasm_split, fallible))]
fn at_work(lender: Lender) -> Result<AnyView, Problem> {
    Effect::new(move || {
        if !lender.is_on.get() {
            return lender.stop();
        }
        lender.refusal.set(None);
        if !lender.may_work() {
            lender.engine.abandon_long_search();
        }
        if lender.engine.task().is_none() {
            lender.job.set(None);
        }
        lender.advance();
    });
    browser::every(RETRY_INTERVAL, move || lender.advance());

    let activity = move || match (lender.is_working_tab.get(), lender.pauses.get()) {
        (false, _) => "working in another tab".to_owned(),
        (true, 1..) => "paused while you play or analyse".to_owned(),
        (true, 0) => {
            let state = if lender.job.read().is_some() { "working" } else { "waiting for work" };
            format!("{} done, {state}", counted(lender.jobs_done.get(), "position"))
        }
    };
    let notice = move || {
        let (title, detail, way_out) = match (lender.is_on.get(), lender.refusal.get()) {
            (true, _) => ("Lending this browser", activity.into_any(), "Stop"),
            (false, refusal) => ("The lending has stopped", refusal?.into_any(), "Dismiss"),
        };
        let end = move |_| {
            lender.is_on.set(false);
            lender.refusal.set(None);
        };
        Some(view! {
            <aside class="card lending" aria-label="Lending">
                {icon(icondata_lu::LuCpu)}
                <a href="/analysis/store"><strong>{title}</strong> <small>{detail}</small></a>
                <button type="button" class="button" on:click=end>{way_out}</button>
            </aside>
        })
    };
    Ok(notice.into_any())
}

impl Lender {
    fn agree_with_other_tabs(self, member: String) {
        let (member, tab) = (StoredValue::new(member), StoredValue::new(String::new()));
        let take_over = move || {
            if self.is_on.get_untracked() {
                browser::remember(WORKING_TAB_KEY, &tab.get_value());
                self.is_working_tab.set(true);
            }
        };
        let read_choice = move || {
            let is_on = browser::recall(LENDER_KEY) == Some(member.get_value());
            if is_on != self.is_on.get_untracked() {
                self.is_on.set(is_on);
            }
            match browser::recall(WORKING_TAB_KEY).filter(|working| !working.is_empty()) {
                Some(working) => self.is_working_tab.set(working == tab.get_value()),
                None => take_over(),
            }
        };
        Effect::new(move || {
            tab.set_value(js_sys::Math::random().to_bits().to_string());
            read_choice();
        });
        Effect::new(move || {
            let is_on = self.is_on.get();
            if is_on != (browser::recall(LENDER_KEY) == Some(member.get_value())) {
                browser::remember(LENDER_KEY, &if is_on { member.get_value() } else { String::new() });
            }
            if document().has_focus() == Ok(true) {
                take_over();
            }
        });
        browser::listen(ev::storage, move |_| read_choice());
        browser::listen(ev::focus, move |_| take_over());
        browser::listen(ev::pagehide, move |_| {
            if self.is_working_tab.get_untracked() {
                browser::remember(WORKING_TAB_KEY, "");
            }
        });
    }

    fn may_work(self) -> bool {
        self.is_on.get() && self.is_working_tab.get() && self.pauses.get() == 0
    }

    fn advance(self) {
        if untrack(|| self.may_work())
            && !self.is_calling.get_value()
            && let Some(build) = self.engine.when_free(move |report| self.hear(report))
        {
            self.is_calling.set_value(true);
            spawn_local(self.take_job(build));
        }
    }

    async fn take_job(self, build: Build) {
        let reply = lease_job(build).await;
        self.is_calling.set_value(false);
        match reply {
            // A lease that is not used runs out, and the job goes to another.
            Ok(Reply::Given(lease))
                if untrack(|| self.may_work()) && self.engine.when_free(move |report| self.hear(report)).is_some() =>
            {
                self.job.set(Some(lease.token));
                self.engine.search(lease.task);
            }
            Ok(Reply::Refused(reason)) => self.give_up(reason),
            Ok(_) | Err(_) => {}
        }
    }

    fn hear(self, report: WorkerReport) {
        match report {
            WorkerReport::Ready(_) => self.advance(),
            WorkerReport::Progress { .. } => {}
            WorkerReport::Done(Finding { build, evaluation, .. }) => {
                if let Some(token) = self.job.get_untracked() {
                    self.is_calling.set_value(true);
                    spawn_local(self.hand_in(Answer { token, build, evaluation }));
                }
            }
            WorkerReport::Failed(reason) => self.give_up(reason),
        }
    }

    async fn hand_in(self, answer: Answer) {
        let is_delivered = answer_job(answer).await.is_ok();
        self.is_calling.set_value(false);
        self.job.set(None);
        if is_delivered {
            self.jobs_done.update(|done| *done += 1);
            self.advance();
        }
    }

    fn stop(self) {
        self.engine.stop();
        self.job.set(None);
    }

    fn give_up(self, reason: String) {
        self.refusal.set(Some(reason));
        self.is_on.set(false);
    }
}
