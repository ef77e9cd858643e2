//! Times searches, warm. The archive keeps no results, so each does all its work.

use std::hint::black_box;
use std::time::{Duration, Instant};

use kempelen_archive::index::Query;
use kempelen_archive::view::Search;
use kempelen_club::{Club, Principal};

use crate::{Result, load, scid};

const TIME_FOR_EACH: Duration = Duration::from_millis(200);
const LEAST_RUNS: usize = 9;

const OPENINGS: [(&str, &str); 3] = [
    ("1.e4", "rnbqkbnr/pppppppp/8/8/4P3/8/PPPP1PPP/RNBQKBNR b KQkq -"),
    ("najdorf", "rnbqkb1r/1p2pppp/p2p1n2/8/3NP3/2N5/PPP2PPP/R1BQKB1R w KQkq -"),
    ("rare", "r1bqk2r/pppp1ppp/2nb1n2/1B2p3/8/1P2P3/PBPP1PPP/RN1QK1NR w KQkq -"),
];

/// Each search, under the label that Scid's script gives it.
pub fn cases(scid: &scid::Report) -> Vec<(String, Search)> {
    // The script picks these from the file.
    let word_after = |label, otherwise| scid.after(label).and_then(|rest| rest.split(' ').next()).unwrap_or(otherwise);
    let (player, year) =
        (word_after("header: either player ", "Carlsen"), word_after("header: ECO B90-B99, year ", "2018"));
    let deep =
        ["ply40", "ply100"].into_iter().filter_map(|name| Some((name, scid.after(&format!("position {name}: "))?)));
    let positions =
        OPENINGS.into_iter().chain(deep).map(|(name, fen)| (format!("{name}, tree search"), vec![("fen", fen)]));
    let others = [
        ("header: white", vec![("white", player)]),
        ("header: either player", vec![("player", player)]),
        ("header: both Elo 2500+", vec![("min_rating", "2500")]),
        ("header: ECO B90-B99", vec![("eco", "B90-B99"), ("from", year), ("to", year)]),
        ("a full name", vec![("player", "Maxime Vachier-Lagrave")]),
        ("a short name", vec![("player", "Li")]),
        ("pieces on squares", vec![("pieces", "Nd5 pd6 be7"), ("colours", "either")]),
        ("opening by name", vec![("opening", "sicilian najdorf")]),
        ("rook endings", vec![("material", "KR*vKR*")]),
        ("1.e4, rating and result", vec![("fen", OPENINGS[0].1), ("min_rating", "2000"), ("result", "1-0")]),
        ("every game", vec![]),
        ("every game, oldest, page 100", vec![("sort", "oldest"), ("page", "100")]),
    ];
    let search = |fields: Vec<(&str, &str)>| {
        Search::from_fields(|name| fields.iter().find(|field| field.0 == name).map(|field| field.1.to_owned()))
    };
    let all = positions.chain(others.map(|(label, fields)| (label.to_owned(), fields)));
    all.map(|(label, fields)| (label, search(fields))).collect()
}

/// The fastest and the middle run, in milliseconds.
async fn time(mut work: impl AsyncFnMut() -> Result<()>) -> Result<(f64, f64)> {
    let (mut runs, first) = (Vec::new(), Instant::now());
    while runs.len() < LEAST_RUNS || first.elapsed() < TIME_FOR_EACH {
        let began = Instant::now();
        work().await?;
        runs.push(began.elapsed().as_secs_f64() * 1000.0);
    }
    runs.sort_by(f64::total_cmp);
    Ok((runs[0], runs[runs.len() / 2]))
}

/// Reading the search and counting its games, which is what Scid's figures cover.
pub async fn counts(club: &Club, cases: &[(String, Search)], scid: &scid::Report) -> Result<()> {
    println!(
        "\n{:30}{:>9}{:>10}{:>11}{:>11}{:>14}",
        "count", "games", "best ms", "median ms", "Scid games", "Scid best ms"
    );
    let index = club.archive().index(&Principal::CommandLine, "").await?;
    for (label, search) in cases {
        let mut games = 0;
        let count = async || {
            games = index.count(&Query::new(black_box(search))?);
            Ok(())
        };
        let (best, median) = time(count).await?;
        let theirs = scid.figure(label, "hits").zip(scid.figure(label, "best_wall_ms"));
        let theirs = theirs.map(|(games, time)| format!("{games:>11}{time:>14.2}  {:.0} times as fast", time / best));
        println!("{label:30}{games:>9}{best:>10.4}{median:>11.4}{}", theirs.unwrap_or_default());
    }
    Ok(())
}

/// All that the search page asks of the club: the collections, a sorted page of games, and the explorer.
pub async fn pages(club: &Club, cases: &[(String, Search)]) -> Result<()> {
    println!("\n{:30}{:>9}{:>10}{:>11}", "page", "games", "best ms", "median ms");
    let visitor = Principal::Site;
    for (label, search) in cases {
        let mut games = 0;
        let page = async || {
            club.archive().collections(&visitor).await?;
            games = club.archive().search_and_explore(&visitor, search).await?.0.total;
            Ok(())
        };
        let (best, median) = time(page).await?;
        println!("{label:30}{games:>9}{best:>10.2}{median:>11.2}");
    }
    println!("load {}\n", load());
    Ok(())
}
