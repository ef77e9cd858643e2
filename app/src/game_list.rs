use kempelen_game::Side;
use kempelen_game::view::GameSummary;
use leptos::prelude::*;

use crate::board;
use crate::widgets::player_name;

/// Small boards that follow their games. An empty list shows `when_empty`, or nothing at all.
pub fn game_list(title: &'static str, games: Memo<Vec<GameSummary>>, when_empty: Option<&'static str>) -> AnyView {
    let is_empty = move || games.read().is_empty();
    view! {
        <section class="game-list" hidden=move || is_empty() && when_empty.is_none()>
            <h2>{title}</h2>
            <p class="empty" hidden=move || !is_empty()>{when_empty}</p>
            <div class="game-cards">
                <For each=move || games.get() key=|game| game.info.id children=move |first| card(games, first) />
            </div>
        </section>
    }
    .into_any()
}

fn time_left(hours: i64) -> String {
    match hours {
        0 => "Under an hour left".to_owned(),
        1..48 => format!("{hours} h left"),
        _ => format!("{} days left", (hours + 12) / 24),
    }
}

/// The viewer's games, with the slow ones in which it is their turn in a list of their own.
pub fn own_games(games: Memo<Vec<GameSummary>>) -> AnyView {
    let list = move |title, is_due: bool| {
        let games =
            Memo::new(move |_| games.get().into_iter().filter(|game| game.hours_left.is_some() == is_due).collect());
        game_list(title, games, None)
    };
    (list("Your turn", true), list("Your games", false)).into_any()
}

fn card(games: Memo<Vec<GameSummary>>, first: GameSummary) -> AnyView {
    let info = first.info.clone();
    // The person is the one to follow, when the other side is the engine.
    let near = first.you.or(info.rules.engines.find(|&engine| !engine)).unwrap_or(Side::White);
    let game =
        Memo::new(move |_| games.read().iter().find(|game| game.info.id == first.info.id).unwrap_or(&first).clone());
    let name = move |side| move || game.with(|game| player_name(&game.info.players[side], game.rating_changes[side]));
    let state = move || {
        game.with(|game| match game.ending {
            Some(ending) => Some(view! { <strong title=ending.describe()>{ending.result.label(game.info.rules.kind().sides())}</strong> }.into_any()),
            None if let Some(hours) = game.hours_left => Some(view! { <strong class="accent">{time_left(hours)}</strong> }.into_any()),
            None => (game.you == Some(game.picture.turn()))
                .then(|| view! { <strong class="accent">"Your move"</strong> }.into_any()),
        })
    };
    view! {
        <a class="game-card" href=format!("/{}", info.id)>
            {name(!near)}
            {board::picture(Signal::derive(move || game.read().picture.clone()), near)}
            {name(near)}
            <small><span>{info.terms()}</span> {state}</small>
        </a>
    }
    .into_any()
}
