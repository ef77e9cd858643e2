//! The commands that manage accounts.

use std::io::stdin;
use std::path::PathBuf;

use anyhow::{Context, Result};
use clap::{Subcommand, ValueEnum};
use kempelen_club::roster::Mode as ImportMode;
use kempelen_club::{Club, Principal};
use kempelen_game::club::{AdminAction, Detail, Membership, Registration};

use crate::roster;

#[derive(Subcommand)]
pub enum UserCommand {
    /// Create an account
    Add {
        name: String,
        /// Let the account run the site
        #[arg(long)]
        admin: bool,
        /// Read the password from the first line of standard input
        #[arg(long, required = true)]
        password_stdin: bool,
    },
    /// Invite the members in a spreadsheet's CSV file, and print each one's name and link
    Import {
        file: PathBuf,
        /// Only say what it would do
        #[arg(long)]
        dry_run: bool,
        /// Do not mail the invitations, even if the server has a mail server
        #[arg(long)]
        no_mail: bool,
    },
    /// Print a new link for each invited member who has not joined
    Invitations,
    /// Print the members as a CSV file
    Export,
    /// Vouch for a member, who can then log in, see real names and play juniors
    Approve { name: String },
    /// List the accounts, or those whose name holds some text
    List { search: Option<String> },
    /// Change an account's role
    Role { name: String, role: SiteRole },
    /// Lock an account, ending its sessions, sockets and tokens
    Suspend { name: String },
    /// Lift a suspension
    Reinstate { name: String },
    /// Print the path of a link that sets a new password, once
    ResetLink { name: String },
    /// Delete an account for good; its games stay, with no name on them
    Delete { name: String },
    /// Say who may sign up
    Registration { mode: Mode },
    /// Print the path of a link that lets one person sign up
    Invite,
}

#[derive(Clone, PartialEq, ValueEnum)]
pub enum SiteRole {
    Member,
    /// Can also run tournaments
    Organiser,
    Admin,
}

#[derive(Clone, ValueEnum)]
pub enum Mode {
    Open,
    /// Anyone may ask, and waits for an admin
    Approval,
    Invitation,
    Closed,
}

#[derive(Subcommand)]
pub enum TokenCommand {
    /// Print a new API token for an account, with every scope
    Create { name: String },
}

pub async fn run(club: &Club, command: UserCommand) -> Result<()> {
    let named = async |name: String| club.accounts().user_named(&name).await;
    let action = match command {
        UserCommand::Add { name, admin, .. } => {
            let password = stdin().lines().next().context("there is no password on standard input")??;
            return Ok(club.accounts().add_user(&name, &password, admin).await?);
        }
        UserCommand::Import { file, dry_run, no_mail } => {
            let mode = match (dry_run, no_mail) {
                (true, _) => ImportMode::Preview,
                (false, true) => ImportMode::Import,
                (false, false) => ImportMode::ImportAndMail,
            };
            return roster::import(club, &file, mode).await;
        }
        UserCommand::Invitations => {
            return roster::print_invitations(club, club.roster().invite_again(&Principal::CommandLine, false).await?)
                .await;
        }
        UserCommand::Export => return roster::print_members(club).await,
        UserCommand::Approve { name } => {
            AdminAction::SetDetails { member: named(name).await?, details: vec![Detail::Approved(true)] }
        }
        UserCommand::List { search } => return list(club, &search.unwrap_or_default()).await,
        UserCommand::Role { name, role } => {
            let member = named(name).await?;
            club.admin()
                .act(&Principal::CommandLine, AdminAction::SetAdmin { member, admin: role == SiteRole::Admin })
                .await?;
            let was_organiser = club.accounts().is_organiser(member).await?;
            if was_organiser == (role == SiteRole::Organiser) {
                return Ok(());
            }
            AdminAction::SetOrganiser { member, organiser: !was_organiser }
        }
        UserCommand::Suspend { name } => AdminAction::Suspend { member: named(name).await?, suspended: true },
        UserCommand::Reinstate { name } => AdminAction::Suspend { member: named(name).await?, suspended: false },
        UserCommand::ResetLink { name } => AdminAction::ResetPassword { member: named(name).await? },
        UserCommand::Delete { name } => AdminAction::Delete { member: named(name).await? },
        UserCommand::Registration { mode } => AdminAction::SetRegistration {
            registration: match mode {
                Mode::Open => Registration::Open,
                Mode::Approval => Registration::Approval,
                Mode::Invitation => Registration::Invitation,
                Mode::Closed => Registration::Closed,
            },
        },
        UserCommand::Invite => AdminAction::Invite,
    };
    let is_deletion = matches!(action, AdminAction::Delete { .. });
    if let Some(link) = club.admin().act(&Principal::CommandLine, action).await? {
        println!("{link}");
    }
    if is_deletion && let Err(error) = club.outbox().deliver_without_server().await {
        eprintln!("The account is deleted. The server will remove the rest of its data, which failed here: {error}");
    }
    Ok(())
}

pub async fn run_token(club: &Club, TokenCommand::Create { name }: TokenCommand) -> Result<()> {
    println!("{}", club.accounts().create_token_for(&name).await?);
    Ok(())
}

async fn list(club: &Club, search: &str) -> Result<()> {
    for number in 1.. {
        let page = club.admin().find_members(&Principal::CommandLine, search, number).await?;
        for member in page.rows {
            let marks = [
                (member.admin, "admin"),
                (member.organiser, "organiser"),
                (member.bot, "bot"),
                (member.details.junior, "junior"),
                (member.membership == Membership::Invited, "invited"),
                (member.membership == Membership::Waiting, "waiting"),
                (member.muted, "muted"),
                (member.suspended, "suspended"),
            ];
            let marks: Vec<&str> = marks.into_iter().filter_map(|(applies, mark)| applies.then_some(mark)).collect();
            println!("{}\t{}", member.name, marks.join(","));
        }
        if !page.has_more {
            break;
        }
    }
    Ok(())
}
