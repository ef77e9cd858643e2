//! The inner end of a [`LiveGame`]. Whoever holds it answers for the game on this server: as its owner if the lease
//! can be had, and otherwise as a mirror of the owner. Visitors stay connected while that changes.

use std::sync::{Arc, Weak};

use kempelen_game::Hold;
use kempelen_game::protocol::ChatLine;
use kempelen_game::view::{GameId, GameView};
use tokio::sync::{mpsc, watch};

use super::live::{Edition, LiveGame, Presence, Request, Role};
use super::mirror;
use super::owner::Owner;
use super::record::Record;
use crate::cluster::{Holder, RETRY_PAUSE, Subject};
use crate::{Club, Error, contain, time};

/// Two players send one command at a time, so a longer queue would only hide a stall.
const INBOX: usize = 16;

pub struct Post {
    pub id: GameId,
    pub requests: mpsc::Receiver<Request>,
    pub presence: watch::Receiver<Presence>,
    pub role: watch::Sender<Role>,
    editions: watch::Sender<Arc<Edition>>,
    live: Weak<LiveGame>,
    /// An unfinished game keeps its own inbox open. A finished or mirrored one is unloaded when its last visitor leaves.
    own_handle: Option<Arc<LiveGame>>,
}

impl Post {
    pub fn spawn(club: &Club, record: Record, chat: Vec<ChatLine>) -> Arc<LiveGame> {
        let (editions, editions_out) = watch::channel(Arc::new(Edition::first(record.view(), time::steady())));
        let (presence_in, presence) = watch::channel(Presence::default());
        let (role, role_out) = watch::channel(Role::Undecided);
        let (inbox, requests) = mpsc::channel(INBOX);
        let live = Arc::new(LiveGame {
            users: record.users,
            inbox,
            editions: editions_out,
            presence: presence_in,
            role: role_out,
            chat: watch::Sender::new(chat),
        });
        let (id, own_handle) = (record.info.id, Some(live.clone()));
        let post = Post { id, requests, presence, role, editions, live: Arc::downgrade(&live), own_handle };
        club.0.tasks.spawn(post.run(club.clone(), record));
        live
    }

    async fn run(mut self, club: Club, record: Record) {
        let subject = record.info.venue.map_or(Subject::Game(self.id), |venue| Subject::Board(venue.board));
        let mut just_read = Some(record);
        while !self.requests.is_closed() {
            let waiting = self.requests.len();
            // After any failure, a panic too, the game starts afresh from what is stored.
            let Err(error) = contain(self.attend(&club, subject, just_read.take())).await.flatten() else { break };
            if *self.role.borrow() == Role::Stalled {
                (0..waiting).for_each(|_| drop(self.requests.try_recv()));
            } else {
                tracing::warn!(game = %self.id, ?error, "the game is held until it can be taken up again");
                self.stall();
            }
            tokio::time::sleep(RETRY_PAUSE).await;
        }
        club.0.games.forget(self.id);
    }

    /// Succeeds when nobody here needs the game any more.
    async fn attend(&mut self, club: &Club, subject: Subject, just_read: Option<Record>) -> Result<(), Error> {
        let lease = match club.0.cluster.claim(subject).await? {
            Holder::Us(lease) => lease,
            Holder::Other(server) => return Box::pin(mirror::run(club, &server, self)).await,
        };
        let own = async {
            let record = match just_read.filter(|_| !lease.is_contested()) {
                Some(record) => record,
                None => Record::load(club.db(), self.id).await?.ok_or(Error::NotFound("game"))?,
            };
            Owner::take_up(club, self, &lease, record)?.run().await
        };
        lease.ended.run_until_cancelled(own).await.ok_or(Error::Busy)??;
        club.0.cluster.give_back(subject, lease).await;
        Ok(())
    }

    /// Versions are counted here, so that they run on when the game changes hands.
    pub fn publish(&mut self, mut view: GameView, role: Role) {
        let is_needed = view.status.ending.is_none() && !matches!(role, Role::Mirror(_));
        let (is_first, now) = (*self.role.borrow() == Role::Undecided, time::steady());
        self.editions.send_modify(|edition| {
            view.status.version = if is_first { 0 } else { edition.version() + 1 };
            *edition = Arc::new(if is_first { Edition::first(view, now) } else { edition.next(view, now) });
        });
        self.role.send_if_modified(|known| std::mem::replace(known, role) != role);
        self.own_handle = self.live.upgrade().filter(|_| is_needed);
    }

    fn stall(&mut self) {
        let mut view = self.editions.borrow().view();
        if view.status.ending.is_none() {
            view.status.clock.iter_mut().for_each(|reading| reading.running = None);
            (view.status.hold, view.status.claim) = (Some(Hold::Outage), None);
        }
        self.publish(view, Role::Stalled);
    }
}
