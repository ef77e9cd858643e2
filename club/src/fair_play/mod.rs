//! Fair-play reports and the queue that they feed. Only admins see any of it, and it acts against nobody.

mod baseline;
mod cases;
mod focus;
mod judging;
mod screening;
mod subject;

use std::time::Duration;

use kempelen_fair_play::{Inquiry, Origin, Progress, Referee, Report};
use tokio::sync::{Notify, watch};

pub use self::baseline::Refit;
use self::cases::Request;
use crate::cluster::{Bulletin, Subject};
use crate::limits::Source;
use crate::pools::{self, Class, Pool, Priority};
use crate::{Club, Error, Member};

/// Each report keeps one game waiting for every thread, and a server works on one report at a time.
const WAITING_GAMES_PER_THREAD: usize = 4;
/// How often the server looks for members to screen.
const SCREENING_INTERVAL: Duration = Duration::from_secs(600);
const PAUSE_AFTER_FAILURE: Duration = Duration::from_secs(30);

/// Is told after each game.
type Watcher<'a> = &'a (dyn Fn(Progress) + Sync);

pub(crate) struct FairPlay {
    threads: usize,
    referees: Pool<Option<Referee>>,
    new_case: Notify,
    /// The case that the referee is at.
    current: watch::Sender<Option<(i64, Progress)>>,
}

impl FairPlay {
    pub fn new() -> FairPlay {
        let threads = pools::spare_cores();
        let waiting = threads * WAITING_GAMES_PER_THREAD;
        FairPlay {
            threads,
            referees: Pool::new(
                Priority::Background,
                Class { work: "games to judge", at_once: threads, waiting, waiting_each: waiting },
            ),
            new_case: Notify::new(),
            current: watch::Sender::new(None),
        }
    }

    pub fn wake(&self) {
        self.new_case.notify_one();
    }
}

impl Club {
    /// Queues a report, and returns its case's number.
    pub async fn ask_for_report(&self, admin: &Member, inquiry: &Inquiry) -> Result<i64, Error> {
        admin.require_admin()?;
        let request = self.request_for(inquiry, Origin::Admin).await?;
        let mut transaction = self.0.store.begin_write().await?;
        let id = request.insert(&mut transaction).await?;
        request.audit(&mut transaction, Some(admin)).await?;
        transaction.commit().await?;
        self.announce(Bulletin::NewCase);
        Ok(id)
    }

    /// Makes a report in this process, on the authority of the command line. A flagged one is left open for review.
    pub async fn report_now(&self, inquiry: &Inquiry, watcher: Watcher<'_>) -> Result<Report, Error> {
        let request = self.request_for(inquiry, Origin::CommandLine).await?;
        let mut report = self.investigate(&request, watcher).await?;
        let mut transaction = self.0.store.begin_write().await?;
        let id = request.insert(&mut transaction).await?;
        request.conclude(&mut transaction, id, Ok(&report)).await?;
        request.audit(&mut transaction, None).await?;
        transaction.commit().await?;
        self.name_opponents(&mut report).await?;
        Ok(report)
    }

    pub(crate) async fn start_fair_play(&self) -> Result<(), Error> {
        self.forget_old_judgements().await?;
        self.0.tasks.keep_running(self, async |club: Club| {
            loop {
                let lease = club.0.cluster.wait_for(Subject::FairPlay).await;
                lease.ended.run_until_cancelled(club.keep_investigating()).await;
            }
        });
        Ok(())
    }

    async fn keep_investigating(&self) {
        loop {
            let outcome = self.take_next_case().await;
            self.0.fair_play.current.send_replace(None);
            match outcome {
                Ok(true) => {}
                Ok(false) => _ = tokio::time::timeout(SCREENING_INTERVAL, self.0.fair_play.new_case.notified()).await,
                Err(error) => {
                    tracing::warn!(?error, "could not work on the fair-play queue");
                    tokio::time::sleep(PAUSE_AFTER_FAILURE).await;
                }
            }
        }
    }

    /// Says whether there may be more to do. Screening waits until no admin does.
    async fn take_next_case(&self) -> Result<bool, Error> {
        let Some((id, request)) = Request::next_waiting(self.db()).await? else {
            self.forget_old_judgements().await?;
            return self.screen_someone().await;
        };
        let watcher = |progress| _ = self.0.fair_play.current.send_replace(Some((id, progress)));
        let report = self.investigate(&request, &watcher).await;
        // The case stays in the queue until the database is back.
        if matches!(&report, Err(Error::Database(cause)) if !matches!(cause, sqlx::Error::Decode(_))) {
            return report.map(|_| true);
        }
        let mut transaction = self.0.store.begin_write().await?;
        request.conclude(&mut transaction, id, report.as_ref()).await?;
        transaction.commit().await?;
        Ok(true)
    }

    async fn investigate(&self, request: &Request, watcher: Watcher<'_>) -> Result<Report, Error> {
        let baseline = self.fair_play_baseline().await?;
        let (player, sheets) = self.scoresheets(request).await?;
        let games = self.judge(&baseline.provenance().referee, sheets, watcher).await?;
        let rating = request.rating;
        self.0.fair_play.referees.run(Source::Site, move |_| baseline.assess(&player, &games, rating)).await
    }
}
