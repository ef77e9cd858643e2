//! Inputs that tell how the pieces bear on each other: mobility, threats, king safety and passed pawns.
//!
//! A network that sees only pieces on squares needs billions of positions to learn what a bishop attacks. These inputs
//! are few and mean the same all over the board, so millions are enough. One move can change any of them, so they are
//! found afresh for each evaluation, and feed only the first block of neurons.

use crate::board::{Bitboard, Color, Placement, Role, Square, attacks};

/// A family of inputs, with one for each combination of some small numbers.
#[derive(Clone, Copy)]
struct Family<const N: usize> {
    first: usize,
    /// How many values each number has. A larger one counts as the last.
    sizes: [u32; N],
}

impl<const N: usize> Family<N> {
    const fn then<const M: usize>(self, sizes: [u32; M]) -> Family<M> {
        Family { first: self.end(), sizes }
    }

    const fn end(self) -> usize {
        let (mut length, mut index) = (1, 0);
        while index < N {
            length *= self.sizes[index] as usize;
            index += 1;
        }
        self.first + length
    }

    #[inline(always)]
    fn input(self, numbers: [u32; N]) -> usize {
        let mut input = 0;
        for (number, size) in numbers.into_iter().zip(self.sizes) {
            input = input * size + number.min(size - 1);
        }
        self.first + input as usize
    }
}

/// An officer's role, its safe squares, and its attacks on the other king's zone.
const MOBILITY: Family<3> = Family { first: 0, sizes: [4, 20, 4] };
/// An officer's role, its rank, its file from the edge, and how the pawns suit it.
const POST: Family<4> = MOBILITY.then([4, 8, 4, 4]);
/// An officer's role, and its distances from the two kings.
const TROPISM: Family<3> = POST.then([4, 7, 7]);
/// An attacked piece's role, its cheapest attacker, its defence, and whether it is outnumbered.
const THREAT: Family<4> = TROPISM.then([5, 6, 3, 2]);
/// A passed pawn's rank, who holds the square before it, whether its path is free, and whether a pawn supports it.
const PASSER: Family<4> = THREAT.then([6, 8, 2, 2]);
/// A passed pawn's rank, and the two kings' distances from the square before it.
const ESCORT: Family<3> = PASSER.then([6, 7, 7]);
/// The roles that have a safe check, the weak squares by the other king, and whether there is a queen.
const CHECKS: Family<3> = ESCORT.then([16, 6, 2]);
/// The other king's flight squares, the squares by it that are attacked twice, and the pawns that shelter it.
const SIEGE: Family<3> = CHECKS.then([5, 4, 4]);
/// Isolated, doubled and backward pawns.
const WEAK_PAWNS: Family<3> = SIEGE.then([4, 3, 3]);
/// The squares held in the other half, and the pawns that can advance safely.
const SPACE: Family<2> = WEAK_PAWNS.then([12, 7]);
/// The other side's undefended officers, those that a pawn's advance would attack, and ways to attack its queen.
const TARGETS: Family<3> = SPACE.then([4, 3, 3]);
/// The bishops against the other side's, the other officers, and the lead in pawns.
const BALANCE: Family<3> = TARGETS.then([4, 5, 7]);

pub const RELATIONS: usize = BALANCE.end();

/// What one side attacks.
struct Reach {
    by_role: [Bitboard; 6],
    all: Bitboard,
    twice: Bitboard,
}

impl Reach {
    #[inline(always)]
    fn by(&self, role: Role) -> Bitboard {
        self.by_role[role.index()]
    }

    #[inline(always)]
    fn add(&mut self, role: Role, attacked: Bitboard) {
        self.by_role[role.index()] |= attacked;
        self.twice |= self.all & attacked;
        self.all |= attacked;
    }
}

/// Takes the inputs that are on for one side.
pub trait Listener {
    fn note(&mut self, input: usize);
}

/// Tells White's listener and Black's of their sides' relations.
#[inline(always)]
pub fn find_relations(board: &Placement, [white, black]: [&mut impl Listener; 2]) {
    let (mut white, mut black) =
        (Observer { board, us: Color::White, listener: white }, Observer { board, us: Color::Black, listener: black });
    let (white_reach, black_reach) = (white.officers(), black.officers());
    white.pressure(&white_reach, &black_reach);
    black.pressure(&black_reach, &white_reach);
}

struct Observer<'a, L> {
    board: &'a Placement,
    us: Color,
    listener: &'a mut L,
}

#[inline(always)]
fn flag(is_so: bool) -> u32 {
    u32::from(is_so)
}

#[inline(always)]
fn sideways(squares: Bitboard) -> Bitboard {
    squares.west() | squares.east()
}

/// The squares around a king, and those one rank further out.
#[inline(always)]
fn king_zone(board: &Placement, color: Color) -> Bitboard {
    let ring = attacks::king(board.king(color));
    ring | ring.ahead(color)
}

impl<L: Listener> Observer<'_, L> {
    #[inline(always)]
    fn note<const N: usize>(&mut self, family: Family<N>, numbers: [u32; N]) {
        self.listener.note(family.input(numbers));
    }

    #[inline(always)]
    fn pawns(&self) -> [Bitboard; 2] {
        [self.board.pieces(self.us, Role::Pawn), self.board.pieces(!self.us, Role::Pawn)]
    }

    #[inline(always)]
    fn officers(&mut self) -> Reach {
        let (board, us, [our_pawns, their_pawns]) = (self.board, self.us, self.pawns());
        let mut reach = Reach { by_role: [Bitboard::EMPTY; 6], all: Bitboard::EMPTY, twice: Bitboard::EMPTY };
        reach.add(Role::Pawn, our_pawns.west().ahead(us));
        reach.add(Role::Pawn, our_pawns.east().ahead(us));
        reach.add(Role::King, attacks::king(board.king(us)));

        let (supported, chased) = (reach.by(Role::Pawn), sideways(their_pawns).front_span(!us));
        self.each_officer(Role::Knight, &mut reach, [supported, chased]);
        let crowded = |shade: Bitboard| if (our_pawns & shade).count() > 2 { shade } else { Bitboard::EMPTY };
        let hemmed_in = crowded(Bitboard::LIGHT_SQUARES) | crowded(!Bitboard::LIGHT_SQUARES);
        self.each_officer(Role::Bishop, &mut reach, [supported, hemmed_in]);
        let pawn_files = [our_pawns.files(), their_pawns.files()];
        self.each_officer(Role::Rook, &mut reach, pawn_files);
        self.each_officer(Role::Queen, &mut reach, pawn_files);
        reach
    }

    /// `marks` are two sets of squares that the pawns make good or bad for this role.
    #[inline(always)]
    fn each_officer(&mut self, role: Role, reach: &mut Reach, marks: [Bitboard; 2]) {
        let (board, us, [our_pawns, their_pawns]) = (self.board, self.us, self.pawns());
        let kings = [board.king(us), board.king(!us)];
        let safe = !(attacks::pawns(!us, their_pawns) | our_pawns | kings[0].bit());
        // Pieces that move along the same line back each other up.
        let transparent = match role {
            Role::Bishop => board.role(Role::Queen),
            Role::Rook => board.role(Role::Queen) | board.role(Role::Rook),
            _ => Bitboard::EMPTY,
        };
        let (blockers, zone) = (board.occupied() ^ (transparent & board.side(us)), king_zone(board, !us));
        let officer = role.index() as u32 - 1;
        for square in board.pieces(us, role) {
            let attacked = attacks::of(us, role, square, blockers);
            reach.add(role, attacked);
            self.note(MOBILITY, [officer, (attacked & safe).count(), (attacked & zone).count()]);
            let (rank, file) = (square.relative_to(us).rank(), square.file().min(7 - square.file()));
            let suits = 2 * flag(marks[0].contains(square)) + flag(marks[1].contains(square));
            self.note(POST, [officer, rank.into(), file.into(), suits]);
            let away = |king: Square| u32::from(king.distance(square)).wrapping_sub(1);
            self.note(TROPISM, [officer, away(kings[0]), away(kings[1])]);
        }
    }

    #[inline(always)]
    fn pressure(&mut self, ours: &Reach, theirs: &Reach) {
        self.threats(ours, theirs);
        self.king_attack(ours, theirs);
        self.passers(ours, theirs);
        self.structure(ours, theirs);
        self.balance();
    }

    #[inline(always)]
    fn threats(&mut self, ours: &Reach, theirs: &Reach) {
        let (board, them) = (self.board, !self.us);
        // Only a pawn can threaten a pawn that another protects.
        let solid = board.role(Role::Pawn) & theirs.by(Role::Pawn) & !ours.by(Role::Pawn);
        let victims = board.side(them) & !board.role(Role::King) & !solid & ours.all;
        for square in victims {
            let first_with = |sets: &[Bitboard; 6]| {
                let mut roles = 0;
                for (index, set) in sets.iter().enumerate() {
                    roles |= flag(set.contains(square)) << index;
                }
                roles.trailing_zeros()
            };
            let defence = flag(theirs.all.contains(square)) + flag(theirs.by(Role::Pawn).contains(square));
            let outnumbered = flag((ours.twice & !theirs.twice).contains(square));
            self.note(THREAT, [first_with(&board.roles), first_with(&ours.by_role), defence, outnumbered]);
        }
    }

    #[inline(always)]
    fn king_attack(&mut self, ours: &Reach, theirs: &Reach) {
        let (board, us) = (self.board, self.us);
        let (king, zone) = (board.king(!us), king_zone(board, !us));
        let weak = ours.all & !theirs.twice & (!theirs.all | theirs.by(Role::King) | theirs.by(Role::Queen));
        let safe = !board.side(us) & (!theirs.all | (weak & ours.twice));
        let (diagonal, straight) = (attacks::bishop(king, board.occupied()), attacks::rook(king, board.occupied()));
        let checks_by = |role: Role, from: Bitboard| flag((from & safe & ours.by(role)).any()) << (role.index() - 1);
        let checks = checks_by(Role::Knight, attacks::knight(king))
            | checks_by(Role::Bishop, diagonal)
            | checks_by(Role::Rook, straight)
            | checks_by(Role::Queen, diagonal | straight);
        self.note(CHECKS, [checks, (weak & zone).count(), flag(board.pieces(us, Role::Queen).any())]);

        let ring = attacks::king(king);
        let flights = ring & !board.side(!us) & !ours.all;
        self.note(SIEGE, [flights.count(), (ring & ours.twice).count(), (zone & self.pawns()[1]).count()]);
    }

    #[inline(always)]
    fn passers(&mut self, ours: &Reach, theirs: &Reach) {
        let (board, us, [our_pawns, their_pawns]) = (self.board, self.us, self.pawns());
        let stopped = (their_pawns | sideways(their_pawns) | our_pawns).front_span(!us);
        let supported = ours.by(Role::Pawn) | sideways(our_pawns);
        let hindered = (board.side(!us) | (theirs.all & !ours.all)).front_span(!us);
        for pawn in our_pawns & !stopped {
            let (rank, stop) = (u32::from(pawn.relative_to(us).rank()).wrapping_sub(1), pawn.ahead(us));
            let holders = 4 * flag(board.side(!us).contains(stop))
                + 2 * flag(theirs.all.contains(stop))
                + flag(ours.all.contains(stop));
            self.note(PASSER, [rank, holders, flag(hindered.contains(pawn)), flag(supported.contains(pawn))]);
            let away = |color: Color| u32::from(board.king(color).distance(stop));
            self.note(ESCORT, [rank, away(us), away(!us)]);
        }
    }

    #[inline(always)]
    fn structure(&mut self, ours: &Reach, theirs: &Reach) {
        let (board, us, [pawns, _]) = (self.board, self.us, self.pawns());
        let isolated = pawns & !sideways(pawns.files());
        let doubled = pawns & pawns.front_span(us);
        let backward = pawns.ahead(us) & theirs.by(Role::Pawn) & !sideways(pawns).front_span(us);
        self.note(WEAK_PAWNS, [isolated.count(), doubled.count(), backward.count()]);

        let far_half = Bitboard::relative_rank(us, 3).front_span(us);
        let held = ours.all & far_half & !theirs.by(Role::Pawn);
        let step = pawns.ahead(us) & !board.occupied();
        let advances = step | ((step & Bitboard::relative_rank(us, 2)).ahead(us) & !board.occupied());
        let safe = !theirs.by(Role::Pawn) & (ours.all | !theirs.all);
        self.note(SPACE, [held.count() / 2, (step & safe).count()]);

        let officers = board.side(!us) & !board.role(Role::Pawn) & !board.role(Role::King);
        let mut hunters = Bitboard::EMPTY;
        for queen in board.pieces(!us, Role::Queen) {
            let sliders = (attacks::bishop(queen, board.occupied()) & ours.by(Role::Bishop))
                | (attacks::rook(queen, board.occupied()) & ours.by(Role::Rook));
            hunters |= (attacks::knight(queen) & ours.by(Role::Knight)) | (sliders & ours.twice);
        }
        let hunters = hunters & !board.side(us) & !theirs.by(Role::Pawn) & !theirs.twice;
        let kicked = attacks::pawns(us, advances & safe) & officers;
        self.note(TARGETS, [(officers & !theirs.all).count(), kicked.count(), hunters.count()]);
    }

    #[inline(always)]
    fn balance(&mut self) {
        let (board, us, [our_pawns, their_pawns]) = (self.board, self.us, self.pawns());
        let shades = |color: Color| {
            let bishops = board.pieces(color, Role::Bishop);
            flag((bishops & Bitboard::LIGHT_SQUARES).any()) + 2 * flag((bishops & !Bitboard::LIGHT_SQUARES).any())
        };
        let (ours, theirs) = (shades(us), shades(!us));
        // None, one, the pair, or one of the other shade than theirs.
        let bishops = ours.count_ones() + 2 * flag(ours * theirs == 2);
        let others = board.side(us) & (board.role(Role::Knight) | board.role(Role::Rook) | board.role(Role::Queen));
        let lead = (our_pawns.count() + 3).saturating_sub(their_pawns.count());
        self.note(BALANCE, [bishops, others.count(), lead]);
    }
}
