//! An organiser's own pairings, in the latest round.

use kempelen_game::Side;
use kempelen_game::tournaments::{Attendance, Outcome, PersonId, Stage, Warning};
use kempelen_tournament::{Breach, Color};

use super::{Event, Pairing, Table};
use crate::{Error, TournamentRule};

impl Event {
    fn require_by_hand(&self) -> Result<(), Error> {
        self.require_unfinished()?;
        let is_allowed = self.settings.format.has_chosen_rounds() && !self.settings.is_on_screen();
        if is_allowed { Ok(()) } else { Err(TournamentRule::NotByHand.into()) }
    }

    /// Takes out a board of the latest round that nothing has happened on.
    fn take_board(&mut self, place: usize) -> Result<Pairing, Error> {
        let pairing = &self.pairings[place];
        if pairing.is_requested_bye() {
            Err(TournamentRule::PairedTwice(self.name_of(pairing.white)).into())
        } else if pairing.round + 1 != self.paired_rounds(pairing.section) {
            Err(TournamentRule::NotTheLatestRound.into())
        } else if pairing.black.is_some() && !pairing.is_pending() || pairing.game.is_some() || pairing.moves.is_some()
        {
            Err(TournamentRule::BoardInUse.into())
        } else {
            Ok(self.pairings.remove(place))
        }
    }

    /// It may begin the next round. Someone who has the bye, or had asked for one, gives it up for a game.
    pub fn pair_by_hand(&mut self, round: usize, white: PersonId, black: Option<PersonId>) -> Result<(), Error> {
        self.require_by_hand()?;
        let (section, is_made) =
            (self.entrant(white)?.section, |it: &Pairing| (it.round, it.white, it.black) == (round, white, black));
        let paired = self.paired_rounds(section);
        if self.pairings.iter().any(|it| is_made(it) && !it.is_requested_bye()) {
            return Ok(());
        } else if round > paired || round + 1 < paired || round >= self.settings.rounds {
            return Err(TournamentRule::NotTheLatestRound.into());
        }
        for person in [Some(white), black].into_iter().flatten() {
            self.pairings.retain(|it| (it.round, it.white, it.black) != (round, person, None));
            if self.pairings.iter().any(|it| it.round == round && it.side_of(person).is_some()) {
                return Err(TournamentRule::PairedTwice(self.name_of(person)).into());
            }
        }
        let boards: Vec<usize> = self.pairings_of(section).filter(|it| it.round == round).map(|it| it.board).collect();
        let board = (1..).find(|board| !boards.contains(board)).unwrap_or(1);
        self.add_boards(vec![match black {
            Some(black) => Pairing::game(section, round, board, [white, black]),
            None => Pairing::bye(section, round, white, Outcome::PairingBye),
        }])?;
        self.log(format!("paired by hand, in round {},", round + 1), Some(white));
        Ok(())
    }

    pub fn unpair(&mut self, pairing: i64) -> Result<(), Error> {
        self.require_by_hand()?;
        let Ok(place) = self.find(pairing) else { return Ok(()) };
        let Pairing { round, white, .. } = self.take_board(place)?;
        self.log(format!("took away the pairing, in round {}, of", round + 1), Some(white));
        Ok(())
    }

    /// The boards are made anew, so that a result that was meant for the old ones finds nothing.
    pub fn swap(&mut self, pairing: i64, side: Side, other: PersonId) -> Result<(), Error> {
        self.require_by_hand()?;
        let place = self.find(pairing)?;
        let Pairing { round, white, black, .. } = self.pairings[place];
        let person = if side == Side::White { Some(white) } else { black }.filter(|&person| person != other);
        let person = person.ok_or(TournamentRule::NotOpponents)?;
        let second =
            self.pairings.iter().position(|it| it.round == round && it.id != pairing && it.side_of(other).is_some());
        // The latest round must still be that when the second board is taken, so a copy of the first stays meanwhile.
        let mut boards = vec![self.clone().take_board(place)?];
        boards.extend(second.map(|second| self.take_board(second)).transpose()?);
        self.pairings.retain(|it| it.id != pairing);
        let swapped = |it: PersonId| {
            [(person, other), (other, person)].into_iter().find(|pair| pair.0 == it).map_or(it, |pair| pair.1)
        };
        let anew = |old: Pairing| Pairing { id: 0, white: swapped(old.white), black: old.black.map(swapped), ..old };
        self.add_boards(boards.into_iter().map(anew).collect())?;
        self.log(format!("changed by hand the pairing, in round {}, of", round + 1), Some(person));
        Ok(())
    }

    /// They are of one round. It warns of the rules that they break.
    fn add_boards(&mut self, boards: Vec<Pairing>) -> Result<(), Error> {
        let Pairing { section, round, .. } = boards[0];
        for person in boards.iter().flat_map(|board| [Some(board.white), board.black]).flatten() {
            let entrant = self.entrant_mut(person)?;
            if entrant.section != section || boards.iter().any(|board| Some(board.white) == board.black) {
                return Err(TournamentRule::NotOpponents.into());
            }
            entrant.attendance = Attendance::Present;
        }
        self.seed(section);
        let Table { tournament, people } = self.table(section);
        let index = |person: PersonId| people.iter().position(|&it| it == person);
        let pairing = kempelen_tournament::Pairing {
            games: boards.iter().filter_map(|board| Some([index(board.white)?, index(board.black?)?])).collect(),
            byes: boards.iter().filter(|board| board.black.is_none()).filter_map(|board| index(board.white)).collect(),
        };
        let name = |player: usize| tournament.players[player].name.clone();
        let side = |color: Color| if color == Color::White { Side::White } else { Side::Black };
        self.warnings.extend(tournament.breaches(round, &pairing).into_iter().map(|breach| match breach {
            Breach::Rematch([white, black]) => Warning::Rematch(name(white), name(black)),
            Breach::SecondBye(player) => Warning::SecondBye(name(player)),
            Breach::ThirdInARow(player, color) => Warning::ThirdInARow(name(player), side(color)),
            Breach::ColorDifference(player, color) => Warning::ColorDifference(name(player), side(color)),
        }));
        self.pairings.extend(boards);
        self.stage = Stage::Running;
        Ok(())
    }
}
