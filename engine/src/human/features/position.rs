//! The features of a position, which feed the trunk.

use super::encoder::{Encoder, flag, role, role_or_none, square, stake, swing, up_to};
use super::{Mover, POSITION_ROWS, Scene};
use crate::board::{Bitboard, Role, attacks};

/// The ratings that the network tells apart are this and the next `RATING_STEPS` hundreds.
const LOWEST_RATING: i32 = 700;
const RATING_STEPS: usize = 18;

#[inline(always)]
pub fn describe(scene: &Scene<'_>, mover: Mover, legal_moves: usize, rows: &mut Vec<u16>) {
    let mut out = Encoder::new(rows);
    out.one([up_to(mover.speed.map_or(3, |speed| speed as usize), 3)]);
    out.ladder(i32::from(mover.rating) - LOWEST_RATING + 50, 100, RATING_STEPS);
    pieces(scene, &mut out);
    material(scene, &mut out);
    threats(scene, &mut out);
    history(scene, &mut out);
    out.one([up_to(legal_moves / 4, 12), flag(scene.position.in_check())]);
    out.finish(POSITION_ROWS);
}

#[inline(always)]
fn pieces(scene: &Scene<'_>, out: &mut Encoder<'_>) {
    let Scene { position, survey, us, .. } = scene;
    let (placed, attacked, hanging) = (out.group(2 * 6 * 64), out.group(2 * 6 * 64), out.group(2 * 6));
    let (loose, passers) = (out.group(2 * 6), out.group(2 * 8 * 2));
    for color in [*us, !*us] {
        let side = flag(color == *us);
        for kind in Role::ALL {
            for at in position.pieces(color, kind) {
                let piece = [side, role(kind), square(scene.square(at))];
                out.add(placed, piece);
                if survey.reach(!color).any.contains(at) {
                    out.add(attacked, piece);
                }
                if survey.hanging(color).pieces.contains(at) {
                    out.add(hanging, [side, role(kind)]);
                } else if kind != Role::King && !survey.reach(color).any.contains(at) {
                    out.add(loose, [side, role(kind)]);
                }
                if kind == Role::Pawn && super::moves::is_passed(position, color, at) {
                    let is_blocked = position.occupied().contains(at.ahead(color));
                    out.add(passers, [side, up_to(at.relative_to(color).rank().into(), 7), flag(is_blocked)]);
                }
            }
        }
        let (rooks, king) = (position.castling_rooks() & position.side(color), position.king(color));
        let to_the_left = Bitboard(king.bit().0 - 1);
        out.one([flag((rooks & to_the_left).any()), flag((rooks & !to_the_left).any())]);
    }
}

#[inline(always)]
fn material(scene: &Scene<'_>, out: &mut Encoder<'_>) {
    let (position, settled_lead) = (scene.position, scene.lead + scene.best_gain);
    out.one([up_to(scene.phase, 3), swing(scene.lead)]);
    out.one([swing(scene.best_gain)]);
    out.ladder(settled_lead, 100, 12);
    out.ladder(-settled_lead, 100, 12);
    out.one([up_to(position.occupied().count() as usize / 2, 16)]);
    for kind in [Role::Knight, Role::Bishop, Role::Rook, Role::Queen] {
        let [own, enemy] = [scene.us, !scene.us].map(|color| position.pieces(color, kind).count() as usize);
        out.one([up_to(own, 2), up_to(enemy, 2)]);
    }
}

#[inline(always)]
fn threats(scene: &Scene<'_>, out: &mut Encoder<'_>) {
    let Scene { position, survey, us, .. } = scene;
    out.one([stake(survey.hanging(*us).loss), stake(survey.hanging(!*us).loss)]);
    for (color, threats) in [(*us, scene.ours), (!*us, scene.theirs)] {
        let (reach, enemy_king) = (survey.reach(color), attacks::king(position.king(!color)));
        out.one([flag(threats.mate), flag(threats.fork), up_to(threats.safe_checks, 2)]);
        out.one([up_to((enemy_king & reach.any).count() as usize, 5), flag((enemy_king & reach.twice).any())]);
        out.one([up_to(reach.mobility as usize / 4, 12)]);
    }
}

#[inline(always)]
fn history(scene: &Scene<'_>, out: &mut Encoder<'_>) {
    for played in &scene.recent[..2] {
        let (arrival, departure, capture) = (out.group(6 * 64), out.group(64), out.group(7));
        if let Some(played) = played {
            out.add(arrival, [role(played.role), square(scene.square(played.mv.to()))]);
            out.add(departure, [square(scene.square(played.mv.from()))]);
            out.add(capture, [role_or_none(played.victim)]);
        }
    }
    out.one([up_to(usize::from(scene.position.halfmove_clock()) / 8, 12)]);
}
