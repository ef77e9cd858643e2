//! One chapter with nothing around it, for a frame on another site.

use kempelen_game::Side;
use kempelen_learning::study::{Chapter, StudyView};
use leptos::prelude::*;
use leptos_meta::Title;

use crate::archive::cursor::Cursor;
use crate::archive::notation;
use crate::board::{ChessBoard, Control};

pub fn page((study, chapter): (StudyView, Chapter)) -> AnyView {
    let card = study.chapters.into_iter().find(|card| card.id == chapter.id);
    let cursor = Cursor::new(chapter.steps, 0);
    let Cursor { position, last_move, orientation, step, .. } = cursor;
    orientation.set(card.as_ref().map_or(Side::White, |card| card.side));
    let (control, hints) =
        (Memo::new(|_| Control::Watch), Signal::derive(move || notation::shapes(&step.read().comment)));
    let title = format!("{}: {}", study.card.name, card.map(|card| card.name).unwrap_or_default());
    view! {
        <Title text=title.clone() />
        <div class="embedded">
            <ChessBoard position last_move orientation control on_move=Callback::new(drop) hints />
            <section class="card">
                <h1><a class="link" href=format!("/studies/{}?chapter={}", study.card.id, chapter.id) target="_blank">{title}</a></h1>
                {notation::moves(cursor, Signal::stored(String::new()))}
                {cursor.stepper()}
            </section>
        </div>
    }
    .into_any()
}
