//! What people of some rating would play.

use kempelen_engine::board::Notation;
use kempelen_engine::human::{Evaluator, Mover, Network};
use kempelen_game::engines::LikelyMove;
use kempelen_game::{Line, Ply, Start};
use shakmaty::san::SanPlus;
use shakmaty::uci::UciMove;

use super::Opponents;
use crate::games::replay_for_engine;
use crate::{Error, Forbidden, Invalid, Principal};

const LISTED_MOVES: usize = 6;
const LEAST_PERCENT: f32 = 0.5;

impl Opponents {
    /// In the position after `moves` from `fen`. People answer the last few moves, so those sharpen the prediction.
    pub async fn likely_moves(
        &self,
        principal: &Principal,
        fen: &str,
        moves: Vec<UciMove>,
        rating: u16,
    ) -> Result<Vec<LikelyMove>, Error> {
        self.games.require_no_rated_game(principal).await?;
        let start = Start { fen: Some(fen.parse().map_err(Invalid::Fen)?), chess960: true };
        let line = Line::new(&start, moves.iter().copied()).map_err(Invalid::Line)?;
        if self.games.rated_game_at(line.position()).await?.is_some_and(|ply| ply >= crate::games::OPENING) {
            return Err(Forbidden::PositionInRatedGame.into());
        }
        let moves: Vec<String> = moves.iter().map(UciMove::to_string).collect();
        let game = replay_for_engine(&line.fen_at(Ply(0)).to_string(), &moves)?;
        let judge = move |_: &mut ()| Evaluator::new(Network::imitation()).judge(&game, Mover::rated(rating));
        let policy = self.predictions.run(principal.source(), judge).await?.likeliest_first();
        let likely = policy.into_iter().take(LISTED_MOVES).filter_map(|(mv, share)| {
            let uci = mv.to_uci(Notation::Chess960);
            let legal = uci.parse::<UciMove>().ok()?.to_move(line.position()).ok()?;
            let san = SanPlus::from_move(line.position().clone(), legal).to_string();
            Some(LikelyMove { uci, san, percent: 100.0 * share })
        });
        Ok(likely.filter(|likely| likely.percent >= LEAST_PERCENT).collect())
    }
}
