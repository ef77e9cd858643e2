//! Matches from ballots, each played from both sides.

use std::path::PathBuf;

use anyhow::Result;
use kempelen_checkers::pdn::{self, Item, Record};
use kempelen_checkers::{Color, Ending, Game, Position, ballots};
use kempelen_checkers_engine::{Searcher, Setup, hundredths_of_a_man};
use kempelen_engine::board::{self, Notation};
use kempelen_engine::search::{Control, Limits};
use rand::SeedableRng;
use rand::rngs::StdRng;
use rand::seq::SliceRandom;

use super::Endgames;
use super::entrant::Entrant;
use crate::arena::{self, Conditions, Playable, PlayedGame};
use crate::data::Outcome;
use crate::openings;

/// An eleven-man ballot is left out if a search of so many nodes finds one side so far ahead, in hundredths of a man.
const VETTING_NODES: u64 = 5_000;
const MAX_LEAD: i32 = 50;

/// Plays a match, and gives the first player's score and Elo difference.
///
/// A player is `self` (this build of the engine), `level=N`, or the path of a program that speaks as kempelen-checkers
/// does. Settings follow after commas: `name=` and `pace=` for any player, `network=` for `self`, and a program's options.
#[derive(clap::Args)]
pub struct Args {
    first: Entrant,
    second: Entrant,
    #[arg(long, value_enum, default_value = "eleven-man", conflicts_with_all = ["book", "chess960"])]
    ballots: Ballots,
    #[command(flatten)]
    conditions: Conditions,
    #[command(flatten)]
    endgames: Endgames,
    /// Write the games here
    #[arg(long)]
    pdn: Option<PathBuf>,
}

#[derive(Clone, Copy, clap::ValueEnum)]
enum Ballots {
    ThreeMove,
    ElevenMan,
}

pub fn run(args: &Args) -> Result<()> {
    let endgames = args.endgames.open()?;
    endgames.iter().for_each(|tables| tables.prepare());
    let (mut first, mut second) = (args.first.clone(), args.second.clone());
    (first.endgames, second.endgames) = (endgames.clone(), endgames);
    arena::report(
        [&first, &second],
        [&first.name, &second.name],
        &args.openings()?,
        &args.conditions,
        args.pdn.as_deref(),
        write,
    )
}

impl Args {
    fn openings(&self) -> Result<Vec<Game>> {
        let mut random = StdRng::seed_from_u64(self.conditions.match_seed);
        if let Some(book) = &self.conditions.book {
            return openings::read_book(book, &mut random, |fen| Ok(Game::new(Position::from_fen(fen)?)));
        }
        let (mut ballots, is_vetted) = match self.ballots {
            Ballots::ThreeMove => (ballots::three_move(), true),
            Ballots::ElevenMan => (ballots::eleven_man(), false),
        };
        ballots.shuffle(&mut random);
        let (mut searcher, limits) =
            (Searcher::new(Setup::new(1)), Limits { nodes: Some(VETTING_NODES), ..Limits::default() });
        let mut lead =
            |game: &Game| hundredths_of_a_man(searcher.search(game, &limits, Control::untimed()).lines[0].score);
        let games = ballots.iter().map(|ballot| Game::new(ballot.position()));
        let pairs = self.conditions.games.div_ceil(2) as usize;
        Ok(games.filter(|game| is_vetted || lead(game).abs() <= MAX_LEAD).take(pairs).collect())
    }
}

impl Playable for Game {
    fn fen(&self) -> String {
        self.position().to_string()
    }

    fn turn(&self) -> board::Color {
        if self.position().turn() == Color::White { board::Color::White } else { board::Color::Black }
    }

    fn outcome(&self) -> Option<Outcome> {
        Some(if self.ending()? == Ending::NoMove { Outcome::win_for(!self.turn()) } else { Outcome::Draw })
    }

    fn play_text(&mut self, text: &str, _: Notation) -> Result<String> {
        let mv = self.position().parse_move(text)?;
        self.play(mv);
        Ok(mv.to_string())
    }
}

fn write(game: &PlayedGame<Game>) -> Result<String> {
    let [white, black] = game.names.clone();
    let tags = [("Event", "Kempelen lab match".to_owned()), ("Black", black), ("White", white)];
    let (mut position, mut items) = (*game.start.position(), Vec::new());
    for (text, score) in game.moves.iter().zip(&game.scores) {
        let mv = position.parse_move(text)?;
        items.push(Item::Move(mv));
        items.extend(score.map(|for_white| Item::Comment(format!("{:+.2}", f64::from(-for_white) / 100.0))));
        position = position.play(mv);
    }
    items.extend(game.forfeit.as_ref().map(|(color, cause)| Item::Comment(format!("{color:?} forfeits: {cause}"))));
    let outcome = Some(match game.outcome {
        Outcome::BlackWins => pdn::Outcome::BlackWins,
        Outcome::Draw => pdn::Outcome::Draw,
        Outcome::WhiteWins => pdn::Outcome::WhiteWins,
    });
    let tags = tags.map(|(name, value)| (name.to_owned(), value)).into();
    Ok(Record { tags, start: *game.start.position(), items, outcome }.to_string())
}
