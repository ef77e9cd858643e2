//! What admins can look at.

use std::time::Instant;

use kempelen_game::club::{AdminSection, ClubProfile, Concern, Duty, MemberRow, Overview, Page, Registration};
use kempelen_game::{Millis, Timestamp};

use super::Admin;
use crate::paging::Paging;
use crate::{Error, Member, Missing, Principal, audit, time};

/// A night has been missed by then.
const BACKUP_OVERDUE: Millis = Millis::minutes(30 * 60);

impl Admin {
    /// `section` is `members`, `games`, `chat`, `reports`, `audit`, or empty for the overview.
    pub async fn section(&self, admin: &Member, section: &str, search: &str, page: u32) -> Result<AdminSection, Error> {
        admin.require_admin()?;
        let paging = Paging::new(page);
        Ok(match section {
            "" => AdminSection::Overview(self.overview().await?),
            "members" => AdminSection::Members(self.find_members(&admin.into(), search, page).await?),
            "games" => AdminSection::Games(self.games.search(search, paging).await?),
            "chat" => AdminSection::Chat(self.chat.recent(search, paging).await?),
            "reports" => AdminSection::Reports(self.reports.queue(paging).await?),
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

    /// As they are stored now.
    pub async fn set_up(&self, principal: &Principal) -> Result<(ClubProfile, Registration), Error> {
        principal.require_admin()?;
        Ok((ClubProfile::clone(&*self.identity.read_again().await?), self.accounts.registration().await?))
    }

    /// For admins, and for whoever runs the server.
    pub async fn overview(&self) -> Result<Overview, Error> {
        let asked = Instant::now();
        let registration = self.accounts.registration().await?;
        let database_microseconds = asked.elapsed().as_micros().try_into().unwrap_or(u64::MAX);
        let (members, live_games, games_today) = sqlx::query_as(
            "SELECT (SELECT COUNT(*) FROM users WHERE deleted = 0), (SELECT COUNT(*) FROM games WHERE finished_at IS NULL AND days IS NULL),
                    (SELECT COUNT(*) FROM games WHERE finished_at > $1)",
        )
        .bind((time::wall() + Millis::days(-1)).0)
        .fetch_one(self.store.pool())
        .await?;
        let last_backup = self.health.last_success(Duty::Backup).await?;
        let concerns = self.concerns(last_backup).await?;
        Ok(Overview {
            concerns,
            last_backup,
            backup_folder: self.backup.folder().map(|folder| folder.display().to_string()),
            sends_mail: self.mail.is_on(),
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

    async fn concerns(&self, last_backup: Option<Timestamp>) -> Result<Vec<Concern>, Error> {
        let waiting = sqlx::query_as(
            "SELECT (SELECT COUNT(*) FROM reports WHERE closed_at IS NULL), (SELECT COUNT(*) FROM users WHERE waiting = 1)",
        );
        let (reports, applicants): (i64, i64) = waiting.fetch_one(self.store.pool()).await?;
        let backup_age = last_backup.map_or(time::steady() - self.opened_at, |last| time::wall() - last);
        let found = [
            (reports > 0, Concern::Reports(reports)),
            (applicants > 0, Concern::Applicants(applicants)),
            (self.backup.folder().is_some() && backup_age > BACKUP_OVERDUE, Concern::BackupOverdue),
            (self.identity.profile().await?.name.is_empty(), Concern::Unnamed),
        ];
        let found = found.into_iter().filter_map(|(applies, concern)| applies.then_some(concern));
        Ok(self.health.failures().await?.into_iter().chain(found).collect())
    }
}
