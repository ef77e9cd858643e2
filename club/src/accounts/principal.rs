//! Who is asking.

use std::net::IpAddr;

use kempelen_game::UserId;
use kempelen_game::club::{Preferences, Scope, Viewer};
use serde::{Deserialize, Serialize};
use sqlx::any::AnyRow;
use sqlx::{FromRow, Row};

use crate::limits::Source;
use crate::store::Columns;
use crate::{Error, Forbidden};

/// On whose behalf a service is called.
#[derive(Clone, Debug)]
pub enum Principal {
    Visitor(IpAddr),
    Member(Member),
    /// An admin without an account: whoever can run the program can already change its database.
    CommandLine,
    /// The site's own work, which sees only what any visitor may.
    Site,
}

impl Principal {
    pub fn member(&self) -> Option<&Member> {
        if let Principal::Member(member) = self { Some(member) } else { None }
    }

    pub fn require_member(&self) -> Result<&Member, Error> {
        self.member().ok_or(Error::NotLoggedIn)
    }

    pub(crate) fn user(&self) -> Option<UserId> {
        self.member().map(Member::id)
    }

    pub(crate) fn is_admin(&self) -> bool {
        self.require_admin().is_ok()
    }

    pub(crate) fn require_admin(&self) -> Result<(), Error> {
        if matches!(self, Principal::CommandLine) { Ok(()) } else { self.require_member()?.require_admin() }
    }

    pub(crate) fn require_login(&self) -> Result<(), Error> {
        if matches!(self, Principal::CommandLine) { Ok(()) } else { self.require_member().map(drop) }
    }

    /// Whom their work is counted against.
    pub fn source(&self) -> Source {
        match self {
            &Principal::Visitor(address) => address.into(),
            Principal::Member(member) => member.into(),
            Principal::CommandLine | Principal::Site => Source::Site,
        }
    }
}

impl From<&Member> for Principal {
    fn from(member: &Member) -> Principal {
        Principal::Member(member.clone())
    }
}

/// Someone who has proved who they are, by a session or an API token. Only the club makes these.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Member {
    pub(crate) id: UserId,
    pub(crate) name: String,
    pub(crate) admin: bool,
    pub(crate) credential_hash: Vec<u8>,
    bot: bool,
    /// By that role, or as an admin.
    can_organise: bool,
    is_offered_checkers: bool,
    /// The club knows who this is.
    pub(crate) is_approved: bool,
    pub(crate) is_junior: bool,
    pub(crate) chats_by_presets: bool,
    is_guardian: bool,
    preferences: Preferences,
    /// Only a token has scopes.
    scopes: Option<Vec<Scope>>,
}

impl From<&Member> for Source {
    fn from(member: &Member) -> Source {
        Source::Member(member.id)
    }
}

/// What a member is known by, from which any server can look them up.
#[derive(Serialize, Deserialize)]
pub struct Credential {
    pub(super) hash: Vec<u8>,
    pub(super) is_token: bool,
}

impl Member {
    pub(crate) fn credential(&self) -> Credential {
        Credential { hash: self.credential_hash.clone(), is_token: self.scopes.is_some() }
    }

    pub fn viewer(&self) -> Viewer {
        let plays_checkers = self.is_offered_checkers && self.preferences.checkers;
        Viewer {
            id: self.id,
            name: self.name.clone(),
            admin: self.admin,
            can_organise: self.can_organise,
            plays_checkers,
            chats_by_presets: self.chats_by_presets,
            is_guardian: self.is_guardian,
            preferences: self.preferences,
        }
    }

    pub fn id(&self) -> UserId {
        self.id
    }

    /// Empty for a member who came by a session.
    pub fn scopes(&self) -> &[Scope] {
        self.scopes.as_deref().unwrap_or_default()
    }

    pub fn name(&self) -> &str {
        &self.name
    }

    pub fn is_bot(&self) -> bool {
        self.bot
    }

    pub fn require_organiser(&self) -> Result<(), Error> {
        let is_in_scope = self.scopes.as_ref().is_none_or(|scopes| scopes.contains(&Scope::TournamentWrite));
        if self.can_organise && is_in_scope { Ok(()) } else { Err(Forbidden::OrganisersOnly.into()) }
    }

    pub(crate) fn require_adult(&self) -> Result<(), Error> {
        if self.is_junior { Err(Forbidden::NotForJuniors.into()) } else { Ok(()) }
    }

    pub(crate) fn require_admin(&self) -> Result<(), Error> {
        if self.admin { Ok(()) } else { Err(Error::Forbidden(Forbidden::AdminsOnly)) }
    }
}

impl FromRow<'_, AnyRow> for Member {
    fn from_row(row: &AnyRow) -> sqlx::Result<Member> {
        let scopes = read_scopes(row.try_get("scopes")?);
        Ok(Member {
            id: UserId(row.try_get("id")?),
            name: row.try_get("name")?,
            admin: row.flag("admin")?,
            credential_hash: row.try_get("token_hash")?,
            bot: row.flag("bot")?,
            can_organise: row.flag("can_organise")?,
            is_offered_checkers: row.flag("offers_checkers")?,
            is_approved: row.flag("approved")?,
            is_junior: row.flag("junior")?,
            chats_by_presets: row.flag("junior")? && !row.flag("free_chat")?,
            is_guardian: row.flag("wards")?,
            preferences: serde_json::from_str(row.try_get("preferences")?).unwrap_or_default(),
            scopes: row.flag("is_token")?.then_some(scopes),
        })
    }
}

pub(super) fn read_scopes(stored: &str) -> Vec<Scope> {
    Scope::ALL.into_iter().filter(|scope| stored.split(',').any(|key| key == scope.key())).collect()
}
