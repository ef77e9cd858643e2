//! A stored game, played through on the board with nobody's clock running.

use kempelen_archive::Game;
use kempelen_game::boards::ReplayView;
use kempelen_game::{GameId, Line, Millis, Ply, Start, Timestamp};
use shakmaty::fen::Fen;
use shakmaty::{CastlingMode, EnPassantMode};

use super::Boards;
use super::bridge::{Bridge, Hands};
use crate::store::damaged;
use crate::{Error, Invalid, Member, archive};

/// Time to take each position in.
const PAUSE: Millis = Millis(900);

pub struct Replay {
    title: String,
    line: Line,
    /// What the bridge was last asked to show.
    asked: Option<Ply>,
    /// By whoever sits at the board now.
    pub is_allowed: bool,
}

impl Replay {
    /// `text` is a game's id, any link of the site's to a game, or a PGN.
    pub async fn find(boards: &Boards, admin: &Member, text: &str) -> Result<Replay, Error> {
        let (title, line) = match Link::read(text.trim()) {
            Some(Link::Played(id)) => {
                let (game, _) = boards.games.view(id, None).await?;
                (game.info.title(), game.line().map_err(damaged)?)
            }
            Some(Link::Archived(id)) => main_line(&boards.archive.whole_game(&admin.into(), id).await?)?,
            None if text.contains("://") && !text.trim().contains(char::is_whitespace) => {
                return Err(Invalid::NothingToReplay.into());
            }
            None => main_line(&archive::first_game(text.as_bytes())?.ok_or(Invalid::NothingToReplay)?)?,
        };
        Ok(Replay { title, line, asked: None, is_allowed: false })
    }

    pub fn has_begun(&self) -> bool {
        self.asked.is_some()
    }

    pub fn has_moves_left(&self) -> bool {
        self.asked != Some(self.line.ply())
    }

    /// Makes the position now on the board the last.
    pub fn stop(&mut self) {
        self.line.truncate(self.asked.unwrap_or_default());
    }

    /// Returns whether the last position has been reached.
    pub fn keep_up(&mut self, bridge: &mut Bridge, may_move: bool, now: Timestamp) -> bool {
        let is_due = !self.has_begun() || bridge.shown_at().is_some_and(|since| now - since >= PAUSE);
        if may_move && is_due && self.has_moves_left() {
            let next = self.asked.map_or(Ply(0), |asked| Ply(asked.0 + 1));
            bridge.show(&self.line, next, Hands { made_last: Some(false), to_move: false });
            self.asked = Some(next);
        }
        !self.has_moves_left() && bridge.shown_at().is_some()
    }

    pub fn view(&self, is_waiting: bool) -> ReplayView {
        let ply = self.asked.unwrap_or_default();
        ReplayView {
            title: self.title.clone(),
            fen: self.line.fen_at(ply),
            last_move: self.line.move_into(ply).map(|played| self.line.uci(played)),
            ply,
            length: self.line.ply(),
            is_waiting: is_waiting && self.has_moves_left(),
        }
    }
}

#[derive(Debug, PartialEq, Eq)]
enum Link {
    Played(GameId),
    Archived(i64),
}

impl Link {
    fn read(text: &str) -> Option<Link> {
        let address = text.split('#').next().filter(|_| !text.contains(char::is_whitespace))?;
        let (path, query) = address.split_once('?').unwrap_or((address, ""));
        if let Some(subject) = query.split('&').find_map(|pair| pair.strip_prefix("game=")) {
            return Link::of_subject(subject);
        }
        match path.trim_end_matches(".pgn").split('/').filter(|part| !part.is_empty()).collect::<Vec<_>>()[..] {
            [.., "archive", "games", number] | [.., "archive", "games", number, _] => {
                number.parse().ok().map(Link::Archived)
            }
            [.., subject, "white" | "black"] | [.., subject] => Link::of_subject(subject),
            [] => None,
        }
    }

    /// As the analysis pages name a game.
    fn of_subject(subject: &str) -> Option<Link> {
        match subject.strip_prefix("archive-") {
            Some(number) => number.parse().ok().map(Link::Archived),
            None => subject.parse().ok().map(Link::Played),
        }
    }
}

/// With the game's title.
fn main_line(game: &Game) -> Result<(String, Line), Error> {
    let moves = game.moves().ok_or(Error::Invalid(Invalid::ReplayWithPass))?;
    let start =
        Start { fen: Some(Fen::from_position(game.start(), EnPassantMode::Legal)), chess960: game.is_chess960() };
    let line =
        Line::new(&start, moves.iter().map(|played| played.to_uci(CastlingMode::Chess960))).map_err(Error::invalid)?;
    let [white, black] = ["White", "Black"].map(|side| game.tags.get(side).unwrap_or(side));
    Ok((format!("{white} – {black}"), line))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_link_to_a_game_is_read() {
        let read = |path: &str| Link::read(&format!("https://chess.example{path}"));
        for path in [
            "/abcdEFG1",
            "/abcdEFG1/",
            "/abcdEFG1/black#12",
            "/review/abcdEFG1?ply=3",
            "/analysis?game=abcdEFG1&ply=3",
            "/game/export/abcdEFG1.pgn",
        ] {
            assert_eq!(read(path), Some(Link::Played("abcdEFG1".parse().unwrap())), "{path}");
        }
        for path in
            ["/archive/games/12345678?ply=2", "/review/archive-12345678", "/analysis?ply=1&game=archive-12345678"]
        {
            assert_eq!(read(path), Some(Link::Archived(12_345_678)), "{path}");
        }
        assert_eq!((read("/analysis"), Link::read("[Site \"x\"] 1. e4 {see /abcdEFG1")), (None, None));
    }
}
