//! Games that are probably one game, though their tags or last moves differ.

use std::hash::BuildHasher;

use foldhash::fast::FixedState;

use super::{Index, file::Columns, folding::words, names::may_be_same, texts::Texts};
use crate::view::{Lookalike, Lookalikes};

/// Scoresheets and electronic boards disagree on the last move or two.
const MOST_EXTRA_PLIES: usize = 4;

/// Games are compared if they share this many plies: the greater number, unless they are too short for it.
const SHARED_PLIES: [usize; 2] = [10, 24];

/// So many shared plies are rarely chance, so names may then be missing, or transcribed differently.
const TELLING_PLIES: usize = 30;
const LEAST_LIKENESS: f64 = 0.8;

/// In the order of their moves and dates, copies stand this close together.
const NEIGHBOURS: usize = 16;

const UNKNOWN_RESULT: u8 = 3;

struct Candidate<'a> {
    segment: usize,
    columns: &'a Columns<'a>,
    row: usize,
    moves: Vec<u16>,
}

impl Index {
    /// Lists the first `most` pairs, but none of those that `are_distinct` knows by their ids.
    pub fn lookalikes(&self, most: usize, are_distinct: impl Fn(i64, i64) -> bool) -> Lookalikes {
        let (all, mut pairs): (Vec<_>, _) = (self.columns().collect(), Vec::new());
        let [short, long] = SHARED_PLIES;
        for (shared, lengths) in [(short, short..long + MOST_EXTRA_PLIES), (long, long..usize::MAX)] {
            let mut keys = Vec::new();
            for (segment, columns) in all.iter().enumerate() {
                let rows = (0..columns.ids.len()).filter(|&row| lengths.contains(&(columns.plies(row) as usize)));
                let key = |row| {
                    columns.moves_of(row).take(shared).fold(0, |key, code| FixedState::default().hash_one((key, code)))
                };
                keys.extend(rows.map(|row| (key(row) as u32, segment as u32, row as u16)));
            }
            keys.sort_unstable();
            for group in keys.chunk_by(|one, other| one.0 == other.0).filter(|group| group.len() > 1) {
                let candidate = |&(_, segment, row): &(u32, u32, u16)| {
                    let (segment, row) = (segment as usize, usize::from(row));
                    Candidate {
                        segment,
                        columns: &all[segment],
                        row,
                        moves: all[segment].moves_of(row).map(|code| code.0).collect(),
                    }
                };
                let mut group: Vec<_> = group.iter().map(candidate).collect();
                group.sort_by(|one, other| {
                    (&one.moves, one.date(), one.id()).cmp(&(&other.moves, other.date(), other.id()))
                });
                let mut originals: Vec<&Candidate<'_>> = Vec::new();
                for game in &group {
                    let is_original =
                        |other: &&&Candidate<'_>| other.is_copied_by(game) && !are_distinct(other.id(), game.id());
                    match originals.iter().rev().take(NEIGHBOURS).find(is_original) {
                        // The other round finds those.
                        Some(original) if shared == short && original.moves.len() >= long => {}
                        Some(original) => pairs.push([original, &game].map(|one| (one.id(), one.segment, one.row))),
                        None => originals.push(game),
                    }
                }
            }
        }
        pairs.sort_unstable();
        let described = |pair: &[(i64, usize, usize); 2]| {
            let [original, copy] = pair.map(|(_, segment, row)| self.summary(segment, row));
            Lookalike { original, copy }
        };
        Lookalikes { total: pairs.len() as u64, pairs: pairs.iter().take(most).map(described).collect() }
    }
}

impl Candidate<'_> {
    fn id(&self) -> i64 {
        self.columns.ids[self.row]
    }

    fn date(&self) -> u32 {
        self.columns.dates[self.row]
    }

    fn players(&self) -> [&[u8]; 2] {
        [self.columns.whites, self.columns.blacks]
            .map(|side| Texts::new(self.columns.player_texts).folded(side[self.row].into()))
    }

    fn start(&self) -> &str {
        Texts::new(self.columns.fen_texts).get(self.columns.fens[self.row])
    }

    fn is_copied_by(&self, copy: &Candidate<'_>) -> bool {
        let results = [self, copy].map(|game| game.columns.results[game.row]);
        let is_telling = self.moves.len() >= TELLING_PLIES;
        let is_same_player = |(one, other): (&[u8], &[u8])| match one.is_empty() || other.is_empty() {
            true => is_telling,
            false => may_be_same(one, other) || (is_telling && sound_alike(one, other)),
        };
        copy.moves.starts_with(&self.moves)
            && copy.moves.len() - self.moves.len() <= MOST_EXTRA_PLIES
            && (results[0] == results[1] || results.contains(&UNKNOWN_RESULT))
            && may_be_same_day(self.date(), copy.date())
            && self.start() == copy.start()
            && self.players().into_iter().zip(copy.players()).all(is_same_player)
    }
}

fn may_be_same_day(one: u32, other: u32) -> bool {
    [!0 << 9, 15 << 5, 31].into_iter().all(|part| one & part == 0 || other & part == 0 || one & part == other & part)
}

/// As `Korchnoi` and `Kortschnoj` do.
fn sound_alike(one: &[u8], other: &[u8]) -> bool {
    let long_words =
        |name| words(name).filter(|word| word.len() > 3).map(<[u8]>::to_ascii_lowercase).collect::<Vec<_>>();
    let (one, other) = (long_words(one), long_words(other));
    one.iter().any(|word| other.iter().any(|other| strsim::generic_jaro_winkler(word, other) >= LEAST_LIKENESS))
}
