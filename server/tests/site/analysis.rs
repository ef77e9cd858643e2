use std::process::Stdio;
use std::time::{Duration, Instant};

use kempelen_testing::{ALL_SCOPES, Client, Reply, Server, kempelen, on_both_databases};
use serde_json::{Value, json};

on_both_databases!(fn
    a_lent_machine_fills_the_cache_that_cloud_eval_serves,
    a_worker_that_is_turned_away_says_why,
    cloud_eval_says_what_is_wrong_with_a_question,
    pasted_pgn_is_read_or_refused_with_its_cause,
);

const START: &str = "rnbqkbnr/pppppppp/8/8/8/8/PPPPPPPP/RNBQKBNR%20w%20KQkq%20-%200%201";

fn token(server: &Server, name: &str) -> String {
    server.member(name);
    let output = kempelen(&["token", "create", name], server.data.path()).output().unwrap();
    String::from_utf8(output.stdout).unwrap().trim().to_owned()
}

fn until_found(client: &Client, path: &str) -> Reply {
    let began = Instant::now();
    loop {
        let reply = client.get(path);
        if reply.status != 404 || began.elapsed() > Duration::from_secs(120) {
            return reply;
        }
        std::thread::sleep(Duration::from_millis(100));
    }
}

fn a_lent_machine_fills_the_cache_that_cloud_eval_serves() {
    let server = Server::start();
    let (visitor, path) = (server.visitor(), format!("/api/cloud-eval?fen={START}&multiPv=3"));
    assert_eq!(visitor.get(&path).status, 404);

    let (site, token, unused) =
        (format!("http://{}/", server.address), token(&server, "Vera"), server.data.path().join("x"));
    let mut command = kempelen(&["worker", "--site", &site, "--token", &token, "--threads", "1"], &unused);
    let mut worker = command.stderr(Stdio::null()).spawn().unwrap();
    let found = until_found(&visitor, &path);
    worker.kill().unwrap();
    worker.wait().unwrap();

    let found = found.json();
    assert_eq!((&found["knodes"], found["pvs"].as_array().unwrap().len()), (&json!(3000), 3), "{found}");
    assert!(found["pvs"][0]["cp"].as_i64().unwrap().abs() < 100 && found["depth"].as_u64().unwrap() > 10, "{found}");
    assert!(!unused.exists(), "a worker needs no data folder");
}

fn a_worker_that_is_turned_away_says_why() {
    let server = Server::start();
    let site = format!("http://{}", server.address);
    let output = kempelen(&["worker", "--site", &site, "--token", "guess"], server.data.path()).output().unwrap();
    assert_eq!(output.status.code(), Some(1));
    assert!(String::from_utf8(output.stderr).unwrap().contains("The token is wrong"));

    let other_build = json!({"signature": 1, "network": "00", "table_megabytes": 8});
    let refusal = server.member("Vera").with_token(ALL_SCOPES).post_json("/api/analysis/lease", &other_build);
    assert!(refusal.status == 400 && refusal.body.contains("another build"), "{}", refusal.body);
}

fn cloud_eval_says_what_is_wrong_with_a_question() {
    let server = Server::start();
    for (query, cause) in [
        (String::new(), "fen is missing"),
        ("fen=8/8/8/8/8/8/8/4K3+w+-+-+0+1".to_owned(), "king"),
        ("fen=rnbqkbnr/pppppppp/8/8+w".to_owned(), "board"),
        (format!("fen={START}&multiPv=many"), "multiPv"),
        (format!("fen={START}&variant=atomic"), "variant"),
    ] {
        let reply = server.visitor().get(&format!("/api/cloud-eval?{query}"));
        assert!(reply.status == 400 && reply.body.contains(cause), "{query}: {}", reply.body);
    }
}

fn pasted_pgn_is_read_or_refused_with_its_cause() {
    let server = Server::start();
    let read = |pgn: &str| server.visitor().request("POST", "/api/analysis/pgn", pgn);
    let game = read("\u{feff}[White \"Vera\"]\r\n\r\n1.e4 e5 (1...c5) 1-0").json();
    let moves: Value = game["steps"].as_array().unwrap().iter().map(|step| step["san"].clone()).collect();
    assert_eq!((moves, &game["result"]), (json!(["", "e4", "e5", "c5"]), &json!("1-0")));
    for (pgn, status, cause) in [
        (String::new(), 400, "no game"),
        ("1. e4 e4 *".to_owned(), 400, "e4"),
        (format!("1. e4 {} *", "(1. d4) ".repeat(10_000)), 400, "10000 moves"),
    ] {
        let reply = read(&pgn);
        assert!(reply.status == status && reply.body.contains(cause), "{}", reply.body);
    }
}
