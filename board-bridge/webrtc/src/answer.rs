//! A server's side of making a connection.

use std::{net::SocketAddr, sync::Arc};

use rand::distr::{Alphanumeric, SampleString};

use crate::{Connection, DescriptionError, Flow, Port, connection::Wire, peer::Peer};

/// About 140 bits. The name is a secret too, since it is all that it takes to end a connection.
const SECRET_CHARS: usize = 24;

pub struct Answer {
    pub text: String,
    /// What [`Port::hang_up`] knows the connection by.
    pub name: String,
}

impl Port {
    /// Answers an offer, telling the client to reach this port at `addresses`.
    pub fn answer(
        self: &Arc<Self>,
        flow: Flow,
        offer: &str,
        addresses: &[SocketAddr],
    ) -> Result<(Connection, Answer), DescriptionError> {
        let [name, password] = [(); 2].map(|()| Alphanumeric.sample_string(&mut rand::rng(), SECRET_CHARS));
        let (peer, answer) = Peer::answer(flow, offer, &name, password)?;
        let line = self.open_line(&name);
        Ok((Connection::new(peer, Wire::Shared(line)), Answer { text: answer.with_candidates(addresses), name }))
    }
}
