//! Whose site this is, for every page.

use kempelen_game::club::ClubProfile;
use leptos::prelude::*;

pub fn provide() {
    let profile = SharedValue::new(|| -> ClubProfile {
        #[cfg(feature = "ssr")]
        return crate::request::club_profile();
        #[cfg(not(feature = "ssr"))]
        ClubProfile::default()
    });
    provide_context(RwSignal::new(profile.into_inner()));
}

/// It changes only when this very page has changed it.
pub fn get() -> RwSignal<ClubProfile> {
    expect_context()
}

/// Says what a chat app should show for a link to the page that is being drawn. `picture` is a path.
#[cfg(feature = "ssr")]
pub fn describe_link(title: String, description: String, picture: String) {
    use leptos_meta::{Meta, ServerMetaContext};

    // There is no page when a browser asks only for its data.
    let Some(arrival) = crate::request::arrival().filter(|_| use_context::<ServerMetaContext>().is_some()) else {
        return;
    };
    let tags = [
        ("og:title", title),
        ("og:description", description),
        ("og:image", arrival.site + &picture),
        ("og:image:type", "image/png".to_owned()),
        ("og:site_name", crate::request::club_profile().shown_name().to_owned()),
    ];
    for (property, content) in tags {
        // Drawing it puts it into the head. No browser needs it, so it stays out of the view and out of the wasm.
        view! { <Meta property content /> }.to_html();
    }
}
