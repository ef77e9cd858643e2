//! The box for typing moves, and the questions that a player who cannot see the board can ask in it.

use kempelen_game::notation::{read_move, role_name};
use kempelen_game::{Line, Side};
use leptos::prelude::*;
use shakmaty::{Bitboard, Board, File, Position, Rank, Role};

use super::session::Session;
use super::{clock, voice};
use crate::board::Control;
use crate::browser;

const HELP: &str = "Type a move such as e4, Nf3 or O-O. Or ask: l for the last move, c for the clocks, \
    o for the players, p for all pieces, p N or p n for the white or black knights, s 4 or s e for a rank or file.";

/// What the box needs to know of the kind of game.
#[derive(Clone, Copy)]
pub struct Typing {
    pub help: &'static str,
    /// Plays the move that was typed, or says what is wrong with it.
    pub play: fn(Session, &str) -> Result<(), String>,
    /// None if what was typed is no question about the pieces.
    pub answer: fn(Session, &str) -> Option<String>,
}

pub const CHESS: Typing = Typing {
    help: HELP,
    play: |session, typed| {
        let legal = read_move(session.chess.read_untracked().position(), typed).map_err(|error| error.to_string())?;
        session.play(legal);
        Ok(())
    },
    answer: |session, question| answer_about_position(&session.chess.read(), question),
};

pub fn move_box(session: Session, typing: Typing) -> AnyView {
    let text = RwSignal::new(String::new());
    let submit = move |event: leptos::ev::SubmitEvent| {
        event.prevent_default();
        let typed = text.get_untracked();
        let outcome = match untrack(|| answer(session, typing, typed.trim())) {
            Some(answer) => Ok(answer),
            None => play(session, typing, &typed).map(|()| String::new()),
        };
        if outcome.is_ok() {
            text.set(String::new());
        }
        session.notice.set(outcome.unwrap_or_else(|problem| problem));
    };
    let prompt =
        move || if session.you.get().is_some() { "Type a move, or ? for help" } else { "Ask about the game: type ?" };
    view! {
        <form class="move-box" on:submit=submit>
            <input
                aria-label=prompt
                placeholder=prompt
                autocomplete="off"
                autocapitalize="none"
                spellcheck="false"
                enterkeyhint="send"
                bind:value=text
            />
        </form>
    }
    .into_any()
}

fn play(session: Session, typing: Typing, typed: &str) -> Result<(), String> {
    match session.control.get_untracked() {
        Control::Move(_) => (typing.play)(session, typed),
        Control::Premove(_) => Err("Wait for your turn.".to_owned()),
        Control::Watch => Err("You cannot move in this game. Type ? for what you can ask.".to_owned()),
    }
}

fn answer(session: Session, typing: Typing, question: &str) -> Option<String> {
    let each_side = |say: &dyn Fn(Side) -> String| Side::BOTH.map(|side| format!("{side}: {}.", say(side))).join(" ");
    match question {
        "?" | "help" => Some(typing.help.to_owned()),
        "l" => Some(session.line.with(|line| voice::move_in_words(line, line.ply()))),
        "o" => Some(each_side(&|side| session.game.read().info.players[side].identity.to_string())),
        "c" => Some(match session.clock(browser::now()) {
            Some(reading) => each_side(&|side| clock::spoken(reading.remaining[side])),
            None => "This game is untimed.".to_owned(),
        }),
        _ => (typing.answer)(session, question),
    }
}

fn answer_about_position(line: &Line, question: &str) -> Option<String> {
    let board = line.position().board();
    let squares = match question.chars().collect::<Vec<_>>()[..] {
        ['p'] => Bitboard::FULL,
        ['p', ' ', letter] => board.by_piece(shakmaty::Piece::from_char(letter)?),
        ['s', ' ', name] => File::from_char(name).map(Bitboard::from).or(Rank::from_char(name).map(Bitboard::from))?,
        _ => return None,
    };
    Some(pieces_in_words(board, squares))
}

fn pieces_in_words(board: &Board, squares: Bitboard) -> String {
    let pieces = Side::BOTH.into_iter().flat_map(|side| Role::ALL.into_iter().rev().map(move |role| (side, role)));
    let sentences: Vec<String> = pieces
        .filter_map(|(side, role)| {
            let found = board.by_piece(role.of(side.into())) & squares;
            let names: Vec<String> = found.into_iter().map(|square| square.to_string()).collect();
            let plural = if found.more_than_one() { "s" } else { "" };
            found.any().then(|| format!("{side} {}{plural} {}.", role_name(role), names.join(", ")))
        })
        .collect();
    if sentences.is_empty() { "None.".to_owned() } else { sentences.join(" ") }
}

#[cfg(test)]
mod tests {
    use kempelen_game::Start;

    use super::*;

    #[test]
    fn questions_about_the_position_are_answered_and_moves_are_not_questions() {
        let line = Line::new(&Start::default(), ["e2e4", "g8f6"].map(|uci| uci.parse().unwrap())).unwrap();
        assert_eq!(
            voice::move_in_words(&kempelen_game::AnyLine::Chess(line.clone()), line.ply()),
            "Black: knight from g8 to f6."
        );
        for (question, expected) in [
            ("p n", Some("Black knights f6, b8.")),
            ("s 4", Some("White pawn e4.")),
            ("s 5", Some("None.")),
            ("s e", Some("White king e1. White pawn e4. Black king e8. Black pawn e7.")),
            ("c4", None),
        ] {
            assert_eq!(answer_about_position(&line, question).as_deref(), expected);
        }
    }
}
