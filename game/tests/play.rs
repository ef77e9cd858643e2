//! The rules of online play, through a game's public interface.
#![allow(clippy::unwrap_used)]

use kempelen_game::notation::read_move;
use kempelen_game::*;
use rand::prelude::*;
use shakmaty::Position;

/// A game and a watch that the test winds by hand.
struct Table {
    game: Game,
    now: Timestamp,
}

fn timed(control: &str) -> Rules {
    Rules { time_control: Some(control.parse().unwrap()), ..Rules::default() }
}

fn from_fen(fen: &str) -> Rules {
    Rules { start: Start { fen: Some(fen.parse().unwrap()), chess960: false }, ..timed("60+0") }
}

fn against_engine(rules: Rules) -> Rules {
    Rules { engines: BySide { white: false, black: true }, ..rules }
}

fn move_at(ply: usize, uci: &str) -> Action {
    Action::Move { ply: Ply(ply), uci: uci.parse().unwrap(), lag: Lag::default() }
}

impl Table {
    fn new(rules: Rules, moves: &str) -> Table {
        let mut table = Table { game: Game::new(rules, Progress::default(), Timestamp(0)).unwrap(), now: Timestamp(0) };
        table.play(moves);
        table
    }

    fn play(&mut self, moves: &str) {
        for text in moves.split_whitespace() {
            let line = self.game.line().chess().unwrap();
            let uci = line.uci(read_move(line.position(), text).unwrap()).into();
            self.act(line.turn(), Action::Move { ply: line.ply(), uci, lag: Lag::default() }).unwrap();
        }
    }

    fn act(&mut self, side: Side, action: Action) -> Result<(), Refusal> {
        self.game.act(side, action, self.now)
    }

    fn wait(&mut self, millis: i64) {
        self.now = self.now + Millis(millis);
        self.game.tick(self.now);
    }

    fn clocks(&self) -> [i64; 2] {
        Side::BOTH.map(|side| self.game.clock_reading(self.now).unwrap().remaining[side].0)
    }

    fn ending(&self) -> Option<(GameResult, Reason)> {
        self.game.ending().map(|ending| (ending.result, ending.reason))
    }
}

#[test]
fn moves_end_games_with_their_true_reason() {
    use GameResult::*;
    use Reason::*;
    for (rules, moves, ending) in [
        (Rules::default(), "f3 e5 g4 Qh4", Some((BlackWins, Checkmate))),
        (from_fen("7k/8/6K1/8/8/8/8/5Q2 w - - 0 1"), "Qf7", Some((Draw, Stalemate))),
        (from_fen("7k/8/8/8/8/8/1r6/KB6 w - - 0 1"), "Kxb2", Some((Draw, InsufficientMaterial))),
        (from_fen("7k/8/8/8/8/8/8/KR6 w - - 98 80"), "Rb2", None),
        (from_fen("7k/8/8/8/8/8/8/KR6 w - - 99 80"), "Rb2", Some((Draw, FiftyMoves))),
        (from_fen("7k/8/6K1/8/8/8/8/1R6 w - - 99 80"), "Rb8", Some((WhiteWins, Checkmate))),
        (Rules::default(), "Nf3 Nf6 Ng1 Ng8 Nc3 Nc6 Nb1 Nb8", Some((Draw, Repetition))),
        // After a double step with no capture on, the position is the same as when it comes round again.
        (Rules::default(), "e4 Nf6 Nf3 Ng8 Ng1 Nf6 Nf3 Ng8 Ng1", Some((Draw, Repetition))),
        // Where en passant or castling was possible, it is not.
        (Rules::default(), "e4 a6 e5 d5 Nf3 Nf6 Ng1 Ng8 Nf3 Nf6 Ng1 Ng8", None),
        (Rules::default(), "e4 e5 Ke2 Ke7 Ke1 Ke8 Ke2 Ke7 Ke1 Ke8", None),
    ] {
        assert_eq!(Table::new(rules, moves).ending(), ending, "{moves}");
    }
}

#[test]
fn a_flag_loses_only_to_an_opponent_who_could_mate() {
    let drawn = (GameResult::Draw, Reason::OutOfTimeAgainstInsufficientMaterial);
    let lost = (GameResult::BlackWins, Reason::OutOfTime);
    for (placement, ending) in [
        ("7k/8/8/8/8/8/4Q3/K7", drawn),
        ("n6k/8/8/8/8/8/4Q3/K7", drawn),
        ("b6k/8/8/8/8/8/4R3/K7", drawn),
        ("n6k/8/8/8/8/8/4P3/K7", lost),
        ("b6k/8/8/8/8/8/4P3/K7", lost),
        ("b6k/8/8/8/8/8/4P3/K4B2", lost),
        ("7k/8/8/p1p1p1p1/P1P1P1P1/8/8/K7", drawn),
    ] {
        let mut table = Table::new(from_fen(&format!("{placement} w - - 0 1")), "Kb1 Kg7");
        table.wait(70_000);
        assert_eq!(table.ending(), Some(ending), "{placement}");
        assert_eq!(table.clocks(), [0, 60_000]);
    }
}

#[test]
fn clocks_start_after_both_first_moves_which_earn_no_increment() {
    let mut table = Table::new(timed("60+2"), "");
    for text in ["e4", "e5"] {
        table.wait(5000);
        table.play(text);
    }
    assert_eq!(table.clocks(), [60_000, 60_000]);
    table.wait(5000);
    table.play("Nf3");
    table.wait(1000);
    assert_eq!(table.clocks(), [57_000, 59_000]);
}

#[test]
fn the_server_waits_out_the_grace_unless_the_player_admits_the_flag() {
    let mut table = Table::new(timed("60+0"), "e4 e5");
    table.wait(59_999);
    assert_eq!(table.act(Side::White, Action::Flag), Err(Refusal::TimeRemains));
    table.wait(1000);
    assert_eq!(table.ending(), None);
    assert_eq!(table.act(Side::Black, Action::Flag), Err(Refusal::TimeRemains));
    table.act(Side::White, Action::Flag).unwrap();
    assert_eq!(table.ending(), Some((GameResult::BlackWins, Reason::OutOfTime)));
}

#[test]
fn a_move_within_the_grace_counts_only_if_lag_explains_it() {
    for (thinking, plies, clock) in [(59_900, 3, 5100), (60_100, 2, 0)] {
        let mut table = Table::new(timed("60+5"), "e4 e5");
        table.wait(60_400);
        let lag = Lag { reported_thinking: Some(Millis(thinking)), ..Lag::default() };
        table.act(Side::White, Action::Move { ply: Ply(2), uci: "g1f3".parse().unwrap(), lag }).unwrap();
        assert_eq!((table.game.moves().len(), table.clocks()[0]), (plies, clock));
        assert_eq!(table.ending().is_some(), clock == 0);
    }
}

#[test]
fn bad_moves_are_refused_by_name() {
    let mut table = Table::new(timed("60+0"), "e4 e5");
    for (side, action, refusal) in [
        (Side::White, move_at(2, "e4e5"), Refusal::IllegalMove),
        (Side::White, move_at(2, "0000"), Refusal::IllegalMove),
        (Side::Black, move_at(2, "g8f6"), Refusal::NotYourTurn),
        (Side::White, move_at(0, "e2e4"), Refusal::AlreadyPlayed),
        (Side::White, move_at(0, "d2d4"), Refusal::WrongPly),
        (Side::White, move_at(usize::MAX, "d2d4"), Refusal::WrongPly),
    ] {
        assert_eq!(table.act(side, action), Err(refusal));
    }
}

#[test]
fn abort_gives_way_to_resignation_after_two_plies() {
    let mut table = Table::new(timed("60+0"), "e4");
    assert_eq!(table.act(Side::White, Action::Resign), Err(Refusal::NotStarted));
    table.act(Side::White, Action::Abort).unwrap();
    assert_eq!(table.ending(), Some((GameResult::Void, Reason::Aborted)));

    let mut table = Table::new(timed("60+0"), "e4 e5");
    assert_eq!(table.act(Side::White, Action::Abort), Err(Refusal::TooLateToAbort));
    table.act(Side::White, Action::Resign).unwrap();
    assert_eq!(table.ending(), Some((GameResult::BlackWins, Reason::Resignation)));
    assert_eq!(table.act(Side::Black, Action::Resign), Err(Refusal::GameOver));
}

#[test]
fn the_first_move_has_a_deadline_but_not_against_the_engine() {
    for (rules, ending) in
        [(timed("180+0"), Some((GameResult::Void, Reason::NoStart))), (against_engine(timed("180+0")), None)]
    {
        let mut table = Table::new(rules, "");
        table.wait(24_999);
        assert_eq!(table.ending(), None);
        table.wait(1);
        assert_eq!(table.ending(), ending);
    }
}

#[test]
fn an_untimed_game_is_lost_by_staying_away_for_weeks() {
    let mut table = Table::new(Rules::default(), "e4 e5");
    table.wait(Millis::days(20).0);
    assert_eq!(table.ending(), None);
    table.wait(Millis::days(1).0);
    assert_eq!(table.ending(), Some((GameResult::BlackWins, Reason::Abandoned)));
}

#[test]
fn a_draw_offer_stands_until_the_opponent_moves() {
    let mut table = Table::new(timed("60+0"), "e4 e5");
    table.act(Side::White, Action::Draw).unwrap();
    table.play("Nf3");
    assert_eq!(table.game.offers().draw, Some(Side::White));
    table.play("Nc6");
    assert_eq!(table.act(Side::White, Action::Draw), Err(Refusal::OfferTooSoon));
    table.act(Side::Black, Action::Draw).unwrap();
    assert_eq!(table.ending(), None);
    table.act(Side::White, Action::Draw).unwrap();
    assert_eq!(table.ending(), Some((GameResult::Draw, Reason::Agreement)));
}

#[test]
fn a_flag_with_a_draw_on_offer_is_a_draw() {
    let mut table = Table::new(timed("60+0"), "e4 e5");
    table.act(Side::Black, Action::Draw).unwrap();
    table.wait(70_000);
    assert_eq!(table.ending(), Some((GameResult::Draw, Reason::OutOfTimeWithDrawOffered)));
}

#[test]
fn the_engine_takes_back_at_once_and_the_clocks_go_back_too() {
    let mut table = Table::new(against_engine(timed("60+0")), "e4 e5");
    for text in ["Nf3", "Nc6", "Bb5", "a6"] {
        table.wait(1000);
        table.play(text);
    }
    table.act(Side::White, Action::Takeback).unwrap();
    assert_eq!((table.game.line().ply(), table.clocks()), (Ply(4), [59_000, 59_000]));
    table.play("Bc4");
    table.act(Side::White, Action::Takeback).unwrap();
    assert_eq!(table.game.line().ply(), Ply(4));

    let mut table = Table::new(Rules { rated: true, ..against_engine(timed("60+0")) }, "e4 e5");
    assert_eq!(table.act(Side::White, Action::Takeback), Err(Refusal::RatedTakeback));
}

#[test]
fn refused_takebacks_make_the_asker_wait_longer() {
    let mut table = Table::new(Rules::default(), "e4 e5 Qh5");
    for wait in [10_000, 40_000] {
        table.act(Side::White, Action::Takeback).unwrap();
        table.act(Side::Black, Action::DeclineTakeback).unwrap();
        table.wait(wait - 1);
        assert_eq!(table.act(Side::White, Action::Takeback), Err(Refusal::OfferTooSoon));
        table.wait(1);
    }
    table.act(Side::White, Action::Takeback).unwrap();
    table.act(Side::Black, Action::Takeback).unwrap();
    assert_eq!(table.game.line().ply(), Ply(2));
}

#[test]
fn robot_travel_and_faults_are_charged_to_nobody() {
    let mut table = Table::new(Rules { on_board: true, ..timed("60+0") }, "");
    for text in ["e4", "e5", "Nf3"] {
        table.wait(100_000);
        table.game.set_hold(Hold::RobotMoving, false, table.now);
        table.wait(1000);
        table.play(text);
    }
    assert_eq!(table.act(Side::Black, move_at(3, "b8c6")), Err(Refusal::Held));
    table.game.set_hold(Hold::BoardFault, true, table.now);
    table.game.set_hold(Hold::RobotMoving, false, table.now);
    table.wait(100_000);
    assert_eq!((table.game.hold(), table.clocks()), (Some(Hold::BoardFault), [59_000, 60_000]));

    table.game.leave_board(table.now);
    table.play("Nc6");
    table.wait(1000);
    assert_eq!((table.game.hold(), table.clocks()), (None, [58_000, 60_000]));
}

#[test]
fn a_delay_gives_back_only_the_time_used() {
    let mut table = Table::new(timed("60d5"), "e4 e5");
    for (thinking, text) in [(2000, "Nf3"), (8000, "Nc6")] {
        table.wait(thinking);
        table.play(text);
    }
    assert_eq!(table.clocks(), [60_000, 57_000]);
}

#[test]
fn a_pause_takes_both_players_and_ends_by_itself_after_a_day() {
    let mut table = Table::new(timed("60+0"), "e4 e5");
    table.act(Side::White, Action::Pause).unwrap();
    table.wait(1000);
    table.act(Side::Black, Action::Pause).unwrap();
    table.act(Side::Black, Action::Pause).unwrap();
    table.wait(Millis::days(1).0 - 1);
    assert_eq!((table.game.hold(), table.clocks()), (Some(Hold::Agreed), [59_000, 60_000]));
    table.wait(1);
    assert_eq!((table.game.hold(), table.ending()), (None, None));
}

#[test]
fn the_wait_to_claim_depends_on_speed_and_material() {
    for (control, moves, wait) in
        [("180+0", "e4 e5", 40_000), ("600+0", "e4 e5", 80_000), ("1800+0", "e4 Nf6 Qh5 Nxh5", 40_000)]
    {
        let mut table = Table::new(timed(control), moves);
        table.game.set_absent(Side::White, true, table.now);
        table.wait(wait - 1);
        assert_eq!(table.act(Side::Black, Action::ClaimDraw), Err(Refusal::OpponentNotGone));
        table.wait(1);
        assert_eq!(table.act(Side::White, Action::ClaimWin), Err(Refusal::OpponentNotGone));
        table.act(Side::Black, Action::ClaimDraw).unwrap();
        assert_eq!(table.ending(), Some((GameResult::Draw, Reason::Abandoned)));
    }
}

#[test]
fn chess960_has_960_legal_starts() {
    let first_rank =
        |number| Line::new(&Start::chess960(number), []).unwrap().fen_at(Ply(0)).to_string()[..8].to_owned();
    assert_eq!([0, 518, 959].map(first_rank), ["bbqnnrkr", "rnbqkbnr", "rkrnnqbb"]);
    assert_eq!((0..960).map(first_rank).collect::<std::collections::HashSet<_>>().len(), 960);
}

#[test]
fn any_run_of_actions_can_be_stored_and_refusals_change_nothing() {
    let mut random = StdRng::seed_from_u64(7);
    for _ in 0..40 {
        let mut table = Table::new(timed("30+1"), "");
        while table.ending().is_none() {
            let line = table.game.line().chess().unwrap();
            let uci = line.uci(*line.position().legal_moves().choose(&mut random).unwrap()).into();
            let others = [Action::Takeback, Action::DeclineTakeback, Action::Draw, Action::DeclineDraw, Action::Flag];
            let action = match random.random_bool(0.8) {
                true => Action::Move { ply: line.ply(), uci, lag: Lag::default() },
                false => *others.choose(&mut random).unwrap(),
            };
            let before = format!("{:?}", (table.game.progress(), table.game.offers()));
            if table.act(*Side::BOTH.choose(&mut random).unwrap(), action).is_err() {
                assert_eq!(format!("{:?}", (table.game.progress(), table.game.offers())), before);
            }
            table.wait(random.random_range(0..2000));
        }
        let restored = Game::new(table.game.rules().clone(), table.game.progress(), table.now).unwrap();
        assert_eq!((restored.line(), restored.progress()), (table.game.line(), table.game.progress()));
    }
}

#[test]
fn a_game_that_no_rule_ends_is_drawn_after_600_moves() {
    let (mut table, mut rng) = (Table::new(Rules::default(), ""), StdRng::seed_from_u64(1));
    while table.game.ending().is_none() {
        let mut line = table.game.line().chess().unwrap().clone();
        let (ply, wants_a_pawn_move) = (line.ply(), line.position().halfmoves() > 80);
        let mut moves = line.position().legal_moves().to_vec();
        moves.shuffle(&mut rng);
        moves.sort_by_key(|legal| (legal.is_zeroing() != wants_a_pawn_move, legal.is_capture()));
        let goes_on = moves.into_iter().find(|&legal| {
            line.push(legal);
            let reason = Ending::on_the_board(&line).map(|ending| ending.reason);
            line.truncate(ply);
            matches!(reason, None | Some(Reason::MoveLimit))
        });
        table
            .act(line.turn(), Action::Move { ply, uci: line.uci(goes_on.unwrap()).into(), lag: Lag::default() })
            .unwrap();
    }
    let ending = Ending { result: GameResult::Draw, reason: Reason::MoveLimit };
    assert_eq!((table.game.moves().len(), table.game.ending()), (1200, Some(ending)));
}

#[test]
fn a_resignation_is_a_draw_if_the_opponent_cannot_mate() {
    let walled = || Table::new(from_fen("4k3/8/8/p1p1p1p1/P1P1P1P1/8/8/4K3 w - - 0 1"), "Kd1 Kd8");
    let rook_up = || Table::new(from_fen("4k3/8/8/8/8/8/8/R3K3 w - - 0 1"), "Kd1 Kd8");
    for (mut table, side, result) in [
        (walled(), Side::White, GameResult::Draw),
        (rook_up(), Side::White, GameResult::Draw),
        (rook_up(), Side::Black, GameResult::WhiteWins),
    ] {
        table.act(side, Action::Resign).unwrap();
        assert_eq!(table.ending(), Some((result, Reason::Resignation)));
    }
}

#[test]
fn an_acceptance_never_becomes_an_offer() {
    let mut table = Table::new(timed("60+0"), "e4 e5");
    table.act(Side::Black, Action::Pause).unwrap();
    for action in [Action::AcceptDraw, Action::AcceptTakeback] {
        assert_eq!(table.act(Side::White, action), Err(Refusal::NoOffer));
    }
    table.act(Side::White, Action::AcceptPause).unwrap();
    assert_eq!(table.act(Side::White, Action::AcceptPause), Err(Refusal::NoOffer));
    assert_eq!((table.game.hold(), table.game.offers()), (Some(Hold::Agreed), Offers::default()));
}

#[test]
fn the_time_for_a_first_move_is_told_and_does_not_come_back() {
    let mut table = Table::new(timed("600+0"), "");
    let limit = table.game.first_move_within(table.now).unwrap();
    table.wait(4_000);
    assert_eq!(table.game.first_move_within(table.now), Some(limit - Millis(4_000)));
    table.play("e4 e5");
    table.act(Side::White, Action::Takeback).unwrap();
    table.act(Side::Black, Action::AcceptTakeback).unwrap();
    table.wait(100_000);
    assert_eq!(
        (table.game.first_move_within(table.now), table.ending(), table.clocks()),
        (None, None, [500_000, 600_000])
    );
}

/// A game on a board in which both have moved, and White's clock runs.
fn on_a_board() -> Table {
    let mut table = Table::new(Rules { on_board: true, ..timed("60+0") }, "");
    for next in ["e4", "e5", ""] {
        table.game.set_hold(Hold::RobotMoving, false, table.now);
        table.play(next);
    }
    table
}

#[test]
fn whoever_left_during_a_boards_fault_is_awaited_for_a_day() {
    let mut table = on_a_board();
    table.game.set_fault(true, table.now);
    table.game.set_absent(Side::White, true, table.now);
    table.wait(3_600_000);
    table.game.leave_board(table.now);
    table.wait(3_600_000);
    assert_eq!((table.clocks(), table.game.claim(table.now)), ([60_000; 2], None));

    // Black gives up waiting, and is awaited in turn.
    table.game.set_absent(Side::Black, true, table.now);
    table.game.set_absent(Side::White, false, table.now);
    table.wait(1000);
    table.play("Nf3");
    assert_eq!((table.clocks(), table.game.awaited_mover()), ([59_000, 60_000], Some(Side::Black)));
    table.wait(24 * 3_600_000);
    assert_eq!(table.ending(), Some((GameResult::Void, Reason::Aborted)));
}

#[test]
fn whoever_had_left_before_a_fault_is_not_awaited() {
    let mut table = on_a_board();
    table.game.set_absent(Side::White, true, table.now);
    table.wait(20_000);
    table.game.set_fault(true, table.now);
    table.game.leave_board(table.now);
    table.wait(60_000);
    assert_eq!(table.ending(), Some((GameResult::BlackWins, Reason::OutOfTime)));
}

#[test]
fn no_flag_falls_on_a_board_before_its_silence_could_be_noticed() {
    let mut table = on_a_board();
    table.wait(64_000);
    assert_eq!(table.act(Side::White, Action::Flag), Err(Refusal::TimeRemains));
    table.game.excuse(Millis(4500), table.now);
    assert_eq!((table.clocks()[0], table.ending()), (500, None));
    table.wait(8000);
    assert_eq!(table.ending(), Some((GameResult::BlackWins, Reason::OutOfTime)));
}
