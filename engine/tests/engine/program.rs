//! The built UCI program, as an interface drives it.

use std::io::{BufRead, BufReader, Write};
use std::process::{Child, Command, Stdio};
use std::sync::mpsc::{self, Receiver};
use std::thread;
use std::time::Duration;

use crate::data_path;

/// Only a hang takes this long, even on a busy machine.
const PATIENCE: Duration = Duration::from_secs(60);

pub struct Program {
    child: Child,
    lines: Receiver<String>,
}

impl Program {
    pub fn start() -> Program {
        let mut command = Command::new(env!("CARGO_BIN_EXE_kempelen-engine"));
        let mut child = command.stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().unwrap();
        let (output, (sender, lines)) = (BufReader::new(child.stdout.take().unwrap()), mpsc::channel());
        thread::spawn(move || output.lines().try_for_each(|line| sender.send(line.unwrap())));
        Program { child, lines }
    }

    pub fn with_syzygy() -> Program {
        let mut program = Program::start();
        let replies = program.replies(&format!("setoption name SyzygyPath value {}", data_path("syzygy").display()));
        assert_eq!(replies, "");
        program
    }

    pub fn send(&mut self, commands: impl AsRef<[u8]>) {
        self.child.stdin.as_mut().unwrap().write_all(&[commands.as_ref(), b"\n"].concat()).unwrap();
    }

    pub fn close_input(&mut self) {
        self.child.stdin = None;
    }

    /// The lines up to and including the first that starts with `start`.
    pub fn read_until(&mut self, start: &str) -> Vec<String> {
        let mut lines: Vec<String> = Vec::new();
        while !lines.last().is_some_and(|line| line.starts_with(start)) {
            lines.push(self.lines.recv_timeout(PATIENCE).unwrap_or_else(|_| panic!("no {start} after {lines:?}")));
        }
        lines
    }

    /// Whatever the program says before it is ready again.
    pub fn replies(&mut self, commands: &str) -> String {
        self.send(format!("{commands}\nisready"));
        self.read_until("readyok").split_last().unwrap().1.join("\n")
    }

    pub fn search(&mut self, commands: &str) -> Vec<String> {
        self.send(commands);
        self.read_until("bestmove")
    }

    pub fn best_move(&mut self, commands: &str) -> String {
        self.search(commands).last().unwrap().split(' ').nth(1).unwrap().to_owned()
    }
}

impl Drop for Program {
    fn drop(&mut self) {
        let _ = self.child.kill();
        let _ = self.child.wait();
    }
}
