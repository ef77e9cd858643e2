//! The evaluation bar and the links to analysis, for those who may have them.

use kempelen_game::GameResult;
use leptos::prelude::*;
use shakmaty::Chess;

use super::session::Session;
use crate::widgets::switch;
use crate::{analysis, analysis_links, browser};

const BAR_KEY: &str = "evaluation-bar";

/// What goes at the board's edge, and what goes in the panel.
pub fn bar_and_tools(session: Session, position: Memo<Chess>, at_the_board: bool) -> (AnyView, AnyView) {
    let is_rated = session.game.read_untracked().info.rules.rated;
    let is_over = Memo::new(move |_| session.status.read().ending.is_some());
    let is_playing = Memo::new(move |_| !is_over.get() && (at_the_board || session.you.get().is_some()));
    let is_allowed = Memo::new(move |_| is_over.get() || !(is_rated || is_playing.get()));
    analysis::pause_lending_while(is_playing.into());

    let is_wanted = RwSignal::new(false);
    Effect::new(move || is_wanted.set(browser::recall(BAR_KEY).is_some_and(|wanted| wanted == "true")));
    Effect::watch(move || is_wanted.get(), |wanted, _, _| browser::remember(BAR_KEY, &wanted.to_string()), false);
    let is_on = Memo::new(move |_| is_wanted.get() && is_allowed.get());
    let (bar, score) = analysis::spectators_bar(position, is_on, session.orientation.into());

    let can_be_reviewed = Memo::new(move |_| {
        let game = session.game.read();
        !game.moves.is_empty() && game.status.ending.is_some_and(|ending| ending.result != GameResult::Void)
    });
    let links = move || match can_be_reviewed.get() {
        true => analysis_links::game_links(session.id.to_string(), Signal::derive(move || session.shown.get().0)),
        false => {
            analysis_links::position_link(Signal::derive(move || kempelen_archive::write_position(&position.read())))
        }
    };
    let tools = move || {
        is_allowed.get().then(|| {
            view! {
                <div class="actions">{links}</div>
                <div class="evaluation-switch">{switch("Evaluation bar", is_wanted)} <span>{score}</span></div>
            }
        })
    };
    (bar, tools.into_any())
}
