//! Makes a segment from stored blocks.

use std::{io, path::Path};

use foldhash::HashMap;

use super::{
    file::{Draft, Segment, span},
    headers::{date_number, eco_number, rating},
    openings::Classifier,
    plan::MAX_SEGMENT_GAMES,
    positions::{self, Visits},
    texts::TextsDraft,
};
use crate::storage::{Block, Head, MoveCode, Unreadable};

/// How many plies without a name end the search for a game's opening. Of the list's 3,810 lines, 40 have a longer gap.
const PATIENCE: usize = 12;

/// A game whose tags name its opening needs only the list's name for the family, which is far cheaper to find.
const PATIENCE_IF_TAGGED: usize = 2;

#[derive(Debug, thiserror::Error)]
pub enum BuildError {
    #[error(transparent)]
    Unreadable(#[from] Unreadable),
    #[error("cannot write the archive's index: {0}")]
    Write(#[from] io::Error),
}

impl Segment {
    /// Indexes blocks, each given with the id of its first slot, into a new file.
    pub fn build(blocks: &[(i64, Vec<u8>)], path: &Path) -> Result<Segment, BuildError> {
        let mut builder = Builder::default();
        for (first_id, data) in blocks {
            let block = Block::unpack(data)?;
            for (id, slot) in (*first_id..).zip(0..block.slots()) {
                if let Some((record, moves)) = block.parts(slot) {
                    let head = Head::read(record).filter(|_| builder.draft.ids.len() < MAX_SEGMENT_GAMES as usize);
                    builder.add(id, &head.ok_or(Unreadable::Damaged)?, moves);
                }
            }
        }
        builder.finish().ok_or(Unreadable::Damaged)?.save(path)?;
        Ok(Segment::open(path)?)
    }
}

#[derive(Default)]
struct Builder {
    draft: Draft,
    players: TextsDraft,
    events: TextsDraft,
    openings: TextsDraft,
    fens: TextsDraft,
    /// The start positions that are not the usual one, by row.
    set_ups: HashMap<usize, String>,
    classifier: Classifier,
    scratch: Vec<u8>,
}

impl Builder {
    fn add(&mut self, id: i64, head: &Head<'_>, moves: &[u8]) {
        let draft = &mut self.draft;
        if !head.fen.is_empty() {
            self.set_ups.insert(draft.ids.len(), head.fen.to_owned());
        }
        draft.ids.push(id);
        draft.results.push(head.result);
        draft.dates.push(date_number(if head.date.is_empty() { head.utc_date } else { head.date }));
        let [white, black] = head.ratings.map(rating);
        draft.white_ratings.push(white);
        draft.black_ratings.push(black);
        draft.mean_ratings.push(if white > 0 && black > 0 { white.midpoint(black) } else { white.max(black) });
        for (name, column) in head.players.into_iter().zip([&mut draft.whites, &mut draft.blacks]) {
            let place = *column.push_mut(self.players.place(name));
            draft.player_games.resize(draft.player_games.len().max(usize::from(place) + 1), 0);
            draft.player_games[usize::from(place)] += 1;
        }
        draft.events.push(self.events.place(head.event));
        draft.fens.push(self.fens.place(head.fen.as_bytes()));
        draft.move_starts.push(draft.moves.len() as u32);
        draft.moves.extend_from_slice(moves);
        self.add_opening(head, moves);
    }

    fn add_opening(&mut self, head: &Head<'_>, moves: &[u8]) {
        let ([name, variation], eco) = (head.opening, eco_number(head.eco));
        let patience = if name.is_empty() || eco.is_none() { PATIENCE } else { PATIENCE_IF_TAGGED };
        let listed = head.fen.is_empty().then(|| self.classifier.classify(moves, patience)).flatten();
        let listed_place = self.openings.place(listed.map_or("", |listed| listed.name).as_bytes());
        self.scratch.clear();
        self.scratch.extend_from_slice(name);
        if !variation.is_empty() {
            self.scratch.extend(b": ".iter().chain(variation));
        }
        self.draft.openings.push(if name.is_empty() { listed_place } else { self.openings.place(&self.scratch) });
        self.draft.listed_openings.push(listed_place);
        self.draft.ecos.push(eco.or_else(|| eco_number(listed?.eco.as_bytes())).unwrap_or(0));
    }

    fn finish(self) -> Option<Draft> {
        let Builder { mut draft, players, events, openings, fens, set_ups, classifier, .. } = self;
        drop(classifier);
        draft.move_starts.push(draft.moves.len() as u32);
        draft.player_texts = players.finish();
        draft.event_texts = events.finish();
        draft.opening_texts = openings.finish();
        draft.fen_texts = fens.finish();

        let mut visits = Visits::with_capacity(draft.moves.len() / 2 + draft.ids.len());
        let mut materials = HashMap::<u64, Vec<u16>>::default();
        let mut changes = Vec::new();
        for row in 0..draft.ids.len() {
            let mut replay = positions::start(set_ups.get(&row).map_or("", String::as_str))?;
            changes.push(replay.material.0);
            for code in MoveCode::all(span(&draft.moves, &draft.move_starts, row)) {
                visits.add(replay.key(), row as u16, code);
                replay.play(code);
                changes.push(replay.material.0);
            }
            visits.add(replay.key(), row as u16, MoveCode::END);
            // Material never comes back, so a game is listed once under each.
            changes.dedup();
            changes.drain(..).for_each(|material| materials.entry(material).or_default().push(row as u16));
        }
        visits.write(&mut draft);
        for (material, rows) in materials {
            draft.materials.push(material);
            draft.material_starts.push(draft.material_rows.len() as u32);
            draft.material_rows.extend(rows);
        }
        draft.material_starts.push(draft.material_rows.len() as u32);
        Some(draft)
    }
}
