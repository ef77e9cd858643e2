//! Who is looking at the page.

use kempelen_game::club::{Preferences, Viewer};
use leptos::prelude::*;

/// Logging in or out reloads the page, so the viewer never changes while it is shown.
pub fn provide() {
    let viewer = SharedValue::new(|| -> Option<Viewer> {
        #[cfg(feature = "ssr")]
        return crate::request::member().map(|member| member.viewer());
        #[cfg(not(feature = "ssr"))]
        None
    });
    let viewer = viewer.into_inner();
    provide_context(RwSignal::new(viewer.as_ref().map(|viewer| viewer.preferences).unwrap_or_default()));
    if let Some(viewer) = viewer {
        provide_context(viewer);
    }
}

pub fn member() -> Option<Viewer> {
    use_context()
}

pub fn preferences() -> RwSignal<Preferences> {
    expect_context()
}
