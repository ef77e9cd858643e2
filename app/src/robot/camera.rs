//! The camera's part of a board's pages. No board has a camera yet.

use leptos::prelude::*;

use super::feed::Feed;

pub fn picture(_feed: Feed) -> AnyView {
    ().into_any()
}

pub fn operator_controls(_feed: Feed) -> AnyView {
    ().into_any()
}
