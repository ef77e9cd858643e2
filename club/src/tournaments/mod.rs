//! Tournaments, over the board and on screen.
//!
//! A tournament is changed as a whole: it is read, an [`Event`] is edited in memory, and the difference is stored if
//! nobody has stored another revision meanwhile. So pairing never holds the database, and any server may do it.

mod chat;
mod club_rating;
mod commands;
mod event;
mod files;
mod lists;
mod news;
mod people;
mod play;
mod privacy;
mod records;
mod storage;

use std::collections::HashMap;
use std::sync::{Arc, Mutex, PoisonError};

use kempelen_game::UserId;
use kempelen_game::tournaments::{TournamentId, Warning};
use sqlx::AnyPool;

use self::event::Event;
pub use self::lists::Listing;
use self::news::Shown;
use crate::accounts::{Accounts, MEMBER_BARRED, MEMBER_DELETED};
use crate::archive::Archive;
use crate::games::{GAME_CREATED, GAME_ENDED, Games};
use crate::limits::{Rate, RateLimit, Source};
use crate::notices::Notices;
use crate::outbox::{Outbox, Runs, Topic};
use crate::platform::Platform;
use crate::pools::{Class, Pool, Priority};
use crate::store::{Download, MemberColumn, OnDeletion, Store};
use crate::tasks::Tasks;
use crate::{Error, Resource};

/// It has pairings whose games are still to be made.
const PAIRED: Topic<TournamentId> = Topic::new("tournament paired");
const RESULTS_CHANGED: Topic<TournamentId> = Topic::new("results over the board changed");
/// The moves of this pairing, or what their tags say.
const RECORD_CHANGED: Topic<i64> = Topic::new("pairing's record changed");

const OWN: Download = Download::Key("tournaments");
pub(crate) const MEMBER_COLUMNS: &[MemberColumn] = &[
    MemberColumn::new("people", "user_id", OnDeletion::ByOutbox, OWN),
    MemberColumn::new("tournaments", "organiser_id", OnDeletion::Keep("the tournament is the club's"), OWN),
    MemberColumn::new("tournament_log", "user_id", OnDeletion::Keep("corrections stay on the record"), OWN),
    MemberColumn::new("tournament_chat", "user_id", OnDeletion::DeleteRows, OWN),
];

const WORK: Class = Class { work: Resource::TournamentChanges, at_once: 2, waiting: 64, waiting_each: 64 };
const ATTEMPTS: usize = 8;
const KEPT_IN_MEMORY: usize = 32;
const QUEUES: usize = 16;

pub struct Tournaments {
    store: Store,
    tasks: Tasks,
    outbox: Arc<Outbox>,
    accounts: Arc<Accounts>,
    notices: Arc<Notices>,
    games: Arc<Games>,
    archive: Arc<Archive>,
    work: Pool,
    /// By id, so that one server's changes to a tournament do not overtake each other.
    queues: [tokio::sync::Mutex<()>; QUEUES],
    shown: Mutex<HashMap<TournamentId, Arc<Shown>>>,
    reading: tokio::sync::Mutex<()>,
    /// Organisers are not held to it.
    commands: RateLimit<UserId>,
    chat_lines: RateLimit<UserId>,
}

/// Who makes a change, and whether they have seen its warnings.
#[derive(Clone, Copy)]
struct Author {
    user: Option<UserId>,
    accepts_warnings: bool,
}

impl Author {
    const SITE: Author = Author { user: None, accepts_warnings: true };
}

impl Tournaments {
    pub(crate) fn new(
        Platform { store, tasks, outbox, .. }: &Platform,
        accounts: &Arc<Accounts>,
        notices: &Arc<Notices>,
        games: &Arc<Games>,
        archive: &Arc<Archive>,
    ) -> Arc<Tournaments> {
        let service = Arc::new(Tournaments {
            store: store.clone(),
            tasks: tasks.clone(),
            outbox: outbox.clone(),
            accounts: accounts.clone(),
            notices: notices.clone(),
            games: games.clone(),
            archive: archive.clone(),
            work: Pool::new(Priority::Awaited, WORK),
            queues: Default::default(),
            shown: Mutex::default(),
            reading: Default::default(),
            commands: RateLimit::new(Resource::TournamentChanges, Rate::one_in(2, 20)),
            chat_lines: RateLimit::new(Resource::ChatLines, Rate::one_in(3, 5)),
        });
        outbox.subscribe(PAIRED, "make tournament games", Runs::InServer, &service, Self::make_games);
        outbox.subscribe(GAME_CREATED, "adopt board game", Runs::InServer, &service, Self::follow_board_games);
        outbox.subscribe(GAME_ENDED, "score tournament game", Runs::InServer, &service, Self::follow_games);
        outbox.subscribe(RESULTS_CHANGED, "rate over the board", Runs::Anywhere, &service, Self::rate);
        outbox.subscribe(RECORD_CHANGED, "archive pairing", Runs::Anywhere, &service, Self::archive_records);
        outbox.subscribe(MEMBER_BARRED, "withdraw from tournaments", Runs::Anywhere, &service, Self::withdraw_barred);
        outbox.subscribe(MEMBER_DELETED, "erase from tournaments", Runs::Anywhere, &service, Self::erase);
        service
    }

    fn db(&self) -> &AnyPool {
        self.store.pool()
    }

    fn queue(&self, id: TournamentId) -> &tokio::sync::Mutex<()> {
        &self.queues[id.0.unsigned_abs() as usize % QUEUES]
    }

    /// As it is stored now. It is read only if its revision has changed.
    async fn current(&self, id: TournamentId) -> Result<Arc<Shown>, Error> {
        let shown = || self.shown.lock().unwrap_or_else(PoisonError::into_inner);
        let revision = storage::revision(self.db(), id).await?;
        let known = || shown().get(&id).filter(|known| known.event.revision >= revision).cloned();
        if let Some(known) = known() {
            return Ok(known);
        }
        // Or every open page would read it at once.
        let _alone = self.reading.lock().await;
        if let Some(known) = known() {
            return Ok(known);
        }
        let fresh = Arc::new(Shown::new(storage::load(&self.store, id).await?));
        let mut shown = shown();
        if shown.len() >= KEPT_IN_MEMORY {
            shown.clear();
        }
        shown.insert(id, fresh.clone());
        Ok(fresh)
    }

    /// Returns the warnings that kept it from being made, if there were any.
    async fn change<Edit>(&self, id: TournamentId, author: Author, edit: Edit) -> Result<Vec<Warning>, Error>
    where
        Edit: Fn(&mut Event) -> Result<(), Error> + Send + Sync + 'static,
    {
        let (edit, _turn) = (Arc::new(edit), self.queue(id).lock().await);
        for _ in 0..ATTEMPTS {
            let (before, edit) = (self.current(id).await?, edit.clone());
            let work = move |_: &mut ()| {
                let mut after = before.event.clone();
                edit(&mut after)?;
                after.settle();
                Ok::<_, Error>((after != before.event).then_some((before, after)))
            };
            let Some((before, after)) = self.work.run(Source::Site, work).await?? else { return Ok(Vec::new()) };
            if !after.warnings.is_empty() && !author.accepts_warnings {
                return Ok(after.warnings);
            } else if self.save(&before.event, &after, author.user).await? {
                return Ok(Vec::new());
            }
        }
        Err(Error::Busy)
    }
}
