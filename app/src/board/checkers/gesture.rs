//! A move as it is entered: a piece, and then each landing or only the last. It knows nothing of a browser.

use kempelen_checkers::{Move, Position, Square, Squares};

const MUST_CAPTURE: &str = "A capture must be made. The pieces that can make one are marked.";
const WHICH_WAY: &str = "There is more than one way there. Choose each landing in turn.";

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Response {
    Nothing,
    Play(Move),
    Hint(&'static str),
}

/// The squares chosen so far.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Gesture(Vec<Square>);

impl Gesture {
    pub fn path(&self) -> &[Square] {
        &self.0
    }

    /// Where the chosen piece is shown.
    pub fn head(&self) -> Option<Square> {
        self.0.last().copied()
    }

    /// The pieces that it has jumped so far.
    pub fn jumped(&self) -> Squares {
        let between = |ends: &[Square]| {
            Square::at(ends[0].row().midpoint(ends[1].row()), ends[0].column().midpoint(ends[1].column()))
        };
        self.0.windows(2).filter_map(between).collect()
    }

    fn candidates(&self, moves: &[Move]) -> Vec<Move> {
        moves.iter().copied().filter(|mv| !self.0.is_empty() && mv.path().starts_with(&self.0)).collect()
    }

    /// The next landings, and the last.
    pub fn targets(&self, moves: &[Move]) -> Squares {
        self.candidates(moves).iter().flat_map(|mv| [mv.path()[self.0.len()], mv.to()]).collect()
    }

    pub fn tap(&mut self, square: Square, position: &Position, moves: &[Move]) -> Response {
        let candidates = self.candidates(moves);
        let ending_there: Vec<Move> =
            candidates.iter().copied().filter(|mv| mv.to() == square && self.head() != Some(square)).collect();
        if let Some(&mv) = candidates.iter().find(|mv| mv.path()[self.0.len()] == square) {
            self.0.push(square);
            return if mv.path() == self.0 { self.finish(mv) } else { Response::Nothing };
        }
        if let Some(&mv) = ending_there.first() {
            let is_clear = ending_there.iter().all(|other| other.captured() == mv.captured());
            return if is_clear { self.finish(mv) } else { Response::Hint(WHICH_WAY) };
        }
        let had_chosen = std::mem::take(&mut self.0);
        if moves.iter().any(|mv| mv.from() == square) {
            self.0.extend((had_chosen != [square]).then_some(square));
            return Response::Nothing;
        }
        let meant_to_move = position.ours().contains(square) || had_chosen.len() == 1;
        if meant_to_move && moves.iter().any(|mv| mv.is_capture()) {
            Response::Hint(MUST_CAPTURE)
        } else {
            Response::Nothing
        }
    }

    fn finish(&mut self, mv: Move) -> Response {
        self.0.clear();
        Response::Play(mv)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn taps(fen: &str, numbers: &[u32]) -> String {
        let (position, mut gesture) = (Position::from_fen(fen).unwrap(), Gesture::default());
        let tap = |&number: &u32| gesture.tap(Square::from_number(number).unwrap(), &position, &position.legal_moves());
        match numbers.iter().map(tap).fold(Response::Nothing, |_, last| last) {
            Response::Play(mv) => mv.to_string(),
            Response::Hint(words) => words.to_owned(),
            Response::Nothing => String::new(),
        }
    }

    #[test]
    fn a_jump_is_taken_step_by_step_or_by_its_end() {
        for (fen, numbers, outcome) in [
            ("B:W21-32:B1-12", &[9, 11, 15][..], "11-15"),
            ("B:W21-32:B1-12", &[11, 11, 15], ""),
            ("B:W6,14:B2,4", &[2, 9], ""),
            ("B:W6,14:B2,4", &[2, 9, 18], "2x9x18"),
            ("B:W6,14:B2,4", &[2, 18], "2x9x18"),
            ("B:W6,14:B2,4", &[4], MUST_CAPTURE),
            ("B:W6,14:B2,4", &[2, 7], MUST_CAPTURE),
            ("B:W6,7,14,15:B2", &[2, 18], WHICH_WAY),
            ("B:W6,7,14,15:B2", &[2, 18, 11, 18], "2x11x18"),
            ("B:W6,7,14,15:BK2", &[2, 9, 2], "2x9x18x11x2"),
        ] {
            assert_eq!(taps(fen, numbers), outcome, "{numbers:?}");
        }
    }
}
