//! The pages of a physical board: for its watchers, for the person who sits at it, and for its operator.

mod calls;
mod camera;
mod feed;
mod operator;
mod prompts;
mod queue;
mod seat;
mod senses;
mod settings;
mod stage;
mod status;
mod top_view;

use kempelen_game::BoardId;
use kempelen_game::boards::{BoardView, TableView};
use leptos::prelude::*;
use leptos_meta::Title;
use leptos_router::hooks::{use_params_map, use_query_map};

use self::calls::{BoardPage, load_board};
use self::feed::Feed;
use crate::opponents::menu;
use crate::problem::{dead_end, when_loaded};

#[component]
pub fn LivePage() -> impl IntoView {
    page(|page| {
        let ((feed, tabs), engines) = (open(&page, ""), engine_options(&page));
        view! {
            {tabs}
            <div class="with-robot spectating">
                {stage::stage(feed, page.game, false)}
                {status::beside(feed, move || (status::status_card(feed), queue::queue_card(feed, engines, None)).into_any())}
            </div>
        }
        .into_any()
    })
}

#[component]
pub fn TabletPage() -> impl IntoView {
    page(|page| {
        let ((feed, tabs), engines) = (open(&page, "/tablet"), engine_options(&page));
        let code = page.seat_code.or(use_query_map().get_untracked().get("code")).unwrap_or_default();
        let code = RwSignal::new(code);
        let cards = move || {
            (seat::seat_card(feed, code), status::status_card(feed), queue::queue_card(feed, engines, Some(code)))
                .into_any()
        };
        view! {
            {tabs}
            <div class="with-robot">
                {stage::stage(feed, page.game, true)}
                {status::beside(feed, cards)}
            </div>
        }
        .into_any()
    })
}

#[component]
pub fn OperatorPage() -> impl IntoView {
    page(|page| {
        let Some(code) = &page.seat_code else {
            #[cfg(feature = "ssr")]
            crate::request::set_status(axum::http::StatusCode::FORBIDDEN);
            return dead_end(crate::problem::Problem::new("This page is for admins.".to_owned()));
        };
        let (feed, tabs) = open(&page, "/operate");
        view! {
            {tabs}
            <div class="operator">
                {status::beside(feed, move || status::status_card(feed))}
                <div class="cards" hidden=feed.is_gone>{operator::cards(feed, code)}</div>
            </div>
        }
        .into_any()
    })
}

/// The board's card, for the page of a game that is being played on it.
pub fn beside_game(board: BoardView, table: Option<TableView>) -> AnyView {
    let feed = Feed::open(board, table);
    status::beside(feed, move || status::status_card(feed))
}

fn engine_options(page: &BoardPage) -> StoredValue<Vec<(String, String)>> {
    // Games are played without this page being loaded again, and each may change which engine fits.
    let label = |value: &str, label| if value == menu::FITTING { "An engine that fits me".to_owned() } else { label };
    StoredValue::new(
        menu::options(&page.engines).into_iter().map(|(_, value, text)| (value.clone(), label(&value, text))).collect(),
    )
}

fn page(draw: fn(BoardPage) -> AnyView) -> AnyView {
    let params = use_params_map();
    when_loaded(Resource::new(move || params.read().get("board"), load_board), draw)
}

/// Connects to the board, and draws the links to the other boards and to this one's other pages.
fn open(page: &BoardPage, suffix: &'static str) -> (Feed, AnyView) {
    let (id, name) = (page.board.id, page.board.name.clone());
    let tab = |(board, to, label): (BoardId, &str, String)| {
        view! { <a href=format!("/board/{board}{to}") aria-current=(board == id && to == suffix).then_some("page")>{label}</a> }
    };
    let boards =
        page.boards.iter().filter(|_| page.boards.len() > 1).map(|(board, name)| (*board, suffix, name.clone()));
    let own = [("", "Watch"), ("/tablet", "Sit at the board"), ("/operate", "Operate")];
    let own = own.into_iter().filter(|(to, _)| *to != "/operate" || page.seat_code.is_some());
    let own = own.map(|(to, label)| (id, to, label.to_owned()));
    let tabs = view! {
        <Title text=name.clone() />
        <h1 class="visually-hidden">{name}</h1>
        <nav class="tabs centred" aria-label="Boards">{boards.chain(own).map(tab).collect_view()}</nav>
    };
    (Feed::open(page.board.clone(), page.table.clone()), tabs.into_any())
}
