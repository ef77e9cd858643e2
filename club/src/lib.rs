//! The application: accounts, live games and ratings.
