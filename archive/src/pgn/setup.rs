//! The start position that a game's `FEN` and `Variant` tags describe.

use shakmaty::{CastlingMode, Chess, EnPassantMode, Position, Setup, fen::Fen};

use super::{
    error::{Cause, Fault},
    header::Header,
};
use crate::game::playable;

const STANDARD_NAMES: [&str; 9] =
    ["", "standard", "chess", "standardchess", "normal", "classical", "fromposition", "odds", "oddschess"];

const CHESS960_NAMES: [&str; 9] = [
    "chess960",
    "960",
    "frc",
    "fischerandom",
    "fischerrandom",
    "fischerandomchess",
    "fischerrandomchess",
    "freestyle",
    "freestylechess",
];

fn is_among(names: &[&str], variant: &str) -> bool {
    let letters = || variant.chars().filter(|c| c.is_alphanumeric()).map(|c| c.to_ascii_lowercase());
    names.iter().any(|name| name.chars().eq(letters()))
}

pub(super) fn names_standard_chess(variant: &str) -> bool {
    is_among(&STANDARD_NAMES, variant)
}

pub(super) fn start_position(header: &Header<'_>) -> Result<Chess, Fault> {
    let is_chess960 = match header.get("Variant") {
        Some(tag) if is_among(&CHESS960_NAMES, &tag.value) => true,
        Some(tag) if !names_standard_chess(&tag.value) => return Err(tag.fault(Cause::UnsupportedVariant)),
        _ => false,
    };
    let Some(tag) = header.get("FEN").filter(|tag| tag.value != "?") else {
        if !is_chess960 {
            return Ok(Chess::new());
        }
        let setup = Chess::new().to_setup(EnPassantMode::Legal);
        return Ok(playable(setup, CastlingMode::Chess960).expect("the usual start is one of the 960"));
    };
    let bad_position = |reason| tag.fault(Cause::BadPosition(reason));
    let setup = read_setup(&tag.value).map_err(bad_position)?;
    let castling = tag.value.split_whitespace().nth(2).unwrap_or("-");
    let is_chess960 = is_chess960 || is_unlabelled_chess960(&setup, castling);
    playable(setup, CastlingMode::from_chess960(is_chess960)).map_err(bad_position)
}

/// Reads a FEN that comes without a game, or says what is wrong with it. It is Chess960 if only those rules allow its
/// castling rights.
pub fn read_position(fen: &str) -> Result<Chess, String> {
    let setup = read_setup(fen)?;
    let mode = CastlingMode::from_chess960(fits_only_chess960(&setup));
    playable(setup, mode)
}

fn read_setup(fen: &str) -> Result<Setup, String> {
    let fields: Vec<&str> = fen.split_whitespace().collect();
    fields.join(" ").parse::<Fen>().map(Fen::into_setup).map_err(|error| error.to_string())
}

fn fits_only_chess960(setup: &Setup) -> bool {
    let fits = |mode| setup.clone().position::<Chess>(mode).is_ok();
    !fits(CastlingMode::Standard) && fits(CastlingMode::Chess960)
}

/// `KQkq` with the king elsewhere is most often a careless FEN, so it counts only in a full, mirrored array.
fn is_unlabelled_chess960(setup: &Setup, castling: &str) -> bool {
    let names_files = castling.contains(|c: char| matches!(c.to_ascii_lowercase(), 'a'..='h'));
    let (white, black) = (setup.board.white(), setup.board.black());
    let is_array = white.count() == 16 && white.flip_vertical() == black;
    (names_files || is_array) && fits_only_chess960(setup)
}
