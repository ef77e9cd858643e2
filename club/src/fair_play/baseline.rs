//! The baseline that the site uses, and fitting another on the archive's games.

use kempelen_archive::view::Search;
use kempelen_archive::{Game, Reader};
use kempelen_fair_play::{Baseline, Census, Referee, Sample, Scoresheet};

use super::{FairPlay, Watcher};
use crate::limits::Source;
use crate::{Error, Invalid, Principal, audit};

const MAX_PLAY_CHARACTERS: usize = 200;

/// What to fit a baseline on.
pub struct Refit {
    /// Completes "The baseline comes from …".
    pub play: String,
    pub search: Search,
    /// How many games to judge, a game counting once for each side that is.
    pub games: usize,
    /// A UCI engine's path, to use instead of the built-in one.
    pub program: Option<String>,
    pub nodes: u64,
}

impl FairPlay {
    /// The one in use. It names nobody, so it is no secret. The site's own gives way to the shipped one once an upgrade
    /// has changed the built-in referee, since it holds only for the one that it was fitted with.
    pub async fn baseline(&self) -> Result<Baseline, Error> {
        let query = sqlx::query_scalar("SELECT baseline FROM fair_play_baseline");
        let fitted: Option<String> = query.fetch_optional(self.db()).await?;
        let fitted = fitted.map(|json| Baseline::from_json(&json)).transpose().map_err(Error::invalid)?;
        Ok(fitted.filter(|fitted| fitted.provenance().referee.check_build().is_ok()).unwrap_or_else(Baseline::shipped))
    }

    /// The site's own, unless the shipped one fits more of these games.
    pub(super) async fn baseline_for(&self, sheets: &[Scoresheet]) -> Result<Baseline, Error> {
        let (own, shipped) = (self.baseline().await?, Baseline::shipped());
        let fitting = |baseline: &Baseline| sheets.iter().filter(|sheet| baseline.fits(sheet)).count();
        Ok(if fitting(&shipped) > fitting(&own) { shipped } else { own })
    }

    /// Fits a baseline and puts it to use. It names a program for the server to run, so only the command line may.
    pub async fn refit_baseline(&self, refit: Refit, watcher: Watcher<'_>) -> Result<Baseline, Error> {
        let Refit { play, search, games, program, nodes } = refit;
        let play = play.trim().replace(char::is_control, " ");
        if !(1..=MAX_PLAY_CHARACTERS).contains(&play.chars().count()) {
            return Err(Invalid::PlayDescription { most: MAX_PLAY_CHARACTERS }.into());
        }
        let start =
            move |_: &mut Option<Referee>| Referee::new(program.as_deref(), nodes).map(|new| new.terms().clone());
        let terms = self.referees.run(Source::Site, start).await?.map_err(Error::invalid)?;

        let players = self.sample(&search, games).await?;
        let players = self.judge_players(&terms, players, 0, watcher).await?;
        let fit = move |_: &mut _| Baseline::fit(&play, &terms, Baseline::shipped().scoring(), &players);
        let fitted = self.referees.run(Source::Site, fit).await?;
        let baseline = fitted.map_err(Error::invalid)?;
        self.store_baseline(Some(baseline.to_json()), "fitted a fair-play baseline").await?;
        Ok(baseline)
    }

    /// Goes back to the shipped one, on the authority of the command line.
    pub async fn reset_baseline(&self) -> Result<(), Error> {
        self.store_baseline(None, "reset the fair-play baseline").await
    }

    async fn store_baseline(&self, json: Option<String>, action: &str) -> Result<(), Error> {
        let mut transaction = self.store.begin_write().await?;
        sqlx::query("DELETE FROM fair_play_baseline").execute(&mut *transaction).await?;
        if let Some(json) = json {
            sqlx::query("INSERT INTO fair_play_baseline (id, baseline) VALUES (1, $1)")
                .bind(json)
                .execute(&mut *transaction)
                .await?;
        }
        audit::record(&mut *transaction, None, action).await?;
        Ok(transaction.commit().await?)
    }

    async fn sample(&self, search: &Search, mut games: usize) -> Result<Vec<Vec<Scoresheet>>, Error> {
        let mut census = Census::default();
        self.each_archived_game(search, |game| census.count(game)).await?;
        let mut players = Vec::new();
        for (player, own) in census.draw(1) {
            let Some(left) = games.checked_sub(own) else { break };
            games = left;
            players.push(player);
        }
        let mut sample = Sample::of(players);
        self.each_archived_game(search, |game| sample.offer(game)).await?;
        Ok(sample.into_sheets())
    }

    async fn each_archived_game(&self, search: &Search, mut visit: impl FnMut(&Game)) -> Result<(), Error> {
        let mut export = self.archive.export(&Principal::CommandLine, search).await?;
        while let Some(pgn) = export.next().await? {
            Reader::new(pgn.as_bytes()).flatten().for_each(|game| visit(&game));
        }
        Ok(())
    }
}
