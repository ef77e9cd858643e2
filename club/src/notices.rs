//! News for one member, wherever they are connected. A member who listens is online.
//!
//! Nothing here is stored. Whoever begins to listen also reads how things stand, and a notice only tells them sooner.

use std::collections::{HashMap, HashSet};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use kempelen_game::club::Challenge;
use kempelen_game::{GameId, UserId};
use serde::{Deserialize, Serialize};
use tokio::sync::{broadcast, watch};

use crate::cluster::{BEAT, Cluster, ClusterEvent, EventsMissed};
use crate::platform::Platform;
use crate::tasks::Tasks;
use crate::{Error, Member};

/// A listener that falls this far behind is cut off, and starts afresh when it reconnects.
const BACKLOG: usize = 32;

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Notice {
    Challenged(Challenge),
    /// By its maker, or because it has expired.
    Canceled(Challenge),
    Declined(Challenge, Option<String>),
    GameStarted(GameId),
    GameFinished(GameId),
}

#[derive(Clone, Serialize, Deserialize)]
enum Message {
    Notice(Box<Notice>),
    /// Something else that the member's pages show has changed.
    Nudge,
    /// A program has opened a new stream with the token of this hash.
    Superseded(Vec<u8>),
}

#[derive(Serialize, Deserialize)]
struct Addressed(Vec<UserId>, Message);

impl ClusterEvent for Addressed {
    const NAME: &'static str = "notice";
}

pub struct Notices {
    tasks: Tasks,
    cluster: Arc<Cluster>,
    channels: Mutex<HashMap<UserId, broadcast::Sender<Message>>>,
    online_elsewhere: watch::Sender<HashSet<UserId>>,
    /// Keeps an older list of who is online from being written over a newer.
    exchanging: tokio::sync::Mutex<()>,
}

impl Notices {
    pub(crate) fn new(Platform { tasks, cluster, .. }: &Platform) -> Arc<Notices> {
        let notices = Arc::new(Notices {
            tasks: tasks.clone(),
            cluster: cluster.clone(),
            channels: Mutex::default(),
            online_elsewhere: watch::Sender::default(),
            exchanging: tokio::sync::Mutex::default(),
        });
        cluster.on_event(&notices, |notices, Addressed(users, message)| {
            let channels = notices.channels();
            users.iter().filter_map(|user| channels.get(user)).for_each(|channel| _ = channel.send(message.clone()));
        });
        // Listeners start afresh when they reconnect.
        cluster.on_event(&notices, |notices, EventsMissed| notices.channels().clear());
        notices
    }

    pub(crate) fn start(self: &Arc<Self>) {
        if self.cluster.has_joined() {
            self.tasks.keep_running(self, async |notices: Arc<Notices>| {
                loop {
                    // The cluster logs it if the database is away.
                    notices.exchange_online().await.ok();
                    tokio::time::sleep(BEAT).await;
                }
            });
        }
    }

    pub fn listen(&self, member: &Member) -> Listener {
        let messages = self.channels().entry(member.id).or_insert_with(|| broadcast::Sender::new(BACKLOG)).subscribe();
        Listener { messages, sole_for: None }
    }

    /// Ends any earlier listener that was opened this way with the same token, so two copies of a bot never both play.
    pub fn listen_alone(&self, member: &Member) -> Listener {
        self.cluster.announce(Addressed(vec![member.id], Message::Superseded(member.credential_hash.clone())));
        Listener { sole_for: Some(member.credential_hash.clone()), ..self.listen(member) }
    }

    pub(crate) fn send(&self, users: impl IntoIterator<Item = UserId>, notice: Notice) {
        self.cluster.announce(Addressed(users.into_iter().collect(), Message::Notice(Box::new(notice))));
    }

    pub(crate) fn nudge(&self, users: Vec<UserId>) {
        self.cluster.announce(Addressed(users, Message::Nudge));
    }

    pub(crate) fn is_online(&self, user: UserId) -> bool {
        self.channels().get(&user).is_some_and(|channel| channel.receiver_count() > 0)
            || self.online_elsewhere.borrow().contains(&user)
    }

    pub(crate) fn online(&self) -> HashSet<UserId> {
        self.online_here().into_iter().chain(self.online_elsewhere.borrow().iter().copied()).collect()
    }

    /// Tells the other servers who is connected here, and learns who is connected to them.
    pub(crate) async fn exchange_online(&self) -> Result<(), Error> {
        let _alone = self.exchanging.lock().await;
        let elsewhere = self.cluster.exchange_online(self.online_here().iter().map(|user| user.0).collect()).await?;
        self.online_elsewhere.send_replace(elsewhere.into_iter().map(UserId).collect());
        Ok(())
    }

    fn online_here(&self) -> Vec<UserId> {
        let mut channels = self.channels();
        channels.retain(|_, channel| channel.receiver_count() > 0);
        channels.keys().copied().collect()
    }

    fn channels(&self) -> MutexGuard<'_, HashMap<UserId, broadcast::Sender<Message>>> {
        self.channels.lock().unwrap_or_else(PoisonError::into_inner)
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
            if let Some(notice) = self.next_change().await? {
                return Some(notice);
            }
        }
    }

    /// The same, and it also returns for a change that has no notice.
    pub async fn next_change(&mut self) -> Option<Option<Notice>> {
        loop {
            match self.messages.recv().await.ok()? {
                Message::Notice(notice) => return Some(Some(*notice)),
                Message::Nudge => return Some(None),
                Message::Superseded(token) if self.sole_for.as_ref() == Some(&token) => return None,
                Message::Superseded(_) => {}
            }
        }
    }
}
