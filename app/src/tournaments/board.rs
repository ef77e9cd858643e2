//! One board of a round.

use kempelen_game::Side;
use kempelen_game::tournaments::{Outcome, PairingView};
use leptos::prelude::*;

use super::board_tools::{self, result_button};
use super::feed::Feed;
use crate::submission::Submission;
use crate::widgets::icon;

pub fn row(feed: Feed, boards: Memo<Vec<PairingView>>, first: PairingView) -> AnyView {
    let is_game = first.black.is_some();
    let pairing = Memo::new(move |_| boards.read().iter().find(|it| it.id == first.id).unwrap_or(&first).clone());
    let is_own = Memo::new(move |_| feed.view.read().you.is_some_and(|you| pairing.read().side_of(you).is_some()));
    let (submission, is_open) = (Submission::new(), RwSignal::new(false));
    let controls = move || {
        let is_over_the_board = !feed.settings.read().is_on_screen();
        let results = (feed.can_organise.get() && is_game && is_over_the_board).then(|| {
            [Outcome::WhiteWins, Outcome::Draw, Outcome::BlackWins]
                .map(|it| result_button(feed, submission, pairing, it, it.label()))
        });
        (feed.can_organise.get() || is_own.get() && is_game && is_over_the_board).then(|| {
            view! {
                <div class="board-controls">
                    {results}
                    <button type="button" class="icon-button" aria-label="More" aria-expanded=move || is_open.get().to_string() on:click=move |_| is_open.update(|it| *it = !*it)>
                        {icon(icondata_lu::LuEllipsis)}
                    </button>
                </div>
            }
        })
    };
    view! {
        <li class:own=is_own>
            {move || line(feed, &pairing.read())}
            {controls}
            {move || is_open.get().then(|| board_tools::panel(feed, submission, pairing))}
            {submission.problem()}
        </li>
    }
    .into_any()
}

/// The board's number, its players and its result.
pub fn line(feed: Feed, pairing: &PairingView) -> AnyView {
    let player = |side: Side| {
        let entrants = feed.entrants.read();
        let details =
            pairing.player(side).and_then(|person| entrants.get(&person)).map(|entrant| entrant.details.clone());
        let has_won = pairing.outcome.and_then(Outcome::winner) == Some(side);
        details.map(|details| {
            view! {
                <span class=format!("player {}", side.key()) class:won=has_won>
                    {pairing.black.map(|_| view! { <span class="colour" role="img" aria-label=side.to_string()></span> })}
                    <span>{details.name} " " <small>{details.rating}</small></span>
                </span>
            }
        })
    };
    let link =
        pairing.archived.map(|game| format!("/archive/games/{game}")).or(pairing.game.map(|game| format!("/{game}")));
    let label = pairing.outcome.map_or(
        if pairing.game.is_some() {
            "live"
        } else if link.is_some() {
            "moves"
        } else {
            "–"
        },
        Outcome::label,
    );
    view! {
        <div class="board-line" class:bye=pairing.black.is_none()>
            <strong class="number">{pairing.black.map(|_| pairing.board)}</strong>
            {player(Side::White)}
            <a class="score" class:link=link.is_some() href=link.clone()>{label}</a>
            {player(Side::Black)}
        </div>
    }
    .into_any()
}
