//! Reviews of finished and imported games.

use std::collections::{HashMap, HashSet};
use std::time::Duration;

use kempelen_analysis::cache::Trust;
use kempelen_analysis::review::ReviewState;
use kempelen_analysis::{Effort, Evaluation, Key, Task};
use kempelen_archive::Game;
use kempelen_game::GameId;
use sha2::{Digest, Sha256};
use shakmaty::Position;

use super::Analysis;
use super::annotation::{self, FirstPass};
use super::checks;
use super::jobs::{self, Urgency};
use super::sender::Sender;
use crate::store::{Dialect, Transaction, from_json, to_json};
use crate::{Error, Invalid, Missing, Principal};

/// Longer than any game that people have played.
const MAX_PLIES: usize = 600;
/// An older review is dropped, and can be asked for again.
const REVIEWS_KEPT: i64 = 20_000;
/// A visitor's result could be anyone's, and nothing happens to them if it is wrong.
const LEAST_TRUST: Trust = Trust::Sampled;
/// With `LOOKS_AT_CHECKS`, under the minute after which proxies give up.
const BETWEEN_LOOKS: Duration = Duration::from_millis(500);
const LOOKS_AT_CHECKS: usize = 100;

pub struct Review {
    /// Annotated, once the review is done.
    pub game: Game,
    pub state: ReviewState,
}

/// The positions of a game's main line that need a search.
struct Positions(Vec<Key>);

impl Positions {
    fn of(game: &Game) -> Result<Positions, Error> {
        if !(1..=MAX_PLIES).contains(&game.plies().len()) {
            return Err(Invalid::ReviewLength { moves: MAX_PLIES / 2 }.into());
        }
        let (mut seen, mut keys) = (HashSet::new(), Vec::new());
        for position in
            kempelen_learning::main_line(game).positions.iter().filter(|position| !position.legal_moves().is_empty())
        {
            let key = Key::of(position).map_err(Error::invalid)?;
            if seen.insert(key.clone()) {
                keys.push(key);
            }
        }
        Ok(Positions(keys))
    }

    fn fingerprint(&self) -> Vec<u8> {
        Sha256::digest(self.0.iter().map(Key::as_str).collect::<Vec<_>>().join("\n")).to_vec()
    }
}

impl Analysis {
    /// `subject` is the id of a game of the site, or `archive-` and that of one in the archive.
    pub async fn review(&self, principal: &Principal, subject: &str) -> Result<Review, Error> {
        let game = self.subject(principal, subject).await?;
        // A game that cannot be reviewed can still be analysed.
        let Ok(positions) = Positions::of(&game) else { return Ok(Review { game, state: ReviewState::NotAsked }) };
        let rows: Vec<(i64, String, Option<String>)> = sqlx::query_as(
            "SELECT review, position, evaluation FROM review_positions JOIN reviews ON reviews.id = review WHERE fingerprint = $1",
        )
        .bind(positions.fingerprint())
        .fetch_all(self.db())
        .await?;
        let Some(&(review, ..)) = rows.first() else { return Ok(Review { game, state: ReviewState::NotAsked }) };
        let positions = rows.len();
        let read =
            |(_, key, json): (i64, String, Option<String>)| Some(from_json(&json?).map(|evaluation| (key, evaluation)));
        let evaluations: HashMap<_, _> = rows.into_iter().filter_map(read).collect::<sqlx::Result<_>>()?;
        if evaluations.len() < positions {
            return Ok(Review { game, state: ReviewState::Waiting { done: evaluations.len(), positions } });
        }

        let tables = self.tables();
        let look_over = move || {
            let first_pass = FirstPass::new(&game, &evaluations);
            (game, checks::suspects(&first_pass, &tables), first_pass)
        };
        let (mut game, suspects, first_pass) = self.archive.read(principal.source(), look_over).await?;
        let checks = self.checks(review, &suspects).await?;
        if checks.len() < suspects.len() {
            return Ok(Review { game, state: ReviewState::Checking { done: checks.len(), moves: suspects.len() } });
        }
        let annotate = move || {
            let state = ReviewState::Done(annotation::annotate(&mut game, &first_pass, &checks));
            Review { game, state }
        };
        self.archive.read(principal.source(), annotate).await
    }

    /// The game with its review's marks. It waits for their checks, which a review that an earlier release stored
    /// gets only when it is first opened. It looks again and again, since another server may be making them.
    pub async fn annotated_game(&self, principal: &Principal, subject: &str) -> Result<Game, Error> {
        for _ in 0..LOOKS_AT_CHECKS {
            let review = self.review(principal, subject).await?;
            match review.state {
                ReviewState::Done(_) => return Ok(review.game),
                ReviewState::Checking { .. } => tokio::time::sleep(BETWEEN_LOOKS).await,
                ReviewState::NotAsked | ReviewState::Waiting { .. } => break,
            }
        }
        Err(Error::NotFound(Missing::FinishedReview))
    }

    /// Whether a game of the site has a finished review.
    pub async fn is_reviewed(&self, id: GameId) -> Result<bool, Error> {
        let Some(Ok(positions)) = self.games.finished(id).await?.as_ref().map(Positions::of) else { return Ok(false) };
        let done = sqlx::query(
            "SELECT 1 FROM reviews WHERE fingerprint = $1
             AND NOT EXISTS (SELECT 1 FROM review_positions WHERE review = reviews.id AND evaluation IS NULL)",
        );
        Ok(done.bind(positions.fingerprint()).fetch_optional(self.db()).await?.is_some())
    }

    /// Queues a review, unless the game has one. Positions that the cache knows need no job.
    pub async fn request_review(&self, principal: &Principal, subject: &str) -> Result<(), Error> {
        let positions = Positions::of(&self.subject(principal, subject).await?)?;
        let existing = sqlx::query("SELECT 1 FROM reviews WHERE fingerprint = $1").bind(positions.fingerprint());
        if existing.fetch_optional(self.db()).await?.is_some() {
            return Ok(());
        }
        self.reviews.spend(&principal.source())?;

        let mut transaction = self.store.begin_write().await?;
        Dialect::of(&transaction).lock_name(&mut transaction, "reviews").await?;
        let add =
            sqlx::query_scalar("INSERT INTO reviews (fingerprint) VALUES ($1) ON CONFLICT DO NOTHING RETURNING id");
        let added: Vec<i64> = add.bind(positions.fingerprint()).fetch_all(&mut *transaction).await?;
        let Some(&id) = added.first() else { return Ok(()) };
        let backlog = jobs::review_backlog(&mut *transaction).await?;
        let turns = self.review_turns.take(principal.source(), positions.0.len() as i64, backlog)?;
        for (position, turn) in positions.0.iter().zip(turns) {
            let known = self.find(&mut *transaction, position, Effort::REVIEW, LEAST_TRUST).await?;
            sqlx::query("INSERT INTO review_positions (review, position, evaluation, sender) VALUES ($1, $2, $3, $4)")
                .bind(id)
                .bind(position.as_str())
                .bind(known.as_ref().map(|entry| best_line_json(&entry.evaluation)))
                .bind(known.as_ref().map(|entry| entry.sender.0))
                .execute(&mut *transaction)
                .await?;
            if known.is_none() {
                jobs::add_for_review(&mut *transaction, position, turn).await?;
            }
        }
        sqlx::query("DELETE FROM reviews WHERE id <= $1").bind(id - REVIEWS_KEPT).execute(&mut *transaction).await?;
        transaction.commit().await?;
        self.new_jobs.send_replace(());
        Ok(())
    }

    pub(crate) async fn subject(&self, principal: &Principal, name: &str) -> Result<Game, Error> {
        const NO_GAME: Error = Error::NotFound(Missing::Game);
        self.games.require_no_rated_game(principal).await?;
        let game = match name.strip_prefix("archive-") {
            Some(id) => self.archive.whole_game(principal, id.parse().map_err(|_| NO_GAME)?).await?,
            None => {
                let game = self.games.stored_for(name.parse().map_err(|_| NO_GAME)?, principal.member()).await?;
                game.finished_chess()?.ok_or(Error::Invalid(Invalid::ReviewWithoutResult))?
            }
        };
        // Or a player could import their game so far, with any result, and log out.
        if let Ok(end) = Key::of(game.end()) {
            self.may_evaluate(&end).await?;
        }
        Ok(game)
    }
}

/// Gives a result to the reviews that wait for its position, and says whether there were any.
pub async fn supply(
    transaction: &mut Transaction,
    task: &Task,
    evaluation: &Evaluation,
    sender: Sender,
) -> sqlx::Result<bool> {
    if sender.trust() < LEAST_TRUST || !task.effort.covers(Effort::REVIEW) {
        return Ok(false);
    }
    // The `+ 0` has SQLite look the job up by its position.
    let job = sqlx::query("DELETE FROM analysis_jobs WHERE position = $1 AND priority + 0 = $2");
    job.bind(task.position.as_str()).bind(Urgency::Review as i64).execute(&mut **transaction).await?;
    let waiting = sqlx::query(
        "UPDATE review_positions SET evaluation = $1, sender = $2 WHERE position = $3 AND evaluation IS NULL",
    );
    let waiting = waiting.bind(best_line_json(evaluation)).bind(sender.0).bind(task.position.as_str());
    Ok(waiting.execute(&mut **transaction).await?.rows_affected() > 0)
}

fn best_line_json(evaluation: &Evaluation) -> String {
    to_json(&Evaluation { depth: evaluation.depth, lines: evaluation.lines.iter().take(1).cloned().collect() })
}
