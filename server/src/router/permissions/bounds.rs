//! Everything in `table.txt` has a stated bound on its size and its rate, and is held to it.

use std::collections::HashSet;
use std::io::{BufRead, BufReader, Write};
use std::net::TcpStream;

use kempelen_club::limits::Rate;
use kempelen_testing::{Client, on_both_databases};
use serde_json::json;

use super::{Row, World, rows};
use crate::web::assets;
use crate::web::costs::{Bound, Cost, HALL, Places};

on_both_databases!(async fn
    every_route_is_held_to_a_size_and_a_rate,
    every_socket_command_is_held_to_a_size_and_a_rate,
);

const MANUAL: &str = include_str!("../../../../docs/limits.md");

/// Enough for setting the world up, and never refilled.
const BURST: u32 = 8;

fn with_no_refill(cost: Cost) -> Bound {
    Bound { rate: Rate::one_in(86_400, BURST), ..cost.bound() }
}

fn verb(row: &Row) -> &'static str {
    if row.verb == "SOCKET" { "GET" } else { row.verb }
}

fn cost(row: &Row) -> Cost {
    let route = row.route.replace("assets", assets::FOLDER);
    Cost::of(&verb(row).parse().unwrap(), &route).unwrap_or_else(|| panic!("{} {} has no bound", row.verb, row.route))
}

impl World {
    /// The status for a visitor's request that declares a body, and sends none of it.
    fn status(&self, row: &Row, visitor: usize, declared_bytes: usize) -> u16 {
        let (verb, path) = (verb(row), self.fill(row.path, &self.game));
        let mut stream = TcpStream::connect(&self.caller('v').address).unwrap();
        let headers = format!("x-forwarded-for: 192.0.2.{visitor}\r\ncontent-length: {declared_bytes}");
        stream.write_all(format!("{verb} {path} HTTP/1.1\r\nhost: test\r\n{headers}\r\n\r\n").as_bytes()).unwrap();
        BufReader::new(stream).lines().next().unwrap().unwrap().split(' ').nth(1).unwrap().parse().unwrap()
    }
}

async fn every_route_is_held_to_a_size_and_a_rate() {
    let folder = tempfile::tempdir().unwrap();
    let (world, mut spent) = (World::new(folder.path(), with_no_refill).await, HashSet::new());
    for row in &rows() {
        let (cost, name) = (cost(row), format!("{} {}", row.verb, row.route));
        // Each cost has a visitor of its own, so a route that was counted under another would get through.
        let visitor = cost as usize;
        assert_eq!(world.status(row, visitor, cost.bound().body.kib() * 1024 + 1), 413, "{name}");
        if spent.insert(cost) {
            assert_ne!(world.status(row, visitor, 0), 429, "{name}");
            (1..BURST * HALL).for_each(|_| _ = world.status(row, visitor, 0));
        }
        assert_eq!(world.status(row, visitor, 0), 429, "{name}");
    }
    assert_eq!(spent.len(), Cost::ALL.len());
}

async fn every_socket_command_is_held_to_a_size_and_a_rate() {
    let folder = tempfile::tempdir().unwrap();
    let world = World::new(folder.path(), Cost::bound).await;
    // The bridge's socket admits none of these callers, and has tests of its own.
    for row in rows().iter().filter(|row| row.verb == "SOCKET" && row.allowed != "-") {
        let (path, command) = (world.fill(row.path, ""), if row.body.is_empty() { "{}" } else { row.body });
        let caller: &Client = world.caller(row.allowed.chars().next().unwrap());
        let first_refusal = |messages: &[String]| {
            let mut socket = caller.socket(&path).unwrap();
            messages.iter().for_each(|message| _ = socket.try_send(message));
            let is_about_a_bound = |cause: &serde_json::Value| *cause == "too_large" || *cause == "too_fast";
            std::iter::from_fn(|| socket.receive()).map(|reply| reply["cause"].clone()).find(is_about_a_bound)
        };
        // A socket that only listens is closed instead.
        let expected = |cause: &str| (!row.body.is_empty()).then(|| json!(cause));
        assert_eq!(first_refusal(&[format!("{command:<2049}")]), expected("too_large"), "{path} {command}");
        assert_eq!(first_refusal(&vec![command.to_owned(); 300]), expected("too_fast"), "{path} {command}");
    }
}

#[test]
fn the_manual_states_every_bound() {
    for cost in Cost::ALL {
        let Bound { body, rate, places, .. } = cost.bound();
        let size = match body.kib() {
            kib @ ..1024 => format!("{kib} KiB"),
            kib @ ..1_048_576 => format!("{} MiB", kib >> 10),
            kib => format!("{} GiB", kib >> 20),
        };
        let places = match places {
            Places::Queue(class) => {
                format!("{}; {} wait, {} of one source", class.at_once, class.waiting, class.waiting_each)
            }
            Places::Quota { total, member, visitors, .. } => {
                format!("{total}; {member} a member, {visitors} an address")
            }
        };
        let figures =
            format!("| {size} | {}, then {} a second | {places} |", rate.burst, 1000 / rate.interval.as_millis());
        let row = MANUAL.lines().find(|line| line.starts_with(&format!("| {cost:?} |")));
        assert!(
            row.is_some_and(|row| row.replace(",000", "000").ends_with(&figures)),
            "{cost:?} should end with {figures}"
        );
    }
}
