//! Parts of the pages that list things: dates, numbers, paging, searching and rows of games.

use kempelen_game::club::Page;
use kempelen_game::view::GameSummary;
use kempelen_game::{Side, Timestamp};
use leptos::prelude::*;
use leptos_router::components::Form;
use leptos_router::hooks::use_location;
use leptos_router::location::Url;

use crate::board;
use crate::widgets::{icon, player_name};

/// In UTC, since the server and the browser must write the same.
pub fn date(moment: Timestamp) -> String {
    civil(moment).map(|at| format!("{} {:.3} {}", at.day(), at.month().to_string(), at.year())).unwrap_or_default()
}

pub fn date_and_time(moment: Timestamp) -> String {
    civil(moment).map(|at| format!("{}, {:02}:{:02} UTC", date(moment), at.hour(), at.minute())).unwrap_or_default()
}

fn civil(moment: Timestamp) -> Option<time::UtcDateTime> {
    time::UtcDateTime::from_unix_timestamp(moment.0 / 1000).ok()
}

/// `1,234,567`.
pub fn grouped(number: u64) -> String {
    match number {
        0..1000 => number.to_string(),
        _ => format!("{},{:03}", grouped(number / 1000), number % 1000),
    }
}

pub fn counted(number: u64, noun: &str) -> String {
    format!("{} {noun}{}", grouped(number), if number == 1 { "" } else { "s" })
}

/// A path with a query of the fields that are not empty.
pub fn address<'a>(path: &str, fields: impl IntoIterator<Item = (&'static str, &'a str)>) -> String {
    let fields = fields.into_iter().filter(|(_, value)| !value.is_empty());
    let query: Vec<String> = fields.map(|(name, value)| format!("{name}={}", Url::escape(value))).collect();
    if query.is_empty() { path.to_owned() } else { format!("{path}?{}", query.join("&")) }
}

/// `use_query_map` goes stale when a link changes a route's parameters and its query at once. This does not.
pub fn query() -> Memo<leptos_router::params::ParamsMap> {
    use_location().query
}

/// The address's `page`, or 1.
pub fn page_number() -> Signal<u32> {
    let query = query();
    Signal::derive(move || query.read().get("page").and_then(|number| number.parse().ok()).unwrap_or(1))
}

/// A page's rows with the links to its neighbours, or `when_empty`.
pub fn paged<T>(page: Page<T>, when_empty: &'static str, row: impl Fn(T) -> AnyView) -> AnyView {
    let link = |number: u32, label: &'static str| {
        let mut query = query().get_untracked();
        query.replace("page", number.to_string());
        view! { <a class="button" href=use_location().pathname.get_untracked() + &query.to_query_string()>{label}</a> }
    };
    let (newer, older) = (
        (page.number > 1).then(|| link(page.number - 1, "Newer")),
        page.has_more.then(|| link(page.number + 1, "Older")),
    );
    let rows = match page.rows.is_empty() {
        true => view! { <p class="empty">{when_empty}</p> }.into_any(),
        false => view! { <ul class="card rows">{page.rows.into_iter().map(row).collect_view()}</ul> }.into_any(),
    };
    view! { {rows} <div class="buttons">{newer} {older}</div> }.into_any()
}

/// Puts what is typed into the address as `q`.
pub fn search_box(label: &'static str) -> AnyView {
    let (path, typed) = (use_location().pathname.get_untracked(), query().get_untracked().get("q"));
    view! {
        <Form method="get" action=path>
            <div class="search-box" role="search">
                <input type="search" name="q" value=typed.clone() aria-label=label placeholder=label autocapitalize="none" />
                <button class="button" aria-label="Search">{icon(icondata_lu::LuSearch)}</button>
            </div>
        </Form>
    }
    .into_any()
}

pub fn member_link(name: &str) -> AnyView {
    view! { <a class="member" href=format!("/@/{name}")>{name.to_owned()}</a> }.into_any()
}

/// A game's players and result beside its last position, with `extra` at the end of the row.
pub fn game_row(game: GameSummary, extra: AnyView) -> AnyView {
    let GameSummary { info, picture, ending, rating_changes, you, .. } = game;
    let verdict = match ending.zip(you).and_then(|(ending, side)| Some(ending.result.winner()? == side)) {
        Some(true) => "gain",
        Some(false) => "loss",
        None => "",
    };
    view! {
        <li>
            <a class="game-row" href=format!("/{}", info.id)>
                {board::picture(Signal::stored(picture), you.unwrap_or(Side::White))}
                <span>
                    {info.rules.kind().sides().map(|side| player_name(&info.players[side], rating_changes[side]))}
                    <span class=verdict>{ending.map_or("In progress".to_owned(), |ending| ending.describe())}</span>
                    <small>{format!("{} · {}", info.terms(), date(info.created_at))}</small>
                </span>
            </a>
            {extra}
        </li>
    }
    .into_any()
}

/// A secret that is shown once, in a field that selects it for copying.
pub fn copy_field(label: impl Into<String>, text: impl Fn() -> String + Send + 'static) -> AnyView {
    let select = |event: leptos::ev::FocusEvent| event_target::<web_sys::HtmlInputElement>(&event).select();
    view! { <label class="field secret">{label.into()} <input readonly prop:value=text on:focus=select /></label> }
        .into_any()
}

/// A link to pass on. Unless the admin has named the site's address, only a browser knows it.
pub fn absolute(path: &str) -> String {
    if cfg!(feature = "ssr") {
        return path.to_owned();
    }
    let named = document().query_selector("meta[name=public-url]").ok().flatten();
    let site = named.and_then(|meta| meta.get_attribute("content")).or_else(|| window().location().origin().ok());
    site.unwrap_or_default() + path
}

pub fn confirm(question: &str) -> bool {
    window().confirm_with_message(question).unwrap_or(false)
}
