//! What has happened for a member while they were away: kept in an inbox, and pushed to the browsers that ask for it.

mod push;
mod push_client;

use std::sync::Arc;
use std::time::Duration;

use kempelen_game::club::{InboxRequest, InboxView, Notification, NotificationKind};
use kempelen_game::{Millis, Timestamp, UserId};
use serde_json::{Value, json};
use sqlx::any::AnyRow;
use sqlx::{AnyPool, Row};

use self::push_client::PushClient;
pub use self::push_client::PushSettings;
use crate::accounts::MEMBER_APPLIED;
use crate::identity::Identity;
use crate::notices::Notices;
use crate::outbox::{Outbox, Runs, Topic};
use crate::platform::Platform;
use crate::store::{
    Columns, Download, MemberColumn, OnDeletion, Store, Transaction, damaged, rows_as_json, variant_name,
};
use crate::tasks::Tasks;
use crate::{Error, Member, time};

const INBOX_CHANGED: Topic<UserId> = Topic::new("inbox changed");

pub(crate) const MEMBER_COLUMNS: &[MemberColumn] = &[
    MemberColumn::new("notifications", "user_id", OnDeletion::DeleteRows, Download::Key("inbox")),
    MemberColumn::new("push_subscriptions", "user_id", OnDeletion::DeleteRows, Download::Key("inbox")),
];

const KEPT_FOR: Millis = Millis::days(30);
const EXPIRY_INTERVAL: Duration = Duration::from_secs(3_600);
const LISTED: i64 = 100;

pub struct Inbox {
    store: Store,
    tasks: Tasks,
    outbox: Arc<Outbox>,
    identity: Arc<Identity>,
    notices: Arc<Notices>,
    client: PushClient,
}

/// What a member is to be told.
pub(crate) struct News {
    pub kind: NotificationKind,
    pub subject: String,
    /// Such as the ply or the round. It replaces what was told of an earlier one, and the same one is told once.
    pub occasion: i64,
}

impl News {
    pub fn new(kind: NotificationKind, subject: impl ToString, occasion: i64) -> News {
        News { kind, subject: subject.to_string(), occasion }
    }

    /// Says whether it was new to them. Bots have their own stream of events.
    pub async fn tell(&self, outbox: &Outbox, transaction: &mut Transaction, user: UserId) -> sqlx::Result<bool> {
        let add = sqlx::query(
            "INSERT INTO notifications (user_id, kind, subject, occasion, created_at)
             SELECT id, $2, $3, $4, $5 FROM users WHERE id = $1 AND deleted + bot = 0
             ON CONFLICT (user_id, kind, subject) DO UPDATE SET occasion = $4, created_at = $5, is_read = 0, is_pushed = 0
             WHERE notifications.occasion <> $4",
        );
        let add =
            add.bind(user.0).bind(variant_name(self.kind)).bind(&self.subject).bind(self.occasion).bind(time::wall().0);
        let is_new = add.execute(&mut **transaction).await?.rows_affected() > 0;
        if is_new {
            outbox.publish(transaction, INBOX_CHANGED, user).await?;
        }
        Ok(is_new)
    }

    pub async fn tell_admins(&self, outbox: &Outbox, transaction: &mut Transaction) -> sqlx::Result<()> {
        let admins = sqlx::query_scalar("SELECT id FROM users WHERE admin = 1 AND suspended = 0 ORDER BY id");
        for admin in admins.fetch_all(&mut **transaction).await? {
            self.tell(outbox, transaction, UserId(admin)).await?;
        }
        Ok(())
    }

    /// Takes back what the member was told of this subject, on whatever occasion.
    pub async fn withdraw(&self, outbox: &Outbox, transaction: &mut Transaction, user: UserId) -> sqlx::Result<()> {
        let remove = sqlx::query("DELETE FROM notifications WHERE user_id = $1 AND kind = $2 AND subject = $3");
        let removed =
            remove.bind(user.0).bind(variant_name(self.kind)).bind(&self.subject).execute(&mut **transaction).await?;
        if removed.rows_affected() > 0 { outbox.publish(transaction, INBOX_CHANGED, user).await } else { Ok(()) }
    }
}

impl Inbox {
    pub(crate) fn new(platform: &Platform, identity: &Arc<Identity>, notices: &Arc<Notices>) -> Arc<Inbox> {
        let Platform { store, tasks, outbox, .. } = platform;
        let inbox = Arc::new(Inbox {
            store: store.clone(),
            tasks: tasks.clone(),
            outbox: outbox.clone(),
            identity: identity.clone(),
            notices: notices.clone(),
            client: PushClient::default(),
        });
        outbox.subscribe(INBOX_CHANGED, "show inbox", Runs::InServer, &inbox, |inbox, users| async move {
            inbox.notices.nudge(users);
            Ok(())
        });
        outbox.subscribe(INBOX_CHANGED, "push notifications", Runs::InServer, &inbox, Inbox::push);
        outbox.subscribe(MEMBER_APPLIED, "tell of applicant", Runs::Anywhere, &inbox, Inbox::tell_of_applicants);
        inbox
    }

    pub(crate) fn start(self: &Arc<Self>) {
        self.tasks.every(EXPIRY_INTERVAL, "delete old notifications", self, Inbox::delete_expired);
    }

    pub async fn view(&self, member: &Member) -> Result<InboxView, Error> {
        let notifications = self.current(member.id).await?.into_iter().map(|(notification, _)| notification).collect();
        Ok(InboxView { notifications, push_key: self.push_key().await?, is_push_on: self.is_push_on(member).await? })
    }

    pub async fn unread(&self, member: &Member) -> Result<usize, Error> {
        Ok(self.current(member.id).await?.iter().filter(|(notification, _)| !notification.is_read).count())
    }

    pub async fn ask(&self, member: &Member, request: InboxRequest) -> Result<(), Error> {
        match request {
            InboxRequest::MarkRead { up_to } => {
                let mark = sqlx::query("UPDATE notifications SET is_read = 1 WHERE user_id = $1 AND created_at <= $2");
                mark.bind(member.id.0).bind(up_to.0).execute(&mut *self.store.writer().await?).await?;
                self.notices.nudge(vec![member.id]);
                Ok(())
            }
            InboxRequest::StartPush { endpoint, public_key, auth } => {
                self.start_push(member, &endpoint, &public_key, &auth).await
            }
            InboxRequest::StopPush => self.stop_push(member).await,
        }
    }

    /// For their download.
    pub(crate) async fn data_of(&self, user: UserId) -> sqlx::Result<Value> {
        let notifications = "SELECT kind, subject, is_read, created_at FROM notifications WHERE user_id = $1";
        Ok(json!({
            "notifications": rows_as_json(self.db(), notifications, user).await?,
            "push": rows_as_json(self.db(), "SELECT endpoint FROM push_subscriptions WHERE user_id = $1", user).await?,
        }))
    }

    /// Newest first, with whether each has been pushed. What is no longer so is left out, such as an answered challenge.
    async fn current(&self, user: UserId) -> sqlx::Result<Vec<(Notification, bool)>> {
        let rows = sqlx::query(
            "SELECT * FROM (SELECT told.*, CASE told.kind
                WHEN 'challenge' THEN
                    (SELECT name FROM challenges JOIN users ON users.id = from_user WHERE challenges.id = told.subject)
                WHEN 'board_free' THEN
                    (SELECT name FROM board_queue JOIN boards ON boards.id = board_id WHERE board_queue.id = told.occasion)
                WHEN 'paired' THEN (SELECT name FROM tournaments WHERE id = CAST(told.subject AS BIGINT))
                WHEN 'report' THEN (SELECT reason FROM reports WHERE id = CAST(told.subject AS BIGINT) AND closed_at IS NULL)
                WHEN 'applicant' THEN (SELECT name FROM users WHERE id = CAST(told.subject AS BIGINT) AND waiting = 1)
                ELSE (SELECT name FROM games JOIN users ON users.id = white_user + black_user - $1 WHERE games.id = told.subject)
             END AS about FROM notifications told WHERE user_id = $1) described
             WHERE about IS NOT NULL ORDER BY created_at DESC, id DESC LIMIT $2",
        );
        let read = |row: &AnyRow| {
            let notification = Notification {
                id: row.try_get("id")?,
                kind: row.variant("kind")?.ok_or_else(|| damaged("a notification has no kind"))?,
                subject: row.try_get("subject")?,
                about: row.try_get("about")?,
                at: Timestamp(row.try_get("created_at")?),
                is_read: row.flag("is_read")?,
            };
            Ok((notification, row.flag("is_pushed")?))
        };
        rows.bind(user.0).bind(LISTED).fetch_all(self.db()).await?.iter().map(read).collect()
    }

    async fn tell_of_applicants(self: Arc<Self>, users: Vec<UserId>) -> Result<(), Error> {
        let mut transaction = self.store.begin_write().await?;
        for user in users {
            News::new(NotificationKind::Applicant, user, 0).tell_admins(&self.outbox, &mut transaction).await?;
        }
        Ok(self.outbox.commit(transaction).await?)
    }

    async fn delete_expired(self: Arc<Self>) -> Result<(), Error> {
        let mut transaction = self.store.begin_write().await?;
        let old = sqlx::query("DELETE FROM notifications WHERE created_at < $1").bind(time::wall().0 - KEPT_FOR.0);
        old.execute(&mut *transaction).await?;
        let orphans =
            sqlx::query("DELETE FROM push_subscriptions WHERE session_hash NOT IN (SELECT token_hash FROM sessions)");
        orphans.execute(&mut *transaction).await?;
        Ok(transaction.commit().await?)
    }

    fn db(&self) -> &AnyPool {
        self.store.pool()
    }
}
