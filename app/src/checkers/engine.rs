//! The engine's lines for the position on the board.

use std::time::Duration;

use kempelen_checkers::{Game, Move};
use kempelen_game::checkers::{CheckersEvaluation, Verdict, ending_of};
use leptos::prelude::*;
use leptos::task::spawn_local;

use super::calls::evaluate;
use super::study::Study;
use crate::problem::Problem;
use crate::widgets::switch;

/// Someone who is stepping through a game asks nothing of the server until they stop.
const SETTLING: Duration = Duration::from_millis(120);
const WHILE_TABLES_ARE_MADE: Duration = Duration::from_secs(5);

#[derive(Clone, Copy)]
pub struct Engine {
    study: Study,
    is_on: RwSignal<bool>,
    game: Memo<(Game, String, String)>,
    answer: RwSignal<Option<Result<CheckersEvaluation, Problem>>>,
    /// Counts the questions, so that the answer to an old one is known for what it is.
    asked: StoredValue<u64>,
}

/// The game so far, and as the server is told it: a position, and the moves since that could be repeated.
fn history(study: Study) -> (Game, String, String) {
    let tree = study.tree.read();
    let path = tree.path(study.at.get().min(tree.nodes.len() - 1));
    let is_reversible = |&&node: &&usize| {
        tree.nodes[node].mv.is_some_and(|mv| !tree.nodes[tree.nodes[node].parent].position.is_progress(mv))
    };
    let since = &path[path.len()
        - 1
        - path.iter().rev().take_while(is_reversible).take(kempelen_checkers::QUIET_PLY_LIMIT).count()..];
    let (start, moves) = (tree.nodes[since[0]].position, since[1..].iter().filter_map(|&node| tree.nodes[node].mv));
    let (mut game, moves): (_, Vec<Move>) = (Game::new(start), moves.collect());
    moves.iter().for_each(|&mv| game.play(mv));
    (game, start.to_string(), start.line_notation(&moves).join(" "))
}

impl Engine {
    pub fn new(study: Study) -> Engine {
        let game = Memo::new(move |_| history(study));
        let engine =
            Engine { study, is_on: RwSignal::new(true), game, answer: RwSignal::new(None), asked: StoredValue::new(0) };
        Effect::new(move || {
            engine.asked.update_value(|asked| *asked += 1);
            engine.answer.set(None);
            if engine.is_on.get() && game.read().0.ending().is_none() {
                engine.ask_after(SETTLING, engine.asked.get_value());
            }
        });
        engine
    }

    fn ask_after(self, wait: Duration, number: u64) {
        let is_current = move || self.asked.try_get_value() == Some(number);
        let ask = async move {
            for is_deep in [false, true] {
                let Some((_, fen, moves)) = self.game.try_get_untracked().filter(|_| is_current()) else { return };
                let answer = evaluate(fen, Some(moves), is_deep).await;
                let (may_improve, awaits_tables) =
                    answer.as_ref().map_or((false, false), |it| (it.depth.is_some(), it.tables_percent.is_some()));
                if is_current() {
                    self.answer.set(Some(answer));
                }
                if !may_improve {
                    return;
                }
                if is_deep && awaits_tables {
                    self.ask_after(WHILE_TABLES_ARE_MADE, number);
                }
            }
        };
        set_timeout(move || spawn_local(ask), wait);
    }

    pub fn best_move(self) -> Option<Move> {
        let evaluation = self.answer.get()?.ok()?;
        self.study.position.get().parse_move(evaluation.lines.first()?.1.first()?).ok()
    }

    pub fn view(self) -> AnyView {
        let source = move || match self.answer.get() {
            Some(Ok(CheckersEvaluation { depth: None, .. })) => "From the endgame tables".to_owned(),
            Some(Ok(CheckersEvaluation { tables_percent: Some(percent), .. })) => {
                format!("Making the endgame tables: {percent}%")
            }
            Some(Ok(CheckersEvaluation { depth: Some(depth), .. })) => {
                format!("Depth {depth}. Plus is good for Black.")
            }
            _ => String::new(),
        };
        let line = move |(verdict, moves): (Verdict, Vec<String>)| {
            let (text, first) = (moves.join(" "), moves.into_iter().take(1).collect::<Vec<_>>());
            view! { <li><button type="button" on:click=move |_| self.study.play_line(&first)><strong>{verdict.label()}</strong> <span>{text}</span></button></li> }
        };
        let lines = move || match (ending_of(&self.game.read().0), self.answer.get()) {
            (Some(ending), _) => view! { <p>{ending.describe()}</p> }.into_any(),
            (None, Some(Ok(evaluation))) => {
                view! { <ol>{evaluation.lines.into_iter().map(line).collect_view()}</ol> }.into_any()
            }
            (None, Some(Err(problem))) => {
                let retry = move |_| self.ask_after(SETTLING, self.asked.get_value());
                view! { <p role="alert">{problem.error} " " <button type="button" class="link" on:click=retry>"Try again"</button></p> }.into_any()
            }
            (None, None) => ().into_any(),
        };
        view! {
            <div class="checkers-engine" class:on=self.is_on>
                <header>{switch("Engine", self.is_on)} <small>{source}</small></header>
                {lines}
            </div>
        }
        .into_any()
    }
}
