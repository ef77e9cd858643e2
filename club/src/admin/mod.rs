//! Running the site. Every action here leaves an entry in the audit log, in the same transaction.

mod reports;

use std::sync::Arc;

use kempelen_game::club::AdminAction;
use kempelen_game::{Timestamp, UserId};

use crate::accounts::Accounts;
use crate::boards::Boards;
use crate::chat::Chat;
use crate::games::{Command, Games};
use crate::notices::Notices;
use crate::outbox::Outbox;
use crate::personal_data::PersonalData;
use crate::platform::Platform;
use crate::store::{Store, Transaction, variant_name};
use crate::{Error, Principal, audit, time};

pub struct Admin {
    store: Store,
    outbox: Arc<Outbox>,
    accounts: Arc<Accounts>,
    notices: Arc<Notices>,
    games: Arc<Games>,
    boards: Arc<Boards>,
    chat: Arc<Chat>,
    personal_data: Arc<PersonalData>,
    opened_at: Timestamp,
}

impl Admin {
    pub(crate) fn new(
        platform: &Platform,
        accounts: &Arc<Accounts>,
        notices: &Arc<Notices>,
        games: &Arc<Games>,
        boards: &Arc<Boards>,
        chat: &Arc<Chat>,
        personal_data: &Arc<PersonalData>,
    ) -> Arc<Admin> {
        Arc::new(Admin {
            store: platform.store.clone(),
            outbox: platform.outbox.clone(),
            accounts: accounts.clone(),
            notices: notices.clone(),
            games: games.clone(),
            boards: boards.clone(),
            chat: chat.clone(),
            personal_data: personal_data.clone(),
            opened_at: time::steady(),
        })
    }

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
