//! What a pupil has been set, and a coach's view of who has done what.

use kempelen_analysis::tactics::Motif;
use kempelen_learning::lessons::{Achievement, Lesson, LessonRequest, Lessons, Pupil};
use kempelen_learning::study::StudyCard;
use leptos::ev::SubmitEvent;
use leptos::prelude::*;
use leptos::server_fn::codec::Json;

use crate::browser;
use crate::pages::{confirm, date};
use crate::problem::Problem;
use crate::submission::{Submission, whole_number};
use crate::widgets::{field, select};

/// Before the theme, in the value of an option that is not a study's id.
const PUZZLES: &str = "puzzles ";

#[server(prefix = "/form", endpoint = "lessons", input = Json, client = crate::client::PageClient)]
async fn change_lessons(request: LessonRequest) -> Result<Vec<Lesson>, Problem> {
    let (club, coach) = (crate::request::club(), crate::request::require_member()?);
    club.studies().change_lessons(&coach, request).await?;
    Ok(club.studies().lessons(&coach).await?.set)
}

pub fn to_do(lessons: Vec<Lesson>) -> Option<AnyView> {
    let row = |lesson: Lesson| {
        let done = lesson.pupils.iter().flat_map(|own| &own.results).flatten().count();
        let detail = format!("{done} of {} done · set on {}", lesson.items.len(), date(lesson.set_at));
        view! { <li><a class="tournament-link" href=lesson.path><strong>{lesson.title}</strong> <small>{detail}</small></a></li> }
    };
    (!lessons.is_empty()).then(|| view! { <section class="stack"><h2>"Set for you"</h2> <ul class="card rows">{lessons.into_iter().map(row).collect_view()}</ul></section> }.into_any())
}

pub fn for_coach(Lessons { set, groups, .. }: Lessons, studies: Vec<StudyCard>) -> Option<AnyView> {
    let first_group = groups.first().cloned().or_else(|| set.first().map(|lesson| lesson.group.clone()))?;
    let (lessons, submission, nonce) = (RwSignal::new(set), Submission::new(), StoredValue::new(None));
    submission.on_success(move |fresh| {
        lessons.set(fresh);
        nonce.set_value(None);
    });
    let themes = Motif::ALL.map(|motif| (motif.theme(), motif.name().to_lowercase()));
    let themes = [("", "mixed".to_owned())]
        .into_iter()
        .chain(themes)
        .map(|(theme, name)| (format!("{PUZZLES}{theme}"), format!("Puzzles: {name}")));
    let work: Vec<(String, String)> =
        studies.into_iter().map(|card| (card.id.to_string(), card.name)).chain(themes).collect();
    let [group, chosen, rating, count] =
        [first_group, work[0].0.clone(), "1000".to_owned(), "12".to_owned()].map(RwSignal::new);
    let submit = move |event: SubmitEvent| {
        event.prevent_default();
        let [group, chosen, rating, count] = [group, chosen, rating, count].map(|text| text.get_untracked());
        let nonce = *nonce.write_value().get_or_insert_with(browser::nonce);
        submission.send(async move {
            let request = match chosen.strip_prefix(PUZZLES) {
                Some(theme) => LessonRequest::SetPuzzles {
                    nonce,
                    group,
                    motif: Motif::of_theme(theme),
                    rating: whole_number("The rating", &rating)?
                        .ok_or(Problem::new("The rating is missing.".to_owned()))?,
                    count: whole_number("The number of puzzles", &count)?.unwrap_or(0),
                },
                None => LessonRequest::SetStudy { nonce, group, study: chosen.parse().unwrap_or(0) },
            };
            change_lessons(request).await
        });
    };
    let section = view! {
        <section class="stack" aria-label="Lessons">
            <h2>"Lessons that you set"</h2>
            <div class="card stack">
                <form on:submit=submit>
                    <div class="pair">
                        {select("Group", group, Signal::stored(groups.into_iter().map(|group| (group.clone(), group)).collect()))}
                        {select("Work", chosen, Signal::stored(work))}
                    </div>
                    <div class="pair" hidden=move || !chosen.read().starts_with(PUZZLES)>
                        {field("Rated about", "number", "", rating)} {field("How many", "number", "", count)}
                    </div>
                    <button class="button">"Set this lesson"</button>
                    {submission.problem()}
                </form>
            </div>
            {move || lessons.get().into_iter().map(|lesson| progress(lesson, submission)).collect_view()}
        </section>
    };
    Some(section.into_any())
}

fn progress(
    Lesson { id, title, group, set_at, path, items, pupils }: Lesson,
    submission: Submission<Vec<Lesson>>,
) -> AnyView {
    let cell = |result: Option<Achievement>| match result {
        None => view! { <td class="muted" title="Not done">"·"</td> }.into_any(),
        Some(Achievement::Done { mistakes: 0 }) => view! { <td class="gain" title="Done">"✓"</td> }.into_any(),
        Some(Achievement::Done { mistakes }) => {
            view! { <td title="Done, with so many mistakes">{mistakes}</td> }.into_any()
        }
        Some(Achievement::Failed) => view! { <td class="loss" title="Failed, or with a hint">"✗"</td> }.into_any(),
        Some(Achievement::Played { game }) => {
            view! { <td><a class="link" href=format!("/{game}")>"Game"</a></td> }.into_any()
        }
    };
    let row = |Pupil { name, results }| view! { <tr><th scope="row">{name}</th> {results.into_iter().map(cell).collect_view()}</tr> };
    let head = (1..)
        .zip(items)
        .map(|(number, name): (u32, _)| view! { <th scope="col" title=name>{number}</th> })
        .collect_view();
    let worksheet = path
        .strip_prefix("/studies/")
        .map_or(format!("/worksheet?lesson={id}"), |study| format!("/worksheet?study={study}"));
    let remove = move |_| {
        if confirm("Take this lesson off the group's list?") {
            submission.send(change_lessons(LessonRequest::Remove { lesson: id }));
        }
    };
    view! {
        <article class="card stack lesson">
            <h3><a class="link" href=path>{title}</a> " " <small>{format!("{group} · {}", date(set_at))}</small></h3>
            <div class="scrolls" tabindex="0" role="group" aria-label="Who did what">
                <table class="tally"><thead><tr><td></td> {head}</tr></thead><tbody>{pupils.into_iter().map(row).collect_view()}</tbody></table>
            </div>
            <small>"✓ right at once · a number counts mistakes · ✗ failed, or took a hint"</small>
            <div class="buttons"><a class="button" href=worksheet>"Worksheet"</a> <button type="button" class="button" on:click=remove>"Remove"</button></div>
        </article>
    }
    .into_any()
}
