//! The layer of pieces. Each keeps its element from one position to the next, so CSS slides it.

use kempelen_game::Side;
use kempelen_game::notation::role_name;
use leptos::prelude::*;
use shakmaty::{Board, Piece, Square};

use super::{cell_of, placed_at};

/// A piece in the hand: the square it came from, and where its centre is, in squares from the top left.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Drag {
    pub from: Square,
    pub at: (f64, f64),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
struct Token {
    id: usize,
    piece: Piece,
    square: Square,
}

pub fn piece_class(piece: Piece) -> String {
    format!("piece {} {}", Side::from(piece.color).key(), role_name(piece.role))
}

#[component]
pub fn Pieces(
    board: Signal<Board>,
    orientation: Signal<Side>,
    #[prop(optional, into)] drag: Signal<Option<Drag>>,
) -> impl IntoView {
    let tokens =
        Memo::new(move |earlier: Option<&Vec<Token>>| follow(earlier.map_or(&[], Vec::as_slice), &board.get()));
    let piece = move |first: Token| {
        let square = Memo::new(move |_| {
            tokens.with(|tokens| tokens.iter().find(|token| token.id == first.id).unwrap_or(&first).square)
        });
        let held_at = Memo::new(move |_| drag.get().filter(|drag| drag.from == square.get()).map(|drag| drag.at));
        let class = move || piece_class(first.piece) + if held_at.get().is_some() { " held" } else { "" };
        let style = move || match held_at.get() {
            Some((x, y)) => placed_at((x - 0.5, y - 0.5)),
            None => placed_at(cell_of(square.get(), orientation.get())),
        };
        view! { <span class=class style=style data-square=move || square.get().to_string()></span> }
    };
    view! {
        <div class="pieces" aria-hidden="true">
            <For each=move || tokens.get() key=|token| (token.id, token.piece) children=piece />
        </div>
    }
    .into_any()
}

/// Matches each piece that appeared with the nearest like piece that vanished. The order of tokens never changes,
/// since moving an element in the DOM would cut its transition short.
fn follow(earlier: &[Token], board: &Board) -> Vec<Token> {
    let (mut tokens, mut vanished): (Vec<Token>, Vec<Token>) =
        earlier.iter().partition(|token| board.piece_at(token.square) == Some(token.piece));
    let mut new_ids = earlier.last().map_or(0, |last| last.id + 1)..;
    for (square, piece) in board.iter() {
        if tokens.iter().any(|token| token.square == square) {
            continue;
        }
        let like = vanished.iter().enumerate().filter(|(_, token)| token.piece == piece);
        let nearest = like.min_by_key(|(_, token)| token.square.distance(square)).map(|(index, _)| index);
        let id = nearest.map(|index| vanished.swap_remove(index).id).or_else(|| new_ids.next());
        tokens.extend(id.map(|id| Token { id, piece, square }));
    }
    tokens.sort_unstable_by_key(|token| token.id);
    tokens
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn pieces_keep_their_identity_through_castling_and_captures() {
        let before = follow(&[], &"4k2r/8/8/8/8/8/8/R3K2R".parse().unwrap());
        let after = follow(&before, &"4k2R/8/8/8/8/8/8/2KR4".parse().unwrap());
        let id = |tokens: &[Token], square| tokens.iter().find(|token| token.square == square).unwrap().id;
        for (from, to) in [(Square::E1, Square::C1), (Square::A1, Square::D1), (Square::H1, Square::H8)] {
            assert_eq!(id(&before, from), id(&after, to));
        }
        assert_eq!(after.len(), 4);
    }
}
