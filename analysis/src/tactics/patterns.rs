//! What each motif looks like on the board.

use shakmaty::attacks::{self, between};
use shakmaty::{Bitboard, Board, Chess, Color, Move, Position, Role, Square};

use super::Motif;
use crate::main_line::after;
use crate::material::{name, value};

/// A move of the attacker's, and the rest of the line.
#[derive(Clone, Copy)]
pub struct Scene<'a> {
    /// Before each move, and after the last.
    pub positions: &'a [Chess],
    pub moves: &'a [Move],
    pub is_first: bool,
    pub last_move: Option<Move>,
}

/// What the move does, and the attacks that show it.
type Shown = Option<(String, Vec<(Square, Square)>)>;

impl Scene<'_> {
    pub fn shows(self, motif: Motif) -> Shown {
        match motif {
            Motif::BackRank => self.back_rank(),
            Motif::Mate => self.positions[1].is_checkmate().then(|| ("mates".to_owned(), Vec::new())),
            Motif::Hanging => self.hanging(),
            Motif::Fork => self.fork(),
            Motif::Skewer => self.skewer(),
            Motif::DiscoveredAttack => self.discovered_attack(),
            Motif::Pin => self.pinned_victim().or_else(|| self.pinned_defender()),
            Motif::Trapped => self.trapped(),
            Motif::Overloaded => self.overloaded(),
            Motif::Promotion => self.moves[0].is_promotion().then(|| ("promotes the pawn".to_owned(), Vec::new())),
        }
    }

    fn defender(self) -> Color {
        !self.positions[0].turn()
    }

    /// After the move.
    fn board(&self) -> &Board {
        self.positions[1].board()
    }

    /// The reply, and the attacker's next move, which takes more than a pawn.
    fn cashing_in(self) -> Option<(Move, Move, Role)> {
        let (&reply, &next) = (self.moves.get(1)?, self.moves.get(2)?);
        Some((reply, next, next.capture().filter(|&role| role != Role::Pawn)?))
    }

    fn back_rank(self) -> Shown {
        let (board, defender) = (self.board(), self.defender());
        let (king, rank) = (board.king_of(defender)?, Bitboard::from(defender.backrank()));
        let is_wall =
            |square| board.color_at(square) == Some(defender) && attackers(board, square, !defender).is_empty();
        let is_walled_in = (attacks::king_attacks(king) & !rank).into_iter().all(is_wall);
        let checker = (self.positions[1].checkers() & rank).first()?;
        (self.positions[1].is_checkmate() && rank.contains(king) && is_walled_in)
            .then(|| ("mates on the back rank".to_owned(), vec![(checker, king)]))
    }

    fn hanging(self) -> Shown {
        let (square, victim) = (self.moves[0].to(), self.moves[0].capture().filter(|&role| role != Role::Pawn)?);
        let is_recapture = self.last_move.is_some_and(|last| last.to() == square && taken(last) >= value(victim));
        let later = |skip| self.moves.iter().skip(skip).step_by(2).take(1).map(|&legal| taken(legal)).sum::<i32>();
        let is_kept = later(1) <= later(2);
        let is_free = attackers(self.board(), square, self.defender()).is_empty();
        (self.is_first && is_free && is_kept && !is_recapture && !self.positions[1].is_checkmate())
            .then(|| (format!("takes the undefended {}", name(victim)), Vec::new()))
    }

    fn fork(self) -> Shown {
        let (board, square, (_, next, _)) = (self.board(), self.moves[0].to(), self.cashing_in()?);
        let forker = board.role_at(square).filter(|&role| role != Role::King)?;
        let is_threatened = |&(target, role): &(Square, Role)| {
            value(role) > value(forker) || attackers(board, target, self.defender()).is_empty()
        };
        let attacked = board.attacks_from(square) & board.by_color(self.defender()) & !board.pawns();
        let mut targets: Vec<(Square, Role)> = attacked
            .into_iter()
            .filter_map(|target| Some((target, board.role_at(target)?)))
            .filter(is_threatened)
            .collect();
        targets.sort_by_key(|&(_, role)| -value(role));
        let &[(_, first), (_, second), ..] = &targets[..] else { return None };
        let deed = match first == second {
            true => format!("forks both {}s", name(first)),
            false => format!("forks the {} and the {}", name(first), name(second)),
        };
        let is_cashed = next.from() == Some(square) && targets.iter().any(|&(target, _)| target == next.to());
        (is_cashed && !can_be_won(board, square))
            .then(|| (deed, targets.iter().map(|&(target, _)| (square, target)).collect()))
    }

    fn skewer(self) -> Shown {
        let (square, (reply, next, behind)) = (self.moves[0].to(), self.cashing_in()?);
        let is_in_front = between(square, next.to()).contains(reply.from()?) && reply.to() != next.to();
        let deed = format!("skewers the {} and the {} behind it", name(reply.role()), name(behind));
        let is_won = value(behind) > value(next.role())
            || attackers(self.positions[3].board(), next.to(), self.defender()).is_empty();
        (next.from() == Some(square) && is_in_front && is_won && value(reply.role()) > value(behind))
            .then(|| (deed, vec![(square, next.to())]))
    }

    fn discovered_attack(self) -> Shown {
        let (board, left) = (self.board(), self.moves[0].from().filter(|_| !self.moves[0].is_castle())?);
        let check = self.positions[1].checkers().single_square().filter(|&checker| checker != self.moves[0].to());
        let (slider, target) = match check {
            Some(slider) => (slider, board.king_of(self.defender())?),
            None => {
                let (reply, next, _) = self.cashing_in()?;
                (
                    next.from().filter(|&from| from != self.moves[0].to())?,
                    Some(next.to()).filter(|&to| to != reply.to())?,
                )
            }
        };
        let deed =
            format!("uncovers the {}'s attack on the {}", name(board.role_at(slider)?), name(board.role_at(target)?));
        (between(slider, target).contains(left) && target != self.moves[0].to()).then(|| (deed, vec![(slider, target)]))
    }

    /// A piece is attacked by a lesser one, and cannot run.
    fn pinned_victim(self) -> Shown {
        let (board, (reply, next, victim)) = (self.board(), self.cashing_in()?);
        let square = if reply.to() == next.to() { reply.from()? } else { next.to() };
        let (pinner, king) = pin_of(board, square)?;
        let is_lesser = |attacker| board.role_at(attacker).is_some_and(|role| value(role) < value(victim));
        let is_lost = attackers(board, square, !self.defender()).into_iter().any(is_lesser);
        is_lost.then(|| (format!("wins the pinned {}", name(victim)), vec![(pinner, king)]))
    }

    /// A piece lands where it would be lost, but for the pin.
    fn pinned_defender(self) -> Shown {
        let (board, square) = (self.board(), self.moves[0].to());
        let is_unanswered = self.moves.get(1).is_none_or(|reply| reply.to() != square);
        let is_forcing = self.moves[0].is_capture() || self.positions[1].is_check();
        let is_undefended = attackers(board, square, !self.defender()).is_empty();
        attackers(board, square, self.defender()).into_iter().filter(|_| is_unanswered && is_forcing).find_map(
            |guard| {
                let ((pinner, king), role) = (pin_of(board, guard)?, board.role_at(guard)?);
                let would_win = is_undefended || value(role) < value(self.moves[0].role());
                (would_win && !attacks::aligned(pinner, king, square))
                    .then(|| (format!("works because the {} is pinned to the king", name(role)), vec![(pinner, king)]))
            },
        )
    }

    fn trapped(self) -> Shown {
        let (position, (reply, next, victim)) = (&self.positions[1], self.cashing_in()?);
        let square = if reply.to() == next.to() { reply.from()? } else { next.to() };
        let escapes = |&way: &Move| {
            way.from() == Some(square)
                && (taken(way) >= value(victim) || !can_be_won(after(position, way).board(), way.to()))
        };
        let is_held = position.is_check() || pin_of(self.board(), square).is_some();
        (!is_held
            && !reply.is_promotion()
            && can_be_won(self.board(), square)
            && !position.legal_moves().iter().any(escapes))
        .then(|| (format!("traps the {}", name(victim)), next.from().map(|from| (from, square)).into_iter().collect()))
    }

    /// The defender has to answer on one square, and so lets go of another.
    fn overloaded(self) -> Shown {
        let (&reply, &next) = (self.moves.get(1)?, self.moves.get(2)?);
        let (guard, first, second) = (reply.from()?, self.moves[0].to(), next.to());
        let has_both_duties =
            reply.to() == first && second != first && self.board().attacks_from(guard).contains(second);
        let has_let_go = attackers(self.positions[3].board(), second, self.defender()).is_empty();
        let is_cashed = next.capture().is_some_and(|role| role != Role::Pawn);
        let deed = format!("overloads the {}: it cannot guard both {first} and {second}", name(reply.role()));
        (has_both_duties && has_let_go && is_cashed && reply.role() != Role::King)
            .then(|| (deed, vec![(guard, first), (guard, second)]))
    }
}

fn taken(legal: Move) -> i32 {
    legal.capture().map_or(0, value)
}

fn attackers(board: &Board, square: Square, side: Color) -> Bitboard {
    board.attacks_to(square, side, board.occupied())
}

/// Whether the piece is attacked and undefended, or attacked by a lesser one.
fn can_be_won(board: &Board, square: Square) -> bool {
    let Some(piece) = board.piece_at(square) else { return false };
    let is_undefended = attackers(board, square, piece.color).is_empty();
    let mut roles = attackers(board, square, !piece.color).into_iter().filter_map(|attacker| board.role_at(attacker));
    roles.any(|role| is_undefended || value(role) < value(piece.role))
}

/// The piece that pins this one, and the king behind it.
fn pin_of(board: &Board, square: Square) -> Option<(Square, Square)> {
    let side = board.color_at(square)?;
    let king = board.king_of(side)?;
    let through = board.attacks_to(king, !side, board.occupied().without(square));
    Some((through.into_iter().find(|&pinner| between(pinner, king).contains(square))?, king))
}
