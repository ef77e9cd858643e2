//! Diagrams to print, with their answers on a page of their own.

use kempelen_archive::read_position;
use kempelen_game::Side;
use kempelen_learning::lessons::{self, Worksheet};
use leptos::prelude::*;
use leptos::server_fn::codec::GetUrl;
use leptos_meta::Title;
use shakmaty::Position;

use crate::board::Diagram;
use crate::pages::query;
use crate::problem::{Problem, when_loaded};
use crate::widgets::{primary_button, switch};

#[server(prefix = "/data", endpoint = "worksheet", input = GetUrl)]
async fn load_worksheet(study: Option<String>, lesson: Option<String>) -> Result<Worksheet, Problem> {
    use crate::request::{club, principal, require_member};

    // Nothing has the number zero.
    let number = |text: Option<String>| text.and_then(|text| text.parse().ok()).unwrap_or(0);
    Ok(match lesson {
        Some(_) => club().studies().puzzle_worksheet(&require_member()?, number(lesson)).await?,
        None => club().studies().worksheet(&principal(), number(study)).await?,
    })
}

#[component]
pub fn WorksheetPage() -> impl IntoView {
    let query = query();
    let source = move || (query.read().get("study"), query.read().get("lesson"));
    when_loaded(Resource::new(source, |(study, lesson)| load_worksheet(study, lesson)), page)
}

fn page(Worksheet { title, diagrams }: Worksheet) -> AnyView {
    let shows_answers = RwSignal::new(false);
    let figure = |(number, lessons::Diagram { caption, fen, .. }): (usize, &lessons::Diagram)| {
        let position = read_position(fen).unwrap_or_default();
        let side = Side::from(position.turn());
        view! {
            <figure>
                <Diagram board=Signal::stored(position.board().clone()) last_move=Signal::stored(None) orientation=side />
                <figcaption><strong>{format!("{number}. {side} to move")}</strong> <br /> {caption.clone()}</figcaption>
            </figure>
        }
    };
    view! {
        <Title text=title.clone() />
        <div class="page worksheet">
            <h1>{title}</h1>
            <div class="options">{switch("With the answers", shows_answers)} {primary_button(icondata_lu::LuPrinter, "Print", || _ = window().print())}</div>
            {diagrams.is_empty().then(|| view! { <p class="empty">"There is nothing to print yet."</p> })}
            <div class="diagrams">{(1..).zip(&diagrams).map(figure).collect_view()}</div>
            <section class="answers" hidden=move || !shows_answers.get()>
                <h2>"Answers"</h2>
                <ol>{diagrams.iter().map(|diagram| view! { <li>{diagram.answer.clone()}</li> }).collect_view()}</ol>
            </section>
        </div>
    }
    .into_any()
}
