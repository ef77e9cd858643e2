//! A watcher at a rendered table that is drawn by chance, in simulated time.

use std::time::Duration;

use anyhow::Result;
use kempelen_sight::{Expected, Sighting, Watcher};
use kempelen_studio::{Hand, Light, Rig, Studio, middle};
use rand::{Rng, SeedableRng, rngs::SmallRng, seq::IteratorRandom};
use shakmaty::{Board, Chess, Move, Position};

use crate::{Arguments, games::Game, timing::Timings};

/// Simulated time between pictures. Fewer than a camera gives, since those between would show the same.
const INTERVAL: Duration = Duration::from_millis(800);
/// Pictures to wait for an answer: longer than any wait for a move or a mismatch.
const PATIENCE: usize = 10;
/// Chances, with each move, that the room's light changes, that the lamp moves, that another piece is nudged, and that
/// the hand first rests with the piece over another square that it could go to.
const NEW_LIGHT: f64 = 0.15;
const NEW_LAMP: f64 = 0.02;
const NUDGE: f64 = 0.1;
const HESITATION: f64 = 0.05;

#[derive(Default)]
pub struct Tally {
    timings: Timings,
    /// Tables on which the board was not found or learnt by itself, and times that the operator had to step in later.
    set_up_by_hand: usize,
    repairs: usize,
}

pub struct Table<'a> {
    pub studio: Studio,
    watcher: Watcher,
    pub rig: Rig,
    seed: u64,
    pub rng: SmallRng,
    now: Duration,
    tally: &'a mut Tally,
    arguments: &'a Arguments,
}

impl<'a> Table<'a> {
    pub fn new(game: &Game, tally: &'a mut Tally, arguments: &'a Arguments) -> Result<Self> {
        let mut rng = SmallRng::seed_from_u64(game.seed);
        let rig = Rig::random(&mut rng);
        let mut studio = Studio::new(rig, &Board::new(), game.seed);
        studio.light = Light::random(&mut rng);
        let mut table = Self {
            studio,
            watcher: Watcher::new(None),
            rig,
            seed: game.seed,
            rng,
            now: Duration::ZERO,
            tally,
            arguments,
        };
        let sighting = table.answer();
        if sighting != Sighting::Matches {
            table.note("set-up", &sighting)?;
            table.tally.set_up_by_hand += 1;
            table.watcher.set_corners(Some(table.studio.corners()));
            table.watcher.trust_expected();
            table.answer();
        }
        Ok(table)
    }

    fn see(&mut self) -> Sighting {
        self.now += INTERVAL;
        let picture = self.studio.picture();
        self.tally.timings.time(|| self.watcher.see(picture, self.now))
    }

    pub fn answer(&mut self) -> Sighting {
        let is_waiting =
            |sighting: &Sighting| matches!(sighting, Sighting::Busy | Sighting::NoBoard | Sighting::Unlearnt);
        (1..PATIENCE).map(|_| self.see()).find(|sighting| !is_waiting(sighting)).unwrap_or_else(|| self.see())
    }

    pub fn expect(&mut self, position: &Chess, may_move: bool) {
        self.watcher.expect(Expected { position: position.clone(), before: None, may_move });
    }

    /// Gives the answer to a board that is in order. If that is not a match, the operator vouches for it.
    pub fn resume(&mut self) -> Sighting {
        let sighting = self.answer();
        if sighting != Sighting::Matches {
            self.tally.repairs += 1;
            self.watcher.trust_expected();
            self.answer();
        }
        sighting
    }

    pub fn disturb(&mut self, board: &Board) {
        if self.rng.random_bool(NEW_LIGHT) {
            self.studio.light = Light::random(&mut self.rng);
        }
        if self.rng.random_bool(NEW_LAMP) {
            self.studio.move_lamp();
        }
        if let Some(square) = board.occupied().into_iter().choose(&mut self.rng).filter(|_| self.rng.random_bool(NUDGE))
        {
            self.studio.carry(square, square);
        }
    }

    pub fn note(&mut self, what: &str, sighting: &Sighting) -> Result<()> {
        let name = format!("{}-{}", self.seed, self.now.as_secs());
        if self.arguments.tuning {
            let seen = match sighting {
                Sighting::Mismatch { wrong, .. } => format!("Mismatch {:?}", wrong.into_iter().collect::<Vec<_>>()),
                Sighting::Unsure(moves) => {
                    format!("Unsure {:?}", moves.iter().map(Move::to_string).collect::<Vec<_>>())
                }
                other => format!("{other:?}"),
            };
            println!("  {name} ({}, {:.0} degrees), {what}: {seen}", self.rig.set.name, self.rig.tilt.to_degrees());
        }
        if let Some(folder) = &self.arguments.failures {
            self.studio.picture().save(folder.join(format!("{name}.png")))?;
        }
        Ok(())
    }

    /// The first thing that the watcher makes of a move by hand.
    pub fn read(&mut self, position: &Chess, m: Move, after: &Board) -> Sighting {
        let side = position.turn();
        let other = position.legal_moves().into_iter().filter(|other| other.from() == m.from()).choose(&mut self.rng);
        if let (Some(other), Some(from), true) = (other, m.from(), self.rng.random_bool(HESITATION)) {
            self.studio.hand = Some(Hand { over: middle(other.to()), side, holds: self.studio.take(from) });
            if let Some(early) = (0..3).map(|_| self.see()).find(|sighting| *sighting != Sighting::Busy) {
                self.studio.arrange(after);
                return early;
            }
        }
        self.studio.arrange(after);
        self.studio.hand = Some(Hand { over: middle(m.to()), side, holds: None });
        self.see();
        self.studio.hand = None;
        self.disturb(after);
        self.answer()
    }
}

impl Tally {
    pub fn print(&mut self) {
        println!("  tables set up by hand: {}; later repairs by hand: {}", self.set_up_by_hand, self.repairs);
        println!("  processor time a picture: {}", self.timings.summary());
    }
}
