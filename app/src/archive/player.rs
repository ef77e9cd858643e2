//! A player's results and openings by colour, for preparing against them.

use kempelen_archive::view::{PlayedOpening, PlayerReport, Repertoire, Search, Tally};
use kempelen_game::Side;
use leptos::prelude::*;
use leptos_meta::Title;
use leptos_router::components::Form;

use super::calls::report_on_player;
use super::{counted, grouped, quoted, search_address, spellings};
use crate::pages::query;
use crate::problem::when_loaded;
use crate::widgets::icon;

#[component]
pub fn PlayerPage() -> impl IntoView {
    let query = query();
    let search = Memo::new(move |_| query.with(|query| Search::from_fields(|name| query.get(name))));
    let report = Resource::new(move || search.get(), report_on_player);
    provide_context(spellings::Reload(Callback::new(move |()| report.refetch())));
    when_loaded(report, page)
}

fn page((search, report): (Search, PlayerReport)) -> AnyView {
    let title = match &report.players[..] {
        [only] => only.name.clone(),
        _ if search.player.trim().is_empty() => "Players".to_owned(),
        _ => search.player.trim_matches('"').to_owned(),
    };
    let body = match report.players.is_empty() {
        true if search.player.trim().is_empty() => ().into_any(),
        true => view! { <p class="empty" role="status">"No game has a player of this name."</p> }.into_any(),
        false => view! {
            <p class="muted">{summary(&report)}</p>
            <div class="archive-sides">
                {repertoire(Side::White, &report.white, &search)}
                {repertoire(Side::Black, &report.black, &search)}
            </div>
            {spellings::card(report.players, report.more_players)}
        }
        .into_any(),
    };
    view! {
        <Title text=title.clone() />
        <div class="archive archive-player">
            <header class="archive-row">
                <h1 class="grow">{title}</h1>
                <a class="button" href=search_address(&search)>{icon(icondata_lu::LuList)} "All the games"</a>
            </header>
            <Form method="get" action="/archive/player" attr:class="archive-row" attr:role="search">
                <label class="field grow">"Player" <input name="player" autocomplete="off" value=search.player.clone() /></label>
                <label class="field since">"Since" <input name="from" placeholder="2020" value=search.from.clone() /></label>
                <button class="button">{icon(icondata_lu::LuSearch)} "Show"</button>
            </Form>
            {body}
        </div>
    }
    .into_any()
}

fn summary(report: &PlayerReport) -> String {
    let years = [&report.first_date, &report.last_date].map(|date| date.get(..4).unwrap_or_default());
    let parts = [
        Some(counted(report.white.tally.games + report.black.tally.games, "game")),
        (!years[0].is_empty()).then(|| if years[0] == years[1] { years[0].to_owned() } else { years.join(" to ") }),
        report.best_rating.map(|rating| format!("best rating {rating}")),
        (report.players.len() > 1)
            .then(|| format!("under {} names", report.players.len() as u64 + report.more_players)),
    ];
    parts.into_iter().flatten().collect::<Vec<_>>().join(" · ")
}

fn repertoire(side: Side, Repertoire { tally, openings }: &Repertoire, search: &Search) -> AnyView {
    let (name, others) = (search.player.clone(), Search { player: String::new(), ..search.clone() });
    let own = if side == Side::White { Search { white: name, ..others } } else { Search { black: name, ..others } };
    let row = |PlayedOpening { name, tally }: &PlayedOpening| {
        let games = search_address(&Search { opening: quoted(name), ..own.clone() });
        view! { <tr><th scope="row"><a class="link" href=games>{name.clone()}</a></th> {figures(side, *tally)}</tr> }
    };
    view! {
        <section class="card" aria-label=format!("As {side}")>
            <div class="archive-row">
                <h2 class="grow">{format!("As {side}")}</h2>
                <a class="button" href=search_address(&own) hidden=tally.games == 0>"Move by move"</a>
            </div>
            <table>
                <thead>
                    <tr>
                        <th scope="col">"Opening"</th>
                        <th scope="col">"Games"</th>
                        <th scope="col"><abbr title="Won, drawn, lost">"+ = −"</abbr></th>
                        <th scope="col">"Score"</th>
                    </tr>
                </thead>
                <tbody>
                    <tr class="all"><th scope="row">"All"</th> {figures(side, *tally)}</tr>
                    {openings.iter().map(row).collect_view()}
                </tbody>
            </table>
            <small>{tally.mean_rating.map(|rating| format!("The opponents were rated {rating} on average."))}</small>
        </section>
    }
    .into_any()
}

fn figures(side: Side, Tally { games, white, draws, black, .. }: Tally) -> AnyView {
    let (won, lost) = if side == Side::White { (white, black) } else { (black, white) };
    let finished = won + draws + lost;
    let score = (100 * won + 50 * draws + finished / 2).checked_div(finished).map(|percent| format!("{percent}%"));
    view! { <td>{grouped(games)}</td> <td>{format!("+{won} ={draws} −{lost}")}</td> <td>{score}</td> }.into_any()
}
