use serde::{Deserialize, Serialize};

use crate::Timestamp;

/// Whose site this is.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct ClubProfile {
    /// Empty until an admin has given one.
    pub name: String,
    /// As `#1f6b4a`, or empty for the usual one.
    pub colour: String,
    pub time_zone: String,
    pub members_only: bool,
    pub has_logo: bool,
    pub revision: i64,
}

impl ClubProfile {
    pub fn shown_name(&self) -> &str {
        if self.name.is_empty() { "Kempelen" } else { &self.name }
    }

    pub fn shown_colour(&self) -> &str {
        if self.colour.is_empty() { "#1f6b4a" } else { &self.colour }
    }

    /// Of a square picture, which is the logo if there is one.
    pub fn icon_path(&self, pixels: u32) -> String {
        format!("/icons/{pixels}.png?v={}", self.revision)
    }
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum ClubSetting {
    Name(String),
    Colour(String),
    TimeZone(String),
    MembersOnly(bool),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum ClubPage {
    About,
    Meetings,
    Rules,
    Privacy,
}

impl ClubPage {
    pub const ALL: [ClubPage; 4] = [ClubPage::About, ClubPage::Meetings, ClubPage::Rules, ClubPage::Privacy];

    pub fn key(self) -> &'static str {
        ["about", "meetings", "rules", "privacy"][self as usize]
    }

    pub fn title(self) -> &'static str {
        ["About us", "Where and when we meet", "Rules", "Privacy"][self as usize]
    }
}

/// A post of news, or one of the club's pages.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Article {
    /// Zero until it is stored.
    pub id: i64,
    pub page: Option<ClubPage>,
    pub title: String,
    pub markdown: String,
    /// The one that an edit was made from.
    pub revision: i64,
    pub created_at: Timestamp,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct ShownArticle {
    pub article: Article,
    /// Holds no markup but Markdown's own.
    pub html: String,
}

/// Its times are by the club's clock, as a form's fields have them.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
pub struct CalendarEntry {
    /// Zero until it is stored.
    pub id: i64,
    pub title: String,
    pub place: String,
    /// As `2027-01-05T19:00`.
    pub starts: String,
    pub minutes: u32,
    /// As `2027-06-29`, or empty if it takes place once.
    pub weekly_until: String,
    /// The days on which it is called off.
    pub skipped: Vec<String>,
    pub revision: i64,
}

/// One date in the calendar.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Occasion {
    pub source: OccasionSource,
    pub title: String,
    pub place: String,
    pub starts_at: Timestamp,
    pub minutes: u32,
    /// By the club's clock: `2027-01-05`, and `Tue 5 Jan, 19:00`.
    pub day: String,
    pub when: String,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum OccasionSource {
    Entry(i64),
    Tournament(i64),
}

/// What the home page shows of the club's life.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Noticeboard {
    /// The latest posts' ids and titles.
    pub headlines: Vec<(i64, String)>,
    pub next: Vec<Occasion>,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct ClubhouseView {
    /// Those that have been written.
    pub pages: Vec<ShownArticle>,
    pub news: crate::page::Page<ShownArticle>,
    pub occasions: Vec<Occasion>,
    /// For admins.
    pub entries: Vec<CalendarEntry>,
    pub feed_path: String,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(tag = "type", rename_all = "snake_case")]
pub enum ClubhouseEdit {
    SaveArticle { article: Article },
    DeleteArticle { id: i64 },
    SaveEntry { entry: CalendarEntry },
    DeleteEntry { id: i64 },
    SkipDay { id: i64, day: String, skipped: bool },
}
