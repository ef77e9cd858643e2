//! A connection to a game that keeps its own copy, as a browser does.

use kempelen_club::{Error, Member, Visit};
use kempelen_game::club::Terms;
use kempelen_game::protocol::ServerMessage;
use kempelen_game::view::{GameId, GameView};
use kempelen_game::{Action, Lag, Ply, Side};

use crate::harness::{Site, eventually};

pub struct Screen {
    pub visit: Visit,
    pub game: GameView,
}

pub fn terms(time_control: &str, rated: bool) -> Terms {
    Terms { side: Some(Side::White), time_control: time_control.parse().ok(), rated, ..Terms::default() }
}

impl Screen {
    pub async fn open(site: &Site, id: GameId, member: Option<&Member>) -> Screen {
        let mut visit = site.club.visit(id, member).await.unwrap();
        let Some(ServerMessage::Snapshot { game, .. }) = visit.next().await else { panic!("a snapshot comes first") };
        Screen { visit, game: *game }
    }

    /// A game against the engine in which each side has moved, so that White's clock runs.
    pub async fn under_way(site: &Site, member: &Member, time_control: &str, rated: bool) -> Screen {
        let id = site.club.play_engine(member, 1, terms(time_control, rated)).await.unwrap();
        let mut screen = Screen::open(site, id, Some(member)).await;
        screen.play("e2e4").await.unwrap();
        screen.until(|game| game.moves.len() == 2).await;
        screen
    }

    pub fn id(&self) -> GameId {
        self.game.info.id
    }

    pub async fn play(&self, uci: &str) -> Result<(), Error> {
        let ply = Ply(self.game.moves.len());
        self.visit.act(Action::Move { ply, uci: uci.parse().unwrap(), lag: Lag::default() }).await
    }

    pub async fn until(&mut self, is_so: impl Fn(&GameView) -> bool) {
        while !is_so(&self.game) {
            match eventually(self.visit.next()).await.unwrap() {
                ServerMessage::Snapshot { game, .. } => self.game = *game,
                ServerMessage::Update(update) => self.game.apply(update).unwrap(),
                ServerMessage::Chat { .. } => {}
                other => panic!("{other:?} is not news"),
            }
        }
    }

    pub async fn until_over(&mut self) {
        self.until(|game| game.status.ending.is_some()).await;
    }
}
