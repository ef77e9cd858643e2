use kempelen_game::GameResult;
use kempelen_game::club::{AdminAction, AuditEntry, MemberRow, Page};
use kempelen_game::protocol::{ChatLine, Room};
use kempelen_game::view::{GameId, GameSummary};
use leptos::prelude::*;

use super::Desk;
use crate::pages::{date, date_and_time, game_row, member_link, paged};

pub fn members(desk: Desk, page: Page<MemberRow>) -> AnyView {
    paged(page, "No member has that in their name.", |member| {
        let MemberRow { admin, suspended, muted, bot, online, .. } = member;
        let name = || member.name.clone();
        let marks = [(admin, "admin"), (bot, "bot"), (online, "online"), (muted, "muted"), (suspended, "suspended")];
        let question = format!("Delete {} for good? Their games stay, with no name on them.", member.name);
        view! {
            <li>
                <span>
                    <span class="names">{member_link(&member.name)} {marks.map(|(applies, mark)| applies.then(|| view! { <span class="badge">{mark}</span> }))}</span>
                    <small>{format!("Joined {}", date(member.created_at))}</small>
                </span>
                <div class="buttons">
                    {desk.button(if admin { "Remove admin" } else { "Make admin" }, AdminAction::SetAdmin { name: name(), admin: !admin })}
                    {desk.button(if muted { "Unmute" } else { "Mute" }, AdminAction::Mute { name: name(), muted: !muted })}
                    {desk.button(if suspended { "Reinstate" } else { "Suspend" }, AdminAction::Suspend { name: name(), suspended: !suspended })}
                    <a class="button" href=format!("/admin/fair-play?player={}", member.name)>"Fair play"</a>
                    {desk.button("Reset link", AdminAction::ResetPassword { name: name() })}
                    {desk.grave_button("Delete", question, AdminAction::Delete { name: name() })}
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
    paged(page, "Nothing has been said.", |(game, ChatLine { id, room, name, text })| {
        let room = if room == Room::Player { "players' room" } else { "spectators' room" };
        view! {
            <li>
                <span>
                    <bdi>{text}</bdi>
                    <small>{member_link(&name)} " in the " <a class="link" href=format!("/{game}")>{room}</a></small>
                </span>
                <div class="buttons">
                    {desk.button("Remove", AdminAction::RemoveChatLine { id })}
                    {desk.button("Mute", AdminAction::Mute { name: name.clone(), muted: true })}
                </div>
            </li>
        }
        .into_any()
    })
}

pub fn audit(page: Page<AuditEntry>) -> AnyView {
    paged(page, "No admin has done anything yet.", |AuditEntry { admin, action, subject, at }| {
        let deed = format!("{action} {}", subject.unwrap_or_default());
        let by = format!("{} · {}", admin.unwrap_or_else(|| "The command line".to_owned()), date_and_time(at));
        view! { <li><span><bdi>{deed}</bdi> <small>{by}</small></span></li> }.into_any()
    })
}
