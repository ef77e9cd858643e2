//! A game as the database holds it.

use kempelen_game::checkers::CheckersStart;
use kempelen_game::elo::{Rating, ShownRating};
use kempelen_game::engines::EngineId;
use kempelen_game::tournaments::{TournamentGame, TournamentId};
use kempelen_game::view::{GameInfo, GameStatus, GameSummary, GameView, Identity, Picture, PlayerView, Venue};
use kempelen_game::{
    AnyLine, BoardId, BySide, ClockReading, Ending, GameId, Millis, Odds, Offers, PlayedMove, Ply, Progress, Rules,
    Side, Start, Timestamp, UserId,
};
use shakmaty::zobrist::{Zobrist64, ZobristValue};
use shakmaty::{Chess, Position};
use sqlx::any::AnyRow;
use sqlx::{AnyPool, FromRow, Row};

use crate::ratings::{Contender, RatingUpdate};
use crate::store::{Columns, Transaction, damaged, variant_name};

/// What a column of sides holds for the two of them.
const BOTH_SIDES: &str = "both";
/// What the column `blind` holds while the engine's name is kept back.
pub(super) const HIDDEN: i64 = 1;
pub(super) const REVEALED: i64 = 2;
const MYSTERY: &str = "Mystery opponent";
/// Earlier positions are in every book, so nobody is told off for asking about them.
pub const OPENING: Ply = Ply(10);

/// A query for whole [`GameRecord`]s, ending in the given clauses. A trained engine's number is 10,000 past its row.
macro_rules! select_games {
    ($clauses:expr) => {
        concat!(
            "SELECT games.*, white.name AS white_name, black.name AS black_name,
                    COALESCE(white.bot, 0) AS white_bot, COALESCE(black.bot, 0) AS black_bot,
                    white_entry.change AS white_change, black_entry.change AS black_change,
                    trained.name AS engine_name, (SELECT name FROM tournaments WHERE id = tournament_id) AS tournament_name,
                    (SELECT name FROM club_profile) AS club_name
             FROM games
             LEFT JOIN users white ON white.id = white_user
             LEFT JOIN users black ON black.id = black_user
             LEFT JOIN trained_engines trained ON trained.id = COALESCE(white_engine, black_engine) - 10000
             LEFT JOIN rating_changes white_entry ON white_entry.game_id = games.id AND white_entry.user_id = white_user
             LEFT JOIN rating_changes black_entry ON black_entry.game_id = games.id AND black_entry.user_id = black_user ",
            $clauses
        )
    };
}
pub(crate) use select_games;

use crate::{Error, Member, Missing, time};

/// What is stored of the position that a rated game stands in.
#[derive(Clone, Copy, Debug)]
pub struct Guard {
    pub position: i64,
    pub ply: i64,
}

impl Guard {
    /// For a game that has not ended.
    pub fn of(rules: &Rules, line: &AnyLine) -> Option<Guard> {
        // A slow game would hold an opening's position out of the cache for days.
        let is_guarded = rules.rated && (rules.days.is_none() || line.ply() >= OPENING);
        is_guarded.then(|| Guard { position: Guard::hash_of(line), ply: line.ply().0 as i64 })
    }

    pub fn hash_of(line: &AnyLine) -> i64 {
        match line {
            AnyLine::Chess(line) => Guard::hash(line.position()),
            AnyLine::Checkers(line) => Guard::checkers_hash(&line.position()),
        }
    }

    /// As [`Guard::hash`], the same whoever is to move.
    pub fn checkers_hash(position: &kempelen_checkers::Position) -> i64 {
        position.key().min(position.passed().key()).cast_signed()
    }

    /// Of the pieces alone, so that a FEN with other rights or another turn is no way round it.
    pub fn hash(position: &Chess) -> i64 {
        let keys = position.board().iter().map(|(square, piece)| Zobrist64::zobrist_for_piece(square, piece).0);
        keys.fold(0, |hash, key| hash ^ key).cast_signed()
    }
}

pub struct NewRecord<'a> {
    pub id: GameId,
    pub users: BySide<Option<UserId>>,
    pub engines: BySide<Option<EngineId>>,
    pub is_blind: bool,
    pub ratings: BySide<Option<ShownRating>>,
    pub rules: &'a Rules,
    pub venue: Option<Venue>,
    pub guard: Option<Guard>,
}

impl NewRecord<'_> {
    pub async fn insert(&self, transaction: &mut Transaction) -> sqlx::Result<()> {
        let mut query = sqlx::query(
            "INSERT INTO games (white_user, white_engine, white_rating, white_provisional,
                                black_user, black_engine, black_rating, black_provisional,
                                id, start_fen, chess960, time_control, rated, created_at,
                                board_id, on_board, seated_side, odds_side, odds_clock, guarded_position, guarded_ply,
                                blind, checkers_start, ballot, tournament_id, tournament_round, allows_berserk, days)
             VALUES ($1, $2, $3, $4, $5, $6, $7, $8, $9, $10, $11, $12, $13, $14, $15, $16, $17, $18, $19,
                     $20, $21, $22, $23, $24, $25, $26, $27, $28)",
        );
        for side in Side::BOTH {
            let rating = self.ratings[side];
            query = query
                .bind(self.users[side].map(|user| user.0))
                .bind(self.engines[side].map(i64::from))
                .bind(rating.map(|shown| i64::from(shown.rating.0)))
                .bind(i64::from(rating.is_some_and(|shown| shown.provisional)));
        }
        let rules = self.rules;
        query
            .bind(self.id.as_str())
            .bind(rules.start.fen.as_ref().map(ToString::to_string))
            .bind(i64::from(rules.start.chess960))
            .bind(rules.time_control.map(String::from))
            .bind(i64::from(rules.rated))
            .bind(time::wall().0)
            .bind(self.venue.map(|venue| venue.board.0))
            .bind(i64::from(rules.on_board))
            .bind(self.venue.and_then(|venue| sides_name(venue.seated)))
            .bind(rules.odds.and_then(|odds| variant_name(odds.side)))
            .bind(rules.odds.map(|odds| odds.clock.0))
            .bind(self.guard.map(|guard| guard.position))
            .bind(self.guard.map(|guard| guard.ply))
            .bind(if self.is_blind { HIDDEN } else { 0 })
            .bind(rules.checkers.as_ref().map(|start| start.position.to_string()))
            .bind(rules.checkers.as_ref().and_then(|start| start.ballot.clone()))
            .bind(rules.tournament.as_ref().map(|tournament| tournament.id.0))
            .bind(rules.tournament.as_ref().and_then(|tournament| tournament.round).map(|round| round as i64))
            .bind(i64::from(rules.tournament.as_ref().is_some_and(|tournament| tournament.berserk.is_some())))
            .bind(rules.days.map(i64::from))
            .execute(&mut **transaction)
            .await?;
        Ok(())
    }
}

#[derive(Clone, Copy, Debug)]
pub struct PlayingEngine {
    pub side: Side,
    pub id: EngineId,
    pub rating: Rating,
}

#[derive(Clone, Debug)]
pub struct GameRecord {
    pub info: GameInfo,
    pub users: BySide<Option<UserId>>,
    /// Even while `info` hides it.
    pub engine: Option<PlayingEngine>,
    pub was_blind: bool,
    pub progress: Progress,
    pub guard: Option<Guard>,
    pub rating_changes: BySide<Option<i32>>,
    pub rematch: Option<GameId>,
    pub revision: i64,
    pub saved_at: Timestamp,
    /// Empty if it has none.
    pub club_name: String,
}

impl GameRecord {
    pub async fn load(db: &AnyPool, id: GameId) -> Result<GameRecord, Error> {
        let query = sqlx::query_as(select_games!("WHERE games.id = $1")).bind(id.as_str());
        query.fetch_optional(db).await?.ok_or(Error::NotFound(Missing::Game))
    }

    /// Stores the moves and clocks as each game's next revision, with one call to the database.
    /// Returns how many it has stored, which leaves out any whose stored revision has moved on.
    pub async fn store_progress(games: &mut [&mut GameRecord], transaction: &mut Transaction) -> sqlx::Result<u64> {
        const COLUMNS: usize = 13;
        let row =
            |row| (0..COLUMNS).map(|column| format!("${}", 2 + row * COLUMNS + column)).collect::<Vec<_>>().join(", ");
        let rows: Vec<String> = (0..games.len()).map(row).collect();
        let statement = format!(
            "WITH saved (game, follows, moves, white, black, on_board, paused, position, ply, awaited, berserk, draw, back)
             AS (VALUES ({}))
             UPDATE games SET moves = saved.moves, white_clock = saved.white, black_clock = saved.black,
                              on_board = saved.on_board, paused = saved.paused, saved_at = $1, revision = revision + 1,
                              guarded_position = saved.position, guarded_ply = saved.ply, awaited_side = saved.awaited,
                              berserk_side = saved.berserk, draw_offer = saved.draw, takeback_offer = saved.back
             FROM saved WHERE id = game AND revision = follows",
            rows.join("), (")
        );
        let now = time::wall();
        let mut query = sqlx::query(sqlx::AssertSqlSafe(statement)).bind(now.0);
        for game in games {
            query = query
                .bind(String::from(game.info.id))
                .bind(game.revision)
                .bind(game.moves_text())
                .bind(game.progress.clocks.map(|clocks| clocks.white.0))
                .bind(game.progress.clocks.map(|clocks| clocks.black.0))
                .bind(i64::from(game.info.rules.on_board))
                .bind(i64::from(game.progress.paused))
                .bind(game.guard.map(|guard| guard.position))
                .bind(game.guard.map(|guard| guard.ply))
                .bind(sides_name(game.progress.awaited))
                .bind(sides_name(game.info.rules.berserk()))
                .bind(game.progress.offers.draw.and_then(variant_name))
                .bind(game.progress.offers.takeback.and_then(variant_name));
            (game.revision, game.saved_at) = (game.revision + 1, now);
        }
        Ok(query.execute(&mut **transaction).await?.rows_affected())
    }

    /// Completes [`GameRecord::store_progress`] for a game that is over.
    pub async fn store_ending(&self, ending: Ending, transaction: &mut Transaction) -> sqlx::Result<()> {
        sqlx::query("UPDATE games SET result = $1, reason = $2, finished_at = COALESCE(finished_at, $3) WHERE id = $4")
            .bind(variant_name(ending.result))
            .bind(variant_name(ending.reason))
            .bind(self.saved_at.0)
            .bind(self.info.id.as_str())
            .execute(&mut **transaction)
            .await?;
        Ok(())
    }

    /// What the result does to the players' ratings, if it counts.
    pub fn rating_update(&self) -> Option<RatingUpdate> {
        let (rules, ending) = (&self.info.rules, self.progress.ending?);
        let contender = |side| match self.users[side] {
            Some(user) => Some(Contender::Member(user)),
            None => self.info.players[side].rating.map(|shown| Contender::Fixed(shown.rating)),
        };
        let counts = rules.rated && ending.result.score(Side::White).is_some();
        counts.then_some(RatingUpdate {
            game: self.info.id,
            pool: rules.rating_pool()?,
            contenders: BySide { white: contender(Side::White)?, black: contender(Side::Black)? },
            result: ending.result,
        })
    }

    fn moves_text(&self) -> String {
        self.progress.moves.iter().map(write_move).collect::<Vec<_>>().join(" ")
    }

    pub fn members(&self) -> impl Iterator<Item = UserId> + use<> {
        [self.users.white, self.users.black].into_iter().flatten()
    }

    pub fn line(&self) -> sqlx::Result<AnyLine> {
        self.info.rules.line(&self.progress.moves).map_err(damaged)
    }

    /// With the clocks stopped as they were stored.
    pub fn view(&self) -> GameView {
        let clocks = self.progress.clocks.or(self.info.rules.starting_clocks());
        let status = GameStatus {
            has_started: self.progress.moves.len() >= 2,
            first_move_within: None,
            version: 0,
            clock: clocks.map(|remaining| ClockReading { remaining, running: None }),
            offers: self.progress.offers,
            holiday_until: None,
            hold: None,
            awaited: None,
            ending: self.progress.ending,
            rating_changes: self.rating_changes,
            claim: None,
            rematch_offer: None,
            rematch: self.rematch,
        };
        GameView { info: self.info.clone(), moves: self.progress.moves.clone(), status }
    }

    pub fn summary(self, viewer: Option<UserId>) -> sqlx::Result<GameSummary> {
        Ok(GameSummary {
            picture: Picture::of(&self.line()?),
            ending: self.progress.ending,
            rating_changes: self.rating_changes,
            you: viewer.and_then(|viewer| self.users.find(|&user| user == Some(viewer))),
            hours_left: None,
            info: self.info,
        })
    }
}

pub fn side_of(users: BySide<Option<UserId>>, member: Option<&Member>) -> Option<Side> {
    member.and_then(|member| users.find(|&user| user == Some(member.id)))
}

impl FromRow<'_, AnyRow> for GameRecord {
    fn from_row(row: &AnyRow) -> sqlx::Result<GameRecord> {
        let players = BySide { white: read_player(row, Side::White)?, black: read_player(row, Side::Black)? };
        let ballot = row.try_get("ballot")?;
        let rules = Rules {
            checkers: row.parsed("checkers_start")?.map(|position| CheckersStart { position, ballot }),
            start: Start { fen: row.parsed("start_fen")?, chess960: row.flag("chess960")? },
            time_control: row.parsed("time_control")?,
            days: row.number("days")?,
            odds: row
                .variant("odds_side")?
                .zip(row.number("odds_clock")?)
                .map(|(side, clock)| Odds { side, clock: Millis(clock) }),
            rated: row.flag("rated")?,
            engines: BySide::from_fn(|side| matches!(players[side].identity, Identity::Engine { .. })),
            on_board: row.flag("on_board")?,
            tournament: read_tournament(row)?,
        };
        let seated = read_sides(row, "seated_side")?;
        let clocks = row.number("white_clock")?.zip(row.number("black_clock")?);
        let guard = row.number("guarded_position")?.zip(row.number("guarded_ply")?);
        let ending = row.variant("result")?.zip(row.variant("reason")?);
        Ok(GameRecord {
            info: GameInfo {
                id: row.try_get::<&str, _>("id")?.parse().map_err(damaged)?,
                players,
                rules,
                venue: row.number("board_id")?.map(|board| Venue { board: BoardId(board), seated }),
                created_at: Timestamp(row.try_get("created_at")?),
            },
            users: BySide {
                white: row.number("white_user")?.map(UserId),
                black: row.number("black_user")?.map(UserId),
            },
            engine: read_engine(row, Side::White)?.or(read_engine(row, Side::Black)?),
            was_blind: row.flag("blind")?,
            progress: Progress {
                moves: row.try_get::<&str, _>("moves")?.split_whitespace().map(read_move).collect::<Result<_, _>>()?,
                clocks: clocks.map(|(white, black)| BySide { white: Millis(white), black: Millis(black) }),
                paused: row.flag("paused")?,
                awaited: read_sides(row, "awaited_side")?,
                offers: Offers {
                    draw: row.variant("draw_offer")?,
                    takeback: row.variant("takeback_offer")?,
                    pause: None,
                },
                ending: ending.map(|(result, reason)| Ending { result, reason }),
            },
            guard: guard.map(|(position, ply)| Guard { position, ply }),
            rating_changes: BySide { white: row.number("white_change")?, black: row.number("black_change")? },
            rematch: row.parsed("rematch")?,
            revision: row.try_get("revision")?,
            club_name: row.try_get("club_name")?,
            saved_at: Timestamp(row.number("saved_at")?.unwrap_or(row.try_get("created_at")?)),
        })
    }
}

fn read_tournament(row: &AnyRow) -> sqlx::Result<Option<TournamentGame>> {
    let Some(id) = row.number("tournament_id")?.map(TournamentId) else { return Ok(None) };
    let berserk = row.flag("allows_berserk")?.then_some(read_sides(row, "berserk_side")?);
    Ok(Some(TournamentGame {
        id,
        name: row.try_get("tournament_name")?,
        round: row.number("tournament_round")?,
        berserk,
    }))
}

fn read_engine(row: &AnyRow, side: Side) -> sqlx::Result<Option<PlayingEngine>> {
    let (id, rating) = (row.number(&format!("{}_engine", side.key()))?, row.number(&format!("{}_rating", side.key()))?);
    Ok(id.map(|id| PlayingEngine { side, id, rating: Rating(rating.unwrap_or_default()) }))
}

fn read_player(row: &AnyRow, side: Side) -> sqlx::Result<PlayerView> {
    let column = |name| format!("{}_{name}", side.key());
    let identity = match (read_engine(row, side)?, row.try_get(column("name").as_str())?) {
        (Some(_), _) if row.number("blind")? == Some(HIDDEN) => {
            let identity = Identity::Engine { id: None, name: MYSTERY.to_owned() };
            return Ok(PlayerView { identity, rating: None, bot: false });
        }
        (Some(PlayingEngine { id, .. }), _) => {
            Identity::Engine { id: Some(id), name: id.built_in_name().map_or_else(|| row.try_get("engine_name"), Ok)? }
        }
        (None, Some(name)) => Identity::Member { name },
        (None, None) => Identity::Guest,
    };
    let provisional = row.flag(&column("provisional"))?;
    let rating = row.number(&column("rating"))?.map(|rating| ShownRating { rating: Rating(rating), provisional });
    Ok(PlayerView { identity, rating, bot: row.flag(&column("bot"))? })
}

fn write_move(played: &PlayedMove) -> String {
    match played.clock {
        Some(clock) => format!("{}:{}", played.uci, clock.0),
        None => played.uci.to_string(),
    }
}

fn read_move(text: &str) -> sqlx::Result<PlayedMove> {
    let (uci, clock) = text.split_once(':').map_or((text, None), |(uci, clock)| (uci, Some(clock)));
    let clock = clock.map(str::parse).transpose().map_err(damaged)?.map(Millis);
    Ok(PlayedMove { uci: uci.parse().map_err(damaged)?, clock })
}

fn sides_name(sides: BySide<bool>) -> Option<&'static str> {
    if sides.white && sides.black { Some(BOTH_SIDES) } else { sides.find(|&is_among| is_among).map(Side::key) }
}

fn read_sides(row: &AnyRow, column: &str) -> sqlx::Result<BySide<bool>> {
    let name: Option<String> = row.try_get(column)?;
    Ok(BySide::from_fn(|side| name.as_deref().is_some_and(|name| [side.key(), BOTH_SIDES].contains(&name))))
}
