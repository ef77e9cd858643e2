//! The moves on the analysis board. A tab keeps them, so that they outlast a reload or a visit to another page.

use std::sync::Arc;

use kempelen_archive::Game;
use kempelen_archive::view::Step;
use leptos::prelude::*;
use serde::{Deserialize, Serialize};
use shakmaty::uci::UciMove;
use shakmaty::{Chess, Outcome, Position};

use crate::archive::cursor::Cursor;
use crate::archive::heading::Heading;
use crate::browser;
use kempelen_archive::tree::{Tree, main_line};

/// The name of the draft on the board that `/analysis` shows.
pub const OWN_BOARD: &str = "";
const HANDED_OVER_KEY: &str = "analysis-handed-over";

/// A game or a position, with the moves that were tried in it.
#[derive(Clone, Serialize, Deserialize)]
pub struct Draft {
    heading: Heading,
    /// The position in which the heading's result came about.
    end: String,
    steps: Arc<[Step]>,
}

impl Draft {
    pub fn of_game(heading: Heading, steps: Vec<Step>) -> Draft {
        Draft { heading, end: end_of(&steps), steps: steps.into() }
    }

    pub fn of_position(start: Chess) -> Draft {
        Draft::of_game(Heading::default(), Game::new(start, Outcome::Unknown).steps())
    }

    /// Leaves it for the own board to load when it is next opened.
    pub fn hand_over(&self) {
        browser::remember_in_tab(HANDED_OVER_KEY, &self.json());
    }

    fn json(&self) -> String {
        serde_json::to_string(self).expect("a draft is plain data")
    }

    fn save(&self, name: &str) {
        let json = self.json();
        browser::remember_in_tab(&draft_key(name), &json);
        if name == OWN_BOARD {
            browser::remember(&last_own_board_key(), &json);
        }
    }

    /// The tab's own, or on the own board the one that another tab last had.
    fn saved(name: &str) -> Option<Draft> {
        let elsewhere = || browser::recall(&last_own_board_key()).filter(|_| name == OWN_BOARD);
        serde_json::from_str(&browser::recall_in_tab(&draft_key(name)).or_else(elsewhere)?).ok()
    }

    /// The game's result stands only while the main line ends where the game did.
    fn result(&self) -> Outcome {
        let end = end_of(&self.steps);
        let recorded =
            self.heading.result.parse::<Outcome>().ok().filter(|result| result.is_known() && end == self.end);
        recorded.unwrap_or_else(|| kempelen_archive::read_position(&end).map_or(Outcome::Unknown, |end| end.outcome()))
    }

    pub fn pgn(&self) -> String {
        let Some(mut game) = Game::from_steps(&self.steps, self.result()) else { return String::new() };
        self.heading.tags.iter().for_each(|(name, value)| game.tags.set(name, value));
        game.to_pgn()
    }
}

fn end_of(steps: &[Step]) -> String {
    main_line(steps).last().or(steps.first()).map(|step| step.fen.clone()).unwrap_or_default()
}

fn draft_key(name: &str) -> String {
    format!("analysis {name}")
}

fn last_own_board_key() -> String {
    format!("draft {} analysis", crate::client::viewer_id().unwrap_or_default())
}

fn place_key(name: &str) -> String {
    format!("analysis-place {name}")
}

#[derive(Clone, Copy)]
pub struct Workspace {
    pub cursor: Cursor,
    pub heading: RwSignal<Heading>,
    end: RwSignal<String>,
    /// The moves that the last load replaced, and the step that was shown.
    replaced: RwSignal<Option<(Draft, usize)>>,
}

impl Workspace {
    /// Shows `first` at the step `at`, unless the tab has a draft under `name`.
    pub fn open(name: &str, first: Draft, at: usize) -> Workspace {
        let cursor = Cursor::new(first.steps.to_vec(), at);
        let workspace = Workspace {
            cursor,
            heading: RwSignal::new(first.heading),
            end: RwSignal::new(first.end),
            replaced: RwSignal::new(None),
        };
        let name = StoredValue::new(name.to_owned());
        Effect::new(move || {
            if let Some(draft) = Draft::saved(&name.get_value()) {
                let place =
                    browser::recall_in_tab(&place_key(&name.get_value())).and_then(|place| place.parse::<usize>().ok());
                let place = place.filter(|&place| place < draft.steps.len()).unwrap_or(0);
                workspace.replace(draft);
                cursor.at.set(place);
            }
            let handed_over = browser::recall_in_tab(HANDED_OVER_KEY).filter(|_| name.get_value() == OWN_BOARD);
            if let Some(draft) = handed_over.and_then(|json| serde_json::from_str::<Draft>(&json).ok()) {
                browser::remember_in_tab(HANDED_OVER_KEY, "");
                draft.save(OWN_BOARD);
                browser::remember_in_tab(&place_key(OWN_BOARD), "0");
                workspace.load(draft);
            }
        });
        Effect::watch(move || workspace.draft(), move |draft, _, _| draft.save(&name.get_value()), false);
        let save_place = move |at: usize| browser::remember_in_tab(&place_key(&name.get_value()), &at.to_string());
        Effect::watch(move || cursor.at.get(), move |&at, _, _| save_place(at), false);
        workspace
    }

    pub fn draft(self) -> Draft {
        Draft { heading: self.heading.get(), end: self.end.get(), steps: self.cursor.steps.get() }
    }

    pub fn result(self) -> Outcome {
        self.draft().result()
    }

    /// Replaces what is on the board, in a way that can be undone.
    pub fn load(self, draft: Draft) {
        let before = untrack(|| (self.draft(), self.cursor.at.get()));
        if before.0.steps.len() > 1 {
            self.replaced.set(Some(before));
        }
        self.replace(draft);
    }

    pub fn can_undo_load(self) -> bool {
        self.replaced.read().is_some()
    }

    /// What has been played since is kept in its turn.
    pub fn undo_load(self) {
        let replaced = self.replaced.write().take();
        if let Some((draft, at)) = replaced {
            self.load(draft);
            self.cursor.at.set(at);
        }
    }

    fn replace(self, draft: Draft) {
        self.cursor.at.set(0);
        self.cursor.steps.set(draft.steps);
        self.heading.set(draft.heading);
        self.end.set(draft.end);
    }

    /// `change` is given the current step, and returns the one to show.
    pub fn edit(self, change: impl FnOnce(&mut Tree, usize) -> usize) {
        let before = self.cursor.steps.get_untracked();
        let mut tree = Tree::new(&before);
        let at = change(&mut tree, self.cursor.at.get_untracked());
        let (after, at) = tree.lay_out(at);
        if after[..] != before[..] {
            self.cursor.steps.set(after.into());
        }
        self.cursor.at.set(at);
    }

    pub fn play(self, moves: &[UciMove]) {
        self.edit(|tree, at| tree.play(at, moves));
    }
}

#[cfg(test)]
mod tests {
    use kempelen_archive::Reader;

    use super::*;

    fn steps(pgn: &str) -> Vec<Step> {
        Reader::new(pgn.as_bytes()).next().unwrap().unwrap().steps()
    }

    #[test]
    fn the_result_follows_the_main_line() {
        let heading = Heading { tags: vec![("White".to_owned(), "Vera".to_owned())], result: "1-0".to_owned() };
        let game = Draft::of_game(heading, steps("1. f3 e5 *"));
        for (edited, ending) in [
            ("1. f3 e5 (1... a6) *", "(1... a6) 1-0"),
            ("1. f3 e5 2. g4 *", "2. g4 *"),
            ("1. f3 e5 2. g4 Qh4# *", "Qh4# 0-1"),
        ] {
            let pgn = Draft { steps: steps(edited).into(), ..game.clone() }.pgn();
            assert!(pgn.contains("[White \"Vera\"]") && pgn.trim_end().ends_with(ending), "{pgn}");
        }
    }
}
