//! The stored names that a typed one has matched, and merging them into one player.

use kempelen_archive::view::{PlayerName, Spelling};
use leptos::ev::SubmitEvent;
use leptos::prelude::*;

use super::calls::{merge_spellings, separate_spelling};
use super::{counted, player_address, quoted, text_field};
use crate::submission::Submission;

/// Loads the page again, after a merge.
#[derive(Clone, Copy)]
pub struct Reload(pub Callback<()>);

pub fn card(players: Vec<PlayerName>, more: u64) -> AnyView {
    let is_admin = crate::viewer::member().is_some_and(|viewer| viewer.admin);
    let (chosen, other) = (RwSignal::new(Vec::<String>::new()), RwSignal::new(String::new()));
    let name = RwSignal::new(players.iter().map(|player| player.name.clone()).take(1).collect());
    let (submission, Reload(reload)) = (Submission::new(), expect_context());
    submission.on_success(move |()| reload.run(()));
    let merge = move |event: SubmitEvent| {
        event.prevent_default();
        let mut spellings = chosen.get_untracked();
        spellings.extend(Some(other.read_untracked().trim().to_owned()).filter(|typed| !typed.is_empty()));
        submission.send(merge_spellings(name.get_untracked(), spellings));
    };
    let row = move |PlayerName { name, games, spellings }: PlayerName| {
        let own = name.clone();
        let is_chosen = {
            let own = own.clone();
            move || chosen.read().contains(&own)
        };
        let choose = move |event| {
            chosen.write().retain(|other| *other != own);
            chosen.write().extend(event_target_checked(&event).then(|| own.clone()));
        };
        let merged = spellings
            .into_iter()
            .map(|spelling| merged(&name, spelling, is_admin.then_some(submission)))
            .collect_view();
        view! {
            <li>
                {is_admin.then(|| view! { <input type="checkbox" aria-label=name.clone() prop:checked=is_chosen on:change=choose /> })}
                <a class="link" href=player_address(&quoted(&name))>{name.clone()}</a>
                <small>{counted(games, "game")}</small>
                <ul>{merged}</ul>
            </li>
        }
    };
    let merging = is_admin.then(|| {
        view! {
            <div class="archive-fields names">
                {text_field("One more spelling", "Exactly as its games have it", other)}
                {text_field("The player's name", "", name)}
            </div>
            {submission.problem()}
            <div class="archive-row">
                <button class="button">"Merge into one player"</button>
                <small>"Tick the names that are one person. The games keep their spellings, so this can be undone."</small>
            </div>
        }
    });
    view! {
        <form class="card archive-spellings" aria-label="Spellings" on:submit=merge>
            <h2>"Names that match"</h2>
            <ul>{players.into_iter().map(row).collect_view()}</ul>
            {(more > 0).then(|| view! { <small>{format!("And {more} more. Type more of the name to narrow them down.")}</small> })}
            {merging}
        </form>
    }
    .into_any()
}

/// With a `submission`, it can be taken out of the merge.
fn merged(player: &str, Spelling { name, games }: Spelling, submission: Option<Submission<()>>) -> AnyView {
    let button = submission.filter(|_| name != player).map(|submission| {
        let spelling = name.clone();
        let separate = move |_| submission.send(separate_spelling(spelling.clone()));
        view! { <button type="button" class="button" aria-label=format!("Separate {name}") on:click=separate>"Separate"</button> }
    });
    view! { <li><span>{name}</span> <small>{counted(games, "game")}</small> {button}</li> }.into_any()
}
