//! How soon a worker is caught that lies on one job in ten.

use std::collections::HashMap;
use std::time::Duration;

use kempelen_analysis::cache::{Answer, Cached, Trust};
use kempelen_analysis::{Analyst, Evaluation, Key, Score};
use kempelen_club::Error;
use rand::rngs::StdRng;
use rand::{Rng, SeedableRng};

use crate::{Result, Site};

const RUNS: u64 = 100;
const MOST_JOBS: usize = 600;
const LYING_SHARE: f64 = 0.1;
/// Reviews are asked for as the worker needs them, this many jobs apart.
const JOBS_PER_REVIEW: usize = 40;

pub async fn measure(games: &[String]) -> Result<()> {
    // Remembering the truth makes the worker far faster than the server, which is the hardest case for the audits.
    let mut truths = HashMap::new();
    let (mut jobs_until_caught, mut remaining) = (Vec::new(), 0);
    for seed in 0..RUNS {
        let site = Site::start().await?;
        site.club.analysis().seed_audits(seed);
        let (sent, is_caught) = lie_until_caught(&site, games, &mut truths, StdRng::seed_from_u64(RUNS + seed)).await?;
        if is_caught {
            jobs_until_caught.push(sent.len());
            for position in &sent {
                let stored = site.club.analysis().look_up(&kempelen_club::Principal::CommandLine, position, 1).await?;
                let is_the_servers =
                    |stored: Cached| stored.trust == Trust::Verified && stored.evaluation == truths[position];
                remaining += usize::from(!stored.is_none_or(is_the_servers));
            }
        }
        site.club.close().await;
    }
    jobs_until_caught.sort_unstable();
    let (caught, most) = (jobs_until_caught.len(), jobs_until_caught.last().ok_or("nobody was caught")?);
    println!(
        "caught within {MOST_JOBS} jobs in {caught} of {RUNS} runs; median {}, most {most}",
        jobs_until_caught[caught / 2]
    );
    println!("{remaining} results of caught workers remained");
    Ok(())
}

/// Returns the positions that it answered, and whether it was caught.
async fn lie_until_caught(
    site: &Site,
    games: &[String],
    truths: &mut HashMap<Key, Evaluation>,
    mut random: StdRng,
) -> Result<(Vec<Key>, bool)> {
    let (mut analyst, mut sent, mut reviews) = (Analyst::default(), Vec::new(), 0);
    while sent.len() < MOST_JOBS {
        if sent.len() >= reviews * JOBS_PER_REVIEW {
            site.request_review(&site.import(games.get(reviews).ok_or("too few games")?).await?).await?;
            reviews += 1;
        }
        let lease = match site.club.analysis().lease_job(&site.member, Analyst::build()).await {
            Err(Error::Forbidden(_)) => return Ok((sent, true)),
            lease => lease?,
        };
        let Some(lease) = lease else {
            tokio::time::sleep(Duration::from_millis(20)).await;
            continue;
        };
        let position = lease.task.position.clone();
        let mut evaluation = truths.entry(position.clone()).or_insert_with(|| analyst.evaluate(&lease.task)).clone();
        if random.random_bool(LYING_SHARE) {
            evaluation.lines[0].score = Score::Centipawns(evaluation.lines[0].score.capped_centipawns() + 25);
        }
        sent.push(position);
        let answer = Answer { token: lease.token, build: Analyst::build().clone(), evaluation };
        match site.club.analysis().answer_job(&site.member, answer).await {
            Err(Error::Forbidden(_)) => return Ok((sent, true)),
            receipt => receipt?,
        };
    }
    Ok((sent, false))
}
