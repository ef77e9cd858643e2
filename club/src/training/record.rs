//! A puzzle as it is stored.

use kempelen_analysis::legal_moves_of;
use kempelen_analysis::tactics::Motif;
use kempelen_archive::{Game, read_position};
use kempelen_learning::puzzles::PuzzleView;
use shakmaty::Outcome;
use shakmaty::uci::UciMove;

use crate::store::{Transaction, from_row};
use crate::{Error, LearningRule};

/// More than a lesson has, or a page remembers.
const MAX_LISTED: usize = 100;

#[derive(Default)]
pub struct PuzzleRecord {
    pub id: i64,
    pub name: String,
    pub fen: String,
    pub moves: String,
    pub motifs: i64,
    pub rating: i64,
    pub plays: i64,
    pub subject: Option<String>,
    pub ply: Option<i64>,
    pub collection: Option<i64>,
}

from_row!(PuzzleRecord { id, name, fen, moves, motifs, rating, plays, subject, ply, collection });

/// The bits are stored, so a new motif takes the next one.
pub fn bit(motif: Motif) -> i64 {
    1 << match motif {
        Motif::BackRank => 0,
        Motif::Mate => 1,
        Motif::Hanging => 2,
        Motif::Fork => 3,
        Motif::Skewer => 4,
        Motif::DiscoveredAttack => 5,
        Motif::Pin => 6,
        Motif::Trapped => 7,
        Motif::Overloaded => 8,
        Motif::Promotion => 9,
    }
}

pub fn bits(motifs: impl IntoIterator<Item = Motif>) -> i64 {
    motifs.into_iter().fold(0, |bits, motif| bits | bit(motif))
}

/// Of a list with commas between.
pub fn read_ids(list: &str) -> Result<Vec<i64>, Error> {
    let ids = list.split(',').map(str::trim).filter(|id| !id.is_empty()).take(MAX_LISTED);
    ids.map(|id| id.parse().map_err(|_| LearningRule::Wish(id.to_owned()).into())).collect()
}

impl PuzzleRecord {
    /// The opponent's move and the solution, unless they are not legal or do not end with the solver's move.
    pub fn game(&self) -> Option<Game> {
        let start = read_position(&self.fen).ok()?;
        let written: Vec<UciMove> = self.moves.split_whitespace().map(str::parse).collect::<Result<_, _>>().ok()?;
        let (moves, mut game) = (legal_moves_of(&start, &written), Game::new(start, Outcome::Unknown));
        moves.iter().try_for_each(|&legal| game.push(legal).map(drop)).ok()?;
        (moves.len() == written.len() && !moves.is_empty() && moves.len() % 2 == 0).then_some(game)
    }

    pub fn view(self, game: &Game, is_repeat: bool) -> PuzzleView {
        PuzzleView {
            id: self.id,
            steps: game.steps(),
            rating: self.rating as i32,
            motifs: Motif::ALL.into_iter().filter(|&motif| self.motifs & bit(motif) != 0).collect(),
            source: self.subject.zip(self.ply.map(|ply| ply as usize)),
            is_repeat,
        }
    }

    /// Says whether it is new.
    pub async fn insert(&self, transaction: &mut Transaction) -> sqlx::Result<bool> {
        let insert = sqlx::query(
            "INSERT INTO puzzles (name, fen, moves, motifs, rating, plays, subject, ply, collection)
             VALUES ($1, $2, $3, $4, $5, $6, $7, $8, $9) ON CONFLICT DO NOTHING",
        );
        let insert = insert.bind(&self.name).bind(&self.fen).bind(&self.moves).bind(self.motifs).bind(self.rating);
        let insert = insert.bind(self.plays).bind(self.subject.clone()).bind(self.ply).bind(self.collection);
        Ok(insert.execute(&mut **transaction).await?.rows_affected() > 0)
    }
}
