//! Short tactics, judged by material alone.

use arrayvec::ArrayVec;

use super::survey::Survey;
use crate::board::{Bitboard, Move, Position, Role, attacks};

/// What mate counts as, in material.
const MATE: i32 = 2_000;
/// The positions that one move's captures may take. Real games need a handful; nine queens a side would need millions.
const CAPTURE_BUDGET: u32 = 48;
/// More captures than this in one position are not looked at.
const MAX_CAPTURES: usize = 32;

/// The material that `mv` has won or lost once neither side gains by capturing.
pub fn settled_gain(position: &Position, mv: Move) -> i32 {
    let mut budget = CAPTURE_BUDGET;
    position.immediate_gain(mv) - best_reply(position, mv, -MATE, MATE, &mut budget)
}

/// What the other side gains by its best capture after `played`.
fn best_reply(before: &Position, played: Move, mut alpha: i32, beta: i32, budget: &mut u32) -> i32 {
    if *budget == 0 {
        return 0;
    }
    *budget -= 1;
    let mut position = before.clone();
    position.apply(&before.change(played));
    let mut moves = ArrayVec::<Move, MAX_CAPTURES>::new();
    let mut best = if position.in_check() { -MATE } else { 0 };
    if best >= beta {
        return best;
    }
    alpha = alpha.max(best);
    position.generate_noisy(
        #[inline(always)]
        |mv| {
            let is_tempting = || position.immediate_gain(mv) > alpha && position.exchange_reaches(mv, 0);
            if (position.in_check() || is_tempting()) && position.keeps_king_safe(mv) {
                _ = moves.try_push(mv);
            }
        },
    );
    moves.sort_unstable_by_key(|&mv| (-position.immediate_gain(mv), position.mover(mv).role(), mv.bits()));
    if position.in_check() {
        position.generate_quiet(|mv| _ = position.keeps_king_safe(mv).then(|| moves.try_push(mv)));
    }
    for mv in moves {
        let gain = position.immediate_gain(mv);
        best = best.max(gain - best_reply(&position, mv, gain - beta, gain - alpha, budget));
        alpha = alpha.max(best);
        // In check, a way out that loses nothing is good enough.
        if best >= beta || (best >= 0 && gain == 0) {
            break;
        }
    }
    best
}

/// What one side could do with a move, other than capture.
#[derive(Clone, Copy, Default)]
pub struct Threats {
    pub mate: bool,
    /// Checks by a piece that cannot simply be taken.
    pub safe_checks: usize,
    /// Whether a piece can safely attack two things that matter, one of which may be the king.
    pub fork: bool,
    /// Whether a pawn can step up to attack a piece.
    pub pawn_attack: bool,
}

impl Threats {
    #[inline(always)]
    pub fn of_mover(position: &Position, survey: &Survey) -> Threats {
        let (us, occupied, checks) = (position.turn(), position.occupied(), position.checks());
        let (own, enemy, targets) = (survey.reach(us), survey.reach(!us), position.side(!us));
        let royal = targets & (position.role(Role::Rook) | position.role(Role::Queen) | position.role(Role::King));
        let loose = targets & !enemy.any & !position.role(Role::Pawn);
        let king = position.king(!us);
        let flights = (attacks::king(king) & !targets & !own.any).count();
        let guarded_by_king_alone = enemy.by_role[Role::King.index()] & !enemy.twice & own.twice;
        let unguarded = !position.side(us) & (!enemy.any | guarded_by_king_alone);

        let mut threats = Threats::default();
        for role in [Role::Knight, Role::Bishop, Role::Rook, Role::Queen] {
            let reached = own.by_role[role.index()] & unguarded;
            for to in reached & checks.squares(role) {
                threats.safe_checks += 1;
                threats.fork |= (attacks::of(us, role, to, occupied) & loose & !own.any & !king.bit()).any();
                if flights <= 3 && !threats.mate {
                    let from = (attacks::of(us, role, to, occupied) & position.pieces(us, role)).lowest();
                    threats.mate = is_mate(position, Move::plain(from, to));
                }
            }
        }
        for to in own.by_role[Role::Knight.index()] & unguarded {
            threats.fork |= (attacks::knight(to) & (royal | loose) & !position.role(Role::Knight)).more_than_one();
        }
        let step = position.pieces(us, Role::Pawn).ahead(us) & !occupied;
        let steps = step | ((step & Bitboard::relative_rank(us, 2)).ahead(us) & !occupied);
        let advanced = (steps & (own.any | !enemy.any)).ahead(us);
        let officers = targets & !position.role(Role::Pawn);
        threats.pawn_attack = ((advanced.west() | advanced.east()) & officers).any();
        threats.fork |= (advanced & officers.west() & officers.east()).any();
        threats
    }

    /// The threats of the side that is not to move. A check is threat enough.
    #[inline(always)]
    pub fn of_waiter(position: &Position, survey: &Survey) -> Threats {
        if position.in_check() {
            return Threats::default();
        }
        let mut passed = position.clone();
        passed.pass_turn();
        Threats::of_mover(&passed, survey)
    }
}

fn is_mate(position: &Position, check: Move) -> bool {
    position.is_legal(check) && position.play(check).legal_moves().is_empty()
}
