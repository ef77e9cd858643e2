//! What a worker reports of a task.

use serde::{Deserialize, Serialize};

use crate::{Build, Evaluation, Task};

/// A finished search, with all that is needed to repeat it.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Finding {
    pub task: Task,
    pub build: Build,
    pub evaluation: Evaluation,
}

/// What the browser's Web Worker tells its page, in JSON. The page sends it a [`Task`] at a time.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum WorkerReport {
    /// The first message.
    Ready(Build),
    /// After each depth.
    Progress {
        evaluation: Evaluation,
        nodes: u64,
    },
    Done(Finding),
    Failed(String),
}
