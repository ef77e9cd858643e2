//! The `search` and `export` commands.

use std::io::{self, ErrorKind, Write};

use anyhow::Result;
use kempelen_archive::view::{Found, GameSummary, Search};
use kempelen_club::{Club, Principal};

#[derive(clap::Args)]
#[command(next_help_heading = "Filters, which combine")]
pub struct Filters {
    /// A position that the main line reaches
    #[arg(long)]
    fen: Option<String>,
    /// White's and Black's pieces at some point, such as KRPvKR; * stands for any further pawns
    #[arg(long, value_name = "PIECES")]
    material: Option<String>,
    /// Pieces on squares at the same point, such as "Nd5 pd6"; capitals are White's
    #[arg(long, value_name = "PIECES")]
    pieces: Option<String>,
    /// Also find the material and the pieces with the colours swapped
    #[arg(long, value_parser = ["either"])]
    colours: Option<String>,
    /// A player on either side, in any case and with or without accents; "quotes" ask for the whole name
    #[arg(long, value_name = "NAME")]
    player: Option<String>,
    /// The player's opponent
    #[arg(long, value_name = "NAME")]
    opponent: Option<String>,
    /// The player of the white pieces
    #[arg(long, value_name = "NAME")]
    white: Option<String>,
    /// The player of the black pieces
    #[arg(long, value_name = "NAME")]
    black: Option<String>,
    /// Words of the event's name
    #[arg(long, value_name = "WORDS")]
    event: Option<String>,
    /// The first year, month or day, such as 2021-03
    #[arg(long, value_name = "DATE")]
    from: Option<String>,
    /// The last year, month or day
    #[arg(long, value_name = "DATE")]
    to: Option<String>,
    /// Both players are rated at least this
    #[arg(long, value_name = "ELO")]
    min_rating: Option<String>,
    /// Both players are rated at most this
    #[arg(long, value_name = "ELO")]
    max_rating: Option<String>,
    /// 1-0, 0-1, 1/2-1/2 or *
    #[arg(long)]
    result: Option<String>,
    /// A code such as B90, its start, or a range such as B90-B99
    #[arg(long, value_name = "CODE")]
    eco: Option<String>,
    /// Words of the opening's name
    #[arg(long, value_name = "WORDS")]
    opening: Option<String>,
    /// Only this collection
    #[arg(long, value_name = "NAME")]
    collection: Option<String>,
}

impl From<Filters> for Search {
    fn from(filters: Filters) -> Search {
        macro_rules! copied {
            ($($field:ident),*) => { Search { $($field: filters.$field.unwrap_or_default(),)* ..Search::default() } };
        }
        copied!(
            fen, material, pieces, colours, player, opponent, white, black, event, from, to, min_rating, max_rating,
            result, eco, opening, collection
        )
    }
}

#[derive(clap::Args)]
pub struct Options {
    /// Print only the number of games
    #[arg(long)]
    count: bool,
    /// Print a page of one-line summaries instead of PGN
    #[arg(long, conflicts_with = "count")]
    list: bool,
    /// The list's order [default: newest]
    #[arg(long, requires = "list", value_parser = ["newest", "oldest", "rating", "longest", "shortest", "added"])]
    sort: Option<String>,
    /// The list's page [default: 1]
    #[arg(long, requires = "list", value_name = "N")]
    page: Option<String>,
    #[command(flatten)]
    filters: Filters,
}

pub async fn run(club: &Club, Options { count, list, sort, page, filters }: Options) -> Result<()> {
    if !count && !list {
        return export(club, filters).await;
    }
    let search = Search { sort: sort.unwrap_or_default(), page: page.unwrap_or_default(), ..filters.into() };
    if count {
        print(&format!("{}\n", club.archive().count(&Principal::CommandLine, &search).await?))?;
    } else {
        let Found { total, page, pages, games, .. } = club.archive().search(&Principal::CommandLine, &search).await?;
        print(&games.into_iter().map(line).collect::<String>())?;
        eprintln!("Games: {total}. Page {page} of {}.", pages.max(1));
    }
    Ok(())
}

pub async fn export(club: &Club, filters: Filters) -> Result<()> {
    let mut export = club.archive().export(&Principal::CommandLine, &filters.into()).await?;
    while let Some(pgn) = export.next().await? {
        if !print(&pgn)? {
            break;
        }
    }
    Ok(())
}

pub fn line(GameSummary { id, date, white, black, result, eco, event, .. }: GameSummary) -> String {
    format!("{id}\t{date}\t{white}\t{black}\t{result}\t{eco}\t{event}\n")
}

/// False once the reader has gone, as `head` does.
pub fn print(text: &str) -> io::Result<bool> {
    match io::stdout().write_all(text.as_bytes()) {
        Err(error) if error.kind() == ErrorKind::BrokenPipe => Ok(false),
        written => written.map(|()| true),
    }
}
