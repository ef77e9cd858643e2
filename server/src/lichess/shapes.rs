//! Members, challenges and games in Lichess's JSON.

use kempelen_game::club::{Challenge, MemberCard};
use kempelen_game::engines::EngineId;
use kempelen_game::view::{GameInfo, GameView, Identity, PlayerView};
use kempelen_game::{Ending, Line, Millis, Ply, Reason, Side, TimeControl, Timestamp};
use serde_json::{Value, json};
use shakmaty::san::SanPlus;

/// What Lichess shows for the clock of an untimed game.
const NO_CLOCK: i64 = i32::MAX as i64;
/// Elo has no rating deviation, but clients expect one.
const DEVIATION: u8 = 60;

/// Clients cannot read a null where they expect a number or a date, so absent values are left out.
pub fn without_nulls(mut value: Value) -> Value {
    if let Some(fields) = value.as_object_mut() {
        fields.retain(|_, field| !field.is_null());
        fields.values_mut().for_each(|field| *field = without_nulls(field.take()));
    }
    value
}

pub fn user(card: &MemberCard, site: &str) -> Value {
    let perfs = card.standings.iter().filter(|(pool, _)| pool.kind().is_chess()).map(|(pool, standing)| {
        let provisional = standing.shown().provisional.then_some(true);
        (pool.key().to_owned(), json!({"games": standing.games, "rating": standing.rating, "rd": DEVIATION, "prog": 0, "prov": provisional}))
    });
    without_nulls(json!({
        "id": card.name.to_lowercase(),
        "username": card.name,
        "title": card.bot.then_some("BOT"),
        "perfs": serde_json::Map::from_iter(perfs),
        "createdAt": card.created_at,
        "disabled": card.suspended.then_some(true),
        "url": format!("{site}/@/{}", card.name),
    }))
}

pub fn player(player: &PlayerView) -> Value {
    if let Identity::Engine { id: Some(EngineId::Level(level)), .. } = player.identity {
        return json!({"aiLevel": level});
    }
    let name = player.identity.to_string();
    without_nulls(json!({
        "id": name.to_lowercase(),
        "name": name,
        "title": (player.bot || matches!(player.identity, Identity::Engine { .. })).then_some("BOT"),
        "rating": player.rating.map(|shown| shown.rating),
        "provisional": player.rating.map(|shown| shown.provisional),
    }))
}

pub fn speed(time_control: Option<TimeControl>) -> &'static str {
    time_control.map_or("correspondence", |control| control.speed().key())
}

/// What the `perfType` filter knows the game by. Chess960 is one kind at any speed.
pub fn perf(info: &GameInfo) -> &'static str {
    if info.rules.start.chess960 { "chess960" } else { speed(info.rules.time_control) }
}

fn perf_name(time_control: Option<TimeControl>) -> &'static str {
    time_control.map_or("Correspondence", |control| control.speed().name())
}

fn variant(chess960: bool, has_fen: bool) -> Value {
    let (key, name) = match (chess960, has_fen) {
        (true, _) => ("chess960", "Chess960"),
        (false, true) => ("fromPosition", "From Position"),
        (false, false) => ("standard", "Standard"),
    };
    json!({"key": key, "name": name})
}

fn game_variant(info: &GameInfo) -> Value {
    variant(info.rules.start.chess960, info.rules.start.fen.is_some())
}

fn seconds(length: Millis) -> i64 {
    length.0 / 1000
}

/// A held game is still `started`, since any other status makes a bot leave it.
fn status(ending: Option<Ending>) -> Value {
    let (id, name) = match ending.map(|ending| ending.reason) {
        None => (20, "started"),
        Some(Reason::Aborted | Reason::Voided) => (25, "aborted"),
        Some(Reason::Checkmate | Reason::NoMove) => (30, "mate"),
        Some(Reason::Resignation) if ending.is_some_and(|ending| ending.result.winner().is_none()) => (34, "draw"),
        Some(Reason::Resignation) => (31, "resign"),
        Some(Reason::Stalemate) => (32, "stalemate"),
        Some(Reason::Abandoned) => (33, "timeout"),
        Some(
            Reason::Repetition
            | Reason::FiftyMoves
            | Reason::FortyMoves
            | Reason::MoveLimit
            | Reason::InsufficientMaterial
            | Reason::Agreement,
        ) => (34, "draw"),
        Some(Reason::OutOfTime | Reason::OutOfTimeAgainstInsufficientMaterial | Reason::OutOfTimeWithDrawOffered) => {
            (35, "outoftime")
        }
        Some(Reason::NoStart) => (37, "noStart"),
    };
    json!({"id": id, "name": name})
}

fn winner(game: &GameView) -> Option<Side> {
    game.status.ending?.result.winner()
}

pub fn clock(game: &GameView, side: Side) -> Option<Millis> {
    Some(game.status.clock?.remaining[side])
}

pub fn challenge(challenge: &Challenge, status: &str, site: &str) -> Value {
    let Challenge { id, from, to, terms, side, .. } = challenge;
    let slow =
        terms.days.map_or(json!({"type": "unlimited"}), |days| json!({"type": "correspondence", "daysPerTurn": days}));
    let time_control = terms.time_control.map_or(slow, |control| {
        json!({"type": "clock", "limit": seconds(control.base()), "increment": seconds(control.increment()), "show": control.label()})
    });
    without_nulls(json!({
        "id": id,
        "url": format!("{site}/challenge/{id}"),
        "status": status,
        "challenger": player(from),
        "destUser": to.as_ref().map(player),
        "variant": variant(terms.chess960, terms.fen.is_some()),
        "rated": terms.rated,
        "speed": speed(terms.time_control),
        "timeControl": time_control,
        "color": terms.side.map_or("random", Side::key),
        "finalColor": side,
        "perf": {"name": perf_name(terms.time_control), "icon": ""},
        "initialFen": terms.fen,
    }))
}

/// A game as one of its players is told of it in events.
pub fn game_info(game: &GameView, side: Side) -> Value {
    let (info, line) = (&game.info, game.line().unwrap_or_default());
    let mut opponent = player(&info.players[!side]);
    opponent["username"] = info.players[!side].identity.to_string().into();
    opponent["ai"] = opponent["aiLevel"].clone();
    without_nulls(json!({
        "id": info.id,
        "gameId": info.id,
        "fullId": info.id,
        "color": side,
        "fen": line.fen_at(line.ply()),
        "lastMove": game.moves.last().map(|played| played.uci.to_string()).unwrap_or_default(),
        "isMyTurn": game.status.ending.is_none() && line.turn() == side,
        "hasMoved": (0..game.moves.len().min(2)).any(|ply| line.mover_at(Ply(ply)) == side),
        "secondsLeft": clock(game, side).map(seconds),
        "rated": info.rules.rated,
        "speed": speed(info.rules.time_control),
        "perf": speed(info.rules.time_control),
        "source": match &info.rules.tournament {
            Some(tournament) => tournament.round.map_or("arena", |_| "swiss"),
            None if info.rules.is_between_people() => "friend",
            None => "ai",
        },
        "tournamentId": info.rules.tournament.as_ref().map(|tournament| tournament.id.to_string()),
        "variant": game_variant(info),
        "status": status(game.status.ending),
        "opponent": opponent,
        "compat": {"bot": true, "board": true},
        "winner": winner(game),
        "ratingDiff": game.status.rating_changes[side],
    }))
}

pub fn game_full(game: &GameView) -> Value {
    let (info, rules) = (&game.info, &game.info.rules);
    without_nulls(json!({
        "type": "gameFull",
        "tournamentId": rules.tournament.as_ref().map(|tournament| tournament.id.to_string()),
        "id": info.id,
        "variant": game_variant(info),
        "daysPerTurn": rules.days,
        "clock": rules.time_control.map(|control| json!({"initial": control.base(), "increment": control.increment()})),
        "speed": speed(rules.time_control),
        "perf": {"name": perf_name(rules.time_control)},
        "rated": rules.rated,
        "createdAt": info.created_at,
        "white": player(&info.players.white),
        "black": player(&info.players.black),
        "initialFen": rules.start.fen.as_ref().map_or("startpos".to_owned(), ToString::to_string),
        "state": game_state(game),
    }))
}

pub fn game_state(game: &GameView) -> Value {
    let (offers, increment) =
        (game.status.offers, game.info.rules.time_control.map_or(Millis::ZERO, TimeControl::increment));
    let is = |offer: Option<Side>, side| (offer == Some(side)).then_some(true);
    without_nulls(json!({
        "type": "gameState",
        "moves": game.moves.iter().map(|played| played.uci.to_string()).collect::<Vec<_>>().join(" "),
        "wtime": clock(game, Side::White).map_or(NO_CLOCK, |left| left.0),
        "btime": clock(game, Side::Black).map_or(NO_CLOCK, |left| left.0),
        "winc": increment,
        "binc": increment,
        "status": status(game.status.ending)["name"],
        "winner": winner(game),
        "wdraw": is(offers.draw, Side::White),
        "bdraw": is(offers.draw, Side::Black),
        "wtakeback": is(offers.takeback, Side::White),
        "btakeback": is(offers.takeback, Side::Black),
    }))
}

pub fn seat(game: &GameView, side: Side) -> Value {
    let mut user = player(&game.info.players[side]);
    let Some(fields) = user.as_object_mut().filter(|fields| fields.contains_key("name")) else { return user };
    let (rating, provisional) = (fields.remove("rating"), fields.remove("provisional"));
    without_nulls(
        json!({"user": user, "rating": rating, "provisional": provisional, "ratingDiff": game.status.rating_changes[side]}),
    )
}

pub fn exported(game: &GameView, changed_at: Timestamp) -> Value {
    let (info, rules, line) = (&game.info, &game.info.rules, game.line().unwrap_or_default());
    let san = |(ply, &played)| SanPlus::from_move(line.position_at(Ply(ply)).clone(), played).to_string();
    let clocks: Option<Vec<i64>> = game.moves.iter().map(|played| Some(played.clock?.0 / 10)).collect();
    without_nulls(json!({
        "id": info.id,
        "rated": rules.rated,
        "variant": game_variant(info)["key"],
        "speed": speed(rules.time_control),
        "perf": perf(info),
        "createdAt": info.created_at,
        "lastMoveAt": changed_at,
        "status": status(game.status.ending)["name"],
        "players": {"white": seat(game, Side::White), "black": seat(game, Side::Black)},
        "winner": winner(game),
        "initialFen": rules.start.fen,
        "moves": line.moves().iter().enumerate().map(san).collect::<Vec<_>>().join(" "),
        "clock": rules.time_control.map(|control| {
            json!({"initial": seconds(control.base()), "increment": seconds(control.increment()), "totalTime": seconds(control.estimate())})
        }),
        "daysPerTurn": rules.days,
        "clocks": clocks.filter(|_| rules.time_control.is_some()),
    }))
}

/// The first and last line of a spectator's stream.
pub fn description(game: &GameView) -> Value {
    let (info, line) = (&game.info, game.line().unwrap_or_default());
    without_nulls(json!({
        "id": info.id,
        "variant": game_variant(info),
        "speed": speed(info.rules.time_control),
        "perf": speed(info.rules.time_control),
        "rated": info.rules.rated,
        "initialFen": line.fen_at(Ply(0)),
        "fen": line.fen_at(line.ply()),
        "player": line.turn(),
        "turns": line.ply(),
        "status": status(game.status.ending),
        "winner": winner(game),
        "createdAt": info.created_at,
        "lastMove": game.moves.last().map(|played| played.uci),
        "players": {"white": seat(game, Side::White), "black": seat(game, Side::Black)},
    }))
}

/// The position at `ply`, with each clock in seconds as it stood then.
pub fn position(game: &GameView, line: &Line, ply: Ply) -> Value {
    let clock = |side| {
        let last_own = (0..ply.0).rfind(|&index| line.mover_at(Ply(index)) == side);
        last_own
            .map_or(game.info.rules.starting_clocks().map(|clocks| clocks[side]), |index| game.moves[index].clock)
            .map(seconds)
    };
    let last_move = line.move_into(ply).map(|played| line.uci(played));
    without_nulls(json!({"fen": line.fen_at(ply), "lm": last_move, "wc": clock(Side::White), "bc": clock(Side::Black)}))
}

/// To this API a game of checkers does not exist.
pub fn require_chess(game: &GameView) -> Result<(), kempelen_club::Error> {
    game.info.rules.kind().is_chess().then_some(()).ok_or(kempelen_club::Error::NotFound(kempelen_club::Missing::Game))
}
