//! Who may see a study, and the ways to take it elsewhere.

use icondata_lu as icons;
use kempelen_learning::study::{Audience, Command, Guest, Right};
use leptos::ev::SubmitEvent;
use leptos::prelude::*;
use leptos_router::hooks::use_navigate;

use super::chapters::{name_field, setting};
use super::room::Room;
use crate::pages::{absolute, confirm, copy_field};
use crate::viewer;
use crate::widgets::{field, icon, icon_button, select, switch};

pub fn card(room: Room) -> AnyView {
    let (id, (deleting, send), navigate) = (room.id, room.commands(), use_navigate());
    deleting.on_success(move |_| navigate("/learn", Default::default()));
    let delete = move |_| {
        if confirm("Delete this study for everyone? It cannot be brought back.") {
            send(Command::Delete);
        }
    };
    let is_public = Memo::new(move |_| room.study.read().card.audience == Audience::Public);
    let frame = move || {
        let address = absolute(&format!("/studies/{id}/embed?chapter={}", room.chapter.read().id));
        format!(r#"<iframe src="{address}" width="640" height="440" title="Chess study"></iframe>"#)
    };
    let is_admin = viewer::member().is_some_and(|viewer| viewer.admin);
    view! {
        <section class="card stack further" aria-label="The study">
            {move || (room.right.get() == Right::Own).then(|| owners_part(room))}
            {move || is_public.get().then(|| copy_field("To show this chapter on another site", frame))}
            <div class="buttons">
                <a class="button" href=format!("/studies/{id}/pgn") download="">{icon(icons::LuDownload)} "PGN"</a>
                <a class="button" href=format!("/worksheet?study={id}")>{icon(icons::LuPrinter)} "Worksheet"</a>
                <button type="button" class="button danger" hidden=move || !is_admin && room.right.get() != Right::Own on:click=delete>"Delete study"</button>
            </div>
            {deleting.problem()}
        </section>
    }
    .into_any()
}

fn owners_part(room: Room) -> AnyView {
    let ((submission, send), (sharing, share)) = (room.commands(), room.commands());
    let audiences = vec![
        (Audience::Private, "Only those it is shared with"),
        (Audience::Members, "All members"),
        (Audience::Public, "Everyone"),
    ];
    let (shares, groups) =
        (Memo::new(move |_| room.study.read().shares.clone()), Memo::new(move |_| room.study.read().groups.clone()));
    let (name, group, can_edit) = (RwSignal::new(String::new()), RwSignal::new(String::new()), RwSignal::new(false));
    sharing.on_success(move |_| name.set(String::new()));
    let submit = move |event: SubmitEvent| {
        event.prevent_default();
        let guest = Some(group.get_untracked())
            .filter(|group| !group.is_empty())
            .map_or(Guest::Member(name.get_untracked()), Guest::Group);
        share(Command::Share { guest, can_edit: can_edit.get_untracked() });
    };
    let options = Signal::derive(move || {
        let groups = groups.get().into_iter().map(|group| (group.clone(), format!("The group {group}")));
        [(String::new(), "One member".to_owned())].into_iter().chain(groups).collect::<Vec<_>>()
    });
    let row = move |(guest, can_edit): (Guest, bool)| {
        let name = match &guest {
            Guest::Member(name) => name.clone(),
            Guest::Group(name) => format!("The group {name}"),
        };
        let stop = move || send(Command::Unshare { guest: guest.clone() });
        view! { <li><span>{name} <small>{if can_edit { "May edit" } else { "May read" }}</small></span> {icon_button(icons::LuX, "Stop sharing", stop)}</li> }
    };
    view! {
        {name_field("The study's name", Signal::derive(move || room.study.read().card.name.clone()), move |name| send(Command::Rename { name }))}
        {setting("Who may read it", audiences, Signal::derive(move || room.study.read().card.audience), move |audience| send(Command::SetAudience { audience }))}
        {submission.problem()}
        <ul class="rows">{move || shares.get().into_iter().map(row).collect_view()}</ul>
        <form on:submit=submit>
            <div hidden=move || groups.read().is_empty()>{select("Share with", group, options)}</div>
            <div hidden=move || !group.read().is_empty()>{field("Member's name", "text", "", name)}</div>
            {switch("They may edit", can_edit)}
            <button class="button">"Share"</button>
            {sharing.problem()}
        </form>
    }
    .into_any()
}
