//! A chess game as a pure state machine, and the messages that browser, server and bridge share.

pub mod bridge;
