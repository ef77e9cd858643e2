//! Makes a segment from stored blocks.

use std::{io, path::Path};

use foldhash::HashMap;

use super::{
    file::{Draft, Segment},
    headers::{date_number, eco_number, rating},
    openings::{CATALOGUE, write_tagged_name},
    plan::MAX_SEGMENT_GAMES,
    positions::{self, Structures, Visits},
    replay::Replay,
    texts::TextsDraft,
};
use crate::storage::{Block, Head, MoveCode, Unreadable};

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
    /// As they are stored.
    moves: Vec<u8>,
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
        draft.move_starts.push(self.moves.len() as u32 / 2);
        self.moves.extend_from_slice(&moves[..moves.len() & !1]);
        self.scratch.clear();
        write_tagged_name(head.opening, &mut self.scratch);
        draft.tagged_openings.push(self.openings.place(&self.scratch));
        draft.ecos.push(eco_number(head.eco).unwrap_or(0));
    }

    fn finish(self) -> Option<Draft> {
        let Builder { mut draft, players, events, openings, fens, set_ups, moves, .. } = self;
        draft.move_starts.push(moves.len() as u32 / 2);
        draft.player_texts = players.finish();
        draft.event_texts = events.finish();
        draft.opening_texts = openings.finish();
        draft.fen_texts = fens.finish();
        draft.pack_moves(&moves)?;

        let starts = std::mem::take(&mut draft.move_starts);
        let game = |row: usize| {
            let start = positions::start(set_ups.get(&row).map_or("", String::as_str))?;
            Some((start, MoveCode::all(&moves[2 * starts[row] as usize..2 * starts[row + 1] as usize])))
        };
        let (mut structures, mut runs, mut run_ends) =
            (Structures::new(), Vec::with_capacity(moves.len() / 5), Vec::new());
        for row in 0..draft.ids.len() {
            let ((start, moves), first) = (game(row)?, runs.len());
            survey(start, moves, &mut draft, &mut runs);
            runs[first..].iter().for_each(|run| structures.count(run.structure, &mut draft.crowded_slots));
            run_ends.push(runs.len());
        }
        draft.crowded_slots.sort_unstable();

        let (mut visits, mut first) = (Visits::with_capacity(moves.len() / 3), 0);
        for (row, end) in run_ends.into_iter().enumerate() {
            let (start, moves) = game(row)?;
            visit(start, moves, row as u16, &runs[std::mem::replace(&mut first, end)..end], &structures, &mut visits);
        }
        drop(runs);
        draft.move_starts = starts;
        visits.write(&mut draft);
        Some(draft)
    }
}

/// The positions of a game that have one pawn structure.
#[derive(Clone, Copy)]
#[repr(C, packed(4))]
struct Run {
    structure: u64,
    first_ply: u32,
}

/// Notes the next game's opening and least material, and adds its runs.
fn survey(mut replay: Replay, moves: impl ExactSizeIterator<Item = MoveCode>, draft: &mut Draft, runs: &mut Vec<Run>) {
    let catalogue = &*CATALOGUE;
    let (mut opening, mut fewest_officers) = (catalogue.number_at(replay.key()), replay.material.officers());
    let mut last = runs.len();
    runs.resize(last + moves.len() + 2, Run { structure: replay.structure, first_ply: 0 });
    for (ply, code) in (1..).zip(moves) {
        // Captures only lower the number, so it is least before a promotion or at the end.
        if code.kind() != MoveCode::PLAIN {
            fewest_officers = lesser(fewest_officers, replay.material.officers());
        }
        let before = replay.structure;
        replay.play(code);
        opening = catalogue.number_at(replay.key()).or(opening);
        // Written every time and kept only if it is new, as a branch here would often be mispredicted.
        runs[last + 1] = Run { structure: replay.structure, first_ply: ply };
        last += usize::from(replay.structure != before);
    }
    runs.truncate(last + 1);
    draft.fewest_officers.push(lesser(fewest_officers, replay.material.officers()));
    if let Some(listed) = opening.and_then(|number| catalogue.get(number)) {
        draft.ecos[draft.openings.len()] = listed.eco;
    }
    draft.openings.push(opening.unwrap_or(0));
}

fn lesser(one: [u8; 2], other: [u8; 2]) -> [u8; 2] {
    [one[0].min(other[0]), one[1].min(other[1])]
}

/// The game is replayed only as far as its last crowded structure, which is mostly in the opening.
fn visit(
    mut replay: Replay,
    mut moves: impl Iterator<Item = MoveCode>,
    row: u16,
    runs: &[Run],
    structures: &Structures,
    visits: &mut Visits,
) {
    let mut played = 0;
    for (at, run) in runs.iter().enumerate() {
        if !structures.is_crowded(run.structure) {
            visits.add(run.structure, row, MoveCode::END);
            continue;
        }
        let end = runs.get(at + 1).map_or(u32::MAX, |next| next.first_ply);
        while played < end {
            let next = moves.next();
            if played >= run.first_ply {
                visits.add(replay.key(), row, next.unwrap_or(MoveCode::END));
            }
            let Some(next) = next else { return };
            replay.play(next);
            played += 1;
        }
    }
}
