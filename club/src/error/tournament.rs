use kempelen_game::tournaments::Outcome;
use kempelen_tournament::trf::TrfError;
use kempelen_tournament::{NoPairing, UnknownTieBreak};
use serde::{Deserialize, Serialize};

/// The rule of a tournament that a request breaks.
#[derive(Debug, Serialize, Deserialize, thiserror::Error)]
pub enum TournamentRule {
    #[error("{what} has {least} to {most} characters.")]
    Length { what: String, least: usize, most: usize },
    #[error("{what} must be from {least} to {most}.")]
    Range { what: String, least: i64, most: i64 },
    #[error("An arena is played online.")]
    ArenaOffline,
    #[error("A tournament on screen needs a clock.")]
    NoClock,
    #[error("The start must be in the next two years, and on screen not in the past.")]
    Start,
    #[error("That time zone is not known.")]
    TimeZone,
    #[error("The rules allow no Buchholz in a round robin.")]
    BuchholzInRoundRobin,
    #[error(transparent)]
    #[serde(skip)]
    TieBreak(#[from] UnknownTieBreak),
    #[error(
        "Once play has begun, the format, the way it is played and the number of sections stay, and no round that is paired can be cut."
    )]
    FixedOnceBegun,
    #[error("Nothing was saved, since another organiser has just changed this. Reload the page to see how.")]
    ChangedMeanwhile,

    #[error("The tournament is over.")]
    Finished,
    #[error("The tournament has not begun.")]
    NotBegun,
    #[error("It is too late to join this tournament.")]
    EntriesClosed,
    #[error("A tournament takes up to {0} players.")]
    Full(usize),
    #[error("No section is open to that rating and year of birth.")]
    NoSection,
    #[error("Only members can play on screen, and there is none of that name.")]
    MembersOnly,
    #[error("Someone else has that name. Add something that tells the two apart.")]
    NameTaken,
    #[error("That member has already played in one of this entrant's tournaments, as {0}.")]
    BothEntered(String),
    #[error("They have already been paired. They can be withdrawn instead.")]
    AlreadyPaired,
    #[error("In this tournament nobody can ask for a bye in that round.")]
    NoByeThen,
    #[error("You have had all the half-point byes that this tournament gives.")]
    NoMoreByes,

    #[error(transparent)]
    Pairing(#[from] NoPairing),
    #[error("That round is not the latest.")]
    NotTheLatestRound,
    #[error("Only a Swiss or a ladder over the board can be paired by hand.")]
    NotByHand,
    #[error("{0} already has a game or a bye in this round.")]
    PairedTwice(String),
    #[error("Choose two different players of one section.")]
    NotOpponents,
    #[error("That board has a result or a game. Clear it first.")]
    BoardInUse,
    #[error("That is no result for this board.")]
    WrongOutcome,
    #[error("Someone else has just set this board to {}. Tap again to change that.", .0.map_or("no result", Outcome::label))]
    ResultChanged(Option<Outcome>),
    #[error("Later rounds of the knockout follow from this result. Undo them first.")]
    DecidesLaterRounds,
    #[error("That is only for a tournament over the board.")]
    OnlyOverTheBoard,
    #[error("That is only for a tournament on screen, before its start or between its rounds.")]
    NothingToSchedule,
    #[error("That game is not waiting to be arranged.")]
    NotToBeArranged,
    #[error("Another pairing is waiting for that board.")]
    RobotBoardTaken,
    #[error("The board has recorded this game's moves.")]
    MovesRecorded,
    #[error("A game's moves and comments may take up to {0} KiB.")]
    MovesTooLong(usize),
    #[error("A tournament with results or games cannot be deleted. Undo its rounds first, or finish it.")]
    HasResults,

    #[error("That is not a TRF file that can be read: {0}.")]
    #[serde(skip)]
    Trf(#[from] TrfError),
    #[error("The file cannot be imported, since it has {0}.")]
    Unimportable(String),
    #[error("An arena has no rounds, so it has no TRF file.")]
    ArenaHasNoTrf,
}
