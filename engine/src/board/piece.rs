use std::ops::Not;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Color {
    White,
    Black,
}

impl Color {
    pub const ALL: [Color; 2] = [Color::White, Color::Black];

    #[inline(always)]
    pub const fn index(self) -> usize {
        self as usize
    }
}

impl Not for Color {
    type Output = Color;

    #[inline(always)]
    fn not(self) -> Color {
        match self {
            Color::White => Color::Black,
            Color::Black => Color::White,
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Role {
    Pawn,
    Knight,
    Bishop,
    Rook,
    Queen,
    King,
}

impl Role {
    pub const ALL: [Role; 6] = [Role::Pawn, Role::Knight, Role::Bishop, Role::Rook, Role::Queen, Role::King];

    #[inline(always)]
    pub const fn index(self) -> usize {
        self as usize
    }

    /// The schoolbook value in centipawns. The king has none, since it is never traded.
    #[inline(always)]
    pub const fn value(self) -> i32 {
        [100, 300, 300, 500, 900, 0][self.index()]
    }

    pub const fn letter(self) -> char {
        ['p', 'n', 'b', 'r', 'q', 'k'][self.index()]
    }
}

/// One flat enum, so that `Option<Piece>` is a byte and tables indexed by it need no bounds check.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Piece {
    WhitePawn,
    BlackPawn,
    WhiteKnight,
    BlackKnight,
    WhiteBishop,
    BlackBishop,
    WhiteRook,
    BlackRook,
    WhiteQueen,
    BlackQueen,
    WhiteKing,
    BlackKing,
}

impl Piece {
    pub const COUNT: usize = 12;

    #[inline(always)]
    pub const fn new(color: Color, role: Role) -> Piece {
        use Piece::*;
        const BY_COLOR: [[Piece; 6]; 2] = [
            [WhitePawn, WhiteKnight, WhiteBishop, WhiteRook, WhiteQueen, WhiteKing],
            [BlackPawn, BlackKnight, BlackBishop, BlackRook, BlackQueen, BlackKing],
        ];
        BY_COLOR[color.index()][role.index()]
    }

    #[inline(always)]
    pub const fn index(self) -> usize {
        self as usize
    }

    #[inline(always)]
    pub const fn color(self) -> Color {
        if self.index() & 1 == 0 { Color::White } else { Color::Black }
    }

    #[inline(always)]
    pub const fn role(self) -> Role {
        match self.index() >> 1 {
            0 => Role::Pawn,
            1 => Role::Knight,
            2 => Role::Bishop,
            3 => Role::Rook,
            4 => Role::Queen,
            _ => Role::King,
        }
    }

    /// The FEN letter: upper case for White.
    pub const fn letter(self) -> char {
        match self.color() {
            Color::White => self.role().letter().to_ascii_uppercase(),
            Color::Black => self.role().letter(),
        }
    }

    pub fn from_letter(letter: char) -> Option<Piece> {
        let color = if letter.is_ascii_uppercase() { Color::White } else { Color::Black };
        let role = Role::ALL.into_iter().find(|role| role.letter() == letter.to_ascii_lowercase())?;
        Some(Piece::new(color, role))
    }
}
