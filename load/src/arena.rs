//! An arena whose players behave as their pages do: they poll the table between games, and move once a second.

use std::path::Path;
use std::sync::Arc;
use std::time::Duration;

use anyhow::{Context, Result};
use futures_util::SinkExt;
use kempelen_game::club::MemberNews;
use kempelen_game::protocol::{ClientMessage, ServerMessage};
use kempelen_game::{Action, GameId, Ply};
use rand::seq::IndexedRandom;
use serde_json::json;
use shakmaty::Position;
use shakmaty::uci::UciMove;
use tokio::sync::watch;
use tokio::task::JoinSet;
use tokio::time::{Instant, sleep};
use tokio_tungstenite::tungstenite::Message;

use crate::site::{Client, Server};
use crate::table::{hear, hear_text};
use crate::timings::{Timings, percentile};

const THINKING: Duration = Duration::from_secs(1);
const POLLING: Duration = Duration::from_secs(2);
/// Short games make more pairings than a real arena has.
const PLIES: std::ops::Range<usize> = 10..40;

#[derive(clap::Args)]
pub struct Options {
    #[arg(long, default_value_t = 500)]
    players: usize,
    #[arg(long, default_value_t = 2, value_parser = 1..=60)]
    minutes: i64,
}

pub async fn run(program: &Path, Options { players, minutes }: Options) -> Result<()> {
    let server = Server::kempelen(program).await?;
    let organiser = server.visitor().sign_up("Organiser".to_owned()).await?;
    server.command(program, &["user", "role", "Organiser", "organiser"]).await?;
    let terms = json!({"clockTime": 5, "clockIncrement": 0, "minutes": 120, "waitMinutes": 60});
    let id = organiser.ask("/api/tournament", terms).await?["id"].as_str().context("no arena was made")?.to_owned();
    let (timings, mut seats) = (Arc::new(Timings::default()), JoinSet::new());
    for number in 0..players {
        let player = server.visitor().sign_up(format!("Player{number}")).await?;
        player.ask(&format!("/api/tournament/{id}/join"), json!({})).await?;
        seats.spawn(keep_playing(player, id.clone(), timings.clone()));
    }
    let now = std::time::SystemTime::UNIX_EPOCH.elapsed()?.as_millis() as u64;
    organiser.ask(&format!("/api/swiss/{id}/schedule-next-round"), json!({"date": now})).await?;
    let measure = async {
        println!("| Minute | Moves a second | Median | 99th percentile | Worst | Server's cores | Resident |");
        for minute in 1..=minutes {
            let used_before = server.processor_seconds()?;
            sleep(Duration::from_secs(60)).await;
            let (mut times, cores) = (timings.take(), (server.processor_seconds()? - used_before) / 60.0);
            let [median, high, worst] = [50, 99, 100].map(|percent| percentile(&mut times, percent));
            let (rate, [resident, _]) = (times.len() / 60, server.memory()?);
            println!(
                "| {minute} | {rate} | {median:.1} ms | {high:.1} ms | {worst:.0} ms | {cores:.2} | {resident} MB |"
            );
        }
        Ok(())
    };
    tokio::select! {
        measured = measure => measured,
        Some(failure) = seats.join_next() => failure?.context("a player could not go on"),
    }
}

async fn keep_playing(player: Client, arena: String, timings: Arc<Timings>) -> Result<()> {
    let (mut inbox, (tell, mut summoned)) = (player.socket("/socket/member").await?, watch::channel(None));
    let listen = async {
        loop {
            if let MemberNews::State { summons: Some(game), .. } = serde_json::from_str(&hear_text(&mut inbox).await?)?
            {
                tell.send_if_modified(|known| known.replace(game) != Some(game));
            }
        }
    };
    let play_all = async {
        loop {
            match tokio::time::timeout(POLLING, summoned.changed()).await {
                Ok(_) => {
                    let game = summoned.borrow_and_update().context("a summons names a game")?;
                    play(&player, game, &timings).await?
                }
                Err(_) => drop(player.fetch(&format!("/data/tournament?id={arena}")).await?),
            }
        }
    };
    tokio::select! {
        failure = listen => failure,
        failure = play_all => failure,
    }
}

/// Times each move until it is acknowledged.
async fn play(player: &Client, id: GameId, timings: &Timings) -> Result<()> {
    let mut socket = player.socket(&format!("/socket/game/{id}")).await?;
    let (length, mut known, mut sent) = (rand::random_range(PLIES), None, None::<(usize, Instant)>);
    loop {
        match hear(&mut socket).await? {
            ServerMessage::Snapshot { game, you } => known = you.map(|side| (*game, side)),
            ServerMessage::Update(update) => {
                known.as_mut().map(|(game, _)| game.apply(update)).transpose().map(drop)?
            }
            ServerMessage::Ack { .. } => sent.iter().for_each(|(_, at)| timings.add(at.elapsed())),
            _ => {}
        }
        let Some((game, side)) = &known else { continue };
        let (line, ply) = (game.line()?, game.moves.len());
        if game.status.ending.is_some() {
            return Ok(());
        } else if line.turn() == *side && sent.is_none_or(|(last, _)| last < ply) {
            let uci =
                UciMove::from_standard(*line.position().legal_moves().choose(&mut rand::rng()).context("no move")?)
                    .into();
            let message = match ply < length {
                true => ClientMessage::Move { ply: Ply(ply), uci, thinking: None, lost_focus: false },
                false => ClientMessage::Action(Action::Resign),
            };
            sleep(THINKING).await;
            sent = Some((ply, Instant::now()));
            socket.send(Message::text(serde_json::to_string(&message)?)).await?;
        }
    }
}
