//! Downloads of more games than the server reads at once.

use sqlx::{AssertSqlSafe, Connection, SqliteConnection};

use crate::harness::{Client, Server};

const GAMES: usize = 250;

fn sql(server: &Server, statement: String) {
    let url = format!("sqlite://{}", server.data.path().join("kempelen.db").display());
    let run =
        async { sqlx::raw_sql(AssertSqlSafe(statement)).execute(&mut SqliteConnection::connect(&url).await?).await };
    tokio::runtime::Builder::new_current_thread().enable_all().build().unwrap().block_on(run).unwrap();
}

/// Her games are `Game0000` and so on, oldest first. Seven at a time began in the same millisecond, and so did the last
/// hundred and ten.
fn veteran(server: &Server) -> Client {
    let vera = server.member("Vera");
    sql(
        server,
        format!(
            "WITH RECURSIVE numbers (n) AS (SELECT 0 UNION ALL SELECT n + 1 FROM numbers WHERE n + 1 < {GAMES})
             INSERT INTO games (id, white_user, white_level, black_user, black_level, white_provisional,
                                black_provisional, chess960, rated, moves, result, reason, created_at, finished_at)
             SELECT printf('Game%04d', n), iif(n % 2, id, NULL), iif(n % 2, NULL, 1), iif(n % 2, NULL, id),
                    iif(n % 2, 1, NULL), 0, 0, 0, 0, 'e2e4 e7e5', 'draw', 'agreement', 1000 + min(n / 7, 20), 2000
             FROM numbers, users WHERE name = 'Vera'"
        ),
    );
    vera
}

fn numbers(pgn: &str) -> Vec<usize> {
    let links = pgn.lines().filter(|line| line.starts_with("[Site "));
    links.map(|line| line.split_once("Game").unwrap().1[..4].parse().unwrap()).collect()
}

#[test]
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

#[test]
fn a_part_is_never_passed_off_as_the_whole() {
    let server = Server::start();
    let vera = veteran(&server);
    sql(&server, "UPDATE games SET moves = 'damaged' WHERE id = 'Game0010'".to_owned());
    for path in ["/api/games/user/vera", "/account/export"] {
        assert!(vera.try_request("GET", path, "").is_err(), "{path}");
    }
}
