//! Names the tactics in a line. A motif is named only if the line goes on to cash it in.

mod patterns;

use serde::{Deserialize, Serialize};
use shakmaty::{Chess, Move, Square};

use crate::main_line::positions_of;

/// In the order in which they are named, if a move has several.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Motif {
    BackRank,
    Mate,
    Hanging,
    Fork,
    Skewer,
    DiscoveredAttack,
    Pin,
    Trapped,
    Overloaded,
    Promotion,
}

impl Motif {
    pub const ALL: [Motif; 10] = [
        Motif::BackRank,
        Motif::Mate,
        Motif::Hanging,
        Motif::Fork,
        Motif::Skewer,
        Motif::DiscoveredAttack,
        Motif::Pin,
        Motif::Trapped,
        Motif::Overloaded,
        Motif::Promotion,
    ];

    pub fn name(self) -> &'static str {
        self.names().0
    }

    /// What Lichess's puzzles call it.
    pub fn theme(self) -> &'static str {
        self.names().1
    }

    pub fn of_theme(theme: &str) -> Option<Motif> {
        Motif::ALL.into_iter().find(|motif| motif.theme() == theme)
    }

    fn names(self) -> (&'static str, &'static str) {
        match self {
            Motif::BackRank => ("Back-rank mate", "backRankMate"),
            Motif::Mate => ("Mate", "mate"),
            Motif::Hanging => ("Hanging piece", "hangingPiece"),
            Motif::Fork => ("Fork", "fork"),
            Motif::Skewer => ("Skewer", "skewer"),
            Motif::DiscoveredAttack => ("Discovered attack", "discoveredAttack"),
            Motif::Pin => ("Pin", "pin"),
            Motif::Trapped => ("Trapped piece", "trappedPiece"),
            Motif::Overloaded => ("Overloaded defender", "deflection"),
            Motif::Promotion => ("Promotion", "promotion"),
        }
    }
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Tactic {
    pub motif: Motif,
    /// The index of the move that makes it.
    pub ply: usize,
    /// What that move does, such as "forks the king and the rook".
    pub deed: String,
    /// The attacks that it is made of.
    pub attacks: Vec<(Square, Square)>,
}

/// The tactics of the side that begins the line, earliest first. `last_move` led to `start`.
pub fn find(start: &Chess, last_move: Option<Move>, moves: &[Move]) -> Vec<Tactic> {
    let positions = positions_of(start, moves);
    let at = |ply: usize| {
        let last_move = last_move.filter(|_| ply == 0);
        let scene =
            patterns::Scene { positions: &positions[ply..], moves: &moves[ply..], is_first: ply == 0, last_move };
        Motif::ALL.into_iter().filter_map(move |motif| {
            let (deed, attacks) = scene.shows(motif)?;
            Some(Tactic { motif, ply, deed, attacks })
        })
    };
    (0..moves.len()).step_by(2).flat_map(at).collect()
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::MainLine;

    fn deeds(fen: &str, moves: &str) -> Vec<String> {
        let line = MainLine::read(fen, moves);
        let moves: Vec<Move> = line.moves.into_iter().flatten().collect();
        find(&line.positions[0], None, &moves).into_iter().map(|tactic| tactic.deed).collect()
    }

    #[test]
    fn each_motif_is_put_into_words() {
        for (fen, moves, deed) in [
            ("6k1/5ppp/8/8/8/8/8/R3K3 w - - 0 1", "Ra8#", "mates on the back rank"),
            ("4k3/8/8/n7/8/8/8/R3K3 w - - 0 1", "Rxa5", "takes the undefended knight"),
            ("r3k3/8/8/3N4/8/8/7P/4K3 w - - 0 1", "Nc7+ Kd7 Nxa8", "forks the king and the rook"),
            ("8/8/8/3k3q/8/8/8/R3K3 w - - 0 1", "Ra5+ Ke4 Rxh5", "skewers the king and the queen behind it"),
            ("3q2k1/7p/8/8/8/3B4/8/3RK3 w - - 0 1", "Bxh7+ Kxh7 Rxd8", "uncovers the rook's attack on the queen"),
            ("4k3/8/3p4/4n3/8/8/5P2/4RK2 w - - 0 1", "f4 Kd7 fxe5", "wins the pinned knight"),
            ("4k3/8/8/8/8/1P6/b1P5/3K3R w - - 0 1", "Kc1 Ke7 Kb2 Kd7 Kxa2", "traps the bishop"),
            ("4k3/P7/8/8/8/8/8/4K3 w - - 0 1", "a8=Q+", "promotes the pawn"),
        ] {
            assert_eq!(deeds(fen, moves).first().map(String::as_str), Some(deed), "{moves}");
        }
    }

    #[test]
    fn a_threat_that_wins_nothing_is_not_named() {
        assert_eq!(deeds("r3k3/8/1b6/3N4/8/8/7P/4K3 w - - 0 1", "Nc7+ Bxc7 h3"), [""; 0]);
        assert_eq!(deeds("", "e4 e5 Nf3 d6 Bb5+ Nc6 Bxc6+ bxc6 d3"), [""; 0]);
    }
}
