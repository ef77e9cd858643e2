//! Studies and puzzles, and what must hold of them.

use kempelen_club::{Club, Error, Member, Principal};
use kempelen_learning::edit::{Change, Edit};
use kempelen_learning::puzzles::{Attempt, Wish};
use kempelen_learning::study::{Command, Guest, Right};

const PUZZLE: &str = "1,6k1/p4ppp/8/8/8/8/8/1R2K3 b - - 0 30,a7a6 b1b8,700";
const PATHS: [&str; 5] = ["e4", "e4 e5", "e4 e5 Nf3", "e4 c5", "d4"];

/// Each finds, in its database, the rows that break one rule.
pub const FAULTS: [(&str, &str, &str); 4] = [
    (
        "a study has no chapter",
        "kempelen.db",
        "SELECT name FROM studies WHERE id NOT IN (SELECT study_id FROM chapters WHERE is_deleted = 0)",
    ),
    (
        "a deleted chapter cannot be brought back",
        "kempelen.db",
        "SELECT name FROM chapters WHERE is_deleted <> (SELECT COUNT(*) FROM study_deletions WHERE chapter_id = chapters.id AND line_pgn IS NULL)",
    ),
    ("an edit was made twice", "kempelen.db", "SELECT pgn FROM chapters WHERE pgn LIKE '%note%note%'"),
    (
        "a puzzle was rated twice for one member",
        "analysis.db",
        "SELECT CAST(user_id AS TEXT) FROM puzzle_ratings WHERE attempts > 1",
    ),
];

/// Works on a study that the member may edit. With none, they make one and share it.
pub async fn study(club: &Club, member: &Member, neighbour: &Member, choice: usize) -> Result<(), Error> {
    let (studies, nonce) = (club.studies(), choice as i64);
    let Some(card) = studies.list(&member.into()).await?.into_iter().rfind(|card| card.right >= Right::Edit) else {
        let share = Command::Share { guest: Guest::Member(neighbour.name().to_owned()), can_edit: true };
        return studies.command(member, studies.create(member, 0, "Simulated", None).await?, share).await.map(drop);
    };
    let view = studies.view(&member.into(), card.id).await?;
    let (chapter, path) = (view.chapters[choice % view.chapters.len()].id, PATHS[choice / 7 % PATHS.len()]);
    let edit = async |nonce, path: &str, change| {
        let path = path.split_whitespace().map(str::to_owned).collect();
        studies.edit(member, card.id, chapter, Edit { nonce, path, change }).await
    };
    match (choice % 7, view.deletions.first()) {
        (0, _) => {
            studies
                .command(member, card.id, Command::AddChapter { nonce, name: String::new(), fen: String::new() })
                .await
        }
        (1, _) => studies.command(member, card.id, Command::DeleteChapter { chapter }).await,
        (2, Some(&(deletion, _))) => studies.command(member, card.id, Command::Restore { deletion }).await,
        (3, _) => edit(nonce, path, Change::Delete).await,
        (4, _) => edit(-1, "", Change::Comment { seen: String::new(), typed: format!("note{choice}") }).await,
        _ => edit(nonce, path, Change::Add).await,
    }
    .map(drop)
}

pub async fn solve(club: &Club, member: &Member, attempt: Attempt) -> Result<(), Error> {
    let training = club.training();
    training.import(&Principal::CommandLine, PUZZLE.as_bytes(), 1).await?;
    training.insights(member).await?;
    if let Some(puzzle) =
        training.trainer(&member.into(), &Wish::default()).await?.puzzle.filter(|it| it.source.is_none())
    {
        training.attempt(member, puzzle.id, attempt).await?;
    }
    Ok(())
}
