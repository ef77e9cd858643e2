//! Tries everything in `table.txt` as an outsider: against a junior's data, and on a site for members only.

use std::collections::BTreeSet;
use std::io::Read;

use kempelen_archive::view::Search;
use kempelen_club::Principal;
use kempelen_club::archive::Destination;
use kempelen_club::limits::Rate;
use kempelen_game::club::{AdminAction, ClubSetting, Detail};
use kempelen_game::tournaments::Settings;
use kempelen_game::{Millis, Timestamp};
use kempelen_testing::{ALL_SCOPES, Client, Socket, on_both_databases, until};
use serde_json::json;

use super::{Row, World, begin, rows};
use crate::web::costs::{Bound, Cost};

on_both_databases!(async fn
    no_route_shows_a_junior_to_an_outsider,
    a_site_for_members_shows_a_visitor_only_the_ways_in,
);

const JUNIOR: &str = "Wunderkind";
/// Nobody has this name.
const NOBODY: &str = "Niemandkind";
/// Of the junior's real name, address and group.
const SECRETS: [&str; 3] = ["quillon", "zsofia", "tadpoles"];
/// Rows for what the table's own do not ask. `$NAME` is the junior's.
const SEARCHES: [(&str, &str, &str); 14] = [
    ("GET", "/players?search=wun", ""),
    ("GET", "/data/players?search=wun", ""),
    ("GET", "/data/players?search=qui", ""),
    ("GET", "/@/Other", ""),
    ("GET", "/data/profile?name=Other&page=1", ""),
    ("GET", "/api/games/user/other?ongoing=true", ""),
    ("GET", "/api/users/status?ids=$NAME", ""),
    ("POST", "/api/users", "$NAME"),
    ("POST", "/api/games/export/_ids", "$GAME"),
    ("GET", "/api/archive/players?name=qui", ""),
    ("POST", "/form/archive-players", "typed=qui"),
    ("POST", "/form/archive-players", "typed=wun"),
    ("GET", "/api/archive/search?player=$NAME", ""),
    ("GET", "/api/archive/player?player=Other", ""),
];

fn with_no_rate(cost: Cost) -> Bound {
    Bound { rate: Rate::one_in(1, 100_000), ..cost.bound() }
}

/// A junior who is everywhere on the site.
struct Junior {
    /// One that is over, and one under way.
    games: [String; 2],
    challenge: String,
    tournament: String,
    archived_games: Vec<String>,
    _presence: Socket,
}

impl World {
    async fn command(&self, action: AdminAction) {
        self.club.admin().act(&Principal::CommandLine, action).await.unwrap();
    }

    async fn add_junior(&self) -> Junior {
        let (junior, other) = (self.caller('v').sign_up(JUNIOR).with_token(ALL_SCOPES), self.caller('o'));
        let details = vec![
            Detail::RealName("Zsofia Quillon".to_owned()),
            Detail::Email("quillon@example.org".to_owned()),
            Detail::Groups(vec!["Tadpoles".to_owned()]),
            Detail::Junior(true),
        ];
        for (name, details) in [(JUNIOR, details), ("Other", vec![Detail::Approved(true)])] {
            let member = self.club.accounts().user_named(name).await.unwrap();
            self.command(AdminAction::SetDetails { member, details }).await;
        }
        let done = |client: &Client, path: &str, form: &str| {
            let reply = client.post(path, form);
            assert_eq!(reply.status, 200, "{path}: {}", reply.body);
            reply.json()
        };
        let challenge = || {
            let terms = "color=white&rated=true&clock.limit=3600&clock.increment=0";
            done(&junior, "/api/challenge/other", terms)["id"].as_str().unwrap().to_owned()
        };
        let games = [true, false].map(|is_over| {
            let game = challenge();
            done(other, &format!("/api/challenge/{game}/accept"), "");
            done(&junior, &format!("/api/board/game/{game}/move/e2e4"), "");
            done(other, &format!("/api/board/game/{game}/move/e7e5"), "");
            done(&junior, &format!("/api/board/game/{game}/chat"), "room=spectator&text=Good+luck");
            if is_over {
                done(other, &format!("/api/board/game/{game}/resign"), "");
            }
            game
        });

        let starts_at = Timestamp(jiff::Timestamp::now().as_millisecond()) + Millis::days(1);
        let settings = Settings { name: "Cup".to_owned(), starts_at, ..Settings::default() };
        let tournament = self.caller('a').post_json("/form/create-tournament", &json!({"settings": settings})).json();
        for entrant in [&junior, other] {
            let join = json!({"id": tournament, "command": {"type": "join"}, "accepts_warnings": true});
            assert_eq!(entrant.post_json("/form/tournament", &join).body, "[]");
        }

        let destination = Destination { collection: Some("Club".to_owned()), private: false };
        let pgn = "[White \"Quillon, Zsofia\"]\n[Black \"Other\"]\n\n1. c4 c5 1-0";
        kempelen_testing::import(&self.club, &Principal::CommandLine, &destination, pgn).await.unwrap();
        let search = Search { player: "Other".to_owned(), ..Search::default() };
        let archived = async || self.club.archive().search(&Principal::CommandLine, &search).await.unwrap().games;
        until(async || archived().await.len() == 2).await;
        Junior {
            games,
            challenge: challenge(),
            tournament: tournament.to_string(),
            archived_games: archived().await.iter().map(|game| game.id.to_string()).collect(),
            _presence: junior.socket("/socket/member").unwrap(),
        }
    }

    /// The table's requests, turned to the junior's data.
    fn requests_about(&self, junior: &Junior, rows: &[Row]) -> BTreeSet<(&'static str, String, String)> {
        let listed = rows.iter().filter(|row| !["/form/log-out", "/api/bot/account/upgrade"].contains(&row.route));
        let mut requests = BTreeSet::new();
        for (verb, path, body) in listed.map(|row| (row.verb, row.path, row.body)).chain(SEARCHES) {
            for (game, archived) in junior.games.iter().zip(&junior.archived_games) {
                let subject = if path.contains("archive") { archived } else { &junior.tournament };
                let turn = |text: &str| {
                    let text =
                        text.replace("$GAME", game).replace("Member", "$NAME").replace("user/member", "user/$NAME");
                    let text = ["/", "id=", "\"id\":"]
                        .iter()
                        .fold(text, |text, before| text.replace(&format!("{before}0"), &format!("{before}{subject}")));
                    self.fill(&text, &junior.challenge)
                };
                requests.insert((verb, turn(path), if verb == "SOCKET" { String::new() } else { turn(body) }));
            }
        }
        requests
    }
}

/// The status and what comes back, in lower case. Of an endless stream that is only the beginning.
fn answer(caller: &Client, verb: &str, path: &str, body: &str) -> (u16, String) {
    if verb == "SOCKET" {
        let greeting = |mut socket: Socket| (101, socket.receive().unwrap_or_default().to_string().to_lowercase());
        return caller.socket(path).map_or_else(|status| (status, String::new()), greeting);
    }
    let (head, body) = begin(caller, verb, path, body).into_parts();
    let (mut reader, mut bytes) = (body.into_reader(), Vec::new());
    if path.contains("/stream/") || path.ends_with("/feed") {
        bytes.resize(1 << 16, 0);
        let length = reader.read(&mut bytes).unwrap();
        bytes.truncate(length);
    } else {
        reader.read_to_end(&mut bytes).unwrap();
    }
    (head.status.as_u16(), String::from_utf8_lossy(&bytes).to_lowercase())
}

/// Whether the answer has a secret, or has the junior's name where it would not have any name that was asked for.
fn tells_of_the_junior(caller: &Client, verb: &str, path: &str, body: &str) -> bool {
    let ask = |name: &str| {
        let (status, text) = answer(caller, verb, &path.replace("$NAME", name), &body.replace("$NAME", name));
        (status, text.matches(&name.to_lowercase()).count(), SECRETS.iter().any(|secret| text.contains(secret)))
    };
    let told = ask(JUNIOR);
    if path.contains("$NAME") || body.contains("$NAME") { told != ask(NOBODY) } else { told.1 > 0 || told.2 }
}

async fn no_route_shows_a_junior_to_an_outsider() {
    let folder = tempfile::tempdir().unwrap();
    let world = World::new(folder.path(), with_no_rate).await;
    let requests = world.requests_about(&world.add_junior().await, &rows());
    let telling = |letter: char, only_reads: bool| {
        let tried = requests.iter().filter(|(verb, ..)| !only_reads || *verb == "GET");
        tried
            .filter(|(verb, path, body)| tells_of_the_junior(world.caller(letter), verb, path, body))
            .collect::<Vec<_>>()
    };
    let to_an_admin = telling('a', true);
    assert!(to_an_admin.len() > 30, "the requests miss the junior: {to_an_admin:#?}");
    // Anyone can make an account such as this member's.
    for outsider in ['v', 'm'] {
        let leaks = telling(outsider, false);
        assert!(leaks.is_empty(), "{outsider}: {leaks:#?}");
    }
}

async fn a_site_for_members_shows_a_visitor_only_the_ways_in() {
    let folder = tempfile::tempdir().unwrap();
    let world = World::new(folder.path(), with_no_rate).await;
    world.command(AdminAction::SetUpClub { settings: vec![ClubSetting::MembersOnly(true)] }).await;
    let rows = rows();
    let answered = rows.iter().filter(|row| ![401, 403].contains(&world.call(row, world.caller('v'), "abcdefgh")));
    let open: BTreeSet<&str> = answered.map(|row| row.route).collect();
    let ways_in = "/login /signup /setup /reset /forgot /data/entrance /form/sign-up /form/log-in /form/log-out \
                   /form/create-admin /form/forgot-password /api/token/test";
    let furniture = "/healthz /assets/{*name} /icons/{file} /manifest.webmanifest /service-worker.js /offline \
                     /video/whip /video/connection/{name}";
    assert_eq!(open, ways_in.split(' ').chain(furniture.split(' ')).collect());
    assert_eq!(
        world.caller('v').with("accept", "text/html").get("/players").header("location"),
        "/login?next=%2Fplayers"
    );
    assert_eq!(world.caller('m').get("/players").status, 200);
}
