//! The one way in which a game comes to be.

use std::sync::Arc;

use kempelen_game::elo::{RatingPool, ShownRating};
use kempelen_game::engines::{EngineChoice, EngineId};
use kempelen_game::view::{Identity, Venue};
use kempelen_game::{BySide, Game, GameId, Odds, Progress, Rules, Side, Terms, UserId};
use rand::distr::{Alphanumeric, SampleString};
use sqlx::{AnyConnection, AnyExecutor};

use super::history::count_unfinished;
use super::record::{GameRecord, Guard, NewRecord};
use super::{GAME_CREATED, Games, PATIENCE, SLOW_GAME_CHANGED, guard, terms};
use crate::store::{Columns, Transaction};
use crate::{Error, Invalid, Member, Resource, accounts, engines, ratings, time};

/// Who is to sit on one side of a new game.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Entrant {
    Member { id: UserId, name: String },
    Engine(EngineChoice),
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
            Entrant::Engine(_) | Entrant::Guest => None,
        }
    }

    /// Of a person.
    pub fn identity(&self) -> Identity {
        match self.clone() {
            Entrant::Member { name, .. } => Identity::Member { name },
            Entrant::Engine(_) | Entrant::Guest => Identity::Guest,
        }
    }

    /// A member's rating for a game against a person. There is none in an untimed game.
    pub async fn rating(&self, db: &mut AnyConnection, terms: &Terms) -> Result<Option<ShownRating>, Error> {
        self.rating_in(db, terms.rating_pool()).await
    }

    async fn rating_in(&self, db: &mut AnyConnection, pool: Option<RatingPool>) -> Result<Option<ShownRating>, Error> {
        let Some((user, pool)) = self.user().zip(pool) else { return Ok(None) };
        let standings = ratings::standings(db, user).await?;
        Ok(standings.iter().find(|(known, _)| *known == pool).map(|(_, standing)| standing.shown()))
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
    /// A pairing, which has chosen the game's id.
    Tournament(GameId),
}

impl Origin {
    /// The game that it has already given.
    async fn game(self, transaction: &mut Transaction) -> sqlx::Result<Option<GameId>> {
        let (query, id) = match self {
            Origin::Challenge(id) | Origin::Tournament(id) => ("SELECT id FROM games WHERE id = $1", id),
            Origin::Rematch { of } => ("SELECT rematch AS id FROM games WHERE id = $1", of),
            Origin::Request | Origin::Board(_) => return Ok(None),
        };
        let row = sqlx::query(query).bind(id.as_str()).fetch_optional(&mut **transaction).await?;
        Ok(row.map(|row| row.parsed("id")).transpose()?.flatten())
    }
}

impl Games {
    pub async fn play_engine(
        self: &Arc<Self>,
        member: &Member,
        engine: EngineChoice,
        terms: Terms,
    ) -> Result<GameId, Error> {
        let side = side_or_lot(terms.side);
        // The engine answers at once, and waits for as long as any untimed game does.
        let rules = terms::rules(&terms::settle(Terms { days: None, ..terms })?, side);
        self.require_unguarded_start(&rules).await?;
        let entrants = BySide::seated(side, member.into(), Entrant::Engine(engine));
        self.create_alone(Origin::Request, entrants, rules, Some(member.id)).await
    }

    pub(super) async fn start_rematch(self: &Arc<Self>, first: &GameRecord, accepter: Side) -> Result<GameId, Error> {
        let swapped = BySide::from_fn(|side| match (first.info.players[!side].identity.clone(), first.users[!side]) {
            (Identity::Member { name }, Some(id)) => Entrant::Member { id, name },
            (Identity::Engine { id: Some(id), .. }, _) if !first.was_blind => Entrant::Engine(id.into()),
            (Identity::Engine { .. }, _) => Entrant::Engine(EngineChoice::Mystery),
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
    /// It locks the players, so it comes before any other write of theirs. A game with no clock, with a guest or with
    /// a mystery opponent is always casual. Only the `asker` spends of their rate, so that nobody can use up another's.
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
        if !rules.kind().is_chess() {
            accounts::require_checkers(&mut **transaction).await?;
        }
        // An organiser answers for who is paired.
        if let Some((white, black)) = users.white.zip(users.black).filter(|_| !matches!(origin, Origin::Tournament(_)))
        {
            accounts::require_may_meet(transaction, white, black).await?;
        }
        for user in members {
            accounts::require_active(&mut **transaction, user).await?;
            require_room_for_a_game(&mut **transaction, user, rules.days.is_some()).await?;
            if entrants.find(|entrant| matches!(entrant, Entrant::Engine(_))).is_some() {
                guard::require_no_rated_game(&mut **transaction, user).await?;
            }
        }
        let mut rules =
            Rules { engines: BySide::from_fn(|side| matches!(entrants[side], Entrant::Engine(_))), ..rules };
        let (mut engines, mut ratings, mut is_blind) = (BySide::default(), BySide::default(), false);
        for side in Side::BOTH {
            ratings[side] = entrants[side].rating_in(transaction, rules.rating_pool()).await?;
            let Entrant::Engine(choice) = entrants[side] else { continue };
            if !rules.kind().is_chess() {
                let EngineChoice::One(level @ EngineId::Level(_)) = choice else {
                    return Err(Invalid::CheckersEngine.into());
                };
                engines[side] = Some(level);
            } else {
                let pick = engines::pick(transaction, choice, users[!side]).await?;
                ratings[side] = Some(ShownRating { rating: pick.card.rating, provisional: false });
                (engines[side], is_blind) = (Some(pick.card.id), pick.is_blind);
            }
        }
        let venue = if let Origin::Board(venue) = origin { Some(venue) } else { None };
        // The points won or lost would give a mystery away.
        rules.rated &= rules.rating_pool().is_some() && ratings.find(Option::is_none).is_none() && !is_blind;
        rules.on_board = venue.is_some();
        let game = Game::new(rules, Progress::default(), time::wall()).map_err(Error::invalid)?;
        asker.iter().try_for_each(|asker| self.new_games.spend(asker))?;

        let id = if let Origin::Challenge(id) | Origin::Tournament(id) = origin { id } else { new_game_id() };
        let guard = Guard::of(game.rules(), game.line());
        NewRecord { id, users, engines, is_blind, ratings, rules: game.rules(), venue, guard }
            .insert(transaction)
            .await?;
        if let Origin::Rematch { of } = origin {
            let link = sqlx::query("UPDATE games SET rematch = $1 WHERE id = $2");
            link.bind(id.as_str()).bind(of.as_str()).execute(&mut **transaction).await?;
        }
        if let Some(due_at) = game.patience_ends().filter(|_| engines[game.line().turn()].is_none()) {
            PATIENCE.set(transaction, id.as_str(), due_at).await?;
        }
        self.outbox.publish(transaction, GAME_CREATED, id).await?;
        if game.rules().days.is_some() {
            self.outbox.publish(transaction, SLOW_GAME_CHANGED, id).await?;
        }
        Ok(id)
    }

    /// Gives a new game its actor without waiting for the outbox, which does so if this fails or is cut short.
    pub(crate) async fn start_now(self: &Arc<Self>, id: GameId) {
        self.live(id).await.ok();
    }
}

pub async fn require_room_for_a_game(db: impl AnyExecutor<'_>, user: UserId, is_slow: bool) -> Result<(), Error> {
    let (most, what) = match is_slow {
        true => (terms::MAX_SLOW_GAMES, Resource::SlowGames),
        false => (terms::MAX_UNFINISHED_GAMES, Resource::UnfinishedGames),
    };
    if count_unfinished(db, user, is_slow).await? < most { Ok(()) } else { Err(Error::Full(most, what)) }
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
