//! Stands between the site and the robot: it tells the senses what to expect, reports what they read, and keeps the
//! robot's word that a position is shown back until the camera agrees.

use std::time::Duration;

use kempelen_game::{
    bridge::{BoardState, BridgeMessage, OperatorCommand, ShowRequest},
    senses::{Equipment, Grid, Sensed},
};
use kempelen_sight::Expected;
use shakmaty::{Bitboard, Board, Position};

use super::{Observation, Sense, keys::Keys, sight::Sight};
use crate::{ControllerCommand, Event, Settings, controller::differences};

/// A network camera's picture can be this late, so until then a piece may only seem not to have arrived.
const CAMERA_LAG: Duration = Duration::from_secs(3);
/// The clocks stand still during the check, so a hand held over the board must not prolong it.
const ARRIVAL_LIMIT: Duration = Duration::from_secs(8);

pub(in crate::senses) enum Input {
    Command(ControllerCommand),
    Event(Event),
    Observed(Observation),
}

#[derive(Debug)]
pub(in crate::senses) enum Output {
    Command(ControllerCommand),
    Message(BridgeMessage),
}

pub struct MoveDetector {
    /// The surest first.
    senses: Vec<Box<dyn Sense>>,
    pub(in crate::senses) equipment: Equipment,
    request: Option<ShowRequest>,
    /// How the pieces stood before the request, until they have been seen to follow it.
    before: Option<Board>,
    expected: Option<Expected>,
    state: BoardState,
    robot_is_done: bool,
    /// Since when the robot's answer to the request has been kept back.
    checking_since: Option<Duration>,
    reported: Option<(u64, Sensed)>,
    reported_grid: Option<Grid>,
}

impl MoveDetector {
    /// None for a board with no senses.
    pub fn new(settings: &Settings) -> Option<Self> {
        let equipment = settings.equipment();
        let keys = equipment.keys.then(|| Box::new(Keys::default()) as Box<dyn Sense>);
        let sight = equipment.sight.then(|| Box::new(Sight::new(settings.senses.wait_for_button)) as Box<dyn Sense>);
        let senses: Vec<_> = keys.into_iter().chain(sight).collect();
        (!senses.is_empty()).then(|| Self::with(senses, equipment))
    }

    fn with(senses: Vec<Box<dyn Sense>>, equipment: Equipment) -> Self {
        Self {
            senses,
            equipment,
            request: None,
            before: None,
            expected: None,
            state: BoardState::Homing,
            robot_is_done: false,
            checking_since: None,
            reported: None,
            reported_grid: None,
        }
    }

    /// With no input, only time has passed.
    pub(in crate::senses) fn handle(&mut self, input: Option<Input>, now: Duration) -> Vec<Output> {
        let mut outputs = Vec::new();
        match input {
            Some(Input::Command(command)) => {
                self.note_command(&command, now);
                outputs.push(Output::Command(command));
            }
            Some(Input::Event(Event::Message(message))) => {
                outputs.extend(self.pass_on(message, now).map(Output::Message))
            }
            Some(Input::Event(Event::Button)) => self.observe(&Observation::EndTurn, now),
            Some(Input::Observed(Observation::Picture(_))) if !self.pieces_rest() => {}
            Some(Input::Observed(observation)) => self.observe(&observation, now),
            Some(Input::Event(Event::Handled(_))) | None => {}
        }
        self.update_expectation();
        if self.senses.iter().any(|sense| sense.reading(now) == Sensed::Matches) {
            self.before = None;
            self.update_expectation();
        }
        let reading = self.reading(now);
        outputs.extend(self.check_arrival(&reading, now));
        self.report(reading, &mut outputs);
        outputs
    }

    fn note_command(&mut self, command: &ControllerCommand, now: Duration) {
        match command {
            ControllerCommand::Show(request) => {
                let shown = self.request.replace(*request.clone()).map(|earlier| earlier.fen);
                // A request is repeated after each reconnection, and a move made meanwhile must survive that.
                if shown.as_ref() != Some(&request.fen) {
                    let before = shown.or_else(|| Some(request.last_move.clone()?.before));
                    self.before = before.map(|fen| fen.into_setup().board);
                    self.robot_is_done = !self.equipment.robot;
                }
                self.checking_since = None;
            }
            ControllerCommand::Operate(OperatorCommand::EndTurn) => self.observe(&Observation::EndTurn, now),
            ControllerCommand::Operate(OperatorCommand::StandAsShown) => {
                self.before = None;
                self.update_expectation();
                self.observe(&Observation::Vouched, now);
            }
            ControllerCommand::Mark(grid) => self.observe(&Observation::Marked(*grid), now),
            ControllerCommand::Operate(_) | ControllerCommand::Misplaced(_) => {}
        }
    }

    fn pass_on(&mut self, message: BridgeMessage, now: Duration) -> Option<BridgeMessage> {
        match &message {
            BridgeMessage::State { state } => {
                self.state = state.clone();
                // After a pause or an outage the robot answers again.
                self.checking_since.take_if(|_| matches!(state, BoardState::NeedsHelp { .. }));
            }
            BridgeMessage::Shown { id } if self.request.as_ref().is_some_and(|request| request.id == *id) => {
                self.robot_is_done = true;
                if self.equipment.robot && self.equipment.sight {
                    self.checking_since = Some(now);
                    return None;
                }
            }
            _ => {}
        }
        Some(message)
    }

    fn pieces_rest(&self) -> bool {
        match self.state {
            BoardState::Moving => false,
            BoardState::Ready => self.robot_is_done,
            BoardState::Homing | BoardState::RobotOffline { .. } | BoardState::NeedsHelp { .. } => true,
        }
    }

    fn observe(&mut self, observation: &Observation, now: Duration) {
        self.senses.iter_mut().for_each(|sense| sense.observe(observation, now));
    }

    fn update_expectation(&mut self) {
        let Some((request, position)) = self.request.as_ref().and_then(|request| Some((request, request.position()?)))
        else {
            return;
        };
        let may_move =
            request.hand_to_move && self.robot_is_done && !matches!(self.state, BoardState::NeedsHelp { .. });
        let before = self.before.clone().filter(|before| before != position.board());
        let expected = Expected { position, before, may_move };
        if self.expected.as_ref() != Some(&expected) {
            self.senses.iter_mut().for_each(|sense| sense.expect(&expected));
            self.expected = Some(expected);
        }
    }

    /// A move or a question from any sense comes before what the others have to report.
    fn reading(&self, now: Duration) -> Sensed {
        let readings = self.senses.iter().map(|sense| sense.reading(now));
        let rank = |reading: &Sensed| match reading {
            Sensed::Move { .. } => 0,
            Sensed::Unsure { .. } => 1,
            Sensed::Nothing => 3,
            _ => 2,
        };
        readings.min_by_key(rank).unwrap_or_default()
    }

    fn check_arrival(&mut self, reading: &Sensed, now: Duration) -> Option<Output> {
        let (waited, request) = (now.saturating_sub(self.checking_since?), self.request.as_ref()?);
        let misplaced = match (reading, &self.before) {
            (Sensed::Mismatch { wrong, .. }, _) => Some(wrong.iter().copied().collect::<Bitboard>()),
            (Sensed::Behind, Some(before)) => Some(differences(before, &request.fen.as_setup().board)),
            _ => None,
        };
        let output = match (misplaced, reading) {
            (Some(_), _) if waited < CAMERA_LAG => return None,
            (Some(squares), _) => Output::Command(ControllerCommand::Misplaced(squares)),
            (None, Sensed::Nothing) if waited < ARRIVAL_LIMIT => return None,
            // A camera that cannot see is no reason to stop the game.
            (None, _) => Output::Message(BridgeMessage::Shown { id: request.id }),
        };
        self.checking_since = None;
        Some(output)
    }

    fn report(&mut self, sensed: Sensed, outputs: &mut Vec<Output>) {
        // While the robot's work is being checked, a difference is not the person's to mend.
        let sensed = if self.checking_since.is_some() { Sensed::Nothing } else { sensed };
        let news = self.request.as_ref().map(|request| (request.id, sensed));
        if news != self.reported {
            outputs.extend(news.clone().map(|(id, sensed)| Output::Message(BridgeMessage::Sensed { id, sensed })));
            self.reported = news;
        }
        let grid = self.senses.iter().find_map(|sense| sense.grid());
        if std::mem::replace(&mut self.reported_grid, grid) != grid {
            outputs.push(Output::Message(BridgeMessage::Grid { grid }));
        }
    }
}

#[cfg(test)]
mod tests;
