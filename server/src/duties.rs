//! The settings of what a server does by itself: backups, mail and push messages.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use kempelen_club::Club;
use kempelen_club::backup::Schedule;
use kempelen_club::inbox::PushSettings;
use kempelen_club::mail::Smtp;

use crate::web::reach;

#[derive(clap::Args)]
#[group(id = "duties")]
#[command(next_help_heading = "Backups, mail and push")]
pub struct Options {
    /// The folder for the daily backups, best on another disk [default: backups, in the data folder]
    #[arg(long, value_name = "DIR", env = "KEMPELEN_BACKUP_DIR")]
    backup_dir: Option<PathBuf>,
    /// How many daily backups are kept; 0 makes none
    #[arg(long, value_name = "N", env = "KEMPELEN_BACKUPS_KEPT", default_value_t = 7)]
    backups_kept: usize,
    /// The mail server: smtps://USER:PASSWORD@HOST, or smtp://USER:PASSWORD@HOST?tls=required for STARTTLS
    #[arg(long, value_name = "URL", env = "KEMPELEN_SMTP_URL", hide_env_values = true)]
    smtp_url: Option<String>,
    /// The address that mail comes from
    #[arg(long, value_name = "ADDRESS", env = "KEMPELEN_MAIL_FROM")]
    mail_from: Option<String>,
    /// A push service of your own, which unlike others may be at a private address
    #[arg(long, value_name = "URL", env = "KEMPELEN_PUSH_SERVICE", value_delimiter = ',', value_parser = reach::origin)]
    push_service: Vec<String>,
}

/// `site` is the public address, if the admin has named one.
pub async fn start(club: &Club, options: Options, data: &Path, site: Option<&str>) -> Result<()> {
    let smtp = match options.smtp_url {
        Some(url) => {
            let from = options.mail_from.context("--smtp-url needs --mail-from, the address that mail comes from")?;
            let site = site.context("--smtp-url needs --domain or --public-url, for the links in the mail")?;
            Some(Smtp::new(&url, &from, site)?)
        }
        None => None,
    };
    let folder = std::path::absolute(options.backup_dir.unwrap_or_else(|| data.join("backups")))?;
    club.identity().set_address(site.unwrap_or_default()).await?;
    club.inbox().set_up_push(PushSettings { site: site.map(str::to_owned), own_services: options.push_service });
    club.mail().start(smtp).await?;
    Ok(club
        .backup()
        .start((options.backups_kept > 0).then_some(Schedule { folder, kept: options.backups_kept }))
        .await?)
}
