//! The page that lists collections, and imports into them.

use kempelen_archive::view::{Collection, Search};
use leptos::ev::SubmitEvent;
use leptos::prelude::*;
use leptos_meta::Title;

use super::calls::{delete_collection, list_collections, refill_site_games, rename_collection, share_collection};
use super::{address, counted, delete_button, duplicates_address, import, search_address, text_field};
use crate::submission::Submission;
use crate::widgets::{icon, switch};

#[component]
pub fn CollectionsPage() -> impl IntoView {
    let collections = Resource::new(|| (), |()| list_collections());
    let reload = Callback::new(move |()| collections.refetch());
    let list = move || {
        Suspend::new(async move {
            match collections.await {
                Err(problem) => view! { <p class="problem" role="alert">{problem.error}</p> }.into_any(),
                Ok(all) if all.is_empty() => {
                    view! { <p class="empty">"The first import makes a collection."</p> }.into_any()
                }
                Ok(all) => {
                    let names =
                        all.iter().filter(|one| !one.personal).map(|one| view! { <option value=one.name.clone() /> });
                    let names = names.collect_view();
                    view! {
                        {all.into_iter().map(|one| card(one, reload)).collect_view()}
                        <datalist id="club-collections">{names}</datalist>
                    }
                    .into_any()
                }
            }
        })
    };
    view! {
        <Title text="Collections" />
        <div class="archive">
            <header class="archive-row">
                <h1 class="grow">"Collections"</h1>
                <a class="button" href="/archive">{icon(icondata_lu::LuSearch)} "Search the archive"</a>
            </header>
            <div class="archive-collections">
                {import::panel(reload)}
                <section aria-label="Collections"><Transition>{list}</Transition> {refill(reload)}</section>
            </div>
        </div>
    }
}

fn card(collection: Collection, reload: Callback<()>) -> AnyView {
    let search = Search { collection: collection.id.to_string(), ..Search::default() };
    view! {
        <article class="card archive-collection">
            <div class="archive-row">
                <div class="grow">
                    <h2>{collection.name.clone()}</h2>
                    <span class="muted">{counted(collection.games, "game")} " "</span>
                    {(!collection.public).then(|| view! { <span class="badge">"Private"</span> })}
                    {(collection.personal && collection.searchable && !collection.public).then(|| view! { <small>" Admins can read it."</small> })}
                </div>
                {collection.searchable.then(|| view! { <a class="button" href=search_address(&search)>"Browse"</a> })}
                <a class="button" href=address("/api/archive/export", search.fields()) download="">
                    {icon(icondata_lu::LuDownload)}
                    "PGN"
                </a>
            </div>
            {(collection.checkers_games > 0).then(|| view! {
                <a class="link" href=format!("/checkers/archive?collection={}", collection.id)>{counted(collection.checkers_games, "game")} " of checkers"</a>
            })}
            {(collection.manageable && collection.searchable && !collection.site)
                .then(|| view! { <a class="link" href=duplicates_address(collection.id)>"Look for duplicates"</a> })}
            {collection.manageable.then(|| settings(&collection, reload))}
        </article>
    }
    .into_any()
}

fn settings(collection: &Collection, reload: Callback<()>) -> AnyView {
    let (id, name, public) = (collection.id, RwSignal::new(collection.name.clone()), RwSignal::new(collection.public));
    let submission = Submission::new();
    submission.on_success(move |()| reload.run(()));
    let (seen_name, seen_public) = (collection.name.clone(), collection.public);
    // Only what was changed here is sent, so that an old form cannot undo a change made elsewhere.
    let save = move |event: SubmitEvent| {
        event.prevent_default();
        let new_name = Some(name.get_untracked()).filter(|name| *name != seen_name);
        let new_public = Some(public.get_untracked()).filter(|&public| public != seen_public);
        let saving = async move {
            if let Some(public) = new_public {
                share_collection(id, public).await?;
            }
            if let Some(name) = new_name {
                rename_collection(id, name).await?;
            }
            Ok(())
        };
        submission.send(saving);
    };
    let delete = move || submission.send(delete_collection(id));
    view! {
        <details>
            <summary>"Rename, share or delete"</summary>
            <form on:submit=save>
                {text_field("Name", "", name)}
                {collection.searchable.then(|| switch("Public: anyone can search it", public))}
                {submission.problem()}
                <div class="archive-row">
                    <button class="button primary">"Save"</button>
                    {delete_button(format!("Delete “{}” with its {}?", collection.name, counted(collection.games + collection.checkers_games, "game")), delete)}
                </div>
            </form>
        </details>
    }
    .into_any()
}

fn refill(reload: Callback<()>) -> Option<AnyView> {
    crate::viewer::member().filter(|viewer| viewer.admin)?;
    let submission = Submission::new();
    submission.on_success(move |_| reload.run(()));
    let outcome = move || submission.success().map(|games| format!("{} came back.", counted(games, "game")));
    let form = view! {
        <details class="card">
            <summary>"Games played here are missing?"</summary>
            <p class="muted">"Each finished game of the site whose copy was deleted is copied again."</p>
            <div class="archive-row">
                <button class="button" on:click=move |_| submission.send(refill_site_games())>"Refill from the site's games"</button>
                <span role="status">{outcome}</span>
            </div>
            {submission.problem()}
        </details>
    };
    Some(form.into_any())
}
