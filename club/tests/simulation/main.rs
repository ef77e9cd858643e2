//! A simulation of the whole club: seeded, in process, and on a clock that it winds forward.
//!
//! `KEMPELEN_SIMULATION_STEPS` makes it longer, and `KEMPELEN_SIMULATION_SEED` gives it another first seed. A seed
//! fixes the steps, though not how their tasks interleave. A new service adds its requests to [`steps`] and [`world`],
//! and what must always hold to [`invariants`].
#![allow(clippy::unwrap_used)]

mod board;
mod faults;
mod invariants;
mod learning;
mod replay;
mod steps;
mod tournaments;
mod world;

use std::time::{Duration, Instant};

use kempelen_testing::{OnPostgres, on_both_databases};

use crate::invariants::{Invariants, Tally};
use crate::steps::{Fault, Step};
use crate::world::World;

const QUICK_STEPS: u64 = 1_000;
/// Each history begins with an empty site, so that checking and shrinking stay quick.
const HISTORY_STEPS: u64 = 500;
const SHRINKING_TIME: Duration = Duration::from_secs(120);

on_both_databases!(fn the_invariants_hold);

/// The clock can be wound only on a runtime with one thread.
#[tokio::main(flavor = "current_thread")]
async fn the_invariants_hold() {
    let setting = |name, default| std::env::var(name).map_or(default, |number| number.parse().unwrap());
    let (steps, first_seed) =
        (setting("KEMPELEN_SIMULATION_STEPS", QUICK_STEPS), setting("KEMPELEN_SIMULATION_SEED", 1));
    let (on_postgres, mut tally) = (OnPostgres::is_on(), Tally::default());
    for seed in (first_seed..).take(steps.div_ceil(HISTORY_STEPS) as usize) {
        let history = steps::history(seed, HISTORY_STEPS);
        match run(&history, on_postgres).await {
            Ok(more) => tally.add(more),
            Err(Failure { step, broken }) => {
                eprintln!("seed {seed}, step {step}: {broken}");
                let shortest = shrink(history[..=step].to_vec(), on_postgres).await;
                panic!("seed {seed}: {broken}\nThe shortest history found: {shortest:#?}");
            }
        }
    }
    println!("{tally:?}");
    let counts = [
        tally.rated_results,
        tally.deletions,
        tally.board_games,
        tally.checkers_games,
        tally.tournament_games,
        tally.chapter_edits,
        tally.steps_of_held_games,
    ];
    assert!(!counts.contains(&0), "too little happened: {tally:?}");
}

#[tokio::test]
async fn a_planted_fault_is_found_and_shrunk_to_its_cause() {
    let mut history = vec![Step::SignUp(0), Step::Wait(5), Step::SignUp(1), Step::Restart];
    history.insert(3, Step::Fault(Fault::WrongRating));
    let Failure { step, broken } = run(&history, false).await.unwrap_err();
    assert!(step == 3 && broken.contains("replay"), "{broken}");
    assert_eq!(shrink(history, false).await, [Step::Fault(Fault::WrongRating)]);
}

#[derive(Debug)]
struct Failure {
    step: usize,
    broken: String,
}

async fn run(history: &[Step], on_postgres: bool) -> Result<Tally, Failure> {
    let _own_database = on_postgres.then(OnPostgres::begin);
    let mut world = World::new().await;
    let mut invariants = Invariants::new(&world).await;
    let play = async {
        for (step, next) in history.iter().enumerate() {
            world.take(next).await;
            invariants.check(&world).await.map_err(|broken| Failure { step, broken })?;
        }
        Ok(())
    };
    let outcome = play.await;
    world.close().await;
    outcome.map(|()| invariants.tally)
}

/// Leaves out ever shorter runs of steps, for as long as the history still fails.
async fn shrink(mut history: Vec<Step>, on_postgres: bool) -> Vec<Step> {
    let (began, mut run_length) = (Instant::now(), history.len());
    while run_length > 1 {
        run_length = run_length.div_ceil(2);
        let mut start = 0;
        while start < history.len() && began.elapsed() < SHRINKING_TIME {
            let shorter = [&history[..start], &history[history.len().min(start + run_length)..]].concat();
            match run(&shorter, on_postgres).await {
                Err(failure) => history = shorter[..=failure.step].to_vec(),
                Ok(_) => start += run_length,
            }
        }
    }
    history
}
