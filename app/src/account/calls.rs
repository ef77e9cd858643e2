//! The server functions behind the account forms. Those that begin a session return the page to go on to.

use kempelen_game::club::Welcome;
use leptos::prelude::*;

use crate::problem::Problem;
#[cfg(feature = "ssr")]
use crate::request;

#[derive(Clone, Copy, Debug, PartialEq, serde::Serialize, serde::Deserialize)]
pub enum Entrance {
    LogIn,
    SignUp,
    Setup,
    Reset,
}

/// What a form has to know before anything is typed into it.
#[derive(Clone, Debug, serde::Serialize, serde::Deserialize)]
pub struct Doorway {
    pub welcome: Welcome,
    pub sends_mail: bool,
}

/// Or why the form would be refused whatever was typed into it.
#[server(prefix = "/data", endpoint = "entrance", input = leptos::server_fn::codec::GetUrl)]
pub async fn check_entrance(entrance: Entrance, token: Option<String>) -> Result<Result<Doorway, String>, Problem> {
    let (club, token) = (request::club(), token.as_deref().filter(|token| !token.is_empty()));
    let checked = match entrance {
        Entrance::SignUp => club.accounts().check_invitation(token).await,
        Entrance::Setup => club.accounts().check_setup_link(token.unwrap_or_default()).await.map(|()| Welcome::Anyone),
        Entrance::Reset => club.accounts().check_reset_link(token.unwrap_or_default()).await.map(|()| Welcome::Anyone),
        Entrance::LogIn => Ok(Welcome::Anyone),
    };
    match checked {
        Err(refusal @ kempelen_club::Error::Forbidden(_)) => Ok(Err(refusal.to_string())),
        checked => Ok(Ok(Doorway { welcome: checked?, sends_mail: club.mail().is_on() })),
    }
}

#[server(prefix = "/form", endpoint = "sign-up")]
pub async fn sign_up(
    name: String,
    password: String,
    next: Option<String>,
    invitation: Option<String>,
    real_name: Option<String>,
) -> Result<String, Problem> {
    let invitation = invitation.as_deref().filter(|token| !token.is_empty());
    let (club, real_name) = (request::club(), real_name.unwrap_or_default());
    let newcomer = kempelen_club::accounts::Newcomer { name: &name, real_name: &real_name };
    let session = club.accounts().sign_up(invitation, newcomer, &password, request::device()).await?;
    let is_waiting = club.accounts().member(&session).await?.is_none();
    Ok(enter(session, if is_waiting { "/login?waiting=true".to_owned() } else { own_page(next) }).await)
}

#[server(prefix = "/form", endpoint = "forgot-password")]
pub async fn forgot_password(name: String) -> Result<(), Problem> {
    Ok(request::club().mail().request_reset(request::device().source, &name).await?)
}

#[server(prefix = "/form", endpoint = "log-in")]
pub async fn log_in(name: String, password: String, next: Option<String>) -> Result<String, Problem> {
    Ok(enter(request::club().accounts().log_in(&name, &password, request::device()).await?, own_page(next)).await)
}

#[server(prefix = "/form", endpoint = "create-admin")]
pub async fn create_admin(name: String, password: String, token: String) -> Result<String, Problem> {
    let session = request::club().accounts().create_first_admin(&token, &name, &password, request::device()).await?;
    Ok(enter(session, "/admin/welcome".to_owned()).await)
}

#[server(prefix = "/form", endpoint = "reset-password")]
pub async fn reset_password(password: String, token: String) -> Result<String, Problem> {
    Ok(enter(request::club().accounts().reset_password(&token, &password, request::device()).await?, own_page(None))
        .await)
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
async fn enter(session_token: String, next: String) -> String {
    request::set_session(Some(session_token.clone()));
    // The login stands without it.
    if let Ok(Some(mark)) = request::club().accounts().browser_mark(&session_token).await {
        request::mark_browser(mark);
    }

    request::redirect_plain_form(&next);
    next
}

/// A link to the login page must not be able to send members on to another site.
#[cfg(feature = "ssr")]
fn own_page(path: Option<String>) -> String {
    let is_plain = |path: &str| path.chars().all(|c| c.is_ascii_alphanumeric() || "/@_-".contains(c));
    path.filter(|path| is_plain(path) && path.starts_with('/') && !path.starts_with("//"))
        .unwrap_or_else(|| "/".to_owned())
}
