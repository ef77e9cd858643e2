//! What pressing and releasing squares means. It has no DOM, so it is tested natively.

use shakmaty::uci::UciMove;
use shakmaty::{Bitboard, Board, CastlingSide, Chess, Color, Move, Position, Rank, Role, Square, attacks};

/// What the person looking at a board may do on it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Control {
    Watch,
    Move(Color),
    /// Line up a move to be played as soon as it is their turn.
    Premove(Color),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Intent {
    Play(Move),
    Premove(UciMove),
    CancelPremove,
}

#[derive(Clone, Copy)]
pub struct Situation<'a> {
    pub position: &'a Chess,
    /// The pieces as they are shown, which is after any premoves.
    pub board: &'a Board,
    pub control: Control,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Interaction {
    pub selected: Option<Square>,
    /// A pawn's move that waits for the choice of a piece.
    pub promoting: Option<(Square, Square)>,
    /// The press was on a piece already selected, so letting go there deselects it.
    pressed_again: bool,
}

/// Where the pieces will stand if the opponent lets every premove be played.
pub fn after_premoves(position: &Chess, premoves: &[UciMove]) -> Board {
    let mut board = position.board().clone();
    for premove in premoves {
        let Some((from, mut to)) = premove.from().zip(premove.to()) else { continue };
        let Some(piece) = board.remove_piece_at(from) else { continue };
        for side in
            CastlingSide::ALL.into_iter().filter(|_| piece.role == Role::King && from.rank() == piece.color.backrank())
        {
            let castles = |&rook: &Square| rook == to || (to == side.king_to(piece.color) && from.distance(to) > 1);
            if let Some(rook) = position.castles().rook(piece.color, side).filter(castles) {
                board.discard_piece_at(rook);
                board.set_piece_at(side.rook_to(piece.color), piece.color.rook());
                to = side.king_to(piece.color);
            }
        }
        board.set_piece_at(to, premove.promotion().map_or(piece, |role| role.of(piece.color)));
    }
    board
}

impl Situation<'_> {
    pub fn can_pick_up(self, square: Square) -> bool {
        match self.control {
            Control::Watch => false,
            Control::Move(own) | Control::Premove(own) => self.board.by_color(own).contains(square),
        }
    }

    /// Where the piece on `from` may be put. Castling counts both the king's destination and its rook.
    pub fn targets(self, from: Square) -> Bitboard {
        match self.control {
            _ if !self.can_pick_up(from) => Bitboard::EMPTY,
            Control::Premove(own) => self.premove_targets(own, from),
            _ => (self.position.legal_moves().into_iter())
                .filter(|legal| legal.from() == Some(from))
                .flat_map(|legal| [legal.to(), super::landing(legal)])
                .filter(|&to| to != from)
                .collect(),
        }
    }

    /// Blockers are ignored, own pieces too, since any of them may be gone by the time the move is played.
    fn premove_targets(self, own: Color, from: Square) -> Bitboard {
        let Some(piece) = self.board.piece_at(from) else { return Bitboard::EMPTY };
        let mut targets = attacks::attacks(from, piece, Bitboard::EMPTY);
        if piece.role == Role::Pawn {
            let step = own.fold_wb(8, -8);
            targets.extend(from.offset(step));
            targets.extend(from.offset(2 * step).filter(|_| from.rank() == own.relative_rank(Rank::Second)));
        }
        for side in CastlingSide::ALL.into_iter().filter(|_| piece.role == Role::King) {
            targets
                .extend(self.position.castles().rook(own, side).into_iter().flat_map(|rook| [rook, side.king_to(own)]));
        }
        targets.without(from)
    }
}

impl Interaction {
    /// A tap, a key press, or the start of a drag.
    pub fn press(&mut self, square: Square, situation: Situation<'_>) -> Option<Intent> {
        let earlier = std::mem::take(self);
        if earlier.promoting.is_some() {
            return None;
        }
        if let Some(from) = earlier.selected.filter(|&from| situation.targets(from).contains(square)) {
            return self.finish(from, square, situation);
        }
        if situation.can_pick_up(square) {
            *self = Interaction {
                selected: Some(square),
                promoting: None,
                pressed_again: earlier.selected == Some(square),
            };
            return None;
        }
        Some(Intent::CancelPremove)
    }

    /// The end of a tap or a drag, on a square or off the board.
    pub fn release(&mut self, square: Option<Square>, situation: Situation<'_>) -> Option<Intent> {
        let from = self.selected?;
        if square == Some(from) && !self.pressed_again {
            return None;
        }
        *self = Interaction::default();
        self.finish(from, square.filter(|&to| situation.targets(from).contains(to))?, situation)
    }

    pub fn promote(&mut self, role: Role, situation: Situation<'_>) -> Option<Intent> {
        let (from, to) = self.promoting.take()?;
        UciMove::Normal { from, to, promotion: Some(role) }.to_move(situation.position).ok().map(Intent::Play)
    }

    fn finish(&mut self, from: Square, to: Square, situation: Situation<'_>) -> Option<Intent> {
        let promotes = situation.board.pawns().contains(from) && Bitboard::BACKRANKS.contains(to);
        if matches!(situation.control, Control::Premove(_)) {
            // There is no time for a question when a premove is played.
            return Some(Intent::Premove(UciMove::Normal { from, to, promotion: promotes.then_some(Role::Queen) }));
        }
        if promotes {
            self.promoting = Some((from, to));
            return None;
        }
        let moves = situation.position.legal_moves();
        let mut from_here = moves.iter().copied().filter(|legal| legal.from() == Some(from));
        let direct = from_here.clone().find(|legal| legal.to() == to);
        direct.or_else(|| from_here.find(|&legal| super::landing(legal) == to)).map(Intent::Play)
    }
}

#[cfg(test)]
mod tests {
    use shakmaty::fen::Fen;
    use shakmaty::{CastlingMode, Square as S};

    use super::*;

    const WHITE_MOVES: Control = Control::Move(Color::White);

    fn position() -> Chess {
        let fen: Fen = "4k3/P7/8/8/8/2N5/4P3/R3K2R w KQ - 0 1".parse().unwrap();
        fen.into_position(CastlingMode::Standard).unwrap()
    }

    /// Runs gestures, each a press and a release, and returns the last intent.
    fn gestures(control: Control, gestures: &[(Square, Square)]) -> (Interaction, Option<String>) {
        let (position, mut interaction, mut last) = (position(), Interaction::default(), None);
        let situation = Situation { position: &position, board: position.board(), control };
        for &(down, up) in gestures {
            last = interaction.press(down, situation).or(interaction.release(Some(up), situation));
        }
        let text = last.map(|intent| match intent {
            Intent::Play(legal) => legal.to_uci(CastlingMode::Standard).to_string(),
            Intent::Premove(uci) => format!("premove {uci}"),
            Intent::CancelPremove => "cancel".to_owned(),
        });
        (interaction, text)
    }

    #[test]
    fn drags_and_taps_make_the_same_moves() {
        for (from, to, uci) in [(S::E2, S::E4, "e2e4"), (S::E1, S::G1, "e1g1"), (S::E1, S::A1, "e1c1")] {
            assert_eq!(gestures(WHITE_MOVES, &[(from, to)]).1.as_deref(), Some(uci));
            assert_eq!(gestures(WHITE_MOVES, &[(from, from), (to, to)]).1.as_deref(), Some(uci));
        }
    }

    #[test]
    fn a_selection_moves_to_another_piece_or_is_dropped() {
        assert_eq!(gestures(WHITE_MOVES, &[(S::E2, S::E2), (S::C3, S::C3)]).0.selected, Some(S::C3));
        for dropped in [&[(S::E2, S::E2), (S::E2, S::E2)][..], &[(S::E2, S::E5)]] {
            assert_eq!(gestures(WHITE_MOVES, dropped), (Interaction::default(), None));
        }
        assert_eq!(gestures(Control::Watch, &[(S::E2, S::E2)]).0.selected, None);
    }

    #[test]
    fn a_promotion_waits_for_its_piece_and_a_press_elsewhere_cancels_it() {
        let (mut interaction, intent) = gestures(WHITE_MOVES, &[(S::A7, S::A8)]);
        assert_eq!(intent, None);
        let chosen = interaction.promote(
            Role::Knight,
            Situation { position: &position(), board: position().board(), control: WHITE_MOVES },
        );
        assert!(matches!(chosen, Some(Intent::Play(legal)) if legal.promotion() == Some(Role::Knight)));
        assert_eq!(gestures(WHITE_MOVES, &[(S::A7, S::A8), (S::E2, S::E4)]), (Interaction::default(), None));
    }

    #[test]
    fn queued_premoves_show_where_the_pieces_will_stand() {
        let premoves = ["e1g1", "f1f7", "a7a8q"].map(|uci| uci.parse().unwrap());
        assert_eq!(after_premoves(&position(), &premoves).to_string(), "Q3k3/5R2/8/8/8/2N5/4P3/R5K1");
    }

    #[test]
    fn premoves_follow_geometry_alone() {
        let premove = |from, to| gestures(Control::Premove(Color::White), &[(from, to)]).1;
        assert_eq!(premove(S::C3, S::E2).as_deref(), Some("premove c3e2"));
        assert_eq!(premove(S::E2, S::D3).as_deref(), Some("premove e2d3"));
        assert_eq!(premove(S::E1, S::G1).as_deref(), Some("premove e1g1"));
        assert_eq!(premove(S::A7, S::B8).as_deref(), Some("premove a7b8q"));
        assert_eq!(premove(S::C3, S::C4), None);
        assert_eq!(premove(S::D5, S::D5).as_deref(), Some("cancel"));
    }
}
