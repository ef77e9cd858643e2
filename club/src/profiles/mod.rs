//! What anyone can see of members: their ratings, results and games.

mod history;
mod results;

use std::sync::Arc;

use kempelen_game::club::{Directory, MemberCard, Profile, RatingHistory};
use kempelen_game::elo::{PROVISIONAL_GAMES, Rating, RatingPool};
use kempelen_game::{GameKind, Millis, UserId};

use crate::accounts::{Account, Accounts};
use crate::games::{GameFilter, Games};
use crate::notices::Notices;
use crate::paging::{Paging, name_pattern};
use crate::platform::Platform;
use crate::store::{Store, id_list};
use crate::{Error, Member, ratings};

const LEADERS: i64 = 10;
const LISTED_MEMBERS: usize = 60;

pub struct Profiles {
    store: Store,
    accounts: Arc<Accounts>,
    notices: Arc<Notices>,
    games: Arc<Games>,
}

impl Profiles {
    pub(crate) fn new(
        platform: &Platform,
        accounts: &Arc<Accounts>,
        notices: &Arc<Notices>,
        games: &Arc<Games>,
    ) -> Arc<Profiles> {
        let (store, accounts) = (platform.store.clone(), accounts.clone());
        Arc::new(Profiles { store, accounts, notices: notices.clone(), games: games.clone() })
    }

    pub async fn card(&self, name: &str) -> Result<MemberCard, Error> {
        self.card_of(self.accounts.user_named(name).await?).await
    }

    pub(crate) async fn card_of(&self, user: UserId) -> Result<MemberCard, Error> {
        let Account { name, bot, suspended, created_at } = self.accounts.get(user).await?;
        let standings = ratings::standings(self.store.pool(), user).await?;
        Ok(MemberCard { name, bot, online: self.notices.is_online(user), suspended, created_at, standings })
    }

    /// With an opponent, only the games against them are listed.
    pub async fn profile(
        &self,
        name: &str,
        opponent: Option<String>,
        page: u32,
        viewer: Option<&Member>,
    ) -> Result<Profile, Error> {
        let user = self.accounts.user_named(name).await?;
        let games = self.games.of_user(user, GameFilter { opponent, ..GameFilter::default() }).await?;
        let (card, history, results, games) = tokio::try_join!(
            self.card_of(user),
            history::for_a_chart(self.store.pool(), user),
            results::count(self.store.pool(), user, viewer.map(|viewer| viewer.id)),
            games.page(Paging::new(page)),
        )?;
        Ok(Profile { card, history, results, games })
    }

    /// The last rating on each day that the member played.
    pub async fn rating_history(&self, name: &str) -> Result<Vec<RatingHistory>, Error> {
        history::in_steps(self.store.pool(), self.accounts.user_named(name).await?, Millis::days(1)).await
    }

    /// Leaderboards leave out provisional ratings, bots and suspended accounts.
    pub async fn directory(&self, kind: GameKind, search: &str) -> Result<Directory, Error> {
        let mut leaderboards = Vec::new();
        for pool in RatingPool::all().filter(|pool| pool.kind() == kind) {
            let leaders: Vec<(String, i64)> = sqlx::query_as(
                "SELECT name, rating FROM ratings CROSS JOIN users
                 WHERE users.id = user_id AND speed = $1 AND games >= $2 AND bot = 0 AND suspended = 0 ORDER BY rating DESC LIMIT $3",
            )
            .bind(pool.key())
            .bind(i64::from(PROVISIONAL_GAMES))
            .bind(LEADERS)
            .fetch_all(self.store.pool())
            .await?;
            leaderboards
                .push((pool, leaders.into_iter().map(|(name, rating)| (name, Rating(rating as i32))).collect()));
        }
        let members = if search.trim().is_empty() {
            self.online_members(false, LISTED_MEMBERS).await?
        } else {
            sqlx::query_scalar(
                "SELECT name FROM users WHERE deleted = 0 AND name_key LIKE $1 ESCAPE '!' ORDER BY name_key LIMIT $2",
            )
            .bind(name_pattern(search))
            .bind(LISTED_MEMBERS as i64)
            .fetch_all(self.store.pool())
            .await?
        };
        Ok(Directory { leaderboards, members })
    }

    /// By name.
    pub async fn online_members(&self, only_bots: bool, most: usize) -> Result<Vec<String>, Error> {
        let ids = id_list(self.notices.online().iter().map(|user| user.0));
        let sql = format!("SELECT name FROM users WHERE id IN ({ids}) AND bot >= $1 ORDER BY name_key LIMIT $2");
        let query = sqlx::query_scalar(sqlx::AssertSqlSafe(sql)).persistent(false);
        Ok(query.bind(i64::from(only_bots)).bind(most as i64).fetch_all(self.store.pool()).await?)
    }
}
