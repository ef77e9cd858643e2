//! From what a member asks for to the rules of a game.

use kempelen_checkers::{Position, ballots};
use kempelen_game::checkers::CheckersStart;
use kempelen_game::{Ending, Line, Millis, Odds, Ply, Rules, Side, Start, Terms};
use rand::seq::IndexedRandom;
use shakmaty::fen::Fen;
use shakmaty::{CastlingMode, Chess, EnPassantMode, PositionError};

use crate::{ClubRule, Error, Invalid};

/// Keeps one member from tying up the engine for everyone.
pub const MAX_UNFINISHED_GAMES: i64 = 8;
/// Slow games cost nothing while they wait. This keeps a member's list of them short enough to show.
pub const MAX_SLOW_GAMES: i64 = 200;
const MAX_DAYS: u8 = 14;
const ODDS_CLOCK: std::ops::RangeInclusive<Millis> = Millis::seconds(5)..=Millis::minutes(180);

/// Checks the terms, and writes them in one way, so that equal games have equal terms.
pub fn settle(mut terms: Terms) -> Result<Terms, Error> {
    if terms.days.is_some_and(|days| !(1..=MAX_DAYS).contains(&days) || terms.time_control.is_some()) {
        return Err(ClubRule::Days { most: MAX_DAYS }.into());
    }
    terms.own_clock = terms.own_clock.filter(|&own| terms.time_control.is_some_and(|control| control.start() != own));
    if terms.own_clock.is_some_and(|own| !ODDS_CLOCK.contains(&own)) {
        return Err(Error::Invalid(Invalid::OddsClock));
    }
    (terms.chess960, terms.ballot) = (terms.chess960 && terms.kind.is_chess(), terms.ballot && !terms.kind.is_chess());
    let text = terms.fen.take().filter(|text| !text.trim().is_empty());
    if let Some(text) = text.as_ref().filter(|_| !terms.kind.is_chess()) {
        let position = Position::from_fen(text).map_err(Error::invalid)?;
        if terms.ballot {
            return Err(Invalid::BallotAndPosition.into());
        } else if position.legal_moves().is_empty() || position.theirs().is_empty() {
            return Err(Invalid::OverAtTheStart.into());
        }
        terms.fen = (position != Position::START).then(|| position.to_string());
    } else if let Some(text) = text {
        let fen = without_stale_rights(text.trim().parse().map_err(Invalid::Fen)?, terms.chess960);
        let line = Line::new(&Start { fen: Some(fen), chess960: terms.chess960 }, []).map_err(Invalid::Line)?;
        if Ending::on_the_board(&line).is_some() {
            return Err(Error::Invalid(Invalid::OverAtTheStart));
        }
        terms.fen = (terms.chess960 || line != Line::default()).then(|| line.fen_at(Ply(0)).to_string());
    }
    terms.rated &= terms.rating_pool().is_some() && terms.own_clock.is_none() && terms.fen.is_none();
    Ok(terms)
}

/// Editors often leave a castling right or an en passant square that the position no longer allows.
fn without_stale_rights(fen: Fen, chess960: bool) -> Fen {
    let position = fen.clone().into_position::<Chess>(CastlingMode::from_chess960(chess960));
    let position = position.or_else(PositionError::ignore_invalid_castling_rights);
    let position = position.or_else(PositionError::ignore_invalid_ep_square);
    position.map_or(fen, |position| Fen::from_position(&position, EnPassantMode::Legal))
}

/// The rules for settled terms, when whoever asked plays `side`.
pub fn rules(terms: &Terms, side: Side) -> Rules {
    let odds = terms.own_clock.map(|clock| Odds { side, clock });
    let rules =
        Rules { time_control: terms.time_control, days: terms.days, rated: terms.rated, odds, ..Rules::default() };
    if !terms.kind.is_chess() {
        return Rules { checkers: Some(checkers_start(terms)), ..rules };
    }
    let start = match terms.fen.as_ref().and_then(|fen| fen.parse().ok()) {
        None if terms.chess960 => Start::chess960(rand::random_range(0..960)),
        fen => Start { fen, chess960: terms.chess960 },
    };
    Rules { start, ..rules }
}

fn checkers_start(terms: &Terms) -> CheckersStart {
    let deck = if terms.ballot { ballots::three_move() } else { Vec::new() };
    match deck.choose(&mut rand::rng()) {
        Some(drawn) => CheckersStart {
            position: drawn.position(),
            ballot: Some(drawn.start.line_notation(&drawn.moves).join(" ")),
        },
        None => {
            let position = terms.fen.as_ref().and_then(|fen| fen.parse().ok()).unwrap_or(Position::START);
            CheckersStart { position, ballot: None }
        }
    }
}
