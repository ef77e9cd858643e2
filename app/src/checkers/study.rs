//! The state of the analysis board.

use kempelen_checkers::{Move, Position};
use kempelen_game::Side;
use kempelen_game::checkers::ReviewedMove;
use leptos::prelude::*;

use super::tree::{START, Tree};

const FULL: &str = "This game has as many moves and variations as a file may. Delete some first.";

#[derive(Clone, Copy)]
pub struct Study {
    pub tree: RwSignal<Tree>,
    /// The node on the board.
    pub at: RwSignal<usize>,
    pub position: Memo<Position>,
    pub orientation: RwSignal<Side>,
    /// By node, for the moves of the game as it was stored.
    pub review: RwSignal<Vec<(usize, ReviewedMove)>>,
    pub notice: RwSignal<Option<String>>,
}

impl Study {
    /// It opens after so many moves of the main line.
    pub fn new(tree: Tree, ply: usize) -> Study {
        let line = tree.line_from(START);
        let (at, tree) = (RwSignal::new(line[ply.min(line.len() - 1)]), RwSignal::new(tree));
        let position =
            Memo::new(move |_| tree.with(|tree| tree.nodes.get(at.get()).unwrap_or(&tree.nodes[START]).position));
        Study {
            tree,
            at,
            position,
            orientation: RwSignal::new(Side::White),
            review: RwSignal::default(),
            notice: RwSignal::default(),
        }
    }

    pub fn go_to(self, node: usize) {
        self.at.set(node);
        self.notice.set(None);
    }

    pub fn play(self, mv: Move) {
        let reached = self.tree.write().play(self.at.get_untracked(), mv);
        reached.map_or_else(|| self.notice.set(Some(FULL.to_owned())), |node| self.go_to(node));
    }

    /// Moves in notation, for as long as they are legal.
    pub fn play_line(self, moves: &[String]) {
        for text in moves {
            let Ok(mv) = self.position.get_untracked().parse_move(text) else { break };
            self.play(mv);
        }
    }

    /// Along the main continuation, or back. It stops at either end.
    pub fn step(self, plies: isize) {
        let (tree, at) = (self.tree.read_untracked(), self.at.get_untracked());
        let nodes = if plies < 0 { tree.path(at).into_iter().rev().collect() } else { tree.line_from(at) };
        drop(tree);
        self.go_to(nodes[plies.unsigned_abs().min(nodes.len() - 1)]);
    }

    pub fn replace(self, tree: Tree) {
        self.go_to(START);
        self.review.write().clear();
        self.tree.set(tree);
    }

    pub fn reviewed(self, node: usize) -> Option<ReviewedMove> {
        self.review.read().iter().find(|(reviewed, _)| *reviewed == node).map(|(_, judgement)| judgement.clone())
    }
}
