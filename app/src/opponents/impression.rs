//! The question after a game against an engine.

use kempelen_game::GameId;
use kempelen_game::engines::{Difficulty, Impression, Likeness};
use leptos::prelude::*;
use leptos::server_fn::codec::{GetUrl, Json};
use leptos::task::spawn_local;

use crate::problem::Problem;
#[cfg(feature = "ssr")]
use crate::request;
use crate::submission::Submission;

#[server(prefix = "/data", endpoint = "impression", input = GetUrl)]
async fn load_impression(game: GameId) -> Result<Impression, Problem> {
    Ok(request::club().opponents().impression(&request::require_member()?, game).await?)
}

#[server(prefix = "/form", endpoint = "impression", input = Json, client = crate::client::PageClient)]
async fn tell(game: GameId, told: Impression) -> Result<Impression, Problem> {
    Ok(request::club().opponents().tell(&request::require_member()?, game, told).await?)
}

/// `engine` is its name, unless that is still a mystery. Only a browser draws this.
#[cfg_attr(feature = "hydrate", leptos::wasm_split::wasm_split(club, wasm_split_path = leptos::wasm_split, fallible))]
pub fn question(game: GameId, engine: Signal<Option<String>>) -> Result<AnyView, Problem> {
    let (said, was_mystery) = (RwSignal::new(None::<Impression>), engine.read_untracked().is_none());
    spawn_local(async move {
        let earlier = load_impression(game).await.ok();
        said.try_update(|said| *said = said.or(earlier));
    });
    // Each row sends by itself, so that a quick tap in the other is not lost.
    let row = move |label: &'static str, answers: Vec<(&'static str, Impression)>| {
        let submission = Submission::new();
        submission.on_success(move |fresh: Impression| {
            let known = said.get_untracked().unwrap_or_default();
            let (likeness, difficulty) = (fresh.likeness.or(known.likeness), fresh.difficulty.or(known.difficulty));
            said.set(Some(Impression { likeness, difficulty }));
        });
        let button = move |(words, told): (&'static str, Impression)| {
            let is_said = move || {
                let said = said.get().unwrap_or_default();
                told.likeness.map_or(said.difficulty == told.difficulty, |likeness| said.likeness == Some(likeness))
            };
            view! {
                <button type="button" class="button" aria-pressed=move || is_said().to_string() on:click=move |_| submission.send(tell(game, told))>
                    {words}
                </button>
            }
        };
        view! {
            <div class="buttons" role="group" aria-label=label>{answers.into_iter().map(button).collect_view()}</div>
            {submission.problem()}
        }
    };
    let like = |likeness| Impression { likeness: Some(likeness), difficulty: None };
    let felt = |difficulty| Impression { likeness: None, difficulty: Some(difficulty) };
    let heading = move || match engine.get() {
        None => "Say how it played, and see who it was.".to_owned(),
        Some(name) if was_mystery => format!("It was {name}."),
        Some(_) => "How did it play?".to_owned(),
    };
    let difficulties =
        [("Too easy", Difficulty::TooEasy), ("Fair", Difficulty::Fair), ("Too hard", Difficulty::TooHard)];
    let question = view! {
        <div class="impression">
            <small role="status">{heading}</small>
            {row("Style", vec![("Like a person", like(Likeness::Person)), ("Like a machine", like(Likeness::Machine))])}
            {row("Strength", difficulties.map(|(words, difficulty)| (words, felt(difficulty))).into())}
        </div>
    };
    Ok(question.into_any())
}
