//! The leaderboards, and finding a member.

use kempelen_game::club::{Directory, ListedMember};
use kempelen_game::elo::Rating;
use leptos::prelude::*;
use leptos::server_fn::codec::GetUrl;
use leptos_meta::Title;

use crate::pages::{address, member_link, query, search_box};
use crate::problem::{Problem, when_loaded};

#[server(prefix = "/data", endpoint = "players", input = GetUrl)]
async fn load_players(search: Option<String>, group: Option<String>) -> Result<Directory, Problem> {
    let (club, member) = (crate::request::club(), crate::request::member());
    Ok(club.profiles().directory(member.as_ref(), &search.unwrap_or_default(), &group.unwrap_or_default()).await?)
}

#[component]
pub fn PlayersPage() -> impl IntoView {
    let query = query();
    let asked = move || (query.read().get("q"), query.read().get("group"));
    when_loaded(Resource::new(asked, |(search, group)| load_players(search, group)), page)
}

fn page(Directory { leaderboards, members, has_more, groups }: Directory) -> AnyView {
    let query = query().get_untracked();
    let (heading, when_empty) = match (query.get("q").filter(|search| !search.trim().is_empty()), query.get("group")) {
        (Some(_), _) => ("Found".to_owned(), "No member has that in their name."),
        (None, Some(group)) => (group, "Nobody is in that group."),
        (None, None) if members.iter().all(|member| member.online) => ("Online now".to_owned(), "Nobody is online."),
        (None, None) => ("Members".to_owned(), ""),
    };
    let row = |ListedMember { name, real_name, groups, online }| {
        view! {
            <li>
                <span class="names">{member_link(&name)} {online.then(|| view! { <span class="state">"Online"</span> })}</span>
                <small>{[real_name].into_iter().chain(groups).filter(|part| !part.is_empty()).collect::<Vec<_>>().join(" · ")}</small>
            </li>
        }
    };
    view! {
        <Title text="Players" />
        <div class="page">
            <h1>"Players"</h1>
            {search_box("Find a member")}
            <section class="card stack">
                <h2>{heading}</h2>
                {(!groups.is_empty()).then(|| view! { <p class="names"><a class="badge" href="/players">"All"</a> {groups.into_iter().map(group_link).collect_view()}</p> })}
                {members.is_empty().then(|| view! { <p class="muted">{when_empty}</p> })}
                <ul class="directory">{members.into_iter().map(row).collect_view()}</ul>
                {has_more.then(|| view! { <p class="muted">"There are more. Search for a name to find them."</p> })}
            </section>
            <div class="tiles">{leaderboards.into_iter().map(|(pool, leaders)| leaderboard(pool.name(), leaders)).collect_view()}</div>
        </div>
    }
.into_any()
}

pub fn group_link(group: String) -> AnyView {
    view! { <a class="badge" href=address("/players", [("group", group.as_str())])>{group.clone()}</a> }.into_any()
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
