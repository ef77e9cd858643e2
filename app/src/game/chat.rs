//! The chat room that the viewer belongs to.

use kempelen_game::club::Viewer;
use kempelen_game::protocol::ChatLine;
use leptos::ev::SubmitEvent;
use leptos::html::Div;
use leptos::prelude::*;

use super::session::Session;
use crate::problem::FormProblem;
use crate::widgets::preset_phrases;
use crate::{browser, viewer};

/// The engine does not talk, so its opponent gets no room.
pub fn room(session: Session) -> Option<AnyView> {
    let is_player = session.you.get_untracked().is_some();
    if is_player && !session.game.read_untracked().info.rules.is_between_people() {
        return None;
    }
    let title = if is_player { "Players' chat" } else { "Spectators' chat" };
    let (log, text) = (NodeRef::<Div>::new(), browser::draft(&format!("chat {}", session.id)));
    Effect::new(move || {
        session.chat.track();
        request_animation_frame(move || {
            log.try_get_untracked().flatten().into_iter().for_each(|log| log.set_scroll_top(log.scroll_height()))
        });
    });
    // A line stays in its box until the room has it.
    let author = viewer::member().map(|viewer| viewer.id);
    let last_own =
        Memo::new(move |_| session.chat.read().iter().rfind(|line| Some(line.author) == author).map(|line| line.id));
    let confirm = move || {
        let said = session.unconfirmed_line.write().take()?;
        text.set(text.get_untracked().strip_prefix(&said)?.to_owned());
        Some(())
    };
    Effect::watch(move || last_own.get(), move |_, _, _| confirm(), false);
    let say = move |event: SubmitEvent| {
        event.prevent_default();
        session.say(text.get_untracked());
    };
    let line = |ChatLine { name, text, .. }| view! { <p><strong>{name}</strong> " " <bdi>{text}</bdi></p> };
    let entry = match viewer::member() {
        Some(Viewer { chats_by_presets, .. }) => view! {
            <form class="move-box" on:submit=say>
                <input hidden=chats_by_presets aria-label="Write a message" placeholder="Write a message" required maxlength="140" autocomplete="off" bind:value=text />
                {(chats_by_presets || is_player).then(|| preset_phrases(chats_by_presets, move |words| session.say(words)))}
                <FormProblem problem=session.chat_problem />
            </form>
        }
        .into_any(),
        None => view! { <p class="move-box"><a class="link" href=format!("/login?next=/{}", session.id)>"Log in to chat"</a></p> }.into_any(),
    };
    let room = view! {
        <section class="card chat">
            <h2>{title} <a href=format!("/report?game={}", session.id)>"Report"</a></h2>
            <div role="log" aria-label=title tabindex="0" node_ref=log>
                <For each=move || session.chat.get() key=|line| line.id children=line />
            </div>
            {entry}
        </section>
    };
    Some(room.into_any())
}
