//! Openings drawn by lot, which keep a game that is a proven draw from always going the same way.

use crate::{Color, Game, Move, Position, Square};

/// The American Checker Federation's deck: two moves, and the third moves that may follow them.
const THREE_MOVE_DECK: &[(&str, &str)] = &[
    ("9-13 21-17", "5-9 6-9"),
    ("9-13 22-17", "13x22"),
    ("9-13 22-18", "6-9 10-14 10-15 11-15 11-16 12-16"),
    ("9-13 23-18", "5-9 6-9 10-15 11-15 11-16 12-16"),
    ("9-13 23-19", "5-9 6-9 10-14 10-15 11-16"),
    ("9-13 24-19", "5-9 6-9 10-14 11-15 11-16"),
    ("9-13 24-20", "5-9 6-9 10-14 10-15 11-15 11-16"),
    ("9-14 22-17", "5-9 6-9 11-15 11-16"),
    ("9-14 22-18", "5-9 10-15 11-15 11-16"),
    ("9-14 23-18", "14x23"),
    ("9-14 23-19", "5-9 11-16 14-18"),
    ("9-14 24-19", "5-9 11-15 11-16"),
    ("9-14 24-20", "5-9 10-15 11-15 11-16"),
    ("10-14 22-17", "7-10 9-13 11-15 11-16 14-18"),
    ("10-14 22-18", "6-10 7-10 11-15 11-16 12-16"),
    ("10-14 23-18", "14x23"),
    ("10-14 23-19", "6-10 7-10 11-15 11-16 14-18"),
    ("10-14 24-19", "6-10 7-10 11-16 14-18"),
    ("10-14 24-20", "6-10 7-10 11-15 11-16 14-18"),
    ("10-15 21-17", "6-10 7-10 9-13 11-16 15-18"),
    ("10-15 22-17", "6-10 7-10 9-13 11-16 15-19"),
    ("10-15 22-18", "15x22"),
    ("10-15 23-18", "6-10 7-10 9-14 11-16 12-16"),
    ("10-15 23-19", "6-10 7-10 11-16"),
    ("10-15 24-19", "15x24"),
    ("10-15 24-20", "6-10 7-10 15-19"),
    ("11-15 21-17", "8-11 9-13 9-14 15-19"),
    ("11-15 22-17", "8-11 9-13 15-18 15-19"),
    ("11-15 22-18", "15x22"),
    ("11-15 23-18", "8-11 9-14 10-14 12-16 15-19"),
    ("11-15 23-19", "8-11 9-13 9-14"),
    ("11-15 24-19", "15x24"),
    ("11-15 24-20", "8-11 12-16 15-18"),
    ("11-16 21-17", "7-11 8-11 9-13 9-14 16-20"),
    ("11-16 22-17", "7-11 8-11 9-13 16-20"),
    ("11-16 22-18", "7-11 8-11 16-19 16-20"),
    ("11-16 23-18", "7-11 8-11 9-14 10-14 16-20"),
    ("11-16 23-19", "16x23"),
    ("11-16 24-19", "7-11 8-11 16-20"),
    ("11-16 24-20", "7-11 16-19"),
    ("12-16 21-17", "9-13 9-14 16-19 16-20"),
    ("12-16 22-17", "16-19 16-20"),
    ("12-16 22-18", "16-19 16-20"),
    ("12-16 23-18", "16-19 16-20"),
    ("12-16 24-19", "16-20"),
    ("12-16 24-20", "8-12 10-15"),
];

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Ballot {
    pub start: Position,
    pub moves: Vec<Move>,
}

impl Ballot {
    /// Where the players take over.
    pub fn position(&self) -> Position {
        self.moves.iter().fold(self.start, |position, &mv| position.play(mv))
    }
}

/// The 156 openings of tournament play.
pub fn three_move() -> Vec<Ballot> {
    let ballot = |first_two: &str, third: &str| {
        let mut game = Game::new(Position::START);
        let moves = first_two.split(' ').chain([third]).map(|text| {
            let mv = game.position().parse_move(text).expect("the deck's moves are legal");
            game.play(mv);
            mv
        });
        Ballot { start: Position::START, moves: moves.collect() }
    };
    let ballots = THREE_MOVE_DECK.iter().map(|(first_two, thirds)| thirds.split(' ').map(|it| ballot(first_two, it)));
    ballots.flatten().collect()
}

/// All 2,500, of which about a tenth are lost for one side. Each side gives up a man from its two front rows, and
/// makes one move that leaves its back row whole.
pub fn eleven_man() -> Vec<Ballot> {
    let [black, white] = [Color::Black, Color::White].map(|color| Position::START.pieces(color));
    let without = |index: usize| Square::from_index(index).alone();
    let mut seen = std::collections::HashSet::new();
    let mut ballots = Vec::new();
    for (ours, theirs) in (4..12).flat_map(|ours| (20..28).map(move |theirs| (ours, theirs))) {
        let start =
            Position::new(Color::Black, black ^ without(ours), white ^ without(theirs), Position::START.kings());
        for first in moves_ahead_of_the_back_row(start) {
            let replies = moves_ahead_of_the_back_row(start.play(first));
            ballots.extend(replies.map(|reply| Ballot { start, moves: vec![first, reply] }));
        }
    }
    ballots.retain(|ballot| seen.insert(ballot.position()));
    ballots
}

fn moves_ahead_of_the_back_row(position: Position) -> impl Iterator<Item = Move> {
    let back_row = (!position.turn()).far_row();
    position.legal_moves().into_iter().filter(move |mv| !back_row.contains(mv.from()))
}
