//! The ways people write a move: short and long algebraic, coordinates, figurines and other languages' letters.

use shakmaty::{CastlingSide, File, Rank, Role, Square};

use super::result::is_dash;

/// What a word says about a move, before the position is consulted.
#[derive(Clone, Copy, Debug)]
pub(super) enum Written {
    Normal(Normal),
    Castle(CastlingSide),
    Null,
}

#[derive(Clone, Copy, Debug)]
pub(super) struct Normal {
    /// `None` with no piece letter: a pawn, or whatever stands on a fully named square.
    pub role: Option<Role>,
    pub file: Option<File>,
    pub rank: Option<Rank>,
    pub to: Square,
    pub promotion: Option<Role>,
}

/// The letters for king, queen, rook, bishop and knight.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) struct Language([&'static str; 5]);

pub(super) const ENGLISH: Language = Language(["K", "Q", "R", "B", "N"]);

/// English typed with some or all capitals left out. Here `b` may be a bishop or a file, which only the position can tell.
pub(super) const LOWER_CASE: Language = Language(["k", "q", "r", "b", "n"]);

pub(super) const OTHER_LANGUAGES: [Language; 11] = [
    LOWER_CASE,
    Language(["K", "D", "T", "L", "S"]),  // German and Scandinavian
    Language(["R", "D", "T", "F", "C"]),  // French
    Language(["R", "D", "T", "A", "C"]),  // Spanish and Italian
    Language(["R", "D", "T", "B", "C"]),  // Portuguese
    Language(["R", "D", "T", "N", "C"]),  // Romanian
    Language(["K", "D", "T", "L", "P"]),  // Dutch
    Language(["K", "H", "W", "G", "S"]),  // Polish
    Language(["K", "D", "V", "S", "J"]),  // Czech and Slovak
    Language(["K", "V", "B", "F", "H"]),  // Hungarian
    Language(["Кр", "Ф", "Л", "С", "К"]), // Russian
];

const ROLES: [Role; 6] = [Role::King, Role::Queen, Role::Rook, Role::Bishop, Role::Knight, Role::Pawn];

impl Language {
    fn piece(self, text: &str) -> Option<(Role, &str)> {
        let letter = self.0.iter().zip(ROLES).find_map(|(letter, role)| Some((role, text.strip_prefix(letter)?)));
        letter.or_else(|| {
            let mut chars = text.chars();
            let role = match chars.next()? {
                'P' => Role::Pawn,
                figurine @ '♔'..='♟' => ROLES[(figurine as usize - '♔' as usize) % ROLES.len()],
                _ if self == LOWER_CASE => return ENGLISH.piece(text),
                _ => return None,
            };
            Some((role, chars.as_str()))
        })
    }
}

fn file(byte: u8) -> Option<File> {
    matches!(byte, b'a'..=b'h').then(|| File::new(u32::from(byte - b'a')))
}

fn rank(byte: u8) -> Option<Rank> {
    matches!(byte, b'1'..=b'8').then(|| Rank::new(u32::from(byte - b'1')))
}

/// A shortcut for the English forms that make up nearly all moves. It agrees with [`parse`].
#[inline(always)]
pub(super) fn parse_common(word: &str) -> Option<Normal> {
    let bytes = word.as_bytes();
    let [before @ .., to_file, to_rank] = bytes.strip_suffix(b"+").unwrap_or(bytes) else { return None };
    let to = Square::from_coords(file(*to_file)?, rank(*to_rank)?);
    let piece = |letter| match letter {
        b'N' => Some(Role::Knight),
        b'B' => Some(Role::Bishop),
        b'R' => Some(Role::Rook),
        b'Q' => Some(Role::Queen),
        b'K' => Some(Role::King),
        _ => None,
    };
    let (role, file) = match *before {
        [] => (None, None),
        [from @ b'a'..=b'h', b'x'] => (None, file(from)),
        [letter] | [letter, b'x'] => (Some(piece(letter)?), None),
        [letter, from] | [letter, from, b'x'] => (Some(piece(letter)?), Some(file(from)?)),
        _ => return None,
    };
    Some(Normal { role, file, rank: None, to, promotion: None })
}

/// The move that `word` starts with, and the signs after it.
pub(super) fn parse(word: &str, language: Language) -> Option<(Written, &str)> {
    if let Some(castling) = castling(word) {
        return Some(castling);
    }
    let null = ["--", "Z0", "0000", "@@@@"].iter().find_map(|null| word.strip_prefix(null));
    if let Some(rest) = null.filter(|rest| rest.is_empty() || rest.starts_with(['!', '?'])) {
        return Some((Written::Null, rest));
    }
    let piece_move = language.piece(word).and_then(|(role, rest)| squares(Some(role), rest, language));
    piece_move.or_else(|| squares(None, word, language)).map(|(normal, rest)| (Written::Normal(normal), rest))
}

fn castling(word: &str) -> Option<(Written, &str)> {
    fn ring(text: &str) -> Option<&str> {
        text.strip_prefix(['O', 'o', '0', 'О'])
    }
    fn next_ring(text: &str) -> Option<&str> {
        ring(text.strip_prefix(is_dash).unwrap_or(text))
    }
    let rest = next_ring(ring(word)?)?;
    match next_ring(rest) {
        Some(rest) if next_ring(rest).is_some() => None,
        Some(rest) => Some((Written::Castle(CastlingSide::QueenSide), rest)),
        None => Some((Written::Castle(CastlingSide::KingSide), rest)),
    }
}

/// Reads what follows the piece letter.
pub(super) fn squares(role: Option<Role>, text: &str, language: Language) -> Option<(Normal, &str)> {
    fn coordinates(text: &str) -> (Option<File>, Option<Rank>, &str) {
        let file = text.bytes().next().and_then(file);
        let text = &text[usize::from(file.is_some())..];
        let rank = text.bytes().next().and_then(rank);
        (file, rank, &text[usize::from(rank.is_some())..])
    }
    let (first_file, first_rank, after_first) = coordinates(text);
    let second = after_first.strip_prefix(|c| matches!(c, 'x' | 'X' | ':' | '×') || is_dash(c)).unwrap_or(after_first);
    let (file, rank, to, rest) = match coordinates(second) {
        (Some(file), Some(rank), rest) => (first_file, first_rank, Square::from_coords(file, rank), rest),
        _ => (None, None, Square::from_coords(first_file?, first_rank?), after_first),
    };
    let rest = rest.strip_prefix(':').unwrap_or(rest);
    let may_promote = role.is_none_or(|role| role == Role::Pawn) && matches!(to.rank(), Rank::First | Rank::Eighth);
    let promoted = rest.strip_prefix(['=', '/', '(']).unwrap_or(rest);
    let piece = || language.piece(promoted).or_else(|| LOWER_CASE.piece(promoted));
    Some(match may_promote.then(piece).flatten() {
        Some((piece, rest)) => (Normal { role, file, rank, to, promotion: Some(piece) }, rest.trim_start_matches(')')),
        None => (Normal { role, file, rank, to, promotion: None }, rest),
    })
}

/// Whether `word` has the form of a move in any language.
pub(super) fn looks_like_move(word: &str) -> bool {
    let reads = |language| match parse(word, language) {
        Some((Written::Null, _)) | None => false,
        Some((_, rest)) => super::signs::read(rest, |_| {}),
    };
    word.contains(|c| matches!(c, '0'..='8' | 'O' | 'o')) && (reads(ENGLISH) || OTHER_LANGUAGES.into_iter().any(reads))
}
