//! The page of one archived game.

use kempelen_archive::view::{Search, Step, StoredGame};
use kempelen_game::Side;
use leptos::prelude::*;
use leptos_meta::Title;
use leptos_router::hooks::{use_params_map, use_query_map};

use super::calls::archived_game;
use super::cursor::Cursor;
use super::heading::Heading;
use super::{ABRIDGED, notation, player_address, quoted, result_text, search_address, tags};
use crate::analysis_links;
use crate::board::{ChessBoard, Control};
use crate::problem::when_loaded;
use crate::widgets::icon;

#[component]
pub fn GamePage() -> impl IntoView {
    let params = use_params_map();
    let game = Resource::new(move || params.read().get("id").unwrap_or_default(), archived_game);
    provide_context(tags::Reload(Callback::new(move |()| game.refetch())));
    when_loaded(game, page)
}

/// The first position of the main line with the pieces and the turn of the FEN in the address.
fn linked_step(steps: &[Step]) -> Option<usize> {
    let fen = use_query_map().read_untracked().get("fen")?;
    let wanted = || fen.split([' ', '_']).take(2);
    steps.iter().position(|step| step.depth == 0 && step.fen.split(' ').zip(wanted()).all(|(one, other)| one == other))
}

fn page(mut game: StoredGame) -> AnyView {
    let at = linked_step(&game.steps).unwrap_or(0);
    let cursor = Cursor::new(std::mem::take(&mut game.steps), at);
    let Cursor { position, last_move, orientation, .. } = cursor;
    let heading = Heading { tags: game.tags.clone(), result: game.result.clone() };
    let (control, on_move) = (Memo::new(|_| Control::Watch), Callback::new(drop));
    let same_position = move || search_address(&Search { fen: cursor.step.get().fen, ..Search::default() });
    let ply = move || cursor.steps.read()[1..=cursor.at.get()].iter().filter(|step| step.depth == 0).count();
    let analysis_links = match cursor.steps.read_untracked().len() {
        1 => analysis_links::position_link(Signal::derive(move || cursor.step.get().fen)),
        _ => analysis_links::game_links(format!("archive-{}", game.id), Signal::derive(ply)),
    };
    let names = Side::BOTH.into_iter().map(|side| heading.tag(&side.to_string())).filter(|name| !name.is_empty());
    let link =
        |name: &str| view! { <a class="link" href=player_address(&quoted(name))>{format!("More of {name}")}</a> };
    let players = names.map(link).collect_view();
    view! {
        <Title text=heading.title() />
        <div class="archive archive-game">
            <header>
                <h1>{heading.title()}</h1>
                <p class="muted">{heading.setting()}</p>
                <p class="muted">{game.opening.as_ref().map(|opening| format!("{} {}", opening.eco, opening.name))}</p>
                {game.is_abridged.then(|| view! { <p class="problem">{ABRIDGED}</p> })}
            </header>
            <div class="archive-table">
                {heading.seat(Side::Black, cursor)}
                <ChessBoard position last_move orientation control on_move />
                {heading.seat(Side::White, cursor)}
            </div>
            <div class="card record">
                {cursor.stepper()}
                {notation::moves(cursor, Signal::stored(result_text(&game.result)))}
                <small class="keys">"← → step, ↑ ↓ start and end, V next variation, F flip"</small>
            </div>
            <div class="about">
                <div class="archive-row">
                    {analysis_links}
                    <a class="button" href=same_position>{icon(icondata_lu::LuSearch)} "Find this position"</a>
                    <a class="button" href=format!("/api/archive/games/{}", game.id) download="">
                        {icon(icondata_lu::LuDownload)}
                        "PGN"
                    </a>
                </div>
                <div class="archive-row">{players}</div>
                {tags::details(game.clone())}
            </div>
        </div>
    }
    .into_any()
}
