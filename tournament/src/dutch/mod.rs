//! FIDE's Dutch system (C.04.3), as in force from 1 February 2026. C1 to C21 are its criteria.

mod bracket;
mod card;

use std::cmp::Reverse;

use self::bracket::Bracket;
use self::card::Card;
use crate::colors::seat;
use crate::{Matchings, Pairing, Points, Tournament};

/// None if there is no legal pairing.
pub fn pair(tournament: &Tournament, round: usize) -> Option<Pairing> {
    let mut cards: Vec<Card> =
        tournament.present(round).into_iter().map(|it| Card::new(tournament, it, round)).collect();
    cards.sort_by_key(|card| (Reverse(card.score), card.player));
    let mut unpaired: Vec<&Card> = cards.iter().collect();
    let bye_score = if cards.len() % 2 == 1 { Some(lowest_bye_score(&unpaired)?) } else { None };
    let mut scores: Vec<Points> = cards.iter().map(|card| card.score).collect();
    scores.dedup();
    let mut pairs: Vec<[&Card; 2]> = Vec::new();
    for score in scores {
        let found = Bracket::new(&unpaired, score, bye_score)?.pair();
        unpaired.retain(|card| !found.iter().flatten().any(|paired| paired.player == card.player));
        pairs.extend(found);
    }
    pairs.sort_by_key(|[higher, lower]| (Reverse(higher.score), Reverse(lower.score), higher.player));
    let seat = |[higher, lower]: [&Card; 2]| {
        let color =
            higher.colors.against(&lower.colors).unwrap_or_else(|| drawn_color(tournament, higher, round, &cards));
        seat(higher.player, color, lower.player)
    };
    Some(Pairing { games: pairs.into_iter().map(seat).collect(), byes: unpaired.iter().map(|it| it.player).collect() })
}

/// The ways to pair everyone (C1 to C4). With an odd number, a last vertex stands for the bye.
fn legal_pairings(cards: &[&Card], may_have_bye: impl Fn(&Card) -> bool) -> Option<Matchings> {
    Matchings::new(cards.len().next_multiple_of(2), |higher, lower| match cards.get(lower) {
        Some(lower) => cards[higher].may_meet(lower),
        None => cards[higher].may_have_bye && may_have_bye(cards[higher]),
    })
}

/// C5.
fn lowest_bye_score(cards: &[&Card]) -> Option<Points> {
    let (mut pairings, bye) = (legal_pairings(cards, |_| true)?, cards.len());
    pairings.minimise(|player, other| if other == bye { cards[player].score.0 as u32 } else { 0 });
    Some(cards[pairings.mate(bye)].score)
}

/// It alternates over those who have taken part so far.
fn drawn_color(tournament: &Tournament, card: &Card, round: usize, present: &[Card]) -> crate::Color {
    let has_taken_part = |&player: &usize| {
        present.iter().any(|card| card.player == player)
            || tournament.players[player].entries(round).any(|entry| !entry.is_absence())
    };
    let is_odd = (0..card.player).filter(has_taken_part).count() % 2 == 0;
    if is_odd { tournament.initial_color } else { !tournament.initial_color }
}
