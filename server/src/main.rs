//! A self-hosted chess site with a live robot board.

fn main() {}
