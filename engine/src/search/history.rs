//! What the search has learnt about moves and about its own evaluation.

use crate::board::{Checks, Color, Move, Piece, Position, Role, Threats};

const HISTORY_LIMIT: i32 = 16_384;
const CORRECTION_LIMIT: i32 = 1_024;
const CORRECTION_SLOTS: usize = 1 << 14;
const ARRIVALS: usize = Piece::COUNT * 64;
const QUIET_SLOTS: usize = 8 * 64 * 64;

/// A piece and the square that it moved to.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) struct Arrival(u16);

impl Arrival {
    /// A null move, or one before the root.
    pub const NONE: Arrival = Arrival(ARRIVALS as u16);

    #[inline(always)]
    pub fn of(position: &Position, mv: Move) -> Arrival {
        Arrival((position.mover(mv).index() * 64 + mv.to().index()) as u16)
    }

    #[inline(always)]
    fn index(self) -> usize {
        usize::from(self.0)
    }
}

/// A quiet move's place in the history: its side, whether its origin and target are attacked, and those squares.
#[derive(Clone, Copy, Default)]
pub(super) struct QuietSlot(u16);

impl QuietSlot {
    #[inline(always)]
    pub fn of(position: &Position, context: &Context, mv: Move) -> QuietSlot {
        let attacked = |square| u16::from(context.threats.all.contains(square));
        let kind = position.turn() as u16 * 4 + attacked(mv.from()) * 2 + attacked(mv.to());
        QuietSlot(kind * 64 * 64 + mv.bits() % (64 * 64))
    }

    #[inline(always)]
    fn index(self) -> usize {
        usize::from(self.0) % QUIET_SLOTS
    }
}

/// What a quiet move's rank depends on, besides the move.
#[derive(Clone, Copy)]
pub(super) struct Context {
    pub threats: Threats,
    pub checks: Checks,
    /// For a check from a square that is not attacked.
    pub check_bonus: i32,
    /// For getting away from a lesser piece's attack.
    pub escape_bonus: i32,
    /// The opponent's last move, and our own last two.
    pub earlier: [Arrival; 3],
    /// In 64ths.
    pub continuation_weight: i32,
}

/// Moves `value` towards ±`LIMIT`, by less the closer it already is.
#[inline(always)]
fn nudge<const LIMIT: i32>(value: &mut i16, bonus: i32) {
    let old = i32::from(*value);
    *value = (old + bonus - old * bonus.abs() / LIMIT) as i16;
}

fn zeroed<const ROW: usize, const ROWS: usize>() -> Box<[[i16; ROW]; ROWS]> {
    // Through a vector, since the larger tables would not fit on a small stack.
    vec![[0; ROW]; ROWS].into_boxed_slice().try_into().expect("the vector has the array's length")
}

pub(super) struct History {
    quiet: Box<[i16; QUIET_SLOTS]>,
    /// By an earlier move, then by this one.
    continuation: Box<[[i16; ARRIVALS]; ARRIVALS + 1]>,
    /// By move, then by victim.
    noisy: Box<[[i16; 6]; ARRIVALS]>,
    /// How far searches have ended from the evaluation: by a feature's slot, then by feature and side to move.
    corrections: Box<[[i16; CORRECTION_SLOTS]; 8]>,
}

impl History {
    pub fn new() -> History {
        History { quiet: Box::new([0; QUIET_SLOTS]), continuation: zeroed(), noisy: zeroed(), corrections: zeroed() }
    }

    pub fn clear(&mut self) {
        self.quiet.fill(0);
        self.continuation.as_flattened_mut().fill(0);
        self.noisy.as_flattened_mut().fill(0);
        self.corrections.as_flattened_mut().fill(0);
    }

    #[inline(always)]
    pub fn quiet(&self, position: &Position, context: &Context, mv: Move) -> i32 {
        let arrival = Arrival::of(position, mv).index();
        let after = |earlier: Arrival| i32::from(self.continuation[earlier.index()][arrival]);
        let continued = after(context.earlier[0]) + after(context.earlier[1]) + (after(context.earlier[2]) >> 1);
        let own = self.quiet[QuietSlot::of(position, context, mv).index()];
        i32::from(own) + ((continued * context.continuation_weight) >> 6)
    }

    #[inline(always)]
    pub fn reward_quiet(&mut self, position: &Position, context: &Context, mv: Move, bonus: i32) {
        self.reward_slot(QuietSlot::of(position, context, mv), bonus);
        self.reward_continuation(context.earlier, Arrival::of(position, mv), bonus);
    }

    #[inline(always)]
    pub fn reward_slot(&mut self, slot: QuietSlot, bonus: i32) {
        nudge::<HISTORY_LIMIT>(&mut self.quiet[slot.index()], bonus);
    }

    #[inline(always)]
    pub fn reward_continuation(&mut self, earlier: [Arrival; 3], arrival: Arrival, bonus: i32) {
        for earlier in earlier {
            if earlier != Arrival::NONE {
                nudge::<HISTORY_LIMIT>(&mut self.continuation[earlier.index()][arrival.index()], bonus);
            }
        }
    }

    #[inline(always)]
    fn noisy_slot(position: &Position, mv: Move) -> (usize, usize) {
        // No king is ever a victim, so its slot serves promotions that take nothing.
        (Arrival::of(position, mv).index(), position.victim(mv).unwrap_or(Role::King).index())
    }

    #[inline(always)]
    pub fn noisy(&self, position: &Position, mv: Move) -> i32 {
        let (arrival, victim) = History::noisy_slot(position, mv);
        i32::from(self.noisy[arrival][victim])
    }

    #[inline(always)]
    pub fn reward_noisy(&mut self, position: &Position, mv: Move, bonus: i32) {
        let (arrival, victim) = History::noisy_slot(position, mv);
        nudge::<HISTORY_LIMIT>(&mut self.noisy[arrival][victim], bonus);
    }

    /// The features are the pawns, each side's other pieces, and the last two moves.
    #[inline(always)]
    fn correction_slots(position: &Position, earlier: [Arrival; 2]) -> [(usize, usize); 4] {
        let last_moves = (u32::from(earlier[0].0) << 10 | u32::from(earlier[1].0)).wrapping_mul(0x9e37_79b1) >> 16;
        let slot = |feature: usize, key: u32| (feature * 2 + position.turn().index(), key as usize % CORRECTION_SLOTS);
        [
            slot(0, position.pawn_hash()),
            slot(1, position.officer_hash(Color::White)),
            slot(2, position.officer_hash(Color::Black)),
            slot(3, last_moves),
        ]
    }

    #[inline(always)]
    pub fn correction(&self, position: &Position, earlier: [Arrival; 2]) -> i32 {
        let mut sum = 0;
        for &(table, slot) in &History::correction_slots(position, earlier) {
            sum += i32::from(self.corrections[table][slot]);
        }
        sum
    }

    /// Learns that a search of `depth` ended `error` above the corrected evaluation.
    #[inline(always)]
    pub fn correct(&mut self, position: &Position, earlier: [Arrival; 2], depth: i32, error: i32) {
        let bonus = (error * depth / 8).clamp(-CORRECTION_LIMIT / 4, CORRECTION_LIMIT / 4);
        for (table, slot) in History::correction_slots(position, earlier) {
            nudge::<CORRECTION_LIMIT>(&mut self.corrections[table][slot], bonus);
        }
    }
}
