//! What an organiser decides about a tournament.

use serde::{Deserialize, Serialize};

use crate::{Millis, TimeControl, Timestamp};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Format {
    Swiss,
    RoundRobin,
    DoubleRoundRobin,
    Knockout,
    Keizer,
    Arena,
}

impl Format {
    pub const ALL: [Format; 6] =
        [Format::Swiss, Format::RoundRobin, Format::DoubleRoundRobin, Format::Knockout, Format::Keizer, Format::Arena];

    pub fn name(self) -> &'static str {
        ["Swiss", "Round robin", "Double round robin", "Knockout", "Keizer ladder", "Arena"][self as usize]
    }

    pub fn is_round_robin(self) -> bool {
        matches!(self, Format::RoundRobin | Format::DoubleRoundRobin)
    }

    /// Whether the field is fixed by the first pairing, so that nobody can join late or sit a round out.
    pub fn has_a_draw(self) -> bool {
        self.is_round_robin() || self == Format::Knockout
    }

    /// Whether the organiser chooses the number of rounds.
    pub fn has_chosen_rounds(self) -> bool {
        matches!(self, Format::Swiss | Format::Keizer)
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Mode {
    OverTheBoard,
    Online,
    /// On screen, whenever the two agree before a deadline.
    ByArrangement,
}

impl Mode {
    pub const ALL: [Mode; 3] = [Mode::OverTheBoard, Mode::Online, Mode::ByArrangement];

    pub fn name(self) -> &'static str {
        ["Over the board", "Online", "By arrangement"][self as usize]
    }
}

/// A part of the field that is paired and ranked by itself.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Section {
    pub name: String,
    pub rated_under: Option<u16>,
    /// On 1 January of the year in which it starts.
    pub aged_under: Option<u8>,
}

/// When a tournament starts, the next is announced for the same local time so many days on.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Repeat {
    pub days: u8,
    pub time_zone: String,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
pub struct Settings {
    pub name: String,
    pub description: String,
    pub format: Format,
    pub mode: Mode,
    pub starts_at: Timestamp,
    pub repeat: Option<Repeat>,
    pub rounds: usize,
    /// Of an arena.
    pub minutes: u16,
    /// Of games on screen.
    pub time_control: Option<TimeControl>,
    pub chess960: bool,
    pub allows_berserk: bool,
    /// Online it counts for the speed's rating, and over the board for the club's.
    pub rated: bool,
    /// FIDE's codes. Without any, the format's usual ones apply.
    pub tie_breaks: String,
    pub has_three_for_a_win: bool,
    /// How many a member may ask for themselves.
    pub half_point_byes: usize,
    pub seconds_between_rounds: u32,
    pub days_for_a_round: u8,
    /// Without any, the whole field is one.
    pub sections: Vec<Section>,
}

impl Default for Settings {
    fn default() -> Settings {
        Settings {
            name: String::new(),
            description: String::new(),
            format: Format::Swiss,
            mode: Mode::OverTheBoard,
            starts_at: Timestamp(0),
            repeat: None,
            rounds: 5,
            minutes: 60,
            time_control: None,
            chess960: false,
            allows_berserk: true,
            rated: true,
            tie_breaks: String::new(),
            has_three_for_a_win: false,
            half_point_byes: 1,
            seconds_between_rounds: 30,
            days_for_a_round: 7,
            sections: Vec::new(),
        }
    }
}

impl Settings {
    pub fn is_on_screen(&self) -> bool {
        self.mode != Mode::OverTheBoard
    }

    pub fn section_count(&self) -> usize {
        self.sections.len().max(1)
    }

    pub fn arena_ends(&self) -> Timestamp {
        self.starts_at + Millis::minutes(self.minutes.into())
    }

    /// Such as "Swiss · 5 rounds · online · 3+2 · rated".
    pub fn describe(&self) -> String {
        let parts = [
            Some(self.format.name().to_owned()),
            self.format
                .has_chosen_rounds()
                .then(|| format!("{} round{}", self.rounds, if self.rounds == 1 { "" } else { "s" })),
            (self.format == Format::Arena).then(|| format!("{} minutes", self.minutes)),
            Some(self.mode.name().to_lowercase()),
            self.time_control.map(TimeControl::label),
            self.chess960.then(|| "Chess960".to_owned()),
            Some(if self.rated { "rated" } else { "casual" }.to_owned()),
        ];
        parts.into_iter().flatten().collect::<Vec<_>>().join(" · ")
    }
}
