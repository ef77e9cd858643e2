//! Calls every route, server function and socket command as each kind of caller, as `table.txt` says.

mod bounds;
mod privacy;

use std::collections::BTreeSet;
use std::net::SocketAddr;

use clap::Parser;
use kempelen_club::archive::Destination;
use kempelen_club::{Club, Principal};
use kempelen_game::club::AdminAction;
use kempelen_testing::{ALL_SCOPES, Client, on_both_databases};
use serde_json::{Value, json};

use crate::video;
use crate::web::assets;
use crate::web::costs::{Bound, Cost};

on_both_databases!(async fn
    everything_has_a_row_and_admits_only_its_callers,
);

struct Row {
    allowed: &'static str,
    verb: &'static str,
    route: &'static str,
    path: &'static str,
    body: &'static str,
}

fn rows() -> Vec<Row> {
    let read = |line: &'static str| {
        let mut words = line.split_whitespace();
        let [allowed, verb, route, path, body] = std::array::from_fn(|_| words.next().unwrap_or_default());
        Row { allowed, verb, route, path: if path.len() > 1 { path } else { route }, body }
    };
    include_str!("table.txt").lines().filter(|line| !line.is_empty() && !line.starts_with('#')).map(read).collect()
}

#[derive(Parser)]
struct Defaults {
    #[command(flatten)]
    video: video::Options,
}

struct World {
    club: Club,
    /// By their letters in the table.
    callers: Vec<(char, Client)>,
    /// The router's own list.
    routes: Vec<String>,
    game: String,
    board: String,
    other: String,
    collection: String,
    study: String,
}

impl World {
    async fn new(folder: &std::path::Path, bound_of: fn(Cost) -> Bound) -> World {
        let club = Club::open(&kempelen_testing::storage_in(folder)).await.unwrap();
        club.admin().act(&Principal::CommandLine, AdminAction::AddBoard { name: "Hall".to_owned() }).await.unwrap();
        club.start().await.unwrap();
        let listener = tokio::net::TcpListener::bind("127.0.0.1:0").await.unwrap();
        let address = listener.local_addr().unwrap();
        let video = video::start(&club, Defaults::parse_from([""]).video, address).await.unwrap();
        let router = super::build_with_bounds(club.clone(), video, crate::web::reach::Options::default(), bound_of);
        // A router shows its paths only in its debug form.
        let described = format!("{router:?}");
        let paths = described.split("): \"").skip(1).filter_map(|rest| rest.split('"').next());
        let routes = paths
            .filter(|path| !path.contains("__private"))
            .map(|path| path.replace(assets::FOLDER, "assets"))
            .collect();
        tokio::spawn(axum::serve(listener, router.into_make_service_with_connect_info::<SocketAddr>()).into_future());

        let visitor = Client::new(&address.to_string());
        let member = |name| visitor.sign_up(name).with_token(ALL_SCOPES);
        let [owner, other, suspended, admin, bot] = ["Member", "Other", "Suspended", "Wolfgang", "Bot"].map(member);
        let named = async |name| club.accounts().user_named(name).await.unwrap();
        for action in [
            AdminAction::SetAdmin { member: named("Wolfgang").await, admin: true },
            AdminAction::Suspend { member: named("Suspended").await, suspended: true },
        ] {
            club.admin().act(&Principal::CommandLine, action).await.unwrap();
        }
        bot.post("/api/bot/account/upgrade", "");
        let game = owner.post("/api/challenge/bot", "").json()["id"].as_str().unwrap().to_owned();
        bot.post(&format!("/api/challenge/{game}/accept"), "");
        assert_eq!(owner.post(&format!("/api/board/game/{game}/abort"), "").status, 200);
        let study = owner.post_json("/form/create-study", &json!({"nonce": 0, "name": "Endings"})).json();
        owner
            .post_json("/form/study", &json!({"id": study, "command": {"type": "set_audience", "audience": "public"}}));
        let callers = vec![('v', visitor), ('s', suspended), ('a', admin), ('b', bot), ('o', other), ('m', owner)];
        let destination = Destination { collection: Some("Club".to_owned()), private: false };
        kempelen_testing::import(&club, &Principal::CommandLine, &destination, "1. e4 * 1. d4 *").await.unwrap();
        let collections = club.archive().collections(&Principal::CommandLine).await.unwrap();
        let collection = collections.iter().find(|collection| collection.name == "Club").unwrap().id.to_string();
        World {
            callers,
            routes,
            game,
            board: club.boards().list()[0].id.to_string(),
            other: named("Other").await.to_string(),
            collection,
            study: study.to_string(),
            club,
        }
    }

    fn caller(&self, letter: char) -> &Client {
        &self.callers.iter().find(|(own, _)| *own == letter).unwrap().1
    }

    fn fill(&self, text: &str, challenge: &str) -> String {
        text.replace("$GAME", &self.game)
            .replace("$BOARD", &self.board)
            .replace("$OTHER", &self.other)
            .replace("$CHALLENGE", challenge)
            .replace("$COLLECTION", &self.collection)
            .replace("$STUDY", &self.study)
            .replace("$ASSETS", assets::FOLDER)
    }

    /// Returns the status, which for a socket's command is 403 if it was not allowed and otherwise 200.
    fn call(&self, row: &Row, caller: &Client, challenge: &str) -> u16 {
        let (path, body) = (self.fill(row.path, challenge), self.fill(row.body, challenge));
        if row.verb != "SOCKET" {
            return begin(caller, row.verb, &path, &body).status().as_u16();
        }
        match caller.socket(&path) {
            Err(status) => status,
            Ok(mut socket) if !body.is_empty() => {
                socket.send(body);
                if socket.ask(json!({"type": "ping"}))["cause"] == "not_allowed" { 403 } else { 200 }
            }
            Ok(_) => 200,
        }
    }

    fn check(&self, row: &Row) -> Vec<String> {
        let needs_challenge = row.path.contains("$CHALLENGE") || row.body.contains("$CHALLENGE");
        let challenge = if needs_challenge {
            self.caller('m').post("/api/challenge/other", "").json()["id"].clone()
        } else {
            Value::Null
        };
        let mut callers: Vec<_> = self.callers.iter().collect();
        // Those who may go last, since they can use up what the row is about.
        callers.sort_by_key(|(letter, _)| row.allowed.contains(*letter));
        let fault = |(letter, caller): &(char, Client)| {
            let status = self.call(row, caller, challenge.as_str().unwrap_or_default());
            let is_right = status < 500
                && ![405, 429].contains(&status)
                && row.allowed.contains(*letter) != [401, 403].contains(&status);
            (!is_right).then(|| format!("{} {} {} gave {letter} {status}", row.verb, row.route, row.body))
        };
        callers.into_iter().filter_map(fault).collect()
    }

    /// Each verb of each route, and each `type` that a route's messages can have.
    fn surface(&self, rows: &[Row]) -> BTreeSet<String> {
        let mut surface = BTreeSet::new();
        for route in &self.routes {
            let path = route.replace("assets", assets::FOLDER).replace(['{', '}', '*'], "");
            let verbs = self.caller('v').request("TRACE", &path, "").header("allow").to_owned();
            let verbs = verbs.split(',').map(|verb| if verb.is_empty() || verb == "HEAD" { "GET" } else { verb });
            surface.extend(verbs.map(|verb| format!("{verb} {route}")));
        }
        for (row, kind) in rows.iter().filter_map(|row| Some((row, message_type(row)?))) {
            // The refusal of an unknown type lists the known ones.
            let unknown = row
                .body
                .replace(&format!("\"type\":\"{kind}\""), "\"type\":\"?\"")
                .replace("$BOARD", "1")
                .replace("$OTHER", "1")
                .replace("$STUDY", "1")
                .replace("$CHALLENGE", &self.game);
            let refusal = match row.verb {
                "SOCKET" => self.caller('v').join(&self.game).0.ask(unknown).to_string(),
                verb => {
                    self.caller('v').with("content-type", "application/json").request(verb, row.route, &unknown).body
                }
            };
            let known =
                refusal.split_once("expected").unwrap_or_else(|| panic!("{refusal}")).1.split('`').skip(1).step_by(2);
            surface.extend(known.map(|kind| format!("{} {kind}", row.route)));
        }
        surface
    }
}

fn begin(caller: &Client, verb: &str, path: &str, body: &str) -> ureq::http::Response<ureq::Body> {
    let kind = if body.starts_with('{') { "application/json" } else { "application/x-www-form-urlencoded" };
    caller.with("content-type", kind).begin(verb, path, body)
}

fn message_type(row: &Row) -> Option<&'static str> {
    row.body.split_once("\"type\":\"")?.1.split('"').next()
}

async fn everything_has_a_row_and_admits_only_its_callers() {
    let folder = tempfile::tempdir().unwrap();
    let (world, rows) = (World::new(folder.path(), Cost::bound).await, rows());
    let names = |row: &Row| {
        [
            Some(format!("{} {}", row.verb.replace("SOCKET", "GET"), row.route)),
            message_type(row).map(|kind| format!("{} {kind}", row.route)),
        ]
    };
    let listed: BTreeSet<String> = rows.iter().flat_map(names).flatten().collect();
    let surface = world.surface(&rows);
    let unmatched: Vec<&String> = surface.symmetric_difference(&listed).collect();
    assert!(unmatched.is_empty(), "these are in only one of the table and the server: {unmatched:#?}");

    let faults: Vec<String> = rows.iter().flat_map(|row| world.check(row)).collect();
    assert!(faults.is_empty(), "{faults:#?}");
}
