//! The ways from a game's page to the analysis board.

use icondata_lu as icons;
use leptos::prelude::*;

use crate::pages::address;
use crate::widgets::icon;

/// Links that open a finished game after `ply` half-moves. `subject` is a game's id, or `archive-` and its number.
pub fn game_links(subject: String, ply: Signal<usize>) -> AnyView {
    let review = format!("/review/{subject}");
    view! {
        <a class="button" href=move || format!("{review}?ply={}", ply.get())>{icon(icons::LuChartLine)} "Review"</a>
        <a class="button" href=move || format!("/analysis?game={subject}&ply={}", ply.get())>
            {icon(icons::LuMicroscope)} "Analyse"
        </a>
    }
    .into_any()
}

pub fn position_link(fen: Signal<String>) -> AnyView {
    let target = move || address("/analysis", [("fen", fen.get().as_str())]);
    view! { <a class="button" href=target>{icon(icons::LuMicroscope)} "Analyse this position"</a> }.into_any()
}
