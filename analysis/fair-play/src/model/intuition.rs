//! What people are likely to play, by the network that plays like them.

use kempelen_engine::board::{Game, Notation, Position};
use kempelen_engine::human::{Evaluator, Mover, Network};
use shakmaty::EnPassantMode;
use shakmaty::fen::Fen;
use shakmaty::uci::UciMove;

use crate::{Scoresheet, Turn};

/// Everyone is set beside the same strong club player, so a move's score does not hang on a rating that may be wrong.
const MOVER: Mover = Mover::rated(2100);
/// Below this, the network's probabilities say little.
const LEAST_CHANCE: f64 = 0.001;

/// The probability of each legal move in a position.
pub struct Intuition(Vec<(UciMove, f64)>);

impl Intuition {
    /// One for each of these turns, which are some of the sheet's and in its order.
    pub fn of_turns<'a>(sheet: &Scoresheet, turns: impl Iterator<Item = &'a Turn>) -> Vec<Intuition> {
        let Ok(start) = Position::from_fen(&Fen::from_position(&sheet.start, EnPassantMode::Legal).to_string()) else {
            return turns.map(|_| Intuition(Vec::new())).collect();
        };
        let (mut game, mut evaluator, mut plies) = (Game::new(start), Evaluator::new(Network::imitation()), 0);
        let mut intuitions = Vec::new();
        for turn in turns {
            for &played in &sheet.moves[plies..turn.ply.0] {
                game.play_uci(&UciMove::from_chess960(played).to_string()).expect("both boards know the same rules");
            }
            plies = turn.ply.0;
            let policy = evaluator.judge(&game, MOVER).policy.into_iter().map(|(mv, chance)| {
                (mv.to_uci(Notation::Chess960).parse().expect("the engine writes valid UCI"), f64::from(chance))
            });
            intuitions.push(Intuition(policy.collect()));
        }
        intuitions
    }

    pub fn chance(&self, uci: UciMove) -> f64 {
        self.0.iter().find(|(legal, _)| *legal == uci).map_or(0.0, |&(_, chance)| chance).max(LEAST_CHANCE)
    }

    /// That of the likeliest move.
    pub fn top_chance(&self) -> f64 {
        self.0.iter().map(|&(_, chance)| chance).fold(LEAST_CHANCE, f64::max)
    }

    /// In nats: 0 for an obvious move, and about 2.5 for a quiet position.
    pub fn entropy(&self) -> f64 {
        self.0.iter().map(|&(_, chance)| -chance * chance.max(LEAST_CHANCE).ln()).sum()
    }
}
