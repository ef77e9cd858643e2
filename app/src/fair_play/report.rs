//! A report's verdict, statistics and caveats.

use kempelen_fair_play::{CAVEATS, Report, Situation, Split, Tally};
use leptos::prelude::*;

use super::{chart, games, signed};

/// `looks` is the number of cases about the player.
pub fn sections(report: Report, looks: i64) -> AnyView {
    if report.moves == 0 {
        return view! {
            <section class="card stack">
                <p>{report.explanation()}</p>
                <small>{report.left_out.in_words()}</small>
            </section>
        }
        .into_any();
    }
    let figures = [
        ("Overall z", signed(report.z)),
        ("Moves", report.moves.to_string()),
        ("Games", report.games.len().to_string()),
        ("Rating", report.rating.0.to_string()),
    ];
    let figure = |(label, value): (&'static str, String)| view! { <div class="card"><dt>{label}</dt><dd><strong>{value}</strong></dd></div> };
    let looks = (looks > 1).then(|| view! { <li>{format!("This player has been looked at {looks} times.")}</li> });
    view! {
        <dl class="standings">{figures.map(figure)}</dl>
        <section class="card stack">
            <h2>{format!("Among honest players rated {}", report.rating_in_words())}</h2>
            {chart::distribution(report.z)}
            {report.odds().map(|odds| view! { <p><strong>{odds}</strong></p> })}
            <p>{report.explanation()}</p>
        </section>
        <div class="tiles wide">{statistics(&report)} {splits(&report.splits)}</div>
        <section class="card stack">
            <h2>"Before you decide"</h2>
            <ul class="caveats">
                {CAVEATS.map(|caveat| view! { <li>{caveat}</li> })}
                {looks}
                <li>{report.baseline.to_string()}</li>
            </ul>
        </section>
        {games::list(report.games.clone())}
    }
    .into_any()
}

fn statistics(report: &Report) -> AnyView {
    let row = |(name, actual, expected, z): (&'static str, String, String, f64)| {
        view! { <tr><th scope="row">{name}</th><td>{actual}</td><td>{expected}</td><td>{signed(z)}</td></tr> }
    };
    view! {
        <section class="card stack">
            <h2>"Statistics"</h2>
            <table class="tally">
                <thead><tr><td></td><th>"Actual"</th><th>"Expected"</th><th>"z"</th></tr></thead>
                <tbody>{report.overall.rows().into_iter().map(row).collect_view()}</tbody>
            </table>
            <small>{report.left_out.in_words()}</small>
        </section>
    }
    .into_any()
}

fn splits(splits: &[Split]) -> AnyView {
    let row = |&Split { situation, tally: Tally { moves, z, move_match, .. } }: &Split| {
        let shown = |text: String| if moves == 0 { "–".to_owned() } else { text };
        let (matched, z) = (shown(format!("{:.0}%", 100.0 * move_match.actual)), shown(signed(z)));
        view! { <tr><th scope="row">{situation.label()}</th><td>{moves}</td><td>{matched}</td><td>{z}</td></tr> }
    };
    let note = |situation: Situation, when_known: &'static str, when_unknown: &'static str| {
        if splits.iter().any(|split| split.situation == situation) { when_known } else { when_unknown }
    };
    let notes = [
        note(
            Situation::TimePressure,
            "Time pressure is less than an eighth of the starting time.",
            "These games have no clock times.",
        ),
        note(
            Situation::AfterLostFocus,
            "Focus is reported by the player's own browser.",
            "Focus is recorded only in rated games played here.",
        ),
    ];
    let table = (!splits.is_empty()).then(|| {
        view! {
            <table class="tally">
                <thead><tr><td></td><th>"Moves"</th><th>"Match"</th><th>"z"</th></tr></thead>
                <tbody>{splits.iter().map(row).collect_view()}</tbody>
            </table>
        }
    });
    view! {
        <section class="card stack">
            <h2>"Clock and focus"</h2>
            {table}
            <small>{notes.join(" ")}</small>
        </section>
    }
    .into_any()
}
