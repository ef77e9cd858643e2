//! A chart of columns.

use leptos::prelude::*;

/// More columns than this leave no room for a label and a value on each.
const MAX_LABELLED: usize = 7;

pub struct Column {
    pub label: String,
    pub value: f64,
    /// The value in words.
    pub text: String,
}

pub fn chart(title: &'static str, about: &'static str, columns: Vec<Column>) -> AnyView {
    let highest = columns.iter().max_by(|one, other| one.value.total_cmp(&other.value));
    let plot = match highest.zip(columns.first()).zip(columns.last()) {
        None => view! { <p class="empty">"Nothing to show yet."</p> }.into_any(),
        Some(((highest, first), last)) => {
            let is_labelled = columns.len() <= MAX_LABELLED;
            let describe = |column: &Column| format!("{}: {}", column.label, column.text);
            let draw = |column: &Column| {
                let height = format!("height:{:.1}%", 100.0 * column.value / highest.value.max(f64::MIN_POSITIVE));
                let labels =
                    is_labelled.then(|| view! { <b>{column.text.clone()}</b> <small>{column.label.clone()}</small> });
                view! { <div title=describe(column)><span style=height>{labels}</span></div> }
            };
            let axis = (!is_labelled).then(|| {
                view! {
                    <small class="highest">{highest.text.clone()}</small>
                    <div class="axis"><small>{first.label.clone()}</small> <small>{last.label.clone()}</small></div>
                }
            });
            let description = columns.iter().map(describe).collect::<Vec<_>>().join("; ");
            view! { <div class="columns" role="img" aria-label=description>{columns.iter().map(draw).collect_view()} {axis}</div> }
                .into_any()
        }
    };
    view! { <figure class="card stack"><figcaption><h2>{title}</h2> <small>{about}</small></figcaption> {plot}</figure> }
        .into_any()
}
