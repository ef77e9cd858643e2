//! Syzygy tablebases: results inside the search, and distances at the root.

use std::cmp::{Ordering, Reverse};

use anyhow::{Context, Result, ensure};
use kempelen_engine::board::{self, Color, Move, Position, Role};
use kempelen_engine::search::{Analysis, Limits, Line, Score, Tablebase};
use shakmaty::{Bitboard, Board, ByColor, ByRole, CastlingMode, Chess, PositionError, Setup, Square};
use shakmaty_syzygy::Wdl;

/// A win that needs more plies than this since the last capture or pawn move is a draw.
const FIFTY_MOVES: i32 = 100;

pub struct Syzygy(shakmaty_syzygy::Tablebase<Chess>);

/// The same position in shakmaty, unless no game could reach it.
pub fn to_shakmaty(position: &Position, en_passant: Option<board::Square>) -> Option<Chess> {
    let by_role = ByRole::new_with(|role| Bitboard(position.role(Role::ALL[usize::from(role) - 1]).0));
    let by_color = ByColor::new_with(|color| Bitboard(position.side(color.fold_wb(Color::White, Color::Black)).0));
    let setup = Setup {
        board: Board::try_from_bitboards(by_role, by_color).ok()?,
        turn: shakmaty::Color::from_white(position.turn() == Color::White),
        castling_rights: Bitboard(position.castling_rooks().0),
        ep_square: en_passant.map(|square| Square::new(square.index() as u32)),
        ..Setup::empty()
    };
    setup.position(CastlingMode::Chess960).or_else(PositionError::ignore_impossible_check).ok()
}

impl Syzygy {
    /// Takes a list of folders, separated as in `PATH`.
    pub fn open(folders: &str) -> Result<Syzygy> {
        let mut tables = shakmaty_syzygy::Tablebase::new();
        for folder in std::env::split_paths(folders) {
            let count = tables.add_directory(&folder).with_context(|| format!("cannot read {}", folder.display()))?;
            ensure!(count > 0, "{} holds no Syzygy tables", folder.display());
        }
        Ok(Syzygy(tables))
    }

    /// The moves to search: those that the tables rank highest, and as many of the next as fill the lines asked for.
    /// The search alone knows only that a position is won, and could wander in it until the fifty moves ran out.
    pub fn rank_moves(&self, position: &Position, limits: &Limits) -> Option<Ranking> {
        if position.occupied().count() > self.max_pieces() {
            return None;
        }
        let moves = if limits.root_moves.is_empty() { &position.legal_moves()[..] } else { &limits.root_moves };
        let ranked = moves.iter().map(|&mv| Some((mv, self.rank(&position.play(mv))?)));
        let mut ranked = ranked.collect::<Option<Vec<_>>>()?;
        ranked.sort_by_key(|&(_, rank)| Reverse(rank));
        let best = ranked.iter().take_while(|&&(_, rank)| rank == ranked[0].1).count();
        ranked.truncate(best.max(limits.lines));
        Some(Ranking(ranked))
    }

    /// How good it is to have moved to `after`: quick wins, then draws, then slow losses.
    fn rank(&self, after: &Position) -> Option<i32> {
        if after.in_check() && after.legal_moves().is_empty() {
            return Some(i32::MAX);
        }
        let distance = self.0.probe_dtz(&to_shakmaty(after, after.en_passant())?).ok()?.ignore_rounding().0;
        let clock = i32::from(after.halfmove_clock());
        let plies_to_progress = if clock == 0 { 0 } else { distance.abs() };
        let in_time = distance.abs() + clock <= FIFTY_MOVES;
        Some(if in_time { -distance.signum() * (2 * FIFTY_MOVES - plies_to_progress) } else { -distance.signum() })
    }
}

/// Moves with their ranks, best first. A rank within one of zero is a draw, if only by the fifty-move rule.
pub struct Ranking(Vec<(Move, i32)>);

impl Ranking {
    pub fn moves(&self) -> Vec<Move> {
        self.0.iter().map(|&(mv, _)| mv).collect()
    }

    /// Puts the lines in the tables' order, and scores those as draws that the tables know to be.
    pub fn correct(&self, analysis: &Analysis) -> Analysis {
        let rank = |line: &Line| self.0.iter().find(|(mv, _)| *mv == line.moves[0]).map_or(0, |&(_, rank)| rank);
        let mut corrected = analysis.clone();
        corrected.lines.sort_by_key(|line| Reverse(rank(line)));
        corrected.lines.iter_mut().filter(|line| rank(line).abs() <= 1).for_each(|line| line.score = Score::DRAW);
        corrected
    }
}

impl Tablebase for Syzygy {
    fn max_pieces(&self) -> u32 {
        self.0.max_pieces() as u32
    }

    fn probe(&self, position: &Position) -> Option<Ordering> {
        Some(match self.0.probe_wdl_after_zeroing(&to_shakmaty(position, position.en_passant())?).ok()? {
            Wdl::Win => Ordering::Greater,
            Wdl::Loss => Ordering::Less,
            Wdl::CursedWin | Wdl::Draw | Wdl::BlessedLoss => Ordering::Equal,
        })
    }
}
