//! The built program, talking to its own simulator over a pseudo-terminal.

use std::{fs, path::Path, process::Stdio};

use kempelen_game::{
    bridge::{BridgeMessage, ServerMessage, ShowRequest},
    notation::read_move,
    senses::{Equipment, Sensed},
};
use kempelen_testing::mock_site::{PATIENCE, Site, TOKEN};
use serde_json::{Value, json};
use shakmaty::{Chess, Position};
use tokio::{
    io::{AsyncBufReadExt, AsyncWriteExt, BufReader, Lines},
    process::{Child, ChildStdout, Command},
    time::timeout,
};

use crate::rig::{EVENTFUL_GAME, request, request_move};

struct Program {
    child: Child,
    output: Lines<BufReader<ChildStdout>>,
}

impl Program {
    fn start(arguments: &[&str]) -> Self {
        Self::start_in(Path::new("."), arguments)
    }

    fn start_in(folder: &Path, arguments: &[&str]) -> Self {
        let mut command = Command::new(env!("CARGO_BIN_EXE_kempelen-bridge"));
        command.current_dir(folder);
        command.args(arguments).env_clear().stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped());
        let mut child = command.kill_on_drop(true).spawn().unwrap();
        Self { output: BufReader::new(child.stdout.take().unwrap()).lines(), child }
    }

    /// A simulated robot and the path of its port.
    async fn simulator(robot: &str) -> (Self, String) {
        let mut simulator = Self::start(&["simulate", "--robot", robot, "--speed", "2000"]);
        let port = simulator.line().await;
        (simulator, port)
    }

    async fn line(&mut self) -> String {
        timeout(PATIENCE, self.output.next_line()).await.unwrap().unwrap().unwrap()
    }

    async fn type_line(&mut self, line: &str) {
        self.child.stdin.as_mut().unwrap().write_all(format!("{line}\n").as_bytes()).await.unwrap();
    }

    async fn terminate(&self) {
        let command = format!("kill -TERM {}", self.child.id().unwrap());
        assert!(Command::new("sh").args(["-c", &command]).status().await.unwrap().success());
    }

    /// Ends the input and waits. Returns the rest of standard output, or standard error after a failure.
    async fn finish(mut self) -> Result<Vec<String>, String> {
        let ended = timeout(PATIENCE, self.child.wait_with_output()).await.unwrap().unwrap();
        let mut lines = Vec::new();
        while let Some(line) = self.output.next_line().await.unwrap() {
            lines.push(line);
        }
        if ended.status.success() { Ok(lines) } else { Err(String::from_utf8(ended.stderr).unwrap()) }
    }

    async fn assert_simulator_shows(self, position: &Chess) {
        self.terminate().await;
        let report: Value = serde_json::from_str(self.finish().await.unwrap().last().unwrap()).unwrap();
        assert_eq!(report, json!({"collisions": 0, "magnet": false, "board": position.board().to_string()}));
    }
}

fn after(moves: &str) -> Chess {
    moves.split_whitespace().fold(Chess::new(), |position, text| {
        let played = read_move(&position, text).unwrap();
        position.play(played).unwrap()
    })
}

#[tokio::test]
async fn replay_plays_a_game_and_can_reset() {
    let folder = tempfile::tempdir().unwrap();
    let file = folder.path().join("game.pgn");
    fs::write(&file, format!("[White \"Vera\"]\n\n1. {EVENTFUL_GAME} *\n")).unwrap();
    for (robot, flags, end) in [("grbl", &[][..], after(EVENTFUL_GAME)), ("knightr0", &["--reset"], Chess::new())] {
        let (simulator, port) = Program::simulator(robot).await;
        let arguments = [&["replay", file.to_str().unwrap(), "--robot", robot, "--port", &port], flags].concat();
        assert_eq!(Program::start(&arguments).finish().await.unwrap().last().unwrap(), "8. O-O");
        simulator.assert_simulator_shows(&end).await;
    }
}

#[tokio::test]
async fn run_carries_moves_both_ways_and_remembers_the_pieces_when_it_is_killed() {
    let (mut simulator, port) = Program::simulator("knightr0").await;
    let (site, folder) = (Site::new().await, tempfile::tempdir().unwrap());
    let config = folder.path().join("bridge.toml");
    fs::write(&config, format!("server = '{}'\ntoken = '{TOKEN}'\nport = '{port}'\njournal = 'journal'", site.url))
        .unwrap();
    let arguments = ["run", "--config", config.to_str().unwrap()];

    let mut bridge = Program::start(&arguments);
    let mut connection = site.accept().await.unwrap();
    let mut position = after("e4 d5");
    connection.show(request(1, &position)).await;
    connection.send(ServerMessage::Say { text: "1... d5\u{1b}[2J".into() }).await;
    assert_eq!(bridge.line().await, "1... d5 [2J");

    simulator.type_line("d5 off\ne4 d5\nreport").await;
    simulator.line().await;
    bridge.type_line(" exd5\r").await;
    connection.until(|message| *message == BridgeMessage::Typed { text: "exd5".into() }).await;
    let played = read_move(&position, "exd5").unwrap();
    connection.show(request_move(2, &mut position, played, true)).await;

    bridge.child.kill().await.unwrap();
    let bridge = Program::start(&arguments);
    let mut connection = site.accept().await.unwrap();
    connection.show(request(3, &Chess::new())).await;
    bridge.terminate().await;
    bridge.finish().await.unwrap();
    simulator.assert_simulator_shows(&Chess::new()).await;
}

#[tokio::test]
async fn replay_and_play_begin_from_where_run_left_the_pieces() {
    let (simulator, port) = Program::simulator("grbl").await;
    let (site, folder) = (Site::new().await, tempfile::tempdir().unwrap());
    fs::write(folder.path().join("game.pgn"), "1. d4 e5 2. dxe5 *").unwrap();
    let start =
        |words: &[&str]| Program::start_in(folder.path(), &[words, &["--robot", "grbl", "--port", &port]].concat());

    let bridge = start(&["run", "--server", &site.url, "--token", TOKEN]);
    let mut connection = site.accept().await.unwrap();
    connection.show(request(1, &after("e4 d5 exd5"))).await;
    assert!(start(&["play"]).finish().await.unwrap_err().contains("another bridge is using it"));
    bridge.terminate().await;
    bridge.finish().await.unwrap();

    start(&["replay", "game.pgn"]).finish().await.unwrap();
    start(&["play"]).finish().await.unwrap();
    simulator.assert_simulator_shows(&Chess::new()).await;
}

#[tokio::test]
async fn check_names_a_controllers_wrong_settings_and_moves_nothing() {
    let (_simulator, port) = Program::simulator("grbl").await;
    let (config, mut line) =
        (tempfile::NamedTempFile::new().unwrap(), fs::File::options().write(true).open(&port).unwrap());
    std::io::Write::write_all(&mut line, b"$30=10000\n").unwrap();
    fs::write(&config, "[grbl]\nfeed_mm_per_min = 20000").unwrap();
    let arguments = ["check", "--robot", "grbl", "--port", &port, "--config", config.path().to_str().unwrap()];
    let complaint = Program::start(&arguments).finish().await.unwrap_err();
    for words in ["nothing was moved", "$30=10000 runs the magnet at 10%", "$110=12000", "$111=12000"] {
        assert!(complaint.contains(words), "{complaint}");
    }
}

#[tokio::test]
async fn play_answers_a_move_made_by_hand_and_takes_one_back() {
    let (mut simulator, port) = Program::simulator("grbl").await;
    let mut game = Program::start(&["play", "--robot", "grbl", "--port", &port, "--level", "1", "--by-hand"]);
    simulator.type_line("g1 f3\nreport").await;
    simulator.line().await;
    game.type_line("e5\nNf3").await;
    assert_eq!(game.line().await, "1. Nf3");
    assert!(game.line().await.starts_with("1... "));
    game.type_line("undo\nresign").await;
    assert_eq!(game.finish().await.unwrap(), ["White resigned."]);
    simulator.assert_simulator_shows(&Chess::new()).await;
}

#[tokio::test]
async fn play_has_the_robot_move_both_sides() {
    let (simulator, port) = Program::simulator("knightr0").await;
    let mut game = Program::start(&["play", "--port", &port, "--level", "1", "--black"]);
    game.type_line("g8f6").await;
    let moves = game.finish().await.unwrap();
    assert_eq!((moves.len(), moves[1].as_str()), (3, "1... Nf6"));
    let moves: Vec<_> = moves.iter().filter_map(|line| line.split(' ').nth(1)).collect();
    simulator.assert_simulator_shows(&after(&moves.join(" "))).await;
}

#[tokio::test]
async fn check_visits_the_corners_and_leaves_the_pieces_in_place() {
    for robot in ["knightr0", "grbl"] {
        let (simulator, port) = Program::simulator(robot).await;
        let output = Program::start(&["check", "--robot", robot, "--port", &port]).finish().await.unwrap();
        assert_eq!(output.iter().filter(|line| line.starts_with("The piece on")).count(), 4);
        simulator.assert_simulator_shows(&Chess::new()).await;
    }
}

#[tokio::test]
async fn check_hears_the_button() {
    let (mut simulator, port) = Program::simulator("knightr0").await;
    let mut check = Program::start(&["check", "--port", &port, "--button"]);
    while check.child.try_wait().unwrap().is_none() {
        simulator.type_line("button").await;
        tokio::time::sleep(std::time::Duration::from_millis(50)).await;
    }
    assert!(check.finish().await.unwrap().contains(&"The button works.".into()));
}

#[tokio::test]
async fn a_sensor_board_with_no_robot_plays_through_the_terminal() {
    let site = Site::new().await;
    let mut bridge = Program::start(&["run", "--server", &site.url, "--token", TOKEN, "--keys", "terminal"]);
    let mut connection = site.accept().await.unwrap();
    let BridgeMessage::Hello { equipment, .. } = connection.next().await else { panic!("a hello comes first") };
    assert_eq!(equipment, Equipment { robot: false, sight: false, keys: true });
    connection.show(ShowRequest { hand_to_move: true, ..request(1, &after("e4 e5 Nf3 Nc6 Bc4 Bc5")) }).await;

    bridge.child.stdin.as_mut().unwrap().write_all(b"f8c5e1g1e1g1").await.unwrap();
    let castling = Sensed::Move { uci: "e1g1".parse().unwrap() };
    connection.until(|message| *message == BridgeMessage::Sensed { id: 1, sensed: castling.clone() }).await;
    bridge.type_line("resigm\x7fn").await;
    connection.until(|message| *message == BridgeMessage::Typed { text: "resign".into() }).await;
}

#[tokio::test]
#[ignore = "needs KEMPELEN_TEST_DATA and ffmpeg"]
async fn transcribe_prints_a_filmed_game() {
    let photos = std::env::var("KEMPELEN_TEST_DATA").unwrap() + "/photos/pcwawc-scholars-mate";
    let transcribe = |file: &str| {
        let mut command = Command::new(env!("CARGO_BIN_EXE_kempelen-bridge"));
        command.arg("transcribe").arg(format!("{photos}/{file}"));
        async move { command.output().await.unwrap() }
    };
    let pgn = String::from_utf8(transcribe("scholarsmate.avi").await.stdout).unwrap();
    assert!(pgn.ends_with("\n1. e4 e5 2. Qh5 Nc6 3. Bc4 Nf6 4. Qxf7# 1-0\n"), "{pgn}");
    let refusal = transcribe("truth.tsv").await;
    assert!(!refusal.status.success() && String::from_utf8(refusal.stderr).unwrap().contains("ffmpeg says"));
}

#[tokio::test]
async fn mistakes_are_named() {
    let folder = tempfile::tempdir().unwrap();
    let path = |name: &str| folder.path().join(name).to_str().unwrap().to_owned();
    let (good, illegal, queens, nowhere) = (path("good.pgn"), path("illegal.pgn"), path("queens.pgn"), path("no-port"));
    fs::write(&good, "1. e4 *").unwrap();
    fs::write(&illegal, "1. e4 e5 2. Ke3 *").unwrap();
    fs::write(&queens, "[SetUp \"1\"]\n[FEN \"8/P6k/8/8/8/8/8/1KQQQ3 w - - 0 1\"]\n\n1. a8=Q *").unwrap();
    let (_simulator, port) = Program::simulator("knightr0").await;
    for (arguments, complaint) in [
        (&["replay", &good][..], "--port"),
        (&["replay", &good, "--port", &nowhere], "cannot open"),
        (&["replay", &good, "--port", &port, "--game", "2"], "no game number 2"),
        (&["replay", &illegal, "--port", &port], "Ke3"),
        (&["replay", &queens, "--port", &port], "Put a white queen on a8"),
        (&["run", "--port", &port], "--server"),
        (&["run", "--see"], "--camera"),
        (&["replay", &good, "--keys", "terminal"], "needs a robot"),
        (&["transcribe", &nowhere], "No such file"),
        (&["transcribe", &good, "--corners", "1,2,3"], "eight numbers"),
        (&["run", "--config", &good], "settings file"),
    ] {
        let error = Program::start(arguments).finish().await.unwrap_err();
        assert!(error.contains(complaint), "{arguments:?}: {error}");
    }
}
