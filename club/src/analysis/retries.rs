//! A player's second try at a move that a review has marked.

use kempelen_analysis::review::ReviewState;
use kempelen_analysis::{Key, Suspect, after, explain};
use kempelen_learning::puzzles::Retry;
use shakmaty::CastlingMode;
use shakmaty::uci::UciMove;

use super::{Analysis, Review};
use crate::{Error, LearningRule, Missing, Principal};

impl Analysis {
    /// Judges a move in place of the marked one of this index, as the review would have.
    pub async fn retry(
        &self,
        principal: &Principal,
        subject: &str,
        ply: usize,
        tried: UciMove,
    ) -> Result<Retry, Error> {
        const UNMARKED: Error = Error::NotFound(Missing::FinishedReview);
        let Review { game, state: ReviewState::Done(assessment) } = self.review(principal, subject).await? else {
            return Err(UNMARKED);
        };
        let moment = assessment.moments.into_iter().find(|moment| moment.ply == ply).ok_or(UNMARKED)?;
        let mut line = kempelen_learning::main_line(&game);
        let position = line.positions[ply].clone();
        self.may_evaluate(&Key::of(&position).map_err(Error::invalid)?).await?;
        let legal = tried.to_move(&position).map_err(|_| LearningRule::IllegalMove)?;
        let played = legal.to_uci(CastlingMode::Chess960);
        if played == moment.better {
            return Ok(Retry { is_good: true, sentence: "That is the engine's choice too.".to_owned() });
        }
        if line.moves[ply] == Some(legal) {
            return Ok(Retry {
                is_good: false,
                sentence: format!("That was the move in the game. {}", moment.explanation.sentence),
            });
        }
        (line.moves[ply], line.positions[ply + 1]) = (Some(legal), after(&position, legal));
        let tables = self.tables();
        let judge = move |analyst: &mut _| {
            let check = tables.check(analyst, &Suspect { situation: line.situation(ply), played });
            match check.fault(&position) {
                None => {
                    Retry { is_good: true, sentence: format!("That is good. The engine plays {}.", moment.better_san) }
                }
                Some(_) => {
                    let explanation = explain(&line, ply, &check);
                    // A sentence on what was missed would give the answer away.
                    let sentence = if explanation.threats.is_empty() {
                        "There is more to be had.".to_owned()
                    } else {
                        explanation.sentence
                    };
                    Retry { is_good: false, sentence }
                }
            }
        };
        self.retries.run(principal.source(), judge).await
    }
}
