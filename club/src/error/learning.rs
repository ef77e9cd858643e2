use serde::{Deserialize, Serialize};

/// The rules of studies, lessons and puzzles.
#[derive(Debug, Serialize, Deserialize, thiserror::Error)]
pub enum LearningRule {
    #[error("That move is not legal here.")]
    IllegalMove,
    #[error("A study holds {chapters} chapters, in {mib} MiB of PGN. Begin another.")]
    StudyFull { chapters: i64, mib: i64 },
    #[error("A chapter holds {plies} half-moves, {kib} KiB of comments, and variations {nesting} deep.")]
    ChapterFull { plies: usize, kib: usize, nesting: usize },
    #[error("A study keeps at least one chapter. Add another first, or delete the study.")]
    LastChapter,
    #[error("The FEN cannot be used: {0}.")]
    Position(String),
    #[error("No group is called {0}.")]
    UnknownGroup(String),
    #[error("The study is yours already.")]
    SharingWithOwner,
    #[error("A junior who chats by preset phrases shares studies only with their guardian, organisers and admins.")]
    SharingWithJunior,
    #[error("A junior's study is shared by name only.")]
    JuniorsAudience,
    #[error("A lesson has 1 to {most} puzzles.")]
    LessonSize { most: usize },
    #[error("The club has no such puzzles yet.")]
    NoPuzzles,
    #[error("\"{0}\" names no theme, puzzle or collection.")]
    Wish(String),
    #[error("The file cannot be read: {0}.")]
    PuzzleFile(String),
}
