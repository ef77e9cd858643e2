//! The server functions behind the pages of tournaments.

use kempelen_game::club::Page;
use kempelen_game::tournaments::{
    ClubRating, Command, Settings, TournamentCard, TournamentId, TournamentNews, Warning,
};
use leptos::prelude::*;
use leptos::server_fn::codec::{GetUrl, Json};
use serde::{Deserialize, Serialize};

use crate::problem::Problem;
#[cfg(feature = "ssr")]
use crate::request::{club, member, require_member};

#[derive(Clone, Serialize, Deserialize)]
pub struct Overview {
    pub open: Vec<TournamentCard>,
    pub finished: Page<TournamentCard>,
    pub ratings: Vec<ClubRating>,
}

#[cfg(feature = "ssr")]
fn parse_id(id: &str) -> Result<TournamentId, kempelen_club::Error> {
    id.parse().map_err(|_| kempelen_club::Error::NotFound(kempelen_club::Missing::Tournament))
}

#[server(prefix = "/data", endpoint = "tournaments", input = GetUrl)]
pub async fn load_overview(page: u32) -> Result<Overview, Problem> {
    use kempelen_club::tournaments::Listing;
    let (tournaments, viewer) = (club().tournaments().clone(), member().map(|member| member.id()));
    let hidden = crate::request::hidden().await?;
    Ok(Overview {
        open: tournaments.list_all(Listing::Open, viewer, &hidden).await?,
        finished: tournaments.list(Listing::Finished, viewer, page, &hidden).await?,
        ratings: tournaments.club_ratings(None, &hidden).await?,
    })
}

#[server(prefix = "/data", endpoint = "tournament", input = GetUrl)]
pub async fn load_news(id: String, known: Option<i64>) -> Result<TournamentNews, Problem> {
    let news = club().tournaments().news(member().as_ref(), parse_id(&id)?, known).await?;
    if let Some(TournamentCard { id, settings, .. }) = news.view.as_ref().map(|view| &view.card) {
        crate::club_profile::describe_link(
            settings.name.clone(),
            settings.describe(),
            format!("/tournaments/{id}/position.png"),
        );
    }
    Ok(news)
}

/// Of a tournament that is to be edited, or the usual ones for a new one.
#[server(prefix = "/data", endpoint = "tournament-settings", input = GetUrl)]
pub async fn load_settings(id: Option<String>) -> Result<(Option<TournamentId>, Settings), Problem> {
    require_member()?.require_organiser()?;
    let Some(id) = id.as_deref().map(parse_id).transpose()? else { return Ok((None, Settings::default())) };
    Ok((Some(id), club().tournaments().whole(id, member().as_ref()).await?.card.settings))
}

#[server(prefix = "/data", endpoint = "entrant-names", input = GetUrl)]
pub async fn load_names() -> Result<Vec<String>, Problem> {
    Ok(club().tournaments().known_names(&require_member()?).await?)
}

#[server(prefix = "/data", endpoint = "robot-boards", input = GetUrl)]
pub async fn load_robot_boards() -> Result<Vec<(kempelen_game::BoardId, String)>, Problem> {
    Ok(club().boards().list().into_iter().map(|board| (board.id, board.name)).collect())
}

#[server(prefix = "/form", endpoint = "create-tournament", input = Json, client = crate::client::PageClient)]
pub async fn create(settings: Settings) -> Result<TournamentId, Problem> {
    Ok(club().tournaments().create(&require_member()?, settings).await?)
}

#[server(prefix = "/form", endpoint = "import-tournament", input = Json, client = crate::client::PageClient)]
pub async fn import(file: Vec<u8>) -> Result<TournamentId, Problem> {
    Ok(club().tournaments().import(&require_member()?, &file).await?)
}

#[server(prefix = "/form", endpoint = "tournament", input = Json, client = crate::client::PageClient)]
pub async fn send_command(id: TournamentId, command: Command, accepts_warnings: bool) -> Result<Vec<Warning>, Problem> {
    Ok(club().tournaments().command(&require_member()?, id, command, accepts_warnings).await?)
}

#[server(prefix = "/form", endpoint = "tournament-say", input = Json, client = crate::client::PageClient)]
pub async fn say(id: TournamentId, text: String) -> Result<(), Problem> {
    Ok(club().tournaments().say(&require_member()?, id, &text).await?)
}

#[server(prefix = "/form", endpoint = "tournament-remove-line", input = Json, client = crate::client::PageClient)]
pub async fn remove_line(id: TournamentId, line: i64) -> Result<(), Problem> {
    Ok(club().tournaments().remove_line(&require_member()?, id, line).await?)
}
