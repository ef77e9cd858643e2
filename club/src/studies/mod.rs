//! Studies, which several people edit and follow at once, and the lessons that coaches set.

mod access;
mod chapters;
mod commands;
mod deletions;
mod editing;
mod exercises;
mod files;
mod following;
mod lessons;
mod revisions;
mod sharing;
mod worksheets;

use std::collections::HashMap;
use std::sync::{Arc, Mutex};

use kempelen_game::{Millis, UserId};
use kempelen_learning::Nonce;
use kempelen_learning::study::{Right, StudyCard, StudyView};
use serde_json::{Value, json};
use sqlx::AnyPool;
use tokio::sync::broadcast;

pub use self::following::Follower;
use self::following::Signal;
use crate::accounts::{self, Accounts};
use crate::archive::Archive;
use crate::cluster::Cluster;
use crate::games::Games;
use crate::platform::Platform;
use crate::store::{Download, MemberColumn, OnDeletion, Store, from_json, rows_as_json};
use crate::training::Training;
use crate::{Error, Member, Principal, Resource, text, time};

const LEARNING: Download = Download::Key("lessons");
pub(crate) const MEMBER_COLUMNS: &[MemberColumn] = &[
    MemberColumn::new("studies", "owner", OnDeletion::DeleteRows, Download::Key("studies")),
    MemberColumn::new("study_members", "user_id", OnDeletion::DeleteRows, LEARNING),
    MemberColumn::new("chapter_results", "user_id", OnDeletion::DeleteRows, LEARNING),
    MemberColumn::new("lessons", "coach", OnDeletion::DeleteRows, LEARNING),
];

const MAX_STUDIES_EACH: i64 = 200;
const MAX_NAME_CHARS: usize = 100;
/// A coach who closes the page leads no longer than a club night.
const LEAD_LASTS: Millis = Millis::seconds(3 * 3_600);

pub struct Studies {
    store: Store,
    cluster: Arc<Cluster>,
    accounts: Arc<Accounts>,
    games: Arc<Games>,
    /// Its pool reads and writes the PGN.
    archive: Arc<Archive>,
    training: Arc<Training>,
    channels: Mutex<HashMap<i64, broadcast::Sender<Signal>>>,
}

impl Studies {
    pub(crate) fn new(
        platform: &Platform,
        accounts: &Arc<Accounts>,
        games: &Arc<Games>,
        archive: &Arc<Archive>,
        training: &Arc<Training>,
    ) -> Arc<Studies> {
        let studies = Arc::new(Studies {
            store: platform.store.clone(),
            cluster: platform.cluster.clone(),
            accounts: accounts.clone(),
            games: games.clone(),
            archive: archive.clone(),
            training: training.clone(),
            channels: Mutex::default(),
        });
        studies.listen_to_other_servers();
        studies
    }

    /// The principal's own and shared ones first, and then the latest that are open to them.
    pub async fn list(&self, principal: &Principal) -> Result<Vec<StudyCard>, Error> {
        let (mut cards, hidden) = (
            access::cards(self.db(), principal.user(), None).await?,
            self.accounts.hidden_from_principal(principal).await?,
        );
        cards.iter_mut().for_each(|card| hidden.mask_name(&mut card.owner));
        Ok(cards)
    }

    /// It has a chapter for each game of `pgn`, or one empty chapter. Returns its id.
    pub async fn create(&self, member: &Member, nonce: Nonce, name: &str, pgn: Option<Vec<u8>>) -> Result<i64, Error> {
        let (name_in_file, drafts) = match pgn {
            Some(pgn) => self.archive.read(member.into(), move || files::read(&pgn)).await??,
            None => (None, vec![chapters::Draft::of_position("", "")?]),
        };
        let name = match name_in_file.filter(|_| name.trim().is_empty()) {
            Some(name) => name,
            None => text::required_line("The study's name", name, MAX_NAME_CHARS)?,
        };
        let mut transaction = self.store.begin_write().await?;
        accounts::lock_existing(&mut transaction, member.id).await?;
        let own = sqlx::query_as("SELECT id, nonce FROM studies WHERE owner = $1").bind(member.id.0);
        let own: Vec<(i64, Nonce)> = own.fetch_all(&mut *transaction).await?;
        if let Some(&(id, _)) = own.iter().find(|&&(_, made_by)| made_by == nonce) {
            return Ok(id);
        }
        if own.len() as i64 >= MAX_STUDIES_EACH {
            return Err(Error::Full(MAX_STUDIES_EACH, Resource::Studies));
        }
        let add = sqlx::query_scalar(
            "INSERT INTO studies (owner, nonce, name, changed_at) VALUES ($1, $2, $3, $4) RETURNING id",
        );
        let added: Vec<i64> =
            add.bind(member.id.0).bind(nonce).bind(name).bind(time::wall().0).fetch_all(&mut *transaction).await?;
        chapters::add(&mut transaction, added[0], nonce, drafts).await?;
        transaction.commit().await?;
        Ok(added[0])
    }

    /// All but the chapters' moves.
    pub async fn view(&self, principal: &Principal, id: i64) -> Result<StudyView, Error> {
        let mut card = self.open(principal, id).await?;
        self.accounts.hidden_from_principal(principal).await?.mask_name(&mut card.owner);
        let spot = sqlx::query_scalar("SELECT spot FROM studies WHERE id = $1 AND spot IS NOT NULL AND led_at > $2");
        let spot: Option<String> = spot.bind(id).bind(time::wall().0 - LEAD_LASTS.0).fetch_optional(self.db()).await?;
        let owner = principal.member().filter(|_| card.right == Right::Own);
        Ok(StudyView {
            chapters: chapters::cards(self.db(), id, principal.user()).await?,
            spot: spot.as_deref().map(from_json).transpose()?,
            shares: if owner.is_some() { sharing::list(self.db(), id).await? } else { Vec::new() },
            groups: sharing::groups_for(self.db(), owner).await?,
            deletions: if card.right >= Right::Edit { deletions::list(self.db(), id).await? } else { Vec::new() },
            card,
        })
    }

    /// For reading its moves, which would be help in a rated game.
    async fn open(&self, principal: &Principal, id: i64) -> Result<StudyCard, Error> {
        self.games.require_no_rated_game(principal).await?;
        access::require(self.db(), principal.user(), id, Right::Read).await
    }

    /// For their download. Their own studies are in it as PGN.
    pub(crate) async fn data_of(&self, user: UserId) -> sqlx::Result<Value> {
        let rows = |query| rows_as_json(self.db(), query, user);
        Ok(json!({
            "shared_with_you": rows("SELECT study_id, can_edit FROM study_members WHERE user_id = $1").await?,
            "results": rows("SELECT chapter_id, mistakes, game_id FROM chapter_results WHERE user_id = $1").await?,
            "set": rows("SELECT group_name, study_id, puzzles, set_at FROM lessons WHERE coach = $1").await?,
        }))
    }

    fn db(&self) -> &AnyPool {
        self.store.pool()
    }
}
