//! Writes a file.

use super::player_record::{self, field};
use crate::{Color, MAX_ROUNDS, Points, Scoring, System, Tournament};

/// Longer than any record of teams or dates.
const MAX_TEXT: usize = 1_000;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Edition {
    /// With the `XX` records that pairing programs read.
    Trf16,
    Trf2026,
}

pub fn write(tournament: &Tournament, edition: Edition) -> String {
    let (description, code) = match tournament.system {
        System::Swiss => ("Swiss-System", "FIDE_DUTCH_2025"),
        System::RoundRobin => ("Round Robin", "BERGER_ROUNDROBIN"),
        System::DoubleRoundRobin => ("Double Round Robin", "BERGER_DOUBLEROUNDROBIN"),
        System::Knockout => ("Knockout", "CUSTOM_KNOCKOUT"),
        System::Keizer => ("Keizer", "CUSTOM_KEIZER"),
    };
    let players = &tournament.players;
    let mut lines = vec![
        format!("012 {}", field(&tournament.name, MAX_TEXT)),
        format!("062 {}", players.len()),
        format!("072 {}", players.iter().filter(|player| player.rating.is_some()).count()),
    ];
    lines.extend(tournament.notes.iter().map(|(code, text)| format!("{code} {}", field(text, MAX_TEXT))));
    if !tournament.notes.iter().any(|(code, _)| code == "092") {
        lines.push(format!("092 Individual: {description}"));
    }
    lines.sort_by(|a, b| a[..3].cmp(&b[..3]));
    lines.extend(if edition == Edition::Trf16 {
        settings_of_2016(tournament)
    } else {
        settings_of_2026(tournament, code)
    });
    let rounds = tournament.paired_rounds();
    let mut standings = tournament.standings(rounds);
    standings.sort_by_key(|standing| standing.player);
    lines.extend(standings.iter().map(|standing| player_record::write(tournament, standing, rounds)));
    lines.iter().map(|line| format!("{}\r\n", line.trim_end())).collect()
}

fn numbers(tournament: &Tournament, players: &[usize]) -> String {
    players.iter().map(|&player| format!(" {:>4}", tournament.players[player].number)).collect()
}

fn settings_of_2026(tournament: &Tournament, system: &str) -> Vec<String> {
    let mut lines: Vec<String> = tournament.planned_rounds.iter().map(|rounds| format!("142 {rounds}")).collect();
    lines.push(format!("152 {}", if tournament.initial_color == Color::White { 'W' } else { 'B' }));
    if tournament.scoring != Scoring::default() {
        let Scoring { win, draw, loss, absence, pairing_bye } = tournament.scoring;
        lines.push(format!("162  W{win:>4}    D{draw:>4}    L{loss:>4}    A{absence:>4}    P{pairing_bye:>4}"));
    }
    lines.push(format!("192 {system}"));
    lines
        .push(tournament.tie_breaks.iter().fold("212 PTS".to_owned(), |line, tie_break| format!("{line},{tie_break}")));
    for it in &tournament.accelerations {
        let players = numbers(tournament, &[*it.players.start(), *it.players.end()]);
        lines.push(format!(
            "250      {:>4} {:>3} {:>3}{players}",
            it.points,
            it.rounds.start() + 1,
            it.rounds.end() + 1
        ));
    }
    for it in &tournament.forbidden {
        lines.push(format!(
            "260 {:>3} {:>3}{}",
            it.rounds.start() + 1,
            it.rounds.end() + 1,
            numbers(tournament, &it.players)
        ));
    }
    lines
}

fn settings_of_2016(tournament: &Tournament) -> Vec<String> {
    let mut lines: Vec<String> = tournament.planned_rounds.iter().map(|rounds| format!("XXR {rounds}")).collect();
    lines.push(format!("XXC {}", if tournament.initial_color == Color::White { "white1" } else { "black1" }));
    if tournament.scoring != Scoring::default() {
        let Scoring { win, draw, loss, absence, pairing_bye } = tournament.scoring;
        let played = format!("WW={win} BW={win} WD={draw} BD={draw} WL={loss} BL={loss}");
        lines.push(format!("XXS {played} ZPB={absence} HPB={draw} FPB={win} PAB={pairing_bye} FW={win} FL={absence}"));
    }
    let mut lent = vec![[Points(0); MAX_ROUNDS]; tournament.players.len()];
    for it in &tournament.accelerations {
        it.players.clone().for_each(|player| it.rounds.clone().for_each(|round| lent[player][round] = it.points));
    }
    for (player, rounds) in lent.iter().enumerate() {
        if let Some(last) = rounds.iter().rposition(|&points| points != Points(0)) {
            let points: String = rounds[..=last].iter().map(|points| format!(" {points:>4}")).collect();
            lines.push(format!("XXA{}{points}", numbers(tournament, &[player])));
        }
    }
    // This edition has no way to forbid a pair for some rounds only, so it tells what holds for the next.
    let forbidden = tournament.forbidden.iter().filter(|it| it.rounds.contains(&tournament.paired_rounds()));
    lines.extend(forbidden.map(|it| format!("XXP{}", numbers(tournament, &it.players))));
    lines
}
