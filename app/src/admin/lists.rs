use kempelen_game::club::{AdminAction, AuditEntry, LoggedMember, MemberRow, Page};
use kempelen_game::protocol::{ChatLine, Room};
use kempelen_game::view::GameSummary;
use kempelen_game::{GameId, GameResult};
use leptos::prelude::*;

use super::desk::{Desk, Place};
use crate::pages::{date, date_and_time, game_row, member_link, paged};
use crate::viewer;

pub fn members(desk: Desk, page: Page<MemberRow>) -> AnyView {
    paged(page, "No member has that in their name.", |member| {
        let MemberRow { id, admin, organiser, suspended, muted, bot, online, .. } = member;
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
                    <small>{format!("Joined {}", date(member.created_at))}</small>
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
                    {desk.button("Reset link", AdminAction::ResetPassword { member: id })}
                    {desk.grave_button("Delete", question, AdminAction::Delete { member: id })}
                    {admin.then(|| unless_own("Remove admin", "Stop being an admin", set_admin(false)))}
                    {organiser.then(|| desk.button("Remove organiser", set_organiser(false)))}
                    {muted.then(|| desk.button("Unmute", mute(false)))}
                    {suspended.then(|| desk.button("Reinstate", suspend(false)))}
                </div>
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
