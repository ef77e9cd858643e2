//! The reader, on rendered pictures and on real ones.

mod camera;
mod faults;
mod moves;
mod photos;
mod table;
mod transcriber;
