//! The club's rating for games over the board. It is worked out afresh from all results, so that a correction, an undone
//! round or two names made one leave no trace of the mistake.

use std::collections::HashMap;
use std::sync::Arc;

use kempelen_game::elo::{Rating, RatingPool, Standing};
use kempelen_game::tournaments::{ClubRating, Outcome, TournamentId};
use kempelen_game::{BySide, Side, Speed, UserId};
use sqlx::Row;
use sqlx::any::AnyRow;

use super::{Tournaments, privacy};
use crate::Error;
use crate::accounts::Hidden;
use crate::store::{Columns, Dialect};

/// Its rules are those of any game between people.
const POOL: RatingPool = RatingPool::Online(Speed::Classical);
const LISTED: i64 = 500;

fn standing(rating: Option<i64>, games: i64) -> Standing {
    let rating = rating.map_or(Standing::default().rating, |rating| Rating(rating as i32));
    Standing { rating, peak: rating, games: games as u32 }
}

impl Tournaments {
    pub(super) async fn rate(self: Arc<Self>, _: Vec<TournamentId>) -> Result<(), Error> {
        let mut transaction = self.store.begin_write().await?;
        Dialect::of(&transaction).lock_name(&mut transaction, "people").await?;
        let people = sqlx::query_as("SELECT id, first_rating, club_rating, club_games FROM people");
        let people: Vec<(i64, Option<i64>, Option<i64>, i64)> = people.fetch_all(&mut *transaction).await?;
        let mut standings: HashMap<i64, Standing> =
            people.iter().map(|&(id, first, ..)| (id, standing(first, 0))).collect();
        let games = sqlx::query(
            "SELECT white_person, black_person, outcome FROM pairings JOIN tournaments ON tournaments.id = tournament_id
             WHERE counts_for_club_rating = 1 AND rated = 1 AND black_person IS NOT NULL
             ORDER BY starts_at, tournament_id, round, board",
        );
        for game in games.fetch_all(&mut *transaction).await? {
            let Some(result) = game.variant::<Outcome>("outcome")?.and_then(Outcome::played) else { continue };
            let players: BySide<i64> =
                BySide { white: game.try_get("white_person")?, black: game.try_get("black_person")? };
            let before = BySide::from_fn(|side| standings.get(&players[side]).copied().unwrap_or_default());
            for side in Side::BOTH {
                standings.insert(
                    players[side],
                    before[side].after(POOL, before[!side].rating, result.score(side).unwrap_or(0.5)),
                );
            }
        }
        for (id, _, rating, games) in people {
            let now = standings[&id];
            let (new_rating, new_games) = ((now.games > 0).then_some(i64::from(now.rating.0)), i64::from(now.games));
            if (new_rating, new_games) != (rating, games) {
                let set = sqlx::query("UPDATE people SET club_rating = $2, club_games = $3 WHERE id = $1");
                set.bind(id).bind(new_rating).bind(new_games).execute(&mut *transaction).await?;
            }
        }
        Ok(transaction.commit().await?)
    }

    /// From the top, or only one member's.
    pub async fn club_ratings(&self, only: Option<UserId>, hidden: &Hidden) -> Result<Vec<ClubRating>, Error> {
        let rows = sqlx::query(
            "SELECT people.name, users.name AS member, club_rating, club_games FROM people LEFT JOIN users ON users.id = user_id
             WHERE club_games > 0 AND people.name_key <> '' AND ($1 = 0 OR user_id = $1) ORDER BY club_rating DESC, people.id LIMIT $2",
        );
        let read = |row: &AnyRow| {
            let standing = standing(row.try_get("club_rating")?, row.try_get("club_games")?);
            let (mut name, mut member) = (row.try_get("name")?, row.try_get("member")?);
            privacy::mask(hidden, &mut name, &mut member);
            Ok(ClubRating { name, member, rating: standing.shown(), games: standing.games })
        };
        rows.bind(only.map_or(0, |user| user.0)).bind(LISTED).fetch_all(self.db()).await?.iter().map(read).collect()
    }
}
