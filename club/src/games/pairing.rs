//! How games come to be.

use kempelen_game::elo::{Rating, ShownRating};
use kempelen_game::view::{EngineChallenge, GameId, GameInfo, Identity, PlayerView};
use kempelen_game::{BySide, Progress, Rules, Side, TimeControl};
use rand::distr::{Alphanumeric, SampleString};

use super::engine;
use super::record::Record;
use crate::accounts::{Member, UserId};
use crate::{Club, Error, ratings, time};

/// Keeps one member from tying up the engine for everyone.
const MAX_UNFINISHED_GAMES: i64 = 8;

/// Who is to sit on one side of a new game.
#[derive(Clone, Debug)]
pub enum Entrant {
    Member { id: UserId, name: String },
    Engine { level: u8 },
}

impl Club {
    /// Starts a game against the engine. An untimed game is always casual.
    pub async fn challenge_engine(&self, member: &Member, challenge: EngineChallenge) -> Result<GameId, Error> {
        let EngineChallenge { level, side, time_control, rated } = challenge;
        let side = side.unwrap_or_else(|| if rand::random() { Side::White } else { Side::Black });
        let person = Entrant::Member { id: member.id, name: member.name.clone() };
        let rules = Rules { time_control, rated, ..Rules::default() };
        self.start_game(BySide::seated(side, person, Entrant::Engine { level }), rules).await
    }

    pub(super) async fn start_rematch(&self, first: &Record) -> Result<GameId, Error> {
        let entrant = |side: Side| match (&first.info.players[side].identity, first.users[side]) {
            (Identity::Member { name }, Some(id)) => Ok(Entrant::Member { id, name: name.clone() }),
            (&Identity::Engine { level }, _) => Ok(Entrant::Engine { level }),
            _ => Err(Error::NotFound("player")),
        };
        let swapped = BySide { white: entrant(Side::Black)?, black: entrant(Side::White)? };
        self.start_game(swapped, first.info.rules.clone()).await
    }

    async fn start_game(&self, entrants: BySide<Entrant>, rules: Rules) -> Result<GameId, Error> {
        let record = self.new_record(entrants, rules).await?;
        for user in Side::BOTH.into_iter().filter_map(|side| record.users[side]) {
            self.allow_another_game(user).await?;
        }
        let mut transaction = self.0.store.begin_write().await?;
        record.insert(&mut transaction).await?;
        transaction.commit().await?;
        self.live_game(record.info.id).await?;
        Ok(record.info.id)
    }

    async fn new_record(&self, entrants: BySide<Entrant>, rules: Rules) -> Result<Record, Error> {
        let players = BySide {
            white: self.player(&entrants.white, rules.time_control).await?,
            black: self.player(&entrants.black, rules.time_control).await?,
        };
        let users = BySide::from_fn(|side| match entrants[side] {
            Entrant::Member { id, .. } => Some(id),
            Entrant::Engine { .. } => None,
        });
        let rules = Rules {
            rated: rules.rated && rules.time_control.is_some(),
            engines: BySide::from_fn(|side| users[side].is_none()),
            ..rules
        };
        Ok(Record {
            info: GameInfo { id: new_game_id(), players, rules, created_at: time::wall() },
            users,
            progress: Progress::default(),
            rating_changes: BySide::default(),
            rematch: None,
            revision: 0,
        })
    }

    async fn player(&self, entrant: &Entrant, time_control: Option<TimeControl>) -> Result<PlayerView, Error> {
        Ok(match entrant {
            Entrant::Member { id, name } => PlayerView {
                identity: Identity::Member { name: name.clone() },
                rating: match time_control {
                    Some(control) => Some(ratings::standing(self.db(), *id, control.speed()).await?.shown()),
                    None => None,
                },
            },
            &Entrant::Engine { level } => PlayerView {
                identity: Identity::Engine { level },
                rating: Some(ShownRating { rating: Rating(engine::level(level)?.rating()), provisional: false }),
            },
        })
    }

    async fn allow_another_game(&self, user: UserId) -> Result<(), Error> {
        let unfinished: i64 = sqlx::query_scalar(
            "SELECT COUNT(*) FROM games WHERE finished_at IS NULL AND (white_user = $1 OR black_user = $1)",
        )
        .bind(user.0)
        .fetch_one(self.db())
        .await?;
        if unfinished >= MAX_UNFINISHED_GAMES {
            return Err(Error::invalid(format!("You have {MAX_UNFINISHED_GAMES} games going. Finish one first.")));
        }
        self.0.limits.new_games.spend(&user)
    }
}

fn new_game_id() -> GameId {
    loop {
        if let Ok(id) = Alphanumeric.sample_string(&mut rand::rng(), GameId::LENGTH).parse() {
            return id;
        }
    }
}
