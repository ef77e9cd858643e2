use kempelen_testing::{Server, on_both_databases};
use serde_json::{Value, json};

on_both_databases!(fn
    bad_messages_are_refused_by_cause_and_change_nothing,
    an_acknowledged_move_survives_a_crash,
    a_flood_of_messages_is_refused,
    logging_out_closes_the_players_socket,
    closing_the_site_ends_a_visitors_socket_and_stream_and_not_a_members,
);

fn move_at(ply: usize, uci: &str) -> String {
    json!({"type": "move", "ply": ply, "uci": uci}).to_string()
}

fn ucis(game: &Value) -> Vec<&str> {
    game["moves"].as_array().unwrap().iter().map(|played| played["uci"].as_str().unwrap()).collect()
}

fn bad_messages_are_refused_by_cause_and_change_nothing() {
    let mut server = Server::start();
    let mut vera = server.member("Vera");
    let id = vera.play_engine("600+0");
    assert_eq!(vera.join(&id).0.ask(move_at(0, "e2e4")), json!({"type": "ack", "ply": 0}));
    let (mut socket, game) = vera.join(&id);
    if ucis(&game).len() < 2 {
        socket.until(|news| news["status"]["version"] == 2 || news["game"]["status"]["version"] == 2);
    }

    for (message, cause) in [
        (move_at(2, "e4e6"), "illegal_move"),
        (move_at(0, "e2e4"), "already_played"),
        (move_at(4, "g1f3"), "wrong_ply"),
        (move_at(2, "knight"), "malformed"),
        (r#"{"type":"move","ply":-1,"uci":"g1f3"}"#.to_owned(), "malformed"),
        (r#"{"type":"win"}"#.to_owned(), "malformed"),
        ("g1f3".to_owned(), "malformed"),
        (move_at(2, "g1f3") + &" ".repeat(3000), "too_large"),
        (r#"{"type":"abort"}"#.to_owned(), "too_late_to_abort"),
        (r#"{"type":"flag"}"#.to_owned(), "time_remains"),
    ] {
        let reply = socket.ask(&message);
        assert_eq!(reply["cause"], cause, "{message}");
        assert!(reply["message"].as_str().unwrap().ends_with('.'));
    }
    assert_eq!(server.visitor().join(&id).0.ask(move_at(2, "g1f3"))["cause"], "not_allowed");
    assert_eq!(socket.ask(" ".repeat(40_000))["cause"], "too_large");
    assert_eq!(socket.receive(), None);
    assert_eq!(vera.join(&id).1["status"]["version"], 2);

    server.crash_and_restart();
    vera.address.clone_from(&server.address);
    assert_eq!(ucis(&vera.join(&id).1).len(), 2);
}

fn an_acknowledged_move_survives_a_crash() {
    let mut server = Server::start();
    let mut vera = server.member("Vera");
    for uci in ["e2e4", "d2d4", "g1f3"] {
        let id = vera.play_engine("60+0");
        assert_eq!(vera.join(&id).0.ask(move_at(0, uci))["type"], "ack");
        server.crash_and_restart();
        vera.address.clone_from(&server.address);

        let (mut watching, game) = server.visitor().join(&id);
        assert_eq!((ucis(&game)[0], &game["status"]["hold"]), (uci, &json!("outage")));
        let _back = vera.join(&id);
        watching.until(|news| {
            [&news["status"], &news["game"]["status"]].iter().any(|status| status["clock"]["running"] == "white")
        });
    }
}

fn a_flood_of_messages_is_refused() {
    let server = Server::start();
    let (mut socket, _) = server.visitor().join(&server.member("Vera").play_engine("60+0"));
    (0..400).for_each(|_| socket.send(r#"{"type":"ping"}"#));
    assert!((0..400).any(|_| socket.receive().unwrap()["cause"] == "too_fast"));
    assert!((0..1_000_000).any(|_| socket.try_send(r#"{"type":"ping"}"#).is_err()), "it is hung up on in the end");
}

fn logging_out_closes_the_players_socket() {
    let server = Server::start();
    let vera = server.member("Vera");
    let (mut socket, _) = vera.join(&vera.play_engine("60+0"));
    vera.post("/form/log-out", "");
    assert_eq!(socket.receive(), None);
}

fn closing_the_site_ends_a_visitors_socket_and_stream_and_not_a_members() {
    let server = Server::start();
    let vera = server.member("Vera");
    let id = vera.play_engine("600+0");
    let (mut players, mut visitors) = (vera.join(&id).0, server.visitor().join(&id).0);
    let mut feed = server.visitor().begin("GET", "/api/tv/feed", "");
    assert_eq!(feed.status(), 200);

    server.sql("UPDATE club_profile SET members_only = 1");
    while visitors.receive().is_some() {}
    feed.body_mut().read_to_string().expect("the feed ends");
    assert_eq!(players.ask(move_at(0, "e2e4")), json!({"type": "ack", "ply": 0}));
}
