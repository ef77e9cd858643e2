//! A game's table: the board, clocks, moves and controls, on its own page and on a robot board's.

mod chat;
mod clock;
mod controls;
mod evaluation;
mod headline;
mod microphone;
mod moves;
mod prompt;
mod seats;
mod sensor_board;
mod session;
mod typed;
mod voice;

use kempelen_game::Side;
use kempelen_game::view::GameView;
use leptos::prelude::*;
use leptos::server_fn::codec::GetUrl;

use self::session::Session;
use crate::board::{ChessBoard, Control};
use crate::problem::Problem;
#[cfg(feature = "ssr")]
use crate::request;
use crate::widgets::icon;

#[server(prefix = "/data", endpoint = "game", input = GetUrl)]
pub async fn load_game(id: String) -> Result<(GameView, Option<Side>), Problem> {
    let id = id.parse().map_err(|_| kempelen_club::Error::NotFound(kempelen_club::Missing::Page))?;
    Ok(request::club().games().view(id, request::member().as_ref()).await?)
}

/// The board with everything around it.
#[component]
pub fn Table(
    game: GameView,
    you: Option<Side>,
    /// For a spectator.
    #[prop(default = Side::White)]
    seen_from: Side,
    /// The page stands beside a physical board, where the players see it.
    #[prop(optional)]
    at_the_board: bool,
    /// Kept at whether the viewer is playing in this game, which is not over.
    #[prop(optional)]
    playing: Option<RwSignal<bool>>,
    /// What a physical board asks of the viewer.
    #[prop(optional)]
    children: Option<Children>,
) -> impl IntoView {
    let terms = game.info.terms();
    let session = Session::open(game, you, seen_from);
    let Session { line, shown, orientation, .. } = session;
    let reading = clock::run(session);
    let position = Memo::new(move |_| line.read().position_at(shown.get()).clone());
    let (bar, analysis_tools) = evaluation::bar_and_tools(session, position, at_the_board);
    let (is_playing, is_resigning) = (Memo::new(move |_| session.is_playing()), RwSignal::new(false));
    let is_on = Memo::new(move |_| session.status.read().ending.is_none());
    Effect::new(move || playing.into_iter().for_each(|playing| playing.set(is_playing.get())));
    let is_latest = move || shown.get() == line.read().ply();
    let control = Memo::new(move |_| match session.control.get() {
        Control::Premove(_) if session.is_seated() => Control::Watch,
        control if is_latest() => control,
        _ => Control::Watch,
    });
    let spectators = move || {
        let count = session.audience.get().map(|audience| audience.spectators).filter(|&count| count > 0)?;
        Some(view! { <span class="spectators">{icon(icondata_lu::LuEye)} {format!("{count} watching")}</span> })
    };
    view! {
        <div class="game" class:playing=is_playing data-keep-awake=is_on data-link=move || session.socket.link.get().key()>
            {seats::seat(session, reading, "seat far", Signal::derive(move || !orientation.get()))}
            <ChessBoard
                position
                last_move=Memo::new(move |_| line.read().move_into(shown.get()))
                orientation
                control
                premoves=session.premoves
                on_move=Callback::new(move |legal| session.play(legal))
            >
                {bar}
            </ChessBoard>
            {seats::seat(session, reading, "seat near", orientation.into())}
            <section class="card panel" class:behind=move || !is_latest() aria-label="Game">
                {prompt::prompt(session, is_resigning)}
                {controls::buttons(session, is_resigning)}
                {children.map(|children| children())}
                // The server renders empty text as a space, which would show as an empty box.
                <p class="notice" role="status">{move || Some(session.notice.get()).filter(|text| !text.is_empty())}</p>
                {sensor_board::reader(session)}
                <header class="terms">{terms} {spectators}</header>
                {moves::list(session)}
                {moves::stepper(session)}
                {analysis_tools}
                {typed::move_box(session)}
                {microphone::panel(session)}
                {controls::focus_note(session)}
            </section>
            {chat::room(session)}
            {voice::announcer(session)}
        </div>
    }
    .into_any()
}
