//! The commands for the club's own opponents, and the export of how the engines felt.

use std::io::Write;

use anyhow::{Context, Result};
use axum::extract::State;
use axum::http::request::Parts;
use axum::response::Response;
use indicatif::{ProgressBar, ProgressStyle};
use kempelen_app::request::principal_of;
use kempelen_club::opponents::{StoredImpression, Teacher, Trained};
use kempelen_club::{Club, Error, Principal};

use crate::spreadsheet;
use crate::web::error::HttpError;

#[derive(clap::Subcommand)]
pub enum Command {
    /// Teach the human-like engine a member's or a collection's games, and add it as an opponent
    #[command(group = clap::ArgGroup::new("games").required(true))]
    Train {
        /// What the opponent is called
        name: String,
        /// Learn this member's moves in their games on the site
        #[arg(long, group = "games")]
        member: Option<String>,
        /// Learn from this collection of the archive
        #[arg(long, group = "games")]
        collection: Option<String>,
        /// Learn only this player's moves in the collection
        #[arg(long, conflicts_with = "member")]
        player: Option<String>,
        /// How strongly it plays, from 400 to 2200 [default: the mean rating in the games]
        #[arg(long)]
        rating: Option<u16>,
    },
    /// List the engines with their numbers and ratings
    List,
    /// Remove an opponent that the club has trained
    Remove { name: String },
    /// Print as CSV how members say that their games against the engines felt
    Answers,
}

pub async fn run(club: &Club, command: Command) -> Result<()> {
    match command {
        Command::Train { name, member, collection, player, rating } => {
            let from_archive = || Teacher::Collection { name: collection.unwrap_or_default(), player };
            train(club, &name, member.map_or_else(from_archive, Teacher::Member), rating).await?;
        }
        Command::List => {
            for engine in club.engines().menu(None).await?.engines {
                println!("{}\t{}\t{}", i64::from(engine.id), engine.name, engine.rating.0);
            }
        }
        Command::Remove { name } => {
            let mut engines = club.engines().menu(None).await?.engines.into_iter();
            let engine = engines.find(|engine| engine.name.to_lowercase() == name.trim().to_lowercase());
            let engine =
                engine.with_context(|| format!("there is no opponent {name:?}; see kempelen opponent list"))?;
            club.engines().remove(&Principal::CommandLine, engine.id).await?;
        }
        Command::Answers => std::io::stdout().write_all(&answers(club, &Principal::CommandLine).await?)?,
    }
    Ok(())
}

async fn train(club: &Club, name: &str, teacher: Teacher, rating: Option<u16>) -> Result<()> {
    let bar = ProgressBar::no_length().with_style(ProgressStyle::with_template("{bar:30} {percent}%, {eta} left")?);
    let shown = bar.clone();
    let report = move |done: usize, steps: usize| {
        shown.set_length(steps as u64);
        shown.set_position(done as u64);
    };
    let trained = club.opponents().train(name, teacher, rating, report).await;
    bar.finish_and_clear();
    let Trained { engine, games, before, after } = trained?;
    println!("Added {}, rated {}, from {games} games.", engine.name, engine.rating.0);
    let (was, is) = (before.move_matching(), after.move_matching());
    println!("Of {} moves that it was not taught, it now foresees {is:.1}%, and before {was:.1}%.", after.lessons);
    Ok(())
}

pub async fn export_answers(State(club): State<Club>, request: Parts) -> Result<Response, HttpError> {
    Ok(spreadsheet::download("opponents", answers(&club, &principal_of(&request)).await?))
}

async fn answers(club: &Club, principal: &Principal) -> Result<Vec<u8>, Error> {
    let header = ["game", "date", "opponent", "blind", "member's score", "felt like", "difficulty"].map(str::to_owned);
    let row = |StoredImpression { game, date, opponent, blind, score, felt_like, difficulty }| {
        let (blind, score) = (if blind { "yes" } else { "no" }, score.map(|score| score.to_string()));
        let answers = [score, felt_like, difficulty].map(Option::unwrap_or_default);
        [game, date, opponent, blind.to_owned()].into_iter().chain(answers).collect()
    };
    let rows = club.opponents().all_impressions(principal).await?.into_iter().map(row);
    Ok(spreadsheet::write(std::iter::once(header.to_vec()).chain(rows)))
}
