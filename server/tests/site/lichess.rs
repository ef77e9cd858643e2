//! The details of the wire that berserk and lichess-bot depend on.

use std::io::{BufRead, BufReader};

use kempelen_testing::{ALL_SCOPES, Client, Server, kempelen, on_both_databases};
use serde_json::{Value, json};

on_both_databases!(fn
    only_a_bearer_token_with_the_scope_will_do,
    bodies_may_be_forms_or_flat_json_with_nulls,
    streams_are_chunked_begin_with_the_game_and_are_kept_alive,
    a_move_sent_twice_is_played_once_and_refused_with_400,
    a_new_event_stream_replays_what_is_open_and_closes_the_old,
    the_description_covers_the_routes,
    a_bot_gets_no_429_for_anyones_eight_games,
    a_bots_greeting_is_never_refused,
    pages_of_other_sites_may_use_a_token_but_no_cookie,
    cancelling_an_accepted_challenge_aborts_its_game_until_both_have_moved,
    a_game_opens_from_either_side_and_a_long_one_is_imported,
);

fn lines(client: &Client, path: &str) -> impl Iterator<Item = String> + use<> {
    BufReader::new(client.begin("GET", path, "").into_body().into_reader()).lines().map(Result::unwrap)
}

fn events(client: &Client, path: &str) -> impl Iterator<Item = Value> + use<> {
    lines(client, path).filter(|line| !line.is_empty()).map(|line| serde_json::from_str(&line).unwrap())
}

/// Vera has White against Judit.
fn game(server: &Server) -> (Client, Client, String) {
    let [vera, judit] = ["Vera", "Judit"].map(|name| server.member(name).with_token(ALL_SCOPES));
    let id = vera.post("/api/challenge/judit", "color=white&clock.limit=600&clock.increment=2").json()["id"]
        .as_str()
        .unwrap()
        .to_owned();
    assert_eq!(judit.post(&format!("/api/challenge/{id}/accept"), "").json(), json!({"ok": true}));
    (vera, judit, id)
}

fn has_null(value: &Value) -> bool {
    value.is_null() || value.as_object().is_some_and(|fields| fields.values().any(has_null))
}

fn only_a_bearer_token_with_the_scope_will_do() {
    let server = Server::start();
    let vera = server.member("Vera");
    let refused = vera.get("/api/account");
    assert_eq!((refused.status, refused.json()["error"].is_string()), (401, true));
    assert_eq!(vera.with_token(&["challenge:read"]).post("/api/challenge/ai", "level=1").status, 403);
    assert_eq!(vera.with_token(&["board:play"]).post("/api/challenge/ai", "level=1").status, 201);
    assert_eq!(vera.get("/api/simul").json()["error"], "This site does not have that part of the API.");

    let token =
        String::from_utf8(kempelen(&["token", "create", "vera"], server.data.path()).output().unwrap().stdout).unwrap();
    let tested = server.visitor().request("POST", "/api/token/test", &format!("{},guess", token.trim())).json();
    assert_eq!(tested[token.trim()], json!({"userId": "vera", "scopes": ALL_SCOPES.join(","), "expires": null}));
    assert_eq!(tested.get("guess"), Some(&Value::Null));
    let stored = server.stored_text();
    assert!(stored.contains("Made on the command line") && !stored.contains(token.trim()));
}

fn bodies_may_be_forms_or_flat_json_with_nulls() {
    let server = Server::start();
    let (vera, _) = (server.member("Vera").with_token(ALL_SCOPES), server.member("Judit"));
    let by_form = vera.post("/api/challenge/JUDIT", "rated=True&clock.limit=180&clock.increment=2").json();
    let body =
        json!({"rated": true, "clock.limit": 180, "clock.increment": 2, "days": null, "color": null, "fen": null});
    for challenge in [by_form, vera.post_json("/api/challenge/judit", &body).json()] {
        assert_eq!(challenge["timeControl"], json!({"type": "clock", "limit": 180, "increment": 2, "show": "3+2"}));
        assert_eq!((&challenge["rated"], &challenge["destUser"]["id"]), (&json!(true), &json!("judit")));
        assert!(challenge["color"] == "random" && challenge["finalColor"].is_string() && !has_null(&challenge));
    }
    assert_eq!(server.visitor().request("POST", "/api/users", "vera,nobody,judit").json().as_array().unwrap().len(), 2);
    assert_eq!(server.visitor().request("POST", "/api/users", &"x,".repeat(301)).status, 413);
}

fn streams_are_chunked_begin_with_the_game_and_are_kept_alive() {
    let server = Server::start();
    let (vera, _, id) = game(&server);
    let (vera, path) =
        (vera.with("accept", "*/*").with("accept-encoding", "gzip"), format!("/api/board/game/stream/{id}"));
    let response = vera.begin("GET", &path, "");
    let header = |name| response.headers().get(name).map(|value| value.to_str().unwrap());
    assert_eq!(
        ["transfer-encoding", "x-accel-buffering", "content-encoding"].map(header),
        [Some("chunked"), Some("no"), None]
    );

    let mut lines = lines(&vera, &path);
    let full: Value = serde_json::from_str(&lines.next().unwrap()).unwrap();
    assert_eq!(
        (&full["type"], &full["id"], &full["state"]["type"]),
        (&json!("gameFull"), &json!(id), &json!("gameState"))
    );
    assert!(full["createdAt"].is_i64() && full["clock"]["initial"] == 600_000 && !has_null(&full));
    assert_eq!(lines.next().unwrap(), "");
}

fn a_move_sent_twice_is_played_once_and_refused_with_400() {
    let server = Server::start();
    let (vera, judit, id) = game(&server);
    let act = |client: &Client, deed: &str| client.post(&format!("/api/board/game/{id}/{deed}"), "");
    assert_eq!(["move/e2e5", "move/e2e4", "move/e2e4"].map(|deed| act(&vera, deed).status), [400, 200, 400]);
    for deed in ["claim-victory", "claim-victory/"] {
        assert!(act(&vera, deed).json()["error"].as_str().unwrap().contains("not been gone"));
    }
    for (client, uci) in [
        (&judit, "e7e5"),
        (&vera, "g1f3"),
        (&judit, "g8f6"),
        (&vera, "f1c4"),
        (&judit, "f8c5"),
        (&vera, "e1h1?offeringDraw=True"),
    ] {
        assert_eq!(act(client, &format!("move/{uci}")).status, 200);
    }
    let state = &events(&judit, &format!("/api/board/game/stream/{id}")).next().unwrap()["state"];
    assert!(state["moves"].as_str().unwrap().ends_with("e1g1") && state["wdraw"] == true);
    assert_eq!(act(&judit, "draw/yes").status, 200);

    let pgn = server.visitor().with("accept", "*/*").get("/api/games/user/vera?clocks=True&tags=False");
    assert!(pgn.header("content-type").ends_with("charset=utf-8"));
    assert!(pgn.body.starts_with("1. e4 { [%clk") && pgn.body.ends_with("1/2-1/2\n\n\n"), "{}", pgn.body);
    let exported = server.visitor().with("accept", "application/json").get(&format!("/game/export/{id}")).json();
    assert_eq!((&exported["status"], &exported["clocks"][0]), (&json!("draw"), &json!(60_000)));
    assert!(!has_null(&exported));
}

fn a_new_event_stream_replays_what_is_open_and_closes_the_old() {
    let server = Server::start();
    let (vera, judit, id) = game(&server);
    let mut first = events(&judit, "/api/stream/event");
    let start = first.next().unwrap();
    assert_eq!(
        [&start["type"], &start["game"]["id"], &start["game"]["gameId"]],
        [&json!("gameStart"), &json!(id), &json!(id)]
    );
    let challenge = judit.post("/api/challenge/vera", "").json()["id"].as_str().unwrap().to_owned();
    assert_eq!(first.next().unwrap()["challenge"]["timeControl"]["type"], "unlimited");

    let mut second = events(&judit, "/api/stream/event");
    assert_eq!(first.next(), None);
    assert_eq!(second.nth(1).unwrap()["challenge"]["id"], challenge);
    vera.post(&format!("/api/challenge/{challenge}/decline"), "reason=tooFast");
    assert_eq!(second.next().unwrap()["challenge"]["declineReasonKey"], "toofast");

    assert!(kempelen(&["user", "suspend", "Judit"], server.data.path()).status().unwrap().success());
    assert_eq!(second.next(), None);
}

fn the_description_covers_the_routes() {
    let server = Server::start();
    let document = server.visitor().get("/api/openapi.json").json();
    let seek = &document["paths"]["/api/board/seek"]["post"];
    assert_eq!(seek["security"], json!([{"token": ["board:play"]}]));
    assert_eq!(seek["requestBody"]["content"]["application/json"]["schema"]["properties"]["rated"]["type"], "boolean");
}

fn bot(server: &Server) -> Client {
    let bot = server.member("Turk").with_token(ALL_SCOPES);
    assert_eq!(bot.post("/api/bot/account/upgrade", "").status, 200);
    bot
}

fn challenge(from: &Client, to: &str) -> String {
    from.post(&format!("/api/challenge/{to}"), "color=white").json()["id"].as_str().unwrap().to_owned()
}

fn a_bot_gets_no_429_for_anyones_eight_games() {
    let server = Server::start();
    let (bot, vera) = (bot(&server), server.member("Vera").with_token(ALL_SCOPES));
    let early = challenge(&vera, "turk");
    for _ in 0..8 {
        assert_eq!(vera.post("/api/challenge/ai", "level=1&color=white").status, 201);
    }
    for refused in [vera.post("/api/challenge/turk", ""), bot.post("/api/challenge/vera", "")] {
        assert_eq!(refused.status, 400);
        assert_eq!(refused.json()["error"], "Vera has 8 unfinished games, and cannot begin another.");
    }
    assert_eq!(bot.post(&format!("/api/challenge/{early}/accept"), "").status, 400);
}

fn a_bots_greeting_is_never_refused() {
    let server = Server::start();
    let (bot, vera) = (bot(&server), server.member("Vera").with_token(ALL_SCOPES));
    for lines in [12, 2] {
        let id = challenge(&vera, "turk");
        bot.post(&format!("/api/challenge/{id}/accept"), "");
        for _ in 0..lines {
            assert_eq!(bot.post(&format!("/api/bot/game/{id}/chat"), "room=player&text=Hello").status, 200);
        }
        let heard = vera.get(&format!("/api/board/game/{id}/chat")).json().as_array().unwrap().len();
        assert!(if lines == 2 { heard == 2 } else { (5..12).contains(&heard) }, "{heard} of {lines}");
    }
}

fn pages_of_other_sites_may_use_a_token_but_no_cookie() {
    let server = Server::start();
    let vera = server.member("Vera").with("origin", "https://other.example");
    let asking = vera.with("access-control-request-method", "POST");
    for path in ["/api/challenge/ai", "/video/whip", "/video/1/whep", "/video/connection/name"] {
        let answer = asking.request("OPTIONS", path, "");
        assert_eq!((answer.status, answer.header("access-control-allow-origin")), (204, "*"), "{path}");
        assert!(answer.header("access-control-allow-headers").contains("authorization"));
    }
    let token = server.member("Judit").with_token(ALL_SCOPES).with("origin", "https://other.example");
    let game = token.post("/api/challenge/ai", "level=1");
    assert_eq!((game.status, game.header("access-control-allow-origin")), (201, "*"));
    assert!(game.header("access-control-expose-headers").contains("location, link"));
    assert_eq!(vera.post("/api/challenge/ai", "level=1").status, 401);
    assert_eq!(vera.request("POST", "/api/archive/imports", "1. e4 *").status, 403);
    for path in ["/api/archive/collections", "/account/export", "/data/account"] {
        assert!(!vera.begin("GET", path, "").headers().contains_key("access-control-allow-origin"), "{path}");
    }
}

fn cancelling_an_accepted_challenge_aborts_its_game_until_both_have_moved() {
    let server = Server::start();
    let (vera, judit, id) = game(&server);
    assert_eq!(vera.post(&format!("/api/challenge/{id}/cancel"), "").status, 200);
    assert_eq!(vera.with("accept", "application/json").get(&format!("/game/export/{id}")).json()["status"], "aborted");

    let id = challenge(&vera, "judit");
    judit.post(&format!("/api/challenge/{id}/accept"), "");
    vera.post(&format!("/api/board/game/{id}/move/e2e4"), "");
    judit.post(&format!("/api/board/game/{id}/move/e7e5"), "");
    assert_eq!(vera.post(&format!("/api/challenge/{id}/cancel"), "").status, 400);
}

fn a_game_opens_from_either_side_and_a_long_one_is_imported() {
    let server = Server::start();
    let (vera, _, id) = game(&server);
    for (side, is_vera_near) in [("white", true), ("black", false)] {
        let page = server.visitor().get(&format!("/{id}/{side}")).body;
        let near = page.split("seat near").nth(1).unwrap();
        assert_eq!(near.find("Vera").unwrap_or(usize::MAX) < near.find("Judit").unwrap_or(usize::MAX), is_vera_near);
    }
    let annotated = format!("pgn=1.+e4+%7B{}%7D+e5+*", "A+long+note.+".repeat(20_000));
    assert_eq!(vera.post("/api/import", &annotated).status, 200);
}
