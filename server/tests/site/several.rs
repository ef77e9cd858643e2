//! Three servers as one site, on PostgreSQL.

use std::io::{BufRead, BufReader, Read, Write};
use std::net::TcpStream;
use std::time::{Duration, Instant};

use kempelen_testing::{ALL_SCOPES, Database, Server, Socket, kempelen};
use serde_json::{Value, json};

use crate::stalls::{charged_to_white, freeze};

/// The servers stop before their database is dropped.
struct Site {
    servers: [Server; 3],
    database: Database,
}

impl Site {
    /// The first keeps the simulated board.
    fn start() -> Site {
        let database = Database::create();
        let first = Server::on(&database);
        eventually(|| (database.sql("SELECT 1 FROM leases WHERE subject = 'board 1'") == 1).then_some(()));
        Site { servers: [first, Server::on(&database), Server::on(&database)], database }
    }

    fn command(&self, words: &[&str]) {
        let mut command = kempelen(words, self.servers[0].data.path());
        assert!(command.args(["--database-url", &self.database.url]).output().unwrap().status.success());
    }

    /// A game that the first server owns, after 1. e4 e5. White is on the second server, and Black on the third.
    fn game(&self) -> (String, [Socket; 2]) {
        let [vera, judit] = ["Vera", "Judit"].map(|name| self.servers[0].member(name).with_token(ALL_SCOPES));
        let terms = "rated=true&color=white&clock.limit=600&clock.increment=0";
        let id = vera.post("/api/challenge/judit", terms).json()["id"].as_str().unwrap().to_owned();
        assert_eq!(judit.post(&format!("/api/challenge/{id}/accept"), "").status, 200);
        let [mut white, mut black] =
            [vera.at(&self.servers[1].address), judit.at(&self.servers[2].address)].map(|at| at.join(&id).0);
        assert_eq!(play(&mut white, 0, "e2e4")["type"], "ack");
        assert_eq!(play(&mut black, 1, "e7e5")["type"], "ack");
        white.until(|news| status(news)["clock"]["running"] == "white");
        (id, [white, black])
    }
}

fn eventually<T>(mut attempt: impl FnMut() -> Option<T>) -> T {
    let pause = |_: &_| std::thread::sleep(Duration::from_millis(50));
    (0..1200).inspect(pause).find_map(|_| attempt()).expect("it never happened")
}

fn play(socket: &mut Socket, ply: usize, uci: &str) -> Value {
    socket.ask(json!({"type": "move", "ply": ply, "uci": uci}))
}

fn status(news: &Value) -> &Value {
    if news["type"] == "snapshot" { &news["game"]["status"] } else { &news["status"] }
}

/// Checks that the game says it is held, and then goes on over the same sockets with White's clock as it was.
fn see_it_resume([white, black]: &mut [Socket; 2], then: impl FnOnce()) {
    assert!(status(&white.until(|news| status(news)["hold"] == "outage"))["clock"]["running"].is_null());
    let (held, ()) = (Instant::now(), then());
    let resumed = white.until(|news| status(news)["clock"]["running"] == "white");
    let charged = 600_000 - status(&resumed)["clock"]["remaining"]["white"].as_u64().unwrap();
    assert!(charged < 2000, "{charged} ms were charged, after a hold of {:?}", held.elapsed());
    eventually(|| (play(white, 2, "g1f3")["type"] == "ack").then_some(()));
    eventually(|| (play(black, 3, "b8c6")["type"] == "ack").then_some(()));
}

#[test]
#[ignore = "needs KEMPELEN_TEST_POSTGRES"]
fn members_meet_play_and_talk_across_servers() {
    let site = Site::start();
    let [first, second, third] = &site.servers;
    let [vera, judit] = [first.member("Vera"), second.member("Judit")].map(|member| member.with_token(ALL_SCOPES));
    let mut news = vera.at(&third.address).socket("/socket/member").unwrap();
    news.receive();
    let _open = vera.with("content-type", "application/x-www-form-urlencoded").begin(
        "POST",
        "/api/board/seek",
        "time=10&increment=0&rated=true&color=white",
    );
    judit.post("/api/board/seek", "time=10&increment=0&rated=true");
    let id = news.until(|news| news["starting"][0].is_string())["starting"][0].as_str().unwrap().to_owned();

    let [mut white, mut black, mut watching] = [vera.clone(), judit.clone(), third.visitor()].map(|at| at.join(&id).0);
    let everyone = json!({"players": {"white": true, "black": true}, "spectators": 1});
    eventually(|| (white.ask(json!({"type": "ping"}))["audience"] == everyone).then_some(()));
    assert_eq!(play(&mut white, 0, "e2e5")["cause"], "illegal_move");
    assert_eq!(play(&mut white, 0, "e2e4")["type"], "ack");
    assert_eq!(play(&mut black, 1, "e7e5")["type"], "ack");
    watching.until(|news| status(news)["clock"]["running"] == "white");
    white.send(json!({"type": "chat", "text": "Good luck"}));
    black.until(|news| news["lines"][0]["text"] == "Good luck");

    // Two copies of a program never both play.
    let mut older = BufReader::new(judit.begin("GET", "/api/stream/event", "").into_body().into_reader()).lines();
    older.next();
    let _newer = judit.at(&third.address).begin("GET", "/api/stream/event", "");
    older.for_each(|line| drop(line.unwrap()));

    white.send(json!({"type": "resign"}));
    assert!(
        status(&watching.until(|news| !status(news)["ending"].is_null()))["rating_changes"]["black"].as_i64() > Some(0)
    );
    for server in &site.servers {
        eventually(|| (server.visitor().get("/api/archive/search?player=Vera").json()["total"] == 1).then_some(()));
    }
    site.command(&["user", "suspend", "Vera"]);
    for socket in [&mut white, &mut news] {
        while socket.receive().is_some() {}
    }
}

#[test]
#[ignore = "needs KEMPELEN_TEST_POSTGRES"]
fn no_server_evaluates_a_rated_game_that_another_owns_even_while_that_is_down() {
    let site = Site::start();
    let (id, mut players) = site.game();
    for (ply, uci) in (2..).zip("g1f3 b8c6 f1b5 a7a6 b5a4 g8f6 d2d3 d7d6".split(' ')) {
        assert_eq!(play(&mut players[ply % 2], ply, uci)["type"], "ack", "{id}");
    }
    let position = "r1bqkb1r/1pp2ppp/p1np1n2/4p3/B3P3/3P1N2/PPP2PPP/RNBQK2R w KQkq - 0 6";
    let stranger = Server::on(&site.database);
    let look_up = |fen| stranger.visitor().post_json("/form/look-up", &json!({"position": fen, "lines": 1})).body;
    assert!(look_up(position).contains("rated game"), "{}", look_up(position));
    site.servers[0].signal("STOP");
    assert!(look_up(position).contains("rated game"), "{}", look_up(position));
    assert_eq!(look_up("4k3/8/8/8/8/8/4P3/4K3 w - - 0 1"), r#""Nothing""#);
}

#[test]
#[ignore = "needs KEMPELEN_TEST_POSTGRES"]
fn a_stall_of_the_server_that_a_player_is_connected_to_is_not_charged() {
    let site = Site::start();
    let (id, _players) = site.game();
    let (began, before) = (Instant::now(), charged_to_white(&site.servers[0], &id, 600_000));
    let frozen = freeze(&site.servers[1], Duration::from_secs(3));
    let charged = charged_to_white(&site.servers[0], &id, 600_000).saturating_sub(before);
    // The silence is noticed in steps of half a second.
    assert!(charged + frozen < began.elapsed() + Duration::from_secs(1), "{charged:?} were charged");
}

#[test]
#[ignore = "needs KEMPELEN_TEST_POSTGRES"]
fn a_dead_servers_game_resumes_elsewhere() {
    let mut site = Site::start();
    let (_, mut players) = site.game();
    let died = Instant::now();
    site.servers[0].kill();
    see_it_resume(&mut players, || {});
    println!("The game went on {:?} after its server died.", died.elapsed());
}

#[test]
#[ignore = "needs KEMPELEN_TEST_POSTGRES"]
fn a_server_that_is_told_to_stop_hands_its_game_over() {
    let site = Site::start();
    let (_, mut players) = site.game();
    let told = Instant::now();
    site.servers[0].signal("TERM");
    see_it_resume(&mut players, || {});
    println!("The game went on {:?} after its server was told to stop.", told.elapsed());
    assert_eq!(site.database.sql("SELECT 1 FROM servers"), 2);
}

#[test]
#[ignore = "needs KEMPELEN_TEST_POSTGRES"]
fn a_frozen_server_loses_its_game_and_wakes_as_a_proxy() {
    let site = Site::start();
    let (id, mut players) = site.game();
    let (mut watching, _) = site.servers[0].visitor().join(&id);
    let froze = Instant::now();
    site.servers[0].signal("STOP");
    // It might have frozen in mid-commit, with its leases locked.
    let in_its_name = "SELECT set_config('application_name', process, false) FROM servers ORDER BY id LIMIT 1";
    let stuck = format!("{in_its_name}; SELECT 1 FROM leases FOR KEY SHARE; SELECT pg_sleep(50)");
    assert!(site.database.try_sql(&stuck).unwrap_err().to_string().contains("terminating connection"));
    see_it_resume(&mut players, || {});
    println!("The game went on {:?} after its server froze.", froze.elapsed());
    site.servers[0].signal("CONT");
    watching.until(|news| news.to_string().contains("b8c6"));
}

#[test]
#[ignore = "needs KEMPELEN_TEST_POSTGRES"]
fn an_actor_without_its_lease_stores_nothing() {
    let site = Site::start();
    let (id, [mut white, _]) = site.game();
    assert_eq!(site.database.sql(&format!("UPDATE leases SET epoch = DEFAULT WHERE subject = 'game {id}'")), 1);
    assert_eq!(play(&mut white, 2, "g1f3")["cause"], "unavailable");
    eventually(|| (play(&mut white, 2, "d2d4")["type"] == "ack").then_some(()));
}

#[test]
#[ignore = "needs KEMPELEN_TEST_POSTGRES"]
fn games_pause_while_the_database_is_away() {
    let site = Site::start();
    let (_, mut players) = site.game();
    site.database.set_away(true);
    see_it_resume(&mut players, || site.database.set_away(false));
}

#[test]
#[ignore = "needs KEMPELEN_TEST_POSTGRES"]
fn the_simulated_board_is_played_from_any_server_and_outlives_its_own() {
    let mut site = Site::start();
    let vera = site.servers[1].member("Vera");
    let ask = |request: Value| vera.post_json("/form/board", &json!({"id": 1, "request": request}));
    let mut watching = eventually(|| site.servers[2].visitor().socket("/socket/board/1").ok());
    let ready = watching.until(|news| news["condition"]["kind"] == "ready");
    assert!(ask(json!({"type": "take_turn"})).body.contains("It is not your turn."));
    assert_eq!(ask(json!({"type": "clear_queue"})).status, 403);
    let clock = &ready["settings"]["time_controls"][0];
    let game_request =
        json!({"opponent": {"kind": "engine", "level": 1}, "side": "white", "time_control": clock, "rated": false});
    assert_eq!(ask(json!({"type": "join", "game_request": game_request})).status, 200);
    watching.until(|news| !news["queue"][0]["called_for"].is_null());
    let id = ask(json!({"type": "take_turn"})).json().as_str().unwrap().to_owned();

    let (mut white, _) = vera.join(&id);
    eventually(|| (play(&mut white, 0, "e2e4")["type"] == "ack").then_some(()));
    watching.until(|news| news["type"] == "leg");
    site.servers[0].kill();
    eventually(|| (play(&mut white, 2, "d2d3")["type"] == "ack").then_some(()));
    assert_eq!(site.database.sql("SELECT 1 FROM boards"), 1);
}

#[test]
#[ignore = "needs KEMPELEN_TEST_POSTGRES"]
fn a_server_answers_no_call_in_the_clear() {
    let database = Database::create();
    let free = std::net::TcpListener::bind("127.0.0.1:0").unwrap().local_addr().unwrap().to_string();
    let _server = Server::with(&["--database-url", &database.url, "--internal-listen", &free]);
    eventually(|| (database.sql("SELECT 1 FROM leases WHERE subject = 'board 1'") == 1).then_some(()));
    let call = json!({"Board": 1});
    let greeting = json!({"key": "guess", "from": 1, "call": call}).to_string();
    let (mut link, mut answer) = (TcpStream::connect(free).unwrap(), Vec::new());
    link.write_all(&[&(greeting.len() as u32).to_be_bytes(), greeting.as_bytes()].concat()).unwrap();
    link.read_to_end(&mut answer).ok();
    const TLS_ALERT: u8 = 21;
    assert_eq!((answer.first(), answer.len()), (Some(&TLS_ALERT), 7));
}
