//! Setting up a position piece by piece.

use kempelen_archive::read_position;
use kempelen_game::Side;
use kempelen_game::notation::role_name;
use leptos::prelude::*;
use shakmaty::{Bitboard, Board, Chess, Color, Piece, Position, Role, Square};

use crate::board::{Diagram, piece_class};
use crate::problem::{FormProblem, Problem};
use crate::widgets::{button, primary_button, switch};

/// Each right with its letter in a FEN and its rook. Rights that the pieces rule out are dropped.
const CASTLING: [(&str, char, Square); 4] = [
    ("White O-O", 'K', Square::H1),
    ("White O-O-O", 'Q', Square::A1),
    ("Black O-O", 'k', Square::H8),
    ("Black O-O-O", 'q', Square::A8),
];

/// `purpose` labels the button that ends in `done`. `find_pieces` takes any few pieces, as in `Nd5 pd6`.
pub fn editor(
    from: Chess,
    orientation: RwSignal<Side>,
    is_open: RwSignal<bool>,
    purpose: &'static str,
    done: Callback<Chess>,
    find_pieces: Option<Callback<String>>,
) -> AnyView {
    let (board, hand) = (RwSignal::new(from.board().clone()), RwSignal::new(Color::White.king()));
    let black_to_move = RwSignal::new(from.turn().is_black());
    let rights = CASTLING.map(|(.., rook)| RwSignal::new(from.castles().castling_rights().contains(rook)));
    let problem = RwSignal::new(None);
    Effect::watch(move || board.track(), move |(), _, _| problem.set(None), false);

    let square = move |square: Square| {
        let label = move || format!("{square}, {}", board.read().piece_at(square).map_or("empty".to_owned(), name));
        let press = move |_| board.update(|board| place(board, square, hand.get_untracked()));
        view! { <button type="button" aria-label=label on:click=press></button> }
    };
    let from_top_left = match orientation.get_untracked() {
        Side::White => Square::flip_vertical,
        Side::Black => Square::flip_horizontal,
    };
    let spare = move |piece: Piece| {
        view! {
            <button
                type="button"
                aria-label=name(piece)
                aria-pressed=move || (hand.get() == piece).to_string()
                on:click=move |_| hand.set(piece)
            >
                <span class=piece_class(piece)></span>
            </button>
        }
    };
    let spares = [Color::White, Color::Black].into_iter().flat_map(|color| Role::ALL.map(|role| role.of(color)));
    let finish = move || {
        let board = board.get_untracked();
        let may_castle = |(&(_, letter, rook), right): (&(&str, char, Square), RwSignal<bool>)| {
            let color = Color::from_white(letter.is_uppercase());
            let is_home = board.king_of(color) == Some(color.fold_wb(Square::E1, Square::E8));
            (right.get_untracked() && is_home && board.piece_at(rook) == Some(color.rook())).then_some(letter)
        };
        let castling: String = CASTLING.iter().zip(rights).filter_map(may_castle).collect();
        let turn = if black_to_move.get_untracked() { 'b' } else { 'w' };
        match read_position(&format!("{board} {turn} {castling:-<1} -")) {
            Ok(position) => {
                done.run(position);
                is_open.set(false);
            }
            Err(reason) => problem.set(Some(Problem::new(format!("No game can reach this: {reason}.")))),
        }
    };
    let only_these = find_pieces.map(|find_pieces| {
        button(icondata_lu::LuScanSearch, "These pieces, among any others", move || {
            let pieces = board.get_untracked().into_iter().map(|(square, piece)| format!("{}{square}", piece.char()));
            find_pieces.run(pieces.collect::<Vec<_>>().join(" "));
            is_open.set(false);
        })
    });
    view! {
        <div class="archive-editor">
            <Diagram board=board.into() last_move=Signal::stored(None) orientation />
            <div class="squares" role="group" aria-label="Squares">{Square::ALL.map(from_top_left).map(square)}</div>
        </div>
        <div class="card archive-setup">
            <div class="spares" role="group" aria-label="Pieces">{spares.map(spare).collect_view()}</div>
            <small>"Choose a piece, then press a square to put it there or take it away."</small>
            {switch("Black to move", black_to_move)}
            <fieldset class="rights">
                <legend>"Castling"</legend>
                {CASTLING.iter().zip(rights).map(|((label, ..), right)| switch(label, right)).collect_view()}
            </fieldset>
            <FormProblem problem />
            <div class="archive-row">
                {primary_button(icondata_lu::LuSearch, purpose, finish)}
                {only_these}
                {button(icondata_lu::LuEraser, "Empty", move || board.set(Board::empty()))}
                {button(icondata_lu::LuX, "Cancel", move || is_open.set(false))}
            </div>
        </div>
    }
    .into_any()
}

fn name(piece: Piece) -> String {
    format!("{} {}", Side::from(piece.color).key(), role_name(piece.role))
}

/// A king moves, since a side has only one.
fn place(board: &mut Board, square: Square, piece: Piece) {
    if board.remove_piece_at(square) == Some(piece) {
        return;
    }
    for king in if piece.role == Role::King { board.by_piece(piece) } else { Bitboard::EMPTY } {
        board.discard_piece_at(king);
    }
    board.set_piece_at(square, piece);
}
