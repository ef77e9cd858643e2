//! The site's icon: the club's logo, or a knight on its colour.

use anyhow::{Context, Result};
use resvg::tiny_skia::{Color, FilterQuality, Pixmap, PixmapPaint, Transform};

use super::drawing::paint_piece;

/// A phone may cut away all but the middle of a maskable icon.
const MASKABLE_SHARE: f32 = 0.62;
const KNIGHT_SHARE: f32 = 0.84;

/// `colour` is written as `#1f6b4a`, and `logo` is a square PNG.
pub fn png(pixels: u32, colour: &str, logo: Option<&[u8]>, is_maskable: bool) -> Result<Vec<u8>> {
    let mut icon = Pixmap::new(pixels, pixels).context("it has a size")?;
    let usual_share = if logo.is_some() { 1.0 } else { KNIGHT_SHARE };
    let side = pixels as f32 * if is_maskable { MASKABLE_SHARE } else { usual_share };
    let margin = (pixels as f32 - side) / 2.0;
    match logo.map(Pixmap::decode_png).transpose()? {
        Some(logo) => {
            // A logo is made for paper, and would be lost on a dark screen.
            icon.fill(Color::WHITE);
            let scale = side / logo.width() as f32;
            let (paint, placed) = (
                PixmapPaint { quality: FilterQuality::Bicubic, ..PixmapPaint::default() },
                Transform::from_scale(scale, scale),
            );
            icon.draw_pixmap(0, 0, logo.as_ref(), &paint, placed.post_translate(margin, margin), None);
        }
        None => {
            let [_, red, green, blue] = u32::from_str_radix(colour.trim_start_matches('#'), 16)?.to_be_bytes();
            icon.fill(Color::from_rgba8(red, green, blue, u8::MAX));
            paint_piece("white-knight", &mut icon.as_mut(), (margin, margin), side)?;
        }
    }
    Ok(icon.encode_png()?)
}
