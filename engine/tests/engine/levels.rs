use std::cell::Cell;
use std::collections::HashSet;
use std::sync::atomic::AtomicBool;

use kempelen_engine::{Level, Player, Turn, TurnClock, TurnError};

use crate::{LIVELY_STARTS, position};

fn turn<'a>(start_fen: &'a str, moves: &'a [String], level: u8) -> Turn<'a> {
    Turn { start_fen, chess960: false, moves, level: Level::new(level).unwrap(), clock: None, seed: 1 }
}

fn choose(player: &mut Player, turn: &Turn<'_>) -> Result<String, TurnError> {
    player.choose(turn, &|| 0, &AtomicBool::new(false))
}

#[test]
fn there_are_eight_levels_with_rising_ratings() {
    let levels: Vec<Level> = (0..=u8::MAX).filter_map(Level::new).collect();
    assert_eq!(levels.iter().map(|level| level.number()).collect::<Vec<_>>(), [1, 2, 3, 4, 5, 6, 7, 8]);
    assert!(levels.windows(2).all(|pair| pair[0].rating() < pair[1].rating()));
}

#[test]
fn the_seed_alone_decides_the_opening_and_every_level_varies_it() {
    let (mut player, reply_to) = (Player::new(), ["e2e4".to_owned()]);
    for level in 1..=8 {
        let mut reply = |seed| choose(&mut player, &Turn { seed, ..turn(LIVELY_STARTS[0], &reply_to, level) }).unwrap();
        let replies: Vec<String> = (0..12).map(&mut reply).collect();
        assert!(replies.iter().collect::<HashSet<_>>().len() > 1, "level {level} always plays {}", replies[0]);
        assert_eq!(reply(0), replies[0]);
    }
}

#[test]
fn castling_is_written_as_the_variant_wants() {
    // Castling is the only mate.
    let mate = turn("8/8/B7/6N1/8/8/7Q/k3K2R w K - 0 1", &[], 8);
    let mut player = Player::new();
    assert_eq!(choose(&mut player, &mate).unwrap(), "e1g1");
    assert_eq!(choose(&mut player, &Turn { chess960: true, ..mate }).unwrap(), "e1h1");
}

#[test]
fn a_bad_turn_is_refused_with_its_cause() {
    let mut player = Player::new();
    assert!(matches!(choose(&mut player, &turn("nonsense", &[], 1)), Err(TurnError::Fen(_))));
    let illegal = choose(&mut player, &turn(LIVELY_STARTS[0], &["e2e5".to_owned()], 1)).unwrap_err();
    assert!(illegal.to_string().contains("e2e5"), "{illegal}");
    assert_eq!(choose(&mut player, &turn("R6k/8/6K1/8/8/8/8/8 b - -", &[], 1)), Err(TurnError::NoLegalMove));
}

#[test]
fn thinking_keeps_within_the_clock_on_a_slow_machine() {
    let mut player = Player::new();
    for (remaining_ms, limit_ms) in [(None, 1_500), (Some(3_600_000), 1_500), (Some(1_000), 500), (Some(30), 20)] {
        // Each look at the clock finds it 10 ms later: about 100,000 nodes a second.
        let now = Cell::new(0);
        let clock = remaining_ms.map(|remaining_ms| TurnClock { remaining_ms, increment_ms: 0 });
        let turn = Turn { clock, ..turn(LIVELY_STARTS[1], &[], 8) };
        let chosen = player.choose(&turn, &|| now.replace(now.get() + 10), &AtomicBool::new(false)).unwrap();
        assert!(position(LIVELY_STARTS[1]).parse_move(&chosen).is_some());
        assert!((1..=limit_ms).contains(&now.get()), "{} ms of {remaining_ms:?}", now.get());
    }
}

#[test]
fn a_stopped_player_still_moves() {
    for level in 1..=8 {
        let chosen = Player::new().choose(&turn(LIVELY_STARTS[1], &[], level), &|| 0, &AtomicBool::new(true)).unwrap();
        assert!(position(LIVELY_STARTS[1]).parse_move(&chosen).is_some());
    }
}
