//! What a page shows when a server function fails.

use kempelen_game::club::ErrorKind;
use leptos::prelude::*;
use leptos::server_fn::codec::JsonEncoding;
use leptos_meta::Title;
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

use crate::browser;

/// The error of every server function: a sentence for the user.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, thiserror::Error)]
#[error("{error}")]
pub struct Problem {
    pub error: String,
    /// Of a failure that the club has reported.
    pub kind: Option<ErrorKind>,
    /// What exactly could not be read, for whoever writes a program. No page shows it.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub detail: Option<String>,
}

impl Problem {
    pub fn new(error: String) -> Problem {
        Problem { error, kind: None, detail: None }
    }

    /// Whether the same request may well work in a moment.
    pub fn is_passing(&self) -> bool {
        matches!(self.kind, Some(ErrorKind::Unavailable | ErrorKind::TooFast))
    }

    pub fn unreachable() -> Problem {
        let error = "The server cannot be reached. Check your connection.".to_owned();
        Problem { kind: Some(ErrorKind::Unavailable), ..Problem::new(error) }
    }
}

/// The network is down, or the server has been upgraded and no longer has this page's modules.
#[cfg(feature = "hydrate")]
impl From<leptos::wasm_split::SplitLoaderError> for Problem {
    fn from(_: leptos::wasm_split::SplitLoaderError) -> Problem {
        Problem::unreachable()
    }
}

impl FromServerFnError for Problem {
    type Encoder = JsonEncoding;

    fn from_server_fn_error(error: ServerFnErrorErr) -> Problem {
        #[cfg(feature = "ssr")]
        crate::request::set_status(axum::http::StatusCode::BAD_REQUEST);
        match error {
            // In a browser it is an answer that was not the site's own, such as a proxy's page of error.
            ServerFnErrorErr::Request(_) | ServerFnErrorErr::Deserialization(_) if !cfg!(feature = "ssr") => {
                Problem::unreachable()
            }
            cause => {
                let error = "Something in the form is missing or cannot be read. Check it, and try again.".to_owned();
                Problem { detail: Some(cause.to_string()), ..Problem::new(error) }
            }
        }
    }
}

#[cfg(feature = "ssr")]
impl From<kempelen_club::Error> for Problem {
    /// Also gives the response the error's status.
    fn from(error: kempelen_club::Error) -> Problem {
        crate::request::set_status(crate::request::status_of(&error));
        Problem { kind: Some(error.kind()), ..Problem::new(error.to_string()) }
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

pub fn dead_end(Problem { error: message, kind, .. }: Problem) -> AnyView {
    let here = leptos_router::hooks::use_location().pathname.get_untracked();
    let login = (kind == Some(ErrorKind::Unidentified))
        .then(|| view! { <a class="button primary" href=format!("/login?next={here}")>"Log in"</a> });
    let retry = (kind == Some(ErrorKind::Unavailable)).then(|| {
        view! { <button type="button" class="button primary" on:click=|_| _ = window().location().reload()>"Try again"</button> }
    });
    view! {
        <Title text=message.trim_end_matches('.').to_owned() />
        <div class="dead-end">
            <span class="piece black king" aria-hidden="true"></span>
            <h1>{message}</h1>
            <div class="buttons">
                {login} {retry}
                <a class="button" href="/">"Back to the home page"</a>
            </div>
        </div>
    }
    .into_any()
}

/// The failure of a form's last submission, announced and brought into view when it appears.
#[component]
pub fn FormProblem(#[prop(into)] problem: Signal<Option<Problem>>) -> impl IntoView {
    let line = NodeRef::<leptos::html::P>::new();
    let reveal = move |&has_problem: &bool, _: Option<&bool>, _| {
        if has_problem {
            request_animation_frame(move || {
                line.try_get_untracked().flatten().iter().for_each(|line| browser::reveal(line))
            });
        }
    };
    Effect::watch(move || problem.read().is_some(), reveal, false);
    view! { <p class="problem" role="alert" node_ref=line>{move || problem.get().map(|problem| problem.error)}</p> }
}

pub fn problem_of<T: Send + Sync + 'static>(outcome: Signal<Option<Result<T, Problem>>>) -> AnyView {
    view! { <FormProblem problem=Signal::derive(move || outcome.read().as_ref()?.as_ref().err().cloned()) /> }
        .into_any()
}
