//! The second pass of a review. Only the server makes these searches, so no mark rests on a lent machine's word.

use std::collections::{BTreeMap, HashMap};
use std::io;
use std::path::Path;
use std::sync::{Arc, PoisonError};

use kempelen_analysis::{Check, Suspect};

use super::Analysis;
use super::annotation::FirstPass;
use super::tables::Tables;
use crate::limits::Source;
use crate::store::{from_json, to_json};
use crate::{Error, time};

/// In points of win percentage. It is below what a mark needs, since the deeper search may find more.
const SUSPICIOUS_LOSS: f64 = 5.0;
/// Several times what a check takes on a small machine.
const LEASE_MS: i64 = 20_000;

/// The moves to check, by their index.
pub fn suspects(FirstPass { line, scores, .. }: &FirstPass, tables: &Tables) -> BTreeMap<usize, Suspect> {
    let is_condemned = |ply: usize| line.moves[ply].is_some_and(|played| tables.condemn(&line.positions[ply], played));
    let plies = (0..line.moves.len()).filter(|&ply| line.is_suspect(ply, scores, SUSPICIOUS_LOSS) || is_condemned(ply));
    plies.filter_map(|ply| Some((ply, line.suspect(ply)?))).collect()
}

impl Analysis {
    /// Has reviews go by the Syzygy tables in this folder.
    pub fn use_tables(&self, folder: &Path) -> io::Result<()> {
        *self.tables.write().unwrap_or_else(PoisonError::into_inner) = Arc::new(Tables::open(folder)?);
        Ok(())
    }

    pub(crate) fn tables(&self) -> Arc<Tables> {
        self.tables.read().unwrap_or_else(PoisonError::into_inner).clone()
    }

    /// The checks that are done. It queues any that the review has yet to ask for.
    pub(super) async fn checks(
        &self,
        review: i64,
        suspects: &BTreeMap<usize, Suspect>,
    ) -> Result<BTreeMap<usize, Check>, Error> {
        let known = sqlx::query_as("SELECT suspect, outcome FROM review_checks WHERE review = $1").bind(review);
        let known: HashMap<String, Option<String>> = known.fetch_all(self.db()).await?.into_iter().collect();
        let (mut done, mut missing) = (BTreeMap::new(), Vec::new());
        for (&ply, suspect) in suspects {
            match known.get(&to_json(suspect)) {
                Some(Some(outcome)) => _ = done.insert(ply, from_json(outcome)?),
                Some(None) => {}
                None => missing.push(to_json(suspect)),
            }
        }
        if !missing.is_empty() {
            let mut transaction = self.store.begin_write().await?;
            for (turn, suspect) in (0_i64..).zip(missing) {
                let add = sqlx::query(
                    "INSERT INTO review_checks (review, suspect, turn) SELECT id, $2, $3 FROM reviews WHERE id = $1
                     ON CONFLICT DO NOTHING",
                );
                add.bind(review).bind(suspect).bind(turn).execute(&mut *transaction).await?;
            }
            transaction.commit().await?;
            self.new_jobs.send_replace(());
        }
        Ok(done)
    }

    /// Says whether there was one.
    pub(super) async fn do_next_check(&self) -> Result<bool, Error> {
        let lease = format!(
            "UPDATE review_checks SET leased_until = $1 + {LEASE_MS} WHERE id = (SELECT id FROM review_checks
             WHERE outcome IS NULL AND leased_until < $1 ORDER BY turn, id LIMIT 1 {}) RETURNING id, suspect",
            self.store.skip_locked()
        );
        let lease = sqlx::query_as(sqlx::AssertSqlSafe(lease)).bind(time::wall().0);
        let leased: Vec<(i64, String)> = lease.fetch_all(&mut *self.store.writer().await?).await?;
        let Some((id, suspect)) = leased.first() else { return Ok(false) };
        let (suspect, tables) = (from_json(suspect)?, self.tables());
        let check = self.analysts.run(Source::Site, move |analyst| tables.check(analyst, &suspect)).await?;
        let store = sqlx::query("UPDATE review_checks SET outcome = $1 WHERE id = $2").bind(to_json(&check)).bind(id);
        store.execute(&mut *self.store.writer().await?).await?;
        Ok(true)
    }
}
