//! `check`: tries the wiring of a new board.

use std::{path::PathBuf, time::Duration};

use anyhow::{Context, Result};
use kempelen_bridge::{Settings, camera, robot::grbl::Finding};
use shakmaty::Square;
use tokio_util::sync::CancellationToken;

use crate::terminal::say;

/// Time to walk round the table to the button.
const BUTTON_LIMIT: Duration = Duration::from_secs(15);

#[derive(clap::Args)]
pub struct Options {
    /// Also wait for a press of the end-turn button
    #[arg(long)]
    button: bool,
    /// Save the camera's picture as a JPEG, to see how it is aimed
    #[arg(long, value_name = "FILE")]
    picture: Option<PathBuf>,
}

pub async fn main(options: Options, settings: Settings, stop: CancellationToken) -> Result<()> {
    list_ports();
    stop.run_until_cancelled(try_camera(&options, &settings)).await.context("interrupted")??;
    if settings.port.is_none() {
        say("Give --robot and --port, or --config, to try a robot.");
        return Ok(());
    }
    stop.run_until_cancelled(try_robot(&options, &settings)).await.context("interrupted")?
}

fn list_ports() {
    match tokio_serial::available_ports() {
        Ok(ports) if ports.is_empty() => say("No serial port was found."),
        Ok(ports) => {
            say("Serial ports:");
            for port in ports {
                let product = match port.port_type {
                    tokio_serial::SerialPortType::UsbPort(usb) => usb.product.unwrap_or("USB".into()),
                    _ => String::new(),
                };
                say(format!("  {}  {product}", port.port_name).trim_end());
            }
        }
        Err(error) => say(format_args!("The serial ports cannot be listed: {error}")),
    }
}

async fn try_camera(options: &Options, settings: &Settings) -> Result<()> {
    let Some(source) = &settings.camera.source else {
        anyhow::ensure!(options.picture.is_none(), "no camera is set; give --camera or --config");
        return Ok(());
    };
    let frame = camera::take_picture(source, &settings.camera).await?;
    let (width, height) = frame.size();
    say(format_args!("The camera gives a picture of {width} by {height} pixels."));
    if let Some(path) = &options.picture {
        std::fs::write(path, frame.to_jpeg()).with_context(|| format!("cannot write {}", path.display()))?;
    }
    Ok(())
}

async fn try_robot(options: &Options, settings: &Settings) -> Result<()> {
    let mut robot = crate::serial_robot(settings)?;
    robot.connect().await?;
    let mut faults = Vec::new();
    for finding in robot.audit().await? {
        match finding {
            Finding::Fault(fault) => faults.push(fault),
            Finding::Advice(advice) => say(format_args!("Advice: {advice}.")),
        }
    }
    anyhow::ensure!(
        faults.is_empty(),
        "nothing was moved, since the controller's settings do not fit:\n  {}",
        faults.join("\n  ")
    );
    say("The robot answers. Homing.");
    robot.home().await?;
    for corner in [Square::A1, Square::H1, Square::H8, Square::A8] {
        say(format_args!("The piece on {corner} should slide to the board's corner and back."));
        robot.nudge_corner(&settings.table, corner).await?;
    }
    if options.button {
        anyhow::ensure!(robot.arm_button().await?, "this kind of robot has no button");
        say(format_args!("Press the end-turn button within {} s.", BUTTON_LIMIT.as_secs()));
        anyhow::ensure!(robot.hear_button(BUTTON_LIMIT).await?, "no press of the button arrived");
        say("The button works.");
    }
    say("The robot reported no fault.");
    Ok(())
}
