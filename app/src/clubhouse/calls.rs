//! The club's news, pages and calendar as the server last told them, and the way to change them.

use kempelen_game::club::{ClubhouseEdit, ClubhouseView};
use leptos::prelude::*;
use leptos::server_fn::codec::{GetUrl, Json};

use crate::pages::confirm;
use crate::problem::Problem;
#[cfg(feature = "ssr")]
use crate::request::{club, principal};
use crate::submission::Submission;

#[server(prefix = "/data", endpoint = "clubhouse", input = GetUrl)]
pub async fn load_clubhouse(page: u32) -> Result<ClubhouseView, Problem> {
    Ok(club().clubhouse().view(&principal(), page).await?)
}

#[server(prefix = "/form", endpoint = "clubhouse", input = Json, client = crate::client::PageClient)]
async fn edit_clubhouse(edit: ClubhouseEdit) -> Result<(), Problem> {
    Ok(club().clubhouse().edit(&principal(), edit).await?)
}

#[derive(Clone, Copy)]
pub struct Clubhouse {
    pub view: RwSignal<ClubhouseView>,
    pub is_admin: bool,
}

impl Clubhouse {
    /// `then` runs once the edit is stored, and before the page is drawn again.
    pub fn send(self, submission: Submission<()>, edit: ClubhouseEdit, then: impl FnOnce() + 'static) {
        let page = self.view.read_untracked().news.number;
        submission.send(async move {
            edit_clubhouse(edit).await?;
            let fresh = load_clubhouse(page).await?;
            then();
            // So that a form which `then` has emptied forgets its draft before it goes.
            leptos::task::tick().await;
            self.view.try_set(fresh);
            Ok(())
        });
    }

    /// With a question, it asks first.
    pub fn button(self, label: &'static str, question: Option<String>, edit: ClubhouseEdit) -> AnyView {
        let submission = Submission::new();
        let class = if question.is_some() { "button danger" } else { "button" };
        let press = move |_| {
            if question.as_deref().is_none_or(confirm) {
                self.send(submission, edit.clone(), || ());
            }
        };
        view! { <button type="button" class=class on:click=press>{label}</button> {submission.problem()} }.into_any()
    }
}
