//! The `[camera]` part of the settings file.

use std::path::PathBuf;

use serde::Deserialize;

#[derive(Clone, Debug, PartialEq, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct CameraSettings {
    /// A V4L2 device, a URL, a named pipe or a video file. With none, the board has no camera.
    pub source: Option<String>,
    /// Asked of a webcam. A larger picture from any source is scaled down to fit.
    pub width: u16,
    pub height: u16,
    pub frames_per_second: u16,
    pub kilobits_per_second: u16,
    /// More arguments for ffmpeg, placed before its input.
    pub input_options: Vec<String>,
    pub ffmpeg: PathBuf,
}

impl Default for CameraSettings {
    fn default() -> Self {
        Self {
            source: None,
            width: 800,
            height: 600,
            frames_per_second: 25,
            kilobits_per_second: 1000,
            input_options: Vec::new(),
            ffmpeg: "ffmpeg".into(),
        }
    }
}

impl CameraSettings {
    pub(crate) fn complaint(&self) -> Option<String> {
        // Full HD is the most that every phone decodes, and far more than a small computer encodes.
        [
            ("width", self.width, 64..=1920),
            ("height", self.height, 64..=1920),
            ("frames_per_second", self.frames_per_second, 1..=60),
            ("kilobits_per_second", self.kilobits_per_second, 100..=10_000),
        ]
        .into_iter()
        .find(|(_, value, range)| !range.contains(value))
        .map(|(name, value, range)| {
            format!("camera.{name} is {value}, but must be from {} to {}", range.start(), range.end())
        })
    }
}
