//! Games as PGN, which is the default, or as JSON.

use axum::response::IntoResponse;
use kempelen_club::games::{GameFilter, StoredGame};
use kempelen_club::{Error, Missing};
use kempelen_game::{GameId, Timestamp};
use serde_json::{Value, json};

use super::call::{Call, Reply, comma_separated, if_found, reply};
use super::shapes;
use super::stream::{self, Format, PGN, Sink};
use crate::web::error::HttpError;

#[derive(Clone, Copy)]
struct Contents {
    moves: bool,
    tags: bool,
    clocks: bool,
    pgn_in_json: bool,
}

impl Contents {
    /// Lichess gives clocks by default for one game, and not for many.
    fn of(call: &Call, clocks_by_default: bool) -> Result<Contents, HttpError> {
        Ok(Contents {
            moves: call.flag("moves")?.unwrap_or(true),
            tags: call.flag("tags")?.unwrap_or(true),
            clocks: call.flag("clocks")?.unwrap_or(clocks_by_default),
            pgn_in_json: call.flag("pgnInJson")?.unwrap_or(false),
        })
    }

    fn pgn(self, game: &StoredGame, site: &str) -> Result<String, Error> {
        let whole = game.pgn(site, self.clocks)?;
        let (tags, moves) = whole.split_once("\n\n").unwrap_or_default();
        let parts = [(self.tags, tags), (self.moves, moves.trim_end())]
            .into_iter()
            .filter_map(|(wanted, part)| wanted.then_some(part));
        Ok(parts.collect::<Vec<_>>().join("\n\n") + "\n")
    }

    fn json(self, game: &StoredGame, site: &str) -> Result<Value, Error> {
        let mut json = shapes::exported(&game.view(), game.changed_at());
        json["pgn"] = self.pgn_in_json.then(|| self.pgn(game, site)).transpose()?.into();
        for (field, _) in [("moves", self.moves), ("clocks", self.clocks)].into_iter().filter(|(_, wanted)| !wanted) {
            json[field] = Value::Null;
        }
        Ok(shapes::without_nulls(json))
    }

    async fn write(self, game: &StoredGame, call: &Call, sink: &Sink) -> Result<(), Error> {
        match call.wants_json {
            true => sink.line(self.json(game, &call.site)?).await,
            false => sink.game(&self.pgn(game, &call.site)?).await,
        }
        Ok(())
    }
}

fn format(call: &Call) -> Format {
    if call.wants_json { Format::JsonLines } else { Format::Pgn }
}

pub async fn one(call: Call) -> Reply {
    let id = call.id().map_err(|_| Error::NotFound(Missing::Game))?;
    let (game, contents) = (call.club.games().stored_for(id, call.viewer()).await?, Contents::of(&call, true)?);
    if !game.kind().is_chess() {
        return Ok(crate::checkers::download(id.as_str(), game.pgn(&call.site, false)?.into()).into_response());
    }
    if call.wants_json {
        return reply(contents.json(&game, &call.site)?);
    }
    let file_name = format!("attachment; filename=\"kempelen-{id}.pgn\"");
    Ok(([("content-type", PGN), ("content-disposition", &file_name)], contents.pgn(&game, &call.site)?).into_response())
}

pub async fn import(call: Call) -> Reply {
    let id = call.club.archive().import_game(call.member()?, &call.required::<String>("pgn")?).await?;
    reply(json!({"id": id.to_string(), "url": format!("{}/archive/games/{id}", call.site)}))
}

pub async fn by_ids(call: Call) -> Reply {
    let ids = comma_separated(&call.body)?.into_iter().filter_map(|id| id.parse().ok()).collect();
    listed(call, ids)
}

pub fn listed(call: Call, ids: Vec<GameId>) -> Reply {
    let (contents, format) = (Contents::of(&call, false)?, format(&call));
    stream::respond(call, format, async move |call, sink| {
        for id in ids {
            if let Some(game) =
                if_found(call.club.games().stored_for(id, call.viewer()).await)?.filter(|game| game.kind().is_chess())
            {
                contents.write(&game, &call, &sink).await?;
            }
        }
        Ok(())
    })
}

pub async fn of_member(call: Call) -> Reply {
    let filter = GameFilter {
        opponent: call.optional("vs")?,
        side: call.side()?,
        since: call.optional("since")?.map(Timestamp),
        until: call.optional("until")?.map(Timestamp),
        oldest_first: call.text("sort") == Some("dateAsc"),
    };
    let mut cursor = call.club.games().of_member(&call.required::<String>("name")?, filter, call.viewer()).await?;
    let (rated, analysed) = (call.flag("rated")?, call.flag("analysed")?);
    let perfs = call.optional::<String>("perfType")?;
    let (ongoing, finished) = (call.flag("ongoing")?.unwrap_or(false), call.flag("finished")?.unwrap_or(true));
    let is_wanted = move |game: &StoredGame| {
        let game = game.view();
        let perf = shapes::perf(&game.info);
        game.info.rules.kind().is_chess()
            && rated.is_none_or(|rated| rated == game.info.rules.rated)
            && perfs.as_ref().is_none_or(|perfs| perfs.split(',').any(|wanted| wanted.trim() == perf))
            && if game.status.ending.is_some() { finished } else { ongoing }
    };
    let (contents, format, mut left) =
        (Contents::of(&call, false)?, format(&call), call.optional("max")?.unwrap_or(usize::MAX));
    stream::respond(call, format, async move |call, sink| {
        while left > 0 {
            let batch = cursor.next_batch().await?;
            if batch.is_empty() {
                break;
            }
            for game in batch.iter().filter(|game| is_wanted(game)) {
                let is_unwanted = match analysed {
                    Some(wanted) => wanted != call.club.analysis().is_reviewed(game.view().info.id).await?,
                    None => false,
                };
                if left > 0 && !is_unwanted {
                    left -= 1;
                    contents.write(game, &call, &sink).await?;
                }
            }
        }
        Ok(())
    })
}
