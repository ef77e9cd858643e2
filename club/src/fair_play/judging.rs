//! Has the referee judge games. Only what this machine computed is used, never the shared move store.

use futures_util::{StreamExt, stream};
use kempelen_fair_play::{Baseline, JudgedGame, Judgement, Progress, Referee, RefereeError, RefereeTerms, Scoresheet};
use kempelen_game::Millis;
use sha2::{Digest, Sha256};
use shakmaty::EnPassantMode;
use shakmaty::fen::Fen;

use super::{FairPlay, Watcher};
use crate::limits::Source;
use crate::store::damaged;
use crate::{Error, time};

/// Long enough for a case to be looked at again.
const JUDGEMENT_LIFETIME: Millis = Millis::days(30);

impl FairPlay {
    /// Keeps each player's games together. The first `peers` players are only there for comparison.
    pub(super) async fn judge_players(
        &self,
        terms: &RefereeTerms,
        players: Vec<Vec<Scoresheet>>,
        peers: usize,
        watcher: Watcher<'_>,
    ) -> Result<Vec<Vec<JudgedGame>>, Error> {
        let counts: Vec<usize> = players.iter().map(Vec::len).collect();
        let mut progress =
            Progress { done: 0, total: counts.iter().sum(), for_comparison: counts[..peers].iter().sum() };
        watcher(progress);
        let work: Vec<_> = players.into_iter().flatten().map(|sheet| self.judge_game(terms, sheet)).collect();
        let (mut judged, mut games) = (stream::iter(work).buffered(self.threads), Vec::new());
        while let Some(game) = judged.next().await {
            games.push(game?);
            progress.done += 1;
            watcher(progress);
        }
        let mut games = games.into_iter();
        Ok(counts.into_iter().map(|count| games.by_ref().take(count).collect()).collect())
    }

    /// A thread keeps its referee for the next job, unless this one fails.
    pub(super) async fn with_referee<T: Send + 'static>(
        &self,
        terms: RefereeTerms,
        work: impl FnOnce(&mut Referee) -> Result<T, RefereeError> + Send + 'static,
    ) -> Result<T, Error> {
        let job = move |kept: &mut Option<Referee>| -> Result<T, RefereeError> {
            let fitting = kept.take().filter(|referee| *referee.terms() == terms);
            let mut referee = fitting.map_or_else(|| Referee::on_terms(&terms), Ok)?;
            let outcome = work(&mut referee)?;
            *kept = Some(referee);
            Ok(outcome)
        };
        self.referees.run(Source::Site, job).await?.map_err(Error::invalid)
    }

    pub(super) async fn forget_old_judgements(&self) -> Result<(), Error> {
        let delete = sqlx::query("DELETE FROM fair_play_judgements WHERE created_at < $1");
        let delete = delete.bind(time::wall().0 - JUDGEMENT_LIFETIME.0);
        delete.execute(&mut *self.analysis_store.writer().await?).await?;
        Ok(())
    }

    async fn judge_game(&self, terms: &RefereeTerms, sheet: Scoresheet) -> Result<JudgedGame, Error> {
        let (store, digest) = (&self.analysis_store, digest(terms, &sheet));
        let known = sqlx::query_scalar("SELECT judgements FROM fair_play_judgements WHERE digest = $1");
        let known: Option<String> = known.bind(digest.clone()).fetch_optional(store.pool()).await?;
        if let Some(judgements) = known.and_then(|json| serde_json::from_str(&json).ok()) {
            return Ok(JudgedGame { sheet, judgements });
        }
        let turns = sheet.turns.clone();
        let judge = move |referee: &mut Referee| -> Result<Vec<Judgement>, RefereeError> {
            turns.iter().map(|turn| referee.judge(&turn.position, turn.played)).collect()
        };
        let judgements = self.with_referee(terms.clone(), judge).await?;
        sqlx::query(
            "INSERT INTO fair_play_judgements (digest, judgements, created_at) VALUES ($1, $2, $3)
             ON CONFLICT (digest) DO NOTHING",
        )
        .bind(digest)
        .bind(serde_json::to_string(&judgements).map_err(damaged)?)
        .bind(time::wall().0)
        .execute(&mut *store.writer().await?)
        .await?;
        Ok(JudgedGame { sheet, judgements })
    }
}

fn digest(terms: &RefereeTerms, sheet: &Scoresheet) -> Vec<u8> {
    let mut hash = Sha256::new();
    hash.update(format!("{} {terms}\n", Baseline::VERSION));
    for turn in &sheet.turns {
        hash.update(format!("{} {}\n", Fen::from_position(&turn.position, EnPassantMode::Legal), turn.played));
    }
    hash.finalize().to_vec()
}
