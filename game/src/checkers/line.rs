use std::fmt;
use std::str::FromStr;

use kempelen_checkers::{Game, Move, Position, Square};
use serde::{Deserialize, Serialize};

use crate::ending::MOST_MOVES;
use crate::{Ending, Ply, Reason, Side};

/// The start, and a landing after each of nine jumps.
const LONGEST_ROUTE: usize = 10;

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct CheckersStart {
    pub position: Position,
    /// The moves that were drawn by lot to reach it, such as `9-13 21-17 5-9`.
    pub ballot: Option<String>,
}

/// A move as it is sent and stored: its squares' numbers, which mean nothing until a position has checked them.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Route {
    /// Zeros fill the end.
    numbers: [u8; LONGEST_ROUTE],
    is_capture: bool,
}

impl Route {
    pub fn squares(self) -> impl Iterator<Item = Square> {
        self.numbers.into_iter().map_while(|number| Square::from_number(number.into()))
    }
}

impl From<Move> for Route {
    fn from(mv: Move) -> Route {
        let mut numbers = [0; LONGEST_ROUTE];
        numbers.iter_mut().zip(mv.path()).for_each(|(number, square)| *number = square.number());
        Route { numbers, is_capture: mv.is_capture() }
    }
}

impl FromStr for Route {
    type Err = ();

    fn from_str(text: &str) -> Result<Route, ()> {
        let mut numbers = [0; LONGEST_ROUTE];
        for (index, number) in text.split(['-', 'x']).enumerate() {
            *numbers.get_mut(index).ok_or(())? = number.parse().ok().and_then(Square::from_number).ok_or(())?.number();
        }
        if numbers[1] == 0 { Err(()) } else { Ok(Route { numbers, is_capture: text.contains('x') }) }
    }
}

impl fmt::Display for Route {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let numbers: Vec<String> = self.squares().map(|square| square.to_string()).collect();
        f.write_str(&numbers.join(if self.is_capture { "x" } else { "-" }))
    }
}

/// Legal moves from a start, with the position after each.
#[derive(Clone, Debug, PartialEq)]
pub struct CheckersLine {
    moves: Vec<Move>,
    /// Always one longer than `moves`.
    positions: Vec<Position>,
    /// The plies of a ballot, which the moves' numbers count too.
    plies_before: usize,
}

impl CheckersLine {
    pub fn new(start: &CheckersStart) -> CheckersLine {
        let ballot = start.ballot.as_ref().map(|moves| moves.split(' ').count());
        let plies_before = ballot.unwrap_or(start.position.turn() as usize);
        CheckersLine { moves: Vec::new(), positions: vec![start.position], plies_before }
    }

    pub fn ply(&self) -> Ply {
        Ply(self.moves.len())
    }

    pub fn moves(&self) -> &[Move] {
        &self.moves
    }

    /// The position after `ply` moves, or the latest if there are fewer.
    pub fn position_at(&self, ply: Ply) -> Position {
        self.positions[ply.min(self.ply()).0]
    }

    pub fn position(&self) -> Position {
        self.position_at(self.ply())
    }

    /// The move that led to the position at `ply`.
    pub fn move_into(&self, ply: Ply) -> Option<Move> {
        self.moves.get(ply.0.checked_sub(1)?).copied()
    }

    pub fn number_at(&self, ply: Ply) -> u32 {
        ((self.plies_before + ply.0) / 2 + 1) as u32
    }

    /// The move must be legal in the latest position.
    pub fn push(&mut self, legal: Move) {
        self.positions.push(self.position().play(legal));
        self.moves.push(legal);
    }

    pub fn truncate(&mut self, ply: Ply) {
        self.moves.truncate(ply.0);
        self.positions.truncate(self.moves.len() + 1);
    }

    pub fn game(&self) -> Game {
        let mut game = Game::new(self.positions[0]);
        self.moves.iter().for_each(|&mv| game.play(mv));
        game
    }

    /// The ending that the moves alone bring about.
    pub fn ending(&self) -> Option<Ending> {
        ending_of(&self.game()).or((self.moves.len() >= 2 * MOST_MOVES).then_some(Ending::draw(Reason::MoveLimit)))
    }
}

pub fn ending_of(game: &Game) -> Option<Ending> {
    Some(match game.ending()? {
        kempelen_checkers::Ending::NoMove => Ending::win(!Side::from(game.position().turn()), Reason::NoMove),
        kempelen_checkers::Ending::Repetition => Ending::draw(Reason::Repetition),
        kempelen_checkers::Ending::FortyMoves => Ending::draw(Reason::FortyMoves),
    })
}
