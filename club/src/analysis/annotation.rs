//! Writes a review into its game.

use std::collections::HashMap;

use kempelen_analysis::review::{Assessment, Played};
use kempelen_analysis::{Evaluation, Key, Score, Variation};
use kempelen_archive::{Eval, Game};
use shakmaty::san::SanPlus;
use shakmaty::{Chess, KnownOutcome, Move, Outcome, Position};

/// PGN's glyphs from `!` to `?!`, of which a move may have only one.
const MOVE_GLYPHS: std::ops::RangeInclusive<u8> = 1..=6;

/// The start, and the position after each move of the main line.
pub fn positions(game: &Game) -> Vec<Chess> {
    let mut positions = vec![game.start().clone()];
    for ply in game.plies() {
        let mut next = positions[positions.len() - 1].clone();
        ply.play_on(&mut next);
        positions.push(next);
    }
    positions
}

/// `evaluations` has every position of the main line in which a move can be made, by its key.
pub fn annotate(game: &mut Game, evaluations: &HashMap<String, Evaluation>) -> Assessment {
    let positions = positions(game);
    let best_line = |position: &Chess| evaluations.get(Key::of(position).ok()?.as_str())?.lines.first();
    let score_at = |index: usize| match &positions[index] {
        position if position.is_checkmate() => Score::Mate(-1).for_side(position.turn()),
        _ if index + 1 == positions.len() && is_drawn_by_rule(game, &positions) => Score::Centipawns(0),
        position => best_line(position).map_or(Score::Centipawns(0), |line| line.score),
    };
    let better: Vec<Vec<Move>> = positions.iter().map(|position| moves_of(best_line(position), position)).collect();
    let played = game.plies().iter().enumerate().map(|(index, ply)| Played {
        mover: positions[index].turn(),
        was_best: ply.chess_move().is_none_or(|played| better[index].first() == Some(&played)),
        score: score_at(index + 1),
    });
    let assessment = Assessment::new(score_at(0), &played.collect::<Vec<_>>());

    for (index, fault) in assessment.faults.iter().enumerate() {
        let ply = game.ply_mut(index);
        ply.eval = (!positions[index + 1].is_checkmate()).then(|| eval(assessment.scores[index + 1]));
        let Some((fault, &best)) = fault.zip(better[index].first()) else { continue };
        if !ply.glyphs().iter().any(|glyph| MOVE_GLYPHS.contains(glyph)) {
            ply.add_glyph(fault.glyph());
        }
        ply.add_comment(&format!("{}. {} was best.", fault.name(), SanPlus::from_move(positions[index].clone(), best)));
        game.add_variation(index, &better[index]).expect("the moves were read in this position");
    }
    game.tags.set("Annotator", "Kempelen");
    assessment
}

/// The search knows no history, so it cannot see that a player walked into a repetition.
fn is_drawn_by_rule(game: &Game, positions: &[Chess]) -> bool {
    let occurrences = positions.iter().filter(|&position| position == game.end()).count();
    game.result == Outcome::Known(KnownOutcome::Draw) && (occurrences >= 3 || game.end().halfmoves() >= 100)
}

fn moves_of(line: Option<&Variation>, start: &Chess) -> Vec<Move> {
    let mut position = start.clone();
    let moves = line.into_iter().flat_map(|line| &line.moves);
    moves.map_while(|uci| uci.to_move(&position).ok().inspect(|&legal| position.play_unchecked(legal))).collect()
}

fn eval(score: Score) -> Eval {
    let score = match score {
        Score::Centipawns(lead) => kempelen_archive::Score::Centipawns(lead),
        Score::Mate(moves) => kempelen_archive::Score::Mate(moves),
    };
    Eval { score, depth: None }
}
