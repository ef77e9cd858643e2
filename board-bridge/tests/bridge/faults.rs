//! Each fault ends in recovery or in a pause that names squares: never in a repeated drag or a silent mismatch.

use std::time::Duration;

use kempelen_bridge::{
    GrblSettings, Settings,
    simulator::{
        Direction::{ToHost, ToRobot},
        Hand, Mishap, Simulator,
    },
};
use kempelen_game::bridge::{BoardState, BridgeMessage, OperatorCommand};
use shakmaty::{Position, Square::*};

use crate::rig::{EVENTFUL_GAME, Rig, grbl, knightr0};

const LONG_DELAY: Mishap = Mishap::Delay(Duration::from_millis(2500));

/// For each robot, how the command that drags e2 to e4 begins, and when the pawn is on its way.
fn drag_commands() -> [(Settings, &'static str, Duration); 2] {
    [
        (knightr0(), "~0GMKM", Duration::from_millis(500)),
        (grbl(), "G21 G90 G53 G1 X384.000 Y320.000", Duration::from_millis(600)),
    ]
}

#[tokio::test]
async fn a_lost_repeated_late_or_invalid_frame_costs_no_pause_and_no_second_drag() {
    let garble = |index| Mishap::DamageByte { index, becomes: b'#' };
    let knightr0_frames = [(ToRobot, "~0GMKM"), (ToRobot, "~9"), (ToHost, "~30"), (ToHost, "~10"), (ToHost, "~00")];
    let grbl_lines =
        [(ToRobot, drag_commands()[1].1), (ToRobot, "M3"), (ToRobot, "M5"), (ToRobot, "G4"), (ToRobot, "?")];
    let grbl_replies = [(ToHost, "ok"), (ToHost, "<Idle"), (ToHost, "[GC")];
    for (settings, frames) in [(knightr0(), &knightr0_frames[..]), (grbl(), &grbl_lines), (grbl(), &grbl_replies)] {
        for &(direction, start) in frames {
            for mishap in [
                Mishap::Drop,
                Mishap::Repeat,
                LONG_DELAY,
                garble(0),
                garble(1),
                garble(3),
                Mishap::DropByte { index: 1 },
            ] {
                println!("{mishap:?} on {start}");
                let mut rig = Rig::new(&settings).await;
                rig.play("a3 a6").await;
                rig.play("d3 h6").await;
                let pickups = rig.simulator.pickups();
                rig.spoil(direction, start, mishap);
                rig.play("e4").await;
                assert_eq!(rig.simulator.pickups() - pickups, 1);
                rig.play("e5").await;
            }
        }
    }
}

#[tokio::test]
async fn a_command_that_ran_under_a_damaged_count_is_not_sent_again() {
    let mut rig = Rig::new(&knightr0()).await;
    rig.spoil(ToRobot, "~0GMKM", Mishap::DamageByte { index: 6, becomes: b'#' });
    rig.ask_move("e4", false);
    let (_, squares) = rig.expect_pause().await;
    assert_eq!((squares, rig.simulator.pickups()), (vec![E2, E4], 1));
}

#[tokio::test]
async fn a_failed_movement_pauses() {
    let mut rig = Rig::new(&knightr0()).await;
    rig.spoil(ToRobot, "~0GMKM", Mishap::DamageByte { index: 5, becomes: b'L' });
    rig.ask_move("e4", false);
    let (reason, _) = rig.expect_pause().await;
    assert!(reason.starts_with("The robot reported that a movement failed."), "{reason}");
}

#[tokio::test]
async fn grbl_notices_a_coordinate_damaged_into_another() {
    let mut rig = Rig::new(&grbl()).await;
    rig.spoil(ToRobot, drag_commands()[1].1, Mishap::DamageByte { index: 26, becomes: b'5' });
    rig.ask_move("e4", false);
    let (reason, _) = rig.expect_pause().await;
    assert!(reason.contains("stopped at X384 Y350"), "{reason}");
    rig.simulator.pass(Duration::from_secs(1));
    assert!(!rig.simulator.magnet_is_on());
}

#[tokio::test]
async fn grbl_notices_a_magnet_command_damaged_into_a_motion_and_the_reverse() {
    let (travel, drag) = ("G21 G90 G53 G1 X384.000 Y192.000", drag_commands()[1].1);
    for (line, index, becomes) in [("M5", 0, b'X'), (drag, 29, b'S'), (travel, 17, b'M')] {
        let mut rig = Rig::new(&grbl()).await;
        rig.play("h3 h6").await;
        rig.spoil(ToRobot, line, Mishap::DamageByte { index, becomes });
        rig.ask_move("e4", false);
        assert_eq!(rig.expect_pause().await.1, [E2, E4]);
    }
}

#[tokio::test]
async fn a_restart_between_moves_is_followed_by_homing() {
    for settings in [knightr0(), grbl()] {
        let mut rig = Rig::new(&settings).await;
        rig.play("e4").await;
        rig.simulator.reboot();
        rig.messages.lock().unwrap().clear();
        rig.play("Nf6").await;
        assert!(rig.messages.lock().unwrap().contains(&BridgeMessage::State { state: BoardState::Homing }));
    }
}

#[tokio::test]
async fn a_restart_or_pulled_cable_in_mid_drag_names_the_piece_and_its_squares() {
    for (settings, drag, midway) in drag_commands() {
        for mishap in [Mishap::RebootAfter(midway), Mishap::UnplugAfter(midway)] {
            let mut rig = Rig::new(&settings).await;
            rig.spoil(ToRobot, drag, mishap);
            rig.ask_move("e4", false);
            let (reason, squares) = rig.expect_pause().await;
            assert!(reason.contains("The white pawn was on its way from e2 to e4. Put it on e4"), "{reason}");
            assert_eq!((squares, rig.simulator.pickups()), (vec![E2, E4], 1));

            rig.simulator.set_plugged_in(true);
            rig.simulator.pass(Duration::from_secs(60));
            rig.simulator.set_up(&rig.controller.view().pieces);
            rig.controller.operate(OperatorCommand::Resume);
            rig.assert_shown().await;
            rig.play("d5 exd5").await;
        }
    }
}

#[tokio::test]
async fn a_cable_pulled_at_rest_keeps_the_game_and_the_board_catches_up() {
    for settings in [knightr0(), grbl()] {
        let mut rig = Rig::new(&settings).await;
        rig.simulator.set_plugged_in(false);
        for text in ["e4", "d5", "exd5"] {
            rig.ask_move(text, false);
            assert!(matches!(rig.controller.settle().await, BoardState::RobotOffline { .. }));
            assert!(!rig.is_answered());
        }
        rig.simulator.set_plugged_in(true);
        rig.assert_shown().await;
    }
}

#[tokio::test]
async fn a_robot_that_falls_silent_is_offline() {
    for settings in [knightr0(), grbl()] {
        let mut rig = Rig::new(&settings).await;
        rig.simulator.tamper(|_, _| Some(Mishap::Drop));
        rig.ask_move("e4", false);
        let state = rig.controller.settle().await;
        assert!(
            matches!(state, BoardState::RobotOffline { reason } if reason.contains("does not answer")),
            "{state:?}"
        );
    }
}

#[tokio::test]
async fn homing_that_never_ends_is_not_tried_for_ever() {
    let simulator = Simulator::new(&knightr0());
    let mut homing = false;
    simulator.tamper(move |direction, frame| {
        homing = if direction == ToRobot { frame.starts_with(b"~3A") } else { homing };
        (homing && frame.starts_with(b"~03")).then_some(Mishap::Drop)
    });
    let (reason, _) = Rig::attach(&knightr0(), simulator, f64::INFINITY, None).expect_pause().await;
    assert!(reason.contains("end stop"), "{reason}");
}

#[tokio::test]
async fn grbl_errors_and_alarms_reach_the_operator() {
    for (wrong, complaint) in [
        (GrblSettings { origin_mm: [-500.0, 0.0], ..GrblSettings::default() }, "ALARM:2"),
        (GrblSettings { magnet_on: "M42".into(), ..GrblSettings::default() }, "refused `M42` with error:20"),
        (GrblSettings { home: "$HXY".into(), ..GrblSettings::default() }, "refused `$HXY` with error:3"),
    ] {
        let settings = Settings { grbl: wrong, ..grbl() };
        let mut rig = Rig::attach(&settings, Simulator::new(&grbl()), f64::INFINITY, None);
        rig.ask_move("e4", false);
        let (reason, _) = rig.expect_pause().await;
        assert!(reason.contains(complaint), "{reason}");
    }
}

#[tokio::test]
async fn after_knocked_pieces_nothing_moves_until_the_table_is_confirmed() {
    let mut rig = Rig::new(&knightr0()).await;
    rig.play("e4 d5").await;
    rig.controller.operate(OperatorCommand::Stop);
    rig.simulator.by_hand(Hand::Move { from: D5, to: C4 }, [20.0, 0.0]);
    let frames = rig.eavesdrop();
    rig.ask_move("exd5", false);
    rig.expect_pause().await;
    assert!(frames.lock().unwrap().is_empty());

    rig.controller.operate(OperatorCommand::Home);
    rig.expect_pause().await;
    assert!(frames.lock().unwrap().iter().any(|frame| frame.starts_with("~3A4")));

    let pickups = rig.simulator.pickups();
    rig.repair();
    rig.assert_shown().await;
    assert_eq!(rig.simulator.pickups(), pickups);
}

#[tokio::test]
async fn a_hand_move_from_a_position_that_was_never_shown_pauses() {
    let mut rig = Rig::new(&knightr0()).await;
    rig.ask_move("e4", false);
    rig.ask_move("e5", true);
    assert_eq!(rig.expect_pause().await.1, [E2, E4, E5, E7]);
    rig.repair();
    rig.assert_shown().await;
}

/// Crashes a bridge at many moments of a knight's capture. Dropping it in mid-step leaves the journal as a crash does.
#[tokio::test(start_paused = true)]
async fn after_a_crash_at_any_moment_the_journal_knows_the_pieces_or_names_the_one_in_doubt() {
    let (mut recoveries, mut pauses) = (0, 0);
    for settings in [knightr0(), grbl()] {
        for crash_after in (5..9000).step_by(900).map(Duration::from_millis) {
            let folder = tempfile::tempdir().unwrap();
            let (journal, simulator) = (folder.path().join("journal"), Simulator::new(&settings));
            let mut rig = Rig::attach(&settings, simulator.clone(), 1.0, Some(&journal));
            rig.play("Nf3 e5").await;
            rig.ask_move("Nxe5", false);
            let _ = tokio::time::timeout(crash_after, rig.controller.settle()).await;
            let (position, request) = (rig.position.clone(), rig.latest.clone());
            drop(rig);
            simulator.pass(Duration::from_secs(60));
            assert!(!simulator.magnet_is_on());

            let mut rig = Rig::attach(&settings, simulator, f64::INFINITY, Some(&journal));
            rig.position = position;
            rig.ask(request);
            if let BoardState::NeedsHelp { reason, squares } = rig.controller.settle().await {
                assert!(reason.contains("on its way") && squares.contains(&E5), "{reason}");
                rig.repair();
                pauses += 1;
            } else {
                recoveries += 1;
            }
            rig.assert_shown().await;
        }
    }
    assert!(recoveries > 0 && pauses > 0);
}

#[tokio::test]
async fn a_very_noisy_line_never_gives_a_silent_mismatch() {
    let mut pauses = 0;
    for seed in 0..24 {
        let mut rig = Rig::new(&if seed % 3 == 0 { grbl() } else { knightr0() }).await;
        let mut noise = Mishap::at_random(0.08, seed);
        // One valid coordinate or argument in place of another is the damage that no driver could see.
        rig.simulator.tamper(move |direction, frame| match noise(direction, frame) {
            Some(Mishap::DamageByte { index: 2..6, .. }) if frame.len() == 7 => Some(Mishap::Drop),
            mishap => mishap,
        });
        for text in EVENTFUL_GAME.split_whitespace() {
            rig.ask_move(text, false);
            loop {
                match rig.controller.settle().await {
                    BoardState::Ready => break,
                    BoardState::RobotOffline { .. } => {}
                    _ => {
                        pauses += 1;
                        rig.repair();
                    }
                }
            }
            assert_eq!(rig.simulator.board().to_string(), rig.position.board().to_string(), "seed {seed}, {text}");
            assert!(rig.simulator.matches(&rig.controller.view().pieces), "seed {seed}, {text}");
        }
    }
    assert!(pauses > 0, "the noise never came near a drag");
}
