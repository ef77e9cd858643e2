//! Static exchange evaluation: what a move wins if both sides keep capturing on its square while it pays.

use super::{Move, Position, Role, attacks};

impl Position {
    /// The material that `mv` gains at once.
    #[inline(always)]
    pub(crate) fn immediate_gain(&self, mv: Move) -> i32 {
        self.victim(mv).map_or(0, Role::value) + mv.promotion().map_or(0, |role| role.value() - Role::Pawn.value())
    }

    /// Whether the side to move can win material by a capture or a promotion.
    pub fn has_winning_capture(&self) -> bool {
        let mut found = false;
        self.generate_noisy(|mv| found = found || (self.exchange_reaches(mv, 1) && self.keeps_king_safe(mv)));
        found
    }

    /// Whether the exchange that `mv` starts gains at least `threshold`. Pins are ignored.
    #[inline(always)]
    pub fn exchange_reaches(&self, mv: Move, threshold: i32) -> bool {
        if mv.is_castling() {
            return threshold <= 0;
        }
        // Always from the view of the side that has just captured, supposing the worst.
        let mut surplus = self.immediate_gain(mv) - threshold;
        if surplus < 0 {
            return false;
        }
        surplus -= mv.promotion().unwrap_or(self.mover(mv).role()).value();
        if surplus >= 0 {
            return true;
        }

        let square = mv.to();
        let mut occupied = self.occupied() ^ mv.from().bit();
        if mv.is_en_passant() {
            occupied ^= square.ahead(!self.turn).bit();
        }
        let mut attackers = self.attackers(square, occupied) & occupied;
        let mut side = !self.turn;
        loop {
            let candidates = attackers & self.side(side);
            if candidates.is_empty() {
                break;
            }
            let cheapest = Role::ALL.into_iter().find(|&role| (candidates & self.role(role)).any());
            let role = cheapest.unwrap_or(Role::King);
            if role == Role::King && (attackers & self.side(!side)).any() {
                break;
            }
            side = !side;
            surplus = -surplus - 1 - role.value();
            if surplus >= 0 {
                break;
            }
            occupied ^= (candidates & self.role(role)).lowest().bit();
            if matches!(role, Role::Pawn | Role::Bishop | Role::Queen) {
                attackers |= attacks::bishop(square, occupied) & self.diagonal_sliders();
            }
            if matches!(role, Role::Rook | Role::Queen) {
                attackers |= attacks::rook(square, occupied) & self.straight_sliders();
            }
            attackers &= occupied;
        }
        side != self.turn
    }
}
