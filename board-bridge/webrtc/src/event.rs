//! Which way a connection's video flows, and what happens on it.

use crate::Packet;

/// Which way the video goes, seen from this end.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Flow {
    Send,
    Receive,
}

#[derive(Debug)]
pub enum Event {
    Connected,
    Video(Packet),
    KeyFrameWanted,
    /// The receiver misses these sequence numbers. A client has already sent them again; a server must do so.
    Lost(Vec<u16>),
}
