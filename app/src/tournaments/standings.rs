//! The table, and the podium.

use kempelen_game::tournaments::{Attendance, EntrantView, Format, SectionView, Stage, show_points};
use leptos::prelude::*;

use super::feed::Feed;
use crate::pages::counted;

/// Of an arena's games. The latest say most.
const SHEET_GAMES: usize = 12;

/// With a link to their profile, if they have one.
pub fn name(entrant: &EntrantView) -> AnyView {
    let href = entrant.member.as_ref().map(|member| format!("/@/{member}"));
    view! { <a href=href>{entrant.details.name.clone()}</a> " " <small>{entrant.details.rating}</small> }.into_any()
}

pub fn table(feed: Feed, section: &SectionView) -> AnyView {
    let (you, total) = feed.view.with(|view| (view.you, view.card.entrants));
    let (format, is_running) = (feed.settings.read().format, feed.stage.get() == Stage::Running);
    let is_arena = format == Format::Arena;
    let rows: Vec<&EntrantView> =
        section.entrants.iter().filter(|entrant| is_arena || entrant.rank.is_some()).collect();
    if rows.is_empty() {
        return view! { <p class="empty">{if is_arena { "Nobody has joined yet." } else { "The table begins with the first round." }}</p> }.into_any();
    }
    let row = |entrant: &&EntrantView| {
        let is_out = entrant.attendance == Attendance::Withdrawn && is_running;
        let latest =
            entrant.sheet[entrant.sheet.len().saturating_sub(SHEET_GAMES)..].iter().map(|points| format!("{points} "));
        view! {
            <tr class:own=Some(entrant.id) == you>
                <td>{entrant.rank}</td>
                <th scope="row">
                    {name(entrant)} " "
                    {is_out.then(|| view! { <span class="badge">{if is_arena { "paused" } else { "withdrawn" }}</span> })}
                    {(entrant.is_on_a_streak && is_running).then(|| view! { <span class="badge" title="The next game counts double">"×2"</span> })}
                    {is_arena.then(|| view! { <small class="sheet">{latest.collect::<String>()}</small> })}
                </th>
                <td><strong>{show_points(entrant.points)}</strong></td>
                {entrant.tie_breaks.iter().map(|value| view! { <td>{value.map(|value| (value + 0.0).to_string())}</td> }).collect_view()}
            </tr>
        }
    };
    let tie_break = |(code, name): &(String, String)| view! { <th><abbr title=name.clone()>{code.clone()}</abbr></th> };
    let key = section.tie_breaks.iter().map(|(code, name)| format!("{code}: {name}. ")).collect::<String>();
    view! {
        <div class="card scrolls" tabindex="0" role="region" aria-label="Standings">
            <table class="results">
                <thead>
                    <tr>
                        <th>"#"</th> <th class="who">"Name"</th> <th>{if format == Format::Knockout { "Stages" } else { "Pts" }}</th>
                        {section.tie_breaks.iter().map(tie_break).collect_view()}
                    </tr>
                </thead>
                <tbody>{rows.iter().map(row).collect_view()}</tbody>
            </table>
        </div>
        <small class="key">{key} {(is_arena && total > rows.len()).then(|| format!("{} in all.", counted(total as u64, "player")))}</small>
    }
    .into_any()
}

pub fn podium(feed: Feed) -> Option<AnyView> {
    let section = (feed.stage.get() == Stage::Finished).then(|| feed.section.read())?;
    let best = section
        .entrants
        .iter()
        .filter(|it| it.points > 0.0)
        .filter_map(|it| Some((it.rank.filter(|&rank| rank <= 3)?, it)));
    let step = |(rank, entrant): (usize, &EntrantView)| {
        view! { <li class="card" data-rank=rank><span class="medal">{rank}</span> <strong>{entrant.details.name.clone()}</strong> <small>{show_points(entrant.points)}</small></li> }
    };
    Some(view! { <ol class="podium" aria-label="Podium">{best.take(4).map(step).collect_view()}</ol> }.into_any())
}
