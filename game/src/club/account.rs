use serde::{Deserialize, Serialize};

use super::members::MemberDetails;
use crate::{Timestamp, UserId};

/// The name that a deleted account's games carry. Nobody can sign up under it.
pub const ANONYMOUS: &str = "Anonymous";

/// The member whom a page is drawn for.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Viewer {
    pub id: UserId,
    pub name: String,
    pub admin: bool,
    pub can_organise: bool,
    /// The club offers checkers, and this member wants it.
    pub plays_checkers: bool,
    pub chats_by_presets: bool,
    pub is_guardian: bool,
    pub preferences: Preferences,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum BoardColours {
    #[default]
    Wood,
    Green,
    Blue,
    Grey,
}

impl BoardColours {
    pub const ALL: [BoardColours; 4] =
        [BoardColours::Wood, BoardColours::Green, BoardColours::Blue, BoardColours::Grey];

    pub fn key(self) -> &'static str {
        ["wood", "green", "blue", "grey"][self as usize]
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
pub struct Preferences {
    pub colours: BoardColours,
    pub move_hints: bool,
    pub coordinates: bool,
    pub animation: bool,
    pub premoves: bool,
    pub always_queen: bool,
    /// Takes challenges to checkers, and has it in the menu.
    pub checkers: bool,
    /// When time is short in a slow game.
    pub mail_reminders: bool,
}

impl Default for Preferences {
    fn default() -> Preferences {
        Preferences {
            colours: BoardColours::default(),
            move_hints: true,
            coordinates: true,
            animation: true,
            premoves: true,
            always_queen: false,
            checkers: false,
            mail_reminders: true,
        }
    }
}

/// One choice among the [`Preferences`]. They change one at a time, so that an old tab cannot undo the others.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Preference {
    Colours(BoardColours),
    MoveHints(bool),
    Coordinates(bool),
    Animation(bool),
    Premoves(bool),
    AlwaysQueen(bool),
    Checkers(bool),
    MailReminders(bool),
}

impl Preferences {
    pub fn set(&mut self, preference: Preference) {
        match preference {
            Preference::Colours(colours) => self.colours = colours,
            Preference::MoveHints(is_on) => self.move_hints = is_on,
            Preference::Coordinates(is_on) => self.coordinates = is_on,
            Preference::Animation(is_on) => self.animation = is_on,
            Preference::Premoves(is_on) => self.premoves = is_on,
            Preference::AlwaysQueen(is_on) => self.always_queen = is_on,
            Preference::Checkers(is_on) => self.checkers = is_on,
            Preference::MailReminders(is_on) => self.mail_reminders = is_on,
        }
    }
}

/// What an API token may do, under Lichess's names.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Scope {
    #[serde(rename = "board:play")]
    BoardPlay,
    #[serde(rename = "bot:play")]
    BotPlay,
    #[serde(rename = "challenge:read")]
    ChallengeRead,
    #[serde(rename = "challenge:write")]
    ChallengeWrite,
    #[serde(rename = "tournament:write")]
    TournamentWrite,
}

impl Scope {
    pub const ALL: [Scope; 5] =
        [Scope::BoardPlay, Scope::BotPlay, Scope::ChallengeRead, Scope::ChallengeWrite, Scope::TournamentWrite];

    pub fn key(self) -> &'static str {
        ["board:play", "bot:play", "challenge:read", "challenge:write", "tournament:write"][self as usize]
    }

    pub fn join(scopes: &[Scope]) -> String {
        scopes.iter().map(|scope| scope.key()).collect::<Vec<_>>().join(",")
    }
}

/// A session or an API token, as its owner sees it.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct AccessView {
    /// Enough to revoke it by, and no use for anything else.
    pub id: String,
    pub description: String,
    pub scopes: Vec<Scope>,
    pub created_at: Timestamp,
    pub is_current: bool,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct AccountView {
    pub details: MemberDetails,
    /// By name.
    pub blocked: Vec<String>,
    pub preferences: Preferences,
    pub sessions: Vec<AccessView>,
    pub tokens: Vec<AccessView>,
}

/// What members can do to their own account.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(tag = "type", rename_all = "snake_case")]
pub enum AccountRequest {
    SetPreference {
        preference: Preference,
    },
    SetRealName {
        name: String,
    },
    /// It takes the password, since a reset link goes to this address.
    SetEmail {
        email: String,
        password: String,
    },
    Block {
        name: String,
        blocked: bool,
    },
    /// Also ends every other session.
    ChangePassword {
        old: String,
        new: String,
    },
    CreateToken {
        description: String,
        scopes: Vec<Scope>,
    },
    /// Ends a session or a token.
    Revoke {
        id: String,
    },
}
