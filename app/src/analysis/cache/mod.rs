//! The public page of the evaluation cache.

mod columns;

use std::time::Duration;

use kempelen_analysis::cache::{Branching, CacheReport, Contributor, Day};
use kempelen_game::Timestamp;
use leptos::prelude::*;
use leptos::task::spawn_local;
use leptos_meta::Title;

use self::columns::{Column, chart};
use super::calls::load_cache_report;
use crate::analysis::lending::Lender;
use crate::pages::{absolute, counted, date, grouped, member_link};
use crate::problem::when_loaded;
use crate::widgets::switch;
use crate::{browser, viewer};

/// How often the figures catch up with a lender's own work.
const REFRESH_INTERVAL: Duration = Duration::from_secs(5);
/// Schifferl and Wagner expect fewer strong moves than this in a position.
const CONJECTURED_BOUND: f64 = 2.0;

#[component]
pub fn CachePage() -> impl IntoView {
    view! {
        <Title text="The evaluation cache" />
        {when_loaded(Resource::new(|| (), |()| load_cache_report()), page)}
    }
}

fn page(first: CacheReport) -> AnyView {
    let (report, lender) = (RwSignal::new(first), expect_context::<Lender>());
    let jobs_shown = StoredValue::new(lender.jobs_done.get_untracked());
    browser::every(REFRESH_INTERVAL, move || {
        if lender.jobs_done.get_untracked() != jobs_shown.get_value() {
            jobs_shown.set_value(lender.jobs_done.get_untracked());
            spawn_local(async move { drop(load_cache_report().await.map(|fresh| report.try_set(fresh))) });
        }
    });
    view! {
        <div class="page store">
            <header>
                <h1>"The evaluation cache"</h1>
                <p class="muted">
                    "Browsers compute, the server remembers, and a deeper result replaces a shallower one. "
                    "The analysis board, game review and the engine’s top level all look here first."
                </p>
            </header>
            {move || report.with(totals)}
            <div class="tiles wide">
                {move || report.with(charts)}
                {move || conjecture(report.read().branching.as_ref())}
                {move || contributors(&report.read().contributors)}
                {invitation(lender)}
            </div>
        </div>
    }
    .into_any()
}

fn percent(part: u64, whole: u64) -> f64 {
    100.0 * part as f64 / whole.max(1) as f64
}

fn totals(report: &CacheReport) -> AnyView {
    let (hits, asked) = report.days.iter().fold((0, 0), |(hits, asked), day| (hits + day.hits, asked + day.asked));
    let share = |part, whole| if whole == 0 { "–".to_owned() } else { format!("{:.0}%", percent(part, whole)) };
    let totals = [
        ("Results", grouped(report.results), format!("with room for {}", grouped(report.limit))),
        ("Hit rate", share(hits, asked), format!("of {}", counted(asked, "look-up"))),
        ("Verified", share(report.verified, report.results), "by the server’s own search".to_owned()),
        ("Waiting", grouped(report.waiting_jobs), "positions in the queue".to_owned()),
    ];
    let tile = |(name, figure, note): (&'static str, String, String)| {
        view! { <div class="card"><dt>{name}</dt> <dd><strong>{figure}</strong> <small>{note}</small></dd></div> }
    };
    view! { <dl class="totals">{totals.map(tile)}</dl> }.into_any()
}

fn charts(report: &CacheReport) -> AnyView {
    let daily = |measure: fn(&Day) -> (f64, String)| -> Vec<Column> {
        let column = |day: &Day| {
            let (date, (value, text)) = (date(Timestamp(day.start)), measure(day));
            Column { label: date.rsplit_once(' ').map_or("", |(without_year, _)| without_year).to_owned(), value, text }
        };
        report.days.iter().map(column).collect()
    };
    let hit_rate = |day: &Day| (percent(day.hits, day.asked), format!("{:.0}%", percent(day.hits, day.asked)));
    let depths = report.depths.first().zip(report.depths.last()).into_iter().flat_map(|(low, high)| low.0..=high.0);
    let depth = |depth: u32| {
        let results = report.depths.iter().find(|(other, _)| *other == depth).map_or(0, |&(_, results)| results);
        Column { label: depth.to_string(), value: results as f64, text: grouped(results) }
    };
    let shares = report.branching.as_ref().map_or(&[][..], |branching| &branching.shares);
    let strong = |(moves, &share): (usize, &f64)| {
        let label = format!("{moves}{}", if moves == shares.len() { "+" } else { "" });
        Column { label, value: share, text: format!("{:.0}%", 100.0 * share) }
    };
    [
        chart("Growth", "Results held at the end of each day", daily(|day| (day.results as f64, grouped(day.results)))),
        chart("Hit rate", "Look-ups that the cache could answer", daily(hit_rate)),
        chart(
            "Mean depth",
            "In half-moves, day by day",
            daily(|day| (day.mean_depth, format!("{:.1}", day.mean_depth))),
        ),
        chart("Depths", "Results by the depth that their search reached", depths.map(depth).collect()),
        chart("Strong moves", "Positions by how many they have", (1..).zip(shares).map(strong).collect()),
    ]
    .into_any()
}

fn conjecture(branching: Option<&Branching>) -> AnyView {
    let (measured, assessment) = match branching {
        Some(&Branching { mean, results, .. }) => {
            let side = if mean < CONJECTURED_BOUND { "agrees with" } else { "speaks against" };
            let basis = counted(results, "result");
            (format!("{mean:.2}"), format!("So far the cache {side} that, going by {basis} with several lines."))
        }
        None => ("–".to_owned(), "No position has been searched for several lines yet.".to_owned()),
    };
    view! {
        <section class="card stack branching">
            <h2>"Branching factor"</h2>
            <dl class="pair">
                <div><dt>"Measured"</dt> <dd><strong>{measured}</strong></dd></div>
                <div><dt>"Conjectured"</dt> <dd><strong>{format!("under {CONJECTURED_BOUND:.0}")}</strong></dd></div>
            </dl>
            <p>
                "A move is strong if it is within 30 centipawns of the best. Schifferl and Wagner ("
                <cite>"A Distributed Model for Game Computing"</cite>
                ", 2004) conjecture that a position has fewer than two, on average. " {assessment}
            </p>
            <small>"No search has more than five lines, so the true figure can only be higher."</small>
        </section>
    }
    .into_any()
}

fn contributors(contributors: &[Contributor]) -> AnyView {
    let row = |Contributor { name, results, nodes }: &Contributor| {
        let name = name.as_deref().map_or_else(|| "Visitors".into_any(), member_link);
        let millions = format!("{}.{}", grouped(nodes / 1_000_000), nodes / 100_000 % 10);
        view! { <tr><th scope="row">{name}</th> <td>{grouped(*results)}</td> <td>{millions}</td></tr> }
    };
    let list = match contributors.is_empty() {
        true => view! { <p class="empty">"Nobody has sent a result yet."</p> }.into_any(),
        false => view! {
            <table class="tally">
                <thead><tr><th scope="col">"Name"</th> <th scope="col">"Results"</th> <th scope="col">"Million nodes"</th></tr></thead>
                <tbody>{contributors.iter().map(row).collect_view()}</tbody>
            </table>
        }
        .into_any(),
    };
    view! { <section class="card stack contributors"><h2>"Contributors"</h2> {list}</section> }.into_any()
}

fn invitation(lender: Lender) -> AnyView {
    let way_in = match viewer::member() {
        Some(_) => switch("Lend this browser", lender.is_on),
        None => {
            view! { <a class="button primary" href="/login?next=/analysis/store">"Log in to lend your browser"</a> }
                .into_any()
        }
    };
    let site = RwSignal::new("URL".to_owned());
    Effect::new(move || site.set(absolute("")));
    view! {
        <section class="card stack">
            <h2>"Help to fill it"</h2>
            {way_in}
            <p>
                "While a page of this site is open, one processor core works on game reviews, and then on the archive’s "
                "most played positions. It pauses while you play or analyse, and every page has a button to stop it."
            </p>
            <p>"To lend a whole machine, make an API token in your settings and run:"</p>
            <code>{move || format!("kempelen worker --site {} --token TOKEN", site.get())}</code>
        </section>
    }
    .into_any()
}
