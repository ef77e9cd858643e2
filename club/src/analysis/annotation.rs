//! Writes a review into its game, apart from the game's own notes and in place of any earlier review.

use std::collections::{BTreeMap, HashMap};

use kempelen_analysis::review::{Assessment, Fault, Moment, Played};
use kempelen_analysis::{Check, Evaluation, Key, MainLine, Score, explain, legal_moves_of};
use kempelen_archive::{Eval, Game, Ply};
use shakmaty::san::SanPlus;
use shakmaty::{Chess, Move, Position};

/// PGN's glyphs from `!` to `?!`, of which a move may have only one.
const MOVE_GLYPHS: std::ops::RangeInclusive<u8> = 1..=6;
/// Stands before each of our variations.
const AUTHOR: &str = "Kempelen";
/// Our remark begins with the first if the move's glyph is ours too, and with the second if that is the file's.
const REMARK_OPENINGS: [&str; 2] = ["Kempelen: ", "Kempelen counts it as "];
const REMARK_ENDING: &str = " was best.";
const USUAL_RATING: u16 = 1500;

/// What the first, quick search of each position says.
pub struct FirstPass {
    pub line: MainLine,
    pub scores: Vec<Score>,
    best: Vec<Option<Move>>,
}

impl FirstPass {
    /// `evaluations` has every position of the main line in which a move can be made, by its key.
    pub fn new(game: &Game, evaluations: &HashMap<String, Evaluation>) -> FirstPass {
        let line = kempelen_learning::main_line(game);
        let best_line = |position: &Chess| evaluations.get(Key::of(position).ok()?.as_str())?.lines.first();
        let score = |position: &Chess| match position.is_checkmate() {
            true => Score::Mate(-1).for_side(position.turn()),
            false => best_line(position).map_or(Score::Centipawns(0), |line| line.score),
        };
        let best = |position: &Chess| best_line(position)?.moves.first()?.to_move(position).ok();
        FirstPass {
            scores: line.positions.iter().map(score).collect(),
            best: line.positions.iter().map(best).collect(),
            line,
        }
    }
}

/// `checks` are by the index of their move.
pub fn annotate(
    game: &mut Game,
    FirstPass { line, scores, best }: &FirstPass,
    checks: &BTreeMap<usize, Check>,
) -> Assessment {
    let played = |ply: usize| Played {
        mover: line.positions[ply].turn(),
        was_best: line.moves[ply].is_none_or(|played| best[ply] == Some(played)),
        score: scores[ply + 1],
        checked: checks.get(&ply).map(|check| [check.best.score, check.played.score]),
    };
    let moments = checks.iter().filter_map(|(&ply, check)| moment(game, line, ply, check)).collect();
    let assessment = Assessment::new(scores[0], &(0..line.moves.len()).map(played).collect::<Vec<_>>(), moments);

    for (index, (position, &score)) in line.positions.iter().zip(&assessment.scores).skip(1).enumerate() {
        let ply = game.ply_mut(index);
        remove_remark(ply);
        ply.eval = ply.eval.or((!position.is_checkmate()).then(|| eval(score)));
    }
    for moment in &assessment.moments {
        add_remark(game.ply_mut(moment.ply), moment);
        let better = legal_moves_of(&line.positions[moment.ply], &checks[&moment.ply].best.moves);
        game.add_variation(moment.ply, &better).expect("the moves were read in this position");
        game.ply_mut(moment.ply).edit_notes(|_, _, variations| {
            variations.last_mut().into_iter().for_each(|ours| AUTHOR.clone_into(&mut ours.comment_before));
        });
    }
    if game.tags.get("Annotator").is_none() {
        game.tags.set("Annotator", AUTHOR);
    }
    assessment
}

fn moment(game: &Game, line: &MainLine, ply: usize, check: &Check) -> Option<Moment> {
    let (position, better) = (&line.positions[ply], *check.best.moves.first()?);
    let fault = check.fault(position)?;
    let rating = game.tags.get(position.turn().fold_wb("WhiteElo", "BlackElo")).and_then(|rating| rating.parse().ok());
    let rating = rating.filter(|&rating| rating > 0).unwrap_or(USUAL_RATING);
    Some(Moment {
        ply,
        fault,
        loss: check.loss(position.turn()),
        explanation: explain(line, ply, check),
        better,
        better_san: SanPlus::from_move(position.clone(), better.to_move(position).ok()?).to_string(),
        rating,
        findability: line.situation(ply).findability(better, rating),
    })
}

fn add_remark(ply: &mut Ply, Moment { fault, explanation, better_san, .. }: &Moment) {
    let judgement = if ply.glyphs().iter().any(|glyph| MOVE_GLYPHS.contains(glyph)) {
        let article = if *fault == Fault::Inaccuracy { "an" } else { "a" };
        format!("{}{article} {}", REMARK_OPENINGS[1], fault.name().to_lowercase())
    } else {
        ply.add_glyph(fault.glyph());
        format!("{}{}", REMARK_OPENINGS[0], fault.name())
    };
    ply.add_comment(&format!("{judgement}. {} {better_san}{REMARK_ENDING}", explanation.sentence));
}

fn remove_remark(ply: &mut Ply) {
    ply.edit_notes(|glyphs, comment, variations| {
        variations.retain(|variation| variation.comment_before != AUTHOR);
        for opening in REMARK_OPENINGS {
            let Some((before, rest)) = comment.split_once(opening) else { continue };
            let Some((remark, after)) = rest.split_once(REMARK_ENDING) else { continue };
            let ours = Fault::ALL.into_iter().find(|fault| remark.starts_with(fault.name()));
            glyphs.retain(|&glyph| Some(glyph) != ours.map(Fault::glyph));
            *comment = format!("{}{after}", before.trim_end()).trim_start().to_owned();
        }
    });
}

fn eval(score: Score) -> Eval {
    let score = match score {
        Score::Centipawns(lead) => kempelen_archive::Score::Centipawns(lead),
        Score::Mate(moves) => kempelen_archive::Score::Mate(moves),
    };
    Eval { score, depth: None }
}
