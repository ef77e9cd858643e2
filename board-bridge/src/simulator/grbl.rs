//! The part of GRBL 1.1 that a chess gantry uses, with homing and soft limits enabled and the magnet on the spindle
//! or flood output. Like FluidNC, it raises an alarm at power-up, and as before 3.9.5 answers `G4 P0` without waiting.

use std::{collections::VecDeque, f32::consts::TAU, time::Duration};

use super::{
    Firmware,
    gantry::{Gantry, Step},
    world::{self, Millimetres},
};
use crate::GrblSettings;

const BOOT_TIME: Duration = Duration::from_millis(1500);
const HOMING_MM_PER_MIN: f32 = 6000.0;
const FASTEST_MM_PER_MIN: f32 = 12_000.0;
const LONGEST_DWELL_SECONDS: f32 = 3600.0;
const LINE_BUFFER: usize = 80;
const ARC_SEGMENTS: u32 = 12;
const ARC_TOLERANCE_MM: f32 = 0.5;

const EXPECTED_LETTER: u8 = 1;
const BAD_NUMBER: u8 = 2;
const UNKNOWN_SYSTEM_COMMAND: u8 = 3;
const LOCKED: u8 = 9;
const LINE_TOO_LONG: u8 = 11;
const UNSUPPORTED: u8 = 20;
const NO_FEED_RATE: u8 = 22;
const REPEATED_WORD: u8 = 25;
const MISSING_WORD: u8 = 28;
const INVALID_TARGET: u8 = 33;
const UNUSED_WORD: u8 = 36;

#[derive(Clone, Copy, Default)]
struct Modes {
    motion: u8,
    relative: bool,
    spindle: bool,
    flood: bool,
    feed: f32,
    speed: f32,
}

/// What `$$` lists. Writing one changes only the list.
type Listed = [(u16, f32); 14];

fn listed(origin: Millimetres, sense: [f32; 2], square_mm: f32) -> Listed {
    let far = [0, 1].map(|axis| origin[axis] + 11.0 * square_mm * sense[axis]);
    let directions = [0, 1].map(|axis| u8::from(origin[axis].max(far[axis]) > 0.0) << axis);
    let travel = [0, 1].map(|axis| origin[axis].abs().max(far[axis].abs()) + square_mm / 2.0);
    [
        (13, 0.0),
        (20, 1.0),
        (22, 1.0),
        (23, (directions[0] | directions[1]).into()),
        (30, 1000.0),
        (32, 0.0),
        (100, 80.0),
        (101, 80.0),
        (110, FASTEST_MM_PER_MIN),
        (111, FASTEST_MM_PER_MIN),
        (120, 500.0),
        (121, 500.0),
        (130, travel[0]),
        (131, travel[1]),
    ]
}

/// What a reset leaves as it is.
#[derive(Clone, Copy, Default)]
struct Setup {
    /// The machine position of the home corner's cell.
    origin: Millimetres,
    /// For each axis, 1 or -1.
    sense: [f32; 2],
    magnet_on_coolant: bool,
    work_offset: Millimetres,
    reports_work_position: bool,
    listed: Listed,
}

impl Setup {
    fn on_table(self, machine: Millimetres) -> Millimetres {
        [0, 1].map(|axis| (machine[axis] - self.origin[axis]) * self.sense[axis])
    }

    fn machine(self, on_table: Millimetres) -> Millimetres {
        [0, 1].map(|axis| self.origin[axis] + on_table[axis] * self.sense[axis])
    }
}

#[derive(Default)]
pub struct Grbl {
    setup: Setup,
    offset_reported: bool,
    input: VecDeque<u8>,
    line: String,
    modes: Modes,
    locked: bool,
    /// After a limit alarm, only a reset is heard.
    halted: bool,
    booting: bool,
    /// The line in hand is answered when the gantry comes to rest, and none is read until then.
    waiting: bool,
    /// The machine position at which the head will be when the queued motions end.
    planned: Millimetres,
}

fn say(gantry: &mut Gantry, line: &str) {
    gantry.said.push(format!("{line}\r\n").into_bytes());
}

fn parse(mut line: &str) -> Result<Vec<(char, f32)>, u8> {
    let mut words: Vec<(char, f32)> = Vec::new();
    while let Some(letter) = line.chars().next() {
        if !letter.is_ascii_uppercase() {
            return Err(EXPECTED_LETTER);
        }
        let digits = line[1..].find(|c: char| !(c.is_ascii_digit() || "+-.".contains(c))).unwrap_or(line.len() - 1);
        if !"GM".contains(letter) && words.iter().any(|word| word.0 == letter) {
            return Err(REPEATED_WORD);
        }
        words.push((letter, line[1..=digits].parse().map_err(|_| BAD_NUMBER)?));
        line = &line[1 + digits..];
    }
    Ok(words)
}

/// The points of a clockwise arc, after `from`.
fn arc(from: Millimetres, to: Millimetres, offset: Millimetres) -> Result<Vec<Millimetres>, u8> {
    let centre = [from[0] + offset[0], from[1] + offset[1]];
    let radius = world::distance(from, centre);
    if (world::distance(to, centre) - radius).abs() > ARC_TOLERANCE_MM {
        return Err(INVALID_TARGET);
    }
    let angle = |point: Millimetres| (point[1] - centre[1]).atan2(point[0] - centre[0]);
    let turn = TAU - (angle(to) - angle(from)).rem_euclid(TAU);
    let on_the_way = (1..ARC_SEGMENTS).map(|segment| {
        let (sin, cos) = (angle(from) - turn * segment as f32 / ARC_SEGMENTS as f32).sin_cos();
        [centre[0] + radius * cos, centre[1] + radius * sin]
    });
    Ok(on_the_way.chain([to]).collect())
}

impl Grbl {
    pub fn new(settings: &GrblSettings, gantry: &Gantry) -> Self {
        let sense = [settings.reverse_x, settings.reverse_y].map(|reversed| if reversed { -1.0 } else { 1.0 });
        let magnet_on_coolant = settings.magnet_on.to_ascii_uppercase().contains("M8");
        let listed = listed(settings.origin_mm, sense, gantry.world.square_mm());
        Self::starting(
            Setup { origin: settings.origin_mm, sense, magnet_on_coolant, listed, ..Setup::default() },
            gantry,
        )
    }

    fn starting(setup: Setup, gantry: &Gantry) -> Self {
        Self { setup, locked: true, planned: setup.machine(gantry.head()), ..Self::default() }
    }

    fn greet(&self, gantry: &mut Gantry) {
        say(gantry, "\r\nGrbl 1.1h ['$' for help]");
        if self.locked {
            say(gantry, "[MSG:'$H'|'$X' to unlock]");
        }
    }

    fn soft_reset(&mut self, gantry: &mut Gantry) {
        let position_lost = gantry.is_moving();
        if position_lost {
            say(gantry, "ALARM:3");
        }
        gantry.halt();
        *self = Self { locked: self.locked || position_lost, ..Self::starting(self.setup, gantry) };
        self.greet(gantry);
    }

    fn report(&mut self, gantry: &mut Gantry) {
        let state = if self.locked {
            "Alarm"
        } else if gantry.is_moving() {
            "Run"
        } else {
            "Idle"
        };
        let ([x, y], [dx, dy]) = (self.setup.machine(gantry.head()), self.setup.work_offset);
        let (name, x, y) = if self.setup.reports_work_position { ("WPos", x - dx, y - dy) } else { ("MPos", x, y) };
        let is_news = !std::mem::replace(&mut self.offset_reported, true);
        let offset = if is_news { format!("|WCO:{dx:.3},{dy:.3},0.000") } else { String::new() };
        say(gantry, &format!("<{state}|{name}:{x:.3},{y:.3},0.000|FS:0,0{offset}>"));
    }

    fn glide(&mut self, gantry: &mut Gantry, to: Millimetres, mm_per_min: f32) {
        let minutes = world::distance(self.planned, to) / mm_per_min.clamp(1.0, FASTEST_MM_PER_MIN);
        gantry.queue(Step::Move { to: self.setup.on_table(to), takes: Duration::from_secs_f32(minutes * 60.0) });
        self.planned = to;
    }

    fn execute(&mut self, gantry: &mut Gantry, line: &str) -> Result<(), u8> {
        match line {
            _ if line.len() >= LINE_BUFFER => return Err(LINE_TOO_LONG),
            "" => {}
            "$H" => {
                self.glide(gantry, self.setup.origin, HOMING_MM_PER_MIN);
                (self.locked, self.waiting) = (false, true);
            }
            "$X" => self.locked = false,
            "$10=0" | "$10=1" => self.setup.reports_work_position = line == "$10=0",
            "$G" => {
                let Modes { motion, relative, spindle, flood, feed, speed } = self.modes;
                let (distance, spindle, coolant) =
                    (90 + u8::from(relative), if spindle { 3 } else { 5 }, 9 - u8::from(flood));
                say(
                    gantry,
                    &format!("[GC:G{motion} G54 G17 G21 G{distance} G94 M{spindle} M{coolant} T0 F{feed} S{speed}]"),
                );
            }
            "$$" => self.setup.listed.iter().for_each(|(number, value)| say(gantry, &format!("${number}={value:.3}"))),
            "$I" => ["[VER:1.1h.20190825:]", "[OPT:VZ,15,128]"].into_iter().for_each(|line| say(gantry, line)),
            _ if line.starts_with('$') => {
                let setting =
                    line[1..].split_once('=').and_then(|(number, value)| number.parse().ok().zip(value.parse().ok()));
                let (number, value): (u16, f32) = setting.ok_or(UNKNOWN_SYSTEM_COMMAND)?;
                self.setup.listed.iter_mut().find(|listed| listed.0 == number).ok_or(UNKNOWN_SYSTEM_COMMAND)?.1 = value;
            }
            _ if self.locked => return Err(LOCKED),
            _ => self.execute_gcode(gantry, &parse(line)?)?,
        }
        Ok(())
    }

    fn execute_gcode(&mut self, gantry: &mut Gantry, words: &[(char, f32)]) -> Result<(), u8> {
        let value = |letter| words.iter().find(|word| word.0 == letter).map(|word| word.1);
        if let [('G', 10.0), ('L', 2.0), ('P', 1.0), ('X', x), ('Y', y)] = *words {
            (self.setup.work_offset, self.offset_reported) = ([x, y], false);
            return Ok(());
        }
        let mut modes = self.modes;
        let (mut dwell, mut in_machine_coordinates) = (None, false);
        for &(letter, number) in words {
            match (letter, number) {
                ('G', 0.0 | 1.0 | 2.0) => modes.motion = number as u8,
                ('G', 4.0) => dwell = Some(value('P').ok_or(MISSING_WORD)?.clamp(0.0, LONGEST_DWELL_SECONDS)),
                ('G', 53.0) => in_machine_coordinates = true,
                ('G', 90.0 | 91.0) => modes.relative = number == 91.0,
                ('M', 3.0 | 4.0 | 5.0) => modes.spindle = number != 5.0,
                ('M', 8.0 | 9.0) => modes.flood = number == 8.0,
                ('F', _) => modes.feed = number,
                ('S', _) => modes.speed = number,
                ('G', 17.0 | 21.0 | 54.0 | 94.0) | ('X' | 'Y' | 'I' | 'J' | 'P', _) => {}
                _ => return Err(UNSUPPORTED),
            }
        }
        if value('P').is_some() != dwell.is_some() {
            return Err(UNUSED_WORD);
        }
        let mut path = Vec::new();
        if value('X').or(value('Y')).is_some() {
            if modes.motion != 0 && modes.feed <= 0.0 {
                return Err(NO_FEED_RATE);
            }
            let base = match (in_machine_coordinates, modes.relative) {
                (true, _) => [0.0, 0.0],
                (false, true) => self.planned,
                (false, false) => self.setup.work_offset,
            };
            let to = [(0, 'X'), (1, 'Y')]
                .map(|(axis, letter)| value(letter).map_or(self.planned[axis], |mm| base[axis] + mm));
            let offset = ['I', 'J'].map(|letter| value(letter).unwrap_or(0.0));
            path = if modes.motion == 2 { arc(self.planned, to, offset)? } else { vec![to] };
        }
        let square = gantry.world.square_mm();
        if path
            .iter()
            .flat_map(|&point| self.setup.on_table(point))
            .any(|mm| !(-square / 2.0..=square * 11.5).contains(&mm))
        {
            gantry.halt();
            (self.locked, self.halted) = (true, true);
            say(gantry, "ALARM:2");
            return Ok(());
        }

        self.modes = modes;
        if value('M').or(value('S')).is_some() {
            let spindle = modes.spindle && modes.speed > 0.0;
            gantry.queue(Step::Magnet(if self.setup.magnet_on_coolant { modes.flood } else { spindle }));
            self.waiting = true;
        }
        if let Some(seconds) = dwell.filter(|&seconds| seconds > 0.0) {
            gantry.queue(Step::Wait(Duration::from_secs_f32(seconds)));
            self.waiting = true;
        }
        for point in path {
            self.glide(gantry, point, if modes.motion == 0 { FASTEST_MM_PER_MIN } else { modes.feed });
        }
        Ok(())
    }
}

impl Firmware for Grbl {
    fn receive(&mut self, gantry: &mut Gantry, bytes: &[u8]) {
        for &byte in bytes {
            match byte {
                _ if self.booting => {}
                0x18 => self.soft_reset(gantry),
                b'?' => self.report(gantry),
                // Feed hold and the overrides are real-time commands too, so they never reach a line.
                b'!' | b'~' | 0x80.. => {}
                _ => self.input.push_back(byte),
            }
        }
    }

    fn run(&mut self, gantry: &mut Gantry) {
        while !self.halted && (gantry.is_idle() || !(self.waiting || self.booting)) {
            if std::mem::take(&mut self.booting) {
                self.greet(gantry);
                say(gantry, "ALARM:14");
            }
            if std::mem::take(&mut self.waiting) {
                say(gantry, "ok");
            }
            match self.input.pop_front() {
                None => return,
                Some(b'\n' | b'\r') => {
                    let line = std::mem::take(&mut self.line);
                    match self.execute(gantry, line.split([';', '(']).next().unwrap_or_default()) {
                        Ok(()) if self.waiting || self.halted => {}
                        Ok(()) => say(gantry, "ok"),
                        Err(code) => say(gantry, &format!("error:{code}")),
                    }
                }
                Some(..=b' ' | b'/') => {}
                Some(byte) => self.line.push(byte.to_ascii_uppercase().into()),
            }
        }
    }

    fn reboot(&mut self, gantry: &mut Gantry) {
        gantry.halt();
        *self = Self { booting: true, ..Self::starting(self.setup, gantry) };
        gantry.queue(Step::Wait(BOOT_TIME));
    }

    fn press_button(&mut self) {}
}
