//! How long a move waits for its acknowledgement, at rest and during each kind of import.

use std::net::{IpAddr, Ipv4Addr};
use std::path::Path;
use std::time::{Duration, Instant};

use kempelen_archive::view::JobState;
use kempelen_club::archive::Destination;
use kempelen_club::{Club, Member};
use kempelen_game::engines::EngineId;
use kempelen_game::protocol::ServerMessage;
use kempelen_game::{Action, Lag, Ply, Side, Terms};
use rand::seq::IndexedRandom;
use shakmaty::{CastlingMode, Position};
use tokio::io::AsyncReadExt;
use tokio::task::JoinSet;
use tokio_util::sync::CancellationToken;

use crate::{Result, importer, load, open};

const PLAYERS: usize = 20;
const THINKING_TIME: Duration = Duration::from_millis(200);
const PASSWORD: &str = "correct horse";

pub async fn measure(pgn: &Path, folder: &Path) -> Result<()> {
    let club = open(folder).await?;
    club.start().await?;
    let mut members = Vec::new();
    for name in (0..PLAYERS).map(|number| format!("player{number}")) {
        club.accounts().add_user(&name, PASSWORD, members.is_empty()).await?;
        members.extend(
            club.accounts()
                .member(&club.accounts().log_in(&name, PASSWORD, IpAddr::V4(Ipv4Addr::LOCALHOST)).await?)
                .await?,
        );
    }
    let rest = async {
        tokio::time::sleep(Duration::from_secs(8)).await;
        Ok(())
    };
    while_playing("at rest", &club, &members, rest).await?;
    let command = async {
        let output = tokio::process::Command::from(importer(pgn, folder)?).output().await?;
        if output.status.success() { Ok(()) } else { Err(String::from_utf8_lossy(&output.stderr).into()) }
    };
    while_playing("during a command's import", &club, &members, command).await?;
    while_playing("during an upload's import", &club, &members, upload(&club, &members[0], pgn)).await
}

async fn upload(club: &Club, admin: &Member, pgn: &Path) -> Result<()> {
    let destination = Destination { collection: Some("Uploaded".to_owned()), private: false };
    let mut upload = club.archive().begin_upload(admin, &destination, 0).await?;
    upload.begin_file("games.pgn")?;
    let (mut file, mut part) = (tokio::fs::File::open(pgn).await?, vec![0; 256 << 10]);
    while let len @ 1.. = file.read(&mut part).await? {
        upload.write(&part[..len]).await?;
    }
    let mut job = upload.start(Default::default()).await?;
    while job.state == JobState::Running {
        tokio::time::sleep(Duration::from_millis(400)).await;
        job = club.archive().imports(admin).await?.remove(0);
    }
    job.failure.map_or(Ok(()), |failure| Err(failure.into()))
}

async fn while_playing(
    label: &str,
    club: &Club,
    members: &[Member],
    work: impl Future<Output = Result<()>>,
) -> Result<()> {
    let stop = CancellationToken::new();
    let games: JoinSet<_> = members.iter().map(|member| play(club.clone(), member.clone(), stop.clone())).collect();
    work.await?;
    stop.cancel();
    let mut waits = games.join_all().await.into_iter().collect::<Result<Vec<_>>>()?.concat();
    waits.sort();
    let [median, high, worst] = [50, 99, 100].map(|percent| waits[(waits.len() - 1) * percent / 100]);
    println!("{} moves {label}: median {median:.1?}, 99% {high:.1?}, worst {worst:.1?}, load {}", waits.len(), load());
    Ok(())
}

/// Plays random moves against the weakest level, and returns how long each took to be stored and acknowledged.
async fn play(club: Club, member: Member, stop: CancellationToken) -> Result<Vec<Duration>> {
    let mut waits = Vec::new();
    while !stop.is_cancelled() {
        let terms = Terms { side: Some(Side::White), ..Terms::default() };
        let mut subscription = club
            .games()
            .subscribe(club.games().play_engine(&member, EngineId::Level(1).into(), terms).await?, Some(&member))
            .await?;
        let Some(ServerMessage::Snapshot { mut game, .. }) = subscription.next().await else {
            return Err("no snapshot".into());
        };
        while game.status.ending.is_none() {
            let ply = Ply(game.moves.len());
            if ply.0.is_multiple_of(2) {
                if stop.is_cancelled() {
                    subscription.act(if ply.0 == 0 { Action::Abort } else { Action::Resign }).await?;
                    break;
                }
                tokio::time::sleep(THINKING_TIME.mul_f64(2.0 * rand::random::<f64>())).await;
                let legal = game.line()?.position_at(ply).legal_moves();
                let uci = legal.choose(&mut rand::rng()).ok_or("no legal move")?.to_uci(CastlingMode::Standard);
                let began = Instant::now();
                subscription.act(Action::Move { ply, uci: uci.into(), lag: Lag::default() }).await?;
                waits.push(began.elapsed());
            }
            while game.moves.len() == ply.0 && game.status.ending.is_none() {
                match subscription.next().await.ok_or("the game went away")? {
                    ServerMessage::Snapshot { game: whole, .. } => game = whole,
                    ServerMessage::Update(update) => game.apply(update).map_err(|_| "an update was missed")?,
                    _ => {}
                }
            }
        }
    }
    Ok(waits)
}
