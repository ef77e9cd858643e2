//! Posts and pages, with their editor for admins.

use kempelen_game::club::{Article, ClubhouseEdit, ShownArticle};
use leptos::ev::SubmitEvent;
use leptos::prelude::*;

use super::calls::Clubhouse;
use crate::browser;
use crate::pages::date;
use crate::submission::Submission;
use crate::widgets::field;

pub fn card(clubhouse: Clubhouse, ShownArticle { article, html }: ShownArticle) -> AnyView {
    let (id, title, is_news) = (article.id, article.title.clone(), article.page.is_none());
    let written = is_news.then(|| view! { <small>{date(article.created_at)}</small> });
    let tools = clubhouse.is_admin.then(|| {
        let delete = clubhouse.button("Delete", Some(format!("Delete “{title}” for good?")), ClubhouseEdit::DeleteArticle { id });
        view! { <details class="more"><summary>"Edit"</summary> <div class="stack">{editor(clubhouse, article)} {delete}</div></details> }
    });
    view! {
        <article class="card stack" id=format!("post-{id}")>
            <header><h2>{title}</h2> {written}</header>
            <div class="prose" inner_html=html></div>
            {tools}
        </article>
    }
    .into_any()
}

pub fn editor(clubhouse: Clubhouse, article: Article) -> AnyView {
    let key = article.page.map_or(article.id.to_string(), |page| page.key().to_owned());
    let draft =
        |part, saved: &str| browser::draft_of(&format!("article {key} {part}"), Signal::stored(saved.to_owned()));
    let (title, markdown, submission) =
        (draft("title", &article.title), draft("text", &article.markdown), Submission::new());
    let verb = if article.id == 0 { "Publish" } else { "Save" };
    let save = move |event: SubmitEvent| {
        event.prevent_default();
        let article = Article { title: title.get_untracked(), markdown: markdown.get_untracked(), ..article.clone() };
        let forget_draft = move || [title, markdown].into_iter().for_each(|text| _ = text.try_set(String::new()));
        clubhouse.send(submission, ClubhouseEdit::SaveArticle { article }, forget_draft);
    };
    view! {
        <form on:submit=save>
            {field("Title", "text", "", title)}
            <label class="field">
                "Text" <textarea rows="8" bind:value=markdown></textarea>
                <small>"In Markdown: **bold**, # a heading, - a list, [a link](https://example.org)."</small>
            </label>
            {submission.problem()}
            <button class="button primary">{verb}</button>
        </form>
    }
    .into_any()
}
