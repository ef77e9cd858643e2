//! What people do wrong, or in a way that has confused other boards.

use kempelen_sight::Sighting;
use kempelen_studio::{Hand, Light, middle};
use shakmaty::{Color, Position, Square, Square::*};

use crate::table::{Table, mismatch, position, wrong_squares};

const READY_TO_CASTLE: &str = "r1bqk2r/pppp1ppp/2n2n2/2b1p3/2B1P3/2N2N2/PPPP1PPP/R1BQK2R w KQkq - 0 5";

fn hold(table: &mut Table, from: Square, over: Square) {
    let holds = table.studio.take(from);
    table.studio.hand = Some(Hand { over: middle(over), side: Color::White, holds });
}

#[test]
fn a_slide_is_read_where_it_ends() {
    let mut table = Table::new();
    hold(&mut table, E2, E3);
    table.stays(&Sighting::Busy, 4.0);
    table.studio.hand = None;
    table.studio.put(E3, Color::White.pawn());
    table.stays(&Sighting::Busy, 0.8);
    table.studio.carry(E3, E4);
    assert_eq!(table.answer(), Sighting::Move(table.parse("e4")));
}

#[test]
fn a_piece_held_over_the_edge_of_the_board_has_not_moved_yet() {
    let mut table = Table::at(position(READY_TO_CASTLE));
    hold(&mut table, A1, B1);
    table.stays(&Sighting::Busy, 4.0);
    table.studio.hand = None;
    table.studio.put(A1, Color::White.rook());
    assert_eq!(table.answer(), Sighting::Matches);
}

#[test]
fn the_opponents_move_is_awaited() {
    let mut table = Table::new();
    table.opponent_plays("e4");
    table.stays(&Sighting::Behind, 4.0);
    table.studio.carry(E2, E4);
    assert_eq!(table.answer(), Sighting::Matches);
}

#[test]
fn a_quick_reply_is_read_even_when_it_takes_the_piece_that_moved() {
    let mut table = Table::new();
    table.play("e4");
    table.opponent_plays("d5");
    table.studio.take(D7);
    table.studio.carry(E4, D5);
    assert_eq!(table.answer(), Sighting::Move(table.parse("exd5")));
}

#[test]
fn the_opponents_move_made_wrongly_is_named() {
    let mut table = Table::new();
    table.opponent_plays("e4");
    table.studio.carry(E2, E3);
    assert_eq!(wrong_squares(&table.answer()), [E3, E4]);
}

#[test]
fn an_earlier_position_is_no_takeback() {
    let mut table = Table::new();
    table.play("e4");
    table.studio.carry(E4, E2);
    assert_eq!(wrong_squares(&table.answer()), [E2, E4]);
}

#[test]
fn a_move_out_of_turn_is_a_mismatch() {
    let mut table = Table::new();
    table.studio.carry(E7, E5);
    assert_eq!(wrong_squares(&table.answer()), [E5, E7]);

    let mut table = Table::new();
    table.expect(false);
    table.studio.carry(E2, E4);
    assert_eq!(wrong_squares(&table.answer()), [E2, E4]);
}

#[test]
fn an_illegal_move_is_named_after_a_short_wait() {
    let mut table = Table::new();
    table.studio.carry(G1, G3);
    let (sighting, seconds) = table.timed_answer();
    let board = table.position.board();
    assert_eq!(sighting, mismatch(board.white().without(G1).with(G3), board.black(), &[G1, G3]));
    assert!((3.0..4.0).contains(&seconds), "{seconds}");
}

#[test]
fn a_lifted_piece_is_no_capture() {
    let mut table = Table::at(position(READY_TO_CASTLE));
    table.studio.take(F3);
    assert_eq!(wrong_squares(&table.answer()), [F3]);
}

#[test]
fn castling_may_begin_with_either_piece() {
    for [first, second] in [[(E1, G1), (H1, F1)], [(H1, F1), (E1, G1)]] {
        let mut table = Table::at(position(READY_TO_CASTLE));
        table.studio.carry(first.0, first.1);
        table.stays(&Sighting::Busy, 3.0);
        table.studio.carry(second.0, second.1);
        assert_eq!(table.answer(), Sighting::Move(table.parse("O-O")));
    }
}

#[test]
fn half_a_castling_is_judged_after_a_longer_wait() {
    let mut table = Table::at(position(READY_TO_CASTLE));
    table.studio.carry(H1, F1);
    let (sighting, seconds) = table.timed_answer();
    assert_eq!(sighting, Sighting::Move(table.parse("Rf1")));
    assert!(seconds > 3.0, "{seconds}");

    table.studio.carry(F1, H1);
    table.studio.carry(E1, G1);
    let (sighting, seconds) = table.timed_answer();
    assert_eq!(wrong_squares(&sighting), [E1, G1]);
    assert!(seconds > 6.0, "{seconds}");
}

#[test]
fn flicker_is_no_move_and_stops_none() {
    let mut table = Table::new();
    for _ in 0..3 {
        table.studio.carry(E2, E4);
        assert_eq!(table.see(), Sighting::Busy);
        table.studio.carry(E4, E2);
        assert_eq!(table.see(), Sighting::Busy);
    }
    table.studio.carry(D2, D4);
    let under_a_flickering_lamp = [1.0, 0.8, 1.0].map(|gain| {
        table.studio.light = Light { gain: [gain; 3], ..Light::EVEN };
        table.see()
    });
    assert_eq!(under_a_flickering_lamp[2], Sighting::Move(table.parse("d4")));
}

#[test]
fn kings_in_the_centre_are_no_move() {
    let mut table = Table::at(position("8/p5pp/3k4/8/8/4K3/P5PP/8 w - - 0 40"));
    table.studio.carry(E3, E4);
    table.stays(&Sighting::Busy, 2.0);
    table.studio.carry(D6, D5);
    assert_eq!(table.answer(), Sighting::KingsInCentre);
}

#[test]
fn a_piece_that_falls_onto_a_square_it_could_move_to_is_asked_about() {
    let mut table = Table::at(position(READY_TO_CASTLE));
    table.studio.topple(C4, 2.6);
    assert_eq!(table.answer(), Sighting::Unsure(vec![table.parse("Bb5")]));
}

#[test]
fn a_pawn_that_falls_forwards_is_never_taken_for_its_move() {
    for pawn in [A2, B2, D2, G2, H2] {
        let mut table = Table::at(position(READY_TO_CASTLE));
        table.studio.topple(pawn, std::f32::consts::FRAC_PI_2);
        let sighting = table.answer();
        assert!(matches!(sighting, Sighting::Unsure(_) | Sighting::Mismatch { .. }), "{pawn}: {sighting:?}");
    }
}

#[test]
fn after_a_knocked_piece_no_move_is_taken_until_the_board_matches() {
    let mut table = Table::at(position(READY_TO_CASTLE));
    table.studio.topple(C4, 3.2);
    assert!(wrong_squares(&table.answer()).iter().all(|square| square.distance(C4) <= 1));

    table.studio.carry(C4, B5);
    assert_eq!(wrong_squares(&table.answer()), [C4, B5]);
    table.studio.carry(B5, C4);
    assert_eq!(table.answer(), Sighting::Matches);
    table.play("Bb5");
}

#[test]
fn the_operator_may_vouch_for_the_board() {
    let mut table = Table::new();
    table.studio.put(A5, Color::Black.pawn());
    assert_eq!(wrong_squares(&table.answer()), [A5]);
    table.watcher.trust_expected();
    table.wait_for(&Sighting::Matches);
    table.play("e4");
}

#[test]
fn a_robots_piece_that_did_not_arrive_is_named() {
    let mut table = Table::new();
    table.position.play_unchecked(table.parse("Nf3"));
    table.expect(false);
    assert_eq!(wrong_squares(&table.answer()), [G1, F3]);
    table.studio.carry(G1, G3);
    assert_eq!(wrong_squares(&table.answer()), [F3, G3]);
    table.studio.carry(G3, F3);
    assert_eq!(table.answer(), Sighting::Matches);
}
