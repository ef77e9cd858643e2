//! The leaderboards, and lists of members.

use kempelen_game::club::{Directory, ListedMember};
use kempelen_game::elo::{PROVISIONAL_GAMES, Rating, RatingPool};
use kempelen_game::{GameKind, UserId};
use sqlx::AssertSqlSafe;

use super::Profiles;
use crate::accounts::{self, Hidden};
use crate::paging::{name_pattern, real_name_pattern};
use crate::store::id_list;
use crate::{Error, Member, text};

const LEADERS: i64 = 10;
/// All of most clubs.
const LISTED_MEMBERS: usize = 200;
const MAX_TYPED_CHARS: usize = 100;

impl Profiles {
    /// They leave out provisional ratings, bots and suspended accounts.
    pub async fn leaderboards(
        &self,
        kind: GameKind,
        viewer: Option<&Member>,
    ) -> Result<Vec<(RatingPool, Vec<(String, Rating)>)>, Error> {
        let mut leaderboards = Vec::new();
        for pool in RatingPool::all().filter(|pool| pool.kind() == kind) {
            let leaders: Vec<(String, i64)> = sqlx::query_as(
                "SELECT name, rating FROM ratings CROSS JOIN users
                 WHERE users.id = user_id AND speed = $1 AND games >= $2 AND bot = 0 AND suspended = 0 AND junior <= $4
                 ORDER BY rating DESC LIMIT $3",
            )
            .bind(pool.key())
            .bind(i64::from(PROVISIONAL_GAMES))
            .bind(LEADERS)
            .bind(i64::from(viewer.is_some_and(|viewer| viewer.is_approved)))
            .fetch_all(self.store.pool())
            .await?;
            leaderboards
                .push((pool, leaders.into_iter().map(|(name, rating)| (name, Rating(rating as i32))).collect()));
        }
        Ok(leaderboards)
    }

    /// An empty search or group leaves nobody out.
    pub async fn directory(&self, viewer: Option<&Member>, search: &str, group: &str) -> Result<Directory, Error> {
        let hidden = self.accounts.hidden_from(viewer).await?;
        let online = id_list(self.notices.online().iter().map(|user| user.0));
        let condition = match (hidden.is_outsider(), search.trim()) {
            (true, "") => format!("junior = 0 AND id IN ({online})"),
            (true, _) => "junior = 0 AND password_hash <> '' AND name_key LIKE pattern ESCAPE '!'".to_owned(),
            (false, _) => "(name_key LIKE pattern ESCAPE '!' OR approved = 1 AND real_name_key LIKE real_pattern)
                AND (wanted = '' OR id IN (SELECT user_id FROM member_groups WHERE member_groups.name = wanted))"
                .to_owned(),
        };
        let members = format!(
            "SELECT id, name FROM users, (SELECT $1 AS pattern, $2 AS real_pattern, $3 AS wanted) typed
             WHERE deleted + waiting = 0 AND {condition}
             ORDER BY CASE WHEN id IN ({online}) THEN 0 ELSE 1 END, name_key LIMIT $4"
        );
        let mut members: Vec<(i64, String)> = sqlx::query_as(AssertSqlSafe(members))
            .persistent(false)
            .bind(name_pattern(search))
            .bind(real_name_pattern(search))
            .bind(text::line("A group's name", group, MAX_TYPED_CHARS)?)
            .bind(LISTED_MEMBERS as i64 + 1)
            .fetch_all(self.store.pool())
            .await?;
        let has_more = members.len() > LISTED_MEMBERS;
        members.truncate(LISTED_MEMBERS);
        let groups = sqlx::query_scalar("SELECT DISTINCT name FROM member_groups WHERE $1 = 0 ORDER BY name");
        Ok(Directory {
            leaderboards: self.leaderboards(GameKind::Chess, viewer).await?,
            members: self.listings(members, &hidden).await?,
            has_more,
            groups: groups.bind(i64::from(hidden.is_outsider())).fetch_all(self.store.pool()).await?,
        })
    }

    /// A real name is shown only once the club has approved its member, so that nobody can pass for someone else.
    pub(super) async fn listings(
        &self,
        members: Vec<(i64, String)>,
        hidden: &Hidden,
    ) -> Result<Vec<ListedMember>, Error> {
        let ids: Vec<UserId> = members.iter().map(|&(id, _)| UserId(id)).filter(|_| !hidden.is_outsider()).collect();
        let mut details = accounts::details_of_all(&mut *self.store.pool().acquire().await?, &ids).await?;
        let listing = |(id, name)| {
            let details = details.remove(&UserId(id)).filter(|details| details.approved).unwrap_or_default();
            ListedMember {
                name,
                real_name: details.real_name,
                groups: details.groups,
                online: self.notices.is_online(UserId(id)),
            }
        };
        Ok(members.into_iter().map(listing).collect())
    }

    /// By name.
    pub async fn online_bots(&self, most: usize) -> Result<Vec<String>, Error> {
        let ids = id_list(self.notices.online().iter().map(|user| user.0));
        let sql =
            format!("SELECT name FROM users WHERE id IN ({ids}) AND bot = 1 AND junior = 0 ORDER BY name_key LIMIT $1");
        Ok(sqlx::query_scalar(AssertSqlSafe(sql))
            .persistent(false)
            .bind(most as i64)
            .fetch_all(self.store.pool())
            .await?)
    }
}
