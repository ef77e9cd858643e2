//! What others can see of members: their ratings, results and games.

mod directory;
mod history;
mod results;

use std::sync::Arc;

use kempelen_game::club::{MemberCard, Profile, RatingHistory};
use kempelen_game::{Millis, UserId};

use crate::accounts::{Account, Accounts};
use crate::games::{GameFilter, Games};
use crate::notices::Notices;
use crate::paging::Paging;
use crate::platform::Platform;
use crate::store::Store;
use crate::{Error, Member, ratings};

pub struct Profiles {
    store: Store,
    accounts: Arc<Accounts>,
    notices: Arc<Notices>,
    games: Arc<Games>,
}

impl Profiles {
    pub(crate) fn new(
        platform: &Platform,
        accounts: &Arc<Accounts>,
        notices: &Arc<Notices>,
        games: &Arc<Games>,
    ) -> Arc<Profiles> {
        let (store, accounts) = (platform.store.clone(), accounts.clone());
        Arc::new(Profiles { store, accounts, notices: notices.clone(), games: games.clone() })
    }

    pub async fn card(&self, name: &str, viewer: Option<&Member>) -> Result<MemberCard, Error> {
        self.card_of(self.accounts.visible_user(name, viewer).await?).await
    }

    pub(crate) async fn card_of(&self, user: UserId) -> Result<MemberCard, Error> {
        let Account { name, bot, suspended, created_at } = self.accounts.get(user).await?;
        let standings = ratings::standings(self.store.pool(), user).await?;
        Ok(MemberCard { name, bot, online: self.notices.is_online(user), suspended, created_at, standings })
    }

    /// With an opponent, only the games against them are listed.
    pub async fn profile(
        &self,
        name: &str,
        opponent: Option<String>,
        page: u32,
        viewer: Option<&Member>,
    ) -> Result<Profile, Error> {
        let (user, hidden) =
            (self.accounts.visible_user(name, viewer).await?, self.accounts.hidden_from(viewer).await?);
        let games = self.games.of_member(name, GameFilter { opponent, ..GameFilter::default() }, viewer).await?;
        let (card, history, mut results, games) = tokio::try_join!(
            self.card_of(user),
            history::for_a_chart(self.store.pool(), user),
            results::count(self.store.pool(), user, viewer.map(|viewer| viewer.id)),
            games.page(Paging::new(page)),
        )?;
        results.head_to_head.retain(|(rival, _)| !hidden.has_member(rival));
        let listing = self.listings(vec![(user.0, card.name.clone())], &hidden).await?.remove(0);
        let is_blocked = match viewer {
            Some(viewer) => self.accounts.blocked_by(viewer.id).await?.contains(&card.name),
            None => false,
        };
        Ok(Profile { card, listing, is_blocked, history, results, games })
    }

    /// The last rating on each day that the member played.
    pub async fn rating_history(&self, name: &str, viewer: Option<&Member>) -> Result<Vec<RatingHistory>, Error> {
        history::in_steps(self.store.pool(), self.accounts.visible_user(name, viewer).await?, Millis::days(1)).await
    }
}
