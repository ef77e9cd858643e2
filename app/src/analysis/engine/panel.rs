//! The analysis board's engine: its switch, its lines and its arrows.

use icondata_lu as icons;
use kempelen_analysis::cache::Trust;
use kempelen_analysis::{Effort, Variation};
use kempelen_archive::view::Step;
use leptos::ev::{self, KeyboardEvent};
use leptos::prelude::*;
use shakmaty::uci::UciMove;
use shakmaty::{Chess, Position};

use super::bar::Balance;
use super::evaluator::Evaluator;
use super::note::{Origin, Reading};
use crate::board::Shape;
use crate::browser;
use crate::pages::{counted, grouped};
use crate::widgets::{icon_button, switch};

const SWITCH_KEY: &str = "engine";
const LINES_KEY: &str = "engine-lines";
const USUAL_LINES: u8 = 3;
/// A move that gives away more points of win percentage than this is a mistake, and gets no arrow.
const ARROW_MARGIN: f64 = 10.0;

#[derive(Clone, Copy)]
pub struct Panel {
    pub evaluator: Evaluator,
    position: Memo<Chess>,
    is_on: RwSignal<bool>,
    lines: RwSignal<u8>,
    play: Callback<Vec<UciMove>>,
}

impl Panel {
    pub fn new(position: Memo<Chess>, play: Callback<Vec<UciMove>>) -> Panel {
        let (is_on, lines) = (RwSignal::new(false), RwSignal::new(USUAL_LINES));
        Effect::new(move || {
            let chosen = browser::recall(LINES_KEY).and_then(|lines| lines.parse().ok());
            lines.set(chosen.unwrap_or(USUAL_LINES).clamp(1, Effort::MAX_LINES));
            is_on.set(browser::recall_in_tab(SWITCH_KEY).is_some_and(|is_on| is_on == "true"));
        });
        Effect::watch(
            move || is_on.get(),
            |is_on, _, _| browser::remember_in_tab(SWITCH_KEY, &is_on.to_string()),
            false,
        );
        let evaluator = Evaluator::follow(position, is_on.into(), lines.into(), Effort::stages(1).count());
        let panel = Panel { evaluator, position, is_on, lines, play };
        browser::listen(ev::keydown, move |event| panel.on_key(&event));
        panel
    }

    /// The best move's comes last, to lie on top.
    pub fn arrows(self) -> Vec<Shape> {
        let Some(Reading { evaluation, .. }) = self.evaluator.reading.get() else { return Vec::new() };
        let (position, lines) = (self.position.get(), evaluation.lines);
        let arrow = |(rank, line): (usize, &Variation)| {
            let is_sound = (lines[0].score.win_percent() - line.score.win_percent()).abs() <= ARROW_MARGIN;
            let legal = line.moves.first().filter(|_| is_sound)?.to_move(&position).ok()?;
            Some(Shape::arrow(legal, if rank == 0 { "best" } else { "other" }))
        };
        lines.iter().enumerate().rev().filter_map(arrow).collect()
    }

    pub fn view(self, balance: Memo<Option<Balance>>) -> AnyView {
        let Panel { evaluator, is_on, lines, .. } = self;
        let details = move || {
            is_on.get().then(|| {
                view! {
                    <div class="source">
                        <small>{move || self.source()}</small>
                        <button type="button" class="link" hidden=move || !evaluator.can_go_deeper.get() on:click=move |_| evaluator.go_deeper()>
                            "Go deeper"
                        </button>
                    </div>
                    <ol class="lines" aria-label="Best lines">
                        <For each=move || 0..usize::from(lines.get()) key=|rank| *rank children=move |rank| self.row(rank) />
                    </ol>
                }
            })
        };
        view! {
            <div class="engine" class:working=evaluator.is_working>
                <header>
                    {switch("Engine", is_on)}
                    <strong class="score">{move || balance.get().map(|balance| balance.label)}</strong>
                    <div class="line-count" hidden=move || !is_on.get()>
                        {icon_button(icons::LuMinus, "Fewer lines", move || self.add_lines(-1))}
                        <small aria-live="polite">{move || counted(lines.get().into(), "line")}</small>
                        {icon_button(icons::LuPlus, "More lines", move || self.add_lines(1))}
                    </div>
                </header>
                <p class="notice" role="status">{evaluator.obstacle}</p>
                {details}
            </div>
        }
        .into_any()
    }

    /// The depth, where the result came from, and the speed of a search under way.
    fn source(self) -> String {
        let is_working = self.evaluator.is_working.get();
        let Some(Reading { evaluation, origin }) = self.evaluator.reading.get() else {
            let idle = if self.position.read().is_game_over() { "The game is over." } else { "" };
            return if is_working { "Thinking…" } else { idle }.to_owned();
        };
        let origin = match origin {
            Origin::Browser => "this browser",
            Origin::Store(Trust::Unverified) => "store, unverified",
            Origin::Store(Trust::Sampled) => "store, from a member",
            Origin::Store(Trust::Verified) => "store, verified",
        };
        let speed = self.evaluator.nodes_per_second.get().filter(|_| is_working);
        let speed = speed.map(|nodes| format!(" · {}k nodes/s", grouped(nodes / 1000))).unwrap_or_default();
        format!("Depth {} · {origin}{speed}", evaluation.depth)
    }

    fn line(self, rank: usize) -> Option<Variation> {
        self.evaluator.reading.with(|reading| reading.as_ref()?.evaluation.lines.get(rank).cloned())
    }

    /// An empty row keeps its place, so that nothing under it jumps.
    fn row(self, rank: usize) -> AnyView {
        let line = Memo::new(move |_| self.line(rank));
        let play_to = move |last: usize| {
            if let Some(line) = line.get_untracked() {
                self.play.run(line.moves.into_iter().take(last + 1).collect());
            }
        };
        let button = move |(index, words): (usize, String)| {
            let tab_stop = if index == 0 { "0" } else { "-1" };
            view! { <button type="button" tabindex=tab_stop on:click=move |_| play_to(index)>{words}</button> }
        };
        let moves = move || {
            let words = line.get().map(|line| written(self.position.get(), &line.moves)).unwrap_or_default();
            words.into_iter().enumerate().map(button).collect_view()
        };
        view! { <li><strong>{move || line.get().map(|line| line.score.to_string())}</strong> {moves}</li> }.into_any()
    }

    fn add_lines(self, change: i8) {
        let lines = self.lines.get_untracked().saturating_add_signed(change).clamp(1, Effort::MAX_LINES);
        self.lines.set(lines);
        browser::remember(LINES_KEY, &lines.to_string());
    }

    fn on_key(self, event: &KeyboardEvent) {
        match event.key().as_str() {
            _ if !browser::is_page_key(event) => return,
            "l" => self.is_on.update(|is_on| *is_on = !*is_on),
            " " if !browser::has_focus("input, summary, button:not([tabindex='-1'])") => {
                let Some(best) = untrack(|| self.line(0)) else { return };
                self.play.run(best.moves.into_iter().take(1).collect());
            }
            _ => return,
        }
        event.prevent_default();
    }
}

/// A line's moves as they are printed, with a number before the first and before each of White's.
fn written(mut position: Chess, moves: &[UciMove]) -> Vec<String> {
    let write = |(index, uci): (usize, &UciMove)| {
        let legal = uci.to_move(&position).ok()?;
        let Step { number, san, .. } = Step::of(&position, legal);
        let is_numbered = index == 0 || position.turn().is_white();
        position.play_unchecked(legal);
        Some(if is_numbered { format!("{number} {san}") } else { san })
    };
    moves.iter().enumerate().map_while(write).collect()
}

#[cfg(test)]
mod tests {
    use kempelen_archive::read_position;

    use super::*;

    #[test]
    fn a_line_is_numbered_from_its_position_and_ends_at_an_illegal_move() {
        let position = read_position("4k2r/8/8/8/8/8/8/4K3 b k - 0 30").unwrap();
        let moves = ["e8h8", "e1e2", "f8e8", "e2e3", "e8e1"].map(|uci| uci.parse().unwrap());
        assert_eq!(written(position, &moves), ["30… O-O", "31. Ke2", "Re8+"]);
    }
}
