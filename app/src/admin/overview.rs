use kempelen_game::boards::{BoardView, Condition};
use kempelen_game::club::{AdminAction, Overview, Registration};
use leptos::ev::SubmitEvent;
use leptos::prelude::*;

use super::desk::{Desk, Place};
use crate::browser;

pub fn cards(desk: Desk, overview: Overview) -> AnyView {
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
        <dl class="standings">{figures.map(figure)}</dl>
        <p class="muted">{health}</p>
        <div class="tiles wide">{registration(desk.at(Place::Registration), overview.registration)} {boards(desk.at(Place::Boards), overview.boards)}</div>
        {checkers(desk.at(Place::Checkers), overview.offers_checkers)}
    }
    .into_any()
}

fn registration(desk: Desk, current: Registration) -> AnyView {
    let option = |(registration, label): (Registration, &'static str)| {
        view! {
            <label class="switch">
                <input
                    type="radio"
                    name="registration"
                    checked=registration == current
                    prop:checked=registration == current
                    on:change=move |_| desk.send(AdminAction::SetRegistration { registration })
                />
                {label}
            </label>
        }
    };
    let options = [
        (Registration::Open, "Anyone may sign up"),
        (Registration::Invitation, "By invitation"),
        (Registration::Closed, "Closed"),
    ];
    view! {
        <section class="card stack">
            <h2>"Registration"</h2>
            {options.map(option)}
            {(current == Registration::Invitation).then(|| desk.button("Make an invitation", AdminAction::Invite))}
            {desk.outcome("Pass this link on. It lets one person sign up.".to_owned())}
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
