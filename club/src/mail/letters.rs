//! The words of each letter.

use kempelen_game::UserId;
use kempelen_game::club::Preferences;
use lettre::message::Mailbox;

use super::{INVITATION, Queued, REMINDER};
use crate::store::Store;
use crate::{Error, accounts, time};

pub struct Letter {
    pub to: Mailbox,
    pub subject: String,
    pub body: String,
}

/// None if there is no longer a reason to send it.
pub async fn write(store: &Store, queued: &Queued, club: &str, site: &str) -> Result<Option<Letter>, Error> {
    let account = sqlx::query_as(
        "SELECT name, real_name, email, password_hash, preferences FROM users WHERE id = $1 AND suspended + deleted = 0",
    );
    let account: Option<(String, String, String, String, String)> =
        account.bind(queued.user_id).fetch_optional(store.pool()).await?;
    let Some((name, real_name, email, password_hash, preferences)) = account else { return Ok(None) };
    let Ok(address) = email.parse() else { return Ok(None) };
    let has_joined = !password_hash.is_empty();
    let (subject, words) = match queued.kind.as_str() {
        REMINDER if !serde_json::from_str::<Preferences>(&preferences).unwrap_or_default().mail_reminders => {
            return Ok(None);
        }
        REMINDER => (
            format!("Your time is running out at {club}"),
            format!(
                "It is your turn in a slow game, and little time is left:\n\n{site}/{}\n\n\
                 You can turn these reminders off at {site}/settings",
                queued.subject
            ),
        ),
        INVITATION if has_joined => return Ok(None),
        _ => {
            let mut transaction = store.begin_write().await?;
            let link = accounts::issue_link(&mut transaction, UserId(queued.user_id)).await?;
            transaction.commit().await?;
            let days = (link.expires_at - time::wall()).to_duration().as_secs().div_ceil(86_400);
            let link = format!("{site}{}\n\nThe link works once, within {days} days.", link.path);
            match has_joined {
                true => (
                    format!("A new password for {club}"),
                    format!(
                        "This sets a new password for {name}:\n\n{link} If you did not ask for it, nothing has to be done."
                    ),
                ),
                false => (
                    format!("Your invitation to {club}"),
                    format!(
                        "{club} has a place for you on its chess site. Choose a name and a password here:\n\n{link}"
                    ),
                ),
            }
        }
    };
    let greeted = if real_name.is_empty() { &name } else { &real_name };
    Ok(Some(Letter { to: Mailbox::new(None, address), subject, body: format!("Hello {greeted},\n\n{words}\n") }))
}
