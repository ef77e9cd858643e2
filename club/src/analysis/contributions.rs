//! Results that browsers and lent machines send, none of which is trusted.

use std::sync::{Arc, PoisonError};

use kempelen_analysis::cache::{Answer, Lease, Receipt};
use kempelen_analysis::{Analyst, Build, Evaluation, Finding, Task};
use kempelen_game::{Millis, UserId};
use rand::rngs::StdRng;
use rand::{Rng, SeedableRng};
use sqlx::AnyExecutor;

use super::sender::Sender;
use super::{Analysis, jobs, results, reviews};
use crate::store::{Transaction, from_row};
use crate::{Error, Forbidden, Invalid, Member, Principal, accounts, time};

/// The share of results that the server recomputes. A worker that lies once in ten lasts a hundred jobs on average.
const AUDITED_SHARE: f64 = 0.1;
/// A sender with this many audits waiting must wait too, so that nobody can outrun them.
pub const MAX_WAITING_AUDITS: i64 = 8;
/// More than any machine has threads to spare.
const MAX_LEASES: i64 = 256;
/// It ends by itself, since the cause may have been a faulty machine.
const BARRED_FOR: Millis = Millis::days(30);
const BARRED: Error = Error::Forbidden(Forbidden::ResultsBarred);

impl Analysis {
    /// Takes a result that the sender computed for their own use.
    pub async fn contribute(&self, principal: &Principal, finding: Finding) -> Result<Receipt, Error> {
        let Finding { task, build, evaluation } = finding;
        require_our_build(&build)?;
        if !task.effort.is_storable() {
            return Err(Error::Invalid(Invalid::Effort));
        }
        evaluation.check(&task).map_err(Error::invalid)?;
        self.contributions.spend(&principal.source())?;

        let sender = Sender::of(principal.member());
        let mut transaction = self.begin_for(sender).await?;
        if jobs::count_audits(&mut *transaction, sender).await? >= MAX_WAITING_AUDITS {
            return Ok(Receipt::NotNeeded);
        }
        self.receive(transaction, &task, &evaluation, sender).await
    }

    /// A job for a lent machine, if there is one now.
    pub async fn lease_job(&self, member: &Member, build: &Build) -> Result<Option<Lease>, Error> {
        let holder = Sender::of(Some(member));
        require_our_build(build)?;
        let mut leased = self.lease(holder).await?;
        if matches!(leased, Leased::NoJob) && self.queue_popular_positions().await? {
            leased = self.lease(holder).await?;
        }
        let Leased::Job(job) = leased else { return Ok(None) };
        Ok(Some(Lease { seconds: job.lease_seconds(), token: job.token, task: job.task }))
    }

    /// An answer that cannot be right puts its job back into the queue, and is not held against the worker.
    pub async fn answer_job(&self, member: &Member, answer: Answer) -> Result<Receipt, Error> {
        let holder = Sender::of(Some(member));
        require_our_build(&answer.build)?;
        if !answer.token.bytes().all(|byte| byte.is_ascii_alphanumeric()) {
            return Err(Error::Invalid(Invalid::LeaseToken));
        }
        let mut transaction = self.begin_for(holder).await?;
        let Some(job) = jobs::take_back(&mut transaction, holder, &answer.token).await? else {
            return Ok(Receipt::NotNeeded);
        };
        if let Err(flaw) = answer.evaluation.check(&job.task) {
            transaction.rollback().await?;
            jobs::release(&mut *self.store.writer().await?, holder, &answer.token).await?;
            return Err(Error::invalid(flaw));
        }
        self.receive(transaction, &job.task, &answer.evaluation, holder).await
    }

    /// Makes the choice of audits repeatable, and so predictable: for tests and benchmarks only.
    #[doc(hidden)]
    pub fn seed_audits(&self, seed: u64) {
        *self.lots.lock().unwrap_or_else(PoisonError::into_inner) = StdRng::seed_from_u64(seed);
    }
}

/// What a member has sent, as they download it.
#[derive(Default, serde::Serialize)]
pub struct Contributions {
    results: i64,
    nodes: i64,
    barred_until: i64,
}

from_row!(Contributions { results, nodes, barred_until });

enum Leased {
    Job(jobs::Job),
    NoJob,
    /// The worker has as many jobs, or audits waiting, as it may.
    AtLimit,
}

impl Analysis {
    async fn lease(&self, holder: Sender) -> Result<Leased, Error> {
        let mut transaction = self.begin_for(holder).await?;
        require_unbarred(&mut *transaction, holder).await?;
        if jobs::count_audits(&mut *transaction, holder).await? >= MAX_WAITING_AUDITS
            || jobs::count_leased(&mut *transaction, holder).await? >= MAX_LEASES
        {
            return Ok(Leased::AtLimit);
        }
        let Some(job) = jobs::lease(&self.store, &mut *transaction, holder).await? else { return Ok(Leased::NoJob) };
        transaction.commit().await?;
        Ok(Leased::Job(job))
    }

    /// Locks the sender, so that their limits hold, and no result slips in beside a withdrawal or after a deletion.
    async fn begin_for(&self, sender: Sender) -> Result<Transaction, Error> {
        let mut transaction = self.store.begin_write().await?;
        lock_sender(&mut transaction, sender).await?;
        if sender != Sender::VISITORS {
            accounts::require_active(self.main_store.pool(), UserId(sender.0)).await?;
        }
        Ok(transaction)
    }

    /// What a deleted member sent can no longer be held against anyone, so it is withdrawn like a wrong result.
    pub(super) async fn erase(self: Arc<Self>, users: Vec<UserId>) -> Result<(), Error> {
        let mut transaction = self.store.begin_write().await?;
        for sender in users.into_iter().map(|user| Sender(user.0)) {
            lock_sender(&mut transaction, sender).await?;
            withdraw(&mut transaction, sender).await?;
            sqlx::query("DELETE FROM contributors WHERE sender = $1").bind(sender.0).execute(&mut *transaction).await?;
        }
        Ok(transaction.commit().await?)
    }

    pub(crate) async fn contributions_of(&self, user: UserId) -> sqlx::Result<Contributions> {
        let counts = sqlx::query_as("SELECT * FROM contributors WHERE sender = $1").bind(user.0);
        Ok(counts.fetch_optional(self.db()).await?.unwrap_or_default())
    }

    /// The sender is locked already.
    async fn receive(
        &self,
        mut transaction: Transaction,
        task: &Task,
        evaluation: &Evaluation,
        sender: Sender,
    ) -> Result<Receipt, Error> {
        require_unbarred(&mut *transaction, sender).await?;
        let is_used = record(&mut transaction, task, evaluation, sender).await?;
        if is_used {
            credit(&mut transaction, sender, 1, task.effort.nodes).await?;
        }
        let is_audited = is_used && self.lots.lock().unwrap_or_else(PoisonError::into_inner).random_bool(AUDITED_SHARE);
        if is_audited {
            jobs::add_audit(&mut *transaction, task, evaluation, sender).await?;
        }
        transaction.commit().await?;
        self.note_change();
        if is_audited {
            self.new_jobs.send_replace(());
        }
        Ok(if is_used { Receipt::Accepted } else { Receipt::NotNeeded })
    }
}

/// Gives a result to the cache and to the reviews that wait for it, and says whether any of them took it.
pub async fn record(
    transaction: &mut Transaction,
    task: &Task,
    evaluation: &Evaluation,
    sender: Sender,
) -> sqlx::Result<bool> {
    let is_stored = results::put(transaction, task, evaluation, sender).await?;
    Ok(reviews::supply(transaction, task, evaluation, sender).await? || is_stored)
}

/// Removes all that a sender has sent and the server has not recomputed, and has the reviews that used it redone.
pub async fn withdraw(transaction: &mut Transaction, sender: Sender) -> sqlx::Result<()> {
    // One visitor's fault must not shut out the rest.
    let barred_until = if sender == Sender::VISITORS { 0 } else { (time::wall() + BARRED_FOR).0 };
    let bar = sqlx::query("UPDATE contributors SET results = 0, nodes = 0, barred_until = $2 WHERE sender = $1");
    bar.bind(sender.0).bind(barred_until).execute(&mut **transaction).await?;
    for statement in [
        "DELETE FROM evaluations WHERE sender = $1",
        "DELETE FROM analysis_jobs WHERE sender = $1",
        "UPDATE analysis_jobs SET holder = NULL, token = NULL, leased_until = 0 WHERE holder = $1",
        "UPDATE review_positions SET evaluation = NULL, sender = NULL WHERE sender = $1 AND sender > 0",
    ] {
        sqlx::query(statement).bind(sender.0).execute(&mut **transaction).await?;
    }
    jobs::add_for_reviews(&mut **transaction).await
}

async fn lock_sender(transaction: &mut Transaction, sender: Sender) -> sqlx::Result<()> {
    credit(transaction, sender, 0, 0).await
}

async fn credit(transaction: &mut Transaction, sender: Sender, results: i64, nodes: u32) -> sqlx::Result<()> {
    let query = sqlx::query(
        "INSERT INTO contributors (sender, results, nodes) VALUES ($1, $2, $3)
         ON CONFLICT (sender) DO UPDATE SET results = contributors.results + $2, nodes = contributors.nodes + $3",
    );
    query.bind(sender.0).bind(results).bind(i64::from(nodes)).execute(&mut **transaction).await?;
    Ok(())
}

async fn require_unbarred(db: impl AnyExecutor<'_>, sender: Sender) -> Result<(), Error> {
    let query = sqlx::query("SELECT 1 FROM contributors WHERE sender = $1 AND barred_until > $2");
    query.bind(sender.0).bind(time::wall().0).fetch_optional(db).await?.map_or(Ok(()), |_| Err(BARRED))
}

fn require_our_build(build: &Build) -> Result<(), Error> {
    if build == Analyst::build() {
        return Ok(());
    }
    Err(Invalid::OtherBuild(Analyst::build().clone()).into())
}
