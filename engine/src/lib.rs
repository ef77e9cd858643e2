//! Kempelen's NNUE chess engine.
