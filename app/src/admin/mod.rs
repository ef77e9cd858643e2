//! The pages from which an admin runs the site.

mod desk;
mod details;
mod lists;
mod overview;
mod roster;
mod set_up;

use kempelen_game::club::AdminSection;
use leptos::prelude::*;
use leptos_meta::Title;
use leptos_router::components::A;
use leptos_router::hooks::use_params_map;

pub use self::desk::administer;
use self::desk::{Address, Desk, load_admin};
pub use self::set_up::{ClubPage, RosterPage, WelcomePage};
use crate::pages::{page_number, query, search_box};
use crate::problem::when_loaded;

#[component]
pub fn AdminPage() -> impl IntoView {
    let address = address();
    when_loaded(Resource::new(move || address.get(), |(section, search, page)| load_admin(section, search, page)), page)
}

/// The title and the tabs that every section has.
pub fn heading() -> AnyView {
    let tabs = [
        ("", "Overview"),
        ("/club", "Club"),
        ("/members", "Members"),
        ("/roster", "Invitations"),
        ("/reports", "Reports"),
        ("/games", "Games"),
        ("/chat", "Chat"),
        ("/fair-play", "Fair play"),
        ("/opponents", "Opponents"),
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

fn address() -> Signal<Address> {
    let (params, query, page) = (use_params_map(), query(), page_number());
    Signal::derive(move || (params.read().get("section"), query.read().get("q"), page.get()))
}

fn page(first: AdminSection) -> AnyView {
    let search = match first {
        AdminSection::Members(_) => Some("Find a member"),
        AdminSection::Games(_) => Some("A member's name, or a game's link"),
        AdminSection::Chat(_) => Some("Lines by a member"),
        AdminSection::Overview(_) | AdminSection::Reports(_) | AdminSection::Audit(_) => None,
    };
    let section = RwSignal::new(first);
    let desk = Desk::new(section, address());
    view! {
        <Title text="Admin" />
        <div class="page">
            {heading()}
            {search.map(search_box)}
            {desk.outcome(String::new())}
            {move || match section.get() {
                AdminSection::Overview(overview) => overview::cards(desk, overview),
                AdminSection::Members(page) => lists::members(desk, page),
                AdminSection::Games(page) => lists::games(desk, page),
                AdminSection::Chat(page) => lists::chat(desk, page),
                AdminSection::Reports(page) => lists::reports(desk, page),
                AdminSection::Audit(page) => lists::audit(page),
            }}
        </div>
    }
    .into_any()
}
