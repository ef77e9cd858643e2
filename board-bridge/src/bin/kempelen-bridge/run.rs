//! `run`: the board serves a site.

use anyhow::{Context, Result};
use kempelen_bridge::{Notice, Outbox, Settings, Uplink, camera};
use kempelen_game::bridge::BridgeMessage;
use tokio_util::sync::CancellationToken;

use crate::{board::Board, journals, terminal};

#[derive(clap::Args)]
pub struct Options {
    /// The site's address, such as https://chess.example.org
    #[arg(long, value_name = "URL")]
    server: Option<String>,
    /// The board's token, from `kempelen board add`
    #[arg(long, env = "KEMPELEN_BRIDGE_TOKEN", hide_env_values = true)]
    token: Option<String>,
}

pub async fn main(options: Options, mut settings: Settings, stop: CancellationToken) -> Result<()> {
    let server = options.server.or(settings.server.take()).context("no site is set; give --server or --config")?;
    let token = options.token.or(settings.token.take());
    let token = token.context("no token is set; give --token, KEMPELEN_BRIDGE_TOKEN or --config")?;
    // A board that serves a site must never forget its pieces.
    settings.journal.get_or_insert_with(|| journals::DEFAULT.into());
    let uplink = Uplink::new(&server, &token, &settings, false)?;

    let outbox = Outbox::default();
    let mut board = Board::start(&settings, &stop, {
        let outbox = outbox.clone();
        move |message| _ = outbox.send(message)
    })?;
    let (commands, frames) = (board.peripherals.commands.clone(), board.peripherals.frames.clone());
    let notify = |notice| match notice {
        Notice::Connected => terminal::note(format_args!("Connected to {server}.")),
        Notice::Disconnected(cause) => {
            terminal::note(format_args!("No connection to {server}: {cause}. Trying again."))
        }
        Notice::Said(text) => terminal::say(terminal::printable(&text)),
    };
    let typing = async {
        while let Some(text) = board.next_text().await {
            if !outbox.send(BridgeMessage::Typed { text }) {
                terminal::note("The site is out of reach, so that move was not sent. Type it again once it is back.");
            }
        }
        // A service has no terminal, and goes on without one.
        std::future::pending().await
    };
    let result = tokio::select! {
        error = uplink.run(&outbox, commands.clone(), notify) => Err(error.into()),
        () = typing => Ok(()),
        () = camera::broadcast(&frames, &settings.camera, &uplink), if settings.camera.source.is_some() => Ok(()),
        () = commands.closed() => Ok(()),
    };
    board.close().await.and(result)
}
