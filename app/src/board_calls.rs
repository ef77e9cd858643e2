//! What a physical board is asked, from its own pages and from a game's.

use kempelen_game::boards::BoardRequest;
use kempelen_game::{BoardId, GameId};
use leptos::prelude::*;
use leptos::server_fn::codec::Json;

use crate::problem::Problem;

#[server(prefix = "/form", endpoint = "board", input = Json, client = crate::client::PageClient)]
pub async fn ask_board(id: BoardId, request: BoardRequest) -> Result<Option<GameId>, Problem> {
    Ok(crate::request::club().boards().ask(&crate::request::require_member()?, id, request).await?)
}
