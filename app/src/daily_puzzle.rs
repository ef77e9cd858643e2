//! The home page's puzzle of the day.

use kempelen_game::Side;
use leptos::prelude::*;
use leptos::server_fn::codec::GetUrl;
use shakmaty::fen::Fen;

use crate::board::Diagram;
use crate::problem::Problem;
use crate::widgets::icon;

/// Its id, and the position in which the solver moves.
pub type Daily = Option<(i64, Fen)>;

#[server(prefix = "/data", endpoint = "daily-puzzle", input = GetUrl)]
pub async fn load_daily() -> Result<Daily, Problem> {
    use crate::request;

    // The home page works without it.
    let puzzle = request::club().training().daily(&request::principal()).await.unwrap_or_default();
    Ok(puzzle.and_then(|puzzle| Some((puzzle.id, puzzle.steps.get(1)?.fen.parse().ok()?))))
}

pub fn banner(daily: Daily) -> Option<AnyView> {
    let (id, setup) = daily.map(|(id, fen)| (id, fen.into_setup()))?;
    let side = Side::from(setup.turn);
    let banner = view! {
        <a class="card banner" href=format!("/puzzles?list={id}")>
            <Diagram board=Signal::stored(setup.board) last_move=Signal::stored(None) orientation=side />
            <span><strong>"Puzzle of the day"</strong> <small>{format!("{side} to move")}</small></span>
            {icon(icondata_lu::LuChevronRight)}
        </a>
    };
    Some(banner.into_any())
}
