//! The viewer's own place: joining, their board and colour, byes, and leaving.

use kempelen_game::Side;
use kempelen_game::tournaments::{Attendance, Command, Format, Mode, Outcome, PairingView, PersonId, Stage};
use leptos::prelude::*;

use super::feed::Feed;
use super::times::local_time;
use crate::pages::confirm;
use crate::submission::Submission;
use crate::viewer;

#[derive(Clone, PartialEq)]
struct Place {
    person: PersonId,
    attendance: Attendance,
    rounds: Vec<String>,
    /// Those that are to be played, or else that of the latest round.
    games: Vec<PairingView>,
    byes: Vec<usize>,
}

fn place(feed: Feed) -> Option<Place> {
    let view = feed.view.read();
    let person = view.you?;
    let (section, entrant) = view.sections.iter().find_map(|section| Some((section, section.entrant(person)?)))?;
    let own = || section.pairings.iter().filter(|pairing| pairing.side_of(person).is_some());
    let most = if view.card.settings.mode == Mode::ByArrangement { usize::MAX } else { 1 };
    let mut games: Vec<PairingView> = own().filter(|pairing| pairing.outcome.is_none()).take(most).cloned().collect();
    if games.is_empty() {
        games.extend(
            own().find(|pairing| pairing.black.is_none() && pairing.round + 1 == section.rounds.len()).cloned(),
        );
    }
    let byes = own().filter(|pairing| pairing.outcome == Some(Outcome::HalfBye)).map(|pairing| pairing.round).collect();
    Some(Place { person, attendance: entrant.attendance, rounds: section.rounds.clone(), games, byes })
}

pub fn card(feed: Feed) -> AnyView {
    let (place, submission) = (Memo::new(move |_| place(feed)), Submission::new());
    let content = move || match place.get() {
        _ if viewer::member().is_none() => {
            view! { <a class="button" href=format!("/login?next=/tournaments/{}", feed.id)>"Log in to join"</a> }
                .into_any()
        }
        Some(place) if place.attendance != Attendance::Withdrawn => entered(feed, submission, place),
        Some(_) => {
            let again = feed.button(submission, "button primary", "Play on", Command::Join);
            view! { <p>"You are not being paired."</p> {again} }.into_any()
        }
        None => feed.button(
            submission,
            if feed.can_organise.get() { "button" } else { "button primary" },
            "Join",
            Command::Join,
        ),
    };
    let is_closed = move || {
        let has_draw = feed.settings.read().format.has_a_draw() && feed.stage.get() == Stage::Running;
        // An arbiter's phone has better uses for the room.
        let is_arbiter = feed.can_organise.get() && !feed.settings.read().is_on_screen();
        feed.stage.get() == Stage::Finished || place.read().is_none() && (has_draw || is_arbiter)
    };
    view! { <section class="card own-place" aria-label="Your place" aria-live="polite" hidden=is_closed>{content} {submission.problem()}</section> }.into_any()
}

fn entered(feed: Feed, submission: Submission<bool>, place: Place) -> AnyView {
    let (settings, stage) = (feed.settings.get(), feed.stage.get());
    let words = match (settings.mode, stage) {
        _ if !place.games.is_empty() => None,
        (Mode::OverTheBoard, _) if place.attendance == Attendance::Expected => {
            Some("You are entered. Check in with the organiser when you arrive.")
        }
        (Mode::Online, Stage::Scheduled) => {
            Some("You are entered. Have this site open at the start, and you are taken to your game.")
        }
        (Mode::Online, _) => Some("Stay on this site, and you are taken to your next game."),
        _ => Some("You are in. Your next game will show here."),
    };
    let is_pause = settings.format == Format::Arena && stage == Stage::Running;
    let leave = move |_| {
        if is_pause || stage == Stage::Scheduled || confirm("Leave this tournament?") {
            feed.send(submission, Command::Withdraw);
        }
    };
    let is_swiss = settings.format == Format::Swiss;
    let has_byes = settings.format.has_chosen_rounds()
        && settings.mode != Mode::Online
        && (!is_swiss || settings.half_point_byes > 0);
    let open_rounds = place.rounds.len()..if has_byes { settings.rounds - usize::from(is_swiss) } else { 0 };
    let bye = |round: usize| {
        let is_wanted = !place.byes.contains(&round);
        let press = move |_| feed.send(submission, Command::RequestBye { round, is_wanted });
        view! { <button type="button" class="button" aria-pressed=(!is_wanted).to_string() on:click=press>{format!("Round {}", round + 1)}</button> }
    };
    let byes = (!open_rounds.is_empty()).then(|| {
        view! {
            <details class="more" open=place.byes.iter().any(|round| open_rounds.contains(round))>
                <summary>"I cannot come to…"</summary>
                <div class="buttons">{open_rounds.clone().map(bye).collect_view()}</div>
            </details>
        }
    });
    view! {
        {words.map(|words| view! { <p>{words}</p> })}
        {place.games.iter().map(|game| own_game(feed, submission, &place, game)).collect_view()}
        {byes}
        <button type="button" class="button" on:click=leave>{if is_pause { "Pause" } else { "Withdraw" }}</button>
    }
    .into_any()
}

fn own_game(feed: Feed, submission: Submission<bool>, place: &Place, pairing: &PairingView) -> AnyView {
    let round = place.rounds.get(pairing.round).map(|round| format!("{round}: ")).unwrap_or_default();
    let side = pairing.side_of(place.person).unwrap_or(Side::White);
    let Some(opponent) = pairing.player(!side).map(|opponent| untrack(|| feed.name(opponent))) else {
        return view! { <p class="own-game">{round} {pairing.outcome.map(Outcome::label)}</p> }.into_any();
    };
    let board = (!feed.settings.read().is_on_screen()).then(|| format!("board {}, ", pairing.board));
    let (id, ready_until) = (pairing.id, pairing.ready_until);
    let is_ready = Memo::new(move |_| [side, !side].map(|side| ready_until[side] > Some(feed.now.get())));
    let arrange = move || {
        let [we_are, they_are] = is_ready.get();
        let label = if we_are {
            "Stop waiting"
        } else if they_are {
            "They are ready: play"
        } else {
            "I am ready to play"
        };
        feed.button(
            submission,
            if we_are { "button" } else { "button primary" },
            label,
            Command::SetReady { pairing: id, is_ready: !we_are },
        )
    };
    let action = match (pairing.game, pairing.deadline) {
        (Some(game), _) => view! { <a class="button primary" href=format!("/{game}")>"To the game"</a> }.into_any(),
        (None, Some(deadline)) => view! { <small>"Play by " {local_time(deadline)}</small> {arrange} }.into_any(),
        (None, None) => ().into_any(),
    };
    view! {
        <div class="own-game">
            <span class=format!("piece king {}", side.key()) aria-hidden="true"></span>
            <p>{round} <strong>{board} {side.to_string()}</strong> " against " {opponent}</p>
            {action}
        </div>
    }
    .into_any()
}
