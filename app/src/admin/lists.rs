use kempelen_game::club::{AdminAction, AuditEntry, LoggedMember, MemberRow, Page};
use kempelen_game::protocol::{ChatLine, Room};
use kempelen_game::view::GameSummary;
use kempelen_game::{GameId, GameResult};
use leptos::prelude::*;

use super::Desk;
use crate::pages::{date, date_and_time, game_row, member_link, paged};

pub fn members(desk: Desk, page: Page<MemberRow>) -> AnyView {
    paged(page, "No member has that in their name.", |member| {
        let MemberRow { id, admin, suspended, muted, bot, online, .. } = member;
        let set_admin = |admin| AdminAction::SetAdmin { member: id, admin };
        let mute = |muted| AdminAction::Mute { member: id, muted };
        let suspend = |suspended| AdminAction::Suspend { member: id, suspended };
        let marks = [(admin, "admin"), (bot, "bot"), (online, "online"), (muted, "muted"), (suspended, "suspended")];
        let question = format!("Delete {} for good? Their games stay, with no name on them.", member.name);
        view! {
            <li>
                <span>
                    <span class="names">{member_link(&member.name)} {marks.map(|(applies, mark)| applies.then(|| view! { <span class="badge">{mark}</span> }))}</span>
                    <small>{format!("Joined {}", date(member.created_at))}</small>
                </span>
                <div class="buttons">
                    {desk.state_button("Make admin", "Is admin", admin, set_admin(true))}
                    {desk.state_button("Mute", "Muted", muted, mute(true))}
                    {desk.state_button("Suspend", "Suspended", suspended, suspend(true))}
                    <a class="button" href=format!("/admin/fair-play?player={}&member={id}", member.name)>"Fair play"</a>
                    {desk.button("Reset link", AdminAction::ResetPassword { member: id })}
                    {desk.grave_button("Delete", question, AdminAction::Delete { member: id })}
                    {admin.then(|| desk.button("Remove admin", set_admin(false)))}
                    {muted.then(|| desk.button("Unmute", mute(false)))}
                    {suspended.then(|| desk.button("Reinstate", suspend(false)))}
                </div>
            </li>
        }
        .into_any()
    })
}

pub fn games(desk: Desk, page: Page<GameSummary>) -> AnyView {
    paged(page, "No games.", |game| {
        let id = game.info.id;
        let button = match game.ending.map(|ending| ending.result) {
            None => {
                desk.grave_button("Abort", "End this game with no result?".to_owned(), AdminAction::AbortGame { id })
            }
            Some(GameResult::Void) => ().into_any(),
            Some(_) => desk.grave_button(
                "Void",
                "Strike out this result, and refund its rating?".to_owned(),
                AdminAction::VoidGame { id },
            ),
        };
        game_row(game, button)
    })
}

pub fn chat(desk: Desk, page: Page<(GameId, ChatLine)>) -> AnyView {
    paged(page, "Nothing has been said.", |(game, ChatLine { id, room, author, name, text })| {
        let room = if room == Room::Player { "players' room" } else { "spectators' room" };
        view! {
            <li>
                <span>
                    <bdi>{text}</bdi>
                    <small>{member_link(&name)} " in the " <a class="link" href=format!("/{game}")>{room}</a></small>
                </span>
                <div class="buttons">
                    {desk.button("Remove", AdminAction::RemoveChatLine { id })}
                    {desk.button("Mute", AdminAction::Mute { member: author, muted: true })}
                </div>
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
