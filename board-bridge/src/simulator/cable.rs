//! The serial cable, and what can go wrong on it.

use std::{collections::VecDeque, time::Duration};

use rand::{Rng, SeedableRng, rngs::StdRng};

/// Beyond the drivers' one-second wait for a reply, so that delays fall on both sides of it.
const LONGEST_RANDOM_DELAY_MS: u64 = 2500;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Direction {
    ToRobot,
    ToHost,
}

/// What happens to one frame or line.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Mishap {
    Drop,
    Repeat,
    /// Later frames wait behind it, as on a real wire.
    Delay(Duration),
    DamageByte {
        index: usize,
        becomes: u8,
    },
    DropByte {
        index: usize,
    },
    RepeatByte {
        index: usize,
    },
    /// The frame passes, and the robot restarts this much later.
    RebootAfter(Duration),
    /// The frame passes, and the cable is pulled this much later.
    UnplugAfter(Duration),
}

impl Mishap {
    /// Drops, repeats, delays or damages a share `rate` of all frames, a quarter each.
    pub fn at_random(rate: f64, seed: u64) -> impl FnMut(Direction, &[u8]) -> Option<Self> + Send + 'static {
        let mut random = StdRng::seed_from_u64(seed);
        move |_, frame| {
            if frame.is_empty() || random.random::<f64>() >= rate {
                return None;
            }
            let index = random.random_range(0..frame.len());
            Some(match random.random_range(0..16) {
                0..4 => Self::Drop,
                4..8 => Self::Repeat,
                8..12 => Self::Delay(Duration::from_millis(random.random_range(1..LONGEST_RANDOM_DELAY_MS))),
                12 => Self::DropByte { index },
                13 => Self::RepeatByte { index },
                14 => Self::DamageByte { index, becomes: frame[index] ^ (1 << random.random_range(0..8)) },
                _ => Self::DamageByte { index, becomes: frame[index] ^ random.random_range(1..=u8::MAX) },
            })
        }
    }
}

/// One direction of the cable.
pub struct Wire {
    byte_time: Duration,
    in_flight: VecDeque<(Duration, Vec<u8>)>,
}

impl Wire {
    pub fn new(baud: u32) -> Self {
        // A start bit, eight data bits and a stop bit.
        Self { byte_time: Duration::from_secs(10) / baud, in_flight: VecDeque::new() }
    }

    pub fn send(&mut self, now: Duration, mut frame: Vec<u8>, mishap: Option<Mishap>) {
        let mut start = self.in_flight.back().map_or(now, |&(arrival, _)| arrival.max(now));
        match mishap {
            Some(Mishap::Drop) => return,
            Some(Mishap::Repeat) => frame.extend_from_within(..),
            Some(Mishap::Delay(delay)) => start += delay,
            Some(Mishap::DamageByte { index, becomes }) if index < frame.len() => frame[index] = becomes,
            Some(Mishap::DropByte { index }) if index < frame.len() => drop(frame.remove(index)),
            Some(Mishap::RepeatByte { index }) if index < frame.len() => frame.insert(index, frame[index]),
            _ => {}
        }
        self.in_flight.push_back((start + self.byte_time * frame.len() as u32, frame));
    }

    pub fn next_arrival(&self) -> Option<Duration> {
        self.in_flight.front().map(|&(arrival, _)| arrival)
    }

    pub fn arrived(&mut self, now: Duration) -> Option<Vec<u8>> {
        self.in_flight.pop_front_if(|(arrival, _)| *arrival <= now).map(|(_, frame)| frame)
    }

    pub fn clear(&mut self) {
        self.in_flight.clear();
    }
}
