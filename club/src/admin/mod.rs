//! Running the site.

pub mod audit;
