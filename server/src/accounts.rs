//! The commands that manage accounts.

use std::io::stdin;

use anyhow::{Context, Result};
use clap::{Subcommand, ValueEnum};
use kempelen_club::{Club, Principal};
use kempelen_game::club::{AdminAction, Registration};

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
