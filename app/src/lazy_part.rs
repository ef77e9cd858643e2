//! Parts of a page that few need, and whose code is fetched with another section when they are first shown.

/// Draws what a function marked `wasm_split` returns, or hands the failure to fetch it to `$on_failure`.
macro_rules! lazy_part {
    ($call:expr, $on_failure:expr) => {{
        let load = move || {
            Suspend::new(async move {
                let part = $call;
                #[cfg(feature = "hydrate")]
                let part = send_wrapper::SendWrapper::new(part).await;
                part.map_err($on_failure).ok()
            })
        };
        view! { <Suspense>{load}</Suspense> }
    }};
}
pub(crate) use lazy_part;
