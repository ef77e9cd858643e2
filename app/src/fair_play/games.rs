//! A report's games, each of which opens to its moves.

use kempelen_fair_play::{GameLink, GameReport, MoveReport};
use kempelen_game::Side;
use leptos::prelude::*;

use super::signed;

pub fn list(games: Vec<GameReport>) -> AnyView {
    view! {
        <section class="card stack">
            <h2>"Games"</h2>
            <div>{games.into_iter().map(game).collect_view()}</div>
        </section>
    }
    .into_any()
}

fn game(GameReport { heading, rating, tally, moves }: GameReport) -> AnyView {
    let path = heading.link.map(|link| match link {
        GameLink::Site(id) => format!("/{id}"),
        GameLink::Archive(id) => format!("/archive/games/{id}"),
    });
    let score = if tally.moves == 0 { "–".to_owned() } else { format!("z {}", signed(tally.z)) };
    // Thousands of rows would slow the page down, so a game's are drawn when it is first opened.
    let (was_opened, side) = (RwSignal::new(false), heading.side);
    view! {
        <details class="judged-game" on:toggle=move |_| was_opened.set(true)>
            <summary>
                <span><bdi>{heading.title()}</bdi> <small><bdi>{heading.details()}</bdi></small></span>
                <span class="figure"><strong>{score}</strong> <small>{format!("{} moves", tally.moves)}</small></span>
            </summary>
            <p>
                <small>{format!("Judged at a rating of {}. ", rating.0)}</small>
                {path.map(|path| view! { <a class="link" href=path>"Open the game"</a> })}
            </p>
            {move || (was_opened.get() && !moves.is_empty()).then(|| table(&moves, side))}
        </details>
    }
    .into_any()
}

fn percent(share: f64) -> String {
    format!("{:.0}%", 100.0 * share)
}

fn table(moves: &[MoveReport], side: Side) -> AnyView {
    let dots = if side == Side::White { "." } else { "…" };
    let row = |report: &MoveReport| {
        let MoveReport { number, played, best, value, loss, chance, likelihood, seconds, time_pressure, lost_focus } =
            report.clone();
        let marks = [(time_pressure, "low on time"), (lost_focus, "lost focus")]
            .map(|(applies, mark)| (applies == Some(true)).then(|| view! { <span class="badge">{mark}</span> }));
        let class = if played == best { "matched" } else { "" };
        view! {
            <tr class=class>
                <th scope="row">{format!("{number}{dots} {played} ")} {seconds.map(|seconds| view! { <small>{format!("{seconds} s ")}</small> })} {marks}</th>
                <td>{likelihood.map_or("–".to_owned(), percent)}</td>
                <td>{best}</td>
                <td>{signed(f64::from(value) / 100.0)}</td>
                <td>{loss}</td>
                <td>{percent(chance)}</td>
            </tr>
        }
    };
    view! {
        <table class="tally">
            <thead><tr><th>"Played"</th><th>"Natural"</th><th>"Best"</th><th>"Value"</th><th>"Loss"</th><th>"Found by"</th></tr></thead>
            <tbody>{moves.iter().map(row).collect_view()}</tbody>
        </table>
        <p><small>
            "“Natural” is how likely a strong club player is to choose the move played. Loss is in centipawns. "
            "“Found by” is the share of players of this rating who are expected to play the best move."
</small></p>
    }
    .into_any()
}
