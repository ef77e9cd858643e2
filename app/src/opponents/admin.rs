//! The admin's page of how the engines felt, and of those that the club has trained.

use kempelen_game::engines::{EngineCard, EngineId, ImpressionTally};
use leptos::prelude::*;
use leptos::server_fn::codec::{GetUrl, Json};
use leptos_meta::Title;

use crate::pages::confirm;
use crate::problem::{Problem, when_loaded};
#[cfg(feature = "ssr")]
use crate::request;
use crate::submission::Submission;
use crate::widgets::icon;

#[server(prefix = "/data", endpoint = "opponents", input = GetUrl)]
async fn load_opponents() -> Result<(Vec<ImpressionTally>, Vec<EngineCard>), Problem> {
    let club = request::club();
    let tallies = club.opponents().tallies(&request::principal()).await?;
    let mut trained = club.engines().menu(None).await?.engines;
    trained.retain(|engine| matches!(engine.id, EngineId::Trained(_)));
    Ok((tallies, trained))
}

#[server(prefix = "/form", endpoint = "remove-opponent", input = Json, client = crate::client::PageClient)]
async fn remove_opponent(engine: EngineId) -> Result<EngineId, Problem> {
    request::club().engines().remove(&request::principal(), engine).await?;
    Ok(engine)
}

#[component]
pub fn AdminPage() -> impl IntoView {
    when_loaded(Resource::new(|| (), |()| load_opponents()), |(tallies, engines)| {
        view! {
            <Title text="Opponents" />
            <div class="page">{crate::admin::heading()} {answers(tallies)} {trained(engines)}</div>
        }
        .into_any()
    })
}

fn answers(tallies: Vec<ImpressionTally>) -> AnyView {
    if tallies.is_empty() {
        return view! { <p class="empty">"After a game against an engine, members can say how it felt. Nobody has yet."</p> }.into_any();
    }
    let row = |ImpressionTally { engine, blind, person, machine, too_easy, fair, too_hard }| {
        view! {
            <tr>
                <th scope="row">{engine} " " {blind.then(|| view! { <span class="badge">"blind"</span> })}</th>
                {[person, machine, too_easy, fair, too_hard].map(|count| view! { <td>{count}</td> })}
            </tr>
        }
    };
    let columns = ["Person", "Machine", "Too easy", "Fair", "Too hard"];
    view! {
        <section class="card stack">
            <header class="page-header">
                <h2>"How the engines felt"</h2>
                <a class="button" href="/admin/opponents.csv" download="">{icon(icondata_lu::LuDownload)} "CSV"</a>
            </header>
            <div class="scrolls" tabindex="0" role="region" aria-label="Answers">
                <table class="tally impressions">
                    <thead><tr><th>"Opponent"</th> {columns.map(|column| view! { <th>{column}</th> })}</tr></thead>
                    <tbody>{tallies.into_iter().map(row).collect_view()}</tbody>
                </table>
            </div>
            <small>"Blind answers were given before the member knew which engine it was."</small>
        </section>
    }
    .into_any()
}

fn trained(engines: Vec<EngineCard>) -> AnyView {
    let (engines, removal) = (RwSignal::new(engines), Submission::new());
    removal.on_success(move |removed| engines.write().retain(|engine| engine.id != removed));
    let row = move |EngineCard { id, name, rating }| {
        let question = format!("Remove {name}? Its games stay.");
        let remove = move |_| {
            if confirm(&question) {
                removal.send(remove_opponent(id));
            }
        };
        view! {
            <li>
                <span><strong>{name}</strong> <small>{format!("About {}", rating.0)}</small></span>
                <button type="button" class="button danger" on:click=remove>"Remove"</button>
            </li>
        }
    };
    view! {
        <section class="card stack">
            <h2>"Trained at this club"</h2>
            <ul class="rows"><For each=move || engines.get() key=|engine| engine.id children=row /></ul>
            {removal.problem()}
            <p class="muted">
                "An opponent can learn the habits of a member, or of a collection in the archive. On the server, run "
                <code>"kempelen opponent train \"Like Vera\" --member Vera"</code>
            </p>
        </section>
    }
    .into_any()
}
