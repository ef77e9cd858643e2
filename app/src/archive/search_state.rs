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
    /// What the form holds, once it has been edited and until that is searched for.
    pub typed: RwSignal<Option<Search>>,
}

impl Page {
    /// Goes to the first page of a changed search, with whatever has been typed. The same search is made again.
    pub fn change(self, edit: impl FnOnce(&mut Search)) {
        let current = self.search.get_untracked();
        let mut search = Search { page: String::new(), ..self.typed.get_untracked().unwrap_or(current.clone()) };
        edit(&mut search);
        self.typed.set(None);
        if search == current { self.answer.refetch() } else { self.navigate.run(search) }
    }

    /// Draws a part of the page from the answer, and keeps it until the next has come.
    pub fn answered(self, draw: fn(Page, Result<Answer, Problem>) -> AnyView) -> AnyView {
        view! { <Transition>{move || Suspend::new(async move { draw(self, self.answer.await) })}</Transition> }
            .into_any()
    }
}
