use super::{Bitboard, Color, Move, Piece, Placement, Role, Square, attacks, castling, zobrist};

/// A legal position. Playing a move makes a new one, so nothing is ever undone.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Position {
    squares: [Option<Piece>; 64],
    placement: Placement,
    pub(super) castling_rooks: Bitboard,
    pub(super) checkers: Bitboard,
    /// The pieces of the side to move that shield their king.
    pub(super) pinned: Bitboard,
    pub(super) hash: u64,
    /// Hashes of parts of the position, for the search's evaluation corrections.
    pawn_hash: u32,
    officer_hashes: [u32; 2],
    pub(super) turn: Color,
    /// Set only when the capture is legal, so that equal positions hash alike.
    pub(super) en_passant: Option<Square>,
    pub(super) halfmove_clock: u8,
    pub(super) move_number: u16,
}

/// The pieces that a move lifts and sets down, which is all that the network needs to follow it.
#[derive(Clone, Copy, Debug)]
pub struct Change {
    pub lifted: (Piece, Square),
    pub placed: (Piece, Square),
    /// A victim, or the castling rook.
    pub also_lifted: Option<(Piece, Square)>,
    /// The castling rook.
    pub also_placed: Option<(Piece, Square)>,
}

impl Position {
    pub(super) fn empty() -> Position {
        Position {
            squares: [None; 64],
            placement: Placement { roles: [Bitboard::EMPTY; 6], sides: [Bitboard::EMPTY; 2] },
            castling_rooks: Bitboard::EMPTY,
            checkers: Bitboard::EMPTY,
            pinned: Bitboard::EMPTY,
            hash: 0,
            pawn_hash: 0,
            officer_hashes: [0; 2],
            turn: Color::White,
            en_passant: None,
            halfmove_clock: 0,
            move_number: 1,
        }
    }

    #[inline(always)]
    pub fn turn(&self) -> Color {
        self.turn
    }

    /// Equal for positions that count as the same in a repetition, and the same on every platform.
    #[inline(always)]
    pub fn hash(&self) -> u64 {
        self.hash
    }

    #[inline(always)]
    pub(crate) fn pawn_hash(&self) -> u32 {
        self.pawn_hash
    }

    /// A hash of `color`'s pieces other than pawns.
    #[inline(always)]
    pub(crate) fn officer_hash(&self, color: Color) -> u32 {
        self.officer_hashes[color.index()]
    }

    #[inline(always)]
    pub fn halfmove_clock(&self) -> u8 {
        self.halfmove_clock
    }

    pub fn move_number(&self) -> u16 {
        self.move_number
    }

    pub fn castling_rooks(&self) -> Bitboard {
        self.castling_rooks
    }

    /// The square on which a pawn may legally be taken in passing.
    pub fn en_passant(&self) -> Option<Square> {
        self.en_passant
    }

    #[inline(always)]
    pub fn piece_at(&self, square: Square) -> Option<Piece> {
        self.squares[square.index()]
    }

    #[inline(always)]
    pub fn placement(&self) -> &Placement {
        &self.placement
    }

    #[inline(always)]
    pub fn occupied(&self) -> Bitboard {
        self.placement.occupied()
    }

    #[inline(always)]
    pub fn side(&self, color: Color) -> Bitboard {
        self.placement.side(color)
    }

    #[inline(always)]
    pub fn role(&self, role: Role) -> Bitboard {
        self.placement.role(role)
    }

    #[inline(always)]
    pub fn pieces(&self, color: Color, role: Role) -> Bitboard {
        self.placement.pieces(color, role)
    }

    #[inline(always)]
    pub fn king(&self, color: Color) -> Square {
        self.placement.king(color)
    }

    #[inline(always)]
    pub fn in_check(&self) -> bool {
        self.checkers.any()
    }

    #[inline(always)]
    pub(super) fn diagonal_sliders(&self) -> Bitboard {
        self.role(Role::Bishop) | self.role(Role::Queen)
    }

    #[inline(always)]
    pub(super) fn straight_sliders(&self) -> Bitboard {
        self.role(Role::Rook) | self.role(Role::Queen)
    }

    /// Whether `color` has anything but king and pawns.
    #[inline(always)]
    pub(crate) fn has_officers(&self, color: Color) -> bool {
        (self.side(color) & !self.role(Role::Pawn)).more_than_one()
    }

    /// The schoolbook value of `color`'s pieces.
    pub fn material(&self, color: Color) -> i32 {
        Role::ALL.iter().map(|&role| role.value() * self.pieces(color, role).count() as i32).sum()
    }

    /// Whether no series of moves can end in mate, judged by the pieces alone.
    #[inline(always)]
    pub fn has_insufficient_material(&self) -> bool {
        if (self.role(Role::Pawn) | self.straight_sliders()).any() {
            return false;
        }
        let (knights, bishops) = (self.role(Role::Knight), self.role(Role::Bishop));
        let light_bishops = bishops & Bitboard::LIGHT_SQUARES;
        !(knights | bishops).more_than_one()
            || (knights.is_empty() && (light_bishops.is_empty() || light_bishops == bishops))
    }

    #[inline(always)]
    pub(crate) fn mover(&self, mv: Move) -> Piece {
        self.piece_at(mv.from()).expect("a move starts on a piece")
    }

    #[inline(always)]
    pub fn victim(&self, mv: Move) -> Option<Role> {
        if self.side(!self.turn).contains(mv.to()) {
            self.piece_at(mv.to()).map(Piece::role)
        } else {
            mv.is_en_passant().then_some(Role::Pawn)
        }
    }

    /// Whether `mv` captures or makes a queen.
    #[inline(always)]
    pub fn is_noisy(&self, mv: Move) -> bool {
        self.side(!self.turn).contains(mv.to()) || mv.is_en_passant() || mv.promotion() == Some(Role::Queen)
    }

    #[inline(always)]
    fn toggle(&mut self, piece: Piece, square: Square) {
        let key = zobrist::piece(piece, square);
        self.placement.roles[piece.role().index()] ^= square.bit();
        self.placement.sides[piece.color().index()] ^= square.bit();
        self.hash ^= key;
        let pawn_key = if piece.role() == Role::Pawn { key as u32 } else { 0 };
        self.pawn_hash ^= pawn_key;
        self.officer_hashes[piece.color().index()] ^= key as u32 ^ pawn_key;
    }

    #[inline(always)]
    pub(super) fn place(&mut self, (piece, square): (Piece, Square)) {
        self.squares[square.index()] = Some(piece);
        self.toggle(piece, square);
    }

    #[inline(always)]
    fn lift(&mut self, (piece, square): (Piece, Square)) {
        self.squares[square.index()] = None;
        self.toggle(piece, square);
    }

    #[inline(always)]
    pub(crate) fn change(&self, mv: Move) -> Change {
        let (us, from, to) = (self.turn, mv.from(), mv.to());
        let mover = self.mover(mv);
        let mut change = Change {
            lifted: (mover, from),
            placed: (mover, to),
            also_lifted: self.piece_at(to).map(|piece| (piece, to)),
            also_placed: None,
        };
        if mv.is_plain() {
            return change;
        }
        if let Some(role) = mv.promotion() {
            change.placed.0 = Piece::new(us, role);
        } else if mv.is_castling() {
            let destinations = castling::destinations(from, to);
            change.placed.1 = destinations.king;
            change.also_placed = Some((Piece::new(us, Role::Rook), destinations.rook));
        } else {
            change.also_lifted = Some((Piece::new(!us, Role::Pawn), to.ahead(!us)));
        }
        change
    }

    /// The hash after `mv`, unless it changes a right or is special: good enough to fetch the table's entry early.
    #[inline(always)]
    pub(crate) fn likely_hash_after(&self, mv: Move) -> u64 {
        let mover = self.mover(mv);
        let victim = match self.piece_at(mv.to()) {
            Some(piece) => zobrist::piece(piece, mv.to()),
            None => 0,
        };
        self.hash ^ zobrist::BLACK_TO_MOVE ^ zobrist::piece(mover, mv.from()) ^ zobrist::piece(mover, mv.to()) ^ victim
    }

    /// The position after `mv`, which must be legal.
    #[must_use]
    pub fn play(&self, mv: Move) -> Position {
        let mut next = self.clone();
        next.apply(&self.change(mv));
        next
    }

    #[inline(always)]
    pub(crate) fn apply(&mut self, change: &Change) {
        let us = self.turn;
        let ((mover, from), (_, to)) = (change.lifted, change.placed);
        self.lift(change.lifted);
        if let Some(victim) = change.also_lifted {
            self.lift(victim);
        }
        self.place(change.placed);
        if let Some(rook) = change.also_placed {
            self.place(rook);
        }

        let home = if mover.role() == Role::King { Bitboard::relative_rank(us, 0) } else { Bitboard::EMPTY };
        for rook in self.castling_rooks & (from.bit() | to.bit() | home) {
            self.castling_rooks ^= rook.bit();
            self.hash ^= zobrist::right(rook);
        }

        let is_pawn = mover.role() == Role::Pawn;
        let captures = change.also_lifted.is_some() && change.also_placed.is_none();
        self.halfmove_clock = if is_pawn || captures { 0 } else { self.halfmove_clock.saturating_add(1) };
        self.move_number = self.move_number.saturating_add(us as u16);
        self.pass_turn();
        if is_pawn && from.index() ^ to.index() == 16 {
            self.allow_en_passant(from.ahead(us));
        }
    }

    /// Hands the move to the other side, as a null move does.
    #[inline(always)]
    pub(crate) fn pass_turn(&mut self) {
        if let Some(square) = self.en_passant.take() {
            self.hash ^= zobrist::right(square);
        }
        self.turn = !self.turn;
        self.hash ^= zobrist::BLACK_TO_MOVE;
        self.find_checks_and_pins();
    }

    #[inline(always)]
    pub(super) fn allow_en_passant(&mut self, square: Square) {
        let takers = attacks::pawn(!self.turn, square) & self.pieces(self.turn, Role::Pawn);
        if takers.into_iter().any(|from| self.en_passant_is_safe(from, square)) {
            self.en_passant = Some(square);
            self.hash ^= zobrist::right(square);
        }
    }

    #[inline(always)]
    pub(super) fn find_checks_and_pins(&mut self) {
        let (king, theirs) = (self.king(self.turn), self.side(!self.turn));
        let leapers = (attacks::knight(king) & self.role(Role::Knight))
            | (attacks::pawn(self.turn, king) & self.role(Role::Pawn));
        let sliders = (attacks::bishop(king, theirs) & self.diagonal_sliders())
            | (attacks::rook(king, theirs) & self.straight_sliders());
        self.checkers = leapers & theirs;
        self.pinned = Bitboard::EMPTY;
        for slider in sliders & theirs {
            let shields = attacks::between(king, slider) & self.side(self.turn);
            if shields.is_empty() {
                self.checkers |= slider.bit();
            } else if !shields.more_than_one() {
                self.pinned |= shields;
            }
        }
    }
}
