//! The parts of the settings file that describe the robot.

use serde::Deserialize;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Deserialize, clap::ValueEnum)]
#[serde(rename_all = "lowercase")]
pub enum RobotKind {
    /// The Knightr0's Gambit board.
    #[default]
    Knightr0,
    /// A gantry that runs GRBL 1.1 or FluidNC.
    Grbl,
}

impl RobotKind {
    pub fn default_baud(self) -> u32 {
        match self {
            Self::Knightr0 => 9600,
            Self::Grbl => 115_200,
        }
    }
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Knightr0Settings {
    /// Use the edge and align opcodes and travel at any angle, all of which the published firmware gets wrong.
    pub repaired_firmware: bool,
}

#[derive(Clone, Debug, PartialEq, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct GrblSettings {
    /// The machine position at which the magnet is under the centre of the home corner's cell.
    pub origin_mm: [f32; 2],
    /// Whether the machine's coordinate falls as the head leaves that cell.
    pub reverse_x: bool,
    pub reverse_y: bool,
    pub feed_mm_per_min: f32,
    pub magnet_on: String,
    pub magnet_off: String,
    /// The wait for the magnet to take hold or let go.
    pub magnet_ms: u16,
    pub home: String,
}

impl Default for GrblSettings {
    fn default() -> Self {
        Self {
            origin_mm: [0.0, 0.0],
            reverse_x: false,
            reverse_y: false,
            feed_mm_per_min: 6000.0,
            magnet_on: "M3 S1000".into(),
            magnet_off: "M5".into(),
            magnet_ms: 100,
            home: "$H".into(),
        }
    }
}
