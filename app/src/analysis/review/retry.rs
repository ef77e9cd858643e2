//! Going through one's mistakes, and looking for a better move each time.

use std::time::Duration;

use kempelen_analysis::after;
use kempelen_analysis::review::{Fault, Moment, ReviewState};
use kempelen_archive::read_position;
use kempelen_archive::tree::main_line;
use kempelen_archive::view::Step;
use kempelen_game::Side;
use kempelen_learning::puzzles::Retry;
use leptos::prelude::*;
use leptos_meta::Title;
use leptos_router::hooks::use_params_map;
use shakmaty::{CastlingMode, Move, Position};

use super::moments::{arrows, own_side};
use crate::analysis::calls::{Opened, open_board, try_move};
use crate::archive::cursor::mover;
use crate::board::{ChessBoard, Control};
use crate::browser;
use crate::inbox::Inbox;
use crate::problem::when_loaded;
use crate::submission::Submission;

/// How long a move that was not good enough stays on the board.
const SHOWN_FOR: Duration = Duration::from_millis(700);

#[component]
pub fn RetryPage() -> impl IntoView {
    let (params, is_playing) = (use_params_map(), Inbox::get().is_in_rated_game());
    let source = move || (params.read().get("subject"), is_playing.get());
    when_loaded(Resource::new(source, |(subject, _)| open_board(None, subject)), page)
}

fn page(opened: Opened) -> AnyView {
    let Opened::Game { subject, heading, steps, review, .. } = opened else { return ().into_any() };
    let line: Vec<Step> = steps.first().into_iter().chain(main_line(&steps)).cloned().collect();
    let (side, is_done) = (own_side(&heading), matches!(review, ReviewState::Done(_)));
    let mut moments = if let ReviewState::Done(assessment) = review { assessment.moments } else { Vec::new() };
    moments.retain(|moment| side.is_none_or(|side| mover(&line[moment.ply + 1]) == side));
    if moments.iter().any(|moment| moment.fault > Fault::Inaccuracy) {
        moments.retain(|moment| moment.fault > Fault::Inaccuracy);
    }
    let number = RwSignal::new(0);
    let content = move || match moments.get(number.get()) {
        Some(moment) => task(subject.clone(), &line, moment.clone(), number, moments.len()),
        None => view! {
            <div class="page narrow">
                <h1>{match (is_done, moments.is_empty()) {
                    (false, _) => "This game has not been reviewed yet",
                    (true, true) => "There is no mistake to try again",
                    (true, false) => "You have been through them all",
                }}</h1>
                <div class="buttons">
                    <a class="button primary" href=format!("/puzzles?game={subject}")>"Puzzles from this game"</a>
                    <a class="button" href=format!("/review/{subject}")>"The review"</a>
                </div>
            </div>
        }
        .into_any(),
    };
    view! { <Title text="Try again" /> {content} }.into_any()
}

fn task(subject: String, line: &[Step], moment: Moment, number: RwSignal<usize>, count: usize) -> AnyView {
    let (start, played) = (read_position(&line[moment.ply].fen).unwrap_or_default(), line[moment.ply + 1].clone());
    let (turn, better, ply) = (start.turn(), moment.better.to_move(&start).ok(), moment.ply);
    let (tried, judging, is_given_away) =
        (RwSignal::new(None::<Move>), Submission::<Retry>::new(), RwSignal::new(false));
    let is_over = Memo::new(move |_| is_given_away.get() || judging.success().is_some_and(|retry| retry.is_good));
    let shown = Memo::new(move |_| if is_given_away.get() { better } else { tried.get() });
    let position = Memo::new(move |_| shown.get().map_or_else(|| start.clone(), |legal| after(&start, legal)));
    let control = Memo::new(move |_| if shown.get().is_some() { Control::Watch } else { Control::Move(turn) });
    let (review, subject) = (format!("/review/{subject}?ply={}", ply + 1), StoredValue::new(subject));
    let on_move = Callback::new(move |legal: Move| {
        tried.set(Some(legal));
        let subject = subject.get_value();
        judging.send(async move {
            let retry = try_move(subject, ply, legal.to_uci(CastlingMode::Chess960)).await;
            if !retry.as_ref().is_ok_and(|retry| retry.is_good) {
                browser::sleep(SHOWN_FOR).await;
                tried.try_set(None);
            }
            retry
        });
    });
    let played_arrow = arrows(played.uci.parse().ok().as_slice(), "red");
    let hints = Signal::derive(move || if shown.get().is_none() { played_arrow.clone() } else { Vec::new() });
    let verdict = move || match (is_given_away.get(), judging.success()) {
        (true, _) => format!("{} was best. On {}: {}", moment.better_san, played.san, moment.explanation.sentence),
        (false, Some(retry)) => retry.sentence,
        (false, None) if tried.get().is_some() => "Checking your move…".to_owned(),
        (false, None) => format!("Find a better move for {}.", Side::from(turn)),
    };
    let mistake = &line[ply + 1];
    view! {
        <div class="trainer">
            <ChessBoard position last_move=shown orientation=Side::from(turn) control on_move hints />
            <section class="card stack">
                <h1>{format!("Instead of {} {}", mistake.number, mistake.san)} <small>{format!("{} of {count}", number.get_untracked() + 1)}</small></h1>
                <p class="verdict" class:right=move || is_over.get() && !is_given_away.get() role="status">{verdict}</p>
                {judging.problem()}
                <div class="buttons">
                    <button type="button" class="button" disabled=is_over on:click=move |_| is_given_away.set(true)>"Show the move"</button>
                    <button type="button" class="button" class:primary=is_over on:click=move |_| number.update(|number| *number += 1)>
                        {move || if is_over.get() { "Next" } else { "Skip" }}
                    </button>
                </div>
                <a class="link" href=review>"See it in the review"</a>
            </section>
        </div>
    }
    .into_any()
}
