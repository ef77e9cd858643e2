use serde::{Deserialize, Serialize};

/// What was looked for and not found.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, thiserror::Error)]
pub enum Missing {
    #[error("member")]
    Member,
    #[error("game")]
    Game,
    #[error("game or challenge")]
    GameOrChallenge,
    #[error("challenge")]
    Challenge,
    #[error("chat line")]
    ChatLine,
    #[error("board")]
    Board,
    #[error("game on the board")]
    GameOnBoard,
    #[error("session or token")]
    Credential,
    #[error("collection")]
    Collection,
    #[error("import")]
    Import,
    #[error("case")]
    Case,
    #[error("finished case")]
    FinishedCase,
    #[error("member, and the archive has no player of that name")]
    Player,
    #[error("finished review")]
    FinishedReview,
    #[error("evaluation in the cache")]
    Evaluation,
    #[error("tournament")]
    Tournament,
    #[error("player in this tournament")]
    Entrant,
    #[error("board any more, since the pairings have changed")]
    Pairing,
    #[error("post or entry any more")]
    Post,
    #[error("report")]
    Report,
    #[error("page")]
    Page,
    #[error("connection")]
    Connection,
    #[error("study")]
    Study,
    #[error("chapter any more")]
    Chapter,
    #[error("puzzle")]
    Puzzle,
    #[error("lesson")]
    Lesson,
}

/// What a limit counts.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, thiserror::Error)]
pub enum Resource {
    #[error("sign-ups from this address")]
    SignUps,
    #[error("unfinished tournaments")]
    Tournaments,
    #[error("changes to tournaments")]
    TournamentChanges,
    #[error("logins from this address")]
    LoginsFromAddress,
    #[error("attempts to log in under this name")]
    PasswordGuesses,
    #[error("attempts at your password")]
    PasswordConfirmations,
    #[error("passwords to check")]
    PasswordChecks,
    #[error("API tokens")]
    Tokens,
    #[error("new games")]
    NewGames,
    #[error("unfinished games for each player")]
    UnfinishedGames,
    #[error("slow games for each player")]
    SlowGames,
    #[error("planned lines in a game")]
    PlannedLines,
    #[error("blocked members")]
    Blocks,
    #[error("reports")]
    Reports,
    #[error("requests for a new password")]
    ResetRequests,
    #[error("entries in the calendar")]
    CalendarEntries,
    #[error("studies")]
    Studies,
    #[error("lessons")]
    Lessons,
    #[error("members and groups to share a study with")]
    Shares,
    #[error("engine moves")]
    EngineMoves,
    #[error("checkers searches")]
    CheckersSearches,
    #[error("trained opponents")]
    TrainedEngines,
    #[error("challenges")]
    Challenges,
    #[error("open challenges")]
    OpenChallenges,
    #[error("chat lines")]
    ChatLines,
    #[error("attempts to sit down")]
    SeatCodes,
    #[error("searches")]
    Searches,
    #[error("imports")]
    Imports,
    #[error("archive changes")]
    ArchiveChanges,
    #[error("index files to build")]
    IndexBuilds,
    #[error("results for the cache")]
    Contributions,
    #[error("reviews")]
    Reviews,
    #[error("positions")]
    Positions,
    #[error("positions waiting for review")]
    ReviewPositions,
    #[error("games to judge")]
    GamesToJudge,
    #[error("connections")]
    Connections,
    #[error("requests")]
    Requests,
    #[error("requests for games")]
    GameRequests,
    #[error("requests for video")]
    VideoRequests,
    #[error("pages")]
    Pages,
    #[error("messages")]
    Messages,
    #[error("moves")]
    Moves,
    #[error("logins")]
    Logins,
    #[error("downloads")]
    Downloads,
    #[error("uploads")]
    Uploads,
    #[error("open streams")]
    Streams,
    #[error("open sockets")]
    Sockets,
    #[error("bridge connections")]
    BridgeConnections,
    #[error("KiB on their way to or from the server")]
    TransferKib,
    #[error("video")]
    Video,
    #[error("stills")]
    Stills,
}
