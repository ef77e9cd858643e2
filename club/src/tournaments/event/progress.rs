//! What happens with no organiser: games end, time passes, and the next are paired.

use std::collections::HashSet;

use kempelen_game::tournaments::{Attendance, Format, Mode, Outcome, Stage};
use kempelen_game::{BoardId, BySide, Ending, GameId, GameResult, Millis, Reason, Side, Timestamp, UserId};

use super::{Event, Pairing, Played};

/// How a pairing's game has ended.
#[derive(Clone, Copy)]
pub struct GameReport {
    pub game: GameId,
    pub ending: Ending,
    pub played: Played,
}

/// How things stand outside the tournament.
#[derive(Clone, Default)]
pub struct Observed {
    pub now: Timestamp,
    pub endings: Vec<GameReport>,
    /// The games between two people across a physical board that no pairing has taken.
    pub board_games: Vec<(BoardId, GameId)>,
    pub online: HashSet<UserId>,
}

impl Event {
    /// When time alone next moves it on.
    pub fn due_at(&self) -> Option<Timestamp> {
        match self.stage {
            _ if !self.settings.is_on_screen() => None,
            Stage::Scheduled => Some(self.settings.starts_at),
            Stage::Running if self.settings.format == Format::Arena => Some(self.settings.starts_at),
            Stage::Running if self.pairings.iter().any(Pairing::is_pending) => self
                .pairings
                .iter()
                .filter(|it| it.is_pending() && it.game.is_none())
                .filter_map(|it| it.deadline)
                .min(),
            Stage::Running => Some(self.next_round_at.unwrap_or_default()),
            Stage::Finished => None,
        }
    }

    pub fn advance(&mut self, observed: &Observed) {
        observed.endings.iter().for_each(|report| self.enter_game(report));
        for &(board, game) in &observed.board_games {
            let is_waiting = |it: &&mut Pairing| it.robot_board == Some(board) && it.is_pending() && it.game.is_none();
            self.pairings.iter_mut().find(is_waiting).into_iter().for_each(|pairing| pairing.game = Some(game));
        }
        let now = observed.now;
        if self.stage == Stage::Scheduled && self.due_at().is_some_and(|due_at| now >= due_at) {
            (self.stage, self.next_round_at) = (Stage::Running, (self.settings.format != Format::Arena).then_some(now));
        }
        if self.stage != Stage::Running || !self.settings.is_on_screen() {
            return;
        } else if self.settings.format == Format::Arena {
            return self.advance_arena(observed);
        }
        for pairing in self.pairings.iter_mut().filter(|it| it.is_pending() && it.game.is_none()) {
            if pairing.deadline.is_some_and(|deadline| now >= deadline) {
                pairing.outcome = Some(Outcome::forfeit(BySide::from_fn(|side| pairing.ready_until[side].is_some())));
            }
        }
        if self.pairings.iter().any(Pairing::is_pending) {
            return;
        }
        let pause = if self.settings.mode == Mode::Online { self.settings.seconds_between_rounds } else { 0 };
        let is_due = now >= *self.next_round_at.get_or_insert(now + Millis::seconds(pause.into()));
        if !self.has_more_rounds(0) || is_due && self.pair_next(0, now).is_err() {
            self.finish();
        } else if is_due {
            self.next_round_at = None;
        }
    }

    fn enter_game(&mut self, &GameReport { game, ending, played }: &GameReport) {
        let Some(place) = self.pairings.iter().position(|it| it.game == Some(game) && !it.is_overruled) else { return };
        let (pairing, is_arena) = (&self.pairings[place], self.settings.format == Format::Arena);
        let is_struck_out = ending.reason == Reason::Voided && pairing.outcome.is_some_and(|it| it.played().is_some());
        if !pairing.is_pending() && (!is_struck_out || self.decides_later_rounds(pairing)) {
            return;
        }
        let can_be_played_again = match self.settings.mode {
            Mode::OverTheBoard => true,
            Mode::ByArrangement => {
                self.stage == Stage::Running && (pairing.is_pending() || self.settings.format.is_round_robin())
            }
            Mode::Online => false,
        };
        let is_too_late = is_arena && pairing.is_pending() && played.ended_at > self.settings.arena_ends();
        self.pairings[place].played = Some(played);
        match ending.result {
            _ if is_too_late => self.pairings[place].outcome = Some(Outcome::Void),
            GameResult::Void if can_be_played_again => self.reopen(place, played.ended_at),
            GameResult::Void if ending.reason == Reason::NoStart => {
                self.forfeit(
                    place,
                    BySide::seated(if played.plies == 0 { Side::White } else { Side::Black }, false, true),
                );
            }
            GameResult::Void if !is_arena => self.pairings[place].outcome = Some(Outcome::DoubleForfeit),
            result => self.pairings[place].outcome = Some(Outcome::of(result)),
        }
    }

    /// Its game came to nothing, and the two get another day at least.
    fn reopen(&mut self, place: usize, now: Timestamp) {
        let pairing = &mut self.pairings[place];
        let has_lapsed = |until: Option<Timestamp>| until.map(|_| Timestamp(0));
        pairing.ready_until = BySide::from_fn(|side| has_lapsed(pairing.ready_until[side]));
        pairing.deadline = pairing.deadline.map(|deadline| deadline.max(now + Millis::days(1)));
        (pairing.outcome, pairing.game, pairing.played) = (None, None, None);
        self.forfeit_for_the_withdrawn();
    }

    /// Whoever has not come is paused, until they join again.
    fn forfeit(&mut self, place: usize, has_come: BySide<bool>) {
        self.pairings[place].outcome = Some(Outcome::forfeit(has_come));
        let Some(players) = self.pairings[place].players() else { return };
        for side in Side::BOTH.into_iter().filter(|&side| !has_come[side]) {
            self.entrant_mut(players[side]).into_iter().for_each(|entrant| entrant.attendance = Attendance::Withdrawn);
        }
    }

    /// For a game that could not be made, since a player is barred or has too many others.
    pub fn give_up_game(&mut self, game: GameId, can_play: BySide<bool>, now: Timestamp) {
        let Some(place) = self.pairings.iter().position(|it| it.game == Some(game) && it.is_pending()) else { return };
        if self.settings.mode == Mode::ByArrangement {
            self.reopen(place, now);
        } else {
            self.pairings[place].game = None;
            self.forfeit(place, can_play);
        }
    }
}
