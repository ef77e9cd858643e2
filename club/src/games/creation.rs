//! The one way in which a game comes to be.

use std::sync::Arc;

use kempelen_game::elo::{Rating, ShownRating};
use kempelen_game::view::{Identity, Venue};
use kempelen_game::{BySide, Game, GameId, Odds, Progress, Rules, Side, Terms, TimeControl, UserId};
use rand::distr::{Alphanumeric, SampleString};
use sqlx::{AnyConnection, AnyExecutor};

use super::history::count_unfinished;
use super::record::{GameRecord, Guard, NewRecord};
use super::{GAME_CREATED, Games, PATIENCE, engine, guard, terms};
use crate::store::{Columns, Transaction};
use crate::{Error, Member, Resource, accounts, ratings, time};

/// Who is to sit on one side of a new game.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Entrant {
    Member { id: UserId, name: String },
    Engine { level: u8 },
    Guest,
}

impl From<&Member> for Entrant {
    fn from(member: &Member) -> Entrant {
        Entrant::Member { id: member.id, name: member.name.clone() }
    }
}

impl Entrant {
    pub fn user(&self) -> Option<UserId> {
        match self {
            Entrant::Member { id, .. } => Some(*id),
            Entrant::Engine { .. } | Entrant::Guest => None,
        }
    }

    pub fn identity(&self) -> Identity {
        match self.clone() {
            Entrant::Member { name, .. } => Identity::Member { name },
            Entrant::Engine { level } => Identity::Engine { level },
            Entrant::Guest => Identity::Guest,
        }
    }

    /// Members have none in an untimed game.
    pub async fn rating(
        &self,
        db: &mut AnyConnection,
        clock: Option<TimeControl>,
    ) -> Result<Option<ShownRating>, Error> {
        Ok(match (self, clock) {
            (&Entrant::Member { id, .. }, Some(clock)) => {
                let standings = ratings::standings(db, id).await?;
                standings.iter().find(|(speed, _)| *speed == clock.speed()).map(|(_, standing)| standing.shown())
            }
            (&Entrant::Engine { level }, _) => {
                Some(ShownRating { rating: Rating(engine::level(level)?.rating()), provisional: false })
            }
            (Entrant::Member { .. } | Entrant::Guest, _) => None,
        })
    }
}

/// What a game comes from.
#[derive(Clone, Copy)]
pub enum Origin {
    /// A member has asked to play the engine.
    Request,
    /// A seek, a link or a direct challenge, whose id the game takes.
    Challenge(GameId),
    Rematch {
        of: GameId,
    },
    /// A place in a board's queue, which the same transaction gives up.
    Board(Venue),
}

impl Origin {
    /// The game that it has already given.
    async fn game(self, transaction: &mut Transaction) -> sqlx::Result<Option<GameId>> {
        let (query, id) = match self {
            Origin::Challenge(id) => ("SELECT id FROM games WHERE id = $1", id),
            Origin::Rematch { of } => ("SELECT rematch AS id FROM games WHERE id = $1", of),
            Origin::Request | Origin::Board(_) => return Ok(None),
        };
        let row = sqlx::query(query).bind(id.as_str()).fetch_optional(&mut **transaction).await?;
        Ok(row.map(|row| row.parsed("id")).transpose()?.flatten())
    }
}

impl Games {
    pub async fn play_engine(self: &Arc<Self>, member: &Member, level: u8, terms: Terms) -> Result<GameId, Error> {
        let side = side_or_lot(terms.side);
        let rules = terms::rules(&terms::settle(terms)?, side);
        let entrants = BySide::seated(side, member.into(), Entrant::Engine { level });
        self.create_alone(Origin::Request, entrants, rules, Some(member.id)).await
    }

    pub(super) async fn start_rematch(self: &Arc<Self>, first: &GameRecord, accepter: Side) -> Result<GameId, Error> {
        let swapped = BySide::from_fn(|side| match (first.info.players[!side].identity.clone(), first.users[!side]) {
            (Identity::Member { name }, Some(id)) => Entrant::Member { id, name },
            (Identity::Engine { level }, _) => Entrant::Engine { level },
            _ => Entrant::Guest,
        });
        let odds = first.info.rules.odds.map(|odds| Odds { side: !odds.side, ..odds });
        let rules = Rules { odds, ..first.info.rules.clone() };
        self.create_alone(Origin::Rematch { of: first.info.id }, swapped, rules, first.users[accepter]).await
    }

    async fn create_alone(
        self: &Arc<Self>,
        origin: Origin,
        entrants: BySide<Entrant>,
        rules: Rules,
        asker: Option<UserId>,
    ) -> Result<GameId, Error> {
        let mut transaction = self.store.begin_write().await?;
        let id = self.create(&mut transaction, origin, entrants, rules, asker).await?;
        transaction.commit().await?;
        self.start_now(id).await;
        Ok(id)
    }

    /// Checks that both may play, and stores the game. An origin that has given a game gives the same one again.
    ///
    /// It locks the players, so it comes before any other write of theirs. A game with no clock, or with a guest, is
    /// always casual. Only the `asker` spends of their rate, so that nobody can use up another's.
    pub(crate) async fn create(
        &self,
        transaction: &mut Transaction,
        origin: Origin,
        entrants: BySide<Entrant>,
        rules: Rules,
        asker: Option<UserId>,
    ) -> Result<GameId, Error> {
        let users = BySide::from_fn(|side| entrants[side].user());
        let members = [users.white, users.black].into_iter().flatten();
        accounts::lock(transaction, members.clone()).await?;
        if let Some(id) = origin.game(transaction).await? {
            return Ok(id);
        }
        for user in members {
            accounts::require_active(&mut **transaction, user).await?;
            require_room_for_a_game(&mut **transaction, user).await?;
            if entrants.find(|entrant| matches!(entrant, Entrant::Engine { .. })).is_some() {
                guard::require_no_rated_game(&mut **transaction, user).await?;
            }
        }
        let ratings = BySide {
            white: entrants.white.rating(transaction, rules.time_control).await?,
            black: entrants.black.rating(transaction, rules.time_control).await?,
        };
        let levels =
            BySide::from_fn(|side| if let Entrant::Engine { level } = entrants[side] { Some(level) } else { None });
        let venue = if let Origin::Board(venue) = origin { Some(venue) } else { None };
        let rules = Rules {
            rated: rules.rated && rules.time_control.is_some() && ratings.find(Option::is_none).is_none(),
            engines: BySide::from_fn(|side| levels[side].is_some()),
            on_board: venue.is_some(),
            ..rules
        };
        let game = Game::new(rules, Progress::default(), time::wall()).map_err(Error::invalid)?;
        asker.iter().try_for_each(|asker| self.new_games.spend(asker))?;

        let id = if let Origin::Challenge(id) = origin { id } else { new_game_id() };
        let guard = Guard::of(game.rules(), game.line());
        NewRecord { id, users, levels, ratings, rules: game.rules(), venue, guard }.insert(transaction).await?;
        if let Origin::Rematch { of } = origin {
            let link = sqlx::query("UPDATE games SET rematch = $1 WHERE id = $2");
            link.bind(id.as_str()).bind(of.as_str()).execute(&mut **transaction).await?;
        }
        if let Some(due_at) = game.patience_ends().filter(|_| levels[game.line().turn()].is_none()) {
            PATIENCE.set(transaction, id.as_str(), due_at).await?;
        }
        self.outbox.publish(transaction, GAME_CREATED, id).await?;
        Ok(id)
    }

    /// Gives a new game its actor without waiting for the outbox, which does so if this fails or is cut short.
    pub(crate) async fn start_now(self: &Arc<Self>, id: GameId) {
        self.live(id).await.ok();
    }
}

pub async fn require_room_for_a_game(db: impl AnyExecutor<'_>, user: UserId) -> Result<(), Error> {
    if count_unfinished(db, user).await? < terms::MAX_UNFINISHED_GAMES {
        Ok(())
    } else {
        Err(Error::Full(terms::MAX_UNFINISHED_GAMES, Resource::UnfinishedGames))
    }
}

pub fn side_or_lot(wanted: Option<Side>) -> Side {
    wanted.unwrap_or_else(|| if rand::random() { Side::White } else { Side::Black })
}

pub fn new_game_id() -> GameId {
    loop {
        if let Ok(id) = Alphanumeric.sample_string(&mut rand::rng(), GameId::LENGTH).parse() {
            return id;
        }
    }
}
