//! A tournament's chat room.

use kempelen_game::tournaments::TournamentLine;
use leptos::ev::SubmitEvent;
use leptos::prelude::*;

use super::calls;
use super::feed::Feed;
use crate::submission::Submission;
use crate::widgets::{icon_button, preset_phrases};
use crate::{browser, viewer};

pub fn room(feed: Feed) -> AnyView {
    let (log, text) = (NodeRef::<leptos::html::Div>::new(), browser::draft(&format!("tournament chat {}", feed.id)));
    let (submission, latest) = (Submission::new(), Memo::new(move |_| feed.chat.read().last().map(|line| line.id)));
    Effect::new(move || {
        latest.track();
        request_animation_frame(move || {
            log.try_get_untracked().flatten().into_iter().for_each(|log| log.set_scroll_top(log.scroll_height()))
        });
    });
    let say = move |event: SubmitEvent| {
        event.prevent_default();
        let said = text.get_untracked();
        submission.send(async move {
            calls::say(feed.id, said.clone()).await?;
            text.try_update(|text| *text = text.strip_prefix(&said).unwrap_or(text).to_owned());
            feed.refresh().await;
            Ok(())
        });
    };
    let line = move |TournamentLine { id, name, text }| {
        let remove = move || {
            submission.send(async move {
                calls::remove_line(feed.id, id).await?;
                feed.refresh().await;
                Ok(())
            })
        };
        view! { <p><strong>{name}</strong> " " <bdi>{text}</bdi> {feed.can_organise.get_untracked().then(|| icon_button(icondata_lu::LuX, "Remove this line", remove))}</p> }
    };
    let say_preset = move |words| {
        submission.send(async move {
            calls::say(feed.id, words).await?;
            feed.refresh().await;
            Ok(())
        });
    };
    let entry = viewer::member().map(|viewer| {
view! {
            <form class="move-box" on:submit=say>
                <input hidden=viewer.chats_by_presets aria-label="Write a message" placeholder="Write a message" required maxlength="140" autocomplete="off" bind:value=text />
                {viewer.chats_by_presets.then(|| preset_phrases(true, say_preset))}
                {submission.problem()}
            </form>
        }
});
    view! {
        <section class="card chat">
            <h2>"Chat"</h2>
            <div role="log" aria-label="Chat" tabindex="0" node_ref=log><For each=move || feed.chat.get() key=|line| line.id children=line /></div>
            {entry}
        </section>
    }
    .into_any()
}
