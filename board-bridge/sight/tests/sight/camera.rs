//! Finding the board, learning it, losing it, and bad input.

use std::time::Duration;

use image::{Rgb, RgbImage, imageops};
use kempelen_sight::{Corners, Sighting, Watcher, find_corners};
use kempelen_studio::{Light, Rig, Studio};
use rand::{Rng, SeedableRng, rngs::SmallRng};
use shakmaty::{Board, Chess, Square};

use crate::table::Table;

/// As a share of the picture: about a tenth of a square.
const CLOSE: f32 = 0.01;

fn are_close(a: Corners, b: Corners) -> bool {
    a.0.as_flattened().iter().zip(b.0.as_flattened()).all(|(a, b)| (a - b).abs() < CLOSE)
}

fn half_turned(Corners([a1, h1, h8, a8]): Corners) -> Corners {
    Corners([h8, a8, a1, h1])
}

#[test]
fn finds_and_orients_start_positions() {
    for seed in 0..6 {
        let mut rng = SmallRng::seed_from_u64(seed);
        let mut studio = Studio::new(Rig::random(&mut rng), &Board::new(), seed);
        studio.light = Light::random(&mut rng);
        let found = find_corners(studio.picture()).unwrap();
        assert!(are_close(found, studio.corners()), "seed {seed}: {found:?}, not {:?}", studio.corners());
    }
}

#[test]
fn orients_an_empty_board_by_its_colours() {
    let mut studio = Studio::new(Rig { turn: 1.5, ..Rig::plain() }, &Board::empty(), 0);
    let found = find_corners(studio.picture()).unwrap();
    assert!(are_close(found, studio.corners()) || are_close(half_turned(found), studio.corners()), "{found:?}");
}

#[test]
fn finds_no_board_where_there_is_none() {
    let mut rng = SmallRng::seed_from_u64(0);
    let noise = RgbImage::from_fn(320, 240, |_, _| Rgb(rng.random()));
    let tiles = RgbImage::from_fn(320, 240, |x, y| Rgb([if x % 24 < 2 || y % 24 < 2 { 40 } else { 200 }; 3]));
    for picture in
        [noise, tiles, RgbImage::new(320, 240), RgbImage::new(1, 1), RgbImage::new(0, 0), RgbImage::new(1920, 64)]
    {
        assert_eq!(find_corners(&picture), None);
        assert_eq!(Watcher::new(None).see(&picture, Duration::ZERO), Sighting::NoBoard);
    }
}

#[test]
fn refuses_unusable_corners() {
    let good = [[0.1, 0.9], [0.9, 0.9], [0.9, 0.1], [0.1, 0.1]];
    assert!(Corners(good).is_usable());
    let crossed = [good[0], good[2], good[1], good[3]];
    let with = |corner| [corner, good[1], good[2], good[3]];
    let tiny = good.map(|corner| corner.map(|share| share / 10.0));
    for bad in [crossed, tiny, [[0.5; 2]; 4], with([f32::NAN, 0.9]), with([-3.0, 0.9]), with([0.7, 0.3])] {
        assert!(!Corners(bad).is_usable(), "{bad:?}");
        assert_eq!(Watcher::new(Some(Corners(bad))).corners(), None);
    }
}

#[test]
fn outlasts_changes_of_size_and_a_clock_that_runs_back() {
    let mut table = Table::new();
    let larger = imageops::thumbnail(table.studio.picture(), 800, 600);
    let seen = [9, 10].map(|second| table.watcher.see(&larger, Duration::from_secs(second)));
    assert_eq!(seen[1], Sighting::Matches);
    for (second, side) in [(5, 1), (8, 0), (0, 64)] {
        let sighting = table.watcher.see(&RgbImage::new(side, side), Duration::from_secs(second));
        assert!(matches!(sighting, Sighting::Busy | Sighting::Covered), "{sighting:?}");
    }
    table.play("e4");
}

#[test]
fn learns_only_from_the_expected_position() {
    let mut studio = Studio::new(Rig::plain(), &Board::new(), 0);
    studio.carry(Square::E2, Square::E4);
    let mut table = Table::unlearnt(Watcher::new(Some(studio.corners())), studio, Chess::default());
    table.stays(&Sighting::Unlearnt, 2.4);
    table.studio.arrange(&Board::empty());
    table.stays(&Sighting::Unlearnt, 2.4);
    table.studio.arrange(&Board::new());
    table.wait_for(&Sighting::Matches);
}

#[test]
fn learns_while_the_opponents_move_is_still_to_be_made() {
    let studio = Studio::new(Rig::plain(), &Board::new(), 0);
    let mut table = Table::unlearnt(Watcher::new(Some(studio.corners())), studio, Chess::default());
    table.opponent_plays("e4");
    table.wait_for(&Sighting::Behind);
}

#[test]
fn does_not_learn_from_a_grid_that_is_the_wrong_way_round() {
    let mut table = Table::new();
    table.watcher.set_corners(Some(half_turned(table.studio.corners())));
    table.stays(&Sighting::Unlearnt, 3.0);
}

#[test]
fn pulls_roughly_dragged_corners_onto_the_board() {
    let mut table = Table::new();
    let mut rough = table.studio.corners();
    rough.0[0][0] += 0.02;
    rough.0[2][1] -= 0.02;
    table.watcher.set_corners(Some(rough));
    table.wait_for(&Sighting::Matches);
    assert!(are_close(table.watcher.corners().unwrap(), table.studio.corners()));
    table.play("a3");
}

#[test]
fn a_covered_camera_is_noticed_and_a_move_made_meanwhile_is_read() {
    let mut table = Table::new();
    table.studio.is_covered = true;
    assert_eq!(table.answer(), Sighting::Covered);
    table.studio.carry(Square::E2, Square::E4);
    table.stays(&Sighting::Covered, 2.0);
    table.studio.is_covered = false;
    assert_eq!(table.answer(), Sighting::Move(table.parse("e4")));
}

#[test]
fn a_nudged_camera_is_followed() {
    let mut table = Table::new();
    table.studio.bump_camera(8.0, -5.0);
    assert_eq!(table.answer(), Sighting::Matches);
    table.play("e4");
}

#[test]
fn a_moved_camera_is_noticed_and_the_board_found_again() {
    // The second is a whole square each way, which leaves the colours where they were.
    for (right, down) in [(65.0, 20.0), (43.0, 41.0)] {
        let mut table = Table::found(Rig::plain(), Chess::default());
        table.play("e4");
        table.studio.bump_camera(right, down);
        assert_eq!(table.answer(), Sighting::Moved);
        table.wait_for(&Sighting::Matches);
        table.play("e5");
    }
}

#[test]
fn the_operators_corners_are_kept_when_the_camera_moves() {
    let mut table = Table::new();
    let corners = table.watcher.corners();
    table.studio.bump_camera(65.0, 20.0);
    assert_eq!(table.answer(), Sighting::Moved);
    table.stays(&Sighting::Moved, 4.0);
    assert_eq!(table.watcher.corners(), corners);
    table.watcher.set_corners(None);
    table.wait_for(&Sighting::Matches);
}
