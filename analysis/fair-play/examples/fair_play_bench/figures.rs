//! The tables that the benchmark prints.

use kempelen_fair_play::{Baseline, JudgedGame, Pace, RATING_BANDS, Report, Scale};
use kempelen_game::elo::Rating;
use rand::rngs::StdRng;
use rand::{Rng, SeedableRng};

use crate::bench::JudgedPlayer;

const BANDS: usize = RATING_BANDS.len() + 1;
const SHARES_OF_HELP: [f64; 4] = [1.0, 0.5, 0.25, 0.1];
const FEWER_GAMES: [usize; 3] = [3, 5, 10];
/// A made-up club has so many members, whose ratings are all this far too low.
const CLUB_SIZE: usize = 20;
const CLUB_ERROR: i32 = 400;
/// As many as the site takes of each.
const PEER_GAMES: usize = 8;

pub fn band(rating: Rating) -> usize {
    RATING_BANDS.partition_point(|&start| start <= rating.0)
}

pub fn print(baseline: &Baseline, players: &[JudgedPlayer], with_clubs: bool) {
    let assess = |players: &[Vec<JudgedGame>], most: usize| -> Vec<Report> {
        players.iter().map(|games| baseline.assess("", &games[..games.len().min(most)], None)).collect()
    };
    println!(
        "\n| Players | Number | Moves | Mean z | Deviation | Lowest | Highest | Flagged | 95% interval | Three z's |"
    );
    println!("|---|--:|--:|--:|--:|--:|--:|--:|--:|--:|");
    let table = |name: &str, players: &[Vec<JudgedGame>], in_detail: bool| {
        let reports = assess(players, usize::MAX);
        row(name, &reports.iter().collect::<Vec<_>>());
        for index in (0..BANDS).filter(|_| in_detail) {
            let from = index.checked_sub(1).map_or(0, |below| RATING_BANDS[below]);
            let members: Vec<_> = reports.iter().filter(|report| band(report.rating) == index).collect();
            row(&format!("… rated from {from}"), &members);
        }
        for pace in Pace::ALL.into_iter().filter(|_| in_detail) {
            let members = reports.iter().zip(players).filter(|(_, games)| games[0].sheet.pace == Some(pace));
            row(&format!("… at {}", pace.name()), &members.map(|(report, _)| report).collect::<Vec<_>>());
        }
        for games in FEWER_GAMES.into_iter().filter(|_| in_detail) {
            row(&format!("… in {games} games"), &assess(players, games).iter().collect::<Vec<_>>());
        }
    };
    let honest: Vec<_> = players.iter().map(|player| player.own.clone()).collect();
    let helped = |share: f64| -> Vec<_> {
        let mut random = StdRng::seed_from_u64(1);
        players.iter().map(|player| with_help(player, share, &mut random)).collect()
    };
    table("Honest", &honest, true);
    for share in SHARES_OF_HELP {
        let helped: Vec<_> = helped(share).into_iter().flatten().collect();
        table(&format!("Helped in {:.0}% of moves", 100.0 * share), &helped, share >= 0.5);
    }

    if !with_clubs {
        return;
    }
    let scales = club_scales(baseline, &honest);
    let in_clubs = |players: Vec<Option<Vec<JudgedGame>>>, is_calibrated: bool| -> Vec<_> {
        let scale = |index: usize| if is_calibrated { scales[index] } else { Scale::SAME };
        players.into_iter().enumerate().filter_map(|(index, games)| Some(underrated(&games?, scale(index)))).collect()
    };
    let everyone = || honest.iter().cloned().map(Some).collect();
    table(&format!("Honest, rated {CLUB_ERROR} too low"), &in_clubs(everyone(), false), false);
    table("… and set beside their club", &in_clubs(everyone(), true), false);
    table("… and helped in 50%", &in_clubs(helped(0.5), true), false);
    table("… and helped in 100%", &in_clubs(helped(1.0), true), false);
}

/// For each player, what the other members of a club of underrated players say of its scale.
fn club_scales(baseline: &Baseline, players: &[Vec<JudgedGame>]) -> Vec<Scale> {
    let scale = |index: usize| {
        let pace = players[index][0].sheet.pace;
        let others = (1..players.len()).map(|step| &players[(index + step) % players.len()]);
        let peers = others.filter(|games| games[0].sheet.pace == pace).take(CLUB_SIZE - 1);
        let peers: Vec<_> = peers.map(|games| underrated(&games[..games.len().min(PEER_GAMES)], Scale::SAME)).collect();
        baseline.calibrate(&peers)
    };
    (0..players.len()).map(scale).collect()
}

fn underrated(games: &[JudgedGame], scale: Scale) -> Vec<JudgedGame> {
    let mut games = games.to_vec();
    for game in &mut games {
        game.sheet.scale = scale;
        game.sheet.rating.iter_mut().for_each(|shown| shown.rating.0 -= CLUB_ERROR);
    }
    games
}

/// The player's games with a random share of their moves replaced by the helper's.
fn with_help(player: &JudgedPlayer, share: f64, random: &mut StdRng) -> Option<Vec<JudgedGame>> {
    let mut games = player.helped.clone()?;
    for (game, own) in games.iter_mut().zip(&player.own) {
        for index in (0..own.judgements.len()).filter(|_| random.random::<f64>() >= share) {
            game.sheet.turns[index].played = own.sheet.turns[index].played;
            game.judgements[index] = own.judgements[index].clone();
        }
    }
    Some(games)
}

fn row(name: &str, reports: &[&Report]) {
    if reports.is_empty() {
        return;
    }
    let count = reports.len() as f64;
    let mean = |of: fn(&Report) -> f64| reports.iter().map(|report| of(report)).sum::<f64>() / count;
    let scores = || reports.iter().map(|report| report.z);
    let centre = mean(|report| report.z);
    let deviation = (scores().map(|z| (z - centre).powi(2)).sum::<f64>() / (count - 1.0).max(1.0)).sqrt();
    let flagged = reports.iter().filter(|report| report.flagged).count();
    let (low, high) = wilson_interval(flagged as f64 / count, count);
    println!(
        "| {name} | {count} | {:.0} | {centre:.2} | {deviation:.2} | {:.2} | {:.2} | {flagged} | {:.1}–{:.1}% | {:.2}, {:.2}, {:.2} |",
        mean(|report| report.moves as f64),
        scores().fold(f64::INFINITY, f64::min),
        scores().fold(f64::NEG_INFINITY, f64::max),
        100.0 * low,
        100.0 * high,
        mean(|report| report.overall.move_match.z),
        mean(|report| report.overall.equal_top.z),
        mean(|report| report.overall.scaled_error.z),
    );
}

fn wilson_interval(share: f64, count: f64) -> (f64, f64) {
    const Z: f64 = 1.96;
    let pull = Z * Z / count;
    let (centre, reach) = (share + pull / 2.0, Z * (share * (1.0 - share) / count + pull / count / 4.0).sqrt());
    (((centre - reach) / (1.0 + pull)).max(0.0), (centre + reach) / (1.0 + pull))
}
