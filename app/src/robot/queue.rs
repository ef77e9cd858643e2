//! The queue for a board, and the way into it.

use icondata_lu as icons;
use kempelen_game::boards::{BoardRequest, BoardView, GameRequest, Opponent, Waiting};
use kempelen_game::{Side, TimeControl};
use leptos::ev::SubmitEvent;
use leptos::prelude::*;

use super::feed::{Asker, Feed};
use crate::opponents::menu::FITTING;
use crate::widgets::{button, select};

/// These begin the values of opponents, and end in who is seated, so that a newcomer is another choice.
const SEATED: &str = "seated ";
const ACROSS: &str = "across ";

/// Values and their labels.
type Options = StoredValue<Vec<(String, String)>>;

/// `code` is what has been entered as the board's code, on the page for those who are in the room.
pub fn queue_card(feed: Feed, engines: Options, code: Option<RwSignal<String>>) -> AnyView {
    let asker = feed.asker();
    let own_place = feed.part(move |board| board.queue.iter().position(|waiting| feed.is_viewer(&waiting.person)));
    let is_open = feed.part(|board| board.is_open);
    let busy_host = feed.part(|board| board.seat.clone().filter(|seat| seat.is_busy).map(|seat| seat.person));
    let way_in = move || match own_place.get() {
        Some(_) => view! {
            <small>"Keep this page open. It rings when it is your turn."</small>
            {button(icons::LuX, "Leave the queue", asker.on_press(BoardRequest::LeaveQueue))}
        }
        .into_any(),
        None if !is_open.get() => view! { <p>"The board is closed at this hour."</p> }.into_any(),
        None if feed.viewer.read_value().is_some() => join_form(feed, asker, engines, code),
        None => {
            view! { <a class="button primary" href=format!("/login?next=/board/{}", feed.id)>"Log in to play here"</a> }
                .into_any()
        }
    };
    view! {
        <section class="card stack">
            <h2>"Play on this board"</h2>
            {queue_list(feed)}
            {move || busy_host.get().map(|host| view! { <p class="muted">{format!("{host} is finishing a game on screen first.")}</p> })}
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
    let has_robot = feed.has_robot();
    let row = move |Waiting { person, game_request, wait, called_for, .. }| {
        let wait = match (called_for, wait.0 / 60_000) {
            (Some(_), _) => "called".to_owned(),
            (None, 0) => "next".to_owned(),
            (None, minutes) => format!("about {minutes} min"),
        };
        view! {
            <li class:you=feed.is_viewer(&person)>
                <strong>{person.to_string()}</strong> <small>{clock_label(game_request.time_control)}</small> <span>{wait}</span>
            </li>
        }
    };
    (move || match (queue.get(), is_playing.get()) {
        (queue, _) if !queue.is_empty() => {
            view! { <ol class="queue" aria-label="Queue">{queue.into_iter().map(row).collect_view()}</ol> }.into_any()
        }
        (_, true) => view! { <p class="muted">"Nobody is waiting for the next game."</p> }.into_any(),
        _ if !has_robot.get() => {
            view! { <p class="muted">"Nobody is waiting. You can play whoever sits at the board."</p> }.into_any()
        }
        (_, false) => {
            view! { <p class="muted">"Nobody is waiting. You move on screen, and the robot moves the pieces."</p> }
                .into_any()
        }
    })
    .into_any()
}

/// The values and labels of those whom the viewer can play here.
fn opponents(feed: Feed, board: &BoardView, engines: Options, is_in_room: bool) -> Vec<(String, String)> {
    let seated = board.seat.as_ref().map(|seat| &seat.person);
    let host = seated.filter(|person| !feed.is_viewer(person));
    let remote = host.map(|person| (format!("{SEATED}{person}"), format!("{person}, in person")));
    let across = seated.filter(|_| is_in_room).map(|person| {
        (
            format!("{ACROSS}{person}"),
            format!("{}, across the board", host.map_or("A guest".to_owned(), ToString::to_string)),
        )
    });
    let can_play_engine = board.senses.equipment.robot || (seated.is_some() && host.is_none());
    let engines = engines.get_value().into_iter().filter(|_| can_play_engine);
    remote.into_iter().chain(across).chain(engines).collect()
}

/// A list whose chosen entry goes shows its first, and says so.
fn keep_offered(chosen: RwSignal<String>, options: Memo<Vec<(String, String)>>, asker: Asker) {
    let mend = move |options: &Vec<(String, String)>, before: Option<&Vec<(String, String)>>, _| {
        let is_chosen = |(value, _): &&(String, String)| *value == chosen.get_untracked();
        if options.iter().find(is_chosen).is_none() {
            if let Some((_, label)) = before.into_iter().flatten().find(is_chosen) {
                asker.refuse(format!("“{label}” is no longer on offer. Check your choice."));
            }
            chosen.set(options.first().map(|(value, _)| value.clone()).unwrap_or_default());
        }
    };
    Effect::watch(move || options.get(), mend, true);
}

fn join_form(feed: Feed, asker: Asker, engines: Options, code: Option<RwSignal<String>>) -> AnyView {
    let [opponent, clock, side, stakes] = [FITTING, "", "white", "casual"].map(|first| RwSignal::new(first.to_owned()));
    let opponents = feed.part(move |board| opponents(feed, board, engines, code.is_some()));
    let clocks = feed.part(|board| {
        let option =
            |&control: &Option<TimeControl>| (control.map(String::from).unwrap_or_default(), clock_label(control));
        board.settings.time_controls.iter().map(option).collect::<Vec<_>>()
    });
    clock.set(clocks.read_untracked().first().map(|(value, _)| value.clone()).unwrap_or_default());
    keep_offered(opponent, opponents, asker);
    keep_offered(clock, clocks, asker);
    let fixed = |options: &[(&str, &str)]| {
        Signal::stored(options.iter().map(|&(value, label)| (value.to_owned(), label.to_owned())).collect())
    };
    let join = move |event: SubmitEvent| {
        event.prevent_default();
        let game_request = GameRequest {
            opponent: match opponent.get_untracked().as_str() {
                across if across.starts_with(ACROSS) => Opponent::Across,
                other => other.parse().map_or(Opponent::Seated, |level| Opponent::Engine { level }),
            },
            side: Side::BOTH.into_iter().find(|known| known.key() == side.get_untracked()),
            time_control: clock.get_untracked().parse().ok(),
            rated: stakes.get_untracked() == "rated",
        };
        let is_against_seat = !matches!(game_request.opponent, Opponent::Engine { .. });
        let seated = feed.board.read_untracked().seat.clone().filter(|_| is_against_seat).map(|seat| seat.person);
        let code = code.map(|code| code.get_untracked()).unwrap_or_default();
        asker.ask(BoardRequest::Join { game_request, code, seated });
    };
    view! {
        <p hidden=move || !opponents.read().is_empty()>"Nobody is sitting at the board, and it has no robot."</p>
        <form on:submit=join hidden=move || opponents.read().is_empty()>
            <div class="pair">
                {select("Opponent", opponent, opponents.into())}
                {select("Clock", clock, clocks.into())}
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
