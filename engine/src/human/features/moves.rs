//! The features of one move.

use super::encoder::{Choice, Encoder, bucket, flag, role, role_or_none, square, stake, swing, up_to};
use super::survey::Survey;
use super::tactics::Threats;
use super::{MOVE_ROWS, Scene};
use crate::board::{Bitboard, Color, Move, Position, Role, Square, attacks};

/// A move, and the position after it.
struct Candidate<'a> {
    scene: &'a Scene<'a>,
    mv: Move,
    role: Role,
    from: Square,
    /// Where the piece ends up, which for castling is not the move's target.
    to: Square,
    victim: Option<Role>,
    after: &'a Position,
    survey: &'a Survey,
    /// What the piece attacks from its new square.
    attacks: Bitboard,
    /// Whether the piece is not simply lost there.
    is_safe: bool,
}

/// `gain` is the move's [`settled_gain`](super::tactics::settled_gain).
#[inline(always)]
pub fn describe(scene: &Scene<'_>, mv: Move, gain: i32, rows: &mut Vec<u16>) {
    let position = scene.position;
    let (change, mut after) = (position.change(mv), position.clone());
    after.apply(&change);
    let (placed, to) = change.placed;
    let candidate = Candidate {
        scene,
        mv,
        role: position.mover(mv).role(),
        from: mv.from(),
        to,
        victim: position.victim(mv),
        survey: &Survey::of(&after),
        attacks: attacks::of(scene.us, placed.role(), to, after.occupied()),
        is_safe: position.exchange_reaches(mv, 0),
        after: &after,
    };
    let mut out = Encoder::new(rows);
    candidate.geometry(&mut out);
    candidate.exchanges(gain, &mut out);
    candidate.attacks(&mut out);
    candidate.defences(&mut out);
    candidate.lines(&mut out);
    candidate.kings(&mut out);
    candidate.structure(&mut out);
    candidate.history(&mut out);
    out.finish(MOVE_ROWS);
}

#[inline(always)]
fn file_of(square: Square) -> Bitboard {
    Bitboard(Bitboard::FILE_A.0 << square.file())
}

/// The squares of the file that lie before `color`'s pawn.
#[inline(always)]
fn path_of(color: Color, pawn: Square) -> Bitboard {
    let above = Bitboard(!1 << pawn.index());
    file_of(pawn) & if color == Color::White { above } else { !above & !pawn.bit() }
}

#[inline(always)]
pub fn is_passed(position: &Position, color: Color, pawn: Square) -> bool {
    let path = path_of(color, pawn);
    ((path | path.west() | path.east()) & position.pieces(!color, Role::Pawn)).is_empty()
}

#[inline(always)]
fn role_at(position: &Position, square: Square) -> Choice {
    role(position.piece_at(square).expect("the square is one of a set of pieces").role())
}

#[inline(always)]
fn distance(a: Square, b: Square) -> Choice {
    up_to(a.distance(b).into(), 6)
}

#[inline(always)]
fn count(squares: Bitboard, limit: usize) -> Choice {
    up_to(squares.count() as usize, limit)
}

impl Candidate<'_> {
    #[inline(always)]
    fn geometry(&self, out: &mut Encoder<'_>) {
        let (scene, piece, phase) = (self.scene, role(self.role), up_to(self.scene.phase, 3));
        let (from, to) = (scene.square(self.from), scene.square(self.to));
        out.one([piece, square(to), phase]);
        out.one([piece, square(from), phase]);
        out.one([piece, up_to((from % 8).abs_diff(to % 8), 7), up_to(7 + to / 8 - from / 8, 14)]);
        let special = match self.mv.promotion() {
            Some(Role::Queen) => 1,
            Some(_) => 2,
            None if self.mv.is_en_passant() => 3,
            None if self.mv.is_castling() => 4 + usize::from(self.to.file() < 4),
            None if (scene.position.castling_rooks() ^ self.after.castling_rooks()).any() => 6,
            None => 0,
        };
        out.one_if(special > 0, [up_to(special, 6), flag(self.role == Role::King), phase]);
    }

    #[inline(always)]
    fn exchanges(&self, gain: i32, out: &mut Encoder<'_>) {
        let (scene, us, piece, captures) = (self.scene, self.scene.us, role(self.role), self.victim.is_some());
        let (own, enemy) = (self.survey.reach(us), self.survey.reach(!us));
        let wins_at_once = self.is_safe && captures && scene.position.exchange_reaches(self.mv, 1);
        let exchange = up_to(usize::from(self.is_safe) + usize::from(wins_at_once), 2);
        out.one([piece, role_or_none(self.victim), exchange]);
        out.one([swing(gain), stake(scene.best_gain - gain), exchange, flag(captures)]);
        out.one_if(captures, [exchange, swing(scene.lead), flag(self.victim == Some(Role::Queen))]);
        out.one([piece, role_or_none(enemy.cheapest(self.to)), role_or_none(own.cheapest(self.to)), flag(captures)]);
        out.one([piece, up_to(enemy.count(self.to), 2), up_to(own.count(self.to), 2), flag(captures)]);

        let (own, enemy) = (scene.survey.reach(us), scene.survey.reach(!us));
        let (before, after) = (scene.survey.hanging(us), self.survey.hanging(us));
        let was_hanging = flag(before.pieces.contains(self.from));
        out.one([piece, role_or_none(enemy.cheapest(self.from)), up_to(own.count(self.from), 2), was_hanging]);
        out.one([stake(before.loss), stake(after.loss), flag(after.pieces.contains(self.to)), flag(captures)]);
        let (before, after) = (scene.survey.hanging(!us), self.survey.hanging(!us));
        out.one([stake(before.loss), stake(after.loss), count(after.pieces, 2), flag(self.is_safe)]);

        // A capture from far away, or backwards, is the one that people overlook.
        let overlooked = out.group(6 * 7 * 2);
        for at in self.survey.hanging(us).pieces {
            let taker = (self.after.attackers(at, self.after.occupied()) & self.after.side(!us)).lowest();
            let is_backwards = taker.relative_to(us).rank() < at.relative_to(us).rank();
            out.add(overlooked, [role_at(self.after, taker), distance(taker, at), flag(is_backwards)]);
        }
    }

    #[inline(always)]
    fn attacks(&self, out: &mut Encoder<'_>) {
        let (scene, them, safe) = (self.scene, !self.scene.us, flag(self.is_safe));
        let (direct, trapped, discovered) = (out.group(6 * 6 * 3 * 2), out.group(6 * 3 * 2), out.group(6 * 2 * 2));
        let (targets, hanging) = (self.after.side(them), self.survey.hanging(them).pieces);
        for at in self.attacks & targets {
            let target = self.after.piece_at(at).expect("a target is a piece").role();
            let was_attacked = scene.survey.reach(scene.us).any.contains(at);
            let pressure = if hanging.contains(at) { 2 } else { usize::from(was_attacked) };
            out.add(direct, [role(self.role), role(target), up_to(pressure, 2), safe]);
            if hanging.contains(at) && target != Role::Pawn {
                let reach = attacks::of(them, target, at, self.after.occupied());
                let escapes = reach & self.survey.safe_squares(self.after, them, target);
                out.add(trapped, [role(target), count(escapes, 2), safe]);
            }
        }
        let (before, after) = (scene.survey.reach(scene.us), self.survey.reach(scene.us));
        for at in targets & ((after.any & !before.any) | (after.twice & !before.twice)) & !self.attacks {
            out.add(discovered, [role_at(self.after, at), flag(hanging.contains(at)), safe]);
        }
        let room = self.attacks & self.survey.safe_squares(self.after, scene.us, self.role);
        out.one([role(self.role), count(room, 9)]);
        let gained = bucket(after.mobility - before.mobility, [-6, -3, -1, 0, 1, 2, 4, 7]);
        let taken = bucket(self.survey.reach(them).mobility - scene.survey.reach(them).mobility, [-4, -1, 0, 1, 3]);
        out.one([gained, taken]);
    }

    #[inline(always)]
    fn defences(&self, out: &mut Encoder<'_>) {
        let (scene, us) = (self.scene, self.scene.us);
        let others = self.after.side(us) & !self.to.bit() & !self.after.role(Role::King);
        let (own, own_before) = (self.survey.reach(us), scene.survey.reach(us));
        let (enemy, enemy_before) = (self.survey.reach(!us), scene.survey.reach(!us));
        let (hanging, hanging_before) = (self.survey.hanging(us).pieces, scene.survey.hanging(us).pieces);
        let (guarded, abandoned) = (out.group(6 * 6 * 3), out.group(6 * 2 * 2));
        for at in others & ((own.any & !own_before.any) | (own.twice & !own_before.twice & enemy.any)) {
            let need = usize::from(enemy.any.contains(at)) + usize::from(hanging_before.contains(at));
            out.add(guarded, [role(self.role), role_at(self.after, at), up_to(need, 2)]);
        }
        for at in others & ((own_before.any & !own.any) | (hanging & !hanging_before)) {
            let is_exposed = flag(!enemy_before.any.contains(at));
            out.add(abandoned, [role_at(self.after, at), flag(hanging.contains(at)), is_exposed]);
        }
        let shielded = out.group(6 * 2);
        for at in others & enemy_before.any & !enemy.any {
            out.add(shielded, [role_at(self.after, at), flag(hanging_before.contains(at))]);
        }
    }

    /// Pins, skewers and batteries, made by this move or escaped by it.
    #[inline(always)]
    fn lines(&self, out: &mut Encoder<'_>) {
        let (position, after, us) = (self.scene.position, self.after, self.scene.us);
        let (lined_up, opposed, unpinned) = (out.group(3 * 2 * 6 * 6), out.group(6 * 6 * 6), out.group(6 * 6 * 6));
        if matches!(self.role, Role::Bishop | Role::Rook | Role::Queen) {
            let slider = up_to(self.role.index() - Role::Bishop.index(), 2);
            let beyond = attacks::of(us, self.role, self.to, after.occupied() & !self.attacks) & !self.attacks;
            for back in beyond & after.side(!us) {
                let front = (attacks::between(self.to, back) & after.occupied()).lowest();
                let is_ours = flag(after.side(us).contains(front));
                out.add(lined_up, [slider, is_ours, role_at(after, front), role_at(after, back)]);
            }
        }
        for (group, board, at) in [(opposed, after, self.to), (unpinned, position, self.from)] {
            let occupied = board.occupied();
            let (diagonal, straight) = (attacks::bishop(at, occupied), attacks::rook(at, occupied));
            let queens = board.role(Role::Queen);
            let sliders =
                (diagonal & (board.role(Role::Bishop) | queens)) | (straight & (board.role(Role::Rook) | queens));
            for slider in sliders & board.side(!us) {
                for behind in (diagonal | straight) & board.side(us) {
                    if attacks::between(slider, behind).contains(at) {
                        out.add(group, [role(self.role), role_at(board, slider), role_at(board, behind)]);
                    }
                }
            }
        }
    }

    #[inline(always)]
    fn kings(&self, out: &mut Encoder<'_>) {
        let (scene, us, piece, safe) = (self.scene, self.scene.us, role(self.role), flag(self.is_safe));
        let is_check = self.after.in_check();
        // Stalemate is looked for only where it is likely, since counting moves is slow.
        let is_bare = !self.after.has_officers(!us);
        let replies = if is_check || is_bare { self.after.legal_moves().len() } else { usize::MAX };
        out.one_if(is_check, [piece, up_to(replies, 4), safe, flag(self.victim.is_some())]);
        out.one_if(!is_check && replies < 4, [up_to(replies, 3)]);

        let (ours, theirs) = (Threats::of_waiter(self.after, self.survey), Threats::of_mover(self.after, self.survey));
        for (before, after) in [(scene.ours, ours), (scene.theirs, theirs)] {
            out.one_if(before.mate || after.mate, [flag(before.mate), flag(after.mate), flag(is_check), safe]);
            out.one_if(before.fork || after.fork, [flag(before.fork), flag(after.fork), flag(is_check), safe]);
            let checks = [up_to(before.safe_checks, 2), up_to(after.safe_checks, 2)];
            out.one([checks[0], checks[1], flag(before.pawn_attack), flag(after.pawn_attack)]);
        }
        let is_ending = flag(scene.phase >= 2);
        for color in [us, !us] {
            let king = scene.position.king(color);
            let approach = i32::from(king.distance(self.from)) - i32::from(king.distance(self.to));
            out.one([piece, distance(king, self.to), bucket(approach, [0, 1]), is_ending]);
            let (ring, before, after) =
                (attacks::king(self.after.king(color)), scene.survey.reach(!color), self.survey.reach(!color));
            let pressure = |any: Bitboard, twice: Bitboard| ((ring & any).count() + (ring & twice).count()) as i32;
            let (was, is) = (pressure(before.any, before.twice), pressure(after.any, after.twice));
            out.one([up_to(is as usize, 6), bucket(is - was, [-1, 0, 1, 2]), is_ending]);
        }
    }

    #[inline(always)]
    fn structure(&self, out: &mut Encoder<'_>) {
        let (position, after, us, piece) = (self.scene.position, self.after, self.scene.us, role(self.role));
        let (own, enemy) = (after.pieces(us, Role::Pawn) & !self.to.bit(), after.pieces(!us, Role::Pawn));
        let (file, old_file, path) = (file_of(self.to), file_of(self.from), path_of(us, self.to));
        let can_be_chased = ((path.west() | path.east()) & enemy).any();
        let pawns_on =
            |file: Bitboard| up_to(2 * usize::from((file & own).any()) + usize::from((file & enemy).any()), 3);
        out.one([piece, pawns_on(file), pawns_on(old_file), flag(can_be_chased)]);

        let is_pawn = self.role == Role::Pawn;
        let rank = self.to.relative_to(us).rank();
        let is_passed_now = is_pawn && is_passed(after, us, self.to);
        let queening = Square::at(self.to.file(), 7).relative_to(us);
        let outruns_king = after.king(!us).distance(queening) > 8 - rank;
        let (is_free, rank) = ((path & after.occupied()).is_empty(), up_to(rank.into(), 7));
        out.one_if(is_passed_now, [rank, flag(is_free), flag(outruns_king), up_to(self.scene.phase, 3)]);
        let is_isolated = ((file.west() | file.east()) & own).is_empty();
        let has_neighbour = ((self.to.bit().west() | self.to.bit().east()) & own).any();
        let is_blocked = (self.to.bit().ahead(us) & enemy).any();
        out.one_if(is_pawn, [rank, flag(is_isolated), flag(has_neighbour), flag(is_blocked)]);

        let (passers, nearest_pawn) = (out.group(6 * 2 * 3 * 3 * 2), out.group(7 * 3 * 2));
        if self.scene.phase < 2 {
            return;
        }
        for color in [us, !us] {
            let (side, pawns) = (flag(color == us), position.pieces(color, Role::Pawn) & !self.from.bit());
            let approach =
                |at: Square| bucket(i32::from(at.distance(self.from)) - i32::from(at.distance(self.to)), [0, 1]);
            for pawn in pawns.into_iter().filter(|&pawn| is_passed(position, color, pawn)) {
                let path = path_of(color, pawn);
                let hold = if path.contains(self.to) { 2 } else { usize::from((path & self.attacks).any()) };
                out.add(passers, [piece, side, approach(pawn), up_to(hold, 2), flag(path.count() <= 3)]);
            }
            let nearest = pawns.into_iter().min_by_key(|pawn| pawn.distance(self.to));
            if let Some(pawn) = nearest.filter(|_| self.role == Role::King) {
                out.add(nearest_pawn, [distance(pawn, self.to), approach(pawn), side]);
            }
        }
    }

    #[inline(always)]
    fn history(&self, out: &mut Encoder<'_>) {
        let (scene, position, piece) = (self.scene, self.scene.position, role(self.role));
        let (captures, safe) = (flag(self.victim.is_some()), flag(self.is_safe));
        let repeats = scene.earlier_hashes.iter().filter(|&&hash| hash == self.after.hash()).count();
        out.one_if(repeats > 0, [flag(repeats > 1), swing(scene.lead)]);
        let [last, own_last, second_last, own_second_last] = scene.recent;

        let (near, answer, recapture) = (out.group(7 * 7 * 2), out.group(6 * 2 * 2 * 2 * 2 * 2), out.group(6 * 7 * 2));
        if let Some(last) = last {
            let at = last.mv.to();
            let aims = attacks::of(!scene.us, last.role, at, position.occupied());
            out.add(near, [distance(self.to, at), distance(self.from, at), captures]);
            let guards_its_target = (self.attacks & aims & position.side(scene.us) & !self.from.bit()).any();
            let its_target_hangs = (self.survey.hanging(scene.us).pieces & aims).any();
            let [flees, hits] = [aims.contains(self.from), self.attacks.contains(at)].map(flag);
            let enters = flag(aims.contains(self.to));
            out.add(answer, [piece, flees, hits, enters, flag(guards_its_target), flag(its_target_hangs)]);
            if self.to == at {
                out.add(recapture, [piece, role_or_none(last.victim), safe]);
            }
        }
        for own in [own_last, own_second_last] {
            let (near, plan) = (out.group(7 * 7), out.group(6 * 2 * 2 * 2 * 2 * 2));
            if let Some(own) = own {
                let (left, at) = (own.mv.from(), own.mv.to());
                out.add(near, [distance(self.from, at), distance(self.to, at)]);
                let was_prepared = attacks::of(scene.us, own.role, at, position.occupied()).contains(self.to);
                let crosses = attacks::between(self.from, self.to).contains(left);
                let [again, follows] = [self.from == at, self.to == left].map(flag);
                out.add(plan, [piece, again, follows, flag(was_prepared), flag(crosses), captures]);
            }
        }
        out.one_if(second_last.is_some_and(|played| played.mv.to() == self.to), [captures, safe]);
    }
}
