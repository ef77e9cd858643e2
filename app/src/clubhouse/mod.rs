//! The club's own pages: its news, its calendar, and what it says of itself.

mod articles;
mod calendar;
mod calls;

use kempelen_game::club::{Article, ClubPage, ClubhouseView};
use leptos::prelude::*;
use leptos_meta::Title;
use leptos_router::components::A;
use leptos_router::hooks::use_params_map;

use self::calls::{Clubhouse, load_clubhouse};
use crate::pages::page_number;
use crate::problem::{NoSuchPage, when_loaded};
use crate::{club_profile, viewer};

#[component]
pub fn ClubhousePage() -> impl IntoView {
    let (params, number) = (use_params_map(), page_number());
    when_loaded(
        Resource::new(move || (params.read().get("page"), number.get()), |(_, number)| load_clubhouse(number)),
        page,
    )
}

fn page(first: ClubhouseView) -> AnyView {
    let is_admin = viewer::member().is_some_and(|viewer| viewer.admin);
    // An admin also has those that are yet to be written.
    let is_offered = |page: &ClubPage| is_admin || first.pages.iter().any(|shown| shown.article.page == Some(*page));
    let offered: Vec<ClubPage> = ClubPage::ALL.into_iter().filter(is_offered).collect();
    let clubhouse = Clubhouse { view: RwSignal::new(first), is_admin };
    let (title, content) = match use_params_map().read_untracked().get("page") {
        None => (
            "The club",
            view! { <div class="clubhouse">{news(clubhouse)} {calendar::card(clubhouse)}</div> }.into_any(),
        ),
        Some(key) => match offered.iter().find(|page| page.key() == key) {
            Some(&page) => (page.title(), own_page(clubhouse, page)),
            None => return view! { <NoSuchPage /> }.into_any(),
        },
    };
    let tab = |page: ClubPage| view! { <A href=format!("/club/{}", page.key())>{page.title()}</A> };
    view! {
        <Title text=title />
        <div class="page">
            <h1>{club_profile::get().read_untracked().shown_name().to_owned()}</h1>
            <nav class="tabs" aria-label="The club"><A href="/club" exact=true>"News and calendar"</A> {offered.into_iter().map(tab).collect_view()}</nav>
            {content}
        </div>
    }
    .into_any()
}

fn news(clubhouse: Clubhouse) -> AnyView {
    let posts = move || clubhouse.view.get().news.rows;
    let (number, has_more) = clubhouse.view.with_untracked(|view| (view.news.number, view.news.has_more));
    let link =
        |number: u32, label: &'static str| view! { <a class="button" href=format!("/club?page={number}")>{label}</a> };
    let new_post = clubhouse.is_admin.then(|| {
        view! { <details class="card stack more"><summary>"Write a post"</summary> <div class="stack">{articles::editor(clubhouse, Article::default())}</div></details> }
    });
    view! {
        <section class="stack" aria-label="News">
            {new_post}
            <p class="empty" hidden=move || !posts().is_empty()>"There is no news yet."</p>
            <For each=posts key=|shown| (shown.article.id, shown.article.revision) children=move |shown| articles::card(clubhouse, shown) />
            <div class="buttons">{(number > 1).then(|| link(number - 1, "Newer"))} {has_more.then(|| link(number + 1, "Older"))}</div>
        </section>
    }
    .into_any()
}

fn own_page(clubhouse: Clubhouse, page: ClubPage) -> AnyView {
    let shown =
        Memo::new(move |_| clubhouse.view.read().pages.iter().find(|shown| shown.article.page == Some(page)).cloned());
    let content = move || match shown.get() {
        Some(shown) => articles::card(clubhouse, shown),
        None => {
            let editor = articles::editor(
                clubhouse,
                Article { page: Some(page), title: page.title().to_owned(), ..Article::default() },
            );
            view! { <section class="card stack"><p class="muted">"Nobody else sees this page until you publish it."</p> {editor}</section> }.into_any()
        }
    };
    content.into_any()
}
