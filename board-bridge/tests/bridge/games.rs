//! Play with nothing going wrong.

use std::{fs, path::PathBuf};

use kempelen_archive::Reader;
use kempelen_bridge::{GrblSettings, Settings, Spares, Table, simulator::Hand};
use kempelen_game::bridge::{BridgeMessage, OperatorCommand, TopView};
use rand::{Rng, SeedableRng, rngs::StdRng, seq::IndexedRandom};
use shakmaty::{Board, Chess, Color, Position, Square, Square::*};

use crate::rig::{EVENTFUL_GAME, Rig, every_robot, grbl, knightr0, position};

#[tokio::test]
async fn every_robot_plays_every_kind_of_move_both_ways_round_and_restores_the_spares() {
    for settings in every_robot() {
        for rotated in [false, true] {
            let mut rig = Rig::new(&Settings { table: Table { rotated, ..settings.table }, ..settings.clone() }).await;
            let start = rig.controller.view().pieces;
            rig.play(EVENTFUL_GAME).await;
            rig.set_up(Chess::new()).await;
            assert!(rig.simulator.matches(&start));
        }
    }
}

#[tokio::test]
async fn orientation_changes_the_frames_as_on_the_original_host() {
    for (rotated, drag) in [(false, "~0GMKM"), (true, "~0QKMK")] {
        let mut rig = Rig::new(&Settings { table: Table { rotated, ..Table::default() }, ..knightr0() }).await;
        let frames = rig.eavesdrop();
        rig.play("e4").await;
        assert!(frames.lock().unwrap().last().unwrap().starts_with(drag));
    }
}

#[tokio::test]
async fn the_edge_opcode_is_sent_only_to_repaired_firmware() {
    let [unmodified, repaired, _] = every_robot();
    for (settings, expected) in [(unmodified, false), (repaired, true)] {
        let mut rig = Rig::new(&settings).await;
        let frames = rig.eavesdrop();
        rig.play("Nf3").await;
        assert_eq!(frames.lock().unwrap().iter().any(|frame| frame.starts_with("~1EQIO")), expected);
    }
}

#[tokio::test]
async fn random_games_with_takebacks_never_collide_on_any_size_of_table() {
    let mut random = StdRng::seed_from_u64(3);
    for (settings, square_mm, piece_mm, pickup_mm) in
        [(knightr0(), 64.0, 31.5, 31.0), (knightr0(), 64.0, 18.0, 10.0), (grbl(), 45.0, 21.0, 12.0)]
    {
        let table = Table { square_mm, piece_mm, pickup_mm, rotated: random.random(), ..Table::default() };
        let mut rig = Rig::new(&Settings { table, ..settings }).await;
        for _ in 0..2 {
            let start = Board::chess960(random.random_range(0..960));
            rig.set_up(position(&format!("{start} w KQkq - 0 1"))).await;
            let mut history = vec![rig.position.clone()];
            while let (Some(&played), ..150) = (rig.position.legal_moves().choose(&mut random), history.len()) {
                let next = match random.random_ratio(1, 20) {
                    true => history[history.len().saturating_sub(4)].clone(),
                    false => rig.position.clone().play(played).unwrap(),
                };
                history.push(next.clone());
                rig.set_up(next).await;
            }
        }
    }
}

#[tokio::test]
async fn king_and_rook_swap_in_chess960() {
    for settings in every_robot() {
        let mut rig = Rig::new(&settings).await;
        rig.set_up(position("nnbbqkrr/pppppppp/8/8/8/8/PPPPPPPP/NNBBQKRR w Gg - 0 1")).await;
        rig.play("O-O").await;
        assert_eq!(rig.simulator.board().king_of(Color::White), Some(G1));
    }
}

#[tokio::test]
async fn moves_made_by_hand_are_centred_and_tidied_but_not_made_again() {
    let shift = |from: Square, to: Square| Hand::Move { from, to };
    let promote = Hand::Promote { piece: Color::White.queen(), on: H8 };
    for settings in every_robot() {
        let mut rig = Rig::new(&settings).await;
        for text in EVENTFUL_GAME.split_whitespace() {
            let hands = match text {
                "exf6" => vec![shift(E5, F6), Hand::Remove(F5)],
                "fxg7" => vec![Hand::Remove(G7), shift(F6, G7)],
                "gxh8=Q" => vec![Hand::Remove(H8), Hand::Remove(G7), promote],
                "O-O" => vec![shift(E1, G1), shift(H1, F1)],
                _ => {
                    rig.play(text).await;
                    continue;
                }
            };
            assert!(hands.into_iter().all(|hand| rig.simulator.by_hand(hand, [9.0, -10.0])));
            rig.ask_move(text, true);
            rig.assert_shown().await;

            let pickups = rig.simulator.pickups();
            rig.ask(rig.latest.clone());
            rig.assert_shown().await;
            assert_eq!(rig.simulator.pickups(), pickups, "a repeated request moved something");
        }
        assert!(rig.simulator.by_hand(Hand::Promote { piece: Color::White.queen(), on: E4 }, [0.0; 2]), "no refill");
    }
}

#[tokio::test]
async fn castling_by_hand_may_be_written_as_king_takes_rook() {
    for text in ["e8c8", "e8a8"] {
        let mut rig = Rig::new(&knightr0()).await;
        rig.set_up(position("r3kbnr/pppppppp/8/8/8/8/PPPPPPPP/RNBQKBNR b KQkq - 0 1")).await;
        rig.simulator.by_hand(Hand::Move { from: E8, to: C8 }, [4.0, 4.0]);
        rig.simulator.by_hand(Hand::Move { from: A8, to: D8 }, [-4.0, 4.0]);
        let castling = kempelen_game::notation::read_move(&rig.position, "O-O-O").unwrap();
        let mut request = crate::rig::request_move(9, &mut rig.position, castling, true);
        request.last_move.as_mut().unwrap().uci = text.parse().unwrap();
        rig.ask(request);
        rig.assert_shown().await;
    }
}

#[tokio::test]
async fn a_fourth_queen_is_asked_for_and_later_stored() {
    let mut rig = Rig::new(&knightr0()).await;
    rig.set_up(position("8/P6k/8/8/8/8/8/1KQQQ3 w - - 0 1")).await;
    rig.ask_move("a8=Q", false);
    let (reason, squares) = rig.expect_pause().await;
    assert!(reason.contains("a white queen on a8") && squares == [A8], "{reason}");
    assert_eq!(rig.simulator.board().piece_at(A7), None, "the robot does its part first");

    rig.simulator.set_up(&rig.controller.view().pieces);
    rig.controller.operate(OperatorCommand::Resume);
    rig.assert_shown().await;
    rig.set_up(position("8/7k/8/8/8/8/8/1K6 w - - 0 1")).await;
    rig.set_up(Chess::new()).await;
}

#[tokio::test]
async fn a_table_with_no_spares_promotes_to_a_captured_queen() {
    let spares = Spares { queens: 0, rooks: 0, bishops: 0, knights: 0 };
    let mut rig = Rig::new(&Settings { table: Table { spares, ..Table::default() }, ..knightr0() }).await;
    assert_eq!(rig.controller.view().pieces.len(), 32);
    rig.set_up(position("8/PP5k/8/8/8/8/8/1K6 w - - 0 1")).await;
    rig.play("a8=Q Kh6").await;
    rig.ask_move("b8=Q", false);
    assert_eq!(rig.expect_pause().await.1, [B8]);
}

#[tokio::test]
async fn grbl_follows_the_builders_origin_directions_and_magnet() {
    let (magnet_on, magnet_off) = ("M8".into(), "M9".into());
    let gantry =
        GrblSettings { origin_mm: [-20.0, -730.5], reverse_x: true, magnet_on, magnet_off, ..GrblSettings::default() };
    let mut rig = Rig::new(&Settings { grbl: gantry, ..grbl() }).await;
    let lines = rig.eavesdrop();
    rig.play("e4").await;
    assert!(lines.lock().unwrap().contains(&"G21 G90 G53 G1 X-404.000 Y-410.500 F6000\n".into()));

    rig.simulator.write(b"$10=0\nG10 L2 P1 X12 Y-34\n").unwrap();
    rig.controller.operate(OperatorCommand::Home);
    rig.play("d5").await;
    rig.simulator.by_hand(Hand::Remove(D5), [7.0, 7.0]);
    rig.simulator.by_hand(Hand::Move { from: E4, to: D5 }, [-7.0, 7.0]);
    rig.ask_move("exd5", true);
    rig.assert_shown().await;
}

#[tokio::test]
async fn the_legs_alone_keep_a_top_view_right() {
    for settings in every_robot() {
        let mut rig = Rig::new(&settings).await;
        let mut view = rig.controller.view();
        rig.messages.lock().unwrap().clear();
        rig.play(EVENTFUL_GAME).await;
        for message in rig.messages.lock().unwrap().iter() {
            if let BridgeMessage::Leg(leg) = message {
                assert_eq!(leg.from, view.head);
                view.apply(leg);
            }
        }
        let TopView { head, pieces } = view;
        assert!(rig.simulator.matches(&pieces) && head == rig.controller.view().head);
    }
}

#[tokio::test]
#[ignore = "needs KEMPELEN_TEST_DATA and zstd"]
async fn real_games_are_played_and_reset() {
    let folder = PathBuf::from(std::env::var_os("KEMPELEN_TEST_DATA").unwrap()).join("games");
    for name in ["lichess-clk-eval-500.pgn.zst", "tcec-chess960-finals.pgn.zst"] {
        let file = fs::File::open(folder.join(name)).unwrap();
        let pgn = std::process::Command::new("zstd").arg("-dc").stdin(file).output().unwrap().stdout;
        let games: Vec<_> = Reader::new(pgn.as_slice()).take(20).map(Result::unwrap).collect();
        assert_eq!(games.len(), 20);
        let mut rig = Rig::new(&knightr0()).await;
        for game in games {
            let mut position = game.start().clone();
            rig.set_up(position.clone()).await;
            for ply in game.plies() {
                ply.play_on(&mut position);
                rig.messages.lock().unwrap().clear();
                rig.set_up(position.clone()).await;
            }
        }
    }
}
