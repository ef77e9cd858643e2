//! Members' public pages.

mod chart;
mod players;

use kempelen_game::club::{AccountRequest, ListedMember, MemberCard, Profile, Results, Tally};
use kempelen_game::elo::{RatingPool, Standing};
use kempelen_game::tournaments::{ClubRating, TournamentCard};
use leptos::prelude::*;
use leptos::server_fn::codec::GetUrl;
use leptos_meta::Title;
use leptos_router::hooks::use_params_map;

use self::players::group_link;
pub use self::players::{PlayersPage, leaderboard};
use crate::account::change_account;
use crate::pages::{counted, date, game_row, page_number, paged, query};
use crate::problem::{Problem, when_loaded};
use crate::submission::Submission;
use crate::tournaments::card_row;
use crate::viewer;
use crate::widgets::icon;

/// Their latest tournaments, and their rating over the board.
type Events = (Vec<TournamentCard>, Option<ClubRating>);

#[server(prefix = "/data", endpoint = "profile", input = GetUrl)]
async fn load_profile(name: String, opponent: Option<String>, page: u32) -> Result<(Profile, Events), Problem> {
    use crate::request;
    let club = request::club();
    let profile = club.profiles().profile(&name, opponent, page, request::member().as_ref()).await?;
    let user = Some(club.accounts().user_named(&name).await?);
    let hidden = request::hidden().await?;
    let entered = club.tournaments().list(kempelen_club::tournaments::Listing::Entered, user, 1, &hidden).await?.rows;
    Ok((profile, (entered, club.tournaments().club_ratings(user, &hidden).await?.pop())))
}

#[component]
pub fn ProfilePage() -> impl IntoView {
    let (params, query, page) = (use_params_map(), query(), page_number());
    let address = move || (params.read().get("name").unwrap_or_default(), query.read().get("vs"), page.get());
    when_loaded(Resource::new(address, |(name, opponent, page)| load_profile(name, opponent, page)), profile)
}

fn profile((Profile { card, listing, is_blocked, history, results, games }, events): (Profile, Events)) -> AnyView {
    let opponent = query().get_untracked().get("vs");
    let download = format!(
        "/api/games/user/{}?clocks=true{}",
        card.name,
        opponent.as_ref().map(|name| format!("&vs={name}")).unwrap_or_default()
    );
    view! {
        <Title text=card.name.clone() />
        <div class="page">
            {heading(&card, listing)}
            {standings(card.standings.clone())}
            {chart::chart(history)}
            {tallies(&card.name, results)}
            {tournaments(events)}
            <header class="page-header">
                <h2>{opponent.map_or("Games".to_owned(), |name| format!("Games against {name}"))}</h2>
                <a class="button" href=download download=format!("{}.pgn", card.name)>{icon(icondata_lu::LuDownload)} "PGN"</a>
            </header>
            {paged(games, "No games yet.", |game| game_row(game, ().into_any()))}
            {protection(&card.name, is_blocked)}
        </div>
    }
    .into_any()
}

fn tournaments((entered, rating): Events) -> Option<AnyView> {
    let rating = rating.map(|it| format!("Over the board: {}, from {}", it.rating, counted(it.games.into(), "game")));
    (!entered.is_empty()).then(|| {
        view! {
            <header class="page-header tournament-header"><h2>"Tournaments"</h2> <span>{rating}</span></header>
            <ul class="card rows">{entered.into_iter().map(card_row).collect_view()}</ul>
        }
        .into_any()
    })
}

fn protection(name: &str, is_blocked: bool) -> Option<AnyView> {
    let viewer = viewer::member();
    if viewer.as_ref().is_some_and(|viewer| viewer.name == name) {
        return None;
    }
    let (is_blocked, submission, report) =
        (RwSignal::new(is_blocked), Submission::new(), format!("/report?member={name}"));
    submission.on_success(move |is_now| is_blocked.set(is_now));
    let name = StoredValue::new(name.to_owned());
    let set = move |blocked| {
        submission.send(async move {
            change_account(AccountRequest::Block { name: name.get_value(), blocked }).await.map(|_| blocked)
        });
    };
    // Two buttons in two places, so that a second tap does not undo the first.
    let block = viewer.map(|_| view! {
        <button type="button" class="button" disabled=is_blocked on:click=move |_| set(true)>{move || if is_blocked.get() { "Blocked" } else { "Block" }}</button>
        <button type="button" class="link" hidden=move || !is_blocked.get() on:click=move |_| set(false)>"Unblock"</button>
    });
    Some(view! { <div class="names protection"><a class="button" href=report>"Report"</a> {block} {submission.problem()}</div> }.into_any())
}

fn heading(card: &MemberCard, ListedMember { real_name, groups, .. }: ListedMember) -> AnyView {
    let badges = [
        (card.online, "state", "Online"),
        (card.bot, "state busy", "Bot"),
        (card.suspended, "state fault", "Suspended"),
    ];
    let badges = badges.map(|(applies, class, label)| applies.then(|| view! { <span class=class>{label}</span> }));
    let action = viewer::member().filter(|_| !card.suspended).map(|viewer| match viewer.name == card.name {
        true => view! { <a class="button" href="/settings">{icon(icondata_lu::LuSettings)} "Settings"</a> }.into_any(),
        false => view! { <a class="button primary" href=format!("/play?challenge={}", card.name)>{icon(icondata_lu::LuSwords)} "Challenge"</a> }.into_any(),
    });
    view! {
        <header class="page-header">
            <div>
                <h1>{card.name.clone()}</h1>
                <p class="names">{real_name} {groups.into_iter().map(group_link).collect_view()}</p>
                <p class="names"><small>{format!("Member since {}", date(card.created_at))}</small> {badges}</p>
            </div>
            {action}
        </header>
    }
    .into_any()
}

pub fn standings(standings: Vec<(RatingPool, Standing)>) -> AnyView {
    let tile = |(pool, standing): (RatingPool, Standing)| {
        let games = format!("{} {}", standing.games, if standing.games == 1 { "game" } else { "games" });
        view! {
            <div class="card">
                <dt>{pool.name()}</dt>
                <dd><strong>{standing.shown().to_string()}</strong> <small>{games}</small></dd>
            </div>
        }
    };
    let is_shown =
        |(pool, standing): &(RatingPool, Standing)| matches!(pool, RatingPool::Online(_)) || standing.games > 0;
    view! { <dl class="standings">{standings.into_iter().filter(is_shown).map(tile).collect_view()}</dl> }.into_any()
}

fn tallies(name: &str, results: Results) -> AnyView {
    let Results { overall, as_white, as_black, against_engine, on_robot, checkers, head_to_head } = results;
    let kinds = [
        ("Overall", overall),
        ("As White", as_white),
        ("As Black", as_black),
        ("Against the engine", against_engine),
        ("On the robot", on_robot),
    ];
    let rivals = head_to_head.into_iter().map(|(rival, tally)| {
        (view! { <a class="member" href=format!("/@/{name}?vs={rival}")>{rival.clone()}</a> }.into_any(), tally)
    });
    let rivals: Vec<_> = rivals.collect();
    view! {
        <div class="tiles wide">
            {table("Results", kinds.map(|(label, tally)| (label.into_any(), tally)).into())}
            {(checkers.games() > 0).then(|| table("Checkers", vec![("All games".into_any(), checkers)]))}
            {(!rivals.is_empty()).then(|| table("Head to head", rivals))}
        </div>
    }
    .into_any()
}

fn table(title: &'static str, rows: Vec<(AnyView, Tally)>) -> AnyView {
    let row = |(label, Tally { won, drawn, lost })| {
        view! { <tr><th scope="row">{label}</th> <td>{won}</td> <td>{drawn}</td> <td>{lost}</td></tr> }
    };
    view! {
        <section class="card stack">
            <table class="tally">
                <thead><tr><th><h2>{title}</h2></th> <th>"Won"</th> <th>"Drawn"</th> <th>"Lost"</th></tr></thead>
                <tbody>{rows.into_iter().map(row).collect_view()}</tbody>
            </table>
        </section>
    }
    .into_any()
}
