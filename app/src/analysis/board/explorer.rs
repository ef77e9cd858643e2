//! What the archive's games played from the position on the board.

use std::time::Duration;

use kempelen_archive::view::{Explored, ExploredMove, Search};
use leptos::prelude::*;
use leptos::task::spawn_local;

use crate::analysis::workspace::Workspace;
use crate::archive::calls::explore_position;
use crate::archive::{explorer, search_address};
use crate::browser;
use crate::inbox::Inbox;
use crate::problem::Problem;

/// Positions that are stepped past faster than this are not looked up.
const SETTLING: Duration = Duration::from_millis(100);

/// `first` is for the position that the board opens with.
pub fn panel(workspace: Workspace, is_open: RwSignal<bool>, first: Option<Explored>) -> AnyView {
    let fen = Memo::new(move |_| workspace.cursor.step.get().fen);
    let answer = RwSignal::new(first.map(|explored| (fen.get_untracked(), Ok::<_, Problem>(explored))));
    let is_stale = Memo::new(move |_| answer.read().as_ref().is_none_or(|(answered, _)| *answered != *fen.read()));
    let is_playing = Inbox::get().is_in_rated_game();
    Effect::watch(move || is_playing.get(), move |_, _, _| answer.set(None), false);
    let ask = move |asked: String| async move {
        let explored = explore_position(asked.clone()).await;
        if fen.try_get_untracked().as_ref() == Some(&asked) {
            answer.set(Some((asked, explored)));
        }
    };
    Effect::new(move || {
        let wanted = fen.get();
        if is_open.get() && is_stale.get() {
            browser::once_settled(SETTLING, move || spawn_local(ask(wanted)));
        }
    });
    let choice = move |ExploredMove { san, uci, .. }| {
        let play = move |_| {
            if let (Ok(uci), false) = (uci.parse(), is_stale.get_untracked()) {
                workspace.play(&[uci]);
            }
        };
        view! { <button type="button" on:click=play>{san}</button> }.into_any()
    };
    let content = move || {
        Some(match answer.get()? {
            (_, Err(problem)) => view! { <p class="problem">{problem.error}</p> }.into_any(),
            (_, Ok(explored)) if explored.tally.games == 0 => {
                let opening =
                    explored.opening.map(|opening| view! { <h2>{format!("{} {}", opening.eco, opening.name)}</h2> });
                view! { <div class="unplayed">{opening} <small>"No game in the archive reaches this position."</small></div> }
                    .into_any()
            }
            (fen, Ok(explored)) => {
                let games = explorer::top_games(&explored, &fen);
                view! {
                    {explorer::table(explored, choice)}
                    {games}
                    <a class="link" href=search_address(&Search { fen, ..Search::default() })>"All games with this position"</a>
                }
                .into_any()
            }
        })
    };
    view! {
        <section class="explorer" class:stale=is_stale aria-label="Opening explorer" hidden=move || !is_open.get()>
            {content}
        </section>
    }
    .into_any()
}
