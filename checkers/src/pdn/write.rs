//! Games as PDN 3.0.

use std::fmt;

use super::{Item, Outcome, Record};
use crate::{Color, Position};

const LINE_WIDTH: usize = 80;
const MARKS: [&str; 6] = ["!", "?", "!!", "??", "!?", "?!"];

#[derive(Clone, Copy)]
struct Place {
    position: Position,
    /// Counted as if Black had moved first.
    ply: usize,
}

impl Place {
    fn first(position: Position) -> Place {
        Place { position, ply: position.turn() as usize }
    }
}

impl Record {
    fn words(&self) -> Vec<String> {
        // For each open line: where it is, and where it was before its last move.
        let mut lines = vec![[Place::first(self.start); 2]];
        let (mut words, mut follows_move) = (Vec::<String>::new(), false);
        for item in &self.items {
            let Some([place, before]) = lines.last_mut() else { break };
            match item {
                Item::Move(mv) => {
                    let number = match place.position.turn() {
                        Color::Black => format!("{}. ", place.ply / 2 + 1),
                        Color::White if follows_move => String::new(),
                        Color::White => format!("{}... ", place.ply / 2 + 1),
                    };
                    words.push(number + &place.position.notation(*mv));
                    (*before, *place) = (*place, Place { position: place.position.play(*mv), ply: place.ply + 1 });
                }
                Item::Glyph(glyph) => match (MARKS.get(usize::from(*glyph).wrapping_sub(1)), words.last_mut()) {
                    (Some(mark), Some(mv)) if follows_move => *mv += mark,
                    _ => words.push(format!("${glyph}")),
                },
                Item::Comment(text) => {
                    words.extend(format!("{{{}}}", text.replace('}', "")).split(' ').map(str::to_owned))
                }
                Item::SetUp(position) => {
                    words.push(format!("/FEN \"{position}\"/"));
                    (*before, *place) = (Place::first(*position), Place::first(*position));
                }
                Item::VariationStart => {
                    let start = *before;
                    lines.push([start; 2]);
                    words.push("(".to_owned());
                }
                Item::VariationEnd => {
                    lines.pop();
                    words.push(")".to_owned());
                }
            }
            follows_move = matches!(item, Item::Move(_));
        }
        words
    }
}

/// In PDN 3.0 every game ends with a star, and the result is in its tag alone.
impl fmt::Display for Record {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let result = self.outcome.map_or("*", Outcome::as_str);
        for (name, value) in &self.tags {
            let value = value.replace('\\', "\\\\").replace('"', "\\\"").replace(char::is_control, " ");
            writeln!(f, "[{name} \"{value}\"]")?;
        }
        writeln!(f, "[Result \"{result}\"]\n[GameType \"21\"]")?;
        if self.start != Position::START {
            writeln!(f, "[FEN \"{}\"]", self.start)?;
        }
        let mut column = LINE_WIDTH;
        for word in self.words().iter().map(String::as_str).chain(["*"]) {
            // A bracket at the start of a line would pass for a tag.
            let fits = column + word.len() < LINE_WIDTH || word.starts_with('[');
            column = word.len() + if fits { column + 1 } else { 0 };
            write!(f, "{}{word}", if fits { ' ' } else { '\n' })?;
        }
        f.write_str("\n\n")
    }
}
