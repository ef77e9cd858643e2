//! The form for a member's details.

use kempelen_game::UserId;
use kempelen_game::club::{AdminAction, MemberDetails};
use leptos::ev::SubmitEvent;
use leptos::prelude::*;

use super::desk::{Desk, administer};
use crate::submission::{Submission, whole_number};
use crate::widgets::{field, switch};

/// It sends for itself, since the desk draws the list again after a refusal too, which would lose what was typed.
pub fn form(desk: Desk, member: UserId, seen: MemberDetails) -> AnyView {
    let rating = seen.starting_rating.map(|rating| rating.to_string()).unwrap_or_default();
    let [real_name, email, rating, groups, guardian] =
        [seen.real_name.clone(), seen.email.clone(), rating, seen.groups.join(", "), seen.guardian.clone()]
            .map(RwSignal::new);
    let [approved, junior, free_chat] = [seen.approved, seen.junior, seen.free_chat].map(RwSignal::new);
    let submission = Submission::new();
    let save = move |event: SubmitEvent| {
        event.prevent_default();
        let seen = seen.clone();
        submission.send(async move {
            let is_junior = junior.get_untracked();
            let typed = MemberDetails {
                real_name: real_name.get_untracked(),
                email: email.get_untracked(),
                starting_rating: whole_number("The starting rating", &rating.get_untracked())?,
                groups: groups
                    .read_untracked()
                    .split(',')
                    .map(|group| group.trim().to_owned())
                    .filter(|group| !group.is_empty())
                    .collect(),
                junior: is_junior,
                guardian: if is_junior { guardian.get_untracked() } else { String::new() },
                free_chat: is_junior && free_chat.get_untracked(),
                approved: approved.get_untracked(),
            };
            administer(AdminAction::SetDetails { member, details: typed.changes_since(&seen) }).await?;
            desk.reload().await;
            Ok(())
        });
    };
    view! {
        <details class="more member-details">
            <summary>"Details"</summary>
            <form on:submit=save>
                {field("Real name", "text", "", real_name)}
                {field("Email address", "email", "", email)}
                {field("Starting rating", "number", "It counts where they have played no rated game yet.", rating)}
                {field("Groups", "text", "With commas between them.", groups)}
                {switch("Approved: sees real names, and may play juniors", approved)}
                {switch("Junior", junior)}
                <div class="stack" hidden=move || !junior.get()>
                    {field("Guardian", "text", "The name of their account.", guardian)}
                    {switch("Allow free chat", free_chat)}
                </div>
                {submission.problem()}
                <button class="button primary">"Save the details"</button>
            </form>
        </details>
    }
    .into_any()
}
