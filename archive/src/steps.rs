//! Lays a game's tree out flat, so that a page can show and step through it without knowing PGN.

use shakmaty::{Chess, EnPassantMode, Position, fen::Fen, san::SanPlus, uci::UciMove};

use crate::{Game, Line, Ply, Score, game::append_comment, view::Step};

impl Game {
    pub fn steps(&self) -> Vec<Step> {
        let mut steps = vec![Step { fen: fen(&self.start), ..Step::default() }];
        add_line(&mut steps, &self.main_line, self.start.clone(), 0, 0);
        steps
    }
}

fn fen(position: &Chess) -> String {
    Fen::from_position(position, EnPassantMode::Legal).to_string()
}

fn add_line(steps: &mut Vec<Step>, line: &Line, mut position: Chess, mut parent: usize, depth: usize) {
    let first = steps.len();
    for ply in &line.plies {
        let (before, at) = (position.clone(), steps.len());
        ply.play_on(&mut position);
        let opens_variation = at == first && depth > 0;
        if !opens_variation {
            steps[parent].next = Some(at);
        }
        steps.push(Step { parent, depth, opens_variation, fen: fen(&position), ..described(ply, &before) });
        for variation in ply.variations() {
            add_line(steps, variation, before.clone(), parent, depth + 1);
        }
        parent = at;
    }
    let last = steps.len() - 1;
    match steps.get_mut(first) {
        Some(step) => step.comment_before.clone_from(&line.comment_before),
        None => append_comment(&mut steps[last].comment, &line.comment_before),
    }
    append_comment(&mut steps[last].comment, &line.comment_after);
}

fn described(ply: &Ply, before: &Chess) -> Step {
    let played = ply.chess_move();
    Step {
        number: format!("{}{}", before.fullmoves(), before.turn().fold_wb('.', '…')),
        san: played.map_or_else(|| "--".to_owned(), |played| SanPlus::from_move(before.clone(), played).to_string()),
        uci: played.map_or(UciMove::Null, |played| played.to_uci(before.castles().mode())).to_string(),
        glyphs: ply.glyphs().to_vec(),
        comment: ply.comment().to_owned(),
        clock_seconds: ply.clock.map(|clock| clock.as_secs()),
        eval: ply.eval.map(|eval| match eval.score {
            Score::Centipawns(score) => format!("{:+.2}", f64::from(score) / 100.0),
            Score::Mate(moves) => format!("#{moves}"),
        }),
        ..Step::default()
    }
}

#[cfg(test)]
mod tests {
    use crate::Reader;

    #[test]
    fn variations_branch_from_the_position_before_their_move() {
        let pgn = "{ a } 1. e4 e5 ({ b } 1... c5 2. Nf3 (2. c3)) { c } 2. Qh5 { [%eval -0.3] } *";
        let steps = Reader::new(pgn.as_bytes()).next().unwrap().unwrap().steps();
        let links: Vec<_> = steps.iter().map(|step| (step.san.as_str(), step.parent, step.next, step.depth)).collect();
        let expected = [
            ("", 0, Some(1), 0),
            ("e4", 0, Some(2), 0),
            ("e5", 1, Some(6), 0),
            ("c5", 1, Some(4), 1),
            ("Nf3", 3, None, 1),
            ("c3", 3, None, 2),
            ("Qh5", 2, None, 0),
        ];
        assert_eq!(links, expected);
        assert_eq!([&steps[1].comment_before, &steps[3].comment_before, &steps[5].comment], ["a", "b", "c"]);
        assert_eq!((steps[3].number.as_str(), steps[6].eval.as_deref()), ("1…", Some("-0.30")));
    }
}
