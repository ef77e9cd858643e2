//! All tournaments, and the club's rating list.

use kempelen_game::tournaments::{ClubRating, Stage, TournamentCard};
use leptos::prelude::*;
use leptos_meta::Title;

use super::calls::{Overview, load_overview};
use super::times::local_time;
use crate::pages::{counted, page_number, paged};
use crate::problem::when_loaded;
use crate::viewer;
use crate::widgets::icon;

#[component]
pub fn ListPage() -> impl IntoView {
    let page = page_number();
    when_loaded(Resource::new(move || page.get(), load_overview), |Overview { open, finished, ratings }| {
        let new = viewer::member().filter(|viewer| viewer.can_organise).map(|_| {
            view! { <a class="button primary" href="/tournaments/new">{icon(icondata_lu::LuPlus)} "New tournament"</a> }
        });
        let open = match open.is_empty() {
            true => {
                view! { <p class="empty">"None is announced. An organiser or an admin can start one."</p> }.into_any()
            }
            false => view! { <ul class="card rows">{open.into_iter().map(card_row).collect_view()}</ul> }.into_any(),
        };
        view! {
            <Title text="Tournaments" />
            <div class="page">
                <header class="page-header tournament-header"><h1>"Tournaments"</h1> {new}</header>
                {open}
                <h2>"Finished"</h2>
                {paged(finished, "None yet.", card_row)}
                {(!ratings.is_empty()).then(|| rating_list(ratings))}
            </div>
        }
        .into_any()
    })
}

pub fn card_row(TournamentCard { id, settings, stage, entrants, is_entered, placing, .. }: TournamentCard) -> AnyView {
    let mark = match (placing, stage) {
        (Some(place), _) => Some(("state", format!("Place {place} of {entrants}"))),
        (_, Stage::Running) => Some(("state busy", "Under way".to_owned())),
        (_, Stage::Scheduled) if is_entered => Some(("state", "Entered".to_owned())),
        _ => None,
    };
    view! {
        <li>
            <a class="tournament-link" href=format!("/tournaments/{id}")>
                <strong>{settings.name.clone()}</strong>
                <small>{settings.describe()}</small>
                <small>{local_time(settings.starts_at)} {format!(" · {}", counted(entrants as u64, "player"))}</small>
            </a>
            {mark.map(|(class, words)| view! { <span class=class>{words}</span> })}
        </li>
    }
    .into_any()
}

fn rating_list(ratings: Vec<ClubRating>) -> AnyView {
    let row = |(ClubRating { name, member, rating, games }, rank): (ClubRating, usize)| {
        let name = view! { <a href=member.map(|member| format!("/@/{member}"))>{name}</a> };
        view! { <tr><td>{rank}</td> <th scope="row">{name}</th> <td><strong>{rating.to_string()}</strong></td> <td>{games}</td></tr> }
    };
    view! {
        <h2>"Club ratings over the board"</h2>
        <div class="card scrolls" tabindex="0" role="region" aria-label="Club ratings">
            <table class="results">
                <thead><tr><th>"#"</th> <th class="who">"Name"</th> <th>"Rating"</th> <th>"Games"</th></tr></thead>
                <tbody>{ratings.into_iter().zip(1..).map(row).collect_view()}</tbody>
            </table>
        </div>
    }
    .into_any()
}
