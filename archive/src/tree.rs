//! Editing a tree of moves. Its steps keep their numbers until it is laid out again.

use std::collections::HashSet;

use shakmaty::san::SanPlus;
use shakmaty::uci::UciMove;

use crate::game::append_comment;
use crate::read_position;
use crate::view::Step;

/// The moves that lead to a step, in SAN. Unlike a step's number, it means the same after other people's edits.
pub type Path = Vec<String>;

/// Follows a move in a path once for each earlier variation that begins with the same move.
const AGAIN: &str = "'";

pub struct Tree {
    /// Of their links, only `parent` is kept true.
    steps: Vec<Step>,
    /// The moves from each step, the main one first.
    children: Vec<Vec<usize>>,
}

impl Tree {
    pub fn new(steps: &[Step]) -> Tree {
        let mut children = vec![Vec::new(); steps.len()];
        for (at, step) in steps.iter().enumerate().skip(1) {
            children[step.parent].push(at);
        }
        Tree { steps: steps.to_vec(), children }
    }

    /// Plays moves for as long as they are legal, and returns where they lead.
    pub fn play(&mut self, mut at: usize, moves: &[UciMove]) -> usize {
        for uci in moves {
            let Ok(position) = read_position(&self.steps[at].fen) else { break };
            let Ok(legal) = uci.to_move(&position) else { break };
            at = self.step_to(at, &Step::of(&position, legal));
        }
        at
    }

    /// Goes along a line from the start, and puts back any of its moves that were deleted.
    pub fn follow(&mut self, line: &[Step]) -> usize {
        line.iter().fold(0, |at, step| self.step_to(at, step))
    }

    /// Goes along a path, and adds any of its moves that are missing. `None` if one is not legal.
    pub fn walk(&mut self, path: &[String]) -> Option<usize> {
        path.iter().try_fold(0, |at, name| {
            self.child_named(at, name).or_else(|| {
                let position = read_position(&self.steps[at].fen).ok()?;
                let legal = name.trim_end_matches(AGAIN).parse::<SanPlus>().ok()?.san.to_move(&position).ok()?;
                Some(self.step_to(at, &Step::of(&position, legal)))
            })
        })
    }

    pub fn find(&self, path: &[String]) -> Option<usize> {
        path.iter().try_fold(0, |at, name| self.child_named(at, name))
    }

    pub fn path_to(&self, at: usize) -> Path {
        let name = |at: usize| {
            let step = &self.steps[at];
            step.san.clone() + &AGAIN.repeat(self.matches(step.parent, step).take_while(|&other| other != at).count())
        };
        self.way_to(at).into_iter().map(name).collect()
    }

    pub fn step_mut(&mut self, at: usize) -> &mut Step {
        &mut self.steps[at]
    }

    /// The moves from a step, the main one first.
    pub fn children(&self, at: usize) -> &[usize] {
        &self.children[at]
    }

    /// The place of a move among its alternatives, where 0 is the main one.
    pub fn rank(&self, at: usize) -> usize {
        self.children[self.steps[at].parent].iter().position(|&child| child == at).unwrap_or(0)
    }

    /// A move with all that follows it, after the bare moves that lead to it.
    pub fn branch(&self, at: usize) -> Tree {
        let mut branch = Tree { steps: self.steps.clone(), children: self.children.clone() };
        for on_the_way in self.way_to(at) {
            let parent = &mut branch.steps[self.steps[on_the_way].parent];
            (parent.comment, parent.comment_before, parent.glyphs) = Default::default();
            branch.children[self.steps[on_the_way].parent] = vec![on_the_way];
        }
        branch
    }

    /// Puts a [`Tree::branch`] back, with its move of this ply at this rank. Nothing that is here now is lost.
    pub fn graft(&mut self, branch: &[Step], ply: usize, rank: usize) {
        let mut places = Vec::new();
        for step in branch {
            let place = places.get(step.parent).map_or(0, |&parent| self.step_to(parent, step));
            let present = &mut self.steps[place];
            if !present.comment.contains(&step.comment) {
                append_comment(&mut present.comment, &step.comment);
            }
            if present.glyphs.is_empty() {
                present.glyphs.clone_from(&step.glyphs);
            }
            places.push(place);
        }
        // Nothing branches off before that move, so its ply is also its number.
        if let Some(&place) = places.get(ply).filter(|_| ply > 0) {
            let (now, siblings) = (self.rank(place), &mut self.children[self.steps[place].parent]);
            siblings[rank.min(now)..=now].rotate_right(1);
        }
    }

    /// PGN has a comment before a move only where a variation opens. Any other belongs to the move before.
    pub fn settle_comments(&mut self) {
        for parent in 0..self.steps.len() {
            if let Some(&main) = self.children[parent].first() {
                let before = std::mem::take(&mut self.steps[main].comment_before);
                append_comment(&mut self.steps[parent].comment, &before);
            }
        }
    }

    /// Takes in the moves and annotations of another tree with the same start.
    pub fn merge(&mut self, other: &[Step]) {
        let (mut places, mut taken) = (vec![0], HashSet::new());
        for step in other.iter().skip(1) {
            let parent = places[step.parent];
            // A variation may repeat the move that it is an alternative to.
            let known = self.matches(parent, step).find(|child| !taken.contains(child));
            let place = known.unwrap_or_else(|| self.add(parent, step));
            self.steps[place] = Step { parent, ..step.clone() };
            places.push(place);
            taken.insert(place);
        }
    }

    /// Puts the variation that `at` is in ahead of the line that it left. Says whether there was one.
    pub fn promote(&mut self, mut at: usize) -> bool {
        while at != 0 {
            let parent = self.steps[at].parent;
            if let Some(rank @ 1..) = self.children[parent].iter().position(|&child| child == at) {
                self.children[parent][..=rank].rotate_right(1);
                return true;
            }
            at = parent;
        }
        false
    }

    pub fn make_main_line(&mut self, at: usize) {
        while self.promote(at) {}
    }

    /// Drops a move with all that follows it, and returns the step before.
    pub fn delete(&mut self, at: usize) -> usize {
        let parent = self.steps[at].parent;
        self.children[parent].retain(|&child| child != at);
        parent
    }

    /// The steps in the order of a PGN, and the place of `at` among them.
    pub fn lay_out(&self, at: usize) -> (Vec<Step>, usize) {
        let mut order = vec![(0, 0)];
        self.list_line(0, 0, &mut order);
        let mut places = vec![0; self.steps.len()];
        for (place, &(step, _)) in order.iter().enumerate() {
            places[step] = place;
        }
        let link = |&(step, depth): &(usize, usize)| {
            let parent = self.steps[step].parent;
            Step {
                parent: places[parent],
                next: self.children[step].first().map(|&next| places[next]),
                depth,
                opens_variation: step != 0 && self.children[parent].first() != Some(&step),
                ..self.steps[step].clone()
            }
        };
        (order.iter().map(link).collect(), places[at])
    }

    /// Lists all that follows `from`, each step with its depth.
    fn list_line(&self, mut from: usize, depth: usize, order: &mut Vec<(usize, usize)>) {
        while let Some((&main, others)) = self.children[from].split_first() {
            order.push((main, depth));
            for &other in others {
                order.push((other, depth + 1));
                self.list_line(other, depth + 1, order);
            }
            from = main;
        }
    }

    /// The steps after the start, up to this one.
    fn way_to(&self, at: usize) -> Vec<usize> {
        let back = std::iter::successors(Some(at), |&at| Some(self.steps[at].parent));
        let mut way: Vec<usize> = back.take_while(|&at| at != 0).collect();
        way.reverse();
        way
    }

    fn child_named(&self, parent: usize, name: &str) -> Option<usize> {
        let san = name.trim_end_matches(AGAIN);
        self.children[parent].iter().copied().filter(|&child| self.steps[child].san == san).nth(name.len() - san.len())
    }

    /// Moves are compared by SAN, since UCI has two ways to castle.
    fn matches(&self, parent: usize, step: &Step) -> impl Iterator<Item = usize> {
        self.children[parent].iter().copied().filter(move |&child| self.steps[child].san == step.san)
    }

    fn step_to(&mut self, parent: usize, step: &Step) -> usize {
        let known = self.matches(parent, step).next();
        known.unwrap_or_else(|| self.add(parent, step))
    }

    fn add(&mut self, parent: usize, step: &Step) -> usize {
        let at = self.steps.len();
        self.steps.push(Step { parent, ..step.clone() });
        self.children.push(Vec::new());
        self.children[parent].push(at);
        at
    }
}

/// The moves of the main line.
pub fn main_line(steps: &[Step]) -> impl Iterator<Item = &Step> {
    steps.iter().skip(1).filter(|step| step.depth == 0)
}

/// How many moves of `line` are played on the way to `at`.
pub fn plies_along(steps: &[Step], at: usize, line: &[Step]) -> usize {
    let back = std::iter::successors(Some(at), |&at| Some(steps.get(at)?.parent)).take_while(|&at| at != 0);
    let path: Vec<&Step> = back.filter_map(|at| steps.get(at)).collect();
    path.into_iter().rev().zip(line).take_while(|(one, other)| one.san == other.san).count()
}

#[cfg(test)]
mod tests {
    use crate::Reader;

    use super::*;

    fn steps(pgn: &str) -> Vec<Step> {
        Reader::new(format!("{pgn} *").as_bytes()).next().unwrap().unwrap().steps()
    }

    /// Edits at the first step that has the move `from`, and compares with what the PGN reader makes of `after`.
    fn check(before: &str, from: &str, edit: impl FnOnce(&mut Tree, usize) -> usize, after: &str, lands_on: &str) {
        let before = steps(before);
        let mut tree = Tree::new(&before);
        let at = edit(&mut tree, before.iter().position(|step| step.san == from).unwrap());
        let (edited, at) = tree.lay_out(at);
        assert_eq!(edited, steps(after));
        assert_eq!(edited[at].san, lands_on);
    }

    fn play(moves: &'static str) -> impl FnOnce(&mut Tree, usize) -> usize {
        move |tree, at| tree.play(at, &moves.split(' ').map(|uci| uci.parse().unwrap()).collect::<Vec<_>>())
    }

    #[test]
    fn a_move_extends_a_line_follows_it_or_opens_a_variation() {
        check("e4", "e4", play("e7e5 g1f3"), "e4 e5 Nf3", "Nf3");
        check("e4 e5 Nf3", "", play("e2e4 e7e5"), "e4 e5 Nf3", "e5");
        check("e4 e5 (c5) Nf3", "e4", play("e7e6 d2d4"), "e4 e5 (c5) (e6 d4) Nf3", "d4");
        check("e4", "e4", play("e7e5 e4e5 g8f6"), "e4 e5", "e5");
        let castled = "[FEN \"4k3/8/8/8/8/8/8/4K2R w K - 0 1\"] O-O";
        check(castled, "", play("e1h1"), castled, "O-O");
    }

    #[test]
    fn a_variation_is_promoted_by_one_level_or_all_the_way() {
        let before = "e4 e5 (e6) (c5 Nf3 (c3 d5)) Bc4";
        let promote = |tree: &mut Tree, at| {
            assert!(tree.promote(at));
            at
        };
        check(before, "d5", promote, "e4 e5 (e6) (c5 c3 (Nf3) d5) Bc4", "d5");
        let make_main_line = |tree: &mut Tree, at| {
            tree.make_main_line(at);
            at
        };
        check(before, "d5", make_main_line, "e4 c5 (e5 Bc4) (e6) c3 (Nf3) d5", "d5");
    }

    #[test]
    fn the_first_variation_takes_the_place_of_a_deleted_line() {
        check("e4 e5 (c5 Nf3) (e6) Bc4", "e5", Tree::delete, "e4 c5 (e6) Nf3", "e4");
        check("e4 e5 (c5 Nf3)", "c5", Tree::delete, "e4 e5", "e4");
        check("e4", "", Tree::delete, "e4", "");
    }

    #[test]
    fn a_review_joins_the_variations_made_while_it_ran() {
        let merge = |tree: &mut Tree, at| {
            tree.merge(&steps("e4 { [%eval 0.3] } (e4 c6) f6 $2 { Mistake. } (e5 Nf3) d4"));
            at
        };
        let merged = "e4 { [%eval 0.3] } (e4 c6) f6 $2 { Mistake. } (c5) (e5 Nf3) d4";
        check("e4 f6 (c5) d4", "c5", merge, merged, "c5");
    }

    #[test]
    fn a_path_tells_apart_variations_that_begin_alike() {
        let tree = Tree::new(&steps("e4 e5 (e5 f4) Nf3"));
        assert_eq!((tree.path_to(4).join(" "), tree.path_to(5).join(" ")), ("e4 e5' f4".into(), "e4 e5 Nf3".into()));
        assert!((0..6).all(|at| tree.find(&tree.path_to(at)) == Some(at)));
    }

    #[test]
    fn a_deleted_branch_comes_back_beside_what_was_added_since() {
        let whole = Tree::new(&steps("e4 { first } e5 $1 { solid } (c5) Nf3 (f4 { bold })"));
        let branch = whole.branch(2).lay_out(0).0;
        let graft = |tree: &mut Tree, at| {
            tree.graft(&branch, 2, 0);
            at
        };
        check(
            "e4 { new } c5 (e5 { again } d4)",
            "e4",
            graft,
            "e4 { new } e5 $1 { again solid } (c5) d4 (Nf3) (f4 { bold })",
            "e4",
        );
    }

    #[test]
    fn a_game_is_found_again_in_an_edited_tree() {
        let game: Vec<Step> = main_line(&steps("e4 e5 (a6) Nf3")).cloned().collect();
        check("e4 c5", "c5", |tree, _| tree.follow(&game), "e4 c5 (e5 Nf3)", "Nf3");
        let edited = steps("e4 c5 (e5 Nf3) Nf3");
        assert_eq!([0, 2, 4, 5].map(|at| plies_along(&edited, at, &game)), [0, 1, 3, 1]);
    }
}
