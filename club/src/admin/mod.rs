//! Running the site. Every action here leaves an entry in the audit log, in the same transaction.

mod sections;

use std::sync::Arc;

use kempelen_game::club::{AdminAction, Detail};
use kempelen_game::{Timestamp, UserId};

use crate::accounts::Accounts;
use crate::backup::Backup;
use crate::boards::Boards;
use crate::chat::Chat;
use crate::games::{Command, Games};
use crate::health::Health;
use crate::identity::Identity;
use crate::mail::Mail;
use crate::notices::Notices;
use crate::outbox::Outbox;
use crate::personal_data::PersonalData;
use crate::reports::Reports;

use crate::store::{Store, Transaction, variant_name};
use crate::{Error, Principal, audit};

pub struct Admin {
    pub(crate) store: Store,
    pub(crate) outbox: Arc<Outbox>,
    pub(crate) accounts: Arc<Accounts>,
    pub(crate) backup: Arc<Backup>,
    pub(crate) boards: Arc<Boards>,
    pub(crate) chat: Arc<Chat>,
    pub(crate) games: Arc<Games>,
    pub(crate) health: Arc<Health>,
    pub(crate) identity: Arc<Identity>,
    pub(crate) mail: Arc<Mail>,
    pub(crate) notices: Arc<Notices>,
    pub(crate) personal_data: Arc<PersonalData>,
    pub(crate) reports: Arc<Reports>,
    pub(crate) opened_at: Timestamp,
}

impl Admin {
    /// Returns the link's path or the token, if the action made one. It cannot be seen again.
    pub async fn act(&self, principal: &Principal, action: AdminAction) -> Result<Option<String>, Error> {
        principal.require_admin()?;
        let (admin, accounts) = (principal.user(), &self.accounts);
        match action {
            AdminAction::SetAdmin { member, admin: is_admin } => {
                let mut transaction = self.store.begin_write().await?;
                accounts.set_admin(&mut transaction, member, is_admin).await?;
                let deed = if is_admin { "gave the admin role to" } else { "took the admin role from" };
                self.log_and_commit(transaction, admin, deed, Some(member)).await?;
            }
            AdminAction::SetOrganiser { member, organiser } => {
                let mut transaction = self.store.begin_write().await?;
                accounts.set_organiser(&mut transaction, member, organiser).await?;
                let deed = if organiser { "gave the organiser role to" } else { "took the organiser role from" };
                self.log_and_commit(transaction, admin, deed, Some(member)).await?;
            }
            AdminAction::SetDetails { member, details } => {
                let (mut transaction, deeds) =
                    (self.store.begin_write().await?, Vec::from_iter(details.iter().map(deed_of)));
                accounts.set_details(&mut transaction, member, details).await?;
                for deed in deeds {
                    audit::record_about(&mut *transaction, admin, deed, Some(member)).await?;
                }
                self.outbox.commit(transaction).await?;
            }
            AdminAction::SetUpClub { settings } => {
                let mut transaction = self.store.begin_write().await?;
                for setting in settings {
                    let deed = self.identity.set(&mut transaction, setting).await?;
                    audit::record(&mut *transaction, admin, deed).await?;
                }
                transaction.commit().await?;
                self.identity.read_again().await?;
            }
            AdminAction::CloseReport { id, closed } => {
                let mut transaction = self.store.begin_write().await?;
                self.reports.set_closed(&mut transaction, id, closed).await?;
                let deed = format!("{} report {id}", if closed { "closed" } else { "reopened" });
                self.log_and_commit(transaction, admin, &deed, None).await?;
            }
            AdminAction::BackUp => self.backup.clone().save_daily(true).await?,
            AdminAction::Suspend { member, suspended } => {
                let mut transaction = self.store.begin_write().await?;
                accounts.set_suspended(&mut transaction, member, suspended).await?;
                let deed = if suspended { "suspended" } else { "reinstated" };
                self.log_and_commit(transaction, admin, deed, Some(member)).await?;
            }
            AdminAction::Mute { member, muted } => {
                let mut transaction = self.store.begin_write().await?;
                accounts.set_muted(&mut transaction, member, muted).await?;
                self.log_and_commit(transaction, admin, if muted { "muted" } else { "unmuted" }, Some(member)).await?;
            }
            AdminAction::SetRegistration { registration } => {
                let mut transaction = self.store.begin_write().await?;
                accounts.set_registration(&mut transaction, registration).await?;
                let deed = format!("set registration to {}", variant_name(registration).unwrap_or_default());
                self.log_and_commit(transaction, admin, &deed, None).await?;
            }
            AdminAction::OfferCheckers { offered } => {
                let mut transaction = self.store.begin_write().await?;
                crate::accounts::set_offers_checkers(&mut transaction, offered).await?;
                let deed = if offered { "turned checkers on" } else { "turned checkers off" };
                self.log_and_commit(transaction, admin, deed, None).await?;
            }
            AdminAction::ResetPassword { member } => {
                let mut transaction = self.store.begin_write().await?;
                let link = accounts.issue_reset_link(&mut transaction, member).await?;
                self.log_and_commit(transaction, admin, "made a password reset link for", Some(member)).await?;
                return Ok(Some(link));
            }
            AdminAction::Invite => {
                let mut transaction = self.store.begin_write().await?;
                let link = accounts.invite(&mut transaction).await?;
                self.log_and_commit(transaction, admin, "made an invitation", None).await?;
                return Ok(Some(link));
            }
            AdminAction::Delete { member } => self.personal_data.delete_member(admin, member).await?,
            AdminAction::AbortGame { id } => self.games.live(id).await?.send(Command::Abort { admin }).await?,
            AdminAction::VoidGame { id } => self.games.live(id).await?.send(Command::Void { admin }).await?,
            AdminAction::AddBoard { name } => return self.boards.add(admin, &name).await.map(Some),
            AdminAction::RevokeBoard { board } => self.boards.revoke(admin, board).await?,
            AdminAction::RemoveChatLine { id } => self.chat.remove_line(admin, id).await?,
        }
        Ok(None)
    }

    async fn log_and_commit(
        &self,
        mut transaction: Transaction,
        admin: Option<UserId>,
        deed: &str,
        subject: Option<UserId>,
    ) -> sqlx::Result<()> {
        audit::record_about(&mut *transaction, admin, deed, subject).await?;
        self.outbox.commit(transaction).await
    }
}

/// It holds no value, so that deleting the member leaves none in the log.
fn deed_of(detail: &Detail) -> &'static str {
    match detail {
        Detail::RealName(_) => "changed the real name of",
        Detail::Email(_) => "changed the email address of",
        Detail::StartingRating(_) => "changed the starting rating of",
        Detail::Groups(_) => "changed the groups of",
        Detail::Junior(true) => "marked as a junior",
        Detail::Junior(false) => "marked as an adult",
        Detail::Guardian(_) => "changed the guardian of",
        Detail::FreeChat(true) => "allowed free chat for",
        Detail::FreeChat(false) => "ended free chat for",
        Detail::Approved(true) => "approved",
        Detail::Approved(false) => "withdrew the approval of",
    }
}
