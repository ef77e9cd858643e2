//! FEN in and out, with X-FEN and Shredder castling fields.

use std::fmt::Write;

use super::{Bitboard, Color, Piece, Position, Role, Square, zobrist};

/// Move lists and the network's heads are sized for a full set.
const MAX_PIECES: u32 = 32;
const START_FEN: &str = "rnbqkbnr/pppppppp/8/8/8/8/PPPPPPPP/RNBQKBNR w KQkq - 0 1";

#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum FenError {
    #[error("a FEN has 4 to 6 fields, not {0}")]
    FieldCount(usize),
    #[error("the board must be 8 ranks of 8 squares, written with piece letters and digits")]
    Board,
    #[error("the side to move must be w or b, not {0:?}")]
    Turn(String),
    #[error("castling right {0:?} has no king and rook to go with it")]
    Castling(char),
    #[error("{0:?} is not a square that a pawn has just passed")]
    EnPassant(String),
    #[error("{0:?} is not a move count")]
    Counter(String),
    #[error("each side needs exactly one king")]
    Kings,
    #[error("a pawn stands on the first or last rank")]
    PawnOnBackRank,
    #[error("there are more than {MAX_PIECES} pieces")]
    TooManyPieces,
    #[error("the side that is not to move is in check")]
    OppositeCheck,
}

impl Position {
    pub fn start() -> Position {
        Position::from_fen(START_FEN).expect("the start position is legal")
    }

    pub fn from_fen(fen: &str) -> Result<Position, FenError> {
        let fields: Vec<&str> = fen.split_whitespace().collect();
        let (&[board, turn, castling, en_passant, ref counters @ ..], ..=6) = (fields.as_slice(), fields.len()) else {
            return Err(FenError::FieldCount(fields.len()));
        };
        let mut position = Position::empty();
        position.read_board(board)?;
        position.check_material()?;
        match turn {
            "w" => position.find_checks_and_pins(),
            "b" => position.pass_turn(),
            _ => return Err(FenError::Turn(turn.to_owned())),
        }
        if position.is_attacked(position.king(!position.turn), position.turn, position.occupied()) {
            return Err(FenError::OppositeCheck);
        }
        if castling != "-" {
            castling.chars().try_for_each(|letter| position.read_castling_right(letter))?;
        }
        if en_passant != "-" {
            position.read_en_passant(en_passant)?;
        }
        let counter = |index: usize| match counters.get(index) {
            Some(text) => text.parse::<u16>().map_err(|_| FenError::Counter((*text).to_owned())),
            None => Ok(0),
        };
        position.halfmove_clock = u8::try_from(counter(0)?).unwrap_or(u8::MAX);
        position.move_number = counter(1)?.max(1);
        Ok(position)
    }

    /// Reads a FEN as interfaces send it. It may end after any field, or in EPD operations, and a castling right or en
    /// passant square that the position no longer allows is dropped.
    pub fn from_loose_fen(fen: &str, chess960: bool) -> Result<Position, FenError> {
        let fields: Vec<&str> = fen.split_whitespace().map(|field| field.trim_end_matches(';')).collect();
        let field = |index: usize, usual| fields.get(index).copied().unwrap_or(usual);
        let counter = |index: usize, operation: &str| {
            let operand = fields.windows(2).find(|pair| pair[0] == operation).map(|pair| pair[1]);
            let is_plain = field(4, "").parse::<u16>().is_ok();
            operand.or(is_plain.then(|| field(index, ""))).and_then(|text| text.parse::<u16>().ok()).unwrap_or(0)
        };
        let (board, turn) = (field(0, "-"), field(1, "w").to_ascii_lowercase());
        let mut position =
            Position::from_fen(&format!("{board} {turn} - - {} {}", counter(4, "hmvc"), counter(5, "fmvn")))?;
        let castling =
            Some(field(2, "")).filter(|field| field.chars().all(|letter| "KQkqABCDEFGHabcdefgh-".contains(letter)));
        for letter in castling.unwrap_or_default().chars() {
            if chess960 || !position.is_stale_in_standard_chess(letter) {
                position.read_castling_right(letter).ok();
            }
        }
        position.read_en_passant(field(3, "-")).ok();
        Ok(position)
    }

    /// In Chess960 `K` and `Q` mean the outermost rook, wherever it and the king stand.
    fn is_stale_in_standard_chess(&self, letter: char) -> bool {
        let (color, rank) = if letter.is_ascii_uppercase() { (Color::White, 0) } else { (Color::Black, 7) };
        let corner = match letter.to_ascii_lowercase() {
            'k' => Square::at(7, rank),
            'q' => Square::at(0, rank),
            _ => return false,
        };
        self.king(color) != Square::at(4, rank) || !self.pieces(color, Role::Rook).contains(corner)
    }

    fn read_board(&mut self, board: &str) -> Result<(), FenError> {
        if board.split('/').count() != 8 {
            return Err(FenError::Board);
        }
        for (row, rank) in board.rsplit('/').zip(0..) {
            let mut file = 0;
            for letter in row.chars() {
                match (letter, Piece::from_letter(letter)) {
                    _ if file >= 8 => return Err(FenError::Board),
                    ('1'..='8', _) => file += letter as u8 - b'0',
                    (_, Some(piece)) => {
                        self.place((piece, Square::at(file, rank)));
                        file += 1;
                    }
                    (_, None) => return Err(FenError::Board),
                }
            }
            if file != 8 {
                return Err(FenError::Board);
            }
        }
        Ok(())
    }

    /// Composed positions with more promoted pieces than a game could reach are welcome.
    fn check_material(&self) -> Result<(), FenError> {
        if Color::ALL.into_iter().any(|color| self.pieces(color, Role::King).count() != 1) {
            Err(FenError::Kings)
        } else if self.occupied().count() > MAX_PIECES {
            Err(FenError::TooManyPieces)
        } else if (self.role(Role::Pawn) & Bitboard::BACK_RANKS).any() {
            Err(FenError::PawnOnBackRank)
        } else {
            Ok(())
        }
    }

    fn read_castling_right(&mut self, letter: char) -> Result<(), FenError> {
        let color = if letter.is_ascii_uppercase() { Color::White } else { Color::Black };
        let (king, home) = (self.king(color), Bitboard::relative_rank(color, 0));
        let mut rooks = (self.pieces(color, Role::Rook) & home).into_iter();
        let rook = match letter.to_ascii_lowercase() {
            'k' => rooks.last().filter(|&rook| rook > king),
            'q' => rooks.next().filter(|&rook| rook < king),
            file @ 'a'..='h' => rooks.find(|rook| rook.file() == file as u8 - b'a'),
            _ => None,
        };
        let wing_is_free =
            |rook: Square| (self.castling_rooks & home).into_iter().all(|other| (other > king) != (rook > king));
        let rook = rook.filter(|&rook| home.contains(king) && wing_is_free(rook)).ok_or(FenError::Castling(letter))?;
        self.castling_rooks |= rook.bit();
        self.hash ^= zobrist::right(rook);
        Ok(())
    }

    fn read_en_passant(&mut self, name: &str) -> Result<(), FenError> {
        let us = self.turn;
        let just_passed = |square: &Square| {
            Bitboard::relative_rank(us, 5).contains(*square)
                && self.pieces(!us, Role::Pawn).contains(square.ahead(!us))
                && (self.occupied() & (square.bit() | square.ahead(us).bit())).is_empty()
        };
        let square = Square::parse(name).filter(just_passed).ok_or_else(|| FenError::EnPassant(name.to_owned()))?;
        self.allow_en_passant(square);
        Ok(())
    }

    /// The position as X-FEN, which is plain FEN wherever that is unambiguous.
    pub fn to_fen(&self) -> String {
        let mut fen = String::new();
        for rank in (0..8).rev() {
            let mut gap = 0;
            for file in 0..8 {
                match self.piece_at(Square::at(file, rank)) {
                    Some(piece) => {
                        fen.extend(char::from_digit(gap, 10).filter(|_| gap > 0));
                        fen.push(piece.letter());
                        gap = 0;
                    }
                    None => gap += 1,
                }
            }
            fen.extend(char::from_digit(gap, 10).filter(|_| gap > 0));
            fen.push(if rank == 0 { ' ' } else { '/' });
        }
        let turn = if self.turn == Color::White { 'w' } else { 'b' };
        let en_passant = self.en_passant.map_or("-".to_owned(), |square| square.to_string());
        write!(fen, "{turn} {} {en_passant} {} {}", self.castling_field(), self.halfmove_clock, self.move_number)
            .expect("writing to a string cannot fail");
        fen
    }

    fn castling_field(&self) -> String {
        let mut field = String::new();
        for color in Color::ALL {
            let king = self.king(color);
            let rooks: Vec<Square> =
                (self.pieces(color, Role::Rook) & Bitboard::relative_rank(color, 0)).into_iter().collect();
            for rook in rooks.iter().rev().filter(|&&rook| self.castling_rooks.contains(rook)) {
                let letter = match (*rook > king, Some(rook) == rooks.last(), Some(rook) == rooks.first()) {
                    (true, true, _) => 'k',
                    (false, _, true) => 'q',
                    _ => char::from(b'a' + rook.file()),
                };
                field.push(if color == Color::White { letter.to_ascii_uppercase() } else { letter });
            }
        }
        if field.is_empty() { "-".to_owned() } else { field }
    }
}
