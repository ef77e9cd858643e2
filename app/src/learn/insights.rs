//! What the viewer's games have in common.

use std::time::Duration;

use kempelen_game::GameId;
use kempelen_learning::insights::{Insights, Row};
use leptos::prelude::*;
use leptos::server_fn::codec::GetUrl;
use leptos::task::spawn_local;
use leptos_meta::Title;

use crate::browser;
use crate::pages::counted;
use crate::problem::{Problem, when_loaded};

const POLL_INTERVAL: Duration = Duration::from_secs(5);

#[server(prefix = "/data", endpoint = "insights", input = GetUrl)]
async fn load_insights() -> Result<Insights, Problem> {
    Ok(crate::request::club().training().insights(&crate::request::require_member()?).await?)
}

#[component]
pub fn InsightsPage() -> impl IntoView {
    when_loaded(Resource::new(|| (), |()| load_insights()), page)
}

fn page(first: Insights) -> AnyView {
    let insights = RwSignal::new(first);
    browser::every(POLL_INTERVAL, move || {
        if insights.read_untracked().waiting_games > 0 {
            spawn_local(async move { drop(load_insights().await.map(|fresh| insights.try_set(fresh))) });
        }
    });
    let scope = move || match insights.with(|insights| (insights.games as u64, insights.waiting_games.unsigned_abs())) {
        (0, 0) => "Play a few games here, and this page will show what they have in common.".to_owned(),
        (games, 0) => format!("Over {} played here.", counted(games, "game")),
        (games, waiting) => {
            format!("Over {} so far. The engine has {} still to go through.", counted(games, "game"), waiting)
        }
    };
    let section = move |heading: &'static str, part: fn(&Insights) -> &Vec<Row>| {
        let rows = Memo::new(move |_| part(&insights.read()).clone());
        view! {
            <section class="stack" hidden=move || rows.read().is_empty()>
                <h2>{heading}</h2>
                <ul class="card rows"><For each=move || rows.get() key=|row| (row.label.clone(), row.games.len()) children=row /></ul>
            </section>
        }
    };
    view! {
        <Title text="Insights" />
        <div class="page narrow insights">
            <h1>"Insights"</h1>
            <p class="muted" role="status">{scope}</p>
            {section("Your commonest mistakes", |insights| &insights.mistakes)}
            {section("By colour", |insights| &insights.colours)}
            {section("By opening", |insights| &insights.openings)}
            {section("Where you leave known play", |insights| &insights.departures)}
            {section("The clock", |insights| &insights.clock)}
        </div>
    }
    .into_any()
}

fn row(Row { label, results: [lost, drawn, won], games, motif }: Row) -> AnyView {
    let tally = format!("{}: {won} won, {drawn} drawn, {lost} lost", counted(games.len() as u64, "game"));
    let link = |(number, (game, ply)): (usize, (GameId, usize))| {
        view! { <a class="button" href=format!("/review/{game}?ply={ply}")>{format!("Game {number}")}</a> }
    };
    let practice = motif.map(
        |motif| view! { <a class="button primary" href=format!("/puzzles?theme={}", motif.theme())>"Practise"</a> },
    );
    view! {
        <li>
            <details>
                <summary><strong>{label}</strong> <small>{tally}</small></summary>
                <div class="buttons">{practice} {(1..).zip(games).map(link).collect_view()}</div>
            </details>
        </li>
    }
    .into_any()
}
