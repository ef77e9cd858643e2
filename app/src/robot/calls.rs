//! The server functions behind the pages of a board.

use kempelen_game::boards::{BoardView, TableView};
use kempelen_game::engines::EngineMenu;
use kempelen_game::view::GameView;
use kempelen_game::{BoardId, Side};
use leptos::prelude::*;
use leptos::server_fn::codec::GetUrl;
use serde::{Deserialize, Serialize};

use crate::problem::Problem;
#[cfg(feature = "ssr")]
use crate::request;

/// All that a board's page needs for its first HTML.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct BoardPage {
    pub board: BoardView,
    pub table: Option<TableView>,
    pub game: Option<(GameView, Option<Side>)>,
    /// Every board of the site, by name.
    pub boards: Vec<(BoardId, String)>,
    pub engines: EngineMenu,
    /// For admins only.
    pub seat_code: Option<String>,
}

/// With no id, the board to watch: the first with a game on it, or else the first.
#[server(prefix = "/data", endpoint = "board", input = GetUrl)]
pub async fn load_board(id: Option<String>) -> Result<BoardPage, Problem> {
    let (club, member) = (request::club(), request::member());
    let boards = club.boards().list();
    let id = match id {
        Some(id) => id.parse().ok().map(BoardId),
        None => boards.iter().find(|board| board.is_playing).or(boards.first()).map(|board| board.id),
    };
    let id = id.ok_or(kempelen_club::Error::NotFound(kempelen_club::Missing::Board))?;
    let (board, table) = club.boards().view_for(id, member.as_ref()).await?;
    let about = "Watch a robot move the pieces, or play on it.".to_owned();
    crate::club_profile::describe_link(board.name.clone(), about, format!("/board/{id}/position.png"));
    // A game of the member's that has gone from this board to the screen comes before whatever has followed it.
    let unfinished = match &member {
        Some(member) => club.games().unfinished(member).await?,
        None => Vec::new(),
    };
    let own = unfinished.iter().find(|game| game.info.venue.is_some_and(|venue| venue.board == board.id));
    let game = match own.map(|game| game.info.id).or(board.game) {
        Some(game) => Some(club.games().view(game, member.as_ref()).await?),
        None => None,
    };
    let engines = club.engines().menu(member.as_ref()).await?;
    let seat_code = match member.filter(|member| member.viewer().admin) {
        Some(admin) => Some(club.boards().seat_code(&admin, board.id).await?),
        None => None,
    };
    let boards = boards.into_iter().map(|board| (board.id, board.name)).collect();
    Ok(BoardPage { board, table, game, boards, engines, seat_code })
}
