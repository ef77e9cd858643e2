//! How long a review and a hit take.

use std::time::{Duration, Instant};

use kempelen_analysis::Key;
use kempelen_analysis::review::ReviewState;
use kempelen_club::analysis::DEFAULT_CACHE_LIMIT;
use sqlx::{AnyConnection, Connection};

use crate::{Result, Site};

const GAMES: usize = 3;
const LOOK_UPS: usize = 2_000;

pub async fn measure(games: &[String]) -> Result<()> {
    for (index, pgn) in games.iter().take(GAMES).enumerate() {
        let site = Site::start().await?;
        let subject = site.import(pgn).await?;
        let began = Instant::now();
        site.request_review(&subject).await?;
        while !matches!(site.club.analysis().review(&site.caller(), &subject).await?.state, ReviewState::Done(_)) {
            tokio::time::sleep(Duration::from_millis(250)).await;
        }
        println!("a review of 40 moves, from an empty store: {:.1?}", began.elapsed());
        if index + 1 == GAMES {
            measure_hits(&site, &subject).await?;
        }
        site.club.close().await;
    }
    Ok(())
}

async fn measure_hits(site: &Site, subject: &str) -> Result<()> {
    let steps = site.club.analysis().review(&site.caller(), subject).await?.game.steps();
    let keys = steps.into_iter().filter(|step| step.depth == 0).map(|step| Key::try_from(step.fen));
    let keys = keys.collect::<std::result::Result<Vec<_>, _>>()?;
    let held = fill(site).await?;
    let mut times = Vec::new();
    for key in keys.iter().cycle().take(LOOK_UPS) {
        let began = Instant::now();
        site.club
            .analysis()
            .look_up(&kempelen_club::Principal::CommandLine, key, 1)
            .await?
            .ok_or("a reviewed position is missing")?;
        times.push(began.elapsed());
    }
    times.sort();
    let (median, high) = (times[LOOK_UPS / 2], times[LOOK_UPS * 99 / 100]);
    println!("a hit among {held} results: median {median:.2?}, 99th percentile {high:.2?}");
    let bytes = std::fs::metadata(site.folder.path().join("analysis.db"))?.len();
    println!("the file takes {} bytes a result", bytes / held);
    Ok(())
}

/// Copies the results under other keys until the cache is nearly full, and returns its size.
async fn fill(site: &Site) -> Result<u64> {
    let file = site.folder.path().join("analysis.db");
    let mut db = AnyConnection::connect(&format!("sqlite://{}", file.display())).await?;
    sqlx::query(
        "WITH RECURSIVE copies (number) AS (SELECT 1 UNION ALL SELECT number + 1 FROM copies WHERE number < $1)
         INSERT INTO evaluations (position, build, nodes, lines, sender, evaluation, depth, strong_moves, used_at)
         SELECT position || number, build, nodes, lines, sender, evaluation, depth, strong_moves, 0 FROM copies, evaluations",
    )
    .bind(i64::from(DEFAULT_CACHE_LIMIT) / (crate::PLIES as i64 + 1) - 1)
    .execute(&mut db)
    .await?;
    db.close().await?;
    Ok(site.club.analysis().cache_report().await?.results)
}
