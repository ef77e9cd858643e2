//! Pairing a round by the rules, and undoing one.

use kempelen_game::tournaments::{Attendance, Format, Mode, Outcome, Stage, Warning};
use kempelen_game::{Millis, Timestamp};
use kempelen_tournament::knockout::Bracket;
use kempelen_tournament::{Entry, NoPairing, Score, round_robin};

use super::{Event, Pairing, Table};
use crate::games::new_game_id;
use crate::{Error, TournamentRule};

impl Event {
    pub fn has_more_rounds(&self, section: usize) -> bool {
        let paired = self.paired_rounds(section);
        match self.settings.format {
            Format::Arena => false,
            _ if paired == 0 => true,
            Format::Swiss | Format::Keizer => paired < self.settings.rounds,
            Format::Knockout => !Bracket::after(&self.table(section).tournament, paired).is_over(),
            Format::RoundRobin | Format::DoubleRoundRobin => {
                let tournament = self.table(section).tournament;
                paired < round_robin::rounds(tournament.players.len(), tournament.system)
            }
        }
    }

    pub fn round_names(&self, section: usize) -> Vec<String> {
        let knockout = (self.settings.format == Format::Knockout).then(|| self.table(section).tournament);
        let name = |round: usize| {
            let Some(bracket) = knockout.as_ref().map(|it| Bracket::after(it, round)) else {
                return format!("Round {}", round + 1);
            };
            let stage = match bracket.size() {
                2 => "Final".to_owned(),
                4 => "Semi-finals".to_owned(),
                8 => "Quarter-finals".to_owned(),
                size => format!("Last {size}"),
            };
            match bracket.replays() {
                0 => stage,
                _ if bracket.is_armageddon() => format!("{stage}, Armageddon"),
                _ => format!("{stage}, replay"),
            }
        };
        (0..if self.settings.format == Format::Arena { 0 } else { self.paired_rounds(section) }).map(name).collect()
    }

    pub fn is_armageddon(&self, pairing: &Pairing) -> bool {
        self.settings.format == Format::Knockout
            && Bracket::after(&self.table(pairing.section).tournament, pairing.round).is_armageddon()
    }

    /// An organiser's request. Someone else may just have made the same.
    pub fn pair(&mut self, section: usize, round: usize, now: Timestamp) -> Result<(), Error> {
        self.require_unfinished()?;
        if self.settings.is_on_screen() {
            return Err(TournamentRule::OnlyOverTheBoard.into());
        } else if round < self.paired_rounds(section) {
            return Ok(());
        } else if round > self.paired_rounds(section) {
            return Err(TournamentRule::NotTheLatestRound.into());
        }
        let pending = self.pairings_of(section).filter(|pairing| pairing.is_pending()).count();
        self.warnings.extend((pending > 0).then_some(Warning::PairedAsDraws(pending)));
        let expected = self.entrants.iter().filter(|it| it.section == section && it.attendance == Attendance::Expected);
        let is_excused = |person| self.pairings.iter().any(|it| it.round == round && it.white == person);
        let names: Vec<String> =
            expected.filter(|it| !is_excused(it.person.id)).map(|it| it.person.name.clone()).collect();
        // On a ladder that is how people skip an evening.
        if !names.is_empty() && self.settings.format != Format::Keizer {
            self.warnings.push(Warning::NotCheckedIn(names));
        }
        self.pair_next(section, now).map_err(TournamentRule::from)?;
        self.log(format!("paired round {}{}", round + 1, self.of_section(section)), None);
        Ok(())
    }

    /// A round robin that is not played at one sitting online is paired all at once.
    pub(super) fn pair_next(&mut self, section: usize, now: Timestamp) -> Result<(), NoPairing> {
        let (first, format) = (self.paired_rounds(section), self.settings.format);
        if first == 0 {
            self.seed(section);
        }
        let Table { mut tournament, people } = self.table(section);
        for (player, &person) in tournament.players.iter_mut().zip(&people) {
            if self.entrant(person).is_ok_and(|entrant| entrant.attendance != Attendance::Present) {
                player.set(first, Entry::Absent(Score::Loss));
            }
        }
        let is_all_at_once = format.is_round_robin() && self.settings.mode != Mode::Online;
        let end = if is_all_at_once { round_robin::rounds(people.len(), tournament.system) } else { 0 };
        for round in first..end.max(first + 1) {
            let paired = tournament.pair(round)?;
            let days = i64::from(self.settings.days_for_a_round) * (round - first + 1) as i64;
            let deadline = (self.settings.mode == Mode::ByArrangement).then(|| now + Millis::days(days));
            let game = |(game, board): (&[usize; 2], usize)| Pairing {
                deadline,
                ..Pairing::game(section, round, board, game.map(|player| people[player]))
            };
            self.pairings.extend(paired.games.iter().zip(1..).map(game));
            self.pairings
                .extend(paired.byes.iter().map(|&it| Pairing::bye(section, round, people[it], Outcome::PairingBye)));
        }
        self.stage = Stage::Running;
        self.forfeit_for_the_withdrawn();
        if self.settings.mode == Mode::Online {
            let new = self.pairings.iter_mut().filter(|it| it.is_pending() && it.game.is_none());
            new.for_each(|pairing| pairing.game = Some(new_game_id()));
        } else if self.settings.mode == Mode::OverTheBoard && format == Format::Keizer {
            // Each evening has its own check-in.
            let present =
                self.entrants.iter_mut().filter(|it| it.section == section && it.attendance == Attendance::Present);
            present.for_each(|entrant| entrant.attendance = Attendance::Expected);
        }
        Ok(())
    }

    /// Requested byes stay. A round robin's rounds are one draw, and go together.
    pub fn undo_round(&mut self, section: usize, round: usize) -> Result<(), Error> {
        self.require_unfinished()?;
        let paired = self.paired_rounds(section);
        if self.settings.is_on_screen() {
            return Err(TournamentRule::OnlyOverTheBoard.into());
        } else if round >= paired {
            return Ok(());
        } else if round + 1 < paired {
            return Err(TournamentRule::NotTheLatestRound.into());
        }
        let first = if self.settings.format.is_round_robin() { 0 } else { round };
        let is_undone = |it: &mut Pairing| it.section == section && it.round >= first && !it.is_requested_bye();
        let undone: Vec<Pairing> = self.pairings.extract_if(.., is_undone).collect();
        let results = undone.iter().filter(|it| it.black.is_some() && !it.is_pending()).count();
        self.warnings.extend((results > 0).then_some(Warning::ResultsLost(results)));
        for entrant in self.entrants.iter_mut().filter(|entrant| entrant.attendance == Attendance::Expected) {
            if undone.iter().any(|pairing| pairing.side_of(entrant.person.id).is_some()) {
                entrant.attendance = Attendance::Present;
            }
        }
        self.log(format!("undid round {}{}, with {results} results", first + 1, self.of_section(section)), None);
        Ok(())
    }
}
