//! Draws, takebacks and pauses, which need the opponent's consent.

use serde::{Deserialize, Serialize};

use super::{Action, Game, Hold, Refusal};
use crate::{BySide, Ending, Millis, Ply, Reason, Side, Timestamp};

/// Offers are spaced out so that they cannot be used to pester.
const PLIES_BETWEEN_DRAW_OFFERS: usize = 20;
/// After n refusals, the next takeback request waits n² times this.
const TAKEBACK_WAIT: Millis = Millis::seconds(10);
const WAIT_AFTER_REFUSED_PAUSE: Millis = Millis::seconds(60);

/// Who is waiting for an answer.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Offers {
    pub draw: Option<Side>,
    pub takeback: Option<Side>,
    /// To pause, or in a paused game to play on.
    pub pause: Option<Side>,
}

/// One side's earlier offers.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct OfferHistory {
    next_draw_offer: Ply,
    takebacks_refused: i64,
    next_takeback_request: Timestamp,
    next_pause_request: Timestamp,
}

impl Game {
    /// A draw that needs no offer, since the players have agreed on it in person.
    pub fn agree_draw(&mut self, now: Timestamp) -> Result<(), Refusal> {
        self.offers.draw = Some(Side::Black);
        self.act(Side::White, Action::Draw, now)
    }

    /// Takes back the last move, likewise.
    pub fn agree_takeback(&mut self, now: Timestamp) -> Result<(), Refusal> {
        self.offers.takeback = Some(!self.line.turn());
        self.act(self.line.turn(), Action::Takeback, now)
    }

    pub(super) fn offer_draw(&mut self, side: Side, now: Timestamp) -> Result<(), Refusal> {
        if !self.has_started() {
            return Err(Refusal::NotStarted);
        }
        if self.offers.draw == Some(!side) {
            self.end(Ending::draw(Reason::Agreement), now);
            return Ok(());
        }
        if self.line.ply() < self.history[side].next_draw_offer {
            return Err(Refusal::OfferTooSoon);
        }
        self.history[side].next_draw_offer = Ply(self.line.ply().0 + PLIES_BETWEEN_DRAW_OFFERS);
        self.offers.draw = Some(side);
        Ok(())
    }

    pub(super) fn decline_draw(&mut self, side: Side) -> Result<(), Refusal> {
        self.offers.draw.take_if(|offerer| *offerer != side).map(drop).ok_or(Refusal::NoOffer)
    }

    pub(super) fn ask_takeback(&mut self, side: Side, now: Timestamp) -> Result<(), Refusal> {
        if self.rules.rated {
            return Err(Refusal::RatedTakeback);
        }
        let accepting = self.offers.takeback == Some(!side);
        let asker = if accepting { !side } else { side };
        let plies = if self.line.turn() == asker { 2 } else { 1 };
        let target = Ply(self.line.ply().0.checked_sub(plies).ok_or(Refusal::NothingToTakeBack)?);
        if accepting || self.rules.engines[!side] {
            self.rewind(target, now);
        } else if self.offers.takeback.is_some() || now < self.history[side].next_takeback_request {
            return Err(Refusal::OfferTooSoon);
        } else {
            self.offers.takeback = Some(side);
        }
        Ok(())
    }

    pub(super) fn decline_takeback(&mut self, side: Side, now: Timestamp) -> Result<(), Refusal> {
        let asker = self.offers.takeback.take_if(|asker| *asker != side).ok_or(Refusal::NoOffer)?;
        let history = &mut self.history[asker];
        history.takebacks_refused += 1;
        history.next_takeback_request = now + TAKEBACK_WAIT * history.takebacks_refused.pow(2);
        Ok(())
    }

    pub(super) fn ask_pause(&mut self, side: Side, now: Timestamp) -> Result<(), Refusal> {
        if !self.rules.is_between_people() || self.rules.on_board || self.clock.is_none() || !self.has_started() {
            return Err(Refusal::NoPausing);
        }
        if self.offers.pause.take_if(|asker| *asker != side).is_some() {
            (self.paused_at, self.waited_before) = (now, Millis::ZERO);
            self.set_hold(Hold::Agreed, !self.is_held_for(Hold::Agreed), now);
        } else if self.offers.pause.is_some() || now < self.history[side].next_pause_request {
            return Err(Refusal::OfferTooSoon);
        } else {
            self.offers.pause = Some(side);
        }
        Ok(())
    }

    pub(super) fn decline_pause(&mut self, side: Side, now: Timestamp) -> Result<(), Refusal> {
        let asker = self.offers.pause.take_if(|asker| *asker != side).ok_or(Refusal::NoOffer)?;
        self.history[asker].next_pause_request = now + WAIT_AFTER_REFUSED_PAUSE;
        Ok(())
    }

    /// Goes back to `ply`, with each clock as it stood after that side's last remaining move.
    fn rewind(&mut self, ply: Ply, now: Timestamp) {
        self.was_taken_back = true;
        self.line.truncate(ply);
        self.moves.truncate(ply.0);
        if let (Some(clock), Some(start)) = (&mut self.clock, self.rules.starting_clocks()) {
            clock.rewind(BySide::from_fn(|side| {
                let last_own = (0..ply.0).rfind(|&index| self.line.mover_at(Ply(index)) == side);
                last_own.and_then(|index| self.moves[index].clock).unwrap_or(start[side])
            }));
        }
        self.offers = Offers::default();
        self.begin_turn(now);
    }
}
