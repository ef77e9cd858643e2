//! Members, and how they prove who they are.

mod checkers;
mod contact;
mod credentials;
mod details;
mod links;
mod login;
mod moderation;
mod principal;
mod privacy;
mod sessions;
mod settings;
mod sign_up;
mod tokens;

use std::sync::Arc;
use std::time::Duration;

use kempelen_game::{Timestamp, UserId};
use sqlx::{AnyExecutor, AnyPool, Row};
use tokio::sync::{broadcast, watch};

pub(crate) use self::checkers::{offers_checkers, require_checkers, set_offers_checkers, takes_checkers};
pub(crate) use self::contact::{ChatFilter, require_may_meet, require_may_say};
use self::credentials::{Name, Passwords};
pub(crate) use self::details::{checked as checked_detail, details_of, details_of_all};
pub(crate) use self::links::issue as issue_link;
use self::login::LoginLimits;
pub(crate) use self::principal::Credential;
pub use self::principal::{Member, Principal};
pub use self::privacy::Hidden;
use self::privacy::Juniors;
use self::sessions::AccessChanged;
pub use self::sessions::{Device, Peer, SESSION_LIFETIME};
pub use self::sign_up::Newcomer;
pub(crate) use self::sign_up::lock_names;
use crate::cluster::{Cluster, EventsMissed};
use crate::limits::{Network, Rate, RateLimit};
use crate::outbox::{Outbox, Runs, Topic};
use crate::platform::Platform;
use crate::store::{Columns, Dialect, Download, MemberColumn, OnDeletion, Store, Transaction};
use crate::tasks::Tasks;
use crate::{Error, Missing, Resource};

/// The member may have lost a session or a token, or their details have changed.
const ACCESS_CHANGED: Topic<UserId> = Topic::new("access changed");
/// The member has been suspended or deleted.
pub(crate) const MEMBER_BARRED: Topic<UserId> = Topic::new("member barred");
pub(crate) const MEMBER_DELETED: Topic<UserId> = Topic::new("member deleted");

/// They wait for an admin's approval.
pub(crate) const MEMBER_APPLIED: Topic<UserId> = Topic::new("member applied");
/// By another member.
pub(crate) const MEMBER_BLOCKED: Topic<UserId> = Topic::new("member blocked");

pub(crate) const MEMBER_COLUMNS: &[MemberColumn] = &[
    MemberColumn::new("member_groups", "user_id", OnDeletion::DeleteRows, Download::Key("account")),
    MemberColumn::new("blocks", "user_id", OnDeletion::DeleteRows, Download::Key("account")),
    MemberColumn::new("blocks", "blocked_user", OnDeletion::DeleteRows, Download::Withheld("it is another's choice")),
    MemberColumn::new("sessions", "user_id", OnDeletion::DeleteRows, Download::Key("account")),
    MemberColumn::new("api_tokens", "user_id", OnDeletion::DeleteRows, Download::Key("account")),
    MemberColumn::new("account_links", "user_id", OnDeletion::DeleteRows, Download::Withheld("it is a secret's hash")),
];

/// Listeners that fall this far behind look their session up again, so nothing is lost.
const ACCESS_CHANGE_BACKLOG: usize = 64;
const EXPIRY_INTERVAL: Duration = Duration::from_secs(600);

pub struct Accounts {
    store: Store,
    tasks: Tasks,
    cluster: Arc<Cluster>,
    outbox: Arc<Outbox>,
    passwords: Passwords,
    /// With room for a whole club behind one router.
    sign_ups: RateLimit<Network>,
    logins: LoginLimits,
    confirmations: RateLimit<UserId>,
    access_changes: broadcast::Sender<Option<UserId>>,
    /// As they were last read.
    juniors: watch::Sender<Arc<Juniors>>,
}

/// What anyone may know of an account, deleted or not.
pub(crate) struct Account {
    pub name: String,
    pub bot: bool,
    pub suspended: bool,
    pub created_at: Timestamp,
}

impl Accounts {
    pub(crate) fn new(Platform { store, tasks, cluster, outbox, .. }: &Platform) -> Arc<Accounts> {
        let accounts = Arc::new(Accounts {
            store: store.clone(),
            tasks: tasks.clone(),
            cluster: cluster.clone(),
            outbox: outbox.clone(),
            passwords: Passwords::new(),
            sign_ups: RateLimit::new(Resource::SignUps, Rate::one_in(30, 60)),
            logins: LoginLimits::new(),
            confirmations: RateLimit::new(Resource::PasswordConfirmations, Rate::one_in(30, 8)),
            access_changes: broadcast::Sender::new(ACCESS_CHANGE_BACKLOG),
            juniors: watch::Sender::default(),
        });
        outbox.subscribe(ACCESS_CHANGED, "recheck connections", Runs::InServer, &accounts, Accounts::announce_changes);
        cluster.on_event(&accounts, |accounts, AccessChanged(user)| _ = accounts.access_changes.send(Some(user)));
        cluster.on_event(&accounts, |accounts, EventsMissed| _ = accounts.access_changes.send(None));
        accounts
    }

    pub(crate) fn start(self: &Arc<Self>) {
        self.tasks.every(EXPIRY_INTERVAL, "delete expired sessions", self, Accounts::delete_expired);
        self.tasks.keep_running(self, async |accounts: Arc<Accounts>| {
            let mut changes = accounts.access_changes();
            while !matches!(changes.recv().await, Err(broadcast::error::RecvError::Closed)) {
                changes = changes.resubscribe();
                // If it fails, the next visitor's request reads them.
                accounts.read_juniors().await.ok();
            }
        });
    }

    /// Names members who may have lost a session, or been suspended or deleted. Without one, it may be anyone.
    pub(crate) fn access_changes(&self) -> broadcast::Receiver<Option<UserId>> {
        self.access_changes.subscribe()
    }

    /// Whoever has the name now.
    pub async fn user_named(&self, name: &str) -> Result<UserId, Error> {
        let key = Name::new(name).map_err(|_| Error::NotFound(Missing::Member))?.key();
        let id =
            sqlx::query_scalar("SELECT id FROM users WHERE name_key = $1").bind(key).fetch_optional(self.db()).await?;
        id.map(UserId).ok_or(Error::NotFound(Missing::Member))
    }

    pub(crate) async fn get(&self, user: UserId) -> Result<Account, Error> {
        let row = sqlx::query("SELECT name, bot, suspended, created_at FROM users WHERE id = $1").bind(user.0);
        let row = row.fetch_optional(self.db()).await?.ok_or(Error::NotFound(Missing::Member))?;
        Ok(Account {
            name: row.try_get("name")?,
            bot: row.flag("bot")?,
            suspended: row.flag("suspended")?,
            created_at: Timestamp(row.try_get("created_at")?),
        })
    }

    fn db(&self) -> &AnyPool {
        self.store.pool()
    }
}

/// Keeps other transactions that lock any of these members waiting until this one is over.
///
/// Whatever changes ratings, or checks a limit on what a member has, calls this once and before it writes anything of
/// theirs. The rows are locked in order of id, so two such transactions cannot deadlock.
pub(crate) async fn lock(transaction: &mut Transaction, users: impl IntoIterator<Item = UserId>) -> sqlx::Result<()> {
    let ids: Vec<i64> = users.into_iter().map(|user| user.0).collect();
    Dialect::of(transaction).lock_rows(transaction, "users", &ids).await
}

/// Fails if the account has been suspended or deleted.
pub(crate) async fn require_active(db: impl AnyExecutor<'_>, user: UserId) -> Result<(), Error> {
    let state = sqlx::query_as("SELECT suspended, deleted FROM users WHERE id = $1").bind(user.0);
    match state.fetch_optional(db).await? {
        None => Err(Error::NotFound(Missing::Member)),
        Some((0_i64, 0_i64)) => Ok(()),
        Some((_, 0)) => Err(Error::Suspended),
        Some(_) => Err(Error::Deleted),
    }
}

/// Locks the member, and fails if they have been deleted. So nothing of theirs is written after it has all been erased.
pub(crate) async fn lock_existing(transaction: &mut Transaction, user: UserId) -> Result<(), Error> {
    lock(transaction, [user]).await?;
    match require_active(&mut **transaction, user).await {
        Err(Error::Suspended) => Ok(()),
        outcome => outcome,
    }
}
