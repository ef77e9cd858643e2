//! The kinds of play that a baseline tells apart.

use serde::{Deserialize, Serialize};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Pace {
    Bullet,
    Blitz,
    /// Up to an hour and a half.
    Rapid,
    Slow,
}

impl Pace {
    pub const ALL: [Pace; 4] = [Pace::Bullet, Pace::Blitz, Pace::Rapid, Pace::Slow];

    pub fn name(self) -> &'static str {
        ["bullet", "blitz", "rapid", "slow"][self as usize]
    }
}

#[cfg(feature = "referee")]
mod of_game {
    use kempelen_archive::Game;
    use kempelen_game::{Millis, Side, Speed, TimeControl};

    use super::Pace;

    const SLOW: Millis = Millis::minutes(90);
    /// Words in an event's name that tell its pace, or that it is unlike any game of a baseline.
    const EVENT_WORDS: [(&str, Option<Pace>); 11] = [
        ("correspondence", None),
        ("corr", None),
        ("iccf", None),
        ("untimed", None),
        ("simul", None),
        ("blindfold", None),
        ("bullet", Some(Pace::Bullet)),
        ("blitz", Some(Pace::Blitz)),
        ("armageddon", Some(Pace::Blitz)),
        ("rapid", Some(Pace::Rapid)),
        ("rapidplay", Some(Pace::Rapid)),
    ];

    /// A side's own clock, if the tags give it as a base and perhaps an increment.
    pub fn time_control(game: &Game, side: Side) -> Option<TimeControl> {
        let tag = game.tags.get(&format!("{side}TimeControl")).or(game.tags.get("TimeControl"))?;
        tag.parse().or_else(|_| format!("{tag}+0").parse()).ok()
    }

    impl Pace {
        /// By the clock, or else by the event's name. A game that tells neither is taken for a slow one, as most in
        /// databases are. Chess960 has no pace, and nor has a game with days for a move, or with no limit at all.
        pub fn of(game: &Game, side: Side) -> Option<Pace> {
            if game.is_chess960() || game.tags.get("TimeControl").is_some_and(|tag| tag.starts_with("1/")) {
                return None;
            }
            if let Some(control) = time_control(game, side) {
                return Some(match control.speed() {
                    Speed::Bullet => Pace::Bullet,
                    Speed::Blitz => Pace::Blitz,
                    _ if control.estimate() < SLOW => Pace::Rapid,
                    _ => Pace::Slow,
                });
            }
            let event =
                ["Event", "EventType"].map(|tag| game.tags.get(tag).unwrap_or_default()).join(" ").to_lowercase();
            let has = |wanted: &str| event.split(|c: char| !c.is_alphabetic()).any(|word| word == wanted);
            EVENT_WORDS.into_iter().find(|(word, _)| has(word)).map_or(Some(Pace::Slow), |(_, pace)| pace)
        }
    }

    #[cfg(test)]
    mod tests {
        use kempelen_archive::Reader;

        use super::*;

        #[test]
        fn the_clock_comes_before_the_event() {
            for (tags, pace) in [
                ("[TimeControl \"60+0\"]", Some(Pace::Bullet)),
                ("[TimeControl \"300\"] [Event \"Rapid\"]", Some(Pace::Blitz)),
                ("[TimeControl \"2700+45\"]", Some(Pace::Rapid)),
                ("[TimeControl \"5400+30\"]", Some(Pace::Slow)),
                ("[TimeControl \"900+0\"] [WhiteTimeControl \"60+0\"]", Some(Pace::Bullet)),
                ("[TimeControl \"40/7200:3600\"]", Some(Pace::Slow)),
                ("[Event \"World Blitz 2018\"]", Some(Pace::Blitz)),
                ("[Event \"Corridor Cup\"] [TimeControl \"-\"]", Some(Pace::Slow)),
                ("[Event \"Casual untimed game\"] [TimeControl \"-\"]", None),
                ("[TimeControl \"1/259200\"]", None),
                ("[TimeControl \"300+0\"] [Variant \"Chess960\"]", None),
            ] {
                let game = Reader::new(format!("{tags} 1. e4 *").as_bytes()).next().unwrap().unwrap();
                assert_eq!(Pace::of(&game, Side::White), pace, "{tags}");
            }
        }
    }
}

#[cfg(feature = "referee")]
pub(crate) use of_game::time_control;
