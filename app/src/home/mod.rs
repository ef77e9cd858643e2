//! The home page.

mod checkers;
mod new_game;
mod quick_play;
mod start_game;

use std::time::Duration;

use kempelen_game::Side;
use kempelen_game::boards::Condition;
use kempelen_game::club::{Challenge, ChallengeKind, LobbyView, Noticeboard};
use kempelen_game::engines::EngineMenu;
use kempelen_game::tournaments::TournamentCard;
use kempelen_game::view::Picture;
use leptos::prelude::*;
use leptos::server_fn::codec::GetUrl;
use leptos::task::spawn_local;
use leptos_meta::Title;

pub use self::checkers::CheckersPage;
pub use self::new_game::NewGamePage;
use crate::game_list::{game_list, own_games};
use crate::inbox::{Inbox, is_viewer};
use crate::opponents::menu::load_engines;
use crate::pages::member_link;
use crate::problem::{Problem, when_loaded};
use crate::tournaments::card_row;
use crate::widgets::{icon, player_name};
use crate::{board, browser, challenge, club_profile, daily_puzzle, profile, viewer};

/// Often enough for the small boards to look alive.
const REFRESH: Duration = Duration::from_secs(3);

#[server(prefix = "/data", endpoint = "lobby", input = GetUrl)]
async fn load_lobby() -> Result<LobbyView, Problem> {
    use crate::request;
    Ok(request::club().lobby().view(request::member().as_ref(), kempelen_game::GameKind::Chess).await?)
}

#[component]
pub fn HomePage() -> impl IntoView {
    let load = |()| futures_util::future::try_join3(load_lobby(), load_engines(), daily_puzzle::load_daily());
    when_loaded(Resource::new(|| (), load), |(first, engines, daily)| view! { <Home first engines daily /> }.into_any())
}

#[component]
fn Home(first: LobbyView, engines: EngineMenu, daily: daily_puzzle::Daily) -> impl IntoView {
    let lobby = RwSignal::new(first);
    let refresh = move || {
        if !document().hidden() {
            spawn_local(async move { drop(load_lobby().await.map(|fresh| lobby.try_set(fresh))) });
        }
    };
    browser::every(REFRESH, refresh);
    let standings = Memo::new(move |_| lobby.read().standings.clone());
    let boards = Memo::new(move |_| lobby.read().boards.iter().map(|board| board.id).collect::<Vec<_>>());
    let club = Some(club_profile::get().get_untracked().name).filter(|name| !name.is_empty());
    let welcome = match viewer::member() {
Some(viewer) => view! { {club.map(|club| view! { <small class="club-name">{club}</small> })} <h1>"Welcome, " {viewer.name}</h1> }.into_any(),
        None => view! {
            <h1>{club.unwrap_or("Chess at your own club".to_owned())}</h1>
            <p class="lead">"Play other members, an engine that plays like a person of your strength, or a board whose robot moves real pieces. Watch any game with no account."</p>
        }
        .into_any(),
    };
    view! {
        <Title text="Play chess" />
        <div class="home">
            <section class="welcome">{welcome}</section>
            <div class="yours">
                {own_challenges(|challenge| challenge.kind != ChallengeKind::Seek)}
                {own_games(Memo::new(move |_| lobby.read().yours.clone()))}
            </div>
            <div class="ways-to-play stack">
                {quick_play::card(&engines)}
                {own_challenges(|challenge| challenge.kind == ChallengeKind::Seek)}
                {seek_list(Memo::new(move |_| lobby.read().seeks.clone()))}
                {move || (!standings.read().is_empty()).then(|| profile::standings(standings.get()))}
                {daily_puzzle::banner(daily)}
                <a class="link other-game" href="/learn">"Puzzles and studies"</a>
                {move || lobby.read().offers_checkers.then(|| view! { <a class="link other-game" href="/checkers">"Checkers is played here too"</a> })}
            </div>
            <div class="game-lists">
                {noticeboard(Memo::new(move |_| lobby.read().noticeboard.clone()))}
                {tournaments(Memo::new(move |_| lobby.read().tournaments.clone()))}
                {online(Memo::new(move |_| lobby.read().online.clone()))}
                <For each=move || boards.get() key=|id| *id children=move |id| board_banner(lobby, id) />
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

fn own_challenges(is_listed: fn(&Challenge) -> bool) -> AnyView {
    let inbox = Inbox::get();
    let listed = move || inbox.challenges.get().into_iter().filter(is_listed).collect::<Vec<_>>();
    view! {
        <div class="stack challenges" aria-live="polite" hidden=move || listed().is_empty()>
            <For each=listed key=|challenge| challenge.id children=challenge::card />
        </div>
    }
    .into_any()
}

fn seek_list(seeks: Memo<Vec<Challenge>>) -> AnyView {
    let others = move || seeks.get().into_iter().filter(|seek| !is_viewer(&seek.from)).collect::<Vec<_>>();
    let row = move |seek: Challenge| {
        view! { <li><span>{player_name(&seek.from, None)} <small>{challenge::terms(&seek)}</small></span> {challenge::answers(&seek)}</li> }
    };
    view! {
        <section class="stack seeks" hidden=move || others().is_empty()>
            <h2>"Looking for a game"</h2>
            <ul class="card rows"><For each=others key=|seek| seek.id children=row /></ul>
        </section>
    }
    .into_any()
}

fn noticeboard(board: Memo<Noticeboard>) -> AnyView {
    let row = |path: String, title: String, detail: String| view! { <li><a class="tournament-link" href=path><strong>{title}</strong> <small>{detail}</small></a></li> };
    let rows = move || {
        let Noticeboard { headlines, next } = board.get();
        let news = headlines.into_iter().map(|(id, title)| row(format!("/club#post-{id}"), title, "News".to_owned()));
        news.chain(next.into_iter().map(|occasion| row("/club".to_owned(), occasion.title, occasion.when)))
            .collect_view()
    };
    view! {
        <section class="stack" hidden=move || *board.read() == Noticeboard::default()>
            <h2><a href="/club">"At the club"</a></h2>
            <ul class="card rows">{rows}</ul>
        </section>
    }
    .into_any()
}

fn tournaments(cards: Memo<Vec<TournamentCard>>) -> AnyView {
    view! {
        <section class="stack" hidden=move || cards.read().is_empty()>
            <h2><a href="/tournaments">"Tournaments"</a></h2>
            <ul class="card rows">{move || cards.get().into_iter().map(card_row).collect_view()}</ul>
        </section>
    }
    .into_any()
}

fn online(online: Memo<(Vec<String>, usize)>) -> AnyView {
    let unlisted = move || online.with(|(names, count)| count.checked_sub(names.len()).filter(|&more| more > 0));
    view! {
        <section class="stack online" hidden=move || online.read().1 == 0>
            <h2>"Online now"</h2>
            <div class="names">
                <For each=move || online.get().0 key=Clone::clone children=|name| member_link(&name) />
                {move || unlisted().map(|more| view! { <span class="muted">{format!("and {more} more")}</span> })}
            </div>
        </section>
    }
    .into_any()
}

fn board_banner(lobby: RwSignal<LobbyView>, id: kempelen_game::BoardId) -> AnyView {
    let board = Memo::new(move |_| lobby.read().boards.iter().find(|board| board.id == id).cloned());
    let state = move || {
        board.get().map(|board| match board.condition {
            Condition::Offline { .. } => "Offline".to_owned(),
            _ if board.is_playing => {
                format!("A game is on, with {} waiting. Watch the pieces move.", board.queue.len())
            }
            _ if !board.is_open => "Closed at this hour".to_owned(),
            _ => "Free. Play on screen, and watch the robot move the pieces.".to_owned(),
        })
    };
    let game = Memo::new(move |_| {
        let id = board.read().as_ref()?.game?;
        lobby.with(|lobby| lobby.live.iter().chain(&lobby.yours).find(|game| game.info.id == id).cloned())
    });
    let at_rest = || Picture::Chess { fen: Default::default(), last_move: None };
    let picture = Signal::derive(move || game.get().map_or_else(at_rest, |game| game.picture));
    view! {
        <a class="card banner" href=format!("/board/{id}")>
            {board::picture(picture, Side::White)}
            <span><strong>{move || board.get().map(|board| board.name)}</strong> <small>{state}</small></span>
            {icon(icondata_lu::LuChevronRight)}
        </a>
    }
    .into_any()
}
