//! Far more of one kind of heavy request than the server can work through.

use std::collections::BTreeMap;
use std::path::Path;
use std::time::Duration;

use anyhow::{Context, Result};
use futures_util::{StreamExt, stream};
use kempelen_archive::{MAX_NOTE_BYTES, MAX_PLIES};
use rand::random_range;
use rand::seq::IndexedRandom;
use tokio::runtime::Handle;
use tokio_tungstenite::tungstenite::Bytes;
use tokio_util::task::AbortOnDropHandle;

use crate::site::{Client, FORM, PASSWORD, Server};

const MEMBERS: usize = 200;
const LOWEST_PRIORITY: i32 = 19;
/// Each member asks again this soon after an answer.
const PAUSE: Duration = Duration::from_millis(500);
/// Reviews are of the first so many games of the archive.
const REVIEWED_GAMES: u32 = 5_000;
const SEARCHES: [&str; 4] = [
    "/archive?fen=rnbqkbnr/pp1ppppp/8/2p5/4P3/8/PPPP1PPP/RNBQKBNR_w_KQkq_-_0_2&sort=rating",
    "/archive?material=KR*vKR*&sort=longest",
    "/archive?player=a&page=20",
    "/api/archive/explorer?event=open",
];
const LARGEST_GAME: [&str; 2] = ["/archive/games/1", "/analysis?game=archive-1"];

#[derive(Clone, Copy, Debug, PartialEq, clap::ValueEnum)]
pub enum Flood {
    Logins,
    Imports,
    EngineGames,
    Reviews,
    Searches,
    LargestGames,
}

pub struct Crowd {
    members: Vec<Client>,
    pgn: Bytes,
    machines: Handle,
}

/// A real crowd has machines of its own. These threads share the server's, so they take only the time that it leaves.
fn other_machines() -> Result<Handle> {
    let give_way = || _ = rustix::process::setpriority_process(None, LOWEST_PRIORITY);
    let mut runtime = tokio::runtime::Builder::new_multi_thread();
    let runtime = runtime.worker_threads(1).on_thread_start(give_way).enable_all().build()?;
    Ok(Box::leak(Box::new(runtime)).handle().clone())
}

impl Crowd {
    /// The archive's first game is then the largest allowed, and those of `pgn` follow.
    pub async fn gather(program: &Path, server: &Server, floods: &[Flood], pgn: Option<&Path>) -> Result<Crowd> {
        let (mut crowd, visitor) =
            (Crowd { members: Vec::new(), pgn: Bytes::new(), machines: other_machines()? }, server.visitor());
        let largest = tempfile::NamedTempFile::new()?;
        let (comment, moves) = ("a note ".repeat(MAX_NOTE_BYTES / 7), "Nf3 Nf6 Ng1 Ng8 ".repeat(MAX_PLIES / 4));
        std::fs::write(&largest, format!("{{ {comment} }} {moves} 1/2-1/2"))?;
        server.import(program, largest.path()).await?;
        if floods.iter().any(|flood| matches!(flood, Flood::Imports | Flood::Reviews | Flood::Searches)) {
            let pgn = pgn.context("a flood of imports, reviews or searches needs --pgn")?;
            server.import(program, pgn).await?;
            crowd.pgn = std::fs::read(pgn)?.into();
        }
        for number in (0..MEMBERS).filter(|_| !floods.is_empty()) {
            crowd.members.push(visitor.sign_up(format!("Crowd{number}")).await?);
        }
        Ok(crowd)
    }

    /// Goes on until it is dropped. Status 0 is a request that was given up, or whose connection was closed.
    pub async fn flood(&self, flood: Flood, answers: &mut BTreeMap<u16, u32>) {
        let requests = stream::iter(self.members.iter().cycle()).map(|member| {
            let asking = self.machines.spawn(Crowd::request(flood, member.clone(), self.pgn.clone()));
            AbortOnDropHandle::new(asking)
        });
        let mut statuses = requests.buffer_unordered(MEMBERS);
        while let Some(status) = statuses.next().await {
            *answers.entry(status.unwrap_or(0)).or_default() += 1;
        }
    }

    async fn request(flood: Flood, member: Client, pgn: Bytes) -> u16 {
        tokio::time::sleep(PAUSE.mul_f32(2.0 * rand::random::<f32>())).await;
        let any_of = |paths: &'static [&str]| member.fetch(paths.choose(&mut rand::rng()).expect("there are some"));
        let reply = match flood {
            Flood::Searches => return any_of(&SEARCHES).await.unwrap_or(0),
            Flood::LargestGames => return any_of(&LARGEST_GAME).await.unwrap_or(0),
            Flood::Reviews => {
                member.post("/form/review", FORM, format!("subject=archive-{}", random_range(2..REVIEWED_GAMES))).await
            }
            Flood::Logins => {
                member.post("/form/log-in", FORM, format!("name={}&password={PASSWORD}", member.name)).await
            }
            Flood::Imports => member.post("/api/archive/imports", "text/plain", pgn).await,
            Flood::EngineGames => member.post("/api/challenge/ai", FORM, "level=8&color=black").await,
        };
        reply.map_or(0, |reply| reply.status().as_u16())
    }
}
