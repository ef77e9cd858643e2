//! What the parts of the search page share.

use kempelen_archive::view::Search;
use leptos::prelude::*;

use super::calls::Answer;
use crate::problem::Problem;

#[derive(Clone, Copy)]
pub struct Page {
    pub search: Memo<Search>,
    pub answer: Resource<Result<Answer, Problem>>,
    pub navigate: Callback<Search>,
}

impl Page {
    /// Goes to the first page of a changed search.
    pub fn change(self, edit: impl FnOnce(&mut Search)) {
        let mut search = Search { page: String::new(), ..self.search.get_untracked() };
        edit(&mut search);
        self.navigate.run(search);
    }

    /// Draws a part of the page from the answer, and keeps it until the next has come.
    pub fn answered(self, draw: fn(Page, Result<Answer, Problem>) -> AnyView) -> AnyView {
        view! { <Transition>{move || Suspend::new(async move { draw(self, self.answer.await) })}</Transition> }
            .into_any()
    }
}
