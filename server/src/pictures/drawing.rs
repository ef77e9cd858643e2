//! Draws positions as PNG and GIF. Each kind of square is painted once, and a board is put together from those.

use std::borrow::Cow;
use std::sync::LazyLock;

use anyhow::{Context, Result};
use kempelen_game::view::Picture;
use kempelen_game::{MoveCode, Side};
use resvg::tiny_skia::{Color, Paint, Pixmap, PixmapMut, Rect, Transform};
use resvg::usvg;

use crate::web::assets;

const SQUARE: usize = 64;
const BOARD: usize = 8 * SQUARE;
/// The usual board's light and dark, and each under the last move's mark.
const GROUNDS: [[u8; 3]; 4] = [[0xee, 0xdc, 0xbb], [0xb4, 0x8a, 0x63], [0xd2, 0xd3, 0x74], [0xb2, 0xa6, 0x44]];
/// In the order of shakmaty's roles, and then those of checkers.
const SHAPES: [&str; 8] = ["pawn", "knight", "bishop", "rook", "queen", "king", "disc", "crowned-disc"];
const DISC: usize = 6;
/// Each shape in two colours, and none.
const CONTENTS: usize = 2 * SHAPES.len() + 1;
/// In hundredths of a second.
const MOVE_SHOWN_FOR: u16 = 90;
const END_SHOWN_FOR: u16 = 400;

/// Every square that there can be, one below the other, as places in one palette.
struct Tiles {
    pixels: Vec<u8>,
    palette: Vec<u8>,
}

static TILES: LazyLock<Tiles> = LazyLock::new(|| paint_tiles().expect("the pieces are built in"));

/// Which tile each square has, by rows from the top left.
type Layout = [usize; 64];

/// Draws the piece of this name so that it fills a square of `side` pixels at `corner`.
pub fn paint_piece(name: &str, canvas: &mut PixmapMut<'_>, corner: (f32, f32), side: f32) -> Result<()> {
    let svg = assets::file(&format!("pieces/{name}.svg")).context("there is no such piece")?;
    let art = usvg::Tree::from_data(svg, &usvg::Options::default(), &usvg::Resolvers::default())?;
    let scale = side / art.size().width();
    resvg::render(&art, Transform::from_scale(scale, scale).post_translate(corner.0, corner.1), canvas);
    Ok(())
}

fn paint_tiles() -> Result<Tiles> {
    let (count, side) = (GROUNDS.len() * CONTENTS, SQUARE as f32);
    let mut sheet = Pixmap::new(SQUARE as u32, (count * SQUARE) as u32).context("it has a size")?;
    for tile in 0..count {
        let ([red, green, blue], top, mut paint) = (GROUNDS[tile / CONTENTS], tile as f32 * side, Paint::default());
        paint.set_color(Color::from_rgba8(red, green, blue, u8::MAX));
        sheet.fill_rect(
            Rect::from_xywh(0.0, top, side, side).context("it has a size")?,
            &paint,
            Transform::identity(),
            None,
        );
        if let Some(piece) = (tile % CONTENTS).checked_sub(1) {
            let name = format!("{}-{}", Side::BOTH[piece % 2].key(), SHAPES[piece / 2]);
            paint_piece(&name, &mut sheet.as_mut(), (0.0, top), side)?;
        }
    }
    let frame = gif::Frame::from_rgba_speed(SQUARE as u16, (count * SQUARE) as u16, sheet.data_mut(), 10);
    Ok(Tiles { pixels: frame.buffer.into_owned(), palette: frame.palette.context("quantising gives one")? })
}

fn lay_out(picture: &Picture, seen_from: Side) -> Layout {
    let mut layout: Layout = std::array::from_fn(|place| (place / 8 + place % 8) % 2 * CONTENTS);
    let content = |shape: usize, side: Side| 1 + 2 * shape + usize::from(side == Side::Black);
    let marked: Vec<usize> = match picture {
        Picture::Chess { fen, last_move } => {
            let place = |square: shakmaty::Square| usize::from(square.flip_vertical());
            for (square, piece) in fen.as_setup().board.iter() {
                layout[place(square)] += content(piece.role as usize - 1, piece.color.into());
            }
            last_move.iter().flat_map(|uci| [uci.from(), uci.to()]).flatten().map(place).collect()
        }
        Picture::Checkers { fen, last_move } => {
            let place = |square: kempelen_checkers::Square| usize::from(8 * square.row() + square.column());
            for (square, piece) in fen.occupied().filter_map(|square| Some((square, fen.piece_at(square)?))) {
                layout[place(square)] += content(DISC + usize::from(piece.is_king), piece.color.into());
            }
            if let Some(MoveCode::Checkers(route)) = last_move {
                route.squares().map(place).collect()
            } else {
                Vec::new()
            }
        }
    };
    // A king of checkers can pass a square twice.
    marked.into_iter().for_each(|place| layout[place] = layout[place] % (2 * CONTENTS) + 2 * CONTENTS);
    if seen_from == Side::Black {
        layout.reverse();
    }
    layout
}

/// The pixels of these rows of squares.
fn rows(layout: &Layout, rows: std::ops::RangeInclusive<usize>) -> Vec<u8> {
    let mut pixels = Vec::new();
    for (row, line) in rows.flat_map(|row| (0..SQUARE).map(move |line| (row, line))) {
        for tile in &layout[8 * row..][..8] {
            pixels.extend_from_slice(&TILES.pixels[(tile * SQUARE + line) * SQUARE..][..SQUARE]);
        }
    }
    pixels
}

pub fn png(picture: &Picture, seen_from: Side) -> Result<Vec<u8>> {
    let mut file = Vec::new();
    let mut encoder = png::Encoder::new(&mut file, BOARD as u32, BOARD as u32);
    encoder.set_color(png::ColorType::Indexed);
    encoder.set_palette(&TILES.palette);
    let mut writer = encoder.write_header()?;
    writer.write_image_data(&rows(&lay_out(picture, seen_from), 0..=7))?;
    writer.finish()?;
    Ok(file)
}

/// Each frame has only the rows that have changed.
pub fn gif(pictures: &[Picture], seen_from: Side) -> Result<Vec<u8>> {
    let mut encoder = gif::Encoder::new(Vec::new(), BOARD as u16, BOARD as u16, &TILES.palette)?;
    encoder.set_repeat(gif::Repeat::Infinite)?;
    let mut shown = [usize::MAX; 64];
    for (number, picture) in (1..).zip(pictures) {
        let layout = lay_out(picture, seen_from);
        let mut changed = (0..64).filter(|&place| layout[place] != shown[place]).map(|place| place / 8);
        let first = changed.next().unwrap_or(0);
        let last = changed.next_back().unwrap_or(first);
        encoder.write_frame(&gif::Frame {
            delay: if number == pictures.len() { END_SHOWN_FOR } else { MOVE_SHOWN_FOR },
            top: (first * SQUARE) as u16,
            width: BOARD as u16,
            height: ((last + 1 - first) * SQUARE) as u16,
            buffer: Cow::Owned(rows(&layout, first..=last)),
            ..gif::Frame::default()
        })?;
        shown = layout;
    }
    Ok(encoder.into_inner()?)
}
