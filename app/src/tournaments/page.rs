//! A tournament's page, for players, spectators and organisers alike.

use kempelen_game::tournaments::{Command, Format, Mode, Stage};
use leptos::prelude::*;
use leptos_meta::Title;
use leptos_router::hooks::use_navigate;

use super::feed::{Feed, when_opened};
use super::times::{countdown, local_time};
use super::{calls, chat, cross_table, entrants, own_card, pairings, standings};
use crate::game_list::game_list;
use crate::pages::{confirm, query};
use crate::submission::Submission;

#[derive(Clone, Copy, PartialEq)]
enum Tab {
    Pairings,
    Standings,
    CrossTable,
    Players,
    Log,
}

const TABS: [(Tab, &str, &str); 5] = [
    (Tab::Pairings, "pairings", "Pairings"),
    (Tab::Standings, "standings", "Standings"),
    (Tab::CrossTable, "cross-table", "Cross-table"),
    (Tab::Players, "players", "Players"),
    (Tab::Log, "log", "Log"),
];

#[component]
pub fn TournamentPage() -> impl IntoView {
    when_opened(|news| Feed::open(news).map(page).into_any())
}

fn page(feed: Feed) -> AnyView {
    let (query, is_arena) = (query(), Memo::new(move |_| feed.settings.read().format == Format::Arena));
    let tab = Memo::new(move |_| {
        let chosen = TABS.iter().find(|(_, key, _)| query.read().get_str("tab") == Some(key)).map(|(tab, ..)| *tab);
        chosen.filter(|_| !is_arena.get()).unwrap_or(match feed.stage.get() {
            _ if is_arena.get() => Tab::Standings,
            Stage::Scheduled => Tab::Players,
            Stage::Running => Tab::Pairings,
            Stage::Finished => Tab::Standings,
        })
    });
    let content = move || match tab.get() {
        Tab::Pairings => pairings::tab(feed),
        Tab::Standings => (move || standings::table(feed, &feed.section.read())).into_any(),
        Tab::CrossTable => (move || cross_table::table(feed)).into_any(),
        Tab::Players => entrants::tab(feed),
        Tab::Log => (move || log(feed)).into_any(),
    };
    let is_on_screen = Memo::new(move |_| feed.settings.read().is_on_screen());
    view! {
        <Title text=move || feed.settings.read().name.clone() />
        <div class="page tournament">
            {heading(feed)}
            {feed.notice()}
            {own_card::card(feed)}
            {move || standings::podium(feed)}
            {move || (!is_arena.get()).then(|| tabs(feed, tab))}
            {content}
            {live_games(feed)}
            {move || is_on_screen.get().then(|| chat::room(feed))}
            {move || tools(feed)}
        </div>
    }
    .into_any()
}

pub fn state(feed: Feed) -> AnyView {
    let next_round_at = Memo::new(move |_| feed.view.read().next_round_at);
    let until = move |words: &'static str, at| {
        view! { {words} <strong role="timer">{move || countdown(at - feed.now.get())}</strong> }.into_any()
    };
    let state = move || {
        let settings = feed.settings.get();
        match feed.stage.get() {
            Stage::Scheduled if settings.is_on_screen() => {
                (local_time(settings.starts_at), until(" · starts in ", settings.starts_at)).into_any()
            }
            Stage::Scheduled => local_time(settings.starts_at),
            Stage::Running if settings.format == Format::Arena => until("Ends in ", settings.arena_ends()),
            Stage::Running => next_round_at.get().map_or("Under way".into_any(), |at| until("Next round in ", at)),
            Stage::Finished => ("Finished · ", local_time(settings.starts_at)).into_any(),
        }
    };
    view! { <p class="tournament-state">{state}</p> }.into_any()
}

fn heading(feed: Feed) -> AnyView {
    let description = move || Some(feed.settings.read().description.clone()).filter(|text| !text.is_empty());
    view! {
        <header class="tournament-heading">
            <h1>{move || feed.settings.read().name.clone()}</h1>
            <small>{move || feed.settings.read().describe()}</small>
            {state(feed)}
            {move || description().map(|text| view! { <p class="description">{text}</p> })}
        </header>
    }
    .into_any()
}

fn tabs(feed: Feed, shown: Memo<Tab>) -> AnyView {
    let link = move |label: String, tab: Tab, section: Option<usize>| {
        let href = move || {
            let tab = if section.is_some() { shown.get() } else { tab };
            format!(
                "/tournaments/{}?tab={}&section={}",
                feed.id,
                TABS[tab as usize].1,
                section.unwrap_or_else(|| feed.section_index.get())
            )
        };
        let is_current =
            move || section.map_or_else(|| shown.get() == tab, |section| feed.section_index.get() == section);
        view! { <a href=href data-noscroll="" aria-current=move || is_current().then_some("page")>{label}</a> }
    };
    let sections = move || {
        let sections = feed.settings.read().sections.clone().into_iter().enumerate();
        sections.map(|(index, section)| link(section.name, Tab::Pairings, Some(index))).collect_view()
    };
    view! {
        <nav class="tabs" aria-label="Sections">{sections}</nav>
        <nav class="tabs" aria-label="Tables">{TABS.map(|(tab, _, label)| link(label.to_owned(), tab, None))}</nav>
    }
    .into_any()
}

fn log(feed: Feed) -> AnyView {
    let entries = feed.view.read().log.clone();
    if entries.is_empty() {
        return view! { <p class="empty">"Corrections and other changes by the organisers are listed here."</p> }
            .into_any();
    }
    let row = |(at, words)| view! { <li><span>{words} <small>{local_time(at)}</small></span></li> };
    view! { <ul class="card rows tournament-log">{entries.into_iter().map(row).collect_view()}</ul> }.into_any()
}

/// A physical board knows its players only as those who sat down, so they get the pairing's names.
pub fn live_games(feed: Feed) -> AnyView {
    let named = Memo::new(move |_| {
        let (mut games, view) = (feed.live.get(), feed.view.read());
        for game in games.iter_mut().filter(|_| view.card.settings.mode == Mode::OverTheBoard) {
            let pairing = view.sections.iter().flat_map(|it| &it.pairings).find(|it| it.game == Some(game.info.id));
            for (side, person) in
                kempelen_game::Side::BOTH.into_iter().filter_map(|side| Some((side, pairing?.player(side)?)))
            {
                let player = &mut game.info.players[side];
                (player.identity, player.rating) =
                    (kempelen_game::view::Identity::Member { name: feed.name(person) }, None);
            }
        }
        games
    });
    game_list("Being played", named, None)
}

fn tools(feed: Feed) -> AnyView {
    let (id, section, settings, stage) = (feed.id, feed.section_index.get(), feed.settings.get(), feed.stage.get());
    let (submission, navigate) = (Submission::new(), use_navigate());
    let download = |file: &str, label: &'static str| {
        view! { <a class="button" href=format!("/tournaments/{id}/{file}section={section}") download="">{label}</a> }
    };
    let reports = (settings.format != Format::Arena)
        .then(|| (download("report.trf?", "TRF"), download("report.trf?edition=16&", "TRF16")));
    let delete = move |_| {
        let navigate = navigate.clone();
        if confirm("Delete this tournament and its list of players?") {
            submission.send(async move {
                calls::send_command(id, Command::Delete, true).await?;
                navigate("/tournaments", Default::default());
                Ok(true)
            });
        }
    };
    let finish = move |_| {
        if confirm("End the tournament now?") {
            feed.send(submission, Command::SetFinished { is_finished: true });
        }
    };
    let organisers = feed.can_organise.get().then(|| {
        view! {
            <div class="buttons">
                <a class="button" href=format!("/tournaments/{id}/edit")>"Edit"</a>
                {(stage == Stage::Running).then(|| view! { <button type="button" class="button" on:click=finish>"End now"</button> })}
                {(stage == Stage::Finished && !settings.is_on_screen()).then(|| feed.button(submission, "button", "Reopen", Command::SetFinished { is_finished: false }))}
                <button type="button" class="button danger" on:click=delete>"Delete"</button>
            </div>
            {submission.problem()}
        }
    });
    view! {
        <footer class="stack tournament-tools">
            <div class="buttons">
                <a class="button" href=format!("/tournaments/{id}/projector")>"Projector"</a>
                <button type="button" class="button" on:click=|_| _ = window().print()>"Print"</button>
                {download("standings.csv?", "CSV")} {reports}
            </div>
            {organisers}
        </footer>
    }
    .into_any()
}
