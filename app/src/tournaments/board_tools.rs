//! What is seldom needed for a board: forfeits, swaps, its moves, a physical board, its deadline.

use kempelen_game::tournaments::{Attendance, Command, Outcome, PairingView, PersonId};
use kempelen_game::{BoardId, Side};
use leptos::prelude::*;
use leptos::task::spawn_local;

use super::calls::load_robot_boards;
use super::feed::Feed;
use super::times;
use crate::browser;
use crate::submission::Submission;
use crate::widgets::select;

/// Only a browser draws this.
pub fn panel(feed: Feed, submission: Submission<bool>, pairing: Memo<PairingView>) -> AnyView {
    let (settings, first) = (feed.settings.get_untracked(), pairing.get_untracked());
    let (is_organiser, is_game, is_on_screen) =
        (feed.can_organise.get_untracked(), first.black.is_some(), settings.is_on_screen());
    let is_pending = Memo::new(move |_| pairing.read().outcome.is_none());
    let is_by_hand = is_organiser
        && !is_on_screen
        && settings.format.has_chosen_rounds()
        && !first.outcome.is_some_and(Outcome::is_requested_bye);
    let is_open = move || is_pending.get() || !is_game;
    view! {
        <div class="stack board-tools">
            {(is_organiser && is_game).then(|| results(feed, submission, pairing, is_on_screen))}
            {move || (is_by_hand && is_open()).then(|| swaps(feed, submission, &pairing.read_untracked()))}
            {(is_game && !is_on_screen).then(|| moves(feed, first.id))}
            {move || (is_organiser && !is_on_screen && is_pending.get()).then(|| robot_boards(feed, submission, pairing))}
            {move || first.deadline.filter(|_| is_organiser && is_pending.get()).map(|at| deadline(feed, submission, first.id, at))}
            {first.outcome.filter(|it| it.is_requested_bye()).map(|_| view! { <small>"Byes are changed under Players."</small> })}
        </div>
    }
    .into_any()
}

fn results(feed: Feed, submission: Submission<bool>, pairing: Memo<PairingView>, is_on_screen: bool) -> AnyView {
    let played = [Outcome::WhiteWins, Outcome::Draw, Outcome::BlackWins].map(|outcome| (outcome, outcome.label()));
    let forfeits = [
        (Outcome::WhiteWinsByForfeit, "Black forfeits"),
        (Outcome::BlackWinsByForfeit, "White forfeits"),
        (Outcome::DoubleForfeit, "Both forfeit"),
    ];
    let outcomes = played.into_iter().filter(|_| is_on_screen).chain(forfeits);
    let clear = move || {
        let PairingView { id, outcome: seen, .. } = pairing.get();
        (seen.is_some() && !is_on_screen).then(|| {
            feed.button(submission, "button", "No result", Command::SetResult { pairing: id, seen, outcome: None })
        })
    };
    view! { <div class="buttons">{outcomes.map(|(outcome, label)| result_button(feed, submission, pairing, outcome, label)).collect_view()} {clear}</div> }.into_any()
}

fn swaps(feed: Feed, submission: Submission<bool>, pairing: &PairingView) -> AnyView {
    let (id, white, black) = (pairing.id, pairing.white, pairing.black);
    let swap = |side: Side, label| {
        let other = RwSignal::new(String::new());
        let send = move |_| match other.read_untracked().parse() {
            Ok(other) => feed.send(submission, Command::Swap { pairing: id, side, other: PersonId(other) }),
            Err(_) => submission.refuse("Choose whom to swap with."),
        };
        let options = people_options(feed, "Choose…", move |person| person != white && Some(person) != black);
        view! { <div class="field-row">{select(label, other, options)} <button type="button" class="button" on:click=send>"Swap"</button></div> }
    };
    view! {
        {swap(Side::White, if black.is_some() { "Swap White with" } else { "Swap with" })}
        {black.map(|_| swap(Side::Black, "Swap Black with"))}
        <div class="buttons">
            {black.map(|other| feed.button(submission, "button", "Swap colours", Command::Swap { pairing: id, side: Side::White, other }))}
            {feed.button(submission, "button", "Unpair", Command::Unpair { pairing: id })}
        </div>
    }
    .into_any()
}

fn moves(feed: Feed, pairing: i64) -> AnyView {
    let (submission, text) = (Submission::new(), browser::draft(&format!("moves of pairing {pairing}")));
    submission.on_success(move |_| text.set(String::new()));
    let attach = move |event: leptos::ev::SubmitEvent| {
        event.prevent_default();
        feed.send(submission, Command::AttachMoves { pairing, pgn: text.get_untracked() });
    };
    view! {
        <form on:submit=attach>
            <label class="field">"Moves" <textarea rows="3" required spellcheck="false" placeholder="1. e4 e5 2. Nf3, or a whole PGN" bind:value=text></textarea></label>
            <button class="button">"Save to the archive"</button>
            {submission.problem()}
            <small role="status">{move || submission.success().map(|_| "Saved. The result now links to the game.")}</small>
        </form>
    }
    .into_any()
}

fn robot_boards(feed: Feed, submission: Submission<bool>, pairing: Memo<PairingView>) -> AnyView {
    let (boards, id) = (RwSignal::new(Vec::new()), pairing.read_untracked().id);
    spawn_local(async move { drop(load_robot_boards().await.map(|loaded| boards.try_set(loaded))) });
    let button = move |(board, name): (BoardId, String)| {
        match pairing.read().robot_board == Some(board) {
        true => view! {
            <small>"Start a game across the board on " <a class="link" href=format!("/board/{board}/tablet")>"its tablet"</a> ". It is shown here live, and gives the result."</small>
            {feed.button(submission, "button", format!("Take it off {name}"), Command::PutOnBoard { pairing: id, board: None })}
        }
        .into_any(),
        false => feed.button(submission, "button", format!("Play it on {name}"), Command::PutOnBoard { pairing: id, board: Some(board) }),
    }
    };
    view! { <div class="buttons">{move || boards.get().into_iter().map(button).collect_view()}</div> }.into_any()
}

fn deadline(feed: Feed, submission: Submission<bool>, pairing: i64, at: kempelen_game::Timestamp) -> AnyView {
    let text = RwSignal::new(times::to_field(at));
    let send = move |_| match times::from_field(&text.read_untracked()) {
        Some(deadline) => feed.send(submission, Command::SetDeadline { pairing, deadline }),
        None => submission.refuse("Give a day and a time."),
    };
    view! {
        <div class="field-row">
            <label class="field">"Deadline" <input type="datetime-local" bind:value=text /></label>
            <button type="button" class="button" on:click=send>"Move it"</button>
        </div>
    }
    .into_any()
}

pub fn result_button(
    feed: Feed,
    submission: Submission<bool>,
    pairing: Memo<PairingView>,
    outcome: Outcome,
    label: &'static str,
) -> AnyView {
    let press = move |_| {
        let PairingView { id, outcome: seen, .. } = pairing.get_untracked();
        feed.send(submission, Command::SetResult { pairing: id, seen, outcome: Some(outcome) });
    };
    view! { <button type="button" class="button" aria-pressed=move || (pairing.read().outcome == Some(outcome)).to_string() on:click=press>{label}</button> }.into_any()
}

/// Those of the section whom `is_offered` accepts, after a first entry that stands for nobody.
pub fn people_options(
    feed: Feed,
    first: &'static str,
    is_offered: impl Fn(PersonId) -> bool + Send + Sync + 'static,
) -> Signal<Vec<(String, String)>> {
    Signal::derive(move || {
        let section = feed.section.read();
        let people = section.entrants.iter().filter(|it| it.attendance != Attendance::Withdrawn && is_offered(it.id));
        let mut options: Vec<(String, String)> =
            people.map(|it| (it.id.0.to_string(), it.details.name.clone())).collect();
        options.sort_by_cached_key(|(_, name)| name.to_lowercase());
        [(String::new(), first.to_owned())].into_iter().chain(options).collect()
    })
}
