//! Whole reports, on games that Kempelen's engine played. As Automaton it chose its best move, and as Patzer any that
//! was not much worse.
#![allow(clippy::unwrap_used)]

use std::sync::LazyLock;

use kempelen_archive::Reader;
use kempelen_fair_play::{
    Baseline, BaselineError, DEFAULT_NODES, EngineName, JudgedGame, MIN_MOVES, Pace, Referee, RefereeError,
    RefereeTerms, Report, Scale, Scoresheet, Situation, Verdict,
};
use kempelen_game::elo::{Rating, ShownRating};
use kempelen_game::{Ply, Side};

const GAMES: &str = include_str!("games.pgn");

static AUTOMATON: LazyLock<Vec<JudgedGame>> = LazyLock::new(|| judged("Automaton", 4, DEFAULT_NODES));

fn sheets(player: &str) -> Vec<Scoresheet> {
    let games = Reader::new(GAMES.as_bytes()).map(Result::unwrap);
    let side_of = |game: &kempelen_archive::Game| {
        Side::BOTH.into_iter().find(|side| game.tags.get(&side.to_string()) == Some(player))
    };
    games.filter_map(|game| Some(Scoresheet::new(&game, side_of(&game)?))).collect()
}

fn judged(player: &str, games: usize, nodes: u64) -> Vec<JudgedGame> {
    let mut referee = Referee::new(None, nodes).unwrap();
    let judge = |sheet: Scoresheet| {
        let judgements = sheet.turns.iter().map(|turn| referee.judge(&turn.position, turn.played).unwrap()).collect();
        JudgedGame { sheet, judgements }
    };
    sheets(player).into_iter().take(games).map(judge).collect()
}

fn at_pace(pace: Pace, games: &[JudgedGame]) -> Vec<JudgedGame> {
    let mut games = games.to_vec();
    games.iter_mut().for_each(|game| game.sheet.pace = Some(pace));
    games
}

fn automaton_with(change: impl Fn(usize, &mut Scoresheet), given: Option<i32>) -> Report {
    let mut games = AUTOMATON.clone();
    games.iter_mut().enumerate().for_each(|(index, game)| change(index, &mut game.sheet));
    Baseline::shipped().assess("Automaton", &games, given.map(Rating))
}

#[test]
fn the_shipped_baseline_was_fitted_with_this_build_of_the_engine() {
    let terms = Baseline::shipped().provenance().referee.clone();
    assert_eq!(terms, *Referee::new(None, DEFAULT_NODES).unwrap().terms(), "refit it as docs/benchmarks.md says");
    let older = RefereeTerms { engine: EngineName::BuiltIn { signature: 1 }, ..terms };
    assert!(older.check_build().is_err());
    assert!(matches!(Referee::on_terms(&older), Err(RefereeError::Changed { .. })));
}

#[test]
fn a_judgement_does_not_depend_on_earlier_ones() {
    let (mut referee, game) = (Referee::new(None, DEFAULT_NODES).unwrap(), &AUTOMATON[1]);
    for (turn, judgement) in game.sheet.turns.iter().zip(&game.judgements).rev() {
        assert_eq!(referee.judge(&turn.position, turn.played).unwrap(), *judgement);
    }
}

#[test]
fn an_engine_is_flagged_and_a_careless_player_is_not() {
    let engine = automaton_with(|_, _| {}, None);
    assert!(engine.flagged && engine.overall.rows()[..3].iter().all(|&(.., z)| z > 2.0), "{:?}", engine.overall);
    assert!(engine.overall.scaled_error.actual < engine.overall.scaled_error.expected);
    assert_eq!(engine.moves, engine.games.iter().map(|game| game.moves.len()).sum::<usize>());
    assert!(automaton_with(|_, _| {}, Some(2600)).z < engine.z - 1.0);

    let patzer = Baseline::shipped().assess("Patzer", &judged("Patzer", 5, DEFAULT_NODES), None);
    assert!(patzer.verdict == Verdict::NotFlagged && patzer.z < 1.0, "{:?}", patzer.overall);
}

#[test]
fn nobody_is_flagged_on_few_moves_or_a_doubtful_rating() {
    let provisional = Some(ShownRating { rating: Rating(1500), provisional: true });
    let few = Baseline::shipped().assess("Automaton", &AUTOMATON[..1], Some(Rating(1000)));
    assert!(few.moves < MIN_MOVES);
    for (report, verdict) in [
        (few, Verdict::TooFewMoves),
        (Baseline::shipped().assess("Nobody", &[], None), Verdict::TooFewMoves),
        (automaton_with(|_, sheet| sheet.rating = provisional, None), Verdict::ProvisionalRating),
        (automaton_with(|_, sheet| sheet.rating = None, None), Verdict::NoRating),
        (automaton_with(|_, _| {}, Some(3500)), Verdict::BeyondBaseline),
        (automaton_with(|_, sheet| sheet.rating = None, Some(1500)), Verdict::Flagged),
        (automaton_with(|index, sheet| sheet.rating = sheet.rating.filter(|_| index == 0), None), Verdict::Flagged),
    ] {
        let is_flagged = verdict == Verdict::Flagged;
        assert_eq!((report.verdict, report.flagged, report.odds().is_some()), (verdict, is_flagged, is_flagged));
        assert!(report.z.is_finite());
    }
}

#[test]
fn a_game_is_held_to_the_latest_rating_at_its_pace_if_that_is_higher() {
    let rated = |index: usize, sheet: &mut Scoresheet| {
        let (rating, pace) =
            [(1700, Pace::Blitz), (1400, Pace::Rapid), (1500, Pace::Blitz), (1600, Pace::Rapid)][index];
        (sheet.rating, sheet.pace) = (Some(ShownRating { rating: Rating(rating), provisional: false }), Some(pace));
    };
    let held_to: Vec<i32> = automaton_with(rated, None).games.iter().map(|game| game.rating.0).collect();
    assert_eq!(held_to, [1700, 1400, 1700, 1600]);
}

#[test]
fn splits_share_out_the_moves_that_have_a_record() {
    let all_plies: Vec<Ply> = (0..200).map(Ply).collect();
    let report = automaton_with(
        |index, sheet| sheet.lost_focus = [Some(all_plies.clone()), Some(vec![]), None, None][index].clone(),
        None,
    );
    let moves = |situation| report.splits.iter().find(|split| split.situation == situation).unwrap().tally.moves;
    assert_eq!(moves(Situation::AfterLostFocus), report.games[0].tally.moves);
    assert_eq!(moves(Situation::FocusKept), report.games[1].tally.moves);
    assert!(moves(Situation::TimePressure) > 0);
    assert_eq!(moves(Situation::TimePressure) + moves(Situation::TimeInHand), report.moves);
    assert_eq!(automaton_with(|_, _| {}, None).splits.len(), 2);
}

#[test]
fn a_fit_expects_what_its_players_did_and_survives_storage() {
    let terms = Referee::new(None, 1000).unwrap().terms().clone();
    let names = ["Patzer", "Woodpusher", "Duffer", "Rabbit", "Fish", "Tyro"];
    let players = names.map(|player| judged(player, usize::MAX, terms.nodes));
    let fit =
        |players: &[Vec<JudgedGame>]| Baseline::fit("careless games", &terms, Baseline::shipped().scoring(), players);
    assert!(matches!(fit(&[players[0][..2].to_vec()]), Err(BaselineError::TooFewMoves(_))));

    let json = fit(&players).unwrap().to_json();
    let baseline = Baseline::from_json(&json).unwrap();
    assert!(baseline.assess("All", &players.concat(), None).z.abs() < 0.1);
    let rapid = judged("Automaton", 4, terms.nodes);
    let report = baseline.assess("Automaton", &rapid, None);
    assert_eq!(baseline.provenance().paces, [Pace::Slow]);
    assert_eq!((report.verdict, report.moves, report.left_out.unlike_games), (Verdict::NoBaseline, 0, 4));
    // These players choose among fair moves at random, so many of theirs are as unnatural as an engine's.
    let slow = baseline.assess("Automaton", &at_pace(Pace::Slow, &rapid), None);
    assert!(slow.z > 2.0 && slow.overall.move_match.z > 3.0, "{:?}", slow.overall);
    let newer = json.replacen(&format!("\"version\": {}", Baseline::VERSION), "\"version\": 99", 1);
    assert!(matches!(Baseline::from_json(&newer), Err(BaselineError::Version(99))));
}

#[test]
fn a_baseline_of_the_first_format_still_judges_every_pace() {
    let first = Baseline::from_json(include_str!("baseline-1.json")).unwrap();
    assert_eq!(Baseline::from_json(&first.to_json()).unwrap().provenance().paces, Pace::ALL);
    let report = |pace| first.assess("Automaton", &at_pace(pace, &AUTOMATON), Some(Rating(1500)));
    assert!(report(Pace::Slow).flagged && Pace::ALL.into_iter().all(|pace| report(pace).z > 2.5));
    assert!(!first.assess("Patzer", &judged("Patzer", 5, DEFAULT_NODES), None).flagged);
}

#[test]
fn less_is_expected_in_faster_games_and_a_game_without_a_pace_is_left_out() {
    let expected_error = |control: &str| {
        let pgn = GAMES.replace("600+0", control);
        let games: Vec<_> = Reader::new(pgn.as_bytes()).take(4).map(Result::unwrap).collect();
        let retimed =
            |index: usize, sheet: &mut Scoresheet| *sheet = Scoresheet::new(&games[index], sheet.heading.side);
        automaton_with(retimed, None).overall.scaled_error.expected
    };
    assert!(expected_error("60+0") > expected_error("300+0") && expected_error("300+0") > expected_error("1800+0"));
    let report = automaton_with(|index, sheet| sheet.pace = sheet.pace.filter(|_| index > 0), None);
    assert_eq!((report.games.len(), report.left_out.unlike_games), (3, 1));
}

#[test]
fn a_pools_scale_follows_its_ratings_and_is_in_doubt_without_peers() {
    let baseline = Baseline::shipped();
    let peers = ["Patzer", "Woodpusher", "Duffer", "Rabbit"].map(|player| judged(player, 3, DEFAULT_NODES));
    let scale = baseline.calibrate(&peers);
    let mut underrated = peers.clone();
    for game in underrated.iter_mut().flatten() {
        game.sheet.rating.iter_mut().for_each(|shown| shown.rating.0 -= 400);
    }
    let rise = baseline.calibrate(&underrated).offset - scale.offset;
    assert!((200.0..=400.0).contains(&rise), "{rise} from {scale:?}");

    let unknown = baseline.calibrate(&[]);
    assert!(unknown.offset == 0.0 && unknown.doubt > scale.doubt);
    let z = |scale: Scale| automaton_with(|_, sheet| sheet.scale = scale, None).z;
    assert!(z(unknown) < z(Scale::SAME) && z(Scale { offset: 500.0, doubt: 0.0 }) < z(Scale::SAME));
}

#[test]
fn more_games_do_not_flag_someone_who_is_only_underrated() {
    let baseline = Baseline::shipped();
    let games = at_pace(Pace::Blitz, &judged("Patzer", 5, DEFAULT_NODES));
    let z = |games: &[JudgedGame], rating: i32| baseline.assess("Patzer", games, Some(Rating(rating))).z;
    let strength =
        (1400..2700).step_by(100).min_by(|&a, &b| z(&games, a).abs().total_cmp(&z(&games, b).abs())).unwrap();
    let underrated = z(&vec![games.clone(); 20].concat(), strength - 500);
    assert!((0.5..3.0).contains(&underrated), "{underrated} at {strength}");
}

#[test]
fn moves_that_all_take_as_long_stand_out() {
    let even_time = automaton_with(|_, _| {}, None).overall.even_time.unwrap();
    assert!(even_time.actual > even_time.expected && even_time.z > 2.0, "{even_time:?}");
    assert_eq!(Baseline::shipped().assess("Patzer", &judged("Patzer", 1, 1000), None).overall.even_time, None);
}

#[cfg(unix)]
#[test]
fn a_program_without_a_node_limit_is_stopped_and_its_faults_are_named() {
    use std::os::unix::fs::PermissionsExt;

    let folder = tempfile::tempdir().unwrap();
    let program = |name: &str, on_go: &str, on_stop: &str| {
        let script = format!(
            "#!/bin/sh\nwhile read -r word rest; do case $word in\n\
             uci) echo 'id name Mock'; echo uciok;; isready) echo readyok;; go) {on_go};; stop) {on_stop};; esac; done\n"
        );
        let path = folder.path().join(name);
        std::fs::write(&path, script).unwrap();
        std::fs::set_permissions(&path, PermissionsExt::from_mode(0o700)).unwrap();
        Referee::new(path.to_str(), 1000).unwrap()
    };
    let start = shakmaty::Chess::default();
    let mut endless = program("endless", "echo 'info depth 3 score cp 20 nodes 1200 pv e2e4'", "echo 'bestmove e2e4'");
    assert_eq!(endless.terms().to_string(), "Mock at 1000 nodes");
    let e4 = endless.choose(&start).unwrap();
    assert!(endless.judge(&start, e4).unwrap().counts());

    for (name, on_go, fault) in [
        ("dying", "exit", "it ended without sending bestmove"),
        ("illegal", "echo 'bestmove e2e5'", "it chose no legal move"),
        ("silent", "echo 'bestmove e2e4'", "it gave no score"),
    ] {
        let error = program(name, on_go, ":").judge(&start, e4).unwrap_err().to_string();
        assert!(error.contains(fault), "{error}");
    }
    assert!(matches!(Referee::new(folder.path().join("absent").to_str(), 1000), Err(RefereeError::Start { .. })));
    assert!(matches!(Referee::new(None, 10), Err(RefereeError::Nodes)));
}
