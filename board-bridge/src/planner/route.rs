//! Ways across the table, made of plain legs.
//!
//! Pieces stand on grid points and are narrower than the grid's spacing, so a step can be blocked only by a piece on
//! its end point or, for a diagonal step, on one of the two points that it cuts between.

use std::{cmp::Reverse, collections::BinaryHeap, f32::consts::FRAC_1_SQRT_2, iter};

use kempelen_game::bridge::Point;

use super::placement::{Placement, SIDE, index};
use crate::table::{self, FAR, Table};

const DIRECTIONS: [(i8, i8); 8] = [(1, 0), (0, 1), (-1, 0), (0, -1), (1, 1), (-1, 1), (-1, -1), (1, -1)];

const STRAIGHT_STEP_COST: u32 = 10;
const DIAGONAL_STEP_COST: u32 = 14;

/// Each leg stops the gantry and lets go of the piece, so a corner is worth a detour of one square.
const LEG_COST: u32 = 20;

/// Room for a piece that trails the magnet or stands a little off its centre.
const MARGIN_MM: f32 = 2.0;

fn step(point: Point, (dx, dy): (i8, i8)) -> Option<Point> {
    let next = Point { x: point.x.checked_add_signed(dx)?, y: point.y.checked_add_signed(dy)? };
    (next.x <= FAR && next.y <= FAR).then_some(next)
}

/// The points from `start`, exclusive, to the table's edge.
fn ray(start: Point, direction: (i8, i8)) -> impl Iterator<Item = Point> {
    iter::successors(step(start, direction), move |&point| step(point, direction))
}

fn least_cost(from: Point, to: Point) -> u32 {
    let diagonal = u32::from(from.x.abs_diff(to.x).min(from.y.abs_diff(to.y)));
    let legs = if from == to { 0 } else { 1 + u32::from(!table::is_plain(from, to)) };
    diagonal * DIAGONAL_STEP_COST + (table::distance(from, to) - diagonal) * STRAIGHT_STEP_COST + legs * LEG_COST
}

/// The corners of the cheapest way to drag a piece among `others`, both ends included.
pub(super) fn drag_path(table: &Table, others: &Placement, from: Point, to: Point) -> Option<Vec<Point>> {
    let can_cut_corners = table.piece_mm.max(table.pickup_mm) + MARGIN_MM < table.unit_mm() * FRAC_1_SQRT_2;
    let is_free = |x, y| others.at(Point { x, y }).is_none();

    let mut best = [(u32::MAX, from); SIDE * SIDE];
    best[index(from)].0 = 0;
    let mut frontier = BinaryHeap::from([Reverse((least_cost(from, to), least_cost(from, to), from))]);
    while let Some(Reverse((estimate, remaining, corner))) = frontier.pop() {
        if corner == to {
            let mut path: Vec<_> = iter::successors(Some(to), |&at| (at != from).then(|| best[index(at)].1)).collect();
            path.reverse();
            return Some(path);
        }
        if estimate - remaining > best[index(corner)].0 {
            continue;
        }
        for direction in DIRECTIONS {
            let diagonal = direction.0 != 0 && direction.1 != 0;
            let (mut previous, mut cost) = (corner, estimate - remaining + LEG_COST);
            for next in ray(corner, direction) {
                let grazes =
                    diagonal && !can_cut_corners && !(is_free(previous.x, next.y) && is_free(next.x, previous.y));
                if grazes || !is_free(next.x, next.y) {
                    break;
                }
                cost += if diagonal { DIAGONAL_STEP_COST } else { STRAIGHT_STEP_COST };
                if cost < best[index(next)].0 {
                    best[index(next)] = (cost, corner);
                    let remaining = least_cost(next, to);
                    frontier.push(Reverse((cost + remaining, remaining, next)));
                }
                previous = next;
            }
        }
    }
    None
}

/// An empty drag that brings the head into line with `goal`, for firmware that can travel only in plain legs.
///
/// The trips from `head` to its start and from its end to `goal` are plain. The drag keeps to a line between squares,
/// as far from the pieces as the table allows.
pub(crate) fn steering_drag(placement: &Placement, head: Point, goal: Point) -> Option<(Point, Point)> {
    let starts = iter::once(head).chain(DIRECTIONS.into_iter().flat_map(|direction| ray(head, direction)));
    let mut best = None;
    // The least travel, and then the least of it with the magnet on.
    let mut best_cost = (u32::MAX, u32::MAX);
    for start in starts.filter(|&start| placement.at(start).is_none()) {
        let approach = table::distance(head, start);
        if approach + table::distance(start, goal) > best_cost.0 {
            continue;
        }
        let along_line = |&(dx, dy): &(i8, i8)| (dy == 0 && start.y % 2 == 1) || (dx == 0 && start.x % 2 == 1);
        for direction in DIRECTIONS.into_iter().filter(along_line) {
            let mut clear = ray(start, direction).take_while(|&point| placement.at(point).is_none());
            if let Some(end) = clear.find(|&end| table::is_plain(end, goal)) {
                let length = table::distance(start, end);
                let cost = (approach + length + table::distance(end, goal), length);
                if cost < best_cost {
                    (best, best_cost) = (Some((start, end)), cost);
                }
            }
        }
    }
    best
}

/// Drags from each corner of a cell to its centre. Between them they pass near any piece that stands in the cell.
pub(crate) fn centring_drags(centre: Point) -> impl Iterator<Item = (Point, Point)> {
    DIRECTIONS[4..].iter().filter_map(move |&direction| Some((step(centre, direction)?, centre)))
}
