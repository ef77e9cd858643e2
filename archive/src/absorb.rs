//! Joins two copies of one game. Doing it a second time changes nothing.

use crate::{Game, Line, Ply, Tags, game::append_comment};

impl Game {
    /// Whether the two have the same start, and one main line is the other or its beginning.
    pub fn runs_like(&self, other: &Game) -> bool {
        self.start == other.start
            && shared_plies(&self.main_line, &other.main_line) == self.plies().len().min(other.plies().len())
    }

    /// Takes in the comments, glyphs, clocks and variations that a copy has and this lacks, and any further moves.
    /// Panics unless it [runs like](Game::runs_like) this game.
    pub fn absorb_moves(&mut self, copy: &Game) {
        assert!(self.runs_like(copy), "only a copy can be absorbed");
        if copy.plies().len() > self.plies().len() {
            self.end = copy.end.clone();
        }
        self.main_line.absorb(&copy.main_line);
    }

    /// Takes in the tags that a copy has and this lacks, or has less fully. Where the two disagree, this one stands.
    pub fn absorb_tags(&mut self, copy: &Game) {
        if !self.result.is_known() {
            self.result = copy.result;
        }
        self.tags.absorb(&copy.tags);
    }
}

fn shared_plies(one: &Line, other: &Line) -> usize {
    one.plies.iter().zip(&other.plies).take_while(|(one, other)| one.chess_move() == other.chess_move()).count()
}

impl Line {
    /// Both lines start in one position.
    fn absorb(&mut self, other: &Line) {
        absorb_comment(&mut self.comment_before, &other.comment_before);
        absorb_comment(&mut self.comment_after, &other.comment_after);
        let shared = shared_plies(self, other);
        self.plies.iter_mut().zip(&other.plies[..shared]).for_each(|(ply, copy)| ply.absorb(copy));
        let mut rest = other.plies[shared..].to_vec();
        match (self.plies.get_mut(shared), rest.first_mut()) {
            (Some(ply), Some(other_choice)) => {
                let mut alternatives = Vec::new();
                other_choice.edit_notes(|_, _, variations| alternatives = std::mem::take(variations));
                ply.absorb_variation(&Line { plies: rest, ..Line::default() });
                let played = ply.chess_move();
                // One of its alternatives may be this line's own move.
                let (own, others): (Vec<_>, Vec<_>) =
                    alternatives.into_iter().partition(|line| line.plies.first().map(Ply::chess_move) == Some(played));
                others.iter().for_each(|line| ply.absorb_variation(line));
                for line in own {
                    let mut tail = Line { plies: self.plies.split_off(shared), ..Line::default() };
                    tail.absorb(&line);
                    absorb_comment(&mut self.comment_after, &tail.comment_before);
                    absorb_comment(&mut self.comment_after, &tail.comment_after);
                    self.plies.append(&mut tail.plies);
                }
            }
            _ => self.plies.append(&mut rest),
        }
    }
}

impl Ply {
    fn absorb(&mut self, copy: &Ply) {
        (self.clock, self.eval) = (self.clock.or(copy.clock), self.eval.or(copy.eval));
        for &glyph in copy.glyphs() {
            if !self.glyphs().contains(&glyph) {
                self.add_glyph(glyph);
            }
        }
        if self.comment().is_empty() {
            self.add_comment(copy.comment());
        }
        self.edit_notes(|_, comment, _| absorb_comment(comment, copy.comment()));
        copy.variations().iter().for_each(|variation| self.absorb_variation(variation));
    }

    fn absorb_variation(&mut self, variation: &Line) {
        match self.variations().iter().position(|own| shared_plies(own, variation) > 0) {
            _ if self.variations().contains(variation) => {}
            Some(at) => self.edit_notes(|_, _, variations| variations[at].absorb(variation)),
            None => self.add_variation(variation.clone()),
        }
    }
}

fn absorb_comment(comment: &mut String, copy: &str) {
    if comment.contains(copy) {
        return;
    }
    if copy.contains(comment.as_str()) {
        comment.clear();
    }
    append_comment(comment, copy);
}

impl Tags {
    fn absorb(&mut self, copy: &Tags) {
        for (name, value) in copy.iter() {
            match self.get(name).unwrap_or_default() {
                own if is_fuller(value, own) => self.set(name, value),
                own if name == "Annotator"
                    && !words(value).is_empty()
                    && !own.contains(value)
                    && !is_fuller(own, value) =>
                {
                    self.set(name, &format!("{own}; {value}"));
                }
                _ => {}
            }
        }
    }
}

fn words(text: &str) -> Vec<String> {
    text.split(|c: char| !c.is_alphanumeric()).filter(|word| !word.is_empty()).map(str::to_lowercase).collect()
}

/// Whether `value` says all that `own` does, and more: `Lind, Vera` after `Lind,V`, or a day after its year.
fn is_fuller(value: &str, own: &str) -> bool {
    let (new, old) = (words(value), words(own));
    let continues = |word: &String| {
        new.iter()
            .any(|other| other == word || (other.starts_with(word) && !word.ends_with(|c: char| c.is_ascii_digit())))
    };
    new.concat().len() > old.concat().len() && old.iter().all(continues)
}
