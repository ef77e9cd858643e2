//! One game: clocks, legality and endings.

use std::time::{Duration, Instant};

use anyhow::{Context, Result, ensure};
use kempelen_engine::board::{Color, Game, Notation};

use super::Playable;
use super::contestant::{Pace, Request, Seat};
use crate::data::Outcome;

const RESIGN_CENTIPAWNS: i32 = 500;
const RESIGN_PLIES: usize = 6;
const DRAW_CENTIPAWNS: i32 = 10;
const DRAW_PLIES: usize = 12;
const FIRST_DRAW_PLY: usize = 70;

#[derive(Clone, Copy, Default, clap::Args)]
pub struct Rules {
    /// End a game early once both players' scores agree that it is won or dead drawn
    #[arg(long)]
    pub adjudicate: bool,
    /// Play Chess960, with castling written as the king taking its rook
    #[arg(long)]
    pub chess960: bool,
    /// Milliseconds by which a player may overstep its clock, for old programs that seldom look at theirs
    #[arg(long, default_value_t = 0)]
    pub margin: u64,
    /// Let the clocks count so many nodes as a millisecond, so that a busy machine changes nothing. Only for `self`
    #[arg(long, value_parser = clap::value_parser!(u64).range(1..))]
    pub nodes_per_ms: Option<u64>,
}

pub struct PlayedGame<G = Game> {
    /// White's and Black's.
    pub names: [String; 2],
    pub start: G,
    pub notation: Notation,
    pub moves: Vec<String>,
    /// The mover's score at each move, for White, in centipawns.
    pub scores: Vec<Option<i32>>,
    /// White's and Black's.
    pub thinking_time: [Duration; 2],
    pub outcome: Outcome,
    pub adjudicated: bool,
    /// Who lost by time, a crash or an illegal move, and how.
    pub forfeit: Option<(Color, String)>,
}

/// `seats` are White and Black. Only a player that cannot even start a game is an error.
pub fn play<G: Playable>(mut seats: [&mut Seat<G>; 2], start: &G, rules: Rules, seed: u64) -> Result<PlayedGame<G>> {
    seats.iter_mut().try_for_each(|seat| seat.contestant.new_game())?;
    let mut referee = Referee {
        game: start.clone(),
        start_fen: start.fen(),
        remaining: seats.each_ref().map(|seat| match seat.pace {
            Pace::Clock { base, .. } => base,
            Pace::Nodes(_) | Pace::EachMove(_) => Duration::ZERO,
        }),
        rules,
        seed,
        record: PlayedGame {
            names: seats.each_ref().map(|seat| seat.name.clone()),
            start: start.clone(),
            notation: if rules.chess960 { Notation::Chess960 } else { Notation::Standard },
            moves: Vec::new(),
            scores: Vec::new(),
            thinking_time: [Duration::ZERO; 2],
            outcome: Outcome::Draw,
            adjudicated: false,
            forfeit: None,
        },
    };
    referee.record.outcome = loop {
        let turn = referee.game.turn();
        if let Some(outcome) = referee.game.outcome() {
            break outcome;
        }
        if let Some(outcome) = adjudicate(&referee.record.scores).filter(|_| rules.adjudicate) {
            referee.record.adjudicated = true;
            break outcome;
        }
        if let Err(cause) = referee.take_turn(seats[turn.index()]) {
            referee.record.forfeit = Some((turn, format!("{cause:#}")));
            break Outcome::win_for(!turn);
        }
    };
    Ok(referee.record)
}

struct Referee<G> {
    game: G,
    start_fen: String,
    remaining: [Duration; 2],
    rules: Rules,
    seed: u64,
    record: PlayedGame<G>,
}

impl<G: Playable> Referee<G> {
    fn take_turn(&mut self, seat: &mut Seat<G>) -> Result<()> {
        let (turn, started) = (self.game.turn(), Instant::now());
        let reply = seat.contestant.choose(&Request {
            game: &self.game,
            start_fen: &self.start_fen,
            moves: &self.record.moves,
            notation: self.record.notation,
            pace: seat.pace,
            remaining: self.remaining,
            nodes_per_ms: self.rules.nodes_per_ms,
            seed: self.seed,
        })?;
        self.record.thinking_time[turn.index()] += started.elapsed();
        if let Pace::Clock { increment, .. } = seat.pace {
            let spent = match self.rules.nodes_per_ms {
                Some(rate) => Duration::from_micros(reply.nodes.context("it has no clock of nodes")? * 1000 / rate),
                None => started.elapsed(),
            };
            let (remaining, margin) = (&mut self.remaining[turn.index()], Duration::from_millis(self.rules.margin));
            ensure!(spent <= *remaining + margin, "it took {spent:.1?} with {remaining:.1?} on its clock");
            *remaining = remaining.saturating_sub(spent) + increment;
        }
        self.record.moves.push(self.game.play_text(&reply.uci, self.record.notation)?);
        self.record.scores.push(reply.centipawns.map(|score| if turn == Color::White { score } else { -score }));
        Ok(())
    }
}

fn adjudicate(scores: &[Option<i32>]) -> Option<Outcome> {
    let lately = |plies: usize, test: fn(i32) -> bool| {
        scores.len() >= plies && scores[scores.len() - plies..].iter().all(|score| score.is_some_and(test))
    };
    if lately(RESIGN_PLIES, |score| score >= RESIGN_CENTIPAWNS) {
        Some(Outcome::WhiteWins)
    } else if lately(RESIGN_PLIES, |score| score <= -RESIGN_CENTIPAWNS) {
        Some(Outcome::BlackWins)
    } else {
        let dead = scores.len() >= FIRST_DRAW_PLY && lately(DRAW_PLIES, |score| score.abs() <= DRAW_CENTIPAWNS);
        dead.then_some(Outcome::Draw)
    }
}

#[cfg(test)]
mod tests {

    use kempelen_engine::board::Position;
    use kempelen_engine::search::{Searcher, Setup};

    use super::*;
    use crate::arena::contestant::{Contestant, Reply};
    use crate::arena::pgn;

    struct Script(std::str::Split<'static, char>);

    impl Contestant for Script {
        fn choose(&mut self, _: &Request<'_>) -> Result<Reply> {
            std::thread::sleep(Duration::from_millis(2));
            Ok(Reply { uci: self.0.next().context("it crashed")?.to_owned(), centipawns: None, nodes: None })
        }
    }

    fn scripted(white: &'static str, black: &'static str, pace: &str) -> PlayedGame {
        let [mut white, mut black] = [("W", white), ("B", black)].map(|(name, moves)| Seat {
            name: name.to_owned(),
            pace: pace.parse().unwrap(),
            contestant: Box::new(Script(moves.split(' '))),
        });
        play([&mut white, &mut black], &Game::new(Position::start()), Rules::default(), 0).unwrap()
    }

    #[test]
    fn mate_and_repetition_end_a_game() {
        let mate = scripted("f2f3 g2g4", "e7e5 d8h4", "1");
        assert_eq!((mate.outcome, &mate.forfeit), (Outcome::BlackWins, &None));
        assert!(pgn::write(&mate).unwrap().ends_with("1. f3 e5 2. g4 Qh4# 0-1\n\n"));
        let repetition = scripted("g1f3 f3g1 g1f3 f3g1", "g8f6 f6g8 g8f6 f6g8", "1");
        assert_eq!((repetition.outcome, repetition.forfeit), (Outcome::Draw, None));
    }

    #[test]
    fn an_illegal_move_a_crash_and_a_fallen_flag_lose() {
        for (game, loser, cause) in [
            (scripted("e2e4", "e7e4", "1"), Color::Black, "not a legal move"),
            (scripted("e2e4", "e7e5", "1"), Color::White, "crashed"),
            (scripted("e2e4", "e7e5", "0.001+0"), Color::White, "on its clock"),
        ] {
            let (color, message) = game.forfeit.unwrap();
            assert_eq!((color, game.outcome), (loser, Outcome::win_for(!loser)));
            assert!(message.contains(cause), "{message}");
        }
    }

    #[test]
    fn on_a_clock_of_nodes_a_game_repeats_exactly_and_nobody_oversteps() {
        let game = || {
            let [mut white, mut black] = ["W", "B"].map(|name| Seat {
                name: name.to_owned(),
                pace: "2+0.02".parse().unwrap(),
                contestant: Box::new(Searcher::new(Setup::new(1))),
            });
            let rules = Rules { nodes_per_ms: Some(50), adjudicate: true, ..Rules::default() };
            play([&mut white, &mut black], &Game::new(Position::start()), rules, 0).unwrap()
        };
        let first = game();
        assert_eq!((first.moves, first.forfeit), (game().moves, None));
    }

    #[test]
    fn adjudication_needs_both_players_to_agree() {
        assert_eq!(adjudicate(&[Some(-900); 6]), Some(Outcome::BlackWins));
        assert_eq!(adjudicate(&[Some(900), Some(0)].repeat(50)), None);
        assert_eq!(adjudicate(&[Some(0); 20]), None);
        assert_eq!(adjudicate(&[Some(0); 80]), Some(Outcome::Draw));
    }
}
