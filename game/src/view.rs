//! What pages are told about games and their players.

use std::fmt;

use serde::{Deserialize, Serialize};
use shakmaty::fen::Fen;
use shakmaty::uci::UciMove;

use crate::elo::ShownRating;
use crate::engines::EngineId;
use crate::{
    AnyLine, BoardId, BySide, Claim, ClockReading, Ending, GameId, Hold, Line, LineError, Millis, Offers, PlayedMove,
    Ply, Rules, Side, Terms, Timestamp,
};

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(tag = "kind", rename_all = "snake_case")]
pub enum Identity {
    Member {
        name: String,
    },
    Engine {
        /// None while it is a mystery.
        id: Option<EngineId>,
        name: String,
    },
    /// Someone at a physical board who has no account.
    Guest,
}

impl fmt::Display for Identity {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Identity::Member { name } | Identity::Engine { name, .. } => f.write_str(name),
            Identity::Guest => f.write_str("Guest"),
        }
    }
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct PlayerView {
    pub identity: Identity,
    /// As the game began. Members have none in an untimed game.
    pub rating: Option<ShownRating>,
    pub bot: bool,
}

/// Where a game is, or was, played.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Venue {
    pub board: BoardId,
    /// The sides whose players sit at the board.
    pub seated: BySide<bool>,
}

/// What is settled when a game is made.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct GameInfo {
    pub id: GameId,
    pub players: BySide<PlayerView>,
    pub rules: Rules,
    pub venue: Option<Venue>,
    pub created_at: Timestamp,
}

impl GameInfo {
    /// Such as "Rated blitz · 3+2".
    pub fn terms(&self) -> String {
        let (Rules { start, checkers, time_control, days, rated, odds, .. }, kind) =
            (self.rules.clone(), self.rules.kind());
        let ballot = checkers.as_ref().and_then(|start| start.ballot.clone());
        let set_up = checkers
            .map(|start| start.position)
            .filter(|&it| ballot.is_none() && it != kempelen_checkers::Position::START);
        let fen = start.fen.map(|fen| fen.to_string()).or(set_up.map(|position| position.to_string()));
        let own_clock = odds.map(|odds| odds.clock);
        let terms =
            Terms { kind, time_control, days, rated, chess960: start.chess960, fen, own_clock, ..Terms::default() };
        terms.describe() + &ballot.map(|moves| format!(" · ballot {moves}")).unwrap_or_default()
    }

    pub fn title(&self) -> String {
        let [first, second] = self.rules.kind().sides().map(|side| &self.players[side].identity);
        format!("{first} – {second}")
    }
}

/// Everything but the moves that changes as a game goes on.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct GameStatus {
    /// Grows by one with each change. It starts afresh when the server does.
    pub version: u64,
    pub clock: Option<ClockReading>,
    /// Until then the game can be aborted, and not resigned.
    pub has_started: bool,
    /// How long the player to move has left to make their first move.
    pub first_move_within: Option<Millis>,
    pub offers: Offers,
    pub hold: Option<Hold>,
    /// The player to move has not been back since the physical board interrupted the game, so their clock waits.
    pub awaited: Option<Side>,
    /// In a slow game, the player to move is on holiday until then.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub holiday_until: Option<Timestamp>,
    pub ending: Option<Ending>,
    pub rating_changes: BySide<Option<i32>>,
    pub claim: Option<Claim>,
    pub rematch_offer: Option<Side>,
    pub rematch: Option<GameId>,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct GameView {
    pub info: GameInfo,
    pub moves: Vec<PlayedMove>,
    pub status: GameStatus,
}

/// The step from one version of a game to the next.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct GameUpdate {
    /// How many of the earlier moves still stand.
    pub keep: Ply,
    pub append: Vec<PlayedMove>,
    pub status: GameStatus,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
#[error("a version of the game was missed")]
pub struct MissedVersion;

impl GameView {
    pub fn any_line(&self) -> Result<AnyLine, LineError> {
        self.info.rules.line(&self.moves)
    }

    /// Of a game of chess.
    pub fn line(&self) -> Result<Line, LineError> {
        self.any_line()?.into_chess()
    }

    pub fn update_from(&self, earlier: &GameView) -> GameUpdate {
        let keep = self.moves.iter().zip(&earlier.moves).take_while(|(new, old)| new == old).count();
        GameUpdate { keep: Ply(keep), append: self.moves[keep..].to_vec(), status: self.status.clone() }
    }

    pub fn apply(&mut self, update: GameUpdate) -> Result<(), MissedVersion> {
        if update.status.version != self.status.version + 1 {
            return Err(MissedVersion);
        }
        self.moves.truncate(update.keep.0);
        self.moves.extend(update.append);
        self.status = update.status;
        Ok(())
    }
}

/// A position, and the move that led to it.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Picture {
    Chess { fen: Fen, last_move: Option<UciMove> },
    Checkers { fen: kempelen_checkers::Position, last_move: Option<crate::MoveCode> },
}

impl Picture {
    pub fn of(line: &AnyLine) -> Picture {
        match line {
            AnyLine::Chess(line) => Picture::Chess {
                fen: line.fen_at(line.ply()),
                last_move: line.move_into(line.ply()).map(|last| line.uci(last)),
            },
            AnyLine::Checkers(line) => {
                Picture::Checkers { fen: line.position(), last_move: line.move_into(line.ply()).map(Into::into) }
            }
        }
    }

    pub fn turn(&self) -> Side {
        match self {
            Picture::Chess { fen, .. } => fen.as_setup().turn.into(),
            Picture::Checkers { fen, .. } => fen.turn().into(),
        }
    }
}

/// A game in a list.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct GameSummary {
    pub info: GameInfo,
    pub picture: Picture,
    pub ending: Option<Ending>,
    pub rating_changes: BySide<Option<i32>>,
    /// The side of the member who is looking, if they play.
    pub you: Option<Side>,
    /// For that member's move in a slow game.
    pub hours_left: Option<i64>,
}
