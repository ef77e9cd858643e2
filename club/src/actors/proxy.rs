//! Stands in for an actor that runs on another node. One connection carries it for all of this node's watchers.

use std::collections::VecDeque;
use std::sync::Arc;
use std::time::Duration;

use kempelen_game::Millis;
use serde::{Deserialize, Serialize};

use super::{Actor, Handle, Location, Mailbox, Reply, Request};
use crate::cluster::{Cluster, Node, NodeConnection};
use crate::{Error, time};

/// A proxy that has to show that it is alive reports its connections at least this often.
const PULSE: Duration = Duration::from_millis(200);
/// One that is silent for longer has stalled, and may be holding a command.
const LONGEST_SILENCE: Millis = Millis(500);

#[derive(Serialize, Deserialize)]
#[serde(bound = "")]
enum ToActor<A: Actor> {
    Command(A::Command),
    /// The connections to this proxy.
    Audience(A::Audience),
}

#[derive(Serialize, Deserialize)]
#[serde(bound = "")]
enum FromActor<A: Actor> {
    /// With the connections to all nodes.
    Update(A::Update, A::Audience),
    Audience(A::Audience),
    /// Commands are answered in order.
    Reply(Result<A::Reply, Error>),
}

/// Succeeds when this node no longer needs the actor.
pub async fn run<A: Actor>(cluster: &Cluster, node: Node, id: A::Id, mailbox: &mut Mailbox<A>) -> Result<(), Error> {
    let mut connection = cluster.call(&node, A::KIND).await?;
    connection.send(&id).await?;
    let (mut news, mut replies) = (Some(connection.expect::<FromActor<A>>().await?), VecDeque::<Reply<A>>::new());
    let mut peer_left = std::pin::pin!(cluster.peer_left(&connection));
    let mut pulse = tokio::time::interval(PULSE);
    pulse.set_missed_tick_behavior(tokio::time::MissedTickBehavior::Delay);
    mailbox.audience.mark_changed();
    mailbox.keep_loaded(false);
    loop {
        match news.take() {
            Some(FromActor::Update(update, audience)) => {
                mailbox.whole_audience.send_replace(audience);
                mailbox.publish_from(Location::Elsewhere(node.clone()), update);
            }
            Some(FromActor::Audience(audience)) => _ = mailbox.whole_audience.send_replace(audience),
            Some(FromActor::Reply(outcome)) => replies.pop_front().ok_or(Error::Busy)?.send(outcome),
            None => {}
        }
        let needs_pulse = A::needs_prompt_proxy(*mailbox.audience.borrow());
        tokio::select! {
            _ = pulse.tick(), if needs_pulse => mailbox.audience.mark_changed(),
            message = connection.receive() => news = Some(message?),
            request = mailbox.requests.recv() => {
                let Some(Request { command, reply }) = request else { return Ok(()) };
                replies.push_back(reply);
                connection.send(&ToActor::<A>::Command(command)).await?;
            }
            Ok(()) = mailbox.audience.changed() => {
                let here = *mailbox.audience.borrow_and_update();
                connection.send(&ToActor::<A>::Audience(here)).await?;
            }
            () = mailbox.retired.cancelled() => return Ok(()),
            () = &mut peer_left => return Err(Error::Busy),
        }
    }
}

/// The actor's end of a proxy's connection, once the id that opens it has been read.
pub async fn serve_proxy<A: Actor>(handle: Arc<Handle<A>>, mut connection: NodeConnection) -> Result<(), Error> {
    let (mut state, mut audience, mut location) = (handle.watch(), handle.audience.subscribe(), handle.location());
    let (mut attendance, mut reply, mut heard_at) = (handle.attend(A::Audience::default()), None, time::steady());
    while *location.borrow_and_update() == Location::Here {
        let stalled_at = A::needs_prompt_proxy(attendance.counted).then_some(heard_at + LONGEST_SILENCE);
        // The state goes before the reply, so that whoever asked finds the command's effect in it.
        let news: FromActor<A> = tokio::select! {
            biased;
            changed = state.changed() => match changed {
                Ok(()) => FromActor::Update(A::update_to(&state.borrow_and_update()), *audience.borrow_and_update()),
                Err(_) => break,
            },
            Some(reply) = async { reply.take() } => FromActor::Reply(reply),
            Ok(()) = location.changed() => continue,
            message = connection.receive::<ToActor<A>>() => {
                match message? {
                    ToActor::Command(command) => reply = Some(handle.send(command).await.map_err(for_another_node)),
                    ToActor::Audience(there) => attendance.set(there),
                }
                heard_at = time::steady();
                continue;
            }
            () = time::sleep_until(stalled_at) => {
                let now = time::steady();
                for command in A::after_silent_proxy(attendance.counted, now - std::mem::replace(&mut heard_at, now)) {
                    handle.send(command).await?;
                }
                continue;
            }
            Ok(()) = audience.changed() => FromActor::Audience(*audience.borrow_and_update()),
        };
        connection.send(&news).await?;
    }
    Ok(())
}

/// The cause of a database's failure stays on the node that met it.
fn for_another_node(error: Error) -> Error {
    if matches!(error, Error::Database(_)) { Error::Busy } else { error }
}
