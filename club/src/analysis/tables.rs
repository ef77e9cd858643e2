//! Syzygy tables, which overrule the search in the endings that they cover.

use std::cmp::Ordering;
use std::io;
use std::path::Path;

use kempelen_analysis::{Analyst, Check, Score, Suspect, Variation, after, legal_moves_of};
use kempelen_archive::read_chess960_position;
use shakmaty::{CastlingMode, Chess, Move, Position};
use shakmaty_syzygy::{AmbiguousWdl, Tablebase};

const WON: i32 = 1_000;

#[derive(Default)]
pub struct Tables(Tablebase<Chess>);

impl Tables {
    pub fn open(folder: &Path) -> io::Result<Tables> {
        let mut tables = Tablebase::new();
        match tables.add_directory(folder)? {
            0 => Err(io::Error::other("it holds no Syzygy tables")),
            _ => Ok(Tables(tables)),
        }
    }

    /// Whether the tables say that the move throws away a win or a draw.
    pub fn condemn(&self, position: &Chess, played: Move) -> bool {
        self.outcomes(position).is_some_and(|outcomes| {
            outcomes
                .iter()
                .any(|&(legal, outcome)| legal == played && outcomes.iter().any(|&(_, other)| other > outcome))
        })
    }

    /// The search chooses among the moves that the tables rank first, and the tables then correct its scores.
    pub fn check(&self, analyst: &mut Analyst, suspect: &Suspect) -> Check {
        let known = self.position_of(suspect).and_then(|position| Some((self.outcomes(&position)?, position)));
        let Some((outcomes, position)) = known else { return analyst.check(suspect, &[]) };
        let best = outcomes.iter().map(|&(_, outcome)| outcome).max();
        let candidates = outcomes.iter().filter(|&&(_, outcome)| Some(outcome) == best);
        let mut check = analyst
            .check(suspect, &candidates.map(|(legal, _)| legal.to_uci(CastlingMode::Chess960)).collect::<Vec<_>>());
        for Variation { score, moves } in [&mut check.best, &mut check.played] {
            let outcome = outcomes.iter().find(|(legal, _)| legal.to_uci(CastlingMode::Chess960) == moves[0]);
            if let (Some(&(_, outcome)), Score::Centipawns(_)) = (outcome, *score) {
                *score = Score::Centipawns(WON * outcome as i32).for_side(position.turn());
            }
        }
        check
    }

    /// `None` once a position has occurred twice, since the tables know nothing of repetition.
    fn position_of(&self, Suspect { situation, .. }: &Suspect) -> Option<Chess> {
        let mut positions = vec![read_chess960_position(&situation.fen).ok()?];
        for (ply, legal) in legal_moves_of(&positions[0], &situation.moves).into_iter().enumerate() {
            positions.push(after(&positions[ply], legal));
        }
        let has_repeated = (1..positions.len()).any(|ply| positions[..ply].contains(&positions[ply]));
        positions.pop().filter(|_| !has_repeated)
    }

    /// Each legal move, with the mover's result against a draw.
    fn outcomes(&self, position: &Chess) -> Option<Vec<(Move, Ordering)>> {
        if position.board().occupied().count() > self.0.max_pieces() {
            return None;
        }
        let outcome = |legal: Move| match self.0.probe_wdl(&after(position, legal)).ok()? {
            AmbiguousWdl::Loss | AmbiguousWdl::MaybeLoss => Some((legal, Ordering::Greater)),
            AmbiguousWdl::Win | AmbiguousWdl::MaybeWin => Some((legal, Ordering::Less)),
            _ => Some((legal, Ordering::Equal)),
        };
        position.legal_moves().into_iter().map(outcome).collect()
    }
}
