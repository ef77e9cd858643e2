//! One tap for a rated game at a usual clock.

use kempelen_game::engines::EngineMenu;
use leptos::prelude::*;
use leptos::server_fn::ServerFn;

use super::new_game::{presets, remembered};
use super::start_game::{StartGame, starter};
use crate::opponents::menu;
use crate::viewer;
use crate::widgets::{choice, icon};

pub fn card(engines: &EngineMenu) -> AnyView {
    let (start, submit) = starter();
    let (opponent, level) = (remembered("quick-opponent", "anyone"), remembered("engine", menu::FITTING));
    let kind = |(value, shape, label): (&str, _, &'static str)| {
        choice("opponent", value.to_owned(), opponent, view! { {icon(shape)} <small>{label}</small> }.into_any())
    };
    let kinds = [("anyone", icondata_lu::LuUsers, "A member"), ("engine", icondata_lu::LuCpu, "The engine")];
    let is_member = viewer::member().is_some();
    let clocks = presets().map(|control| {
        let face = view! { <strong>{control.label()}</strong> " " <small>{control.speed().name()}</small> };
        match is_member {
            true => view! { <button class="button" name="clock" value=control.to_string()>{face}</button> }.into_any(),
            false => view! { <a class="button" href="/signup">{face}</a> }.into_any(),
        }
    });
    let further = match is_member {
        true => view! { <a class="button" href="/play">"A friend, or other terms"</a> },
        false => view! { <a class="button primary" href="/signup">"Sign up to play"</a> },
    };
    view! {
        <section class="card stack quick-play">
            <h2>"Play a rated game"</h2>
            <form method="post" action=StartGame::PATH on:submit=submit>
                <fieldset>
                    <legend class="visually-hidden">"Opponent"</legend>
                    <div class="choices pair">{kinds.map(kind)}</div>
                </fieldset>
                <div class="clocks">{clocks.collect_view()}</div>
                <div hidden=move || opponent.get() != "engine">{menu::field(engines, level)}</div>
                <input type="hidden" name="side" value="random" />
                <input type="hidden" name="rated" value="true" />
            </form>
            {start.problem()}
            {further}
        </section>
    }
    .into_any()
}
