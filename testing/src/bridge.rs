use kempelen_club::boards::BridgeConnection;
use kempelen_club::{Error, Member};
use kempelen_game::boards::*;
use kempelen_game::bridge::{BoardState, BridgeMessage, ServerMessage, ShowRequest};
use kempelen_game::engines::EngineId;
use kempelen_game::{BoardId, GameId, Side};

use crate::screen::Screen;
use crate::site::Site;
use crate::waiting::eventually;

/// Plays the part of a bridge whose robot works.
pub struct Bridge {
    pub connection: BridgeConnection,
    pub token: String,
    pub board: BoardId,
}

impl Bridge {
    pub async fn install(site: &Site) -> Bridge {
        Bridge::connect(site, site.add_board("Hall").await).await
    }

    pub async fn connect(site: &Site, token: String) -> Bridge {
        let connection = site.club.boards().bridge_pass(&token).await.unwrap().connect().await;
        connection.report(BridgeMessage::State { state: BoardState::Ready }).await;
        Bridge { connection, token, board: site.club.boards().list()[0].id }
    }

    pub async fn request(&mut self) -> ShowRequest {
        loop {
            if let ServerMessage::Show(request) = eventually(self.connection.next()).await.unwrap() {
                return request;
            }
        }
    }

    pub async fn obey(&mut self) -> ShowRequest {
        let request = self.request().await;
        self.connection.report(BridgeMessage::Shown { id: request.id }).await;
        request
    }

    pub async fn type_in(&self, text: &str) {
        self.connection.report(BridgeMessage::Typed { text: text.to_owned() }).await;
    }

    pub async fn hear(&mut self, words: &str) {
        while !matches!(eventually(self.connection.next()).await.unwrap(), ServerMessage::Say { text } if text.contains(words))
        {
        }
    }

    pub async fn ask(&self, site: &Site, member: &Member, request: BoardRequest) -> Result<Option<GameId>, Error> {
        site.club.boards().ask(member, self.board, request).await
    }

    pub async fn until(&self, site: &Site, is_so: impl Fn(&BoardView) -> bool) -> BoardView {
        let mut watch = site.club.boards().watch(self.board, None).await.unwrap();
        loop {
            match eventually(watch.next()).await.unwrap() {
                BoardNews::Board(view) if is_so(&view) => return *view,
                _ => {}
            }
        }
    }

    /// Sets the pieces up, and takes a member through the queue to their first move against the engine.
    pub async fn seat(&mut self, site: &Site, member: &Member) -> Screen {
        self.obey().await;
        self.ask(site, member, join()).await.unwrap();
        let id = self.ask(site, member, BoardRequest::TakeTurn).await.unwrap().unwrap();
        let mut screen = Screen::open(site, id, Some(member)).await;
        self.obey().await;
        screen.until(|game| game.status.hold.is_none()).await;
        screen
    }

    pub async fn exchange_first_moves(&mut self, screen: &mut Screen) {
        screen.play("e2e4").await.unwrap();
        self.obey().await;
        self.obey().await;
        screen.until(|game| game.moves.len() == 2 && game.status.hold.is_none()).await;
    }
}

pub fn join() -> BoardRequest {
    let (opponent, time_control) = (Opponent::Engine { level: EngineId::Level(1).into() }, "300+3".parse().ok());
    BoardRequest::Join {
        game_request: GameRequest { opponent, side: Some(Side::White), time_control, rated: false },
        code: String::new(),
        seated: None,
    }
}
