//! The Knightr0's Gambit firmware, as it behaves on the wire.

use std::{collections::VecDeque, f32::consts::TAU, time::Duration};

use super::{
    Firmware,
    gantry::{Gantry, Step},
    world::Millimetres,
};

const TIME_PER_UNIT: Duration = Duration::from_millis(160);
const BOOT_TIME: Duration = Duration::from_millis(700);
/// Backing off an end stop and meeting it again slowly.
const END_STOP_TIME: Duration = Duration::from_millis(1000);
const CIRCLE_RADII: [f32; 3] = [0.5, 0.33, 0.17];
const CIRCLE_SEGMENTS: u32 = 12;
const CIRCLE_SEGMENT_TIME: Duration = Duration::from_millis(100);
const LAST_COORDINATE: i32 = 22;

/// Column and row, in half squares.
type Units = [i32; 2];

#[derive(Default)]
pub struct Knightr0 {
    repaired: bool,
    input: VecDeque<u8>,
    frame: Option<Vec<u8>>,
    /// The opcode and count of the previous frame, valid or not.
    previous: Option<(u8, u8)>,
    valid_count: u8,
    latest_reply: Vec<u8>,
    button_armed: bool,
    button_pressed: bool,
    /// Where the firmware thinks the head will be when its queued steps end.
    believed: Units,
    /// The true place of the firmware's zero, which is wherever the head stood at boot until it is homed.
    zero: Millimetres,
}

fn coordinates(row: u8, column: u8) -> Option<Units> {
    let units = [column, row].map(|letter| i32::from(letter) - i32::from(b'A'));
    units.iter().all(|unit| (0..=LAST_COORDINATE).contains(unit)).then_some(units)
}

impl Knightr0 {
    pub fn new(repaired: bool, gantry: &Gantry) -> Self {
        Self { repaired, zero: gantry.head(), ..Self::default() }
    }

    fn reply(&mut self, gantry: &mut Gantry, status: u8, extra: u8) {
        self.latest_reply = vec![b'~', status, extra, self.valid_count];
        gantry.queue(Step::Say(self.latest_reply.clone()));
    }

    fn execute(&mut self, gantry: &mut Gantry, [opcode, a, b, c, d, count]: [u8; 6]) {
        if self.previous.replace((opcode, count)) == Some((opcode, count)) {
            self.input.clear();
            return;
        }
        let (source, destination) = (coordinates(a, b), coordinates(c, d));
        let valid = match opcode {
            b'0' | b'1' => source.is_some() && destination.is_some(),
            b'2' => source.is_some(),
            b'3' => matches!((a, b), (b'A', b'0'..=b'4') | (b'S' | b'M' | b'E', b'0' | b'1') | (b'R' | b'P', _)),
            _ => return self.reply(gantry, b'3', b'0'),
        };
        if !valid {
            return self.reply(gantry, b'3', b'1');
        }
        self.valid_count = count;
        self.reply(gantry, b'1', opcode);
        let succeeded = match (opcode, source, destination) {
            (b'0' | b'1', Some(source), Some(destination)) => self.drag(gantry, source, destination, opcode == b'1'),
            (b'2', Some(source), _) => self.align(gantry, source),
            _ if a == b'P' => {
                gantry.said.push(self.latest_reply.clone());
                return self.reboot(gantry);
            }
            _ => {
                self.instruct(gantry, a, b);
                true
            }
        };
        if succeeded { self.reply(gantry, b'0', opcode) } else { self.reply(gantry, b'3', b'2') }
    }

    fn instruct(&mut self, gantry: &mut Gantry, letter: u8, argument: u8) {
        match (letter, argument) {
            (b'A', b'4') => (0..2).for_each(|axis| self.calibrate(gantry, axis, 0)),
            (b'A', b'0' | b'1') => self.calibrate(gantry, usize::from(argument - b'0'), 0),
            (b'A', _) => self.calibrate(gantry, usize::from(argument - b'2'), LAST_COORDINATE),
            (b'S', _) => gantry.queue(Step::Magnet(argument == b'1')),
            (b'M', _) => self.button_armed = argument == b'1',
            // The acknowledgement has overwritten the reply that was to be resent.
            (b'R', _) => gantry.queue(Step::Say(self.latest_reply.clone())),
            _ => {}
        }
    }

    fn true_place(&self, gantry: &Gantry, units: [f32; 2]) -> Millimetres {
        [0, 1].map(|axis| self.zero[axis] + units[axis] * gantry.world.square_mm() / 2.0)
    }

    fn calibrate(&mut self, gantry: &mut Gantry, axis: usize, end: i32) {
        let from = self.true_place(gantry, self.believed.map(|unit| unit as f32));
        (self.zero[axis], self.believed[axis]) = (0.0, end);
        let to = self.true_place(gantry, self.believed.map(|unit| unit as f32));
        let units = (to[axis] - from[axis]).abs() * 2.0 / gantry.world.square_mm();
        gantry.queue(Step::Move { to, takes: TIME_PER_UNIT.mul_f32(units) + END_STOP_TIME });
    }

    /// Tells whether the firmware thinks that it arrived.
    ///
    /// The published firmware goes astray on most ways that are not plain, with or without reporting it. Here every
    /// such way does: it ends after its diagonal part, and half of them report success.
    fn go(&mut self, gantry: &mut Gantry, to: Units) -> bool {
        let [dx, dy] = [0, 1].map(|axis| to[axis] - self.believed[axis]);
        let diagonal = dx.abs().min(dy.abs());
        let arrives = self.repaired || diagonal == 0 || dx.abs() == dy.abs();
        let [dx_gone, dy_gone] = if arrives { [dx, dy] } else { [dx.signum() * diagonal, dy.signum() * diagonal] };
        self.believed = [self.believed[0] + dx_gone, self.believed[1] + dy_gone];
        let takes = TIME_PER_UNIT * dx_gone.unsigned_abs().max(dy_gone.unsigned_abs());
        gantry.queue(Step::Move { to: self.true_place(gantry, self.believed.map(|unit| unit as f32)), takes });
        let thinks_so = arrives || dx * dy > 0;
        if thinks_so {
            self.zero = self.true_place(gantry, [0, 1].map(|axis| (self.believed[axis] - to[axis]) as f32));
            self.believed = to;
        }
        thinks_so
    }

    fn drag(&mut self, gantry: &mut Gantry, source: Units, destination: Units, along_edges: bool) -> bool {
        if source == destination {
            return true;
        }
        if !self.go(gantry, source) {
            return false;
        }
        gantry.queue(Step::Magnet(true));
        let [dx, dy] = [0, 1].map(|axis| destination[axis] - source[axis]);
        let mut succeeded = true;
        if along_edges && dx.abs().max(dy.abs()) > 2 {
            let inwards = |axis: usize, way: i32| {
                if way != 0 {
                    way.signum()
                } else if source[axis] > 0 {
                    -1
                } else {
                    1
                }
            };
            let first = [source[0] + inwards(0, dx), source[1] + inwards(1, dy)];
            let last = [
                if dx == 0 { first[0] } else { destination[0] - dx.signum() },
                if dy == 0 { first[1] } else { destination[1] - dy.signum() },
            ];
            self.go(gantry, first);
            succeeded = self.repaired;
            if succeeded {
                self.go(gantry, [last[0], first[1]]);
                self.go(gantry, last);
            }
        }
        succeeded = succeeded && self.go(gantry, destination);
        gantry.queue(Step::Magnet(false));
        succeeded
    }

    fn align(&mut self, gantry: &mut Gantry, cell: Units) -> bool {
        self.go(gantry, cell);
        gantry.queue(Step::Magnet(true));
        let [x, y] = self.believed.map(|unit| unit as f32);
        for radius in CIRCLE_RADII {
            for segment in 0..CIRCLE_SEGMENTS {
                let (sin, cos) = (TAU * segment as f32 / CIRCLE_SEGMENTS as f32).sin_cos();
                let to = self.true_place(gantry, [x + radius * cos, y + radius * sin]);
                gantry.queue(Step::Move { to, takes: CIRCLE_SEGMENT_TIME });
            }
        }
        if !self.repaired {
            // The published firmware ends two thirds of a unit from where it thinks it is.
            self.zero[0] += gantry.world.square_mm() / 3.0;
        }
        gantry.queue(Step::Move { to: self.true_place(gantry, [x, y]), takes: CIRCLE_SEGMENT_TIME });
        gantry.queue(Step::Magnet(false));
        true
    }
}

impl Firmware for Knightr0 {
    fn receive(&mut self, _: &mut Gantry, bytes: &[u8]) {
        self.input.extend(bytes);
    }

    fn run(&mut self, gantry: &mut Gantry) {
        while gantry.is_idle() {
            if std::mem::take(&mut self.button_pressed) {
                gantry.said.push(self.latest_reply.clone());
            }
            let Some(byte) = self.input.pop_front() else { return };
            if byte == b'~' {
                self.frame = Some(Vec::with_capacity(6));
            } else if let Some(frame) = &mut self.frame {
                frame.push(byte);
                if let Ok(whole) = frame.as_slice().try_into() {
                    self.frame = None;
                    self.execute(gantry, whole);
                }
            }
        }
    }

    fn reboot(&mut self, gantry: &mut Gantry) {
        gantry.halt();
        *self = Self::new(self.repaired, gantry);
        gantry.queue(Step::Wait(BOOT_TIME));
    }

    fn press_button(&mut self) {
        self.button_pressed |= std::mem::take(&mut self.button_armed);
    }
}
