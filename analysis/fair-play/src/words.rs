//! A report in words, which the page and the command share.

use std::f64::consts::SQRT_2;

use crate::{
    FLAG_Z, Heading, LeftOut, MIN_MOVES, Progress, RatingSource, Report, Situation, Statistic, Tally, Verdict,
};

/// Beyond this the normal curve says more than any sample of honest players could confirm.
const LONGEST_ODDS: f64 = 1e6;

pub const CAVEATS: [&str; 4] = [
    "A low score clears nobody: help in a few moves of a game does not show in these statistics.",
    "A high score proves nothing by itself. Someone who is much stronger than their rating scores high too.",
    "The odds hold for one look at games that were not picked for being good. Every further look is another chance of \
     a false alarm.",
    "Nobody is ever banned by this report. It is there for a person to review.",
];

impl Verdict {
    pub fn label(self) -> &'static str {
        match self {
            Verdict::Flagged => "Flagged for review",
            Verdict::NotFlagged => "Not flagged",
            Verdict::TooFewMoves => "Too few moves",
            Verdict::ProvisionalRating => "Provisional rating",
            Verdict::NoRating => "No rating",
            Verdict::BeyondBaseline => "Rated beyond the baseline",
            Verdict::NoBaseline => "No baseline for these games",
        }
    }
}

impl Situation {
    pub fn label(self) -> &'static str {
        match self {
            Situation::TimePressure => "In time pressure",
            Situation::TimeInHand => "With time in hand",
            Situation::AfterLostFocus => "After the tab lost focus",
            Situation::FocusKept => "With the tab in focus",
        }
    }
}

impl Report {
    /// Why the verdict is what it is.
    pub fn explanation(&self) -> String {
        match self.verdict {
            Verdict::Flagged => format!("The combined score is {FLAG_Z} or more."),
            Verdict::NotFlagged => format!("The combined score is below {FLAG_Z}."),
            Verdict::TooFewMoves => {
                format!("Moves that count: {}. It takes {MIN_MOVES} to judge, so nobody is flagged.", self.moves)
            }
            Verdict::ProvisionalRating => {
                "A provisional rating says too little of a player's strength, so nobody is flagged.".to_owned()
            }
            Verdict::NoRating => "The games have no rating for the player, so nobody is flagged. Give one.".to_owned(),
            Verdict::BeyondBaseline => "The baseline has no players this strong, so nobody is flagged.".to_owned(),
            Verdict::NoBaseline => {
                "No baseline was fitted on games like these, such as Chess960 or untimed ones, so none was judged."
                    .to_owned()
            }
        }
    }

    /// Nothing where the score cannot be trusted.
    pub fn odds(&self) -> Option<String> {
        matches!(self.verdict, Verdict::Flagged | Verdict::NotFlagged).then(|| odds(self.z))
    }

    pub fn rating_in_words(&self) -> String {
        let source = match self.rating_source {
            RatingSource::Games => "from the games",
            RatingSource::Provisional => "provisional",
            RatingSource::Given => "as given",
            RatingSource::Assumed => "assumed",
        };
        match self.rating_offset {
            0 => format!("{} ({source})", self.rating.0),
            offset => format!(
                "{} ({source}; about {} on the baseline's scale)",
                self.rating.0,
                to_fifty(self.rating.0 + offset)
            ),
        }
    }
}

impl Tally {
    /// Each statistic's name, its actual and expected values as text, and its z.
    pub fn rows(&self) -> Vec<(&'static str, String, String, f64)> {
        let percent = |name, Statistic { actual, expected, z }| {
            (name, format!("{:.1}%", 100.0 * actual), format!("{:.1}%", 100.0 * expected), z)
        };
        let Statistic { actual, expected, z } = self.scaled_error;
        let mut rows = vec![
            percent("Move match", self.move_match),
            percent("Equal-top match", self.equal_top),
            ("Average scaled error", format!("{actual:.3}"), format!("{expected:.3}"), z),
        ];
        rows.extend(self.even_time.map(|statistic| percent("At the usual speed", statistic)));
        rows
    }
}

impl Progress {
    pub fn in_words(&self) -> String {
        // The games for comparison come first.
        match self.done.checked_sub(self.for_comparison) {
            Some(own) => format!("Judged {own} of {} games", self.total - self.for_comparison),
            None => format!("Judged {} of {} games by other members", self.done, self.for_comparison),
        }
    }
}

impl Heading {
    pub fn title(&self) -> String {
        let opponent = if self.opponent.is_empty() { "an unknown player" } else { &self.opponent };
        format!("{} against {opponent}", self.side)
    }

    pub fn details(&self) -> String {
        let parts = [&self.result, &self.event, &self.date].map(String::as_str);
        parts.into_iter().filter(|part| !part.is_empty()).collect::<Vec<_>>().join(" · ")
    }
}

impl LeftOut {
    pub fn in_words(&self) -> String {
        let LeftOut { opening, late, repetition, forced, decided, unlike_games } = self;
        let moves = (opening + late + repetition + forced + decided > 0).then(|| {
            format!(
                "Moves left out: {opening} in the opening, {late} late in a long game, {repetition} in repetitions, \
                 {forced} forced, and {decided} in decided positions."
            )
        });
        let games = (*unlike_games > 0)
            .then(|| format!("Games left out, since no baseline fits their speed or kind: {unlike_games}."));
        moves.into_iter().chain(games).collect::<Vec<_>>().join(" ")
    }
}

fn to_fifty(rating: i32) -> i32 {
    (rating + 25).div_euclid(50) * 50
}

fn odds(z: f64) -> String {
    let one_in = 2.0 / libm::erfc(z / SQRT_2);
    let share = match one_in {
        ..1.05 => "Nearly all honest players".to_owned(),
        ..5.0 => format!("About {:.0} in 10 honest players", (10.0 / one_in).min(9.0)),
        ..LONGEST_ODDS => format!("About 1 in {} honest players", two_figures(one_in)),
        _ => "Fewer than 1 in a million honest players".to_owned(),
    };
    format!("{share} of this rating would score this high in these positions.")
}

/// `740` or `32,000`.
fn two_figures(number: f64) -> String {
    let unit = 10_u64.pow((number as u64).ilog10().saturating_sub(1));
    match (number / unit as f64).round() as u64 * unit {
        1_000_000 => "a million".to_owned(),
        rounded @ 1000.. => format!("{},{:03}", rounded / 1000, rounded % 1000),
        rounded => rounded.to_string(),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_players_games_are_counted_apart_from_those_for_comparison() {
        let words = |done| Progress { done, total: 180, for_comparison: 160 }.in_words();
        assert_eq!(words(159), "Judged 159 of 160 games by other members");
        assert_eq!([words(160), words(180)], ["Judged 0 of 20 games", "Judged 20 of 20 games"]);
    }

    #[test]
    fn odds_follow_the_normal_curve() {
        for (z, start) in [
            (-3.0, "Nearly all "),
            (0.0, "About 5 in 10 "),
            (1.0, "About 1 in 6 "),
            (2.0, "About 1 in 44 "),
            (3.0, "About 1 in 740 "),
            (4.0, "About 1 in 32,000 "),
            (5.0, "Fewer than 1 in a million "),
            (50.0, "Fewer than 1 in a million "),
        ] {
            assert!(odds(z).starts_with(start), "{z}: {}", odds(z));
        }
    }
}
