//! What surrounds every page.

use leptos::prelude::*;
use leptos::server_fn::ServerFn;
use leptos_router::components::A;

use crate::account::{self, LogOut};
use crate::browser::{self, sound};
use crate::widgets::{icon, icon_button};

const THEME_KEY: &str = "theme";

/// The whole HTML document. The stylesheet and the icon are served beside the wasm.
#[cfg(feature = "ssr")]
pub fn document(options: LeptosOptions) -> impl IntoView {
    use axum::http::header::CONTENT_SECURITY_POLICY;
    use leptos_meta::MetaTags;

    let nonce = use_nonce();
    // Style attributes place the pieces. Nothing may come from another host.
    let policy = format!(
        "default-src 'self'; script-src 'self' 'nonce-{}' 'wasm-unsafe-eval'; style-src-attr 'unsafe-inline'; \
         object-src 'none'; base-uri 'none'; form-action 'self'; frame-ancestors 'none'",
        nonce.as_deref().unwrap_or_default()
    );
    with_context(|response: &leptos_axum::ResponseOptions| {
        response.insert_header(CONTENT_SECURITY_POLICY, policy.parse().expect("a nonce is base64"));
    });
    // Set before the first paint, so that a chosen theme does not flash.
    let restore_theme = format!("document.documentElement.dataset.theme = localStorage.getItem('{THEME_KEY}') ?? ''");
    let assets = options.site_pkg_dir.clone();
    view! {
        <!DOCTYPE html>
        <html lang="en">
            <head>
                <meta charset="utf-8" />
                <meta name="viewport" content="width=device-width, initial-scale=1" />
                <link rel="stylesheet" href=format!("/{assets}/site.css") />
                <link rel="icon" href=format!("/{assets}/pieces/white-knight.svg") />
                <script nonce=nonce inner_html=restore_theme></script>
                <HydrationScripts options />
                <MetaTags />
            </head>
            <body>
                <crate::App />
            </body>
        </html>
    }
}

#[component]
pub fn Header() -> impl IntoView {
    let muted = sound::muted();
    Effect::new(|| browser::set_root_attribute("data-hydrated", ""));
    let account = match account::viewer() {
        Some(viewer) => view! {
            <span class="viewer">{viewer.name}</span>
            <form method="post" action=LogOut::PATH>
                <button class="icon-button" title="Log out" aria-label="Log out">{icon(icondata_lu::LuLogOut)}</button>
            </form>
        }
        .into_any(),
        None => view! {
            <a class="link" href="/login">"Log in"</a>
            <a class="button primary sign-up" href="/signup">"Sign up"</a>
        }
        .into_any(),
    };
    view! {
        <a class="skip-link" href="#main">"Skip to the content"</a>
        <header class="site-header">
            <a class="brand" href="/" aria-label="Kempelen">
                <span class="piece white knight" aria-hidden="true"></span>
                <span class="wordmark">"Kempelen"</span>
            </a>
            <nav aria-label="Site">
                <A href="/" exact=true>"Play"</A>
                <A href="/live">"Live"</A>
                <A href="/archive">"Archive"</A>
            </nav>
            <button
                type="button"
                class="icon-button"
                title="Sound"
                aria-label="Sound"
                aria-pressed=move || (!muted.get()).to_string()
                on:click=move |_| muted.update(|muted| *muted = !*muted)
            >
                {move || icon(if muted.get() { icondata_lu::LuVolumeX } else { icondata_lu::LuVolume2 })}
            </button>
            {icon_button(icondata_lu::LuSunMoon, "Switch between light and dark", switch_theme)}
            {account}
        </header>
    }
    .into_any()
}

fn switch_theme() {
    let system_is_dark =
        || window().match_media("(prefers-color-scheme: dark)").ok().flatten().is_some_and(|query| query.matches());
    let is_dark = browser::recall(THEME_KEY).map_or_else(system_is_dark, |theme| theme == "dark");
    let theme = if is_dark { "light" } else { "dark" };
    browser::remember(THEME_KEY, theme);
    browser::set_root_attribute("data-theme", theme);
}
