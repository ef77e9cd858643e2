//! The start position that a game's `FEN` and `Variant` tags describe.

use shakmaty::{CastlingMode, Chess, Color, EnPassantMode, Position, Setup, fen::Fen};

use super::{
    error::{Cause, Fault},
    header::Header,
    variant::{names_chess960, names_standard_chess},
};
use crate::game::playable;

pub(super) fn start_position(header: &Header<'_>) -> Result<Chess, Fault> {
    let is_chess960 = match header.get("Variant") {
        Some(tag) if names_chess960(&tag.value) => true,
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
    let is_chess960 = is_chess960 || is_unlabelled_chess960(&setup, castling_field(&tag.value));
    playable(setup, CastlingMode::from_chess960(is_chess960)).map_err(bad_position)
}

/// Reads a FEN that comes without a game, or says what is wrong with it. A castling right or en passant square that the
/// position does not allow is dropped. It is Chess960 only if it names the rooks' files, or is such a game's start.
pub fn read_position(fen: &str) -> Result<Chess, String> {
    let setup = read_setup(fen)?;
    let mode = CastlingMode::from_chess960(is_unlabelled_chess960(&setup, castling_field(fen)));
    playable(setup, mode)
}

pub fn read_chess960_position(fen: &str) -> Result<Chess, String> {
    playable(read_setup(fen)?, CastlingMode::Chess960)
}

/// The FEN that [`read_position`] reads as this position.
pub fn write_position(position: &Chess) -> String {
    let fen = Fen::from_position(position, EnPassantMode::Legal);
    let text = fen.to_string();
    let would_lose_rights = position.castles().mode().is_chess960()
        && fits_only_chess960(fen.as_setup())
        && !is_unlabelled_chess960(fen.as_setup(), castling_field(&text));
    if !would_lose_rights {
        return text;
    }
    let rooks = fen.as_setup().castling_rights;
    let files = |color: Color| {
        let files = (rooks & color.backrank()).into_iter().rev().map(|rook| rook.file());
        files.map(move |file| color.fold_wb(file.upper_char(), file.char()))
    };
    let castling: String = files(Color::White).chain(files(Color::Black)).collect();
    text.replacen(&format!(" {} ", castling_field(&text)), &format!(" {castling} "), 1)
}

fn castling_field(fen: &str) -> &str {
    fen.split_whitespace().nth(2).unwrap_or("-")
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

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_stale_right_is_dropped_and_a_named_one_is_kept() {
        for (typed, understood) in [
            ("r3k2r/8/8/8/8/8/8/R4K1R w KQkq - 0 1", "r3k2r/8/8/8/8/8/8/R4K1R w kq - 0 1"),
            ("4k3/8/8/8/8/8/8/4K1R1 w K e6 0 1", "4k3/8/8/8/8/8/8/4K1R1 w - - 0 1"),
            ("4k3/8/8/8/8/8/8/R4K1R w HA - 0 1", "4k3/8/8/8/8/8/8/R4K1R w HA - 0 1"),
            (
                "bbqnnrkr/pppppppp/8/8/8/8/PPPPPPPP/BBQNNRKR w HFhf -",
                "bbqnnrkr/pppppppp/8/8/8/8/PPPPPPPP/BBQNNRKR w KQkq - 0 1",
            ),
        ] {
            let position = read_position(typed).unwrap();
            assert_eq!(write_position(&position), understood);
            assert_eq!(read_position(understood).unwrap(), position);
        }
    }
}
