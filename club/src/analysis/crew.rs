//! The server's own analysts, who take reviews and audits from the queue.

use std::time::Duration;

use kempelen_analysis::{Evaluation, Task};

use super::sender::Sender;
use super::{Analysis, contributions, jobs};
use crate::limits::Source;
use crate::{Club, Error};

/// How soon a job is noticed that another process has added, or whose lease has run out.
const POLL_INTERVAL: Duration = Duration::from_secs(5);

impl Analysis {
    pub(super) async fn keep_working(&self) {
        let mut new_jobs = self.new_jobs.subscribe();
        loop {
            match self.do_next_job().await {
                Ok(true) => continue,
                Ok(false) => {}
                Err(error) => tracing::warn!(?error, "could not finish an analysis job"),
            }
            tokio::time::timeout(POLL_INTERVAL, new_jobs.changed()).await.ok();
        }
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

impl Club {
    /// Stores what the engine has computed in a game, without holding up its move.
    pub(crate) fn remember_from_play(&self, task: Task, evaluation: Evaluation) {
        let club = self.clone();
        self.0.tasks.spawn(async move {
            let analysis = &club.0.analysis;
            let store = async {
                let mut transaction = analysis.store.begin_write().await?;
                contributions::record(&mut transaction, &task, &evaluation, Sender::SERVER).await?;
                transaction.commit().await
            };
            match store.await {
                Ok(()) => analysis.note_change(),
                Err(error) => tracing::warn!(?error, "could not store the engine's evaluation"),
            }
        });
    }
}
