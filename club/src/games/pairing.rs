//! How games come to be.

use kempelen_game::boards::Venue;
use kempelen_game::club::Terms;
use kempelen_game::elo::{Rating, ShownRating};
use kempelen_game::view::{GameId, GameInfo, Identity, PlayerView};
use kempelen_game::{BySide, Line, Odds, Progress, Rules, Side, TimeControl};
use rand::distr::{Alphanumeric, SampleString};
use sqlx::AnyExecutor;

use super::guard::Guard;
use super::record::Record;
use super::{count_unfinished, engine, terms};
use crate::accounts::{self, Member, UserId};
use crate::store::Transaction;
use crate::{Club, Error, time};

/// Keeps one member from tying up the engine for everyone.
pub(super) const MAX_UNFINISHED_GAMES: i64 = 8;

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
}

pub fn side_or_lot(wanted: Option<Side>) -> Side {
    wanted.unwrap_or_else(|| if rand::random() { Side::White } else { Side::Black })
}

impl Club {
    pub async fn play_engine(&self, member: &Member, level: u8, terms: Terms) -> Result<GameId, Error> {
        let side = side_or_lot(terms.side);
        let rules = terms::rules(&terms::settle(terms)?, side);
        self.start_game(BySide::seated(side, member.into(), Entrant::Engine { level }), rules, Some(member.id)).await
    }

    pub(super) async fn start_rematch(&self, first: &Record, accepter: Side) -> Result<GameId, Error> {
        let swapped = BySide::from_fn(|side| match (first.info.players[!side].identity.clone(), first.users[!side]) {
            (Identity::Member { name }, Some(id)) => Entrant::Member { id, name },
            (Identity::Engine { level }, _) => Entrant::Engine { level },
            _ => Entrant::Guest,
        });
        let odds = first.info.rules.odds.map(|odds| Odds { side: !odds.side, ..odds });
        self.start_game(swapped, Rules { odds, ..first.info.rules.clone() }, first.users[accepter]).await
    }

    async fn start_game(
        &self,
        entrants: BySide<Entrant>,
        rules: Rules,
        asker: Option<UserId>,
    ) -> Result<GameId, Error> {
        let record = self.new_game(entrants, rules, None).await?;
        let mut transaction = self.0.store.begin_write().await?;
        self.store_new_game(&mut transaction, &record, asker).await?;
        transaction.commit().await?;
        self.live_game(record.info.id).await?;
        Ok(record.info.id)
    }

    /// A game that is ready to be stored. One with no clock, or with a guest, is always casual.
    pub(crate) async fn new_game(
        &self,
        entrants: BySide<Entrant>,
        rules: Rules,
        venue: Option<Venue>,
    ) -> Result<Record, Error> {
        let players = BySide {
            white: self.player(&entrants.white, rules.time_control).await?,
            black: self.player(&entrants.black, rules.time_control).await?,
        };
        let users = BySide::from_fn(|side| entrants[side].user());
        let rules = Rules {
            rated: rules.rated
                && rules.time_control.is_some()
                && players.find(|player| player.rating.is_none()).is_none(),
            engines: BySide::from_fn(|side| matches!(entrants[side], Entrant::Engine { .. })),
            on_board: venue.is_some(),
            ..rules
        };
        let line = Line::new(&rules.start, []).map_err(Error::invalid)?;
        Ok(Record {
            guard: Guard::of(&rules, &line),
            info: GameInfo { id: new_game_id(), players, rules, venue, created_at: time::wall() },
            users,
            progress: Progress::default(),
            rating_changes: BySide::default(),
            rematch: None,
            revision: 0,
            saved_at: time::wall(),
        })
    }

    pub(crate) async fn player(
        &self,
        entrant: &Entrant,
        time_control: Option<TimeControl>,
    ) -> Result<PlayerView, Error> {
        let (rating, bot) = match entrant {
            &Entrant::Member { id, .. } => {
                let card = self.card_of(id).await?;
                let speed = time_control.map(TimeControl::speed);
                (
                    card.standings.iter().find(|(own, _)| Some(*own) == speed).map(|(_, standing)| standing.shown()),
                    card.bot,
                )
            }
            &Entrant::Engine { level } => {
                (Some(ShownRating { rating: Rating(engine::level(level)?.rating()), provisional: false }), false)
            }
            Entrant::Guest => (None, false),
        };
        Ok(PlayerView { identity: entrant.identity(), rating, bot })
    }

    /// Checks that both may play, and stores the game. It locks them, so it comes before any other write of theirs.
    ///
    /// Only the `asker` spends of their rate, so that nobody can use up another's.
    pub(crate) async fn store_new_game(
        &self,
        transaction: &mut Transaction,
        game: &Record,
        asker: Option<UserId>,
    ) -> Result<(), Error> {
        accounts::lock(transaction, game.members()).await?;
        for user in game.members() {
            accounts::require_active(&mut **transaction, user).await?;
            require_room_for_a_game(&mut **transaction, user).await?;
        }
        asker.iter().try_for_each(|asker| self.0.games.new_games.spend(asker))?;
        Ok(game.insert(transaction).await?)
    }
}

pub async fn require_room_for_a_game(db: impl AnyExecutor<'_>, user: UserId) -> Result<(), Error> {
    if count_unfinished(db, user).await? < MAX_UNFINISHED_GAMES {
        Ok(())
    } else {
        Err(Error::Full(MAX_UNFINISHED_GAMES, "unfinished games for each player"))
    }
}

pub fn new_game_id() -> GameId {
    loop {
        if let Ok(id) = Alphanumeric.sample_string(&mut rand::rng(), GameId::LENGTH).parse() {
            return id;
        }
    }
}
