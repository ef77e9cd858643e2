//! What people chose, as a lesson: the position after their move should outscore those after the other moves.
//!
//! A game has one result but dozens of choices, and each choice sets almost equal positions side by side, which is
//! just the kind of difference that a search asks the network about.

use kempelen_engine::board::{Move, Position};
use kempelen_engine::nnue::View;
use rand::Rng;

use super::sample::Sample;

/// The move played and its rivals. More rivals would teach a little more, at a cost in memory and time.
pub const MAX_OPTIONS: usize = 12;

/// A piece and two squares in sixteen bits.
#[derive(Clone, Copy, Default)]
pub struct Step(u16);

impl Step {
    /// The inputs that the step turns off and on.
    #[inline(always)]
    pub fn inputs(self, view: View) -> [usize; 2] {
        let (piece, from, to) = (usize::from(self.0 >> 12), usize::from(self.0 & 63), usize::from(self.0 >> 6 & 63));
        [view.renumber(piece * 64 + from), view.renumber(piece * 64 + to)]
    }
}

/// Each option differs from the position in one piece's square, so all of them share the bulk of the work.
#[derive(Clone, Copy)]
pub struct Choice {
    /// With the opponent to move, as it is after each option.
    pub position: Sample,
    steps: [Step; MAX_OPTIONS],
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
        let mut steps = [Step::default(); MAX_OPTIONS];
        steps[0] = quiet_step(position, played)?;
        let (mut others, mut count) = (position.legal_moves(), 1);
        while count < MAX_OPTIONS && !others.is_empty() {
            let mv = others.swap_remove(random.random_range(..others.len() as u32) as usize);
            if let Some(step) = (mv != played).then(|| quiet_step(position, mv)).flatten() {
                steps[count] = step;
                count += 1;
            }
        }
        (count > 1).then(|| Choice { position: Sample::new(position, 0.0).passed(), steps, count: count as u8 })
    }

    /// The move played comes first.
    #[inline(always)]
    pub fn options(&self) -> &[Step] {
        &self.steps[..usize::from(self.count)]
    }
}

fn quiet_step(position: &Position, mv: Move) -> Option<Step> {
    let (us, piece) = (position.turn(), position.piece_at(mv.from())?);
    let changes_view = mv.from() == position.king(us) && View::new(us, mv.from()) != View::new(us, mv.to());
    if position.is_noisy(mv) || mv.is_castling() || mv.promotion().is_some() || changes_view {
        return None;
    }
    let after = position.play(mv);
    let step = Step((piece.index() << 12 | mv.to().index() << 6 | mv.from().index()) as u16);
    (!after.in_check() && !after.has_winning_capture()).then_some(step)
}
