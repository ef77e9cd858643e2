use kempelen_checkers::{Ending, Game, Position};
use kempelen_checkers_engine::network::Weights;
use kempelen_checkers_engine::{Level, Searcher, Setup, book};
use kempelen_engine::InstructionSet;
use kempelen_engine::search::{Control, Limits};
use rand::SeedableRng;
use rand::rngs::StdRng;
use rand::seq::IndexedRandom;

use crate::{FOUR_PIECES, game};

#[test]
fn updating_move_by_move_equals_starting_afresh_on_every_instruction_set() {
    let (weights, mut random, sets) = (Weights::embedded(), StdRng::seed_from_u64(1), InstructionSet::available());
    for _ in 0..10 {
        let next = |at: &Position| at.legal_moves().choose(&mut random).map(|&mv| at.play(mv));
        let line: Vec<Position> = std::iter::successors(Some(Position::START), next).take(120).collect();
        let afresh: Vec<i32> = line.iter().map(|&position| weights.evaluate(sets[0], &[position])[0]).collect();
        assert!(sets.iter().all(|&set| weights.evaluate(set, &line) == afresh));
    }
}

#[test]
fn it_gives_one_to_take_two_and_counts_the_moves_to_the_end() {
    let (shot, limits) = (game("B:W18,19:B1,6,10,11"), Limits { depth: Some(8), ..Limits::default() });
    let line = Searcher::new(Setup::new(1)).search(&shot, &limits, Control::untimed()).lines.remove(0);
    assert_eq!((shot.position().notation(line.moves[0]).as_str(), line.score.mate_in()), ("10-15", Some(2)));
}

#[test]
fn a_level_beats_the_one_two_below_it() {
    let (mut searcher, mut random) = (Searcher::new(Setup::new(1)), StdRng::seed_from_u64(2));
    for weaker in [1, 3, 5] {
        let mut lead = 0;
        for round in 0..8 {
            let (mut game, stronger_turn) = (Game::new(Position::START), round % 2);
            while game.ending().is_none() {
                let level = Level::new(weaker + 2 * u8::from(game.position().turn() as u8 == stronger_turn)).unwrap();
                game.play(
                    level
                        .choose(
                            &mut searcher,
                            Some(FOUR_PIECES.clone()),
                            &game,
                            (None, Control::untimed()),
                            &mut random,
                        )
                        .unwrap(),
                );
            }
            if game.ending() == Some(Ending::NoMove) {
                lead += if game.position().turn() as u8 == stronger_turn { -1 } else { 1 };
            }
        }
        assert!(lead >= 3, "level {weaker}: {lead}");
    }
}

#[test]
fn the_book_has_a_choice_of_first_moves_and_an_answer_to_each() {
    assert!(book::moves(&Position::START).len() > 1);
    assert!(Position::START.legal_moves().iter().all(|&mv| !book::moves(&Position::START.play(mv)).is_empty()));
}
