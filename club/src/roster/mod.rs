//! The list of members: bringing it in from a spreadsheet, inviting them, and taking it out again.

mod columns;
mod matching;
mod sheet;

use std::sync::Arc;

use kempelen_game::UserId;
use kempelen_game::club::{Detail, Invitation, MemberDetails, RosterImport, RosterOutcome, RosterRow};
use sqlx::AnyConnection;

use self::matching::Account;
use self::sheet::Row;
use crate::accounts::{self, Accounts};
use crate::outbox::Outbox;
use crate::platform::Platform;
use crate::pools::{Class, Pool, Priority};
use crate::store::{Store, Transaction};
use crate::text::name_key;
use crate::{Error, Principal, Resource, audit, mail, time};

const READING: Class = Class { work: Resource::Imports, at_once: 1, waiting: 4, waiting_each: 4 };

pub struct Roster {
    store: Store,
    outbox: Arc<Outbox>,
    accounts: Arc<Accounts>,
    readers: Pool,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Mode {
    /// It changes nothing.
    Preview,
    Import,
    /// And mail the new members their invitations.
    ImportAndMail,
}

impl Roster {
    pub(crate) fn new(platform: &Platform, accounts: &Arc<Accounts>) -> Arc<Roster> {
        Arc::new(Roster {
            store: platform.store.clone(),
            outbox: platform.outbox.clone(),
            accounts: accounts.clone(),
            readers: Pool::new(Priority::Awaited, READING),
        })
    }

    /// Invites the new members, and adds to what is known of the others. It takes nothing away from anyone.
    pub async fn import(&self, principal: &Principal, file: Vec<u8>, mode: Mode) -> Result<RosterImport, Error> {
        principal.require_admin()?;
        let today =
            jiff::Timestamp::from_millisecond(time::wall().0).unwrap_or_default().to_zoned(jiff::tz::TimeZone::UTC);
        let read = move |_: &mut ()| sheet::read(&file, today.year().into());
        let sheet::Sheet { mut rows, ignored_columns } = self.readers.run(principal.source(), read).await??;
        for row in rows.iter_mut().filter(|row| row.problem.is_none()) {
            row.problem = tidy(&mut row.details).err().map(|error| error.to_string());
        }

        // A preview does all of it too, and is rolled back, so that the two cannot differ.
        let mut transaction = self.store.begin_write().await?;
        accounts::lock_names(&mut transaction).await?;
        let known = all_accounts(&mut transaction).await?;
        let matches = matching::match_rows(&rows, &known);
        accounts::lock(&mut transaction, known.iter().filter(|it| it.details.approved).map(|it| it.id)).await?;
        let (mut import, mut wards) = (RosterImport { ignored_columns, ..RosterImport::default() }, Vec::new());
        for (row, account) in rows.into_iter().zip(matches) {
            let entered = match account {
                Ok(account) => self.enter(&mut transaction, &row, account).await,
                Err(problem) => Ok((None, RosterOutcome::LeftOut(problem))),
            };
            let (user, outcome) = match entered {
                Err(Error::Invalid(rule)) => (None, RosterOutcome::LeftOut(rule.to_string())),
                entered => entered?,
            };
            if let Some(user) = user.filter(|_| outcome == RosterOutcome::New && mode != Mode::Preview) {
                let invitation = invite(&mut transaction, user, mode == Mode::ImportAndMail).await?;
                let real_name = if invitation.real_name.is_empty() { row.username } else { invitation.real_name };
                import.invitations.push(Invitation { real_name, ..invitation });
            }
            wards.extend(user.filter(|_| !row.details.guardian.is_empty()).map(|user| (import.rows.len(), user)));
            import.rows.push(RosterRow { line: row.line, details: row.details, outcome });
        }
        if !wards.is_empty() {
            let known = all_accounts(&mut transaction).await?;
            for (place, ward) in wards {
                self.link_guardian(&mut transaction, &known, ward, &mut import.rows[place]).await?;
            }
        }
        let changed =
            import.rows.iter().filter(|row| matches!(row.outcome, RosterOutcome::New | RosterOutcome::Updated)).count();
        if mode != Mode::Preview && changed > 0 {
            let deed = format!("imported a roster, which added or changed {changed} of the members");
            audit::record(&mut *transaction, principal.user(), &deed).await?;
            self.outbox.commit(transaction).await?;
        }
        Ok(import)
    }

    /// New links for all who have been invited and have not joined. Their earlier ones go on working.
    pub async fn invite_again(&self, principal: &Principal, by_mail: bool) -> Result<Vec<Invitation>, Error> {
        principal.require_admin()?;
        let (mut transaction, mut invitations) = (self.store.begin_write().await?, Vec::new());
        let invited = sqlx::query_as(
            "SELECT id, name FROM users WHERE password_hash = '' AND deleted + suspended = 0 ORDER BY id",
        );
        let invited: Vec<(i64, String)> = invited.fetch_all(&mut *transaction).await?;
        for (user, name) in invited {
            let invitation = invite(&mut transaction, UserId(user), by_mail).await?;
            invitations.push(if invitation.real_name.is_empty() {
                Invitation { real_name: name, ..invitation }
            } else {
                invitation
            });
        }
        audit::record(&mut *transaction, principal.user(), "made new invitations for those who have not joined")
            .await?;
        transaction.commit().await?;
        Ok(invitations)
    }

    /// With its headings, as an import reads it back.
    pub async fn export(&self, principal: &Principal) -> Result<Vec<Vec<String>>, Error> {
        principal.require_admin()?;
        let headings =
            ["Name", "Username", "Email", "Starting rating", "Groups", "Junior", "Guardian"].map(str::to_owned);
        let row = |Account { name, details, .. }| {
            let MemberDetails { real_name, email, starting_rating, groups, junior, guardian, .. } = details;
            let rating = starting_rating.map(|rating| rating.to_string()).unwrap_or_default();
            vec![
                real_name,
                name,
                email,
                rating,
                groups.join(", "),
                if junior { "yes" } else { "no" }.to_owned(),
                guardian,
            ]
        };
        let accounts = all_accounts(&mut *self.store.pool().acquire().await?).await?;
        Ok([headings.into()].into_iter().chain(accounts.into_iter().map(row)).collect())
    }

    /// A refusal leaves the row's member as they were.
    async fn enter(
        &self,
        transaction: &mut Transaction,
        row: &Row,
        account: Option<&Account>,
    ) -> Result<(Option<UserId>, RosterOutcome), Error> {
        let (user, known) = match account {
            Some(account) => (account.id, account.details.clone()),
            None => {
                let name = Some(row.username.as_str()).filter(|name| !name.is_empty());
                (self.accounts.add_invitee(transaction, name, &row.details).await?, MemberDetails::default())
            }
        };
        let mut changes = merged(known.clone(), &row.details).changes_since(&known);
        // It is the only one that can be refused by now.
        changes.sort_by_key(|detail| !matches!(detail, Detail::Junior(_)));
        changes.iter().cloned().try_for_each(|detail| accounts::checked_detail(detail).map(drop))?;
        let outcome = match (account, changes.is_empty()) {
            (None, _) => RosterOutcome::New,
            (Some(_), false) => RosterOutcome::Updated,
            (Some(_), true) => RosterOutcome::Unchanged,
        };
        self.accounts.set_details(transaction, user, changes).await?;
        Ok((Some(user), outcome))
    }

    /// By their username or real name. Afterwards the row names the account, or nobody if no one adult is meant.
    async fn link_guardian(
        &self,
        transaction: &mut Transaction,
        known: &[Account],
        ward: UserId,
        row: &mut RosterRow,
    ) -> Result<(), Error> {
        let typed = std::mem::take(&mut row.details.guardian);
        let key = name_key(&typed);
        let is_meant = |it: &&Account| it.name.eq_ignore_ascii_case(&typed) || name_key(&it.details.real_name) == key;
        let adults: Vec<&Account> =
            known.iter().filter(|it| it.details.approved && !it.details.junior).filter(is_meant).collect();
        row.details.guardian = accounts::details_of(transaction, ward).await?.guardian;
        if let ([guardian], "") = (&adults[..], row.details.guardian.as_str()) {
            self.accounts.set_details(transaction, ward, vec![Detail::Guardian(guardian.name.clone())]).await?;
            row.details.guardian.clone_from(&guardian.name);
            if row.outcome == RosterOutcome::Unchanged {
                row.outcome = RosterOutcome::Updated;
            }
        }
        Ok(())
    }
}

async fn invite(transaction: &mut Transaction, user: UserId, by_mail: bool) -> Result<Invitation, Error> {
    if by_mail {
        mail::queue_invitation(transaction, user).await?;
    }
    accounts::issue_link(transaction, user).await
}

/// Bots are no members of the club.
async fn all_accounts(db: &mut AnyConnection) -> sqlx::Result<Vec<Account>> {
    let names = sqlx::query_as("SELECT id, name FROM users WHERE deleted + bot = 0 ORDER BY id");
    let names: Vec<(i64, String)> = names.fetch_all(&mut *db).await?;
    let mut details =
        accounts::details_of_all(db, &names.iter().map(|&(id, _)| UserId(id)).collect::<Vec<_>>()).await?;
    let account =
        |(id, name)| Account { id: UserId(id), name, details: details.remove(&UserId(id)).unwrap_or_default() };
    Ok(names.into_iter().map(account).collect())
}

/// Puts them as they would be stored, or says why they cannot be.
fn tidy(details: &mut MemberDetails) -> Result<(), Error> {
    for detail in details.changes_since(&MemberDetails::default()) {
        match accounts::checked_detail(detail)? {
            Detail::RealName(name) => details.real_name = name,
            Detail::Email(email) => details.email = email,
            Detail::Groups(groups) => details.groups = groups,
            _ => {}
        }
    }
    Ok(())
}

/// A member's own name and address are newer than a roster's, so those are only filled in.
fn merged(mut known: MemberDetails, row: &MemberDetails) -> MemberDetails {
    for (own, given) in [(&mut known.real_name, &row.real_name), (&mut known.email, &row.email)] {
        if own.is_empty() {
            own.clone_from(given);
        }
    }
    for group in &row.groups {
        if !known.groups.iter().any(|own| own.to_lowercase() == group.to_lowercase()) {
            known.groups.push(group.clone());
        }
    }
    known.starting_rating = row.starting_rating.or(known.starting_rating);
    known.junior |= row.junior;
    known
}
