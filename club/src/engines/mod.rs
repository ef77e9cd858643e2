//! The engines that members can play: those in the program, and those that the club has trained.

mod endgames;
mod fitting;

use std::sync::{Arc, Mutex, PoisonError};

use kempelen_engine::human::{Clubmate, Network};
use kempelen_game::UserId;
use kempelen_game::elo::Rating;
use kempelen_game::engines::{EngineCard, EngineChoice, EngineId, EngineMenu};
use sqlx::{AnyConnection, AnyExecutor};

pub(crate) use self::endgames::Endgames;
use crate::platform::Platform;
use crate::store::{Download, MemberColumn, OnDeletion, Store, damaged};
use crate::{Error, Invalid, Member, Principal, Resource, audit, time};

/// On the clubmates' scale, so that one rating serves against all engines. `docs/benchmarks.md` has the matches.
const LEVEL_RATINGS: [i32; 8] = [1150, 1550, 2000, 2400, 2650, 2900, 3200, 3400];
const SELF_TAUGHT_RATING: Rating = Rating(2750);
const MAX_TRAINED: i64 = 20;
const MAX_NAME_CHARACTERS: usize = 30;
/// Each takes 7 MB.
const NETWORKS_IN_MEMORY: usize = 4;

pub(crate) const MEMBER_COLUMNS: &[MemberColumn] = &[MemberColumn::new(
    "trained_engines",
    "user_id",
    OnDeletion::Run(
        "UPDATE trained_engines SET name = 'Retired opponent', network = NULL, user_id = NULL WHERE user_id = $1",
    ),
    Download::Key("opponents_trained_on_you"),
)];

pub struct Engines {
    pub(crate) endgames: Arc<Endgames>,
    store: Store,
    /// The one used last is at the end.
    networks: Mutex<Vec<(i64, Arc<Network>)>>,
}

/// An engine that has been picked for a game.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct Pick {
    pub card: EngineCard,
    pub is_blind: bool,
}

pub(crate) struct NewEngine {
    pub name: String,
    pub rating: u16,
    pub network: Network,
    pub learnt_from: Option<UserId>,
}

fn built_in(id: EngineId) -> Option<EngineCard> {
    let rating = match id {
        EngineId::Level(level) => Rating(*LEVEL_RATINGS.get(usize::from(level).checked_sub(1)?)?),
        EngineId::SelfTaught => SELF_TAUGHT_RATING,
        EngineId::Clubmate(rating) => Rating(rating.into()),
        EngineId::Trained(_) => return None,
    };
    Some(EngineCard { id, name: id.built_in_name()?, rating })
}

fn clubmates() -> impl Iterator<Item = EngineCard> {
    Clubmate::RATINGS.step_by(100).filter_map(|rating| built_in(EngineId::Clubmate(rating)))
}

fn levels() -> impl Iterator<Item = EngineCard> {
    (1..).map_while(|level| built_in(EngineId::Level(level)))
}

fn nearest(engines: impl Iterator<Item = EngineCard>, to: Rating) -> EngineCard {
    engines.min_by_key(|engine| engine.rating.0.abs_diff(to.0)).expect("the program has engines of each kind")
}

async fn trained(db: impl AnyExecutor<'_>) -> sqlx::Result<Vec<EngineCard>> {
    let rows = sqlx::query_as("SELECT id, name, rating FROM trained_engines WHERE network IS NOT NULL ORDER BY name");
    let rows: Vec<(i64, String, i64)> = rows.fetch_all(db).await?;
    let card = |(id, name, rating)| EngineCard { id: EngineId::Trained(id), name, rating: Rating(rating as i32) };
    Ok(rows.into_iter().map(card).collect())
}

/// The engine that `user`, or a guest, gets for their choice.
pub(crate) async fn pick(db: &mut AnyConnection, choice: EngineChoice, user: Option<UserId>) -> Result<Pick, Error> {
    let card = match choice {
        EngineChoice::One(id @ EngineId::Trained(_)) => {
            trained(db).await?.into_iter().find(|card| card.id == id).ok_or(Invalid::EngineRemoved)?
        }
        EngineChoice::One(id) => built_in(id).ok_or(Invalid::Engine(kempelen_game::engines::UnknownEngine))?,
        EngineChoice::Mystery if rand::random() => nearest(levels(), fitting::strength(db, user).await?),
        EngineChoice::Fitting | EngineChoice::Mystery => nearest(clubmates(), fitting::strength(db, user).await?),
    };
    Ok(Pick { card, is_blind: choice == EngineChoice::Mystery })
}

impl Engines {
    pub(crate) fn new(platform: &Platform, data_folder: &std::path::Path) -> Arc<Engines> {
        Arc::new(Engines {
            endgames: Endgames::new(data_folder),
            store: platform.store.clone(),
            networks: Mutex::default(),
        })
    }

    pub async fn menu(&self, viewer: Option<&Member>) -> Result<EngineMenu, Error> {
        let mut db = self.store.pool().acquire().await?;
        let built_in = clubmates().chain(built_in(EngineId::SelfTaught)).chain(levels());
        let engines = trained(&mut *db).await?.into_iter().chain(built_in).collect();
        Ok(EngineMenu { engines, fitting: pick(&mut db, EngineChoice::Fitting, viewer.map(Member::id)).await?.card })
    }

    pub(crate) async fn check(&self, choice: EngineChoice) -> Result<(), Error> {
        pick(&mut *self.store.pool().acquire().await?, choice, None).await.map(drop)
    }

    /// None once the engine has been removed.
    pub(crate) async fn trained_network(&self, row: i64) -> Result<Option<Arc<Network>>, Error> {
        let networks = || self.networks.lock().unwrap_or_else(PoisonError::into_inner);
        let known = networks().extract_if(.., |(id, _)| *id == row).next();
        let network = match known {
            Some((_, network)) => network,
            None => {
                let bytes =
                    sqlx::query_scalar("SELECT network FROM trained_engines WHERE id = $1 AND network IS NOT NULL");
                let Some::<Vec<u8>>(bytes) = bytes.bind(row).fetch_optional(self.store.pool()).await? else {
                    return Ok(None);
                };
                let read = tokio::task::spawn_blocking(move || Network::from_bytes(&bytes)).await;
                Arc::new(read.map_err(|_| Error::Panicked)?.map_err(damaged)?)
            }
        };
        let mut networks = networks();
        networks.push((row, network.clone()));
        let surplus = networks.len().saturating_sub(NETWORKS_IN_MEMORY);
        networks.drain(..surplus);
        Ok(Some(network))
    }

    /// The name as it would be stored, if an engine could be added under it now.
    pub(crate) async fn check_new_name(&self, name: &str) -> Result<String, Error> {
        check_new_name(&mut *self.store.pool().acquire().await?, name).await
    }

    pub(crate) async fn add(&self, admin: Option<UserId>, engine: NewEngine) -> Result<EngineCard, Error> {
        let mut transaction = self.store.begin_write().await?;
        if let Some(user) = engine.learnt_from {
            crate::accounts::lock_existing(&mut transaction, user).await?;
        }
        let name = check_new_name(&mut transaction, &engine.name).await?;
        let row = sqlx::query_scalar(
            "INSERT INTO trained_engines (name, rating, network, user_id, created_at) VALUES ($1, $2, $3, $4, $5) RETURNING id",
        )
        .bind(&name)
        .bind(i64::from(engine.rating))
        .bind(engine.network.to_bytes())
        .bind(engine.learnt_from.map(|user| user.0))
        .bind(time::wall().0)
        .fetch_one(&mut *transaction)
        .await?;
        let id = EngineId::Trained(row);
        audit::record(&mut *transaction, admin, &format!("added the opponent number {}", i64::from(id))).await?;
        transaction.commit().await?;
        Ok(EngineCard { id, name, rating: Rating(engine.rating.into()) })
    }

    /// Its games stay, and any in progress are finished by the clubmate of its rating. Doing it twice changes nothing.
    pub async fn remove(&self, principal: &Principal, id: EngineId) -> Result<(), Error> {
        principal.require_admin()?;
        let EngineId::Trained(row) = id else { return Err(Invalid::EngineBuiltIn.into()) };
        let mut transaction = self.store.begin_write().await?;
        let removal = sqlx::query("UPDATE trained_engines SET network = NULL WHERE id = $1 AND network IS NOT NULL");
        if removal.bind(row).execute(&mut *transaction).await?.rows_affected() > 0 {
            let deed = format!("removed the opponent number {}", i64::from(id));
            audit::record(&mut *transaction, principal.user(), &deed).await?;
        }
        Ok(transaction.commit().await?)
    }

    pub(crate) async fn names_trained_on(&self, user: UserId) -> sqlx::Result<Vec<String>> {
        let names = sqlx::query_scalar("SELECT name FROM trained_engines WHERE user_id = $1 ORDER BY id");
        names.bind(user.0).fetch_all(self.store.pool()).await
    }
}

async fn check_new_name(db: &mut AnyConnection, name: &str) -> Result<String, Error> {
    let name = name.split_whitespace().collect::<Vec<_>>().join(" ");
    if !(1..=MAX_NAME_CHARACTERS).contains(&name.chars().count()) || name.contains(char::is_control) {
        return Err(Invalid::EngineName { most: MAX_NAME_CHARACTERS }.into());
    }
    let others = trained(&mut *db).await?;
    if others.len() as i64 >= MAX_TRAINED {
        return Err(Error::Full(MAX_TRAINED, Resource::TrainedEngines));
    }
    // Or its games would pass for the member's in the archive.
    let member =
        sqlx::query("SELECT 1 FROM users WHERE name_key = $1").bind(name.to_lowercase()).fetch_optional(db).await?;
    let mut engines = others.into_iter().chain(clubmates()).chain(levels()).chain(built_in(EngineId::SelfTaught));
    if member.is_some() || engines.any(|engine| engine.name.to_lowercase() == name.to_lowercase()) {
        return Err(Invalid::NameTaken.into());
    }
    Ok(name)
}
