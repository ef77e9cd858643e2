//! What members ask of a board, and who may ask it.

use kempelen_game::GameId;
use kempelen_game::boards::{Admission, BoardRequest, BoardSettings, Opponent};
use kempelen_game::bridge::{OperatorCommand, ServerMessage};

use super::actor::{Activity, RunningBoard};
use super::record::BoardRecord;
use super::replay::Replay;
use crate::games::Entrant;
use crate::{Error, Forbidden, Invalid, Member, Missing, accounts, audit, time};

const MAX_TIME_CONTROLS: usize = 8;
const LONGEST_GAME_MINUTES: std::ops::RangeInclusive<u32> = 5..=720;
const MINUTES_A_DAY: u16 = 24 * 60;

impl RunningBoard {
    /// Returns the game, if the request began one.
    pub async fn serve(&mut self, member: &Member, request: BoardRequest) -> Result<Option<GameId>, Error> {
        let person = Entrant::from(member);
        self.permit(member, &person, &request)?;
        if self.is_seated(&person) {
            self.seat_used_at = time::steady();
        }
        let deed = operation(&request).filter(|_| member.admin);
        match request {
            BoardRequest::Join { game_request, .. } => self.join(person, game_request).await?,
            BoardRequest::LeaveQueue => self.drop_entries(|entry| entry.person == person).await?,
            BoardRequest::TakeTurn => return self.take_turn(&person).await.map(Some),
            BoardRequest::Sit { handling, .. } => self.sit(person, handling).await?,
            BoardRequest::Stand => self.stand().await?,
            BoardRequest::GoAhead => self.allow_reset(),
            BoardRequest::Choose { id, uci } => self.bridge.choose(id, uci)?,
            BoardRequest::Conclude { result } => self.conclude(result).await?,
            BoardRequest::TakeBack { id } if self.bridge.is_asking_for(id) => self.take_back().await?,
            BoardRequest::TakeBack { .. } => return Err(Invalid::PositionChanged.into()),
            BoardRequest::Operate { command } => {
                if !self.bridge.send(ServerMessage::Operate { command }) {
                    return Err(Error::Invalid(Invalid::BoardNotConnected));
                }
            }
            BoardRequest::FinishOnScreen { game } => {
                let playing = self.playing().filter(|_| self.record.game == Some(game));
                playing.ok_or(Error::NotFound(Missing::GameOnBoard))?.release().await?
            }
            BoardRequest::Skip { id } => self.drop_entries(|entry| entry.id == id).await?,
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
                    return Err(Error::Invalid(Invalid::CrossedCorners));
                }
                self.save(BoardRecord { grid, ..self.record.clone() }).await?;
                self.bridge.send(ServerMessage::Grid { grid });
            }
            BoardRequest::Configure { seen, settings } => self.configure(&seen, &settings).await?,
        }
        if let Some(deed) = deed {
            let action = format!("{}: {deed}", self.record.name);
            audit::record(&mut *self.boards.store.writer().await?, Some(member.id), &action).await?;
        }
        Ok(None)
    }

    fn permit(&self, member: &Member, person: &Entrant, request: &BoardRequest) -> Result<(), Error> {
        let is_seated = self.is_seated(person);
        let (allowed, rule) = match request {
            BoardRequest::LeaveQueue | BoardRequest::TakeTurn => return Ok(()),
            _ if member.admin => return Ok(()),
            BoardRequest::Join { .. } if !self.record.admits(member.id) => (false, Forbidden::NotInvited),
            BoardRequest::Join { game_request, .. } if game_request.opponent != Opponent::Across => return Ok(()),
            BoardRequest::Sit { .. } | BoardRequest::Join { .. } if is_seated => return Ok(()),
            BoardRequest::Sit { code, .. } | BoardRequest::Join { code, .. } => {
                self.boards.seat_codes.spend(&member.id)?;
                (code.trim() == self.record.seat_code, Forbidden::WrongSeatCode)
            }
            // The person beside the pieces is the best placed to stop the robot and put things right.
            BoardRequest::Stand
            | BoardRequest::GoAhead
            | BoardRequest::Operate { .. }
            | BoardRequest::Choose { .. }
            | BoardRequest::Conclude { .. }
            | BoardRequest::TakeBack { .. } => (is_seated, Forbidden::NotSeated),
            BoardRequest::FinishOnScreen { .. }
            | BoardRequest::Skip { .. }
            | BoardRequest::ClearQueue
            | BoardRequest::Replay { .. }
            | BoardRequest::StopReplay
            | BoardRequest::SwitchCamera { .. }
            | BoardRequest::MarkGrid { .. }
            | BoardRequest::Configure { .. } => return member.require_admin(),
        };
        if allowed { Ok(()) } else { Err(Error::Forbidden(rule)) }
    }

    async fn configure(&mut self, seen: &BoardSettings, typed: &BoardSettings) -> Result<(), Error> {
        // A name that has just been freed must not be looked up for its next owner.
        self.record.read_invitations(&mut *self.boards.db().acquire().await?).await?;
        let settings = self.record.settings.with_changes(seen, typed);
        check(&settings)?;
        let mut members = Vec::new();
        if let Admission::Named { names } = &settings.admission {
            for name in names {
                members.push(match self.boards.accounts.user_named(name).await {
                    Err(Error::NotFound(_)) => return Err(Invalid::UnknownInvitee(name.clone()).into()),
                    member => member?,
                });
            }
        }
        let (mut record, mut transaction) =
            (BoardRecord { settings, ..self.record.clone() }, self.begin_write().await?);
        accounts::lock(&mut transaction, members.clone()).await?;
        record.invite_only(&mut transaction, &members).await?;
        record.update(&mut transaction).await?;
        transaction.commit().await?;
        self.record = record;
        Ok(())
    }

    async fn replay(&mut self, game: &str) -> Result<(), Error> {
        if !self.bridge.equipment.robot {
            return Err(Error::Invalid(Invalid::NoRobotForReplay));
        }
        if self.playing().is_some() {
            return Err(Error::Invalid(Invalid::BoardInUse));
        }
        if self.record.seat.is_some() && !matches!(self.activity, Activity::Free) {
            return Err(Error::Invalid(Invalid::ResetNotAllowed));
        }
        let replay = Replay::find(&self.boards.games, game).await?;
        self.save(BoardRecord { game: None, ..self.record.clone() }).await?;
        replay.begin(&mut self.bridge);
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
        BoardRequest::TakeBack { .. } => "took a move back",
        BoardRequest::MarkGrid { .. } => "set the camera's grid",
        BoardRequest::Sit { .. } => "took the seat",
        BoardRequest::Stand => "freed the seat",
        BoardRequest::GoAhead => "allowed a reset",
        BoardRequest::Operate { command: OperatorCommand::Stop } => "stopped the robot",
        BoardRequest::Operate { command: OperatorCommand::Home } => "homed the robot",
        BoardRequest::Operate { command: OperatorCommand::Resume } => "resumed the robot",
        BoardRequest::Operate { command: OperatorCommand::StandAsShown } => "confirmed that the pieces stand as shown",
        BoardRequest::FinishOnScreen { .. } => "sent the game to the screen",
        BoardRequest::Skip { .. } => "skipped someone in the queue",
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
        return Err(Invalid::ClockCount { most: MAX_TIME_CONTROLS }.into());
    }
    if !LONGEST_GAME_MINUTES.contains(&settings.longest_game_minutes) {
        let (least, most) = LONGEST_GAME_MINUTES.into_inner();
        return Err(Invalid::LongestGame { least, most }.into());
    }
    let Some(hours) = &settings.hours else { return Ok(()) };
    if hours.opens.max(hours.closes) >= MINUTES_A_DAY || !hours.days.contains(&true) {
        return Err(Error::Invalid(Invalid::OpeningHours));
    }
    jiff::tz::TimeZone::get(&hours.time_zone).map(drop).map_err(|_| Invalid::TimeZone(hours.time_zone.clone()).into())
}
