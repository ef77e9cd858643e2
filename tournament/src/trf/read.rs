//! Reads a file, and checks that the players' lines agree.

use super::settings::Settings;
use super::{Fault, MAX_BYTES, TrfError, player_record};
use crate::{Entry, MAX_PLAYERS, Player, Score, System, Tournament};

pub fn read(text: &str) -> Result<Tournament, TrfError> {
    let whole_file = |fault| TrfError { line: None, fault };
    if text.len() > MAX_BYTES {
        return Err(whole_file(Fault::TooLarge));
    }
    let text = text.trim_start_matches('\u{feff}').replace("\r\n", "\n");
    let lines =
        text.split(['\n', '\r']).map(|line| line.trim_end_matches(|it: char| it.is_whitespace() || it == '\u{1a}'));
    let (records, others): (Vec<_>, Vec<_>) = lines.zip(1..).partition(|(line, _)| line.starts_with("001"));
    let at = |line: usize| move |fault| TrfError { line: Some(line), fault };
    match records.len() {
        0 => return Err(whole_file(Fault::NoPlayers)),
        1..=MAX_PLAYERS => {}
        _ => return Err(whole_file(Fault::TooManyPlayers)),
    }
    let players = records.into_iter().map(|(text, line)| Ok((player_record::read(text).map_err(at(line))?, line)));
    let mut players: Vec<(Player, usize)> = players.collect::<Result<_, _>>()?;
    players.sort_by_key(|(player, _)| player.number);
    if let Some([_, (again, line)]) = players.array_windows().find(|[a, b]| a.0.number == b.0.number) {
        return Err(at(*line)(Fault::NumberTwice(again.number)));
    }
    let (mut players, lines): (Vec<Player>, Vec<usize>) = players.into_iter().unzip();
    let numbers: Vec<u16> = players.iter().map(|player| player.number).collect();
    for (player, &line) in players.iter_mut().zip(&lines) {
        number_to_index(player, &numbers).map_err(at(line))?;
    }
    for (player, &line) in lines.iter().enumerate() {
        check_against_opponents(&players, player).map_err(at(line))?;
    }
    let mut settings = Settings::new(Tournament::new(System::Swiss, players));
    for (text, line) in others {
        settings.read(text).map_err(at(line))?;
    }
    Ok(settings.finish())
}

fn number_to_index(player: &mut Player, numbers: &[u16]) -> Result<(), Fault> {
    for entry in player.rounds.iter_mut().flatten() {
        if let Entry::Game { opponent, .. } | Entry::Forfeit { opponent, .. } = entry {
            let number = *opponent as u16;
            *opponent = numbers.binary_search(&number).map_err(|_| Fault::NoSuchPlayer(number))?;
        }
    }
    Ok(())
}

/// An arbiter may give the two less than a point between them, but not more.
fn check_against_opponents(players: &[Player], player: usize) -> Result<(), Fault> {
    for (round, ours) in players[player].entries(players[player].rounds.len()).enumerate() {
        let Some(opponent) = ours.opponent() else { continue };
        let theirs = players[opponent].entry(round);
        let are_alike = match (ours, theirs) {
            (Entry::Game { color: ours, .. }, Entry::Game { color: theirs, .. }) => ours != theirs,
            (Entry::Forfeit { color: ours, .. }, Entry::Forfeit { color: theirs, .. }) => {
                ours.is_none() || ours != theirs
            }
            _ => false,
        };
        let shares = [ours, theirs].map(|entry| entry.score().map_or(0.0, Score::share));
        let results_agree = ours.is_pending() == theirs.is_pending() && shares[0] + shares[1] <= 1.0;
        if opponent == player || theirs.opponent() != Some(player) || !are_alike || !results_agree {
            return Err(Fault::Disagreement { round: round + 1, opponent: players[opponent].number });
        }
    }
    Ok(())
}
