//! A board that replays stored moves in a few nanoseconds each, and keeps the keys of its position, pawns and material.

use shakmaty::{Bitboard, CastlingMode, Chess, Color, Piece, Position, Role, Setup, Square};

use super::material::Material;
use crate::{game::playable, storage::MoveCode};

/// A piece is its role's number, plus this for Black. Zero is an empty square.
pub const BLACK: u8 = 8;
const PAWN: u8 = Role::Pawn as u8;
const KING: u8 = Role::King as u8;

// Rows of `KEYS` that no piece uses.
const CASTLING: usize = 7;
const EN_PASSANT: usize = 15;
const BLACK_TO_MOVE: u64 = 0x9E6C_63D0_676A_9A99;

/// Zobrist keys by piece and square, from SplitMix64. They are part of the index files' format.
static KEYS: [[u64; 64]; 16] = {
    let mut keys = [[0; 64]; 16];
    let mut at = 64;
    while at < 16 * 64 {
        let mut key = (at as u64).wrapping_mul(0x9E37_79B9_7F4A_7C15);
        key = (key ^ key >> 30).wrapping_mul(0xBF58_476D_1CE4_E5B9);
        key = (key ^ key >> 27).wrapping_mul(0x94D0_49BB_1331_11EB);
        keys[at / 64][at % 64] = key ^ key >> 31;
        at += 1;
    }
    keys
};

fn pawn_mask(piece: u8) -> u64 {
    u64::from(piece & 7 == PAWN).wrapping_neg()
}

/// Two positions have the same key when the rules call them the same: pieces, turn, castling rights, and a capture
/// en passant that is legal.
#[derive(Clone)]
pub struct Replay {
    squares: [u8; 64],
    key: u64,
    /// The key of the pawns alone. They never come back to a structure that they have left.
    pub structure: u64,
    pub men: u8,
    en_passant_key: u64,
    castling_rooks: u64,
    pub material: Material,
}

impl Replay {
    pub fn new(position: &Chess) -> Replay {
        let mut replay = Replay {
            squares: [0; 64],
            key: position.turn().fold_wb(0, BLACK_TO_MOVE),
            structure: 0,
            men: position.board().occupied().count() as u8,
            en_passant_key: position.legal_ep_square().map_or(0, |square| KEYS[EN_PASSANT][usize::from(square)]),
            castling_rooks: position.castles().castling_rights().0,
            material: Material::default(),
        };
        for (square, piece) in position.board().iter() {
            let piece = u8::from(piece.role) | piece.color.fold_wb(0, BLACK);
            replay.put(square.into(), piece);
            replay.material.add(piece);
        }
        for rook in position.castles().castling_rights() {
            replay.key ^= KEYS[CASTLING][usize::from(rook)];
        }
        replay
    }

    pub fn key(&self) -> u64 {
        self.key ^ self.en_passant_key
    }

    pub fn piece_at(&self, square: u8) -> u8 {
        self.squares[usize::from(square & 63)]
    }

    /// The move must be legal.
    #[inline(always)]
    pub fn play(&mut self, code: MoveCode) {
        self.en_passant_key = 0;
        let (from, to) = (code.origin(), code.target());
        let (piece, victim) = (self.squares[from], self.squares[to]);
        if code.kind() == MoveCode::PLAIN {
            // Each key is written once, since a write to memory delays the next read of it.
            let moved = KEYS[usize::from(piece & 15)][from] ^ KEYS[usize::from(piece & 15)][to];
            let taken = KEYS[usize::from(victim & 15)][to];
            self.key ^= moved ^ taken ^ BLACK_TO_MOVE;
            self.structure ^= moved & pawn_mask(piece) ^ taken & pawn_mask(victim);
            (self.squares[from], self.squares[to]) = (0, piece);
            self.material.remove(victim);
            self.men = self.men.wrapping_sub(u8::from(victim != 0));
        } else {
            self.key ^= BLACK_TO_MOVE;
            if code == MoveCode::NULL {
                return;
            }
            self.play_special(code);
        }
        let home_rank = if piece & BLACK == 0 { 0xFF } else { 0xFF << 56 };
        let touched = 1 << from | 1 << to | if piece & 7 == KING { home_rank } else { 0 };
        for rook in Bitboard(self.castling_rooks & touched) {
            self.key ^= KEYS[CASTLING][usize::from(rook)];
        }
        self.castling_rooks &= !touched;
        // Neighbours are looked at in one word, so that only a real chance of a capture costs a branch.
        let beside = |square: usize| self.squares[square & 63] ^ piece ^ BLACK;
        let misfit = beside(to + 63).min(beside(to + 1)) | (piece & 7 ^ PAWN) | (from ^ to ^ 16) as u8;
        if misfit == 0 {
            self.offer_en_passant((from + to) / 2, piece);
        }
    }

    /// Moves the pieces and counts the material, and leaves the keys as they are. It is several times as fast.
    #[inline(always)]
    pub fn move_pieces(&mut self, code: MoveCode) {
        if code.kind() == MoveCode::PLAIN {
            let piece = std::mem::take(&mut self.squares[code.origin()]);
            self.material.remove(std::mem::replace(&mut self.squares[code.target()], piece));
        } else if code != MoveCode::NULL {
            self.play_special(code);
        }
    }

    #[cold]
    fn play_special(&mut self, code: MoveCode) {
        let (from, to) = (code.origin(), code.target());
        let (piece, victim) = (self.lift(from), self.lift(to));
        match code.kind() {
            MoveCode::CASTLE => {
                let (king_file, rook_file) = if to > from { (6, 5) } else { (2, 3) };
                self.put(from & 56 | king_file, piece);
                self.put(from & 56 | rook_file, victim);
            }
            MoveCode::EN_PASSANT => {
                let pawn = self.lift(from & 56 | to & 7);
                self.material.remove(pawn);
                self.men = self.men.wrapping_sub(u8::from(pawn != 0));
                self.put(to, piece);
            }
            role => {
                self.men = self.men.wrapping_sub(u8::from(victim != 0));
                self.material.remove(victim);
                self.material.remove(piece);
                self.material.add(piece & BLACK | role);
                self.put(to, piece & BLACK | role);
            }
        }
    }

    /// A pawn has just passed this square, beside an enemy pawn. Pins and checks are left to the full rules.
    #[cold]
    fn offer_en_passant(&mut self, passed: usize, pawn: u8) {
        let mut setup = Setup::empty();
        for (square, piece) in Square::ALL.into_iter().zip(self.squares) {
            if let Ok(role) = Role::try_from(piece & 7) {
                setup.board.set_piece_at(square, Piece { role, color: Color::from_white(piece & BLACK == 0) });
            }
        }
        setup.turn = Color::from_white(pawn & BLACK != 0);
        setup.ep_square = Some(Square::ALL[passed]);
        if playable(setup, CastlingMode::Standard).is_ok_and(|position| position.legal_ep_square().is_some()) {
            self.en_passant_key = KEYS[EN_PASSANT][passed];
        }
    }

    #[inline(always)]
    fn toggle(&mut self, piece: u8, square: usize) {
        let key = KEYS[usize::from(piece & 15)][square];
        self.key ^= key;
        self.structure ^= key & pawn_mask(piece);
    }

    #[inline(always)]
    fn lift(&mut self, square: usize) -> u8 {
        let piece = std::mem::take(&mut self.squares[square]);
        self.toggle(piece, square);
        piece
    }

    #[inline(always)]
    fn put(&mut self, square: usize, piece: u8) {
        self.squares[square] = piece;
        self.toggle(piece, square);
    }
}
