//! A connection to a game that keeps its own copy, as a browser does.

use kempelen_club::games::Subscription;
use kempelen_club::{Error, Member};
use kempelen_game::club::ChallengeAnswer;
use kempelen_game::engines::EngineId;
use kempelen_game::protocol::ServerMessage;
use kempelen_game::view::GameView;
use kempelen_game::{Action, GameId, Lag, Ply, Side, Terms};

use crate::site::Site;
use crate::waiting::eventually;

pub struct Screen {
    pub subscription: Subscription,
    pub game: GameView,
}

pub fn terms(time_control: &str, rated: bool) -> Terms {
    Terms { side: Some(Side::White), time_control: time_control.parse().ok(), rated, ..Terms::default() }
}

/// Rated, with White for whoever asks.
pub fn slow_terms(days: u8) -> Terms {
    Terms { days: Some(days), ..terms("untimed", true) }
}

impl Screen {
    pub async fn open(site: &Site, id: GameId, member: Option<&Member>) -> Screen {
        let mut subscription = site.club.games().subscribe(id, member).await.unwrap();
        let Some(ServerMessage::Snapshot { game, .. }) = subscription.next().await else {
            panic!("a snapshot comes first")
        };
        Screen { subscription, game: *game }
    }

    /// A game against the engine in which each side has moved, so that White's clock runs.
    pub async fn under_way(site: &Site, member: &Member, time_control: &str, rated: bool) -> Screen {
        let id =
            site.club.games().play_engine(member, EngineId::Level(1).into(), terms(time_control, rated)).await.unwrap();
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
        self.subscription.act(Action::Move { ply, uci: uci.parse().unwrap(), lag: Lag::default() }).await
    }

    pub async fn until(&mut self, is_so: impl Fn(&GameView) -> bool) {
        while !is_so(&self.game) {
            match eventually(self.subscription.next()).await.unwrap() {
                ServerMessage::Snapshot { game, .. } => self.game = *game,
                ServerMessage::Update(update) => self.game.apply(update).unwrap(),
                other => panic!("{other:?} is not news"),
            }
        }
    }

    pub async fn until_over(&mut self) {
        self.until(|game| game.status.ending.is_some()).await;
    }
}

/// A game in which both have moved. The first member has White.
pub async fn pair(site: &Site, members: [&Member; 2], terms: Terms) -> [Screen; 2] {
    let id = site.club.challenges().challenge(members[0], Some(members[1].name()), terms).await.unwrap().id;
    site.club.challenges().answer(members[1], id, ChallengeAnswer::Accept).await.unwrap();
    let mut screens = [Screen::open(site, id, Some(members[0])).await, Screen::open(site, id, Some(members[1])).await];
    for (mover, uci) in ["e2e4", "e7e5"].into_iter().enumerate() {
        screens[mover].play(uci).await.unwrap();
        for screen in &mut screens {
            screen.until(|game| game.moves.len() > mover).await;
        }
    }
    screens
}
