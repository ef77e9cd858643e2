//! Shows the member's inbox on every page: challenges, games that have begun, and the end of their session.

use kempelen_game::GameId;
use kempelen_game::club::{Challenge, ChallengeKind};
use leptos::prelude::*;
use leptos_router::hooks::use_location;

use super::{answers, game_opener, terms};
use crate::browser::sound::{self, Sound};
use crate::inbox::{Inbox, is_viewer};
use crate::widgets::icon_button;

#[component]
pub fn Tray() -> impl IntoView {
    let (inbox, here, open_game) = (Inbox::get(), use_location().pathname, game_opener());
    Effect::new(move || {
        // Nothing takes a player out of a running game, or a tab in the background from what it was opened for.
        let is_free = |_: &GameId| {
            let is_for_playing = ["/", "/play"].contains(&here.read_untracked().as_str());
            (is_for_playing || !document().hidden())
                && !matches!(document().query_selector(".game.playing"), Ok(Some(_)))
        };
        if let Some(game) = inbox.begun.get().filter(is_free) {
            open_game(game);
        }
    });
    Effect::new(move |before: Option<usize>| {
        let waiting = inbox.waiting();
        if waiting > before.unwrap_or(0) {
            sound::play(Sound::Prompt);
        }
        waiting
    });
    Effect::new(move || {
        let shown = inbox.unseen_games.get().into_iter().find(|game| here.read().starts_with(&format!("/{game}")));
        shown.into_iter().for_each(|game| inbox.mark_seen(game));
    });
    // The home page lists them all itself, and a challenge's page its own. One to a slow game can wait in the inbox.
    let challenges = move || {
        let mut challenges = inbox.challenges.get();
        challenges.retain(|challenge| challenge.terms.days.is_none());
        challenges.retain(|challenge| *here.read() != "/" && !here.read().ends_with(challenge.id.as_str()));
        challenges
    };
    let game_card = move |game: GameId| {
        let link = view! { <a class="link" href=format!("/{game}")>"A game of yours has begun"</a> };
        note(link.into_any(), move || inbox.mark_seen(game))
    };
    let refusal = move || {
        let words = format!("{} declined your challenge.", inbox.decliner.get()?);
        Some(note(words.into_any(), move || inbox.decliner.set(None)))
    };
    view! {
        <aside class="tray" aria-label="Challenges" aria-live="polite">
            <For each=challenges key=|challenge| challenge.id children=card />
            <For each=move || inbox.unseen_games.get() key=|game| *game children=game_card />
            {refusal}
            {move || inbox.has_session_ended.get().then(|| ended_session(&here.read()))}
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

pub fn card(challenge: Challenge) -> AnyView {
    let title = match (&challenge.to, challenge.kind) {
        _ if !is_viewer(&challenge.from) => {
            format!("{} challenges you", challenge.from.identity)
        }
        (Some(to), _) => format!("Waiting for {}", to.identity),
        (None, ChallengeKind::Link) => "Your invitation link".to_owned(),
        (None, ChallengeKind::Open) => "Your game for two others".to_owned(),
        (None, _) => "Looking for an opponent".to_owned(),
    };
    view! {
        <div class="card stack challenge">
            <a href=format!("/challenge/{}", challenge.id)><strong>{title}</strong> <br /> <small>{terms(&challenge)}</small></a>
            {answers(&challenge)}
        </div>
    }
    .into_any()
}
