//! The form that starts a game against the engine.

use kempelen_game::TimeControl;
use kempelen_game::elo::Rating;
use kempelen_game::view::GameId;
use leptos::prelude::*;
use leptos_router::hooks::use_navigate;

use crate::problem::{FormProblem, Problem};
use crate::widgets::choice;
use crate::{account, browser};

const PRESETS: [&str; 6] = ["60+0", "180+2", "300+3", "600+5", "900+10", "1800+0"];
const UNTIMED: &str = "untimed";
const CUSTOM: &str = "custom";

/// `clock` is a time control in seconds, `untimed`, or `custom` to use `minutes` and `increment`.
#[server(prefix = "/form", endpoint = "play-engine")]
async fn play_engine(
    level: u8,
    side: String,
    clock: String,
    minutes: Option<f64>,
    increment: Option<u32>,
    rated: Option<bool>,
) -> Result<GameId, Problem> {
    use kempelen_club::Error;
    use kempelen_game::Side;
    use kempelen_game::view::EngineChallenge;

    use crate::request;

    let time_control = match clock.as_str() {
        UNTIMED => None,
        CUSTOM => Some(TimeControl::new((minutes.unwrap_or(0.0) * 60.0).round() as u32, increment.unwrap_or(0))),
        preset => Some(preset.parse()),
    };
    let challenge = EngineChallenge {
        level,
        side: Side::BOTH.into_iter().find(|known| known.key() == side),
        time_control: time_control.transpose().map_err(|error| Error::Invalid(error.to_string()))?,
        rated: rated.unwrap_or(false),
    };
    let id = request::club().challenge_engine(&request::require_member()?, challenge).await?;
    request::redirect_plain_form(&format!("/{id}"));
    Ok(id)
}

#[component]
pub fn NewGame(engine_ratings: Vec<Rating>) -> impl IntoView {
    let action = ServerAction::<PlayEngine>::new();
    let navigate = use_navigate();
    Effect::new(move || {
        if let Some(Ok(id)) = action.value().get() {
            navigate(&format!("/{id}"), Default::default());
        }
    });
    let clock = remembered("clock", "300+3");
    let submit = match account::viewer() {
        Some(_) => view! { <button class="button primary wide" disabled=action.pending()>"Play"</button> }.into_any(),
        None => view! { <a class="button primary wide" href="/signup">"Sign up to play"</a> }.into_any(),
    };
    view! {
        <section class="card new-game">
            <h2>"Play the engine"</h2>
            <ActionForm action>
                {levels(&engine_ratings)}
                {clocks(clock)}
                {sides()}
                <label class="switch">
                    <input type="checkbox" name="rated" value="true" checked disabled=move || clock.get() == UNTIMED />
                    <span>"Rated" <small>"Casual games allow takebacks. Untimed games are casual."</small></span>
                </label>
                <FormProblem problem=Signal::derive(move || action.value().get().and_then(Result::err)) />
                {submit}
            </ActionForm>
        </section>
    }
    .into_any()
}

/// A choice that this browser keeps from one visit to the next.
fn remembered(key: &'static str, default: &str) -> RwSignal<String> {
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

fn levels(ratings: &[Rating]) -> AnyView {
    let chosen = remembered("level", "2");
    let level = |(level, rating): (u8, &Rating)| {
        choice("level", level.to_string(), chosen, tile(level.to_string(), rating.0.to_string()))
    };
    group("Level", "choices levels", (1..).zip(ratings).map(level).collect())
}

fn clocks(chosen: RwSignal<String>) -> AnyView {
    let presets = PRESETS.iter().filter_map(|preset| preset.parse::<TimeControl>().ok());
    let tiles =
        presets.map(|control| (control.to_string(), tile(control.label(), control.speed().name().to_owned()))).chain(
            [(UNTIMED, "∞", "Untimed"), (CUSTOM, "…", "Custom")]
                .map(|(value, sign, caption)| (value.to_owned(), tile(sign.to_owned(), caption.to_owned()))),
        );
    let is_preset = move || chosen.get() != CUSTOM;
    view! {
        {group("Clock", "choices", tiles.map(|(value, face)| choice("clock", value, chosen, face)).collect())}
        <fieldset class="custom-clock" hidden=is_preset disabled=is_preset>
            <label class="field">
                "Minutes each" <input type="number" name="minutes" value="20" min="0" max="180" step="0.25" required />
            </label>
            <label class="field">
                "Seconds a move" <input type="number" name="increment" value="10" min="0" max="180" required />
            </label>
        </fieldset>
    }
    .into_any()
}

fn sides() -> AnyView {
    let chosen = remembered("side", "random");
    let side = |(value, label): (&str, &'static str)| {
        let face =
            view! { <span class=format!("piece king {value}") aria-hidden="true"></span> <small>{label}</small> };
        choice("side", value.to_owned(), chosen, face.into_any())
    };
    group("Colour", "choices sides", [("white", "White"), ("random", "Either"), ("black", "Black")].map(side).into())
}
