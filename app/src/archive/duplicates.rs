//! The games of a collection that look like one game, offered for merging.

use kempelen_archive::view::{Lookalike, Lookalikes};
use leptos::prelude::*;
use leptos_meta::Title;

use super::calls::{keep_apart, list_duplicates, merge_games};
use super::{counted, results};
use crate::pages::query;
use crate::problem::when_loaded;
use crate::submission::Submission;
use crate::widgets::icon;

#[derive(Clone, Copy)]
struct Reload(Callback<()>);

#[component]
pub fn DuplicatesPage() -> impl IntoView {
    let query = query();
    let collection = move || query.read().get("collection").and_then(|id| id.parse().ok()).unwrap_or(0);
    let found = Resource::new(collection, list_duplicates);
    provide_context(Reload(Callback::new(move |()| found.refetch())));
    when_loaded(found, page)
}

fn page(Lookalikes { total, pairs }: Lookalikes) -> AnyView {
    let ids: Vec<_> = pairs.iter().map(|pair| (pair.original.id, pair.copy.id)).collect();
    let (all, Reload(reload)) = (Submission::new(), expect_context());
    all.on_success(move |()| reload.run(()));
    let merge_all = pairs.first().filter(|_| pairs.len() > 1).map(|first| {
        let (collection, label) = (first.original.collection, format!("Merge the {} pairs shown", ids.len()));
        view! { <button class="button" on:click=move |_| all.send(merge_games(collection, ids.clone()))>{label}</button> }
    });
    let advice = match total {
        0 => "No game in this collection looks like a copy of another.".to_owned(),
        _ => format!(
            "{} with the same moves, or nearly. A merge leaves one game, with the fuller tags and all the moves and \
             annotations of both. It cannot be undone.",
            counted(total, "pair")
        ),
    };
    view! {
        <Title text="Duplicates" />
        <div class="archive archive-duplicates">
            <header class="archive-row">
                <h1 class="grow">"Duplicates"</h1>
                <a class="button" href="/archive/collections">{icon(icondata_lu::LuLibrary)} "Collections"</a>
            </header>
            <p class="muted" role="status">{advice}</p>
            {pairs.into_iter().map(pair).collect_view()}
            <div class="archive-row">{merge_all}</div>
            {all.problem()}
        </div>
    }
    .into_any()
}

/// A settled pair stays where it is, so that the next one's buttons do not move under a finger.
fn pair(Lookalike { original, copy }: Lookalike) -> AnyView {
    let (collection, ids, decision) = (original.collection, (original.id, copy.id), Submission::<&'static str>::new());
    let merge = move |_| decision.send(async move { merge_games(collection, vec![ids]).await.map(|()| "Merged") });
    let keep = move |_| decision.send(async move { keep_apart(collection, ids).await.map(|()| "Both are kept") });
    let is_settled = move || decision.success().is_some();
    view! {
        <article>
            {results::games(&[original, copy], "")}
            <div class="archive-row">
                <button class="button primary" hidden=is_settled on:click=merge>"Merge"</button>
                <button class="button" hidden=is_settled on:click=keep>"Keep both"</button>
                <strong role="status">{move || decision.success()}</strong>
            </div>
            {decision.problem()}
        </article>
    }
    .into_any()
}
