//! What is entered for one board.

use kempelen_game::tournaments::{Format, Mode, Outcome, PersonId};
use kempelen_game::{BoardId, Millis, Timestamp};

use super::{Event, Pairing};
use crate::games::new_game_id;
use crate::{Error, Forbidden, TournamentRule};

/// How long "ready to play" stands.
const READINESS: Millis = Millis::minutes(30);

impl Event {
    pub(super) fn decides_later_rounds(&self, pairing: &Pairing) -> bool {
        self.settings.format == Format::Knockout && pairing.round + 1 < self.paired_rounds(pairing.section)
    }

    /// The pairings of later rounds stand.
    pub fn set_result(&mut self, pairing: i64, seen: Option<Outcome>, outcome: Option<Outcome>) -> Result<(), Error> {
        let place = self.find(pairing)?;
        let Pairing { section, round, board, black, outcome: known, .. } = self.pairings[place];
        // On screen a game cannot be begun again.
        let is_a_result = outcome.map_or(!self.settings.is_on_screen(), |it| it.played().is_some() || it.is_forfeit());
        if known == outcome {
            return Ok(());
        } else if black.is_none() || !is_a_result || self.settings.format == Format::Arena {
            return Err(TournamentRule::WrongOutcome.into());
        } else if known != seen {
            return Err(TournamentRule::ResultChanged(known).into());
        } else if self.decides_later_rounds(&self.pairings[place]) {
            return Err(TournamentRule::DecidesLaterRounds.into());
        }
        let pairing = &mut self.pairings[place];
        (pairing.outcome, pairing.is_overruled) = (outcome, true);
        pairing.robot_board = pairing.robot_board.filter(|_| pairing.game.is_some());
        if known.is_some() || self.settings.is_on_screen() {
            let [from, to] = [known, outcome].map(|outcome| outcome.map_or("no result", Outcome::label));
            self.log(
                format!(
                    "corrected round {}{}, board {board}, from {from} to {to}",
                    round + 1,
                    self.of_section(section)
                ),
                None,
            );
        }
        Ok(())
    }

    /// `player` is who asks, unless they are an organiser.
    pub fn attach_moves(&mut self, pairing: i64, moves: Option<String>, player: Option<PersonId>) -> Result<(), Error> {
        let place = self.find(pairing)?;
        let pairing = &mut self.pairings[place];
        if player.is_some_and(|player| pairing.side_of(player).is_none()) {
            return Err(Forbidden::NotPlaying.into());
        } else if self.settings.is_on_screen() || pairing.black.is_none() {
            return Err(TournamentRule::OnlyOverTheBoard.into());
        } else if pairing.game.is_some() {
            return Err(TournamentRule::MovesRecorded.into());
        }
        (pairing.moves, pairing.robot_board) = (moves, None);
        Ok(())
    }

    pub fn put_on_board(&mut self, pairing: i64, board: Option<BoardId>) -> Result<(), Error> {
        self.require_unfinished()?;
        let place = self.find(pairing)?;
        let is_waiting =
            |it: &Pairing| it.id != pairing && it.is_pending() && it.game.is_none() && it.robot_board == board;
        if self.settings.is_on_screen() {
            return Err(TournamentRule::OnlyOverTheBoard.into());
        } else if board.is_some() && self.pairings.iter().any(is_waiting) {
            return Err(TournamentRule::RobotBoardTaken.into());
        }
        let pairing = &mut self.pairings[place];
        if pairing.robot_board != board {
            if !pairing.is_pending() || pairing.moves.is_some() {
                return Err(TournamentRule::BoardInUse.into());
            }
            (pairing.robot_board, pairing.game, pairing.is_overruled) = (board, None, false);
        }
        Ok(())
    }

    fn awaiting_arrangement(&mut self, pairing: i64) -> Result<&mut Pairing, Error> {
        self.require_unfinished()?;
        let (place, is_arranged) = (self.find(pairing)?, self.settings.mode == Mode::ByArrangement);
        Some(&mut self.pairings[place])
            .filter(|it| is_arranged && it.is_pending())
            .ok_or(TournamentRule::NotToBeArranged.into())
    }

    /// The game begins if the opponent is ready too, and still on the site.
    pub fn set_ready(
        &mut self,
        (pairing, person): (i64, PersonId),
        is_ready: bool,
        now: Timestamp,
        is_online: impl Fn(kempelen_game::UserId) -> bool,
    ) -> Result<(), Error> {
        let online: Vec<PersonId> =
            self.entrants.iter().filter(|it| it.person.user().is_some_and(&is_online)).map(|it| it.person.id).collect();
        let pairing = self.awaiting_arrangement(pairing)?;
        let (side, players) = pairing.side_of(person).zip(pairing.players()).ok_or(Forbidden::NotPlaying)?;
        if pairing.game.is_none() {
            // One that has lapsed still shows, at the deadline, who tried.
            pairing.ready_until[side] = is_ready.then(|| now + READINESS);
            let is_awaited = pairing.ready_until[!side] > Some(now) && online.contains(&players[!side]);
            pairing.game = (is_ready && is_awaited).then(new_game_id);
        }
        Ok(())
    }

    pub fn set_deadline(&mut self, pairing: i64, deadline: Timestamp) -> Result<(), Error> {
        let pairing = self.awaiting_arrangement(pairing)?;
        if pairing.deadline.replace(deadline) != Some(deadline) {
            let deed = format!("moved the deadline of round {}, board {}", pairing.round + 1, pairing.board);
            self.log(deed, None);
        }
        Ok(())
    }
}
