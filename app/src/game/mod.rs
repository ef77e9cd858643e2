//! A game's table: the board, clocks, moves and controls, on its own page and on a robot board's.

mod chat;
mod checkers;
mod clock;
mod controls;
mod evaluation;
mod headline;
mod layout;
mod microphone;
mod moves;
mod prompt;
mod seats;
mod sensor_board;
mod session;
mod tournament;
mod typed;
mod voice;

use kempelen_game::Side;
use kempelen_game::view::GameView;
use leptos::prelude::*;
use leptos::server_fn::codec::GetUrl;

pub use self::checkers::CheckersTable;
use self::layout::Parts;
use self::session::Session;
use crate::board::{ChessBoard, Control};
use crate::problem::Problem;
#[cfg(feature = "ssr")]
use crate::request;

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
    let session = Session::open(game, you, seen_from);
    let Session { chess: line, shown, orientation, .. } = session;
    let position = Memo::new(move |_| line.read().position_at(shown.get()).clone());
    let (bar, tools) = evaluation::bar_and_tools(session, position, at_the_board);
    let is_playing = Memo::new(move |_| session.is_playing());
    Effect::new(move || playing.into_iter().for_each(|playing| playing.set(is_playing.get())));
    let control = Memo::new(move |_| match session.control.get() {
        Control::Premove(_) if session.is_seated() => Control::Watch,
        control if session.shows_latest() => control,
        _ => Control::Watch,
    });
    let board = view! {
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
    };
    let parts = Parts {
        board: board.into_any(),
        requests: children.map(|children| children()),
        sensors: Some(sensor_board::reader(session)),
        tools,
        inputs: (typed::move_box(session, typed::CHESS), microphone::panel(session)).into_any(),
    };
    layout::table(session, parts)
}
