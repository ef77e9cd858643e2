//! Lists of tournaments, and a member's own part in them.

use kempelen_game::UserId;
use kempelen_game::club::Page;
use kempelen_game::tournaments::{Stage, TournamentCard, TournamentId};
use serde_json::{Value, json};
use sqlx::any::AnyRow;
use sqlx::{AssertSqlSafe, Row};

use super::Tournaments;
use super::storage::json;
use crate::Error;
use crate::accounts::Hidden;
use crate::paging::Paging;
use crate::store::{Columns, rows_as_json};

const MAX_PAGES: u32 = 20;

#[derive(Clone, Copy)]
pub enum Listing {
    /// Under way or to come, soonest first. The others are newest first.
    Open,
    Finished,
    All,
    Entered,
    Organised,
}

impl Tournaments {
    /// `about` is the member whose entries and placings it shows.
    pub async fn list(
        &self,
        listing: Listing,
        about: Option<UserId>,
        page: u32,
        hidden: &Hidden,
    ) -> Result<Page<TournamentCard>, Error> {
        let (condition, order) = match listing {
            Listing::Open => ("stage <> 'finished'", "ASC"),
            // Nobody wants to read of the evenings on which nobody came.
            Listing::Finished => {
                ("stage = 'finished' AND EXISTS (SELECT 1 FROM pairings WHERE tournament_id = tournaments.id)", "DESC")
            }
            Listing::All => ("1 = 1", "DESC"),
            Listing::Entered => ("own.person_id IS NOT NULL", "DESC"),
            Listing::Organised => ("organiser_id = $1", "DESC"),
        };
        let query = format!(
            "SELECT tournaments.id, settings, stage, users.name AS organiser, own.person_id, own.final_rank,
                    (SELECT COUNT(*) FROM entrants WHERE tournament_id = tournaments.id) AS field
             FROM tournaments JOIN users ON users.id = organiser_id
             LEFT JOIN entrants own ON own.tournament_id = tournaments.id AND own.person_id = (SELECT id FROM people WHERE user_id = $1)
             WHERE {condition} ORDER BY starts_at {order}, tournaments.id {order} LIMIT $2 OFFSET $3"
        );
        let read = |row: &AnyRow| {
            let mut organiser = row.try_get("organiser")?;
            hidden.mask_name(&mut organiser);
            Ok(TournamentCard {
                id: TournamentId(row.try_get("id")?),
                settings: json(row, "settings")?,
                stage: row.variant("stage")?.unwrap_or(Stage::Finished),
                organiser,
                entrants: row.number("field")?.unwrap_or(0),
                is_entered: row.number::<i64>("person_id")?.is_some(),
                placing: row.number("final_rank")?,
            })
        };
        let paging = Paging::new(page);
        let query = sqlx::query(AssertSqlSafe(query))
            .bind(about.map_or(0, |user| user.0))
            .bind(paging.limit())
            .bind(paging.offset());
        Ok(paging.page(query.fetch_all(self.db()).await?.iter().map(read).collect::<sqlx::Result<_>>()?))
    }

    /// As many pages as anyone reads.
    pub async fn list_all(
        &self,
        listing: Listing,
        about: Option<UserId>,
        hidden: &Hidden,
    ) -> Result<Vec<TournamentCard>, Error> {
        let mut cards = Vec::new();
        for number in 1..=MAX_PAGES {
            let page = self.list(listing, about, number, hidden).await?;
            cards.extend(page.rows);
            if !page.has_more {
                break;
            }
        }
        Ok(cards)
    }

    /// For their download.
    pub(crate) async fn data_of(&self, user: UserId) -> Result<Value, Error> {
        let lists = [
            ("person", "SELECT name, birth_year, fide, first_rating, club_rating, club_games FROM people WHERE user_id = $1"),
            (
                "entries",
                "SELECT tournament_id, tournaments.name, rating, attendance, final_rank FROM entrants
                 JOIN people ON people.id = person_id JOIN tournaments ON tournaments.id = tournament_id WHERE user_id = $1",
            ),
            (
                "pairings",
                "SELECT pairings.tournament_id, round + 1 AS round, outcome, game_id, moves,
                        CASE WHEN white_person = people.id THEN 'white' ELSE 'black' END AS side
                 FROM people JOIN entrants ON person_id = people.id JOIN pairings ON pairings.tournament_id = entrants.tournament_id
                 WHERE user_id = $1 AND people.id IN (white_person, black_person)",
            ),
            ("organised", "SELECT id, name FROM tournaments WHERE organiser_id = $1"),
            ("log", "SELECT tournament_id, deed, created_at FROM tournament_log WHERE user_id = $1"),
            ("chat", "SELECT tournament_id, text, created_at FROM tournament_chat WHERE user_id = $1"),
        ];
        let mut data = json!({});
        for (name, query) in lists {
            data[name] = rows_as_json(self.db(), query, user).await?;
        }
        Ok(data)
    }
}
