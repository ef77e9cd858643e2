//! The server functions behind studies.

use kempelen_game::GameId;
use kempelen_learning::Nonce;
use kempelen_learning::edit::Edit;
use kempelen_learning::study::{Chapter, Command, Spot, StudyView};
use leptos::prelude::*;
use leptos::server_fn::codec::{GetUrl, Json};

use crate::problem::Problem;
#[cfg(feature = "ssr")]
use crate::{
    files::from_base64,
    request::{club, principal, require_member},
};

/// What fits into a request once it is in base64.
pub const MAX_FILE_KIB: f64 = 750.0;

/// With the chapter that is asked for, or else the one that is being led, or else the first.
#[server(prefix = "/data", endpoint = "study", input = GetUrl)]
pub async fn load_study(id: String, chapter: Option<String>) -> Result<(StudyView, Chapter), Problem> {
    // No study has the number zero.
    let (club, principal, id) = (club(), principal(), id.parse().unwrap_or(0));
    let study = club.studies().view(&principal, id).await?;
    let wanted = chapter.and_then(|chapter| chapter.parse().ok()).or(study.spot.as_ref().map(|spot| spot.chapter));
    let shown = study.chapters.iter().find(|chapter| Some(chapter.id) == wanted).or(study.chapters.first());
    let chapter = club.studies().chapter(&principal, id, shown.map_or(0, |chapter| chapter.id)).await?;
    Ok((study, chapter))
}

#[server(prefix = "/data", endpoint = "chapter", input = GetUrl)]
pub async fn load_chapter(study: i64, id: i64) -> Result<Chapter, Problem> {
    Ok(club().studies().chapter(&principal(), study, id).await?)
}

/// `file` is PGN, in base64.
#[server(prefix = "/form", endpoint = "create-study", input = Json, client = crate::client::PageClient)]
pub async fn create_study(nonce: Nonce, name: String, file: Option<String>) -> Result<i64, Problem> {
    Ok(club().studies().create(&require_member()?, nonce, &name, file.as_deref().map(from_base64).transpose()?).await?)
}

#[server(prefix = "/form", endpoint = "import-chapters", input = Json, client = crate::client::PageClient)]
pub async fn import_chapters(study: i64, nonce: Nonce, file: String) -> Result<i64, Problem> {
    Ok(club().studies().import(&require_member()?, study, nonce, from_base64(&file)?).await?)
}

#[server(prefix = "/form", endpoint = "study", input = Json, client = crate::client::PageClient)]
pub async fn change_study(id: i64, command: Command) -> Result<Option<i64>, Problem> {
    Ok(club().studies().command(&require_member()?, id, command).await?)
}

#[server(prefix = "/form", endpoint = "chapter", input = Json, client = crate::client::PageClient)]
pub async fn edit_chapter(study: i64, chapter: i64, edit: Edit) -> Result<Option<i64>, Problem> {
    Ok(club().studies().edit(&require_member()?, study, chapter, edit).await?)
}

#[server(prefix = "/form", endpoint = "lead", input = Json, client = crate::client::PageClient)]
pub async fn lead_study(study: i64, spot: Option<Spot>) -> Result<(), Problem> {
    Ok(club().studies().lead(&require_member()?, study, spot).await?)
}

#[server(prefix = "/form", endpoint = "finish-chapter", input = Json, client = crate::client::PageClient)]
pub async fn finish_chapter(study: i64, chapter: i64, mistakes: u32) -> Result<(), Problem> {
    Ok(club().studies().finish_chapter(&require_member()?, study, chapter, mistakes).await?)
}

#[server(prefix = "/form", endpoint = "play-out", input = Json, client = crate::client::PageClient)]
pub async fn play_out(study: i64, chapter: i64, engine: String) -> Result<GameId, Problem> {
    let member = require_member()?;
    Ok(club()
        .studies()
        .play_out(&member, study, chapter, engine.parse().map_err(kempelen_club::Error::invalid)?)
        .await?)
}
