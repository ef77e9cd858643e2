//! The way in to puzzles, studies, lessons and insights.

mod insights;
mod lessons;
mod puzzles;
mod worksheet;

use icondata_lu as icons;
use kempelen_learning::lessons::Lessons;
use kempelen_learning::study::{Audience, Right, StudyCard};
use leptos::ev::SubmitEvent;
use leptos::prelude::*;
use leptos::server_fn::codec::GetUrl;
use leptos_meta::Title;
use leptos_router::hooks::use_navigate;

pub use self::insights::InsightsPage;
pub use self::puzzles::PuzzlesPage;
pub use self::worksheet::WorksheetPage;
use crate::pages::date;
use crate::problem::{Problem, when_loaded};
use crate::study_calls::{MAX_FILE_KIB, create_study};
use crate::submission::Submission;
use crate::widgets::{field, icon};
use crate::{browser, files};

/// A visitor has no lessons.
#[server(prefix = "/data", endpoint = "learn", input = GetUrl)]
async fn load_learning() -> Result<(Vec<StudyCard>, Option<Lessons>), Problem> {
    use crate::request::{club, member, principal};

    let (club, principal) = (club(), principal());
    let lessons = match member() {
        Some(member) => Some(club.studies().lessons(&member).await?),
        None => None,
    };
    Ok((club.studies().list(&principal).await?, lessons))
}

#[component]
pub fn LearnPage() -> impl IntoView {
    when_loaded(Resource::new(|| (), |()| load_learning()), page)
}

fn page((studies, lessons): (Vec<StudyCard>, Option<Lessons>)) -> AnyView {
    let way_in = |path: &'static str, shape, name: &'static str, about: &'static str| {
        view! { <a class="card banner" href=path>{icon(shape)} <span><strong>{name}</strong> <small>{about}</small></span></a> }
    };
    let members_ways = lessons.is_some().then(|| {
        (
            way_in("/puzzles?from=mine", icons::LuHistory, "From my games", "Chances that came up on your own board"),
            way_in("/insights", icons::LuChartLine, "Insights", "What your games have in common"),
        )
    });
    let of_kind =
        |is_listed: fn(&StudyCard) -> bool| studies.iter().filter(|card| is_listed(card)).cloned().collect::<Vec<_>>();
    let own = of_kind(|card| card.right == Right::Own);
    view! {
        <Title text="Learn" />
        <div class="page learn">
            <h1>"Learn"</h1>
            <div class="tiles">{way_in("/puzzles", icons::LuPuzzle, "Puzzles", "Find the winning move")} {members_ways}</div>
            {lessons.as_ref().map(|lessons| lessons::to_do(lessons.to_do.clone()))}
            {study_list("Your studies", own.clone())}
            {lessons.is_some().then(new_study)}
            {study_list("Shared with you", of_kind(|card| card.right != Right::Own && card.is_shared))}
            {lessons.map(|lessons| lessons::for_coach(lessons, own))}
            {study_list("The club's studies", of_kind(|card| card.right != Right::Own && !card.is_shared))}
        </div>
    }
    .into_any()
}

fn study_list(heading: &'static str, studies: Vec<StudyCard>) -> Option<AnyView> {
    let row = |card: StudyCard| {
        let about = match (card.right, card.audience) {
            (Right::Own, Audience::Private) => "Private".to_owned(),
            (Right::Own, Audience::Members) => "For members".to_owned(),
            (Right::Own, Audience::Public) => "Public".to_owned(),
            _ => format!("By {}", card.owner),
        };
        let detail = format!("{about} · {}", date(card.changed_at));
        view! { <li><a class="tournament-link" href=format!("/studies/{}", card.id)><strong>{card.name}</strong> <small>{detail}</small></a></li> }
    };
    (!studies.is_empty()).then(|| view! { <section class="stack"><h2>{heading}</h2> <ul class="card rows">{studies.into_iter().map(row).collect_view()}</ul></section> }.into_any())
}

fn new_study() -> AnyView {
    let (name, creating, navigate) = (browser::draft("study name"), Submission::new(), use_navigate());
    creating.on_success(move |id: i64| {
        name.set(String::new());
        navigate(&format!("/studies/{id}"), Default::default());
    });
    // A try that is repeated after a lost answer makes no second study.
    let nonce = StoredValue::new(None);
    let create = move |file: Option<web_sys::File>| {
        let (nonce, name) = (*nonce.write_value().get_or_insert_with(browser::nonce), name.get_untracked());
        creating.send(async move {
            let pgn = match file {
                Some(file) => Some(files::to_base64(&files::read(file, "A PGN file", MAX_FILE_KIB).await?)),
                None => None,
            };
            create_study(nonce, name, pgn).await
        });
    };
    let submit = move |event: SubmitEvent| {
        event.prevent_default();
        create(None);
    };
    view! {
        <section class="card stack">
            <form on:submit=submit>
                {field("New study's name", "text", "", name)}
                <div class="buttons">
                    <button class="button primary">"Create study"</button>
                    <label class="button">
                        "Create it from a PGN file"
                        <input type="file" class="visually-hidden" accept=".pgn,text/plain" on:change=move |event| files::take_chosen(&event).into_iter().for_each(|file| create(Some(file))) />
                    </label>
                </div>
                {creating.problem()}
            </form>
        </section>
    }
    .into_any()
}
