//! The simulators against what the real firmwares are known to say.

use rand::{Rng, SeedableRng, rngs::StdRng};

use super::*;

fn simulator(robot: RobotKind) -> Simulator {
    Simulator::new(&Settings { robot, ..Settings::default() })
}

fn answer_within(simulator: &Simulator, sent: &str, time: Duration) -> String {
    simulator.write(sent.as_bytes()).unwrap();
    simulator.pass(time);
    String::from_utf8(simulator.read().unwrap()).unwrap()
}

fn answer(simulator: &Simulator, sent: &str) -> String {
    answer_within(simulator, sent, Duration::from_secs(30))
}

#[test]
fn knightr0_answers_as_the_published_firmware_does() {
    let conversations: [&[(&str, &str)]; 9] = [
        &[("~3A4000", "~130~030"), ("~0GMKM0", "~100~000"), ("~0QKMK1", "~101~321")],
        &[("~9AAAA0", "~30\0")],
        &[("~0AAXA0", "~31\0"), ("~0AAXA0", "")],
        &[("~0AAAA0", "~100~000"), ("~0GKKK0~3S0001", "")],
        &[("~3R0001", "~131~131~031")],
        &[("~3S0005", "~135~035"), ("~9AAAA0", "~305"), ("~3P0000", "~130"), ("~9AAAA0", "~30\0")],
        &[("~0AAAA~", "")],
        &[("noise~0GM~3S0001\r\n", "~131~031")],
        &[("~3S0001~3M0002", "~131~031~132~032")],
    ];
    for conversation in conversations {
        let board = simulator(RobotKind::Knightr0);
        for (sent, expected) in conversation {
            assert_eq!(answer(&board, sent), *expected, "after {sent}");
        }
    }
}

#[test]
fn the_button_repeats_the_last_reply_once_for_each_arming() {
    let board = simulator(RobotKind::Knightr0);
    answer(&board, "~3M1000");
    for expected in ["~030", ""] {
        board.press_button();
        assert_eq!(answer(&board, ""), expected);
    }
}

#[test]
fn knightr0_misses_its_piece_unless_it_was_homed() {
    for (homing, pawn) in [("~3A4000", Some(Role::Pawn)), ("", None)] {
        let board = simulator(RobotKind::Knightr0);
        answer(&board, homing);
        assert_eq!(answer(&board, "~0GGKG1"), "~101~001");
        assert_eq!(board.board().role_at(Square::B4), pawn);
    }
}

#[test]
fn grbl_is_locked_until_homed_and_says_ok_before_it_has_moved() {
    let (gantry, instant) = (simulator(RobotKind::Grbl), Duration::from_millis(50));
    assert_eq!(answer(&gantry, "G1 X10 F600\n"), "error:9\r\n");
    assert_eq!(answer(&gantry, "$H\nG1 X10\n"), "ok\r\nerror:22\r\n");
    assert_eq!(answer_within(&gantry, "G1 X100 F600\nG4 P0.01\n", instant), "ok\r\n");
    assert!(answer_within(&gantry, "?", instant).starts_with("<Run|"));
    assert_eq!(answer(&gantry, ""), "ok\r\n");
    assert_eq!(answer(&gantry, "?"), "<Idle|MPos:100.000,0.000,0.000|FS:0,0>\r\n");
    answer_within(&gantry, "G1 X0\n", instant);
    assert!(answer(&gantry, "\x18").starts_with("ALARM:3\r\n\r\nGrbl 1.1"));
}

#[test]
fn both_firmwares_answer_again_after_any_noise_and_a_restart() {
    let mut random = StdRng::seed_from_u64(2);
    for (robot, alphabet, question, expected) in [
        (RobotKind::Knightr0, &b"~~~00123AAGMSPRW\xff"[..], "~3S0001", "~131~031"),
        (RobotKind::Grbl, &b"GGXYFMSPI0112349.-\n\n\n?$H\xff"[..], "$X\n", "ok\r\n"),
    ] {
        let board = simulator(robot);
        answer(&board, "$H\n");
        for _ in 0..3000 {
            board.write(&[(); 9].map(|()| alphabet[random.random_range(0..alphabet.len())])).unwrap();
            board.pass(Duration::from_secs(1));
        }
        board.reboot();
        board.pass(Duration::from_secs(5));
        board.read().unwrap();
        assert_eq!(answer(&board, question), expected);
    }
}
