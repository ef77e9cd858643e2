//! Keeps juniors out of sight of outsiders: visitors, and members whom the club has not approved.

use std::sync::Arc;

use kempelen_archive::index::{HiddenNames, Index};
use kempelen_game::boards::{Admission, BoardView, Condition};
use kempelen_game::club::ANONYMOUS;
use kempelen_game::view::{GameInfo, Identity, PlayerView};
use kempelen_game::{Side, UserId};
use tokio::sync::watch;

use super::Accounts;
use super::principal::{Member, Principal};
use crate::{Error, Missing, time};

/// Someone who plays in tournaments without an account counts as a junior until the year in which they turn this.
const ADULT_AGE: i16 = 19;

#[derive(Default)]
pub struct Juniors {
    /// The id, name and real name of each. Someone without an account has only the last.
    rows: Vec<(i64, String, String)>,
    names: HiddenNames,
}

/// Whom a viewer may not see. A connection can keep it, since it also hides those who become juniors later.
#[derive(Clone, Default)]
pub struct Hidden(Option<(Arc<Juniors>, watch::Receiver<Arc<Juniors>>)>);

impl Hidden {
    /// Whether the viewer is no approved member, and so sees no real names either.
    pub fn is_outsider(&self) -> bool {
        self.0.is_some()
    }

    fn any(&self, is_among: impl Fn(&Juniors) -> bool) -> bool {
        self.0.as_ref().is_some_and(|(first, latest)| is_among(first) || is_among(&latest.borrow()))
    }

    pub fn has_user(&self, user: UserId) -> bool {
        self.any(|juniors| juniors.rows.iter().any(|(id, ..)| *id == user.0))
    }

    /// By the name of their account.
    pub fn has_member(&self, name: &str) -> bool {
        self.any(|juniors| juniors.names.has_handle(name))
    }

    /// By a name of any kind, as a file or an organiser may have written it.
    pub fn has_person(&self, name: &str) -> bool {
        self.any(|juniors| juniors.names.has(name))
    }

    pub(crate) fn without_games(&self, index: Index) -> Index {
        match &self.0 {
            Some((juniors, _)) => index.without(&juniors.names),
            None => index,
        }
    }

    pub(crate) fn is_anyone(&self) -> bool {
        self.any(|juniors| !juniors.rows.is_empty())
    }

    pub fn mask_name(&self, name: &mut String) {
        if self.has_member(name) {
            ANONYMOUS.clone_into(name);
        }
    }

    fn mask_identity(&self, identity: &mut Identity) {
        if let Identity::Member { name } = identity {
            self.mask_name(name);
        }
    }

    /// In a small club the rating would tell who it is.
    pub fn mask_player(&self, player: &mut PlayerView) {
        if matches!(&player.identity, Identity::Member { name } if self.has_member(name)) {
            (player.identity, player.rating) = (Identity::Member { name: ANONYMOUS.to_owned() }, None);
        }
    }

    pub fn mask_game(&self, info: &mut GameInfo) {
        Side::BOTH.into_iter().for_each(|side| self.mask_player(&mut info.players[side]));
    }

    pub fn mask_board(&self, board: &mut BoardView) {
        let seated = board.seat.iter_mut().map(|seat| &mut seat.person);
        let queued = board.queue.iter_mut().map(|waiting| &mut waiting.person);
        seated.chain(queued).for_each(|person| self.mask_identity(person));
        board.dismissed.retain(|(person, _)| !self.has_member(&person.to_string()));
        if let Condition::NeedsHelp { stopped_by: Some(person), .. } = &mut board.condition {
            self.mask_identity(person);
        }
        if let Admission::Named { names } = &mut board.settings.admission {
            names.retain(|name| !self.has_member(name));
        }
        if let Some(replay) = &mut board.replay {
            let players = replay.title.split(" – ").map(|name| if self.has_person(name) { ANONYMOUS } else { name });
            replay.title = players.collect::<Vec<_>>().join(" – ");
        }
    }
}

impl Accounts {
    pub async fn hidden_from(&self, viewer: Option<&Member>) -> Result<Hidden, Error> {
        if viewer.is_some_and(|viewer| viewer.is_approved) {
            return Ok(Hidden(None));
        }
        Ok(Hidden(Some((self.read_juniors().await?, self.juniors.subscribe()))))
    }

    pub(crate) async fn hidden_from_principal(&self, principal: &Principal) -> Result<Hidden, Error> {
        if matches!(principal, Principal::CommandLine) {
            Ok(Hidden(None))
        } else {
            self.hidden_from(principal.member()).await
        }
    }

    /// As [`Accounts::user_named`]. To an outsider a junior does not exist, nor does anyone who has not joined yet.
    pub async fn visible_user(&self, name: &str, viewer: Option<&Member>) -> Result<UserId, Error> {
        let user = self.user_named(name).await?;
        if viewer.is_some_and(|viewer| viewer.is_approved) {
            return Ok(user);
        }
        let public = sqlx::query("SELECT 1 FROM users WHERE id = $1 AND junior + waiting = 0 AND password_hash <> ''");
        public.bind(user.0).fetch_optional(self.db()).await?.map(|_| user).ok_or(Error::NotFound(Missing::Member))
    }

    /// Those who hold a [`Hidden`] hear of any change.
    pub(super) async fn read_juniors(&self) -> sqlx::Result<Arc<Juniors>> {
        let now = jiff::Timestamp::from_millisecond(time::wall().0).unwrap_or_default();
        let rows = sqlx::query_as(
            "SELECT id, name, real_name FROM users WHERE junior = 1
             UNION ALL SELECT CAST(0 AS BIGINT), '', name FROM people
             WHERE birth_year > $1 OR user_id IN (SELECT id FROM users WHERE junior = 1) ORDER BY 1, 3",
        );
        let adults_year = now.to_zoned(jiff::tz::TimeZone::UTC).year() - ADULT_AGE;
        let rows: Vec<(i64, String, String)> = rows.bind(i64::from(adults_year)).fetch_all(self.db()).await?;
        let known = self.juniors.borrow().clone();
        if known.rows == rows {
            return Ok(known);
        }
        let handles = rows.iter().map(|(_, name, _)| name.as_str()).filter(|name| !name.is_empty());
        let names = HiddenNames::new(handles, rows.iter().map(|(.., real_name)| real_name.as_str()));
        let fresh = Arc::new(Juniors { rows, names });
        self.juniors.send_replace(fresh.clone());
        Ok(fresh)
    }
}
