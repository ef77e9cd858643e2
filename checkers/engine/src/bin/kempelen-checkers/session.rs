//! The conversation with the interface. It never waits on a running search, so `stop` answers at once.

use std::cmp::Ordering;
use std::time::Instant;

use anyhow::{Context, Result, bail, ensure};
use kempelen_checkers::{Color, Game, Position};
use kempelen_checkers_engine::tables::MAX_PIECES;
use kempelen_checkers_engine::{Searcher, book};
use kempelen_engine::uci::{self, Go, say};

use crate::options::Options;
use crate::thinking::{Thinking, say_best_move};

/// Deeper counts would take days.
const MAX_PERFT_DEPTH: u8 = 20;
const NO_POSITION: &str = "the last position was refused";

pub struct Session {
    options: Options,
    /// None after a `position` that was refused, since a move for the one before would be wrong.
    game: Option<Game>,
    /// One for each thread; lent to the search while it runs.
    searchers: Vec<Searcher>,
    thinking: Option<Thinking>,
}

fn parse_position(words: &[&str]) -> Result<Game> {
    let (start, moves) = words.split_at(words.iter().position(|&word| word == "moves").unwrap_or(words.len()));
    let mut game = Game::new(match start {
        ["startpos"] => Position::START,
        ["fen", fen @ ..] => Position::from_fen(&fen.concat()).context("bad FEN")?,
        _ => bail!("position needs startpos, or fen and a FEN"),
    });
    for text in moves.iter().skip(1) {
        game.play(game.position().parse_move(text)?);
    }
    Ok(game)
}

impl Session {
    pub fn new() -> Session {
        Session {
            options: Options::new(),
            game: Some(Game::new(Position::START)),
            searchers: Vec::new(),
            thinking: None,
        }
    }

    /// The cause of a command's failure goes out as an `info string`.
    pub fn obey(&mut self, line: &str) {
        if let Err(error) = self.run(&line.split_whitespace().collect::<Vec<_>>()) {
            say(format!("info string {error:#}"));
        }
    }

    pub fn forget_position(&mut self) {
        self.game = None;
    }

    /// Lets a search with a limit reach it, as a script that pipes in several commands expects.
    pub fn finish(&mut self) {
        if let Some(thinking) = self.thinking.take_if(|thinking| thinking.is_bounded) {
            self.searchers = thinking.wait();
        }
        self.stop();
    }

    pub fn stop(&mut self) {
        if let Some(thinking) = self.thinking.take() {
            thinking.stop();
            self.searchers = thinking.wait();
        }
    }

    fn run(&mut self, words: &[&str]) -> Result<()> {
        match *words {
            [] => {}
            ["uci"] => {
                say(concat!(
                    "id name Kempelen Checkers ",
                    env!("CARGO_PKG_VERSION"),
                    "\nid author the Kempelen authors"
                ));
                Options::announce();
                say("uciok");
            }
            ["isready"] => {
                self.prepare_searchers();
                self.options.ready_setup().endgames.iter().for_each(|tables| tables.prepare());
                say("readyok");
            }
            ["ucinewgame"] => {
                self.stop();
                self.searchers.iter_mut().for_each(Searcher::reset);
            }
            ["setoption", ref rest @ ..] => {
                let (name, value) = uci::parse_option(rest)?;
                self.stop();
                self.options.set(&name, &value)?;
                self.options.setup.table.clear();
                self.searchers.clear();
            }
            ["position", ref rest @ ..] => {
                self.game = None;
                self.game = Some(parse_position(rest)?);
            }
            ["go", "perft", ref rest @ ..] => self.perft(uci::number("perft", rest.first().copied())?)?,
            ["go", ref rest @ ..] => self.go(rest)?,
            ["probe"] => self.probe()?,
            ["stop"] => self.stop(),
            [unknown, ..] => bail!("there is no command {unknown:?}"),
        }
        Ok(())
    }

    fn prepare_searchers(&mut self) {
        if self.thinking.is_none() && self.searchers.is_empty() {
            let setup = self.options.ready_setup();
            self.searchers.resize_with(self.options.threads, || Searcher::new(setup.clone()));
        }
    }

    fn go(&mut self, words: &[&str]) -> Result<()> {
        self.finish();
        let started = Instant::now();
        let Some(game) = self.game.clone() else {
            say(format!("info string {NO_POSITION}"));
            say_best_move(None);
            return Ok(());
        };
        let position = game.position();
        let mut go = Go::parse_for(words, position.turn() == Color::White, |text| position.parse_move(text).ok());
        go.complaints.iter().for_each(|complaint| say(format!("info string {complaint}")));
        go.limits.lines = self.options.lines;
        if let Some(clock) = &mut go.limits.clock {
            clock.overhead_ms = self.options.move_overhead_ms;
        }
        let may_use_book = self.options.uses_book && go.is_bounded() && go.limits.root_moves.is_empty();
        if let Some(mv) = may_use_book.then(|| book::choose(position, &mut rand::rng())).flatten() {
            say_best_move(Some(position.notation(mv)));
            return Ok(());
        }
        self.prepare_searchers();
        self.thinking = Some(Thinking::start(std::mem::take(&mut self.searchers), game, go, started)?);
        Ok(())
    }

    fn perft(&mut self, depth: u8) -> Result<()> {
        ensure!(depth <= MAX_PERFT_DEPTH, "perft goes to depth {MAX_PERFT_DEPTH} at most");
        self.finish();
        let position = self.game.as_ref().context(NO_POSITION)?.position();
        let mut total = u64::from(depth == 0);
        for mv in position.legal_moves().into_iter().filter(|_| depth > 0) {
            let count = position.play(mv).perft(depth - 1);
            say(format!("{}: {count}", position.notation(mv)));
            total += count;
        }
        say(format!("\nNodes searched: {total}"));
        Ok(())
    }

    fn probe(&mut self) -> Result<()> {
        self.finish();
        let position = self.game.as_ref().context(NO_POSITION)?.position();
        let pieces = position.occupied().size();
        ensure!(pieces <= MAX_PIECES, "the tables hold up to {MAX_PIECES} pieces, and this position has {pieces}");
        say(match self.options.tables().probe(position).expect("the pieces were counted") {
            Ordering::Greater => "probe win",
            Ordering::Equal => "probe draw",
            Ordering::Less => "probe loss",
        });
        // The next search may have new tables to use.
        self.searchers.clear();
        Ok(())
    }
}
