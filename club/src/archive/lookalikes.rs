//! Offers the games of a collection that look like one game, and merges them or keeps them apart.

use std::collections::HashSet;

use kempelen_archive::Game;
use kempelen_archive::view::Lookalikes;

use super::Archive;
use super::blocks::{Change, Edit, Place};
use super::collections::CollectionRecord;
use crate::limits::Source;
use crate::{Error, Invalid, Missing, Principal};

/// A page of them, which keeps the archive's lock for a fraction of a second.
const PAIRS_ON_A_PAGE: usize = 20;
const PAIRS_IN_A_COMMAND: usize = 2000;

fn most_pairs(principal: &Principal) -> usize {
    if principal.member().is_some() { PAIRS_ON_A_PAGE } else { PAIRS_IN_A_COMMAND }
}

fn require_comparable(record: &CollectionRecord, principal: &Principal) -> Result<(), Error> {
    record.require_manager(principal, Missing::Collection)?;
    match record {
        _ if !record.is_searchable(principal) => Err(Error::NotFound(Missing::Collection)),
        _ if record.site => Err(Invalid::SiteGamesAreDistinct.into()),
        _ => Ok(()),
    }
}

impl Archive {
    /// The first pairs, and how many there are.
    pub async fn lookalikes(&self, principal: &Principal, collection: i64) -> Result<Lookalikes, Error> {
        principal.require_login()?;
        let record = CollectionRecord::by_id(self.db(), collection).await?;
        require_comparable(&record.ok_or(Error::NotFound(Missing::Collection))?, principal)?;
        self.find_lookalikes(principal.source(), collection, most_pairs(principal)).await
    }

    pub(super) async fn find_lookalikes(
        &self,
        source: Source,
        collection: i64,
        most: usize,
    ) -> Result<Lookalikes, Error> {
        let distinct = sqlx::query_as("SELECT earlier, later FROM archive_distinct_games WHERE collection = $1");
        let distinct: HashSet<(i64, i64)> = distinct.bind(collection).fetch_all(self.db()).await?.into_iter().collect();
        let index = self.indexer.catch_up().await?.within(&[collection]);
        self.read(source, move || {
            index.lookalikes(most, |one, other| distinct.contains(&(one.min(other), one.max(other))))
        })
        .await
    }

    /// The first game of each pair takes all that the second adds to it, and the second goes. A pair that has lost a
    /// game meanwhile is passed over.
    pub async fn merge_games(&self, principal: &Principal, collection: i64, pairs: &[(i64, i64)]) -> Result<(), Error> {
        let (mut change, record) = self.manage_collection(principal, collection).await?;
        require_comparable(&record, principal)?;
        if pairs.len() > most_pairs(principal) {
            return Err(Invalid::TooManyMerges { most: most_pairs(principal) }.into());
        }
        for &(original, copy) in pairs.iter().filter(|(original, copy)| original != copy) {
            self.merge_pair(&mut change, collection, original, copy).await?;
        }
        self.log_and_commit(change, principal, &format!("merged duplicates in collection {collection}")).await?;
        self.indexer.catch_up_or_log().await;
        Ok(())
    }

    pub async fn keep_apart(
        &self,
        principal: &Principal,
        collection: i64,
        (one, other): (i64, i64),
    ) -> Result<(), Error> {
        let (mut change, record) = self.manage_collection(principal, collection).await?;
        require_comparable(&record, principal)?;
        for game in [one, other] {
            place_in(&mut change, collection, game).await?;
        }
        sqlx::query("INSERT INTO archive_distinct_games (collection, earlier, later) VALUES ($1, $2, $3) ON CONFLICT DO NOTHING")
            .bind(collection)
            .bind(one.min(other))
            .bind(one.max(other))
            .execute(change.db())
            .await?;
        Ok(change.commit().await?)
    }

    async fn merge_pair(&self, change: &mut Change, collection: i64, original: i64, copy: i64) -> Result<(), Error> {
        let place = place_in(change, collection, copy).await?;
        let Some(copied) = self.pack(move || place.game()).await?? else { return Ok(()) };
        let absorb = move |mut game: Game| {
            if !game.runs_like(&copied) {
                return Err(Invalid::NotCopies(original, copy).into());
            }
            game.absorb_moves(&copied);
            game.absorb_tags(&copied);
            if game.is_within_limits() { Ok(Some(game)) } else { Err(Invalid::CopiesTooLarge(original, copy).into()) }
        };
        let place = place_in(change, collection, original).await?;
        if change.edit(self, place, absorb).await? != Edit::Missed {
            // The two may share a block, so it is read again.
            let place = place_in(change, collection, copy).await?;
            change.merge_away(self, place, original).await?;
        }
        Ok(())
    }
}

async fn place_in(change: &mut Change, collection: i64, game: i64) -> Result<Place, Error> {
    let place = Place::of(change.db(), game).await?.filter(|place| place.collection == collection);
    place.ok_or(Error::NotFound(Missing::Game))
}
