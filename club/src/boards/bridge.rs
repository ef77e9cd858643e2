//! A board's side of the conversation with its bridge: what it wants shown, and whether that has happened.

use kempelen_game::boards::{Camera, Condition, SensesView};
use kempelen_game::bridge::{BoardState, CameraState, Demand, LastMove, ServerMessage, ShowRequest};
use kempelen_game::senses::{Equipment, Grid, Sensed};
use kempelen_game::view::Identity;
use kempelen_game::{Line, Millis, Ply, Timestamp};
use shakmaty::uci::UciMove;
use tokio::sync::mpsc;

use super::messages::ConnectionId;
use super::stop::Stop;
use crate::{Error, Invalid, time};

/// Longer than any reset. A bridge that is silent about a request for this long is made to reconnect.
const SHOW_LIMIT: Millis = Millis::minutes(15);

struct Connection {
    id: ConnectionId,
    outbox: mpsc::Sender<ServerMessage>,
    /// Absent until the bridge has reported.
    state: Option<BoardState>,
    demand: Demand,
}

#[derive(Default)]
pub struct Bridge {
    connection: Option<Connection>,
    request: Option<ShowRequest>,
    asked_at: Timestamp,
    shown_at: Option<Timestamp>,
    /// Something went wrong, and the bridge has not confirmed the position since.
    in_doubt: bool,
    /// How long it had been wrong before that was noticed.
    unnoticed: Option<Millis>,
    stop: Option<Stop>,
    /// As the latest bridge reported it, though that may have gone.
    camera: Option<CameraState>,
    pub equipment: Equipment,
    pub grid: Option<Grid>,
    /// About the latest request.
    sensed: Sensed,
}

/// What hands have to do with a position in a game.
#[derive(Clone, Copy, Default)]
pub struct Hands {
    /// Given when the position is one move on from the last: whether a person made that move.
    pub made_last: Option<bool>,
    pub to_move: bool,
}

impl Bridge {
    /// Replaces any earlier connection, whose socket then closes.
    pub fn connect(&mut self, id: ConnectionId, outbox: mpsc::Sender<ServerMessage>) {
        self.connection = Some(Connection { id, outbox, state: None, demand: Demand::default() });
        (self.camera, self.grid) = (None, None);
        self.stop.take_if(|stop| !stop.is_halted());
        self.doubt();
    }

    pub fn is_from(&self, id: ConnectionId) -> bool {
        self.connection.as_ref().is_some_and(|connection| connection.id == id)
    }

    pub fn is_connected(&self) -> bool {
        self.connection.is_some()
    }

    /// Notices a bridge that has gone, or that will never answer.
    pub fn check(&mut self, now: Timestamp) {
        let is_at_work = self.works() || self.state() == Some(&BoardState::Homing);
        let is_stuck =
            is_at_work && self.request.is_some() && self.shown_at.is_none() && now - self.asked_at > SHOW_LIMIT;
        if is_stuck || self.connection.as_ref().is_some_and(|connection| connection.outbox.is_closed()) {
            self.connection = None;
            self.doubt();
        }
    }

    pub fn on_state(&mut self, state: BoardState) {
        let worked = self.works();
        self.stop = self.stop.take().and_then(|stop| stop.after(&state));
        let is_first = self.connection.as_mut().is_some_and(|connection| connection.state.replace(state).is_none());
        if !self.works() {
            self.doubt();
        }
        // A paused bridge needs the request too, to tell the operator how the table should look.
        if is_first || (self.works() && !worked) {
            self.ask();
        }
    }

    pub fn on_outage(&mut self, lasted: Millis) {
        self.unnoticed = Some(lasted);
    }

    /// The time to give back for the latest outage. It is given only once.
    pub fn take_unnoticed(&mut self) -> Option<Millis> {
        self.unnoticed.take()
    }

    /// Notes who is stopping the robot. A player who stops one that is out of order anyway changes nothing.
    pub fn note_stop(&mut self, by: Identity, is_player: bool) {
        if !(is_player && self.is_faulty()) {
            self.stop = Some(Stop::new(by, is_player, self.is_halted()));
        }
    }

    pub fn is_halted(&self) -> bool {
        matches!(self.state(), Some(BoardState::NeedsHelp { .. }))
    }

    /// Whether the table is behind the game, and the game is not to wait for it.
    pub fn is_stopped_by_player(&self) -> bool {
        let is_reachable = !matches!(self.state(), None | Some(BoardState::RobotOffline { .. }));
        is_reachable && self.stop.as_ref().is_some_and(Stop::leaves_clocks_running)
    }

    pub fn on_camera(&mut self, state: CameraState) {
        self.camera = Some(state);
    }

    pub fn camera(&self) -> Camera {
        match self.camera {
            None => Camera::Absent,
            Some(_) if !self.is_connected() => Camera::Disconnected,
            Some(CameraState::Working) => Camera::Live { is_bridges: true },
            Some(CameraState::Unplugged) => Camera::Unplugged,
            Some(CameraState::NoFfmpeg) => Camera::NoFfmpeg,
            Some(CameraState::NoPicture) => Camera::NoPicture,
        }
    }

    /// Tells the bridge which pictures are wanted, if that is news to it.
    pub fn demand(&mut self, demand: Demand) {
        let told = self.connection.as_mut().map(|connection| std::mem::replace(&mut connection.demand, demand));
        if told != Some(demand) {
            self.send(ServerMessage::Demand(demand));
        }
    }

    pub fn on_shown(&mut self, id: u64) {
        if self.works() && self.is_asking_for(id) {
            self.shown_at.get_or_insert_with(time::steady);
            self.in_doubt = false;
            self.stop.take_if(|stop| stop.has_resumed());
        }
    }

    pub fn on_sensed(&mut self, id: u64, sensed: Sensed) {
        if self.is_asking_for(id) {
            self.sensed = sensed;
        }
    }

    /// Takes a person's answer to the senses' question as if they had read it so.
    pub fn choose(&mut self, id: u64, uci: UciMove) -> Result<(), Error> {
        let is_open = self.is_asking_for(id);
        if !matches!(&self.sensed, Sensed::Unsure { moves } if is_open && moves.contains(&uci)) {
            return Err(Error::Invalid(Invalid::QuestionClosed));
        }
        self.sensed = Sensed::Move { uci };
        Ok(())
    }

    /// The move that has been made by hand in the position asked for. It is given only once.
    pub fn take_move(&mut self) -> Option<UciMove> {
        let Sensed::Move { uci } = self.sensed else { return None };
        self.sensed = Sensed::Nothing;
        Some(uci).filter(|_| self.request.as_ref().is_some_and(|request| request.hand_to_move))
    }

    pub fn senses(&self, is_shared: bool) -> SensesView {
        let (equipment, grid) = (self.equipment, self.grid);
        SensesView { equipment, expected: self.request.clone(), sensed: self.sensed.clone(), grid, is_shared }
    }

    /// Asks for the position at `ply`.
    pub fn show(&mut self, line: &Line, ply: Ply, hands: Hands) {
        let last_move = hands.made_last.zip(line.move_into(ply)).map(|(by_hand, played)| LastMove {
            before: line.fen_at(Ply(ply.0 - 1)),
            uci: line.uci(played),
            by_hand,
        });
        let (fen, chess960) = (line.fen_at(ply), line.is_chess960());
        self.request = Some(ShowRequest { id: 0, fen, chess960, last_move, hand_to_move: hands.to_move });
        self.ask();
    }

    pub fn is_asking_for(&self, id: u64) -> bool {
        self.request.as_ref().is_some_and(|request| request.id == id)
    }

    /// Since when the pieces have stood as asked.
    pub fn shown_at(&self) -> Option<Timestamp> {
        self.shown_at
    }

    pub fn is_faulty(&self) -> bool {
        (self.in_doubt || !self.works()) && !self.is_stopped_by_player()
    }

    /// Returns whether a bridge was there to take the message.
    pub fn send(&mut self, message: ServerMessage) -> bool {
        // A bridge that has stopped reading is dropped, and catches up when it reconnects.
        if self.connection.take_if(|connection| connection.outbox.try_send(message).is_err()).is_some() {
            self.doubt();
        }
        self.is_connected()
    }

    pub fn say(&mut self, text: impl Into<String>) {
        self.send(ServerMessage::Say { text: text.into() });
    }

    pub fn condition(&self, is_resetting: bool) -> Condition {
        match self.state().cloned() {
            None => Condition::Offline { reason: "The board is not connected to the site.".to_owned() },
            Some(BoardState::RobotOffline { reason }) => Condition::Offline { reason },
            Some(BoardState::Homing) => Condition::Homing,
            Some(BoardState::Ready) => Condition::Ready,
            Some(BoardState::Moving) if is_resetting => Condition::Resetting,
            Some(BoardState::Moving) => Condition::Moving,
            Some(BoardState::NeedsHelp { reason, squares }) => Condition::NeedsHelp {
                reason,
                squares: squares.iter().map(ToString::to_string).collect(),
                stopped_by: self.stop.as_ref().and_then(Stop::halted_by),
            },
        }
    }

    fn state(&self) -> Option<&BoardState> {
        self.connection.as_ref()?.state.as_ref()
    }

    fn works(&self) -> bool {
        matches!(self.state(), Some(BoardState::Ready | BoardState::Moving))
    }

    fn doubt(&mut self) {
        (self.in_doubt, self.shown_at) = (true, None);
        if !self.is_connected() {
            self.sensed = Sensed::Nothing;
        }
    }

    /// Each asking has a new id, so that an earlier answer cannot pass for this one.
    fn ask(&mut self) {
        (self.asked_at, self.shown_at, self.sensed) = (time::steady(), None, Sensed::Nothing);
        if let Some(request) = &mut self.request {
            request.id = rand::random::<u32>().into();
            let message = ServerMessage::Show(request.clone());
            self.send(message);
        }
    }
}
