//! A watcher at a rendered board, in simulated time.

use std::time::Duration;

use kempelen_sight::{Expected, Sighting, Watcher};
use kempelen_studio::{Rig, Studio};
use shakmaty::{Bitboard, CastlingMode, Chess, Move, Position, Square, fen::Fen, san::San};

const INTERVAL: Duration = Duration::from_millis(400);

pub fn position(fen: &str) -> Chess {
    fen.parse::<Fen>().expect("a FEN").into_position(CastlingMode::Chess960).expect("a legal position")
}

pub fn parse(position: &Chess, san: &str) -> Move {
    san.parse::<San>().expect("a move").to_move(position).expect("a legal move")
}

pub fn wrong_squares(sighting: &Sighting) -> Vec<Square> {
    match sighting {
        Sighting::Mismatch { wrong, .. } => wrong.into_iter().collect(),
        other => panic!("{other:?} is no mismatch"),
    }
}

pub fn mismatch(white: Bitboard, black: Bitboard, wrong: &[Square]) -> Sighting {
    Sighting::Mismatch { white, black, wrong: wrong.iter().copied().collect() }
}

pub struct Table {
    pub studio: Studio,
    pub watcher: Watcher,
    pub position: Chess,
    now: Duration,
}

impl Table {
    /// The start position, learnt.
    pub fn new() -> Self {
        Self::at(Chess::default())
    }

    pub fn at(position: Chess) -> Self {
        let studio = Studio::new(Rig::plain(), position.board(), 7);
        Self::unlearnt(Watcher::new(Some(studio.corners())), studio, position).learnt()
    }

    /// With corners that the watcher has found itself.
    pub fn found(rig: Rig, position: Chess) -> Self {
        Self::unlearnt(Watcher::new(None), Studio::new(rig, position.board(), 7), position).learnt()
    }

    pub fn unlearnt(watcher: Watcher, studio: Studio, position: Chess) -> Self {
        let mut table = Self { studio, watcher, position, now: Duration::ZERO };
        table.expect(true);
        table
    }

    fn learnt(mut self) -> Self {
        self.wait_for(&Sighting::Matches);
        self
    }

    pub fn expect(&mut self, may_move: bool) {
        self.watcher.expect(Expected { position: self.position.clone(), before: None, may_move });
    }

    /// The opponent has moved on the screen, and the person has yet to make that move on the board.
    pub fn opponent_plays(&mut self, san: &str) {
        let before = Some(self.position.board().clone());
        self.position.play_unchecked(self.parse(san));
        self.watcher.expect(Expected { position: self.position.clone(), before, may_move: true });
    }

    pub fn parse(&self, san: &str) -> Move {
        parse(&self.position, san)
    }

    pub fn see(&mut self) -> Sighting {
        self.now += INTERVAL;
        self.watcher.see(self.studio.picture(), self.now)
    }

    /// The first sighting other than `Busy`, and how many seconds it took.
    pub fn timed_answer(&mut self) -> (Sighting, f32) {
        let start = self.now;
        let sighting = (0..50).map(|_| self.see()).find(|sighting| *sighting != Sighting::Busy).expect("an answer");
        (sighting, (self.now - start).as_secs_f32())
    }

    pub fn answer(&mut self) -> Sighting {
        self.timed_answer().0
    }

    #[track_caller]
    pub fn wait_for(&mut self, wanted: &Sighting) {
        let seen: Vec<Sighting> = (0..25).map(|_| self.see()).take_while(|sighting| sighting != wanted).collect();
        assert!(seen.len() < 25, "waited for {wanted:?}, and saw {seen:?}");
        assert!(!seen.iter().any(|sighting| matches!(sighting, Sighting::Move(_))), "read a move in {seen:?}");
    }

    #[track_caller]
    pub fn stays(&mut self, wanted: &Sighting, seconds: f32) {
        for _ in 0..(seconds / INTERVAL.as_secs_f32()) as usize {
            assert_eq!(&self.see(), wanted);
        }
    }

    /// Makes each move, and accepts it once it has been read.
    #[track_caller]
    pub fn play(&mut self, moves: &str) {
        for san in moves.split(' ') {
            let m = self.parse(san);
            self.position.play_unchecked(m);
            self.studio.arrange(self.position.board());
            assert_eq!(self.answer(), Sighting::Move(m), "{san}");
            self.expect(true);
            assert_eq!(self.see(), Sighting::Matches, "after {san}");
        }
    }
}
