//! One game of the archive: viewing, correcting and deleting it.

use kempelen_archive::index::opening_of;
use kempelen_archive::view::StoredGame;
use kempelen_archive::{Cause, Game, MAX_TAGS, check_tag};

use super::Archive;
use super::blocks::{Edit, Place};
use super::collections::{CollectionRecord, over_quota};
use crate::accounts::Hidden;
use crate::{Error, Invalid, Missing, Principal};

impl Archive {
    pub async fn game(&self, principal: &Principal, id: i64) -> Result<StoredGame, Error> {
        let (game, collection) = self.visible_game(principal, id).await?;
        let collection = collection.view(principal);
        let describe = move |mut game: Game| StoredGame {
            is_abridged: game.abridge(),
            id,
            collection,
            opening: opening_of(&game),
            tags: game.tags.iter().map(|(name, value)| (name.to_owned(), value.to_owned())).collect(),
            result: game.result.to_string(),
            steps: game.steps(),
        };
        self.read(principal.source(), move || describe(game)).await
    }

    pub async fn game_pgn(&self, principal: &Principal, id: i64) -> Result<String, Error> {
        let game = self.whole_game(principal, id).await?;
        self.read(principal.source(), move || game.to_pgn()).await
    }

    pub(crate) async fn whole_game(&self, principal: &Principal, id: i64) -> Result<Game, Error> {
        Ok(self.visible_game(principal, id).await?.0)
    }

    /// A game with its collection, whoever may see it.
    pub(crate) async fn filed_game(&self, id: i64) -> Result<Option<(Game, i64)>, Error> {
        let Some(place) = Place::of(self.db(), id).await? else { return Ok(None) };
        let collection = place.collection;
        Ok(self.read(crate::limits::Source::Site, move || place.game()).await??.map(|game| (game, collection)))
    }

    /// Sets these tags, and drops those given no value. The others stay as they are, and so does the result unless
    /// one is given. So a correction undoes no other.
    pub async fn correct_game(
        &self,
        principal: &Principal,
        id: i64,
        tags: Vec<(String, String)>,
        result: Option<String>,
    ) -> Result<(), Error> {
        self.edit_game(principal, id, "corrected", move |game| corrected(game, &tags, result.as_deref()).map(Some))
            .await
    }

    pub async fn delete_game(&self, principal: &Principal, id: i64) -> Result<(), Error> {
        self.edit_game(principal, id, "deleted", |_| Ok(None)).await
    }

    async fn visible_game(&self, principal: &Principal, id: i64) -> Result<(Game, CollectionRecord), Error> {
        const NO_GAME: Error = Error::NotFound(Missing::Game);
        let (db, hidden) = (self.db(), self.accounts.hidden_from_principal(principal).await?);
        let place = Place::of(db, id).await?.ok_or(NO_GAME)?;
        let collection = CollectionRecord::by_id(db, place.collection).await?;
        let collection =
            collection.filter(|it| it.is_searchable(principal) && !it.is_hidden(&hidden)).ok_or(NO_GAME)?;
        let game = self.read(principal.source(), move || place.game()).await??.ok_or(NO_GAME)?;
        if has_hidden_player(&game, &hidden) { Err(NO_GAME) } else { Ok((game, collection)) }
    }

    async fn edit_game(
        &self,
        principal: &Principal,
        id: i64,
        verb: &str,
        edit: impl FnOnce(Game) -> Result<Option<Game>, Error> + Send + 'static,
    ) -> Result<(), Error> {
        principal.require_login()?;
        let mut change = self.change().await?;
        let place = Place::of(change.db(), id).await?.ok_or(Error::NotFound(Missing::Game))?;
        let collection = CollectionRecord::by_id(change.db(), place.collection)
            .await?
            .filter(|record| record.is_searchable(principal));
        let collection = collection.ok_or(Error::NotFound(Missing::Game))?;
        collection.require_manager(principal, Missing::Game)?;
        if change.edit(self, place, edit).await? == Edit::Missed {
            return Err(Error::NotFound(Missing::Game));
        }
        // Longer tags must not be a way round the quota.
        let after =
            CollectionRecord::by_id(change.db(), collection.id).await?.filter(|after| after.bytes > collection.bytes);
        if after.is_some_and(|after| after.is_out_of_bytes()) {
            return Err(over_quota());
        }
        self.log_and_commit(change, principal, &format!("{verb} archive game {id}")).await?;
        self.indexer.catch_up_or_log().await;
        Ok(())
    }
}

pub(super) fn has_hidden_player(game: &Game, hidden: &Hidden) -> bool {
    ["White", "Black"].into_iter().filter_map(|side| game.tags.get(side)).any(|name| hidden.has_person(name))
}

fn corrected(mut game: Game, tags: &[(String, String)], result: Option<&str>) -> Result<Game, Error> {
    if !game.tags.is_within_limits() {
        return Err(Error::Invalid(Invalid::TooManyTagsToEdit));
    }
    if let Some(result) = result {
        game.result = result.parse().map_err(|_| Invalid::GameResult)?;
    }
    if tags.len() > 2 * MAX_TAGS {
        return Err(Invalid::Correction(Cause::TooManyTags).into());
    }
    for (name, value) in tags.iter().map(|(name, value)| (name.trim(), value.trim())) {
        if value.is_empty() && game.tags.get(name).is_none() {
            continue;
        }
        let is_name = name.starts_with(|c: char| c.is_ascii_alphabetic())
            && name.chars().all(|c| c.is_ascii_alphanumeric() || c == '_');
        if !is_name {
            return Err(Invalid::TagName(name.to_owned()).into());
        }
        if ["FEN", "SetUp", "Result"].iter().any(|fixed| fixed.eq_ignore_ascii_case(name)) {
            return Err(Invalid::DerivedTag(name.to_owned()).into());
        }
        check_tag(name, value).map_err(Invalid::TagValue)?;
        game.tags.set(name, value);
    }
    let mut header = Game::new(game.start().clone(), game.result);
    game.tags.iter().filter(|(_, value)| !value.is_empty()).for_each(|(name, value)| header.tags.set(name, value));
    // Reading them again puts dates into their standard form and checks the limits, as an import would.
    game.tags = match super::first_game(header.to_pgn().as_bytes()) {
        Err(Error::Invalid(Invalid::Pgn(rejection))) => return Err(Invalid::Correction(rejection.cause).into()),
        read => read?.ok_or(Error::NotFound(Missing::Game))?.tags,
    };
    Ok(game)
}
