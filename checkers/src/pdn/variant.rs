//! Telling other kinds of draughts, whose files look much the same.

const INTERNATIONAL: &str = "international draughts";
const LETTERED: &str = "Russian, Brazilian or Czech draughts";

/// The name of the game that a `GameType` tag stands for, unless it is ours.
pub fn by_game_type(value: &str) -> Option<&'static str> {
    Some(match value.split(',').next()?.trim() {
        "21" | "" | "?" => return None,
        "0" => "chess",
        "20" => INTERNATIONAL,
        "22" => "Italian draughts",
        "23" => "American pool checkers",
        "24" => "Spanish draughts",
        "25" => "Russian draughts",
        "26" => "Brazilian draughts",
        "27" => "Canadian draughts",
        "28" => "Portuguese draughts",
        "29" => "Czech draughts",
        "30" => "Turkish draughts",
        "31" => "Thai draughts",
        "40" => "Frisian draughts",
        "41" => "Spantsiretti",
        _ => "another kind of draughts",
    })
}

/// For a first move that cannot be played from our start.
pub fn by_first_move(text: &str) -> Option<&'static str> {
    let numbers = text.split(|character: char| !character.is_ascii_digit()).filter_map(|it| it.parse::<u32>().ok());
    match numbers.collect::<Vec<_>>()[..] {
        _ if is_lettered(text) => Some(LETTERED),
        [21..=24, 17..=20] => Some("Italian draughts, in which White moves first"),
        [31..=35, 26..=30] => Some(INTERNATIONAL),
        _ => None,
    }
}

/// Whether a word is a move such as `c3-d4`.
pub fn is_lettered(word: &str) -> bool {
    matches!(word.as_bytes(), [b'a'..=b'h', b'1'..=b'8', b'-' | b'x' | b':', b'a'..=b'h', ..])
}

/// For a square in a FEN that our board lacks.
pub fn by_square(text: &str) -> Option<&'static str> {
    match text.as_bytes() {
        [b'A'..=b'H', b'1'..=b'8'] => Some(LETTERED),
        _ => text.parse().is_ok_and(|number| (33..=50).contains(&number)).then_some(INTERNATIONAL),
    }
}
