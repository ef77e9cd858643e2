//! The home page.

mod game_list;
mod new_game;
mod start_game;

use std::time::Duration;

use kempelen_game::BoardId;
use kempelen_game::boards::{BoardView, Condition};
use kempelen_game::club::{Challenge, LobbyView};
use leptos::prelude::*;
use leptos::server_fn::codec::GetUrl;
use leptos::task::spawn_local;
use leptos_meta::Title;

use self::game_list::game_list;
use self::new_game::NewGame;
use crate::challenge::{self, Answerer};
use crate::problem::{Problem, when_loaded};
use crate::widgets::{icon, player_name};
use crate::{browser, profile, viewer};

/// Often enough for the small boards to look alive.
const REFRESH: Duration = Duration::from_secs(3);

#[server(prefix = "/data", endpoint = "lobby", input = GetUrl)]
async fn load_lobby() -> Result<LobbyView, Problem> {
    use crate::request;
    Ok(request::club().lobby().view(request::member().as_ref()).await?)
}

#[component]
pub fn HomePage() -> impl IntoView {
    when_loaded(Resource::new(|| (), |()| load_lobby()), |first| view! { <Home first /> }.into_any())
}

#[component]
fn Home(first: LobbyView) -> impl IntoView {
    let engine_ratings = first.engine_ratings.clone();
    let lobby = RwSignal::new(first);
    browser::every(REFRESH, move || {
        if !document().hidden() {
            spawn_local(async move { drop(load_lobby().await.map(|fresh| lobby.try_set(fresh))) });
        }
    });
    let standings = Memo::new(move |_| lobby.read().standings.clone());
    let boards = Memo::new(move |_| lobby.read().boards.iter().map(banner_text).collect::<Vec<_>>());
    let welcome = match viewer::member() {
        Some(viewer) => view! {
            <h1>"Welcome, " {viewer.name}</h1>
            {move || profile::standings(standings.get())}
        }
        .into_any(),
        None => view! {
            <h1>"Chess at your own club"</h1>
            <p class="lead">"Play other members, Kempelen's neural-network engine, or a board whose robot moves real pieces. Watch any game with no account."</p>
        }
        .into_any(),
    };
    view! {
        <Title text="Play chess" />
        <div class="home">
            <section class="welcome">{welcome}</section>
            <NewGame engine_ratings />
            <div class="game-lists">
                {move || boards.get().into_iter().map(board_banner).collect_view()}
                {seek_list(Memo::new(move |_| lobby.read().seeks.clone()))}
                {game_list("Your games", Memo::new(move |_| lobby.read().yours.clone()), None)}
                {game_list(
                    "Live now",
                    Memo::new(move |_| lobby.read().live.clone()),
                    Some("Nobody else is playing at the moment. Games appear here as they start."),
                )}
                {game_list("Just finished", Memo::new(move |_| lobby.read().finished.clone()), None)}
            </div>
        </div>
    }
    .into_any()
}

fn seek_list(seeks: Memo<Vec<Challenge>>) -> AnyView {
    let answerer = Answerer::new();
    let row = move |seek: Challenge| {
        view! { <li><span>{player_name(&seek.from, None)} <small>{challenge::terms(&seek)}</small></span> {answerer.buttons(&seek)}</li> }
    };
    view! {
        <section class="stack seeks" hidden=move || seeks.read().is_empty()>
            <h2>"Looking for a game"</h2>
            <ul class="card rows"><For each=move || seeks.get() key=|seek| seek.id children=row /></ul>
            {answerer.problem()}
        </section>
    }
    .into_any()
}

fn banner_text(board: &BoardView) -> (BoardId, String, String) {
    let state = match &board.condition {
        Condition::Offline { .. } => "Offline".to_owned(),
        _ if board.is_playing => format!("A game is on, with {} waiting. Watch the pieces move.", board.queue.len()),
        _ if !board.is_open => "Closed at this hour".to_owned(),
        _ => "Free. Play on screen, and watch the robot move the pieces.".to_owned(),
    };
    (board.id, board.name.clone(), state)
}

fn board_banner((id, name, state): (BoardId, String, String)) -> impl IntoView {
    view! {
        <a class="card banner" href=format!("/board/{id}")>
            {icon(icondata_lu::LuMagnet)}
            <span><strong>{name}</strong> <small>{state}</small></span>
            {icon(icondata_lu::LuChevronRight)}
        </a>
    }
}
