//! Names of openings, from the public-domain Lichess list that `esca` bundles.

use esca::{CLASSIC, Variant, openings::lookup};
use foldhash::HashMap;
use shakmaty::{Chess, EnPassantMode, Role, Square, fen::Fen, uci::UciMove};

use crate::{Game, storage::MoveCode, view::Opening};

/// The list's longest line.
const MAX_NAMED_PLIES: usize = 36;

pub fn opening_at(position: &Chess) -> Option<Opening> {
    let fen = Fen::from_position(position, EnPassantMode::Legal).to_string();
    let named = lookup(&esca::Position::from_fen(&fen).ok()?)?;
    Some(Opening { eco: named.eco.to_owned(), name: named.name.to_owned() })
}

/// The last named position of the main line.
pub fn opening_of(game: &Game) -> Option<Opening> {
    let mut position = game.start().clone();
    let named = game.plies().iter().take(MAX_NAMED_PLIES).filter_map(|ply| {
        ply.play_on(&mut position);
        opening_at(&position)
    });
    named.last()
}

/// Names many games. The list can only be asked about one position at a time, so the answers are kept as a tree.
#[derive(Default)]
pub struct Classifier {
    /// By parent and move. The start is node 0.
    tree: HashMap<(u32, MoveCode), Node>,
    path: Vec<esca::Move>,
}

#[derive(Clone, Copy)]
struct Node {
    id: u32,
    played: esca::Move,
    opening: Option<esca::openings::Opening>,
}

impl Classifier {
    /// The last named position of a game from the usual start, giving up after `patience` plies without a name.
    pub fn classify(&mut self, moves: &[u8], patience: usize) -> Option<esca::openings::Opening> {
        let (mut parent, mut found, mut unnamed) = (0, None, 0);
        let mut position: Option<esca::Position> = None;
        self.path.clear();
        for code in MoveCode::all(moves).take(MAX_NAMED_PLIES) {
            let node = match self.tree.get(&(parent, code)) {
                Some(&node) => node,
                None => {
                    let replay = |before: esca::Position, &played| before.play(&CLASSIC, played);
                    let before = position.unwrap_or_else(|| self.path.iter().fold(CLASSIC.start_position(0), replay));
                    let Ok(played) = before.parse_uci(&CLASSIC, &uci(code).to_string()) else { break };
                    let after = before.play(&CLASSIC, played);
                    let node = Node { id: self.tree.len() as u32 + 1, played, opening: lookup(&after) };
                    self.tree.insert((parent, code), node);
                    position = Some(after);
                    node
                }
            };
            self.path.push(node.played);
            (parent, found, unnamed) = (node.id, node.opening.or(found), node.opening.map_or(unnamed + 1, |_| 0));
            if unnamed >= patience {
                break;
            }
        }
        found
    }
}

fn uci(code: MoveCode) -> UciMove {
    let promotion = Role::try_from(code.kind()).ok().filter(|&role| role != Role::King);
    UciMove::Normal { from: Square::ALL[code.origin()], to: Square::ALL[code.target()], promotion }
}
