//! What a case asks for, and how it is stored.

use kempelen_fair_play::{CaseState, Origin, Outcome, Report};
use kempelen_game::UserId;
use kempelen_game::elo::Rating;
use sqlx::{AnyPool, Row};

use crate::store::{Columns, Transaction, damaged, variant_name};
use crate::{Error, accounts, audit, time};

pub enum Subject {
    Member(UserId),
    /// Spelt as the archive has it.
    Archived(String),
}

pub struct Request {
    pub subject: Subject,
    pub rating: Option<Rating>,
    pub games: u32,
    pub with_casual: bool,
    pub origin: Origin,
}

impl Request {
    pub async fn next_waiting(db: &AnyPool) -> sqlx::Result<Option<(i64, Request)>> {
        let query = sqlx::query(
            "SELECT id, user_id, archive_name, rating, games, with_casual, origin FROM fair_play_cases
             WHERE state = 'waiting' ORDER BY id LIMIT 1",
        );
        let Some(row) = query.fetch_optional(db).await? else { return Ok(None) };
        let subject = match row.number("user_id")? {
            Some(user) => Subject::Member(UserId(user)),
            None => Subject::Archived(row.try_get("archive_name")?),
        };
        let request = Request {
            subject,
            rating: row.number("rating")?.map(Rating),
            games: required(row.number("games")?)?,
            with_casual: row.flag("with_casual")?,
            origin: required(row.variant("origin")?)?,
        };
        Ok(Some((row.try_get("id")?, request)))
    }

    pub async fn insert(&self, transaction: &mut Transaction) -> Result<i64, Error> {
        let (user, name) = match &self.subject {
            &Subject::Member(user) => {
                accounts::lock_existing(transaction, user).await.map(|()| (Some(user.0), None))?
            }
            Subject::Archived(name) => (None, Some(name.clone())),
        };
        let id = sqlx::query_scalar(
            "INSERT INTO fair_play_cases (user_id, archive_name, rating, games, origin, state, created_at, with_casual)
             VALUES ($1, $2, $3, $4, $5, 'waiting', $6, $7) RETURNING id",
        )
        .bind(user)
        .bind(name)
        .bind(self.rating.map(|rating| i64::from(rating.0)))
        .bind(i64::from(self.games))
        .bind(variant_name(self.origin))
        .bind(time::wall().0)
        .bind(i64::from(self.with_casual))
        .fetch_one(&mut **transaction)
        .await?;
        Ok(id)
    }

    pub async fn audit(&self, transaction: &mut Transaction, admin: Option<UserId>) -> sqlx::Result<()> {
        const ACTION: &str = "asked for a fair-play report on";
        match &self.subject {
            Subject::Member(user) => audit::record_about(&mut **transaction, admin, ACTION, Some(*user)).await,
            Subject::Archived(name) => audit::record(&mut **transaction, admin, &format!("{ACTION} {name}")).await,
        }
    }

    /// A report that flags nobody needs no review, unless an admin is waiting for it.
    pub async fn conclude(
        &self,
        transaction: &mut Transaction,
        id: i64,
        report: Result<&Report, &Error>,
    ) -> sqlx::Result<()> {
        let (outcome, needs_review) = match report {
            Ok(&Report { z, moves, verdict, flagged, .. }) => (Outcome::Scored { z, moves, verdict }, flagged),
            Err(error) => (Outcome::Failed { reason: error.to_string() }, true),
        };
        let state = if needs_review || self.origin == Origin::Admin { CaseState::Open } else { CaseState::Closed };
        sqlx::query(
            "UPDATE fair_play_cases SET state = $1, outcome = $2, report = $3 WHERE id = $4 AND state = 'waiting'",
        )
        .bind(variant_name(state))
        .bind(serde_json::to_string(&outcome).map_err(damaged)?)
        .bind(report.ok().map(serde_json::to_string).transpose().map_err(damaged)?)
        .bind(id)
        .execute(&mut **transaction)
        .await?;
        Ok(())
    }
}

pub fn required<T>(value: Option<T>) -> sqlx::Result<T> {
    value.ok_or_else(|| damaged("a case lacks a value"))
}
