//! Scid's figures, from a script that prints them as lines of `label key=value`.

use std::path::Path;
use std::process::Command;

use crate::{Result, load};

#[derive(Default)]
pub struct Report(String);

impl Report {
    pub fn run(script: &str, pgn: &Path) -> Result<Report> {
        let output = Command::new("bash").arg(script).arg(pgn).output()?;
        if !output.status.success() {
            return Err(String::from_utf8_lossy(&output.stderr).into());
        }
        // The script pads its numbers.
        let text = String::from_utf8(output.stdout)?;
        let text: String = text.split('=').map(str::trim_start).collect::<Vec<_>>().join("=");
        println!("{text}load {}\n", load());
        Ok(Report(text))
    }

    /// What follows the label on its line.
    pub fn after(&self, label: &str) -> Option<&str> {
        self.0.lines().find_map(|line| line.trim_start().strip_prefix(label))
    }

    pub fn figure(&self, label: &str, key: &str) -> Option<f64> {
        self.after(label)?.split(' ').find_map(|pair| pair.strip_prefix(key)?.strip_prefix('=')?.parse().ok())
    }

    pub fn games_per_second(&self) -> Option<f64> {
        Some(self.figure("scid_import", "games")? / self.figure("scid_import", "wall_s")?)
    }

    pub fn bytes_per_game(&self) -> Option<f64> {
        self.figure("scid_disk", "bytes_per_game")
    }
}
