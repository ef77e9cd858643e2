//! Lays a game's tree out flat, so that a page can show, step through and edit it without knowing PGN.

use std::time::Duration;

use shakmaty::{Chess, Move, Outcome, Position, san::SanPlus, uci::UciMove};

use crate::{Eval, Game, Line, Ply, Score, game::append_comment, read_position, view::Step, write_position};

impl Game {
    pub fn steps(&self) -> Vec<Step> {
        let mut steps = vec![Step { fen: write_position(&self.start), ..Step::default() }];
        add_line(&mut steps, &self.main_line, self.start.clone(), 0, 0);
        steps
    }

    /// The reverse of [`Game::steps`], with no tags. `None` if the start or a move is not legal.
    pub fn from_steps(steps: &[Step], result: Outcome) -> Option<Game> {
        let start = steps.first()?;
        let mut variations = vec![Vec::new(); steps.len()];
        for (at, step) in steps.iter().enumerate().filter(|(_, step)| step.opens_variation) {
            variations[step.parent].push(at);
        }
        let mut game = Game::new(read_position(&start.fen).ok()?, result);
        game.main_line = gather_line(steps, &variations, start.next, &mut game.end)?;
        append_comment(&mut game.main_line.comment_before, &start.comment);
        Some(game)
    }
}

impl Step {
    /// A legal move, not yet linked into a tree.
    pub fn of(before: &Chess, legal: Move) -> Step {
        let mut after = before.clone();
        after.play_unchecked(legal);
        Step { fen: write_position(&after), ..described(&Ply::new(Some(legal)), before) }
    }

    /// What `eval` says.
    pub fn score(&self) -> Option<Score> {
        let eval = self.eval.as_deref()?;
        match eval.strip_prefix('#') {
            Some(moves) => moves.parse().ok().map(Score::Mate),
            None => eval.replace('.', "").parse().ok().map(Score::Centipawns),
        }
    }

    fn ply(&self, before: &Chess) -> Option<Ply> {
        let mut ply = Ply::new(match self.uci.parse::<UciMove>().ok()? {
            UciMove::Null if !before.is_check() => None,
            uci => Some(uci.to_move(before).ok()?),
        });
        ply.clock = self
            .clock_seconds
            .map(|seconds| Duration::from_secs(seconds) + Duration::from_millis(self.clock_millis.into()));
        ply.eval = self.score().map(|score| Eval { score, depth: self.eval_depth });
        self.glyphs.iter().for_each(|&glyph| ply.add_glyph(glyph));
        ply.add_comment(&self.comment);
        Some(ply)
    }
}

/// `variations` lists, for each step, those that open a variation from it.
fn gather_line(steps: &[Step], variations: &[Vec<usize>], first: Option<usize>, position: &mut Chess) -> Option<Line> {
    let mut line = Line::default();
    for step in std::iter::successors(first, |&at| steps[at].next).map(|at| &steps[at]) {
        match line.plies.last_mut() {
            Some(previous) => previous.add_comment(&step.comment_before),
            None => append_comment(&mut line.comment_before, &step.comment_before),
        }
        let mut ply = step.ply(position)?;
        for &other in variations[step.parent].iter().filter(|_| !step.opens_variation) {
            ply.add_variation(gather_line(steps, variations, Some(other), &mut position.clone())?);
        }
        ply.play_on(position);
        line.plies.push(ply);
    }
    Some(line)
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
        steps.push(Step { parent, depth, opens_variation, fen: write_position(&position), ..described(ply, &before) });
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
        clock_millis: ply.clock.map_or(0, |clock| clock.subsec_millis()),
        eval_depth: ply.eval.and_then(|eval| eval.depth),
        eval: ply.eval.map(|eval| match eval.score {
            Score::Centipawns(score) => format!("{:+.2}", f64::from(score) / 100.0),
            Score::Mate(moves) => format!("#{moves}"),
        }),
        ..Step::default()
    }
}

#[cfg(test)]
mod tests {
    use crate::{Game, Reader};

    #[test]
    fn a_game_is_put_together_again_from_its_steps() {
        for pgn in [
            "{ a } 1. e4 $1 { [%eval -0.05,22] [%clk 1:02:03.4] b } e5 ({ c } 1... c5 2. Nf3 (2. c3)) (1... --) 2. Qh5 1-0",
            "[FEN \"1rk4r/8/8/8/8/8/8/1RK4R b HBhb - 3 20\"] 20... O-O { [%eval #-3] } 21. O-O-O *",
            "[FEN \"4k3/8/8/8/8/8/4P3/4K3 w - - 0 1\"] { No moves. } *",
        ] {
            let game = Reader::new(pgn.as_bytes()).next().unwrap().unwrap();
            assert_eq!(Game::from_steps(&game.steps(), game.result).as_ref(), Some(&game), "{pgn}");
        }
    }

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
