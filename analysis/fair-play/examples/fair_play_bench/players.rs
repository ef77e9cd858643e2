//! Draws players and their games from files.

use std::collections::{BTreeMap, HashSet};
use std::fs::File;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use kempelen_archive::{Game, ReadError, Reader};
use kempelen_fair_play::{Census, GAMES_PER_PLAYER, Pace, SCREENED_GAMES, Sample, Scale, Scoresheet, player_key};
use kempelen_game::Side;
use xxhash_rust::xxh3::xxh3_64;

use crate::figures::band;

/// The network that plays like people is not trained on one game in this many, and only those are fitted on. In the
/// others, people's moves would seem likelier to it than they do in new games.
const UNSEEN_EVERY: usize = 40;
/// Shorter games have next to no moves that count.
const MIN_PLIES: usize = 24;
/// Parts of the names of events that are fast, online or not played in earnest, though no tag says so.
const NOT_SLOW: [&str; 11] = [
    "speed",
    "playoff",
    " tb",
    "chess.com",
    "lichess",
    "online",
    " int\n",
    "pro league",
    "titled",
    "showdown",
    "blind",
];

pub struct Player {
    pub sheets: Vec<Scoresheet>,
    pub is_helped: bool,
}

/// Single games from files without names. Each pace and band of rating gives one in turn, for as long as it has any.
pub fn online_sample(paths: &[PathBuf], count: usize) -> Result<Vec<Player>> {
    let (mut groups, mut number) = (BTreeMap::<_, Vec<Scoresheet>>::new(), 0);
    for path in paths {
        each_game(path, |game| {
            number += 1;
            if number % UNSEEN_EVERY == 0 && game.tags.get("TimeControl") != Some("?") {
                for sheet in sheets(game).filter(|sheet| sheet.pace != Some(Pace::Slow)) {
                    let is_timed = game.plies()[0].clock.is_some();
                    groups.entry((group(&sheet), is_timed)).or_default().push(sheet);
                }
            }
        })?;
    }
    Ok(in_turn(groups).take(count).map(|sheet| Player { sheets: vec![sheet], is_helped: false }).collect())
}

/// Players of slow games over the board. Those for the test come after those for the fit, and met none of them.
pub fn slow_players(path: &Path, fitted: usize, tested: usize) -> Result<(Vec<Player>, Vec<Player>)> {
    let mut census = Census::default();
    each_game(path, |game| {
        if is_slow(game) {
            census.count(game);
        }
    })?;
    let drawn: Vec<&str> = census.draw(GAMES_PER_PLAYER).into_iter().map(|(player, _)| player).collect();
    let mut fit = Sample::of(drawn.iter().copied().take(fitted));
    let mut test = Sample::of(drawn.iter().copied().skip(fitted).take(tested));
    each_game(path, |game| {
        let is_fitted = Side::BOTH.iter().any(|&side| player_key(game, side).is_some_and(|key| fit.has(key)));
        if is_slow(game) {
            if is_fitted { &mut fit } else { &mut test }.offer(game);
        }
    })?;
    let players = |sample: Sample| sample.into_sheets().into_iter().map(|sheets| Player { sheets, is_helped: false });
    Ok((players(fit).collect(), players(test).collect()))
}

/// Players with as many games at one pace as the site screens, each pace and band of rating in turn. Those for the test
/// come after those for the fit.
pub fn online_players(path: &Path, fitted: usize, tested: usize) -> Result<(Vec<Player>, Vec<Player>)> {
    let (mut unfinished, mut groups) = (BTreeMap::<_, Vec<Scoresheet>>::new(), BTreeMap::<_, Vec<_>>::new());
    let mut taken = HashSet::new();
    each_game(path, |game| {
        for sheet in sheets(game).filter(|sheet| sheet.pace != Some(Pace::Slow)) {
            let Some(name) = player_key(game, sheet.heading.side).filter(|&name| !taken.contains(name)) else {
                continue;
            };
            let (pace, band) = group(&sheet);
            let own = unfinished.entry((name.to_owned(), pace)).or_default();
            own.insert(0, sheet);
            if own.len() == SCREENED_GAMES as usize {
                groups.entry((pace, band)).or_default().push((xxh3_64(name.as_bytes()), std::mem::take(own)));
                taken.insert(name.to_owned());
            }
        }
    })?;
    groups.values_mut().for_each(|players| players.sort_by_key(|&(order, _)| order));
    let mut players = in_turn(groups).map(|(_, sheets)| Player { sheets, is_helped: false });
    Ok((players.by_ref().take(fitted).collect(), players.take(tested).collect()))
}

fn sheets(game: &Game) -> impl Iterator<Item = Scoresheet> {
    let sides = Side::BOTH.into_iter().filter(|_| game.plies().len() >= MIN_PLIES);
    let sheets = sides.map(|side| Scoresheet::new(game, side));
    sheets.filter(|sheet| sheet.rating.is_some() && sheet.pace.is_some()).map(|mut sheet| {
        sheet.scale = Scale::SAME;
        sheet
    })
}

fn group(sheet: &Scoresheet) -> (Option<Pace>, usize) {
    (sheet.pace, sheet.rating.map_or(0, |shown| band(shown.rating)))
}

fn in_turn<K, T>(groups: BTreeMap<K, Vec<T>>) -> impl Iterator<Item = T> {
    let mut placed: Vec<(usize, T)> = groups.into_values().flat_map(|group| group.into_iter().enumerate()).collect();
    placed.sort_by_key(|&(place, _)| place);
    placed.into_iter().map(|(_, item)| item)
}

/// Engines have no FIDE number, so asking for one also keeps out any that the census would not recognise.
fn is_slow(game: &Game) -> bool {
    let names = ["Event", "EventType", "Site"].map(|tag| game.tags.get(tag).unwrap_or_default().to_lowercase() + "\n");
    Pace::of(game, Side::White) == Some(Pace::Slow)
        && ["WhiteFideId", "BlackFideId"].iter().all(|tag| game.tags.get(tag).is_some())
        && !names.iter().any(|name| NOT_SLOW.iter().any(|part| name.contains(part)))
}

fn each_game(path: &Path, mut visit: impl FnMut(&Game)) -> Result<()> {
    for game in Reader::new(File::open(path).with_context(|| format!("cannot read {}", path.display()))?) {
        match game {
            Ok(game) => visit(&game),
            Err(ReadError::Rejected(_)) => {}
            Err(error) => return Err(error.into()),
        }
    }
    Ok(())
}
