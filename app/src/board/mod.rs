//! The chessboard: 64 labelled cells under a layer of pieces.

mod cells;
pub mod checkers;
mod hands;
mod interaction;
mod pieces;
mod promotion;
mod shapes;

use kempelen_game::club::Preferences;
use kempelen_game::view::Picture;
use kempelen_game::{MoveCode, Side};
use leptos::prelude::*;
use shakmaty::uci::UciMove;
use shakmaty::{Chess, File, Move, Rank, Square};

use self::hands::Hands;
pub use self::interaction::Control;
use self::pieces::Pieces;
pub use self::pieces::piece_class;
pub use self::shapes::{Pen, Shape};

/// A board to play on, by pointer or keyboard.
#[component]
pub fn ChessBoard(
    position: Memo<Chess>,
    last_move: Memo<Option<Move>>,
    #[prop(into)] orientation: Signal<Side>,
    control: Memo<Control>,
    /// The board queues and cancels them; its owner plays them.
    #[prop(optional)]
    premoves: RwSignal<Vec<UciMove>>,
    on_move: Callback<Move>,
    /// Arrows that lie under the viewer's own.
    #[prop(optional, into)]
    hints: Signal<Vec<Shape>>,
    #[prop(optional_no_strip)] pen: Option<Pen>,
    /// What is drawn on the board or at its edge.
    #[prop(optional)]
    children: Option<Children>,
) -> impl IntoView {
    let hands = Hands::new(position, orientation, control, premoves, on_move, pen);
    let shapes = move || hints.get().into_iter().chain(hands.shapes.get()).chain(hands.drawing.get()).collect();
    view! {
        <div
            class="board"
            class:playable=move || control.get() != Control::Watch
            node_ref=hands.surface
            on:pointerdown=move |event| hands.pointer_down(&event)
            on:pointermove=move |event| hands.pointer_moved(&event)
            on:pointerup=move |event| hands.pointer_up(&event)
            on:pointercancel=move |_| hands.let_go()
            on:contextmenu=|event| event.prevent_default()
            // A click must not take the focus, or the arrow keys would stop stepping through the moves.
            on:mousedown=|event| event.prevent_default()
        >
            {cells::cells(hands, last_move)}
            <Pieces board=hands.board.into() orientation drag=hands.drag />
            {shapes::layer(shapes, orientation)}
            {children.map(|children| children())}
            {promotion::picker(hands)}
        </div>
    }
    .into_any()
}

/// A board to look at.
#[component]
pub fn Diagram(
    board: Signal<shakmaty::Board>,
    last_move: Signal<Option<UciMove>>,
    #[prop(into)] orientation: Signal<Side>,
) -> impl IntoView {
    let marks = move || {
        let squares = last_move.get().into_iter().flat_map(|uci| [uci.from(), uci.to()]).flatten();
        let mark = |square| view! { <span class="mark" style=placed_at(cell_of(square, orientation.get()))></span> };
        squares.map(mark).collect_view()
    };
    view! { <div class="board" aria-hidden="true">{marks} <Pieces board orientation /></div> }.into_any()
}

/// A small board of either game.
pub fn picture(picture: Signal<Picture>, orientation: Side) -> AnyView {
    let chess = Memo::new(move |_| match picture.get() {
        Picture::Chess { fen, last_move } => Some((fen.into_setup().board, last_move)),
        Picture::Checkers { .. } => None,
    });
    if chess.read_untracked().is_some() {
        let board = Signal::derive(move || chess.get().unwrap_or_default().0);
        return view! { <Diagram board last_move=Signal::derive(move || chess.get()?.1) orientation /> }.into_any();
    }
    let content = move || {
        let Picture::Checkers { fen, last_move } = picture.get() else { return None };
        let squares = last_move
            .into_iter()
            .flat_map(|code| if let MoveCode::Checkers(route) = code { Some(route.squares()) } else { None });
        let mark =
            |square| view! { <span class="mark" style=placed_at(checkers::cell_of(square, orientation))></span> };
        Some((squares.flatten().map(mark).collect_view(), checkers::still_pieces(&fen, orientation)))
    };
    view! { <div class="board checkers" aria-hidden="true">{content}</div> }.into_any()
}

/// Classes for an ancestor of every board.
pub fn preference_classes(preferences: Preferences) -> String {
    let Preferences { colours, move_hints, coordinates, animation, .. } = preferences;
    let off = [(move_hints, " no-hints"), (coordinates, " no-coordinates"), (animation, " no-animation")];
    off.into_iter()
        .filter(|(is_on, _)| !is_on)
        .fold(format!("colours-{}", colours.key()), |classes, (_, class)| classes + class)
}

/// Where the moving piece comes to rest. For castling, [`Move::to`] is the rook's square instead.
fn landing(legal: Move) -> Square {
    match legal.castling_side() {
        Some(side) => Square::from_coords(side.king_to_file(), legal.to().rank()),
        None => legal.to(),
    }
}

/// The style that puts a mark where a move ended.
pub fn placed_after(legal: Move, orientation: Side) -> String {
    placed_at(cell_of(landing(legal), orientation))
}

/// Column and row, from the top left.
fn cell_of(square: Square, orientation: Side) -> (u8, u8) {
    let seen = if orientation == Side::White { square.flip_vertical() } else { square.flip_horizontal() };
    (seen.file().into(), seen.rank().into())
}

fn square_at((column, row): (u8, u8), orientation: Side) -> Option<Square> {
    let seen = Square::from_coords(File::try_from(column).ok()?, Rank::try_from(row).ok()?);
    Some(if orientation == Side::White { seen.flip_vertical() } else { seen.flip_horizontal() })
}

pub fn placed_at<T: std::fmt::Display>((x, y): (T, T)) -> String {
    format!("--x:{x};--y:{y}")
}
