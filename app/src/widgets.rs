//! Small parts that several pages use.

use icondata_core::IconData;
use kempelen_game::engines::EngineId;
use kempelen_game::notation::{describe_move, role_name};
use kempelen_game::protocol::PRESET_PHRASES;
use kempelen_game::view::{Identity, PlayerView};
use leptos::prelude::*;
use shakmaty::Chess;
use shakmaty::uci::UciMove;

pub fn icon(shape: &'static IconData) -> AnyView {
    view! { <svg class="icon" viewBox=shape.view_box aria-hidden="true" inner_html=shape.data></svg> }.into_any()
}

/// A button that shows only an icon. Its label is for tooltips and screen readers.
pub fn icon_button(shape: &'static IconData, label: &'static str, press: impl Fn() + Send + 'static) -> AnyView {
    view! {
        <button type="button" class="icon-button" title=label aria-label=label on:click=move |_| press()>
            {icon(shape)}
        </button>
    }
    .into_any()
}

pub fn button(shape: &'static IconData, label: &'static str, press: impl Fn() + Send + 'static) -> AnyView {
    view! { <button type="button" class="button" on:click=move |_| press()>{icon(shape)} {label}</button> }.into_any()
}

pub fn primary_button(shape: &'static IconData, label: &'static str, press: impl Fn() + Send + 'static) -> AnyView {
    view! { <button type="button" class="button primary" on:click=move |_| press()>{icon(shape)} {label}</button> }
        .into_any()
}

/// A box that comes into view as it appears, wherever the page has been scrolled to.
pub fn prompt(content: impl IntoView + 'static) -> AnyView {
    let frame = NodeRef::<leptos::html::Div>::new();
    frame.on_load(|frame| request_animation_frame(move || crate::browser::reveal(&frame)));
    view! { <div class="prompt" node_ref=frame>{content}</div> }.into_any()
}

/// Asks which of several moves was meant.
pub fn move_choices(position: &Chess, moves: &[UciMove], choose: impl Fn(UciMove) + Clone + Send + 'static) -> AnyView {
    let is_one_way = moves.iter().all(|uci| (uci.from(), uci.to()) == (moves[0].from(), moves[0].to()));
    let option = |&uci: &UciMove| {
        let (legal, choose) = (uci.to_move(position).ok()?, choose.clone());
        let words = match legal.promotion().filter(|_| is_one_way) {
            Some(role) => format!("Promote to {}", role_name(role)),
            None => describe_move(position, legal),
        };
        Some(view! { <button type="button" class="button" on:click=move |_| choose(uci)>{words}</button> })
    };
    view! {
        <div class="move-choices">
            <strong role="alert">"Which move was that?"</strong>
            <div class="buttons">{moves.iter().filter_map(option).collect_view()}</div>
        </div>
    }
    .into_any()
}

/// A name with its rating, and the points that the game won or lost.
pub fn player_name(player: &PlayerView, change: Option<i32>) -> AnyView {
    let name = match &player.identity {
        Identity::Engine { id: Some(EngineId::Level(level)), .. } => format!("Engine {level}"),
        other => other.to_string(),
    };
    let is_named_by_rating = matches!(player.identity, Identity::Engine { id: Some(EngineId::Clubmate(_)), .. });
    let change = change.map(|points| {
        let (class, sign) = match points.signum() {
            1 => ("change gain", "+"),
            -1 => ("change loss", "−"),
            _ => ("change", "±"),
        };
        view! { <span class=class>{format!("{sign}{}", points.abs())}</span> }
    });
    view! {
        <span class="player-name">
            {matches!(player.identity, Identity::Engine { .. }).then(|| icon(icondata_lu::LuCpu))}
            {player.bot.then(|| view! { <span class="badge">"BOT"</span> })}
            <span class="name">{name}</span>
            <span class="rating">{player.rating.filter(|_| !is_named_by_rating).map(|rating| rating.to_string())}</span>
            {change}
        </span>
    }
    .into_any()
}

/// One of a group of radio buttons, drawn as a tile.
pub fn choice(group: &'static str, value: String, chosen: RwSignal<String>, face: AnyView) -> AnyView {
    let is_chosen = {
        let value = value.clone();
        Memo::new(move |_| chosen.with(|chosen| *chosen == value))
    };
    view! {
        <label class="choice">
            <input
                type="radio"
                name=group
                value=value
                checked=is_chosen.get_untracked()
                prop:checked=is_chosen
                on:change=move |event| chosen.set(event_target_value(&event))
            />
            <span>{face}</span>
        </label>
    }
    .into_any()
}

/// A drop-down list of values and their labels.
pub fn select(label: &'static str, chosen: RwSignal<String>, options: Signal<Vec<(String, String)>>) -> AnyView {
    let option = move |(value, text): (String, String)| {
        view! { <option selected=*chosen.read_untracked() == value value=value.clone()>{text}</option> }
    };
    view! {
        <label class="field">
            {label}
            <select on:change=move |event| chosen.set(event_target_value(&event))>
                <For each=move || options.get() key=Clone::clone children=option />
            </select>
        </label>
    }
    .into_any()
}

/// `kind` is the input's type. An empty hint is left out.
pub fn field(label: &'static str, kind: &'static str, hint: &'static str, text: RwSignal<String>) -> AnyView {
    view! {
        <label class="field">
            {label}
            <input type=kind autocomplete="off" value=text.get_untracked() bind:value=text />
            {(!hint.is_empty()).then(|| view! { <small>{hint}</small> })}
        </label>
    }
    .into_any()
}

/// A button for each of the preset phrases. They are folded away from whoever can also write their own.
pub fn preset_phrases(are_all: bool, say: impl Fn(String) + Copy + Send + 'static) -> AnyView {
    let phrase = move |words: &'static str| view! { <button type="button" class="button" on:click=move |_| say(words.to_owned())>{words}</button> };
    view! { <details class="more presets" open=are_all><summary>"Preset phrases"</summary> <div>{PRESET_PHRASES.map(phrase)}</div></details> }.into_any()
}

pub fn switch(label: &'static str, is_on: RwSignal<bool>) -> AnyView {
    view! { <label class="switch"><input type="checkbox" checked=is_on.get_untracked() bind:checked=is_on /> {label}</label> }.into_any()
}
