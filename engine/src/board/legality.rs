//! Who attacks what, and whether a move is allowed.

use super::{Bitboard, Color, Move, Position, Role, Square, attacks, castling};

/// For each role, the squares from which a piece of the side to move would give check.
#[derive(Clone, Copy)]
pub(crate) struct Checks([Bitboard; 6]);

impl Checks {
    pub const NONE: Checks = Checks([Bitboard::EMPTY; 6]);

    #[inline(always)]
    pub fn squares(&self, role: Role) -> Bitboard {
        self.0[role.index()]
    }

    /// Discovered checks, and those by castling or promotion, are not seen.
    #[inline(always)]
    pub fn include(&self, position: &Position, mv: Move) -> bool {
        self.0[position.mover(mv).role().index()].contains(mv.to())
    }
}

/// The squares that the side not to move attacks.
#[derive(Clone, Copy)]
pub(crate) struct Threats {
    pub all: Bitboard,
    /// For each role, those that a piece of less value attacks.
    by_lesser: [Bitboard; 6],
}

impl Threats {
    pub const NONE: Threats = Threats { all: Bitboard::EMPTY, by_lesser: [Bitboard::EMPTY; 6] };

    /// 1 if a piece of this role gets away from a lesser one's attack by `mv`, and -1 if it walks into one.
    #[inline(always)]
    pub fn relief(&self, role: Role, mv: Move) -> i32 {
        let attacked = self.by_lesser[role.index()];
        if attacked.contains(mv.to()) { -1 } else { i32::from(attacked.contains(mv.from())) }
    }
}

impl Position {
    /// Whether the side to move may castle with `rook` now, by the rules of Chess960, which include the usual ones.
    #[inline(always)]
    pub(super) fn may_castle_with(&self, rook: Square) -> bool {
        let king = self.king(self.turn);
        let to = castling::destinations(king, rook);
        let king_path = attacks::between(king, to.king) | to.king.bit();
        let rook_path = attacks::between(rook, to.rook) | to.rook.bit();
        let others = self.occupied() ^ king.bit() ^ rook.bit();
        (self.castling_rooks & self.side(self.turn)).contains(rook)
            && !self.in_check()
            && ((king_path | rook_path) & others).is_empty()
            && king_path.into_iter().all(|square| !self.is_attacked(square, !self.turn, others))
    }

    #[inline(always)]
    pub(crate) fn checks(&self) -> Checks {
        let (king, occupied) = (self.king(!self.turn()), self.occupied());
        let (diagonal, straight) = (attacks::bishop(king, occupied), attacks::rook(king, occupied));
        let pawn = attacks::pawn(!self.turn(), king);
        Checks([pawn, attacks::knight(king), diagonal, straight, diagonal | straight, Bitboard::EMPTY])
    }

    /// The pieces of both sides that attack `square`, with sliders stopped by `occupied`.
    #[inline(always)]
    pub(crate) fn attackers(&self, square: Square, occupied: Bitboard) -> Bitboard {
        (attacks::pawn(Color::White, square) & self.pieces(Color::Black, Role::Pawn))
            | (attacks::pawn(Color::Black, square) & self.pieces(Color::White, Role::Pawn))
            | (attacks::knight(square) & self.role(Role::Knight))
            | (attacks::king(square) & self.role(Role::King))
            | (attacks::bishop(square, occupied) & self.diagonal_sliders())
            | (attacks::rook(square, occupied) & self.straight_sliders())
    }

    #[inline(always)]
    pub(crate) fn is_attacked(&self, square: Square, by: Color, occupied: Bitboard) -> bool {
        (self.attackers(square, occupied) & self.side(by)).any()
    }

    #[inline(always)]
    pub(crate) fn threats(&self) -> Threats {
        let them = !self.turn;
        let by_pawns = attacks::pawns(them, self.pieces(them, Role::Pawn));
        let by_minors = by_pawns | self.attacked_by(them, Role::Knight) | self.attacked_by(them, Role::Bishop);
        let by_rooks = by_minors | self.attacked_by(them, Role::Rook);
        Threats {
            all: by_rooks | self.attacked_by(them, Role::Queen) | attacks::king(self.king(them)),
            by_lesser: [Bitboard::EMPTY, by_pawns, by_pawns, by_minors, by_rooks, Bitboard::EMPTY],
        }
    }

    #[inline(always)]
    fn attacked_by(&self, color: Color, role: Role) -> Bitboard {
        let mut attacked = Bitboard::EMPTY;
        for square in self.pieces(color, role) {
            attacked |= attacks::of(color, role, square, self.occupied());
        }
        attacked
    }

    /// Where a piece other than the king must land: anywhere, or in check on the checker or in its way.
    #[inline(always)]
    pub(super) fn evasion_targets(&self) -> Bitboard {
        if self.checkers.is_empty() {
            Bitboard::FULL
        } else if self.checkers.more_than_one() {
            Bitboard::EMPTY
        } else {
            self.checkers | attacks::between(self.king(self.turn), self.checkers.lowest())
        }
    }

    pub(super) fn en_passant_is_safe(&self, from: Square, to: Square) -> bool {
        let victim = to.ahead(!self.turn).bit();
        let occupied = self.occupied() ^ from.bit() ^ to.bit() ^ victim;
        (self.attackers(self.king(self.turn), occupied) & self.side(!self.turn) & !victim).is_empty()
    }

    /// Whether a move from the generator leaves its own king out of check.
    #[inline(always)]
    pub(crate) fn keeps_king_safe(&self, mv: Move) -> bool {
        let (from, to, king) = (mv.from(), mv.to(), self.king(self.turn));
        if from == king {
            mv.is_castling() || !self.is_attacked(to, !self.turn, self.occupied() ^ from.bit())
        } else if mv.is_en_passant() {
            self.en_passant_is_safe(from, to)
        } else {
            !self.pinned.contains(from) || attacks::on_one_ray(king, from, to)
        }
    }

    /// Whether `mv` is legal here, whatever position it came from.
    #[inline(always)]
    pub fn is_legal(&self, mv: Move) -> bool {
        self.would_generate(mv) && self.keeps_king_safe(mv)
    }

    #[inline(always)]
    fn would_generate(&self, mv: Move) -> bool {
        let (us, from, to) = (self.turn, mv.from(), mv.to());
        let Some(role) = self.piece_at(from).filter(|piece| piece.color() == us).map(|piece| piece.role()) else {
            return false;
        };
        if mv == Move::castling(from, to) {
            return role == Role::King && self.may_castle_with(to);
        }
        if mv == Move::en_passant(from, to) {
            return role == Role::Pawn && self.en_passant == Some(to) && attacks::pawn(us, from).contains(to);
        }
        let promotes = role == Role::Pawn && Bitboard::BACK_RANKS.contains(to);
        let well_formed = match mv.promotion() {
            Some(promotion) => promotes && mv == Move::promoting(from, to, promotion),
            None => !promotes && mv == Move::plain(from, to),
        };
        let reach = match role {
            Role::Pawn => {
                let step = from.bit().ahead(us) & !self.occupied();
                let double_step = (step & Bitboard::relative_rank(us, 2)).ahead(us) & !self.occupied();
                step | double_step | (attacks::pawn(us, from) & self.side(!us))
            }
            _ => attacks::of(us, role, from, self.occupied()) & !self.side(us),
        };
        well_formed && reach.contains(to) && (role == Role::King || self.evasion_targets().contains(to))
    }
}
