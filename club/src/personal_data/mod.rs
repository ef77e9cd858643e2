//! All that the site holds about one member: their download of it, and its deletion.

mod download;

use std::sync::Arc;

use kempelen_game::UserId;
use sqlx::AssertSqlSafe;

use crate::accounts::{self, Accounts};
use crate::analysis::{self, Analysis};
use crate::archive::{self, Archive};
use crate::boards::{self, Boards};
use crate::challenges::{self, Challenges};
use crate::chat::{self, Chat};
use crate::correspondence::{self, Correspondence};
use crate::engines::{self, Engines};
use crate::games::{self, Games};
use crate::inbox::{self, Inbox};
use crate::opponents::{self, Opponents};
use crate::outbox::Outbox;
use crate::profiles::Profiles;
use crate::reports::{self, Reports};
use crate::store::{MemberColumn, OnDeletion, Store, Transaction};
use crate::studies::{self, Studies};
use crate::tournaments::{self, Tournaments};
use crate::training::{self, Training};
use crate::{Error, Invalid, Member, audit, fair_play, mail, ratings};

pub struct PersonalData {
    pub(crate) store: Store,
    pub(crate) outbox: Arc<Outbox>,
    pub(crate) accounts: Arc<Accounts>,
    pub(crate) games: Arc<Games>,
    pub(crate) archive: Arc<Archive>,
    pub(crate) analysis: Arc<Analysis>,
    pub(crate) boards: Arc<Boards>,
    pub(crate) challenges: Arc<Challenges>,
    pub(crate) chat: Arc<Chat>,
    pub(crate) correspondence: Arc<Correspondence>,
    pub(crate) engines: Arc<Engines>,
    pub(crate) inbox: Arc<Inbox>,
    pub(crate) reports: Arc<Reports>,
    pub(crate) opponents: Arc<Opponents>,
    pub(crate) profiles: Arc<Profiles>,
    pub(crate) studies: Arc<Studies>,
    pub(crate) tournaments: Arc<Tournaments>,
    pub(crate) training: Arc<Training>,
}

/// Every column that holds a member's id, in all three databases.
pub fn member_columns() -> Vec<MemberColumn> {
    [
        audit::MEMBER_COLUMNS,
        ratings::MEMBER_COLUMNS,
        accounts::MEMBER_COLUMNS,
        games::MEMBER_COLUMNS,
        archive::MEMBER_COLUMNS,
        analysis::MEMBER_COLUMNS,
        boards::MEMBER_COLUMNS,
        challenges::MEMBER_COLUMNS,
        chat::MEMBER_COLUMNS,
        engines::MEMBER_COLUMNS,
        opponents::MEMBER_COLUMNS,
        fair_play::MEMBER_COLUMNS,
        tournaments::MEMBER_COLUMNS,
        correspondence::MEMBER_COLUMNS,
        inbox::MEMBER_COLUMNS,
        mail::MEMBER_COLUMNS,
        reports::MEMBER_COLUMNS,
        training::MEMBER_COLUMNS,
        studies::MEMBER_COLUMNS,
    ]
    .concat()
}

impl PersonalData {
    /// Their games stay, under no name, and the name becomes free.
    pub async fn delete_own_account(&self, member: &Member, password: &str) -> Result<(), Error> {
        self.accounts.confirm_password(member, password).await?;
        self.delete_at_own_wish(member.id).await
    }

    /// Or at their guardian's. The audit log does not keep the name.
    pub(crate) async fn delete_at_own_wish(&self, user: UserId) -> Result<(), Error> {
        let mut transaction = self.store.begin_write().await?;
        self.accounts.bar(&mut transaction, user).await?;
        self.erase_and_commit(transaction, user).await
    }

    pub(crate) async fn delete_member(&self, admin: Option<UserId>, user: UserId) -> Result<(), Error> {
        let mut transaction = self.store.begin_write().await?;
        self.accounts.bar(&mut transaction, user).await?;
        audit::record_about(&mut *transaction, admin, "deleted", Some(user)).await?;
        audit::keep_name_as_subject(&mut transaction, user).await?;
        self.erase_and_commit(transaction, user).await
    }

    /// The other databases and the servers' memory follow by the outbox.
    async fn erase_and_commit(&self, mut transaction: Transaction, user: UserId) -> Result<(), Error> {
        if games::count_unfinished(&mut *transaction, user, false).await? > 0 {
            return Err(Invalid::AccountIsPlaying.into());
        }
        for MemberColumn { table, column, on_deletion, .. } in member_columns() {
            let statement = match on_deletion {
                OnDeletion::DeleteRows => format!("DELETE FROM {table} WHERE {column} = $1"),
                OnDeletion::Run(statement) => statement.to_owned(),
                OnDeletion::ByOutbox | OnDeletion::Keep(_) => continue,
            };
            sqlx::query(AssertSqlSafe(statement)).bind(user.0).execute(&mut *transaction).await?;
        }
        audit::keep_name_as_admin(&mut transaction, user).await?;
        self.accounts.anonymise(&mut transaction, user).await?;
        Ok(self.outbox.commit(transaction).await?)
    }
}
