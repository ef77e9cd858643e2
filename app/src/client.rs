//! Sends a page's forms, and says with each whom the page was drawn for.

use futures_util::{Sink, Stream};
use leptos::prelude::document;
use leptos::server_fn::Bytes;
use leptos::server_fn::client::Client;
use leptos::server_fn::client::browser::BrowserClient;
use leptos::server_fn::request::browser::BrowserRequest;
use leptos::server_fn::response::browser::BrowserResponse;

use crate::problem::Problem;

/// The server refuses a request whose session belongs to another member than the one that this names.
pub const VIEWER_HEADER: &str = "kempelen-viewer";

/// The id of the member whom the page was drawn for. It is in the document, since a request outlives its component.
pub fn viewer_id() -> Option<String> {
    document().query_selector("meta[name=viewer]").ok()??.get_attribute("content")
}

pub struct PageClient;

impl Client<Problem> for PageClient {
    type Request = BrowserRequest;
    type Response = BrowserResponse;

    fn send(request: BrowserRequest) -> impl Future<Output = Result<BrowserResponse, Problem>> + Send {
        if let Some(id) = viewer_id() {
            request.headers().set(VIEWER_HEADER, &id);
        }
        <BrowserClient as Client<Problem>>::send(request)
    }

    fn open_websocket(
        path: &str,
    ) -> impl Future<
        Output = Result<
            (impl Stream<Item = Result<Bytes, Bytes>> + Send + 'static, impl Sink<Bytes> + Send + 'static),
            Problem,
        >,
    > + Send {
        <BrowserClient as Client<Problem>>::open_websocket(path)
    }

    fn spawn(future: impl Future<Output = ()> + Send + 'static) {
        <BrowserClient as Client<Problem>>::spawn(future);
    }
}
