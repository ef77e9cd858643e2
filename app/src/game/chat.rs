//! The chat room that the viewer belongs to.

use kempelen_game::protocol::{ChatLine, ClientMessage};
use leptos::ev::SubmitEvent;
use leptos::html::Div;
use leptos::prelude::*;

use super::session::Session;
use crate::viewer;

/// The engine does not talk, so its opponent gets no room.
pub fn room(session: Session) -> Option<AnyView> {
    let is_player = session.you.get_untracked().is_some();
    if is_player && !session.game.read_untracked().info.rules.is_between_people() {
        return None;
    }
    let title = if is_player { "Players' chat" } else { "Spectators' chat" };
    let (log, text) = (NodeRef::<Div>::new(), RwSignal::new(String::new()));
    Effect::new(move || {
        session.chat.track();
        request_animation_frame(move || {
            log.try_get_untracked().flatten().into_iter().for_each(|log| log.set_scroll_top(log.scroll_height()))
        });
    });
    let say = move |event: SubmitEvent| {
        event.prevent_default();
        session.request(ClientMessage::Chat { text: std::mem::take(&mut text.write()) });
    };
    let line = |ChatLine { name, text, .. }| view! { <p><strong>{name}</strong> " " <bdi>{text}</bdi></p> };
    let entry = match viewer::member() {
        Some(_) => view! {
            <form class="move-box" on:submit=say>
                <input aria-label="Write a message" placeholder="Write a message" required maxlength="140" autocomplete="off" bind:value=text />
            </form>
        }
        .into_any(),
        None => view! { <p class="move-box"><a class="link" href=format!("/login?next=/{}", session.id)>"Log in to chat"</a></p> }.into_any(),
    };
    let room = view! {
        <section class="card chat">
            <h2>{title}</h2>
            <div role="log" aria-label=title tabindex="0" node_ref=log>
                <For each=move || session.chat.get() key=|line| line.id children=line />
            </div>
            {entry}
        </section>
    };
    Some(room.into_any())
}
