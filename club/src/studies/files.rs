//! A study as one PGN file, with the tags that Lichess uses for its own.

use kempelen_archive::{Game, ReadError, Reader};
use kempelen_game::{Side, UserId};
use kempelen_learning::Nonce;
use kempelen_learning::study::{Mode, Right};
use sqlx::Row;

use super::chapters::{self, Draft, read_game};
use super::following::Signal;
use super::{MAX_NAME_CHARS, Studies, access};
use crate::limits::Source;
use crate::store::{Columns, variant_name};
use crate::{Error, Invalid, Member, Principal};

/// The values of the `ChapterMode` tag. The first is Lichess's.
const MODES: [(&str, Mode); 3] =
    [("gamebook", Mode::Guess), ("practice", Mode::PlayOut), ("repertoire", Mode::Repertoire)];

/// The study's name if the file has it, and a chapter for each game. One game that cannot be read refuses them all.
pub fn read(pgn: &[u8]) -> Result<(Option<String>, Vec<Draft>), Error> {
    let (mut study, mut drafts) = (None, Vec::new());
    for game in Reader::new(pgn) {
        let game = game.map_err(|error| match error {
            ReadError::Rejected(rejection) => Error::invalid(rejection),
            ReadError::Io(_) => Invalid::NoGameInText.into(),
        })?;
        let [study_name, name] = names_in(&game);
        study = study.or(study_name);
        let is_black = game.tags.get("Orientation").is_some_and(|side| side.eq_ignore_ascii_case("black"));
        let mode = MODES.into_iter().find(|&(tag, _)| game.tags.get("ChapterMode") == Some(tag)).map(|(_, mode)| mode);
        let side = if is_black { Side::Black } else { Side::White };
        drafts.push(Draft { name: name.unwrap_or_default(), mode: mode.unwrap_or_default(), side, pgn: game.to_pgn() });
        Draft::require_room_for(drafts.len())?;
    }
    if drafts.is_empty() { Err(Invalid::NoGameInText.into()) } else { Ok((study, drafts)) }
}

/// Those of the study and the chapter. Older exports have only an event, such as "Endings: Lucena".
fn names_in(game: &Game) -> [Option<String>; 2] {
    let tag = |name: &str| game.tags.get(name).filter(|value| !["", "?"].contains(value)).map(str::to_owned);
    let players = tag("White").zip(tag("Black")).map(|(white, black)| format!("{white} – {black}"));
    let event = tag("Event").unwrap_or_default();
    let (study, chapter) =
        event.split_once(": ").map(|(study, chapter)| (study.to_owned(), chapter.to_owned())).unzip();
    let names =
        [tag("StudyName").or(study).or(tag("Event")), tag("ChapterName").or(players).or(chapter).or(tag("Event"))];
    names.map(|name| Some(name?.chars().filter(|letter| !letter.is_control()).take(MAX_NAME_CHARS).collect()))
}

impl Studies {
    /// Adds a chapter for each game, and returns the id of the first.
    pub async fn import(&self, member: &Member, study: i64, nonce: Nonce, pgn: Vec<u8>) -> Result<i64, Error> {
        access::require(self.db(), Some(member.id), study, Right::Edit).await?;
        let (_, drafts) = self.archive.read(member.into(), move || read(&pgn)).await??;
        let mut transaction = self.store.begin_write().await?;
        access::lock(&mut transaction, member, study, Right::Edit).await?;
        let first = chapters::add(&mut transaction, study, nonce, drafts).await?;
        self.commit_and_tell(transaction, study, vec![Signal::Changed]).await?;
        Ok(first)
    }

    pub async fn export(&self, principal: &Principal, study: i64) -> Result<String, Error> {
        self.open(principal, study).await?;
        self.pgn(principal.source(), study).await
    }

    pub(crate) async fn owned_by(&self, user: UserId) -> sqlx::Result<Vec<i64>> {
        sqlx::query_scalar("SELECT id FROM studies WHERE owner = $1 ORDER BY id")
            .bind(user.0)
            .fetch_all(self.db())
            .await
    }

    pub(crate) async fn pgn(&self, source: Source, study: i64) -> Result<String, Error> {
        let rows = sqlx::query(
            "SELECT studies.name AS study, chapters.name, mode, side, pgn FROM chapters JOIN studies ON studies.id = study_id
             WHERE study_id = $1 AND is_deleted = 0 ORDER BY place, chapters.id",
        );
        let rows = rows.bind(study).fetch_all(self.db()).await?;
        let write = |row: &sqlx::any::AnyRow| {
            let (study, name): (&str, &str) = (row.try_get("study")?, row.try_get("name")?);
            let (mut game, mode) = (read_game(row.try_get("pgn")?)?, row.variant::<Mode>("mode")?);
            if game.tags.get("Event").is_none_or(|event| event == "?") {
                game.tags.set("Event", &format!("{study}: {name}"));
            }
            game.tags.set("StudyName", study);
            game.tags.set("ChapterName", name);
            game.tags.set("Orientation", &row.variant::<Side>("side")?.and_then(variant_name).unwrap_or_default());
            let mode = MODES.into_iter().find(|&(_, known)| Some(known) == mode).map(|(tag, _)| tag);
            if let Some(mode) = mode.or(game.tags.get("ChapterMode").map(|_| "normal")) {
                game.tags.set("ChapterMode", mode);
            }
            Ok(game.to_pgn())
        };
        self.archive.read(source, move || rows.iter().map(write).collect()).await?
    }
}
