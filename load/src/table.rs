//! Two players at one game, and what its spectators hear.

use anyhow::{Context, Result, bail};
use futures_util::{SinkExt, StreamExt};
use kempelen_game::GameId;
use kempelen_game::Ply;
use kempelen_game::protocol::{ClientMessage, ServerMessage};
use rand::seq::IndexedRandom;
use shakmaty::uci::UciMove;
use shakmaty::{Chess, Position};
use tokio_tungstenite::tungstenite::Message;

use crate::site::{Client, Socket};

pub struct Table {
    pub path: String,
    sockets: [Socket; 2],
    position: Chess,
    pub plies: usize,
}

impl Table {
    pub async fn open([white, black]: &[Client; 2]) -> Result<Table> {
        let id: GameId = white.play_white_against(black).await?;
        let path = format!("/socket/game/{id}");
        let sockets = [white.socket(&path).await?, black.socket(&path).await?];
        Ok(Table { path, sockets, position: Chess::new(), plies: 0 })
    }

    /// A random move that leaves the game going, so that every game is as long as it is meant to be.
    pub fn choose(&mut self) -> Option<ClientMessage> {
        let mut choices = self.position.legal_moves();
        choices.retain(|&mut choice| self.position.clone().play(choice).is_ok_and(|after| !after.is_game_over()));
        let choice = *choices.choose(&mut rand::rng())?;
        self.position.play_unchecked(choice);
        let uci = UciMove::from_standard(choice);
        Some(ClientMessage::Move { ply: Ply(self.plies), uci: uci.into(), thinking: None, lost_focus: false })
    }

    /// Waits for the acknowledgement. False if a repetition has ended the game.
    pub async fn play(&mut self, message: &ClientMessage) -> Result<bool> {
        let socket = &mut self.sockets[self.plies % 2];
        socket.send(Message::text(serde_json::to_string(message)?)).await?;
        self.plies += 1;
        let mut goes_on = true;
        loop {
            match hear(socket).await? {
                ServerMessage::Ack { .. } => return Ok(goes_on),
                ServerMessage::Refused { .. } if !goes_on => return Ok(false),
                ServerMessage::Refused { message, .. } => bail!("a move was refused: {message}"),
                news => goes_on &= progress(&news).is_none_or(|(_, is_over)| !is_over),
            }
        }
    }

    pub async fn resign(mut self) -> Result<()> {
        self.sockets[0]
            .send(Message::text(serde_json::to_string(&ClientMessage::Action(kempelen_game::Action::Resign))?))
            .await?;
        while progress(&hear(&mut self.sockets[0]).await?).is_none_or(|(_, is_over)| !is_over) {}
        Ok(())
    }
}

pub async fn hear(socket: &mut Socket) -> Result<ServerMessage> {
    Ok(serde_json::from_str(&hear_text(socket).await?)?)
}

pub async fn hear_text(socket: &mut Socket) -> Result<impl std::ops::Deref<Target = str> + use<>> {
    loop {
        if let Message::Text(text) = socket.next().await.context("the server hung up")?? {
            return Ok(text);
        }
    }
}

/// How many plies the game has, and whether it is over.
pub fn progress(news: &ServerMessage) -> Option<(usize, bool)> {
    match news {
        ServerMessage::Snapshot { game, .. } => Some((game.moves.len(), game.status.ending.is_some())),
        ServerMessage::Update(update) => Some((update.keep.0 + update.append.len(), update.status.ending.is_some())),
        _ => None,
    }
}
