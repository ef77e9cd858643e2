//! Works the ratings out again from the games' results, as they come.

use std::collections::{BTreeMap, HashMap, HashSet};

use kempelen_game::elo::{Rating, RatingPool, Standing};
use kempelen_game::{BySide, GameKind, GameResult, Side, TimeControl};

/// A member and a speed.
pub type Pool = (i64, String);

pub struct RatedResult {
    pub game: String,
    pub users: BySide<Option<i64>>,
    /// The engine's counts as it stands here.
    pub starting_ratings: BySide<Rating>,
    pub kind: GameKind,
    pub clock: Option<TimeControl>,
    pub days: Option<u8>,
    pub result: GameResult,
}

/// The rating before, and the change, by game and member.
pub type Ledger = HashMap<(String, i64), (i64, i64)>;

#[derive(Default)]
pub struct Replay {
    /// Each pool's games in the order that they ended, with what each changed.
    changes: BTreeMap<Pool, Vec<(String, i32)>>,
    counted: HashSet<String>,
}

impl Replay {
    /// Games that ended in one step may have done so in any order, so the ledger says which it was.
    pub fn catch_up(&mut self, results: &[RatedResult], ledger: &Ledger) -> Result<(), String> {
        let (voided, mut fresh): (Vec<_>, Vec<_>) = results.iter().partition(|game| game.result == GameResult::Void);
        let mut refunds: Vec<_> = voided.into_iter().filter(|game| self.counted.contains(&game.game)).collect();
        fresh.retain(|game| !self.counted.contains(&game.game));
        while !fresh.is_empty() || !refunds.is_empty() {
            let is_next = |game: &&RatedResult| {
                let is_entered = |((user, _), entry): (Pool, _)| ledger.get(&(game.game.clone(), user)) == Some(&entry);
                self.entries(game).into_iter().all(is_entered)
            };
            if let Some(game) = fresh.iter().position(is_next).map(|place| fresh.remove(place)) {
                for (pool, (_, change)) in self.entries(game) {
                    self.changes.entry(pool).or_default().push((game.game.clone(), change as i32));
                }
                self.counted.insert(game.game.clone());
            } else if let Some(voided) = refunds.pop() {
                self.changes.values_mut().for_each(|changes| changes.retain(|(game, _)| *game != voided.game));
                self.counted.remove(&voided.game);
            } else {
                return Err(format!(
                    "a replay gives {:?} for {}, unlike the ledger",
                    self.entries(fresh[0]),
                    fresh[0].game
                ));
            }
        }
        let entries: usize = self.changes.values().map(Vec::len).sum();
        if entries == ledger.len() {
            Ok(())
        } else {
            Err(format!("a replay has {entries} entries, and the ledger {}", ledger.len()))
        }
    }

    pub fn pools(&self) -> impl Iterator<Item = &Pool> {
        self.changes.keys()
    }

    pub fn standing(&self, pool: &Pool) -> Standing {
        self.changes.get(pool).into_iter().flatten().fold(Standing::default(), |before, (_, change)| {
            let rating = Rating(before.rating.0 + change);
            Standing { rating, peak: before.peak.max(rating), games: before.games + 1 }
        })
    }

    /// What the ledger should have for the game, if it is the next to end.
    fn entries(&self, game: &RatedResult) -> Vec<(Pool, (i64, i64))> {
        let is_between_people = game.users.white.is_some() && game.users.black.is_some();
        let kind = if is_between_people {
            RatingPool::between_people(game.kind, game.clock, game.days).unwrap()
        } else {
            RatingPool::Engines
        };
        let pool = |side: Side| game.users[side].map(|user| (user, kind.key().to_owned()));
        let entry = |side: Side| {
            let before = self.standing(&pool(side)?);
            let opponent = pool(!side).map_or(game.starting_ratings[!side], |pool| self.standing(&pool).rating);
            let after = before.after(kind, opponent, game.result.score(side)?);
            Some((pool(side)?, (before.rating.0.into(), (after.rating.0 - before.rating.0).into())))
        };
        Side::BOTH.into_iter().filter_map(entry).collect()
    }
}
