//! The queue for a board, and the way into it.

use icondata_lu as icons;
use kempelen_game::boards::{BoardRequest, Opponent, Waiting, Wish};
use kempelen_game::{Millis, Side, TimeControl};
use leptos::ev::SubmitEvent;
use leptos::prelude::*;
use leptos_router::hooks::use_navigate;

use super::feed::{Asker, Feed};
use crate::browser::sound::{self, Sound};
use crate::widgets::{button, primary_button, select};

const SEATED: &str = "seated";
/// The prompt sounds again this often, for someone who has left the room.
const RING_SECONDS: i64 = 10;

pub fn queue_card(feed: Feed) -> AnyView {
    let asker = feed.asker();
    let navigate = use_navigate();
    Effect::new(move || {
        if let Some(game) = asker.success().flatten() {
            navigate(&format!("/{game}"), Default::default());
        }
    });
    let own_place = feed.part(move |board| board.queue.iter().position(|waiting| feed.is_viewer(&waiting.person)));
    let is_open = feed.part(|board| board.is_open);
    let way_in = move || match own_place.get() {
        Some(_) => view! {
            <small>"Keep this page open. It rings when it is your turn."</small>
            {button(icons::LuX, "Leave the queue", asker.on_press(BoardRequest::LeaveQueue))}
        }
        .into_any(),
        None if !is_open.get() => view! { <p>"The board is closed at this hour."</p> }.into_any(),
        None if feed.viewer.read_value().is_some() => join_form(feed, asker),
        None => {
            view! { <a class="button primary" href=format!("/login?next=/board/{}", feed.id)>"Log in to play here"</a> }
                .into_any()
        }
    };
    view! {
        <section class="card stack">
            <h2>"Play on this board"</h2>
            {prompt(feed, asker)}
            {queue_list(feed)}
            {way_in}
            {asker.problem()}
            <small>{feed.part(|board| board.settings.hours.as_ref().map(|hours| format!("Open {}.", hours.describe())))}</small>
        </section>
    }
    .into_any()
}

pub fn queue_list(feed: Feed) -> AnyView {
    let queue = feed.part(|board| board.queue.clone());
    let is_playing = feed.part(|board| board.is_playing);
    let row = move |Waiting { person, wish, wait, called_for }| {
        let wait = match (called_for, wait.0 / 60_000) {
            (Some(_), _) => "called".to_owned(),
            (None, 0) => "next".to_owned(),
            (None, minutes) => format!("about {minutes} min"),
        };
        view! {
            <li class:you=feed.is_viewer(&person)>
                <strong>{person.to_string()}</strong> <small>{clock_label(wish.time_control)}</small> <span>{wait}</span>
            </li>
        }
    };
    (move || match (queue.get(), is_playing.get()) {
        (queue, _) if !queue.is_empty() => {
            view! { <ol class="queue" aria-label="Queue">{queue.into_iter().map(row).collect_view()}</ol> }.into_any()
        }
        (_, true) => view! { <p class="muted">"Nobody is waiting for the next game."</p> }.into_any(),
        (_, false) => {
            view! { <p class="muted">"Nobody is waiting. You move on screen, and the robot moves the pieces."</p> }
                .into_any()
        }
    })
    .into_any()
}

fn prompt(feed: Feed, asker: Asker) -> AnyView {
    let left = feed.part(move |board| board.queue.first().filter(|first| feed.is_viewer(&first.person))?.called_for);
    let is_called = Memo::new(move |_| left.get().is_some());
    let ring = Memo::new(move |_| left.get().map(|left| left.0 / 1000 / RING_SECONDS));
    Effect::new(move || ring.get().into_iter().for_each(|_| sound::play(Sound::Prompt)));
    Effect::watch(
        move || left.get(),
        move |now, before, _| {
            if now.is_none() && before.is_some_and(|before| before.is_some_and(|left| left <= Millis::seconds(1))) {
                asker.refuse("Your turn has lapsed. You are welcome to queue again.".to_owned());
            }
        },
        false,
    );
    let content = move || {
        view! {
            <div class="prompt">
                <strong role="alert">"It is your turn at the board"</strong>
                <span role="timer">{move || left.get().map(|left| format!("{} s", left.0 / 1000))}</span>
                {primary_button(icons::LuPlay, "Start the game", asker.on_press(BoardRequest::TakeTurn))}
            </div>
        }
    };
    (move || is_called.get().then(content)).into_any()
}

fn join_form(feed: Feed, asker: Asker) -> AnyView {
    let [opponent, clock, side, stakes] = ["2", "0", "white", "casual"].map(|first| RwSignal::new(first.to_owned()));
    let clocks = feed.part(|board| board.settings.time_controls.clone());
    let host = feed.part(move |board| {
        board.seat.as_ref().map(|seat| seat.person.clone()).filter(|person| !feed.is_viewer(person))
    });
    let opponents = Signal::derive(move || {
        let host = host.get().map(|person| (SEATED.to_owned(), format!("{person}, in person")));
        host.into_iter().chain((1..=8).map(|level| (level.to_string(), format!("Engine {level}")))).collect()
    });
    let clock_names = Signal::derive(move || {
        (0..).zip(clocks.get()).map(|(index, control): (u8, _)| (index.to_string(), clock_label(control))).collect()
    });
    let fixed = |options: &[(&str, &str)]| {
        Signal::stored(options.iter().map(|&(value, label)| (value.to_owned(), label.to_owned())).collect())
    };
    let join = move |event: SubmitEvent| {
        event.prevent_default();
        let wish = Wish {
            opponent: opponent.get_untracked().parse().map_or(Opponent::Seated, |level| Opponent::Engine { level }),
            side: Side::BOTH.into_iter().find(|known| known.key() == side.get_untracked()),
            time_control: clock
                .get_untracked()
                .parse()
                .ok()
                .and_then(|index: usize| *clocks.get_untracked().get(index)?),
            rated: stakes.get_untracked() == "rated",
        };
        asker.ask(BoardRequest::Join { wish });
    };
    view! {
        <form on:submit=join>
            <div class="pair">
                {select("Opponent", opponent, opponents)}
                {select("Clock", clock, clock_names)}
                {select("Colour", side, fixed(&[("white", "White"), ("black", "Black"), ("random", "Either")]))}
                {select("Stakes", stakes, fixed(&[("casual", "Casual"), ("rated", "Rated")]))}
            </div>
            <button class="button primary">"Join the queue"</button>
        </form>
    }
    .into_any()
}

pub fn clock_label(time_control: Option<TimeControl>) -> String {
    time_control.map_or("untimed".to_owned(), TimeControl::label)
}
