//! The server functions behind the fair-play pages.

use kempelen_fair_play::{Case, Inquiry, NoteEdit, Provenance, Report};
use kempelen_game::club::Page;
use leptos::prelude::*;
use leptos::server_fn::codec::{GetUrl, Json};

use crate::problem::Problem;
#[cfg(feature = "ssr")]
use crate::request;

/// The cases, and the baseline or what is wrong with it.
pub type Queue = (Page<Case>, Result<Provenance, String>);

#[server(prefix = "/data", endpoint = "fair-play-queue", input = GetUrl)]
pub async fn load_queue(closed: bool, page: u32) -> Result<Queue, Problem> {
    Ok(request::club().fair_play().queue(&request::require_member()?, closed, page).await?)
}

#[server(prefix = "/data", endpoint = "fair-play-case", input = GetUrl)]
pub async fn load_case(id: String) -> Result<(Case, Option<Report>), Problem> {
    // No case has the number zero, and only an admin may learn that.
    Ok(request::club().fair_play().case(&request::require_member()?, id.parse().unwrap_or(0)).await?)
}

#[server(prefix = "/form", endpoint = "fair-play-ask", input = Json, client = crate::client::PageClient)]
pub async fn ask_for_report(inquiry: Inquiry) -> Result<i64, Problem> {
    Ok(request::club().fair_play().ask_for_report(&request::require_member()?, &inquiry).await?)
}

#[server(prefix = "/form", endpoint = "fair-play-settle", input = Json, client = crate::client::PageClient)]
pub async fn settle_case(id: i64, closed: bool, note: Option<NoteEdit>) -> Result<(), Problem> {
    Ok(request::club().fair_play().settle_case(&request::require_member()?, id, closed, note).await?)
}
