//! What a page shows when a server function fails.

use kempelen_game::club::ErrorKind;
use leptos::prelude::*;
use leptos::server_fn::codec::JsonEncoding;
use leptos_meta::Title;
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

/// The error of every server function: a sentence for the user.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, thiserror::Error)]
#[error("{error}")]
pub struct Problem {
    pub error: String,
    /// Of a failure that the club has reported.
    pub kind: Option<ErrorKind>,
}

impl Problem {
    pub fn new(error: String) -> Problem {
        Problem { error, kind: None }
    }
}

impl FromServerFnError for Problem {
    type Encoder = JsonEncoding;

    fn from_server_fn_error(error: ServerFnErrorErr) -> Problem {
        let error = match error {
            ServerFnErrorErr::Request(_) => "The server cannot be reached. Check your connection.".to_owned(),
            error => {
                #[cfg(feature = "ssr")]
                crate::request::set_status(axum::http::StatusCode::BAD_REQUEST);
                error.to_string()
            }
        };
        Problem::new(error)
    }
}

#[cfg(feature = "ssr")]
impl From<kempelen_club::Error> for Problem {
    /// Also gives the response the error's status.
    fn from(error: kempelen_club::Error) -> Problem {
        crate::request::set_status(crate::request::status_of(&error));
        Problem { error: error.to_string(), kind: Some(error.kind()) }
    }
}

/// Draws a page once its data has come, or says why it has not.
pub fn when_loaded<T>(data: Resource<Result<T, Problem>>, page: fn(T) -> AnyView) -> AnyView
where
    T: Clone + Serialize + DeserializeOwned + Send + Sync + 'static,
{
    let content = move || Suspend::new(async move { data.await.map_or_else(dead_end, page) });
    view! { <Suspense>{content}</Suspense> }.into_any()
}

#[component]
pub fn NoSuchPage() -> impl IntoView {
    #[cfg(feature = "ssr")]
    crate::request::set_status(axum::http::StatusCode::NOT_FOUND);
    dead_end(Problem::new("There is no such page.".to_owned()))
}

pub fn dead_end(Problem { error: message, kind }: Problem) -> AnyView {
    let here = leptos_router::hooks::use_location().pathname.get_untracked();
    let login = (kind == Some(ErrorKind::Unidentified))
        .then(|| view! { <a class="button primary" href=format!("/login?next={here}")>"Log in"</a> });
    view! {
        <Title text=message.trim_end_matches('.').to_owned() />
        <div class="dead-end">
            <span class="piece black king" aria-hidden="true"></span>
            <h1>{message}</h1>
            <div class="buttons">
                {login}
                <a class="button" href="/">"Back to the home page"</a>
            </div>
        </div>
    }
    .into_any()
}

/// The failure of a form's last submission, announced when it appears.
#[component]
pub fn FormProblem(#[prop(into)] problem: Signal<Option<Problem>>) -> impl IntoView {
    view! { <p class="problem" role="alert">{move || problem.get().map(|problem| problem.error)}</p> }
}

pub fn problem_of<T: Send + Sync + 'static>(outcome: Signal<Option<Result<T, Problem>>>) -> AnyView {
    view! { <FormProblem problem=Signal::derive(move || outcome.read().as_ref()?.as_ref().err().cloned()) /> }
        .into_any()
}
