//! The diagrams of a study or a lesson, for printing.

use kempelen_archive::view::Step;
use kempelen_learning::edit::{DIAGRAM, tree_of};
use kempelen_learning::lessons::{Diagram, Worksheet};
use kempelen_learning::notes::Notes;

use super::Studies;
use super::chapters::read_game;
use crate::training::read_ids;
use crate::{Error, Member, Principal};

/// Twenty pages.
const MAX_DIAGRAMS: usize = 120;
const ANSWER_PLIES: usize = 7;

impl Studies {
    /// A chapter gives the positions that are marked as diagrams. If it has none, it gives the position that was set
    /// up, or else its last.
    pub async fn worksheet(&self, principal: &Principal, study: i64) -> Result<Worksheet, Error> {
        let title = self.open(principal, study).await?.name;
        let chapters =
            sqlx::query_as("SELECT name, pgn FROM chapters WHERE study_id = $1 AND is_deleted = 0 ORDER BY place, id");
        let chapters: Vec<(String, String)> = chapters.bind(study).fetch_all(self.db()).await?;
        let draw = move || {
            let mut diagrams = Vec::new();
            for (name, pgn) in chapters {
                let game = read_game(&pgn)?;
                let steps = tree_of(&game.steps()).lay_out(0).0;
                let mut marked: Vec<usize> =
                    (0..steps.len()).filter(|&at| steps[at].glyphs.contains(&DIAGRAM)).collect();
                if marked.is_empty() {
                    marked.extend(if *game.start() == shakmaty::Chess::new() {
                        line_from(&steps, 0).last()
                    } else {
                        Some(0)
                    });
                }
                diagrams.extend(
                    marked.into_iter().take(MAX_DIAGRAMS - diagrams.len()).map(|at| diagram(&name, &steps, at)),
                );
            }
            Ok(Worksheet { title, diagrams })
        };
        self.archive.read(principal.source(), draw).await?
    }

    pub async fn puzzle_worksheet(&self, member: &Member, lesson: i64) -> Result<Worksheet, Error> {
        self.games.require_no_rated_game(&member.into()).await?;
        let (lesson, mut diagrams) = (self.lesson(member, lesson).await?, Vec::new());
        for id in read_ids(&lesson.puzzles)? {
            diagrams
                .extend(self.training.puzzle(&member.into(), id).await?.map(|puzzle| diagram("", &puzzle.steps, 1)));
        }
        Ok(Worksheet { title: lesson.title(), diagrams })
    }
}

fn line_from(steps: &[Step], at: usize) -> impl Iterator<Item = usize> {
    std::iter::successors(steps[at].next, |&at| steps[at].next)
}

fn diagram(name: &str, steps: &[Step], at: usize) -> Diagram {
    let write = |(index, step): (usize, &Step)| match index == 0 || step.number.ends_with('.') {
        true => format!("{} {}", step.number, step.san),
        false => step.san.clone(),
    };
    let answer: Vec<String> =
        line_from(steps, at).take(ANSWER_PLIES).map(|at| &steps[at]).enumerate().map(write).collect();
    let caption = [name.to_owned(), Notes::read(&steps[at].comment).words].into_iter().filter(|part| !part.is_empty());
    Diagram { caption: caption.collect::<Vec<_>>().join(": "), fen: steps[at].fen.clone(), answer: answer.join(" ") }
}
