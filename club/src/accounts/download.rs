//! A member's download of their own data. It is written as it is read, since a bot can have any amount.

use futures_util::{Stream, StreamExt, TryStreamExt, stream};
use serde_json::{Value, json};

use super::{Member, UserId};
use crate::games::{GameCursor, GameFilter};
use crate::{Club, Error};

const ROWS_AT_ONCE: i64 = 1000;

impl Club {
    /// The pieces of one JSON object: the profile, the account, rating changes, chat lines and games as PGN. Secrets
    /// are left out, and so are the fair-play records, which are for admins. The games' links begin with `site`.
    pub async fn personal_data(
        &self,
        member: &Member,
        site: String,
    ) -> Result<impl Stream<Item = Result<String, Error>> + Send + use<>, Error> {
        let (profile, account) = (self.member_card(&member.name).await?, self.account(member).await?);
        let opening = format!(r#"{{"version":1,"profile":{},"account":{}"#, json!(profile), json!(account));
        let games = self.games_of(&member.name, GameFilter::default()).await?;
        Ok(text(opening)
            .chain(list("rating_changes", rating_changes(self.clone(), member.id)))
            .chain(list("chat", chat_lines(self.clone(), member.id)))
            .chain(list("games", games_as_pgn(games, site)))
            .chain(text("}".to_owned())))
    }
}

/// Batches of a list's items, none of them empty.
trait Batches: Stream<Item = Result<Vec<Value>, Error>> + Send {}

impl<S: Stream<Item = Result<Vec<Value>, Error>> + Send> Batches for S {}

fn text(text: String) -> impl Stream<Item = Result<String, Error>> {
    stream::iter([Ok(text)])
}

/// A further field of the object.
fn list(name: &'static str, batches: impl Batches) -> impl Stream<Item = Result<String, Error>> {
    let mut is_first = true;
    let items = batches.map_ok(move |batch| {
        let comma = if std::mem::take(&mut is_first) { "" } else { "," };
        comma.to_owned() + &batch.iter().map(Value::to_string).collect::<Vec<_>>().join(",")
    });
    text(format!(r#","{name}":["#)).chain(items).chain(text("]".to_owned()))
}

fn rating_changes(club: Club, user: UserId) -> impl Batches {
    let first = (String::new(), 0, String::new());
    stream::try_unfold((club, first), move |(club, (speed, at, game))| async move {
        let rows = sqlx::query_as(
            "SELECT speed, created_at, game_id, rating_before, change FROM rating_changes
             WHERE user_id = $1 AND (speed, created_at, game_id) > ($2, $3, $4)
             ORDER BY speed, created_at, game_id LIMIT $5",
        );
        let rows = rows.bind(user.0).bind(speed).bind(at).bind(game).bind(ROWS_AT_ONCE).fetch_all(club.db());
        let rows: Vec<(String, i64, String, i64, i64)> = rows.await?;
        let Some((speed, at, game, ..)) = rows.last().cloned() else { return Ok(None) };
        let batch = rows.into_iter().map(|(speed, at, game, before, change)| {
            json!({"game": game, "speed": speed, "before": before, "change": change, "at": at})
        });
        Ok(Some((batch.collect(), (club, (speed, at, game)))))
    })
}

fn chat_lines(club: Club, user: UserId) -> impl Batches {
    stream::try_unfold((club, 0), move |(club, after)| async move {
        let rows = sqlx::query_as(
            "SELECT id, game_id, room, text, created_at FROM chat_lines WHERE user_id = $1 AND id > $2
             ORDER BY id LIMIT $3",
        );
        let rows: Vec<(i64, String, String, String, i64)> =
            rows.bind(user.0).bind(after).bind(ROWS_AT_ONCE).fetch_all(club.db()).await?;
        let Some(&(last, ..)) = rows.last() else { return Ok(None) };
        let batch = rows
            .into_iter()
            .map(|(_, game, room, text, at)| json!({"game": game, "room": room, "text": text, "at": at}));
        Ok(Some((batch.collect(), (club, last))))
    })
}

fn games_as_pgn(cursor: GameCursor, site: String) -> impl Batches {
    stream::try_unfold((cursor, site), |(mut cursor, site)| async move {
        let games = cursor.next_batch().await?;
        let batch = games.iter().map(|game| game.pgn(&site, true).map(Value::from)).collect::<Result<Vec<_>, _>>()?;
        Ok((!batch.is_empty()).then_some((batch, (cursor, site))))
    })
}
