//! An actor is the one task that may change something. Everyone else has a [`Handle`], through which they send it
//! commands and watch its state.
//!
//! Behind each handle is a supervisor. It runs the actor if this node can get the lease, and otherwise a proxy for the
//! node that has it. After any failure it tries again, and whoever holds the handle stays connected throughout.

mod proxy;
mod supervisor;

use std::fmt::Display;
use std::ops::{Add, Sub};
use std::sync::{Arc, Weak};

use kempelen_game::Millis;
use serde::Serialize;
use serde::de::DeserializeOwned;
use tokio::sync::{mpsc, oneshot, watch};
use tokio_util::sync::CancellationToken;

pub use self::proxy::serve_proxy;
pub use self::supervisor::spawn;
use crate::Error;
use crate::cluster::{Lease, Node};

/// What may cross between nodes.
pub trait Message: Serialize + DeserializeOwned + Send + Sync + 'static {}

impl<T: Serialize + DeserializeOwned + Send + Sync + 'static> Message for T {}

pub trait Actor: Sized + Send + 'static {
    /// Names it in the log, and in calls between nodes.
    const KIND: &'static str;
    type Id: Message + Copy + Display;
    type Command: Message;
    type Reply: Message;
    /// What watchers see. Only the latest is kept, so a slow one skips ahead and holds nobody up.
    type State: Send + Sync + 'static;
    /// What the actor publishes. Each node makes its own next state from it.
    type Update: Message;
    /// A count of open connections.
    type Audience: Message + Copy + Default + PartialEq + Add<Output = Self::Audience> + Sub<Output = Self::Audience>;

    /// Starts from what is stored, publishes that, and obeys commands until it is no longer needed.
    fn run(&mut self, mailbox: &mut Mailbox<Self>, lease: &Lease) -> impl Future<Output = Result<(), Error>> + Send;

    /// Nothing if the update changes nothing. The first one replaces a state that nobody has seen.
    fn next_state(state: &Self::State, update: Self::Update, is_first: bool) -> Option<Self::State>;

    /// The update that brings a proxy to this state.
    fn update_to(state: &Self::State) -> Self::Update;

    /// What to show while neither the actor nor the database can be reached.
    fn stalled(state: &Self::State) -> Self::Update;

    /// Whether these connections would lose by it if their proxy stalled. It then has to show that it is alive.
    fn needs_prompt_proxy(_audience: Self::Audience) -> bool {
        false
    }

    /// The commands that make up for such a stall.
    fn after_silent_proxy(_audience: Self::Audience, _silence: Millis) -> Vec<Self::Command> {
        Vec::new()
    }
}

/// Where the actor runs.
#[derive(Clone, PartialEq, Eq)]
pub enum Location {
    Undecided,
    Here,
    Elsewhere(Node),
    Stalled,
}

pub struct Request<A: Actor> {
    pub command: A::Command,
    pub reply: Reply<A>,
}

pub struct Reply<A: Actor> {
    sender: oneshot::Sender<Result<A::Reply, Error>>,
    /// Keeps the actor loaded until it has obeyed, even if the asker has left.
    _handle: Arc<Handle<A>>,
}

impl<A: Actor> Reply<A> {
    pub fn send(self, outcome: Result<A::Reply, Error>) {
        self.sender.send(outcome).ok();
    }
}

pub struct Handle<A: Actor> {
    requests: mpsc::Sender<Request<A>>,
    state: watch::Receiver<Arc<A::State>>,
    location: watch::Receiver<Location>,
    /// The connections to this node, and where the actor runs those to its proxies too.
    audience: watch::Sender<A::Audience>,
    /// The connections to all nodes, as a proxy was last told.
    whole_audience: watch::Receiver<A::Audience>,
    /// Cancelling it ends the actor although handles remain.
    pub retired: CancellationToken,
}

impl<A: Actor> Handle<A> {
    /// Returns once the command's effect is stored and published.
    pub async fn send(self: &Arc<Self>, command: A::Command) -> Result<A::Reply, Error> {
        let (sender, outcome) = oneshot::channel();
        let request = Request { command, reply: Reply { sender, _handle: self.clone() } };
        self.requests.send(request).await.map_err(|_| Error::Busy)?;
        outcome.await.map_err(|_| Error::Busy)?
    }

    /// Waits until the state is the actor's own, or is known to be out of reach.
    pub async fn ready(&self) -> Result<(), Error> {
        self.location().wait_for(|location| *location != Location::Undecided).await.map(drop).map_err(|_| Error::Busy)
    }

    pub fn state(&self) -> Arc<A::State> {
        self.state.borrow().clone()
    }

    /// Its first change is the state as it is now.
    pub fn watch(&self) -> watch::Receiver<Arc<A::State>> {
        let mut state = self.state.clone();
        state.mark_changed();
        state
    }

    /// Its first change is the next one.
    pub fn location(&self) -> watch::Receiver<Location> {
        let mut location = self.location.clone();
        location.mark_unchanged();
        location
    }

    /// The connections to all nodes.
    pub fn audience(&self) -> A::Audience {
        let is_proxy = matches!(*self.location.borrow(), Location::Elsewhere(_));
        if is_proxy { *self.whole_audience.borrow() } else { *self.audience.borrow() }
    }

    pub fn attend(self: &Arc<Self>, connections: A::Audience) -> Attendance<A> {
        let mut attendance = Attendance { handle: self.clone(), counted: A::Audience::default() };
        attendance.set(connections);
        attendance
    }
}

/// Some of an actor's connections, which count for as long as this is kept.
pub struct Attendance<A: Actor> {
    handle: Arc<Handle<A>>,
    counted: A::Audience,
}

impl<A: Actor> Attendance<A> {
    fn set(&mut self, connections: A::Audience) {
        let before = std::mem::replace(&mut self.counted, connections);
        if connections != before {
            self.handle.audience.send_modify(|all| *all = *all + connections - before);
        }
    }
}

impl<A: Actor> Drop for Attendance<A> {
    fn drop(&mut self) {
        self.set(A::Audience::default());
    }
}

/// The inner end of a [`Handle`], which the actor and the proxy use in turn.
pub struct Mailbox<A: Actor> {
    /// It closes when the last handle is dropped.
    pub requests: mpsc::Receiver<Request<A>>,
    pub audience: watch::Receiver<A::Audience>,
    pub retired: CancellationToken,
    state: watch::Sender<Arc<A::State>>,
    location: watch::Sender<Location>,
    whole_audience: watch::Sender<A::Audience>,
    handle: Weak<Handle<A>>,
    own_handle: Option<Arc<Handle<A>>>,
}

impl<A: Actor> Mailbox<A> {
    pub fn state(&self) -> Arc<A::State> {
        self.state.borrow().clone()
    }

    pub fn publish(&self, update: A::Update) {
        self.publish_from(Location::Here, update);
    }

    /// Whether the actor has to go on when nobody holds a handle to it. At first it does.
    pub fn keep_loaded(&mut self, is_needed: bool) {
        self.own_handle = self.handle.upgrade().filter(|_| is_needed);
    }

    fn publish_from(&self, location: Location, update: A::Update) {
        let is_first = *self.location.borrow() == Location::Undecided;
        if let Some(next) = A::next_state(&self.state(), update, is_first) {
            self.state.send_replace(Arc::new(next));
        }
        self.location.send_if_modified(|known| std::mem::replace(known, location) != *known);
    }
}
