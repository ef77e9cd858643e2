//! The player's place on the normal curve, as plain SVG.

use kempelen_fair_play::FLAG_Z;
use leptos::prelude::*;

use super::signed;

/// The axis. A score beyond it is drawn at its end.
const LOWEST: i32 = -4;
const HIGHEST: i32 = 6;
const POINTS_PER_UNIT: i32 = 10;

/// From 0 to 100.
fn across(z: f64) -> f64 {
    (100.0 * (z - f64::from(LOWEST)) / f64::from(HIGHEST - LOWEST)).clamp(0.0, 100.0)
}

pub fn distribution(z: f64) -> AnyView {
    let point = |step: i32| {
        let z = f64::from(step) / f64::from(POINTS_PER_UNIT);
        format!("{:.1},{:.1}", across(z), 100.0 - 90.0 * (-z * z / 2.0).exp())
    };
    let curve: Vec<String> = (LOWEST * POINTS_PER_UNIT..=HIGHEST * POINTS_PER_UNIT).map(point).collect();
    let place = |z: f64| format!("--at: {:.1}%", across(z));
    let tick = |z: i32| view! { <small style=place(z.into())>{z.to_string().replace('-', "−")}</small> };
    let description = format!("Honest players' scores form a bell around 0. This player's is {}.", signed(z));
    view! {
        <figure class="distribution" role="img" aria-label=description>
            <div class="plot">
                <small class="zone" style=place(FLAG_Z)>"Flagged"</small>
                <svg viewBox="0 0 100 100" preserveAspectRatio="none"><polygon points=curve.join(" ") /></svg>
                <div class="player" style=place(z)><strong>{signed(z)}</strong></div>
            </div>
            <div class="axis">{(LOWEST..=HIGHEST).map(tick).collect_view()}</div>
        </figure>
    }
    .into_any()
}
