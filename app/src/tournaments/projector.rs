//! A tournament for the wall: large, with no controls, and with a code that opens it on a phone.

use std::time::Duration;

use kempelen_game::tournaments::{SectionView, Stage};
use leptos::prelude::*;
use leptos_meta::Title;

use super::feed::{Feed, when_opened};
use super::{board, page, pairings, standings};
use crate::browser;

const TIME_TO_READ: Duration = Duration::from_secs(10);
/// Of the screen, so that no row is only ever seen cut in half.
const SCROLLED_SHARE: f64 = 0.7;

#[component]
pub fn ProjectorPage() -> impl IntoView {
    when_opened(|news| Feed::open(news).map(wall).into_any())
}

fn wall(feed: Feed) -> AnyView {
    let tables = NodeRef::<leptos::html::Div>::new();
    // Nobody is there to scroll.
    browser::every(TIME_TO_READ, move || {
        if let Some(tables) = tables.get_untracked() {
            let is_at_the_end = tables.scroll_top() + tables.client_height() + 2 >= tables.scroll_height();
            let step = (f64::from(tables.client_height()) * SCROLLED_SHARE) as i32;
            tables.set_scroll_top(if is_at_the_end { 0 } else { tables.scroll_top() + step });
        }
    });
    let sections =
        move || feed.view.read().sections.iter().enumerate().map(|(index, it)| section(feed, index, it)).collect_view();
    view! {
        <Title text=move || feed.settings.read().name.clone() />
        <div class="projector" data-keep-awake=true>
            <div class="tables" tabindex="0" role="region" aria-label="Tables" node_ref=tables>{sections}</div>
            <aside>
                <h1><a href=format!("/tournaments/{}", feed.id)>{move || feed.settings.read().name.clone()}</a></h1>
                {page::state(feed)}
                <img src=format!("/tournaments/{}/qr.svg", feed.id) alt="A QR code that opens this tournament" />
                {feed.notice()}
                {page::live_games(feed)}
            </aside>
        </div>
    }
    .into_any()
}

fn section(feed: Feed, index: usize, section: &SectionView) -> AnyView {
    let settings = feed.settings.read();
    let name = settings.sections.get(index).map(|section| format!("{}: ", section.name)).unwrap_or_default();
    let boards = section.current_round(&settings).filter(|_| feed.stage.get() != Stage::Finished).map(|round| {
        let lines = pairings::of_round(&section.pairings, round).iter().map(|it| view! { <li>{board::line(feed, it)}</li> }).collect_view();
        view! { <div><h2>{name.clone()} {section.rounds[round].clone()}</h2> <ol class="card boards">{lines}</ol></div> }
    });
    let table = match section.rounds.is_empty() && section.entrants.iter().all(|entrant| entrant.rank.is_none()) {
        true => {
            let names =
                section.entrants.iter().map(|entrant| view! { <li>{entrant.details.name.clone()}</li> }).collect_view();
            view! { <h2>{name} "Players"</h2> <ul class="card field-list">{names}</ul> }.into_any()
        }
        false => view! { <h2>{name} "Standings"</h2> {standings::table(feed, section)} }.into_any(),
    };
    view! { <section>{boards} <div>{table}</div></section> }.into_any()
}
