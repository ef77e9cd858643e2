//! Measures reviews and the cache, through the same calls as the pages.
//!
//! `analysis_bench speed|liars|scale|branching GAMES.pgn`
//!
//! `scale` needs games with lichess's evaluations in them.

mod liars;
mod positions;
mod speed;

use std::error::Error;
use std::fs::File;

use kempelen_archive::{Game, Reader};
use kempelen_club::{Club, Member, Principal, Storage};
use shakmaty::Outcome;
use tempfile::TempDir;

type Result<T> = std::result::Result<T, Box<dyn Error + Send + Sync>>;

const USAGE: &str = "usage: analysis_bench speed|liars|scale|branching GAMES.pgn";
/// Forty moves.
const PLIES: usize = 80;

#[tokio::main]
async fn main() -> Result<()> {
    let words: Vec<String> = std::env::args().skip(1).collect();
    let [figure, path] = words.as_slice() else { return Err(USAGE.into()) };
    let games: Vec<Game> = Reader::new(File::open(path)?).flatten().collect();
    match figure.as_str() {
        "speed" => speed::measure(&forty_move_games(&games)).await,
        "liars" => liars::measure(&forty_move_games(&games)).await,
        "scale" => positions::fit_scale(&games),
        "branching" => positions::count_strong_moves(&games),
        _ => Err(USAGE.into()),
    }
}

/// The first forty moves of each game that is as long, as PGN.
fn forty_move_games(games: &[Game]) -> Vec<String> {
    let shorten = |game: &Game| {
        let mut short = Game::new(game.start().clone(), Outcome::Unknown);
        for &played in game.moves()?.get(..PLIES)? {
            short.push(played).ok()?;
        }
        Some(short.to_pgn())
    };
    games.iter().filter_map(shorten).collect()
}

/// A new club on SQLite, with one member.
struct Site {
    club: Club,
    member: Member,
    folder: TempDir,
}

impl Site {
    async fn start() -> Result<Site> {
        let folder = tempfile::tempdir()?;
        let club = Club::open(&Storage { folder: folder.path().to_owned(), postgres_url: None }).await?;
        club.start().await?;
        club.accounts().add_user("Member", "correct horse", false).await?;
        let member = club.accounts().api_member(&club.accounts().create_token_for("Member").await?).await?;
        Ok(Site { club, member, folder })
    }

    /// Returns the name that its review goes by.
    async fn import(&self, pgn: &str) -> Result<String> {
        Ok(format!("archive-{}", self.club.archive().import_game(&self.member, pgn).await?))
    }

    async fn request_review(&self, subject: &str) -> Result<()> {
        Ok(self.club.analysis().request_review(&self.caller(), subject).await?)
    }

    fn caller(&self) -> Principal {
        Principal::from(&self.member)
    }
}
