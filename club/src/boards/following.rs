//! Keeps the pieces in step with a game, and the game waiting for the pieces.

use std::sync::Arc;

use kempelen_game::boards::Handling;
use kempelen_game::view::{GameView, Identity};
use kempelen_game::{Action, BySide, Hold, Lag, Line, Millis, Offers, Ply, Side, Timestamp, UserId};
use shakmaty::san::SanPlus;
use tokio::sync::watch;

use super::bridge::{Bridge, Hands};
use super::record::BoardRecord;
use crate::accounts::Hidden;
use crate::actors::Location;
use crate::games::{Command, LiveGame, Snapshot, Subscription};
use crate::store::damaged;
use crate::{Error, time};

/// A remote player with no connection for this long loses the board. No limit runs while the board is out of order.
const ABSENCE_LIMIT: Millis = Millis::seconds(60);
/// These two apply while no clock runs.
const FIRST_MOVE_LIMIT: Millis = Millis::minutes(2);
const UNTIMED_MOVE_LIMIT: Millis = Millis::minutes(10);

pub struct Following {
    live: LiveGame,
    snapshots: watch::Receiver<Arc<Snapshot>>,
    /// What the bridge was last asked to show.
    asked: Option<Ply>,
    /// What the game was last told.
    faulty: bool,
    location: watch::Receiver<Location>,
    told: (Offers, bool),
    /// A connected bridge stands for the people at the board, however long they think.
    seated_presence: Vec<Subscription>,
    /// Moved on by the length of each fault.
    began: Timestamp,
    looked_at: Timestamp,
    idle_since: Timestamp,
    all_present_at: Timestamp,
}

impl Following {
    pub fn new(live: LiveGame) -> Following {
        let now = time::steady();
        Following {
            snapshots: live.watch(),
            location: live.location(),
            live,
            asked: None,
            faulty: false,
            told: Default::default(),
            seated_presence: Vec::new(),
            began: now,
            looked_at: now,
            idle_since: now,
            all_present_at: now,
        }
    }

    pub async fn changed(&mut self) {
        if self.snapshots.changed().await.is_err() {
            std::future::pending().await
        }
    }

    pub fn view(&self) -> GameView {
        self.snapshots.borrow().view()
    }

    pub fn is_on_board(&self) -> bool {
        is_on_board(self.snapshots.borrow().as_published())
    }

    pub fn age(&self) -> Millis {
        time::steady() - self.began
    }

    pub fn seated(&self) -> BySide<bool> {
        self.snapshots.borrow().as_published().info.venue.map(|venue| venue.seated).unwrap_or_default()
    }

    pub fn has_player(&self, user: UserId) -> bool {
        self.snapshots.borrow().users.find(|&player| player == Some(user)).is_some()
    }

    /// Whether both players sit at the board.
    pub fn is_shared(&self) -> bool {
        self.seated() == BySide { white: true, black: true }
    }

    pub async fn act(&self, side: Side, action: Action) -> Result<(), Error> {
        self.live.send(Command::Act(side, action)).await
    }

    /// Takes the game off the board. It goes on on screen, unless it has not begun or a guest plays in it.
    pub async fn release(&mut self) -> Result<(), Error> {
        // The game has to know whether the seated player has a screen to go on with.
        self.seated_presence.clear();
        let game = self.view();
        let has_guest = game.info.players.find(|player| player.identity == Identity::Guest).is_some();
        self.send(if has_guest || game.moves.len() < 2 { Command::CallOff } else { Command::LeaveBoard }).await
    }

    /// Returns whether the game is done with the board, and the pieces have stopped.
    pub async fn keep_up(&mut self, bridge: &mut Bridge, board: &BoardRecord, now: Timestamp) -> Result<bool, Error> {
        let game = self.snapshots.borrow_and_update().view();
        let (ply, seated) = (Ply(game.moves.len()), self.seated());
        // A game that has gone on screen leaves the pieces where they are.
        if self.asked != Some(ply) && (game.info.rules.on_board || self.asked.is_none()) {
            let line = game.line().map_err(damaged)?;
            let is_next = game.info.rules.on_board && self.asked.is_none_or(|asked| asked < ply);
            let has_hands = board.seat.as_ref().is_some_and(|seat| seat.handling == Handling::ByHand);
            let [made_last, to_move] = [!line.turn(), line.turn()].map(|side| has_hands && seated[side]);
            let made_last = made_last && !bridge.is_stopped_by_player();
            bridge.show(
                &line,
                ply,
                Hands { made_last: is_next.then_some(made_last), to_move: to_move && is_on_board(&game) },
            );
            bridge.say(self.latest_move(&game, &line));
            self.asked = Some(ply);
        }
        self.tell(bridge, &game);
        if !is_on_board(&game) {
            self.seated_presence.clear();
            return Ok(bridge.shown_at().is_some());
        }

        if self.seated_presence.is_empty() == bridge.is_connected() {
            let present = Side::BOTH.into_iter().filter(|&side| seated[side] && bridge.is_connected());
            self.seated_presence =
                present.map(|side| Subscription::new(self.live.clone(), Some(side), Hidden::default())).collect();
        }
        self.report_faults(bridge, now).await?;
        if game.status.hold == Some(Hold::RobotMoving) && (bridge.shown_at().is_some() || bridge.is_stopped_by_player())
        {
            self.send(Command::Shown(ply)).await?;
        }
        if game.status.hold.is_none()
            && let Some(uci) = bridge.take_move()
        {
            let mover = game.line().map_err(damaged)?.turn();
            if let Err(error) = self.act(mover, Action::Move { ply, uci: uci.into(), lag: Lag::default() }).await {
                bridge.say(error.to_string());
            }
        }
        if self.has_overstayed(&game, seated, now) || now - self.began > board.settings.longest_game() {
            self.release().await?;
        }
        Ok(false)
    }

    async fn report_faults(&mut self, bridge: &mut Bridge, now: Timestamp) -> Result<(), Error> {
        let since_last_look = now - std::mem::replace(&mut self.looked_at, now);
        if self.faulty {
            (self.began, self.all_present_at, self.idle_since) = (self.began + since_last_look, now, now);
        }
        // An actor that has started afresh knows of no fault.
        if self.location.has_changed().unwrap_or(false) {
            self.location.mark_unchanged();
            self.faulty = false;
        }
        if let Some(lost) = bridge.take_unnoticed() {
            let mover = self.view().line().map_err(damaged)?.turn();
            self.send(Command::Excuse(mover, lost)).await?;
        }
        if self.faulty != bridge.is_faulty() {
            self.send(Command::Fault(bridge.is_faulty())).await?;
            self.faulty = bridge.is_faulty();
        }
        Ok(())
    }

    fn has_overstayed(&mut self, game: &GameView, seated: BySide<bool>, now: Timestamp) -> bool {
        let is_there = |side| seated[side] || game.info.rules.engines[side] || self.live.audience().players[side] > 0;
        if Side::BOTH.into_iter().all(is_there) {
            self.all_present_at = now;
        }
        if game.status.hold.is_some() || game.status.clock.is_some_and(|clock| clock.running.is_some()) {
            self.idle_since = now;
        }
        let idle_limit = if game.moves.len() < 2 { FIRST_MOVE_LIMIT } else { UNTIMED_MOVE_LIMIT };
        now - self.all_present_at > ABSENCE_LIMIT || now - self.idle_since > idle_limit
    }

    fn latest_move(&self, game: &GameView, line: &Line) -> String {
        match line.move_into(line.ply()) {
            None => format!("{}. {}.", game.info.title(), game.info.terms()),
            Some(_) if self.asked > Some(line.ply()) => "Move taken back.".to_owned(),
            Some(played) => {
                let before = line.position_at(Ply(line.ply().0 - 1)).clone();
                format!("{} plays {}.", !line.turn(), SanPlus::from_move(before, played))
            }
        }
    }

    /// Keeps the terminal beside the board informed.
    fn tell(&mut self, bridge: &mut Bridge, game: &GameView) {
        let news = (game.status.offers, is_on_board(game));
        if std::mem::replace(&mut self.told, news) == news {
            return;
        }
        match (game.status.ending, game.status.offers) {
            (Some(ending), _) => bridge.say(format!("{}.", ending.describe())),
            _ if !game.info.rules.on_board => bridge.say("The game goes on on screen."),
            (_, Offers { draw: Some(side), .. }) => bridge.say(format!("{side} offers a draw. To accept, type draw.")),
            (_, Offers { takeback: Some(side), .. }) => {
                bridge.say(format!("{side} asks to take back. To accept, type takeback."))
            }
            _ => {}
        }
    }

    pub async fn send(&self, command: Command) -> Result<(), Error> {
        self.live.send(command).await
    }
}

fn is_on_board(game: &GameView) -> bool {
    game.info.rules.on_board && game.status.ending.is_none()
}
