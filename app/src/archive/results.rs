//! The list of games that a search found.

use std::time::Duration;

use kempelen_archive::view::{GameSummary, Search};
use leptos::prelude::*;

use super::calls::Answer;
use super::search_state::Page;
use super::{address, counted, grouped, or_unknown, player_address, result_text, search_address};
use crate::browser;
use crate::problem::Problem;
use crate::widgets::icon;

const INDEXING_POLL: Duration = Duration::from_secs(3);

const ORDERS: [(&str, &str); 6] = [
    ("", "Newest"),
    ("oldest", "Oldest"),
    ("rating", "Highest rated"),
    ("longest", "Longest"),
    ("shortest", "Shortest"),
    ("added", "Last added"),
];

pub fn list(page: Page, answer: Result<Answer, Problem>) -> AnyView {
    let Answer { search, found, .. } = match answer {
        Ok(answer) => answer,
        Err(problem) => return view! { <p class="problem" role="alert">{problem.error}</p> }.into_any(),
    };
    let unindexed = (found.unindexed > 0).then(|| {
        browser::every(INDEXING_POLL, move || page.answer.refetch());
        view! { <p class="notice" role="status">{format!("Still being indexed, and not searched yet: {}.", counted(found.unindexed, "game"))}</p> }
    });
    if found.total == 0 {
        let advice = match search.fen.is_empty() {
            true => "No game matches. Try fewer filters.",
            false => "No game matches. The side to move and the castling rights are part of a position.",
        };
        return view! { {unindexed} <p class="empty" role="status">{advice}</p> }.into_any();
    }
    let orders =
        ORDERS.map(|(value, label)| view! { <option value=value selected=search.sort == value>{label}</option> });
    let turn = |to: u32, label: &'static str| {
        let target = search_address(&Search { page: to.to_string(), ..search.clone() });
        (1..=found.pages).contains(&to).then(|| view! { <a class="button" href=target>{label}</a> })
    };
    let player = [&search.player, &search.white, &search.black].into_iter().find(|name| !name.is_empty());
    view! {
        {unindexed}
        {player.map(|name| view! { <a class="link" href=player_address(name)>"This player's results and openings"</a> })}
        <div class="archive-row">
            <h2 class="grow" aria-live="polite">{counted(found.total, "game")}</h2>
            <label class="field">
                <select aria-label="Order" on:change=move |event| page.change(|search| search.sort = event_target_value(&event))>
                    {orders}
                </select>
            </label>
            <a class="button" href=address("/api/archive/export", search.fields()) download="">
                {icon(icondata_lu::LuDownload)}
                "PGN"
            </a>
        </div>
        {games(&found.games, &search.fen)}
        <nav class="archive-row pages" aria-label="Pages" hidden=found.pages == 1 && found.page == 1>
            {turn((found.page - 1).min(found.pages), "Previous")}
            <span class="muted">{format!("Page {} of {}", grouped(found.page.into()), grouped(found.pages.into()))}</span>
            {turn(found.page + 1, "Next")}
        </nav>
    }
    .into_any()
}

/// Each game opens at the position, if one is given.
pub fn games(games: &[GameSummary], fen: &str) -> AnyView {
    let player = |name: &str, rating: Option<u16>| {
        view! { <span class="player-name"><span class="name">{or_unknown(name)}</span> <span class="rating">{rating}</span></span> }
    };
    let joined =
        |parts: [&str; 2], between| parts.into_iter().filter(|part| !part.is_empty()).collect::<Vec<_>>().join(between);
    let line = |game: &GameSummary| {
        view! {
            <li>
                <a href=address(&format!("/archive/games/{}", game.id), [("fen", fen)])>
                    {player(&game.white, game.white_rating)}
                    {player(&game.black, game.black_rating)}
                    <strong class="result">{result_text(&game.result)}</strong>
                    <small class="length">{counted(game.plies.div_ceil(2).into(), "move")}</small>
                    <small class="event">{joined([&game.date, &game.event], " · ")}</small>
                    <small class="opening">{joined([&game.eco, &game.opening], " ")}</small>
                </a>
            </li>
        }
    };
    view! { <ol class="card archive-games">{games.iter().map(line).collect_view()}</ol> }.into_any()
}
