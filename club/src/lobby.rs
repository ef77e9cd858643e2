//! What the home page shows.

use std::sync::Arc;

use kempelen_game::GameKind;
use kempelen_game::club::LobbyView;

use crate::accounts::{Accounts, Hidden};
use crate::boards::Boards;
use crate::challenges::Challenges;
use crate::clubhouse::Clubhouse;
use crate::games::Games;
use crate::notices::Notices;

use crate::store::Store;
use crate::tournaments::{Listing, Tournaments};
use crate::{Error, Forbidden, Member, accounts, ratings, time};

/// As many as fit on the page.
const LISTED_GAMES: i64 = 8;
const LISTED_TOURNAMENTS: usize = 4;
const LISTED_MEMBERS: usize = 30;

pub struct Lobby {
    pub(crate) store: Store,
    pub(crate) accounts: Arc<Accounts>,
    pub(crate) notices: Arc<Notices>,
    pub(crate) games: Arc<Games>,
    pub(crate) boards: Arc<Boards>,
    pub(crate) challenges: Arc<Challenges>,
    pub(crate) clubhouse: Arc<Clubhouse>,
    pub(crate) tournaments: Arc<Tournaments>,
}

impl Lobby {
    /// The viewer's own games are listed whatever their kind.
    pub async fn view(&self, viewer: Option<&Member>, kind: GameKind) -> Result<LobbyView, Error> {
        let offers_checkers = accounts::offers_checkers(self.store.pool()).await?;
        if !kind.is_chess() && !offers_checkers {
            return Err(Forbidden::CheckersOff.into());
        }
        let (mut standings, yours) = match viewer {
            Some(member) => {
                (ratings::standings(self.store.pool(), member.id).await?, self.games.unfinished(member).await?)
            }
            None => Default::default(),
        };
        standings.retain(|(pool, _)| pool.kind() == kind);
        let hidden = self.accounts.hidden_from(viewer).await?;
        let mut live = self.games.in_progress(kind, LISTED_GAMES, &hidden).await?;
        let mut boards = self.boards.list();
        boards.iter_mut().for_each(|board| hidden.mask_board(board));
        live.retain(|game| yours.iter().all(|own| own.info.id != game.info.id));
        let mut tournaments = self.tournaments.list(Listing::Open, viewer.map(Member::id), 1, &hidden).await?.rows;
        // One that nobody has closed must not crowd out tonight's.
        tournaments.sort_by_key(|card| (card.settings.starts_at - time::wall()).0.abs());
        tournaments.truncate(LISTED_TOURNAMENTS);
        Ok(LobbyView {
            tournaments,
            standings,
            offers_checkers,
            noticeboard: self.clubhouse.noticeboard().await?,
            boards,
            online: self.online(&hidden).await?,
            seeks: self.challenges.seeks(kind, &hidden).await?,
            yours,
            live,
            finished: self.games.latest_results(kind, LISTED_GAMES, viewer, &hidden).await?,
        })
    }

    async fn online(&self, hidden: &Hidden) -> sqlx::Result<(Vec<String>, usize)> {
        let mut online = Vec::from_iter(self.notices.online());
        online.retain(|&user| !hidden.has_user(user));
        if online.is_empty() {
            return Ok(Default::default());
        }
        online.sort_unstable();
        let listed: Vec<String> = online.iter().take(LISTED_MEMBERS).map(ToString::to_string).collect();
        let query = format!("SELECT name FROM users WHERE id IN ({}) ORDER BY name_key", listed.join(", "));
        Ok((sqlx::query_scalar(sqlx::AssertSqlSafe(query)).fetch_all(self.store.pool()).await?, online.len()))
    }
}
