//! From a request to its report.

use std::ops::Range;

use kempelen_fair_play::{Baseline, JudgedGame, Report, Scoresheet};
use kempelen_game::UserId;
use kempelen_game::elo::RatingPool;

use super::request::{Request, Subject};
use super::subject::{Record, seats};
use super::{FairPlay, Watcher};
use crate::Error;
use crate::limits::Source;

/// A pool's scale is read from the latest games of so many other members.
const PEERS: i64 = 20;
const PEER_GAMES: i64 = 8;

impl FairPlay {
    pub(super) async fn investigate(&self, request: &Request, watcher: Watcher<'_>) -> Result<Report, Error> {
        let Record { player, mut sheets, pools } = self.record(request).await?;
        let baseline = self.baseline_for(&sheets).await?;
        // The report only counts these, so the referee is spared them.
        sheets.iter_mut().filter(|sheet| !baseline.fits(sheet)).for_each(|sheet| sheet.turns.clear());

        let (mut players, mut peers) = (Vec::new(), Vec::<(RatingPool, Range<usize>)>::new());
        if let (&Subject::Member(user), None) = (&request.subject, request.rating) {
            for pool in RatingPool::all().filter(|&pool| pools.contains(&Some(pool))) {
                let first = players.len();
                players.extend(self.peers(user, pool, &baseline).await?);
                peers.push((pool, first..players.len()));
            }
        }
        let peer_count = players.len();
        players.push(sheets);
        let mut judged = self.judge_players(&baseline.provenance().referee, players, peer_count, watcher).await?;

        let rating = request.rating;
        let assess = move |_: &mut _| {
            let mut games: Vec<JudgedGame> = judged.pop().unwrap_or_default();
            for (pool, range) in peers {
                let scale = baseline.calibrate(&judged[range]);
                let in_pool = games.iter_mut().zip(&pools).filter(|(_, own)| **own == Some(pool));
                in_pool.for_each(|(game, _)| game.sheet.scale = scale);
            }
            baseline.assess(&player, &games, rating)
        };
        self.referees.run(Source::Site, assess).await
    }

    /// The latest games of the pool's most active members but `user`. Bots and suspended members say nothing of it.
    async fn peers(&self, user: UserId, pool: RatingPool, baseline: &Baseline) -> Result<Vec<Vec<Scoresheet>>, Error> {
        let members: Vec<i64> = sqlx::query_scalar(
            "SELECT user_id FROM ratings JOIN users ON users.id = user_id
             WHERE speed = $1 AND user_id <> $2 AND bot = 0 AND suspended = 0 ORDER BY games DESC, user_id LIMIT $3",
        )
        .bind(pool.key())
        .bind(user.0)
        .bind(PEERS)
        .fetch_all(self.db())
        .await?;
        let mut peers = Vec::new();
        for member in members {
            let games = sqlx::query_as(
                "SELECT id, white_user FROM rating_changes JOIN games ON id = game_id
                 WHERE user_id = $1 AND rating_changes.speed = $2 ORDER BY rating_changes.created_at DESC LIMIT $3",
            )
            .bind(member)
            .bind(pool.key())
            .bind(PEER_GAMES)
            .fetch_all(self.db())
            .await?;
            let mut sheets = Vec::new();
            for (id, side) in seats(UserId(member), games)? {
                sheets.extend(self.site_sheet(id, side).await?.map(|(sheet, _)| sheet));
            }
            sheets.retain(|sheet| baseline.fits(sheet) && sheet.rating.is_some_and(|shown| !shown.provisional));
            peers.push(sheets);
        }
        Ok(peers)
    }
}
