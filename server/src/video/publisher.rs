//! The connection that feeds a channel.

use std::time::{Duration, Instant};

use kempelen_webrtc::{Connection, Event};

use super::channel::Channel;

/// A key frame costs every viewer as much as many others, and any viewer can ask for one.
const KEY_FRAME_INTERVAL: Duration = Duration::from_millis(500);

/// The latest publisher takes over, except that a bridge never displaces another tool.
pub async fn serve(mut connection: Connection, channel: &Channel, is_bridge: bool) {
    if !connection.establish().await || (is_bridge && channel.source.borrow().is_some_and(|other| !other.is_bridge)) {
        return;
    }
    let _on_air = channel.take_over(is_bridge);
    let (mut sources, mut asked_at) = (channel.source.subscribe(), None);
    loop {
        let event = tokio::select! {
            biased;
            _ = sources.changed() => None,
            event = connection.next() => event,
        };
        let Some(event) = event else { return };
        if let Event::Video(packet) = event
            && channel.publish(packet)
            && asked_at.is_none_or(|at: Instant| at.elapsed() >= KEY_FRAME_INTERVAL)
        {
            connection.ask_for_key_frame();
            asked_at = Some(Instant::now());
        }
    }
}
