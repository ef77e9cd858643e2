//! The driver for gantries that run GRBL 1.1 or FluidNC.
//!
//! An `ok` means only that a line was queued, and a damaged line can earn one too. So each step counts as done when
//! the controller reports the state that it should have led to.

mod audit;
pub mod reply;

use std::{f32::consts::PI, time::Duration};

use kempelen_game::bridge::Point;

pub use self::audit::Finding;
use self::{
    audit::Configuration,
    reply::{Millimetres, Position, Reply, Word},
};
use super::{Damage, Motion, MotionFault, Port, RobotError, motion_limit, serial_line::SerialLine};
use crate::{
    GrblSettings,
    table::{self, Table},
};

/// Stops everything, switches spindle and coolant off, and brings the greeting.
const SOFT_RESET: &[u8] = b"\x18";

/// A controller answers within milliseconds. The rest is for USB adapters and a busy computer.
const REPLY_LIMIT: Duration = Duration::from_secs(1);

/// Opening the port restarts most controllers, and an Arduino spends two seconds in its boot loader.
const GREETING_LIMIT: Duration = Duration::from_secs(3);

/// GRBL's default seek rate of 500 mm a minute needs 90 s to cross the table.
const HOMING_LIMIT: Duration = Duration::from_secs(150);

/// Is answered once the motions before it have ended. FluidNC before 3.9.5 answers a dwell of zero at once.
const WAIT_FOR_REST: &str = "G4 P0.01";

/// GRBL asks for no more than five status reports a second.
const POLL_INTERVAL: Duration = Duration::from_millis(200);

/// Enough that line noise alone practically never uses them up.
const TRIES: u32 = 4;

/// Reported positions are rounded to whole motor steps.
const TOLERANCE_MM: f32 = 0.5;

/// No line that matters is longer; this bounds what a wrong baud rate can pile up.
const LONGEST_LINE: usize = 256;

/// The ends of the half circles that centre a piece, in squares from the centre. The widest leaves room for
/// neighbours that stand off centre too.
const SPIRAL: [f32; 7] = [0.25, -0.25, 0.17, -0.17, 0.08, -0.08, 0.0];

pub(super) struct Grbl {
    pub link: SerialLine,
    settings: GrblSettings,
    square_mm: f32,
    partial_line: Vec<u8>,
    work_offset: Millimetres,
    /// Where the head was last confirmed to be, in machine coordinates.
    position: Millimetres,
    /// The latest `error:` since the last confirmed step, to explain a step that keeps failing.
    refusal: Option<String>,
}

fn silent() -> RobotError {
    RobotError::Offline("the controller does not answer; check its power, the cable and the baud rate".into())
}

fn same_place(a: Millimetres, b: Millimetres) -> bool {
    (a[0] - b[0]).hypot(a[1] - b[1]) <= TOLERANCE_MM
}

/// Whether `modes` reflect those words of `command` that `$G` reports: spindle, coolant and, in most builds, speed.
fn in_force(command: &str, modes: &[Word]) -> bool {
    let is_reported = |&(letter, number): &Word| match letter {
        'M' => [3.0, 4.0, 5.0, 7.0, 8.0, 9.0].contains(&number),
        'S' => modes.iter().any(|mode| mode.0 == 'S'),
        _ => false,
    };
    reply::words(command).into_iter().filter(is_reported).all(|word| modes.contains(&word))
}

impl Grbl {
    pub fn new(settings: GrblSettings, table: &Table, port: Port) -> Self {
        Self {
            link: SerialLine::new(port, format!("\n{}\n", settings.magnet_off).into_bytes()),
            position: settings.origin_mm,
            settings,
            square_mm: table.square_mm,
            partial_line: Vec::new(),
            work_offset: [0.0, 0.0],
            refusal: None,
        }
    }

    pub fn duration(&self, motion: Motion) -> Duration {
        let (from, to) = (self.machine(motion.ends().0), self.machine(motion.ends().1));
        let length = match motion {
            Motion::Circles { .. } => SPIRAL.iter().map(|end| end.abs() * PI * self.square_mm).sum(),
            _ => (from[0] - to[0]).hypot(from[1] - to[1]),
        };
        Duration::from_secs_f32(length * 60.0 / self.settings.feed_mm_per_min)
    }

    pub async fn connect(&mut self) -> Result<(), RobotError> {
        self.link.open()?;
        for _ in 0..TRIES {
            self.skip_to(Duration::ZERO, |_| false).await?;
            self.link.send(SOFT_RESET).await?;
            if self.skip_to(GREETING_LIMIT, |reply| *reply == Reply::Welcome).await? {
                // FluidNC follows its greeting with an alarm for not being homed, which is no fault.
                self.link.send(b"$G\n").await?;
                if self.skip_to(GREETING_LIMIT, |reply| *reply == Reply::Ok).await? {
                    return Ok(());
                }
            }
        }
        Err(silent())
    }

    /// Reads the controller's own settings, and says what is wrong with them.
    pub async fn audit(&mut self) -> Result<Vec<Finding>, RobotError> {
        let mut configuration = Configuration::default();
        for question in [b"$$\n", b"$I\n"] {
            let mut answer = self.ask(question, REPLY_LIMIT, |_| true).await?;
            let deadline = self.link.deadline(GREETING_LIMIT);
            loop {
                match answer.ok_or_else(silent)? {
                    Reply::Setting(number, value) => _ = configuration.settings.insert(number, value),
                    Reply::BuildOptions(letters) => configuration.build_options = letters,
                    Reply::FluidNc => configuration.is_fluidnc = true,
                    Reply::Ok | Reply::Error(_) => break,
                    _ => {}
                }
                answer = self.next_reply(deadline).await?;
            }
        }
        let corners = [table::HOME, Point { x: table::FAR, y: table::FAR }].map(|corner| self.machine(corner));
        Ok(configuration.audit(&self.settings, corners))
    }

    pub async fn home(&mut self) -> Result<Point, RobotError> {
        let command = self.settings.home.clone();
        self.refusal = None;
        if !self.command(&command, HOMING_LIMIT).await? {
            return Err(self.not_obeyed(&command));
        }
        self.switch_magnet(false).await?;
        // The switches may be anywhere on the table, so the way from them may be as long as any.
        let crossing =
            self.duration(Motion::Straight { from: table::HOME, to: Point { x: table::FAR, y: table::FAR } });
        self.travel(self.machine(table::HOME), motion_limit(crossing)).await?;
        Ok(table::HOME)
    }

    pub async fn check(&mut self) -> Result<(), RobotError> {
        if same_place(self.rest_position(self.position, REPLY_LIMIT).await?, self.position) {
            Ok(())
        } else {
            Err(RobotError::Glitch("the head is not where it was left".into()))
        }
    }

    pub async fn perform(&mut self, motion: Motion, limit: Duration) -> Result<(), MotionFault> {
        let [x, y] = self.machine(motion.ends().0);
        let start = if let Motion::Circles { .. } = motion { [x + SPIRAL[0] * self.square_mm, y] } else { [x, y] };
        let cause = match self.travel(start, limit).await {
            Ok(()) => match self.drag(motion, limit).await {
                Ok(()) => return Ok(()),
                Err(cause) => cause,
            },
            Err(cause @ RobotError::Glitch(_)) if self.magnet_came_on().await => cause,
            Err(cause) => return Err(MotionFault { cause, damage: Damage::None }),
        };
        // The magnet may be on and the head still moving. If this cannot be sent, `cause` already says why.
        let _ = self.link.send(SOFT_RESET).await;
        let damage = if let RobotError::Offline(_) = cause { Damage::CutShort } else { Damage::Unknown };
        Err(MotionFault { cause, damage })
    }

    async fn drag(&mut self, motion: Motion, limit: Duration) -> Result<(), RobotError> {
        let [x, y] = self.machine(motion.ends().1);
        self.switch_magnet_in_place(true).await?;
        if let Motion::Circles { .. } = motion {
            for end in SPIRAL.map(|end| x + end * self.square_mm).into_iter().skip(1) {
                // Arcs cannot be given in machine coordinates, so they are relative.
                let (across, feed) = (end - self.position[0], self.settings.feed_mm_per_min);
                let arc = format!("G21 G91 G17 G2 X{across:.3} Y0 I{:.3} J0 F{feed:.0}", across / 2.0);
                self.move_to(&arc, [end, y], limit).await?;
            }
        } else {
            self.travel([x, y], limit).await?;
        }
        self.confirm_magnet_held().await?;
        self.switch_magnet_in_place(false).await
    }

    /// One damaged letter turns `M5` into `X5`, which carries the piece off before the repeated line lets go of it.
    async fn switch_magnet_in_place(&mut self, on: bool) -> Result<(), RobotError> {
        self.switch_magnet(on).await?;
        self.check().await
    }

    fn machine(&self, point: Point) -> Millimetres {
        let along = |units: u8, reverse| f32::from(units) * self.square_mm / if reverse { -2.0 } else { 2.0 };
        let GrblSettings { origin_mm: [x, y], reverse_x, reverse_y, .. } = self.settings;
        [x + along(point.x, reverse_x), y + along(point.y, reverse_y)]
    }

    async fn travel(&mut self, [x, y]: Millimetres, limit: Duration) -> Result<(), RobotError> {
        let line = format!("G21 G90 G53 G1 X{x:.3} Y{y:.3} F{:.0}", self.settings.feed_mm_per_min);
        self.move_to(&line, [x, y], limit).await
    }

    /// Sends `line` again only if the head has not moved at all.
    async fn move_to(&mut self, line: &str, target: Millimetres, limit: Duration) -> Result<(), RobotError> {
        for _ in 0..TRIES {
            self.command(line, REPLY_LIMIT).await?;
            self.command(WAIT_FOR_REST, limit).await?;
            let reached = self.rest_position(target, limit).await?;
            if same_place(reached, target) {
                (self.position, self.refusal) = (target, None);
                return Ok(());
            }
            if !same_place(reached, self.position) {
                let [x, y] = reached;
                return Err(RobotError::Glitch(format!("the head stopped at X{x} Y{y} after `{line}`")));
            }
        }
        Err(self.not_obeyed(line))
    }

    async fn switch_magnet(&mut self, on: bool) -> Result<(), RobotError> {
        let line = if on { self.settings.magnet_on.clone() } else { self.settings.magnet_off.clone() };
        let dwell = Duration::from_millis(self.settings.magnet_ms.into());
        for _ in 0..TRIES {
            let accepted = self.command(&line, REPLY_LIMIT).await?;
            self.command(&format!("G4 P{:.3}", dwell.as_secs_f32()), dwell + REPLY_LIMIT).await?;
            if accepted && self.is_in_force(&line).await? {
                return Ok(());
            }
        }
        Err(self.not_obeyed(&line))
    }

    /// A digit damaged into an `S` sets the magnet's power to nothing, and the head still arrives.
    async fn confirm_magnet_held(&mut self) -> Result<(), RobotError> {
        let line = self.settings.magnet_on.clone();
        for _ in 0..TRIES {
            if self.is_in_force(&line).await? {
                return Ok(());
            }
        }
        Err(RobotError::Glitch("the magnet did not stay on".into()))
    }

    /// A digit damaged into an `M` can switch the magnet on, and sends the head astray with it.
    async fn magnet_came_on(&mut self) -> bool {
        matches!(self.modes().await, Ok(Some(modes)) if !in_force(&self.settings.magnet_off, &modes))
    }

    async fn is_in_force(&mut self, line: &str) -> Result<bool, RobotError> {
        Ok(self.modes().await?.is_some_and(|modes| in_force(line, &modes)))
    }

    async fn modes(&mut self) -> Result<Option<Vec<Word>>, RobotError> {
        let answer = self.ask(b"$G\n", REPLY_LIMIT, |reply| matches!(reply, Reply::Modes(_))).await?;
        let Some(Reply::Modes(modes)) = answer else { return Ok(None) };
        self.wait_for(REPLY_LIMIT, |reply| *reply == Reply::Ok).await?;
        Ok(Some(modes))
    }

    /// Where the head comes to rest. A report other than `expected` is believed only when the next one agrees.
    async fn rest_position(&mut self, expected: Millimetres, limit: Duration) -> Result<Millimetres, RobotError> {
        let (mut complaint, mut previous) = (silent(), None);
        let (deadline, mut tries) = (self.link.deadline(limit), 0);
        while tries < TRIES {
            tries += 1;
            let answer = self.ask(b"?", REPLY_LIMIT, |reply| matches!(reply, Reply::Status(_))).await?;
            let Some(Reply::Status(status)) = answer else { continue };
            self.work_offset = status.work_offset.unwrap_or(self.work_offset);
            let position = match status.position {
                Position::Machine(position) => position,
                Position::Work([x, y]) => [x + self.work_offset[0], y + self.work_offset[1]],
            };
            complaint = RobotError::Glitch(format!("the controller stays in the state {}", status.state));
            if status.state == "Run" && self.link.deadline(Duration::ZERO) < deadline {
                tries -= 1;
                self.wait_for(POLL_INTERVAL, |_| false).await?;
            } else if status.state == "Idle"
                && (same_place(position, expected) || previous.replace(position) == Some(position))
            {
                return Ok(position);
            }
        }
        Err(complaint)
    }

    /// Whether the line was answered with `ok`.
    async fn command(&mut self, line: &str, limit: Duration) -> Result<bool, RobotError> {
        let is_answer = |reply: &Reply| matches!(reply, Reply::Ok | Reply::Error(_));
        let answer = self.ask(format!("{line}\n").as_bytes(), limit, is_answer).await?;
        if let Some(Reply::Error(code)) = &answer {
            self.refusal = Some(format!("the controller refused `{line}` with {}", reply::explain_error(code)));
        }
        Ok(answer == Some(Reply::Ok))
    }

    fn not_obeyed(&mut self, line: &str) -> RobotError {
        RobotError::Glitch(self.refusal.take().unwrap_or_else(|| format!("the controller did not carry out `{line}`")))
    }

    async fn ask(
        &mut self,
        bytes: &[u8],
        limit: Duration,
        wanted: fn(&Reply) -> bool,
    ) -> Result<Option<Reply>, RobotError> {
        // What has arrived so far cannot be the answer, but may be an alarm.
        self.wait_for(Duration::ZERO, |_| false).await?;
        self.link.send(bytes).await?;
        self.wait_for(limit, wanted).await
    }

    async fn wait_for(&mut self, limit: Duration, wanted: fn(&Reply) -> bool) -> Result<Option<Reply>, RobotError> {
        let deadline = self.link.deadline(limit);
        while let Some(reply) = self.next_reply(deadline).await? {
            match reply {
                Reply::Alarm(code) => return Err(RobotError::Broken(reply::explain_alarm(&code))),
                Reply::Welcome => return Err(RobotError::Glitch("the controller restarted".into())),
                reply if wanted(&reply) => return Ok(Some(reply)),
                _ => {}
            }
        }
        Ok(None)
    }

    /// Like `wait_for`, for a controller that is starting up, when alarms and greetings are to be expected.
    async fn skip_to(&mut self, limit: Duration, wanted: fn(&Reply) -> bool) -> Result<bool, RobotError> {
        let deadline = self.link.deadline(limit);
        while let Some(reply) = self.next_reply(deadline).await? {
            if wanted(&reply) {
                return Ok(true);
            }
        }
        Ok(false)
    }

    async fn next_reply(&mut self, deadline: Duration) -> Result<Option<Reply>, RobotError> {
        while let Some(byte) = self.link.byte(deadline).await? {
            if byte == b'\n' {
                let reply = Reply::parse(&String::from_utf8_lossy(&self.partial_line));
                self.partial_line.clear();
                return Ok(Some(reply));
            }
            if self.partial_line.len() < LONGEST_LINE {
                self.partial_line.push(byte);
            }
        }
        Ok(None)
    }
}
