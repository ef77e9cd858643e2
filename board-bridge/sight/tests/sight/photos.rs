//! Real photographs, which are not in the repository.

use std::{path::PathBuf, time::Duration};

use kempelen_sight::{Expected, Sighting, Watcher};
use kempelen_studio::photos;
use shakmaty::{Board, Chess, Position};

use crate::table::parse;

fn data() -> PathBuf {
    std::env::var_os("KEMPELEN_TEST_DATA").expect("KEMPELEN_TEST_DATA names the data folder").into()
}

#[test]
#[ignore = "needs the photographs in KEMPELEN_TEST_DATA, and ffmpeg"]
fn the_real_video_gives_its_moves_and_no_others() {
    for (width, height) in [(640, 480), (800, 600)] {
        let transcript = photos::transcribe_video(&data(), width, height).unwrap();
        assert_eq!(photos::in_words(&transcript), photos::FILMED);
        assert_eq!(transcript.doubts, Vec::<String>::new());
    }
}

#[test]
#[ignore = "needs the photographs in KEMPELEN_TEST_DATA"]
fn a_watcher_follows_the_real_game_through_hands_and_shadows() {
    let mut watcher = Watcher::new(None);
    let mut now = Duration::ZERO;
    // Each frame is held for under the three seconds that a mismatch takes.
    let mut hold = |watcher: &mut Watcher, frame: u32| {
        let picture =
            image::open(data().join(format!("photos/pcwawc-scholars-mate/frame{frame:03}.png"))).unwrap().into_rgb8();
        [(); 4].map(|()| {
            now += Duration::from_millis(800);
            watcher.see(&picture, now)
        })[3]
            .clone()
    };
    let mut position = Chess::default();
    let expected =
        |position: &Chess, before: Option<Board>| Expected { position: position.clone(), before, may_move: true };
    assert_eq!(hold(&mut watcher, 28), Sighting::Matches);
    // No frame shows 1. e4 alone, so it is the opponent's move, answered at once.
    position.play_unchecked(parse(&position, "e4"));
    watcher.expect(expected(&position, Some(Board::new())));
    for (hand, frame, san) in
        [(56, 61, "e5"), (56, 86, "Qh5"), (104, 120, "Nc6"), (168, 184, "Bc4"), (200, 208, "Nf6"), (240, 280, "Qxf7")]
    {
        assert_eq!(hold(&mut watcher, hand), Sighting::Busy, "frame {hand}");
        let m = parse(&position, san);
        match hold(&mut watcher, frame) {
            // In the glare on h5 the white queen looks as dark as a black piece.
            Sighting::Unsure(offered) if san == "Qh5" => assert_eq!(offered[0], m),
            sighting => assert_eq!(sighting, Sighting::Move(m)),
        }
        position.play_unchecked(m);
        watcher.expect(expected(&position, None));
        assert_eq!(hold(&mut watcher, frame), Sighting::Matches);
    }
    // Somebody stands in front of the lamp.
    assert_eq!(hold(&mut watcher, 296), Sighting::Busy);
    for frame in [312, 328] {
        assert_eq!(hold(&mut watcher, frame), Sighting::Matches, "frame {frame}");
    }
}

#[test]
#[ignore = "needs the photographs in KEMPELEN_TEST_DATA"]
fn real_boards_are_found_and_oriented() {
    let stills = photos::find_stills(&data()).unwrap();
    assert_eq!(stills.len(), 13);
    for still in stills {
        // The source's corners are themselves up to 2% of the width off.
        assert!(still.error.is_some_and(|error| error < 0.025), "{}: {:?}", still.name, still.error);
        assert_ne!(still.is_oriented, Some(false), "{}", still.name);
    }
}

#[test]
#[ignore = "needs the photographs in KEMPELEN_TEST_DATA"]
fn real_squares_are_classified() {
    let pictures = photos::classify_turk(&data(), true).unwrap();
    let (squares, wrong) = (pictures.len() * 64, pictures.iter().map(|picture| picture.1).sum::<usize>());
    assert!(squares > 9000 && wrong * 200 <= squares, "{wrong} of {squares} squares are wrong");
}
