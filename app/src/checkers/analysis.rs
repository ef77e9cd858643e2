//! The analysis board. With `game` in its address it opens a stored game, and with `fen` a position.

use icondata_lu as icons;
use kempelen_checkers::{Position, pdn};
use leptos::prelude::*;
use leptos_meta::Title;

use super::calls::load_game;
use super::engine::Engine;
use super::study::Study;
use super::tree::{START, Tree};
use super::{notation, review};
use crate::archive::result_text;
use crate::board::checkers::{CheckersBoard, numbers_setting};
use crate::browser;
use crate::pages::{address, copy_field, query};
use crate::problem::{Problem, dead_end, when_loaded};
use crate::widgets::{icon, switch};

#[component]
pub fn AnalysisPage() -> impl IntoView {
    let query = query();
    let wanted = move || (query.read().get("game"), query.read().get("fen"));
    when_loaded(Resource::new(wanted, |(subject, _)| load_game(subject)), |stored| {
        let text = stored.or(self::query().get_untracked().get("fen"));
        match text.as_deref().map(read).transpose() {
            Ok(tree) => view! { <Analysis tree /> }.into_any(),
            Err(error) => dead_end(Problem::new(error)),
        }
    })
}

/// A position, or the first game of some PDN.
fn read(text: &str) -> Result<Tree, String> {
    let is_fen = text.trim_start().get(1..).is_some_and(|rest| rest.trim_start().starts_with(':'));
    match pdn::read(text).next() {
        _ if is_fen => Position::from_fen(text)
            .map(Tree::from_position)
            .map_err(|error| format!("That position cannot be read: {error}.")),
        Some(game) => game.map(Tree::new).map_err(|error| format!("That game cannot be read: {error}.")),
        None => Err("That is neither a position, such as B:W18,K10:B12,16, nor a game.".to_owned()),
    }
}

#[component]
fn Analysis(tree: Option<Tree>) -> impl IntoView {
    let (asked, is_bare) = (query().get_untracked(), tree.is_none());
    let ply = asked.get("ply").and_then(|ply| ply.parse().ok()).unwrap_or(0);
    let study = Study::new(tree.unwrap_or(Tree::from_position(Position::START)), ply);
    let (engine, shows_numbers) = (Engine::new(study), numbers_setting());
    let pdn = Memo::new(move |_| study.tree.read().record().to_string());
    if is_bare {
        keep_between_visits(study, pdn);
    }
    let last_move = Memo::new(move |_| study.tree.read().nodes.get(study.at.get())?.mv);
    let spoken = move || {
        let tree = study.tree.read();
        let before = tree.nodes[tree.nodes.get(study.at.get())?.parent].position;
        Some(format!("{:?}: {}.", before.turn(), before.describe(last_move.get()?)))
    };
    let is_stored = RwSignal::new(true);
    let review = asked.get("game").map(|subject| {
        let card = review::card(study, subject, asked.get("review").is_some());
        view! { <div hidden=move || !is_stored.get()>{card}</div> }
    });
    let cut = move |_| {
        let parent = study.tree.write().cut(study.at.get_untracked());
        study.go_to(parent);
    };
    view! {
        <Title text="Checkers analysis" />
        <div class="checkers-analysis">
            <div class="table">
                <CheckersBoard
                    position=study.position
                    last_move
                    orientation=study.orientation
                    may_move=Memo::new(|_| true)
                    shows_numbers
                    on_move=Callback::new(move |mv| study.play(mv))
                    on_hint=Callback::new(move |words: &str| study.notice.set(Some(words.to_owned())))
                    arrow=Signal::derive(move || engine.best_move())
                />
            </div>
            <div class="stack">
                <section class="card tools" aria-label="Analysis">
                    {notation::stepper(study)}
                    {move || heading(&study.tree.read())}
                    <p class="notice" role="status">{study.notice}</p>
                    {engine.view()}
                    {notation::moves(study)}
                    <div class="edits">
                        <button type="button" disabled=move || study.at.get() == START on:click=cut>{icon(icons::LuTrash2)} "Delete from here"</button>
                        <a href=move || address("/checkers/archive", [("fen", study.position.get().to_string().as_str())])>
                            {icon(icons::LuSearch)} "Games from here"
                        </a>
                    </div>
                </section>
                {review}
                {transfer(study, pdn, is_stored, shows_numbers)}
            </div>
            <div class="visually-hidden" aria-live="polite">{spoken}</div>
        </div>
    }
    .into_any()
}

/// The bare board comes back as it was left.
fn keep_between_visits(study: Study, pdn: Memo<String>) {
    let kept = browser::draft("checkers analysis");
    Effect::new(move |has_restored: Option<()>| match (has_restored, pdn.get()) {
        (Some(()), pdn) => kept.set(pdn),
        (None, _) => read(&kept.get_untracked()).into_iter().for_each(|tree| {
            study.replace(tree);
            study.step(isize::MAX);
        }),
    });
}

fn heading(Tree { heading: game, .. }: &Tree) -> AnyView {
    if game.tag("Black").or(game.tag("White")).or(game.tag("Event")).is_none() {
        return view! { <h1 class="visually-hidden">"Checkers analysis"</h1> }.into_any();
    }
    let [black, white] = ["Black", "White"].map(|side| game.tag(side).unwrap_or(side).to_owned());
    let result = game.outcome.map(|outcome| result_text(outcome.as_str()));
    let about: Vec<&str> = result.as_deref().into_iter().chain(game.tag("Event")).chain(game.tag("Date")).collect();
    view! { <header class="about"><h1>{format!("{black} – {white}")}</h1> <small>{about.join(" · ")}</small></header> }
        .into_any()
}

fn transfer(study: Study, pdn: Memo<String>, is_stored: RwSignal<bool>, shows_numbers: RwSignal<bool>) -> AnyView {
    let (pasted, problem) = (browser::draft("checkers paste"), RwSignal::new(None));
    let replace = move |tree| {
        is_stored.set(false);
        study.replace(tree);
    };
    let load = move |event: leptos::ev::SubmitEvent| {
        event.prevent_default();
        problem.set(read(&pasted.get_untracked()).map(replace).map(|()| pasted.set(String::new())).err());
    };
    let clear = move |_| {
        if study.tree.read_untracked().nodes[START].children.is_empty()
            || crate::pages::confirm("Clear the board and its moves?")
        {
            replace(Tree::from_position(Position::START));
        }
    };
    let file = move || format!("data:text/plain;charset=utf-8,{}", leptos_router::location::Url::escape(&pdn.read()));
    view! {
        <section class="card stack">
            {switch("Number the squares", shows_numbers)}
            {copy_field("Position (FEN)", move || study.position.get().to_string())}
            <form on:submit=load>
                <label class="field">"Paste a position or a game" <textarea rows="2" spellcheck="false" bind:value=pasted></textarea></label>
                <p class="problem" role="alert">{problem}</p>
                <div class="buttons">
                    <button class="button">"Load"</button>
                    <button type="button" class="button" on:click=clear>"New board"</button>
                    <a class="button" href=file download="checkers.pdn">{icon(icons::LuDownload)} "PDN"</a>
                </div>
            </form>
        </section>
    }
    .into_any()
}
