//! What members ask of a board, and who may ask it.

use kempelen_game::GameId;
use kempelen_game::boards::{Admission, BoardRequest, BoardSettings, Dismissal, Opponent};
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
        let deed = operation(&request).filter(|_| member.admin || is_logged_for_members(&request));
        match request {
            BoardRequest::Join { game_request, seated, .. } => {
                let seated_now = self.record.seat.as_ref().map(|seat| seat.person.identity());
                if seated.zip(seated_now).is_some_and(|(seen, now)| seen != now) {
                    return Err(Invalid::SeatChanged.into());
                }
                self.join(person, game_request).await?
            }
            BoardRequest::LeaveQueue => self.drop_entries(None, |entry| entry.person == person).await?,
            BoardRequest::TakeTurn => return self.take_turn(&person).await.map(Some),
            BoardRequest::Sit { handling, .. } => self.sit(person, handling).await?,
            BoardRequest::Stand => self.stand((!self.is_seated(&person)).then_some(Dismissal::SeatFreed)).await?,
            BoardRequest::GoAhead => self.give_go_ahead(),
            BoardRequest::Choose { id, uci } => self.bridge.choose(id, uci)?,
            BoardRequest::Conclude { result } => self.conclude(result).await?,
            BoardRequest::TakeBack { id } if self.bridge.is_asking_for(id) => self.take_back().await?,
            BoardRequest::TakeBack { .. } => return Err(Invalid::PositionChanged.into()),
            BoardRequest::Operate { command } => self.operate(member, command)?,
            BoardRequest::FinishOnScreen { game } if self.playing().is_some() && self.record.game == Some(game) => {
                self.release_game().await?
            }
            BoardRequest::FinishOnScreen { .. } => return Err(Error::NotFound(Missing::GameOnBoard)),
            BoardRequest::Skip { id } => {
                self.drop_entries(Some(Dismissal::RemovedFromQueue), |entry| entry.id == id).await?
            }
            BoardRequest::ClearQueue => self.drop_entries(Some(Dismissal::RemovedFromQueue), |_| true).await?,
            BoardRequest::Replay { game } => self.replay(member, &game).await?,
            BoardRequest::StopReplay => match &mut self.activity {
                Activity::Replay(replay) if replay.has_begun() => replay.stop(),
                Activity::Replay(_) => self.activity = Activity::Left,
                _ => {}
            },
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
            let mut db = self.boards.store.writer().await?;
            if member.admin {
                audit::record(&mut *db, Some(member.id), &action).await?;
            } else {
                audit::record_members_deed(&mut *db, member.id, &action, None).await?;
            }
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
            // Or they would depend on an admin to get their game back.
            BoardRequest::FinishOnScreen { .. } => {
                (self.is_player(member) && self.bridge.is_faulty(), Forbidden::BoardWorks)
            }
            BoardRequest::Skip { .. }
            | BoardRequest::ClearQueue
            | BoardRequest::Replay { .. }
            | BoardRequest::StopReplay
            | BoardRequest::SwitchCamera { .. }
            | BoardRequest::MarkGrid { .. }
            | BoardRequest::Configure { .. } => return member.require_admin(),
        };
        if allowed { Ok(()) } else { Err(Error::Forbidden(rule)) }
    }

    fn is_player(&self, member: &Member) -> bool {
        self.playing().is_some_and(|game| game.has_player(member.id))
    }

    fn operate(&mut self, member: &Member, command: OperatorCommand) -> Result<(), Error> {
        let is_player = self.is_player(member);
        if command == OperatorCommand::Home && is_player && !self.bridge.is_halted() && !self.bridge.is_faulty() {
            return Err(Invalid::HomingInOwnGame.into());
        }
        if !self.bridge.send(ServerMessage::Operate { command }) {
            return Err(Invalid::BoardNotConnected.into());
        }
        if command == OperatorCommand::Stop {
            self.bridge.note_stop(Entrant::from(member).identity(), is_player);
            self.bridge.say(format!("{} has pressed Stop.", member.name));
        }
        Ok(())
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
        let offered = record.settings.time_controls.clone();
        self.record = record;
        self.drop_entries(Some(Dismissal::ClockWithdrawn), |entry| !offered.contains(&entry.game_request.time_control))
            .await
    }

    async fn replay(&mut self, admin: &Member, game: &str) -> Result<(), Error> {
        if !self.bridge.equipment.robot {
            return Err(Error::Invalid(Invalid::NoRobotForReplay));
        }
        if self.playing().is_some() {
            return Err(Error::Invalid(Invalid::BoardInUse));
        }
        let mut replay = Replay::find(&self.boards, admin, game).await?;
        replay.is_allowed = self.is_seated(&admin.into());
        self.save(BoardRecord { game: None, shows_replay: true, ..self.record.clone() }).await?;
        (self.activity, self.go_ahead) = (Activity::Replay(replay), false);
        Ok(())
    }
}

/// What stops the robot or a clock is logged whoever does it.
fn is_logged_for_members(request: &BoardRequest) -> bool {
    matches!(request, BoardRequest::Operate { .. } | BoardRequest::FinishOnScreen { .. })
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
        BoardRequest::GoAhead => "gave the go-ahead",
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
