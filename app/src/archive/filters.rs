//! The search form.

use kempelen_archive::view::{Collection, PlayerName, Search};
use leptos::ev::{KeyboardEvent, SubmitEvent};
use leptos::html::Input;
use leptos::prelude::*;
use leptos::task::spawn_local;
use wasm_bindgen::JsCast;

use super::calls::complete_player;
use super::search_state::Page;
use super::{counted, quoted, search_address};
use crate::widgets::icon;

/// One letter matches too many names to help.
const LETTERS_TO_COMPLETE: usize = 2;

const RESULTS: [(&str, &str); 5] =
    [("", "Any"), ("1-0", "White won"), ("1/2-1/2", "Drawn"), ("0-1", "Black won"), ("*", "Unfinished")];

const COLOURS: [(&str, &str); 2] = [("", "As typed"), ("either", "Either way")];

pub fn form(page: Page, collections: Vec<Collection>) -> AnyView {
    let submit = move |event: SubmitEvent| {
        event.prevent_default();
        if let Ok(typed) = Search::from_event(&event) {
            page.change(|search| *search = typed);
        }
    };
    let options =
        |pairs: &[(&str, &str)]| pairs.iter().map(|&(value, label)| (value.to_owned(), label.to_owned())).collect();
    let note_edit = move |event: leptos::ev::Event| {
        let form = event.current_target().map(|form| form.unchecked_into::<web_sys::HtmlFormElement>());
        let fields = form.and_then(|form| web_sys::FormData::new_with_form(&form).ok());
        let typed = fields.map(|fields| Search::from_fields(|name| fields.get(name).as_string()));
        page.typed.set(typed.filter(|typed| *typed != Search { page: String::new(), ..page.search.get_untracked() }));
    };
    let collections = collections.into_iter().map(|collection| (collection.id.to_string(), collection.name));
    let collections = std::iter::once((String::new(), "All".to_owned())).chain(collections).collect();
    let more = move || {
        let is_tucked_away = |name: &str| !matches!(name, "player" | "opponent" | "fen" | "sort" | "page");
        page.search.with(|search| search.fields().filter(|(name, _)| is_tucked_away(name)).count())
    };
    let fields = vec![
        player(page, "white", "White"),
        player(page, "black", "Black"),
        text(page, "event", "Event", ""),
        select(page, "collection", "Collection", collections),
        text(page, "from", "From", "2018"),
        text(page, "to", "To", "2021-03-07"),
        text(page, "min_rating", "Both rated from", ""),
        text(page, "max_rating", "Both rated up to", ""),
        text(page, "opening", "Opening", "Najdorf"),
        text(page, "eco", "ECO", "B90-B99"),
        select(page, "result", "Result", options(&RESULTS)),
        text(page, "material", "Material", "KRPvKR"),
        text(page, "pieces", "On squares", "Nd5 pd6"),
        select(page, "colours", "Their colours", options(&COLOURS)),
    ];
    view! {
        <form class="card archive-filters" role="search" action="/archive" on:submit=submit on:input=note_edit>
            <div class="archive-fields main">
                {player(page, "player", "Player")}
                {player(page, "opponent", "Opponent")}
                <div class="whole">{text(page, "fen", "Position", "Paste a FEN, or play on the board")}</div>
            </div>
            <details>
                <summary>
                    "More filters "
                    <span class="badge" hidden=move || more() == 0>{move || format!("{} in use", more())}</span>
                </summary>
                <div class="archive-fields">{fields}</div>
                <small>"In material, White comes first, and * is any pawns. On squares, capitals are White's."</small>
            </details>
            <input type="hidden" name="sort" value=value_of(page, "sort") />
            <div class="archive-row">
                <button class="button primary">{icon(icondata_lu::LuSearch)} "Search"</button>
                <a class="button" href="/archive" hidden=move || search_address(&page.search.read()) == "/archive">"Clear"</a>
                <small role="status">{move || page.typed.read().is_some().then_some("Not applied yet")}</small>
            </div>
        </form>
    }
    .into_any()
}

fn value_of(page: Page, name: &'static str) -> Signal<String> {
    let value =
        move |search: &Search| search.fields().find(|(other, _)| *other == name).map(|(_, value)| value.to_owned());
    // Not a memo, so that any new search puts back a field that was typed over.
    Signal::derive(move || page.search.with(value).unwrap_or_default())
}

fn text(page: Page, name: &'static str, label: &'static str, hint: &'static str) -> AnyView {
    let value = value_of(page, name);
    view! {
        <label class="field">
            {label}
            <input name=name placeholder=hint autocomplete="off" spellcheck="false" value=value prop:value=value />
        </label>
    }
    .into_any()
}

fn select(page: Page, name: &'static str, label: &'static str, options: Vec<(String, String)>) -> AnyView {
    let (given, known) = (value_of(page, name), options.clone());
    // An address may name its choice by the label.
    let chosen = Signal::derive(move || {
        let named = known.iter().find(|(_, label)| label.to_lowercase() == given.read().trim().to_lowercase());
        named.map_or_else(|| given.get(), |(value, _)| value.clone())
    });
    let option = move |(value, label): (String, String)| {
        let is_chosen = chosen.get_untracked() == value;
        view! { <option value=value selected=is_chosen>{label}</option> }
    };
    let options = options.into_iter().map(option).collect_view();
    view! { <label class="field">{label} <select name=name prop:value=chosen>{options}</select></label> }.into_any()
}

/// A name with completion. A `datalist` would hide the names that match only without their accents.
fn player(page: Page, name: &'static str, label: &'static str) -> AnyView {
    let (value, input) = (value_of(page, name), NodeRef::<Input>::new());
    let (names, active) = (RwSignal::new(Vec::<PlayerName>::new()), RwSignal::new(None::<usize>));
    // What the list is for. An answer for anything else has come too late.
    let asked = StoredValue::new(String::new());
    let close = move || {
        asked.try_set_value(String::new());
        names.try_set(Vec::new());
        active.try_set(None);
    };
    let complete = move |typed: String| {
        if typed.trim().chars().count() < LETTERS_TO_COMPLETE {
            return close();
        }
        asked.set_value(typed.clone());
        spawn_local(async move {
            let found = complete_player(typed.clone()).await.unwrap_or_default();
            if asked.try_get_value() == Some(typed) {
                names.set(found);
                active.set(None);
            }
        });
    };
    let pick = move |at: usize| {
        let (input, chosen) = (input.get_untracked()?, names.read_untracked().get(at)?.name.clone());
        input.set_value(&quoted(&chosen));
        close();
        input.form()?.request_submit().ok()
    };
    let on_key = move |event: KeyboardEvent| {
        let (count, at) = (names.read_untracked().len(), active.get_untracked());
        match (event.key().as_str(), at) {
            ("ArrowDown", _) if count > 0 => active.set(Some(at.map_or(0, |at| (at + 1) % count))),
            ("ArrowUp", _) if count > 0 => active.set(Some((at.unwrap_or(0) + count - 1) % count)),
            ("Enter", Some(at)) => pick(at).unwrap_or_default(),
            ("Enter" | "Escape", _) => return close(),
            _ => return,
        }
        event.prevent_default();
    };
    let option = move |(at, player): (usize, PlayerName)| {
        let spellings = player.spellings.iter().map(|spelling| format!("{} ({})", spelling.name, spelling.games));
        let spellings = spellings.collect::<Vec<_>>().join(" · ");
        view! {
            <li
                id=format!("{name}-{at}")
                role="option"
                aria-selected=move || (active.get() == Some(at)).to_string()
                on:click=move |_| pick(at).unwrap_or_default()
            >
                <span>{player.name} <small class="spellings">{spellings}</small></span>
                <small>{counted(player.games, "game")}</small>
            </li>
        }
    };
    view! {
        <div class="completing">
            <label class="field">
                {label}
                <input
                    name=name
                    node_ref=input
                    role="combobox"
                    autocomplete="off"
                    spellcheck="false"
                    aria-autocomplete="list"
                    aria-controls=format!("{name}-names")
                    aria-expanded=move || (!names.read().is_empty()).to_string()
                    aria-activedescendant=move || active.get().map(|at| format!("{name}-{at}"))
                    value=value
                    prop:value=value
                    on:input=move |event| complete(event_target_value(&event))
                    on:keydown=on_key
                    on:blur=move |_| close()
                />
            </label>
            // Pressing on the list must not take the focus, or the list would close before the click.
            <ul
                id=format!("{name}-names")
                class="card"
                role="listbox"
                aria-label="Players"
                hidden=move || names.read().is_empty()
                on:mousedown=|event| event.prevent_default()
            >
                {move || names.get().into_iter().enumerate().map(option).collect_view()}
            </ul>
        </div>
    }
    .into_any()
}
