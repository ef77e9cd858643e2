use std::sync::{Arc, Mutex};

use kempelen_game::notation::read_move;
use shakmaty::{Chess, EnPassantMode, Square, fen::Fen};

use super::*;

/// A camera that reads what the test says that it does.
struct Scripted(Arc<Mutex<Sensed>>, Chess);

impl Sense for Scripted {
    fn expect(&mut self, expected: &Expected) {
        if std::mem::replace(&mut self.1, expected.position.clone()) != expected.position {
            *self.0.lock().unwrap() = Sensed::Nothing;
        }
    }

    fn observe(&mut self, _: &Observation, _: Duration) {}

    fn reading(&self, _: Duration) -> Sensed {
        self.0.lock().unwrap().clone()
    }
}

struct Bench {
    move_detector: MoveDetector,
    seen: Arc<Mutex<Sensed>>,
    position: Chess,
    id: u64,
    now: Duration,
}

impl Bench {
    fn new(equipment: Equipment) -> Self {
        let seen = Arc::<Mutex<Sensed>>::default();
        let move_detector = MoveDetector::with(
            vec![Box::new(Keys::default()), Box::new(Scripted(seen.clone(), Chess::new()))],
            equipment,
        );
        let mut bench = Self { move_detector, seen, position: Chess::new(), id: 0, now: Duration::ZERO };
        bench.hear(BridgeMessage::State { state: BoardState::Ready });
        bench.ask("", false);
        bench
    }

    /// The robot has made White's first move, and says so.
    fn after_robot_move() -> Self {
        let mut bench = Self::new(Equipment { robot: true, sight: true, keys: true });
        bench.ask("e4", true);
        assert!(bench.hear(BridgeMessage::Shown { id: bench.id }).is_empty());
        bench
    }

    fn give(&mut self, input: Option<Input>) -> Vec<String> {
        let words = |output| match output {
            Output::Message(BridgeMessage::Shown { .. }) => Some("shown".to_owned()),
            Output::Message(BridgeMessage::Sensed { id, sensed: Sensed::Move { uci } }) => {
                Some(format!("{uci} in {id}"))
            }
            Output::Command(ControllerCommand::Misplaced(squares)) => {
                Some(squares.into_iter().map(|at| format!("{at}!")).collect())
            }
            _ => None,
        };
        self.move_detector.handle(input, self.now).into_iter().filter_map(words).collect()
    }

    fn hear(&mut self, message: BridgeMessage) -> Vec<String> {
        self.give(Some(Input::Event(Event::Message(message))))
    }

    fn ask(&mut self, moves: &str, hand_to_move: bool) -> Vec<String> {
        for text in moves.split_whitespace() {
            self.position.play_unchecked(read_move(&self.position, text).unwrap());
        }
        self.id += 1;
        let fen = Fen::from_position(&self.position, EnPassantMode::Legal);
        let request = ShowRequest { id: self.id, fen, chess960: false, last_move: None, hand_to_move };
        self.give(Some(Input::Command(ControllerCommand::Show(Box::new(request)))))
    }

    fn see(&mut self, sensed: Sensed, after_seconds: u64) -> Vec<String> {
        *self.seen.lock().unwrap() = sensed;
        self.now += Duration::from_secs(after_seconds);
        self.give(None)
    }

    fn press(&mut self, squares: &str) -> Vec<String> {
        let press = |key| {
            self.now += Duration::from_millis(if key == ' ' { 500 } else { 1 });
            self.give(Some(Input::Observed(Observation::Key(key))))
        };
        squares.chars().flat_map(press).collect()
    }
}

fn mismatch() -> Sensed {
    Sensed::Mismatch { white: Vec::new(), black: Vec::new(), wrong: vec![Square::E3, Square::E4] }
}

#[test]
fn the_robot_is_believed_once_the_camera_agrees_or_cannot_tell() {
    for (sensed, seconds) in [(Sensed::Matches, 1), (Sensed::Covered, 1), (Sensed::NoPicture, 0), (Sensed::Nothing, 8)]
    {
        let mut bench = Bench::after_robot_move();
        assert_eq!(bench.see(sensed.clone(), seconds), ["shown"], "{sensed:?}");
        assert!(bench.see(mismatch(), 10).is_empty());
    }
}

#[test]
fn a_piece_that_did_not_arrive_pauses_the_robot_but_a_late_picture_does_not() {
    for (sensed, squares) in [(mismatch(), "e3!e4!"), (Sensed::Behind, "e2!e4!")] {
        let mut bench = Bench::after_robot_move();
        assert!(bench.see(sensed.clone(), 2).is_empty());
        assert_eq!(bench.see(sensed, 2), [squares]);
        assert!(bench.see(Sensed::Matches, 10).is_empty());
    }
    let mut late = Bench::after_robot_move();
    assert!(late.see(Sensed::Behind, 2).is_empty());
    assert_eq!(late.see(Sensed::Matches, 2), ["shown"]);
}

#[test]
fn a_reply_made_at_once_also_shows_that_the_robots_piece_arrived() {
    let mut bench = Bench::after_robot_move();
    assert_eq!(bench.see(Sensed::Move { uci: "e7e5".parse().unwrap() }, 2), ["shown", "e7e5 in 2"]);
}

#[test]
fn the_earlier_position_is_allowed_for_until_the_new_one_has_been_seen() {
    let mut bench = Bench::new(Equipment { robot: false, sight: true, keys: false });
    let allowed = |bench: &Bench| bench.move_detector.expected.clone().unwrap().before;
    bench.see(Sensed::Matches, 1);
    bench.ask("e4", true);
    assert_eq!(allowed(&bench), Some(Board::new()));
    bench.see(Sensed::Matches, 1);
    assert_eq!(allowed(&bench), None);
}

#[test]
fn presses_count_only_in_turn_and_a_move_survives_a_reconnection() {
    let mut bench = Bench::new(Equipment { robot: false, sight: false, keys: true });
    assert!(bench.press("e2 e4 d2 ").is_empty());
    bench.ask("", true);
    assert_eq!(bench.press("d4 g1 f3 "), ["g1f3 in 2"]);
    assert_eq!(bench.ask("", true), ["g1f3 in 3"]);
    assert!(bench.ask("Nf3 Nf6", true).is_empty());
}

#[test]
fn a_sensor_board_under_a_robot_at_work_is_not_read() {
    let mut bench = Bench::new(Equipment { robot: true, sight: false, keys: true });
    bench.ask("e4", true);
    assert!(bench.press("e7 e5 ").is_empty());
    assert_eq!(bench.hear(BridgeMessage::Shown { id: bench.id }), ["shown"]);
    assert_eq!(bench.press("e7 e5 "), ["e7e5 in 2"]);
}
