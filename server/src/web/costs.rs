//! What each route may cost: its size, its rate and how many run at once. `docs/limits.md` has the same table.

use axum::http::Method;
use kempelen_club::Resource;
use kempelen_club::limits::Rate;
use kempelen_club::pools::Class;
use kempelen_game::bridge;

use self::Cost::*;
use super::assets;

/// The visitors at one address may be a whole hall, so they get this many times a member's rates.
pub const HALL: u32 = 10;
/// Several times the largest form.
pub const FORM_KIB: usize = 16;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Cost {
    Asset,
    /// A page, or a small answer to a program.
    Read,
    Search,
    /// Showing or parsing one game, which may be as large as the archive allows.
    Game,
    Download,
    /// Something done in a game, which never waits behind other requests.
    Move,
    Action,
    Login,
    Import,
    Upload,
    Feed,
    Socket,
    Video,
    Bridge,
}

pub struct Bound {
    pub body: BodyLimit,
    /// For one member.
    pub rate: Rate,
    pub places: Places,
    pub handling: Handling,
}

#[derive(Clone, Copy)]
pub enum BodyLimit {
    /// In KiB. The body is read before the request takes its place, so a slow sender holds none.
    Read(usize),
    /// The route reads the body itself, under this limit or a closer one.
    Streamed(usize),
}

pub enum Places {
    /// Requests wait for a fair turn.
    Queue(Class),
    /// Requests are refused when there is no room. A member, and the visitors at one address, each have a share.
    Quota { what: Resource, total: usize, member: usize, visitors: usize },
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Handling {
    /// It computes little, and runs on the async threads.
    Inline,
    /// The same, and it keeps its place for as long as its response or socket is open.
    Open,
    /// The whole response is made and compressed on a pool's threads.
    Rendered,
    /// The response is made there a part at a time, and keeps its place until the last.
    Streamed,
}

impl Cost {
    pub const ALL: [Cost; 14] =
        [Asset, Read, Search, Game, Download, Move, Action, Login, Import, Upload, Feed, Socket, Video, Bridge];

    pub fn bound(self) -> Bound {
        use self::Handling::*;
        let queue =
            |work, at_once, waiting, waiting_each| Places::Queue(Class { work, at_once, waiting, waiting_each });
        let quota = |what, total, member, visitors| Places::Quota { what, total, member, visitors };
        let (form, pgn, per_second) = (BodyLimit::Read(FORM_KIB), BodyLimit::Read(1024), Rate::a_second);
        let (body, rate, places, handling) = match self {
            Asset => (form, per_second(50, 300), quota(Resource::Requests, 1_000, 200, 200), Inline),
            Read => (form, per_second(20, 200), queue(Resource::Requests, 64, 2_000, 500), Rendered),
            Search => (form, per_second(10, 100), queue(Resource::Searches, 32, 500, 100), Rendered),
            Game => (pgn, per_second(5, 60), queue(Resource::GameRequests, 4, 250, 50), Rendered),
            Download => (form, per_second(1, 30), quota(Resource::Downloads, 24, 3, 6), Streamed),
            Move => (form, per_second(100, 400), quota(Resource::Moves, 10_000, 50, 50), Inline),
            Action => (form, per_second(50, 200), queue(Resource::Requests, 128, 2_000, 200), Inline),
            Login => (form, per_second(5, 100), quota(Resource::Logins, 1_000, 20, 200), Inline),
            Import => (pgn, per_second(2, 60), queue(Resource::Imports, 4, 100, 10), Inline),
            Upload => (BodyLimit::Streamed(4 << 20), per_second(1, 30), quota(Resource::Uploads, 100, 4, 4), Inline),
            Feed => (form, per_second(2, 60), quota(Resource::Streams, 2_000, 40, 200), Open),
            Socket => (form, per_second(10, 200), quota(Resource::Sockets, 1_000_000, 200, 2_000), Open),
            Video => (BodyLimit::Streamed(32), per_second(5, 50), quota(Resource::VideoRequests, 500, 20, 100), Inline),
            Bridge => {
                (BodyLimit::Streamed(1024), per_second(10, 50), quota(Resource::BridgeConnections, 200, 50, 50), Open)
            }
        };
        Bound { body, rate, places, handling }
    }

    /// `route` is a pattern, as the router has it. Every route is listed, which the permissions test checks.
    pub fn of(method: &Method, route: &str) -> Option<Cost> {
        let is_post = method == Method::POST;
        if let Some(rest) = route.strip_prefix("/api/board/game/").or_else(|| route.strip_prefix("/api/bot/game/")) {
            return match rest {
                "stream/{id}" => Some(Feed),
                "{id}/chat" => Some(if is_post { Action } else { Read }),
                _ => is_post.then_some(Move),
            };
        }
        if let Some(rest) = route.strip_prefix("/api/tournament/{id}").or_else(|| route.strip_prefix("/api/swiss/{id}"))
        {
            return match rest {
                "" | "/teams" => Some(Search),
                "/results" | "/games" => Some(Download),
                _ => is_post.then_some(Action),
            };
        }
        if route.strip_prefix('/').is_some_and(|route| route.starts_with(assets::FOLDER)) {
            return Some(Asset);
        }
        Some(match route {
            "/healthz" | "/service-worker.js" | "/offline" => Asset,
            "/manifest.webmanifest"
            | "/icons/{file}"
            | "/calendar.ics"
            | "/club"
            | "/club/{page}"
            | "/data/clubhouse" => Read,
            "/forgot" | "/inbox" | "/data/inbox" | "/family" | "/data/family" | "/report" => Read,
            "/{id}/plan" | "/data/plan" | "/admin/welcome" | "/admin/club" | "/admin/roster" | "/data/set-up" => Read,
            "/{id}/position.png" | "/board/{board}/position.png" | "/tournaments/{id}/position.png" => Read,
            "/{id}/moves.gif" => Game,
            "/admin/members.csv" => Download,
            "/form/inbox" | "/form/family" | "/form/report" | "/form/plan" | "/form/holiday" => Action,
            "/form/clubhouse" | "/form/logo" | "/form/roster" | "/form/invite-again" => Import,
            "/form/forgot-password" => Login,

            "/" | "/{id}" | "/@/{name}" | "/players" | "/live" | "/challenge/{id}" | "/settings" => Read,
            "/{id}/white" | "/{id}/black" => Read,
            "/play" | "/login" | "/signup" | "/setup" | "/reset" | "/data/entrance" | "/data/engines" => Read,
            "/data/impression" | "/admin/opponents" | "/data/opponents" => Read,
            "/board/{board}" | "/board/{board}/tablet" | "/board/{board}/operate" => Read,
            "/admin" | "/admin/{section}" | "/admin/fair-play" | "/admin/fair-play/{id}" => Read,
            "/archive/collections" | "/form/archive-collections" | "/form/archive-imports" | "/form/look-up" => Read,
            "/data/lobby" | "/data/game" | "/data/game-page" | "/data/board" | "/data/challenge" => Read,
            "/data/players" | "/data/profile" | "/data/account" | "/data/admin" => Read,
            "/data/fair-play-queue" | "/data/fair-play-case" => Read,
            "/api/openapi.json" | "/api/{*unknown}" | "/api/account" | "/api/account/playing" | "/api/challenge" => {
                Read
            }
            "/api/user/{name}" | "/api/user/{name}/rating-history" | "/api/tv/channels" | "/api/cloud-eval" => Read,
            "/game/export/{id}" | "/api/archive/collections" => Read,
            "/api/archive/imports" if !is_post => Read,

            "/archive" | "/form/archive-search" | "/form/archive-explore" | "/form/archive-players" => Search,
            "/archive/player" | "/form/archive-player" | "/api/archive/player" => Search,
            "/archive/duplicates" | "/form/archive-duplicates" | "/data/likely-moves" => Search,
            "/api/archive/search" | "/api/archive/explorer" | "/api/archive/players" => Search,
            "/api/users" | "/api/users/status" | "/api/token/test" | "/analysis/store" | "/data/store" => Search,

            "/archive/games/{id}" | "/form/archive-game" | "/api/archive/games/{id}" | "/api/analysis/pgn" => Game,
            "/analysis" | "/review/{subject}" | "/review/{subject}/pgn" | "/data/analysis" | "/data/review" => Game,

            "/account/export" | "/api/archive/export" | "/api/games/user/{name}" | "/api/games/export/_ids" => Download,
            "/admin/opponents.csv" | "/api/bot/online" | "/api/broadcast/round/{file}" => Download,

            "/form/new-game"
            | "/form/challenge"
            | "/form/board"
            | "/form/account"
            | "/form/delete-account"
            | "/form/admin" => Action,
            "/form/log-out" | "/form/fair-play-ask" | "/form/fair-play-settle" | "/form/archive-cancel-import" => {
                Action
            }
            "/learn" | "/data/learn" | "/insights" | "/data/insights" | "/data/daily-puzzle" => Read,
            "/puzzles" | "/data/puzzle" | "/form/puzzle-attempt" => Search,
            "/studies/{id}" | "/studies/{id}/embed" | "/data/study" | "/data/chapter" | "/form/chapter" => Game,
            "/review/{subject}/retry" | "/form/retry" | "/worksheet" | "/data/worksheet" => Game,
            "/form/study" | "/form/lead" | "/form/finish-chapter" | "/form/play-out" | "/form/lessons" => Action,
            "/form/create-study" | "/form/import-chapters" | "/form/find-puzzles" => Import,
            "/studies/{id}/pgn" => Download,
            "/socket/study/{id}" => Socket,
            "/checkers" | "/data/checkers" => Read,
            "/checkers/archive" | "/data/checkers-search" | "/api/checkers/search" | "/data/checkers-evaluation" => {
                Search
            }
            "/checkers/analysis" | "/data/checkers-game" | "/data/checkers-review" => Game,
            "/api/checkers/export" => Download,

            "/tournaments" | "/tournaments/new" | "/tournaments/{id}" | "/tournaments/{id}/edit" => Read,
            "/tournaments/{id}/projector" | "/tournaments/{id}/qr.svg" | "/data/tournaments" | "/data/tournament" => {
                Read
            }
            "/data/tournament-settings" | "/data/entrant-names" | "/data/robot-boards" => Read,
            "/form/tournament" => Game,
            "/form/import-tournament" => Import,
            "/form/create-tournament" | "/form/tournament-say" | "/form/tournament-remove-line" => Action,
            "/api/tournament" => {
                if is_post {
                    Action
                } else {
                    Read
                }
            }
            "/api/swiss/new/{team}" | "/api/tournament/team-battle/{id}" => Action,
            "/tournaments/{id}/report.trf" | "/tournaments/{id}/standings.csv" | "/swiss/{file}" => Download,
            "/api/team/{team}/arena" | "/api/team/{team}/swiss" | "/api/user/{name}/tournament/created" => Download,
            "/form/checkers-delete-game" => Action,
            "/form/impression" | "/form/remove-opponent" => Action,
            "/form/contribute" | "/form/lease-job" | "/form/answer-job" => Action,
            "/api/analysis/lease" | "/api/analysis/answer" | "/api/bot/account/upgrade" => Action,
            "/api/challenge/ai" | "/api/challenge/{name}" | "/api/challenge/{id}/accept" => Action,
            "/api/challenge/open" | "/api/challenge/{id}/decline" | "/api/challenge/{id}/cancel" => Action,

            "/form/log-in" | "/form/sign-up" | "/form/create-admin" | "/form/reset-password" => Login,

            "/api/import" | "/form/review" | "/form/archive-correct-game" | "/form/archive-delete-game" => Import,
            "/form/archive-merge-games" | "/form/archive-keep-apart" | "/form/archive-refill" => Action,
            "/form/archive-merge-spellings" | "/form/archive-separate-spelling" => Action,
            "/form/archive-rename-collection"
            | "/form/archive-share-collection"
            | "/form/archive-delete-collection" => Import,
            "/api/archive/imports" => Upload,

            "/api/stream/event" | "/api/board/seek" | "/api/stream/game/{id}" | "/api/tv/feed" => Feed,
            "/api/stream/broadcast/round/{file}" => Feed,
            "/socket/game/{id}" | "/socket/member" | "/socket/board/{id}" => Socket,

            "/video/{board}/whep" | "/video/{board}/still" | "/video/connection/{name}" => Video,
            bridge::PATH | bridge::WHIP_PATH | bridge::STILL_PATH => Bridge,
            _ => return None,
        })
    }
}

impl BodyLimit {
    pub fn kib(self) -> usize {
        let (BodyLimit::Read(kib) | BodyLimit::Streamed(kib)) = self;
        kib
    }
}
