//! The conversation with the interface. It never waits on a running search, so `stop` and `isready` answer at once.

use std::ops::ControlFlow;
use std::time::Instant;

use anyhow::{Context, Result, bail, ensure};
use kempelen_engine::board::{Game, Notation, Position};
use kempelen_engine::search::Searcher;

use crate::options::Options;
use crate::output;
use crate::thinking::Thinking;
use kempelen_engine::uci::{self, Go, say};

/// Deeper counts would overflow, and take years.
const MAX_PERFT_DEPTH: u8 = 12;
const NO_POSITION: &str = "the last position was refused";

pub struct Session {
    options: Options,
    /// None after a `position` that was refused, since a move for the one before would be wrong.
    game: Option<Game>,
    /// One for each thread; lent to the search while it runs, and made anew after an option changes.
    searchers: Vec<Searcher>,
    thinking: Option<Thinking>,
}

impl Session {
    pub fn new() -> Session {
        Session {
            options: Options::new(),
            game: Some(Game::new(Position::start())),
            searchers: Vec::new(),
            thinking: None,
        }
    }

    /// The cause of a command's failure goes out as an `info string`.
    pub fn obey(&mut self, line: &str) -> ControlFlow<()> {
        let words: Vec<&str> = line.split_whitespace().collect();
        if words.first() == Some(&"quit") {
            self.stop();
            return ControlFlow::Break(());
        }
        if let Err(error) = self.run(&words) {
            say(format!("info string {error:#}"));
        }
        ControlFlow::Continue(())
    }

    pub fn forget_position(&mut self) {
        self.game = None;
    }

    /// At the end of input, lets a search with a limit reach it, as a script that pipes in `go depth 20` expects.
    pub fn finish(&mut self) {
        if let Some(thinking) = self.thinking.take_if(|thinking| thinking.is_bounded()) {
            thinking.wait();
        }
        self.stop();
    }

    fn run(&mut self, words: &[&str]) -> Result<()> {
        match *words {
            [] | ["debug", ..] => {}
            ["uci", ..] => {
                say(concat!("id name Kempelen ", env!("CARGO_PKG_VERSION"), "\nid author the Kempelen authors"));
                Options::announce();
                say("uciok");
            }
            ["isready", ..] => {
                self.prepare_searchers();
                say("readyok");
            }
            ["ucinewgame", ..] => {
                self.stop();
                self.searchers.clear();
                self.options.setup.table.clear();
            }
            ["setoption", ref rest @ ..] => {
                let (name, value) = uci::parse_option(rest)?;
                self.stop();
                self.options.set(&name, &value)?;
                self.searchers.clear();
            }
            ["position", ref rest @ ..] => {
                self.game = None;
                self.game = Some(uci::parse_position(rest, self.options.notation == Notation::Chess960)?);
            }
            ["go", "perft", ref rest @ ..] => self.perft(uci::number("perft", rest.first().copied())?)?,
            ["go", ref rest @ ..] => self.go(rest)?,
            ["stop", ..] => self.stop(),
            ["ponderhit", ..] => self.thinking.iter().for_each(Thinking::ponder_hit),
            [unknown, ..] => bail!("there is no command {unknown:?}"),
        }
        Ok(())
    }

    fn prepare_searchers(&mut self) {
        if self.thinking.is_none() {
            self.searchers.resize_with(self.options.threads, || Searcher::new(self.options.setup.clone()));
        }
    }

    fn go(&mut self, words: &[&str]) -> Result<()> {
        let started = Instant::now();
        self.stop();
        let Some(game) = self.game.clone() else {
            say(format!("info string {NO_POSITION}"));
            output::best_move(&[], self.options.notation);
            return Ok(());
        };
        let mut go = Go::parse(words, game.position());
        go.complaints.iter().for_each(|complaint| say(format!("info string {complaint}")));
        go.limits.lines = self.options.lines;
        if let Some(clock) = &mut go.limits.clock {
            clock.overhead_ms = self.options.move_overhead_ms;
        }
        if let Some(book) = self.options.book.as_ref().filter(|_| go.is_bounded() && go.limits.root_moves.is_empty()) {
            match book.choose(&game) {
                Ok(Some(mv)) => {
                    output::best_move(&[mv], self.options.notation);
                    return Ok(());
                }
                Ok(None) => {}
                Err(error) => say(format!("info string cannot read the book: {error}")),
            }
        }
        self.prepare_searchers();
        let searchers = std::mem::take(&mut self.searchers);
        self.thinking = Some(Thinking::start(searchers, game, go, self.options.clone(), started)?);
        Ok(())
    }

    fn stop(&mut self) {
        if let Some(thinking) = self.thinking.take() {
            thinking.stop();
            self.searchers = thinking.wait();
        }
    }

    fn perft(&mut self, depth: u8) -> Result<()> {
        ensure!(depth <= MAX_PERFT_DEPTH, "perft goes to depth {MAX_PERFT_DEPTH} at most");
        self.stop();
        let position = self.game.as_ref().context(NO_POSITION)?.position();
        let mut total = u64::from(depth == 0);
        for mv in position.legal_moves().into_iter().filter(|_| depth > 0) {
            let count = position.play(mv).perft(depth - 1);
            say(format!("{}: {count}", mv.to_uci(self.options.notation)));
            total += count;
        }
        say(format!("\nNodes searched: {total}"));
        Ok(())
    }
}
