//! Follows a live game: decides when a picture may be believed, and holds moves back until the board is in order.

use std::time::Duration;

use image::RgbImage;
use shakmaty::{Bitboard, Board, Chess, Move, Position};

use crate::{
    Expected, Sighting,
    eye::{Eye, Pace},
    grid::Corners,
    reader::Look,
    verdict::{judge, may_begin_the_gesture, shows_half_a_castling},
};

/// Longer than a sliding piece pauses on its way, and short enough not to be felt.
const SETTLE: Duration = Duration::from_millis(700);
/// Searching and learning cost several pictures' worth of time.
const PACE: Pace = Pace { settle: SETTLE, retry: Duration::from_secs(1) };
/// Time to fetch the second piece, when a legal move may be only half of a castling or of the result gesture.
const SECOND_PIECE: Duration = Duration::from_secs(3);
/// Time to finish a capture or to put a piece back before being told.
const MISMATCH: Duration = Duration::from_secs(3);
/// The same when the board shows half a castling.
const HALF_CASTLED: Duration = Duration::from_secs(6);
/// Something by an outer square that stays still this long is a resting arm, not a hand on a piece.
const HELD: Duration = Duration::from_secs(5);
/// No hand keeps still over a board for this long: something has been left or has fallen there.
const OBSTRUCTED: Duration = Duration::from_secs(15);
/// A still picture is read again this often, in case a change was too faint to count as motion.
const REREAD: Duration = Duration::from_secs(1);
/// How long a press of the button waits for the hand to leave the board.
const PRESS: Duration = Duration::from_secs(3);

/// The reading of the picture since its last motion.
struct Still {
    since: Duration,
    look: Look,
    read_at: Duration,
    /// The button was pressed on it, so nothing is waited for.
    is_final: bool,
    /// A move has been read from it, so it is not read again.
    is_offered: bool,
    is_learnt: bool,
}

pub struct Watcher {
    eye: Eye,
    expected: Expected,
    /// The time of the first picture since `expected` changed.
    expected_since: Option<Duration>,
    still: Option<Still>,
    /// A press of the button that is not yet answered, with the time of the first picture after it.
    press: Option<Option<Duration>>,
    is_repairing: bool,
}

impl Watcher {
    /// Expects the start position, with no move allowed. With no corners, or unusable ones, it finds them itself, and
    /// again after the camera has moved. Given corners are only ever adjusted by a fraction of a square.
    pub fn new(corners: Option<Corners>) -> Self {
        Self {
            eye: Eye::new(corners, PACE),
            expected: Expected { position: Chess::default(), before: None, may_move: false },
            expected_since: None,
            still: None,
            press: None,
            is_repairing: false,
        }
    }

    /// The corners in use.
    pub fn corners(&self) -> Option<Corners> {
        self.eye.corners()
    }

    /// The operator dragged or turned the grid; `None` searches again. Learns anew.
    pub fn set_corners(&mut self, corners: Option<Corners>) {
        (self.eye, self.still) = (Eye::new(corners, PACE), None);
    }

    /// May jump to any position, and may be repeated unchanged.
    pub fn expect(&mut self, expected: Expected) {
        if expected != self.expected {
            (self.expected, self.expected_since, self.press) = (expected, None, None);
            if let Some(still) = &mut self.still {
                (still.is_final, still.is_offered) = (false, false);
            }
        }
    }

    /// The button: the next picture with no hand over the board is judged without waiting for it to settle.
    pub fn end_turn(&mut self) {
        self.press = Some(None);
    }

    /// The operator vouches that the pieces stand as expected: relearn from the next still picture, and leave repair.
    pub fn trust_expected(&mut self) {
        self.eye.trust();
        (self.still, self.is_repairing) = (None, false);
    }

    /// The state as of this picture. A `Move` or `Unsure` repeats until the expectation or the picture changes.
    pub fn see(&mut self, picture: &RgbImage, now: Duration) -> Sighting {
        let expected_since = *self.expected_since.get_or_insert(now);
        self.press = self.press.map(|at| at.unwrap_or(now)).filter(|&at| now.abs_diff(at) <= PRESS).map(Some);
        let mut still = match self.read(picture, now) {
            Ok(still) => still,
            Err(sighting) => return sighting,
        };
        let still_for = now.saturating_sub(still.since);
        // A shift by a whole square hides only the seams along the edge, just as an arm would.
        let sighting = if still.look.obstructed && still_for >= MISMATCH && self.eye.is_elsewhere(picture, now) {
            Sighting::Moved
        } else {
            self.decide(&mut still, still_for, now.saturating_sub(expected_since))
        };
        self.still = Some(still);
        sighting
    }

    fn read(&mut self, picture: &RgbImage, now: Duration) -> Result<Still, Sighting> {
        let earlier = self.still.take().filter(|_| self.eye.has_learnt());
        let boards: Vec<&Board> = [self.expected.position.board()].into_iter().chain(&self.expected.before).collect();
        let (view, since) = self.eye.take(picture, now, &boards)?;
        let is_pressed = self.press.is_some();
        let (was_final, is_learnt) = match earlier.filter(|still| still.since == since) {
            Some(still) if !is_pressed && (still.is_offered || now.abs_diff(still.read_at) < REREAD) => {
                return Ok(still);
            }
            Some(still) => (still.is_final, still.is_learnt),
            None if is_pressed || now - since >= SETTLE => (false, false),
            None => return Err(Sighting::Busy),
        };
        let look = self.eye.read(picture, &view).ok_or(Sighting::Unlearnt)?;
        let is_final = !look.obstructed && (self.press.take().is_some() || was_final);
        Ok(Still { since, look, read_at: now, is_final, is_offered: false, is_learnt })
    }

    fn decide(&mut self, still: &mut Still, still_for: Duration, expected_for: Duration) -> Sighting {
        let (reading, position) = (&still.look.reading, &self.expected.position);
        if still.look.obstructed && still_for < OBSTRUCTED {
            return Sighting::Busy;
        }
        let may_move = self.expected.may_move && !self.is_repairing;
        let is_held = |m: Move| still.look.within_reach.contains(m.to());
        let sighting = match judge(reading, still.look.stirred, &Expected { may_move, ..self.expected.clone() }) {
            Sighting::Move(m)
                if still.look.obstructed || still.look.untidy.contains(m.to()) || is_held(m) && !still.is_final =>
            {
                Sighting::Unsure(vec![m])
            }
            sighting => sighting,
        };
        let is_halfway = || may_move && shows_half_a_castling(reading, position);
        let is_due = match &sighting {
            Sighting::Mismatch { wrong, .. } if still.look.within_reach.is_superset(*wrong) => {
                still_for.min(expected_for) >= HELD
            }
            Sighting::Mismatch { .. } => {
                still_for.min(expected_for) >= if is_halfway() { HALF_CASTLED } else { MISMATCH }
            }
            Sighting::Move(m) => {
                still_for >= SECOND_PIECE || !(may_begin_the_gesture(*m) || !m.is_castle() && is_halfway())
            }
            Sighting::Unsure(moves) if moves.iter().any(|&m| is_held(m)) => still_for >= HELD,
            Sighting::Unsure(_) => still_for >= SECOND_PIECE || !is_halfway(),
            _ => true,
        };
        if !is_due && !still.is_final {
            return Sighting::Busy;
        }
        let shown = match sighting {
            Sighting::Matches => Some(position.board()),
            Sighting::Behind => self.expected.before.as_ref(),
            _ => None,
        };
        if let (Some(board), Some(reader)) = (shown, self.eye.reader())
            && (reader.known_occupancy() != board.into() || !still.is_learnt && still.look.is_plainly(board))
        {
            reader.confirm(&still.look, board);
            (still.is_learnt, still.look.stirred) = (true, Bitboard::EMPTY);
        }
        match sighting {
            Sighting::Matches => self.is_repairing = false,
            Sighting::Mismatch { .. } => self.is_repairing = true,
            Sighting::Move(_) | Sighting::Unsure(_) => still.is_offered = true,
            _ => {}
        }
        sighting
    }
}
