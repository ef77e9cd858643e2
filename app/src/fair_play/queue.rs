//! The review queue, and the form that adds to it.

use kempelen_fair_play::{Case, CaseState, DEFAULT_GAMES, Inquiry, MAX_GAMES, Outcome, SCREENED_GAMES};
use kempelen_game::elo::Rating;
use leptos::ev::SubmitEvent;
use leptos::prelude::*;
use leptos::task::spawn_local;
use leptos_meta::Title;
use leptos_router::hooks::use_navigate;

use super::calls::{Queue, ask_for_report, load_queue};
use super::{POLL_INTERVAL, QUEUE_PATH, badge, origin_in_words, signed};
use crate::pages::{page_number, paged, query};
use crate::problem::when_loaded;
use crate::submission::{Submission, whole_number};
use crate::{admin, browser};

#[component]
pub fn QueuePage() -> impl IntoView {
    let address = address();
    when_loaded(Resource::new(move || address.get(), |(closed, page)| load_queue(closed, page)), page)
}

/// Whether the closed cases are wanted, and which page of them.
fn address() -> Signal<(bool, u32)> {
    let (query, page) = (query(), page_number());
    Signal::derive(move || (query.read().get("cases").is_some_and(|cases| cases == "closed"), page.get()))
}

fn page((first, baseline): Queue) -> AnyView {
    let (cases, (closed, number)) = (RwSignal::new(first), address().get_untracked());
    browser::every(POLL_INTERVAL, move || {
        if cases.read_untracked().rows.iter().any(|case| case.state == CaseState::Waiting) {
            spawn_local(async move { drop(load_queue(closed, number).await.map(|(fresh, _)| cases.try_set(fresh))) });
        }
    });
    let (title, when_empty, other, other_title) = match closed {
        true => ("Closed cases", "No case has been closed.", QUEUE_PATH.to_owned(), "Open cases"),
        false => ("Open cases", "Nothing is waiting for review.", format!("{QUEUE_PATH}?cases=closed"), "Closed cases"),
    };
    let baseline = match baseline {
        Ok(provenance) => view! { <small>{provenance.to_string()}</small> }.into_any(),
        Err(problem) => view! { <p class="problem">{problem}</p> }.into_any(),
    };
    let screening = format!(
        "Members are screened once for every {SCREENED_GAMES} rated games. A screening that flags nobody is closed at once."
    );
    view! {
        <Title text="Fair play" />
        <div class="page fair-play">
            {admin::heading()}
            {form()}
            <header class="page-header"><h2>{title}</h2> <a class="link" href=other>{other_title}</a></header>
            {move || paged(cases.get(), when_empty, row)}
            <small>{screening}</small>
            {baseline}
        </div>
    }
    .into_any()
}

fn form() -> AnyView {
    let linked_name = query().read_untracked().get("player").unwrap_or_default();
    let linked_member = query().read_untracked().get("member").and_then(|id| id.parse().ok());
    let player = RwSignal::new(linked_name.clone());
    let (rating, games) = (RwSignal::new(String::new()), RwSignal::new(DEFAULT_GAMES.to_string()));
    let (with_casual, ask, navigate) = (RwSignal::new(false), Submission::new(), use_navigate());
    ask.on_success(move |id| navigate(&format!("{QUEUE_PATH}/{id}"), Default::default()));
    let submit = move |event: SubmitEvent| {
        event.prevent_default();
        let (player, rating, games) = (player.get_untracked(), rating.get_untracked(), games.get_untracked());
        let member = linked_member.filter(|_| player == linked_name);
        let with_casual = with_casual.get_untracked();
        ask.send(async move {
            let rating = whole_number("The rating", &rating)?.map(Rating);
            let games = whole_number("The number of games", &games)?.unwrap_or(DEFAULT_GAMES);
            ask_for_report(Inquiry { player, member, rating, games, with_casual }).await
        });
    };
    view! {
        <section class="card stack">
            <h2>"Ask for a report"</h2>
            <form class="inquiry" on:submit=submit>
                <label class="field">
                    "Member, or name in the archive"
                    <input required autocapitalize="none" value=player.get_untracked() bind:value=player />
                </label>
                <label class="field">"Rating" <input type="number" placeholder="As in games" bind:value=rating /></label>
                <label class="field">
                    "Latest games"
                    <input type="number" min="1" max=MAX_GAMES value=games.get_untracked() bind:value=games />
                </label>
                <button class="button primary">"Make the report"</button>
            </form>
            {crate::widgets::switch("Count casual games too, in which the site's engine may be used", with_casual)}
            {ask.problem()}
        </section>
    }
    .into_any()
}

fn row(case: Case) -> AnyView {
    let score = match case.outcome {
        Some(Outcome::Scored { z, moves: moves @ 1.., .. }) => Some(
            view! { <span class="figure"><strong>{format!("z {}", signed(z))}</strong> <small>{format!("{moves} moves")}</small></span> },
        ),
        _ => None,
    };
    view! {
        <li>
            <span>
                <span class="names">
                    <a class="member" href=format!("{QUEUE_PATH}/{}", case.id)><bdi>{case.player.clone()}</bdi></a>
                    {badge(&case)}
                </span>
                <small>{origin_in_words(&case)}</small>
                {(!case.note.is_empty()).then(|| view! { <small><bdi>{case.note.clone()}</bdi></small> })}
            </span>
            {score}
        </li>
    }
    .into_any()
}
