//! The club with its members, their tabs and a board, and how each step is carried out.

use std::task::Poll;
use std::time::Duration;

use kempelen_club::games::{GameFilter, Subscription};
use kempelen_club::notices::Listener;
use kempelen_club::{Club, Error, Member, Principal};
use kempelen_game::boards::{BoardRequest, Handling};
use kempelen_game::bridge::{BoardState, BridgeMessage, ServerMessage};
use kempelen_game::club::{AdminAction, ChallengeAnswer};
use kempelen_game::protocol::Room;
use kempelen_game::{Action, GameId, Lag, Terms};
use kempelen_testing::{HOME, PASSWORD, Site, join, skip_seconds, terms};
use shakmaty::Position;
use tokio::task::JoinHandle;

use crate::faults;
use crate::steps::{Delivery, Fault, MEMBERS, Request, Step};

pub struct World {
    pub site: Site,
    /// As they last logged in. They go on asking after they have been shut out, as requests already under way do.
    members: Vec<Member>,
    pub tabs: Vec<Option<Tabs>>,
    /// The table whose writes fail, and for how many more steps.
    broken: Option<(&'static str, u32)>,
    board_token: String,
    bridge: JoinHandle<()>,
}

pub struct Tabs {
    _online: Listener,
    pub games: Vec<Subscription>,
}

impl World {
    pub async fn new() -> World {
        let site = Site::new().await;
        faults::install(&site).await;
        let (board_token, mut members) = (site.add_board("Hall").await, Vec::new());
        for place in 0..MEMBERS {
            members.push(site.member(&name(place)).await);
        }
        let bridge = tokio::spawn(obey_for_ever(site.club.clone(), board_token.clone()));
        World { site, members, tabs: (0..MEMBERS).map(|_| None).collect(), broken: None, board_token, bridge }
    }

    pub fn is_broken(&self) -> bool {
        self.broken.is_some()
    }

    pub async fn close(self) {
        self.bridge.abort();
        self.site.club.close().await;
    }

    pub async fn take(&mut self, step: &Step) {
        match *step {
            Step::Request { member, request, delivery } => self.deliver(member, request, delivery).await,
            Step::SignUp(place) => {
                if self.sign_up(place).await.is_ok() {
                    self.tabs[place] = self.open_tabs(place).await.ok();
                }
            }
            Step::OpenTabs(place) => self.tabs[place] = self.open_tabs(place).await.ok(),
            Step::CloseTabs(place) => self.tabs[place] = None,
            Step::Wait(seconds) => skip_seconds(seconds).await,
            Step::Restart => {
                self.mend().await;
                self.bridge.abort();
                self.tabs.fill_with(|| None);
                self.site.restart().await;
                self.bridge = tokio::spawn(obey_for_ever(self.site.club.clone(), self.board_token.clone()));
            }
            Step::Fault(Fault::Break(table, steps)) => {
                self.mend().await;
                faults::set_broken(&self.site, table, true).await;
                self.broken = Some((table, steps + 1));
            }
            Step::Fault(Fault::WrongRating) => {
                self.site.sql("INSERT INTO ratings VALUES (1, 'bullet', 1501, 1501, 0)").await
            }
        }
        match &mut self.broken {
            Some((_, steps @ 2..)) => *steps -= 1,
            _ => self.mend().await,
        }
    }

    async fn mend(&mut self) {
        if let Some((table, _)) = self.broken.take() {
            faults::set_broken(&self.site, table, false).await;
        }
    }

    async fn sign_up(&mut self, place: usize) -> Result<(), Error> {
        let accounts = self.site.club.accounts();
        let session = match accounts.log_in(&name(place), PASSWORD, HOME).await {
            Err(Error::WrongCredentials) => accounts.sign_up(None, &name(place), PASSWORD, HOME.into()).await?,
            session => session?,
        };
        self.members[place] = accounts.member(&session).await?.ok_or(Error::NotLoggedIn)?;
        Ok(())
    }

    async fn open_tabs(&self, place: usize) -> Result<Tabs, Error> {
        let (member, mut games) = (&self.members[place], Vec::new());
        for id in self.games_of(member).await?.into_iter().take(3) {
            games.push(self.site.club.games().subscribe(id, Some(member)).await?);
        }
        Ok(Tabs { _online: self.site.club.notices().listen(member), games })
    }

    async fn deliver(&self, place: usize, request: Request, delivery: Delivery) {
        let send = async || assert!(!matches!(self.send(place, request).await, Err(Error::Panicked)));
        match delivery {
            Delivery::Once => send().await,
            Delivery::TwiceAtOnce => _ = tokio::join!(send(), send()),
            Delivery::TwiceInTurn => _ = (send().await, send().await),
            Delivery::WhileLocked(table) => faults::while_locked(&self.site, table, send()).await,
            Delivery::Dropped(mut polls) => {
                let mut sending = Box::pin(send());
                let until_dropped = std::future::poll_fn(|context| match polls.checked_sub(1) {
                    None => Poll::Ready(()),
                    Some(left) => {
                        polls = left;
                        sending.as_mut().poll(context)
                    }
                });
                until_dropped.await;
            }
        }
    }

    /// Most requests are refused at one time or another, which is no fault.
    async fn send(&self, place: usize, request: Request) -> Result<(), Error> {
        let (club, member) = (&self.site.club, &self.members[place]);
        let (games, challenges, board) = (club.games(), club.challenges(), club.boards().list()[0].id);
        let rated = |clock| Terms { side: None, ..terms(clock, true) };
        let admin = async |action| self.site.command(action).await.map(drop);
        match request {
            Request::Seek { clock } => _ = challenges.seek(member, rated(clock)).await?,
            Request::Challenge { opponent, clock } => {
                _ = challenges.challenge(member, Some(&name(opponent)), rated(clock)).await?
            }
            Request::Answer { accepts } => {
                let answer = if accepts { ChallengeAnswer::Accept } else { ChallengeAnswer::Decline { reason: None } };
                let open = challenges.of_member(member).await?;
                if let Some(challenge) =
                    open.iter().find(|challenge| challenge.from.identity.to_string() != member.name())
                {
                    challenges.answer(member, challenge.id, answer).await?;
                }
            }
            Request::PlayEngine => _ = games.play_engine(member, 1, rated("180+2")).await?,
            Request::Move(choice) => {
                for game in games.unfinished(member).await? {
                    self.make_move(game.info.id, choice).await?;
                    self.make_move(game.info.id, choice).await?;
                }
            }
            Request::Act(choice, action) => {
                if let Some(game) = pick(&games.unfinished(member).await?, choice) {
                    games.act(game.info.id, member, action).await?;
                }
            }
            Request::Rematch => {
                for id in self.games_of(member).await?.into_iter().take(1) {
                    for player in &self.members {
                        games.subscribe(id, Some(player)).await?.rematch(true).await.ok();
                    }
                }
            }
            Request::Say => {
                for id in self.games_of(member).await?.into_iter().take(1) {
                    club.chat().say(member, id, Room::Spectator, "hello").await?;
                }
            }
            Request::Import(round) => {
                _ = club.archive().import_game(member, &format!("[Round \"{round}\"]\n\n1. e4 1-0")).await?
            }
            Request::Queue => _ = club.boards().ask(member, board, join()).await?,
            Request::Sit => {
                let code =
                    self.site.count_in("kempelen.db", "SELECT CAST(seat_code AS BIGINT) FROM boards").await.to_string();
                club.boards().ask(member, board, BoardRequest::Sit { code, handling: Handling::ByRobot }).await?;
            }
            Request::TakeTurn => {
                club.boards().ask(member, board, BoardRequest::GoAhead).await.ok();
                club.boards().ask(member, board, BoardRequest::TakeTurn).await?;
            }
            Request::DeleteOwnAccount => club.personal_data().delete_own_account(member, PASSWORD).await?,
            Request::Suspend(suspended) => admin(AdminAction::Suspend { member: member.id(), suspended }).await?,
            Request::Delete => admin(AdminAction::Delete { member: member.id() }).await?,
            Request::Abort => {
                for game in games.unfinished(member).await? {
                    admin(AdminAction::AbortGame { id: game.info.id }).await?;
                }
            }
            Request::Void(choice) => {
                if let Some(&id) = pick(&self.games_of(member).await?, choice) {
                    admin(AdminAction::VoidGame { id }).await?;
                }
            }
            Request::RenameCollection(choice) => {
                if let Some(collection) = pick(&club.archive().collections(&Principal::CommandLine).await?, choice) {
                    club.archive().rename_collection(&Principal::CommandLine, collection.id, &name(place)).await?;
                }
            }
        }
        Ok(())
    }

    /// For whoever's turn it is.
    async fn make_move(&self, id: GameId, choice: usize) -> Result<(), Error> {
        for member in &self.members {
            let (game, Some(side)) = self.site.club.games().view(id, Some(member)).await? else { continue };
            let line = game.line().unwrap();
            if let Some(&legal) = pick(&line.position().legal_moves(), choice).filter(|_| side == line.turn()) {
                let action = Action::Move { ply: line.ply(), uci: line.uci(legal), lag: Lag::default() };
                return self.site.club.games().act(id, member, action).await;
            }
        }
        Ok(())
    }

    /// Newest first.
    async fn games_of(&self, member: &Member) -> Result<Vec<GameId>, Error> {
        let games = self.site.club.games().of_member(member.name(), GameFilter::default()).await?.next_batch().await?;
        Ok(games.iter().map(|game| game.view().info.id).collect())
    }
}

fn name(place: usize) -> String {
    format!("Member{place}")
}

fn pick<T>(items: &[T], choice: usize) -> Option<&T> {
    items.get(choice.checked_rem(items.len())?)
}

/// A bridge whose robot takes no time, and which dials again when it is hung up on.
async fn obey_for_ever(club: Club, token: String) {
    loop {
        if let Ok(pass) = club.boards().bridge_pass(&token).await {
            let mut bridge = pass.connect().await;
            bridge.report(BridgeMessage::State { state: BoardState::Ready }).await;
            while let Some(message) = bridge.next().await {
                if let ServerMessage::Show(request) = message {
                    bridge.report(BridgeMessage::Shown { id: request.id }).await;
                }
            }
        }
        tokio::time::sleep(Duration::from_millis(50)).await;
    }
}
