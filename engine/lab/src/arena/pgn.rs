use anyhow::Result;
use kempelen_engine::board::Notation;
use shakmaty::fen::Fen;
use shakmaty::san::SanPlus;
use shakmaty::uci::UciMove;
use shakmaty::{CastlingMode, Chess, Position};

use super::PlayedGame;
use crate::data::Outcome;

const LINE_WIDTH: usize = 80;

/// Replaying the game in shakmaty to get its SAN also checks the referee's own board.
pub fn write(game: &PlayedGame) -> Result<String> {
    let result = match game.outcome {
        Outcome::WhiteWins => "1-0",
        Outcome::BlackWins => "0-1",
        Outcome::Draw => "1/2-1/2",
    };
    let termination = match (&game.forfeit, game.adjudicated) {
        (Some(_), _) => "rules infraction",
        (None, true) => "adjudication",
        (None, false) => "normal",
    };
    let fen = game.start.position().to_fen();
    let mut tags = vec![("Event", "Kempelen lab match"), ("Site", "?"), ("Date", "????.??.??"), ("Round", "?")];
    tags.extend([("White", game.names[0].as_str()), ("Black", &game.names[1]), ("Result", result)]);
    tags.extend([("SetUp", "1"), ("FEN", &fen), ("Termination", termination)]);
    tags.extend((game.notation == Notation::Chess960).then_some(("Variant", "Chess960")));
    let mut pgn: String = tags.iter().map(|(name, value)| format!("[{name} {value:?}]\n")).collect();

    let mut position: Chess = fen.parse::<Fen>()?.into_position(CastlingMode::Chess960)?;
    let mut words = Vec::new();
    for (uci, score) in game.moves.iter().zip(&game.scores) {
        if position.turn().is_white() || words.is_empty() {
            words.push(format!("{}{}", position.fullmoves(), position.turn().fold_wb(".", "...")));
        }
        let mv = uci.parse::<UciMove>()?.to_move(&position)?;
        words.push(SanPlus::from_move_and_play_unchecked(&mut position, mv).to_string());
        words.extend(score.map(|score| format!("{{{:+.2}}}", f64::from(score) / 100.0)));
    }
    words.extend(
        game.forfeit.as_ref().map(|(color, cause)| format!("{{{color:?} forfeits: {}}}", cause.replace('}', ""))),
    );
    words.push(result.to_owned());

    let mut column = LINE_WIDTH;
    for word in words {
        let fits = column + 1 + word.len() < LINE_WIDTH;
        column = word.len() + if fits { column + 1 } else { 0 };
        pgn.push(if fits { ' ' } else { '\n' });
        pgn += &word;
    }
    Ok(pgn + "\n\n")
}
