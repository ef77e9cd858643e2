//! Downloads of more games than the server reads at once.

use kempelen_testing::{Client, Server, on_both_databases};

on_both_databases!(fn
    every_game_comes_once_and_in_order,
    a_part_is_never_passed_off_as_the_whole,
);

const GAMES: usize = 250;

/// Her games are `Game0000` and so on, oldest first. Seven at a time began in the same millisecond, and so did the last
/// hundred and ten.
fn veteran(server: &Server) -> Client {
    let vera = server.member("Vera");
    server.sql(&format!(
        "WITH RECURSIVE numbers (n) AS (SELECT 0 UNION ALL SELECT n + 1 FROM numbers WHERE n + 1 < {GAMES})
             INSERT INTO games (id, white_user, white_engine, black_user, black_engine, white_provisional,
                                black_provisional, chess960, rated, moves, result, reason, created_at, finished_at)
             SELECT 'Game' || substr(CAST(10000 + n AS TEXT), 2),
                    CASE n % 2 WHEN 1 THEN id END, CASE n % 2 WHEN 0 THEN 1 END,
                    CASE n % 2 WHEN 0 THEN id END, CASE n % 2 WHEN 1 THEN 1 END,
                    0, 0, 0, 0, 'e2e4 e7e5', 'draw', 'agreement', 1000 + CASE WHEN n < 140 THEN n / 7 ELSE 20 END, 2000
             FROM numbers, users WHERE name = 'Vera'"
    ));
    vera
}

fn numbers(pgn: &str) -> Vec<usize> {
    let links = pgn.lines().filter(|line| line.starts_with("[Site "));
    links.map(|line| line.split_once("Game").unwrap().1[..4].parse().unwrap()).collect()
}

fn every_game_comes_once_and_in_order() {
    let server = Server::start();
    let vera = veteran(&server);
    let (oldest_first, newest_first) = (Vec::from_iter(0..GAMES), Vec::from_iter((0..GAMES).rev()));
    assert_eq!(numbers(&vera.get("/api/games/user/vera").body), newest_first);
    assert_eq!(numbers(&vera.get("/api/games/user/vera?sort=dateAsc").body), oldest_first);

    let data = vera.get("/account/export").json();
    let games: Vec<&str> = data["games"].as_array().unwrap().iter().map(|pgn| pgn.as_str().unwrap()).collect();
    assert_eq!(numbers(&games.join("\n")), newest_first);
    assert_eq!(data["profile"]["name"], "Vera");
}

fn a_part_is_never_passed_off_as_the_whole() {
    let server = Server::start();
    let vera = veteran(&server);
    server.sql("UPDATE games SET moves = 'damaged' WHERE id = 'Game0010'");
    for path in ["/api/games/user/vera", "/account/export"] {
        assert!(vera.try_request("GET", path, "").is_err(), "{path}");
    }
}
