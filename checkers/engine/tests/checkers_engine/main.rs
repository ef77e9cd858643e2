#![allow(clippy::unwrap_used)]

mod program;
mod search;
mod tables;

use std::sync::{Arc, LazyLock};

use kempelen_checkers::{Game, Position};
use kempelen_checkers_engine::tables::Tables;

static FOUR_PIECES: LazyLock<Arc<Tables>> = LazyLock::new(|| Arc::new(Tables::generate(4, |_| true).unwrap()));

fn game(fen: &str) -> Game {
    Game::new(Position::from_fen(fen).unwrap())
}
