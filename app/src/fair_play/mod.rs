//! The admins' fair-play pages: the review queue, and a case with its report.

mod calls;
mod case;
mod chart;
mod games;
mod queue;
mod report;

use std::time::Duration;

use kempelen_fair_play::{Case, Origin, Outcome, Verdict};
use leptos::prelude::*;

pub use self::case::CasePage;
pub use self::queue::QueuePage;
use crate::pages::date_and_time;

const QUEUE_PATH: &str = "/admin/fair-play";
/// A page asks this often while a case on it waits for the referee.
const POLL_INTERVAL: Duration = Duration::from_secs(1);

/// A z-score with its sign.
fn signed(z: f64) -> String {
    format!("{z:+.2}").replace('-', "−")
}

/// How and when the case came about.
fn origin_in_words(case: &Case) -> String {
    let origin = match case.origin {
        Origin::Admin => "Asked for by an admin",
        Origin::CommandLine => "From the command line",
        Origin::Screening => "Routine screening",
    };
    format!("{origin} · {}", date_and_time(case.created_at))
}

fn badge(case: &Case) -> AnyView {
    let (class, words) = match (&case.outcome, case.progress) {
        (Some(Outcome::Scored { verdict, .. }), _) => match verdict {
            Verdict::Flagged => ("badge flagged", verdict.label().to_owned()),
            Verdict::NotFlagged => ("badge plain", verdict.label().to_owned()),
            _ => ("badge", verdict.label().to_owned()),
        },
        (Some(Outcome::Failed { .. }), _) => ("badge", "Failed".to_owned()),
        (None, Some(progress)) => ("badge plain", progress.in_words()),
        (None, None) => ("badge plain", "Waiting".to_owned()),
    };
    view! { <span class=class>{words}</span> }.into_any()
}
