//! A sensor board plugged into this computer, which types squares as a keyboard would.

use std::time::Duration;

use kempelen_game::senses::{KeyReader, Sensed};
use leptos::ev::{self, KeyboardEvent};
use leptos::prelude::*;

use super::session::Session;
use crate::board::Control;
use crate::browser;
use crate::widgets::move_choices;

/// A reed board's move counts after a rest, with no further key to show it.
const POLL_INTERVAL: Duration = Duration::from_millis(100);

pub fn reader(session: Session) -> AnyView {
    let own_turn = Memo::new(move |_| {
        matches!(session.control.get(), Control::Move(_)).then(|| session.chess.read().position().clone())
    });
    let (reader, reading) = (StoredValue::new(None), RwSignal::new(Sensed::Nothing));
    Effect::new(move || {
        reader.set_value(own_turn.get().map(KeyReader::new));
        reading.set(Sensed::Nothing);
    });
    let play = move |uci| {
        reader.set_value(None);
        if let Ok(legal) = session.chess.with_untracked(|line| line.resolve(uci)) {
            session.play(legal);
        }
    };
    let poll = move || {
        let fresh = reader.read_value().as_ref().map(|reader| reader.reading(browser::now())).unwrap_or_default();
        if fresh == *reading.read_untracked() {
            return;
        }
        match &fresh {
            Sensed::Move { uci } => play(*uci),
            other => other.trouble().into_iter().for_each(|trouble| session.notice.set(trouble)),
        }
        reading.set(fresh);
    };
    browser::every(POLL_INTERVAL, poll);
    browser::listen(ev::keydown, move |event: KeyboardEvent| {
        if let (Ok(key), true) = (event.key().parse::<char>(), browser::is_page_key(&event)) {
            reader.write_value().iter_mut().for_each(|reader| reader.type_key(key, browser::now()));
            poll();
        }
    });
    (move || match (reading.get(), own_turn.get()) {
        (Sensed::Unsure { moves }, Some(position)) => Some(move_choices(&position, &moves, play)),
        _ => None,
    })
    .into_any()
}
