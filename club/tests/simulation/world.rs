//! The club with its members, their tabs and a board, and how each step is carried out.

use std::cell::Cell;
use std::task::Poll;
use std::time::Duration;

use kempelen_club::games::{GameFilter, Subscription};
use kempelen_club::notices::Listener;
use kempelen_club::{Error, Invalid, Member, Principal};
use kempelen_game::boards::{BoardRequest, GameRequest, Handling, Opponent};
use kempelen_game::bridge::OperatorCommand;
use kempelen_game::club::{AdminAction, ChallengeAnswer};
use kempelen_game::engines::EngineId;
use kempelen_game::protocol::Room;
use kempelen_game::{Action, AnyLine, GameId, GameKind, Lag, MoveCode, Refusal, Terms};
use kempelen_testing::{HOME, PASSWORD, Site, join, skip_seconds, slow_terms, terms};
use shakmaty::Position;
use tokio::sync::watch;
use tokio::task::JoinHandle;

use crate::board::run_bridge;
use crate::steps::{BoardHealth, Delivery, Fault, MEMBERS, Request, Step};
use crate::{faults, tournaments};

pub struct World {
    pub site: Site,
    /// As they last logged in. They go on asking after they have been shut out, as requests already under way do.
    members: Vec<Member>,
    pub tabs: Vec<Option<Tabs>>,
    /// The table whose writes fail, and for how many more steps.
    broken: Option<(&'static str, u32)>,
    organiser: Member,
    board_token: String,
    bridge: JoinHandle<()>,
    /// How often the board has been mended.
    pub board_repairs: u32,
    pub board_health: watch::Sender<BoardHealth>,
    /// Since the board was last sound, something has been asked that can take a game off it.
    pub game_may_leave_board: Cell<bool>,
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
        let (board_health, game_may_leave_board) = (watch::Sender::new(BoardHealth::Sound), Cell::new(false));
        let bridge = tokio::spawn(run_bridge(site.club.clone(), board_token.clone(), board_health.subscribe()));
        World {
            organiser: site.admin().await,
            site,
            members,
            tabs: (0..MEMBERS).map(|_| None).collect(),
            broken: None,
            board_token,
            bridge,
            board_repairs: 0,
            board_health,
            game_may_leave_board,
        }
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
                self.bridge = tokio::spawn(run_bridge(
                    self.site.club.clone(),
                    self.board_token.clone(),
                    self.board_health.subscribe(),
                ));
            }
            Step::Board(health) => self.set_board_health(health),
            Step::BoardGame(place, health) => {
                self.set_board_health(BoardHealth::Sound);
                self.begin_board_game(place).await.ok();
                self.set_board_health(health);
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
            Err(Error::WrongCredentials) => accounts.sign_up(None, name(place).as_str(), PASSWORD, HOME.into()).await?,
            session => session?,
        };
        self.members[place] = accounts.member(&session).await?.ok_or(Error::NotLoggedIn)?;
        Ok(())
    }

    fn set_board_health(&mut self, health: BoardHealth) {
        self.board_repairs += u32::from(health == BoardHealth::Sound);
        if self.board_health.send_replace(health) == BoardHealth::Sound {
            self.game_may_leave_board.set(false);
        }
    }

    async fn begin_board_game(&mut self, host: usize) -> Result<(), Error> {
        let (club, guest) = (self.site.club.clone(), (host + 1) % MEMBERS);
        let board = club.boards().list().remove(0);
        for game in
            club.games().unfinished(&self.members[host]).await?.iter().map(|game| game.info.id).chain(board.game)
        {
            self.site.command(AdminAction::AbortGame { id: game }).await.ok();
        }
        for member in &self.members {
            club.boards().ask(member, board.id, BoardRequest::LeaveQueue).await.ok();
        }
        self.send(host, Request::Sit).await?;
        let game_request =
            GameRequest { opponent: Opponent::Seated, side: None, time_control: "300+3".parse().ok(), rated: true };
        let join = BoardRequest::Join { game_request, code: String::new(), seated: None };
        club.boards().ask(&self.members[guest], board.id, join).await?;
        let begin = async || {
            club.boards().ask(&self.members[host], board.id, BoardRequest::GoAhead).await?;
            club.boards().ask(&self.members[guest], board.id, BoardRequest::TakeTurn).await
        };
        let id = once_ready(begin).await?.unwrap();
        self.tabs[guest] = self.open_tabs(guest).await.ok();
        for _ in 0..2 {
            once_ready(async || self.make_move(id, host).await).await?;
        }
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
        let rated = |clock| Terms { side: None, ..if clock == "slow" { slow_terms(1) } else { terms(clock, true) } };
        let admin = async |action| self.site.command(action).await.map(drop);
        if matches!(request, Request::Stand | Request::FinishOnScreen | Request::Suspend(true)) {
            self.game_may_leave_board.set(true);
        }
        match request {
            Request::Seek { clock } => _ = challenges.seek(member, rated(clock)).await?,
            Request::SeekCheckers => {
                _ = challenges.seek(member, Terms { kind: GameKind::Checkers, ballot: true, ..rated("180+2") }).await?
            }
            Request::OfferCheckers(offered) => admin(AdminAction::OfferCheckers { offered }).await?,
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
            Request::PlayEngine => _ = games.play_engine(member, EngineId::Level(1).into(), rated("180+2")).await?,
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
            Request::Stand => _ = club.boards().ask(member, board, BoardRequest::Stand).await?,
            Request::Stop => {
                _ = club.boards().ask(member, board, BoardRequest::Operate { command: OperatorCommand::Stop }).await?
            }
            Request::FinishOnScreen => {
                if let Some(game) = club.boards().list()[0].game {
                    club.boards().ask(member, board, BoardRequest::FinishOnScreen { game }).await?;
                }
            }
            Request::TakeTurn => {
                club.boards().ask(member, board, BoardRequest::GoAhead).await.ok();
                club.boards().ask(member, board, BoardRequest::TakeTurn).await?;
            }
            Request::JoinTournament(format) => {
                let players = [0, 1, 2].map(|next| &self.members[(place + next) % MEMBERS]);
                tournaments::join(club, &self.organiser, format, players).await?
            }
            Request::Study(choice) => {
                crate::learning::study(club, member, &self.members[(place + 1) % MEMBERS], choice).await?
            }
            Request::Solve(attempt) => crate::learning::solve(club, member, attempt).await?,
            Request::LeaveTournament => tournaments::leave(club, member).await?,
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
            let line = game.any_line().unwrap();
            let legal: Vec<MoveCode> = match &line {
                AnyLine::Chess(line) => {
                    line.position().legal_moves().iter().map(|&legal| line.uci(legal).into()).collect()
                }
                AnyLine::Checkers(line) => line.position().legal_moves().into_iter().map(Into::into).collect(),
            };
            if let Some(&uci) = pick(&legal, choice).filter(|_| side == line.turn()) {
                let action = Action::Move { ply: line.ply(), uci, lag: Lag::default() };
                return self.site.club.games().act(id, member, action).await;
            }
        }
        Ok(())
    }

    /// Newest first.
    async fn games_of(&self, member: &Member) -> Result<Vec<GameId>, Error> {
        let games = self
            .site
            .club
            .games()
            .of_member(member.name(), GameFilter::default(), Some(member))
            .await?
            .next_batch()
            .await?;
        Ok(games.iter().map(|game| game.view().info.id).collect())
    }
}

fn name(place: usize) -> String {
    format!("Member{place}")
}

fn pick<T>(items: &[T], choice: usize) -> Option<&T> {
    items.get(choice.checked_rem(items.len())?)
}

/// Tries again for a little while, as long as the board is what it waits for.
async fn once_ready<T>(request: impl AsyncFn() -> Result<T, Error>) -> Result<T, Error> {
    for _ in 0..50 {
        match request().await {
            Err(Error::Refused(Refusal::Held) | Error::Invalid(Invalid::NotCalled)) => {
                tokio::time::sleep(Duration::from_millis(5)).await
            }
            outcome => return outcome,
        }
    }
    request().await
}
