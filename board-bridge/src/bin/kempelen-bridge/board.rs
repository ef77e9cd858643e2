//! A board at work, with its troubles shown in the terminal.

use std::{collections::VecDeque, time::Duration};

use anyhow::{Context, Result, bail};
use kempelen_bridge::{ControllerCommand, Settings};
use kempelen_game::{
    bridge::{BoardState, BridgeMessage, LastMove, Layout, ShowRequest, TopView},
    senses::Sensed,
};
use shakmaty::{CastlingMode, Chess, EnPassantMode, Position, fen::Fen};
use tokio::{
    sync::watch,
    time::{Instant, sleep_until},
};
use tokio_util::sync::CancellationToken;

use crate::{peripherals::Peripherals, terminal};

/// With no site to wait for, a command gives up on a robot that has been away long enough to replug a cable.
const OFFLINE_LIMIT: Duration = Duration::from_secs(60);

/// The input's last line may have been the command that ends a pause, which needs a moment to take effect.
const LAST_COMMAND_LIMIT: Duration = Duration::from_secs(2);

struct Status {
    state: BoardState,
    view: TopView,
    shown: Option<u64>,
    sensed: (u64, Sensed),
    has_answered: bool,
}

impl Status {
    fn follow(&mut self, message: &BridgeMessage, layout: &Layout) {
        match message {
            BridgeMessage::State { state } => {
                terminal::note_state(state, &self.view, layout);
                self.has_answered |= matches!(state, BoardState::Moving | BoardState::Ready);
                self.state = state.clone();
            }
            BridgeMessage::View(view) => {
                if view.pieces != self.view.pieces && matches!(self.state, BoardState::NeedsHelp { .. }) {
                    terminal::note_wanted_table(view, layout);
                }
                self.view = view.clone();
            }
            BridgeMessage::Shown { id } => self.shown = Some(*id),
            // A hand that passes over the board is no reason to repeat what was last said.
            BridgeMessage::Sensed { id, sensed } if *sensed != Sensed::Nothing => {
                if *sensed != self.sensed.1 {
                    terminal::note_sensed(sensed);
                }
                self.sensed = (*id, sensed.clone());
            }
            _ => {}
        }
    }
}

pub struct Board {
    pub peripherals: Peripherals,
    status: watch::Receiver<Status>,
    stop: CancellationToken,
    typed_ahead: VecDeque<String>,
    requests: u64,
}

impl Board {
    /// `forward` hears everything that the board reports.
    pub fn start(
        settings: &Settings,
        stop: &CancellationToken,
        forward: impl Fn(BridgeMessage) + Clone + Send + 'static,
    ) -> Result<Self> {
        let (publisher, status) = watch::channel(Status {
            state: BoardState::Homing,
            view: TopView::default(),
            shown: None,
            sensed: (0, Sensed::Nothing),
            has_answered: false,
        });
        let (layout, stop) = (settings.layout(), stop.child_token());
        let peripherals = Peripherals::start(settings, stop.clone(), move |message| {
            publisher.send_modify(|status| status.follow(&message, &layout));
            forward(message);
        })?;
        Ok(Self { peripherals, status, stop, typed_ahead: VecDeque::new(), requests: 0 })
    }

    /// With no site to watch it, a camera is started only if it reads moves.
    pub fn start_alone(mut settings: Settings, stop: &CancellationToken) -> Result<Self> {
        settings.camera.source.take_if(|_| !settings.senses.camera);
        Self::start(&settings, stop, drop)
    }

    /// Lets the leg in progress end, and switches the magnet off.
    pub async fn close(self) -> Result<()> {
        self.stop.cancel();
        Ok(self.peripherals.mover.await?)
    }

    /// Waits until the board shows `position`, taking the operator's commands meanwhile.
    pub async fn show(&mut self, position: &Chess, last_move: Option<LastMove>, hand_to_move: bool) -> Result<()> {
        self.requests += 1;
        let (id, chess960) = (self.requests, position.castles().mode() == CastlingMode::Chess960);
        let request = ShowRequest {
            id,
            fen: Fen::from_position(position, EnPassantMode::Legal),
            chess960,
            last_move,
            hand_to_move,
        };
        self.peripherals.commands.send(ControllerCommand::Show(Box::new(request))).await.ok().context("interrupted")?;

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
                () = self.stop.cancelled() => bail!("interrupted"),
                changed = self.status.changed() => changed.ok().context("interrupted")?,
                line = self.peripherals.lines.recv(), if !input_ended => match line {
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
            let line = self.peripherals.lines.recv().await?;
            let text = self.take_line(line).await;
            self.typed_ahead.extend(text);
        }
        self.typed_ahead.pop_front()
    }

    /// The next text, or the move that the senses read in the position last shown. `None` once neither can come.
    pub async fn next_answer(&mut self, has_senses: bool) -> Option<String> {
        let (mut status, asked) = (self.status.clone(), self.requests);
        let sensed = move |status: &Status| match status.sensed {
            (id, Sensed::Move { uci }) if id == asked => Some(uci),
            _ => None,
        };
        let moved =
            async { status.wait_for(|status| sensed(status).is_some()).await.ok().and_then(|status| sensed(&status)) };
        tokio::select! {
            Some(text) = self.next_text() => Some(text),
            Some(uci) = moved, if has_senses => Some(uci.to_string()),
            else => None,
        }
    }

    /// Carries out a command, or returns any other text. A paused board takes no moves.
    async fn take_line(&mut self, line: String) -> Option<String> {
        if let Some(command) = terminal::operator_command(&line) {
            // If the controller has ended, the program is ending too.
            let _ = self.peripherals.commands.send(ControllerCommand::Operate(command)).await;
            return None;
        }
        if let BoardState::NeedsHelp { .. } = self.status.borrow().state {
            terminal::note("The board is paused and takes no moves. Type `resume` or `confirm` first.");
            return None;
        }
        Some(line)
    }
}
