//! The leaderboards, and finding a member.

use kempelen_game::club::Directory;
use kempelen_game::elo::Rating;
use leptos::prelude::*;
use leptos::server_fn::codec::GetUrl;
use leptos_meta::Title;
use leptos_router::hooks::use_query_map;

use crate::pages::{member_link, search_box};
use crate::problem::{Problem, when_loaded};

#[server(prefix = "/data", endpoint = "players", input = GetUrl)]
async fn load_players(search: Option<String>) -> Result<Directory, Problem> {
    Ok(crate::request::club().profiles().directory(kempelen_game::GameKind::Chess, &search.unwrap_or_default()).await?)
}

#[component]
pub fn PlayersPage() -> impl IntoView {
    let query = use_query_map();
    when_loaded(Resource::new(move || query.read().get("q"), load_players), |Directory { leaderboards, members }| {
        let is_search = use_query_map().get_untracked().get("q").is_some_and(|search| !search.trim().is_empty());
        let (heading, when_empty) = if is_search {
            ("Found", "No member has that in their name.")
        } else {
            ("Online now", "Nobody is online.")
        };
        view! {
            <Title text="Players" />
            <div class="page">
                <h1>"Players"</h1>
                {search_box("Find a member")}
                <section class="card stack">
                    <h2>{heading}</h2>
                    {members.is_empty().then(|| view! { <p class="muted">{when_empty}</p> })}
                    <div class="names">{members.iter().map(|name| member_link(name)).collect_view()}</div>
                </section>
                <div class="tiles">{leaderboards.into_iter().map(|(pool, leaders)| leaderboard(pool.name(), leaders)).collect_view()}</div>
            </div>
        }
        .into_any()
    })
}

pub fn leaderboard(title: &'static str, leaders: Vec<(String, Rating)>) -> impl IntoView {
    let none = leaders.is_empty().then(|| view! { <p class="muted">"Ten rated games put a member on this list."</p> });
    let row = |(name, rating): (String, Rating)| view! { <li>{member_link(&name)} <span>{rating.0}</span></li> };
    view! {
        <section class="card stack">
            <h2>{title}</h2>
            {none}
            <ol class="queue">{leaders.into_iter().map(row).collect_view()}</ol>
        </section>
    }
}
