//! FEN and PGN, in and out.

use icondata_lu as icons;
use kempelen_archive::read_position;
use kempelen_archive::view::Step;
use leptos::ev::{Event, FocusEvent, MouseEvent, SubmitEvent};
use leptos::prelude::*;
use leptos_router::location::Url;
use serde::Deserialize;
use shakmaty::Chess;
use wasm_bindgen::{JsCast, JsValue};
use web_sys::{Element, HtmlInputElement, RequestInit, Response};

use crate::analysis::workspace::{Draft, Workspace};
use crate::archive::heading::Heading;
use crate::problem::{FormProblem, Problem};
use crate::submission::Submission;
use crate::widgets::icon;

#[derive(Deserialize)]
struct ReadGame {
    tags: Vec<(String, String)>,
    result: String,
    steps: Vec<Step>,
}

pub fn read_fen(fen: &str) -> Result<Chess, Problem> {
    read_position(fen).map_err(|reason| Problem::new(format!("The FEN cannot be used: {reason}.")))
}

/// Each field shows what is on the board, and loads what is typed over it.
pub fn panel(workspace: Workspace, load: Callback<Draft>) -> AnyView {
    view! { <section class="card transfer" aria-label="FEN and PGN">{fen_form(workspace, load)} {pgn_form(workspace, load)}</section> }
        .into_any()
}

pub fn save_as_study(workspace: Workspace) -> AnyView {
    let (saving, navigate) = (Submission::new(), leptos_router::hooks::use_navigate());
    saving.on_success(move |id: i64| navigate(&format!("/studies/{id}"), Default::default()));
    let save = move |_| {
        let (heading, pgn) = untrack(|| (workspace.heading.get(), workspace.draft().pgn()));
        let name =
            if heading.has_players() { heading.title().chars().take(100).collect() } else { "Analysis".to_owned() };
        let file = crate::files::to_base64(pgn.as_bytes());
        saving.send(crate::study_calls::create_study(crate::browser::nonce(), name, Some(file)));
    };
    view! { <button type="button" class="button" on:click=save>{icon(icons::LuNotebookPen)} "Save as a study"</button> {saving.problem()} }.into_any()
}

fn fen_form(workspace: Workspace, load: Callback<Draft>) -> AnyView {
    let (text, problem) = (RwSignal::new(workspace.cursor.step.get_untracked().fen), RwSignal::new(None));
    Effect::new(move || {
        text.set(workspace.cursor.step.get().fen);
        problem.set(None);
    });
    let submit = move |event: SubmitEvent| {
        event.prevent_default();
        let read = read_fen(&text.get_untracked());
        problem.set(read.as_ref().err().cloned());
        if let Ok(position) = read {
            load.run(Draft::of_position(position));
        }
    };
    let select_all = |event: FocusEvent| event_target::<HtmlInputElement>(&event).select();
    view! {
        <form class="fen" on:submit=submit>
            <label class="field">
                "FEN"
                <input
                    autocomplete="off"
                    autocapitalize="none"
                    spellcheck="false"
                    value=text.get_untracked()
                    bind:value=text
                    on:focus=select_all
                />
            </label>
            <button class="button">"Load FEN"</button>
            <FormProblem problem />
        </form>
    }
    .into_any()
}

fn pgn_form(workspace: Workspace, load: Callback<Draft>) -> AnyView {
    let (pgn, reading) = (Memo::new(move |_| workspace.draft().pgn()), Submission::new());
    let text = crate::browser::draft_of("analysis PGN", pgn.into());
    reading.on_success(move |draft| {
        load.run(draft);
        text.set(pgn.get_untracked());
    });
    let send = move |body: JsValue| reading.send(async move { read_pgn(&body).await });
    let submit = move |event: SubmitEvent| {
        event.prevent_default();
        send(text.get_untracked().into());
    };
    let open_file = move |event: Event| {
        let chooser = event_target::<HtmlInputElement>(&event);
        if let Some(file) = chooser.files().and_then(|files| files.get(0)) {
            send(file.into());
        }
        chooser.set_value("");
    };
    // Made only when it is wanted, since it is several times the size of the game.
    let fill_in_file = move |event: MouseEvent| {
        let file = format!("data:application/x-chess-pgn;charset=utf-8,{}", Url::escape(&pgn.read_untracked()));
        event.current_target().map(|link| link.unchecked_into::<Element>().set_attribute("href", &file));
    };
    view! {
        <form on:submit=submit>
            <label class="field">
                "PGN"
                <textarea rows="7" autocapitalize="none" spellcheck="false" bind:value=text></textarea>
            </label>
            {reading.problem()}
            <div class="buttons">
                <button class="button">"Load PGN"</button>
                <label class="button">
                    {icon(icons::LuFolderOpen)} "Open a file"
                    <input type="file" class="visually-hidden" accept=".pgn,text/plain" on:change=open_file />
                </label>
                <a class="button" href="#" download="analysis.pgn" on:click=fill_in_file on:contextmenu=fill_in_file>{icon(icons::LuDownload)} "Download"</a>
            </div>
        </form>
    }
    .into_any()
}

/// The server reads it, which keeps the PGN reader out of every page's wasm.
async fn read_pgn(body: &JsValue) -> Result<Draft, Problem> {
    let problem = |error: &str| Problem::new(error.to_owned());
    let answer = post(body).await.ok_or_else(Problem::unreachable)?;
    match serde_json::from_str(&answer) {
        Ok(ReadGame { tags, result, steps }) => Ok(Draft::of_game(Heading { tags, result }, steps)),
        Err(_) => Err(serde_json::from_str(&answer).unwrap_or_else(|_| problem("The PGN is too long to be read."))),
    }
}

async fn post(body: &JsValue) -> Option<String> {
    let request = RequestInit::new();
    request.set_method("POST");
    request.set_body(body);
    let response = window().fetch_with_str_and_init("/api/analysis/pgn", &request).await.ok()?;
    response.unchecked_into::<Response>().text().ok()?.await.ok()?.as_string()
}
