//! A large event. Games end and new ones begin throughout, and the spectators move on with the players.

use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::Duration;

use anyhow::{Context, Result};
use rand::random_range;
use tokio::sync::{Semaphore, watch};
use tokio::task::JoinSet;
use tokio::time::{Instant, MissedTickBehavior, interval_at, sleep};

use crate::flood::{self, Flood};
use crate::site::{Client, PATIENCE, Server, Socket};
use crate::table::{Table, hear, progress};
use crate::timings::{Timings, percentile};

const MOVE_INTERVAL: Duration = Duration::from_secs(1);
const PLIES: std::ops::Range<usize> = 40..120;
/// Each pair of members plays this many at once, which spares the hashing of thousands of passwords.
const GAMES_A_PAIR: usize = 4;
const TABLES_OPENING_AT_ONCE: usize = 16;

#[derive(clap::Args)]
pub struct Options {
    #[arg(long, default_value_t = 1000)]
    games: usize,
    #[arg(long, default_value_t = 10)]
    spectators_a_game: usize,
    #[arg(long, default_value_t = 1, value_parser = 0..=60)]
    minutes: i64,
    /// Adds a minute under each of these floods
    #[arg(long, value_delimiter = ',')]
    flood: Vec<Flood>,
    /// Shortens each of those minutes, for a quick look
    #[arg(long, default_value_t = 60, value_parser = 1..=60)]
    seconds: i64,
    /// The PGN that fills the archive, and that a flood of imports uploads
    #[arg(long, value_name = "FILE")]
    pgn: Option<PathBuf>,
    /// The run fails if the server ever holds more
    #[arg(long, value_name = "MB", default_value_t = 900)]
    memory_cap: u64,
}

struct Hall {
    visitor: Client,
    spectators: usize,
    openings: Semaphore,
    /// From a player's sending a move to a spectator's having read it.
    timings: Timings,
}

pub async fn run(program: &Path, options: Options) -> Result<()> {
    let server = Server::kempelen(program).await?;
    let visitor = server.visitor();
    let crowd = flood::Crowd::gather(program, &server, &options.flood, options.pgn.as_deref()).await?;
    let mut pairs = Vec::new();
    for pair in 0..options.games.div_ceil(GAMES_A_PAIR) {
        pairs.push([visitor.sign_up(format!("White{pair}")).await?, visitor.sign_up(format!("Black{pair}")).await?]);
    }
    let (spectators, openings) = (options.spectators_a_game, Semaphore::new(TABLES_OPENING_AT_ONCE));
    let hall = Arc::new(Hall { visitor, spectators, openings, timings: Timings::default() });
    let mut tables = JoinSet::new();
    for pair in pairs.iter().cycle().take(options.games) {
        tables.spawn(keep_playing(hall.clone(), pair.clone()));
    }

    let seconds = options.seconds.unsigned_abs();
    let measure = async {
        sleep(MOVE_INTERVAL).await;
        drop(hall.openings.acquire_many(TABLES_OPENING_AT_ONCE as u32).await?);
        sleep(5 * MOVE_INTERVAL).await;
        println!(
            "| Minute | Moves heard a second | Median | 99th percentile | Worst | Server's cores | Resident | Peak |"
        );
        println!("|---|--:|--:|--:|--:|--:|--:|--:|");
        for minute in 1..=options.minutes {
            report_minute(&minute.to_string(), seconds, &hall, &server).await?;
        }
        for &flood in &options.flood {
            let (name, mut answers) = (format!("{flood:?}"), Default::default());
            tokio::select! {
                reported = report_minute(&name, seconds, &hall, &server) => reported?,
                () = crowd.flood(flood, &mut answers) => {}
            }
            eprintln!("The flood's answers, by status: {answers:?}");
            sleep(PATIENCE).await;
        }
        Ok(())
    };
    tokio::select! {
        measured = measure => measured,
        exceeded = server.keep_within(options.memory_cap) => exceeded,
        Some(failure) = tables.join_next() => failure?.context("a game could not go on"),
    }
}

async fn report_minute(name: &str, seconds: u64, hall: &Hall, server: &Server) -> Result<()> {
    hall.timings.take();
    let used_before = server.processor_seconds()?;
    sleep(Duration::from_secs(seconds)).await;
    let (mut times, [resident, peak]) = (hall.timings.take(), server.memory()?);
    let cores = (server.processor_seconds()? - used_before) / seconds as f64;
    let [median, high, worst] = [50, 99, 100].map(|percent| percentile(&mut times, percent));
    let rate = times.len() as u64 / seconds;
    println!(
        "| {name} | {rate} | {median:.1} ms | {high:.1} ms | {worst:.0} ms | {cores:.2} | {resident} MB | {peak} MB |"
    );
    Ok(())
}

async fn keep_playing(hall: Arc<Hall>, pair: [Client; 2]) -> Result<()> {
    // The first games are of any length, as if the event had been going for a while.
    let mut length = random_range(10..PLIES.end);
    loop {
        let (sent_at, mut spectators) = (watch::Sender::new(Vec::new()), JoinSet::new());
        let turn = hall.openings.acquire().await?;
        let mut table = Table::open(&pair).await?;
        for _ in 0..hall.spectators {
            spectators.spawn(watch(hall.clone(), hall.visitor.socket(&table.path).await?, sent_at.subscribe()));
        }
        drop(turn);
        let mut pace = interval_at(Instant::now() + MOVE_INTERVAL.mul_f32(rand::random()), MOVE_INTERVAL);
        pace.set_missed_tick_behavior(MissedTickBehavior::Skip);
        let mut goes_on = true;
        while goes_on && table.plies < length {
            let Some(chosen) = table.choose() else { break };
            pace.tick().await;
            sent_at.send_modify(|times| times.push(Instant::now()));
            goes_on = table.play(&chosen).await?;
        }
        if goes_on {
            table.resign().await?;
        }
        spectators.join_all().await.into_iter().collect::<Result<()>>()?;
        length = random_range(PLIES);
    }
}

async fn watch(hall: Arc<Hall>, mut socket: Socket, sent_at: watch::Receiver<Vec<Instant>>) -> Result<()> {
    let mut known = 0;
    loop {
        let Some((plies, is_over)) = progress(&hear(&mut socket).await?) else { continue };
        sent_at.borrow()[known..plies].iter().for_each(|sent| hall.timings.add(sent.elapsed()));
        known = plies;
        if is_over {
            return Ok(());
        }
    }
}
