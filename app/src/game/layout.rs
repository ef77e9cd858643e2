//! What stands around the board, whichever game is played on it.

use leptos::prelude::*;

use super::session::Session;
use super::{chat, clock, controls, moves, prompt, seats, voice};
use crate::widgets::icon;

/// What each kind of game brings.
pub struct Parts {
    pub board: AnyView,
    /// What a physical board asks of the viewer.
    pub requests: Option<AnyView>,
    pub sensors: Option<AnyView>,
    /// The ways to analysis.
    pub tools: AnyView,
    /// The ways to move without the board.
    pub inputs: AnyView,
}

pub fn table(session: Session, Parts { board, requests, sensors, tools, inputs }: Parts) -> AnyView {
    let (terms, reading, orientation) =
        (session.game.read_untracked().info.terms(), clock::run(session), session.orientation);
    let (is_playing, is_resigning) = (Memo::new(move |_| session.is_playing()), RwSignal::new(false));
    let is_on = Memo::new(move |_| session.status.read().ending.is_none());
    let spectators = move || {
        let count = session.audience.get().map(|audience| audience.spectators).filter(|&count| count > 0)?;
        Some(view! { <span class="spectators">{icon(icondata_lu::LuEye)} {format!("{count} watching")}</span> })
    };
    view! {
        <div class="game" class:playing=is_playing data-keep-awake=is_on data-link=move || session.socket.link.get().key()>
            {seats::seat(session, reading, "seat far", Signal::derive(move || !orientation.get()))}
            {board}
            {seats::seat(session, reading, "seat near", orientation.into())}
            <section class="card panel" class:behind=move || !session.shows_latest() aria-label="Game">
                {prompt::prompt(session, is_resigning)}
                {controls::buttons(session, is_resigning)}
                {requests}
                // The server renders empty text as a space, which would show as an empty box.
                <p class="notice" role="status">{move || Some(session.notice.get()).filter(|text| !text.is_empty())}</p>
                {sensors}
                <header class="terms">{terms} {spectators}</header>
                {moves::list(session)}
                {moves::stepper(session)}
                {tools}
                {inputs}
                {controls::focus_note(session)}
            </section>
            {chat::room(session)}
            {voice::announcer(session)}
        </div>
    }
    .into_any()
}
