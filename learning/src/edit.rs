//! One change to a chapter's moves. The server and every page apply the same edits in the same order.
//!
//! An edit names its move by a path and says only what the person did, so it still fits after other people's.

use std::ops::RangeInclusive;

use kempelen_archive::tree::{Path, Tree};
use kempelen_archive::view::Step;
use serde::{Deserialize, Serialize};

use crate::Nonce;
use crate::merge::merge;
use crate::notes::{Mark, Notes};

/// A move has one judgement at most, and so has a position.
const GLYPH_GROUPS: [RangeInclusive<u8>; 2] = [1..=6, 10..=21];
/// The glyph by which Scid and others ask for a diagram.
pub const DIAGRAM: u8 = 201;

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Edit {
    pub nonce: Nonce,
    pub path: Path,
    pub change: Change,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Change {
    Add,
    Delete,
    Promote,
    MakeMainLine,
    /// `seen` is what the person changed into `typed`. Neither has the comment's commands.
    Comment {
        seen: String,
        typed: String,
    },
    Glyph {
        glyph: u8,
        is_on: bool,
    },
    Mark {
        mark: Mark,
        is_on: bool,
    },
}

impl Edit {
    /// `None` if the path is not legal. Work on a line that someone has just deleted brings its moves back.
    pub fn apply(&self, tree: &mut Tree) -> Option<()> {
        let at =
            if self.change == Change::Delete { tree.find(&self.path).unwrap_or(0) } else { tree.walk(&self.path)? };
        match self.change {
            Change::Add => {}
            Change::Delete => _ = tree.delete(at),
            Change::Promote => _ = tree.promote(at),
            Change::MakeMainLine => tree.make_main_line(at),
            // PGN has no way to write a closing brace in a comment.
            Change::Comment { ref seen, ref typed } => edit_notes(tree.step_mut(at), |notes| {
                let [seen, typed] = [seen, typed].map(|text| text.replace('}', ")").replace(char::is_control, " "));
                notes.words = merge(&seen, &notes.words, &typed);
            }),
            Change::Glyph { .. } if at == 0 => {}
            Change::Glyph { glyph, is_on } => {
                let is_rival =
                    |other: &u8| is_on && GLYPH_GROUPS.iter().any(|it| it.contains(other) && it.contains(&glyph));
                let glyphs = &mut tree.step_mut(at).glyphs;
                glyphs.retain(|other| *other != glyph && !is_rival(other));
                glyphs.extend(is_on.then_some(glyph));
                glyphs.sort_unstable();
            }
            Change::Mark { mark, is_on } => edit_notes(tree.step_mut(at), |notes| {
                notes.marks.retain(|other| (other.from, other.to) != (mark.from, mark.to));
                notes.marks.extend(is_on.then_some(mark));
            }),
        }
        tree.settle_comments();
        Some(())
    }
}

fn edit_notes(step: &mut Step, edit: impl FnOnce(&mut Notes)) {
    let mut notes = Notes::read(&step.comment);
    edit(&mut notes);
    step.comment = notes.to_string();
}

/// A game's steps as a chapter has them, with the comment before the first move on the start.
pub fn tree_of(steps: &[Step]) -> Tree {
    let mut tree = Tree::new(steps);
    tree.settle_comments();
    tree
}

#[cfg(test)]
mod tests {
    use kempelen_archive::{Game, Reader, read_position};
    use rand::seq::IndexedRandom;
    use rand::{Rng, SeedableRng};
    use shakmaty::{Outcome, Position};

    use super::*;
    use crate::steps_of;

    fn edited(pgn: &str, edits: &[(&str, Change)]) -> Vec<Step> {
        let mut tree = tree_of(&steps_of(pgn));
        for (path, change) in edits.iter().cloned() {
            Edit { nonce: 0, path: path.split_whitespace().map(str::to_owned).collect(), change }
                .apply(&mut tree)
                .unwrap();
        }
        tree.lay_out(0).0
    }

    fn comment(seen: &str, typed: &str) -> Change {
        Change::Comment { seen: seen.to_owned(), typed: typed.to_owned() }
    }

    #[test]
    fn edits_made_at_the_same_time_all_hold() {
        let arrow = Change::Mark { mark: "Gg1f3".to_owned().try_into().unwrap(), is_on: true };
        let edits = [
            ("e4 e5", Change::Delete),
            ("e4 e5 Nf3", comment("", "Develops.")),
            ("e4", comment("Best.", "Best. By test.")),
            ("e4", arrow),
            ("e4", comment("Best.", "Popular. Best.")),
            ("e4 c5", Change::Glyph { glyph: 1, is_on: true }),
            ("e4 d5", Change::Delete),
        ];
        let all = "e4 { [%cal Gg1f3] Popular. Best. By test. } c5 $1 $14 (e5 Nf3 { Develops. })";
        assert_eq!(edited("e4 { Best. } e5 (c5 $2 $14) Nf3 Nc6", &edits), steps_of(all));
    }

    #[test]
    fn a_page_that_applies_the_edits_has_what_the_server_reads_from_its_pgn() {
        let mut random = rand::rngs::StdRng::seed_from_u64(24);
        let mut steps = edited("{ Intro } e4 e5 ({ Or } c5 Nf3) (e5 f4) Nf3 { [%clk 0:01:02.5] }", &[]);
        for round in 0..300 {
            let (mut tree, at) = (Tree::new(&steps), random.random_range(0..steps.len()));
            let (mut path, position) = (tree.path_to(at), read_position(&steps[at].fen).unwrap());
            let change = match random.random_range(0..12) {
                0 => Change::Delete,
                1 => Change::Promote,
                2 => Change::MakeMainLine,
                3 | 4 => comment("", &format!("word{round} {{ é }}\n; more")),
                5 => Change::Glyph { glyph: random.random_range(1..20), is_on: true },
                _ => {
                    path.extend(
                        position.legal_moves().choose(&mut random).map(|&legal| Step::of(&position, legal).san),
                    );
                    Change::Add
                }
            };
            Edit { nonce: round, path, change }.apply(&mut tree).unwrap();
            steps = tree.lay_out(0).0;
            let pgn = Game::from_steps(&steps, Outcome::Unknown).unwrap().to_pgn();
            let stored = Reader::new(pgn.as_bytes()).next().unwrap().unwrap().steps();
            assert_eq!(tree_of(&stored).lay_out(0).0, steps, "{pgn}");
        }
    }
}
