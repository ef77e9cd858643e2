//! Running the site. Every action here leaves an entry in the audit log.

pub mod audit;
mod reports;

use kempelen_game::GameResult;
use kempelen_game::club::AdminAction;
use kempelen_game::view::GameId;

use crate::accounts::{UserId, keep_an_admin, links, sessions, settings};
use crate::games::{Command, Directive};
use crate::store::{Transaction, variant_name};
use crate::{Club, Error, Member};

/// On whose say an admin's work is done.
#[derive(Clone, Copy)]
pub enum Authority<'a> {
    /// Whoever can run the program can already change its database.
    CommandLine,
    Member(&'a Member),
}

impl<'a> Authority<'a> {
    fn check(self) -> Result<Option<&'a Member>, Error> {
        match self {
            Authority::CommandLine => Ok(None),
            Authority::Member(member) => member.require_admin().map(|()| Some(member)),
        }
    }
}

/// What an action did, in the audit log's words, and the secret that it made, if any.
type Deed = (String, Option<String>);

impl Club {
    /// Returns the link's path or the token, if the action made one. It cannot be seen again.
    pub async fn administer(&self, authority: Authority<'_>, action: AdminAction) -> Result<Option<String>, Error> {
        let admin = authority.check()?;
        let subject = match &action {
            AdminAction::SetAdmin { name, .. }
            | AdminAction::Suspend { name, .. }
            | AdminAction::Mute { name, .. }
            | AdminAction::ResetPassword { name }
            | AdminAction::Delete { name } => Some(self.user_named(name).await?),
            _ => None,
        };
        // These have owners of their own, which do their own storing.
        let elsewhere = self.act_through_owner(&action).await?;
        let mut transaction = self.0.store.begin_write().await?;
        let (words, secret) = match elsewhere {
            Some(deed) => deed,
            None => act_in_database(&mut transaction, &action, subject).await?,
        };
        audit::record_about(&mut *transaction, admin, &words, subject).await?;
        transaction.commit().await?;

        // Only a server keeps boards, and only a server has members giving orders.
        if admin.is_some() && matches!(action, AdminAction::AddBoard { .. } | AdminAction::RevokeBoard { .. }) {
            self.refresh_boards().await?;
        }
        subject.into_iter().for_each(|user| self.recheck_access(user));
        if let (AdminAction::Delete { name }, Some(user)) = (&action, subject) {
            self.forget_chat(name);
            self.delete_collections_of(user).await?;
        }
        Ok(secret)
    }

    async fn act_through_owner(&self, action: &AdminAction) -> Result<Option<Deed>, Error> {
        Ok(Some(match action {
            &AdminAction::AbortGame { id } => {
                self.strike_out(id, Directive::CallOff, "That game has ended meanwhile, and keeps its result.").await?;
                (format!("aborted the game {id}"), None)
            }
            &AdminAction::VoidGame { id } => {
                self.strike_out(id, Directive::Void, "That game is still being played.").await?;
                (format!("voided the game {id}"), None)
            }
            AdminAction::AddBoard { name } => {
                (format!("registered the board {name}"), Some(self.add_board(name).await?))
            }
            AdminAction::RevokeBoard { name } => {
                self.revoke_board(name).await?;
                (format!("revoked the board {name}"), None)
            }
            &AdminAction::RemoveChatLine { id } => {
                (format!("removed a chat line from the game {}", self.remove_chat_line(id).await?), None)
            }
            _ => return Ok(None),
        }))
    }

    /// Each directive does nothing to a game in the other's state, and the admin then gets the `refusal`.
    async fn strike_out(&self, id: GameId, directive: Directive, refusal: &str) -> Result<(), Error> {
        self.live_game(id).await?.send(Command::Direct(directive)).await?;
        let ending = self.stored_game(id).await?.view().status.ending;
        let is_void = ending.is_some_and(|ending| ending.result == GameResult::Void);
        if is_void { Ok(()) } else { Err(Error::invalid(refusal)) }
    }
}

async fn act_in_database(
    transaction: &mut Transaction,
    action: &AdminAction,
    subject: Option<UserId>,
) -> Result<Deed, Error> {
    let (statement, flag, words) = match (action, subject) {
        (&AdminAction::SetAdmin { admin, .. }, Some(user)) => {
            if !admin {
                keep_an_admin(transaction, user).await?;
            }
            ("UPDATE users SET admin = $1 WHERE id = $2", admin, ["took the admin role from", "gave the admin role to"])
        }
        (&AdminAction::Suspend { suspended, .. }, Some(user)) => {
            if suspended {
                keep_an_admin(transaction, user).await?;
                sessions::end_all(transaction, user).await?;
                sqlx::query("DELETE FROM challenges WHERE from_user = $1 OR to_user = $1")
                    .bind(user.0)
                    .execute(&mut **transaction)
                    .await?;
            }
            ("UPDATE users SET suspended = $1 WHERE id = $2", suspended, ["reinstated", "suspended"])
        }
        (&AdminAction::Mute { muted, .. }, _) => {
            ("UPDATE users SET muted = $1 WHERE id = $2", muted, ["unmuted", "muted"])
        }
        (AdminAction::Delete { .. }, Some(user)) => {
            settings::erase(transaction, user).await?;
            return Ok(("deleted an account, now".to_owned(), None));
        }
        (AdminAction::SetRegistration { registration }, _) => {
            let name = variant_name(registration).unwrap_or_default();
            sqlx::query("UPDATE site SET registration = $1").bind(&name).execute(&mut **transaction).await?;
            return Ok((format!("set registration to {name}"), None));
        }
        (AdminAction::ResetPassword { .. } | AdminAction::Invite, _) => {
            let words = if subject.is_some() { "made a password reset link for" } else { "made an invitation" };
            return Ok((words.to_owned(), Some(links::issue(transaction, subject).await?)));
        }
        _ => return Err(Error::NotFound("member")),
    };
    sqlx::query(statement).bind(i64::from(flag)).bind(subject.map(|user| user.0)).execute(&mut **transaction).await?;
    Ok((words[usize::from(flag)].to_owned(), None))
}
