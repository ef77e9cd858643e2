//! Analysis and reviews of checkers. The engine is small and fast, so it runs on the server, where the tables are.

use std::sync::Arc;

use kempelen_checkers::pdn::Record;
use kempelen_checkers::{Color, Game, Move, Position, QUIET_PLY_LIMIT};
use kempelen_checkers_engine::review::{self, Fault};
use kempelen_checkers_engine::{Searcher, Setup, hundredths_of_a_man};
use kempelen_engine::search::{Control, Limits, Score, is_decisive};
use kempelen_game::checkers::{CheckersEvaluation, CheckersSubject, ReviewedMove, Verdict};

use crate::archive::Archive;
use crate::engines::{Endgames, Engines};
use crate::games::{Games, OPENING};
use crate::platform::Platform;
use crate::pools::{self, Class, Pool, Priority};
use crate::store::Store;
use crate::{Error, Forbidden, Invalid, Missing, Principal, Resource, accounts};

const LINES: usize = 3;
const SHOWN_PLIES: usize = 8;
/// A first answer in a few hundredths of a second, and then a better one.
const QUICK_NODES: u64 = 200_000;
const DEEP_NODES: u64 = 5_000_000;
const MAX_REVIEWED_MOVES: usize = 200;
const TABLE_MEGABYTES: usize = 16;

pub struct Checkers {
    store: Store,
    games: Arc<Games>,
    archive: Arc<Archive>,
    endgames: Arc<Endgames>,
    searches: Pool<Option<Searcher>>,
}

fn verdict(score: Score, mover: Color, is_known: bool) -> Verdict {
    let for_black = hundredths_of_a_man(score) * if mover == Color::Black { 1 } else { -1 };
    match for_black {
        1.. if is_decisive(for_black) => Verdict::BlackWins,
        ..0 if is_decisive(for_black) => Verdict::WhiteWins,
        0 if is_known => Verdict::Draw,
        _ => Verdict::Lead(for_black),
    }
}

fn shown(position: &Position, moves: &[Move]) -> Vec<String> {
    position.line_notation(&moves[..moves.len().min(SHOWN_PLIES)])
}

impl Checkers {
    pub(crate) fn new(
        platform: &Platform,
        engines: &Engines,
        games: &Arc<Games>,
        archive: &Arc<Archive>,
    ) -> Arc<Checkers> {
        let class =
            Class { work: Resource::CheckersSearches, at_once: pools::shared_threads(4), waiting: 64, waiting_each: 4 };
        Arc::new(Checkers {
            store: platform.store.clone(),
            games: games.clone(),
            archive: archive.clone(),
            endgames: engines.endgames.clone(),
            searches: Pool::new(Priority::Background, class),
        })
    }

    pub async fn require_offered(&self) -> Result<(), Error> {
        accounts::require_checkers(self.store.pool()).await
    }

    /// A game of the archive, or one played here that has ended with a result.
    pub async fn game(&self, principal: &Principal, subject: CheckersSubject) -> Result<Record, Error> {
        match subject {
            CheckersSubject::Archived(id) => self.archive.checkers_game(principal, id).await,
            CheckersSubject::Played(id) => self
                .games
                .stored_for(id, principal.member())
                .await?
                .finished_checkers()?
                .ok_or(Error::NotFound(Missing::Game)),
        }
    }

    /// The position is that after `moves`, which tell of the draws that are near.
    pub async fn evaluate(
        &self,
        principal: &Principal,
        fen: &str,
        moves: &str,
        is_deep: bool,
    ) -> Result<CheckersEvaluation, Error> {
        let mut game = Game::new(Position::from_fen(fen).map_err(Error::invalid)?);
        for text in moves.split_whitespace().take(2 * QUIET_PLY_LIMIT) {
            game.play(game.position().parse_move(text).map_err(Error::invalid)?);
        }
        self.require_offered().await?;
        self.games.require_no_rated_game(principal).await?;
        if self.games.rated_checkers_at(game.position()).await?.is_some_and(|ply| ply >= OPENING) {
            return Err(Forbidden::PositionInRatedGame.into());
        }
        let (position, tables) = (*game.position(), self.endgames.get());
        let (tables_percent, is_known) =
            (tables.as_ref().err().copied(), tables.as_ref().is_ok_and(|it| it.probe(&position).is_some()));
        let limits =
            Limits { nodes: Some(if is_deep { DEEP_NODES } else { QUICK_NODES }), lines: LINES, ..Limits::default() };
        let analysis =
            self.search(principal, move |searcher, control| searcher.search(&game, &limits, control)).await?;
        let lines = analysis
            .lines
            .iter()
            .map(|line| (verdict(line.score, position.turn(), is_known), shown(&position, &line.moves)));
        Ok(CheckersEvaluation { lines: lines.collect(), depth: (!is_known).then_some(analysis.depth), tables_percent })
    }

    /// One judgement for each move of the main line. It takes a second or two, so it is not stored.
    pub async fn review(&self, principal: &Principal, subject: CheckersSubject) -> Result<Vec<ReviewedMove>, Error> {
        self.require_offered().await?;
        self.games.require_no_rated_game(principal).await?;
        let record = self.game(principal, subject).await?;
        let (start, moves, positions) = (Game::new(record.start), record.main_line(), record.positions());
        if !(1..=2 * MAX_REVIEWED_MOVES).contains(&moves.len()) {
            return Err(Invalid::ReviewLength { moves: MAX_REVIEWED_MOVES }.into());
        }
        let tables = self.endgames.get().ok();
        let judgements =
            self.search(principal, move |searcher, control| review::review(searcher, start, &moves, control)).await?;
        let reviewed = judgements.into_iter().zip(&positions).map(|(judgement, before)| ReviewedMove {
            after: verdict(
                judgement.score,
                before.turn(),
                tables.as_ref().is_some_and(|it| it.probe(before).is_some()),
            ),
            fault: judgement.fault.map(|(fault, better)| {
                let glyph = match fault {
                    Fault::Inaccuracy => 6,
                    Fault::Mistake => 2,
                    Fault::Blunder => 4,
                };
                (glyph, shown(before, &better))
            }),
        });
        Ok(reviewed.collect())
    }

    /// Each begins afresh, so that the same question gets the same answer.
    async fn search<T: Send + 'static>(
        &self,
        principal: &Principal,
        work: impl FnOnce(&mut Searcher, Control<'_, Move>) -> T + Send + 'static,
    ) -> Result<T, Error> {
        let endgames = self.endgames.get().ok();
        let searching = self.searches.run_cancellable(principal.source(), move |searcher, stop| {
            let searcher = searcher.get_or_insert_with(|| Searcher::new(Setup::new(TABLE_MEGABYTES)));
            searcher.reset();
            searcher.use_endgames(endgames);
            work(searcher, Control { stop, ..Control::untimed() })
        });
        searching.await
    }
}
