//! A chapter as an exercise.

use kempelen_archive::view::Step;
use kempelen_game::GameId;
use kempelen_learning::drill::{Drill, Phase};
use kempelen_learning::notes::Notes;
use kempelen_learning::study::{ChapterCard, Mode};
use leptos::prelude::*;
use leptos::task::spawn_local;
use leptos_router::hooks::use_navigate;

use super::room::Room;
use crate::archive::notation;
use crate::board::{ChessBoard, Control};
use crate::exercise::Exercise;
use crate::opponents::menu::FITTING;
use crate::study_calls::{finish_chapter, play_out};
use crate::submission::{Submission, insist};
use crate::viewer;
use crate::widgets::select;

/// A visitor's work is not recorded.
pub fn record(room: Room, chapter: i64, mistakes: u32) {
    if viewer::member().is_some() {
        room.study.write().chapters.iter_mut().filter(|card| card.id == chapter).for_each(|card| card.is_done = true);
        spawn_local(async move { _ = insist(|| finish_chapter(room.id, chapter, mistakes)).await });
    }
}

/// It keeps the moves that it began with, whatever an editor does meanwhile.
pub fn exercise(room: Room, card: ChapterCard, is_practising: RwSignal<Option<bool>>) -> AnyView {
    let steps = room.cursor.steps.get_untracked().to_vec();
    let (board, task) = if card.mode == Mode::PlayOut { game(room, &card, steps) } else { drill(room, &card, steps) };
    let next = room.study.read_untracked().chapters.iter().map(|other| other.id).skip_while(|&id| id != card.id).nth(1);
    view! {
        <div class="table">{board}</div>
        <section class="card stack task" aria-label="Exercise">
            <h2>{card.mode.name()}</h2>
            {task}
            <div class="buttons">
                <button type="button" class="button" on:click=move |_| is_practising.set(Some(false))>"See all the moves"</button>
                {next.map(|next| view! { <button type="button" class="button" on:click=move |_| room.wanted.set(next)>"Next chapter"</button> })}
            </div>
        </section>
    }
    .into_any()
}

fn drill(room: Room, &ChapterCard { id, mode, side, .. }: &ChapterCard, steps: Vec<Step>) -> (AnyView, AnyView) {
    let exercise = Exercise::new(Drill::new(steps, side.into(), mode == Mode::Repertoire), side);
    Effect::new(move || {
        if exercise.phase.get() == Phase::Over {
            untrack(|| record(room, id, exercise.drill.read().mistakes + u32::from(exercise.was_helped.get())));
        }
    });
    // The comment on the pupil's move stays while the reply is played.
    let comment =
        Memo::new(move |earlier: Option<&String>| match Notes::read(&exercise.drill.read().step().comment).words {
            words if words.is_empty() && exercise.phase.get() == Phase::Asking => earlier.cloned().unwrap_or_default(),
            words => words,
        });
    let task = view! {
        {exercise.verdict(if mode == Mode::Repertoire { "Play your repertoire." } else { "Find the move." })}
        <div class="buttons">
            {exercise.help_button()}
            <button type="button" class="button primary" hidden=move || exercise.phase.get() != Phase::LineOver on:click=move |_| exercise.begin_next_line()>"Next line"</button>
        </div>
        <p class="comment">{comment}</p>
    };
    (exercise.board(), task.into_any())
}

fn game(room: Room, &ChapterCard { id, side, .. }: &ChapterCard, steps: Vec<Step>) -> (AnyView, AnyView) {
    let (engine, starting, navigate) = (RwSignal::new("8".to_owned()), Submission::new(), use_navigate());
    starting.on_success(move |game: GameId| navigate(&format!("/{game}"), Default::default()));
    let engines = [("8", "The strongest engine"), (FITTING, "One of my strength")]
        .map(|(value, name)| (value.to_owned(), name.to_owned()));
    let (start, hints) = (
        kempelen_archive::read_position(&steps[0].fen).unwrap_or_default(),
        Signal::stored(notation::shapes(&steps[0].comment)),
    );
    let (position, last_move, control) =
        (Memo::new(move |_| start.clone()), Memo::new(|_| None), Memo::new(|_| Control::Watch));
    let task = view! {
        <p class="comment">{Notes::read(&steps[0].comment).words}</p>
        {select("Against", engine, Signal::stored(engines.to_vec()))}
        <button type="button" class="button primary" on:click=move |_| starting.send(play_out(room.id, id, engine.get_untracked()))>
            {format!("Play it out as {side}")}
        </button>
        {starting.problem()}
    };
    (
        view! { <ChessBoard position last_move orientation=side control on_move=Callback::new(drop) hints /> }
            .into_any(),
        task.into_any(),
    )
}
