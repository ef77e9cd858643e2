//! Moves as people type and hear them.

use shakmaty::san::{San, SanPlus, Suffix};
use shakmaty::{CastlingSide, Chess, Move, Position, Role};

/// Longer than any way of writing a move.
const MAX_TYPED_CHARS: usize = 24;

#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum ReadMoveError {
    #[error("Type a move, such as e4, Nf3 or g1f3.")]
    NotAMove,
    #[error("{0} is not a legal move here.")]
    Illegal(String),
    #[error("Which move do you mean: {}?", .0.join(" or "))]
    Ambiguous(Vec<String>),
}

/// Finds the one legal move that `text` names, in short or long algebraic notation or UCI.
///
/// Punctuation is optional. Case matters only where it tells a bishop (`Bc4`) from a b-pawn (`bc4`).
pub fn read_move(position: &Chess, text: &str) -> Result<Move, ReadMoveError> {
    let text = text.trim();
    if text.is_empty() || text.chars().nth(MAX_TYPED_CHARS).is_some() {
        return Err(ReadMoveError::NotAMove);
    }
    let typed: String = (text.trim_end_matches("e.p.").chars())
        .filter(|&c| c.is_alphanumeric() && !matches!(c, 'x' | 'X'))
        .map(|c| if c == '0' { 'O' } else { c })
        .collect();

    let named = |same: fn(&str, &str) -> bool| -> Vec<Move> {
        let is_named = |legal: &Move| spellings(position, *legal).iter().any(|spelling| same(spelling, &typed));
        position.legal_moves().into_iter().filter(is_named).collect()
    };
    let mut moves = named(str::eq);
    if moves.is_empty() {
        moves = named(str::eq_ignore_ascii_case);
    }
    // In Chess960 the king's destination in castling may also be an ordinary step away.
    if moves.iter().any(|named| !named.is_castle()) {
        moves.retain(|named| !named.is_castle());
    }
    match moves[..] {
        [only] => Ok(only),
        [] => Err(ReadMoveError::Illegal(text.to_owned())),
        _ => Err(ReadMoveError::Ambiguous(moves.iter().map(|&m| San::from_move(position, m).to_string()).collect())),
    }
}

/// The ways to write a move without punctuation, including those that leave out what tells it from another.
fn spellings(position: &Chess, legal: Move) -> Vec<String> {
    let (Some(from), to) = (legal.from(), legal.to()) else { return Vec::new() };
    if let Some(side) = legal.castling_side() {
        let letters = if side == CastlingSide::KingSide { "OO" } else { "OOO" };
        let king_to = side.king_to(position.turn());
        return vec![letters.to_owned(), format!("{from}{to}"), format!("{from}{king_to}"), format!("K{king_to}")];
    }
    let (file, rank, letter) = (from.file(), from.rank(), legal.role().upper_char());
    let mut spellings = vec![format!("{from}{to}"), format!("{letter}{from}{to}"), format!("{letter}{to}")];
    match legal.role() {
        Role::Pawn if legal.is_capture() => spellings.push(format!("{file}{to}")),
        Role::Pawn => spellings.push(to.to_string()),
        _ => spellings.extend([format!("{letter}{file}{to}"), format!("{letter}{rank}{to}")]),
    }
    if let Some(role) = legal.promotion() {
        spellings.extend(spellings.clone().into_iter().map(|stem| format!("{stem}{}", role.upper_char())));
    }
    spellings
}

pub fn role_name(role: Role) -> &'static str {
    match role {
        Role::Pawn => "pawn",
        Role::Knight => "knight",
        Role::Bishop => "bishop",
        Role::Rook => "rook",
        Role::Queen => "queen",
        Role::King => "king",
    }
}

/// A legal move in words, for a screen reader: "knight from g1 to f3".
pub fn describe_move(position: &Chess, legal: Move) -> String {
    let (role, to) = (role_name(legal.role()), legal.to());
    let from = legal.from().map(|square| format!(" from {square}")).unwrap_or_default();
    let mut words = match (legal.castling_side(), legal.capture()) {
        (Some(CastlingSide::KingSide), _) => "castles kingside".to_owned(),
        (Some(CastlingSide::QueenSide), _) => "castles queenside".to_owned(),
        (None, Some(_)) if legal.is_en_passant() => format!("pawn{from} takes en passant on {to}"),
        (None, Some(victim)) => format!("{role}{from} takes {} on {to}", role_name(victim)),
        (None, None) => format!("{role}{from} to {to}"),
    };
    if let Some(promotion) = legal.promotion() {
        words += &format!(", promotes to {}", role_name(promotion));
    }
    match SanPlus::from_move(position.clone(), legal).suffix {
        Some(Suffix::Check) => words + ", check",
        Some(Suffix::Checkmate) => words + ", checkmate",
        None => words,
    }
}

#[cfg(test)]
mod tests {
    use shakmaty::CastlingMode;
    use shakmaty::fen::Fen;

    use super::*;

    /// White can castle either way, promote, take en passant, take on c4 two ways and put either knight on d4.
    fn busy_position() -> Chess {
        let fen: Fen = "4k3/P7/8/4Pp2/2p5/1P1B1N2/2N5/R3K2R w KQ f6 0 1".parse().unwrap();
        fen.into_position(CastlingMode::Standard).unwrap()
    }

    #[test]
    fn moves_are_read_as_people_type_them() {
        for (typed, uci) in [
            (&["e6", " E6 ", "e5e6", "e5-e6", "e5 e6", "Pe6"][..], "e5e6"),
            (&["O-O", "0-0", "oo", "e1g1", "e1h1", "Kg1"], "e1g1"),
            (&["O-O-O", "0–0–0"], "e1c1"),
            (&["a8=Q+", "a8q", "a7a8q", "a8(Q)"], "a7a8q"),
            (&["exf6", "ef6", "exf6 e.p."], "e5f6"),
            (&["bxc4", "bc4"], "b3c4"),
            (&["Bxc4", "Bc4!?", "d3:c4"], "d3c4"),
            (&["Nfd4", "n3d4", "Nf3-d4"], "f3d4"),
        ] {
            for text in typed {
                let read = read_move(&busy_position(), text).map(|m| m.to_uci(CastlingMode::Standard).to_string());
                assert_eq!(read.as_deref(), Ok(uci), "{text}");
            }
        }
    }

    #[test]
    fn doubtful_text_is_never_guessed() {
        let error = |text| read_move(&busy_position(), text).unwrap_err().to_string();
        assert_eq!(error("Nd4"), "Which move do you mean: Ncd4 or Nfd4?");
        assert_eq!(error("a8"), "Which move do you mean: a8=Q or a8=R or a8=B or a8=N?");
        assert_eq!(error("Qd1"), "Qd1 is not a legal move here.");
        assert_eq!(error(&"e4".repeat(99)), ReadMoveError::NotAMove.to_string());
    }

    #[test]
    fn moves_are_described_in_words() {
        let position = busy_position();
        let words = |text| describe_move(&position, read_move(&position, text).unwrap());
        assert_eq!(words("Bxc4"), "bishop from d3 takes pawn on c4");
        assert_eq!(words("a8=R"), "pawn from a7 to a8, promotes to rook, check");
        assert_eq!(words("O-O-O"), "castles queenside");
    }
}
