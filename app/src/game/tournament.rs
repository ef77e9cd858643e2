//! What a game in a tournament has besides: the way back, and berserk.

use std::time::Duration;

use icondata_lu as icons;
use kempelen_game::{Action, Side};
use leptos::prelude::*;
use leptos_router::hooks::use_navigate;

use super::session::Session;
use crate::browser;
use crate::widgets::button;

/// To see how it ended.
const TIME_BEFORE_GOING_BACK: Duration = Duration::from_secs(5);

pub fn controls(session: Session) -> Option<AnyView> {
    let tournament = session.game.read_untracked().info.rules.tournament.clone()?;
    let (path, navigate) = (format!("/tournaments/{}", tournament.id), use_navigate());
    let link = view! { <a class="link" href=path.clone()>{tournament.name}</a> };
    let is_playing = Memo::new(move |_| session.is_playing());
    Effect::new(move |was_playing: Option<bool>| {
        if !is_playing.get() && was_playing == Some(true) {
            let (navigate, path) = (navigate.clone(), path.clone());
            browser::once_settled(TIME_BEFORE_GOING_BACK, move || navigate(&path, Default::default()));
        }
        is_playing.get()
    });
    let berserk = Memo::new(move |_| session.game.read().info.rules.tournament.as_ref().and_then(|it| it.berserk));
    let may_go_berserk = Memo::new(move |_| {
        let is_before_first_move = |side: Side| session.game.read().moves.len() <= usize::from(side == Side::Black);
        is_playing.get()
            && session
                .you
                .get()
                .zip(berserk.get())
                .is_some_and(|(side, gone)| !gone[side] && is_before_first_move(side))
    });
    let marks = move || {
        Side::BOTH.map(|side| {
            berserk
                .get()
                .filter(|gone| gone[side])
                .map(|_| view! { <span class="badge">{format!("{side} is berserk")}</span> })
        })
    };
    let offer =
        move || may_go_berserk.get().then(|| button(icons::LuZap, "Berserk", move || session.act(Action::Berserk)));
    Some(view! { <div class="in-tournament">{link} {marks} {offer}</div> }.into_any())
}
