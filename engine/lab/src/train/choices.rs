//! What people chose, as a lesson: the position after their move should outscore those after the other moves.
//!
//! A game has one result but dozens of choices, and each choice sets almost equal positions side by side, which is
//! just the kind of difference that a search asks the network about.

use kempelen_engine::board::{Move, Position};

use rand::Rng;

use super::sample::Sample;

/// Each epoch sets the move played against another of these.
const MAX_RIVALS: usize = 6;

#[derive(Clone, Copy)]
pub struct Choice {
    position: Sample,
    played: Move,
    rivals: [Move; MAX_RIVALS],
    count: u8,
}

/// How choices enter the loss.
#[derive(Clone, Copy, Debug, Default, clap::Args)]
pub struct Preference {
    /// The weight in the loss of the moves that people chose; zero leaves them out
    #[arg(long = "choice-weight", default_value_t = 0.01)]
    pub weight: f32,
    /// The log-odds of preferring a move, for each unit of log-odds that it adds to the result
    #[arg(long = "choice-sharpness", default_value_t = 6.0)]
    pub sharpness: f32,
}

impl Choice {
    /// Sets `played` against other moves drawn at random. All must be quiet and leave nothing to be won at once, since
    /// tactics are the search's business.
    pub fn new(position: &Position, played: Move, random: &mut impl Rng) -> Option<Choice> {
        if !is_quiet(position, played) {
            return None;
        }
        let (mut others, mut rivals, mut count) = (position.legal_moves(), [played; MAX_RIVALS], 0);
        while count < MAX_RIVALS && !others.is_empty() {
            let mv = others.swap_remove(random.random_range(..others.len() as u32) as usize);
            if mv != played && is_quiet(position, mv) {
                rivals[count] = mv;
                count += 1;
            }
        }
        (count > 0).then(|| Choice { position: Sample::new(position, 0.0), played, rivals, count: count as u8 })
    }

    /// The positions after the move played, and after the rival whose turn it is in that round.
    #[inline(always)]
    pub fn played_and_rival(&self, round: usize) -> [Sample; 2] {
        [self.played, self.rivals[round % usize::from(self.count)]].map(|mv| self.position.after(mv.from(), mv.to()))
    }
}

fn is_quiet(position: &Position, mv: Move) -> bool {
    if position.is_noisy(mv) || mv.is_castling() || mv.promotion().is_some() {
        return false;
    }
    let after = position.play(mv);
    !after.in_check() && !after.has_winning_capture()
}
