//! The forms for a study's chapters.

use kempelen_archive::write_position;
use kempelen_game::Side;
use kempelen_learning::study::{Command, Mode};
use leptos::ev::SubmitEvent;
use leptos::prelude::*;
use shakmaty::Chess;

use super::room::Room;
use crate::study_calls::{MAX_FILE_KIB, import_chapters};
use crate::submission::Submission;
use crate::widgets::field;
use crate::{browser, files};

/// A list whose choice is sent at once. It always shows what the server has.
pub fn setting<T: Copy + PartialEq + Send + Sync + 'static>(
    label: &'static str,
    options: Vec<(T, &'static str)>,
    current: Signal<T>,
    choose: impl Fn(T) + Send + 'static,
) -> AnyView {
    let option = |&(value, name): &(T, &'static str)| {
        view! { <option selected=current.get_untracked() == value prop:selected=move || current.get() == value>{name}</option> }
    };
    let listed = options.iter().map(option).collect_view();
    let change = move |event| {
        let list = event_target::<web_sys::HtmlInputElement>(&event);
        let named = |is_it: &dyn Fn(&(T, &str)) -> bool| options.iter().copied().find(|option| is_it(option));
        let chosen = named(&|&(_, name)| name == list.value());
        named(&|&(value, _)| value == current.get_untracked()).into_iter().for_each(|(_, name)| list.set_value(name));
        chosen.into_iter().for_each(|(value, _)| choose(value));
    };
    view! { <label class="field">{label} <select on:change=change>{listed}</select></label> }.into_any()
}

/// A name that is saved when the field is left, or on Enter.
pub fn name_field(label: &'static str, saved: Signal<String>, rename: impl Fn(String) + Send + 'static) -> AnyView {
    let saved = Memo::new(move |_| saved.get());
    view! {
        <label class="field">
            {label} <input autocomplete="off" value=saved.get_untracked() prop:value=saved on:change=move |event| rename(event_target_value(&event)) />
        </label>
    }
    .into_any()
}

pub fn settings(room: Room) -> AnyView {
    let (submission, send) = room.commands();
    let (id, ids) = (
        move || room.chapter.read_untracked().id,
        move || room.study.read().chapters.iter().map(|card| card.id).collect::<Vec<_>>(),
    );
    let place = Memo::new(move |_| ids().iter().position(|&other| other == room.chapter.read().id).unwrap_or(0));
    let move_to =
        move |place: usize| send(Command::MoveChapter { chapter: id(), before: untrack(ids).get(place).copied() });
    let modes = Mode::ALL.map(|mode| (mode, mode.name())).to_vec();
    let sides = vec![(Side::White, "White"), (Side::Black, "Black")];
    view! {
        {name_field("This chapter's name", Signal::derive(move || room.chapter.get().name), move |name| send(Command::RenameChapter { chapter: id(), name }))}
        <div class="pair">
            {setting("Kind", modes, Signal::derive(move || room.chapter.read().mode), move |mode| send(Command::SetMode { chapter: id(), mode }))}
            {setting("Played as", sides, Signal::derive(move || room.chapter.read().side), move |side| send(Command::SetSide { chapter: id(), side }))}
        </div>
        <div class="buttons">
            <button type="button" class="button" disabled=move || place.get() == 0 on:click=move |_| move_to(place.get_untracked() - 1)>"Move up"</button>
            <button type="button" class="button" disabled=move || place.get() + 1 == ids().len() on:click=move |_| move_to(place.get_untracked() + 2)>"Move down"</button>
            <button type="button" class="button danger" on:click=move |_| send(Command::DeleteChapter { chapter: id() })>"Delete chapter"</button>
        </div>
        {submission.problem()}
    }
    .into_any()
}

/// Returns the form, and what the position editor calls when it is done.
pub fn new_chapter(
    room: Room,
    is_setting_up: RwSignal<bool>,
) -> (impl Fn() -> AnyView + Copy + Send + 'static, Callback<Chess>) {
    let (name, source, adding) =
        (RwSignal::new(String::new()), browser::draft(&format!("chapter for {}", room.id)), Submission::new());
    // A try that is repeated after a lost answer has the same nonce, and adds nothing.
    let nonce = StoredValue::new(None);
    let nonce_now = move || *nonce.write_value().get_or_insert_with(browser::nonce);
    adding.on_success(move |chapter: Option<i64>| {
        chapter.into_iter().for_each(|chapter| room.wanted.set(chapter));
        [name, source].into_iter().for_each(|text| text.set(String::new()));
        nonce.set_value(None);
        window().scroll_to_with_x_and_y(0.0, 0.0);
    });
    let add = move |fen: String| {
        adding.send(crate::study_calls::change_study(
            room.id,
            Command::AddChapter { nonce: nonce_now(), name: name.get_untracked(), fen },
        ));
    };
    let import = move |bytes: Vec<u8>, nonce| async move {
        import_chapters(room.id, nonce, files::to_base64(&bytes)).await.map(Some)
    };
    let submit = move |event: SubmitEvent| {
        event.prevent_default();
        let typed = source.get_untracked();
        let is_fen = typed.split_whitespace().next().is_none_or(|first| first.matches('/').count() == 7);
        if is_fen { add(typed) } else { adding.send(import(typed.into_bytes(), nonce_now())) }
    };
    let open_file = move |event| {
        if let Some((file, nonce)) = files::take_chosen(&event).zip(Some(nonce_now())) {
            adding.send(async move { import(files::read(file, "A PGN file", MAX_FILE_KIB).await?, nonce).await });
        }
    };
    let form = move || {
        view! {
            <form on:submit=submit>
                {field("New chapter's name", "text", "", name)}
                <label class="field">
                    "FEN or PGN" <textarea rows="2" autocapitalize="none" spellcheck="false" placeholder="Leave it empty for the usual start" bind:value=source></textarea>
                </label>
                <div class="buttons">
                    <button class="button primary">"Add chapter"</button>
                    <button type="button" class="button" on:click=move |_| is_setting_up.set(true)>"Set up a position"</button>
                    <label class="button">"Import a file" <input type="file" class="visually-hidden" accept=".pgn,text/plain" on:change=open_file /></label>
                </div>
                {adding.problem()}
            </form>
        }
        .into_any()
    };
    (form, Callback::new(move |position: Chess| add(write_position(&position))))
}

pub fn deletions(room: Room) -> AnyView {
    let (deletions, (submission, send)) = (Memo::new(move |_| room.study.read().deletions.clone()), room.commands());
    let row = move |(deletion, description): (i64, String)| {
        view! { <li><span>{description}</span> <button type="button" class="button" on:click=move |_| send(Command::Restore { deletion })>"Bring back"</button></li> }
    };
    view! {
        <details class="more" hidden=move || deletions.read().is_empty()>
            <summary>{move || format!("Deleted lines and chapters ({})", deletions.read().len())}</summary>
            <ul class="rows"><For each=move || deletions.get() key=|(id, _)| *id children=row /></ul>
        </details>
        {submission.problem()}
    }
    .into_any()
}
