//! What admins can look at.

use std::time::Instant;

use kempelen_game::Millis;
use kempelen_game::club::{AdminSection, MemberRow, Overview, Page};

use super::Admin;
use crate::paging::Paging;
use crate::{Error, Member, Missing, Principal, audit, time};

impl Admin {
    /// `section` is `members`, `games`, `chat`, `audit`, or empty for the overview.
    pub async fn section(&self, admin: &Member, section: &str, search: &str, page: u32) -> Result<AdminSection, Error> {
        admin.require_admin()?;
        let paging = Paging::new(page);
        Ok(match section {
            "" => AdminSection::Overview(self.overview().await?),
            "members" => AdminSection::Members(self.find_members(&admin.into(), search, page).await?),
            "games" => AdminSection::Games(self.games.search(search, paging).await?),
            "chat" => AdminSection::Chat(self.chat.recent(search, paging).await?),
            "audit" => AdminSection::Audit(audit::page(self.store.pool(), paging).await?),
            _ => return Err(Error::NotFound(Missing::Page)),
        })
    }

    /// Members whose name holds the search, newest first.
    pub async fn find_members(&self, principal: &Principal, search: &str, page: u32) -> Result<Page<MemberRow>, Error> {
        principal.require_admin()?;
        let paging = Paging::new(page);
        Ok(paging.page(self.accounts.find(search, paging, |user| self.notices.is_online(user)).await?))
    }

    /// For admins, and for whoever runs the server.
    pub async fn overview(&self) -> Result<Overview, Error> {
        let asked = Instant::now();
        let registration = self.accounts.registration().await?;
        let database_microseconds = asked.elapsed().as_micros().try_into().unwrap_or(u64::MAX);
        let (members, live_games, games_today) = sqlx::query_as(
            "SELECT (SELECT COUNT(*) FROM users WHERE deleted = 0), (SELECT COUNT(*) FROM games WHERE finished_at IS NULL),
                    (SELECT COUNT(*) FROM games WHERE finished_at > $1)",
        )
        .bind((time::wall() + Millis::days(-1)).0)
        .fetch_one(self.store.pool())
        .await?;
        Ok(Overview {
            version: env!("CARGO_PKG_VERSION").to_owned(),
            uptime: time::steady() - self.opened_at,
            database: self.store.pool().acquire().await?.backend_name().to_owned(),
            database_microseconds,
            members,
            online: self.notices.online().len(),
            live_games,
            games_today,
            registration,
            offers_checkers: crate::accounts::offers_checkers(self.store.pool()).await?,
            boards: self.boards.list(),
        })
    }
}
