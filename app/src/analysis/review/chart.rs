//! White's winning chances through a game. A click or a drag goes to that move.

use kempelen_analysis::Score;
use kempelen_analysis::review::{Assessment, Fault};
use leptos::html::Div;
use leptos::prelude::*;
use web_sys::MouseEvent;

use super::Review;
use crate::analysis::engine::bar::white_percent;

pub fn chart(review: Review, Assessment { scores, faults, .. }: Assessment) -> AnyView {
    let last = faults.len();
    let across = move |ply: usize| ply as f64 * 100.0 / last.max(1) as f64;
    let down = |score: Score| 100.0 - white_percent(score);
    let curve: String =
        scores.iter().enumerate().map(|(ply, &score)| format!("L{:.2} {:.1}", across(ply), down(score))).collect();
    let dot = |(ply, (fault, &score)): (usize, (&Option<Fault>, &Score))| {
        let (glyph, place) = ((*fault)?.glyph(), format!("left:{:.2}%;top:{:.1}%", across(ply), down(score)));
        Some(view! { <span class="dot" data-glyph=glyph style=place></span> })
    };
    let dots = (1..).zip(faults.iter().zip(scores.iter().skip(1))).filter_map(dot).collect_view();

    let scores = StoredValue::new(scores);
    let caption = move |ply: usize| {
        let score = scores.read_value().get(ply).map(Score::to_string).unwrap_or_default();
        match ply.checked_sub(1).and_then(|index| review.moves.read_value().get(index).cloned()) {
            Some(step) if step.san.ends_with('#') => format!("{} {}", step.number, step.san),
            Some(step) => format!("{} {} · {score}", step.number, step.san),
            None => format!("Start · {score}"),
        }
    };
    let (surface, pointed) = (NodeRef::<Div>::new(), RwSignal::new(None));
    let ply_under = move |event: &MouseEvent| {
        let bounds = surface.get_untracked()?.get_bounding_client_rect();
        let share = ((f64::from(event.client_x()) - bounds.left()) / bounds.width()).clamp(0.0, 1.0);
        Some((share * last as f64).round() as usize)
    };
    let go = move |event: &MouseEvent| ply_under(event).into_iter().for_each(|ply| review.go_to(ply));
    // The arrow keys step through the game wherever the focus is.
    view! {
        <div
            class="review-chart"
            node_ref=surface
            role="slider"
            tabindex="0"
            aria-label="Evaluation chart"
            aria-valuemin="0"
            aria-valuemax=last
            aria-valuenow=move || review.ply.get()
            aria-valuetext=move || caption(review.ply.get())
            on:click=move |event| go(&event)
            on:pointermove=move |event| {
                pointed.set(ply_under(&event));
                if event.buttons() == 1 {
                    go(&event);
                }
            }
            on:pointerleave=move |_| pointed.set(None)
        >
            <svg viewBox="0 0 100 100" preserveAspectRatio="none" aria-hidden="true">
                <path class="white" d=format!("M0 100{curve}H100V100Z") />
                <path class="level" d="M0 50H100" />
            </svg>
            <span class="now" style=move || format!("left:{:.2}%", across(review.ply.get()))></span>
            {dots}
            <small>{move || caption(pointed.get().unwrap_or_else(|| review.ply.get()))}</small>
        </div>
    }
    .into_any()
}
