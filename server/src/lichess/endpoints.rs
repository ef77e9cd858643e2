//! Every route of the API. The router, the check of scopes and the OpenAPI description all come from this table.

use kempelen_game::club::Scope::{BoardPlay, BotPlay, ChallengeRead, ChallengeWrite, TournamentWrite};

use super::call::Access::{Anyone, Token};
use super::call::Answer::{Json, JsonLines, Pgn, PgnOrJson, Text};
use super::call::Verb::{Get, Post};
use super::call::{Access, Endpoint};
use super::{challenges, cloud, export, play, tournaments, users, watch};

macro_rules! endpoints {
    ($($verb:ident $path:literal, $access:expr, $parameters:expr, $answer:ident, $handler:path, $summary:literal;)*) => {
        &[$(Endpoint {
            verb: $verb,
            path: $path,
            access: $access,
            parameters: $parameters,
            answer: $answer,
            summary: $summary,
            handler: |call| Box::pin($handler(call)),
        }),*]
    };
}

const READING: Access = Token(&[ChallengeRead, BoardPlay, BotPlay]);
const CHALLENGING: Access = Token(&[ChallengeWrite, BoardPlay, BotPlay]);
const BOARD: Access = Token(&[BoardPlay]);
const BOT: Access = Token(&[BotPlay]);
const ORGANISING: Access = Token(&[TournamentWrite]);
const ENTERING: Access = Token(&[TournamentWrite, BoardPlay, BotPlay]);
const SWISS: &str = "name description clock.limit clock.increment nbRounds startsAt roundInterval variant rated";
const TERMS: &str = "rated clock.limit clock.increment days color variant fen";
const FORMAT: &str = "moves tags clocks pgnInJson";
const FILTER: &str =
    "since until max vs rated analysed perfType color ongoing finished sort moves tags clocks pgnInJson";

pub static ENDPOINTS: &[Endpoint] = endpoints! {
    Post "/api/token/test", Anyone, "text/plain", Json, users::test_tokens, "Check comma-separated tokens";
    Get "/api/account", Token(&[]), "", Json, users::account, "Your account";
    Get "/api/account/playing", Token(&[]), "", Json, users::playing, "Your games in progress";
    Post "/api/bot/account/upgrade", BOT, "", Json, users::become_bot, "Make an unused account a bot, for good";
    Get "/api/bot/online", Anyone, "nb", JsonLines, users::bots_online, "The bots that are online";
    Get "/api/user/{name}", Anyone, "", Json, users::user, "A member";
    Get "/api/user/{name}/rating-history", Anyone, "", Json, users::rating_history, "A member's ratings by day";
    Post "/api/users", Anyone, "text/plain", Json, users::users, "Members by comma-separated names";
    Get "/api/users/status", Anyone, "ids", Json, users::statuses, "Whether members are online";

    Get "/api/stream/event", READING, "", JsonLines, challenges::events, "Your challenges and games, as they come and go";
    Get "/api/challenge", READING, "", Json, challenges::list, "Your open challenges";
    Post "/api/challenge/ai", CHALLENGING, "level rated clock.limit clock.increment color variant fen", Json, challenges::engine, "Play the engine";
    Post "/api/challenge/open", CHALLENGING, "rated clock.limit clock.increment days variant fen users", Json, challenges::open, "Make a challenge for any two members, or two named ones";
    Post "/api/challenge/{name}", CHALLENGING, TERMS, Json, challenges::create, "Challenge a member";
    Post "/api/challenge/{id}/accept", CHALLENGING, "color", Json, challenges::accept, "Accept a challenge";
    Post "/api/challenge/{id}/decline", CHALLENGING, "reason", Json, challenges::decline, "Decline a challenge";
    Post "/api/challenge/{id}/cancel", CHALLENGING, "", Json, challenges::cancel, "Withdraw a challenge, or abort its game";
    Post "/api/board/seek", BOARD, "rated time increment days color variant ratingRange", JsonLines, challenges::seek, "Seek a game while the response is open, or with days until it is taken";

    Get "/api/board/game/stream/{id}", BOARD, "", JsonLines, play::stream, "Follow your game";
    Post "/api/board/game/{id}/move/{uci}", BOARD, "offeringDraw", Json, play::make_move, "Make a move";
    Post "/api/board/game/{id}/abort", BOARD, "", Json, play::abort, "Abort the game";
    Post "/api/board/game/{id}/berserk", BOARD, "", Json, play::berserk, "Go berserk in an arena";
    Post "/api/board/game/{id}/resign", BOARD, "", Json, play::resign, "Resign";
    Post "/api/board/game/{id}/draw/{accept}", BOARD, "", Json, play::draw, "Offer, accept or decline a draw";
    Post "/api/board/game/{id}/takeback/{accept}", BOARD, "", Json, play::takeback, "Ask for, grant or refuse a takeback";
    Post "/api/board/game/{id}/claim-victory", BOARD, "", Json, play::claim_victory, "Win against an opponent who has left";
    Post "/api/board/game/{id}/claim-victory/", BOARD, "", Json, play::claim_victory, "The same, as berserk spells it";
    Get "/api/board/game/{id}/chat", BOARD, "", Json, play::read_chat, "Read the players' chat";
    Post "/api/board/game/{id}/chat", BOARD, "room text", Json, play::say, "Write in a chat room";

    Get "/api/bot/game/stream/{id}", BOT, "", JsonLines, play::stream, "Follow your game";
    Post "/api/bot/game/{id}/move/{uci}", BOT, "offeringDraw", Json, play::make_move, "Make a move";
    Post "/api/bot/game/{id}/abort", BOT, "", Json, play::abort, "Abort the game";
    Post "/api/bot/game/{id}/resign", BOT, "", Json, play::resign, "Resign";
    Post "/api/bot/game/{id}/draw/{accept}", BOT, "", Json, play::draw, "Offer, accept or decline a draw";
    Post "/api/bot/game/{id}/takeback/{accept}", BOT, "", Json, play::takeback, "Ask for, grant or refuse a takeback";
    Post "/api/bot/game/{id}/claim-victory", BOT, "", Json, play::claim_victory, "Win against an opponent who has left";
    Post "/api/bot/game/{id}/chat", BOT, "room text", Json, play::say, "Write in a chat room";

    Get "/game/export/{id}", Anyone, FORMAT, PgnOrJson, export::one, "One game";
    Get "/api/games/user/{name}", Anyone, FILTER, PgnOrJson, export::of_member, "A member's games, newest first";
    Post "/api/games/export/_ids", Anyone, "text/plain", PgnOrJson, export::by_ids, "Games by comma-separated ids";
    Post "/api/import", Token(&[]), "pgn", Json, export::import, "Put a game into your collection in the archive";
    Get "/api/cloud-eval", Anyone, "fen multiPv variant", Json, cloud::evaluation, "A position's evaluation, if the store has one";

    Get "/api/tournament", Anyone, "", Json, tournaments::current, "The arenas that are to come, under way, or lately finished";
    Post "/api/tournament", ORGANISING, "name description clockTime clockIncrement minutes waitMinutes startDate variant rated berserkable", Json, tournaments::create_arena, "Create an arena";
    Post "/api/swiss/new/{team}", ORGANISING, SWISS, Json, tournaments::create_swiss, "Create a Swiss tournament";
    Get "/api/tournament/{id}", Anyone, "page", Json, tournaments::one, "An arena";
    Get "/api/tournament/{id}/results", Anyone, "nb sheet", JsonLines, tournaments::results, "The table of an arena";
    Get "/api/tournament/{id}/games", Anyone, FORMAT, PgnOrJson, tournaments::games, "The finished games of an arena";
    Post "/api/tournament/{id}/join", ENTERING, "", Json, tournaments::join, "Join an arena, or play on in it";
    Post "/api/tournament/{id}/withdraw", ENTERING, "", Json, tournaments::withdraw, "Leave an arena, or pause";
    Post "/api/tournament/{id}/terminate", ORGANISING, "", Json, tournaments::terminate, "End an arena, or delete it before its start";
    Get "/api/swiss/{id}", Anyone, "", Json, tournaments::one, "A Swiss tournament";
    Get "/api/swiss/{id}/results", Anyone, "nb", JsonLines, tournaments::results, "The table of a Swiss tournament";
    Get "/api/swiss/{id}/games", Anyone, FORMAT, PgnOrJson, tournaments::games, "The finished games of a Swiss tournament";
    Post "/api/swiss/{id}/join", ENTERING, "", Json, tournaments::join, "Join a Swiss tournament, or play on in it";
    Post "/api/swiss/{id}/withdraw", ENTERING, "", Json, tournaments::withdraw, "Leave a Swiss tournament, or pause";
    Post "/api/swiss/{id}/terminate", ORGANISING, "", Json, tournaments::terminate, "End a Swiss tournament, or delete it before its start";
    Post "/api/swiss/{id}/edit", ORGANISING, SWISS, Json, tournaments::edit_swiss, "Change a Swiss tournament";
    Post "/api/swiss/{id}/edit/", ORGANISING, SWISS, Json, tournaments::edit_swiss, "The same, as berserk spells it";
    Post "/api/swiss/{id}/schedule-next-round", ORGANISING, "date", Json, tournaments::schedule_round, "Move the start, or the next round";
    Get "/swiss/{file}", Anyone, "", Text, tournaments::report, "A Swiss tournament as TRF; the file is its id and .trf";
    Get "/api/team/{team}/arena", Anyone, "max", JsonLines, tournaments::arenas, "The club's arenas, under any team's name";
    Get "/api/team/{team}/swiss", Anyone, "max", JsonLines, tournaments::swisses, "The club's Swiss tournaments online";
    Get "/api/user/{name}/tournament/created", Anyone, "nb", JsonLines, tournaments::created_by, "The arenas that a member has created";
    Get "/api/tournament/{id}/teams", Anyone, "", Json, tournaments::no_teams, "Refused, since there are no team battles";
    Post "/api/tournament/team-battle/{id}", ENTERING, "", Json, tournaments::no_teams, "Refused, since there are no team battles";

    Get "/api/tv/channels", Anyone, "", Json, watch::channels, "The featured game at each speed";
    Get "/api/tv/feed", Anyone, "", JsonLines, watch::feed, "Follow the featured game, which is the robot's if it has one";
    Get "/api/stream/game/{id}", Anyone, "", JsonLines, watch::game, "Follow any game, with no delay";
    Get "/api/broadcast/round/{file}", Anyone, "", Pgn, watch::round, "A robot board's latest games; the file is its id and .pgn";
    Get "/api/stream/broadcast/round/{file}", Anyone, "", Pgn, watch::round_stream, "The same, and then each game as it changes";
};
