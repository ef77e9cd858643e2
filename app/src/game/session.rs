//! One browser's knowledge of a game, and its conversation with the server.

use std::time::Duration;

use kempelen_game::protocol::{Audience, Cause, ChatLine, ClientMessage, ServerMessage};
use kempelen_game::view::{GameStatus, GameView};
use kempelen_game::{
    Action, AnyLine, Claim, ClockReading, GameId, GameKind, Line, Millis, MoveCode, Ply, Refusal, Side, Timestamp,
};
use leptos::ev;
use leptos::prelude::*;
use shakmaty::Move;
use shakmaty::uci::UciMove;

use crate::board::Control;
use crate::browser;
use crate::browser::socket::{Connectivity, Socket};
use crate::problem::Problem;

/// A move is shown as played for this long without the server's word for it.
const TRUSTED_FOR: Duration = Duration::from_secs(2);
const NO_CONNECTION: &str = "There is no connection. Try again in a moment.";

/// A move that the player has made but that the server has not confirmed.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
struct Pending {
    ply: Ply,
    uci: MoveCode,
    made_at: Timestamp,
    thinking: Option<Millis>,
    lost_focus: bool,
    /// It is no longer shown as played, and the clock runs again as the server's does.
    is_overdue: bool,
}

#[derive(Clone, Copy)]
pub struct Session {
    pub id: GameId,
    /// As the server last told it.
    pub game: RwSignal<GameView>,
    pub status: Memo<GameStatus>,
    pub you: Memo<Option<Side>>,
    /// The confirmed moves, and the pending one.
    pub line: Memo<AnyLine>,
    /// The same, for the parts that only chess has.
    pub chess: Memo<Line>,
    pub kind: GameKind,
    /// The position on the board, which is the latest unless the viewer has stepped back.
    pub shown: Memo<Ply>,
    /// What the player may do in the latest position.
    pub control: Memo<Control>,
    pub premoves: RwSignal<Vec<UciMove>>,
    pub chat: RwSignal<Vec<ChatLine>>,
    /// The line that is on its way to the chat, and why the last was refused.
    pub unconfirmed_line: RwSignal<Option<String>>,
    pub chat_problem: RwSignal<Option<Problem>>,
    pub orientation: RwSignal<Side>,
    pub audience: RwSignal<Option<Audience>>,
    /// The answer to the player's last request, if it needs words.
    pub notice: RwSignal<String>,
    pub socket: Socket,
    seat: RwSignal<Option<Side>>,
    cursor: RwSignal<Option<Ply>>,
    pending: RwSignal<Option<Pending>>,
    /// When the clocks in `game` were read.
    heard_at: RwSignal<Option<Timestamp>>,
    /// When the running clock was seen to start, unless that was missed.
    turn_began: StoredValue<Option<Timestamp>>,
    /// Since the player's last move.
    lost_focus: StoredValue<bool>,
}

impl Session {
    pub fn open(first: GameView, you: Option<Side>, seen_from: Side) -> Session {
        let (id, kind) = (first.info.id, first.info.rules.kind());
        let (game, seat) = (RwSignal::new(first), RwSignal::new(you));
        let (pending, cursor) = (RwSignal::new(None::<Pending>), RwSignal::new(None::<Ply>));
        let status = Memo::new(move |_| game.read().status.clone());
        let line = Memo::new(move |_| {
            let mut line = game.read().any_line().unwrap_or_default();
            pending.get().filter(|pending| !pending.is_overdue).and_then(|pending| line.play(pending.uci));
            line
        });
        let control = Memo::new(move |_| match (seat.get(), &*status.read()) {
            (None, _) | (_, GameStatus { ending: Some(_), .. }) => Control::Watch,
            (Some(side), GameStatus { hold: None, .. }) if line.read().turn() == side => Control::Move(side.into()),
            (Some(side), _) => Control::Premove(side.into()),
        });
        let session = Session {
            id,
            game,
            status,
            you: Memo::new(move |_| seat.get()),
            line,
            chess: Memo::new(move |_| line.read().chess().cloned().unwrap_or_default()),
            kind,
            shown: Memo::new(move |_| cursor.get().unwrap_or(Ply(usize::MAX)).min(line.read().ply())),
            control,
            premoves: RwSignal::default(),
            chat: RwSignal::default(),
            unconfirmed_line: RwSignal::new(None),
            chat_problem: RwSignal::new(None),
            orientation: RwSignal::new(you.unwrap_or(seen_from)),
            audience: RwSignal::new(None),
            notice: RwSignal::default(),
            socket: Socket::new(),
            seat,
            cursor,
            pending,
            heard_at: RwSignal::new(None),
            turn_began: StoredValue::new(None),
            lost_focus: StoredValue::new(false),
        };
        browser::listen(ev::blur, move |_| session.lost_focus.set_value(true));
        // A phone that switches apps may send only this.
        browser::listen(ev::Custom::<ev::Event>::new("visibilitychange"), move |_| {
            session.lost_focus.update_value(|lost| *lost |= document().hidden());
        });
        Effect::watch(move || session.socket.link.get(), move |&link, _, _| session.on_link(link), false);
        session.socket.keep_open(format!("/socket/game/{id}"), move |message| session.receive(message));
        session
    }

    /// The clocks at `now`. The player's own stands still while their move is on its way.
    pub fn clock(self, now: Timestamp) -> Option<ClockReading> {
        let until = self.pending.get().filter(|pending| !pending.is_overdue).map_or(now, |pending| pending.made_at);
        self.status.read().clock.map(|reading| reading.after(self.since_heard(until)))
    }

    pub fn claim(self, now: Timestamp) -> Option<Claim> {
        Some(self.status.read().claim?.after(self.since_heard(now)))
    }

    pub fn first_move_within(self, now: Timestamp) -> Option<Millis> {
        let left = self.status.read().first_move_within.filter(|_| self.pending.read().is_none())?;
        Some((left - self.since_heard(now)).max(Millis::ZERO))
    }

    /// The player's move, if it should have reached the server by now and has not.
    pub fn overdue_move(self) -> Option<String> {
        let (pending, mut line) = (self.pending.get().filter(|pending| pending.is_overdue)?, self.line.get());
        line.play(pending.uci)?;
        line.notation().pop()
    }

    pub fn shows_latest(self) -> bool {
        self.shown.get() == self.line.read().ply()
    }

    pub fn is_playing(self) -> bool {
        self.you.get().is_some() && self.status.read().ending.is_none()
    }

    /// A premove would be recorded with nobody having made it on the table.
    pub fn is_seated(self) -> bool {
        let seated = self.game.with(|game| game.info.venue.filter(|_| game.info.rules.on_board));
        seated.zip(self.you.get()).is_some_and(|(venue, side)| venue.seated[side])
    }

    /// For a notice that is true only now.
    pub fn flash(self, words: String, shown_for: Duration) {
        self.notice.set(words.clone());
        set_timeout(move || _ = self.notice.try_update(|notice| (*notice == words).then(|| notice.clear())), shown_for);
    }

    fn since_heard(self, now: Timestamp) -> Millis {
        self.heard_at.get().map_or(Millis::ZERO, |heard_at| (now - heard_at).max(Millis::ZERO))
    }

    pub fn step_to(self, ply: Ply) {
        self.cursor.set((ply < self.line.read_untracked().ply()).then_some(ply));
    }

    pub fn play(self, legal: Move) {
        self.send_move(self.chess.with_untracked(|line| line.uci(legal)).into());
    }

    /// Shows the move at once, and keeps it until the server has it.
    pub fn send_move(self, uci: MoveCode) {
        let (ply, made_at) = (self.line.read_untracked().ply(), browser::now());
        let thinking = self.turn_began.get_value().map(|began| made_at - began);
        let lost_focus = self.lost_focus.get_value() && self.game.read_untracked().info.rules.rated;
        self.lost_focus.set_value(document().has_focus() == Ok(false));
        let is_overdue = self.socket.link.get_untracked() == Connectivity::Reconnecting;
        self.pending.set(Some(Pending { ply, uci, made_at, thinking, lost_focus, is_overdue }));
        set_timeout(move || self.stop_trusting(made_at), TRUSTED_FOR);
        self.cursor.set(None);
        self.notice.set(String::new());
        self.send_pending();
    }

    pub fn request(self, message: ClientMessage) {
        let sent = self.socket.send(&message);
        self.notice.set(if sent { "" } else { NO_CONNECTION }.to_owned());
    }

    pub fn act(self, action: Action) {
        self.request(ClientMessage::Action(action));
    }

    pub fn say(self, text: String) {
        if self.unconfirmed_line.read_untracked().is_none() {
            let is_sent = self.socket.send(&ClientMessage::Chat { text: text.clone() });
            self.unconfirmed_line.set(is_sent.then_some(text));
            self.chat_problem.set((!is_sent).then(|| Problem::new(NO_CONNECTION.to_owned())));
        }
    }

    /// Of the pending move, if it was made by then.
    fn stop_trusting(self, made_by: Timestamp) {
        if let Some(pending) = self.pending.try_get_untracked().flatten().filter(|pending| pending.made_at <= made_by) {
            self.pending.set(Some(Pending { is_overdue: true, ..pending }));
        }
    }

    fn on_link(self, link: Connectivity) {
        if link == Connectivity::Reconnecting {
            self.stop_trusting(browser::now());
            self.unconfirmed_line.set(None);
        } else {
            self.notice.update(|notice| _ = (notice == NO_CONNECTION).then(|| notice.clear()));
            self.chat_problem.set(None);
        }
    }

    fn send_pending(self) {
        if let Some(Pending { ply, uci, thinking, lost_focus, .. }) = self.pending.get_untracked() {
            self.socket.send(&ClientMessage::Move { ply, uci, thinking, lost_focus });
        }
    }

    fn receive(self, message: ServerMessage) {
        match message {
            ServerMessage::Snapshot { game, you } => {
                self.seat.set(you);
                self.adopt(*game);
                self.turn_began.set_value(None);
                self.send_pending();
                self.play_premove();
            }
            ServerMessage::Update(update) => {
                let mut game = self.game.get_untracked();
                if game.apply(update).is_ok() {
                    self.adopt(game);
                    self.play_premove();
                } else {
                    self.socket.send(&ClientMessage::Sync);
                }
            }
            ServerMessage::Chat { lines, replace: true } => self.chat.set(lines),
            ServerMessage::Chat { lines, replace: false } => self.chat.write().extend(lines),
            ServerMessage::Pong { version, audience } => {
                self.audience.set(Some(audience));
                if version != self.status.read_untracked().version {
                    self.socket.send(&ClientMessage::Sync);
                }
            }
            // The update that carries the move settles it.
            ServerMessage::Ack { .. } => {}
            ServerMessage::Refused { cause: Cause::Rules(Refusal::AlreadyPlayed | Refusal::TimeRemains), .. } => {}
            ServerMessage::Refused { cause, message }
                if !matches!(cause, Cause::Rules(_)) && self.unconfirmed_line.read_untracked().is_some() =>
            {
                self.unconfirmed_line.set(None);
                self.chat_problem.set(Some(Problem::new(message)));
            }
            ServerMessage::Refused { message, .. } => {
                self.notice.set(message);
                if self.pending.write().take().is_some() {
                    self.premoves.write().clear();
                    self.socket.send(&ClientMessage::Sync);
                }
            }
        }
    }

    fn adopt(self, game: GameView) {
        let now = browser::now();
        let turn = |game: &GameView| (game.moves.len(), game.status.clock.and_then(|reading| reading.running));
        let (before, after) = (turn(&self.game.read_untracked()), turn(&game));
        if before != after {
            self.turn_began.set_value(Some(now));
        }
        let is_over = game.status.ending.is_some();
        if before.0 != after.0 || is_over != self.status.read_untracked().ending.is_some() {
            self.notice.set(String::new());
        }
        if is_over || self.pending.get_untracked().is_some_and(|pending| pending.ply.0 != after.0) {
            self.pending.set(None);
        }
        if is_over || after.0 < before.0 {
            self.premoves.write().clear();
        }
        // A player must never miss a move by looking at an old position.
        if before.0 != after.0 && self.seat.get_untracked().is_some() {
            self.cursor.set(None);
        }
        self.heard_at.set(Some(now));
        self.game.set(game);
    }

    /// A premove that has become illegal is dropped, and so are those that were to follow it.
    fn play_premove(self) {
        let first = self.premoves.read_untracked().first().copied().filter(|_| self.pending.read_untracked().is_none());
        if let (Control::Move(_), Some(uci)) = (self.control.get_untracked(), first) {
            match self.chess.with_untracked(|line| line.resolve(uci)) {
                Ok(legal) => {
                    self.premoves.write().remove(0);
                    self.play(legal);
                }
                Err(_) => self.premoves.write().clear(),
            }
        }
    }
}
