//! Who is due which colour, by FIDE's rules for the Swiss system.

use std::cmp::Ordering;

use crate::{Color, Player};

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Strength {
    Mild,
    Strong,
    Absolute,
}

/// The colours of the games that someone has played.
#[derive(Clone, Debug)]
pub struct ColorHistory {
    latest_first: Vec<Color>,
    /// Whites less blacks.
    pub difference: i32,
    pub preference: Option<(Color, Strength)>,
}

impl ColorHistory {
    pub fn before(round: usize, player: &Player) -> ColorHistory {
        let latest_first: Vec<Color> = player.entries(round).rev().filter_map(|it| Some(it.played()?.1)).collect();
        let difference = latest_first.iter().map(|&color| if color == Color::White { 1 } else { -1 }).sum();
        let preference = match (difference, &latest_first[..]) {
            (_, []) => None,
            (..=-2, _) => Some((Color::White, Strength::Absolute)),
            (2.., _) => Some((Color::Black, Strength::Absolute)),
            (_, &[last, before, ..]) if last == before => Some((!last, Strength::Absolute)),
            (-1, _) => Some((Color::White, Strength::Strong)),
            (1, _) => Some((Color::Black, Strength::Strong)),
            (0, &[last, ..]) => Some((!last, Strength::Mild)),
        };
        ColorHistory { latest_first, difference, preference }
    }

    pub fn would_be_a_third(&self, color: Color) -> bool {
        self.latest_first.starts_with(&[color; 2])
    }

    pub fn would_pass_two(&self, color: Color) -> bool {
        if color == Color::White { self.difference >= 2 } else { self.difference <= -2 }
    }

    /// The strength of the preference that must be refused, if both want one colour.
    pub fn clash(&self, other: &ColorHistory) -> Option<Strength> {
        let ((ours, our_strength), (theirs, their_strength)) = self.preference.zip(other.preference)?;
        (ours == theirs).then(|| our_strength.min(their_strength))
    }

    /// This player's colour against one who is ranked lower. None if neither has played.
    pub fn against(&self, lower: &ColorHistory) -> Option<Color> {
        let ((ours, our_strength), (theirs, their_strength)) = match (self.preference, lower.preference) {
            (Some(ours), Some(theirs)) => (ours, theirs),
            (ours, theirs) => return ours.map(|it| it.0).or(theirs.map(|it| !it.0)),
        };
        let need = |history: &ColorHistory| if ours == Color::White { -history.difference } else { history.difference };
        Some(match (our_strength, need(self)).cmp(&(their_strength, need(lower))) {
            _ if ours != theirs => ours,
            Ordering::Greater => ours,
            Ordering::Less => !ours,
            Ordering::Equal => {
                let mut pasts = self.latest_first.iter().zip(&lower.latest_first);
                pasts.find(|(ours, theirs)| ours != theirs).map_or(ours, |(_, &theirs)| theirs)
            }
        })
    }
}

/// White and Black.
pub fn seat(player: usize, color: Color, opponent: usize) -> [usize; 2] {
    if color == Color::White { [player, opponent] } else { [opponent, player] }
}
