//! How large a game may be, so that showing one has a known cost.

use crate::{Game, Line, Tags};

/// Bounds the text held in memory while a game is read. What is kept of it has the closer limits below.
pub const MAX_GAME_BYTES: usize = 4 << 20;

/// With its variations. The longest tournament game has 538, and a whole opening repertoire a few thousand.
pub const MAX_PLIES: usize = 10_000;

/// Bounds the stack of everything that walks variations, and leaves room for a repertoire that branches at every ply.
pub const MAX_NESTING: usize = 128;

/// Comments and glyphs together: a long book, or an engine's whole output at each move of a long game.
pub const MAX_NOTE_BYTES: usize = 700 << 10;

/// Real games have a few dozen tags at most, in under 2 KiB.
pub const MAX_TAGS: usize = 200;
pub const MAX_TAG_BYTES: usize = 16 << 10;

/// As much of a tag's name or value as an abridged game keeps.
const ABRIDGED_TAG_CHARS: usize = 200;

impl Tags {
    pub fn is_within_limits(&self) -> bool {
        self.len() <= MAX_TAGS && self.bytes() <= MAX_TAG_BYTES
    }

    fn abridged(&self) -> Tags {
        let shortened = |text: &str| text.chars().take(ABRIDGED_TAG_CHARS).collect::<String>();
        let mut tags = Tags::default();
        for (name, value) in self.roster().chain(self.others()) {
            tags.push(&shortened(name), &shortened(value));
            if !tags.is_within_limits() {
                tags.truncate(tags.len() - 1);
                break;
            }
        }
        tags
    }
}

impl Line {
    fn nesting(&self) -> usize {
        self.plies.iter().flat_map(|ply| ply.variations()).map(|line| 1 + line.nesting()).max().unwrap_or(0)
    }

    pub(crate) fn note_bytes(&self) -> usize {
        let of_plies = self.plies.iter().map(|ply| {
            ply.comment().len() + ply.glyphs().len() + ply.variations().iter().map(Line::note_bytes).sum::<usize>()
        });
        self.comment_before.len() + self.comment_after.len() + of_plies.sum::<usize>()
    }
}

impl Game {
    pub fn is_within_limits(&self) -> bool {
        self.main_line.nesting() <= MAX_NESTING && !self.clone().abridge()
    }

    /// Cuts the game down to the limits, and says whether anything went. A stored game may be from before them.
    ///
    /// The main line is kept before any variation, and earlier annotations before later ones.
    pub fn abridge(&mut self) -> bool {
        let mut room = Room { plies: MAX_PLIES, note_bytes: MAX_NOTE_BYTES, has_cut: false };
        room.fit_line(&mut self.main_line);
        if room.has_cut {
            self.end = self.start.clone();
            self.main_line.plies.iter().for_each(|ply| ply.play_on(&mut self.end));
        }
        if !self.tags.is_within_limits() {
            self.tags = self.tags.abridged();
            return true;
        }
        room.has_cut
    }
}

struct Room {
    plies: usize,
    note_bytes: usize,
    has_cut: bool,
}

impl Room {
    fn fit_line(&mut self, line: &mut Line) {
        self.has_cut |= line.plies.len() > self.plies;
        line.plies.truncate(self.plies);
        self.plies -= line.plies.len();
        self.fit_text(&mut line.comment_before);
        for ply in &mut line.plies {
            ply.edit_notes(|glyphs, comment, variations| {
                glyphs.truncate(self.take_note_bytes(glyphs.len()));
                self.fit_text(comment);
                variations.iter_mut().for_each(|variation| self.fit_line(variation));
                variations.retain(|variation| !variation.plies.is_empty());
            });
        }
        self.fit_text(&mut line.comment_after);
    }

    fn fit_text(&mut self, text: &mut String) {
        text.truncate(text.floor_char_boundary(self.take_note_bytes(text.len())));
    }

    fn take_note_bytes(&mut self, wanted: usize) -> usize {
        let given = wanted.min(self.note_bytes);
        self.note_bytes -= given;
        self.has_cut |= given < wanted;
        given
    }
}

#[cfg(test)]
mod tests {
    use shakmaty::{Chess, Move, Outcome, Position};

    use super::*;
    use crate::Reader;

    /// Knights go out and back.
    fn shuffle(plies: usize) -> (Game, Vec<Move>) {
        let mut game = Game::new(Chess::new(), Outcome::Unknown);
        for uci in ["g1f3", "g8f6", "f3g1", "f6g8"].iter().cycle().take(plies) {
            game.push(uci.parse::<shakmaty::uci::UciMove>().unwrap().to_move(game.end()).unwrap()).unwrap();
        }
        let moves = game.moves().unwrap();
        (game, moves)
    }

    fn can_be_read(game: &Game) -> bool {
        Reader::new(game.to_pgn().as_bytes()).next().unwrap().is_ok()
    }

    #[test]
    fn a_game_at_every_limit_is_left_whole() {
        let (mut game, _) = shuffle(MAX_PLIES);
        game.ply_mut(0).add_comment(&"x".repeat(MAX_NOTE_BYTES));
        let whole = game.clone();
        assert!(can_be_read(&game) && !game.abridge());
        assert_eq!(game, whole);
    }

    #[test]
    fn a_game_past_any_limit_is_refused_and_can_be_abridged_to_one_that_is_not() {
        let oversize: [fn(&mut Game); 5] = [
            |game| *game = shuffle(60_001).0,
            |game| game.add_variation(0, &shuffle(MAX_PLIES).1).unwrap(),
            |game| game.ply_mut(1).add_comment(&"é".repeat(750_000)),
            |game| (0..40_000).for_each(|number| game.tags.push(&format!("Tag{number}"), "x")),
            |game| game.tags.set("Event", &"x".repeat(1 << 20)),
        ];
        for (case, grow) in oversize.into_iter().enumerate() {
            let (mut game, first_moves) = shuffle(40);
            grow(&mut game);
            game.tags.push("White", "Vera");
            assert!(!can_be_read(&game) && game.abridge() && can_be_read(&game), "case {case}");
            assert!(game.moves().unwrap().starts_with(&first_moves) && game.end().turn().is_white(), "case {case}");
            assert_eq!(game.tags.get("White"), Some("Vera"));
        }
    }
}
