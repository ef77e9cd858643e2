//! The server functions behind the account forms. Those that begin a session return the page to go on to.

use leptos::prelude::*;

use crate::problem::Problem;
#[cfg(feature = "ssr")]
use crate::request;

#[derive(Clone, Copy, Debug, PartialEq, serde::Serialize, serde::Deserialize)]
pub enum Entrance {
    SignUp,
    Setup,
    Reset,
}

/// Says why the form would be refused whatever was typed into it, if it would.
#[server(prefix = "/data", endpoint = "entrance", input = leptos::server_fn::codec::GetUrl)]
pub async fn check_entrance(entrance: Entrance, token: Option<String>) -> Result<Option<String>, Problem> {
    let (club, token) = (request::club(), token.as_deref().filter(|token| !token.is_empty()));
    let checked = match entrance {
        Entrance::SignUp => club.accounts().check_invitation(token).await.map(drop),
        Entrance::Setup => club.accounts().check_setup_link(token.unwrap_or_default()).await,
        Entrance::Reset => club.accounts().check_reset_link(token.unwrap_or_default()).await,
    };
    match checked {
        Err(refusal @ kempelen_club::Error::Forbidden(_)) => Ok(Some(refusal.to_string())),
        checked => Ok(checked.map(|()| None)?),
    }
}

#[server(prefix = "/form", endpoint = "sign-up")]
pub async fn sign_up(
    name: String,
    password: String,
    next: Option<String>,
    invitation: Option<String>,
) -> Result<String, Problem> {
    let invitation = invitation.as_deref().filter(|token| !token.is_empty());
    Ok(enter(request::club().accounts().sign_up(invitation, &name, &password, request::device()).await?, next).await)
}

#[server(prefix = "/form", endpoint = "log-in")]
pub async fn log_in(name: String, password: String, next: Option<String>) -> Result<String, Problem> {
    Ok(enter(request::club().accounts().log_in(&name, &password, request::device()).await?, next).await)
}

#[server(prefix = "/form", endpoint = "create-admin")]
pub async fn create_admin(name: String, password: String, token: String) -> Result<String, Problem> {
    Ok(enter(request::club().accounts().create_first_admin(&token, &name, &password, request::device()).await?, None)
        .await)
}

#[server(prefix = "/form", endpoint = "reset-password")]
pub async fn reset_password(password: String, token: String) -> Result<String, Problem> {
    Ok(enter(request::club().accounts().reset_password(&token, &password, request::device()).await?, None).await)
}

#[server(prefix = "/form", endpoint = "log-out")]
pub async fn log_out() -> Result<(), Problem> {
    if let Some(member) = request::member() {
        request::club().accounts().log_out(&member).await?;
    }
    request::set_session(None);
    request::redirect_plain_form("/");
    Ok(())
}

#[cfg(feature = "ssr")]
async fn enter(session_token: String, next: Option<String>) -> String {
    request::set_session(Some(session_token.clone()));
    // The login stands without it.
    if let Ok(Some(mark)) = request::club().accounts().browser_mark(&session_token).await {
        request::mark_browser(mark);
    }
    let next = next.filter(|path| is_own_page(path)).unwrap_or_else(|| "/".to_owned());
    request::redirect_plain_form(&next);
    next
}

/// A link to the login page must not be able to send members on to another site.
#[cfg(feature = "ssr")]
fn is_own_page(path: &str) -> bool {
    let is_plain = path.chars().all(|c| c.is_ascii_alphanumeric() || "/@_-".contains(c));
    is_plain && path.starts_with('/') && !path.starts_with("//")
}
