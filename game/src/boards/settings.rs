use serde::{Deserialize, Serialize};

use crate::{Millis, TimeControl};

const DAY_NAMES: [&str; 7] = ["Mon", "Tue", "Wed", "Thu", "Fri", "Sat", "Sun"];
/// About what the robot spends on the moves of a game, and on setting up afterwards.
const ROBOT_TIME: Millis = Millis::minutes(6);
const TYPICAL_UNTIMED_GAME: Millis = Millis::minutes(25);

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
pub struct BoardSettings {
    pub admission: Admission,
    /// Always open if absent. A game under way at closing time is played out.
    pub hours: Option<OpeningHours>,
    /// The clocks on offer, where `None` is an untimed game.
    pub time_controls: Vec<Option<TimeControl>>,
    /// A game that lasts longer is finished on screen.
    pub longest_game_minutes: u32,
}

impl Default for BoardSettings {
    fn default() -> BoardSettings {
        BoardSettings {
            admission: Admission::Members,
            hours: None,
            time_controls: ["180+2", "300+3", "600+5", "900+10"].map(|text| text.parse().ok()).into(),
            longest_game_minutes: 60,
        }
    }
}

impl BoardSettings {
    /// These settings, with the changes that someone made to the ones that they had `seen`.
    pub fn with_changes(&self, seen: &BoardSettings, typed: &BoardSettings) -> BoardSettings {
        fn choose<T: Clone + PartialEq>(current: &T, seen: &T, typed: &T) -> T {
            if typed == seen { current } else { typed }.clone()
        }
        let admission = match (&self.admission, &seen.admission, &typed.admission) {
            (Admission::Named { names: current }, Admission::Named { .. }, Admission::Named { names }) => {
                let is_removed = |name: &&String| seen.admission.admits(name) && !typed.admission.admits(name);
                let added = names.iter().filter(|name| !seen.admission.admits(name));
                Admission::Named {
                    names: current.iter().filter(|name| !is_removed(name)).chain(added).cloned().collect(),
                }
            }
            (current, seen, typed) => choose(current, seen, typed),
        };
        BoardSettings {
            admission,
            hours: choose(&self.hours, &seen.hours, &typed.hours),
            time_controls: choose(&self.time_controls, &seen.time_controls, &typed.time_controls),
            longest_game_minutes: choose(
                &self.longest_game_minutes,
                &seen.longest_game_minutes,
                &typed.longest_game_minutes,
            ),
        }
    }

    pub fn longest_game(&self) -> Millis {
        Millis::minutes(self.longest_game_minutes.into())
    }

    /// How long a game is likely to keep the board, if each player uses three quarters of their time.
    pub fn likely_length(&self, time_control: Option<TimeControl>) -> Millis {
        let thinking = time_control.map_or(TYPICAL_UNTIMED_GAME, |control| Millis(control.estimate().0 * 3 / 2));
        (thinking + ROBOT_TIME).min(self.longest_game())
    }
}

/// Who may queue. Admins always may.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(tag = "kind", rename_all = "snake_case")]
pub enum Admission {
    Members,
    Named { names: Vec<String> },
}

impl Admission {
    pub fn admits(&self, name: &str) -> bool {
        match self {
            Admission::Members => true,
            Admission::Named { names } => names.iter().any(|listed| listed.eq_ignore_ascii_case(name)),
        }
    }
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct OpeningHours {
    /// From Monday. These are the days on which it opens.
    pub days: [bool; 7],
    /// Minutes after midnight. A board that closes no later than it opens does so on the next day.
    pub opens: u16,
    pub closes: u16,
    /// An IANA name, such as `Europe/Vienna`.
    pub time_zone: String,
}

impl OpeningHours {
    /// `weekday` counts from Monday as 0, and `minute` from midnight, both in the board's time zone.
    pub fn include(&self, weekday: usize, minute: u16) -> bool {
        let (today, yesterday) = (self.days[weekday % 7], self.days[(weekday + 6) % 7]);
        if self.opens < self.closes {
            today && (self.opens..self.closes).contains(&minute)
        } else {
            (today && minute >= self.opens) || (yesterday && minute < self.closes)
        }
    }

    pub fn day_names() -> [&'static str; 7] {
        DAY_NAMES
    }

    /// As in a time field: `18:30`.
    pub fn time_of_day(minute: u16) -> String {
        format!("{:02}:{:02}", minute / 60, minute % 60)
    }

    pub fn describe(&self) -> String {
        let days: Vec<&str> =
            DAY_NAMES.into_iter().zip(self.days).filter_map(|(name, open)| open.then_some(name)).collect();
        let days = if days.len() == 7 { "daily".to_owned() } else { days.join(", ") };
        let [opens, closes] = [self.opens, self.closes].map(OpeningHours::time_of_day);
        format!("{days}, {opens}–{closes} ({})", self.time_zone)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn hours_past_midnight_belong_to_the_day_they_began() {
        let sundays = |opens: u16, closes: u16| OpeningHours {
            days: std::array::from_fn(|day| day == 6),
            opens: opens * 60,
            closes: closes * 60,
            time_zone: "UTC".to_owned(),
        };
        let moments = [(6, 1), (6, 18), (6, 22), (0, 1), (0, 2), (0, 18)];
        let open = |hours: OpeningHours| moments.map(|(day, hour)| hours.include(day, hour * 60));
        assert_eq!(open(sundays(18, 22)), [false, true, false, false, false, false]);
        assert_eq!(open(sundays(18, 2)), [false, true, true, true, false, false]);
    }
}
