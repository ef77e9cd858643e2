//! What the game sounds like: sounds for everyone, and words for screen readers.

use kempelen_game::notation::describe_move;
use kempelen_game::{AnyLine, Ply};
use leptos::prelude::*;
use shakmaty::Position;

use super::session::Session;
use crate::browser::sound::{self, Sound};

/// Screen readers miss a live region that arrives together with its text, so this one is never replaced.
pub fn announcer(session: Session) -> AnyView {
    let words = RwSignal::new(String::new());
    // An answer can follow the player's own move before the page has drawn either, so each move is announced.
    Effect::new(move |heard: Option<(Ply, Ply)>| {
        let (line, shown) = (session.line.read(), session.shown.get());
        match heard {
            Some((_, latest)) if line.ply() < latest => words.set("Move taken back.".to_owned()),
            Some((before, _)) if shown != before => {
                let first = if shown.0 == before.0 + 2 { before.0 + 1 } else { shown.0 };
                words.set((first..=shown.0).map(|ply| move_in_words(&line, Ply(ply))).collect::<Vec<_>>().join(" "));
                if shown > before {
                    sound::play(sound_of(&line, shown));
                }
            }
            _ => {}
        }
        (shown, line.ply())
    });
    let ending = Memo::new(move |_| session.status.read().ending);
    Effect::watch(move || ending.get(), |_, _, _| sound::play(Sound::End), false);
    view! { <div class="visually-hidden" id="announcer" aria-live="assertive" aria-atomic="true">{words}</div> }
        .into_any()
}

/// The move that led to the position at `ply`.
pub fn move_in_words(line: &AnyLine, ply: Ply) -> String {
    let before = Ply(ply.0.saturating_sub(1));
    let words = match line {
        AnyLine::Chess(line) => line.move_into(ply).map(|played| describe_move(line.position_at(before), played)),
        AnyLine::Checkers(line) => line.move_into(ply).map(|played| line.position_at(before).describe(played)),
    };
    words.map_or("The start position.".to_owned(), |words| format!("{}: {words}.", line.mover_at(before)))
}

fn sound_of(line: &AnyLine, ply: Ply) -> Sound {
    match line {
        AnyLine::Chess(line) if line.position_at(ply).is_check() => Sound::Check,
        AnyLine::Chess(line) if line.move_into(ply).is_some_and(shakmaty::Move::is_capture) => Sound::Capture,
        AnyLine::Checkers(line) if line.move_into(ply).is_some_and(kempelen_checkers::Move::is_capture) => {
            Sound::Capture
        }
        _ => Sound::Move,
    }
}
