//! The records about the tournament as a whole.

use std::ops::RangeInclusive;

use super::{Columns, Fault, parsed, unreadable};
use crate::{Acceleration, Color, Entry, Forbidden, MAX_ROUNDS, Points, Score, System, TieBreak, Tournament};

/// They say nothing that pairing needs, and are written back as they came.
const NOTES: [&str; 11] = ["013", "022", "032", "042", "052", "092", "102", "112", "122", "132", "222"];
const ALL_ROUNDS: RangeInclusive<usize> = 0..=MAX_ROUNDS - 1;

pub struct Settings {
    tournament: Tournament,
    paired_rounds: usize,
    initial_color: Option<Color>,
    system: Option<System>,
    tie_breaks: Option<Vec<TieBreak>>,
    pairing_bye: Option<Points>,
}

fn round(text: &str) -> Result<usize, Fault> {
    match parsed::<std::num::NonZeroUsize>(text, "a round")?.get() {
        round @ ..=MAX_ROUNDS => Ok(round - 1),
        _ => Err(Fault::TooManyRounds),
    }
}

/// Of which the last may be left out.
fn range(first: &str, last: &str, read: impl Fn(&str) -> Result<usize, Fault>) -> Result<RangeInclusive<usize>, Fault> {
    Ok(read(first)?..=read(if last.trim_matches('0').is_empty() { first } else { last })?)
}

fn system_named(text: &str) -> Option<System> {
    let text = text.to_ascii_uppercase();
    let has = |words: &[&str]| words.iter().any(|word| text.contains(word));
    match has(&["ROBIN", "BERGER"]) {
        true if has(&["DOUBLE", "_G2"]) => Some(System::DoubleRoundRobin),
        true => Some(System::RoundRobin),
        false if has(&["KNOCK"]) => Some(System::Knockout),
        false if has(&["KEIZER"]) => Some(System::Keizer),
        false => has(&["SWISS", "DUTCH"]).then_some(System::Swiss),
    }
}

impl Settings {
    pub fn new(tournament: Tournament) -> Settings {
        let paired_rounds = tournament.paired_rounds();
        Settings { tournament, paired_rounds, initial_color: None, system: None, tie_breaks: None, pairing_bye: None }
    }

    fn player(&self, text: &str) -> Result<usize, Fault> {
        let number = parsed(text, "a starting number")?;
        self.tournament.players.binary_search_by_key(&number, |it| it.number).map_err(|_| Fault::NoSuchPlayer(number))
    }

    fn players(&self, words: &[&str]) -> Result<Vec<usize>, Fault> {
        words.iter().map(|word| self.player(word)).collect()
    }

    /// Records that it does not know are passed over, as the format asks.
    pub fn read(&mut self, line: &str) -> Result<(), Fault> {
        let Some((code, rest)) = line.split_at_checked(3) else { return Ok(()) };
        let (words, columns) = (rest.split_whitespace().collect::<Vec<_>>(), Columns(line.chars().collect()));
        match (code, &words[..]) {
            (_, []) => {}
            ("012", _) => self.tournament.name = rest.trim().to_owned(),
            ("142" | "XXR", [count, ..]) => self.tournament.planned_rounds = Some(round(count)? + 1),
            ("152", ["W" | "w"]) => self.initial_color = Some(Color::White),
            ("152", ["B" | "b"]) => self.initial_color = Some(Color::Black),
            ("152", _) => return Err(unreadable(rest.trim(), "W or B")),
            ("XXC", _) if words.contains(&"white1") => self.initial_color = Some(Color::White),
            ("XXC", _) if words.contains(&"black1") => self.initial_color = Some(Color::Black),
            ("162", _) => (6..columns.0.len()).step_by(9).try_for_each(|start| {
                self.read_points(&columns.get(start, start), &columns.get(start + 1, start + 4))
            })?,
            ("XXS", _) => words.iter().try_for_each(|word| {
                let (result, points) = word.split_once('=').unwrap_or((word, ""));
                self.read_points(result, points)
            })?,
            ("192", _) if ["DUBOV", "BURSTEIN", "TEAM"].iter().any(|name| rest.contains(name)) => {
                return Err(Fault::Unsupported("a Dubov, Burstein or team Swiss"));
            }
            ("192", _) => self.system = system_named(rest),
            ("202" | "212", _) => self.tie_breaks = Some(TieBreak::list(rest)?),
            ("240", [kind, first, players @ ..]) => {
                let score =
                    [("Z", Score::Loss), ("H", Score::Draw), ("F", Score::Win)].into_iter().find(|it| it.0 == *kind);
                self.excuse(round(first)?, score.ok_or_else(|| unreadable(kind, "F, H or Z"))?.1, players)?;
            }
            ("XXZ", players) if self.paired_rounds < MAX_ROUNDS => {
                self.excuse(self.paired_rounds, Score::Loss, players)?
            }
            ("250", _) => self.tournament.accelerations.push(Acceleration {
                points: parsed(&columns.get(10, 13), "a number of points")?,
                rounds: range(&columns.get(15, 17), &columns.get(19, 21), round)?,
                players: range(&columns.get(23, 26), &columns.get(28, 31), |text| self.player(text))?,
            }),
            ("XXA", [player, ..]) => self.read_acceleration(self.player(player)?, &columns)?,
            ("260", _) => self.tournament.forbidden.push(Forbidden {
                rounds: range(&columns.get(5, 7), &columns.get(9, 11), round)?,
                players: self.players(&columns.get(13, usize::MAX).split_whitespace().collect::<Vec<_>>())?,
            }),
            ("XXP", _) => {
                self.tournament.forbidden.push(Forbidden { rounds: ALL_ROUNDS, players: self.players(&words)? })
            }
            ("299", _) => return Err(Fault::Unsupported("points that an arbiter has added or taken away")),
            ("310", _) => return Err(Fault::Unsupported("a team tournament")),
            _ if NOTES.contains(&code) => {
                self.tournament.notes.push((code.to_owned(), rest.strip_prefix(' ').unwrap_or(rest).to_owned()));
            }
            _ => {}
        }
        Ok(())
    }

    fn read_points(&mut self, result: &str, points: &str) -> Result<(), Fault> {
        let (points, scoring) = (parsed(points, "a number of points")?, &mut self.tournament.scoring);
        match result {
            "W" | "WW" | "BW" => scoring.win = points,
            "D" | "WD" | "BD" => scoring.draw = points,
            "L" | "WL" | "BL" => scoring.loss = points,
            "A" | "Z" | "ZPB" | "FL" => scoring.absence = points,
            "P" | "PAB" => self.pairing_bye = Some(points),
            // These follow from a win and a draw.
            "FW" | "FPB" | "HPB" | "X" => {}
            _ => return Err(unreadable(result, "a kind of result")),
        }
        Ok(())
    }

    fn excuse(&mut self, round: usize, score: Score, players: &[&str]) -> Result<(), Fault> {
        for player in self.players(players)? {
            let player = &mut self.tournament.players[player];
            if player.rounds.get(round).copied().flatten().is_none() {
                player.set(round, Entry::Absent(score));
            }
        }
        Ok(())
    }

    fn read_acceleration(&mut self, player: usize, columns: &Columns) -> Result<(), Fault> {
        for round in ALL_ROUNDS {
            let text = columns.get(10 + 5 * round, 13 + 5 * round);
            let points = if text.is_empty() { Points(0) } else { parsed(&text, "a number of points")? };
            if points != Points(0) {
                self.tournament.accelerations.push(Acceleration {
                    points,
                    rounds: round..=round,
                    players: player..=player,
                });
            }
        }
        Ok(())
    }

    pub fn finish(self) -> Tournament {
        let mut tournament = self.tournament;
        let described =
            tournament.notes.iter().find(|(code, _)| code == "092").and_then(|(_, text)| system_named(text));
        tournament.system = self.system.or(described).unwrap_or(System::Swiss);
        // Few files say that a round robin is a double one.
        let cycle = crate::round_robin::rounds(tournament.players.len(), System::RoundRobin);
        if tournament.system == System::RoundRobin
            && tournament.planned_rounds.unwrap_or(0).max(self.paired_rounds) > cycle
        {
            tournament.system = System::DoubleRoundRobin;
        }
        tournament.tie_breaks = self.tie_breaks.unwrap_or_else(|| TieBreak::usual(tournament.system));
        tournament.scoring.pairing_bye = self.pairing_bye.unwrap_or(tournament.scoring.win);
        tournament.initial_color = self.initial_color.or_else(|| drawn_color(&tournament)).unwrap_or(Color::White);
        tournament
    }
}

/// As the first round shows it.
fn drawn_color(tournament: &Tournament) -> Option<Color> {
    tournament.present(0).into_iter().enumerate().find_map(|(place, player)| {
        let color = match tournament.players[player].entry(0) {
            Entry::Game { color, .. } | Entry::Forfeit { color: Some(color), .. } => color,
            _ => return None,
        };
        Some(if place % 2 == 0 { color } else { !color })
    })
}
