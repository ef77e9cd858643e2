use kempelen_game::tournaments::{PersonId, TournamentId};
use kempelen_game::{BoardId, BySide, Timestamp, UserId};
use serde::de::DeserializeOwned;
use sqlx::any::AnyRow;
use sqlx::{AnyPool, AssertSqlSafe, FromRow, Row};

use crate::store::{Columns, Store, damaged};
use crate::tournaments::event::{Entrant, Event, Pairing, Person};
use crate::{Error, Missing};

/// The start of a query for whole [`Person`]s.
pub const PERSON: &str = "SELECT people.*, users.name AS member FROM people LEFT JOIN users ON users.id = user_id";

pub fn json<T: DeserializeOwned>(row: &AnyRow, column: &str) -> sqlx::Result<T> {
    serde_json::from_str(row.try_get::<Option<&str>, _>(column)?.unwrap_or("null")).map_err(damaged)
}

fn required<T>(value: sqlx::Result<Option<T>>) -> sqlx::Result<T> {
    value?.ok_or_else(|| damaged("a tournament lacks a value"))
}

pub async fn revision(db: &AnyPool, id: TournamentId) -> Result<i64, Error> {
    let revision = sqlx::query_scalar("SELECT revision FROM tournaments WHERE id = $1").bind(id.0);
    revision.fetch_optional(db).await?.ok_or(Error::NotFound(Missing::Tournament))
}

pub async fn load(store: &Store, id: TournamentId) -> Result<Event, Error> {
    let mut moment = store.begin_snapshot().await?;
    let row = sqlx::query(
        "SELECT tournaments.*, users.name AS organiser FROM tournaments JOIN users ON users.id = organiser_id
         WHERE tournaments.id = $1",
    );
    let row = row.bind(id.0).fetch_optional(&mut *moment).await?.ok_or(Error::NotFound(Missing::Tournament))?;
    let entrants =
        format!("SELECT * FROM entrants JOIN ({PERSON}) known ON id = person_id WHERE tournament_id = $1 ORDER BY id");
    let pairings = "SELECT * FROM pairings WHERE tournament_id = $1 ORDER BY round, board, id";
    let event = Event {
        id,
        revision: row.try_get("revision")?,
        stage: required(row.variant("stage"))?,
        initial_color: required(row.variant("initial_color"))?,
        next_round_at: row.number("next_round_at")?.map(Timestamp),
        entrants: sqlx::query_as(AssertSqlSafe(entrants)).bind(id.0).fetch_all(&mut *moment).await?,
        pairings: sqlx::query_as(pairings).bind(id.0).fetch_all(&mut *moment).await?,
        ..Event::new(json(&row, "settings")?, (UserId(row.try_get("organiser_id")?), row.try_get("organiser")?))
    };
    moment.commit().await?;
    Ok(event)
}

impl FromRow<'_, AnyRow> for Person {
    fn from_row(row: &AnyRow) -> sqlx::Result<Person> {
        Ok(Person {
            id: PersonId(row.try_get("id")?),
            name: row.try_get("name")?,
            member: row.number("user_id")?.map(UserId).zip(row.try_get("member")?),
            birth_year: row.number("birth_year")?,
            fide: json(row, "fide")?,
        })
    }
}

impl FromRow<'_, AnyRow> for Entrant {
    fn from_row(row: &AnyRow) -> sqlx::Result<Entrant> {
        Ok(Entrant {
            person: Person::from_row(row)?,
            section: required(row.number("section"))?,
            rating: row.number("rating")?,
            attendance: required(row.variant("attendance"))?,
            seed: row.number("seed")?,
            final_rank: row.number("final_rank")?,
        })
    }
}

impl FromRow<'_, AnyRow> for Pairing {
    fn from_row(row: &AnyRow) -> sqlx::Result<Pairing> {
        let time = |column| row.number(column).map(|time| time.map(Timestamp));
        Ok(Pairing {
            id: row.try_get("id")?,
            section: required(row.number("section"))?,
            round: required(row.number("round"))?,
            board: required(row.number("board"))?,
            white: PersonId(row.try_get("white_person")?),
            black: row.number("black_person")?.map(PersonId),
            outcome: row.variant("outcome")?,
            is_rated: row.flag("rated")?,
            is_overruled: row.flag("overruled")?,
            game: row.parsed("game_id")?,
            played: json(row, "played")?,
            robot_board: row.number("robot_board")?.map(BoardId),
            ready_until: BySide { white: time("white_ready_until")?, black: time("black_ready_until")? },
            deadline: time("deadline")?,
            moves: row.try_get("moves")?,
            archived: row.number("archive_id")?,
        })
    }
}
