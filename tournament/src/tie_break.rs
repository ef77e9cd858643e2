//! Tie-breaks by their FIDE codes.

use std::fmt;
use std::str::FromStr;

use crate::System;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Kind {
    Buchholz,
    ForeBuchholz,
    SonnebornBerger,
    DirectEncounter,
    Wins,
    GamesWon,
    BlackGames,
    BlackWins,
    Progressive,
    OpponentsRating,
    Performance,
    OpponentsBuchholz,
    Koya,
}

/// With whether the lowest and highest parts can be cut from it.
const KINDS: [(Kind, &str, &str, bool); 13] = [
    (Kind::Buchholz, "BH", "Buchholz", true),
    (Kind::ForeBuchholz, "FB", "Fore Buchholz", true),
    (Kind::SonnebornBerger, "SB", "Sonneborn-Berger", true),
    (Kind::DirectEncounter, "DE", "Direct encounter", false),
    (Kind::Wins, "WIN", "Wins", false),
    (Kind::GamesWon, "WON", "Wins at the board", false),
    (Kind::BlackGames, "BPG", "Games with Black", false),
    (Kind::BlackWins, "BWG", "Wins with Black", false),
    (Kind::Progressive, "PS", "Progressive score", true),
    (Kind::OpponentsRating, "ARO", "Opponents' mean rating", true),
    (Kind::Performance, "TPR", "Performance rating", false),
    (Kind::OpponentsBuchholz, "AOB", "Opponents' mean Buchholz", false),
    (Kind::Koya, "KS", "Koya", false),
];
/// How many of the lowest and of the highest each leaves out.
const CUTS: [(&str, [usize; 2]); 5] =
    [("", [0, 0]), ("/C1", [1, 0]), ("/C2", [2, 0]), ("/M1", [1, 1]), ("/M2", [2, 2])];

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct TieBreak {
    pub(crate) kind: Kind,
    pub(crate) cut: [usize; 2],
}

#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error(
    "{0:?} is not a tie-break. They are DE, WIN, WON, BPG, BWG, TPR, AOB and KS, and BH, FB, SB, PS and ARO, which may \
     end in /C1, /C2, /M1 or /M2."
)]
pub struct UnknownTieBreak(pub String);

impl TieBreak {
    pub fn usual(system: System) -> Vec<TieBreak> {
        let codes = match system {
            System::Swiss => "BH/C1 BH SB DE",
            System::RoundRobin | System::DoubleRoundRobin => "DE WIN SB KS",
            System::Keizer => "WON",
            System::Knockout => "",
        };
        TieBreak::list(codes).expect("these are known")
    }

    /// Codes between commas or spaces. `PTS` is passed over, since points always come first.
    pub fn list(text: &str) -> Result<Vec<TieBreak>, UnknownTieBreak> {
        let mut list = Vec::new();
        let codes = text.split([',', ';', ' ']).filter(|code| !code.is_empty() && !code.eq_ignore_ascii_case("PTS"));
        for code in codes {
            let tie_break = code.parse()?;
            if !list.contains(&tie_break) {
                list.push(tie_break);
            }
        }
        Ok(list)
    }

    pub fn name(self) -> String {
        let name = KINDS[self.kind as usize].2;
        match self.cut {
            [0, _] => name.to_owned(),
            [low, 0] => format!("{name}, cut {low}"),
            [low, _] => format!("{name}, median {low}"),
        }
    }
}

impl fmt::Display for TieBreak {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let cut = CUTS.iter().find(|(_, cut)| *cut == self.cut).map_or("", |(code, _)| code);
        f.pad(&format!("{}{cut}", KINDS[self.kind as usize].1))
    }
}

impl FromStr for TieBreak {
    type Err = UnknownTieBreak;

    fn from_str(text: &str) -> Result<TieBreak, UnknownTieBreak> {
        // The rules themselves write BH-C1.
        let code = text.to_ascii_uppercase().replace('-', "/");
        let fitting = |&(kind, name, _, can_be_cut): &(Kind, &str, &str, bool)| {
            let (_, cut) = *CUTS.iter().find(|(suffix, _)| code.strip_prefix(name) == Some(suffix))?;
            (can_be_cut || cut == [0, 0]).then_some(TieBreak { kind, cut })
        };
        KINDS.iter().find_map(fitting).ok_or_else(|| UnknownTieBreak(text.chars().take(20).collect()))
    }
}
