//! What waits for a member, shown on every page: challenges, games that have begun, and the end of their session.
//! Its socket is also what makes the member online.

use kempelen_game::club::{Challenge, ChallengeKind, MemberNews};
use kempelen_game::{GameId, UserId};
use leptos::prelude::*;
use leptos_router::hooks::{use_location, use_navigate};

use super::{Answerer, is_viewer, terms};
use crate::browser::socket::Socket;
use crate::browser::sound::{self, Sound};
use crate::widgets::icon_button;

#[component]
pub fn Tray(viewer: UserId) -> impl IntoView {
    let (challenges, starting) = (RwSignal::new(Vec::<Challenge>::new()), RwSignal::new(Vec::<GameId>::new()));
    let (decliner, begun, has_ended) = (RwSignal::new(None), RwSignal::new(None), RwSignal::new(false));
    let socket = Socket::new();
    socket.keep_open(format!("/socket/member?viewer={viewer}"), move |news| match news {
        MemberNews::State { challenges: mut open, starting: games } => {
            // However long this tab was asleep, a challenge that it showed and that is now a game has been accepted.
            let accepted = challenges.read_untracked().iter().map(|known| known.id).find(|id| games.contains(id));
            open.retain(|challenge| !games.contains(&challenge.id));
            challenges.set(open);
            starting.set(games);
            if accepted.is_some() {
                begun.set(accepted);
            }
        }
        MemberNews::Declined { challenge } => decliner.set(challenge.to.map(|to| to.identity.to_string())),
        MemberNews::SessionEnded => {
            socket.close();
            challenges.set(Vec::new());
            starting.set(Vec::new());
            has_ended.set(true);
        }
        MemberNews::Pong => {}
    });
    let navigate = use_navigate();
    Effect::new(move || {
        let Some(game) = begun.get() else { return };
        sound::play(Sound::Prompt);
        if !matches!(document().query_selector(".game .playable"), Ok(Some(_))) {
            navigate(&format!("/{game}"), Default::default());
        }
    });

    let seen = RwSignal::new(Vec::new());
    let (answerer, here) = (Answerer::new(), use_location().pathname);
    let shown = move || {
        challenges
            .get()
            .into_iter()
            .filter(move |challenge| !here.read().ends_with(challenge.id.as_str()))
            .collect::<Vec<_>>()
    };
    // Once a game has been on this tab's screen, the member knows of it.
    Effect::new(move || {
        let is_shown = |game: &GameId| *here.read() == format!("/{game}");
        if let Some(&game) = starting.read().iter().find(|game| is_shown(game)) {
            seen.update(|seen| seen.push(game));
        }
    });
    let unseen = move || starting.get().into_iter().filter(|game| !seen.read().contains(game)).collect::<Vec<_>>();
    let game_card = move |game: GameId| {
        let link = view! { <a class="link" href=format!("/{game}")>"A game of yours has begun"</a> };
        note(link.into_any(), move || seen.update(|seen| seen.push(game)))
    };
    let refusal = move || {
        Some(note(format!("{} declined your challenge.", decliner.get()?).into_any(), move || decliner.set(None)))
    };
    view! {
        <aside class="tray" aria-label="Challenges" aria-live="polite">
            <For each=shown key=|challenge| challenge.id children=move |challenge| card(answerer, &challenge) />
            <For each=unseen key=|game| *game children=game_card />
            {refusal}
            {move || has_ended.get().then(|| ended_session(&here.read()))}
            {answerer.problem()}
        </aside>
    }
    .into_any()
}

fn note(content: AnyView, dismiss: impl Fn() + Send + 'static) -> AnyView {
    view! { <div class="card note">{content} {icon_button(icondata_lu::LuX, "Dismiss", dismiss)}</div> }.into_any()
}

/// The page is not reloaded unasked, since it may hold something that was typed.
fn ended_session(path: &str) -> AnyView {
    view! {
        <div class="card stack" role="alert">
            <strong>"You are no longer logged in on this page."</strong>
            <div class="buttons">
                <a class="button primary" rel="external" href=format!("/login?next={path}")>"Log in"</a>
                <button type="button" class="button" on:click=|_| _ = window().location().reload()>"Reload"</button>
            </div>
        </div>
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
