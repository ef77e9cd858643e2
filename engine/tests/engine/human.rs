use std::collections::HashSet;
use std::sync::atomic::AtomicBool;

use kempelen_engine::board::{Color, Ending, Game, Move, Notation, Position};
use kempelen_engine::human::learning::{self, HumanGame, Losses, Settings, Trainer};
use kempelen_engine::human::{self, Choice, Clocks, Clubmate, Evaluator, Mover, Network, NetworkError, TreeSearch};
use kempelen_engine::search::{Control, Searcher, Setup};
use rand::SeedableRng;
use rand::rngs::StdRng;

use crate::program::Program;
use crate::{LIVELY_STARTS, position, random_game};

fn after(moves: &str) -> Game {
    let mut game = Game::new(Position::start());
    moves.split_whitespace().for_each(|text| _ = game.play_uci(text).unwrap());
    game
}

struct Seat(Clubmate, Searcher);

impl Seat {
    fn rated(rating: u16) -> Seat {
        Seat(Clubmate::new(Network::imitation(), rating, None), Searcher::new(Setup::new(1)))
    }

    fn choose(&mut self, game: &Game, seed: u64) -> Choice {
        self.0.choose(game, &[], &mut self.1, Control::untimed(), seed).unwrap()
    }

    fn moves(&mut self, game: &Game, tries: u64) -> Vec<String> {
        (0..tries).map(|seed| self.choose(game, seed).mv.to_uci(Notation::Standard)).collect()
    }
}

/// White's points.
fn play(mut game: Game, seats: [&mut Seat; 2], seed: u64) -> f32 {
    loop {
        let turn = game.position().turn();
        match game.ending() {
            Some(Ending::Checkmate) => return f32::from(turn == Color::Black),
            Some(_) => return 0.5,
            None => game.play(seats[turn.index()].choose(&game, seed).mv),
        }
    }
}

#[test]
fn any_position_gets_a_probability_for_each_legal_move() {
    let (mut evaluator, mut random) = (Evaluator::new(Network::imitation()), StdRng::seed_from_u64(1));
    let queens = "qqqqkqqq/qq6/8/8/8/8/QQ6/QQQQKQQQ w - - 0 1";
    for start in LIVELY_STARTS.into_iter().chain([queens]).cycle().take(70) {
        let (mut game, (_, moves)) = (Game::new(position(start)), random_game(start, 150, &mut random));
        for mv in moves {
            let judgement = evaluator.judge(&game, Mover::rated(1500));
            let moves: Vec<Move> = judgement.policy.iter().map(|&(mv, _)| mv).collect();
            let total: f32 = judgement.policy.iter().map(|(_, share)| share).sum();
            assert_eq!(moves, game.position().legal_moves().to_vec());
            assert!((total - 1.0).abs() < 1e-4 && judgement.value.abs() <= 1.0, "{}", game.position().to_fen());
            game.play(mv);
        }
    }
}

#[test]
fn a_network_survives_its_file_and_a_wrong_file_is_named() {
    let bytes = Network::imitation().to_bytes();
    assert_eq!(bytes, include_bytes!("../../networks/imitation.actor"));
    assert!(bytes.len() < 10_000_000);
    let refusal = |bytes: &[u8]| Network::from_bytes(bytes).err().unwrap();
    assert_eq!(refusal(include_bytes!("../../networks/kempelen.nnue")), NetworkError::NotANetwork);
    assert_eq!(refusal(&bytes[..1001]), NetworkError::Length(1001));
    assert_eq!(refusal(b"KEMPACTR\x02\0"), NetworkError::Version(2));
}

#[test]
fn beginners_bring_the_queen_out_more_often_than_experts() {
    let share = |rating| {
        let game = after("e2e4 e7e5");
        let policy = Evaluator::new(Network::imitation()).judge(&game, Mover::rated(rating)).policy;
        policy.into_iter().filter(|(mv, _)| mv.from().to_string() == "d1").map(|(_, share)| share).sum::<f32>()
    };
    assert!(share(900) > 3.0 * share(2100), "{} against {}", share(900), share(2100));
}

#[test]
fn every_clubmate_varies_its_opening_recaptures_and_mates_with_a_queen() {
    for rating in [400, 1000, 1600, 2200] {
        let (mut seat, mut bare_king) = (Seat::rated(rating), Seat::rated(2200));
        assert!(seat.moves(&after("e2e4"), 40).into_iter().collect::<HashSet<_>>().len() >= 3, "{rating}");
        let exchange = after("e2e4 e7e5 g1f3 b8c6 f1b5 a7a6 b5c6");
        assert!(seat.moves(&exchange, 40).iter().all(|uci| uci.ends_with("c6")), "{rating}");
        let ending = || Game::new(position("8/8/8/4k3/8/8/8/KQ6 w - - 0 1"));
        let points: f32 = (0..20).map(|seed| play(ending(), [&mut seat, &mut bare_king], seed)).sum();
        assert_eq!(points, 20.0, "{rating}");
    }
}

#[test]
fn a_lost_clubmate_keeps_its_pieces() {
    // Black is a queen and a rook down, and its bishop is attacked.
    let game = Game::new(position("6k1/5ppp/8/1b6/P7/5N2/5PPP/R2Q2K1 b - - 0 25"));
    for rating in [1000, 1600, 2200] {
        let moves = Seat::rated(rating).moves(&game, 50);
        let gives_it_away = |uci: &&String| ["b5a4", "b5d3", "b5e2", "b5f1", "b5d7"].contains(&uci.as_str());
        assert!(moves.iter().filter(gives_it_away).count() <= 10, "{rating}: {moves:?}");
    }
}

#[test]
fn each_clubmate_beats_the_one_six_hundred_points_below() {
    for rating in [1000, 1600, 2200] {
        let (mut upper, mut lower) = (Seat::rated(rating), Seat::rated(rating - 600));
        let pair = |seed| {
            play(after(""), [&mut upper, &mut lower], seed) + 1.0 - play(after(""), [&mut lower, &mut upper], seed)
        };
        let points: f32 = (0..15).map(pair).sum();
        assert!(points >= 24.0, "{rating} made {points} of 30");
    }
}

#[test]
fn it_thinks_longer_over_a_hard_move_and_never_loses_on_time() {
    let (mut seat, game) = (
        Seat::rated(1500),
        Game::new(position("r1bq1rk1/pp2bppp/2n1pn2/2pp4/3P4/2PBPN2/PP1N1PPP/R1BQ1RK1 w - - 0 14")),
    );
    let clocks = |own_ms| Some(Clocks { own_ms, opponents_ms: 60_000, increment_ms: 0 });
    let (hard, mut own_ms) = (seat.choose(&game, 1), 180_000);
    let total =
        |choice: &Choice| (0..200).map(|seed| choice.thinking_ms(&game, clocks(180_000), seed)).sum::<u64>() / 200;
    assert!((2_000..7_000).contains(&total(&hard)), "{}", total(&hard));
    assert!(total(&Choice { doubt: 0.0, ..hard.clone() }) * 4 < total(&hard));
    (0..100).for_each(|seed| own_ms -= hard.thinking_ms(&game, clocks(own_ms), seed));
    assert!(own_ms > 5_000, "{own_ms}");
}

#[test]
fn it_resigns_and_takes_draws_as_a_person_would() {
    let resignations = |rating, fen: &str, opponents_ms| {
        let (mut seat, game) = (Seat::rated(rating), Game::new(position(fen)));
        let (choice, clocks) = (seat.choose(&game, 1), Some(Clocks { own_ms: 90_000, opponents_ms, increment_ms: 0 }));
        (0..50).filter(|&seed| seat.0.resigns(&game, &choice, clocks, seed)).count()
    };
    let (hopeless, level) = ("6k1/5pp1/7p/8/8/5N2/5PPP/R2Q2K1 b - - 0 35", "6k1/5ppp/4r3/8/8/8/5PPP/R5K1 b - - 0 35");
    assert!(resignations(1600, hopeless, 90_000) > 5);
    assert_eq!(
        [resignations(600, hopeless, 90_000), resignations(1600, hopeless, 5_000), resignations(1600, level, 90_000)],
        [0; 3]
    );

    let takes = |game: Game, color| human::takes_a_draw(&game, color, None, &mut Searcher::new(Setup::new(1)));
    assert!(takes(Game::new(position(hopeless)), Color::Black) && takes(Game::new(position(level)), Color::Black));
    assert!(!takes(Game::new(position(hopeless)), Color::White) && !takes(after("e2e4 e7e5"), Color::Black));
}

#[test]
fn the_tree_search_finds_a_mate_that_random_weights_know_nothing_of() {
    let game = Game::new(position("6k1/5ppp/8/8/8/8/8/R3K3 w - - 0 1"));
    let plan = TreeSearch::new(Network::random(1).into()).plan(&game, 200, 0.0, 1, &AtomicBool::new(false)).unwrap();
    assert!(plan.mv.to_uci(Notation::Standard) == "a1a8" && plan.value > 0.9, "{plan:?}");
}

#[test]
fn self_play_teaches_the_result_and_a_resumed_training_ends_with_the_same_weights() {
    let lessons = learning::play_itself(&mut TreeSearch::new(Network::imitation()), 12, 0.9, 1);
    let [.., loser, winner] = &lessons[..] else { panic!("a game has moves") };
    assert!(winner.value > 0.8 && loser.value < -0.8, "{} and {}", winner.value, loser.value);

    let settings = Settings { rate: 0.003, warm_up_steps: 1, weight_decay: 0.0, value_weight: 1.0 };
    let train = |mut trainer: Trainer, steps| {
        (0..steps).for_each(|_| trainer.step(lessons.iter().cloned(), settings, 0.0, &mut Losses::default()));
        trainer
    };
    let (whole, half) = (train(Trainer::new(Network::random(1)), 20), train(Trainer::new(Network::random(1)), 10));
    assert!(whole.to_bytes() == train(Trainer::from_bytes(&half.to_bytes()).unwrap(), 10).to_bytes());
    let [before, after] =
        [&Network::random(1), whole.network()].map(|network| learning::examine(network, lessons.clone()));
    assert!(
        after.log_loss() < before.log_loss() - 0.5 && after.squared_value_error() < before.squared_value_error() / 2.0
    );
}

#[test]
fn fine_tuning_learns_a_habit_from_a_few_games() {
    let (mut seat, habit) = (Seat::rated(1500), "b2b4");
    let game = |seed| {
        let (mut game, mut moves) = (after(habit), vec![Position::start().parse_move(habit).unwrap()]);
        while game.ending().is_none() && moves.len() < 60 {
            moves.push(seat.choose(&game, seed).mv);
            game.play(moves[moves.len() - 1]);
        }
        HumanGame { start: Position::start(), moves, ratings: [Some(1500), None], speed: None, result: None }
    };
    let tuned = learning::fine_tune(&Network::imitation(), (0..30).map(game).collect(), |_, _| {}).unwrap();
    let likeliest = Evaluator::new(tuned.network.into()).judge(&after(""), Mover::rated(1500)).likeliest_first()[0].0;
    assert_eq!(likeliest.to_uci(Notation::Standard), habit);
    assert!(tuned.after.log_loss() < tuned.before.log_loss());
}

#[test]
fn the_uci_options_give_the_policy_or_a_clubmate() {
    let (mut program, moves) = (Program::start(), "e2e4 c7c5 g1f3 d7d6");
    assert_eq!(program.replies("setoption name UCI_LimitStrength value true\nsetoption name UCI_Elo value 1900"), "");
    let mut played = |setting: &str, limit: &str| -> HashSet<String> {
        assert_eq!(program.replies(&format!("setoption name Temperature value {setting}")), "");
        (0..40).map(|_| program.best_move(&format!("position startpos moves {moves}\ngo {limit}"))).collect()
    };
    let likeliest =
        Evaluator::new(Network::imitation()).judge(&after(moves), Mover::rated(1900)).likeliest_first()[0].0;
    assert_eq!(played("0", "nodes 1"), HashSet::from([likeliest.to_uci(Notation::Standard)]));
    assert!(played("1.0", "nodes 1").len() > 1 && played("1", "wtime 1000 btime 1000").len() > 1);
    assert_eq!(played("1", "movetime 10 searchmoves h2h4"), HashSet::from(["h2h4".to_owned()]));
    assert!(program.replies("setoption name Temperature value NaN").contains("from 0 to 10"));
    assert!(program.replies("setoption name UCI_Elo value 3000").contains("between 400 and 2200"));
    assert_eq!(program.best_move("position fen 7k/5Q2/6K1/8/8/8/8/8 b - - 0 1\ngo nodes 1"), "0000");
}
