//! What is known of one position, and which search of it comes next.

use kempelen_analysis::cache::{Cached, Trust};
use kempelen_analysis::{Effort, Evaluation};

/// The first depths pass in an instant, and would only make the arrows flicker.
const FIRST_DEPTH_SHOWN: u32 = 6;
/// Each further search has this many times the nodes, as the stages have.
const DEEPENING: u32 = 4;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Origin {
    Browser,
    Store(Trust),
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Reading {
    pub evaluation: Evaluation,
    pub origin: Origin,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Note {
    pub reading: Option<Reading>,
    lines: u8,
    /// The searches still to make, the shortest first.
    agenda: Vec<Effort>,
    /// Of the longest search that has ended, here or elsewhere.
    nodes_per_line: u32,
}

impl Note {
    /// Plans those of the first `stages` searches that the cache's result does not make needless.
    pub fn new(lines: u8, stages: usize, stored: Option<Cached>) -> Note {
        let agenda = Effort::stages(lines).take(stages).collect();
        let mut note = Note { reading: None, lines, agenda, nodes_per_line: 0 };
        if let Some(Cached { effort, mut evaluation, trust }) = stored {
            evaluation.lines.truncate(lines.into());
            note.finish(effort, Reading { evaluation, origin: Origin::Store(trust) });
        }
        note
    }

    pub fn next_search(&self) -> Option<Effort> {
        self.agenda.first().copied()
    }

    /// Every search starts from the first depth, so what is shown stays until the new one has passed it.
    pub fn progress(&mut self, evaluation: Evaluation) {
        if evaluation.depth >= self.reading.as_ref().map_or(FIRST_DEPTH_SHOWN, |shown| shown.evaluation.depth + 1) {
            self.reading = Some(Reading { evaluation, origin: Origin::Browser });
        }
    }

    pub fn finish(&mut self, effort: Effort, reading: Reading) {
        self.agenda.retain(|&planned| !effort.covers(planned));
        self.nodes_per_line = effort.nodes_per_line();
        self.reading = Some(reading);
    }

    /// A search beyond the planned ones, once they are done.
    pub fn deeper(&self) -> Option<Effort> {
        let nodes = self.nodes_per_line.checked_mul(DEEPENING * u32::from(self.lines))?;
        self.agenda.is_empty().then_some(Effort { nodes, lines: self.lines })
    }

    pub fn go_deeper(&mut self) {
        self.agenda.extend(self.deeper());
    }
}

#[cfg(test)]
mod tests {
    use kempelen_analysis::{Score, Variation};

    use super::*;

    fn evaluation(depth: u32, lines: usize) -> Evaluation {
        Evaluation { depth, lines: vec![Variation { score: Score::Centipawns(0), moves: Vec::new() }; lines] }
    }

    fn stage(lines: u8, index: usize) -> Effort {
        Effort::stages(lines).nth(index).unwrap()
    }

    #[test]
    fn a_stored_result_stands_until_a_longer_search_passes_its_depth() {
        let stored = Cached { effort: stage(5, 1), evaluation: evaluation(14, 5), trust: Trust::Sampled };
        let mut note = Note::new(2, 3, Some(stored));
        assert_eq!(note.next_search(), Some(stage(2, 2)));
        note.progress(evaluation(14, 2));
        let expected = Reading { evaluation: evaluation(14, 2), origin: Origin::Store(Trust::Sampled) };
        assert_eq!(note.reading, Some(expected));
        note.progress(evaluation(15, 2));
        assert_eq!(note.reading.unwrap().origin, Origin::Browser);
    }

    #[test]
    fn deeper_searches_follow_the_stages_until_their_nodes_cannot_be_counted() {
        let mut note = Note::new(3, 2, None);
        assert_eq!(note.deeper(), None);
        let mut searched = Vec::new();
        while let Some(effort) = note.next_search() {
            searched.push(effort);
            note.finish(effort, Reading { evaluation: evaluation(10, 3), origin: Origin::Browser });
            note.go_deeper();
        }
        assert_eq!(searched[..2], [stage(3, 0), stage(3, 1)]);
        assert!(searched[1..].windows(2).all(|pair| pair[1].nodes == pair[0].nodes * DEEPENING));
        assert!(searched.last().unwrap().nodes > u32::MAX / DEEPENING);
    }
}
