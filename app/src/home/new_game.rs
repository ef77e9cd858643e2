//! The form that starts a game: against the engine, anyone, or a friend.

use kempelen_game::TimeControl;
use kempelen_game::engines::{EngineChoice, EngineMenu};
use leptos::prelude::*;
use leptos::server_fn::ServerFn;
use leptos_meta::Title;
use leptos_router::hooks::use_query_map;

use super::start_game::{CUSTOM, DAYS, StartGame, UNTIMED, starter};
use crate::opponents::menu;
use crate::problem::when_loaded;
use crate::widgets::{choice, icon};
use crate::{browser, viewer};

const SLOW_DAYS: [u8; 4] = [1, 3, 7, 14];
const PRESETS: [&str; 6] = ["60+0", "180+2", "300+3", "600+5", "900+10", "1800+0"];

#[component]
pub fn NewGamePage() -> impl IntoView {
    when_loaded(Resource::new(|| (), |()| menu::load_engines()), form)
}

fn form(engines: EngineMenu) -> AnyView {
    let (start, on_submit) = starter();
    let friend = use_query_map().get_untracked().get("challenge");
    let opponent = if friend.is_some() { RwSignal::new("friend".to_owned()) } else { remembered("opponent", "engine") };
    let (friend, clock) = (RwSignal::new(friend.unwrap_or_default()), remembered("clock", "300+3"));
    let engine = remembered("engine", menu::FITTING);
    let is_mystery = move || opponent.get() == "engine" && engine.get().parse() == Ok(EngineChoice::Mystery);
    view! {
        <Title text="New game" />
        <section class="card new-game">
            <h1>"New game"</h1>
            <form method="post" action=StartGame::PATH on:submit=on_submit>
                {opponents(opponent)}
                <div hidden=move || opponent.get() != "engine">{menu::field(&engines, engine)}</div>
                {friend_field(opponent, friend)}
                {clocks(clock, opponent)}
                {sides("king")}
                {more_options()}
                <label class="switch">
                    <input type="checkbox" name="rated" value="true" checked disabled=move || clock.get() == UNTIMED || is_mystery() />
                    <span>"Rated" <small>"Casual games allow takebacks."</small></span>
                </label>
                {start.problem()}
                {submit_button(opponent, friend)}
            </form>
        </section>
    }
    .into_any()
}

pub fn submit_button(opponent: RwSignal<String>, friend: RwSignal<String>) -> AnyView {
    let verb = move || match opponent.get().as_str() {
        "engine" => "Play",
        "anyone" => "Find an opponent",
        _ if friend.read().trim().is_empty() => "Make a link",
        _ => "Send the challenge",
    };
    match viewer::member() {
        Some(_) => view! { <button class="button primary wide">{verb}</button> }.into_any(),
        None => view! { <a class="button primary wide" href="/signup">"Sign up to play"</a> }.into_any(),
    }
}

pub fn friend_field(opponent: RwSignal<String>, friend: RwSignal<String>) -> AnyView {
    view! {
        <label class="field" hidden=move || opponent.get() != "friend">
            "Their name"
            <input name="name" autocomplete="off" autocapitalize="none" value=friend.get_untracked() bind:value=friend />
            <small>"Leave it empty to get a link that you can send."</small>
        </label>
    }
    .into_any()
}

pub fn opponents(chosen: RwSignal<String>) -> AnyView {
    let kinds = [
        ("engine", icondata_lu::LuCpu, "The engine"),
        ("anyone", icondata_lu::LuUsers, "Anyone"),
        ("friend", icondata_lu::LuSend, "A friend"),
    ];
    let kind = |(value, shape, label): (&str, _, &'static str)| {
        choice("opponent", value.to_owned(), chosen, view! { {icon(shape)} <small>{label}</small> }.into_any())
    };
    group("Opponent", "choices sides", kinds.map(kind).into())
}

fn more_options() -> AnyView {
    view! {
        <details class="more">
            <summary>"Chess960, a position, or time odds"</summary>
            <div class="stack">
                <label class="switch"><input type="checkbox" name="chess960" value="true" /> "Chess960"</label>
                <label class="field">"Start position (FEN)" <input name="fen" autocomplete="off" spellcheck="false" /></label>
                <label class="field">
                    "Your own minutes, for time odds" <input type="number" name="own_minutes" min="0.25" max="180" step="0.25" />
                    <small>"A game from a position, or with odds, is casual."</small>
                </label>
            </div>
        </details>
    }
    .into_any()
}

/// A choice that this browser keeps from one visit to the next.
pub fn remembered(key: &'static str, default: &str) -> RwSignal<String> {
    let chosen = RwSignal::new(default.to_owned());
    Effect::new(move || {
        if let Some(stored) = browser::recall(key) {
            chosen.set(stored);
        }
    });
    Effect::watch(move || chosen.get(), move |value, _, _| browser::remember(key, value), false);
    chosen
}

fn tile(main: String, caption: String) -> AnyView {
    view! { <strong>{main}</strong> <small>{caption}</small> }.into_any()
}

fn group(legend: &'static str, class: &'static str, choices: Vec<AnyView>) -> AnyView {
    view! { <fieldset><legend>{legend}</legend><div class=class>{choices}</div></fieldset> }.into_any()
}

pub fn presets() -> impl Iterator<Item = TimeControl> {
    PRESETS.iter().filter_map(|preset| preset.parse().ok())
}

pub fn clocks(chosen: RwSignal<String>, opponent: RwSignal<String>) -> AnyView {
    // The engine answers at once, so it plays no slow games.
    let is_engine = move || opponent.get() == "engine";
    let slow = SLOW_DAYS.map(|days| {
        let caption = if days == 1 { "day a move" } else { "days a move" };
        choice("clock", format!("{DAYS}{days}"), chosen, tile(days.to_string(), caption.to_owned()))
    });
    Effect::new(move || {
        if is_engine() && chosen.read().starts_with(DAYS) {
            chosen.set(UNTIMED.to_owned());
        }
    });
    let tiles =
        presets().map(|control| (control.to_string(), tile(control.label(), control.speed().name().to_owned()))).chain(
            [(UNTIMED, "∞", "Untimed"), (CUSTOM, "…", "Custom")]
                .map(|(value, sign, caption)| (value.to_owned(), tile(sign.to_owned(), caption.to_owned()))),
        );
    let is_preset = move || chosen.get() != CUSTOM;
    view! {
        {group("Clock", "choices", tiles.map(|(value, face)| choice("clock", value, chosen, face)).collect())}
        <div hidden=is_engine>{group("Or a slow game", "choices", slow.into())}</div>
        <fieldset class="custom-clock" hidden=is_preset disabled=is_preset>
            <label class="field">
                "Minutes each" <input type="number" name="minutes" value="20" min="0" max="180" step="0.25" required />
            </label>
            <label class="field">
                "Seconds a move" <input type="number" name="increment" value="10" min="0" max="180" required />
            </label>
            <label class="switch">
                <input type="checkbox" name="delay" value="true" />
                <span>"Delay" <small>"A move gets back only the time it took."</small></span>
            </label>
        </fieldset>
    }
    .into_any()
}

/// `piece` is the class of the piece that stands for each.
pub fn sides(piece: &'static str) -> AnyView {
    let chosen = remembered("side", "random");
    let side = |(value, label): (&str, &'static str)| {
        let face =
            view! { <span class=format!("piece {piece} {value}") aria-hidden="true"></span> <small>{label}</small> };
        choice("side", value.to_owned(), chosen, face.into_any())
    };
    group("Colour", "choices sides", [("white", "White"), ("random", "Either"), ("black", "Black")].map(side).into())
}
