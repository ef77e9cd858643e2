//! A game's page, for its players and for everyone else, during the game and after it.

mod clock;
mod controls;
mod moves;
mod seats;
mod session;
mod typed;
mod voice;

use kempelen_game::Side;
use kempelen_game::view::GameView;
use leptos::prelude::*;
use leptos::server_fn::codec::GetUrl;
use leptos_meta::Title;
use leptos_router::hooks::use_params_map;

use self::session::Session;
use crate::board::{ChessBoard, Control};
use crate::problem::{Problem, when_loaded};
use crate::widgets::icon;

#[server(prefix = "/data", endpoint = "game", input = GetUrl)]
async fn load_game(id: String) -> Result<(GameView, Option<Side>), Problem> {
    use crate::request;
    let id = id.parse().map_err(|_| kempelen_club::Error::NotFound("page"))?;
    Ok(request::club().game(id, request::member().as_ref()).await?)
}

#[component]
pub fn GamePage() -> impl IntoView {
    let params = use_params_map();
    let game = Resource::new(move || params.read().get("id").unwrap_or_default(), load_game);
    when_loaded(game, |(game, you)| view! { <Title text=game.info.title() /> <Table game you /> }.into_any())
}

/// The board with everything around it.
#[component]
fn Table(game: GameView, you: Option<Side>) -> impl IntoView {
    let (title, terms) = (game.info.title(), game.info.terms());
    let session = Session::open(game, you);
    let Session { line, shown, orientation, .. } = session;
    let reading = clock::run(session);
    let is_latest = move || shown.get() == line.read().ply();
    let spectators = move || {
        let count = session.audience.get().map(|audience| audience.spectators).filter(|&count| count > 0)?;
        Some(view! { <span class="spectators">{icon(icondata_lu::LuEye)} {format!("{count} watching")}</span> })
    };
    view! {
        <div class="game" data-link=move || session.socket.link.get().key()>
            <h1 class="visually-hidden">{title}</h1>
            {seats::seat(session, reading, "seat far", Signal::derive(move || !orientation.get()))}
            <ChessBoard
                position=Memo::new(move |_| line.read().position_at(shown.get()).clone())
                last_move=Memo::new(move |_| line.read().move_into(shown.get()))
                orientation
                control=Memo::new(move |_| if is_latest() { session.control.get() } else { Control::Watch })
                premove=session.premove
                on_move=Callback::new(move |legal| session.play(legal))
            />
            {seats::seat(session, reading, "seat near", orientation.into())}
            <section class="card panel" class:behind=move || !is_latest() aria-label="Game">
                <header class="terms">{terms} {spectators}</header>
                {moves::list(session)}
                {moves::stepper(session)}
                {controls::headline(session)}
                {controls::buttons(session)}
                <p class="notice" role="status">{session.notice}</p>
                {typed::move_box(session)}
            </section>
            {voice::announcer(session)}
        </div>
    }
    .into_any()
}
