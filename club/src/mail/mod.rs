//! Invitations, reset links and reminders by mail. A site with no mail server drops them.

mod letters;

use std::sync::{Arc, OnceLock};
use std::time::Duration;

use kempelen_game::club::Duty;
use kempelen_game::{GameId, Millis, UserId};
use lettre::message::Mailbox;
use lettre::message::header::ContentType;
use lettre::{AsyncSmtpTransport, AsyncTransport, Message, Tokio1Executor};

use self::letters::Letter;
use crate::health::Health;
use crate::identity::Identity;
use crate::limits::{Rate, RateLimit, Source};
use crate::platform::Platform;
use crate::store::{Download, MemberColumn, OnDeletion, Store, Transaction, from_row};
use crate::tasks::Tasks;
use crate::{ClubRule, Error, Resource, time};

pub(crate) const MEMBER_COLUMNS: &[MemberColumn] =
    &[MemberColumn::new("mail_queue", "user_id", OnDeletion::DeleteRows, Download::Withheld("it is about to be sent"))];

const POLL_INTERVAL: Duration = Duration::from_secs(2);
const SMTP_TIMEOUT: Duration = Duration::from_secs(30);
/// Longer than an attempt can take, so it also keeps two servers from sending one letter.
const RETRY_AFTER: Millis = Millis::minutes(10);
const GIVE_UP_AFTER: Millis = Millis::days(2);
const INVITATION: &str = "invitation";
const RESET: &str = "reset";
const REMINDER: &str = "reminder";

/// The mail server, and what its letters say of the site.
pub struct Smtp {
    transport: AsyncSmtpTransport<Tokio1Executor>,
    from: Mailbox,
    site: String,
}

#[derive(Debug, thiserror::Error)]
pub enum SmtpError {
    #[error("the SMTP address should look like smtps://user:password@mail.example.org ({0})")]
    Url(lettre::transport::smtp::Error),
    #[error("the sender should look like chess@example.org ({0})")]
    Sender(lettre::address::AddressError),
}

impl Smtp {
    /// `site` is what links begin with. It is never taken from a request, whose sender could name any host.
    pub fn new(url: &str, from: &str, site: &str) -> Result<Smtp, SmtpError> {
        let transport = AsyncSmtpTransport::<Tokio1Executor>::from_url(url).map_err(SmtpError::Url)?;
        let from = from.parse().map_err(SmtpError::Sender)?;
        Ok(Smtp { transport: transport.timeout(Some(SMTP_TIMEOUT)).build(), from, site: site.to_owned() })
    }
}

pub struct Mail {
    store: Store,
    tasks: Tasks,
    identity: Arc<Identity>,
    health: Arc<Health>,
    smtp: OnceLock<Smtp>,
    requests: RateLimit<Source>,
    /// So that nobody can fill another's mailbox.
    resets: RateLimit<UserId>,
}

struct Queued {
    id: i64,
    user_id: i64,
    kind: String,
    subject: String,
    created_at: i64,
}

from_row!(Queued { id, user_id, kind, subject, created_at });

pub(crate) async fn queue_invitation(transaction: &mut Transaction, user: UserId) -> sqlx::Result<()> {
    queue(transaction, user, INVITATION, "").await
}

pub(crate) async fn queue_reminder(transaction: &mut Transaction, user: UserId, game: GameId) -> sqlx::Result<()> {
    queue(transaction, user, REMINDER, game.as_str()).await
}

/// Nothing is queued for a member who has no address, or twice.
async fn queue(transaction: &mut Transaction, user: UserId, kind: &str, subject: &str) -> sqlx::Result<()> {
    let add = sqlx::query(
        "INSERT INTO mail_queue (user_id, kind, subject, created_at) SELECT id, $2, $3, $4 FROM users
         WHERE id = $1 AND email <> '' AND NOT EXISTS (SELECT 1 FROM mail_queue WHERE user_id = $1 AND kind = $2 AND subject = $3)",
    );
    add.bind(user.0).bind(kind).bind(subject).bind(time::wall().0).execute(&mut **transaction).await.map(drop)
}

impl Mail {
    pub(crate) fn new(platform: &Platform, identity: &Arc<Identity>, health: &Arc<Health>) -> Arc<Mail> {
        Arc::new(Mail {
            store: platform.store.clone(),
            tasks: platform.tasks.clone(),
            identity: identity.clone(),
            health: health.clone(),
            smtp: OnceLock::new(),
            requests: RateLimit::new(Resource::ResetRequests, Rate::one_in(60, 10)),
            resets: RateLimit::new(Resource::ResetRequests, Rate::one_in(1_200, 3)),
        })
    }

    /// A server does this once, with or without a mail server.
    pub async fn start(self: &Arc<Self>, smtp: Option<Smtp>) -> Result<(), Error> {
        match smtp {
            Some(smtp) => _ = self.smtp.set(smtp),
            None => self.health.forget(Duty::Mail).await?,
        }
        self.tasks.every(POLL_INTERVAL, "send mail", self, Mail::send_due);
        Ok(())
    }

    pub fn is_on(&self) -> bool {
        self.smtp.get().is_some()
    }

    /// Mails a link to each account of this name or address. The answer does not tell whether there is one.
    pub async fn request_reset(&self, source: Source, name_or_email: &str) -> Result<(), Error> {
        if !self.is_on() {
            return Err(ClubRule::NoMail.into());
        }
        self.requests.spend(&source)?;
        let users = sqlx::query_scalar(
            "SELECT id FROM users WHERE (name_key = $1 OR lower(email) = $1) AND email <> '' LIMIT 10",
        );
        let users: Vec<i64> =
            users.bind(name_or_email.trim().replace('\0', "").to_lowercase()).fetch_all(self.store.pool()).await?;
        let mut transaction = self.store.begin_write().await?;
        for user in users.into_iter().map(UserId).filter(|user| self.resets.spend(user).is_ok()) {
            queue(&mut transaction, user, RESET, "").await?;
        }
        Ok(transaction.commit().await?)
    }

    async fn send_due(self: Arc<Self>) -> Result<(), Error> {
        loop {
            let due = sqlx::query_as("SELECT * FROM mail_queue WHERE retry_at <= $1 ORDER BY id LIMIT 1")
                .bind(time::wall().0);
            let Some::<Queued>(queued) = due.fetch_optional(self.store.pool()).await? else { return Ok(()) };
            let claim = sqlx::query("UPDATE mail_queue SET retry_at = $1 WHERE id = $2 AND retry_at <= $3");
            let claim = claim.bind((time::wall() + RETRY_AFTER).0).bind(queued.id).bind(time::wall().0);
            if claim.execute(&mut *self.store.writer().await?).await?.rows_affected() == 0 {
                continue;
            }
            let is_done = match self.smtp.get().filter(|_| time::wall().0 - queued.created_at < GIVE_UP_AFTER.0) {
                Some(smtp) => self.send(smtp, &queued).await?,
                None => true,
            };
            if is_done {
                let remove = sqlx::query("DELETE FROM mail_queue WHERE id = $1").bind(queued.id);
                remove.execute(&mut *self.store.writer().await?).await?;
            }
        }
    }

    /// False if it is worth trying again.
    async fn send(&self, smtp: &Smtp, queued: &Queued) -> Result<bool, Error> {
        let club = self.identity.profile().await?;
        let Some(Letter { to, subject, body }) =
            letters::write(&self.store, queued, club.shown_name(), &smtp.site).await?
        else {
            return Ok(true);
        };
        let from = Mailbox::new(smtp.from.name.clone().or(Some(club.shown_name().to_owned())), smtp.from.email.clone());
        let message = Message::builder().from(from).to(to).subject(subject).message_id(None);
        let Ok(message) = message.header(ContentType::TEXT_PLAIN).body(body) else { return Ok(true) };
        let sent = smtp.transport.send(message).await;
        // The codes from 550 on refuse this recipient. Others, such as a wrong password, are for the admin to mend.
        let is_done = sent.as_ref().err().is_none_or(|error| error.status().is_some_and(|code| u16::from(code) >= 550));
        self.health.note(Duty::Mail, sent.map(drop).map_err(|error| error.to_string())).await;
        Ok(is_done)
    }
}
