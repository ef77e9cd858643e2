//! The application, as services. Each has one subject's tables, state and rules, and decides who may do what with it,
//! so that pages, API and command line share them. `docs/architecture.md` gives their order, which a test enforces.

pub mod accounts;
mod actors;
pub mod admin;
pub mod analysis;
pub mod archive;
mod audit;
pub mod backup;
pub mod boards;
pub mod challenges;
pub mod chat;
pub mod checkers;
pub mod clubhouse;
pub mod cluster;
pub mod correspondence;
pub mod engines;
mod error;
pub mod fair_play;
pub mod family;
pub mod games;
pub mod health;
pub mod identity;
pub mod inbox;
mod keys;
pub mod limits;
pub mod lobby;
pub mod mail;
pub mod notices;
pub mod opponents;
pub mod outbox;
mod paging;
pub mod personal_data;
mod platform;
pub mod pools;
pub mod profiles;
mod ratings;
pub mod reports;
pub mod roster;
mod secret;
mod store;
pub mod studies;
mod tasks;
mod text;
mod time;
mod timers;
pub mod tournaments;
pub mod training;

use std::sync::Arc;

pub use crate::accounts::{Member, Principal};
pub use crate::error::{
    ClubRule, Error, Forbidden, Invalid, LearningRule, Missing, OpenError, Resource, TournamentRule,
};
use crate::platform::Platform;
pub use crate::store::{Contents, Download, MemberColumn, OnDeletion, Storage};
use crate::store::{Store, schema};
pub use crate::tasks::contain;

/// Wires the services together, and hands them out. Clones share them.
///
/// ```
/// use kempelen_club::{Club, Storage};
///
/// # #[tokio::main]
/// # async fn main() -> Result<(), Box<dyn std::error::Error>> {
/// let folder = tempfile::tempdir()?;
/// let club = Club::open(&Storage { folder: folder.path().to_owned(), postgres_url: None }).await?;
/// club.accounts().add_user("Vera", "correct horse", false).await?;
/// assert_eq!(club.profiles().card("vera", None).await?.name, "Vera");
/// club.close().await;
/// # Ok(())
/// # }
/// ```
#[derive(Clone)]
pub struct Club(Arc<Services>);

struct Services {
    platform: Platform,
    other_stores: [Store; 2],
    accounts: Arc<accounts::Accounts>,
    admin: Arc<admin::Admin>,
    analysis: Arc<analysis::Analysis>,
    archive: Arc<archive::Archive>,
    backup: Arc<backup::Backup>,
    boards: Arc<boards::Boards>,
    challenges: Arc<challenges::Challenges>,
    chat: Arc<chat::Chat>,
    checkers: Arc<checkers::Checkers>,
    clubhouse: Arc<clubhouse::Clubhouse>,
    correspondence: Arc<correspondence::Correspondence>,
    family: Arc<family::Family>,
    health: Arc<health::Health>,
    identity: Arc<identity::Identity>,
    inbox: Arc<inbox::Inbox>,
    mail: Arc<mail::Mail>,
    reports: Arc<reports::Reports>,
    roster: Arc<roster::Roster>,
    engines: Arc<engines::Engines>,
    fair_play: Arc<fair_play::FairPlay>,
    games: Arc<games::Games>,
    lobby: Arc<lobby::Lobby>,
    notices: Arc<notices::Notices>,
    opponents: Arc<opponents::Opponents>,
    personal_data: Arc<personal_data::PersonalData>,
    profiles: Arc<profiles::Profiles>,
    studies: Arc<studies::Studies>,
    tournaments: Arc<tournaments::Tournaments>,
    training: Arc<training::Training>,
}

impl Club {
    /// Opens the databases, creating or migrating them as needed. Commands may do so beside a running server.
    pub async fn open(storage: &Storage) -> Result<Club, OpenError> {
        let platform = Platform::new(Store::open(storage, &schema::MAIN).await?);
        let analysis_store = Store::open(storage, &schema::ANALYSIS).await?;
        let archive_store = Store::open(storage, &schema::ARCHIVE).await?;
        ratings::replay_if_stale(&platform.store).await.map_err(|cause| OpenError::Migrate(cause.into()))?;

        let (health, identity) = (health::Health::new(&platform), identity::Identity::new(&platform));
        let accounts = accounts::Accounts::new(&platform);
        let notices = notices::Notices::new(&platform);
        let mail = mail::Mail::new(&platform, &identity, &health);
        let inbox = inbox::Inbox::new(&platform, &identity, &notices);
        let engines = engines::Engines::new(&platform, &storage.folder);
        let games = games::Games::new(&platform, &accounts, &notices, &engines);
        let archive = archive::Archive::new(&platform, &archive_store, &storage.folder, &accounts, &games);
        let analysis = analysis::Analysis::new(&platform, &analysis_store, &games, &archive);
        let boards = boards::Boards::new(&platform, &accounts, &engines, &games, &archive);
        let challenges = challenges::Challenges::new(&platform, &accounts, &notices, &games);
        let chat = chat::Chat::new(&platform, &accounts, &games);
        let clubhouse = clubhouse::Clubhouse::new(&platform, &identity);
        let correspondence = correspondence::Correspondence::new(&platform, &games);
        let reports = reports::Reports::new(&platform, &accounts, &games);
        let roster = roster::Roster::new(&platform, &accounts);
        let checkers = checkers::Checkers::new(&platform, &engines, &games, &archive);
        let opponents = opponents::Opponents::new(&platform, &accounts, &engines, &games, &archive);
        let profiles = profiles::Profiles::new(&platform, &accounts, &notices, &games);
        let tournaments = tournaments::Tournaments::new(&platform, &accounts, &notices, &games, &archive);
        let training = training::Training::new(&platform, &analysis_store, &games, &archive, &analysis);
        let studies = studies::Studies::new(&platform, &accounts, &games, &archive, &training);
        let backup = backup::Backup::new(
            &platform,
            [&archive_store, &analysis_store, &platform.store],
            &identity,
            &health,
            &archive,
        );
        let fair_play = fair_play::FairPlay::new(&platform, &analysis_store, &accounts, &games, &archive);
        let lobby = Arc::new(lobby::Lobby {
            store: platform.store.clone(),
            accounts: accounts.clone(),
            notices: notices.clone(),
            games: games.clone(),
            boards: boards.clone(),
            challenges: challenges.clone(),
            clubhouse: clubhouse.clone(),
            tournaments: tournaments.clone(),
        });
        let personal_data = Arc::new(personal_data::PersonalData {
            store: platform.store.clone(),
            outbox: platform.outbox.clone(),
            accounts: accounts.clone(),
            games: games.clone(),
            archive: archive.clone(),
            analysis: analysis.clone(),
            boards: boards.clone(),
            challenges: challenges.clone(),
            chat: chat.clone(),
            correspondence: correspondence.clone(),
            engines: engines.clone(),
            inbox: inbox.clone(),
            reports: reports.clone(),
            opponents: opponents.clone(),
            profiles: profiles.clone(),
            studies: studies.clone(),
            training: training.clone(),
            tournaments: tournaments.clone(),
        });
        let family = Arc::new(family::Family {
            store: platform.store.clone(),
            outbox: platform.outbox.clone(),
            accounts: accounts.clone(),
            games: games.clone(),
            personal_data: personal_data.clone(),
        });
        let admin = Arc::new(admin::Admin {
            store: platform.store.clone(),
            outbox: platform.outbox.clone(),
            accounts: accounts.clone(),
            backup: backup.clone(),
            boards: boards.clone(),
            chat: chat.clone(),
            games: games.clone(),
            health: health.clone(),
            identity: identity.clone(),
            mail: mail.clone(),
            notices: notices.clone(),
            personal_data: personal_data.clone(),
            reports: reports.clone(),
            opened_at: time::steady(),
        });
        Ok(Club(Arc::new(Services {
            platform,
            other_stores: [archive_store, analysis_store],
            accounts,
            admin,
            analysis,
            archive,
            backup,
            boards,
            challenges,
            chat,
            checkers,
            clubhouse,
            correspondence,
            family,
            health,
            identity,
            inbox,
            mail,
            reports,
            roster,
            engines,
            fair_play,
            games,
            lobby,
            notices,
            opponents,
            personal_data,
            profiles,
            studies,
            tournaments,
            training,
        })))
    }

    /// Takes up the unfinished games and the background work. Only a server does this.
    pub async fn start(&self) -> Result<(), Error> {
        let Services { platform, accounts, analysis, archive, boards, challenges, fair_play, games, notices, .. } =
            &*self.0;
        platform.tasks.spawn(time::keep_pulse());
        platform.timers.start(&platform.tasks).await?;
        accounts.start();
        notices.start();
        games.start().await?;
        archive.start();
        analysis.start().await?;
        boards.start().await?;
        challenges.start();
        fair_play.start().await?;
        self.tournaments().start();
        self.training().start();
        self.inbox().start();
        self.reports().start();
        platform.outbox.start(&platform.tasks);
        Ok(())
    }

    /// Succeeds if the database answers.
    pub async fn check_health(&self) -> Result<(), Error> {
        sqlx::query("SELECT 1").execute(self.0.platform.store.pool()).await?;
        Ok(())
    }

    /// Stops all background work. Whatever was acknowledged is already on disk.
    pub async fn close(&self) {
        let Services { platform, other_stores, .. } = &*self.0;
        platform.tasks.stop().await;
        platform.cluster.leave().await;
        for store in other_stores.iter().chain([&platform.store]) {
            store.close().await;
        }
    }

    pub fn cluster(&self) -> &Arc<cluster::Cluster> {
        &self.0.platform.cluster
    }

    pub fn outbox(&self) -> &Arc<outbox::Outbox> {
        &self.0.platform.outbox
    }

    pub fn accounts(&self) -> &Arc<accounts::Accounts> {
        &self.0.accounts
    }

    pub fn admin(&self) -> &Arc<admin::Admin> {
        &self.0.admin
    }

    pub fn analysis(&self) -> &Arc<analysis::Analysis> {
        &self.0.analysis
    }

    pub fn archive(&self) -> &Arc<archive::Archive> {
        &self.0.archive
    }

    pub fn backup(&self) -> &Arc<backup::Backup> {
        &self.0.backup
    }

    pub fn boards(&self) -> &Arc<boards::Boards> {
        &self.0.boards
    }

    pub fn challenges(&self) -> &Arc<challenges::Challenges> {
        &self.0.challenges
    }

    pub fn chat(&self) -> &Arc<chat::Chat> {
        &self.0.chat
    }

    pub fn checkers(&self) -> &Arc<checkers::Checkers> {
        &self.0.checkers
    }

    pub fn clubhouse(&self) -> &Arc<clubhouse::Clubhouse> {
        &self.0.clubhouse
    }

    pub fn correspondence(&self) -> &Arc<correspondence::Correspondence> {
        &self.0.correspondence
    }

    pub fn family(&self) -> &Arc<family::Family> {
        &self.0.family
    }

    pub fn health(&self) -> &Arc<health::Health> {
        &self.0.health
    }

    pub fn identity(&self) -> &Arc<identity::Identity> {
        &self.0.identity
    }

    pub fn inbox(&self) -> &Arc<inbox::Inbox> {
        &self.0.inbox
    }

    pub fn mail(&self) -> &Arc<mail::Mail> {
        &self.0.mail
    }

    pub fn reports(&self) -> &Arc<reports::Reports> {
        &self.0.reports
    }

    pub fn roster(&self) -> &Arc<roster::Roster> {
        &self.0.roster
    }

    pub fn engines(&self) -> &Arc<engines::Engines> {
        &self.0.engines
    }

    pub fn fair_play(&self) -> &Arc<fair_play::FairPlay> {
        &self.0.fair_play
    }

    pub fn games(&self) -> &Arc<games::Games> {
        &self.0.games
    }

    pub fn lobby(&self) -> &Arc<lobby::Lobby> {
        &self.0.lobby
    }

    pub fn notices(&self) -> &Arc<notices::Notices> {
        &self.0.notices
    }

    pub fn opponents(&self) -> &Arc<opponents::Opponents> {
        &self.0.opponents
    }

    pub fn personal_data(&self) -> &Arc<personal_data::PersonalData> {
        &self.0.personal_data
    }

    pub fn profiles(&self) -> &Arc<profiles::Profiles> {
        &self.0.profiles
    }

    pub fn tournaments(&self) -> &Arc<tournaments::Tournaments> {
        &self.0.tournaments
    }

    pub fn studies(&self) -> &Arc<studies::Studies> {
        &self.0.studies
    }

    pub fn training(&self) -> &Arc<training::Training> {
        &self.0.training
    }
}
