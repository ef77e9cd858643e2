//! The ways people write a move: short and long algebraic, coordinates, figurines and other languages' letters.

use shakmaty::{CastlingSide, File, Rank, Role, Square};

use super::result::is_dash;

/// What a word says about a move, before the position is consulted.
#[derive(Clone, Copy, Debug)]
pub(super) enum Written {
    Normal(Normal),
    /// A pawn's capture by its files alone, as in `cd` or `cxd`.
    Files(File, File),
    Castle(CastlingSide),
    Null,
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct Normal {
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

/// English typed in capitals, or with some or all of them left out. Here `b` may be a bishop or a file, which only the position can tell.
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
                'p' if self == LOWER_CASE => Role::Pawn,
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

/// The role that each byte stands for as an English piece letter.
const PIECE_LETTERS: [Option<Role>; 256] = {
    let (mut letters, mut at) = ([None; 256], 1);
    while at < Role::ALL.len() {
        letters[Role::ALL[at].upper_char() as usize] = Some(Role::ALL[at]);
        at += 1;
    }
    letters
};

/// A shortcut for the English forms that make up nearly all moves. It agrees with [`parse`]. The word is the first
/// `len` bytes. Its shapes come in no order, so they are told apart by sums and not by branches.
#[inline(always)]
pub(super) fn parse_common(bytes: [u8; 8], len: usize) -> Option<Normal> {
    let byte = |at: usize| (u64::from_le_bytes(bytes) >> (at % 8 * 8)) as u8;
    let len = len.wrapping_sub(usize::from(byte(len.wrapping_sub(1)) == b'+'));
    let role = PIECE_LETTERS[usize::from(bytes[0])];
    let (letters, captures) =
        (usize::from(role.is_some()), usize::from((len > 2) & (byte(len.wrapping_sub(3)) == b'x')));
    let files = len.wrapping_sub(2 + letters + captures);
    let [from, to_file] = [letters, len.wrapping_sub(2)].map(|at| byte(at).wrapping_sub(b'a'));
    let to_rank = byte(len.wrapping_sub(1)).wrapping_sub(b'1');
    let fits = (files == 0) | (files == 1) & (from < 8);
    let is_common = fits & (to_file | to_rank < 8) & (role.is_some() | (files == captures));
    is_common.then(|| Normal {
        role,
        file: (files == 1).then_some(File::ALL[usize::from(from % 8)]),
        rank: None,
        to: Square::ALL[usize::from(to_rank * 8 + to_file) % 64],
        promotion: None,
    })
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
    let normal = piece_move.or_else(|| squares(None, word, language));
    normal.map(|(normal, rest)| (Written::Normal(normal), rest)).or_else(|| files(word))
}

fn files(word: &str) -> Option<(Written, &str)> {
    let (from, to, len) = match *word.as_bytes() {
        [from, b'x' | b':', to, ..] => (file(from)?, file(to)?, 3),
        [from, to, ..] => (file(from)?, file(to)?, 2),
        _ => return None,
    };
    let rest = &word[len..];
    (from.distance(to) == 1 && !rest.starts_with(char::is_alphanumeric)).then_some((Written::Files(from, to), rest))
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
    let reads = |word: &str, language| match parse(word, language) {
        Some((Written::Null, _)) | None => false,
        Some((_, rest)) => super::signs::read(rest, |_| {}),
    };
    word.contains(|c| matches!(c, '0'..='8' | 'O' | 'o'))
        && (reads(word, ENGLISH)
            || OTHER_LANGUAGES.into_iter().any(|language| reads(word, language))
            || reads(&word.to_ascii_lowercase(), LOWER_CASE))
}
