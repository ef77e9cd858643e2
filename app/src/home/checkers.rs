//! The home page of checkers.

use kempelen_game::club::{LobbyView, Preference};
use kempelen_game::elo::{Rating, RatingPool};
use leptos::prelude::*;
use leptos::server_fn::ServerFn;
use leptos::server_fn::codec::GetUrl;
use leptos::task::spawn_local;
use leptos_meta::Title;

use super::new_game::{clocks, friend_field, opponents, remembered, sides, submit_button};
use super::start_game::{StartGame, UNTIMED, starter};
use super::{REFRESH, own_challenges, seek_list};
use crate::account::saved_at_once;
use crate::game_list::{game_list, own_games};
use crate::problem::{Problem, when_loaded};
use crate::widgets::{icon, switch};
use crate::{browser, profile, viewer};

const LEVELS: [&str; 8] = [
    "a small child",
    "a beginner",
    "a casual player",
    "a keen player",
    "a club player",
    "an expert",
    "a master",
    "full strength",
];

type Leaders = Vec<(RatingPool, Vec<(String, Rating)>)>;

#[server(prefix = "/data", endpoint = "checkers", input = GetUrl)]
async fn load_checkers() -> Result<(LobbyView, Leaders), Problem> {
    use kempelen_game::GameKind::Checkers;
    let club = crate::request::club();
    let lobby = club.lobby().view(crate::request::member().as_ref(), Checkers).await?;
    Ok((lobby, club.profiles().leaderboards(Checkers, crate::request::member().as_ref()).await?))
}

#[component]
pub fn CheckersPage() -> impl IntoView {
    when_loaded(Resource::new(|| (), |()| load_checkers()), |(first, leaders)| {
        view! { <CheckersHome first leaders /> }.into_any()
    })
}

#[component]
fn CheckersHome(first: LobbyView, leaders: Leaders) -> impl IntoView {
    let lobby = RwSignal::new(first);
    browser::every(REFRESH, move || {
        if !document().hidden() {
            spawn_local(async move { drop(load_checkers().await.map(|(fresh, _)| lobby.try_set(fresh))) });
        }
    });
    let standings = Memo::new(move |_| lobby.read().standings.clone());
    view! {
        <Title text="Checkers" />
        <div class="home">
            <section class="welcome page-header checkers-header">
                <h1>"Checkers"</h1>
                <div class="buttons">
                    <a class="button" href="/checkers/analysis">{icon(icondata_lu::LuMicroscope)} "Analysis"</a>
                    <a class="button" href="/checkers/archive">{icon(icondata_lu::LuSearch)} "Archive"</a>
                </div>
            </section>
            <div class="yours">
                {own_challenges(|_| true)}
                {seek_list(Memo::new(move |_| lobby.read().seeks.clone()))}
                {own_games(Memo::new(move |_| lobby.read().yours.clone()))}
            </div>
            <div class="ways-to-play stack">{form()} {interest()}</div>
            <div class="game-lists">
                {game_list("Live now", Memo::new(move |_| lobby.read().live.clone()), Some("Nobody else is playing checkers at the moment."))}
                {game_list("Just finished", Memo::new(move |_| lobby.read().finished.clone()), None)}
                {move || standings.read().iter().any(|(_, it)| it.games > 0).then(|| profile::standings(standings.get()))}
                {leaders.into_iter().map(|(_, leaders)| profile::leaderboard("Leaderboard", leaders)).collect_view()}
                {rules()}
            </div>
        </div>
    }
    .into_any()
}

fn form() -> AnyView {
    let (start, on_submit) = starter();
    let (opponent, friend) = (remembered("checkers-opponent", "engine"), RwSignal::new(String::new()));
    let (clock, level) = (remembered("checkers-clock", "600+5"), remembered("checkers-level", "3"));
    let option = |(number, kind): (u8, &str)| {
        view! { <option value=number.to_string() selected=*level.read_untracked() == number.to_string()>{format!("Level {number}: {kind}")}</option> }
    };
    let is_engine = move || opponent.get() == "engine";
    view! {
        <section class="card stack">
            <h2>"New game"</h2>
            <form method="post" action=StartGame::PATH on:submit=on_submit>
                <input type="hidden" name="checkers" value="true" />
                {opponents(opponent)}
                <label class="field" hidden=move || !is_engine()>
                    "Engine" <select name="level" bind:value=level>{(1..).zip(LEVELS).map(option).collect_view()}</select>
                </label>
                {friend_field(opponent, friend)}
                {clocks(clock, opponent)}
                {sides("disc")}
                <label class="switch">
                    <input type="checkbox" name="ballot" value="true" />
                    <span>"Three-move ballot" <small>"The first three moves are drawn by lot."</small></span>
                </label>
                <label class="switch" hidden=is_engine>
                    <input type="checkbox" name="rated" value="true" checked disabled=move || clock.get() == UNTIMED />
                    <span>"Rated" <small>"Casual games allow takebacks."</small></span>
                </label>
                <details class="more">
                    <summary>"From a position"</summary>
                    <label class="field">
                        "Start position (FEN)" <input name="fen" autocomplete="off" spellcheck="false" placeholder="B:W18,24,K10:B12,16,K22" />
                    </label>
                </details>
                {start.problem()}
                {submit_button(opponent, friend)}
            </form>
        </section>
    }
    .into_any()
}

fn interest() -> Option<AnyView> {
    viewer::member()?;
    let is_on = RwSignal::new(viewer::preferences().get_untracked().checkers);
    let problem = saved_at_once(is_on, Preference::Checkers);
    Some(view! { <section class="card stack">{switch("Take challenges to checkers, and have it in my menu", is_on)} {problem}</section> }.into_any())
}

fn rules() -> AnyView {
    view! {
        <details class="card stack checkers-rules">
            <summary>"The rules"</summary>
            <ul>
                <li>"Black moves first. A man steps one square diagonally forwards, and a king either way."</li>
                <li>"A piece captures by jumping. If you can capture you must, and the piece goes on for as long as it can. You may choose among captures."</li>
                <li>"A man that reaches the far row becomes a king, and the move ends."</li>
                <li>"Whoever cannot move has lost."</li>
                <li>"It is a draw when a position comes a third time, or after forty moves each with no capture and no man moved."</li>
            </ul>
        </details>
    }
    .into_any()
}
