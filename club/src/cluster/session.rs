//! A node's row in `servers`, which it must keep renewing. All its leases end with that row.

use std::sync::Arc;
use std::time::Duration;

use sqlx::{Connection, PgConnection};
use tokio::time::{Instant, sleep, sleep_until, timeout_at};
use tokio_util::sync::CancellationToken;

use super::{BEAT, Cluster, Joined, RETRY_PAUSE, promptly};
use crate::Error;

/// After a renewal, by the database's clock. The others take over within a beat of its end.
const LIFETIME: Duration = Duration::from_secs(5);
/// By our own clock, and shorter, so that we stop before anyone else may start.
const TRUSTED: Duration = Duration::from_secs(4);

#[derive(Clone)]
pub struct NodeSession {
    pub node: i64,
    pub ended: CancellationToken,
}

pub struct Heartbeat {
    session: NodeSession,
    /// One of its own, which never waits behind other work. It is dropped after any failure.
    connection: Option<PgConnection>,
    renewed_at: Instant,
}

impl Joined {
    pub async fn begin_session(&self) -> sqlx::Result<Heartbeat> {
        let mut connection = PgConnection::connect_with(&self.db.connect_options()).await?;
        sqlx::query("DELETE FROM servers WHERE key = $1").bind(&self.key).execute(&mut connection).await?;
        let renewed_at = Instant::now();
        let node = sqlx::query_scalar(
            "INSERT INTO servers (process, address, key, expires_at, certificate)
             VALUES ($1, $2, $3, clock_timestamp() + $4, $5) RETURNING id",
        )
        .bind(crate::store::process_name())
        .bind(self.address.to_string())
        .bind(&self.key)
        .bind(LIFETIME)
        .bind(&self.identity.certificate)
        .fetch_one(&mut connection)
        .await?;
        let session = NodeSession { node, ended: CancellationToken::new() };
        self.session.send_replace(Some(session.clone()));
        Ok(Heartbeat { session, connection: Some(connection), renewed_at })
    }

    pub fn session(&self) -> Result<NodeSession, Error> {
        self.session.borrow().clone().ok_or(Error::Busy)
    }

    async fn serve_session(&self, mut heartbeat: Heartbeat) {
        loop {
            let asked_at = Instant::now();
            match timeout_at(heartbeat.renewed_at + TRUSTED, self.renew(&mut heartbeat)).await {
                Ok(Ok(true)) => heartbeat.renewed_at = asked_at,
                Ok(Err(error)) if asked_at < heartbeat.renewed_at + TRUSTED => {
                    tracing::debug!(%error, "could not renew this server's session");
                    sleep(RETRY_PAUSE).await;
                    continue;
                }
                _ => break,
            }
            sleep_until(asked_at + BEAT).await;
        }
        self.session.send_replace(None);
        heartbeat.session.ended.cancel();
    }

    async fn renew(&self, heartbeat: &mut Heartbeat) -> sqlx::Result<bool> {
        let mut connection = match heartbeat.connection.take() {
            Some(connection) => connection,
            None => PgConnection::connect_with(&self.db.connect_options()).await?,
        };
        let renewal = sqlx::query(
            "UPDATE servers SET expires_at = clock_timestamp() + $2 WHERE id = $1 AND expires_at > clock_timestamp()",
        );
        let renewed = renewal.bind(heartbeat.session.node).bind(LIFETIME).execute(&mut connection).await?;
        heartbeat.connection = Some(connection);
        Ok(renewed.rows_affected() == 1)
    }
}

impl Cluster {
    pub(super) async fn keep_session(self: Arc<Self>, mut heartbeat: Heartbeat) {
        loop {
            self.joined().serve_session(heartbeat).await;
            tracing::warn!("this server has been out of touch with the database, and gives up its games and boards");
            heartbeat = loop {
                match promptly(self.joined().begin_session()).await {
                    Ok(heartbeat) => break heartbeat,
                    Err(_) => sleep(RETRY_PAUSE).await,
                }
            };
            tracing::info!("this server has joined the site again");
        }
    }
}
