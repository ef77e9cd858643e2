//! The record `001`: a player, and their rounds. In it, opponents are starting numbers.

use super::{Columns, Fault, parsed, unreadable};
use crate::{Color, Entry, MAX_ROUNDS, Player, Score, Standing, Tournament};

const NAME_END: usize = 47;
const FIRST_ROUND: usize = 92;
const ROUND_WIDTH: usize = 10;

/// Some programs pad a name by its bytes, which leaves the rest of the line too far left.
fn columns(line: &str) -> Columns {
    let mut characters: Vec<char> = line.chars().collect();
    let has_points_in_place = |characters: &[char]| characters.get(82).is_some_and(|it| ['.', ','].contains(it));
    if let Some((start, rest)) = line.split_at_checked(NAME_END).filter(|_| !has_points_in_place(&characters)) {
        let padded: Vec<char> = format!("{start:NAME_END$}{rest}").chars().collect();
        if has_points_in_place(&padded) {
            characters = padded;
        }
    }
    Columns(characters)
}

pub fn read(line: &str) -> Result<Player, Fault> {
    let columns = columns(line);
    let starts = (FIRST_ROUND..=columns.0.len()).step_by(ROUND_WIDTH);
    if starts.clone().count() > MAX_ROUNDS {
        return Err(Fault::TooManyRounds);
    }
    let rating = Some(columns.get(49, 52)).filter(|it| !it.is_empty()).map(|it| parsed(&it, "a rating")).transpose()?;
    Ok(Player {
        number: parsed::<std::num::NonZeroU16>(&columns.get(5, 8), "a starting number")?.get(),
        sex: columns.get(10, 10),
        title: columns.get(11, 13),
        name: columns.get(15, NAME_END),
        rating: rating.filter(|&rating| rating > 0),
        federation: columns.get(54, 56),
        fide_id: columns.get(58, 68),
        birth_date: columns.get(70, 79),
        rounds: starts.map(|start| read_round(&columns, start)).collect::<Result<_, _>>()?,
    })
}

fn read_round(columns: &Columns, start: usize) -> Result<Option<Entry>, Fault> {
    let at = |first: usize, last: usize| columns.get(start + first, start + last).to_ascii_uppercase();
    let fault =
        || unreadable(&columns.get(start - 2, start + 7), "a round's opponent, colour and result in their columns");
    let has_gaps = [columns.get(start - 2, start - 1), at(4, 4), at(6, 6)].iter().all(String::is_empty);
    let opponent: usize = if at(0, 3).is_empty() { 0 } else { at(0, 3).parse().map_err(|_| fault())? };
    let color = match at(5, 5).as_str() {
        "W" if has_gaps => Some(Color::White),
        "B" if has_gaps => Some(Color::Black),
        "-" | "" if has_gaps => None,
        _ => return Err(fault()),
    };
    let game = |color, score, is_rated| Entry::Game { opponent, color, score, is_rated };
    Ok(Some(match (opponent, color, at(7, 7).as_str()) {
        (0, _, "") if at(0, 3).is_empty() => return Ok(None),
        (0, _, "U" | "+" | "1" | "W") => Entry::PairingBye,
        (0, _, "F") => Entry::Absent(Score::Win),
        (0, _, "H" | "=" | "D") => Entry::Absent(Score::Draw),
        (0, _, "Z" | "-" | "0" | "L" | "") => Entry::Absent(Score::Loss),
        (_, color, sign @ ("+" | "-")) => Entry::Forfeit { opponent, color, is_won: sign == "+" },
        (1.., Some(color), "" | "?" | "*") => game(color, None, true),
        (_, Some(color), code @ ("1" | "W")) => game(color, Some(Score::Win), code == "1"),
        (_, Some(color), code @ ("=" | "D")) => game(color, Some(Score::Draw), code == "="),
        (_, Some(color), code @ ("0" | "L")) => game(color, Some(Score::Loss), code == "0"),
        _ => return Err(fault()),
    }))
}

/// Users' text must not break out of its columns.
pub fn field(text: &str, width: usize) -> String {
    text.chars().map(|it| if it.is_control() || it.is_whitespace() { ' ' } else { it }).take(width).collect()
}

pub fn write(tournament: &Tournament, standing: &Standing, rounds: usize) -> String {
    let player = &tournament.players[standing.player];
    let points: crate::Points = player.entries(tournament.paired_rounds()).map(|it| tournament.scoring.of(it)).sum();
    let mut line = format!(
        "001 {:>4} {:1}{:>3} {:33} {:>4} {:3} {:>11} {:10} {:>4} {:>4}",
        player.number,
        field(&player.sex, 1),
        field(&player.title, 3),
        field(&player.name, 33),
        player.rating.map(|rating| rating.to_string()).unwrap_or_default(),
        field(&player.federation, 3),
        field(&player.fide_id, 11),
        field(&player.birth_date, 10),
        if points.0 < 1_000 { points.to_string() } else { format!("{:.0}", points.to_f64()) },
        standing.rank,
    );
    for round in 0..rounds.max(player.rounds.len()) {
        let entry = if round < rounds { Some(player.entry(round)) } else { player.rounds[round] };
        line += &entry.map_or(" ".repeat(ROUND_WIDTH), |entry| write_round(tournament, entry));
    }
    line.trim_end().to_owned()
}

fn write_round(tournament: &Tournament, entry: Entry) -> String {
    let (color, result) = match entry {
        Entry::Game { color, score, is_rated, .. } => (
            Some(color),
            score.map_or(' ', |score| if is_rated { ['0', '=', '1'] } else { ['L', 'D', 'W'] }[score as usize]),
        ),
        Entry::Forfeit { color, is_won, .. } => (color, if is_won { '+' } else { '-' }),
        Entry::PairingBye => (None, 'U'),
        Entry::Absent(score) => (None, ['Z', 'H', 'F'][score as usize]),
    };
    let opponent =
        entry.opponent().map_or("0000".to_owned(), |opponent| tournament.players[opponent].number.to_string());
    format!("  {opponent:>4} {} {result}", color.map_or('-', |color| ['w', 'b'][color as usize]))
}
