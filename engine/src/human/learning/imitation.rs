//! Lessons from people's games.

use super::Lesson;
use crate::board::{Color, Game, Move, Position};
use crate::human::{Mover, Speed};
use crate::random::Random;

/// One result for each game is too little for the critic, which would learn the games by heart. Most of its target is
/// the material that the mover has over the next moves, each counting `FADING` times as much as the one before.
const RESULT_SHARE: f32 = 0.35;
const FADING: f32 = 0.9;
/// The lead in centipawns that counts as three quarters of a win.
const TELLING_LEAD: f32 = 450.0;
/// The network also meets positions with no history, and games with no known clock.
const NO_HISTORY_PERCENT: u32 = 3;
const NO_SPEED_PERCENT: u32 = 25;

pub struct HumanGame {
    pub start: Position,
    pub moves: Vec<Move>,
    /// White's and Black's. A side with none is not learnt from.
    pub ratings: [Option<u16>; 2],
    pub speed: Option<Speed>,
    /// For White: 1, 0 or -1.
    pub result: Option<f32>,
}

impl HumanGame {
    pub fn turn_at(&self, ply: usize) -> Color {
        if ply.is_multiple_of(2) { self.start.turn() } else { !self.start.turn() }
    }

    /// None for a side that is not learnt from.
    pub fn lesson(&self, ply: usize) -> Option<Lesson> {
        let turn = self.turn_at(ply);
        let mover = Mover { rating: self.ratings[turn.index()]?, speed: self.speed };
        let mut game = Game::new(self.start.clone());
        self.moves[..ply].iter().for_each(|&mv| game.play(mv));

        let mut position = game.position().clone();
        let (mut lead, mut outlook, mut weight) = (position.material(turn) - position.material(!turn), 0.0, 1.0);
        for &mv in self.moves[ply..].iter().take(24) {
            lead += if position.turn() == turn { position.immediate_gain(mv) } else { -position.immediate_gain(mv) };
            position = position.play(mv);
            outlook += weight * (1.0 - FADING) * lead as f32;
            weight *= FADING;
        }
        let outlook = ((outlook + weight * lead as f32) / TELLING_LEAD).tanh();
        let result = self.result.map_or(outlook, |result| if turn == Color::White { result } else { -result });
        let value = outlook + RESULT_SHARE * (result - outlook);
        Some(Lesson { game, mover, policy: vec![(self.moves[ply], 1.0)], value })
    }
}

/// The positions of some games, in the order in which they are taught.
pub struct Course<'a> {
    games: &'a [HumanGame],
    /// A game's number and a ply.
    order: Vec<(u32, u32)>,
    seed: u64,
}

impl<'a> Course<'a> {
    /// `weight` says how many times a position comes up in each epoch, on average.
    pub fn new(
        games: &'a [HumanGame],
        epochs: f32,
        seed: u64,
        weight: impl Fn(&HumanGame, usize) -> f32,
    ) -> Course<'a> {
        let (mut random, mut order) = (Random::new(seed), Vec::new());
        for epoch in 0..epochs.ceil() as u32 {
            let (first, share) = (order.len(), (epochs - epoch as f32).min(1.0));
            for (game, number) in games.iter().zip(0..) {
                for ply in (0..game.moves.len()).filter(|&ply| game.ratings[game.turn_at(ply).index()].is_some()) {
                    let times = (weight(game, ply) * share + random.fraction()) as usize;
                    order.extend(std::iter::repeat_n((number, ply as u32), times));
                }
            }
            random.shuffle(&mut order[first..]);
        }
        Course { games, order, seed }
    }

    pub fn len(&self) -> usize {
        self.order.len()
    }

    pub fn is_empty(&self) -> bool {
        self.order.is_empty()
    }

    pub fn batch(&self, number: usize, size: usize) -> impl Iterator<Item = Lesson> {
        let mut random = Random::new(Random::new(self.seed).next() ^ number as u64);
        self.order.iter().skip(number * size).take(size).filter_map(move |&(game, ply)| {
            let mut lesson = self.games[game as usize].lesson(ply as usize)?;
            if random.below(100) < NO_HISTORY_PERCENT {
                lesson.game = Game::new(lesson.game.position().clone());
            }
            if random.below(100) < NO_SPEED_PERCENT {
                lesson.mover.speed.take_if(|speed| *speed != Speed::Bullet);
            }
            Some(lesson)
        })
    }
}
