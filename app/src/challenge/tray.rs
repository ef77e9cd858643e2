//! A member's open challenges, shown on every page. Its socket is also what makes the member online.

use kempelen_game::club::{Challenge, ChallengeKind, MemberNews};
use kempelen_game::view::GameId;
use leptos::prelude::*;
use leptos_router::hooks::{use_location, use_navigate};

use super::{Answerer, is_viewer, terms};
use crate::browser::socket::Socket;
use crate::browser::sound::{self, Sound};
use crate::widgets::icon_button;

#[derive(Clone)]
enum Note {
    Declined(String),
    /// It began while the member was playing another.
    Started(GameId),
}

#[component]
pub fn Tray() -> impl IntoView {
    let (challenges, note, begun) = (RwSignal::new(Vec::<Challenge>::new()), RwSignal::new(None), RwSignal::new(None));
    let is_known = move |id| challenges.read_untracked().iter().any(|known| known.id == id);
    Socket::new().keep_open("/socket/member".to_owned(), move |news| match news {
        MemberNews::Challenges { challenges: fresh } => challenges.set(fresh),
        MemberNews::Declined { challenge } => note.set(challenge.to.map(|to| Note::Declined(to.identity.to_string()))),
        MemberNews::Started { game } if is_known(game) => begun.set(Some(game)),
        MemberNews::Started { .. } | MemberNews::Pong => {}
    });
    let navigate = use_navigate();
    Effect::new(move || {
        let Some(game) = begun.get() else { return };
        sound::play(Sound::Prompt);
        match document().query_selector(".game .playable") {
            Ok(Some(_)) => note.set(Some(Note::Started(game))),
            _ => navigate(&format!("/{game}"), Default::default()),
        }
    });

    let (answerer, here) = (Answerer::new(), use_location().pathname);
    let shown = move || {
        challenges
            .get()
            .into_iter()
            .filter(move |challenge| !here.read().ends_with(challenge.id.as_str()))
            .collect::<Vec<_>>()
    };
    let note_card = move || {
        let content = match note.get()? {
            Note::Started(game) if here.read().ends_with(game.as_str()) => return None,
            Note::Started(game) => {
                view! { <a class="link" href=format!("/{game}")>"Another game of yours has begun"</a> }.into_any()
            }
            Note::Declined(name) => format!("{name} declined your challenge.").into_any(),
        };
        Some(
            view! { <div class="card note">{content} {icon_button(icondata_lu::LuX, "Dismiss", move || note.set(None))}</div> },
        )
    };
    view! {
        <aside class="tray" aria-label="Challenges" aria-live="polite">
            <For each=shown key=|challenge| challenge.id children=move |challenge| card(answerer, &challenge) />
            {note_card}
            {answerer.problem()}
        </aside>
    }
    .into_any()
}

fn card(answerer: Answerer, challenge: &Challenge) -> AnyView {
    let title = match (&challenge.to, challenge.kind) {
        _ if !is_viewer(&challenge.from) => {
            sound::play(Sound::Prompt);
            format!("{} challenges you", challenge.from.identity)
        }
        (Some(to), _) => format!("Waiting for {}", to.identity),
        (None, ChallengeKind::Link) => "Your invitation link".to_owned(),
        (None, _) => "Looking for an opponent".to_owned(),
    };
    view! {
        <div class="card stack">
            <a href=format!("/challenge/{}", challenge.id)><strong>{title}</strong> <br /> <small>{terms(challenge)}</small></a>
            {answerer.buttons(challenge)}
        </div>
    }
    .into_any()
}
