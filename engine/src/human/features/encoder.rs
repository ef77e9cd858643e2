//! Numbers the features. Each group takes the rows after the one before, so the order of the calls is the format.

use crate::board::Role;

/// One of a few possibilities: a value, and how many there are.
#[derive(Clone, Copy)]
pub struct Choice(usize, usize);

/// A number, of which all from `limit` up count alike.
#[inline(always)]
pub fn up_to(value: usize, limit: usize) -> Choice {
    Choice(value.min(limit), limit + 1)
}

#[inline(always)]
pub fn flag(holds: bool) -> Choice {
    Choice(usize::from(holds), 2)
}

#[inline(always)]
pub fn role(role: Role) -> Choice {
    Choice(role.index(), 6)
}

#[inline(always)]
pub fn role_or_none(role: Option<Role>) -> Choice {
    Choice(role.map_or(6, Role::index), 7)
}

#[inline(always)]
pub fn square(number: usize) -> Choice {
    Choice(number, 64)
}

/// Which of the ranges between rising `bounds` holds `value`.
#[inline(always)]
pub fn bucket<const N: usize>(value: i32, bounds: [i32; N]) -> Choice {
    let mut passed = 0;
    for bound in bounds {
        passed += usize::from(value >= bound);
    }
    Choice(passed, N + 1)
}

/// Material at stake: none, a pawn, the exchange, a piece, a rook, or more.
#[inline(always)]
pub fn stake(centipawns: i32) -> Choice {
    bucket(centipawns, [100, 200, 300, 400, 600])
}

/// Material won or lost.
#[inline(always)]
pub fn swing(centipawns: i32) -> Choice {
    bucket(centipawns, [-550, -350, -250, -150, -50, 50, 150, 250, 350, 550])
}

/// The rows of one group of features, of which any number may be present.
#[derive(Clone, Copy)]
pub struct Group {
    first: usize,
    size: usize,
}

pub struct Encoder<'a> {
    rows: &'a mut Vec<u16>,
    next_free: usize,
}

impl<'a> Encoder<'a> {
    #[inline(always)]
    pub fn new(rows: &'a mut Vec<u16>) -> Encoder<'a> {
        Encoder { rows, next_free: 0 }
    }

    #[inline(always)]
    pub fn group(&mut self, size: usize) -> Group {
        self.next_free += size;
        Group { first: self.next_free - size, size }
    }

    /// Adds the row of `group` that stands for this combination.
    #[inline(always)]
    pub fn add<const N: usize>(&mut self, group: Group, choices: [Choice; N]) {
        let Choice(index, size) = combine(choices);
        debug_assert_eq!(size, group.size);
        self.rows.push((group.first + index) as u16);
    }

    /// A group of which exactly one row is present.
    #[inline(always)]
    pub fn one<const N: usize>(&mut self, choices: [Choice; N]) {
        self.one_if(true, choices);
    }

    #[inline(always)]
    pub fn one_if<const N: usize>(&mut self, present: bool, choices: [Choice; N]) {
        let group = self.group(combine(choices).1);
        if present {
            self.add(group, choices);
        }
    }

    /// A row for each step of `size` up to `steps`, so that neighbouring values share what they learn.
    #[inline(always)]
    pub fn ladder(&mut self, value: i32, size: i32, steps: usize) {
        let group = self.group(steps);
        for step in 0..((value / size).max(0) as usize).min(steps) {
            self.add(group, [Choice(step, steps)]);
        }
    }

    #[inline(always)]
    pub fn finish(self, rows: usize) {
        assert_eq!(self.next_free, rows, "the features fill their table");
    }
}

#[inline(always)]
fn combine<const N: usize>(choices: [Choice; N]) -> Choice {
    let mut combined = Choice(0, 1);
    for Choice(value, count) in choices {
        combined = Choice(combined.0 * count + value, combined.1 * count);
    }
    combined
}
