//! An admin's controls for a board.

use icondata_lu as icons;
use kempelen_game::boards::{BoardRequest, ReplayView};
use kempelen_game::view::Identity;
use leptos::ev::SubmitEvent;
use leptos::prelude::*;

use super::feed::Feed;
use super::queue::queue_list;
use super::seat::robot_buttons;
use super::{camera, settings};
use crate::browser;
use crate::pages::{confirm, counted};
use crate::widgets::{button, icon};

pub fn cards(feed: Feed, seat_code: &str) -> AnyView {
    let has_robot = feed.has_robot();
    view! {
        {move || has_robot.get().then(|| robot(feed))}
        {camera::grid::card(feed)}
        {people(feed, seat_code)}
        {move || has_robot.get().then(|| replay(feed))}
        {camera::operator_controls(feed)}
        {settings::card(feed)}
    }
    .into_any()
}

fn robot(feed: Feed) -> AnyView {
    let asker = feed.asker();
    view! {
        <section class="card stack">
            <h2>"Robot"</h2>
            <p class="muted">
                "Stop takes effect when the motion under way ends. Resume if nobody has touched the pieces. \
                 Otherwise set them up as in the diagram, those beside the board too, and say that they stand as shown. To mend a knocked piece, press Stop first."
            </p>
            {robot_buttons(feed, asker)}
            {asker.problem()}
        </section>
    }
    .into_any()
}

fn people(feed: Feed, seat_code: &str) -> AnyView {
    let asker = feed.asker();
    let (seat, is_empty) = (feed.part(|board| board.seat.clone()), feed.part(|board| board.queue.is_empty()));
    let playing = feed.part(|board| board.game.filter(|_| board.is_playing));
    let skip = move |_| {
        if let Some(id) = feed.board.read_untracked().queue.first().map(|first| first.id) {
            asker.ask(BoardRequest::Skip { id });
        }
    };
    let clear = move || {
        let waiting = counted(feed.board.read_untracked().queue.len() as u64, "place");
        if confirm(&format!("Clear the queue, with its {waiting}?")) {
            asker.ask(BoardRequest::ClearQueue);
        }
    };
    let free_seat = move |person: &Identity| {
        if playing.get_untracked().is_none()
            || confirm(&format!("Free {person}'s seat? A game of theirs goes on on screen."))
        {
            asker.ask(BoardRequest::Stand);
        }
    };
    let seated = move || {
        seat.get().map(|seat| view! {
            <p>{format!("{} is at the board.", seat.person)}</p>
            <div class="buttons">
                {seat.go_ahead_wanted.then(|| button(icons::LuRotateCcw, "Give the go-ahead", asker.on_press(BoardRequest::GoAhead)))}
                {button(icons::LuLogOut, "Free the seat", move || free_seat(&seat.person))}
            </div>
        })
    };
    view! {
        <section class="card stack">
            <h2>"Queue and seat"</h2>
            {queue_list(feed)}
            <div class="buttons" hidden=is_empty>
                <button type="button" class="button" on:click=skip>{icon(icons::LuSkipForward)} "Skip the first"</button>
                {button(icons::LuX, "Clear the queue", clear)}
            </div>
            {seated}
            {move || playing.get().map(|game| button(icons::LuMonitor, "Finish this game on screen", asker.on_press(BoardRequest::FinishOnScreen { game })))}
            <p class="muted">
                "Members sit down on "
                <a class="link" href=format!("/board/{}/tablet?code={seat_code}", feed.id)>"the tablet page"</a>
                " with the code " <strong>{seat_code.to_owned()}</strong> "."
            </p>
            {asker.problem()}
        </section>
    }
    .into_any()
}

fn replay(feed: Feed) -> AnyView {
    let (asker, game) = (feed.asker(), browser::draft("replay"));
    let running = feed.part(|board| {
        let ReplayView { title, is_waiting, .. } = board.replay.as_ref()?;
        Some(match is_waiting {
            true => format!("{title} waits for the go-ahead of the person at the board."),
            false => format!("Replaying {title}."),
        })
    });
    let begin = move |event: SubmitEvent| {
        event.prevent_default();
        asker.ask(BoardRequest::Replay { game: game.get_untracked() });
    };
    view! {
        <section class="card stack">
            <h2>"Replay a game"</h2>
            <form on:submit=begin>
                <label class="field">"A game's link, or its PGN" <textarea rows="3" required bind:value=game></textarea></label>
                <button class="button">"Replay"</button>
            </form>
            {move || running.get().map(|words| view! {
                <p>{words}</p>
                {button(icons::LuX, "Stop the replay", asker.on_press(BoardRequest::StopReplay))}
            })}
            {asker.problem()}
        </section>
    }
    .into_any()
}
