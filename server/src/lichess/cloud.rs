use kempelen_analysis::cache::Cached;
use kempelen_analysis::{Effort, Key, Score, Variation};
use kempelen_archive::{read_chess960_position, read_position};
use kempelen_club::{Error, Missing};
use serde_json::{Value, json};

use super::call::{Call, Reply, reply};
use crate::web::error::HttpError;

pub async fn evaluation(call: Call) -> Reply {
    if !matches!(call.text("variant"), None | Some("standard" | "chess960" | "fromPosition")) {
        return Err(HttpError::bad_request("variant is standard, chess960 or fromPosition."));
    }
    // Lichess's links write a FEN's spaces as underscores.
    let fen = call.required::<String>("fen")?.replace('_', " ");
    let read = if call.text("variant") == Some("chess960") { read_chess960_position } else { read_position };
    let position = read(&fen).map_err(|cause| HttpError::bad_request(format!("The FEN cannot be used: {cause}.")))?;
    let key = Key::of(&position).map_err(HttpError::bad_request)?;
    let lines = call.optional::<u8>("multiPv")?.unwrap_or(1).clamp(1, Effort::MAX_LINES);

    let stored = call.club.analysis().look_up_trusted(&call.principal, &key, lines).await?;
    let Cached { effort, evaluation, .. } = stored.ok_or(Error::NotFound(Missing::Evaluation))?;
    let pvs: Value = evaluation.lines.iter().take(lines.into()).map(variation).collect();
    reply(json!({"fen": fen, "knodes": effort.nodes / 1000, "depth": evaluation.depth, "pvs": pvs}))
}

fn variation(line: &Variation) -> Value {
    let moves = line.moves.iter().map(ToString::to_string).collect::<Vec<_>>().join(" ");
    match line.score {
        Score::Centipawns(lead) => json!({"moves": moves, "cp": lead}),
        Score::Mate(count) => json!({"moves": moves, "mate": count}),
    }
}
