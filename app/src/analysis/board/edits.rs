//! The buttons under the moves, which act on the current one.

use std::sync::Arc;

use icondata_core::IconData;
use icondata_lu as icons;
use kempelen_archive::view::Step;
use leptos::prelude::*;

use crate::analysis::workspace::Workspace;
use crate::widgets::icon;
use kempelen_archive::tree::Tree;

#[derive(Clone)]
struct Deletion {
    before: Arc<[Step]>,
    at: usize,
    /// It can be undone for as long as the board has these very steps.
    after: Arc<[Step]>,
}

pub fn buttons(workspace: Workspace, is_exploring: RwSignal<bool>, shows_people: RwSignal<bool>) -> AnyView {
    let cursor = workspace.cursor;
    let in_main_line = Signal::derive(move || cursor.step.read().depth == 0);
    let at_start = Signal::derive(move || cursor.at.get() == 0);
    let promote = move || {
        workspace.edit(|tree, at| {
            tree.promote(at);
            at
        });
    };
    let make_main_line = move || {
        workspace.edit(|tree, at| {
            tree.make_main_line(at);
            at
        });
    };
    let deletion = RwSignal::new(None::<Deletion>);
    let delete = move || {
        let (before, at) = (cursor.steps.get_untracked(), cursor.at.get_untracked());
        workspace.edit(Tree::delete);
        deletion.set(Some(Deletion { before, at, after: cursor.steps.get_untracked() }));
    };
    let undo = move || {
        let Deletion { before, at, .. } =
            deletion.get().filter(|last| Arc::ptr_eq(&last.after, &cursor.steps.get()))?;
        let restore = move |_| {
            cursor.steps.set(before.clone());
            cursor.at.set(at);
        };
        Some(
            view! { <p class="undo">"Deleted. " <button type="button" class="link" on:click=restore>"Undo"</button></p> },
        )
    };
    view! {
        {undo}
        <div class="edits">
            {panel_switch(icons::LuBookOpen, "Explorer", is_exploring, shows_people)}
            {panel_switch(icons::LuUsers, "People", shows_people, is_exploring)}
            {tool(icons::LuChevronUp, ["Promote", "Move this variation up one level"], in_main_line, promote)}
            {tool(icons::LuChevronsUp, ["Main line", "Make this variation the main line"], in_main_line, make_main_line)}
            {tool(icons::LuTrash2, ["Delete", "Delete this move and all that follows it"], at_start, delete)}
        </div>
    }
    .into_any()
}

/// There is room for one panel, so opening this one closes the other.
fn panel_switch(
    shape: &'static IconData,
    label: &'static str,
    is_open: RwSignal<bool>,
    other: RwSignal<bool>,
) -> AnyView {
    let press = move |_| {
        other.set(false);
        is_open.update(|is_open| *is_open = !*is_open);
    };
    view! { <button type="button" aria-pressed=move || is_open.get().to_string() on:click=press>{icon(shape)} {label}</button> }
        .into_any()
}

fn tool(
    shape: &'static IconData,
    [label, hint]: [&'static str; 2],
    is_useless: Signal<bool>,
    press: impl Fn() + Send + 'static,
) -> AnyView {
    view! { <button type="button" title=hint disabled=is_useless on:click=move |_| press()>{icon(shape)} {label}</button> }
        .into_any()
}
