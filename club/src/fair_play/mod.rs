//! Fair-play reports and the queue that they feed. Only admins see any of it, and it acts against nobody.

mod baseline;
mod cases;
mod focus;
mod investigation;
mod judging;
mod request;
mod screening;
mod subject;

use std::sync::Arc;
use std::time::Duration;

use kempelen_fair_play::{Inquiry, Origin, Progress, Referee, Report};
use serde::{Deserialize, Serialize};
use tokio::sync::{Notify, watch};

pub use self::baseline::Refit;
use self::request::Request;
use crate::accounts::Accounts;
use crate::archive::Archive;
use crate::cluster::{Cluster, ClusterEvent, EventsMissed, LeaseKey};
use crate::games::Games;
use crate::platform::Platform;
use crate::pools::{self, Class, Pool, Priority};
use crate::store::{self, Download, MemberColumn, OnDeletion, Store};
use crate::tasks::Tasks;
use crate::{Error, Member, Resource};

/// Each report keeps one game waiting for every thread, and a server works on one report at a time.
const WAITING_GAMES_PER_THREAD: usize = 4;
/// How often the server looks for members to screen.
const SCREENING_INTERVAL: Duration = Duration::from_secs(600);
const PAUSE_AFTER_FAILURE: Duration = Duration::from_secs(30);

/// Is told after each game.
type Watcher<'a> = &'a (dyn Fn(Progress) + Sync);

const WITHHELD: Download = Download::Withheld("it would show a cheat what has been noticed");
pub(crate) const MEMBER_COLUMNS: &[MemberColumn] = &[
    MemberColumn::new("focus_losses", "user_id", OnDeletion::DeleteRows, WITHHELD),
    MemberColumn::new("fair_play_cases", "user_id", OnDeletion::DeleteRows, WITHHELD),
    MemberColumn::new("fair_play_screenings", "user_id", OnDeletion::DeleteRows, WITHHELD),
];

#[derive(Serialize, Deserialize)]
struct NewCase;

impl ClusterEvent for NewCase {
    const NAME: &'static str = "new fair-play case";
}

pub struct FairPlay {
    store: Store,
    /// Has the referee's judgements.
    analysis_store: Store,
    tasks: Tasks,
    cluster: Arc<Cluster>,
    accounts: Arc<Accounts>,
    games: Arc<Games>,
    archive: Arc<Archive>,
    threads: usize,
    referees: Pool<Option<Referee>>,
    new_case: Notify,
    /// The case that the referee is at.
    current: watch::Sender<Option<(i64, Progress)>>,
}

impl FairPlay {
    pub(crate) fn new(
        platform: &Platform,
        analysis_store: &Store,
        accounts: &Arc<Accounts>,
        games: &Arc<Games>,
        archive: &Arc<Archive>,
    ) -> Arc<FairPlay> {
        let threads = pools::spare_cores();
        let waiting = threads * WAITING_GAMES_PER_THREAD;
        let fair_play = Arc::new(FairPlay {
            store: platform.store.clone(),
            analysis_store: analysis_store.clone(),
            tasks: platform.tasks.clone(),
            cluster: platform.cluster.clone(),
            accounts: accounts.clone(),
            games: games.clone(),
            archive: archive.clone(),
            threads,
            referees: Pool::new(
                Priority::Background,
                Class { work: Resource::GamesToJudge, at_once: threads, waiting, waiting_each: waiting },
            ),
            new_case: Notify::new(),
            current: watch::Sender::new(None),
        });
        platform.cluster.on_event(&fair_play, |fair_play, NewCase| fair_play.new_case.notify_one());
        platform.cluster.on_event(&fair_play, |fair_play, EventsMissed| fair_play.new_case.notify_one());
        fair_play
    }

    /// Queues a report, and returns its case's number.
    pub async fn ask_for_report(&self, admin: &Member, inquiry: &Inquiry) -> Result<i64, Error> {
        admin.require_admin()?;
        let request = self.request_for(inquiry, Origin::Admin).await?;
        let mut transaction = self.store.begin_write().await?;
        let id = request.insert(&mut transaction).await?;
        request.audit(&mut transaction, Some(admin.id)).await?;
        let cluster = self.cluster.clone();
        store::commit_then(transaction, move || cluster.announce(NewCase)).await?;
        Ok(id)
    }

    /// Makes a report in this process, on the authority of the command line. A flagged one is left open for review.
    pub async fn report_now(&self, inquiry: &Inquiry, watcher: Watcher<'_>) -> Result<Report, Error> {
        let request = self.request_for(inquiry, Origin::CommandLine).await?;
        let mut report = self.investigate(&request, watcher).await?;
        let mut transaction = self.store.begin_write().await?;
        let id = request.insert(&mut transaction).await?;
        request.conclude(&mut transaction, id, Ok(&report)).await?;
        request.audit(&mut transaction, None).await?;
        transaction.commit().await?;
        self.name_opponents(&mut report).await?;
        Ok(report)
    }

    pub(crate) async fn start(self: &Arc<Self>) -> Result<(), Error> {
        self.forget_old_judgements().await?;
        self.tasks.keep_running(self, async |fair_play: Arc<FairPlay>| {
            loop {
                let lease = fair_play.cluster.wait_for(&LeaseKey::for_the_session("fair play".to_owned())).await;
                lease.ended.run_until_cancelled(fair_play.keep_investigating()).await;
            }
        });
        Ok(())
    }

    async fn keep_investigating(&self) {
        loop {
            let outcome = self.take_next_case().await;
            self.current.send_replace(None);
            match outcome {
                Ok(true) => {}
                Ok(false) => _ = tokio::time::timeout(SCREENING_INTERVAL, self.new_case.notified()).await,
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
        let watcher = |progress| _ = self.current.send_replace(Some((id, progress)));
        let report = self.investigate(&request, &watcher).await;
        // The case stays in the queue until the database is back.
        if matches!(&report, Err(Error::Database(cause)) if !matches!(cause, sqlx::Error::Decode(_))) {
            return report.map(|_| true);
        }
        let mut transaction = self.store.begin_write().await?;
        request.conclude(&mut transaction, id, report.as_ref()).await?;
        transaction.commit().await?;
        Ok(true)
    }

    fn db(&self) -> &sqlx::AnyPool {
        self.store.pool()
    }
}
