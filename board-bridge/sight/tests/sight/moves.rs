//! Moves that are made as they should be.

use kempelen_sight::Sighting;
use kempelen_studio::{Hand, Light, Rig, middle};
use shakmaty::{Chess, Color, Position, Square};

use crate::table::{Table, position, wrong_squares};

#[test]
fn reads_captures_en_passant_and_both_castlings() {
    Table::new().play("e4 Nc6 e5 d5 exd6 Qxd6 Nf3 Bg4 Be2 O-O-O O-O Bxf3");
}

#[test]
fn reads_the_same_moves_from_every_side() {
    for quarter in 0..4 {
        let rig = Rig { turn: quarter as f32 * std::f32::consts::FRAC_PI_2, ..Rig::plain() };
        Table::found(rig, Chess::default()).play("Nc3 Nf6");
    }
}

#[test]
fn learns_in_the_middle_of_a_game_from_either_side() {
    for turn in [0.0, std::f32::consts::PI] {
        let middlegame = position("r4rk1/pp3ppp/2n1b3/3p4/3P4/2PB1N2/P4PPP/R3R1K1 w - - 0 16");
        Table::found(Rig { turn, ..Rig::plain() }, middlegame).play("Rxe6 fxe6");
    }
}

#[test]
fn reads_chess960_castling() {
    Table::at(position("1rk3r1/pppppppp/8/8/8/8/PPPPPPPP/RK5R w HAgb - 0 1")).play("O-O O-O-O");
}

#[test]
fn asks_when_a_chess960_castling_looks_like_a_rook_move() {
    let mut table = Table::at(position("4k3/pppppppp/8/8/8/8/PPPPPPPP/5K1R w H - 0 1"));
    table.studio.carry(Square::F1, Square::G1);
    table.studio.carry(Square::H1, Square::F1);
    let Sighting::Unsure(offered) = table.answer() else { panic!("it did not ask") };
    assert!(offered.contains(&table.parse("O-O")) && offered.contains(&table.parse("Rg1")), "{offered:?}");
}

#[test]
fn asks_when_a_chess960_king_and_rook_swap_squares() {
    let mut table = Table::at(position("4k3/pppppppp/8/8/8/8/PPPPPPPP/5KR1 w G - 0 1"));
    let castling = table.parse("O-O");
    table.studio.arrange(table.position.clone().play(castling).unwrap().board());
    assert_eq!(table.answer(), Sighting::Unsure(vec![castling]));
}

#[test]
fn offers_the_four_promotions() {
    let mut table = Table::at(position("r3k3/1P3ppp/8/8/8/8/5PPP/4K3 w - - 0 1"));
    table.studio.carry(Square::B7, Square::A8);
    let offered = Sighting::Unsure(["bxa8=Q", "bxa8=R", "bxa8=B", "bxa8=N"].map(|san| table.parse(san)).to_vec());
    assert_eq!(table.answer(), offered);
    table.stays(&offered, 2.0);
}

#[test]
fn a_move_repeats_until_it_is_accepted() {
    let mut table = Table::new();
    table.studio.carry(Square::E2, Square::E4);
    let e4 = Sighting::Move(table.parse("e4"));
    assert_eq!(table.answer(), e4);
    table.expect(true);
    table.stays(&e4, 4.0);
}

#[test]
fn the_button_does_not_wait() {
    let mut table = Table::new();
    table.watcher.end_turn();
    assert_eq!(table.see(), Sighting::Matches);
    table.studio.carry(Square::E2, Square::E4);
    table.watcher.end_turn();
    table.stays(&Sighting::Move(table.parse("e4")), 1.0);
    table.studio.carry(Square::E4, Square::E5);
    table.watcher.end_turn();
    assert_eq!(wrong_squares(&table.see()), [Square::E2, Square::E5]);
}

#[test]
fn the_button_waits_for_the_hand_to_leave() {
    let mut table = Table::new();
    table.studio.carry(Square::E2, Square::E4);
    table.studio.hand = Some(Hand { over: middle(Square::E4), side: Color::White, holds: None });
    table.watcher.end_turn();
    assert_eq!(table.see(), Sighting::Busy);
    table.studio.hand = None;
    assert_eq!(table.see(), Sighting::Move(table.parse("e4")));
}

#[test]
fn changes_of_light_are_no_moves() {
    let mut table = Table::new();
    let dusk = Light { gain: [0.55, 0.5, 0.4], slope: [0.2, -0.15], shade: None };
    let shaded = Light { shade: Some(([300.0, 330.0], 130.0, 0.4)), ..Light::EVEN };
    for (light, moves) in [(dusk, "d4 d5"), (shaded, "c4 dxc4")] {
        table.studio.light = light;
        table.studio.move_lamp();
        assert_eq!(table.answer(), Sighting::Matches);
        table.play(moves);
    }
}

#[test]
fn adjusted_pieces_and_things_beside_the_board_are_no_moves() {
    let mut table = Table::new();
    for square in [Square::E1, Square::D2, Square::G8] {
        table.studio.carry(square, square);
        table.studio.stand_aside(Color::White.queen());
    }
    table.studio.hand = Some(Hand { over: [9.3, 6.0], side: Color::White, holds: None });
    assert_eq!(table.answer(), Sighting::Matches);
    table.play("h4 h5");
}

#[test]
fn follows_a_jump_to_another_position() {
    let mut table = Table::new();
    table.position = position("8/5pk1/6p1/3r4/8/4R1P1/5PK1/8 w - - 0 40");
    table.studio.arrange(table.position.board());
    table.expect(true);
    assert_eq!(table.answer(), Sighting::Matches);
    table.play("Re7 Rd2");
}
