//! The bridge's settings file.

mod camera;
mod robot;

use std::{
    fs, io,
    path::{Path, PathBuf},
};

use kempelen_game::{bridge::Layout, senses::Equipment};
use serde::Deserialize;
use shakmaty::Role;

pub use self::{
    camera::CameraSettings,
    robot::{GrblSettings, Knightr0Settings, RobotKind},
};
use crate::{Spares, Table};

/// Wide enough for any real table, and narrow enough to catch centimetres or inches.
const SQUARE_RANGE_MM: std::ops::RangeInclusive<f32> = 10.0..=500.0;

#[derive(Clone, Debug, Default, PartialEq, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Settings {
    pub server: Option<String>,
    pub token: Option<String>,
    pub robot: RobotKind,
    pub port: Option<String>,
    pub baud: Option<u32>,
    pub journal: Option<PathBuf>,
    pub table: Table,
    pub knightr0: Knightr0Settings,
    pub grbl: GrblSettings,
    pub camera: CameraSettings,
    pub senses: SenseSettings,
}

/// The `[senses]` part of the settings file.
#[derive(Clone, Debug, Default, PartialEq, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct SenseSettings {
    /// The camera reads moves and checks the robot.
    pub camera: bool,
    /// It gives a move only once the turn has been ended by a button.
    pub wait_for_button: bool,
    pub keys: Option<KeySource>,
}

/// Where a sensor board's typing arrives.
#[derive(Clone, Debug, PartialEq, Deserialize)]
#[serde(from = "String")]
pub enum KeySource {
    Terminal,
    Device(PathBuf),
}

impl From<String> for KeySource {
    fn from(text: String) -> Self {
        if text == "terminal" { Self::Terminal } else { Self::Device(text.into()) }
    }
}

#[derive(Debug, thiserror::Error)]
pub enum SettingsError {
    #[error("cannot read it as UTF-8 text: {0}")]
    Read(#[from] io::Error),
    #[error(transparent)]
    Syntax(#[from] toml::de::Error),
    #[error("{0}")]
    Value(String),
}

impl Settings {
    /// A relative `journal` is taken from the file's folder, so that it does not depend on where the bridge starts.
    pub fn load(path: &Path) -> Result<Self, SettingsError> {
        let mut settings = Self::parse(&fs::read_to_string(path)?)?;
        settings.journal = settings.journal.map(|journal| path.with_file_name(journal));
        Ok(settings)
    }

    /// A board with senses and no serial port has no robot.
    pub fn equipment(&self) -> Equipment {
        let (sight, keys) = (self.senses.camera, self.senses.keys.is_some());
        Equipment { robot: self.port.is_some() || !(sight || keys), sight, keys }
    }

    pub fn layout(&self) -> Layout {
        if self.equipment().robot { self.table.layout() } else { self.table.layout_without_robot() }
    }

    fn parse(text: &str) -> Result<Self, SettingsError> {
        let settings: Self = toml::from_str(text)?;
        settings.complaint().map_or(Ok(settings), |complaint| Err(SettingsError::Value(complaint)))
    }

    fn complaint(&self) -> Option<String> {
        let Table { square_mm, piece_mm, pickup_mm, .. } = self.table;
        if !SQUARE_RANGE_MM.contains(&square_mm) {
            let (least, most) = SQUARE_RANGE_MM.into_inner();
            return Some(format!("table.square_mm is {square_mm}, but must be from {least} to {most} millimetres"));
        }
        for (name, size, reason) in [
            ("piece_mm", piece_mm, "a piece cannot pass between two others"),
            ("pickup_mm", pickup_mm, "the magnet takes the pieces it passes"),
        ] {
            if !(size > 0.0 && size < square_mm / 2.0) {
                let half = square_mm / 2.0;
                return Some(format!(
                    "table.{name} is {size}, but must be above 0 and below half a square ({half}), or {reason}"
                ));
            }
        }
        if Role::ALL.into_iter().any(|role| self.table.spares.of(role) > Spares::MOST.of(role)) {
            return Some("table.spares can have at most 2 queens and 1 of each other piece".into());
        }
        let grbl = &self.grbl;
        if !(1.0..f32::INFINITY).contains(&grbl.feed_mm_per_min) {
            return Some(format!("grbl.feed_mm_per_min is {}, but must be at least 1", grbl.feed_mm_per_min));
        }
        if !grbl.origin_mm.iter().all(|mm| mm.is_finite()) {
            return Some("grbl.origin_mm must be two finite numbers".into());
        }
        for (name, line) in [("magnet_on", &grbl.magnet_on), ("magnet_off", &grbl.magnet_off), ("home", &grbl.home)] {
            if line.trim().is_empty() || !line.bytes().all(|byte| (b' '..=b'~').contains(&byte)) {
                return Some(format!("grbl.{name} is {line:?}, but must be one line of G-code"));
            }
        }
        (self.baud == Some(0)).then(|| "baud must be above 0".into()).or_else(|| self.camera.complaint())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_example_file_shows_the_defaults() {
        let example = Settings::parse(include_str!("../../bridge.example.toml")).unwrap();
        let defaults = Settings::default();
        assert_eq!((example.table, example.knightr0, example.grbl), (defaults.table, defaults.knightr0, defaults.grbl));
        assert_eq!((example.camera, example.senses), (defaults.camera, defaults.senses));
    }

    #[test]
    fn a_bad_setting_is_named() {
        for (text, complaint) in [
            ("[table]\nsquare_mm = 5.5", "table.square_mm is 5.5"),
            ("[table]\nsquare_mm = 50", "table.piece_mm is 28"),
            ("[table]\npickup_mm = nan", "table.pickup_mm is NaN"),
            ("[table]\nspares = { rooks = 2 }", "table.spares"),
            ("[table]\nsquare = 64", "unknown field `square`"),
            ("[grbl]\nfeed_mm_per_min = 0", "grbl.feed_mm_per_min is 0"),
            ("[grbl]\nmagnet_on = \"M3\\nM8\"", "grbl.magnet_on"),
            ("[camera]\nwidth = 4096", "camera.width is 4096"),
            ("robot = \"marlin\"", "expected `knightr0` or `grbl`"),
        ] {
            let error = Settings::parse(text).unwrap_err().to_string();
            assert!(error.contains(complaint), "{error}");
        }
    }
}
