//! What can happen. A step names members by their place and games by a number, so it can follow any other step.

use kempelen_game::Action;
use kempelen_game::tournaments::Format;
use kempelen_learning::puzzles::Attempt;
use rand::rngs::StdRng;
use rand::seq::IndexedRandom;
use rand::{Rng, SeedableRng};

use crate::faults::BREAKABLE_TABLES;

pub const MEMBERS: usize = 5;
const HEALTHS: [BoardHealth; 5] =
    [BoardHealth::Sound, BoardHealth::Sound, BoardHealth::BridgeDead, BoardHealth::RobotOffline, BoardHealth::Jammed];

#[derive(Clone, Debug, PartialEq)]
pub enum Step {
    Request {
        member: usize,
        request: Request,
        delivery: Delivery,
    },
    /// Logs in, or if the account has been deleted takes its name for a new one. Then it opens the tabs.
    SignUp(usize),
    OpenTabs(usize),
    CloseTabs(usize),
    Wait(u64),
    Restart,
    Fault(Fault),
    Board(BoardHealth),
    /// Mends and clears the board, and begins a rated game between this member, seated, and the next. Once both have
    /// moved, the board has this health.
    BoardGame(usize, BoardHealth),
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum BoardHealth {
    Sound,
    BridgeDead,
    RobotOffline,
    Jammed,
}

/// Those from `Suspend` on are an admin's, about the member.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Request {
    Seek {
        clock: &'static str,
    },
    Challenge {
        opponent: usize,
        clock: &'static str,
    },
    Answer {
        accepts: bool,
    },
    SeekCheckers,
    PlayEngine,
    /// Makes a legal move in each of the member's games, and has the opponent answer it.
    Move(usize),
    Act(usize, Action),
    Rematch,
    Say,
    Import(usize),
    Queue,
    Sit,
    Stand,
    Stop,
    FinishOnScreen,
    TakeTurn,
    /// Enters the tournament on screen that is open, with the next two members, or if there is none announces one.
    JoinTournament(Format),
    LeaveTournament,
    Study(usize),
    Solve(Attempt),
    DeleteOwnAccount,
    Suspend(bool),
    Delete,
    Abort,
    Void(usize),
    RenameCollection(usize),
    OfferCheckers(bool),
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Delivery {
    Once,
    TwiceAtOnce,
    TwiceInTurn,
    /// The tab is closed when the request has been polled so often.
    Dropped(u32),
    /// Another process holds this table's lock for a moment.
    WhileLocked(&'static str),
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Fault {
    /// Every write to the table fails, for so many steps.
    Break(&'static str, u32),
    /// Never drawn. It shows that the checks can fail.
    WrongRating,
}

pub fn history(seed: u64, steps: u64) -> Vec<Step> {
    let mut random = StdRng::seed_from_u64(seed);
    (0..steps).map(|_| step(&mut random)).collect()
}

fn step(random: &mut StdRng) -> Step {
    let member = random.random_range(0..MEMBERS);
    let health = *HEALTHS.choose(random).unwrap();
    match random.random_range(0..200) {
        0..12 => Step::SignUp(member),
        12..18 => Step::OpenTabs(member),
        18..22 => Step::CloseTabs(member),
        22..31 => Step::Wait(*[1, 3, 3, 10, 10, 20, 45, 100, 2000].choose(random).unwrap()),
        31 if random.random_ratio(1, 4) => Step::Wait(22 * 24 * 3600),
        32 => Step::Restart,
        33..35 => Step::Fault(Fault::Break(BREAKABLE_TABLES.choose(random).unwrap(), random.random_range(1..5))),
        35..38 => Step::Board(health),
        38..42 => Step::BoardGame(member, health),
        _ => Step::Request { member, request: request(random), delivery: delivery(random) },
    }
}

fn request(random: &mut StdRng) -> Request {
    use Action::*;
    let (clock, number) =
        (*["180+2", "180+2", "600+5", "untimed", "slow"].choose(random).unwrap(), random.random_range(0..100));
    let actions = [Resign, Resign, Resign, Resign, Draw, Draw, DeclineDraw, Takeback, Pause, ClaimWin, Abort];
    match random.random_range(0..128) {
        0..9 => Request::Seek { clock },
        9..16 => Request::Challenge { opponent: random.random_range(0..MEMBERS), clock },
        16..24 => Request::Answer { accepts: random.random_ratio(3, 4) },
        24 => Request::PlayEngine,
        25..45 => Request::Move(number),
        45..67 => Request::Act(number, *actions.choose(random).unwrap()),
        67..70 => Request::Rematch,
        70..73 => Request::Say,
        73..75 => Request::Import(number),
        75..79 => Request::Queue,
        79 => Request::Sit,
        80..84 => Request::TakeTurn,
        84..86 => *[Request::Stand, Request::Stop, Request::FinishOnScreen].choose(random).unwrap(),
        86 => *[Request::DeleteOwnAccount, Request::Delete].choose(random).unwrap(),
        87..94 => Request::Suspend(random.random_ratio(1, 6)),
        94..96 => Request::Abort,
        96..99 => Request::Void(number),
        99 => Request::RenameCollection(number),
        100 => Request::OfferCheckers(random.random_ratio(3, 4)),
        101..107 => Request::JoinTournament(*[Format::Arena, Format::Swiss, Format::Knockout].choose(random).unwrap()),
        107 => Request::LeaveTournament,
        108..120 => Request::Study(number),
        120..122 => Request::Solve(*[Attempt::Solved, Attempt::Failed].choose(random).unwrap()),
        _ => Request::SeekCheckers,
    }
}

fn delivery(random: &mut StdRng) -> Delivery {
    match random.random_range(0..20) {
        0 => Delivery::TwiceAtOnce,
        1 => Delivery::TwiceInTurn,
        2 | 3 => Delivery::Dropped(random.random_range(1..30)),
        4 => Delivery::WhileLocked(["users", "games", "archive_log"].choose(random).unwrap()),
        _ => Delivery::Once,
    }
}
