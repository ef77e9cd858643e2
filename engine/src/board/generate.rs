//! Move generation in two stages, so that a search that ends on a capture never lists the quiet moves.
//!
//! The stages answer check but ignore pins and the king's own steps into check; `keeps_king_safe` settles those.

use arrayvec::ArrayVec;

use super::{Bitboard, Move, Notation, Position, Role, attacks};

/// A game reaches 218 moves at most, and a composed board full of queens about 290.
pub const MAX_MOVES: usize = 512;

pub type MoveList = ArrayVec<Move, MAX_MOVES>;

const UNDERPROMOTIONS: [Role; 3] = [Role::Knight, Role::Rook, Role::Bishop];

impl Position {
    /// Captures, and promotions to a queen.
    #[inline(always)]
    pub(crate) fn generate_noisy(&self, mut emit: impl FnMut(Move)) {
        let (us, evasions) = (self.turn, self.evasion_targets());
        let (pawns, victims) = (self.pieces(us, Role::Pawn), self.side(!us) & evasions);
        for (targets, back) in [(pawns.west().ahead(us), 1), (pawns.east().ahead(us), -1)] {
            for to in targets & victims & !Bitboard::BACK_RANKS {
                emit(Move::plain(to.ahead(!us).offset(back), to));
            }
            for to in targets & victims & Bitboard::BACK_RANKS {
                for role in [Role::Queen].into_iter().chain(UNDERPROMOTIONS) {
                    emit(Move::promoting(to.ahead(!us).offset(back), to, role));
                }
            }
        }
        for to in pawns.ahead(us) & !self.occupied() & evasions & Bitboard::BACK_RANKS {
            emit(Move::promoting(to.ahead(!us), to, Role::Queen));
        }
        if let Some(to) = self.en_passant {
            for from in attacks::pawn(!us, to) & pawns {
                emit(Move::en_passant(from, to));
            }
        }
        self.generate_officer_moves(self.side(!us), evasions, &mut emit);
    }

    /// Everything that `generate_noisy` leaves out.
    #[inline(always)]
    pub(crate) fn generate_quiet(&self, mut emit: impl FnMut(Move)) {
        let (us, evasions, empty) = (self.turn, self.evasion_targets(), !self.occupied());
        let steps = self.pieces(us, Role::Pawn).ahead(us) & empty;
        for to in steps & evasions & !Bitboard::BACK_RANKS {
            emit(Move::plain(to.ahead(!us), to));
        }
        for to in (steps & Bitboard::relative_rank(us, 2)).ahead(us) & empty & evasions {
            emit(Move::plain(to.ahead(!us).ahead(!us), to));
        }
        for to in steps & evasions & Bitboard::BACK_RANKS {
            for role in UNDERPROMOTIONS {
                emit(Move::promoting(to.ahead(!us), to, role));
            }
        }
        self.generate_officer_moves(empty, evasions, &mut emit);
        for rook in self.castling_rooks & self.side(us) {
            if self.may_castle_with(rook) {
                emit(Move::castling(self.king(us), rook));
            }
        }
    }

    #[inline(always)]
    fn generate_officer_moves(&self, targets: Bitboard, evasions: Bitboard, emit: &mut impl FnMut(Move)) {
        let (ours, occupied, king) = (self.side(self.turn), self.occupied(), self.king(self.turn));
        for from in ours & self.role(Role::Knight) & !self.pinned {
            for to in attacks::knight(from) & targets & evasions {
                emit(Move::plain(from, to));
            }
        }
        for from in ours & self.diagonal_sliders() {
            for to in attacks::bishop(from, occupied) & targets & evasions {
                emit(Move::plain(from, to));
            }
        }
        for from in ours & self.straight_sliders() {
            for to in attacks::rook(from, occupied) & targets & evasions {
                emit(Move::plain(from, to));
            }
        }
        for to in attacks::king(king) & targets {
            emit(Move::plain(king, to));
        }
    }

    pub fn legal_moves(&self) -> MoveList {
        let mut moves = MoveList::new();
        self.generate_noisy(|mv| moves.push(mv));
        self.generate_quiet(|mv| moves.push(mv));
        moves.retain(|mv| self.keeps_king_safe(*mv));
        moves
    }

    /// The legal move that `text` names in UCI. Castling may be in either notation; where `e1g1` could also be a
    /// plain king move, as in Chess960, it is that move.
    pub fn parse_move(&self, text: &str) -> Option<Move> {
        let moves = self.legal_moves();
        let from = super::Square::parse(text.get(..2)?)?;
        let named = |notation| moves.iter().copied().find(|mv| mv.from() == from && mv.to_uci(notation) == text);
        named(Notation::Chess960).or_else(|| named(Notation::Standard))
    }

    /// The number of move sequences of length `depth`.
    pub fn perft(&self, depth: u8) -> u64 {
        match depth {
            0 => 1,
            1 => self.legal_moves().len() as u64,
            _ => self.legal_moves().iter().map(|&mv| self.play(mv).perft(depth - 1)).sum(),
        }
    }
}
