//! The layer of pieces. Each keeps its element from one position to the next, so CSS slides it.

use kempelen_checkers::{Color, Piece, Position, Square};
use kempelen_game::Side;
use leptos::prelude::*;

use super::{Hands, cell_of};
use crate::board::placed_at;

#[derive(Clone, Copy, PartialEq)]
struct Token {
    id: usize,
    piece: Piece,
    square: Square,
}

pub fn piece_name(piece: Piece) -> String {
    format!("{} {}", Side::from(piece.color).key(), if piece.is_king { "king" } else { "man" })
}

fn piece_class(piece: Piece) -> String {
    format!("piece disc {}{}", Side::from(piece.color).key(), if piece.is_king { " crowned" } else { "" })
}

/// For someone who cannot see the board.
pub fn pieces_in_words(position: &Position) -> String {
    let kinds = [Color::Black, Color::White]
        .into_iter()
        .flat_map(|color| [(color, "men", !position.kings()), (color, "kings", position.kings())]);
    let sentences = kinds.filter_map(|(color, name, kind)| {
        let squares: Vec<String> = (position.pieces(color) & kind).map(|square| square.to_string()).collect();
        (!squares.is_empty()).then(|| format!("{} {name} {}.", Side::from(color), squares.join(", ")))
    });
    sentences.collect::<Vec<_>>().join(" ")
}

/// For a board that is only looked at.
pub fn still_pieces(position: &Position, orientation: Side) -> AnyView {
    let piece = |square| {
        Some(
            view! { <span class=piece_class(position.piece_at(square)?) style=placed_at(cell_of(square, orientation))></span> },
        )
    };
    view! { <div class="pieces">{position.occupied().filter_map(piece).collect_view()}</div> }.into_any()
}

pub fn layer(hands: Hands) -> AnyView {
    let tokens = Memo::new(move |earlier: Option<&Vec<Token>>| {
        follow(earlier.map_or(&[], Vec::as_slice), &hands.position.get())
    });
    let piece = move |first: Token| {
        let token = Memo::new(move |_| {
            tokens.with(|tokens| *tokens.iter().find(|token| token.id == first.id).unwrap_or(&first))
        });
        let is_chosen = move || hands.gesture.read().path().first() == Some(&token.get().square);
        let held_at = move || hands.dragged_to.get().filter(|_| is_chosen());
        let class = move || {
            let is_jumped = hands.gesture.read().jumped().contains(token.get().square);
            piece_class(token.get().piece)
                + if held_at().is_some() {
                    " held"
                } else if is_jumped {
                    " jumped"
                } else {
                    ""
                }
        };
        let style = move || {
            let square = hands.gesture.read().head().filter(|_| is_chosen()).unwrap_or(token.get().square);
            held_at().map_or_else(
                || placed_at(cell_of(square, hands.orientation.get())),
                |(x, y)| placed_at((x - 0.5, y - 0.5)),
            )
        };
        view! { <span class=class style=style data-square=move || token.get().square.to_string()></span> }
    };
    view! { <div class="pieces" aria-hidden="true"><For each=move || tokens.get() key=|token| token.id children=piece /></div> }.into_any()
}

/// Matches each piece that appeared with one of its colour that vanished. The order of tokens never changes, since
/// moving an element in the DOM would cut its transition short.
fn follow(earlier: &[Token], position: &Position) -> Vec<Token> {
    let has_stayed = |token: &Token| position.pieces(token.piece.color).contains(token.square);
    let (stayed, mut vanished): (Vec<Token>, Vec<Token>) = earlier.iter().copied().partition(has_stayed);
    let mut new_ids = earlier.last().map_or(0, |last| last.id + 1)..;
    let token = |square| {
        let piece = position.piece_at(square)?;
        let moved = || {
            vanished.iter().position(|token| token.piece.color == piece.color).map(|index| vanished.remove(index).id)
        };
        let id = stayed
            .iter()
            .find(|token| token.square == square)
            .map(|token| token.id)
            .or_else(moved)
            .or_else(|| new_ids.next())?;
        Some(Token { id, piece, square })
    };
    let mut tokens: Vec<Token> = position.occupied().filter_map(token).collect();
    tokens.sort_unstable_by_key(|token| token.id);
    tokens
}
