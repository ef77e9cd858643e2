//! The largest that may be sent goes in and comes out, and anything larger or deeper is refused by name.

use std::io::Write;
use std::process::Stdio;
use std::time::Duration;

use kempelen_testing::{ALL_SCOPES, Client, Server, kempelen, on_both_databases};
use serde_json::json;

on_both_databases!(fn
    every_entrance_names_the_limit_that_a_game_is_past,
    a_game_at_every_limit_opens_whole_in_a_bounded_page,
    no_nesting_overflows_a_stack,
    pages_that_are_drawn_side_by_side_each_keep_their_own_title,
);

const MAX_PAGE_BYTES: usize = 8_000_000;

fn shuffle(plies: usize) -> String {
    "Nf3 Nf6 Ng1 Ng8\n".repeat(plies / 4)
}

fn tags(count: usize, value: &str) -> String {
    (0..count).map(|number| format!("[Tag{number} \"{value}\"]\n")).collect()
}

fn import(member: &Client, pgn: &str) -> kempelen_testing::Reply {
    member.post_json("/api/import", &json!({ "pgn": pgn }))
}

fn every_entrance_names_the_limit_that_a_game_is_past() {
    let server = Server::start();
    let vera = server.member("Vera").with_token(ALL_SCOPES);
    for (pgn, cause) in [
        (format!("{} 1. e4 *", tags(40_000, "x")), "200 tags"),
        (format!("{} 1. e4 *", tags(1, &"x".repeat(20_000))), "16 KiB"),
        (format!("{} *", shuffle(60_000)), "10000 moves"),
        (format!("1. e4 {{{}}} *", "word ".repeat(150_000)), "700 KiB"),
        (format!("1. e4 {} *", "(1. d4 ".repeat(50_000)), "deeper than the limit of 128"),
    ] {
        for reply in [import(&vera, &pgn), vera.request("POST", "/api/analysis/pgn", &pgn)] {
            assert!(reply.status == 400 && reply.body.contains(cause), "{cause}: {}", reply.body);
        }

        assert_eq!(vera.request("POST", "/api/archive/imports", &pgn).status, 202);
        let job = || vera.get("/api/archive/imports").json()[0].clone();
        while job()["state"] == "running" {
            std::thread::sleep(Duration::from_millis(100));
        }
        assert!(job()["rejections"][0].as_str().unwrap().contains(cause), "{cause}: {}", job());

        let mut command = kempelen(&["import", "-"], server.data.path());
        let mut command = command.stdin(Stdio::piped()).stdout(Stdio::null()).stderr(Stdio::piped()).spawn().unwrap();
        command.stdin.take().unwrap().write_all(pgn.as_bytes()).unwrap();
        assert!(String::from_utf8(command.wait_with_output().unwrap().stderr).unwrap().contains(cause), "{cause}");
    }

    let id = import(&vera, "1. e4 *").json()["id"].as_str().unwrap().parse::<i64>().unwrap();
    let many: Vec<_> = (0..300).map(|number| [format!("Tag{number}"), "x".to_owned()]).collect();
    let reply = vera.post_json("/form/archive-correct-game", &json!({"id": id, "tags": many, "result": "*"}));
    assert!(reply.status == 400 && reply.body.contains("200 tags"), "{}", reply.body);
}

fn a_game_at_every_limit_opens_whole_in_a_bounded_page() {
    let server = Server::start();
    let vera = server.member("Vera").with_token(ALL_SCOPES);
    // Of all characters, this one grows most in a page.
    let (header, comment) = (tags(200, &"<".repeat(70)), "<".repeat(700 << 10));
    let nested = format!("{}{}", "(1. d4 ".repeat(128), ")".repeat(128));
    let pgn = format!("{header}\n1. Nf3 {{{comment}}} {nested} Nf6 Ng1 Ng8 {} *", shuffle(10_000 - 128 - 4));
    let imported = import(&vera, &pgn).json();
    let id = imported["id"].as_str().unwrap_or_else(|| panic!("{imported}"));
    for path in [format!("/archive/games/{id}"), format!("/analysis?game=archive-{id}")] {
        let page = vera.get(&path);
        assert_eq!((page.status, page.body.contains("too large to show whole")), (200, false), "{path}");
        assert!(page.body.len() < MAX_PAGE_BYTES, "{path} has {} bytes", page.body.len());
    }
    assert_eq!(vera.post("/form/archive-game", &format!("id={id}")).json()["steps"].as_array().unwrap().len(), 10_001);
}

/// A stack that overflows takes the whole process with it.
fn no_nesting_overflows_a_stack() {
    let server = Server::start();
    let vera = server.member("Vera").with_token(ALL_SCOPES);
    let game = vera.play_engine("untimed");
    for piece in ["[", "]", "[a]", "[]", "&", "=", "{\"a\":", "(", "%5B", "a[a]=&", "/", "../"] {
        let text = piece.repeat(15_000 / piece.len());
        let in_address = text.replace('"', "%22").replace('{', "%7B");
        for path in ["/data/profile?name", "/archive?player", "/api/archive/search?", "/api/users/status?", "/@/", "/"]
        {
            assert!(vera.get(&format!("{path}{in_address}")).status < 500, "{path}{piece}");
        }
        for path in
            ["/form/new-game", "/form/account", "/api/challenge/ai", "/api/analysis/answer", "/api/analysis/pgn"]
        {
            for kind in ["application/json", "application/x-www-form-urlencoded"] {
                let status =
                    vera.with("content-type", kind).request("POST", path, &format!("{text}a{text}")[..16_000]).status;
                assert!((400..500).contains(&status), "{path} {piece} gave {status}");
            }
        }
        assert_eq!(vera.join(&game).0.ask(&text[..2_000])["cause"], "malformed");
    }
}

fn pages_that_are_drawn_side_by_side_each_keep_their_own_title() {
    let server = Server::start();
    let names = ["Menchik", "Polgar", "Gaprindashvili"];
    let pgn = names.map(|name| format!("[White \"{name}\"]\n\n{} *\n\n", "Nf3 Nf6 Ng1 Ng8 ".repeat(50))).concat();
    let file = server.data.path().join("games.pgn");
    std::fs::write(&file, pgn).unwrap();
    assert!(kempelen(&["import"], server.data.path()).arg(file).output().unwrap().status.success());
    let open_often = |(id, name): (usize, &str)| {
        for _ in 0..12 {
            let page = server.visitor().get(&format!("/analysis?game=archive-{id}"));
            let title = page.body.split("<title>").nth(1).and_then(|rest| rest.split("</title>").next());
            assert!(title.is_some_and(|title| title.contains(name)), "{}: {title:?}", page.status);
        }
    };
    std::thread::scope(|scope| {
        (1..).zip(names).cycle().take(12).for_each(|game| _ = scope.spawn(move || open_often(game)));
    });
}
