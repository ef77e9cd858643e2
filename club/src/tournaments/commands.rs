//! What members and organisers ask of a tournament.

use std::sync::Arc;

use kempelen_game::UserId;
use kempelen_game::tournaments::{Command, PersonId, Settings, TournamentId, Warning};

use super::event::{Event, checked, checked_details};
use super::{Author, Tournaments};
use crate::{Error, Member, Missing, Resource, audit, time};

const MAX_UNFINISHED: i64 = 200;

fn own(event: &Event, user: UserId) -> Result<PersonId, Error> {
    event.person_of(user).ok_or(Error::NotFound(Missing::Entrant))
}

impl Tournaments {
    pub async fn create(&self, member: &Member, settings: Settings) -> Result<TournamentId, Error> {
        member.require_organiser()?;
        let event = Event::new(checked(settings, Some(time::wall()))?, (member.id, member.name.clone()));
        let mut transaction = self.begin_creation(member).await?;
        // A form that is sent twice makes one.
        let twin = sqlx::query_scalar("SELECT id FROM tournaments WHERE stage = 'scheduled' AND settings = $1");
        if let Some(twin) =
            twin.bind(serde_json::json!(event.settings).to_string()).fetch_optional(&mut *transaction).await?
        {
            return Ok(TournamentId(twin));
        }
        let id = self.insert(&mut transaction, &event).await?;
        transaction.commit().await?;
        Ok(id)
    }

    pub(super) async fn begin_creation(&self, member: &Member) -> Result<crate::store::Transaction, Error> {
        let mut transaction = self.store.begin_write().await?;
        crate::accounts::lock_existing(&mut transaction, member.id).await?;
        let unfinished = sqlx::query_scalar("SELECT COUNT(*) FROM tournaments WHERE stage <> 'finished'");
        let unfinished: i64 = unfinished.fetch_one(&mut *transaction).await?;
        if unfinished < MAX_UNFINISHED {
            Ok(transaction)
        } else {
            Err(Error::Full(MAX_UNFINISHED, Resource::Tournaments))
        }
    }

    /// Unless `accepts_warnings`, a command that has any changes nothing and returns them.
    pub async fn command(
        self: &Arc<Self>,
        member: &Member,
        id: TournamentId,
        command: Command,
        accepts_warnings: bool,
    ) -> Result<Vec<Warning>, Error> {
        match member.require_organiser() {
            Err(_) if command.is_a_members() => self.commands.spend(&member.id)?,
            checked => checked?,
        }
        let (author, user, now) = (Author { user: Some(member.id), accepts_warnings }, member.id, time::wall());
        match command {
            Command::Join => {
                let (person, rating) = self.member_as_entrant(id, user).await?;
                self.change(id, author, move |event| event.enter(&person, rating, false)).await
            }
            Command::Enter(details) => {
                let (person, rating) = self.named_as_entrant(id, checked_details(details)?).await?;
                self.change(id, author, move |event| event.enter(&person, rating, true)).await
            }
            Command::Amend { person, seen, details } => {
                self.amend(id, author, person, seen, checked_details(details)?).await
            }
            Command::Link { person, member } => self.link(id, author, person, member.trim()).await,
            Command::AttachMoves { pairing, pgn } => {
                let (moves, is_organiser) = (self.read_moves(member, pgn).await?, member.require_organiser().is_ok());
                let attach = move |event: &mut Event| {
                    event.attach_moves(pairing, moves.clone(), (!is_organiser).then(|| own(event, user)).transpose()?)
                };
                self.change(id, author, attach).await
            }
            Command::SetReady { pairing, is_ready } => {
                let online = self.notices.online();
                let set = move |event: &mut Event| {
                    event.set_ready((pairing, own(event, user)?), is_ready, now, |it| online.contains(&it))
                };
                self.change(id, author, set).await
            }
            Command::PutOnBoard { pairing, board } => {
                let known = sqlx::query("SELECT 1 FROM boards WHERE id = $1").bind(board.map(|board| board.0));
                if board.is_some() && known.fetch_optional(self.db()).await?.is_none() {
                    return Err(Error::NotFound(Missing::Board));
                }
                self.change(id, author, move |event| event.put_on_board(pairing, board)).await?;
                self.advance(id).await.map(|()| Vec::new())
            }
            Command::Delete => {
                self.change(id, author, Event::delete).await?;
                audit::record(&mut *self.store.writer().await?, Some(user), &format!("deleted tournament {id}"))
                    .await?;
                Ok(Vec::new())
            }
            command => self.change(id, author, move |event| obey(event, &command, user, now)).await,
        }
    }

    /// A suspended or deleted member is no longer paired on screen.
    pub(super) async fn withdraw_barred(self: Arc<Self>, users: Vec<UserId>) -> Result<(), Error> {
        for user in users {
            let entered = sqlx::query_as(
                "SELECT tournament_id, person_id FROM entrants JOIN people ON people.id = person_id
                 JOIN tournaments ON tournaments.id = tournament_id JOIN users ON users.id = people.user_id
                 WHERE users.id = $1 AND stage <> 'finished' AND (suspended = 1 OR deleted = 1)",
            );
            let entered: Vec<(i64, i64)> = entered.bind(user.0).fetch_all(self.db()).await?;
            for (id, person) in entered {
                let withdraw = move |event: &mut Event| {
                    if event.settings.is_on_screen() { event.withdraw(PersonId(person)) } else { Ok(()) }
                };
                self.change(TournamentId(id), Author::SITE, withdraw)
                    .await
                    .map(drop)
                    .or_else(super::play::unless_gone)?;
            }
        }
        Ok(())
    }
}

/// The commands that need nothing from outside the tournament.
fn obey(event: &mut Event, command: &Command, user: UserId, now: kempelen_game::Timestamp) -> Result<(), Error> {
    match *command {
        Command::Withdraw => event.person_of(user).map_or(Ok(()), |person| event.withdraw(person)),
        Command::RequestBye { round, is_wanted } => event.request_bye(own(event, user)?, round, is_wanted),
        Command::MoveToSection { person, section } => event.move_to_section(person, section),
        Command::SetAttendance { ref people, attendance } => {
            people.iter().try_for_each(|&it| event.set_attendance(it, attendance))
        }
        Command::Remove { person } => event.remove(person),
        Command::SetBye { person, round, bye } => event.set_bye(person, round, bye),
        Command::Pair { section, round } => event.pair(section, round, now),
        Command::PairByHand { round, white, black } => event.pair_by_hand(round, white, black),
        Command::Unpair { pairing } => event.unpair(pairing),
        Command::Swap { pairing, side, other } => event.swap(pairing, side, other),
        Command::UndoRound { section, round } => event.undo_round(section, round),
        Command::SetResult { pairing, seen, outcome } => event.set_result(pairing, seen, outcome),
        Command::SetDeadline { pairing, deadline } => event.set_deadline(pairing, deadline),
        Command::Schedule { at } => event.schedule(at, now),
        Command::Configure { ref seen, ref settings } => event.configure(seen, settings, now),
        Command::SetFinished { is_finished } => event.set_finished(is_finished),
        Command::Join
        | Command::Enter(_)
        | Command::Amend { .. }
        | Command::Link { .. }
        | Command::AttachMoves { .. }
        | Command::SetReady { .. }
        | Command::PutOnBoard { .. }
        | Command::Delete => unreachable!("the service looks things up for these"),
    }
}
