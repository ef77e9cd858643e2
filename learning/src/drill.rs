//! Finding one side's moves in a tree: a puzzle, a game to be guessed, or a repertoire.

use kempelen_analysis::after;
use kempelen_archive::read_position;
use kempelen_archive::view::Step;
use shakmaty::{Chess, Color, Move, Position};

#[derive(Clone, Debug)]
pub struct Drill {
    steps: Vec<Step>,
    side: Color,
    /// Otherwise only the main line counts.
    has_variations: bool,
    at: usize,
    /// For each step, whether all that follows it has been drilled.
    is_finished: Vec<bool>,
    pub mistakes: u32,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Phase {
    Asking,
    Replying,
    /// Other lines remain.
    LineOver,
    Over,
}

impl Drill {
    pub fn new(steps: Vec<Step>, side: Color, has_variations: bool) -> Drill {
        let mut drill =
            Drill { is_finished: vec![false; steps.len()], steps, side, has_variations, at: 0, mistakes: 0 };
        drill.go_to(0);
        drill
    }

    pub fn step(&self) -> &Step {
        &self.steps[self.at]
    }

    pub fn position(&self) -> Chess {
        position_at(self.step())
    }

    pub fn last_move(&self) -> Option<Move> {
        self.move_into(self.at)
    }

    pub fn phase(&self) -> Phase {
        match self.choices(self.at).next() {
            None if self.is_finished[0] => Phase::Over,
            None => Phase::LineOver,
            Some(_) if self.position().turn() == self.side => Phase::Asking,
            Some(_) => Phase::Replying,
        }
    }

    pub fn expected(&self) -> Option<Move> {
        self.move_into(self.next()?)
    }

    /// Says whether the move is right, as any mate is.
    pub fn answer(&mut self, legal: Move) -> bool {
        let played = Step { parent: self.at, ..Step::of(&self.position(), legal) };
        let known = self.choices(self.at).find(|&choice| self.steps[choice].san == played.san);
        match known {
            Some(choice) => self.go_to(choice),
            None if after(&self.position(), legal).is_checkmate() => {
                self.steps.push(played);
                self.is_finished.push(false);
                self.go_to(self.steps.len() - 1);
            }
            None => {
                self.mistakes += 1;
                return false;
            }
        }
        true
    }

    /// Plays the opponent's reply, or gives the player's move away.
    pub fn advance(&mut self) {
        self.next().into_iter().for_each(|next| self.go_to(next));
    }

    /// Goes back to the start, from where the opponent steers for a line that is yet to be drilled.
    pub fn begin_next_line(&mut self) {
        self.at = 0;
    }

    fn next(&self) -> Option<usize> {
        self.choices(self.at).min_by_key(|&choice| self.is_finished[choice])
    }

    fn choices(&self, at: usize) -> impl Iterator<Item = usize> {
        let is_choice = move |&other: &usize| {
            self.steps[other].parent == at && (self.has_variations || !self.steps[other].opens_variation)
        };
        (at + 1..self.steps.len()).filter(is_choice)
    }

    fn move_into(&self, at: usize) -> Option<Move> {
        let step = &self.steps[at];
        step.uci.parse::<shakmaty::uci::UciMove>().ok()?.to_move(&position_at(&self.steps[step.parent])).ok()
    }

    /// One move of the player's is enough, while each of the opponent's has to be met.
    fn go_to(&mut self, mut at: usize) {
        self.at = at;
        loop {
            let is_players = at != self.at && position_at(&self.steps[at]).turn() == self.side;
            if !is_players && !self.choices(at).all(|choice| self.is_finished[choice]) {
                return;
            }
            self.is_finished[at] = true;
            if at == 0 {
                return;
            }
            at = self.steps[at].parent;
        }
    }
}

fn position_at(step: &Step) -> Chess {
    read_position(&step.fen).unwrap_or_default()
}

#[cfg(test)]
mod tests {
    use shakmaty::san::SanPlus;

    use super::*;
    use crate::steps_of;

    /// Gives each answer when it is asked for, and returns the last moves of the lines that were drilled.
    fn run(drill: &mut Drill, answers: &str) -> Vec<String> {
        let (mut answers, mut ends) = (answers.split(' '), Vec::new());
        loop {
            match drill.phase() {
                Phase::Asking => {
                    let san = answers.next().unwrap().parse::<SanPlus>().unwrap().san;
                    drill.answer(san.to_move(&drill.position()).unwrap());
                }
                Phase::Replying => drill.advance(),
                phase => {
                    ends.push(drill.step().san.clone());
                    if phase == Phase::Over {
                        return ends;
                    }
                    drill.begin_next_line();
                }
            }
        }
    }

    #[test]
    fn a_repertoire_meets_every_reply_and_takes_any_of_its_own_moves() {
        let mut drill = Drill::new(steps_of("e4 e5 (c5 Nf3 (c3) d6 (e6 d4) Bb5+) Nf3 (f4)"), Color::White, true);
        assert_eq!(run(&mut drill, "e4 f4 d4 e4 Nf3 Bb5+ e4 Nf3 d4"), ["f4", "Bb5+", "d4"]);
        assert_eq!(drill.mistakes, 1);
    }

    #[test]
    fn a_guess_has_to_be_the_main_line_or_a_mate() {
        let steps = steps_of("[FEN \"7k/8/6K1/8/8/8/8/RR6 b - - 0 1\"] Kg8 Ra8# (Ra2)");
        let mut drill = Drill::new(steps, Color::White, false);
        assert_eq!((run(&mut drill, "Ra2 Rb8#"), drill.mistakes), (vec!["Rb8#".to_owned()], 1));
    }
}
