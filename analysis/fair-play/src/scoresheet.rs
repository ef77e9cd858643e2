//! One player's side of a game, less the moves that can be left out without an engine.

use std::collections::HashMap;
use std::time::Duration;

use kempelen_archive::Game;
use kempelen_game::elo::{Rating, ShownRating};
use kempelen_game::{Millis, Ply, Side, TimeControl};
use shakmaty::{Chess, EnPassantMode, Move, Position};

use crate::pace::time_control;
use crate::{Heading, LeftOut, Pace, Scale};

/// Moves up to this one may be remembered, not found.
const LAST_OPENING_MOVE: u32 = 8;
/// One long ending, in which many moves are as good as each other, would outweigh several games.
const LAST_MOVE: u32 = 60;
/// A player is in time pressure with less than this part of their starting time.
const TIME_PRESSURE: f64 = 1.0 / 8.0;

/// A position and the player's choice in it.
#[derive(Clone, Debug)]
pub struct Turn {
    pub position: Chess,
    pub played: Move,
    pub(crate) ply: Ply,
    /// The opponent's last move.
    pub(crate) previous: Option<Move>,
    pub(crate) timing: Option<Timing>,
}

/// What the clock says of a move.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Timing {
    /// The share of the starting time that was left before it.
    pub share_left: f64,
    /// In whole seconds, since most clock records have no finer ones. Unknown if the increment is.
    pub seconds: Option<u32>,
}

impl Timing {
    pub fn is_pressed(self) -> bool {
        self.share_left < TIME_PRESSURE
    }
}

#[derive(Clone, Debug)]
pub struct Scoresheet {
    pub heading: Heading,
    pub rating: Option<ShownRating>,
    /// How that rating compares with the baseline's.
    pub scale: Scale,
    /// None for a game that no baseline fits.
    pub pace: Option<Pace>,
    /// The moves that were made after the tab had lost focus, if that was recorded.
    pub lost_focus: Option<Vec<Ply>>,
    pub turns: Vec<Turn>,
    pub(crate) left_out: LeftOut,
    pub(crate) time_control: Option<TimeControl>,
    /// The whole game, since the moves before a position bear on what people play in it.
    pub(crate) start: Chess,
    pub(crate) moves: Vec<Move>,
}

impl Scoresheet {
    pub fn new(game: &Game, side: Side) -> Scoresheet {
        let tag = |name: &str| game.tags.get(name).filter(|value| !value.starts_with('?')).unwrap_or("").to_owned();
        let heading = Heading {
            link: None,
            side,
            opponent: tag(&(!side).to_string()),
            event: tag("Event"),
            date: tag("Date").replace(".??", "").replace('.', "-"),
            result: game.result.to_string(),
        };
        let rating = tagged_rating(game, side).map(|rating| ShownRating { rating, provisional: false });
        let pace = Pace::of(game, side);
        // The shipped baseline's ratings are FIDE's in slow games, and Lichess's in all others.
        let is_like_baseline = (pace == Some(Pace::Slow)) != tag("Site").contains("lichess.org");
        let scale = if is_like_baseline { Scale::SAME } else { Scale::FOREIGN };
        let (moves, positions) = replay(game);
        let time_control = time_control(game, side);
        let (turns, left_out) = sift(game, side, time_control.map(TimeControl::increment), &moves, &positions);
        let start = game.start().clone();
        Scoresheet { heading, rating, scale, pace, lost_focus: None, turns, left_out, time_control, start, moves }
    }

    pub(crate) fn has_pace_in(&self, paces: &[Pace]) -> bool {
        self.pace.is_some_and(|pace| paces.contains(&pace))
    }
}

pub(crate) fn tagged_rating(game: &Game, side: Side) -> Option<Rating> {
    let rating: u16 = game.tags.get(&format!("{side}Elo"))?.parse().ok()?;
    (rating > 0).then_some(Rating(rating.into()))
}

fn sift(
    game: &Game,
    side: Side,
    increment: Option<Millis>,
    moves: &[Move],
    positions: &[Chess],
) -> (Vec<Turn>, LeftOut) {
    let mut occurrences = HashMap::<&Chess, u32>::new();
    positions.iter().for_each(|position| *occurrences.entry(position).or_default() += 1);

    let (mut turns, mut left_out) = (Vec::new(), LeftOut::default());
    let (mut first_clock, mut clock) = (None::<Duration>, None::<Duration>);
    for (index, &played) in moves.iter().enumerate().filter(|&(index, _)| positions[index].turn() == side.into()) {
        let position = &positions[index];
        let before = std::mem::replace(&mut clock, game.plies()[index].clock);
        let timing = before.zip(first_clock).map(|(before, start)| Timing {
            share_left: before.as_secs_f64() / start.as_secs_f64().max(1.0),
            seconds: clock.zip(increment).map(|(after, increment)| {
                (before.as_secs() as i64 + increment.0 / 1000 - after.as_secs() as i64).max(0) as u32
            }),
        });
        first_clock = first_clock.or(clock);
        match position.fullmoves().get() {
            ..=LAST_OPENING_MOVE => left_out.opening += 1,
            number if number > LAST_MOVE => left_out.late += 1,
            // The referee sees no history, so it cannot judge a move into a repetition either.
            _ if positions[index..=index + 1].iter().any(|seen| occurrences[seen] > 1) => left_out.repetition += 1,
            _ if position.legal_moves().len() == 1 => left_out.forced += 1,
            _ => {
                let previous = index.checked_sub(1).map(|before| moves[before]);
                turns.push(Turn { position: position.clone(), played, ply: Ply(index), previous, timing });
            }
        }
    }
    (turns, left_out)
}

/// The moves up to any null move, with the positions around them. Engines fail on what no game could reach, so a
/// composition of that kind has no moves.
fn replay(game: &Game) -> (Vec<Move>, Vec<Chess>) {
    let mut position = game.start().clone();
    let is_possible = position.to_setup(EnPassantMode::Legal).position::<Chess>(position.castles().mode()).is_ok();
    let moves: Vec<Move> = game.plies().iter().map_while(|ply| ply.chess_move().filter(|_| is_possible)).collect();
    let mut positions = vec![position.clone()];
    for &played in &moves {
        position.play_unchecked(played);
        positions.push(position.clone());
    }
    (moves, positions)
}

#[cfg(test)]
mod tests {
    use kempelen_archive::Reader;

    use super::*;

    fn sheet(pgn: &str, side: Side) -> Scoresheet {
        Scoresheet::new(&Reader::new(pgn.as_bytes()).next().unwrap().unwrap(), side)
    }

    fn numbers(sheet: &Scoresheet) -> Vec<u32> {
        sheet.turns.iter().map(|turn| turn.position.fullmoves().get()).collect()
    }

    #[test]
    fn openings_repetitions_and_only_moves_are_left_out() {
        let pgn = "[FEN \"6k1/5pp1/7p/8/8/8/5PPP/R5K1 w - - 0 8\"] [BlackElo \"1710\"] [WhiteElo \"-\"]
                   8. h3 h5 9. Ra8+ Kh7 10. g3 g6 11. Ra7 Kg7 12. Ra8 Kh7 13. f4 f5 *";
        let (white, black) = (sheet(pgn, Side::White), sheet(pgn, Side::Black));
        assert_eq!(numbers(&white), [9, 10, 12]);
        assert_eq!(white.left_out, LeftOut { opening: 1, repetition: 2, ..LeftOut::default() });
        assert_eq!((numbers(&black), black.left_out.forced), (vec![11, 13], 1));
        assert_eq!((white.rating, black.rating.map(|shown| shown.rating)), (None, Some(Rating(1710))));
    }

    #[test]
    fn time_pressure_is_judged_by_the_clock_before_the_move() {
        let pgn = "[FEN \"6k1/5pp1/7p/8/8/8/5PPP/R5K1 w - - 0 58\"] [TimeControl \"240+15\"]
                   58. h3 {[%clk 0:04:00]} h5 59. h4 {[%clk 0:00:29]} g6 60. g3 {[%clk 0:00:40]} f6 61. f3 *";
        let white = sheet(pgn, Side::White);
        let pressure: Vec<_> = white.turns.iter().map(|turn| turn.timing.map(Timing::is_pressed)).collect();
        let seconds: Vec<_> = white.turns.iter().map(|turn| turn.timing?.seconds).collect();
        assert_eq!(seconds, [None, Some(226), Some(4)]);
        assert_eq!((pressure, white.left_out.late), (vec![None, Some(false), Some(true)], 1));
    }

    #[test]
    fn an_impossible_position_has_no_turns() {
        assert!(sheet("[FEN \"7k/8/8/8/8/P7/PPPPPPPP/K7 w - - 0 20\"] 20. a4 Kg8 *", Side::White).turns.is_empty());
    }
}
