//! A robot board that speaks a real robot's bytes and moves discs by geometry alone.
//!
//! It does no I/O and reads no clock: its owner feeds it bytes and lets time [`pass`](Simulator::pass).

mod cable;
mod gantry;
mod grbl;
mod knightr0;
#[cfg(test)]
mod tests;
mod world;

use std::{
    io,
    sync::{Arc, Mutex, MutexGuard, PoisonError},
    time::Duration,
};

use kempelen_game::bridge::PlacedPiece;
use shakmaty::{Board, Piece, Role, Square};

pub use self::cable::{Direction, Mishap};
use self::{cable::Wire, gantry::Gantry, world::World};
use crate::{RobotKind, Settings};

trait Firmware: Send {
    fn receive(&mut self, gantry: &mut Gantry, bytes: &[u8]);
    /// Does all that can be done without time passing.
    fn run(&mut self, gantry: &mut Gantry);
    fn reboot(&mut self, gantry: &mut Gantry);
    fn press_button(&mut self);
}

type Tamperer = Box<dyn FnMut(Direction, &[u8]) -> Option<Mishap> + Send>;

/// A handle to a simulated board. Clones share it.
#[derive(Clone)]
pub struct Simulator(Arc<Mutex<Machine>>);

/// Something that a person at the simulated board does with one piece.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Hand {
    Move {
        from: Square,
        to: Square,
    },
    /// To the capture square for the piece's colour.
    Remove(Square),
    /// From the promotion area.
    Promote {
        piece: Piece,
        on: Square,
    },
}

struct Machine {
    gantry: Gantry,
    firmware: Box<dyn Firmware>,
    to_robot: Wire,
    to_host: Wire,
    unread: Vec<u8>,
    plugged_in: bool,
    tamperer: Tamperer,
    reboot_at: Option<Duration>,
    unplug_at: Option<Duration>,
}

impl Simulator {
    /// A board of the kind and size in `settings`, with the start position and the spare pieces set up.
    pub fn new(settings: &Settings) -> Self {
        let gantry = Gantry::new(World::new(settings.table));
        let firmware: Box<dyn Firmware> = match settings.robot {
            RobotKind::Knightr0 => Box::new(knightr0::Knightr0::new(settings.knightr0.repaired_firmware, &gantry)),
            RobotKind::Grbl => Box::new(grbl::Grbl::new(&settings.grbl, &gantry)),
        };
        Self(Arc::new(Mutex::new(Machine {
            gantry,
            firmware,
            to_robot: Wire::new(settings.robot.default_baud()),
            to_host: Wire::new(settings.robot.default_baud()),
            unread: Vec::new(),
            plugged_in: true,
            tamperer: Box::new(|_, _| None),
            reboot_at: None,
            unplug_at: None,
        })))
    }

    fn machine(&self) -> MutexGuard<'_, Machine> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// Sends one frame or line to the robot.
    pub fn write(&self, bytes: &[u8]) -> io::Result<()> {
        let mut machine = self.machine();
        machine.require_cable()?;
        machine.transmit(Direction::ToRobot, bytes.to_vec());
        Ok(())
    }

    /// Takes what has arrived from the robot.
    pub fn read(&self) -> io::Result<Vec<u8>> {
        let mut machine = self.machine();
        machine.require_cable()?;
        Ok(std::mem::take(&mut machine.unread))
    }

    pub fn now(&self) -> Duration {
        self.machine().gantry.now
    }

    /// When something next happens by itself.
    pub fn next_event(&self) -> Option<Duration> {
        self.machine().next_event()
    }

    pub fn pass(&self, time: Duration) {
        let mut machine = self.machine();
        let end = machine.gantry.now + time;
        while let Some(event) = machine.next_event().filter(|&event| event <= end) {
            machine.handle_events(event);
        }
        machine.gantry.now = end;
    }

    /// Lets `tamperer` see every frame from now on, and choose what happens to it.
    pub fn tamper(&self, tamperer: impl FnMut(Direction, &[u8]) -> Option<Mishap> + Send + 'static) {
        self.machine().tamperer = Box::new(tamperer);
    }

    pub fn reboot(&self) {
        let Machine { firmware, gantry, .. } = &mut *self.machine();
        firmware.reboot(gantry);
    }

    /// Pulls the serial cable or puts it back. The robot keeps its power.
    pub fn set_plugged_in(&self, plugged_in: bool) {
        self.machine().set_plugged_in(plugged_in);
    }

    pub fn press_button(&self) {
        let mut machine = self.machine();
        machine.firmware.press_button();
        let now = machine.gantry.now;
        machine.handle_events(now);
    }

    /// Moves a piece and puts it down `off_centre_mm` from its cell's centre. Returns whether there was a piece.
    pub fn by_hand(&self, hand: Hand, off_centre_mm: [f32; 2]) -> bool {
        let world = &mut self.machine().gantry.world;
        let from = match hand {
            Hand::Move { from, .. } | Hand::Remove(from) => world.square_centre(from),
            Hand::Promote { piece: Piece { color, role }, .. } => world.cell_centre(
                color.fold_wb(10, 0) + u8::from(matches!(role, Role::Bishop | Role::Rook)),
                2 + u8::from(matches!(role, Role::Knight | Role::Rook)),
            ),
        };
        let Some(piece) = world.lift(from) else { return false };
        let [x, y] = match hand {
            Hand::Move { to, .. } | Hand::Promote { on: to, .. } => world.square_centre(to),
            Hand::Remove(_) => world.cell_centre(piece.color.fold_wb(1, 10), 1),
        };
        world.put(piece, [x + off_centre_mm[0], y + off_centre_mm[1]]);
        true
    }

    /// Clears the table and puts these pieces on it.
    pub fn set_up(&self, pieces: &[PlacedPiece]) {
        self.machine().gantry.world.set_up(pieces);
    }

    /// Whether exactly these pieces are on the table, each within a millimetre of its point.
    pub fn matches(&self, pieces: &[PlacedPiece]) -> bool {
        self.machine().gantry.world.matches(pieces)
    }

    /// The pieces that stand within a millimetre of a square's centre.
    pub fn board(&self) -> Board {
        self.machine().gantry.world.board()
    }

    /// How often a dragged piece has touched another.
    pub fn collisions(&self) -> u64 {
        self.machine().gantry.world.collisions
    }

    /// How often the magnet has taken hold of a piece.
    pub fn pickups(&self) -> u64 {
        self.machine().gantry.world.pickups
    }

    pub fn magnet_is_on(&self) -> bool {
        self.machine().gantry.world.magnet
    }
}

impl Machine {
    fn require_cable(&self) -> io::Result<()> {
        if self.plugged_in { Ok(()) } else { Err(io::Error::new(io::ErrorKind::BrokenPipe, "the cable is out")) }
    }

    fn set_plugged_in(&mut self, plugged_in: bool) {
        self.plugged_in = plugged_in;
        self.to_robot.clear();
        self.to_host.clear();
        self.unread.clear();
    }

    fn transmit(&mut self, direction: Direction, frame: Vec<u8>) {
        let (now, mishap) = (self.gantry.now, (self.tamperer)(direction, &frame));
        match mishap {
            Some(Mishap::RebootAfter(delay)) => self.reboot_at = Some(now + delay),
            Some(Mishap::UnplugAfter(delay)) => self.unplug_at = Some(now + delay),
            _ => {}
        }
        match direction {
            Direction::ToRobot => self.to_robot.send(now, frame, mishap),
            Direction::ToHost => self.to_host.send(now, frame, mishap),
        }
    }

    fn next_event(&self) -> Option<Duration> {
        let arrivals = [self.to_robot.next_arrival(), self.to_host.next_arrival()];
        arrivals.into_iter().chain([self.gantry.step_ends(), self.reboot_at, self.unplug_at]).flatten().min()
    }

    fn handle_events(&mut self, now: Duration) {
        self.gantry.now = now;
        if self.reboot_at.take_if(|time| *time <= now).is_some() {
            self.firmware.reboot(&mut self.gantry);
        }
        if self.unplug_at.take_if(|time| *time <= now).is_some() {
            self.set_plugged_in(false);
        }
        while self.gantry.step_ends().is_some_and(|end| end <= now) {
            self.gantry.finish_step();
        }
        if let Some(bytes) = self.to_robot.arrived(now) {
            self.firmware.receive(&mut self.gantry, &bytes);
        }
        self.firmware.run(&mut self.gantry);
        for frame in std::mem::take(&mut self.gantry.said) {
            if self.plugged_in {
                self.transmit(Direction::ToHost, frame);
            }
        }
        self.unread.extend(self.to_host.arrived(now).unwrap_or_default());
    }
}
