//! A game's page, for its players and for everyone else, during the game and after it.

use kempelen_game::Side;
use kempelen_game::protocol::ServerMessage;
use kempelen_game::view::GameView;
use leptos::prelude::*;
use leptos::server_fn::codec::GetUrl;
use leptos_meta::Title;
use leptos_router::hooks::{use_location, use_params_map};
use serde::{Deserialize, Serialize};

use crate::game::{CheckersTable, Table};
use crate::problem::{Problem, dead_end};
use crate::robot;

/// Shaped so that a browser needs no more code to read it than the game's socket takes anyway.
#[derive(Clone, Serialize, Deserialize)]
pub struct GameAndBoard {
    /// A snapshot.
    game: ServerMessage,
    /// The physical board as JSON, while the game is being played on one.
    board: Option<String>,
}

#[server(prefix = "/data", endpoint = "game-page", input = GetUrl)]
async fn load_game_page(id: String) -> Result<GameAndBoard, Problem> {
    let (game, you) = crate::game::load_game(id).await?;
    let state = game.status.ending.map_or_else(|| "In progress".to_owned(), |ending| ending.describe());
    let picture = format!("/{}/position.png", game.info.id);
    crate::club_profile::describe_link(game.info.title(), format!("{} · {state}", game.info.terms()), picture);
    let (club, member) = (crate::request::club(), crate::request::member());
    let board = match game.info.venue {
        Some(venue) => club.boards().view_for(venue.board, member.as_ref()).await.ok(),
        None => None,
    };
    let board = board.filter(|(board, _)| board.is_playing && board.game == Some(game.info.id));
    let board = board.and_then(|board| serde_json::to_string(&board).ok());
    Ok(GameAndBoard { game: ServerMessage::Snapshot { game: Box::new(game), you }, board })
}

#[component]
pub fn GamePage() -> impl IntoView {
    let (params, path) = (use_params_map(), use_location().pathname);
    let data = Resource::new(move || params.read().get("id").unwrap_or_default(), load_game_page);
    let content = move || {
        let seen_from = if path.read_untracked().ends_with("/black") { Side::Black } else { Side::White };
        Suspend::new(async move {
            match data.await {
                Ok(data) => page(data, seen_from).await,
                Err(problem) => dead_end(problem),
            }
        })
    };
    view! { <Suspense>{content}</Suspense> }
}

async fn page(GameAndBoard { game, board }: GameAndBoard, seen_from: Side) -> AnyView {
    let ServerMessage::Snapshot { game, you } = game else { return dead_end(Problem::unreachable()) };
    if !game.info.rules.kind().is_chess() {
        leptos::prefetch_lazy_fn_on_server("robot_card");
        let (title, table) = (game.info.title(), checkers_table(Some(*game), you, seen_from));
        #[cfg(feature = "hydrate")]
        let table = send_wrapper::SendWrapper::new(table).await;
        return table.map_or_else(dead_end, |table| {
            view! {
                <Title text=title.clone() />
                <h1 class="visually-hidden">{title}</h1>
                <span hidden data-section="robot_card"></span>
                <div>{table}</div>
            }
            .into_any()
        });
    }
    let (title, layout) = (game.info.title(), board.is_some().then_some("with-robot"));
    let beside = match board {
        // The game can be played without it.
        Some(board) => {
            leptos::prefetch_lazy_fn_on_server("robot_card");
            let card = robot_card(Some(board));
            #[cfg(feature = "hydrate")]
            let card = send_wrapper::SendWrapper::new(card).await;
            card.ok().map(|card| view! { <span hidden data-section="robot_card"></span> {card} })
        }
        None => None,
    };
    view! {
        <Title text=title.clone() />
        <h1 class="visually-hidden">{title}</h1>
        <div class=layout><Table game=*game you seen_from /> {beside}</div>
    }
    .into_any()
}

#[cfg_attr(feature = "hydrate", leptos::wasm_split::wasm_split(robot_card, wasm_split_path = leptos::wasm_split, fallible))]
pub fn checkers_table(game: Option<GameView>, you: Option<Side>, seen_from: Side) -> Result<AnyView, Problem> {
    Ok(game.map(|game| view! { <CheckersTable game you seen_from /> }).into_any())
}

/// A section of its own, so that a game on screen does not fetch the video player.
#[cfg_attr(feature = "hydrate", leptos::wasm_split::wasm_split(robot_card, wasm_split_path = leptos::wasm_split, fallible))]
pub fn robot_card(board: Option<String>) -> Result<Option<AnyView>, Problem> {
    let board = board.and_then(|board| serde_json::from_str(&board).ok());
    Ok(board.map(|(board, table)| robot::beside_game(board, table)))
}
