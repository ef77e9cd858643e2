//! What a board's senses ask of the people beside it.

use icondata_lu as icons;
use kempelen_game::GameResult;
use kempelen_game::boards::{BoardRequest, SensesView};
use kempelen_game::bridge::{OperatorCommand, ShowRequest};
use kempelen_game::notation::describe_move;
use kempelen_game::senses::Sensed;
use leptos::prelude::*;
use shakmaty::{Board, CastlingMode, Chess, Square};

use super::feed::{Asker, Feed};
use crate::board::{piece_class, placed_at};
use crate::browser::sound::{self, Sound};
use crate::widgets::{button, move_choices, prompt};

/// What the person in the seat has to do or answer now.
pub fn prompts(feed: Feed, asker: Asker) -> AnyView {
    let (lasting, has_errands) = (lasting(feed), feed.part(|board| board.is_playing && !board.senses.equipment.robot));
    let words = Memo::new(move |_| errand(&lasting.read()).filter(|_| has_errands.get()));
    view! {
        <p class="errand" role="status" node_ref=revealed_with(words)>{words}</p>
        {question(feed, asker)}
        {trouble(feed)}
    }
    .into_any()
}

/// For the seat's card.
pub fn guidance(feed: Feed, asker: Asker) -> AnyView {
    let can_end_turn = feed.part(|board| {
        let is_to_move = board.senses.expected.as_ref().is_some_and(|expected| expected.hand_to_move);
        board.is_playing && board.senses.equipment.sight && is_to_move
    });
    let end_turn = BoardRequest::Operate { command: OperatorCommand::EndTurn };
    let is_shared = feed.part(|board| board.senses.is_shared);
    view! {
        {repair(feed, asker)}
        {move || can_end_turn.get().then(|| button(icons::LuTimer, "End my turn", asker.on_press(end_turn.clone())))}
        {move || is_shared.get().then(|| agreements(feed, asker))}
    }
    .into_any()
}

/// The latest finding and the position that it is about. It outlasts a hand that passes over the board.
fn lasting(feed: Feed) -> Memo<(Sensed, Option<ShowRequest>)> {
    Memo::new(move |shown: Option<&(Sensed, Option<ShowRequest>)>| {
        let SensesView { sensed, expected, .. } = feed.board.read().senses.clone();
        match shown {
            Some(shown) if sensed == Sensed::Nothing && shown.1 == expected => shown.clone(),
            _ => (sensed, expected),
        }
    })
}

/// With no robot, the opponent's move is the seated person's to make.
fn errand((sensed, expected): &(Sensed, Option<ShowRequest>)) -> Option<String> {
    if matches!(sensed, Sensed::Matches | Sensed::Move { .. } | Sensed::Unsure { .. } | Sensed::Mismatch { .. }) {
        return None;
    }
    let ShowRequest { last_move, chess960, .. } = expected.as_ref()?;
    let Some(last) = last_move else {
        return (*sensed == Sensed::Behind).then(|| "Set the pieces up as they stand on the screen.".to_owned());
    };
    let before: Chess = last.before.clone().into_position(CastlingMode::from_chess960(*chess960)).ok()?;
    let words = describe_move(&before, last.uci.to_move(&before).ok()?);
    (!last.by_hand).then(|| format!("Your opponent's move, to make on the board: {words}."))
}

fn question(feed: Feed, asker: Asker) -> AnyView {
    let asked = feed.part(|board| match (&board.senses.sensed, &board.senses.expected) {
        (Sensed::Unsure { moves }, Some(expected)) if board.is_playing => Some((expected.clone(), moves.clone())),
        _ => None,
    });
    let content = move || {
        let (expected, moves) = asked.get()?;
        Effect::new(|| sound::play(Sound::Prompt));
        let choose = move |uci| asker.ask(BoardRequest::Choose { id: expected.id, uci });
        Some(prompt(view! {
            {move_choices(&expected.position()?, &moves, choose)}
            <small>"If it was none of these, put the piece back or move on the screen."</small>
        }))
    };
    content.into_any()
}

/// What is wrong, if anything is.
pub fn trouble(feed: Feed) -> AnyView {
    let lasting = lasting(feed);
    let words = Memo::new(move |_| lasting.read().0.trouble());
    view! { <p class="problem sensed" role="alert" node_ref=revealed_with(words)>{words}</p> }.into_any()
}

/// For a line that has to be seen by someone who is looking at real pieces.
fn revealed_with<Words: Send + Sync + 'static>(words: Memo<Option<Words>>) -> NodeRef<leptos::html::P> {
    let line = NodeRef::<leptos::html::P>::new();
    Effect::new(move || {
        if let Some(line) = line.get().filter(|_| words.read().is_some()) {
            request_animation_frame(move || crate::browser::reveal(&line));
        }
    });
    line
}

/// What the camera sees beside what it should, if they differ.
pub fn repair(feed: Feed, asker: Asker) -> AnyView {
    let lasting = lasting(feed);
    let comparison = move || {
        let (Sensed::Mismatch { white, black, wrong }, Some(expected)) = lasting.get() else { return None };
        let discs = [(white, "disc white"), (black, "disc black")];
        let seen =
            discs.into_iter().flat_map(|(squares, class)| squares.into_iter().map(move |at| (at, class.to_owned())));
        let board: Board = expected.fen.into_setup().board;
        let wanted = board.into_iter().map(|(at, piece)| (at, piece_class(piece).to_string()));
        let vouch = BoardRequest::Operate { command: OperatorCommand::StandAsShown };
        Some(view! {
            <div class="comparison">
                {small_board("The camera sees", seen.collect(), &wrong)}
                {small_board("The game has", wanted.collect(), &wrong)}
            </div>
            <small>"No move is read until they match. You can still move on the screen."</small>
            {button(icons::LuCheck, "The pieces are right", asker.on_press(vouch))}
        })
    };
    comparison.into_any()
}

fn small_board(caption: &'static str, pieces: Vec<(Square, String)>, wrong: &[Square]) -> AnyView {
    let marks = wrong.iter().map(|&at| (at, "doubt".to_owned()));
    let put = |(at, class): (Square, String)| {
        view! { <span class=class style=placed_at((u8::from(at.file()), 7 - u8::from(at.rank())))></span> }
    };
    view! {
        <figure>
            <div class="top-view" aria-hidden="true" style="--columns:8;--rows:8">
                <span class="squares" style=placed_at((0, 0))></span>
                {marks.chain(pieces).map(put).collect_view()}
            </div>
            <figcaption>{caption}</figcaption>
        </figure>
    }
    .into_any()
}

/// A result cannot be undone, so it takes a second press.
fn agreements(feed: Feed, asker: Asker) -> AnyView {
    let take_back = move || {
        let shown = feed.board.read_untracked().senses.expected.as_ref().map(|request| request.id);
        shown.into_iter().for_each(|id| asker.ask(BoardRequest::TakeBack { id }));
    };
    let is_ending = RwSignal::new(false);
    let results =
        [("White wins", GameResult::WhiteWins), ("Draw", GameResult::Draw), ("Black wins", GameResult::BlackWins)];
    let result = move |(label, result)| button(icons::LuFlag, label, asker.on_press(BoardRequest::Conclude { result }));
    let buttons = move || {
        if is_ending.get() {
            view! { {results.map(result)} {button(icons::LuX, "Play on", move || is_ending.set(false))} }.into_any()
        } else {
            view! {
                {button(icons::LuUndo2, "Take back the last move", take_back)}
                {button(icons::LuFlag, "Enter the result", move || is_ending.set(true))}
            }
            .into_any()
        }
    };
    view! { <div class="buttons">{buttons}</div> }.into_any()
}
