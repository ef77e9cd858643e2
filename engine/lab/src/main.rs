//! Self-play, training and matches for Kempelen's engine.

fn main() {}
