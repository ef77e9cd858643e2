//! A game of the site as PGN, or as PDN.

use kempelen_archive::Game;
use kempelen_checkers::Position;
use kempelen_checkers::pdn::{self, Item, Record};
use kempelen_game::{GameId, GameResult, Ply, Progress, Reason, Side};
use shakmaty::{KnownOutcome, Outcome};

use super::Games;
use super::history::StoredGame;
use super::record::GameRecord;
use crate::Error;
use crate::store::damaged;

impl StoredGame {
    /// The game so far, which for checkers is in PDN. `site` is the address that the game's link begins with.
    pub fn pgn(&self, site: &str, with_clocks: bool) -> Result<String, Error> {
        let link = format!("{site}/{}", self.0.info.id);
        if let Some(mut record) = to_record(&self.0)? {
            record.tags.iter_mut().filter(|(name, _)| name == "Site").for_each(|(_, value)| value.clone_from(&link));
            return Ok(record.to_string());
        }
        let mut game = to_game(&self.0, with_clocks)?;
        game.tags.set("Site", &link);
        Ok(game.to_pgn())
    }

    /// None unless it is a game of chess that has ended with a result.
    pub(crate) fn finished_chess(&self) -> sqlx::Result<Option<Game>> {
        Ok(self.kind().is_chess().then(|| to_game(&self.0, true)).transpose()?.filter(|game| game.result.is_known()))
    }

    /// None unless it is a game of checkers that has ended with a result.
    pub(crate) fn finished_checkers(&self) -> sqlx::Result<Option<Record>> {
        Ok(to_record(&self.0)?.filter(|record| record.outcome.is_some()))
    }
}

impl Games {
    /// The game as the archive should hold it, unless it is unfinished, void or not chess. Its `GameId` tag identifies it.
    pub async fn finished(&self, id: GameId) -> Result<Option<Game>, Error> {
        Ok(self.stored(id).await?.finished_chess()?)
    }
}

fn to_game(record: &GameRecord, with_clocks: bool) -> sqlx::Result<Game> {
    let (line, Progress { moves, ending, .. }) = (record.line()?.into_chess().map_err(damaged)?, &record.progress);
    let outcome = match ending.map(|ending| ending.result) {
        None | Some(GameResult::Void) => Outcome::Unknown,
        Some(result) => KnownOutcome::from_winner(result.winner().map(Into::into)).into(),
    };
    let mut game = Game::new(line.position_at(Ply(0)).clone(), outcome);
    for (name, value) in tags(record) {
        game.tags.set(&name, &value);
    }
    for (index, (&legal, played)) in line.moves().iter().zip(moves).enumerate() {
        let ply = game.push(legal).map_err(damaged)?;
        ply.clock = played.clock.filter(|_| with_clocks).map(|clock| clock.to_duration());
        if let Some(ending) = ending.filter(|_| index + 1 == moves.len()) {
            ply.add_comment(&format!("{}.", ending.describe()));
        }
    }
    Ok(game)
}

/// None for a game of chess. A ballot's moves come first, as they do on a scoresheet.
fn to_record(game: &GameRecord) -> sqlx::Result<Option<Record>> {
    let line = game.line()?;
    let Some((start, line)) = game.info.rules.checkers.as_ref().zip(line.checkers()) else { return Ok(None) };
    let mut record = Record { tags: tags(game), start: start.position, items: Vec::new(), outcome: None };
    if let Some(ballot) = &start.ballot {
        let drawn = pdn::read(ballot).flatten().next().ok_or_else(|| damaged("a ballot is not legal"))?;
        (record.start, record.items) = (Position::START, drawn.items);
        record.items.push(Item::Comment("The ballot.".to_owned()));
    }
    record.items.extend(line.moves().iter().copied().map(Item::Move));
    if let Some(ending) = game.progress.ending {
        record.items.push(Item::Comment(format!("{}.", ending.describe())));
        record.outcome = match ending.result {
            GameResult::BlackWins => Some(pdn::Outcome::BlackWins),
            GameResult::WhiteWins => Some(pdn::Outcome::WhiteWins),
            GameResult::Draw => Some(pdn::Outcome::Draw),
            GameResult::Void => None,
        };
    }
    Ok(Some(record))
}

fn tags(GameRecord { info, progress, rating_changes, club_name, .. }: &GameRecord) -> Vec<(String, String)> {
    let began = jiff::Timestamp::from_millisecond(info.created_at.0).unwrap_or_default();
    let date = began.strftime("%Y.%m.%d").to_string();
    let stakes = if info.rules.rated { "Rated" } else { "Casual" };
    let (speed, time_control) = match (info.rules.time_control, info.rules.days) {
        (Some(control), _) => (control.speed().key(), control.in_pgn(control.base())),
        // One move in so many seconds.
        (None, Some(days)) => ("correspondence", format!("1/{}", u32::from(days) * 86_400)),
        (None, None) => ("untimed", "-".to_owned()),
    };
    let termination = match progress.ending.map(|ending| ending.reason) {
        None => "Unterminated",
        Some(Reason::OutOfTime | Reason::OutOfTimeAgainstInsufficientMaterial | Reason::OutOfTimeWithDrawOffered) => {
            "Time forfeit"
        }
        Some(Reason::Abandoned | Reason::Aborted | Reason::NoStart) => "Abandoned",
        Some(Reason::Voided) => "Adjudication",
        Some(_) => "Normal",
    };
    let tournament = info.rules.tournament.as_ref();
    let general = [
        ("Event", tournament.map_or(format!("{stakes} {speed} game"), |tournament| tournament.name.clone())),
        ("Site", if club_name.is_empty() { "Kempelen" } else { club_name }.to_owned()),
        ("Date", date.clone()),
        (
            "Round",
            tournament.and_then(|tournament| tournament.round).map_or("-".to_owned(), |round| (round + 1).to_string()),
        ),
        ("GameId", info.id.to_string()),
        ("UTCDate", date),
        ("UTCTime", began.strftime("%H:%M:%S").to_string()),
        ("TimeControl", time_control),
        ("Termination", termination.to_owned()),
    ];
    let mut tags: Vec<_> = general.map(|(name, value)| (name.to_owned(), value)).into();
    // An export's Site is the game's link.
    tags.extend((!club_name.is_empty()).then(|| ("Source".to_owned(), club_name.clone())));
    if let Some(control) = info.rules.time_control {
        tags.extend(control.delay_seconds().map(|seconds| ("TimeDelay".to_owned(), seconds.to_string())));
        if let Some(odds) = info.rules.odds {
            let base = |side| if side == odds.side { odds.clock } else { control.base() };
            tags.extend(Side::BOTH.map(|side| (format!("{side}TimeControl"), control.in_pgn(base(side)))));
        }
    }
    for side in info.rules.kind().sides() {
        let player = &info.players[side];
        tags.push((side.to_string(), player.identity.to_string()));
        tags.extend(info.rules.engines[side].then(|| (format!("{side}Type"), "program".to_owned())));
        tags.extend(player.bot.then(|| (format!("{side}Title"), "BOT".to_owned())));
        tags.extend(player.rating.map(|shown| (format!("{side}Elo"), shown.rating.0.to_string())));
        tags.extend(rating_changes[side].map(|change| (format!("{side}RatingDiff"), format!("{change:+}"))));
    }
    tags
}
