//! A game with its variations, as the analysis board edits it.

use kempelen_checkers::pdn::{Item, MAX_MOVES, MAX_NESTING, Record};
use kempelen_checkers::{Move, Position};

/// The root's number.
pub const START: usize = 0;

#[derive(Clone, Debug, PartialEq)]
pub struct Node {
    pub parent: usize,
    /// None at the root, and where the game sets up a new position.
    pub mv: Option<Move>,
    pub position: Position,
    /// Counted as if Black had moved first.
    pub ply: usize,
    /// Comments and glyphs.
    pub notes: Vec<Item>,
    /// The main continuation first.
    pub children: Vec<usize>,
}

/// A piece of the game's text.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Token {
    Node(usize),
    Open,
    Close,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Tree {
    /// Without its items.
    pub heading: Record,
    /// One that has been deleted stays here, out of reach, so that the others keep their numbers.
    pub nodes: Vec<Node>,
}

impl Tree {
    pub fn from_position(start: Position) -> Tree {
        Tree::new(Record { tags: Vec::new(), start, items: Vec::new(), outcome: None })
    }

    pub fn new(mut record: Record) -> Tree {
        let (position, items) = (record.start, std::mem::take(&mut record.items));
        let root = Node {
            parent: START,
            mv: None,
            position,
            ply: position.turn() as usize,
            notes: Vec::new(),
            children: Vec::new(),
        };
        let (mut tree, mut at, mut resumes) = (Tree { heading: record, nodes: vec![root] }, START, Vec::new());
        // What is said before a variation's first move goes with that move.
        let (mut early_notes, mut is_opening) = (Vec::new(), false);
        for item in items {
            match item {
                Item::Move(mv) => at = tree.attach(at, Some(mv), tree.nodes[at].position.play(mv)),
                Item::SetUp(position) => at = tree.attach(at, None, position),
                Item::VariationStart => {
                    resumes.push(at);
                    (at, is_opening) = (tree.nodes[at].parent, true);
                    continue;
                }
                Item::VariationEnd => at = resumes.pop().unwrap_or(START),
                note => {
                    if is_opening { &mut early_notes } else { &mut tree.nodes[at].notes }.push(note);
                    continue;
                }
            }
            tree.nodes[at].notes.append(&mut early_notes);
            is_opening = false;
        }
        tree
    }

    fn attach(&mut self, parent: usize, mv: Option<Move>, position: Position) -> usize {
        let (number, ply) =
            (self.nodes.len(), if mv.is_some() { self.nodes[parent].ply + 1 } else { position.turn() as usize });
        self.nodes[parent].children.push(number);
        self.nodes.push(Node { parent, mv, position, ply, notes: Vec::new(), children: Vec::new() });
        number
    }

    /// The node that the move leads to, which is made if it is new. None if the game could then not be saved.
    pub fn play(&mut self, at: usize, mv: Move) -> Option<usize> {
        let known = self.nodes[at].children.iter().copied().find(|&child| self.nodes[child].mv == Some(mv));
        let nesting = self.path(at).into_iter().filter(|&node| self.is_alternative(node)).count();
        let has_room = self.nodes.len() <= MAX_MOVES && nesting + 1 < MAX_NESTING;
        known.or_else(|| has_room.then(|| self.attach(at, Some(mv), self.nodes[at].position.play(mv))))
    }

    fn is_alternative(&self, node: usize) -> bool {
        node != START && self.nodes[self.nodes[node].parent].children.first() != Some(&node)
    }

    /// Removes the node and all that follows it, and gives its parent.
    pub fn cut(&mut self, node: usize) -> usize {
        let parent = self.nodes[node].parent;
        self.nodes[parent].children.retain(|&child| child != node);
        parent
    }

    /// From the root to the node.
    pub fn path(&self, node: usize) -> Vec<usize> {
        let mut path: Vec<usize> =
            std::iter::successors(Some(node), |&at| (at != START).then(|| self.nodes[at].parent)).collect();
        path.reverse();
        path
    }

    /// The node and its main continuation.
    pub fn line_from(&self, node: usize) -> Vec<usize> {
        std::iter::successors(Some(node), |&at| self.nodes[at].children.first().copied()).collect()
    }

    /// In the order in which PDN writes them.
    pub fn tokens(&self) -> Vec<Token> {
        let (mut tokens, mut waiting) = (Vec::new(), vec![(Token::Node(START), true)]);
        while let Some((token, goes_on)) = waiting.pop() {
            tokens.push(token);
            let Token::Node(node) = token else { continue };
            // A main move's alternatives come before its continuation.
            waiting.extend(self.nodes[node].children.first().map(|&main| (Token::Node(main), true)));
            let siblings =
                if goes_on && node != START { &self.nodes[self.nodes[node].parent].children[1..] } else { &[] };
            for &other in siblings.iter().rev() {
                waiting.extend([(Token::Close, false), (Token::Node(other), false), (Token::Open, false)]);
            }
        }
        tokens
    }

    pub fn record(&self) -> Record {
        let items = self.tokens().into_iter().flat_map(|token| match token {
            Token::Open => vec![Item::VariationStart],
            Token::Close => vec![Item::VariationEnd],
            Token::Node(number) => {
                let node = &self.nodes[number];
                let step = (number != START).then(|| node.mv.map_or(Item::SetUp(node.position), Item::Move));
                step.into_iter().chain(node.notes.iter().cloned()).collect()
            }
        });
        Record { items: items.collect(), ..self.heading.clone() }
    }
}

#[cfg(test)]
mod tests {
    use kempelen_checkers::pdn;

    use super::*;

    #[test]
    fn a_game_with_variations_comes_out_as_it_went_in_and_can_be_edited() {
        let text = "{First} 1. 11-15! (1. 9-13 22-18 (1... 21-17) 2. 6-9) (1. 9-14) 23-19 {Fine} 2. 8-11 *";
        let record = pdn::read(text).next().unwrap().unwrap();
        let mut tree = Tree::new(record.clone());
        assert_eq!(tree.record(), record);

        let [first, second] = ["11-15", "12-16"].map(|text| Position::START.parse_move(text).unwrap());
        assert_eq!(tree.play(START, first), Some(1));
        let added = tree.play(START, second).unwrap();
        assert!(tree.record().to_string().contains("1. 12-16"));
        tree.cut(added);
        assert_eq!(tree.record(), record);
    }
}
