//! What a board is showing: its game or its last one, a replay, or the pieces at the start.

use kempelen_game::view::GameView;
use kempelen_game::{GameId, Side};
use leptos::html::Div;
use leptos::prelude::*;
use leptos::task::spawn_local;

use super::feed::Feed;
use super::prompts::prompts;
use crate::board::Diagram;
use crate::game::{Table, load_game};
use crate::widgets::button;

pub fn stage(feed: Feed, first: Option<(GameView, Option<Side>)>, at_the_board: bool) -> AnyView {
    let playing =
        RwSignal::new(first.as_ref().is_some_and(|(game, you)| you.is_some() && game.status.ending.is_none()));
    let (wanted, game, frame) = (feed.part(|board| board.game), RwSignal::new(first), NodeRef::<Div>::new());
    let other_game = Memo::new(move |_| {
        let shown = game.with(|game| game.as_ref().map(|(game, _)| game.info.id));
        wanted.get().filter(|&id| Some(id) != shown)
    });
    let show = move |id: GameId| {
        spawn_local(async move {
            let Ok((fresh, you)) = load_game(id.to_string()).await else { return };
            game.try_set(Some((fresh, you)));
            // The form that began it is far down the page, and a clock is about to run.
            frame
                .try_get_untracked()
                .flatten()
                .filter(|_| you.is_some())
                .iter()
                .for_each(|frame| frame.scroll_into_view());
        });
    };
    // Nothing takes a player out of their game. Tracking the link makes it try again after a failure.
    Effect::new(move || {
        feed.socket.link.track();
        other_game.get().filter(|_| !playing.get_untracked()).into_iter().for_each(show);
    });
    let way_to_other_game = move || {
        let id = other_game.get().filter(|_| !playing.get())?;
        Some(
            view! { <div class="actions">{button(icondata_lu::LuEye, "Show the board's latest game", move || show(id))}</div> },
        )
    };
    let has_replay = feed.part(|board| board.replay.is_some());
    let is_replaying = Memo::new(move |_| has_replay.get() && !playing.get());
    let (games, prompts) = (move || game.get().filter(|_| !is_replaying.get()), prompts(feed));
    let is_still = Memo::new(move |_| is_replaying.get() || game.read().is_none());
    let table =
        move |(game, you)| view! { <Table game you at_the_board playing>{prompts()} {way_to_other_game}</Table> };
    view! {
        <div class="stage" node_ref=frame>
            <For each=games key=|(game, _)| game.info.id children=table />
            {move || is_still.get().then(|| (prompts(), still(feed)))}
        </div>
    }
    .into_any()
}

fn still(feed: Feed) -> AnyView {
    let replay = feed.part(|board| board.replay.clone());
    let caption = move || match replay.get() {
        Some(replay) => {
            format!("Replay: {} · move {} of {}", replay.title, replay.ply.0.div_ceil(2), replay.length.0.div_ceil(2))
        }
        None => "No game has been played here yet.".to_owned(),
    };
    view! {
        <figure class="still">
            <Diagram
                board=Signal::derive(move || replay.get().map(|replay| replay.fen.into_setup().board).unwrap_or_default())
                last_move=Signal::derive(move || replay.get()?.last_move)
                orientation=Side::White
            />
            <figcaption>{caption}</figcaption>
        </figure>
    }
    .into_any()
}
