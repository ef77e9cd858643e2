//! One game of the archive: viewing, correcting and deleting it.

use kempelen_archive::index::opening_of;
use kempelen_archive::view::StoredGame;
use kempelen_archive::{Cause, Game, MAX_TAGS, ReadError, Reader};

use super::Actor;
use super::blocks::Place;
use super::collections::Record;
use crate::{Club, Error};

impl Club {
    pub async fn archived_game(&self, actor: &Actor, id: i64) -> Result<StoredGame, Error> {
        let (place, collection) = self.visible_place(actor, id).await?;
        let collection = collection.view(actor);
        let describe = move |mut game: Game| StoredGame {
            is_abridged: game.abridge(),
            id,
            collection,
            opening: opening_of(&game),
            tags: game.tags.iter().map(|(name, value)| (name.to_owned(), value.to_owned())).collect(),
            result: game.result.to_string(),
            steps: game.steps(),
        };
        let game = self.0.archive.read(actor.source, move || place.game().map(|game| game.map(describe))).await??;
        game.ok_or(Error::NotFound("game"))
    }

    pub async fn archived_game_pgn(&self, actor: &Actor, id: i64) -> Result<String, Error> {
        let game = self.whole_archived_game(actor, id).await?;
        self.0.archive.read(actor.source, move || game.to_pgn()).await
    }

    pub(crate) async fn whole_archived_game(&self, actor: &Actor, id: i64) -> Result<Game, Error> {
        let (place, _) = self.visible_place(actor, id).await?;
        self.0.archive.read(actor.source, move || place.game()).await??.ok_or(Error::NotFound("game"))
    }

    /// Replaces all of a game's tags, and its result. A tag with no value is dropped.
    pub async fn correct_archived_game(
        &self,
        actor: &Actor,
        id: i64,
        tags: Vec<(String, String)>,
        result: String,
    ) -> Result<(), Error> {
        self.edit_archived_game(actor, id, move |game| corrected(game, &tags, &result).map(Some)).await?;
        self.audit_archive(actor, &format!("corrected archive game {id}")).await
    }

    pub async fn delete_archived_game(&self, actor: &Actor, id: i64) -> Result<(), Error> {
        self.edit_archived_game(actor, id, |_| Ok(None)).await?;
        self.audit_archive(actor, &format!("deleted archive game {id}")).await
    }

    async fn visible_place(&self, actor: &Actor, id: i64) -> Result<(Place, Record), Error> {
        let db = self.0.archive.db();
        let place = Place::of(db, id).await?.ok_or(Error::NotFound("game"))?;
        let collection = Record::by_id(db, place.collection).await?.filter(|record| record.is_searchable(actor));
        Ok((place, collection.ok_or(Error::NotFound("game"))?))
    }

    async fn edit_archived_game(
        &self,
        actor: &Actor,
        id: i64,
        edit: impl FnOnce(Game) -> Result<Option<Game>, Error> + Send + 'static,
    ) -> Result<(), Error> {
        actor.require_login()?;
        let mut change = self.0.archive.change().await?;
        let place = Place::of(change.db(), id).await?.ok_or(Error::NotFound("game"))?;
        let collection =
            Record::by_id(change.db(), place.collection).await?.filter(|record| record.is_searchable(actor));
        let collection = collection.ok_or(Error::NotFound("game"))?;
        collection.require_manager(actor, "game")?;
        if !change.edit(&self.0.archive, place, edit).await? {
            return Err(Error::NotFound("game"));
        }
        // Longer tags must not be a way round the quota.
        let after = Record::by_id(change.db(), collection.id).await?.filter(|after| after.bytes > collection.bytes);
        if after.is_some_and(|after| after.is_out_of_bytes()) {
            return Err(super::import::over_quota());
        }
        change.commit().await?;
        self.0.archive.indexer.catch_up_or_log().await;
        Ok(())
    }
}

fn corrected(mut game: Game, tags: &[(String, String)], result: &str) -> Result<Game, Error> {
    // Its page has shown only some of them, so the rest would be lost.
    if !game.tags.is_within_limits() {
        return Err(Error::invalid(
            "This game has more tags than the site can edit. Correct its PGN, and import that.",
        ));
    }
    game.result = result.parse().map_err(|_| Error::invalid("The result is 1-0, 0-1, 1/2-1/2 or *."))?;
    if tags.len() > 2 * MAX_TAGS {
        return Err(Error::Invalid(format!("Nothing was saved: {}.", Cause::TooManyTags)));
    }
    let mut header = Game::new(game.start().clone(), game.result);
    for (name, value) in
        tags.iter().map(|(name, value)| (name.trim(), value.trim())).filter(|(_, value)| !value.is_empty())
    {
        let is_name = name.starts_with(|c: char| c.is_ascii_alphabetic())
            && name.chars().all(|c| c.is_ascii_alphanumeric() || c == '_');
        if !is_name {
            return Err(Error::Invalid(format!(
                "\"{name}\" cannot name a tag: use letters and digits, as in WhiteElo."
            )));
        }
        if ["FEN", "SetUp", "Result"].iter().any(|fixed| fixed.eq_ignore_ascii_case(name)) {
            return Err(Error::Invalid(format!("{name} follows from the game, and cannot be set as a tag.")));
        }
        header.tags.set(name, value);
    }
    // Reading them again puts dates into their standard form and checks the limits, as an import would.
    game.tags = match Reader::new(header.to_pgn().as_bytes()).next().ok_or(Error::NotFound("game"))? {
        Ok(read) => read.tags,
        Err(ReadError::Rejected(rejection)) => {
            return Err(Error::Invalid(format!("Nothing was saved: {}.", rejection.cause)));
        }
        Err(error) => return Err(Error::invalid(error)),
    };
    Ok(game)
}
