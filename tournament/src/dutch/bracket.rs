//! Pairs one score group, with those who have been moved down into it.
//!
//! The rules go through candidates in a fixed order, and take the first of the best. Here all the pairings of everyone
//! who is left are narrowed down: first by the criteria, and then by what makes one candidate come before another.

use super::card::{Card, Float};
use super::legal_pairings;
use crate::colors::{ColorHistory, Strength};
use crate::{Color, Matchings, Points};

/// Vertices are the players in order of rank, and then perhaps the bye.
pub struct Bracket<'a, 'b> {
    cards: &'b [&'a Card],
    pairings: Matchings,
    /// The first resident. Those before have been moved down.
    residents: usize,
    /// The first who is not in the bracket.
    end: usize,
    may_hold_the_bye: bool,
}

impl<'a, 'b> Bracket<'a, 'b> {
    pub fn new(cards: &'b [&'a Card], score: Points, bye_score: Option<Points>) -> Option<Self> {
        Some(Bracket {
            cards,
            pairings: legal_pairings(cards, |card| Some(card.score) == bye_score)?,
            residents: cards.partition_point(|card| card.score > score),
            end: cards.partition_point(|card| card.score >= score),
            may_hold_the_bye: bye_score >= Some(score),
        })
    }

    /// Each pair has its higher-ranked player first.
    pub fn pair(mut self) -> Vec<[&'a Card; 2]> {
        self.choose_downfloaters();
        self.respect_colors();
        self.avoid_repeated_floats();
        self.place_those_moved_down();
        self.pair_the_remainder();
        self.pairings.pairs().filter(|&[_, lower]| lower < self.end).map(|pair| pair.map(|it| self.cards[it])).collect()
    }

    /// The scores of those before `end`, from the highest.
    fn scores_before(&self, end: usize) -> Vec<Points> {
        let mut scores: Vec<Points> = self.cards[..end].iter().map(|card| card.score).collect();
        scores.dedup();
        scores
    }

    /// As few as can be, of those before `end` who count, are paired with someone from there on.
    fn fewest_floating_past(&mut self, end: usize, counts: impl Fn(&Card) -> bool) -> u64 {
        let cards = self.cards;
        if !cards[..end].iter().any(|card| counts(card)) {
            return 0;
        }
        self.pairings.minimise(|higher, lower| u32::from(higher < end && lower >= end && counts(cards[higher])))
    }

    fn fewest_pairs(&mut self, counts: impl Fn(&Card, &Card) -> bool) {
        let (cards, end) = (self.cards, self.end);
        self.pairings.minimise(|higher, lower| u32::from(lower < end && counts(cards[higher], cards[lower])));
    }

    /// The fewest, and then those with the lowest scores. Returns their number.
    fn lowest_floating_past(&mut self, end: usize) -> u64 {
        let floaters = self.fewest_floating_past(end, |_| true);
        for &score in self.scores_before(end).split_last().map_or(&[][..], |(_, higher)| higher) {
            self.fewest_floating_past(end, |card| card.score == score);
        }
        floaters
    }

    /// C6 to C9.
    fn choose_downfloaters(&mut self) {
        let cards = self.cards;
        let downfloaters = self.lowest_floating_past(self.end);
        if let Some(next) = cards.get(self.end).filter(|_| downfloaters > 0) {
            self.lowest_floating_past(cards.partition_point(|card| card.score >= next.score));
        }
        if downfloaters == 1 && self.may_hold_the_bye {
            self.pairings.minimise(|player, other| if other == cards.len() { cards[player].unplayed_games } else { 0 });
        }
    }

    /// C10 to C13.
    fn respect_colors(&mut self) {
        if self.cards[0].is_top_scorer {
            for is_too_often in [ColorHistory::would_pass_two as fn(&_, Color) -> bool, ColorHistory::would_be_a_third]
            {
                self.fewest_pairs(|higher, lower| {
                    let color = higher.colors.against(&lower.colors);
                    color
                        .is_some_and(|color| is_too_often(&higher.colors, color) || is_too_often(&lower.colors, !color))
                });
            }
        }
        for strength in [Strength::Mild, Strength::Strong] {
            self.fewest_pairs(|higher, lower| higher.colors.clash(&lower.colors) >= Some(strength));
        }
    }

    /// C14 to C21.
    fn avoid_repeated_floats(&mut self) {
        let (resident_score, higher_scores) = (self.cards[self.residents].score, self.scores_before(self.residents));
        for back in 0..2 {
            self.fewest_floating_past(self.end, |it| {
                it.score == resident_score && it.floats[back] == Some(Float::Down)
            });
            self.fewest_pairs(|higher, lower| higher.score > lower.score && lower.floats[back] == Some(Float::Up));
        }
        for back in 0..2 {
            for &score in &higher_scores {
                self.fewest_floating_past(self.end, |it| it.score == score && it.floats[back] == Some(Float::Down));
            }
            for &score in &higher_scores {
                self.fewest_pairs(|higher, lower| higher.score == score && lower.floats[back] == Some(Float::Up));
            }
        }
    }

    /// The highest that can be are paired here, and each in turn gets the first resident that it can.
    fn place_those_moved_down(&mut self) {
        for card in &self.cards[..self.residents] {
            self.fewest_floating_past(self.end, |it| it.player == card.player);
        }
        for player in 0..self.residents {
            if self.pairings.mate(player) < self.end {
                self.pairings.take_lowest_mate(player);
            }
        }
    }

    fn pair_the_remainder(&mut self) {
        let end = self.end;
        let remainder: Vec<usize> =
            (self.residents..end).filter(|&it| self.pairings.mate(it) >= self.residents).collect();
        let leads = |pairings: &Matchings, player: usize| (player + 1..end).contains(&pairings.mate(player));
        let pairs = remainder.iter().filter(|&&player| leads(&self.pairings, player)).count();
        let (upper_half, lower_half) = remainder.split_at(pairs);
        // Where the higher player of a pair stands in the remainder.
        let place =
            |higher: usize, lower: usize| (lower < end).then(|| remainder.binary_search(&higher).ok()).flatten();
        let first_of_lower_half = lower_half.first().copied().unwrap_or(end);

        let exchanges = self.pairings.minimise(|higher, lower| u32::from(higher >= first_of_lower_half && lower < end));
        if exchanges > 0 {
            // The least difference between those exchanged, then the last of the upper half, then the first of the lower.
            self.pairings.minimise(|higher, lower| place(higher, lower).unwrap_or(0) as u32);
            for (candidates, should_lead) in
                [(upper_half.iter().rev().collect::<Vec<_>>(), false), (lower_half.iter().collect(), true)]
            {
                let mut left = exchanges;
                for &player in candidates {
                    let cost = |higher: usize, lower: usize| {
                        u32::from(
                            (higher == player || lower == player) && (higher == player && lower < end) != should_lead,
                        )
                    };
                    if left > 0 && self.pairings.minimise(cost) == 0 {
                        left -= 1;
                    }
                }
            }
        }
        // Who leads a pair is now settled, and what is left is the order of transpositions.
        for &player in &remainder {
            if leads(&self.pairings, player) {
                self.pairings.take_lowest_mate(player);
            }
        }
    }
}
