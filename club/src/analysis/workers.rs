//! The server's own analysts, who take reviews and audits from the queue, and its engine's use of the cache.

use std::sync::Arc;
use std::time::Duration;

use futures_util::FutureExt;
use futures_util::future::BoxFuture;
use kempelen_analysis::cache::Trust;
use kempelen_analysis::{Evaluation, Task};

use super::sender::Sender;
use super::{Analysis, contributions, jobs};
use crate::Error;
use crate::games::EvaluationCache;
use crate::limits::Source;

/// How soon a job is noticed that another process has added, or whose lease has run out.
const POLL_INTERVAL: Duration = Duration::from_secs(5);

/// A check takes as long as so many jobs, so this shares the time evenly.
const JOBS_PER_CHECK: usize = 8;

impl Analysis {
    pub(super) async fn keep_working(self: Arc<Self>) {
        let mut new_jobs = self.new_jobs.subscribe();
        loop {
            match self.do_a_round().await {
                Ok(true) => continue,
                Ok(false) => {}
                Err(error) => tracing::warn!(?error, "could not finish an analysis job"),
            }
            tokio::time::timeout(POLL_INTERVAL, new_jobs.changed()).await.ok();
        }
    }

    /// Says whether there was any work.
    async fn do_a_round(&self) -> Result<bool, Error> {
        let mut jobs = 0;
        while jobs < JOBS_PER_CHECK && self.do_next_job().await? {
            jobs += 1;
        }
        Ok(self.do_next_check().await? || jobs > 0)
    }

    /// Says whether there was one.
    async fn do_next_job(&self) -> Result<bool, Error> {
        let job = jobs::lease(&self.store, &mut *self.store.writer().await?, Sender::SERVER).await?;
        let Some(job) = job else { return Ok(false) };
        let task = job.task.clone();
        let evaluation = self.analysts.run(Source::Site, move |analyst| analyst.evaluate(&task)).await?;

        let mut transaction = self.store.begin_write().await?;
        // An audit that is gone belongs to a sender who has been dealt with.
        let claim = jobs::take_back(&mut transaction, Sender::SERVER, &job.token).await?.and_then(|job| job.claim);
        if let Some((_, sender)) = claim.filter(|(claimed, _)| *claimed != evaluation) {
            tracing::warn!(user = sender.0, position = %job.task.position, "withdrawing the results of a wrong worker");
            contributions::withdraw(&mut transaction, sender).await?;
        }
        contributions::record(&mut transaction, &job.task, &evaluation, Sender::SERVER).await?;
        transaction.commit().await?;
        self.note_change();
        Ok(true)
    }
}

impl EvaluationCache for Analysis {
    /// In a rated game the engine plays only what the server has computed itself.
    fn recall<'a>(&'a self, task: &'a Task, rated: bool) -> BoxFuture<'a, Result<Option<Evaluation>, Error>> {
        let trust = if rated { Trust::Verified } else { Trust::Sampled };
        let found = self.find(self.db(), &task.position, task.effort, trust);
        async { Ok(found.await?.map(|entry| entry.evaluation)) }.boxed()
    }

    fn remember(self: Arc<Self>, task: Task, evaluation: Evaluation) {
        self.tasks.clone().spawn(async move {
            let record = async {
                let mut transaction = self.store.begin_write().await?;
                contributions::record(&mut transaction, &task, &evaluation, Sender::SERVER).await?;
                transaction.commit().await
            };
            match record.await {
                Ok(()) => self.note_change(),
                Err(error) => tracing::warn!(?error, "could not store the engine's evaluation"),
            }
        });
    }
}
