//! What pages are told about physical boards, and what members can ask of one.

mod camera;
mod dismissal;
mod settings;

use serde::{Deserialize, Serialize};
use shakmaty::fen::Fen;
use shakmaty::uci::UciMove;

pub use self::camera::{Camera, CameraUse};
pub use self::dismissal::Dismissal;
pub use self::settings::{Admission, BoardSettings, OpeningHours};
use crate::bridge::{Layout, Leg, OperatorCommand, ShowRequest, TopView};
use crate::engines::EngineChoice;
use crate::senses::{Equipment, Grid, Sensed};
use crate::view::Identity;
use crate::{BoardId, GameId, GameResult, Millis, Ply, Side, TimeControl};

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(tag = "kind", rename_all = "snake_case")]
pub enum Condition {
    Offline { reason: String },
    Homing,
    Ready,
    Moving,
    Resetting,
    NeedsHelp { reason: String, squares: Vec<String>, stopped_by: Option<Identity> },
}

/// Who moves the pieces of the person at the board.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Handling {
    ByHand,
    ByRobot,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct SeatView {
    pub person: Identity,
    pub handling: Handling,
    /// The board waits for this person: to keep their hands clear of the robot, or with none to set the pieces up.
    pub go_ahead_wanted: bool,
    /// The queue waits for a game of theirs that has gone from the board to the screen.
    pub is_busy: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(tag = "kind", rename_all = "snake_case")]
pub enum Opponent {
    Engine {
        level: EngineChoice,
    },
    /// Whoever sits at the board.
    Seated,
    /// Two people at the board, which records their casual game: the one in the seat, and a member or a guest.
    Across,
}

/// The game that someone queues for.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct GameRequest {
    pub opponent: Opponent,
    /// Drawn by lot if absent.
    pub side: Option<Side>,
    pub time_control: Option<TimeControl>,
    pub rated: bool,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Waiting {
    /// Of this place in the queue.
    pub id: i64,
    pub person: Identity,
    pub game_request: GameRequest,
    /// An estimate, in whole minutes.
    pub wait: Millis,
    /// It is their turn, and they have this long to take it.
    pub called_for: Option<Millis>,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct ReplayView {
    pub title: String,
    pub fen: Fen,
    pub last_move: Option<UciMove>,
    pub ply: Ply,
    pub length: Ply,
    /// For the go-ahead of the person at the board.
    pub is_waiting: bool,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct BoardView {
    pub id: BoardId,
    pub name: String,
    pub simulated: bool,
    pub condition: Condition,
    pub settings: BoardSettings,
    pub is_open: bool,
    pub seat: Option<SeatView>,
    /// The game being played, or else the last one.
    pub game: Option<GameId>,
    pub is_playing: bool,
    pub replay: Option<ReplayView>,
    pub queue: Vec<Waiting>,
    /// Those who have lately lost their place, and have not taken a new one.
    pub dismissed: Vec<(Identity, Dismissal)>,
    pub viewers: u32,
    pub camera: Camera,
    pub senses: SensesView,
}

/// What a board is fitted with, and what it makes of its pieces.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct SensesView {
    pub equipment: Equipment,
    /// How the pieces should stand.
    pub expected: Option<ShowRequest>,
    pub sensed: Sensed,
    pub grid: Option<Grid>,
    /// Both players of the game under way sit at the board.
    pub is_shared: bool,
}

/// The table from above.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct TableView {
    pub layout: Layout,
    pub top: TopView,
}

/// What the server sends on a board's WebSocket. A page sends only pings.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(tag = "type", rename_all = "snake_case")]
pub enum BoardNews {
    Board(Box<BoardView>),
    Table(TableView),
    /// A motion that begins now, from the last table.
    Leg(Leg),
    /// The board has been revoked, or has given way to a real one. Nothing follows.
    Gone,
    Pong,
}

/// What a member, the person at the board or an admin can ask of a board. The club decides who may ask what.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(tag = "type", rename_all = "snake_case")]
pub enum BoardRequest {
    Join {
        game_request: GameRequest,
        /// The board's code, to sit across from the person in the seat.
        #[serde(default)]
        code: String,
        /// Whom the asker saw in the seat, so that they are not queued to play a newcomer.
        #[serde(default)]
        seated: Option<Identity>,
    },
    LeaveQueue,
    TakeTurn,
    /// Also changes the handling of someone already seated.
    Sit {
        code: String,
        handling: Handling,
    },
    Stand,
    GoAhead,
    /// Answers the senses' question about the position that was asked for under this id.
    Choose {
        id: u64,
        uci: UciMove,
    },
    /// These two are for a game whose players both sit at the board, and have agreed.
    Conclude {
        result: GameResult,
    },
    TakeBack {
        /// The id of the position that the person saw, so that a second tap takes no further move back.
        id: u64,
    },
    Operate {
        command: OperatorCommand,
    },
    FinishOnScreen {
        game: GameId,
    },
    /// Removes one place from the queue.
    Skip {
        id: i64,
    },
    ClearQueue,
    /// A game's id or link, or a PGN.
    Replay {
        game: String,
    },
    StopReplay,
    SwitchCamera {
        on: bool,
    },
    /// Marks the board's corners in the camera's picture, or with none has the bridge look for them.
    MarkGrid {
        grid: Option<Grid>,
    },
    /// Changes what differs between the two, and leaves the rest as it is now.
    Configure {
        seen: Box<BoardSettings>,
        settings: Box<BoardSettings>,
    },
}
