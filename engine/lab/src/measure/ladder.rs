//! Measures the site's levels: each against the one below, and how often each leaves a piece hanging.

use anyhow::{Context, Result};
use kempelen_engine::board::{Color, Game, Position, Role};
use kempelen_engine::search::{Control, Limits, Searcher, Setup};

use crate::arena::{self, Conditions, Entrant, PlayedGame, Tally, elo};
use crate::workers;

/// What a capture must win outright to show that a piece hung: a minor piece for a pawn.
const HANGING_CENTIPAWNS: i32 = 200;
/// Beyond this the game is decided, and giving up a piece may be the simplest way.
const DECIDED_CENTIPAWNS: i32 = 700;
const JUDGE_NODES: u64 = 5_000;

/// Plays each level against the one below, and level 1 against a random mover. With an anchor, it rates them.
#[derive(clap::Args)]
pub struct Args {
    /// The games for each level from the first; a shorter list leaves out the slow top levels
    #[arg(long, value_delimiter = ',', default_value = "200,200,200,200,100,100,60,30", value_parser = clap::value_parser!(u64).range(1..))]
    games: Vec<u64>,
    /// A player of known strength, as in a match, with a `pace=` of its own
    #[arg(long, requires = "anchor_rating")]
    anchor: Option<Entrant>,
    #[arg(long)]
    anchor_rating: Option<f64>,
    /// The level that plays the anchor, which should be about as strong
    #[arg(long, default_value_t = 7, value_parser = clap::value_parser!(u8).range(1..=8))]
    anchor_level: u8,
    #[arg(long, default_value_t = 100, value_parser = clap::value_parser!(u64).range(1..))]
    anchor_games: u64,
    #[arg(long, default_value_t = workers::default_count())]
    concurrency: usize,
}

struct Rung {
    tally: Tally,
    games: u64,
    /// Games in which the upper level, and the lower, left a piece hanging.
    careless_games: [u64; 2],
}

pub fn run(args: &Args) -> Result<()> {
    let mut heights = Vec::new();
    for (level, &games) in (1..).zip(&args.games) {
        let Rung { tally, games, careless_games } = measure(level, games, args.concurrency)?;
        heights.push(heights.last().map_or(0.0, |below| below + lead(&tally)));
        let [upper, lower] = careless_games.map(|count| 100 * count / games);
        println!("level {level}: {tally}; a piece hung in {upper}% and {lower}% of games");
    }
    let (Some(anchor), Some(rating)) = (&args.anchor, args.anchor_rating) else { return Ok(()) };
    let height = *heights.get(usize::from(args.anchor_level) - 1).context("the anchor's level was left out")?;
    let tally = play_against(args.anchor_level, anchor, args.anchor_games, args.concurrency, |_, _| Ok(()))?;
    println!("level {} against {}: {tally}", args.anchor_level, anchor.name);
    let lowest = rating + lead(&tally) - height;
    println!("ratings: {:.0?}", heights.iter().map(|height| lowest + height).collect::<Vec<_>>());
    Ok(())
}

/// A clean sweep shows only the least that the difference can be.
fn lead(tally: &Tally) -> f64 {
    let [least, most] = tally.interval();
    match elo(tally.score()) {
        f64::INFINITY => least,
        f64::NEG_INFINITY => most,
        measured => measured,
    }
}

/// A match of `level` against the one below.
fn play(
    level: u8,
    games: u64,
    concurrency: usize,
    observe: impl FnMut(&PlayedGame, Color) -> Result<()> + Send,
) -> Result<Tally> {
    let lower: Entrant = if level == 1 { "random".parse()? } else { format!("level={}", level - 1).parse()? };
    play_against(level, &lower, games, concurrency, observe)
}

fn play_against(
    level: u8,
    opponent: &Entrant,
    games: u64,
    concurrency: usize,
    observe: impl FnMut(&PlayedGame, Color) -> Result<()> + Send,
) -> Result<Tally> {
    let player: Entrant = format!("level={level}").parse()?;
    arena::play([&player, opponent], &Conditions::unhurried(games, concurrency, level.into()), observe)
}

fn measure(level: u8, games: u64, concurrency: usize) -> Result<Rung> {
    let (mut careless_games, mut judge) = ([0; 2], Searcher::new(Setup::new(1)));
    let tally = play(level, games, concurrency, |game, color| {
        judge.reset();
        for (count, color) in careless_games.iter_mut().zip([color, !color]) {
            *count += u64::from(hangs_a_piece(game, color, &mut judge)?);
        }
        Ok(())
    })?;
    Ok(Rung { tally, games: games.next_multiple_of(2), careless_games })
}

/// Whether `color`, while not yet lost, left a piece to be taken for nothing, with no tactics to excuse it.
fn hangs_a_piece(played: &PlayedGame, color: Color, judge: &mut Searcher) -> Result<bool> {
    let mut score = |game: &Game| {
        let limits = Limits { soft_nodes: Some(JUDGE_NODES), ..Limits::default() };
        judge.search(game, &limits, Control::untimed()).lines.first().map_or(0, |line| line.score.centipawns())
    };
    let mut game = played.start.clone();
    for text in &played.moves {
        let before = game.clone();
        let mv = game.play_uci(text)?;
        let gain = before.position().victim(mv).map_or(0, Role::value);
        if before.position().turn() == color && can_win_a_piece(game.position(), gain + HANGING_CENTIPAWNS) {
            let (could_have_had, has) = (score(&before), -score(&game));
            if could_have_had.abs() < DECIDED_CENTIPAWNS && could_have_had - has >= HANGING_CENTIPAWNS {
                return Ok(true);
            }
        }
    }
    Ok(false)
}

fn can_win_a_piece(position: &Position, centipawns: i32) -> bool {
    let wins = |mv| position.victim(mv) > Some(Role::Pawn) && position.exchange_reaches(mv, centipawns);
    position.legal_moves().into_iter().any(wins)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn level_1_beats_a_random_mover_but_hangs_a_piece_in_most_games() {
        let tally = play(1, 30, 2, |_, _| Ok(())).unwrap();
        assert!(tally.score() > 0.85, "{tally}");
        // A random mover is lost too soon for a blunder to count, so this is judged against level 2.
        let Rung { games, careless_games: [_, careless_games], .. } = measure(2, 30, 2).unwrap();
        assert!(2 * careless_games > games, "{careless_games} of {games}");
    }

    #[test]
    fn each_level_beats_the_one_below() {
        for (level, games) in [(2, 20), (3, 16), (4, 12), (5, 10), (6, 8), (7, 6), (8, 2)] {
            let tally = play(level, games, 2, |_, _| Ok(())).unwrap();
            assert!(tally.score() > 0.6, "level {level}: {tally}");
        }
    }
}
