//! How a game ended, said in words after its last move.

use shakmaty::{Chess, Color, KnownOutcome, Outcome, Position};

use super::lexer::{Lexer, Token};

/// As long as "and White won the game on time".
const MAX_WORDS: usize = 8;

const FILLERS: [&str; 20] = [
    "a",
    "agreed",
    "agreement",
    "and",
    "by",
    "check",
    "game",
    "gibt",
    "has",
    "here",
    "is",
    "mutual",
    "on",
    "perpetual",
    "repetition",
    "resignation",
    "the",
    "time",
    "was",
    "with",
];

#[derive(Clone, Copy, PartialEq)]
enum Verb {
    Wins,
    Loses,
    Draws,
    Mate,
}

pub(super) struct Ending<'a> {
    pub text: &'a str,
    pub outcome: Outcome,
    /// A bare "resigns" means the side to move, unless the game's result says otherwise.
    pub is_presumed: bool,
}

/// Reads the phrase that starts with the lexer's last token, and leaves the lexer after it.
pub(super) fn ending<'a>(lexer: &mut Lexer<'a>, position: &Chess) -> Option<Ending<'a>> {
    let (start, mut ahead) = (lexer.start, Lexer::new(lexer.text, lexer.start));
    let (mut subject, mut verb, mut last) = (None, None, *lexer);
    for _ in 0..MAX_WORDS {
        let Token::Word(word) = ahead.next() else { break };
        let mut says = |said: Verb| _ = verb.get_or_insert(said);
        match word.trim_end_matches(['.', '!']).to_lowercase().as_str() {
            "white" | "weiß" | "weiss" => _ = subject.get_or_insert(Color::White),
            "black" | "schwarz" => _ = subject.get_or_insert(Color::Black),
            "wins" | "won" | "mates" | "gewinnt" => says(Verb::Wins),
            "resigns" | "resigned" | "resign" | "loses" | "lost" | "flagged" | "forfeits" | "auf" | "aufgegeben" => {
                says(Verb::Loses);
            }
            "draw" | "drawn" | "stalemate" | "remis" | "patt" | "nulle" | "tablas" => says(Verb::Draws),
            "checkmate" | "matt" => says(Verb::Mate),
            filler if FILLERS.contains(&filler) => {}
            _ => break,
        }
        last = ahead;
    }
    let winner = match (verb?, subject) {
        (Verb::Draws, _) => None,
        (Verb::Wins, side) => Some(side?),
        (Verb::Loses, Some(side)) => Some(!side),
        (Verb::Loses | Verb::Mate, _) => Some(!position.turn()),
    };
    *lexer = last;
    let is_presumed = winner.is_some() && subject.is_none();
    Some(Ending { text: &lexer.text[start..last.at], outcome: KnownOutcome::from_winner(winner).into(), is_presumed })
}
