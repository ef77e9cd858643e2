//! A member's ratings over time, as plain SVG.

use kempelen_game::Timestamp;
use kempelen_game::club::RatingHistory;
use leptos::prelude::*;

use crate::pages::date;

/// The axis ends on multiples of this.
const RATING_STEP: i32 = 50;

pub fn chart(mut history: Vec<RatingHistory>) -> Option<AnyView> {
    history.retain(|series| !series.points.is_empty());
    let points = || history.iter().flat_map(|series| &series.points);
    let (first, last) = (points().map(|(at, _)| *at).min()?, points().map(|(at, _)| *at).max()?);
    let low = (points().map(|(_, rating)| rating.0).min()? - 1).div_euclid(RATING_STEP) * RATING_STEP;
    let high = (points().map(|(_, rating)| rating.0).max()?.div_euclid(RATING_STEP) + 1) * RATING_STEP;

    let across = |at: Timestamp| (at - first).0 as f64 * 100.0 / (last - first).0.max(1) as f64;
    let line = |series: &RatingHistory| {
        let down = |rating: i32| f64::from(high - rating) * 100.0 / f64::from(high - low);
        let mut corners: Vec<_> = series.points.iter().map(|&(at, rating)| (across(at), down(rating.0))).collect();
        // A rating stands until the next game, so each line runs on to the right edge.
        corners.extend(corners.last().map(|&(_, y)| (100.0, y)));
        let points: Vec<String> = corners.iter().map(|(x, y)| format!("{x:.1},{y:.1}")).collect();
        view! { <polyline class=series.pool.key() points=points.join(" ") /> }
    };
    let key = |series: &RatingHistory| view! { <span class=series.pool.key()>{series.pool.name()}</span> };
    let description = format!("Ratings from {} to {}, between {low} and {high}", date(first), date(last));
    let chart = view! {
        <figure class="card chart">
            <figcaption><h2>"Rating history"</h2> {history.iter().map(key).collect_view()}</figcaption>
            <div class="ratings"><small>{high}</small> <small>{(high + low) / 2}</small> <small>{low}</small></div>
            <svg viewBox="0 0 100 100" preserveAspectRatio="none" role="img" aria-label=description>
                <path d="M0 0H100M0 50H100M0 100H100" />
                {history.iter().map(line).collect_view()}
            </svg>
            <div class="dates"><small>{date(first)}</small> <small>{date(last)}</small></div>
        </figure>
    };
    Some(chart.into_any())
}
