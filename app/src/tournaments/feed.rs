//! A tournament as the server last told it, and the way to send it commands.

use std::collections::HashMap;
use std::time::Duration;

use kempelen_game::Timestamp;
use kempelen_game::club::ErrorKind;
use kempelen_game::tournaments::{
    Command, EntrantView, PersonId, SectionView, Settings, Stage, TournamentId, TournamentLine, TournamentNews,
    TournamentView,
};
use kempelen_game::view::GameSummary;
use leptos::prelude::*;
use leptos::task::spawn_local;
use leptos_router::hooks::use_params_map;

use super::calls;
use crate::browser;
use crate::pages::{confirm, query};
use crate::problem::{Problem, when_loaded};
use crate::submission::Submission;

const REFRESH: Duration = Duration::from_secs(2);

#[derive(Clone, Copy)]
pub struct Feed {
    pub id: TournamentId,
    pub view: RwSignal<TournamentView>,
    pub settings: Memo<Settings>,
    pub stage: Memo<Stage>,
    pub can_organise: Memo<bool>,
    /// The one in the address, or else the viewer's own.
    pub section_index: Memo<usize>,
    pub section: Memo<SectionView>,
    pub entrants: Memo<HashMap<PersonId, EntrantView>>,
    pub chat: RwSignal<Vec<TournamentLine>>,
    pub live: RwSignal<Vec<GameSummary>>,
    /// By the server's clock.
    pub now: RwSignal<Timestamp>,
    pub trouble: RwSignal<Option<Problem>>,
    /// The server's time and the browser's, when the last news came.
    heard_at: StoredValue<Option<(Timestamp, Timestamp)>>,
}

/// Draws the tournament in the address.
pub fn when_opened(page: fn(TournamentNews) -> AnyView) -> AnyView {
    let params = use_params_map();
    let id = Memo::new(move |_| params.read().get("id").unwrap_or_default());
    when_loaded(Resource::new(move || id.get(), |id| calls::load_news(id, None)), page)
}

impl Feed {
    pub fn open(TournamentNews { view, chat, live, now }: TournamentNews) -> Option<Feed> {
        let (view, query) = (RwSignal::new(view?), query());
        let section_index = Memo::new(move |_| {
            let view = view.read();
            let own =
                view.sections.iter().position(|section| view.you.is_some_and(|you| section.entrant(you).is_some()));
            let chosen = query.read().get("section").and_then(|section| section.parse().ok());
            chosen.filter(|&section| section < view.sections.len()).or(own).unwrap_or(0)
        });
        let all =
            move || view.read().sections.iter().flat_map(|it| &it.entrants).map(|it| (it.id, it.clone())).collect();
        let feed = Feed {
            id: view.read_untracked().card.id,
            view,
            settings: Memo::new(move |_| view.read().card.settings.clone()),
            stage: Memo::new(move |_| view.read().card.stage),
            can_organise: Memo::new(move |_| view.read().can_organise),
            section_index,
            section: Memo::new(move |_| view.read().sections.get(section_index.get()).cloned().unwrap_or_default()),
            entrants: Memo::new(move |_| all()),
            chat: RwSignal::new(chat),
            live: RwSignal::new(live),
            now: RwSignal::new(now),
            trouble: RwSignal::new(None),
            heard_at: StoredValue::new(None),
        };
        browser::every(REFRESH, move || {
            if !document().hidden() {
                spawn_local(feed.refresh());
            }
        });
        browser::every(Duration::from_millis(500), move || {
            feed.heard_at
                .get_value()
                .into_iter()
                .for_each(|(server, own)| feed.now.set(server + (browser::now() - own)));
        });
        Some(feed)
    }

    pub async fn refresh(self) {
        let Some(known) = self.view.try_with_untracked(|view| view.revision) else { return };
        let news = calls::load_news(self.id.to_string(), Some(known)).await;
        // Answers can overtake each other, and the page may be gone.
        let Some(known) = self.view.try_with_untracked(|view| view.revision) else { return };
        self.trouble.set(news.as_ref().err().cloned());
        let Ok(news) = news else { return };
        news.view.filter(|view| view.revision > known).into_iter().for_each(|view| self.view.set(view));
        self.chat.set(news.chat);
        self.live.set(news.live);
        self.heard_at.set_value(Some((news.now, browser::now())));
    }

    /// Asks about any warnings. It gives true if the command was carried out.
    pub fn send(self, submission: Submission<bool>, command: Command) {
        submission.send(async move {
            let carry_out = async {
                let warnings = calls::send_command(self.id, command.clone(), false).await?;
                let question: String = warnings.iter().map(|warning| format!("{warning}\n")).collect();
                let is_insisted_on = !warnings.is_empty() && confirm(&format!("{question}\nDo it all the same?"));
                if is_insisted_on {
                    calls::send_command(self.id, command, true).await?;
                }
                Ok(warnings.is_empty() || is_insisted_on)
            };
            let outcome = carry_out.await;
            self.refresh().await;
            outcome
        });
    }

    pub fn button(
        self,
        submission: Submission<bool>,
        class: &'static str,
        label: impl Into<String>,
        command: Command,
    ) -> AnyView {
        view! { <button type="button" class=class on:click=move |_| self.send(submission, command.clone())>{label.into()}</button> }.into_any()
    }

    pub fn name(self, person: PersonId) -> String {
        self.entrants.read().get(&person).map_or("another player".to_owned(), |entrant| entrant.details.name.clone())
    }

    /// Says when what is shown may be out of date.
    pub fn notice(self) -> AnyView {
        let words = move || {
            self.trouble.get().map(|trouble| match trouble.kind {
                Some(ErrorKind::NotFound) => "This tournament has been deleted.".to_owned(),
                _ => format!("What you see may be out of date. {trouble}"),
            })
        };
        view! { <p class="problem" role="status">{words}</p> }.into_any()
    }
}
