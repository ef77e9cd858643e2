//! Watching games. Nothing is delayed: the robot board stands in a room where anyone can see it.

use std::time::Duration;

use kempelen_club::games::Subscription;
use kempelen_club::{Club, Error, Missing};
use kempelen_game::view::{GameInfo, GameView};
use kempelen_game::{BoardId, GameId, GameKind, PlayedMove, Ply, Side, Speed};
use serde_json::{Value, json};

use super::call::{Call, Reply, reply};
use super::shapes;
use super::stream::{self, Format, Sink};

/// How often a feed looks for a new game to show.
const SWITCH_INTERVAL: Duration = Duration::from_secs(1);
/// The featured game is chosen among this many of the newest.
const CANDIDATES: i64 = 30;

fn robot_game(club: &Club) -> Option<GameId> {
    club.boards().list().into_iter().find(|board| board.is_playing)?.game
}

/// A robot's game first, then timed games, then the stronger players.
async fn candidates(club: &Club) -> Result<Vec<GameInfo>, Error> {
    let hidden = club.accounts().hidden_from(None).await?;
    let mut games: Vec<GameInfo> = club
        .games()
        .in_progress(GameKind::Chess, CANDIDATES, &hidden)
        .await?
        .into_iter()
        .map(|game| game.info)
        .collect();
    if let Some(id) = robot_game(club) {
        games.push(club.games().view(id, None).await?.0.info);
    }
    let weaker =
        |game: &GameInfo| Side::BOTH.map(|side| game.players[side].rating.map(|shown| shown.rating)).into_iter().min();
    games.sort_by_key(|game| std::cmp::Reverse((game.rules.on_board, game.rules.time_control.is_some(), weaker(game))));
    Ok(games)
}

pub async fn channels(call: Call) -> Reply {
    let games = candidates(&call.club).await?;
    let by_speed = Speed::ALL
        .map(|speed| (speed.key(), games.iter().find(|game| shapes::speed(game.rules.time_control) == speed.key())));
    let channel = |(name, game): (&str, Option<&GameInfo>)| {
        let (game, side) = game.map(|game| (game, person_side(game)))?;
        let user = shapes::player(&game.players[side]);
        Some((
            name.to_owned(),
            shapes::without_nulls(json!({"rating": user["rating"], "user": user, "gameId": game.id, "color": side})),
        ))
    };
    reply(serde_json::Map::from_iter([("best", games.first())].into_iter().chain(by_speed).filter_map(channel)))
}

fn person_side(game: &GameInfo) -> Side {
    game.rules.engines.find(|&engine| !engine).unwrap_or(Side::White)
}

pub async fn feed(call: Call) -> Reply {
    stream::respond(call, Format::JsonLines, async |call, sink| {
        loop {
            if let Some(info) = candidates(&call.club).await?.first() {
                let mut subscription = call.club.games().subscribe(info.id, None).await?;
                let game = subscription.view();
                sink.line(json!({"t": "featured", "d": featured(&game)})).await;
                let outranked = async {
                    while robot_game(&call.club).is_none_or(|robot| robot == info.id) || info.rules.on_board {
                        tokio::time::sleep(SWITCH_INTERVAL).await;
                    }
                };
                tokio::select! {
                    _ = follow(&mut subscription, game.moves, &sink, |position| json!({"t": "fen", "d": position})) => {}
                    () = outranked => continue,
                }
            }
            tokio::time::sleep(SWITCH_INTERVAL).await;
        }
    })
}

fn featured(game: &GameView) -> Value {
    let players = Side::BOTH.map(|side| {
        let mut seat = shapes::seat(game, side);
        seat["color"] = side.key().into();
        seat["seconds"] = shapes::clock(game, side).map_or(0, |left| left.0 / 1000).into();
        seat
    });
    json!({"id": game.info.id, "orientation": person_side(&game.info), "players": players, "fen": shapes::description(game)["fen"]})
}

pub async fn game(call: Call) -> Reply {
    let mut subscription = call.club.games().subscribe(call.id()?, None).await?;
    shapes::require_chess(&subscription.view())?;
    stream::respond(call, Format::JsonLines, async move |_, sink| {
        let first = subscription.view();
        sink.line(shapes::description(&first)).await;
        sink.line(shapes::position(&first, &first.line().unwrap_or_default(), Ply(0))).await;
        if let Some(last) = follow(&mut subscription, Vec::new(), &sink, |position| position).await {
            sink.line(shapes::description(&last)).await;
        }
        Ok(())
    })
}

/// Writes each position after the moves already `told`, and returns the game when it has ended.
async fn follow(
    subscription: &mut Subscription,
    mut told: Vec<PlayedMove>,
    sink: &Sink,
    wrap: fn(Value) -> Value,
) -> Option<GameView> {
    loop {
        subscription.next().await?;
        let game = subscription.view();
        if game.moves != told {
            let line = game.line().unwrap_or_default();
            let agreed = told.iter().zip(&game.moves).take_while(|(old, new)| old == new).count();
            // After a takeback there is no new move, but there is a position to go back to.
            for ply in (agreed + 1).min(game.moves.len())..=game.moves.len() {
                sink.line(wrap(shapes::position(&game, &line, Ply(ply)))).await;
            }
            told.clone_from(&game.moves);
        }
        if game.status.ending.is_some() {
            return Some(game);
        }
    }
}

pub async fn round(call: Call) -> Reply {
    let board = board_of(&call)?;
    stream::respond(call, Format::Pgn, async move |call, sink| write_round(&call, board, &sink).await.map(drop))
}

pub async fn round_stream(call: Call) -> Reply {
    let board = board_of(&call)?;
    stream::respond(call, Format::PgnFeed, async move |call, sink| {
        let (mut told, mut followed) = (write_round(&call, board, &sink).await?, None);
        loop {
            let Some(id) = call.club.boards().view(board)?.0.game.filter(|&id| followed != Some(id)) else {
                tokio::time::sleep(SWITCH_INTERVAL).await;
                continue;
            };
            followed = Some(id);
            let mut subscription = call.club.games().subscribe(id, None).await?;
            while subscription.next().await.is_some() {
                let is_last = subscription.view().status.ending.is_some() || !subscription.view().info.rules.on_board;
                let pgn = call.club.games().stored_for(id, None).await?.pgn(&call.site, true)?;
                if pgn != told {
                    sink.game(&pgn).await;
                    told = pgn;
                }
                if is_last {
                    break;
                }
            }
        }
    })
}

fn board_of(call: &Call) -> Result<BoardId, Error> {
    let id = call
        .text("file")
        .and_then(|file| file.strip_suffix(".pgn")?.parse().ok())
        .ok_or(Error::NotFound(Missing::Board))?;
    Ok(call.club.boards().view(BoardId(id))?.0.id)
}

/// Returns the last game written.
async fn write_round(call: &Call, board: BoardId, sink: &Sink) -> Result<String, Error> {
    let mut pgn = String::new();
    for game in call.club.games().on_board(board).await? {
        pgn = game.pgn(&call.site, true)?;
        sink.game(&pgn).await;
    }
    Ok(pgn)
}
