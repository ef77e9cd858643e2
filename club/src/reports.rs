//! Members' and visitors' reports to the admins, each with the chat as it was then.

use std::sync::Arc;
use std::time::Duration;

use kempelen_game::club::{NewReport, NotificationKind, Page, QuotedLine, Report, ReportReason};
use kempelen_game::{Millis, Timestamp, UserId};
use serde_json::Value;
use sqlx::{AnyPool, Row};

use crate::accounts::{self, Accounts};
use crate::games::Games;
use crate::inbox::News;
use crate::limits::{Rate, RateLimit, Source};
use crate::outbox::Outbox;
use crate::paging::Paging;
use crate::platform::Platform;
use crate::store::{Columns, Download, MemberColumn, OnDeletion, Store, Transaction, rows_as_json, variant_name};
use crate::tasks::Tasks;
use crate::{ClubRule, Error, Missing, Principal, Resource, text, time};

const EVIDENCE: OnDeletion =
    OnDeletion::Keep("deleting an account must not end a report; it goes 90 days after it is closed");
const CONFIDENTIAL: Download = Download::Withheld("it would tell who has reported them");
const FORGET_REPORTER: OnDeletion = OnDeletion::Run("UPDATE reports SET reporter_id = NULL WHERE reporter_id = $1");

pub(crate) const MEMBER_COLUMNS: &[MemberColumn] = &[
    MemberColumn::new("reports", "reporter_id", FORGET_REPORTER, Download::Key("reports")),
    MemberColumn::new("reports", "subject_id", EVIDENCE, CONFIDENTIAL),
    MemberColumn::new("report_lines", "user_id", EVIDENCE, CONFIDENTIAL),
];

const MAX_NOTE_CHARS: usize = 2_000;
const QUOTED_LINES: i64 = 100;
/// Visitors can fill the queue no further. Members can always report.
const MAX_OPEN_FROM_VISITORS: i64 = 100;
const KEPT_AFTER_CLOSING: Millis = Millis::days(90);
const EXPIRY_INTERVAL: Duration = Duration::from_secs(3_600);

pub struct Reports {
    store: Store,
    tasks: Tasks,
    outbox: Arc<Outbox>,
    accounts: Arc<Accounts>,
    games: Arc<Games>,
    rate: RateLimit<Source>,
}

impl Reports {
    pub(crate) fn new(platform: &Platform, accounts: &Arc<Accounts>, games: &Arc<Games>) -> Arc<Reports> {
        Arc::new(Reports {
            store: platform.store.clone(),
            tasks: platform.tasks.clone(),
            outbox: platform.outbox.clone(),
            accounts: accounts.clone(),
            games: games.clone(),
            rate: RateLimit::new(Resource::Reports, Rate::one_in(600, 10)),
        })
    }

    pub(crate) fn start(self: &Arc<Self>) {
        self.tasks.every(EXPIRY_INTERVAL, "delete old reports", self, Reports::delete_expired);
    }

    /// A player who names only their game reports their opponent. The same report twice is one.
    pub async fn file(
        &self,
        principal: &Principal,
        NewReport { member, game, reason, note }: NewReport,
    ) -> Result<(), Error> {
        let (reporter, note) = (principal.user(), text::paragraphs(&note, MAX_NOTE_CHARS)?);
        let mut subject = match member {
            Some(name) => Some(self.accounts.visible_user(&name, principal.member()).await?),
            None => None,
        };
        if let Some(game) = game {
            let players = self.games.stored(game).await?.users();
            let own_side = players.find(|&player| player.is_some() && player == reporter);
            subject = subject.or(own_side.and_then(|side| players[!side]));
        } else if subject.is_none() {
            return Err(Error::NotFound(Missing::Member));
        }
        if subject.is_some() && subject == reporter {
            return Err(ClubRule::Oneself.into());
        }
        self.rate.spend(&principal.source())?;

        let mut transaction = self.store.begin_write().await?;
        match reporter {
            Some(reporter) => accounts::lock_existing(&mut transaction, reporter).await?,
            None => require_room_for_a_visitor(&mut transaction).await?,
        }
        let add = sqlx::query_scalar(
            "INSERT INTO reports (reporter_id, subject_id, game_id, reason, note, created_at) SELECT $1, $2, $3, $4, $5, $6
             WHERE NOT EXISTS (SELECT 1 FROM reports WHERE closed_at IS NULL AND reason = $4 AND note = $5
                AND reporter_id IS NOT DISTINCT FROM $1 AND subject_id IS NOT DISTINCT FROM $2 AND game_id IS NOT DISTINCT FROM $3)
             RETURNING id",
        );
        let (subject, game) = (subject.map(|subject| subject.0), game.map(String::from));
        let add = add.bind(reporter.map(|reporter| reporter.0)).bind(subject).bind(game.clone());
        let add = add.bind(variant_name(reason)).bind(note).bind(time::wall().0);
        let Some::<i64>(id) = add.fetch_all(&mut *transaction).await?.pop() else { return Ok(()) };
        // With no game, it is whatever the member has lately written.
        let quote = sqlx::query(
            "INSERT INTO report_lines (report_id, user_id, text, said_at) SELECT $1, user_id, text, created_at FROM (
                SELECT user_id, text, created_at, id FROM chat_lines WHERE game_id = $2
                UNION ALL SELECT user_id, text, created_at, id FROM chat_lines WHERE user_id = $3
                UNION ALL SELECT user_id, text, created_at, id FROM tournament_chat WHERE user_id = $3
                ORDER BY created_at DESC, id DESC LIMIT $4
             ) said ORDER BY created_at, id",
        );
        let author = subject.filter(|_| game.is_none());
        quote.bind(id).bind(game).bind(author).bind(QUOTED_LINES).execute(&mut *transaction).await?;
        News::new(NotificationKind::Report, id, 0).tell_admins(&self.outbox, &mut transaction).await?;
        Ok(self.outbox.commit(transaction).await?)
    }

    /// The open ones first, and of those first any about a child's safety.
    pub(crate) async fn queue(&self, paging: Paging) -> Result<Page<Report>, Error> {
        let rows = sqlx::query(
            "SELECT reports.*, reporter.name AS reporter, subject.name AS subject FROM reports
             LEFT JOIN users reporter ON reporter.id = reporter_id LEFT JOIN users subject ON subject.id = subject_id
             ORDER BY CASE WHEN closed_at IS NOT NULL THEN 2 WHEN reason = 'child_safety' THEN 0 ELSE 1 END, reports.id DESC
             LIMIT $1 OFFSET $2",
        );
        let mut reports = Vec::new();
        for row in rows.bind(paging.limit()).bind(paging.offset()).fetch_all(self.db()).await? {
            let id: i64 = row.try_get("id")?;
            let chat = sqlx::query_as(
                "SELECT name, text, said_at FROM report_lines JOIN users ON users.id = user_id WHERE report_id = $1
                 ORDER BY report_lines.id",
            );
            let chat = chat.bind(id).fetch_all(self.db()).await?.into_iter();
            let game = match row.parsed("game_id")? {
                Some(game) => Some(self.games.stored(game).await?.summary(None)?),
                None => None,
            };
            reports.push(Report {
                id,
                reporter: row.try_get("reporter")?,
                subject: row.number("subject_id")?.map(UserId).zip(row.try_get("subject")?),
                reason: row.variant("reason")?.unwrap_or(ReportReason::Other),
                note: row.try_get("note")?,
                game,
                chat: chat.map(|(name, text, at)| QuotedLine { name, text, at: Timestamp(at) }).collect(),
                created_at: Timestamp(row.try_get("created_at")?),
                is_closed: row.number::<i64>("closed_at")?.is_some(),
            });
        }
        Ok(paging.page(reports))
    }

    pub(crate) async fn set_closed(
        &self,
        transaction: &mut Transaction,
        id: i64,
        is_closed: bool,
    ) -> Result<(), Error> {
        let set = sqlx::query("UPDATE reports SET closed_at = $2 WHERE id = $1")
            .bind(id)
            .bind(is_closed.then(|| time::wall().0));
        if set.execute(&mut **transaction).await?.rows_affected() == 0 {
            Err(Error::NotFound(Missing::Report))
        } else {
            Ok(())
        }
    }

    /// For their download.
    pub(crate) async fn filed_by(&self, user: UserId) -> sqlx::Result<Value> {
        let own = "SELECT game_id, reason, note, created_at, closed_at FROM reports WHERE reporter_id = $1";
        rows_as_json(self.db(), own, user).await
    }

    async fn delete_expired(self: Arc<Self>) -> Result<(), Error> {
        let (mut transaction, closed_by) = (self.store.begin_write().await?, time::wall().0 - KEPT_AFTER_CLOSING.0);
        for statement in [
            "DELETE FROM report_lines WHERE report_id IN (SELECT id FROM reports WHERE closed_at < $1)",
            "DELETE FROM reports WHERE closed_at < $1",
        ] {
            sqlx::query(statement).bind(closed_by).execute(&mut *transaction).await?;
        }
        Ok(transaction.commit().await?)
    }

    fn db(&self) -> &AnyPool {
        self.store.pool()
    }
}

async fn require_room_for_a_visitor(transaction: &mut Transaction) -> Result<(), Error> {
    let open = sqlx::query_scalar("SELECT COUNT(*) FROM reports WHERE reporter_id IS NULL AND closed_at IS NULL");
    let open: i64 = open.fetch_one(&mut **transaction).await?;
    if open < MAX_OPEN_FROM_VISITORS { Ok(()) } else { Err(Error::Full(MAX_OPEN_FROM_VISITORS, Resource::Reports)) }
}
