use std::io::{Read, Write};
use std::net::TcpStream;

use kempelen_testing::{PASSWORD, Server, on_both_databases};
use serde_json::json;

use crate::{AFTER_E4, GAMES, printed, until};

on_both_databases!(fn
    a_running_server_finds_what_the_command_line_imports,
    a_members_upload_is_theirs_alone,
    a_form_brings_several_files_and_a_malformed_one_nothing,
    an_oversized_upload_is_refused_before_it_is_sent,
);

fn a_running_server_finds_what_the_command_line_imports() {
    let server = Server::start();
    let visitor = server.visitor();
    assert!(visitor.get("/archive").body.contains("No games yet"));
    printed(&["import", "-"], server.data.path(), GAMES.as_bytes());
    until(|| visitor.get("/api/archive/search").json()["total"] == 2);

    let fen = AFTER_E4.replace(' ', "%20");
    let found = visitor.get(&format!("/api/archive/search?fen={fen}&player=M%C3%9Cller")).json();
    assert_eq!((&found["total"], &found["games"][0]["black"]), (&json!(1), &json!("Okoro, Ben")));
    assert_eq!(visitor.get("/api/archive/search?fen=&player=").json()["total"], 2);
    assert_eq!(visitor.get(&format!("/api/archive/explorer?fen={fen}")).json()["moves"][0]["san"], "e5");
    assert_eq!(visitor.get("/api/archive/players?player=ok").json(), json!([{"name": "Okoro, Ben", "games": 1}]));
    assert_eq!(visitor.get("/api/archive/export?white=ida").body, visitor.get("/api/archive/games/1").body);

    // Pages are complete without a script, and names stay text.
    for path in [&format!("/archive?fen={fen}"), "/archive/games/1"] {
        let page = visitor.get(path).body;
        assert!(page.contains("Müller, &lt;b&gt;Ida") && !page.contains("<b>"), "{path}");
    }
    for (path, status) in [
        ("/api/archive/search?fen=nonsense", 400),
        ("/api/archive/search?player=a&player=b", 400),
        ("/api/archive/search?collection=99", 404),
        ("/api/archive/export?analysed=true", 400),
        ("/api/archive/games/3", 404),
        ("/api/archive/games/one", 404),
        ("/api/archive/imports", 401),
    ] {
        let reply = visitor.get(path);
        assert!(reply.status == status && reply.json()["error"].is_string(), "{path}");
    }
    assert_eq!(visitor.get("/archive/games/3").status, 404);
}

fn a_members_upload_is_theirs_alone() {
    let server = Server::start();
    let (vera, ben) = (server.member("Vera"), server.member("Ben"));
    let pgn = format!("{GAMES}{}", " ".repeat(100_000));
    assert_eq!(server.visitor().request("POST", "/api/archive/imports", GAMES).status, 401);
    assert_eq!(vera.request("POST", "/api/archive/imports?collection=Club", GAMES).status, 403);
    assert_eq!(
        vera.with("origin", "http://elsewhere.invalid").request("POST", "/api/archive/imports", GAMES).status,
        403
    );
    assert_eq!(vera.request("POST", "/api/archive/imports?file=cup.pgn", &pgn).status, 202);
    until(|| vera.get("/api/archive/imports").json()[0]["state"] == "done");
    for (client, total, status) in [(&vera, 2, 200), (&ben, 0, 404), (&server.visitor(), 0, 404)] {
        assert_eq!(client.get("/api/archive/search").json()["total"], total);
        assert_eq!([client.get("/api/archive/games/1").status, client.get("/archive/games/1").status], [status; 2]);
    }
}

fn a_form_brings_several_files_and_a_malformed_one_nothing() {
    let server = Server::start();
    let vera = server.member("Vera").with("content-type", "multipart/form-data; boundary=x");
    let part = |name, text| {
        format!("--x\r\ncontent-disposition: form-data; name=\"file\"; filename=\"{name}\"\r\n\r\n{text}\r\n")
    };
    let form = part("a.pgn", "1. e4 *".to_owned() + &" ".repeat(6 << 20)) + &part("b.txt", "1. d4 *".to_owned());
    assert_eq!(vera.request("POST", "/api/archive/imports", &form).status, 400);
    assert_eq!(vera.request("POST", "/api/archive/imports", &(form + "--x--\r\n")).json()["file"], "a.pgn and 1 more");
    until(|| vera.get("/api/archive/imports").json()[0]["state"] == "done");
    assert_eq!(vera.get("/api/archive/imports").json()[0]["counts"]["imported"], 2);
    let small = part("c.pgn", "1. c4 *".to_owned()) + "--x--\r\n";
    assert_eq!(vera.request("POST", "/api/archive/imports", &small).status, 202);
}

fn an_oversized_upload_is_refused_before_it_is_sent() {
    let server = Server::start();
    let reply = server.visitor().post("/form/sign-up", &format!("name=Vera&password={PASSWORD}"));
    let cookie = reply.header("set-cookie").split(';').next().unwrap();
    let mut stream = TcpStream::connect(&server.address).unwrap();
    let headers =
        format!("host: {}\r\ncookie: {cookie}\r\ncontent-length: 200000000\r\nconnection: close", server.address);
    write!(stream, "POST /api/archive/imports HTTP/1.1\r\n{headers}\r\n\r\n").unwrap();
    let mut reply = String::new();
    stream.read_to_string(&mut reply).unwrap();
    assert!(reply.starts_with("HTTP/1.1 400") && reply.contains("128 MiB"), "{reply}");
}
