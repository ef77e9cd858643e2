//! The review queue.

use kempelen_fair_play::{Case, CaseState, Inquiry, MAX_GAMES, NoteEdit, Origin, Outcome, Provenance, Report};
use kempelen_game::Timestamp;
use kempelen_game::club::Page;
use sqlx::Row;
use sqlx::any::AnyRow;

use super::FairPlay;
use super::request::{Request, required};
use crate::paging::Paging;
use crate::store::{Columns, damaged, variant_name};
use crate::{Error, Invalid, Member, Missing, audit};

const MIN_RATING: i32 = 100;
const MAX_RATING: i32 = 4000;
const MAX_NOTE_CHARACTERS: usize = 500;

/// A query for whole [`Case`]s, ending in the given clauses.
macro_rules! select_cases {
    ($clauses:literal) => {
        concat!(
            "SELECT cases.id, user_id, COALESCE(users.name, archive_name) AS player, origin, state, outcome, note,
                    cases.created_at, suspended, (SELECT COUNT(*) FROM fair_play_cases other
                     WHERE other.user_id = cases.user_id OR other.archive_name = cases.archive_name) AS looks
             FROM fair_play_cases cases LEFT JOIN users ON users.id = user_id ",
            $clauses
        )
    };
}

impl FairPlay {
    /// The closed cases or the others, newest first, and the baseline in use or why there is none.
    pub async fn queue(
        &self,
        admin: &Member,
        closed: bool,
        page: u32,
    ) -> Result<(Page<Case>, Result<Provenance, String>), Error> {
        admin.require_admin()?;
        let paging = Paging::new(page);
        let query = sqlx::query(match closed {
            true => select_cases!("WHERE state = 'closed' ORDER BY cases.id DESC LIMIT $1 OFFSET $2"),
            false => select_cases!("WHERE state IN ('waiting', 'open') ORDER BY cases.id DESC LIMIT $1 OFFSET $2"),
        });
        let rows = query.bind(paging.limit()).bind(paging.offset()).fetch_all(self.db()).await?;
        let cases = rows.iter().map(|row| self.read_case(row)).collect::<Result<_, _>>()?;
        let baseline = self.baseline().await.map_err(|error| error.to_string());
        Ok((paging.page(cases), baseline.map(|baseline| baseline.provenance().clone())))
    }

    pub async fn case(&self, admin: &Member, id: i64) -> Result<(Case, Option<Report>), Error> {
        admin.require_admin()?;
        let row = sqlx::query(select_cases!("WHERE cases.id = $1")).bind(id).fetch_optional(self.db()).await?;
        let case = self.read_case(&row.ok_or(Error::NotFound(Missing::Case))?)?;
        if !matches!(case.outcome, Some(Outcome::Scored { .. })) {
            return Ok((case, None));
        }
        let json = sqlx::query_scalar("SELECT report FROM fair_play_cases WHERE id = $1").bind(id);
        let json: String = json.fetch_optional(self.db()).await?.ok_or(Error::NotFound(Missing::Case))?;
        let mut report: Report = serde_json::from_str(&json).map_err(damaged)?;
        self.name_opponents(&mut report).await?;
        Ok((case, Some(report)))
    }

    /// Closes a case that has its report, or opens it again. Without an edit, the note stays as it is.
    pub async fn settle_case(
        &self,
        admin: &Member,
        id: i64,
        closed: bool,
        edit: Option<NoteEdit>,
    ) -> Result<(), Error> {
        admin.require_admin()?;
        if edit.as_ref().is_some_and(|edit| edit.typed.chars().count() > MAX_NOTE_CHARACTERS) {
            return Err(Invalid::NoteLength { most: MAX_NOTE_CHARACTERS }.into());
        }
        let (state, verb) = if closed { (CaseState::Closed, "closed") } else { (CaseState::Open, "reopened") };
        let mut transaction = self.store.begin_write().await?;
        let settle = sqlx::query_scalar(
            "UPDATE fair_play_cases SET state = $1 WHERE id = $2 AND state <> 'waiting' RETURNING note",
        );
        let stored = settle.bind(variant_name(state)).bind(id).fetch_all(&mut *transaction).await?.pop();
        let stored: String = stored.ok_or(Error::NotFound(Missing::FinishedCase))?;
        if let Some(NoteEdit { seen, typed }) = edit {
            let note = typed.trim().replace(char::is_control, " ");
            if stored != seen && stored != note {
                return Err(Invalid::NoteChanged(stored).into());
            }
            sqlx::query("UPDATE fair_play_cases SET note = $1 WHERE id = $2")
                .bind(note)
                .bind(id)
                .execute(&mut *transaction)
                .await?;
        }
        audit::record(&mut *transaction, Some(admin.id), &format!("{verb} fair-play case {id}")).await?;
        Ok(transaction.commit().await?)
    }

    pub(super) async fn request_for(&self, inquiry: &Inquiry, origin: Origin) -> Result<Request, Error> {
        if !(1..=MAX_GAMES).contains(&inquiry.games) {
            return Err(Invalid::ReportGames { most: MAX_GAMES }.into());
        }
        if inquiry.rating.is_some_and(|rating| !(MIN_RATING..=MAX_RATING).contains(&rating.0)) {
            return Err(Invalid::Rating { least: MIN_RATING, most: MAX_RATING }.into());
        }
        let subject = match inquiry.member {
            Some(user) => self.member_as_subject(user).await?,
            None => self.subject_named(inquiry.player.trim()).await?,
        };
        Ok(Request { subject, rating: inquiry.rating, games: inquiry.games, with_casual: inquiry.with_casual, origin })
    }

    fn read_case(&self, row: &AnyRow) -> sqlx::Result<Case> {
        let id: i64 = row.try_get("id")?;
        let outcome: Option<String> = row.try_get("outcome")?;
        let current = *self.current.borrow();
        Ok(Case {
            id,
            player: row.try_get("player")?,
            member: row.number("user_id")?.map(kempelen_game::UserId),
            is_suspended: row.number("suspended")? == Some(1_i64),
            origin: required(row.variant("origin")?)?,
            state: required(row.variant("state")?)?,
            outcome: outcome.map(|json| serde_json::from_str(&json)).transpose().map_err(damaged)?,
            progress: current.filter(|&(case, _)| case == id).map(|(_, progress)| progress),
            looks: row.try_get("looks")?,
            note: row.try_get("note")?,
            created_at: Timestamp(row.try_get("created_at")?),
        })
    }
}
