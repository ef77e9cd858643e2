//! The commands and the download for the list of members.

use std::io::Write;
use std::path::Path;

use anyhow::{Context, Result, ensure};
use axum::extract::State;
use axum::response::Response;
use kempelen_club::roster::Mode;
use kempelen_club::{Club, Principal};
use kempelen_game::club::{Invitation, RosterImport, RosterOutcome};

use crate::spreadsheet;
use crate::web::asker::Asker;
use crate::web::error::HttpError;

/// Prints each new member's name and link. It fails if it has left a row out, after importing the others.
pub async fn import(club: &Club, path: &Path, mode: Mode) -> Result<()> {
    let file = std::fs::read(path).with_context(|| format!("cannot read {}", path.display()))?;
    let RosterImport { rows, ignored_columns, invitations } =
        club.roster().import(&Principal::CommandLine, file, mode).await?;
    print_invitations(club, invitations).await?;
    let (mut new, mut updated, mut unchanged, mut left_out) = (0, 0, 0, 0);
    for row in rows {
        let name = printable(&row.details.real_name);
        match row.outcome {
            RosterOutcome::New if mode == Mode::Preview => {
                println!("{name}\t{}", if row.details.junior { "new, a junior" } else { "new" });
                new += 1;
            }
            RosterOutcome::New => new += 1,
            RosterOutcome::Updated => updated += 1,
            RosterOutcome::Unchanged => unchanged += 1,
            RosterOutcome::LeftOut(why) => {
                eprintln!("Row {} ({name}) is left out. {}", row.line, printable(&why));
                left_out += 1;
            }
        }
    }
    if !ignored_columns.is_empty() {
        eprintln!("These columns are not used: {}", printable(&ignored_columns.join(", ")));
    }
    let preview = if mode == Mode::Preview { ". Nothing was stored" } else { "" };
    eprintln!("{new} new, {updated} updated, {unchanged} unchanged, {left_out} left out{preview}");
    ensure!(left_out == 0, "mend the rows that were left out, and import the file again");
    Ok(())
}

pub async fn print_invitations(club: &Club, invitations: Vec<Invitation>) -> Result<()> {
    let site = club.identity().address().await?;
    invitations.iter().for_each(|Invitation { real_name, path, .. }| println!("{real_name}\t{site}{path}"));
    Ok(())
}

pub async fn print_members(club: &Club) -> Result<()> {
    Ok(std::io::stdout().write_all(&spreadsheet::write(club.roster().export(&Principal::CommandLine).await?))?)
}

pub async fn download(State(club): State<Club>, Asker(asker): Asker) -> Result<Response, HttpError> {
    Ok(spreadsheet::download("members", spreadsheet::write(club.roster().export(&asker).await?)))
}

/// A file's text must not drive the terminal.
fn printable(text: &str) -> String {
    text.chars().take(300).map(|c| if c.is_control() { ' ' } else { c }).collect()
}
