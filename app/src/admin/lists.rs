use kempelen_game::club::{AdminAction, AuditEntry, Detail, LoggedMember, MemberRow, Membership, Page, Report};
use kempelen_game::protocol::{ChatLine, Room};
use kempelen_game::view::GameSummary;
use kempelen_game::{GameId, GameResult};
use leptos::prelude::*;

use super::desk::{Desk, Place};
use crate::pages::{date, date_and_time, game_row, member_link, paged};
use crate::safety::quoted_chat;
use crate::viewer;

pub fn members(desk: Desk, page: Page<MemberRow>) -> AnyView {
    paged(page, "No member has that in their name.", |member| {
        let MemberRow { id, admin, organiser, suspended, muted, bot, online, membership, .. } = member;
        let approve = AdminAction::SetDetails { member: id, details: vec![Detail::Approved(true)] };
        let since = match membership {
            Membership::Invited => "Invited",
            Membership::Waiting => "Asked to join",
            Membership::Joined => "Joined",
        };
        let since = format!("{since} {}", date(member.created_at));
        let facts = [member.details.real_name.clone(), since].into_iter().chain(member.details.groups.clone());
        let facts = facts.filter(|fact| !fact.is_empty()).collect::<Vec<_>>().join(" · ");
        let (desk, is_viewer) = (desk.at(Place::Member(id)), viewer::member().is_some_and(|viewer| viewer.id == id));
        // Whoever does these to themselves cannot undo them.
        let unless_own = |label, question: &str, action| match is_viewer {
            true => desk.grave_button(
                label,
                format!("{question}, {}? Only another admin can undo that.", member.name),
                action,
            ),
            false => desk.button(label, action),
        };
        let set_admin = |admin| AdminAction::SetAdmin { member: id, admin };
        let set_organiser = |organiser| AdminAction::SetOrganiser { member: id, organiser };
        let mute = |muted| AdminAction::Mute { member: id, muted };
        let suspend = |suspended| AdminAction::Suspend { member: id, suspended };
        let marks = [
            (admin, "admin"),
            (organiser, "organiser"),
            (member.details.junior, "junior"),
            (membership == Membership::Waiting, "waiting"),
            (membership == Membership::Joined && !member.details.approved, "not approved"),
            (bot, "bot"),
            (online, "online"),
            (muted, "muted"),
            (suspended, "suspended"),
        ];
        let question = format!("Delete {} for good? Their games stay, with no name on them.", member.name);
        view! {
            <li>
                <span>
                    <span class="names">{member_link(&member.name)} {marks.map(|(applies, mark)| applies.then(|| view! { <span class="badge">{mark}</span> }))}</span>
                    <small><bdi>{facts}</bdi></small>
                </span>
                <div class="member-actions">
                    {desk.state_button("Make admin", "Is admin", admin, set_admin(true))}
                    {desk.state_button("Make organiser", "Is organiser", organiser, set_organiser(true))}
                    {desk.state_button("Mute", "Muted", muted, mute(true))}
                    {match suspended {
                        true => desk.state_button("Suspend", "Suspended", true, suspend(true)),
                        false => unless_own("Suspend", "Suspend yourself", suspend(true)),
                    }}
                    <a class="button" href=format!("/admin/fair-play?player={}&member={id}", member.name)>"Fair play"</a>
                    {desk.button(if membership == Membership::Invited { "New invitation" } else { "Reset link" }, AdminAction::ResetPassword { member: id })}
                    {desk.grave_button("Delete", question, AdminAction::Delete { member: id })}
                    {desk.state_button("Approve", "Approved", member.details.approved, approve)}
                    {admin.then(|| unless_own("Remove admin", "Stop being an admin", set_admin(false)))}
                    {organiser.then(|| desk.button("Remove organiser", set_organiser(false)))}
                    {muted.then(|| desk.button("Unmute", mute(false)))}
                    {suspended.then(|| desk.button("Reinstate", suspend(false)))}
                </div>
                {super::details::form(desk, id, member.details.clone())}
                {desk.outcome(format!("Pass this link on to {}. It sets their password, once.", member.name))}
            </li>
        }
        .into_any()
    })
}

pub fn games(desk: Desk, page: Page<GameSummary>) -> AnyView {
    paged(page, "No games.", |game| {
        let (id, title) = (game.info.id, game.info.title());
        let desk = desk.at(Place::Game(id));
        let button = match game.ending.map(|ending| ending.result) {
            None => desk.grave_button("Abort", format!("End {title} with no result?"), AdminAction::AbortGame { id }),
            Some(GameResult::Void) => ().into_any(),
            Some(_) => desk.grave_button(
                "Void",
                format!("Strike out the result of {title}, and refund its rating?"),
                AdminAction::VoidGame { id },
            ),
        };
        game_row(game, (button, desk.outcome(String::new())).into_any())
    })
}

pub fn chat(desk: Desk, page: Page<(GameId, ChatLine)>) -> AnyView {
    paged(page, "Nothing has been said.", |(game, ChatLine { id, room, author, name, text })| {
        let (desk, question) = (desk.at(Place::ChatLine(id)), format!("Remove {name}'s line “{text}”?"));
        let room = if room == Room::Player { "players' room" } else { "spectators' room" };
        view! {
            <li>
                <span>
                    <bdi>{text}</bdi>
                    <small>{member_link(&name)} " in the " <a class="link" href=format!("/{game}")>{room}</a></small>
                </span>
                <div class="buttons">
                    {desk.grave_button("Remove", question, AdminAction::RemoveChatLine { id })}
                    {desk.button("Mute", AdminAction::Mute { member: author, muted: true })}
                </div>
                {desk.outcome(String::new())}
            </li>
        }
        .into_any()
    })
}

pub fn reports(desk: Desk, page: Page<Report>) -> AnyView {
    paged(page, "Nobody has reported anything.", |report| {
        let Report { id, reporter, subject, reason, note, game, chat, created_at, is_closed } = report;
        let desk = desk.at(Place::Report(id));
        let by = format!("From {} · {}", reporter.as_deref().unwrap_or("a visitor"), date_and_time(created_at));
        let measures = subject.clone().filter(|_| !is_closed).map(|(member, name)| {
            (
                desk.grave_button("Mute", format!("Mute {name}?"), AdminAction::Mute { member, muted: true }),
                desk.grave_button(
                    "Suspend",
                    format!("Suspend {name}?"),
                    AdminAction::Suspend { member, suspended: true },
                ),
            )
        });
        view! {
            <li>
                <div class="stack">
                    <div>
                        <h2 class="names">{reason.label()} {subject.map(|(_, name)| member_link(&name))} {is_closed.then(|| view! { <span class="badge">"closed"</span> })}</h2>
                        <small>{by}</small>
                    </div>
                    <p class="report-note"><bdi>{note}</bdi></p>
                    {game.map(|game| view! { <ul class="rows">{game_row(game, ().into_any())}</ul> })}
                    {quoted_chat(chat)}
                    <div class="buttons">
                        {measures}
                        {desk.state_button("Close the report", "Closed", is_closed, AdminAction::CloseReport { id, closed: true })}
                        {is_closed.then(|| desk.button("Reopen", AdminAction::CloseReport { id, closed: false }))}
                    </div>
                </div>
                {desk.outcome(String::new())}
            </li>
        }
.into_any()
    })
}

pub fn audit(page: Page<AuditEntry>) -> AnyView {
    paged(page, "No admin has done anything yet.", |AuditEntry { admin, action, subject, at }| {
        let deed = format!("{action} {}", subject.map(logged).unwrap_or_default());
        let by = format!("{} · {}", admin.map_or_else(|| "The command line".to_owned(), logged), date_and_time(at));
        view! { <li><span><bdi>{deed}</bdi> <small>{by}</small></span></li> }.into_any()
    })
}

fn logged(member: LoggedMember) -> String {
    match member {
        LoggedMember::Current(name) => name,
        LoggedMember::Deleted { id, name: Some(name) } => format!("{name} (deleted account {id})"),
        LoggedMember::Deleted { id, name: None } => format!("deleted account {id}"),
    }
}
