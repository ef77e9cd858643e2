use serde::{Deserialize, Serialize};

/// Whether a board has a picture, and if not, why.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(tag = "kind", rename_all = "snake_case")]
pub enum Camera {
    Absent,
    /// By an admin.
    Off,
    Live {
        /// Or else the picture is that of another tool, such as OBS.
        is_bridges: bool,
    },
    /// Its bridge has gone.
    Disconnected,
    Unplugged,
    NoFfmpeg,
    NoPicture,
}

impl Camera {
    /// Why there is no picture, for spectators.
    pub fn trouble(self) -> Option<&'static str> {
        Some(match self {
            Camera::Live { .. } => return None,
            Camera::Absent => "This board has no camera.",
            Camera::Off => "The camera is switched off.",
            Camera::Disconnected => "No video: the camera is not connected to the site.",
            Camera::Unplugged => "No video: the camera is unplugged.",
            Camera::NoFfmpeg => "No video: the board's computer needs ffmpeg (sudo apt install ffmpeg).",
            Camera::NoPicture => "No video: the camera gives no picture.",
        })
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum CameraUse {
    WatchVideo,
    WatchStills,
    /// The bridge sends what it was asked for.
    BridgeSends,
    /// A tool such as OBS sends video, in place of the bridge.
    ToolSends,
}
