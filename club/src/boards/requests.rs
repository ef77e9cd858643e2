//! What members ask of a board, and who may ask it.

use kempelen_game::boards::{BoardRequest, BoardSettings, Opponent};
use kempelen_game::bridge::{OperatorCommand, ServerMessage};
use kempelen_game::view::GameId;

use super::keeper::{Activity, Keeper};
use super::record::BoardRecord;
use super::replay::Replay;
use crate::admin::audit;
use crate::games::Entrant;
use crate::{Error, Member, time};

const MAX_TIME_CONTROLS: usize = 8;
const LONGEST_GAME_MINUTES: std::ops::RangeInclusive<u32> = 5..=720;
const MINUTES_A_DAY: u16 = 24 * 60;

impl Keeper {
    /// Returns the game, if the request began one.
    pub async fn serve(&mut self, member: &Member, request: BoardRequest) -> Result<Option<GameId>, Error> {
        let person = Entrant::from(member);
        self.permit(member, &person, &request)?;
        if self.is_seated(&person) {
            self.seat_used_at = time::steady();
        }
        let deed = operation(&request).filter(|_| member.admin);
        match request {
            BoardRequest::Join { wish, .. } => self.join(person, wish).await?,
            BoardRequest::LeaveQueue => self.drop_entries(|entry| entry.person == person).await?,
            BoardRequest::TakeTurn => return self.take_turn(&person).await.map(Some),
            BoardRequest::Sit { handling, .. } => self.sit(person, handling).await?,
            BoardRequest::Stand => self.stand().await?,
            BoardRequest::GoAhead => self.allow_reset(),
            BoardRequest::Choose { id, uci } => self.link.choose(id, uci)?,
            BoardRequest::Conclude { result } => self.conclude(result).await?,
            BoardRequest::TakeBack => self.take_back().await?,
            BoardRequest::Operate { command } => {
                if !self.link.send(ServerMessage::Operate { command }) {
                    return Err(Error::invalid("The board is not connected."));
                }
            }
            BoardRequest::FinishOnScreen => {
                self.playing().ok_or(Error::NotFound("game on the board"))?.release().await?
            }
            BoardRequest::SkipFirst => {
                let first = self.queue.first().map(|entry| entry.id);
                self.drop_entries(|entry| Some(entry.id) == first).await?;
            }
            BoardRequest::ClearQueue => self.drop_entries(|_| true).await?,
            BoardRequest::Replay { game } => self.replay(&game).await?,
            BoardRequest::StopReplay => {
                if let Activity::Replay(replay) = &mut self.activity {
                    replay.stop();
                }
            }
            BoardRequest::SwitchCamera { on } => {
                self.save(BoardRecord { camera_off: !on, ..self.record.clone() }).await?
            }
            BoardRequest::MarkGrid { grid } => {
                if grid.is_some_and(|grid| !grid.is_convex()) {
                    return Err(Error::invalid(
                        "The corners cross. Put them round the board in the order a1, h1, h8, a8.",
                    ));
                }
                self.save(BoardRecord { grid, ..self.record.clone() }).await?;
                self.link.send(ServerMessage::Grid { grid });
            }
            BoardRequest::Configure { settings } => {
                check(&settings)?;
                self.save(BoardRecord { settings, ..self.record.clone() }).await?;
            }
        }
        if let Some(deed) = deed {
            let action = format!("{}: {deed}", self.record.name);
            audit::record(&mut *self.club.writer().await?, Some(member), &action).await?;
        }
        Ok(None)
    }

    fn permit(&self, member: &Member, person: &Entrant, request: &BoardRequest) -> Result<(), Error> {
        let is_seated = self.is_seated(person);
        let (allowed, rule) = match request {
            BoardRequest::LeaveQueue | BoardRequest::TakeTurn => return Ok(()),
            _ if member.admin => return Ok(()),
            BoardRequest::Join { .. } if !self.record.settings.admission.admits(&member.name) => {
                (false, "This board is for invited members.")
            }
            BoardRequest::Join { wish, .. } if wish.opponent != Opponent::Across => return Ok(()),
            BoardRequest::Sit { .. } | BoardRequest::Join { .. } if is_seated => return Ok(()),
            BoardRequest::Sit { code, .. } | BoardRequest::Join { code, .. } => {
                self.club.0.boards.seat_codes.spend(&member.id)?;
                (code.trim() == self.record.seat_code, "That is not this board's code.")
            }
            // The person beside the pieces is the best placed to stop the robot and put things right.
            BoardRequest::Stand
            | BoardRequest::GoAhead
            | BoardRequest::Operate { .. }
            | BoardRequest::Choose { .. }
            | BoardRequest::Conclude { .. }
            | BoardRequest::TakeBack => (is_seated, "Only the person at the board or an admin can do that."),
            BoardRequest::FinishOnScreen
            | BoardRequest::SkipFirst
            | BoardRequest::ClearQueue
            | BoardRequest::Replay { .. }
            | BoardRequest::StopReplay
            | BoardRequest::SwitchCamera { .. }
            | BoardRequest::MarkGrid { .. }
            | BoardRequest::Configure { .. } => return member.require_admin(),
        };
        if allowed { Ok(()) } else { Err(Error::Forbidden(rule)) }
    }

    async fn replay(&mut self, game: &str) -> Result<(), Error> {
        if !self.link.equipment.robot {
            return Err(Error::invalid("This board has no robot to replay a game."));
        }
        if self.playing().is_some() {
            return Err(Error::invalid("A game is being played on the board."));
        }
        if self.record.seat.is_some() && !matches!(self.activity, Activity::Free) {
            return Err(Error::invalid("The person at the board has yet to allow a reset."));
        }
        let replay = Replay::find(&self.club, game).await?;
        self.save(BoardRecord { game: None, ..self.record.clone() }).await?;
        replay.begin(&mut self.link);
        (self.activity, self.go_ahead) = (Activity::Replay(replay), false);
        Ok(())
    }
}

/// How the audit log words a request, unless it is one that concerns only whoever makes it.
fn operation(request: &BoardRequest) -> Option<&'static str> {
    Some(match request {
        BoardRequest::Join { .. } | BoardRequest::LeaveQueue | BoardRequest::TakeTurn => return None,
        BoardRequest::Operate { command: OperatorCommand::EndTurn } => return None,
        BoardRequest::Choose { .. } => "said which move was made",
        BoardRequest::Conclude { .. } => "entered a result",
        BoardRequest::TakeBack => "took a move back",
        BoardRequest::MarkGrid { .. } => "set the camera's grid",
        BoardRequest::Sit { .. } => "took the seat",
        BoardRequest::Stand => "freed the seat",
        BoardRequest::GoAhead => "allowed a reset",
        BoardRequest::Operate { command: OperatorCommand::Stop } => "stopped the robot",
        BoardRequest::Operate { command: OperatorCommand::Home } => "homed the robot",
        BoardRequest::Operate { command: OperatorCommand::Resume } => "resumed the robot",
        BoardRequest::Operate { command: OperatorCommand::StandAsShown } => "confirmed that the pieces stand as shown",
        BoardRequest::FinishOnScreen => "sent the game to the screen",
        BoardRequest::SkipFirst => "skipped the first in the queue",
        BoardRequest::ClearQueue => "cleared the queue",
        BoardRequest::Replay { .. } => "began a replay",
        BoardRequest::StopReplay => "stopped the replay",
        BoardRequest::SwitchCamera { on: true } => "switched the camera on",
        BoardRequest::SwitchCamera { on: false } => "switched the camera off",
        BoardRequest::Configure { .. } => "changed the settings",
    })
}

fn check(settings: &BoardSettings) -> Result<(), Error> {
    if !(1..=MAX_TIME_CONTROLS).contains(&settings.time_controls.len()) {
        return Err(Error::invalid(format!("A board offers 1 to {MAX_TIME_CONTROLS} clocks.")));
    }
    if !LONGEST_GAME_MINUTES.contains(&settings.longest_game_minutes) {
        let (least, most) = LONGEST_GAME_MINUTES.into_inner();
        return Err(Error::invalid(format!("The longest game is {least} to {most} minutes.")));
    }
    let Some(hours) = &settings.hours else { return Ok(()) };
    if hours.opens.max(hours.closes) >= MINUTES_A_DAY || !hours.days.contains(&true) {
        return Err(Error::invalid("Opening hours need at least one day, and times from 00:00 to 23:59."));
    }
    let unknown =
        |_| Error::invalid(format!("{} is not a known time zone. Use a name like Europe/Vienna.", hours.time_zone));
    jiff::tz::TimeZone::get(&hours.time_zone).map(drop).map_err(unknown)
}
