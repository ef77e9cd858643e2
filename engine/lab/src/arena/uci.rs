//! Another program, spoken to in UCI.

use std::io::{BufRead, BufReader, Write};
use std::process::{Child, ChildStdin, Command, Stdio};
use std::sync::mpsc::{self, Receiver, RecvTimeoutError};
use std::thread;
use std::time::{Duration, Instant};

use anyhow::{Context, Result, bail, ensure};

use super::Playable;
use super::contestant::{Contestant, Pace, Reply, Request};

/// How long a program may take to start, to get ready, or to search a number of nodes.
const PATIENCE: Duration = Duration::from_secs(60);
/// How long past its clock a program is waited for before it counts as hung.
const GRACE: Duration = Duration::from_secs(2);
const MATE_CENTIPAWNS: i32 = 30_000;
const BUFFERED_LINES: usize = 1_024;

pub struct Program {
    path: String,
    options: Vec<(String, String)>,
    /// None after a fault, until the next game starts it again.
    process: Option<Process>,
}

impl Program {
    pub fn start(path: String, options: Vec<(String, String)>) -> Result<Program> {
        let mut program = Program { path, options, process: None };
        program.get_ready()?;
        Ok(program)
    }

    fn get_ready(&mut self) -> Result<()> {
        if self.process.as_mut().is_some_and(|process| process.new_game().is_ok()) {
            return Ok(());
        }
        let process = Process::start(&self.path, &self.options);
        self.process = Some(process.with_context(|| format!("cannot use {}", self.path))?);
        Ok(())
    }
}

impl<G: Playable> Contestant<G> for Program {
    fn new_game(&mut self) -> Result<()> {
        self.get_ready()
    }

    fn choose(&mut self, request: &Request<'_, G>) -> Result<Reply> {
        let reply = self.process.as_mut().context("it is not running")?.choose(request);
        reply.inspect_err(|_| self.process = None)
    }
}

struct Process {
    child: Child,
    input: ChildStdin,
    lines: Receiver<String>,
}

impl Process {
    fn start(path: &str, options: &[(String, String)]) -> Result<Process> {
        let mut child =
            Command::new(path).stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::null()).spawn()?;
        let (input, output) = child.stdin.take().zip(child.stdout.take()).expect("both were piped");
        let (sender, lines) = mpsc::sync_channel(BUFFERED_LINES);
        thread::spawn(move || {
            BufReader::new(output).lines().map_while(Result::ok).try_for_each(|line| sender.send(line))
        });
        let mut process = Process { child, input, lines };
        process.send("uci")?;
        let mut announced = String::new();
        process.read_until("uciok", PATIENCE, |line| announced += &line.to_lowercase())?;
        for (name, value) in options {
            // A misspelt option would otherwise spoil a whole match in silence.
            ensure!(announced.contains(&format!("name {} type", name.to_lowercase())), "it has no option {name:?}");
            process.send(&format!("setoption name {name} value {value}"))?;
        }
        process.new_game()?;
        Ok(process)
    }

    fn send(&mut self, lines: &str) -> Result<()> {
        self.input.write_all(format!("{lines}\n").as_bytes()).context("it has ended")
    }

    /// Returns the first line that starts with `word`, having shown those before it to `observe`.
    fn read_until(&mut self, word: &str, patience: Duration, mut observe: impl FnMut(&str)) -> Result<String> {
        let started = Instant::now();
        loop {
            match self.lines.recv_timeout(patience.saturating_sub(started.elapsed())) {
                Ok(line) if line.starts_with(word) => return Ok(line),
                Ok(line) if started.elapsed() < patience => observe(&line),
                Ok(_) | Err(RecvTimeoutError::Timeout) => bail!("it sent no {word} within {patience:.1?}"),
                Err(RecvTimeoutError::Disconnected) => bail!("it ended without sending {word}"),
            }
        }
    }

    fn new_game(&mut self) -> Result<()> {
        self.send("ucinewgame\nisready")?;
        self.read_until("readyok", PATIENCE, |_| {}).map(drop)
    }

    fn choose(&mut self, request: &Request<'_, impl Playable>) -> Result<Reply> {
        let (limit, patience) = match request.pace {
            Pace::Nodes(nodes) => (format!("nodes {nodes}"), PATIENCE),
            Pace::EachMove(time) => (format!("movetime {}", time.as_millis()), time + GRACE),
            Pace::Clock { increment, .. } => {
                let ([white, black], added) =
                    (request.remaining.map(|time| time.as_millis().max(1)), increment.as_millis());
                let own = request.remaining[request.game.turn().index()];
                (format!("wtime {white} btime {black} winc {added} binc {added}"), own + GRACE)
            }
        };
        let moves =
            if request.moves.is_empty() { String::new() } else { format!(" moves {}", request.moves.join(" ")) };
        self.send(&format!("position fen {}{moves}\ngo {limit}", request.start_fen))?;
        let mut centipawns = None;
        let line = self.read_until("bestmove", patience, |line| centipawns = parse_score(line).or(centipawns))?;
        Ok(Reply { uci: line.split_whitespace().nth(1).unwrap_or_default().to_owned(), centipawns, nodes: None })
    }
}

impl Drop for Process {
    fn drop(&mut self) {
        // Both fail only if it has already gone.
        let _ = self.child.kill();
        let _ = self.child.wait();
    }
}

fn parse_score(line: &str) -> Option<i32> {
    let mut words = line.split_whitespace().skip_while(|&word| word != "score").skip(1);
    match (words.next()?, words.next()?.parse::<i32>().ok()?) {
        ("cp", centipawns) => Some(centipawns),
        ("mate", moves) => Some(if moves > 0 { MATE_CENTIPAWNS } else { -MATE_CENTIPAWNS }),
        _ => None,
    }
}
