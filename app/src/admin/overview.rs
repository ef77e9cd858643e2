use kempelen_game::boards::{BoardView, Condition};
use kempelen_game::club::{AdminAction, Concern, Duty, Overview};
use leptos::ev::SubmitEvent;
use leptos::prelude::*;

use super::desk::{Desk, Place};
use crate::browser;
use crate::pages::{counted, date_and_time};

pub fn cards(desk: Desk, overview: Overview) -> AnyView {
    let backups = backups(desk.at(Place::Backups), &overview);
    let Overview { version, uptime, database, database_microseconds, members, online, live_games, games_today, .. } =
        overview;
    let figures =
        [("Members", members), ("Online", online as i64), ("Live games", live_games), ("Games in 24 h", games_today)];
    let figure = |(label, value): (&'static str, i64)| view! { <div class="card"><dt>{label}</dt><dd><strong>{value}</strong></dd></div> };
    let age = match uptime.0 / 60_000 {
        minutes @ ..120 => format!("{minutes} min"),
        minutes @ ..2880 => format!("{} hours", minutes / 60),
        minutes => format!("{} days", minutes / (24 * 60)),
    };
    let health = format!(
        "Kempelen {version} has been up for {age}. {database} answered in {:.1} ms.",
        database_microseconds as f64 / 1000.0
    );
    view! {
        {concerns(overview.concerns)}
        <dl class="standings">{figures.map(figure)}</dl>
        <p class="muted">{health}</p>
        <div class="tiles wide">{backups} {boards(desk.at(Place::Boards), overview.boards)}</div>
        {checkers(desk.at(Place::Checkers), overview.offers_checkers)}
    }
    .into_any()
}

fn concerns(concerns: Vec<Concern>) -> Option<AnyView> {
    let row = |concern| {
        let (words, page) = match concern {
            Concern::Unnamed => ("The club has no name yet.".to_owned(), Some("/admin/welcome")),
            Concern::Applicants(count) => {
                (format!("To approve: {}.", counted(count as u64, "new member")), Some("/admin/members"))
            }
            Concern::Reports(count) => {
                (format!("To read: {}.", counted(count as u64, "report")), Some("/admin/reports"))
            }
            Concern::BackupOverdue => ("There has been no backup for more than a day.".to_owned(), None),
            Concern::Failure(Duty::Backup, cause) => (format!("The last backup failed: {cause}."), None),
            Concern::Failure(Duty::Certificate, cause) => (format!("HTTPS: {cause}."), None),
            Concern::Failure(Duty::Mail, cause) => (format!("The last mail could not be sent: {cause}."), None),
        };
        view! { <li><span>{words}</span> {page.map(|page| view! { <a class="button" href=page>"See to it"</a> })}</li> }
    };
    (!concerns.is_empty()).then(|| {
view! { <section class="card stack concerns"><h2>"Needs attention"</h2> <ul class="rows">{concerns.into_iter().map(row).collect_view()}</ul></section> }.into_any()
})
}

fn backups(desk: Desk, overview: &Overview) -> AnyView {
    let last = overview
        .last_backup
        .map_or("There is none yet.".to_owned(), |at| format!("The last was made on {}.", date_and_time(at)));
    let schedule = match &overview.backup_folder {
        Some(folder) => format!("One is made each night, in {folder}. Copy them to another machine too."),
        None => "Daily backups are turned off.".to_owned(),
    };
    let mail = if overview.sends_mail {
        "Mail is set up."
    } else {
        "Mail is not set up, so invitations and password links are passed on by hand."
    };
    view! {
        <section class="card stack backups">
            <h2>"Backups"</h2>
            <p>{last}</p>
            <p class="muted">{schedule}</p>
            {overview.backup_folder.is_some().then(|| desk.button("Back up now", AdminAction::BackUp))}
            {desk.outcome(String::new())}
            <h2>"Mail"</h2>
            <p class="muted">{mail}</p>
        </section>
    }
    .into_any()
}

fn checkers(desk: Desk, is_offered: bool) -> AnyView {
    view! {
        <section class="card stack">
            <label class="switch">
                <input type="checkbox" checked=is_offered prop:checked=is_offered on:change=move |_| desk.send(AdminAction::OfferCheckers { offered: !is_offered }) />
                <span>"Offer checkers" <small>"If it is turned off, games in progress are played out, and its ratings and archive are kept."</small></span>
            </label>
            {desk.outcome(String::new())}
        </section>
    }
    .into_any()
}

fn boards(desk: Desk, boards: Vec<BoardView>) -> AnyView {
    let row = |BoardView { id, name, simulated, condition, .. }| {
        let state = match condition {
            Condition::Offline { reason } | Condition::NeedsHelp { reason, .. } => reason,
            _ => "Working".to_owned(),
        };
        let revoke = (!simulated).then(|| {
            desk.grave_button("Revoke", format!("Take {name} out of use?"), AdminAction::RevokeBoard { board: id })
        });
        view! {
            <li>
                <span><strong>{name}</strong> <small>{state}</small></span>
                <div class="buttons"><a class="button" href=format!("/board/{id}/operate")>"Operate"</a> {revoke}</div>
            </li>
        }
    };
    let name = browser::draft("board name");
    desk.on_secret(move || name.set(String::new()));
    let register = move |event: SubmitEvent| {
        event.prevent_default();
        desk.send(AdminAction::AddBoard { name: name.get_untracked() });
    };
    view! {
        <section class="card stack">
            <h2>"Boards"</h2>
            <ul class="rows">{boards.into_iter().map(row).collect_view()}</ul>
            <form on:submit=register>
                <label class="field">"A new board's name" <input required bind:value=name /></label>
                <button class="button">"Register the board"</button>
            </form>
            {desk.outcome("The token for the board's bridge.".to_owned())}
        </section>
    }
    .into_any()
}
