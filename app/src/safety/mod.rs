//! Reporting someone, and a guardian's page.

mod family;
mod report;

use kempelen_game::club::QuotedLine;
use leptos::prelude::*;

pub use self::family::FamilyPage;
pub use self::report::ReportPage;
use crate::pages::date_and_time;

pub fn quoted_chat(lines: Vec<QuotedLine>) -> AnyView {
    if lines.is_empty() {
        return view! { <p class="muted">"Nothing has been written."</p> }.into_any();
    }
    let line = |QuotedLine { name, text, at }| view! { <p title=date_and_time(at)><strong>{name}</strong> " " <bdi>{text}</bdi></p> };
    view! { <div class="quoted-chat" role="log" aria-label="Chat" tabindex="0">{lines.into_iter().map(line).collect_view()}</div> }.into_any()
}
