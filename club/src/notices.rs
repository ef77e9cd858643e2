//! News for one member, wherever they are connected. A member who listens is online.

use std::collections::HashMap;
use std::sync::{Mutex, MutexGuard, PoisonError};

use kempelen_game::club::Challenge;
use kempelen_game::view::GameId;
use tokio::sync::broadcast;

use crate::accounts::UserId;
use crate::{Club, Member};

/// A listener that falls this far behind is cut off, and starts afresh when it reconnects.
const BACKLOG: usize = 32;

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Notice {
    Challenged(Challenge),
    /// By its maker, or because it has expired.
    Canceled(Challenge),
    Declined(Challenge, Option<String>),
    GameStarted(GameId),
    GameFinished(GameId),
}

#[derive(Clone)]
enum Message {
    Notice(Box<Notice>),
    /// A program has opened a new stream with this token.
    Superseded(Vec<u8>),
}

#[derive(Default)]
pub struct Notices(Mutex<HashMap<UserId, broadcast::Sender<Message>>>);

impl Notices {
    pub fn send(&self, users: impl IntoIterator<Item = Option<UserId>>, notice: &Notice) {
        let channels = self.channels();
        for channel in users.into_iter().filter_map(|user| channels.get(&user?)) {
            channel.send(Message::Notice(Box::new(notice.clone()))).ok();
        }
    }

    pub fn is_online(&self, user: UserId) -> bool {
        self.channels().get(&user).is_some_and(|channel| channel.receiver_count() > 0)
    }

    pub fn online(&self) -> Vec<UserId> {
        let mut channels = self.channels();
        channels.retain(|_, channel| channel.receiver_count() > 0);
        channels.keys().copied().collect()
    }

    fn channels(&self) -> MutexGuard<'_, HashMap<UserId, broadcast::Sender<Message>>> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

pub struct Listener {
    messages: broadcast::Receiver<Message>,
    sole_for: Option<Vec<u8>>,
}

impl Listener {
    /// Nothing once the listener has missed a notice or been replaced. It is safe to cancel.
    pub async fn next(&mut self) -> Option<Notice> {
        loop {
            match self.messages.recv().await.ok()? {
                Message::Notice(notice) => return Some(*notice),
                Message::Superseded(token) if self.sole_for.as_ref() == Some(&token) => return None,
                Message::Superseded(_) => {}
            }
        }
    }
}

impl Club {
    pub fn listen(&self, member: &Member) -> Listener {
        let mut channels = self.0.notices.channels();
        let messages = channels.entry(member.id).or_insert_with(|| broadcast::Sender::new(BACKLOG)).subscribe();
        Listener { messages, sole_for: None }
    }

    /// Ends any earlier listener that was opened this way with the same token, so two copies of a bot never both play.
    pub fn listen_alone(&self, member: &Member) -> Listener {
        if let Some(channel) = self.0.notices.channels().get(&member.id) {
            channel.send(Message::Superseded(member.credential_hash.clone())).ok();
        }
        Listener { sole_for: Some(member.credential_hash.clone()), ..self.listen(member) }
    }
}
