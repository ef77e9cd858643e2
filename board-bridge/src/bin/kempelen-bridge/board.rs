//! A controller at work on a serial port, with its troubles shown in the terminal.

use std::{collections::VecDeque, time::Duration};

use anyhow::{Context, Result, bail};
use kempelen_bridge::{Controller, Event, Journal, ORDER_BACKLOG, Order, Settings};
use kempelen_game::bridge::{BoardState, BridgeMessage, LastMove, ShowRequest, TopView};
use shakmaty::{CastlingMode, Chess, EnPassantMode, Position, fen::Fen};
use tokio::{
    sync::{mpsc, watch},
    task::JoinHandle,
    time::{Instant, sleep_until},
};
use tokio_util::sync::CancellationToken;

use crate::terminal;

/// With no site to wait for, a command gives up on a robot that has been away long enough to replug a cable.
const OFFLINE_LIMIT: Duration = Duration::from_secs(60);

/// The input's last line may have been the command that ends a pause, which needs a moment to take effect.
const LAST_COMMAND_LIMIT: Duration = Duration::from_secs(2);

struct Status {
    state: BoardState,
    view: TopView,
    shown: Option<u64>,
    has_answered: bool,
}

pub struct Board {
    pub orders: mpsc::Sender<Order>,
    status: watch::Receiver<Status>,
    stop: CancellationToken,
    task: JoinHandle<()>,
    lines: mpsc::Receiver<String>,
    typed_ahead: VecDeque<String>,
    requests: u64,
}

impl Board {
    /// `forward` hears everything that the controller reports.
    pub fn start(
        settings: &Settings,
        stop: &CancellationToken,
        forward: impl Fn(BridgeMessage) + Send + 'static,
    ) -> Result<Self> {
        let robot = crate::serial_robot(settings)?;
        let open = |path| Journal::open(path).with_context(|| format!("journal {}", path.display()));
        let journal = settings.journal.as_deref().map(open).transpose()?;
        if journal.as_ref().is_some_and(Journal::is_empty) {
            terminal::note(
                "The journal is new, so the pieces are taken to be in the start position, with the spares in place.",
            );
        }
        let (publisher, status) = watch::channel(Status {
            state: BoardState::Homing,
            view: TopView::default(),
            shown: None,
            has_answered: false,
        });
        let layout = settings.table.layout();
        let controller = Controller::new(settings.table, robot, journal, move |event| {
            let Event::Message(message) = event else { return };
            publisher.send_modify(|status| match &message {
                BridgeMessage::State { state } => {
                    terminal::note_state(state, &status.view, &layout);
                    status.has_answered |= matches!(state, BoardState::Moving | BoardState::Ready);
                    status.state = state.clone();
                }
                BridgeMessage::View(view) => {
                    if view.pieces != status.view.pieces && matches!(status.state, BoardState::NeedsHelp { .. }) {
                        terminal::note_wanted_table(view, &layout);
                    }
                    status.view = view.clone();
                }
                BridgeMessage::Shown { id } => status.shown = Some(*id),
                _ => {}
            });
            forward(message);
        });
        let (orders, inbox) = mpsc::channel(ORDER_BACKLOG);
        let stop = stop.child_token();
        let task = tokio::spawn(controller.run(inbox, stop.clone()));
        Ok(Self {
            orders,
            status,
            stop,
            task,
            lines: terminal::typed_lines(),
            typed_ahead: VecDeque::new(),
            requests: 0,
        })
    }

    /// Lets the leg in progress end, and switches the magnet off.
    pub async fn close(self) -> Result<()> {
        self.stop.cancel();
        Ok(self.task.await?)
    }

    /// Waits until the board shows `position`, taking the operator's commands meanwhile.
    pub async fn show(&mut self, position: &Chess, last_move: Option<LastMove>) -> Result<()> {
        self.requests += 1;
        let (id, chess960) = (self.requests, position.castles().mode() == CastlingMode::Chess960);
        let request = ShowRequest { id, fen: Fen::from_position(position, EnPassantMode::Legal), chess960, last_move };
        self.orders.send(Order::Show(Box::new(request))).await.ok().context("interrupted")?;

        let (mut give_up_at, mut input_ended) = (None, false);
        loop {
            let (state, has_answered) = match &*self.status.borrow_and_update() {
                status if status.shown == Some(id) => return Ok(()),
                status => (status.state.clone(), status.has_answered),
            };
            give_up_at = match &state {
                BoardState::RobotOffline { reason } if !has_answered => bail!("{reason}"),
                BoardState::RobotOffline { .. } => give_up_at.or(Some(Instant::now() + OFFLINE_LIMIT)),
                BoardState::NeedsHelp { .. } if input_ended => give_up_at.or(Some(Instant::now() + LAST_COMMAND_LIMIT)),
                _ => None,
            };
            tokio::select! {
                biased;
                changed = self.status.changed() => changed.ok().context("interrupted")?,
                line = self.lines.recv(), if !input_ended => match line {
                    Some(line) => {
                        let text = self.take_line(line).await;
                        self.typed_ahead.extend(text);
                    }
                    None => input_ended = true,
                },
                () = sleep_until(give_up_at.unwrap_or_else(Instant::now)), if give_up_at.is_some() => {
                    if let BoardState::NeedsHelp { .. } = state {
                        bail!("the board needs help, and nobody is at the terminal");
                    }
                    bail!("the robot has been offline for {} s", OFFLINE_LIMIT.as_secs());
                }
            }
        }
    }

    /// The next typed line that is not an operator's command. `None` at the end of input.
    pub async fn next_text(&mut self) -> Option<String> {
        while self.typed_ahead.is_empty() {
            let line = self.lines.recv().await?;
            let text = self.take_line(line).await;
            self.typed_ahead.extend(text);
        }
        self.typed_ahead.pop_front()
    }

    /// Carries out a command, or returns any other text. A paused board takes no moves.
    async fn take_line(&mut self, line: String) -> Option<String> {
        if let Some(command) = terminal::operator_command(&line) {
            // If the controller has ended, the program is ending too.
            let _ = self.orders.send(Order::Operate(command)).await;
            return None;
        }
        if let BoardState::NeedsHelp { .. } = self.status.borrow().state {
            terminal::note("The board is paused and takes no moves. Type `resume` or `confirm` first.");
            return None;
        }
        Some(line)
    }
}
