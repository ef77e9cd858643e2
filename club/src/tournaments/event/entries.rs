//! Who takes part, and in which rounds.

use kempelen_game::BySide;
use kempelen_game::tournaments::{Attendance, Format, Mode, Outcome, PersonId, Section, Stage, Warning};
use kempelen_tournament::MAX_PLAYERS;

use super::{Entrant, Event, Pairing, Person};
use crate::{Error, TournamentRule};

impl Event {
    /// Someone who is already entered comes back. Whoever an organiser enters is there, and is checked in.
    pub fn enter(&mut self, person: &Person, rating: Option<u16>, is_by_organiser: bool) -> Result<(), Error> {
        self.require_unfinished()?;
        let is_there = is_by_organiser || self.settings.is_on_screen();
        let attendance = if is_there { Attendance::Present } else { Attendance::Expected };
        if let Ok(entrant) = self.entrant(person.id) {
            if is_there || entrant.attendance == Attendance::Withdrawn {
                self.set_attendance(person.id, attendance)?;
            }
            return Ok(());
        }
        let section = self.section_for(rating, person.birth_year).ok_or(TournamentRule::NoSection)?;
        let (format, missed) = (self.settings.format, self.paired_rounds(section));
        let is_half_over = format == Format::Swiss && 2 * missed > self.settings.rounds;
        if format.has_a_draw() && missed > 0 || is_half_over && !is_by_organiser {
            return Err(TournamentRule::EntriesClosed.into());
        } else if self.entrants.len() >= self.max_entrants() {
            return Err(TournamentRule::Full(self.max_entrants()).into());
        }
        self.entrants.push(Entrant {
            person: person.clone(),
            section,
            rating,
            attendance,
            seed: None,
            final_rank: None,
        });
        // Online nobody is there to decide, so a latecomer gets half a point once.
        if format == Format::Swiss
            && missed > 0
            && self.settings.mode == Mode::Online
            && self.settings.half_point_byes > 0
        {
            self.pairings.push(Pairing::bye(section, 0, person.id, Outcome::HalfBye));
        }
        if missed > 0 && is_by_organiser {
            self.log("entered, after the start,", Some(person.id));
        }
        Ok(())
    }

    /// A round robin must fit in the most rounds that a tournament has.
    fn max_entrants(&self) -> usize {
        match self.settings.format {
            Format::RoundRobin => kempelen_tournament::MAX_ROUNDS,
            Format::DoubleRoundRobin => kempelen_tournament::MAX_ROUNDS / 2,
            _ => MAX_PLAYERS,
        }
    }

    /// The narrowest that admits them: by age if one does, and then by rating. Someone unrated is under any rating.
    fn section_for(&self, rating: Option<u16>, birth_year: Option<u16>) -> Option<usize> {
        let start = jiff::Timestamp::from_millisecond(self.settings.starts_at.0).unwrap_or_default();
        let age =
            birth_year.map(|born| i32::from(start.to_zoned(jiff::tz::TimeZone::UTC).year()) - i32::from(born) - 1);
        let admits = |(_, section): &(usize, &Section)| {
            section.rated_under.is_none_or(|limit| rating < Some(limit))
                && section.aged_under.is_none_or(|limit| age.is_some_and(|age| age < limit.into()))
        };
        let open = self.settings.sections.iter().enumerate().filter(admits);
        let narrowest =
            open.min_by_key(|(_, it)| (it.aged_under.unwrap_or(u8::MAX), it.rated_under.unwrap_or(u16::MAX)));
        narrowest.map(|(index, _)| index).or(self.settings.sections.is_empty().then_some(0))
    }

    pub(super) fn assign_sections(&mut self) -> Result<(), Error> {
        for Entrant { person, rating, .. } in self.entrants.clone() {
            let section = self.section_for(rating, person.birth_year).ok_or(TournamentRule::NoSection)?;
            self.move_to_section(person.id, section)?;
        }
        Ok(())
    }

    fn require_unpaired(&self, person: PersonId) -> Result<(), Error> {
        let is_paired = self.pairings.iter().any(|it| it.side_of(person).is_some() && !it.is_requested_bye());
        let is_drawn = self.settings.format.has_a_draw() && self.entrant(person)?.seed.is_some();
        if is_paired || is_drawn { Err(TournamentRule::AlreadyPaired.into()) } else { Ok(()) }
    }

    pub fn move_to_section(&mut self, person: PersonId, section: usize) -> Result<(), Error> {
        if self.entrant(person)?.section == section && section < self.settings.section_count() {
            return Ok(());
        }
        self.require_unpaired(person)?;
        if section >= self.settings.section_count() {
            return Err(TournamentRule::NoSection.into());
        } else if self.settings.format.has_a_draw() && self.paired_rounds(section) > 0 {
            return Err(TournamentRule::EntriesClosed.into());
        }
        let entrant = self.entrant_mut(person)?;
        (entrant.section, entrant.seed) = (section, None);
        self.pairings.iter_mut().filter(|it| it.white == person).for_each(|bye| bye.section = section);
        Ok(())
    }

    pub fn remove(&mut self, person: PersonId) -> Result<(), Error> {
        if self.entrant(person).is_ok() {
            self.require_unpaired(person)?;
            self.entrants.retain(|entrant| entrant.person.id != person);
            self.pairings.retain(|pairing| pairing.white != person);
        }
        Ok(())
    }

    /// Before the start it leaves no trace.
    pub fn withdraw(&mut self, person: PersonId) -> Result<(), Error> {
        match self.stage {
            Stage::Scheduled => self.remove(person),
            Stage::Running => self.set_attendance(person, Attendance::Withdrawn),
            Stage::Finished => Ok(()),
        }
    }

    pub fn set_attendance(&mut self, person: PersonId, attendance: Attendance) -> Result<(), Error> {
        self.require_unfinished()?;
        let before = std::mem::replace(&mut self.entrant_mut(person)?.attendance, attendance);
        let (is_out, was_out) = (attendance == Attendance::Withdrawn, before == Attendance::Withdrawn);
        if is_out != was_out && !self.settings.is_on_screen() {
            self.log(if is_out { "withdrew" } else { "took back" }, Some(person));
        }
        if is_out && !was_out && self.forfeit_for_the_withdrawn() > 0 {
            self.warnings.push(Warning::Forfeits(self.name_of(person)));
        }
        Ok(())
    }

    /// Where their games are fixed in advance or wait to be arranged. Returns how many that were.
    pub(super) fn forfeit_for_the_withdrawn(&mut self) -> usize {
        if !self.settings.format.has_a_draw() && self.settings.mode != Mode::ByArrangement {
            return 0;
        }
        let withdrawn = self.entrants.iter().filter(|entrant| entrant.attendance == Attendance::Withdrawn);
        let (withdrawn, mut forfeits) = (withdrawn.map(|entrant| entrant.person.id).collect::<Vec<_>>(), 0);
        for pairing in self.pairings.iter_mut().filter(|it| it.is_pending() && it.game.is_none()) {
            let Some(players) = pairing.players() else { continue };
            let has_come = BySide::from_fn(|side| !withdrawn.contains(&players[side]));
            if !(has_come.white && has_come.black) {
                (pairing.outcome, pairing.robot_board) = (Some(Outcome::forfeit(has_come)), None);
                forfeits += 1;
            }
        }
        forfeits
    }

    /// An organiser may also give one for a round that someone has missed.
    pub fn set_bye(&mut self, person: PersonId, round: usize, bye: Option<Outcome>) -> Result<(), Error> {
        let section = self.entrant(person)?.section;
        let is_theirs = |pairing: &Pairing| pairing.round == round && pairing.side_of(person).is_some();
        let known = self.pairings.iter().find(|it| is_theirs(it));
        if !self.settings.format.has_chosen_rounds()
            || round >= self.settings.rounds
            || bye.is_some_and(|it| !it.is_requested_bye())
        {
            return Err(TournamentRule::NoByeThen.into());
        } else if known.is_some_and(|pairing| !pairing.is_requested_bye()) {
            return Err(TournamentRule::PairedTwice(self.name_of(person)).into());
        } else if known.and_then(|pairing| pairing.outcome) == bye {
            return Ok(());
        }
        self.pairings.retain(|pairing| !is_theirs(pairing));
        self.pairings.extend(bye.map(|bye| Pairing::bye(section, round, person, bye)));
        if round < self.paired_rounds(section) {
            self.log(
                format!("set round {} to “{}” for", round + 1, bye.unwrap_or(Outcome::ZeroBye).label()),
                Some(person),
            );
        }
        Ok(())
    }

    /// A member's own. In a Swiss none is given in the last round, where it could secure a prize.
    pub fn request_bye(&mut self, person: PersonId, round: usize, is_wanted: bool) -> Result<(), Error> {
        self.require_unfinished()?;
        let is_swiss = self.settings.format == Format::Swiss;
        let others = self.pairings.iter().filter(|it| it.white == person && it.round != round);
        let taken = others.filter(|it| it.outcome == Some(Outcome::HalfBye)).count();
        if round < self.paired_rounds(self.entrant(person)?.section)
            || is_wanted && is_swiss && round >= self.settings.rounds - 1
        {
            return Err(TournamentRule::NoByeThen.into());
        } else if is_wanted && is_swiss && taken >= self.settings.half_point_byes {
            return Err(TournamentRule::NoMoreByes.into());
        }
        self.set_bye(person, round, is_wanted.then_some(Outcome::HalfBye))
    }
}
