//! A round's boards, and the organiser's way on to the next.

use kempelen_game::tournaments::{Command, PairingView, PersonId, Stage};
use leptos::prelude::*;

use super::board;
use super::board_tools::people_options;
use super::feed::Feed;
use crate::browser;
use crate::pages::{confirm, query};
use crate::submission::Submission;
use crate::widgets::select;

/// With fewer, everyone finds themselves at a glance.
const BOARDS_FOR_A_SEARCH: usize = 6;

pub fn tab(feed: Feed) -> AnyView {
    let (query, search) = (query(), browser::draft(&format!("find in tournament {}", feed.id)));
    let rounds = Memo::new(move |_| feed.section.read().rounds.clone());
    let round = Memo::new(move |_| {
        let chosen = query.read().get("round").and_then(|round| round.parse::<usize>().ok()?.checked_sub(1));
        chosen
            .filter(|&round| round < rounds.read().len())
            .or_else(|| feed.section.read().current_round(&feed.settings.read()))
    });
    let boards =
        Memo::new(move |_| round.get().map(|round| of_round(&feed.section.read().pairings, round)).unwrap_or_default());
    let has_search = Memo::new(move |_| boards.read().len() >= BOARDS_FOR_A_SEARCH);
    let found = move || {
        let wanted = if has_search.get() { folded(search.read().trim()) } else { String::new() };
        if wanted.is_empty() {
            return boards.get();
        }
        let is_found = |pairing: &PairingView| {
            pairing.board.to_string() == wanted
                || [Some(pairing.white), pairing.black]
                    .into_iter()
                    .flatten()
                    .any(|it| folded(&feed.name(it)).contains(&wanted))
        };
        boards.get().into_iter().filter(is_found).collect::<Vec<_>>()
    };
    let links = move || {
        let (last, section) = (rounds.read().len(), feed.section_index.get());
        let link = |number: usize| {
            // The latest has no number in its address, so that a page which is left on it follows the tournament.
            let own = if number == last && !feed.settings.read().format.is_round_robin() {
                String::new()
            } else {
                format!("&round={number}")
            };
            let href = format!("/tournaments/{}?tab=pairings&section={section}{own}", feed.id);
            view! { <a href=href data-noscroll="" aria-label=format!("Round {number}") aria-current=(round.get() == Some(number - 1)).then_some("page")>{number}</a> }
        };
        (1..=last).filter(|_| last > 1).map(link).collect_view()
    };
    view! {
        <header class="round-header">
            <h2>{move || round.get().and_then(|round| rounds.read().get(round).cloned()).unwrap_or("Nothing is paired yet".to_owned())}</h2>
            <nav class="tabs" aria-label="Rounds">{links}</nav>
        </header>
        <div class="search-box" hidden=move || !has_search.get()>
            <input type="search" aria-label="Find a name or a board" placeholder="Find a name or a board" bind:value=search />
        </div>
        <ol class="card boards" hidden=move || round.read().is_none()>
            <For each=found key=|pairing| pairing.id children=move |first| board::row(feed, boards, first) />
        </ol>
        {move || organiser_bar(feed)}
    }
    .into_any()
}

/// Without case or accents. Only a browser has anything to search for.
fn folded(text: &str) -> String {
    if text.is_empty() {
        return String::new();
    }
    let decomposed = String::from(js_sys::JsString::from(text).normalize("NFD"));
    decomposed.to_lowercase().replace(|it| ('\u{300}'..='\u{36f}').contains(&it), "")
}

/// With the byes last.
pub fn of_round(pairings: &[PairingView], round: usize) -> Vec<PairingView> {
    let mut boards: Vec<PairingView> = pairings.iter().filter(|pairing| pairing.round == round).cloned().collect();
    boards.sort_by_key(|pairing| pairing.black.is_none());
    boards
}

pub fn organiser_bar(feed: Feed) -> Option<AnyView> {
    let settings = feed.settings.get();
    (feed.can_organise.get() && !settings.is_on_screen() && feed.stage.get() != Stage::Finished).then_some(())?;
    let (section, submission) = (feed.section_index.get(), Submission::new());
    let progress = Memo::new(move |_| feed.section.with(|section| (section.rounds.len(), section.has_more_rounds)));
    let are_all_paired =
        Memo::new(move |_| feed.view.read().sections.iter().all(|it| !it.has_more_rounds || it.entrants.is_empty()));
    let is_one_draw = settings.format.is_round_robin();
    let navigate = leptos_router::hooks::use_navigate();
    submission.on_success(move |is_done: bool| {
        if is_done && feed.stage.get() == Stage::Finished {
            navigate(&format!("/tournaments/{}", feed.id), Default::default());
        } else if is_done {
            navigate(&format!("/tournaments/{}?tab=pairings&section={section}", feed.id), Default::default());
        }
    });
    let buttons = move || {
        let (paired, has_more) = progress.get();
        let label = if is_one_draw { "Make the draw".to_owned() } else { format!("Pair round {}", paired + 1) };
        let undo = if is_one_draw { "Undo the draw".to_owned() } else { format!("Undo round {paired}") };
        let question = format!("{undo}? Its pairings are taken down.");
        let on_undo = move |_| {
            if confirm(&question) {
                feed.send(submission, Command::UndoRound { section, round: paired - 1 });
            }
        };
        view! {
            {has_more.then(|| feed.button(submission, "button primary", label, Command::Pair { section, round: paired }))}
            {(paired > 0 && are_all_paired.get()).then(|| feed.button(submission, "button primary", "Finish the tournament", Command::SetFinished { is_finished: true }))}
            {(paired > 0).then(|| view! { <button type="button" class="button" on:click=on_undo>{undo}</button> })}
        }
    };
    let bar = view! {
        <div class="stack organiser-bar">
            <div class="buttons">{buttons}</div>
            {submission.problem()}
            {settings.format.has_chosen_rounds().then(|| by_hand(feed, progress))}
        </div>
    };
    Some(bar.into_any())
}

fn by_hand(feed: Feed, progress: Memo<(usize, bool)>) -> AnyView {
    let (submission, [chosen_round, white, black]) =
        (Submission::new(), [(); 3].map(|()| RwSignal::new(String::new())));
    let rounds = Signal::derive(move || {
        let (paired, has_more) = progress.get();
        (paired.saturating_sub(1)..paired + usize::from(has_more))
            .map(|round| (round.to_string(), format!("Round {}", round + 1)))
            .collect::<Vec<_>>()
    });
    let round = Memo::new(move |_| {
        let rounds = rounds.read();
        rounds
            .iter()
            .find(|(round, _)| *round == *chosen_round.read())
            .or(rounds.first())
            .and_then(|(round, _)| round.parse().ok())
            .unwrap_or(0)
    });
    let is_free = move |person| {
        !feed
            .section
            .read()
            .pairings
            .iter()
            .any(|it| it.round == round.get() && it.black.is_some() && it.side_of(person).is_some())
    };
    submission.on_success(move |is_done: bool| {
        [white, black].iter().filter(|_| is_done).for_each(|field| field.set(String::new()))
    });
    let add = move |_| match [white, black].map(|field| field.read_untracked().parse().ok().map(PersonId)) {
        [Some(white), black] => {
            feed.send(submission, Command::PairByHand { round: round.get_untracked(), white, black })
        }
        _ => submission.refuse("Choose who has White."),
    };
    view! {
        <details class="more">
            <summary>"Pair by hand"</summary>
            <div class="stack">
                {select("Round", chosen_round, rounds)}
                {select("White", white, people_options(feed, "Choose…", is_free))}
                {select("Black", black, people_options(feed, "Nobody: it is the bye", is_free))}
                <button type="button" class="button" on:click=add>"Add the board"</button>
                {submission.problem()}
            </div>
        </details>
    }
    .into_any()
}
