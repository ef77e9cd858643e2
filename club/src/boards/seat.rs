//! The person at the board, who uses the tablet page or the bridge's terminal.

use kempelen_game::boards::{Dismissal, GameRequest, Handling, Opponent};
use kempelen_game::notation::read_move;
use kempelen_game::{Action, GameResult, Lag, Millis, Side, Timestamp};

use super::actor::{Activity, RunningBoard};
use super::following::Following;
use super::record::{BoardRecord, QueueEntry, Seat};
use crate::games::{Command, Entrant};
use crate::store::damaged;
use crate::{Error, Invalid, time};

/// Someone who has done nothing for this long, outside a game of theirs, has walked away without standing up.
const SEAT_LIMIT: Millis = Millis::minutes(20);
const TERMINAL_HELP: &str = "Type sit to play here as a guest and move your own pieces, or sit robot to have them moved. \
    Then: play LEVEL [white|black] for the engine, with a level from 1 to 8 or a rating such as 1200, or play guest for someone across the board; a move such as e4; \
    draw, takeback, abort or resign; 1-0 or 0-1 with a guest; go; leave.";

impl RunningBoard {
    pub fn is_seated(&self, person: &Entrant) -> bool {
        self.record.seat.as_ref().is_some_and(|seat| seat.person == *person)
    }

    pub fn greet(&mut self) {
        let BoardRecord { id, name, seat_code, .. } = &self.record;
        self.bridge.say(format!(
            "This is {name}. Members sit down at /board/{id}/tablet with the code {seat_code}, or type help."
        ));
    }

    /// Whoever has the code is at the board, so they may replace someone who is not in a game.
    pub async fn sit(&mut self, person: Entrant, handling: Handling) -> Result<(), Error> {
        if self.seated_game().is_some() {
            return Err(Error::Invalid(Invalid::SeatInGame));
        }
        if handling == Handling::ByRobot && !self.bridge.equipment.robot {
            return Err(Error::Invalid(Invalid::NoRobotForPieces));
        }
        if !self.is_seated(&person) {
            self.drop_entries(None, |entry| entry.person == person && entry.needs_the_seat()).await?;
            self.stand(Some(Dismissal::SeatTaken)).await?;
        }
        person.user().into_iter().for_each(|user| self.dismissals.forget(user));
        self.seat_used_at = time::steady();
        self.save(BoardRecord { seat: Some(Seat { person, handling }), ..self.record.clone() }).await
    }

    /// Whatever was agreed with the person in the seat ends with it. `why` is what they are told, unless they know.
    pub async fn stand(&mut self, why: Option<Dismissal>) -> Result<(), Error> {
        self.go_ahead = false;
        if let Activity::Replay(replay) = &mut self.activity {
            replay.is_allowed = false;
        }
        let Some(Seat { person, .. }) = self.record.seat.clone() else { return Ok(()) };
        if self.seated_game().is_some() {
            self.release_game().await?;
        }
        // A member who stands up can still play the engine on screen, if a robot makes the moves.
        let can_stay_queued = self.bridge.equipment.robot && person != Entrant::Guest;
        self.drop_entries(None, |entry| entry.person == person && (entry.needs_the_seat() || !can_stay_queued)).await?;
        self.drop_entries(Some(Dismissal::OpponentLeft), QueueEntry::needs_the_seat).await?;
        self.save(BoardRecord { seat: None, ..self.record.clone() }).await?;
        why.into_iter().for_each(|why| self.tell(person.clone(), why));
        Ok(())
    }

    /// It counts only for what is waiting now, so that it cannot be given ahead of time.
    pub fn give_go_ahead(&mut self) {
        match &mut self.activity {
            Activity::Replay(replay) if replay.has_moves_left() => replay.is_allowed = true,
            Activity::Free => {}
            _ => self.go_ahead = self.playing().is_none(),
        }
    }

    pub async fn free_forgotten_seat(&mut self, now: Timestamp) -> Result<(), Error> {
        if self.record.seat.is_none() || self.seated_game().is_some() {
            self.seat_used_at = now;
        }
        if now - self.seat_used_at > SEAT_LIMIT { self.stand(Some(Dismissal::SeatForgotten)).await } else { Ok(()) }
    }

    /// The bridge speaks for whoever sits at its board, and for nobody else.
    pub async fn read_typed(&mut self, text: &str) -> Result<(), Error> {
        self.seat_used_at = time::steady();
        let lower_case = text.to_lowercase();
        let words: Vec<&str> = lower_case.split_whitespace().collect();
        let seated = self.record.seat.as_ref().map(|seat| seat.person.clone());
        let answer = match (&words[..], seated) {
            (["sit"], _) => self
                .sit(Entrant::Guest, Handling::ByHand)
                .await
                .map(|()| "You are seated. Type each move that the board does not read by itself."),
            (["sit", "robot"], _) => self
                .sit(Entrant::Guest, Handling::ByRobot)
                .await
                .map(|()| "You are seated. The robot makes the moves that you type."),
            ([] | ["help" | "?"], _) | (_, None) => Ok(TERMINAL_HELP),
            (["leave"], Some(person)) => {
                self.stand(person.user().map(|_| Dismissal::SeatFreed)).await.map(|()| "The seat is free.")
            }
            (["go"], _) => {
                self.give_go_ahead();
                return Ok(());
            }
            (["play", opponent, side @ ..], Some(person)) => {
                let game_request = GameRequest {
                    opponent: match *opponent {
                        "guest" => Opponent::Across,
                        level => Opponent::Engine { level: level.parse().map_err(Error::invalid)? },
                    },
                    side: Side::BOTH.into_iter().find(|known| side == [known.key()]),
                    // A terminal shows no clock, so take the one that is least likely to matter.
                    time_control: (self.record.settings.time_controls.iter().copied())
                        .max_by_key(|control| control.map_or(Millis(i64::MAX), |control| control.estimate()))
                        .flatten(),
                    rated: false,
                };
                self.join(person, game_request).await.map(|()| "You are in the queue.")
            }
            _ => return self.act_for_seat(text, &words).await,
        }?;
        self.bridge.say(answer);
        Ok(())
    }

    async fn act_for_seat(&self, text: &str, words: &[&str]) -> Result<(), Error> {
        let game = self.seated_game().ok_or(Error::Invalid(Invalid::NoSeatedGame))?;
        let line = game.view().line().map_err(damaged)?;
        let side = if game.seated()[line.turn()] { line.turn() } else { !line.turn() };
        let action = match words {
            ["1-0"] => return self.conclude(GameResult::WhiteWins).await,
            ["0-1"] => return self.conclude(GameResult::BlackWins).await,
            ["draw"] if game.is_shared() => return self.conclude(GameResult::Draw).await,
            ["takeback"] if game.is_shared() => return self.take_back().await,
            ["abort"] => Action::Abort,
            ["resign"] => Action::Resign,
            ["draw"] => Action::Draw,
            ["takeback"] => Action::Takeback,
            _ => {
                if line.turn() != side {
                    return Err(kempelen_game::Refusal::NotYourTurn.into());
                }
                let legal = read_move(line.position(), text).map_err(Error::invalid)?;
                Action::Move { ply: line.ply(), uci: line.uci(legal).into(), lag: Lag::default() }
            }
        };
        game.act(side, action).await
    }

    pub async fn conclude(&self, result: GameResult) -> Result<(), Error> {
        let game = self.shared_game()?;
        match (result, result.winner()) {
            (_, Some(winner)) => game.act(!winner, Action::Resign).await,
            (GameResult::Draw, _) => game.send(Command::AgreeDraw).await,
            _ => game.send(Command::CallOff).await,
        }
    }

    pub async fn take_back(&self) -> Result<(), Error> {
        self.shared_game()?.send(Command::AgreeTakeback).await
    }

    fn shared_game(&self) -> Result<&Following, Error> {
        let game = self.playing().filter(|game| game.is_shared());
        game.ok_or(Error::Invalid(Invalid::NotSharedGame))
    }

    fn seated_game(&self) -> Option<&Following> {
        self.playing().filter(|game| game.seated().find(|&sits| sits).is_some())
    }
}
