//! The one owner of the robot and of the belief about where the pieces are.
//!
//! It is told which position to show, and closes the gap one motion at a time. Whatever happens, it either knows
//! where every piece is or it pauses and says which one is in doubt.

mod actor;
mod motion;
mod pause;
mod task;

use std::collections::VecDeque;

use kempelen_game::bridge::{
    BoardState, BridgeMessage, LastMove, OperatorCommand, PlacedPiece, Point, ShowRequest, TopView,
};
use shakmaty::{Bitboard, Board, CastlingMode, Chess, Piece, Position, PositionError, Square};
use tokio::time::Instant;

pub use self::actor::{COMMAND_BACKLOG, ControllerCommand};
use self::task::Task;
use crate::{
    Journal, Robot, Table,
    planner::{self, Arrangement, Placement},
};

/// What a controller tells its owner.
#[derive(Clone, Debug)]
pub enum Event {
    Message(BridgeMessage),
    /// A person says that they have put the pieces like this. An unattended simulator has to do it for them.
    Handled(Vec<PlacedPiece>),
    /// The robot's end-turn button was pressed.
    Button,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Progress {
    Working,
    /// Ready, or paused.
    AtRest,
    Offline,
}

/// The rest of the way to the latest request.
struct Plan {
    tasks: VecDeque<Task>,
    missing: Vec<(Square, Piece)>,
}

pub struct Controller {
    table: Table,
    robot: Robot,
    journal: Option<Journal>,
    listener: Box<dyn FnMut(Event) + Send>,
    /// During a pause, this is how the pieces stand once the operator has done what the pause asks.
    belief: Placement,
    pause: Option<BoardState>,
    request: Option<ShowRequest>,
    answered: bool,
    /// Comes before the plan, and outlasts a change of request.
    centring: VecDeque<Task>,
    plan: Option<Plan>,
    reported: BoardState,
    home_ordered: bool,
    setbacks: u32,
    /// When the robot was last known to work.
    answered_at: Instant,
    listens_for_button: bool,
}

pub(crate) fn differences(a: &Board, b: &Board) -> Bitboard {
    Square::ALL.into_iter().filter(|&square| a.piece_at(square) != b.piece_at(square)).collect()
}

impl Controller {
    /// Believes what the journal says, or else that the start position and the spares are set up.
    pub fn new(
        table: Table,
        robot: Robot,
        mut journal: Option<Journal>,
        listener: impl FnMut(Event) + Send + 'static,
    ) -> Self {
        let recovered = journal.as_mut().and_then(Journal::take_recovered);
        let (belief, pause) = recovered.unwrap_or_else(|| (Placement::initial(&table), None));
        let mut controller = Self {
            table,
            robot,
            journal,
            listener: Box::new(listener),
            belief,
            pause,
            request: None,
            answered: true,
            centring: VecDeque::new(),
            plan: None,
            reported: BoardState::Ready,
            home_ordered: false,
            setbacks: 0,
            answered_at: Instant::now(),
            listens_for_button: false,
        };
        controller.report_view();
        controller.report(BoardState::Homing);
        controller
    }

    /// From now on the end-turn button is armed whenever a hand is to move.
    pub fn listen_for_button(&mut self) {
        self.listens_for_button = true;
    }

    pub fn show(&mut self, request: ShowRequest) {
        let repeated = self.request.as_ref() == Some(&request);
        let by_hand = request.last_move.clone().filter(|last| last.by_hand && !repeated);
        let (mode, wanted) = (CastlingMode::from_chess960(request.chess960), request.fen.as_setup().board.clone());
        (self.request, self.answered) = (Some(request), false);
        if !repeated {
            self.plan = None;
        }
        if let Some(last) = by_hand {
            self.note_hand_move(last, mode, &wanted);
        }
        if self.pause.is_some() {
            self.report_view();
        }
    }

    pub fn operate(&mut self, command: OperatorCommand) {
        match command {
            OperatorCommand::Home => self.home_ordered = true,
            OperatorCommand::Stop if self.pause.is_none() => self.pause(pause::stopped()),
            OperatorCommand::Resume if self.pause.is_some() => self.resume(),
            OperatorCommand::StandAsShown if self.pause.is_some() => {
                self.belief = self.as_shown();
                self.centring.clear();
                self.resume();
            }
            // A second click on a button must not change the belief under a robot that has started again.
            OperatorCommand::Stop | OperatorCommand::Resume | OperatorCommand::StandAsShown => {}
            OperatorCommand::EndTurn => {}
        }
    }

    /// Works until the board is ready, paused or offline, and returns which.
    pub async fn settle(&mut self) -> &BoardState {
        while self.step().await == Progress::Working {}
        &self.reported
    }

    /// The believed table or, during a pause, the table that the operator is asked to set up.
    pub fn view(&self) -> TopView {
        let pieces =
            if self.pause.is_some() { self.as_shown().pieces().collect() } else { self.belief.pieces().collect() };
        TopView { head: self.robot.head().unwrap_or_default(), pieces }
    }

    fn needs_homing(&self) -> bool {
        self.home_ordered || (self.pause.is_none() && self.robot.head().is_none())
    }

    /// Does at most one homing or one motion.
    async fn step(&mut self) -> Progress {
        if self.needs_homing() {
            self.home().await;
        } else if let (None, Some(head)) = (&self.pause, self.robot.head()) {
            if let Some(&task) = self.centring.front() {
                if self.work_on(task, head).await {
                    self.centring.pop_front();
                }
            } else if let Some(&task) = self.plan.as_ref().and_then(|plan| plan.tasks.front()) {
                if self.work_on(task, head).await {
                    self.plan.as_mut().and_then(|plan| plan.tasks.pop_front());
                }
            } else if self.plan.is_none() && !self.answered {
                self.make_plan(head);
                return Progress::Working;
            } else {
                self.come_to_rest();
                return Progress::AtRest;
            }
        }
        match (&self.reported, self.robot.head()) {
            _ if self.pause.is_some() => Progress::AtRest,
            (BoardState::RobotOffline { .. }, None) => Progress::Offline,
            _ => Progress::Working,
        }
    }

    fn target(&self) -> Arrangement {
        match &self.request {
            Some(request) => self.belief.arranged(&self.table, &request.fen.as_setup().board),
            None => Arrangement { placement: self.belief.clone(), missing: Vec::new() },
        }
    }

    fn as_shown(&self) -> Placement {
        self.target().completed(&self.table)
    }

    fn make_plan(&mut self, head: Point) {
        let Arrangement { placement, missing } = self.target();
        match planner::plan(&self.table, &self.belief, &placement, head) {
            Ok(drags) => {
                let tasks = drags.into_iter().flat_map(|drag| task::for_drag(drag, self.robot.abilities())).collect();
                self.plan = Some(Plan { tasks, missing });
            }
            Err(error) => self.give_up(error),
        }
    }

    fn come_to_rest(&mut self) {
        if let Some(Plan { missing, .. }) = self.plan.take().filter(|plan| !plan.missing.is_empty()) {
            self.belief = self.as_shown();
            return self.pause(pause::missing(&missing));
        }
        if self.reported != BoardState::Ready {
            self.answered_at = Instant::now();
            self.report_view();
            self.report(BoardState::Ready);
        }
        if let (Some(request), false) = (&self.request, self.answered) {
            self.answered = true;
            (self.listener)(Event::Message(BridgeMessage::Shown { id: request.id }));
        }
    }

    fn note_hand_move(&mut self, last: LastMove, mode: CastlingMode, wanted: &Board) {
        let believed = self.belief.board(&self.table);
        if believed == *wanted {
            return;
        }
        let position = last.before.into_position::<Chess>(mode).or_else(PositionError::ignore_too_much_material).ok();
        let moved = position.filter(|position| *position.board() == believed).and_then(|position| {
            planner::move_by_hand(&self.table, &self.belief, position.turn(), last.uci.to_move(&position).ok()?)
        });
        let Some(moved) = moved.filter(|moved| moved.placement.board(&self.table) == *wanted) else {
            return self
                .give_up(format_args!("the move {} was made by hand while the robot was not ready for it", last.uci));
        };
        let touched = moved.touched.iter().filter_map(|&cell| Some((moved.placement.at(cell)?, cell)));
        self.centring =
            touched.flat_map(|(piece, cell)| task::for_centring(piece, cell, self.robot.abilities())).collect();
        self.belief = moved.placement;
        self.record();
        (self.listener)(Event::Handled(self.belief.pieces().collect()));
        self.report_view();
    }

    /// Leaves the latest request to the operator.
    fn give_up(&mut self, cause: impl std::fmt::Display) {
        let shown = self.as_shown();
        let squares = differences(&self.belief.board(&self.table), &shown.board(&self.table));
        self.belief = shown;
        self.centring.clear();
        self.pause(pause::set_up_by_hand(cause, squares));
    }

    fn pause(&mut self, pause: BoardState) {
        (self.pause, self.plan) = (Some(pause.clone()), None);
        self.record();
        self.report_view();
        self.report(pause);
    }

    fn resume(&mut self) {
        // The request is planned and answered afresh, since it may have been cut short.
        (self.pause, self.answered, self.setbacks) = (None, self.request.is_none(), 0);
        self.record();
        (self.listener)(Event::Handled(self.belief.pieces().collect()));
        self.report(if self.robot.head().is_some() { BoardState::Moving } else { BoardState::Homing });
        self.report_view();
    }

    fn record(&mut self) {
        let Some(Err(error)) = self.journal.as_mut().map(|journal| journal.record(&self.belief, self.pause.clone()))
        else {
            return;
        };
        // The belief is still right, and the next motion pauses if the journal stays unwritable.
        tracing::error!("cannot write the journal: {error}");
    }

    /// A pause hides every other state, so that its reason stays in front of the operator.
    fn report(&mut self, state: BoardState) {
        let state = self.pause.clone().unwrap_or(state);
        if state != self.reported {
            self.reported = state.clone();
            (self.listener)(Event::Message(BridgeMessage::State { state }));
        }
    }

    fn report_view(&mut self) {
        let view = self.view();
        (self.listener)(Event::Message(BridgeMessage::View(view)));
    }
}
