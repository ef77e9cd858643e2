use serde::{Deserialize, Serialize};

use crate::elo::{RatingPool, ShownRating};
use crate::{GameKind, Millis, Side, TimeControl};

/// The game that someone asks for. One with no clock, with odds or from a set-up position is always casual.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
pub struct Terms {
    #[serde(skip_serializing_if = "GameKind::is_chess")]
    pub kind: GameKind,
    pub time_control: Option<TimeControl>,
    /// For each move, in place of a time control.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub days: Option<u8>,
    pub rated: bool,
    /// The asker's side, drawn by lot if absent.
    pub side: Option<Side>,
    pub chess960: bool,
    pub fen: Option<String>,
    /// In checkers, the first three moves are drawn by lot.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub ballot: bool,
    /// Time odds: the asker starts with this instead of the base time.
    pub own_clock: Option<Millis>,
    /// Of a seek: the lowest and the highest rating that an opponent may have.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub rating_range: Option<(i32, i32)>,
}

impl Terms {
    /// For a game against a person.
    pub fn rating_pool(&self) -> Option<RatingPool> {
        RatingPool::between_people(self.kind, self.time_control, self.days)
    }
    /// Nobody has a rating for an untimed game, so it admits all.
    pub fn admit(&self, opponent: Option<ShownRating>) -> bool {
        self.rating_range.zip(opponent).is_none_or(|((least, most), shown)| (least..=most).contains(&shown.rating.0))
    }

    /// Such as "Casual blitz · 3+2 · Chess960".
    pub fn describe(&self) -> String {
        let stakes = if self.rated { "Rated" } else { "Casual" };
        let pace = match self.days {
            None => "untimed".to_owned(),
            Some(1) => "1 day a move".to_owned(),
            Some(days) => format!("{days} days a move"),
        };
        let clock = match (self.time_control, self.kind) {
            (Some(control), GameKind::Chess) => format!("{stakes} {} · {}", control.speed().key(), control.label()),
            (Some(control), GameKind::Checkers) => format!("{stakes} checkers · {}", control.label()),
            (None, GameKind::Chess) => format!("{stakes} · {pace}"),
            (None, GameKind::Checkers) => format!("{stakes} checkers · {pace}"),
        };
        let extras = [
            (self.chess960, "Chess960"),
            (self.fen.is_some() && !self.chess960, "from a position"),
            (self.ballot, "three-move ballot"),
            (self.own_clock.is_some(), "time odds"),
        ];
        let extras = extras.into_iter().filter(|(applies, _)| *applies).map(|(_, extra)| extra.to_owned());
        let range = self.rating_range.map(|(least, most)| format!("ratings {least}–{most}"));
        extras.chain(range).fold(clock, |text, extra| format!("{text} · {extra}"))
    }
}
