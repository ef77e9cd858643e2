//! A study's page.

mod chapters;
mod embed;
mod leading;
mod practice;
mod room;
mod sharing;
mod table;

use kempelen_learning::study::{Chapter, Mode, Right, StudyView};
use leptos::prelude::*;
use leptos_meta::Title;
use leptos_router::NavigateOptions;
use leptos_router::hooks::{use_navigate, use_params_map};

use self::leading::Leading;
use self::room::Room;
use crate::archive::editor::editor;
use crate::inbox::Inbox;
use crate::pages::query;
use crate::problem::{FormProblem, Problem, dead_end, when_loaded};
use crate::study_calls::load_study;

#[component]
pub fn StudyPage() -> impl IntoView {
    when_loaded(opened(), page)
}

#[component]
pub fn EmbedPage() -> impl IntoView {
    when_loaded(opened(), embed::page)
}

/// The address follows the chapter that is shown, so a change of it loads nothing.
fn opened() -> Resource<Result<(StudyView, Chapter), Problem>> {
    let (params, query, is_playing) = (use_params_map(), query(), Inbox::get().is_in_rated_game());
    let source = move || (params.read().get("id").unwrap_or_default(), is_playing.get());
    Resource::new(source, move |(id, _)| load_study(id, query.read_untracked().get("chapter")))
}

fn page((study, chapter): (StudyView, Chapter)) -> AnyView {
    let room = Room::open(study, chapter);
    let (leading, navigate) = (Leading::new(room), use_navigate());
    let exercise = Memo::new(move |_| room.chapter.with(|card| (card.id, card.mode, card.side)));
    // The viewer's own choice, which lasts for one chapter.
    let wants_practice = RwSignal::new(None);
    let show_in_address = move |&(chapter, ..): &(i64, _, _)| {
        wants_practice.set(None);
        let options = NavigateOptions { replace: true, scroll: false, ..Default::default() };
        navigate(&format!("/studies/{}?chapter={chapter}", room.id), options);
    };
    Effect::watch(move || exercise.get(), move |shown, _, _| show_in_address(shown), false);
    let practised = Memo::new(move |_| {
        let is_wanted = wants_practice.get().unwrap_or_else(|| !room.may_edit() && !leading.is_following());
        Some(exercise.get()).filter(|&(_, mode, _)| is_wanted && mode != Mode::Read)
    });
    Effect::new(move || {
        let (card, is_at_end) =
            (room.chapter.get(), room.cursor.step.with(|step| step.next.is_none() && step.depth == 0));
        if is_at_end && card.mode == Mode::Read && !card.is_done && room.right.get() != Right::Own {
            practice::record(room, card.id, 0);
        }
    });
    let main = move || match practised.get() {
        Some(_) => practice::exercise(room, room.chapter.get_untracked(), wants_practice),
        None => untrack(|| table::table_and_tools(room)),
    };

    let is_setting_up = RwSignal::new(false);
    let (new_chapter, add_position) = chapters::new_chapter(room, is_setting_up);
    let setup = move || {
        is_setting_up.get().then(|| {
            window().scroll_to_with_x_and_y(0.0, 0.0);
            let editor = editor(
                room.cursor.position.get_untracked(),
                room.cursor.orientation,
                is_setting_up,
                "Add chapter",
                add_position,
                None,
            );
            view! { <div class="analysis-setup">{editor}</div> }
        })
    };
    let forms = move || {
        room.may_edit().then(|| {
            view! { <section class="card transfer" aria-label="Chapters"><h2>"Chapters"</h2> {chapters::settings(room)} {chapters::deletions(room)} {new_chapter()}</section> }
        })
    };
    let refusal = Memo::new(move |_| room.refusal.get());
    view! {
        // The document may ask for its title after the page has gone.
        <Title text=move || room.study.try_with(|study| study.card.name.clone()).unwrap_or_default() />
        {move || refusal.get().map(|message| dead_end(Problem::new(message)))}
        {setup}
        <div class="analysis study" hidden=move || is_setting_up.get() || refusal.read().is_some()>
            <header class="study-bar">
                <h1>{move || room.study.read().card.name.clone()}</h1>
                {chapter_list(room)}
                {leading.switches()}
                <button type="button" class="link" hidden=move || practised.read().is_some() || exercise.get().1 == Mode::Read on:click=move |_| wants_practice.set(Some(true))>
                    "Do the exercise"
                </button>
                <small class="saving" role="status">{move || room.status()}</small>
                <FormProblem problem=room.problem />
            </header>
            {main}
            {forms}
            {sharing::card(room)}
        </div>
    }
    .into_any()
}

fn chapter_list(room: Room) -> AnyView {
    let labels = Memo::new(move |_| {
        let chapters = room.study.read().chapters.clone();
        (1..)
            .zip(chapters)
            .map(|(number, card)| (card.id, format!("{number}. {}{}", card.name, if card.is_done { " ✓" } else { "" })))
            .collect::<Vec<_>>()
    });
    let option = move |(id, label): (i64, String)| {
        view! { <option value=id selected=room.wanted.get_untracked() == id prop:selected=move || room.wanted.get() == id>{label}</option> }
    };
    let choose = move |event| event_target_value(&event).parse().into_iter().for_each(|id| room.wanted.set(id));
    view! { <div class="field"><select aria-label="Chapter" on:change=choose><For each=move || labels.get() key=Clone::clone children=option /></select></div> }.into_any()
}
