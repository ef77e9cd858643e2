//! Several servers as one site. PostgreSQL says which nodes are alive and which holds each lease, and a node calls the
//! holder directly. Nothing here knows what a lease is for.

mod calls;
mod connection;
mod events;
mod leases;
mod membership;
mod session;
mod tls;

use std::net::SocketAddr;
use std::sync::{Arc, OnceLock, RwLock};
use std::time::Duration;

use sqlx::PgPool;
use sqlx::postgres::{PgConnectOptions, PgPoolOptions};
use tokio::net::TcpListener;
use tokio::sync::watch;

pub(crate) use self::connection::NodeConnection;
pub(crate) use self::events::{ClusterEvent, EventsMissed};
pub(crate) use self::leases::{Holder, Lease, LeaseKey, holds_all};
use self::membership::Membership;
pub(crate) use self::membership::Node;
pub use self::tls::cryptography;
use crate::tasks::Tasks;
use crate::{Error, secret};

/// How often a node renews its session and looks at the others'.
pub(crate) const BEAT: Duration = Duration::from_secs(1);
/// A database or node that takes longer than this over a small thing counts as away.
const PATIENCE: Duration = Duration::from_secs(2);
/// Between attempts to get a lease, or to reach whoever has it.
pub(crate) const RETRY_PAUSE: Duration = Duration::from_millis(250);
const MAX_CONNECTIONS: u32 = 5;

/// Until it has joined, as on SQLite, a process is alone and holds every lease.
pub struct Cluster {
    joined: OnceLock<Joined>,
    tasks: Tasks,
    listeners: RwLock<Vec<events::Listener>>,
    answerers: RwLock<Vec<calls::Answerer>>,
}

struct Joined {
    /// Apart from the site's pool, so that a crowd of requests cannot keep a node from its leases.
    db: PgPool,
    address: SocketAddr,
    key: String,
    identity: tls::Identity,
    session: watch::Sender<Option<session::NodeSession>>,
    membership: watch::Sender<Membership>,
    unsent: events::Unsent,
}

impl Cluster {
    pub(crate) fn new(tasks: Tasks) -> Arc<Cluster> {
        Arc::new(Cluster { joined: OnceLock::new(), tasks, listeners: RwLock::default(), answerers: RwLock::default() })
    }

    /// Becomes one of the nodes of the site in this PostgreSQL database. Call it once, before the club is started.
    /// The others connect to `listener`.
    pub async fn join(self: &Arc<Self>, postgres_url: &str, listener: TcpListener) -> Result<(), Error> {
        let options = postgres_url.parse::<PgConnectOptions>()?.application_name(crate::store::process_name());
        let (unsent, to_send) = events::Unsent::new();
        let joined = Joined {
            db: PgPoolOptions::new().max_connections(MAX_CONNECTIONS).connect_lazy_with(options),
            address: listener.local_addr().map_err(sqlx::Error::Io)?,
            key: secret::generate(),
            identity: tls::Identity::generate().map_err(sqlx::Error::Io)?,
            session: watch::Sender::new(None),
            membership: watch::Sender::default(),
            unsent,
        };
        let (heartbeat, events) = (joined.begin_session().await?, joined.subscribe().await?);
        assert!(self.joined.set(joined).is_ok(), "a node joins once");
        self.tasks.spawn(self.clone().keep_session(heartbeat));
        self.tasks.keep_running(self, Cluster::keep_membership);
        self.tasks.spawn(self.clone().keep_sending(to_send));
        self.tasks.spawn(self.clone().keep_hearing(events));
        self.tasks.spawn(self.clone().keep_answering(listener));
        Ok(())
    }

    /// True even if no other node has yet.
    pub fn has_joined(&self) -> bool {
        self.joined.get().is_some()
    }

    /// Gives up every lease, so that the others need not wait for them to lapse.
    pub(crate) async fn leave(&self) {
        let Some(joined) = self.joined.get() else { return };
        let leave = sqlx::query("DELETE FROM servers WHERE key = $1").bind(&joined.key);
        promptly(leave.execute(&joined.db)).await.ok();
    }

    /// Keeps other nodes that lock the same name waiting until the answer is dropped.
    pub(crate) async fn lock(&self, name: &'static str) -> Result<impl Send + use<>, Error> {
        let Some(joined) = self.joined.get() else { return Ok(None) };
        let mut transaction = promptly(joined.db.begin()).await?;
        promptly(sqlx::query("SELECT pg_advisory_xact_lock(hashtext($1))").bind(name).execute(&mut *transaction))
            .await?;
        Ok(Some(transaction))
    }

    /// For the tasks that [`Cluster::join`] starts.
    fn joined(&self) -> &Joined {
        self.joined.get().expect("the node has joined")
    }
}

async fn promptly<T, E: Into<Error>>(work: impl Future<Output = Result<T, E>>) -> Result<T, Error> {
    tokio::time::timeout(PATIENCE, work).await.map_err(|_| Error::Busy)?.map_err(Into::into)
}
