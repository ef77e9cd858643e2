//! The figures on the cache's public page.

use std::collections::BTreeMap;
use std::time::Instant;

use kempelen_analysis::cache::{Branching, BranchingCount, CacheReport, Contributor, Day};

use super::Analysis;
use super::sender::Sender;
use crate::Error;

const DAYS_SHOWN: i64 = 90;
const CONTRIBUTORS_SHOWN: i64 = 20;
/// A report is reused for this many times as long as it took to make, which bounds what a public page can cost.
const REUSE_FACTOR: u32 = 20;

pub struct RecentReport {
    report: CacheReport,
    until: Instant,
}

impl Analysis {
    pub async fn cache_report(&self) -> Result<CacheReport, Error> {
        let mut cached = self.report.lock().await;
        if let Some(cached) = cached.as_ref().filter(|cached| Instant::now() < cached.until) {
            return Ok(cached.report.clone());
        }
        let began = Instant::now();
        let report = self.make_cache_report().await?;
        *cached = Some(RecentReport { report: report.clone(), until: Instant::now() + began.elapsed() * REUSE_FACTOR });
        Ok(report)
    }

    async fn make_cache_report(&self) -> sqlx::Result<CacheReport> {
        let db = self.db();
        self.tidy().await?;
        let kinds = "SELECT depth, lines, strong_moves, COUNT(*) FROM evaluations GROUP BY depth, lines, strong_moves";
        let kinds: Vec<(i64, i64, i64, i64)> = sqlx::query_as(kinds).fetch_all(db).await?;
        let (mut depths, mut counts) = (BTreeMap::new(), Vec::new());
        for (depth, lines, strong_moves, results) in kinds {
            *depths.entry(depth as u32).or_default() += results as u64;
            counts.push(BranchingCount {
                lines: lines as u8,
                strong_moves: strong_moves as u8,
                results: results as u64,
            });
        }
        let verified = sqlx::query_scalar("SELECT COUNT(*) FROM evaluations WHERE sender = $1").bind(Sender::SERVER.0);
        let verified: i64 = verified.fetch_one(db).await?;
        let waiting_jobs: i64 = sqlx::query_scalar("SELECT COUNT(*) FROM analysis_jobs").fetch_one(db).await?;
        Ok(CacheReport {
            results: counts.iter().map(|count| count.results).sum(),
            verified: verified as u64,
            limit: self.limit().into(),
            waiting_jobs: waiting_jobs as u64,
            days: self.store_days().await?,
            depths: depths.into_iter().collect(),
            contributors: self.contributors().await?,
            branching: Branching::estimate(&counts),
        })
    }

    async fn store_days(&self) -> sqlx::Result<Vec<Day>> {
        let days = "SELECT start, results, depth_sum, asked, hits FROM store_days ORDER BY start DESC LIMIT $1";
        let days = sqlx::query_as(days).bind(DAYS_SHOWN).fetch_all(self.db()).await?;
        let day = |(start, results, depth_sum, asked, hits): (i64, i64, i64, i64, i64)| Day {
            start,
            results: results as u64,
            mean_depth: depth_sum as f64 / results.max(1) as f64,
            asked: asked as u64,
            hits: hits as u64,
        };
        Ok(days.into_iter().rev().map(day).collect())
    }

    /// Leaves out members who have deleted their accounts.
    async fn contributors(&self) -> sqlx::Result<Vec<Contributor>> {
        let rows = "SELECT sender, results, nodes FROM contributors WHERE results > 0 ORDER BY nodes DESC LIMIT $1";
        let rows: Vec<(i64, i64, i64)> = sqlx::query_as(rows).bind(CONTRIBUTORS_SHOWN).fetch_all(self.db()).await?;
        let mut contributors = Vec::new();
        for (sender, results, nodes) in rows {
            let name = sqlx::query_scalar("SELECT name FROM users WHERE id = $1 AND deleted = 0").bind(sender);
            let name: Option<String> = name.fetch_optional(self.main_store.pool()).await?;
            if name.is_some() || Sender(sender) == Sender::VISITORS {
                contributors.push(Contributor { name, results: results as u64, nodes: nodes as u64 });
            }
        }
        Ok(contributors)
    }
}
