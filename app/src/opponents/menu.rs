//! The list from which an engine is chosen.

use kempelen_game::engines::{EngineCard, EngineChoice, EngineId, EngineMenu};
use leptos::prelude::*;
use leptos::server_fn::codec::GetUrl;

use crate::problem::Problem;

pub const FITTING: &str = "fitting";

#[server(prefix = "/data", endpoint = "engines", input = GetUrl)]
pub async fn load_engines() -> Result<EngineMenu, Problem> {
    use crate::request;
    Ok(request::club().engines().menu(request::member().as_ref()).await?)
}

/// Each option's group, value and label. The first two are in no group.
pub fn options(menu: &EngineMenu) -> Vec<(&'static str, String, String)> {
    let engine = |EngineCard { id, name, rating }: &EngineCard| {
        let (group, label) = match id {
            EngineId::Trained(_) => ("Trained at this club", format!("{name}, about {}", rating.0)),
            EngineId::Clubmate(_) => ("Like a person", name.clone()),
            EngineId::SelfTaught => ("Like a machine", format!("Self-taught, about {}", rating.0)),
            EngineId::Level(level) => ("Like a machine", format!("Level {level}, about {}", rating.0)),
        };
        (group, EngineChoice::One(*id).to_string(), label)
    };
    let fitting = ("", FITTING.to_owned(), format!("Fits me: {}", menu.fitting.name));
    let mystery = ("", EngineChoice::Mystery.to_string(), "Mystery opponent (casual)".to_owned());
    [fitting, mystery].into_iter().chain(menu.engines.iter().map(engine)).collect()
}

/// A form's field `level`.
pub fn field(menu: &EngineMenu, chosen: RwSignal<String>) -> AnyView {
    let options = options(menu);
    let values: Vec<String> = options.iter().map(|(_, value, _)| value.clone()).collect();
    // The browser may remember one that has since been removed.
    Effect::new(move || {
        if !values.contains(&chosen.read()) {
            chosen.set(FITTING.to_owned());
        }
    });
    let option =
        |(_, value, label): &(&str, String, String)| view! { <option value=value.clone()>{label.clone()}</option> };
    let group = |members: &[(&'static str, String, String)]| match members[0].0 {
        "" => members.iter().map(option).collect_view().into_any(),
        label => view! { <optgroup label=label>{members.iter().map(option).collect_view()}</optgroup> }.into_any(),
    };
    let hint = move || match chosen.get().parse() {
        Ok(EngineChoice::Fitting) => Some("It plays like a person, and the choice follows your results."),
        Ok(EngineChoice::Mystery) => Some("Of about your strength. Say afterwards how it felt, and see who it was."),
        _ => None,
    };
    view! {
        <label class="field">
            "Engine"
            <select name="level" bind:value=chosen>{options.chunk_by(|a, b| a.0 == b.0).map(group).collect_view()}</select>
            <small hidden=move || hint().is_none()>{hint}</small>
        </label>
    }
    .into_any()
}
