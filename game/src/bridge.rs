//! The messages between the server and a board's bridge.
//!
//! The bridge opens a WebSocket at `{server}`[`PATH`] with `Authorization: Bearer <board token>`; a wrong or revoked
//! token gets 401. Each message is one JSON text frame.
//!
//! 1. The bridge sends [`BridgeMessage::Hello`], then its current [`BridgeMessage::State`] and
//!    [`BridgeMessage::View`].
//! 2. The server sends its latest [`ShowRequest`], if it has one, and a new one whenever the board should change.
//! 3. The bridge works out the motions from where it believes the pieces are, and answers [`BridgeMessage::Shown`].
//! 4. A bridge with a camera reports [`BridgeMessage::Camera`]. It sends pictures, to [`WHIP_PATH`] and [`STILL_PATH`]
//!    with the same token, only while the latest [`Demand`] on this socket asks for them.
//! 5. A bridge with senses reports [`BridgeMessage::Sensed`]. A move that it has read counts once the server has played
//!    it, and asked for the position after it.
//!
//! So the server needs no memory of what a bridge has done. Each side pings at least every [`PING_INTERVAL`], and
//! closes a socket that has been silent for [`SILENCE_LIMIT`]. The server pings each second, and stops the clocks
//! after three that go unanswered. A message that a side cannot read is logged and skipped, so new
//! kinds can be added without a new [`PROTOCOL_VERSION`].

use std::time::Duration;

use serde::{Deserialize, Serialize};
use shakmaty::fen::Fen;
use shakmaty::uci::UciMove;
use shakmaty::{CastlingMode, Chess, Piece, Square};

use crate::senses::{Equipment, Grid, Sensed};
use crate::{Millis, square_names};

/// Changes when an existing message changes its meaning. The server answers another version with
/// [`ServerMessage::Refused`].
pub const PROTOCOL_VERSION: u32 = 1;

/// Where the server accepts bridges.
pub const PATH: &str = "/api/bridge";

/// Where a board's video is published, by WHIP (RFC 9725). A bridge adds `?bridge=true`, and gives way to other tools.
pub const WHIP_PATH: &str = "/video/whip";

/// Where a bridge posts JPEG stills.
pub const STILL_PATH: &str = "/video/still";

/// A robot takes seconds over a move, so this shows every one.
pub const STILL_INTERVAL: Duration = Duration::from_secs(1);

/// Often enough to keep a home router's NAT entry alive.
pub const PING_INTERVAL: Duration = Duration::from_secs(10);

/// Three missed pings: the other side is gone, though TCP may not know it yet.
pub const SILENCE_LIMIT: Duration = Duration::from_secs(30);

/// What the server sends to a bridge.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(tag = "type", rename_all = "snake_case")]
#[allow(clippy::large_enum_variant, reason = "a few pass in a minute, and none is stored")]
pub enum ServerMessage {
    /// The position that the board should show.
    Show(ShowRequest),
    /// A button on the operator's page.
    Operate { command: OperatorCommand },
    /// A line for the terminal beside the board, such as the opponent's move or why a typed move was refused.
    Say { text: String },
    /// Sent on every change. A new socket begins with no demand.
    Demand(Demand),
    /// The corners that an admin has marked, or none if the bridge is to find them. Sent after the hello, and when set.
    Grid { grid: Option<Grid> },
    /// The server will not work with this bridge and closes the socket. The bridge prints the reason and gives up.
    Refused { reason: String },
}

/// What a bridge sends to the server.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(tag = "type", rename_all = "snake_case")]
pub enum BridgeMessage {
    /// Always the first message on a socket.
    Hello { version: u32, simulated: bool, layout: Layout, equipment: Equipment },
    /// Sent after the hello and on every change.
    State { state: BoardState },
    /// Comes before the state that tells of a fault, if the board had been out of order for so long unnoticed.
    Outage { lasted: Millis },
    /// Sent after the hello, when the pieces come to rest, and whenever they change other than by a leg.
    View(TopView),
    /// A leg starts now. [`TopView::apply`] gives the view after it.
    Leg(Leg),
    /// The board shows the request with this id and the robot is at rest. A superseded request gets no answer.
    Shown { id: u64 },
    /// A line that the person at the board typed, for the server to read as their move.
    Typed { text: String },
    /// Sent after the hello and on every change, by a bridge that has a camera.
    Camera { state: CameraState },
    /// How the pieces compare with the request of this id. Sent on every change.
    Sensed { id: u64, sensed: Sensed },
    /// Where the camera takes the board to be. Sent after the hello and on every change, by a bridge that reads moves.
    Grid { grid: Option<Grid> },
}

/// The pictures that somebody is waiting for.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Demand {
    pub video: bool,
    pub stills: bool,
}

/// It has no free text, because the public sees it and ffmpeg's complaints can quote a camera's password.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum CameraState {
    Working,
    Unplugged,
    NoFfmpeg,
    NoPicture,
}

/// The wanted state of the board: a move, a takeback, a reset and a recovery all look like this.
///
/// A newer request supersedes an older one as soon as the piece in motion is put down. A repeated request moves
/// nothing and is answered again.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct ShowRequest {
    /// Echoed in [`BridgeMessage::Shown`]. The bridge neither orders nor remembers ids.
    pub id: u64,
    pub fen: Fen,
    /// How to read the castling rights of [`LastMove::before`].
    pub chess960: bool,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub last_move: Option<LastMove>,
    /// The next move is to be made by hand, so the senses look for it.
    pub hand_to_move: bool,
}

impl ShowRequest {
    /// None if the FEN is no legal position.
    pub fn position(&self) -> Option<Chess> {
        self.fen.clone().into_position(CastlingMode::from_chess960(self.chess960)).ok()
    }
}

/// The move that led to [`ShowRequest::fen`].
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct LastMove {
    pub before: Fen,
    /// Castling may be written as the king's two steps or as king takes rook.
    pub uci: UciMove,
    /// The person at the board has already moved the pieces. They put a victim, and a pawn that promoted, on the
    /// capture square for its colour, and took the new piece from the promotion area. The robot only tidies up.
    pub by_hand: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum OperatorCommand {
    /// Ends the leg in progress, then moves nothing until `Resume` or `StandAsShown`.
    Stop,
    /// Runs the head to its end stops. It does not end a pause.
    Home,
    /// Ends a pause. The pieces are where the robot left them, or where [`BoardState::NeedsHelp`] asked for them.
    Resume,
    /// Ends a pause. The operator has set up every piece as the latest [`TopView`] shows it, storage included. The
    /// camera learns the pieces afresh.
    StandAsShown,
    /// The person at the board has finished their move, so the camera need not wait for it to settle.
    EndTurn,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(tag = "kind", rename_all = "snake_case")]
pub enum BoardState {
    /// The bridge cannot reach the robot, and keeps trying by itself.
    RobotOffline {
        reason: String,
    },
    Homing,
    Ready,
    Moving,
    /// Paused, by a fault or by [`OperatorCommand::Stop`], until the operator acts. Meanwhile the [`TopView`] shows
    /// how the table should look for the latest request, not how it does look.
    NeedsHelp {
        /// Whole sentences for the operator: what happened, and what to do.
        reason: String,
        /// The playing squares to check.
        #[serde(with = "square_names")]
        squares: Vec<Square>,
    },
}

/// A point of the table, in half squares from the centre of the cell where the head homes.
///
/// Two even coordinates are a cell's centre and two odd ones a corner. Seen from above, `x` grows to the right and
/// `y` away from the viewer.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub struct Point {
    pub x: u8,
    pub y: u8,
}

/// The fixed parts of a table.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Layout {
    /// The centre of the cell opposite (0, 0).
    pub far_corner: Point,
    /// The centres of two corner squares, which give the board's place and orientation.
    pub a1: Point,
    pub h8: Point,
    pub square_mm: f32,
    pub piece_mm: f32,
    pub slots: Vec<Slot>,
}

impl Layout {
    /// The centre of a playing square.
    pub fn centre(&self, square: Square) -> Point {
        let along = |first: u8, last: u8, index: u8| {
            if first < last { first.saturating_add(2 * index) } else { first.saturating_sub(2 * index) }
        };
        Point {
            x: along(self.a1.x, self.h8.x, square.file().into()),
            y: along(self.a1.y, self.h8.y, square.rank().into()),
        }
    }
}

/// A cell beside the board that has a purpose.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Slot {
    pub at: Point,
    #[serde(flatten)]
    pub purpose: SlotPurpose,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(tag = "purpose", rename_all = "snake_case")]
pub enum SlotPurpose {
    /// Holds a captured or spare piece.
    Storage {
        #[serde(with = "piece_letter")]
        piece: Piece,
    },
    /// Holds the spare that a person takes when they promote. The robot refills it.
    Promotion {
        #[serde(with = "piece_letter")]
        piece: Piece,
    },
    /// Where a person puts a white piece that leaves the board.
    WhiteCapture,
    /// Where a person puts a black piece that leaves the board.
    BlackCapture,
}

/// Everything on the table that moves.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct TopView {
    /// The magnet.
    pub head: Point,
    /// Every piece, on the board or beside it. No two share a point.
    pub pieces: Vec<PlacedPiece>,
}

impl TopView {
    /// Brings the view to the end of `leg`.
    pub fn apply(&mut self, leg: &Leg) {
        self.head = leg.to;
        if leg.piece.is_some()
            && let Some(dragged) = self.pieces.iter_mut().find(|placed| placed.at == leg.from)
        {
            dragged.at = leg.to;
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct PlacedPiece {
    #[serde(with = "piece_letter")]
    pub piece: Piece,
    pub at: Point,
}

/// One straight motion of the head.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Leg {
    pub from: Point,
    pub to: Point,
    /// Can be on with no piece: some firmware steers the head only by dragging.
    pub magnet: bool,
    /// The piece that is dragged along.
    #[serde(with = "optional_piece_letter")]
    pub piece: Option<Piece>,
    /// The expected duration.
    pub millis: u32,
}

/// A piece as its FEN letter.
mod piece_letter {
    use serde::de::Error;
    use serde::{Deserialize, Deserializer, Serializer};
    use shakmaty::Piece;

    pub fn serialize<S: Serializer>(piece: &Piece, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.serialize_char(piece.char())
    }

    pub fn deserialize<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Piece, D::Error> {
        read(char::deserialize(deserializer)?)
    }

    pub fn read<E: Error>(letter: char) -> Result<Piece, E> {
        Piece::from_char(letter).ok_or_else(|| E::custom(format!("{letter:?} is not a piece's letter")))
    }
}

mod optional_piece_letter {
    use serde::{Deserialize, Deserializer, Serialize, Serializer};
    use shakmaty::Piece;

    pub fn serialize<S: Serializer>(piece: &Option<Piece>, serializer: S) -> Result<S::Ok, S::Error> {
        piece.map(Piece::char).serialize(serializer)
    }

    pub fn deserialize<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Option<Piece>, D::Error> {
        Option::<char>::deserialize(deserializer)?.map(super::piece_letter::read).transpose()
    }
}

#[cfg(test)]
mod tests {
    use serde_json::{Value, json};
    use shakmaty::Color;

    use super::*;

    fn assert_round_trip<T: Serialize + for<'de> Deserialize<'de>>(wire: Value) {
        let message: T = serde_json::from_str(&wire.to_string()).unwrap();
        assert_eq!(serde_json::to_value(message).unwrap(), wire);
    }

    #[test]
    fn server_messages_keep_their_wire_form() {
        assert_round_trip::<ServerMessage>(json!({
            "type": "show", "id": 7, "fen": "4k3/8/8/8/8/8/4K3/8 b - - 1 1", "chess960": false,
            "last_move": {"before": "4k3/8/8/8/8/8/8/4K3 w - - 0 1", "uci": "e1e2", "by_hand": true},
            "hand_to_move": false,
        }));
        assert_round_trip::<ServerMessage>(json!({"type": "operate", "command": "stand_as_shown"}));
        assert_round_trip::<ServerMessage>(json!({"type": "demand", "video": true, "stills": false}));
    }

    #[test]
    fn bridge_messages_keep_their_wire_form() {
        let (near, far) = (json!({"x": 4, "y": 4}), json!({"x": 18, "y": 18}));
        for wire in [
            json!({"type": "hello", "version": 1, "simulated": true, "layout": {
                "far_corner": {"x": 22, "y": 22}, "a1": near, "h8": far, "square_mm": 64.0, "piece_mm": 28.0,
                "slots": [{"at": near, "purpose": "storage", "piece": "q"}, {"at": far, "purpose": "white_capture"}],
            }, "equipment": {"robot": true, "sight": true, "keys": false}}),
            json!({"type": "sensed", "id": 7, "sensed": {"kind": "unsure", "moves": ["e2e4", "e2e3"]}}),
            json!({"type": "sensed", "id": 7, "sensed": {"kind": "mismatch", "white": ["e1"], "black": [], "wrong": ["e8"]}}),
            json!({"type": "grid", "grid": [[0, 9000], [9000, 9000], [9000, 0], [0, 0]]}),
            json!({"type": "state", "state": {"kind": "needs_help", "reason": "Stopped.", "squares": ["e2", "e4"]}}),
            json!({"type": "camera", "state": "no_ffmpeg"}),
            json!({"type": "view", "head": near, "pieces": [{"piece": "K", "at": far}]}),
            json!({"type": "leg", "from": near, "to": far, "magnet": true, "piece": "n", "millis": 2240}),
            json!({"type": "leg", "from": near, "to": far, "magnet": false, "piece": null, "millis": 2240}),
        ] {
            assert_round_trip::<BridgeMessage>(wire);
        }
    }

    #[test]
    fn squares_follow_the_orientation() {
        let (low, high) = (Point { x: 4, y: 4 }, Point { x: 18, y: 18 });
        let layout = |a1, h8| Layout { far_corner: high, a1, h8, square_mm: 64.0, piece_mm: 28.0, slots: Vec::new() };
        assert_eq!(layout(low, high).centre(Square::E2), Point { x: 12, y: 6 });
        assert_eq!(layout(high, low).centre(Square::E2), Point { x: 10, y: 16 });
    }

    #[test]
    fn only_a_leg_with_a_piece_moves_one() {
        let (from, to, piece) = (Point { x: 4, y: 4 }, Point { x: 4, y: 8 }, Color::White.rook());
        let mut view = TopView { head: from, pieces: vec![PlacedPiece { piece, at: from }] };
        view.apply(&Leg { from, to, magnet: false, piece: None, millis: 1 });
        assert_eq!((view.head, view.pieces[0].at), (to, from));
        view.apply(&Leg { from, to, magnet: true, piece: Some(piece), millis: 1 });
        assert_eq!(view.pieces[0].at, to);
    }
}
