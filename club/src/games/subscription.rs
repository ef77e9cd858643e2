use std::sync::Arc;

use kempelen_game::protocol::{Audience, ServerMessage};
use kempelen_game::view::GameView;
use kempelen_game::{Action, BySide, Side};
use tokio::sync::watch;

use super::LiveGame;
use super::actor::GameActor;
use super::messages::{Command, Presence, Snapshot};
use crate::accounts::Hidden;
use crate::actors::Attendance;
use crate::{Error, Forbidden};

/// One connection to a game, as a player or a spectator. It counts as present until it is dropped.
pub struct Subscription {
    live: LiveGame,
    side: Option<Side>,
    _attendance: Attendance<GameActor>,
    snapshots: watch::Receiver<Arc<Snapshot>>,
    version_told: Option<u64>,
    hidden: Hidden,
}

impl Subscription {
    pub(crate) fn new(live: LiveGame, side: Option<Side>, hidden: Hidden) -> Subscription {
        let (_attendance, snapshots) = (live.attend(Presence::of(side)), live.watch());
        Subscription { live, side, _attendance, snapshots, version_told: None, hidden }
    }

    pub fn side(&self) -> Option<Side> {
        self.side
    }

    /// Waits for news: the whole game at first and after any gap, otherwise an update. It is safe to cancel.
    /// Returns nothing once the club has closed.
    pub async fn next(&mut self) -> Option<ServerMessage> {
        self.snapshots.changed().await.ok()?;
        let snapshot = self.snapshots.borrow_and_update().clone();
        let follows = self.version_told.replace(snapshot.version()).is_some_and(|told| told + 1 == snapshot.version());
        Some(match snapshot.update().filter(|_| follows) {
            Some(update) => ServerMessage::Update(update.clone()),
            None => ServerMessage::Snapshot { game: Box::new(self.masked(snapshot.view())), you: self.side },
        })
    }

    /// The game as it stands now.
    pub fn view(&self) -> GameView {
        self.masked(self.snapshots.borrow().view())
    }

    fn masked(&self, mut game: GameView) -> GameView {
        self.hidden.mask_game(&mut game.info);
        game
    }

    /// Makes the next message the whole game, at once.
    pub fn resync(&mut self) {
        self.version_told = None;
        self.snapshots.mark_changed();
    }

    /// The answer to a ping. It gives the version that this subscriber should have by now.
    pub fn pong(&self) -> ServerMessage {
        let (Presence { players, spectators }, users) = (self.live.audience(), self.snapshots.borrow().users);
        let players = BySide::from_fn(|side| players[side] > 0 || users[side].is_none());
        ServerMessage::Pong { version: self.version_told.unwrap_or(0), audience: Audience { players, spectators } }
    }

    /// Returns once the action's effect is on disk.
    pub async fn act(&self, action: Action) -> Result<(), Error> {
        self.live.send(Command::Act(self.side.ok_or(Forbidden::NotPlaying)?, action)).await
    }

    /// Once both want one, the same game starts with the colours swapped, and everyone watching is told its id.
    pub async fn rematch(&self, wanted: bool) -> Result<(), Error> {
        self.live.send(Command::Rematch { side: self.side.ok_or(Forbidden::NotPlaying)?, wanted }).await
    }
}
