use kempelen_analysis::{BadPosition, Build, Flaw};
use kempelen_archive::index::BadSearch;
use kempelen_archive::{BadTag, Cause, Rejection};
use kempelen_engine::TurnError;
use kempelen_fair_play::{BaselineError, RefereeError};
use kempelen_game::engines::UnknownEngine;
use kempelen_game::notation::ReadMoveError;
use kempelen_game::{LineError, TimeControlError};
use serde::{Deserialize, Serialize};
use shakmaty::fen::ParseFenError;

/// The rule that a request breaks. They are grouped as accounts, games, boards, the archive, analysis and fair play.
#[derive(Debug, Serialize, Deserialize, thiserror::Error)]
pub enum Invalid {
    #[error("A name may hold only the letters a to z, digits, _ and -.")]
    NameLetters,
    #[error("A name has {least} to {most} characters.")]
    NameLength { least: usize, most: usize },
    #[error("A name starts with a letter or a digit.")]
    NameStart,
    #[error("That name is reserved.")]
    NameReserved,
    #[error("That name is taken.")]
    NameTaken,
    #[error("A password has {least} to {most} characters.")]
    PasswordLength { least: usize, most: usize },
    #[error("That is not your current password.")]
    NotCurrentPassword,
    #[error("Describe the token in one line of up to {most} characters.")]
    TokenDescription { most: usize },
    #[error("Only an account that has never played can become a bot.")]
    BotHasPlayed,
    #[error("The last admin cannot be removed. Make someone else an admin first.")]
    LastAdmin,
    #[error("The account has a game in progress. It has to end first.")]
    AccountIsPlaying,

    #[error(transparent)]
    #[serde(skip)]
    TimeControl(#[from] TimeControlError),
    #[error("With time odds, a clock starts at 5 seconds to 180 minutes.")]
    OddsClock,
    #[error("The FEN cannot be read: {0}.")]
    #[serde(skip)]
    Fen(#[from] ParseFenError),
    #[error("The game cannot begin, since {0}.")]
    Line(#[from] LineError),
    #[error("The game is already over in that position.")]
    OverAtTheStart,
    #[error("That is not a position of checkers: {0}.")]
    #[serde(skip)]
    CheckersFen(#[from] kempelen_checkers::FenError),
    #[error("{0}.")]
    #[serde(skip)]
    CheckersMove(#[from] kempelen_checkers::MoveError),
    #[error("In checkers the engine has the levels 1 to 8.")]
    CheckersEngine,
    #[error("A game starts from a ballot or from a position, not from both.")]
    BallotAndPosition,
    #[error("{0} takes no challenges to checkers. Leave the name out to get a link that you can send.")]
    TakesNoCheckers(String),
    #[error(transparent)]
    Engine(#[from] UnknownEngine),
    #[error("That opponent has been removed. Choose another.")]
    EngineRemoved,
    #[error("Only an opponent that the club has trained can be removed.")]
    EngineBuiltIn,
    #[error("An opponent's name is one line of up to {most} characters.")]
    EngineName { most: usize },
    #[error("An opponent's rating is from {least} to {most}.")]
    EngineRating { least: u16, most: u16 },
    #[error("Training takes at least {least} games, and there are {found}.")]
    TooFewGames { least: usize, found: usize },
    #[error("That was not a game against an engine that came to a result.")]
    NoImpression,
    #[error("You know now who it was, so that answer stands.")]
    EngineRevealed,
    #[error(transparent)]
    #[serde(skip)]
    EngineTurn(#[from] TurnError),
    #[error("You cannot play yourself.")]
    OwnOpponent,
    #[error("{name} has {most} unfinished games, and cannot begin another.")]
    PlayerIsBusy { name: String, most: i64 },
    #[error("That seek is for ratings from {least} to {most}.")]
    OutsideRatingRange { least: i32, most: i32 },
    #[error("The game is not over yet.")]
    GameNotOver,
    #[error("To play on the board again, join its queue.")]
    RematchOnBoard,
    #[error("That game has ended meanwhile, and keeps its result.")]
    EndedMeanwhile,
    #[error("That game is still being played.")]
    StillPlayed,
    #[error("A chat line has 1 to {most} characters.")]
    ChatLength { most: usize },

    #[error("A board's name is one line of 1 to {most} characters.")]
    BoardName { most: usize },
    #[error("A board of that name is in use.")]
    BoardNameTaken,
    #[error("The board is not connected.")]
    BoardNotConnected,
    #[error("The board is closed at this hour.")]
    BoardClosed,
    #[error("A game is being played on the board.")]
    BoardInUse,
    #[error("This board does not offer that clock.")]
    ClockNotOffered,
    #[error("A board offers 1 to {most} clocks.")]
    ClockCount { most: usize },
    #[error("The longest game is {least} to {most} minutes.")]
    LongestGame { least: u32, most: u32 },
    #[error("Opening hours need at least one day, and times from 00:00 to 23:59.")]
    OpeningHours,
    #[error("{0} is not a known time zone. Use a name like Europe/Vienna.")]
    TimeZone(String),
    #[error("No member is called {0}. Only someone who has signed up can be named.")]
    UnknownInvitee(String),
    #[error("The corners cross. Put them round the board in the order a1, h1, h8, a8.")]
    CrossedCorners,
    #[error("This board has no robot, so only the person at it can play the engine.")]
    NoRobotForEngine,
    #[error("This board has no robot, so you move the pieces yourself.")]
    NoRobotForPieces,
    #[error("This board has no robot to replay a game.")]
    NoRobotForReplay,
    #[error("Nobody is sitting at the board.")]
    NobodySeated,
    #[error("Nobody else is sitting at the board.")]
    NobodyElseSeated,
    #[error("You are the one at the board.")]
    AlreadySeated,
    #[error("The seat cannot change until the game at the board is over.")]
    SeatInGame,
    #[error("You are already in the queue.")]
    AlreadyQueued,
    #[error("The queue is full, with {most} waiting.")]
    QueueFull { most: usize },
    #[error("It is not your turn.")]
    NotCalled,
    #[error("Someone else has sat down meanwhile. Choose your opponent again.")]
    SeatChanged,
    #[error("Homing stops the clocks, so a player cannot ask for it in their game. Press Stop if something is wrong.")]
    HomingInOwnGame,
    #[error("The board is no longer asking about that move.")]
    QuestionClosed,
    #[error("The position has changed meanwhile, so nothing was taken back.")]
    PositionChanged,
    #[error("That is for a game whose players both sit at the board.")]
    NotSharedGame,
    #[error("You are not in a game. Type help.")]
    NoSeatedGame,
    #[error(transparent)]
    #[serde(skip)]
    TypedMove(#[from] ReadMoveError),
    #[error("Give a game's link, or paste its PGN.")]
    NothingToReplay,
    #[error("The robot cannot play a game in which a side passes.")]
    ReplayWithPass,

    #[error(transparent)]
    Pgn(#[from] Rejection),
    #[error("The text holds no game.")]
    NoGameInText,
    #[error(transparent)]
    #[serde(skip)]
    Search(#[from] BadSearch),
    #[error("A collection's name has up to {most} characters, and at least one letter.")]
    CollectionName { most: usize },
    #[error("There is already a collection named \"{0}\".")]
    CollectionNameTaken(String),
    #[error("\"{0}\" is public. Name another collection.")]
    CollectionIsPublic(String),
    #[error("Your collection is full: it can hold {games} games, in up to {mib} MiB.")]
    CollectionFull { games: u64, mib: u64 },
    #[error("The collection was deleted during the import.")]
    CollectionDeleted,
    #[error("You have an import under way. Wait for it, or cancel it.")]
    ImportUnderWay,
    #[error("An upload may hold {mib} MiB. Compress the file, or split it.")]
    UploadSize { mib: u64 },
    #[error("This game has more tags than the site can edit. Correct its PGN, and import that.")]
    TooManyTagsToEdit,
    #[error("The result is 1-0, 0-1, 1/2-1/2 or *.")]
    GameResult,
    #[error("\"{0}\" cannot name a tag: use letters and digits, as in WhiteElo.")]
    TagName(String),
    #[error("{0} follows from the game, and cannot be set as a tag.")]
    DerivedTag(String),
    #[error("Nothing was saved: {0}.")]
    Correction(Cause),
    #[error("Nothing was saved: {0}.")]
    TagValue(BadTag),
    #[error("An upload may hold {most} files. Put them into a zip file.")]
    UploadFiles { most: usize },
    #[error("The games played here are never copies of each other.")]
    SiteGamesAreDistinct,
    #[error("Games {0} and {1} have different moves, so they cannot be merged.")]
    NotCopies(i64, i64),
    #[error("Games {0} and {1} together have more annotations than one game may.")]
    CopiesTooLarge(i64, i64),
    #[error("Up to {most} pairs of games can be merged at once.")]
    TooManyMerges { most: usize },
    #[error("Choose the spellings to merge, and give the player a name of up to {most} characters.")]
    PlayerName { most: usize },
    #[error("The archive has its limit of {most} merged spellings.")]
    TooManySpellings { most: usize },

    #[error(transparent)]
    #[serde(skip)]
    Position(#[from] BadPosition),
    #[error(transparent)]
    #[serde(skip)]
    Evaluation(#[from] Flaw),
    #[error("The cache does not take searches of that size.")]
    Effort,
    #[error("That is not the token of a lease.")]
    LeaseToken,
    #[error("This site runs another build of the engine ({0}). Reload the page, or update the worker.")]
    OtherBuild(Build),
    #[error("Only a game of 1 to {moves} moves can be reviewed.")]
    ReviewLength { moves: usize },
    #[error("Only a game that has ended with a result can be reviewed.")]
    ReviewWithoutResult,

    #[error(transparent)]
    #[serde(skip)]
    Baseline(#[from] BaselineError),
    #[error(transparent)]
    #[serde(skip)]
    Referee(#[from] RefereeError),
    #[error("Describe the kind of play in 1 to {most} characters.")]
    PlayDescription { most: usize },
    #[error("A report covers 1 to {most} games.")]
    ReportGames { most: u32 },
    #[error("A rating is between {least} and {most}.")]
    Rating { least: i32, most: i32 },
    #[error("That member has finished no game.")]
    MemberHasNoGames,
    #[error("That member has finished no rated game. Casual games count only if you ask for them.")]
    MemberHasNoRatedGames,
    #[error("The player has no games.")]
    PlayerHasNoGames,
    #[error("Several players have that name. Choose one: {}.", .0.join("; "))]
    SeveralPlayers(Vec<String>),
    #[error("A note has at most {most} characters.")]
    NoteLength { most: usize },
    #[error("Nothing was saved, since another admin has changed the note to \"{0}\". Send yours again to replace it.")]
    NoteChanged(String),

    #[error(transparent)]
    Tournament(super::TournamentRule),
    #[error(transparent)]
    Club(super::ClubRule),
    #[error(transparent)]
    Learning(super::LearningRule),
}
