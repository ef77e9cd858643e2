//! The state of one game, and what players can do to it.

mod absence;
mod berserk;
mod correspondence;
mod deadlines;
mod interruptions;
mod offers;
mod refusal;

use serde::{Deserialize, Serialize};

pub use self::absence::Claim;
pub use self::correspondence::AFTER_HOLIDAY;
use self::offers::OfferHistory;
pub use self::offers::Offers;
pub use self::refusal::Refusal;
use crate::checkers::CheckersStart;
use crate::clock::Clock;
use crate::elo::RatingPool;
use crate::ids::TournamentId;
use crate::{
    AnyLine, BySide, ClockReading, Ending, GameKind, GameResult, Lag, LineError, Millis, MoveCode, Ply, Reason, Side,
    Start, TimeControl, Timestamp,
};

/// The terms of a game.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Rules {
    pub start: Start,
    /// With this it is a game of checkers, and `start` means nothing.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub checkers: Option<CheckersStart>,
    pub time_control: Option<TimeControl>,
    /// For each move, in place of a time control.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub days: Option<u8>,
    pub odds: Option<Odds>,
    pub rated: bool,
    /// The engine grants takebacks at once, takes no draws, and waits for a first move.
    pub engines: BySide<bool>,
    /// A physical board shows the game, which is held after each change until the pieces have followed.
    pub on_board: bool,
    /// Such a game cannot be aborted or paused, since others wait for it.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub tournament: Option<TournamentGame>,
}

impl Rules {
    pub fn kind(&self) -> GameKind {
        if self.checkers.is_some() { GameKind::Checkers } else { GameKind::Chess }
    }

    pub fn line(&self, moves: &[PlayedMove]) -> Result<AnyLine, LineError> {
        AnyLine::new(&self.start, self.checkers.as_ref(), moves.iter().map(|played| played.uci))
    }

    pub fn is_between_people(&self) -> bool {
        self.engines == BySide::default()
    }

    /// Where its players' ratings come from. An untimed game has none, nor has checkers against the engine.
    pub fn rating_pool(&self) -> Option<RatingPool> {
        match self.is_between_people() {
            true => RatingPool::between_people(self.kind(), self.time_control, self.days),
            false => (self.kind().is_chess() && self.time_control.is_some()).then_some(RatingPool::Engines),
        }
    }

    pub fn starting_clocks(&self) -> Option<BySide<Millis>> {
        let control = self.time_control?;
        let usual = |side| if self.berserk()[side] { berserk::starting_clock(control) } else { control.start() };
        Some(BySide::from_fn(|side| self.odds.filter(|odds| odds.side == side).map_or(usual(side), |odds| odds.clock)))
    }
}

/// What a game on screen knows of the tournament that it is played in.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct TournamentGame {
    pub id: TournamentId,
    pub name: String,
    /// An arena has none.
    pub round: Option<usize>,
    /// Who has given up half of their clock and the increment, where that is allowed.
    pub berserk: Option<BySide<bool>>,
}

/// Time odds: one side starts with this clock instead of the base time.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Odds {
    pub side: Side,
    pub clock: Millis,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct PlayedMove {
    pub uci: MoveCode,
    /// The mover's time after the move, increment included.
    pub clock: Option<Millis>,
}

/// What has to be stored to carry a game on. The default is a game about to begin.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Progress {
    pub moves: Vec<PlayedMove>,
    /// As of the last move, or of the ending.
    pub clocks: Option<BySide<Millis>>,
    pub paused: bool,
    /// Who has not been back since the physical board interrupted the game.
    pub awaited: BySide<bool>,
    /// Only a slow game keeps these.
    pub offers: Offers,
    pub ending: Option<Ending>,
}

/// Why both clocks stand still and no move is taken. Of several, the last listed here is the one shown.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Hold {
    /// The physical board is catching up with the game.
    RobotMoving,
    /// The game has lost its server or its database, or the player to move is not back from that yet.
    Outage,
    /// The physical board is offline or needs help.
    BoardFault,
    /// The players have agreed to a pause.
    Agreed,
}

/// What a player can do.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(tag = "type", rename_all = "snake_case")]
pub enum Action {
    /// The ply makes it safe to send a move twice.
    Move {
        ply: Ply,
        uci: MoveCode,
        lag: Lag,
    },
    Abort,
    Resign,
    /// Offers a draw, or accepts the opponent's offer.
    Draw,
    /// Unlike [`Action::Draw`], it never becomes an offer, however late it comes. So too for the other two.
    AcceptDraw,
    DeclineDraw,
    /// Asks for a takeback, or grants the opponent's request.
    Takeback,
    AcceptTakeback,
    DeclineTakeback,
    /// Asks to pause or to play on, or agrees to the opponent's request.
    Pause,
    AcceptPause,
    DeclinePause,
    /// These end a game whose other player has gone.
    ClaimWin,
    ClaimDraw,
    /// Reports that the player's own clock shows zero.
    Flag,
    /// In an arena, before one's first move.
    Berserk,
}

/// One game, from its first move to its ending.
///
/// ```
/// use kempelen_game::{Action, Game, Lag, Ply, Progress, Refusal, Rules, Side, Timestamp};
///
/// let now = Timestamp(0);
/// let mut game = Game::new(Rules::default(), Progress::default(), now)?;
/// let e4 = Action::Move { ply: Ply(0), uci: "e2e4".parse()?, lag: Lag::default() };
/// game.act(Side::White, e4, now)?;
/// assert_eq!(game.act(Side::White, e4, now), Err(Refusal::AlreadyPlayed));
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Clone, Debug)]
pub struct Game {
    rules: Rules,
    line: AnyLine,
    moves: Vec<PlayedMove>,
    clock: Option<Clock>,
    offers: Offers,
    history: BySide<OfferHistory>,
    holds: Vec<Hold>,
    ending: Option<Ending>,
    turn_began: Timestamp,
    paused_at: Timestamp,
    fault_began: Timestamp,
    absent_since: BySide<Option<Timestamp>>,
    awaited: BySide<bool>,
    /// How much of the current wait for a player had passed before the game was carried on.
    waited_before: Millis,
    /// A game that is taken back to its first move is still under way.
    was_taken_back: bool,
    /// When each player's latest holiday ends or ended.
    holidays: BySide<Option<Timestamp>>,
}

impl Game {
    /// Begins a game, or carries one on from its stored progress.
    pub fn new(rules: Rules, progress: Progress, now: Timestamp) -> Result<Game, LineError> {
        let banked = progress.clocks.or(rules.starting_clocks());
        let clock =
            rules.time_control.zip(banked).map(|(control, banked)| Clock::new(control, banked, rules.berserk()));
        let mut game = Game {
            line: rules.line(&progress.moves)?,
            rules,
            moves: progress.moves,
            clock,
            offers: progress.offers,
            history: BySide::default(),
            holds: Vec::new(),
            ending: progress.ending,
            turn_began: now,
            paused_at: now,
            fault_began: now,
            absent_since: BySide::default(),
            awaited: progress.awaited,
            waited_before: Millis::ZERO,
            was_taken_back: false,
            holidays: BySide::default(),
        };
        game.set_hold(Hold::Agreed, progress.paused, now);
        game.begin_turn(now);
        Ok(game)
    }

    pub fn rules(&self) -> &Rules {
        &self.rules
    }

    pub fn line(&self) -> &AnyLine {
        &self.line
    }

    pub fn moves(&self) -> &[PlayedMove] {
        &self.moves
    }

    pub fn offers(&self) -> Offers {
        self.offers
    }

    pub fn ending(&self) -> Option<Ending> {
        self.ending
    }

    pub fn hold(&self) -> Option<Hold> {
        self.holds.iter().copied().max()
    }

    pub fn is_held_for(&self, hold: Hold) -> bool {
        self.holds.contains(&hold)
    }

    pub fn clock_reading(&self, now: Timestamp) -> Option<ClockReading> {
        self.clock.as_ref().map(|clock| clock.read(now)).or_else(|| self.days_as_clock(now))
    }

    pub fn progress(&self) -> Progress {
        Progress {
            moves: self.moves.clone(),
            clocks: self.clock.as_ref().map(Clock::banked),
            paused: self.is_held_for(Hold::Agreed),
            awaited: self.awaited,
            offers: if self.rules.days.is_some() && self.has_started() { self.offers } else { Offers::default() },
            ending: self.ending,
        }
    }

    /// Whether both sides have moved. Until then the clocks wait and the game can be aborted.
    pub fn has_started(&self) -> bool {
        self.line.ply() >= Ply(2) || self.was_taken_back
    }

    /// For a game that is carried on after a takeback, which its moves do not show.
    pub fn resume_after_takeback(&mut self, now: Timestamp) {
        self.was_taken_back = true;
        self.run_clock(now);
    }

    /// A refused action changes nothing. A move that comes too late is not played, and loses on time.
    pub fn act(&mut self, side: Side, action: Action, now: Timestamp) -> Result<(), Refusal> {
        match action {
            Action::Move { ply, uci, .. } if self.was_played(side, ply, uci) => Err(Refusal::AlreadyPlayed),
            _ if self.ending.is_some() => Err(Refusal::GameOver),
            Action::Move { ply, uci, lag } => self.play(side, ply, uci, lag, now),
            Action::Abort | Action::Pause if self.rules.tournament.is_some() => Err(Refusal::NotInTournament),
            Action::Berserk => self.go_berserk(side),
            Action::Abort if self.has_started() => Err(Refusal::TooLateToAbort),
            Action::Abort => {
                self.call_off(now);
                Ok(())
            }
            Action::Resign if !self.has_started() => Err(Refusal::NotStarted),
            Action::Resign => {
                let result = if self.line.can_win(!side) { GameResult::win_for(!side) } else { GameResult::Draw };
                self.end(Ending { result, reason: Reason::Resignation }, now);
                Ok(())
            }
            Action::AcceptDraw if self.offers.draw != Some(!side) => Err(Refusal::NoOffer),
            Action::AcceptTakeback if self.offers.takeback != Some(!side) => Err(Refusal::NoOffer),
            Action::AcceptPause if self.offers.pause != Some(!side) => Err(Refusal::NoOffer),
            Action::Draw | Action::AcceptDraw => self.offer_draw(side, now),
            Action::DeclineDraw => self.decline_draw(side),
            Action::Takeback | Action::AcceptTakeback => self.ask_takeback(side, now),
            Action::DeclineTakeback => self.decline_takeback(side, now),
            Action::Pause | Action::AcceptPause => self.ask_pause(side, now),
            Action::DeclinePause => self.decline_pause(side, now),
            Action::ClaimWin => self.claim_game(side, true, now),
            Action::ClaimDraw => self.claim_game(side, false, now),
            Action::Flag => self.admit_flag(side, now),
        }
    }

    /// Ends the game with no result, however far it has come.
    pub fn call_off(&mut self, now: Timestamp) {
        self.end(Ending::void(Reason::Aborted), now);
    }

    /// Strikes out the result of a finished game.
    pub fn void(&mut self) {
        if let Some(ending) = self.ending.as_mut().filter(|ending| ending.result != GameResult::Void) {
            *ending = Ending::void(Reason::Voided);
        }
    }

    /// Puts a hold on the game or lifts it. Play goes on once the last is lifted.
    pub fn set_hold(&mut self, hold: Hold, held: bool, now: Timestamp) {
        if self.ending.is_some() || self.is_held_for(hold) == held {
            return;
        }
        if held {
            self.holds.push(hold);
        } else {
            self.holds.retain(|&other| other != hold);
            self.turn_began = now;
        }
        self.run_clock(now);
    }

    /// Takes time out of the current turn that was not the player's own, for the clock and for every deadline.
    pub fn excuse(&mut self, lost: Millis, now: Timestamp) {
        self.turn_began = (self.turn_began + lost).min(now);
        if let Some(clock) = &mut self.clock {
            clock.excuse(lost, now);
        }
    }

    fn was_played(&self, side: Side, ply: Ply, uci: MoveCode) -> bool {
        let played = self.moves.get(ply.0).map(|played| played.uci);
        played.is_some() && self.line.mover_at(ply) == side && self.line.spelling_at(ply, uci) == played
    }

    fn play(&mut self, side: Side, ply: Ply, uci: MoveCode, lag: Lag, now: Timestamp) -> Result<(), Refusal> {
        if side != self.line.turn() {
            return Err(Refusal::NotYourTurn);
        }
        if ply != self.line.ply() {
            return Err(Refusal::WrongPly);
        }
        let uci = self.line.spelling_at(ply, uci).ok_or(Refusal::IllegalMove)?;
        if self.hold().is_some() {
            return Err(Refusal::Held);
        }
        if self.clock.as_mut().is_some_and(|clock| !clock.punch(lag, now)) {
            self.flag(now);
            return Ok(());
        }

        self.line.play(uci);
        self.awaited[side] = false;
        let clock = self.clock.as_ref().map(|clock| clock.banked()[side]);
        self.moves.push(PlayedMove { uci, clock });
        // A move declines the opponent's draw offer, and makes any takeback request mean something else.
        self.offers = Offers { draw: self.offers.draw.filter(|&offerer| offerer == side), ..Offers::default() };
        match self.line.ending() {
            Some(ending) => self.end(ending, now),
            None => self.begin_turn(now),
        }
        Ok(())
    }

    fn begin_turn(&mut self, now: Timestamp) {
        (self.turn_began, self.waited_before) = (now, Millis::ZERO);
        if self.rules.on_board {
            self.set_hold(Hold::RobotMoving, true, now);
        }
        self.run_clock(now);
    }

    /// The first ending stands.
    fn end(&mut self, ending: Ending, now: Timestamp) {
        self.ending.get_or_insert(ending);
        self.offers = Offers::default();
        self.holds.clear();
        self.awaited = BySide::default();
        self.run_clock(now);
    }

    fn run_clock(&mut self, now: Timestamp) {
        let runs =
            self.has_started() && self.ending.is_none() && self.holds.is_empty() && self.awaited_mover().is_none();
        if let Some(clock) = &mut self.clock {
            clock.run_for(runs.then(|| self.line.turn()), now);
        }
    }
}
