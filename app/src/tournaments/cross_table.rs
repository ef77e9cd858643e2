//! Every result: by round, or in a round robin by opponent.

use std::collections::HashMap;

use kempelen_game::Side;
use kempelen_game::tournaments::{EntrantView, Outcome, PersonId, show_points};
use leptos::prelude::*;

use super::feed::Feed;
use super::standings::name;

fn mark(outcome: Option<Outcome>, side: Side) -> &'static str {
    match outcome {
        None => "",
        Some(Outcome::Draw | Outcome::HalfBye) => "½",
        Some(Outcome::PairingBye | Outcome::FullBye) => "bye",
        Some(outcome) => match (outcome.is_forfeit(), outcome.winner() == Some(side)) {
            (true, true) => "+",
            (true, false) => "−",
            (false, true) => "1",
            (false, false) => "0",
        },
    }
}

pub fn table(feed: Feed) -> AnyView {
    let (section, you) = (feed.section.read(), feed.view.read().you);
    let ranked: Vec<&EntrantView> = section.entrants.iter().filter(|entrant| entrant.rank.is_some()).collect();
    if ranked.is_empty() {
        return view! { <p class="empty">"The cross-table begins with the first round."</p> }.into_any();
    }
    let rows: HashMap<PersonId, usize> = ranked.iter().map(|entrant| entrant.id).zip(0..).collect();
    let is_by_opponent = feed.settings.read().format.is_round_robin();
    let columns = if is_by_opponent { ranked.len() } else { section.rounds.len() };
    let mut cells = vec![vec![String::new(); columns]; ranked.len()];
    for (pairing, side) in section.pairings.iter().flat_map(|pairing| Side::BOTH.map(|side| (pairing, side))) {
        let [Some(row), opponent] = [side, !side].map(|side| rows.get(&pairing.player(side)?).copied()) else {
            continue;
        };
        let mark = mark(pairing.outcome, side);
        let (column, text) = match opponent {
            _ if is_by_opponent => (opponent.unwrap_or(columns), format!("{mark} ")),
            Some(opponent) => (pairing.round, format!("{}{} {mark}", opponent + 1, &side.key()[..1])),
            None => (pairing.round, mark.to_owned()),
        };
        cells[row].get_mut(column).into_iter().for_each(|cell| *cell += &text);
    }
    let row = |((entrant, cells), row): ((&&EntrantView, Vec<String>), usize)| {
        let cell =
            |(column, text): (usize, String)| view! { <td class:itself=is_by_opponent && column == row>{text}</td> };
        view! {
            <tr class:own=Some(entrant.id) == you>
                <td>{row + 1}</td> <th scope="row">{name(entrant)}</th> <td><strong>{show_points(entrant.points)}</strong></td>
                {cells.into_iter().enumerate().map(cell).collect_view()}
            </tr>
        }
    };
    view! {
        <div class="card scrolls" tabindex="0" role="region" aria-label="Cross-table">
            <table class="results cross">
                <thead><tr><th>"No."</th> <th class="who">"Name"</th> <th>"Pts"</th> {(1..=columns).map(|it| view! { <th>{it}</th> }).collect_view()}</tr></thead>
                <tbody>{ranked.iter().zip(cells).zip(0..).map(row).collect_view()}</tbody>
            </table>
        </div>
        <small class="key">{(!is_by_opponent).then_some("“4w 1” is a win with White against No. 4. ")} "+ and − are forfeits."</small>
    }
    .into_any()
}
