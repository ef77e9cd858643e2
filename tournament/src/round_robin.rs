//! All play all, by the Berger tables.

use crate::{NoPairing, Pairing, System, Tournament};

pub fn rounds(players: usize, system: System) -> usize {
    players.next_multiple_of(2).saturating_sub(1) * if system == System::DoubleRoundRobin { 2 } else { 1 }
}

/// Absences change nothing here, since every game has its round.
pub(crate) fn pair(tournament: &Tournament, round: usize) -> Result<Pairing, NoPairing> {
    let players = tournament.players.len();
    if players < 2 {
        return Err(NoPairing::TooFewPlayers);
    } else if round >= rounds(players, tournament.system) {
        return Err(NoPairing::NoMoreRounds);
    }
    // The last seat stays where it is, and the others go round.
    let fixed = rounds(players, System::RoundRobin);
    // Swapping the first cycle's last two rounds keeps anyone from having one colour three times running.
    let is_swapped = tournament.system == System::DoubleRoundRobin && fixed > 1 && (fixed - 2..fixed).contains(&round);
    let table = if is_swapped { 2 * fixed - 3 - round } else { round % fixed };
    let first = table * fixed.div_ceil(2) % fixed;
    let top_board = if table % 2 == 0 { [first, fixed] } else { [fixed, first] };
    let others = (1..=fixed / 2).map(|board| [(first + board) % fixed, (first + fixed - board) % fixed]);
    let games = [top_board].into_iter().filter(|_| fixed < players).chain(others);
    let games = games.map(|[white, black]| if round < fixed { [white, black] } else { [black, white] });
    Ok(Pairing { games: games.collect(), byes: Vec::new() })
}
