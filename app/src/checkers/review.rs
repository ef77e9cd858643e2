//! The review of a stored game: how it stood after each move, and the moves that threw something away.

use kempelen_game::Side;
use kempelen_game::checkers::ReviewedMove;
use leptos::prelude::*;

use super::calls::review_game;
use super::notation::numbered;
use super::study::Study;
use super::tree::START;
use crate::archive::notation::sign;
use crate::submission::Submission;

pub fn card(study: Study, subject: String, begins_at_once: bool) -> AnyView {
    // These keep their numbers, whatever is added or deleted later.
    let stored_line = StoredValue::new(study.tree.read_untracked().line_from(START).split_off(1));
    let (submission, subject, is_asked) = (Submission::new(), StoredValue::new(subject), RwSignal::new(false));
    let ask = move || {
        is_asked.set(true);
        submission.send(async move {
            let review = review_game(subject.get_value()).await;
            is_asked.try_set(false);
            review
        });
    };
    submission.on_success(move |moves: Vec<ReviewedMove>| {
        study.review.set(stored_line.get_value().into_iter().zip(moves).collect())
    });
    Effect::new(move || _ = begins_at_once.then(|| untrack(ask)));
    let content = move || match study.review.read().is_empty() {
        true => {
            let label = move || if is_asked.get() { "Reviewing…" } else { "Review the game" };
            view! { <button type="button" class="button primary" on:click=move |_| ask()>{label}</button> }.into_any()
        }
        false => (chart(study), faults(study)).into_any(),
    };
    view! { <section class="card stack checkers-review" aria-label="Review">{content} {submission.problem()}</section> }
        .into_any()
}

/// Black's share rises from below, as Black's side of the picture grows.
fn chart(study: Study) -> AnyView {
    let review = study.review.get();
    let width = review.len() as f64;
    let points =
        review.iter().zip(1..).map(|((_, it), x)| format!(" L{x} {:.1}", 100.0 * (1.0 - it.after.expected_score())));
    let area = format!("M0 100 L0 50{} V100Z", points.collect::<String>());
    let cursor = move || {
        study
            .review
            .read()
            .iter()
            .position(|(node, _)| *node == study.at.get())
            .map(|index| format!("M{} 0V100", index + 1))
    };
    let jump = move |event: leptos::ev::MouseEvent| {
        let bounds = event_target::<web_sys::Element>(&event).get_bounding_client_rect();
        let index = ((f64::from(event.client_x()) - bounds.left()) / bounds.width() * width - 0.5) as usize;
        study.review.get_untracked().get(index).into_iter().for_each(|&(node, _)| study.go_to(node));
    };
    view! {
        <svg viewBox=format!("0 0 {width} 100") preserveAspectRatio="none" role="img" aria-label="Black's chances, move by move" on:click=jump>
            <path class="black" d=area /> <path class="level" d=format!("M0 50H{width}") /> <path class="cursor" d=cursor />
        </svg>
    }
    .into_any()
}

fn faults(study: Study) -> AnyView {
    let tree = study.tree.read_untracked();
    let row = |(node, judgement): (usize, ReviewedMove)| {
        let ((glyph, better), parent) = (judgement.fault?, tree.nodes[node].parent);
        let (before, mv) = (&tree.nodes[parent], tree.nodes[node].mv?);
        let played = format!("{}{}", numbered(before, &before.position.notation(mv)), sign(glyph));
        let (mover, instead) =
            (Side::from(before.position.turn()).to_string(), format!("{} was better", better.first()?));
        let show = move |_| {
            study.go_to(parent);
            study.play_line(&better);
            study.go_to(parent);
            study.play_line(&better[..1]);
        };
        Some(view! {
            <li>
                <span><button type="button" class="fault" data-glyph=glyph on:click=move |_| study.go_to(node)>{played}</button> <small>{mover}</small></span>
                <button type="button" class="button" on:click=show>{instead}</button>
            </li>
        })
    };
    let rows: Vec<_> = study.review.get().into_iter().filter_map(row).collect();
    match rows.is_empty() {
        true => view! { <p class="muted">"The engine finds no fault with either side's play."</p> }.into_any(),
        false => view! { <ul class="rows">{rows}</ul> }.into_any(),
    }
}
