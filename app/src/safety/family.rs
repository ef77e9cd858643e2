use kempelen_game::UserId;
use kempelen_game::club::{Child, GuardianAction};
use leptos::ev::SubmitEvent;
use leptos::prelude::*;
use leptos::server_fn::codec::{GetUrl, Json};
use leptos_meta::Title;

use super::quoted_chat;
use crate::pages::{absolute, confirm, copy_field, game_row, member_link};
use crate::problem::{Problem, when_loaded};
#[cfg(feature = "ssr")]
use crate::request::{club, require_member};
use crate::submission::Submission;
use crate::widgets::field;

#[server(prefix = "/data", endpoint = "family", input = GetUrl)]
async fn load_children() -> Result<Vec<Child>, Problem> {
    Ok(club().family().children(&require_member()?).await?)
}

#[server(prefix = "/form", endpoint = "family", input = Json, client = crate::client::PageClient)]
async fn act_for_child(child: UserId, action: GuardianAction) -> Result<Option<String>, Problem> {
    Ok(club().family().act(&require_member()?, child, action).await?)
}

#[component]
pub fn FamilyPage() -> impl IntoView {
    when_loaded(Resource::new(|| (), |()| load_children()), |first| {
        let children = RwSignal::new(first);
        view! {
            <Title text="My juniors" />
            <div class="page narrow">
                <h1>"My juniors"</h1>
                <p class="muted">"Only members whom the club has approved can see a junior or challenge them. Anyone else sees only “Anonymous” in their games."</p>
                <p class="empty" hidden=move || !children.read().is_empty()>"You are nobody's guardian here. An admin can make you one."</p>
                <For each=move || children.get() key=|child| child.id children=move |child| card(children, child) />
            </div>
        }
        .into_any()
    })
}

fn card(children: RwSignal<Vec<Child>>, first: Child) -> AnyView {
    let (id, name, real_name, has_joined) =
        (first.id, first.name.clone(), first.details.real_name.clone(), first.has_joined);
    let child = Signal::derive(move || children.read().iter().find(|child| child.id == id).unwrap_or(&first).clone());
    let (submission, to_block) = (Submission::new(), RwSignal::new(String::new()));
    let send = move |action: GuardianAction| {
        submission.send(async move {
            let is_block = matches!(action, GuardianAction::Block { blocked: true, .. });
            let outcome = act_for_child(id, action).await;
            if is_block && outcome.is_ok() {
                to_block.try_set(String::new());
            }
            // Drawn again in any case, so that the switch does not show what was not saved.
            let fresh = load_children().await;
            children.try_update(|children| fresh.map(|fresh| *children = fresh));
            outcome
        });
    };
    let chat_switch = move || {
        let is_on = child.read().details.free_chat;
        view! {
            <label class="switch">
                <input type="checkbox" checked=is_on prop:checked=is_on on:change=move |_| send(GuardianAction::AllowFreeChat { allowed: !is_on }) />
                <span>"Allow free chat" <small>"Otherwise they write and read only preset phrases, such as “Good game”."</small></span>
            </label>
        }
    };
    let blocked = move |name: String| {
        let action = GuardianAction::Block { name: name.clone(), blocked: false };
        view! { <li><span>{name}</span> <button type="button" class="button" on:click=move |_| send(action.clone())>"Unblock"</button></li> }
    };
    let block = move |event: SubmitEvent| {
        event.prevent_default();
        send(GuardianAction::Block { name: to_block.get_untracked(), blocked: true });
    };
    let question = format!("Delete the account {name} for good? Its games stay, with no name on them.");
    let link = move || {
        let link = absolute(&submission.success()??);
        Some(copy_field("Open this link in their browser. It works once.", move || link.clone()))
    };
    view! {
        <section class="card stack child">
            <h2 class="names">{real_name} {member_link(&name)}</h2>
            {chat_switch}
            <h3>"Latest games"</h3>
            <ul class="rows">{move || child.get().games.into_iter().map(|game| game_row(game, ().into_any())).collect_view()}</ul>
            <p class="muted" hidden=move || !child.read().games.is_empty()>"None yet."</p>
            <h3>"Chat"</h3>
            {move || quoted_chat(child.get().chat)}
            <h3>"Blocked members"</h3>
            <ul class="rows">{move || child.get().blocked.into_iter().map(blocked).collect_view()}</ul>
            <form on:submit=block>{field("A member's name", "text", "", to_block)} <button class="button">"Block"</button></form>
            <div class="buttons">
                <button type="button" class="button" on:click=move |_| send(GuardianAction::ResetPassword)>
                    {if has_joined { "Make a password link" } else { "Make an invitation link" }}
                </button>
                <button type="button" class="button danger" on:click=move |_| _ = confirm(&question).then(|| send(GuardianAction::Delete))>"Delete the account"</button>
            </div>
            {link} {submission.problem()}
        </section>
    }
    .into_any()
}
