//! The card that shows what a board is doing.

use kempelen_game::boards::{BoardView, Condition};
use leptos::prelude::*;

use super::camera;
use super::feed::Feed;
use super::top_view::top_view;
use crate::browser::socket::Connectivity;
use crate::widgets::icon;

pub fn status_card(feed: Feed) -> AnyView {
    let (name, simulated) = feed.board.with_untracked(|board| (board.name.clone(), board.simulated));
    let condition = feed.part(|board| board.condition.clone());
    let state = move || match condition.get() {
        _ if feed.socket.link.get() == Connectivity::Reconnecting => ("state fault", "Reconnecting…"),
        Condition::Offline { .. } => ("state fault", "Offline"),
        Condition::NeedsHelp { .. } => ("state fault", "Needs help"),
        Condition::Homing => ("state busy", "Homing"),
        Condition::Moving => ("state busy", "Moving"),
        Condition::Resetting => ("state busy", "Resetting"),
        Condition::Ready => ("state", "Ready"),
    };
    view! {
        <section class="card stack robot-status">
            <header>
                <h2><a href=format!("/board/{}", feed.id)>{name}</a></h2>
                <span class=move || state().0>{move || state().1}</span>
            </header>
            {camera::picture(feed)}
            {top_view(feed)}
            <p class="problem" role="status">{feed.part(trouble)}</p>
            <footer>
                <small>{simulated.then_some("A simulation: no real pieces move.")}</small>
                <small class="spectators">
                    {icon(icondata_lu::LuEye)} {feed.part(|board| format!("{} watching", board.viewers))}
                </small>
            </footer>
        </section>
    }
    .into_any()
}

/// The cards beside a game, or else word that their board has gone.
pub fn beside(feed: Feed, cards: impl Fn() -> AnyView + Send + 'static) -> AnyView {
    let content = move || match feed.is_gone.get() {
        false => untrack(&cards),
        true => view! {
            <section class="card stack" role="alert">
                <h2>{feed.board.with_untracked(|board| board.name.clone())}</h2>
                <p>"This board has been replaced or taken out of use, and its queue has ended."</p>
                <a class="button primary" rel="external" href="/live">"Go to the live board"</a>
            </section>
        }
        .into_any(),
    };
    view! { <aside class="beside">{content}</aside> }.into_any()
}

fn trouble(board: &BoardView) -> Option<String> {
    match &board.condition {
        Condition::NeedsHelp { reason, squares, stopped_by } => {
            let who = stopped_by.as_ref().map(|person| format!("{person} has pressed Stop. "));
            let squares = (!squares.is_empty()).then(|| format!(" Squares to check: {}.", squares.join(", ")));
            Some(format!("{}{reason}{}", who.unwrap_or_default(), squares.unwrap_or_default()))
        }
        Condition::Offline { reason } => Some(reason.clone()),
        _ => None,
    }
}
