//! The buttons of the admin's pages, and where their outcomes are shown.

use kempelen_game::club::{AdminAction, AdminSection};
use kempelen_game::{GameId, UserId};
use leptos::prelude::*;
use leptos::server_fn::codec::{GetUrl, Json};

use crate::pages::{absolute, confirm, copy_field};
use crate::problem::Problem;
#[cfg(feature = "ssr")]
use crate::request;
use crate::submission::Submission;

#[server(prefix = "/data", endpoint = "admin", input = GetUrl)]
pub async fn load_admin(section: Option<String>, search: Option<String>, page: u32) -> Result<AdminSection, Problem> {
    let (section, search) = (section.unwrap_or_default(), search.unwrap_or_default());
    Ok(request::club().admin().section(&request::require_member()?, &section, &search, page).await?)
}

#[server(prefix = "/form", endpoint = "admin", input = Json, client = crate::client::PageClient)]
pub async fn administer(action: AdminAction) -> Result<Option<String>, Problem> {
    Ok(request::club().admin().act(&request::principal(), action).await?)
}

/// Sends the page's requests, and brings it up to date after each.
#[derive(Clone, Copy)]
pub struct Desk {
    submission: Submission<Option<String>>,
    section: RwSignal<AdminSection>,
    address: Signal<Address>,
    /// The row or card that this copy's buttons are in, and the one from which the last request came.
    place: Place,
    last_place: RwSignal<Option<Place>>,
}

/// The section, what is searched for, and the page.
pub type Address = (Option<String>, Option<String>, u32);

#[derive(Clone, Copy, PartialEq)]
pub enum Place {
    Page,
    Backups,
    Boards,
    Checkers,
    Member(UserId),
    Game(GameId),
    ChatLine(i64),
    Report(i64),
}

impl Desk {
    pub fn new(section: RwSignal<AdminSection>, address: Signal<Address>) -> Desk {
        Desk { submission: Submission::new(), section, address, place: Place::Page, last_place: RwSignal::new(None) }
    }

    pub fn at(self, place: Place) -> Desk {
        Desk { place, ..self }
    }

    /// The section is drawn again even if it cannot be loaded, so that no control shows what was not saved.
    pub async fn reload(self) {
        let Some((name, search, page)) = self.address.try_get_untracked() else { return };
        let fresh = load_admin(name, search, page).await;
        self.section.try_update(|section| fresh.map(|fresh| *section = fresh));
    }

    pub fn send(self, action: AdminAction) {
        self.submission.send(async move {
            let outcome = administer(action).await;
            self.reload().await;
            let is_listed = self.section.try_with_untracked(|section| self.place.is_in(section)) == Some(true);
            self.last_place.try_set(Some(if is_listed { self.place } else { Place::Page }));
            outcome
        });
    }

    /// The last request's failure or secret, if it came from here. `label` says what a secret is for.
    pub fn outcome(self, label: String) -> AnyView {
        let secret = move || {
            let secret = self.submission.success()??;
            let text = if secret.starts_with('/') { absolute(&secret) } else { secret };
            Some(copy_field(format!("{label} It is not shown again."), move || text.clone()))
        };
        let content = move || view! { <div class="outcome">{self.submission.problem()} {secret.clone()}</div> };
        (move || (self.last_place.get() == Some(self.place)).then(&content)).into_any()
    }

    /// Runs when a request from here has made something.
    pub fn on_secret(self, react: impl Fn() + 'static) {
        self.submission.on_success(move |secret| {
            if secret.is_some() && self.last_place.get() == Some(self.place) {
                react();
            }
        });
    }

    pub fn button(self, label: &'static str, action: AdminAction) -> AnyView {
        view! { <button type="button" class="button" on:click=move |_| self.send(action.clone())>{label}</button> }
            .into_any()
    }

    /// Once a state is set, its button stays in place and does nothing, so that a second tap cannot undo the first.
    pub fn state_button(
        self,
        label: &'static str,
        done_label: &'static str,
        is_done: bool,
        action: AdminAction,
    ) -> AnyView {
        match is_done {
            true => view! { <button type="button" class="button" disabled>{done_label}</button> }.into_any(),
            false => self.button(label, action),
        }
    }

    /// For what cannot be undone.
    pub fn grave_button(self, label: &'static str, question: String, action: AdminAction) -> AnyView {
        let press = move |_| {
            if confirm(&question) {
                self.send(action.clone());
            }
        };
        view! { <button type="button" class="button danger" on:click=press>{label}</button> }.into_any()
    }
}

impl Place {
    fn is_in(self, section: &AdminSection) -> bool {
        match (self, section) {
            (Place::Member(id), AdminSection::Members(page)) => page.rows.iter().any(|member| member.id == id),
            (Place::Game(id), AdminSection::Games(page)) => page.rows.iter().any(|game| game.info.id == id),
            (Place::ChatLine(id), AdminSection::Chat(page)) => page.rows.iter().any(|(_, line)| line.id == id),
            (Place::Report(id), AdminSection::Reports(page)) => page.rows.iter().any(|report| report.id == id),
            _ => true,
        }
    }
}
