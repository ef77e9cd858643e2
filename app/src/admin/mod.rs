//! The pages from which an admin runs the site.

mod lists;
mod overview;

use kempelen_game::club::{AdminAction, AdminSection};
use leptos::prelude::*;
use leptos::server_fn::codec::{GetUrl, Json};
use leptos::task::spawn_local;
use leptos_meta::Title;
use leptos_router::components::A;
use leptos_router::hooks::use_params_map;

use crate::pages::{absolute, confirm, copy_field, page_number, query, search_box};
use crate::problem::{Problem, problem_of, when_loaded};
#[cfg(feature = "ssr")]
use crate::request;
use crate::widgets::PressGuard;

#[server(prefix = "/data", endpoint = "admin", input = GetUrl)]
async fn load_admin(section: Option<String>, search: Option<String>, page: u32) -> Result<AdminSection, Problem> {
    let (section, search) = (section.unwrap_or_default(), search.unwrap_or_default());
    Ok(request::club().admin().section(&request::require_member()?, &section, &search, page).await?)
}

#[server(prefix = "/form", endpoint = "admin", input = Json, client = crate::client::PageClient)]
async fn administer(action: AdminAction) -> Result<Option<String>, Problem> {
    Ok(request::club().admin().act(&request::principal(), action).await?)
}

#[derive(Clone, Copy)]
struct Desk {
    action: ServerAction<Administer>,
    pause: PressGuard,
}

impl Desk {
    fn send(self, action: AdminAction) {
        self.pause.begin();
        self.action.dispatch(Administer { action });
    }

    fn button(self, label: &'static str, action: AdminAction) -> AnyView {
        let press = move |_| self.send(action.clone());
        view! { <button type="button" class="button" disabled=move || self.pause.is_on() on:click=press>{label}</button> }.into_any()
    }

    /// Once a state is set, its button stays in place and does nothing, so that a second tap cannot undo the first.
    fn state_button(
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
    fn grave_button(self, label: &'static str, question: String, action: AdminAction) -> AnyView {
        let press = move |_| {
            if confirm(&question) {
                self.send(action.clone());
            }
        };
        view! { <button type="button" class="button danger" disabled=move || self.pause.is_on() on:click=press>{label}</button> }.into_any()
    }
}

#[component]
pub fn AdminPage() -> impl IntoView {
    let address = address();
    when_loaded(Resource::new(move || address.get(), |(section, search, page)| load_admin(section, search, page)), page)
}

/// The title and the tabs that every section has.
pub fn heading() -> AnyView {
    let tabs = [
        ("", "Overview"),
        ("/members", "Members"),
        ("/games", "Games"),
        ("/chat", "Chat"),
        ("/fair-play", "Fair play"),
        ("/audit", "Audit log"),
    ];
    view! {
        <h1>"Admin"</h1>
        <nav class="tabs" aria-label="Admin">
            {tabs.map(|(path, label)| view! { <A href=format!("/admin{path}") exact=true>{label}</A> })}
        </nav>
    }
    .into_any()
}

fn address() -> Signal<(Option<String>, Option<String>, u32)> {
    let (params, query, page) = (use_params_map(), query(), page_number());
    Signal::derive(move || (params.read().get("section"), query.read().get("q"), page.get()))
}

fn page(first: AdminSection) -> AnyView {
    let search = match first {
        AdminSection::Members(_) => Some("Find a member"),
        AdminSection::Games(_) => Some("A member's name, or a game's link"),
        AdminSection::Chat(_) => Some("Lines by a member"),
        AdminSection::Overview(_) | AdminSection::Audit(_) => None,
    };
    let (desk, section, address) =
        (Desk { action: ServerAction::new(), pause: PressGuard::new() }, RwSignal::new(first), address());
    let reload = move || {
        let (name, search, page) = address.get_untracked();
        spawn_local(async move {
            load_admin(name, search, page).await.map(|fresh| section.try_set(fresh)).ok();
            desk.pause.end_soon();
        });
    };
    Effect::watch(move || desk.action.version().get(), move |_, _, _| reload(), false);
    let secret = move || {
        let secret = desk.action.value().get()?.ok()??;
        let (label, text) = match secret.starts_with('/') {
            true => ("Pass this link on. It works once, and is not shown again.", absolute(&secret)),
            false => ("The token for the board's bridge. It is not shown again.", secret),
        };
        Some(copy_field(label, move || text.clone()))
    };
    view! {
        <Title text="Admin" />
        <div class="page">
            {heading()}
            {search.map(search_box)}
            <div class="outcome">{problem_of(desk.action.value().into())} {secret}</div>
            {move || match section.get() {
                AdminSection::Overview(overview) => overview::cards(desk, overview),
                AdminSection::Members(page) => lists::members(desk, page),
                AdminSection::Games(page) => lists::games(desk, page),
                AdminSection::Chat(page) => lists::chat(desk, page),
                AdminSection::Audit(page) => lists::audit(page),
            }}
        </div>
    }
    .into_any()
}
