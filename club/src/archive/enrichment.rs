//! Gives a stored game the annotations and tags that a duplicate of it brings.

use std::collections::HashMap;

use kempelen_archive::Game;
use kempelen_archive::storage::{Block, Packed, Unreadable};
use kempelen_archive::view::ImportCounts;

use super::Archive;
use super::blocks::{Change, Edit, Place};
use super::collections::CollectionRecord;
use super::deduplicator::{Fingerprints, Repeat};
use crate::Error;
use crate::store::damaged;

#[derive(Default)]
pub struct Enrichment {
    pub counts: ImportCounts,
    /// The games whose annotations, joined, would be past the limits.
    pub too_large: Vec<i64>,
}

impl Change {
    /// `repeats` are of games in the stored block `id`.
    pub async fn enrich_block(
        &mut self,
        archive: &Archive,
        (collection, id): (&CollectionRecord, i64),
        repeats: Vec<Repeat>,
        stored: &mut Fingerprints,
        outcome: &mut Enrichment,
    ) -> Result<(), Error> {
        let data = sqlx::query_scalar("SELECT data FROM archive_blocks WHERE id = $1").bind(id);
        let data: Vec<u8> = data.fetch_one(self.db()).await?;
        // The site's own games are linked to by their ids.
        let (old_bytes, may_move) = (data.len(), !collection.site);
        let enriched = archive.pack(move || enriched(&data, &repeats, may_move)).await?.map_err(damaged)?;
        outcome.counts.enriched += enriched.games;
        outcome.too_large.extend(enriched.too_large.iter().map(|&slot| id + slot as i64));
        if let Some(block) = enriched.block {
            self.rewrite(collection.id, id, old_bytes, block, enriched.moved.len() as i64).await?;
        }
        for block in enriched.moved {
            block.fingerprints.iter().for_each(|&fingerprint| stored.insert(fingerprint, self.next_game));
            self.append(collection.id, block).await?;
        }
        Ok(())
    }

    /// The game's tags have been corrected since, so only the annotations are taken.
    pub async fn enrich_corrected(
        &mut self,
        archive: &Archive,
        (id, repeat): (i64, Repeat),
        outcome: &mut Enrichment,
    ) -> Result<(), Error> {
        let Some(place) = Place::of(self.db(), id).await? else { return Ok(()) };
        let absorb = move |mut game: Game| {
            if let Some(copy) = repeat.block.game(repeat.slot).map_err(damaged)?.filter(|copy| game.runs_like(copy)) {
                game.absorb_moves(&copy);
            }
            if game.is_within_limits() { Ok(Some(game)) } else { Err(crate::Invalid::CopiesTooLarge(id, id).into()) }
        };
        match self.edit(archive, place, absorb).await {
            Err(Error::Invalid(_)) => outcome.too_large.push(id),
            edit => outcome.counts.enriched += u64::from(edit? == Edit::Made),
        }
        Ok(())
    }
}

#[derive(Default)]
struct Enriched {
    /// `None` if nothing has changed.
    block: Option<Packed>,
    games: u64,
    /// A game each, for which the block has no more room.
    moved: Vec<Packed>,
    too_large: Vec<usize>,
}

fn enriched(data: &[u8], repeats: &[Repeat], may_move: bool) -> Result<Enriched, Unreadable> {
    let (mut block, mut outcome) = (Block::unpack(data)?, Enriched::default());
    let mut copies = HashMap::<_, Vec<&Repeat>>::new();
    repeats.iter().for_each(|repeat| copies.entry(repeat.fingerprint).or_default().push(repeat));
    for slot in 0..block.slots() {
        let copies = block.fingerprint(slot).and_then(|fingerprint| copies.remove(&fingerprint)).unwrap_or_default();
        let mut changed: Option<Game> = None;
        for repeat in copies.into_iter().filter(|repeat| !block.is_same(slot, &repeat.block, repeat.slot)) {
            let before = changed.clone().map_or_else(|| block.game(slot), |game| Ok(Some(game)))?;
            let Some((before, copy)) = before.zip(repeat.block.game(repeat.slot)?) else { continue };
            let mut game = before.clone();
            if game.runs_like(&copy) {
                game.absorb_moves(&copy);
                game.absorb_tags(&copy);
            }
            match game {
                _ if game == before => {}
                _ if !game.is_within_limits() => outcome.too_large.push(slot),
                _ => (changed, outcome.games) = (Some(game), outcome.games + 1),
            }
        }
        match changed {
            Some(game) if may_move && block.is_swollen() => {
                let mut own = Block::default();
                own.push(&game);
                outcome.moved.push(own.pack());
                block.replace(slot, None);
            }
            Some(game) => block.replace(slot, Some(&game)),
            None => {}
        }
    }
    outcome.block = (outcome.games > 0).then(|| block.pack());
    Ok(outcome)
}
