//! Kills a server at random moments while rated games are played as fast as it allows.

use std::sync::Mutex;
use std::sync::atomic::{AtomicBool, Ordering};
use std::thread;
use std::time::Duration;

use kempelen_testing::{ALL_SCOPES, Client, Database, Server, on_both_databases};
use rand::rngs::StdRng;
use rand::seq::IndexedRandom;
use rand::{Rng, SeedableRng};
use serde_json::Value;
use shakmaty::san::SanPlus;
use shakmaty::{Chess, Position};

on_both_databases!(fn
    no_kill_loses_a_move_forks_a_game_or_counts_a_result_twice,
);

/// `KEMPELEN_TEST_KILLS` asks for more.
const KILLS: usize = 8;
const TABLES: usize = 4;
/// Short games, so that many kills come near a result and its rating changes.
const PLIES: usize = 6;
/// A minute of them in a row.
const MAX_FAILURES: usize = 3_000;
const FIRST_RATING: i64 = 1500;

/// Two members who play one game after another.
struct Table<'a> {
    names: [String; 2],
    players: [Client; 2],
    /// Each request goes to any of them.
    addresses: &'a Mutex<Vec<String>>,
    /// Each game's id, with the moves that the server has acknowledged or shown.
    games: Vec<(String, Vec<String>)>,
    /// The attempts at the next move whose answers never came. One of them may have been stored, or yet be.
    in_doubt: Vec<String>,
}

impl Table<'_> {
    /// Nothing, if the server died or refused.
    fn ask(&self, player: usize, method: &str, path: &str) -> Option<Value> {
        let mut client = self.players[player].with("accept", "application/json");
        client.address.clone_from(self.addresses.lock().unwrap().choose(&mut rand::rng()).unwrap());
        client.try_request(method, path, "").ok().filter(|reply| reply.status == 200).map(|reply| reply.json())
    }

    fn export(&self, id: &str) -> Option<(Vec<String>, Value)> {
        let game = self.ask(0, "GET", &format!("/game/export/{id}"))?;
        Some((game["moves"].as_str().unwrap().split_whitespace().map(str::to_owned).collect(), game))
    }

    /// Takes up the game in progress, or begins one, and plays it out.
    fn play(&mut self, random: &mut StdRng) -> Option<()> {
        let playing = self.ask(0, "GET", "/api/account/playing")?;
        let Some(id) = playing["nowPlaying"][0]["gameId"].as_str() else {
            let terms = "rated=true&clock.limit=600&clock.increment=0&color=white";
            let challenge = self.ask(0, "POST", &format!("/api/challenge/{}?{terms}", self.names[1]))?;
            return self
                .ask(1, "POST", &format!("/api/challenge/{}/accept", challenge["id"].as_str().unwrap()))
                .map(drop);
        };
        if self.games.last().is_none_or(|(last, _)| last != id) {
            self.games.push((id.to_owned(), Vec::new()));
        }
        let mut moves = self.export(id)?.0;
        let known = std::mem::replace(&mut self.games.last_mut().unwrap().1, moves.clone());
        match moves.strip_prefix(&known[..]) {
            Some([]) => {}
            Some([stored]) if self.in_doubt.contains(stored) => self.in_doubt.clear(),
            _ => panic!("{id} had {known:?} and now has {moves:?}"),
        }

        let mut position = Chess::new();
        for san in &moves {
            position.play_unchecked(san.parse::<SanPlus>().unwrap().san.to_move(&position).unwrap());
        }
        while moves.len() < PLIES {
            // A mate would end the game with its last move in doubt.
            let mut choices = position.legal_moves();
            choices.retain(|&mut choice| !position.clone().play(choice).unwrap().is_checkmate());
            let choice = *choices.choose(random).unwrap();
            self.in_doubt.push(SanPlus::from_move_and_play_unchecked(&mut position, choice).to_string());
            let uci = shakmaty::uci::UciMove::from_standard(choice);
            self.ask(moves.len() % 2, "POST", &format!("/api/board/game/{id}/move/{uci}"))?;
            moves.extend(std::mem::take(&mut self.in_doubt).pop());
            self.games.last_mut().unwrap().1.clone_from(&moves);
        }
        self.ask(random.random_range(0..2), "POST", &format!("/api/board/game/{id}/resign")).map(drop)
    }

    /// Returns the number of finished games.
    fn check(&self) -> usize {
        let (mut ratings, mut finished) = ([FIRST_RATING; 2], 0);
        for (id, known) in &self.games {
            let (moves, game) = self.export(id).unwrap();
            assert!(moves.starts_with(known), "{id} had {known:?} and now has {moves:?}");
            if game["status"] == "resign" {
                finished += 1;
                for (rating, side) in ratings.iter_mut().zip(["white", "black"]) {
                    assert_eq!(game["players"][side]["rating"], *rating, "{id}");
                    *rating += game["players"][side]["ratingDiff"].as_i64().unwrap();
                }
            }
        }
        for (player, rating) in ratings.into_iter().enumerate().filter(|_| finished > 0) {
            let standing = &self.ask(player, "GET", "/api/account").unwrap()["perfs"]["rapid"];
            assert_eq!((&standing["rating"], &standing["games"]), (&rating.into(), &finished.into()));
        }
        finished
    }
}

fn no_kill_loses_a_move_forks_a_game_or_counts_a_result_twice() {
    play_through_kills(vec![Server::start()], 700);
}

#[test]
#[ignore = "needs KEMPELEN_TEST_POSTGRES"]
fn nor_does_any_among_three_servers() {
    let database = Database::create();
    // A killed server's games wait some five seconds, so these kills are further apart.
    play_through_kills((0..3).map(|_| Server::on(&database)).collect(), 4000);
}

fn play_through_kills(mut servers: Vec<Server>, longest_wait_ms: u64) {
    let kills = std::env::var("KEMPELEN_TEST_KILLS").map_or(KILLS, |kills| kills.parse().unwrap());
    let addresses = Mutex::new(servers.iter().map(|server| server.address.clone()).collect::<Vec<_>>());
    let is_over = AtomicBool::new(false);
    let seat = |table: usize| {
        let names = ["White", "Black"].map(|side| format!("{side}{table}"));
        let players = names.each_ref().map(|name| servers[0].member(name).with_token(ALL_SCOPES));
        Table { names, players, addresses: &addresses, games: Vec::new(), in_doubt: Vec::new() }
    };
    let mut tables: Vec<Table> = (0..TABLES).map(seat).collect();

    thread::scope(|scope| {
        for (seed, table) in (1..).zip(&mut tables) {
            let (is_over, mut random) = (&is_over, StdRng::seed_from_u64(seed));
            scope.spawn(move || {
                let mut failures = 0;
                // However slow the machine, each table gets through a game.
                while !is_over.load(Ordering::Relaxed) || table.games.len() < 2 {
                    failures = if table.play(&mut random).is_some() { 0 } else { failures + 1 };
                    assert!(failures < MAX_FAILURES, "the table cannot play on");
                    thread::sleep(Duration::from_millis(if failures > 0 { 20 } else { 0 }));
                }
            });
        }
        let mut random = StdRng::seed_from_u64(0);
        for _ in 0..kills {
            thread::sleep(Duration::from_millis(random.random_range(50..longest_wait_ms)));
            let victim = random.random_range(0..servers.len());
            servers[victim].crash_and_restart();
            addresses.lock().unwrap()[victim].clone_from(&servers[victim].address);
        }
        is_over.store(true, Ordering::Relaxed);
    });
    let finished: usize = tables.iter().map(Table::check).sum();
    println!("{finished} games were finished through {kills} kills");
    assert!(finished >= TABLES);
}
