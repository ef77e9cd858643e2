//! A game's page, for its players and for everyone else, during the game and after it.

use kempelen_game::Side;
use kempelen_game::boards::{BoardView, TableView};
use kempelen_game::view::GameView;
use leptos::prelude::*;
use leptos::server_fn::codec::GetUrl;
use leptos_meta::Title;
use leptos_router::hooks::use_params_map;
use serde::{Deserialize, Serialize};

use crate::game::Table;
use crate::problem::{Problem, when_loaded};
use crate::robot;

#[derive(Clone, Serialize, Deserialize)]
pub struct GameAndBoard {
    game: (GameView, Option<Side>),
    /// The physical board, while the game is being played on one.
    board: Option<(BoardView, Option<TableView>)>,
}

#[server(prefix = "/data", endpoint = "game-page", input = GetUrl)]
async fn load_game_page(id: String) -> Result<GameAndBoard, Problem> {
    let game = crate::game::load_game(id).await?;
    let board = game.0.info.venue.and_then(|venue| crate::request::club().boards().view(venue.board).ok());
    Ok(GameAndBoard { board: board.filter(|(board, _)| board.is_playing && board.game == Some(game.0.info.id)), game })
}

#[component]
pub fn GamePage() -> impl IntoView {
    let params = use_params_map();
    let data = Resource::new(move || params.read().get("id").unwrap_or_default(), load_game_page);
    when_loaded(data, |GameAndBoard { game: (game, you), board }| {
        let (title, layout) = (game.info.title(), board.is_some().then_some("with-robot"));
        view! {
            <Title text=title.clone() />
            <h1 class="visually-hidden">{title}</h1>
            <div class=layout>
                <Table game you />
                {board.map(|(board, table)| robot::beside_game(board, table))}
            </div>
        }
        .into_any()
    })
}
