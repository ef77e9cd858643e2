//! What surrounds every page.

use icondata_lu as icons;
use leptos::prelude::*;
use leptos::server_fn::ServerFn;
use leptos_router::components::A;

use crate::account::LogOut;
use crate::browser::{self, sound};
use crate::inbox::Inbox;
use crate::widgets::icon;
use crate::{club_profile, viewer};

const THEME_KEY: &str = "theme";

/// The whole HTML document. The stylesheet is served beside the wasm.
#[cfg(feature = "ssr")]
pub fn document(options: LeptosOptions) -> impl IntoView {
    use axum::http::header::CONTENT_SECURITY_POLICY;
    use leptos_meta::MetaTags;

    let nonce = use_nonce();
    let is_embed = |path: &str| path.starts_with("/studies/") && path.ends_with("/embed");
    let is_embed = with_context(|request: &axum::http::request::Parts| is_embed(request.uri.path()));
    let framers = if is_embed == Some(true) { "*" } else { "'none'" };
    // Style attributes place the pieces. Nothing may come from another host.
    let policy = format!(
        "default-src 'self'; script-src 'self' 'nonce-{}' 'wasm-unsafe-eval'; style-src-attr 'unsafe-inline'; \
         object-src 'none'; base-uri 'none'; form-action 'self'; frame-ancestors {framers}",
        nonce.as_deref().unwrap_or_default()
    );
    with_context(|response: &leptos_axum::ResponseOptions| {
        response.insert_header(CONTENT_SECURITY_POLICY, policy.parse().expect("a nonce is base64"));
    });
    // Set before the first paint, so that a chosen theme does not flash. A frame may be denied the storage.
    let restore_theme = format!(
        "try {{ document.documentElement.dataset.theme = localStorage.getItem('{THEME_KEY}') ?? '' }} catch {{}}"
    );
    let assets = options.site_pkg_dir.clone();
    let viewer = crate::request::member().map(|member| member.id().to_string());
    let public_url = crate::request::arrival().filter(|arrival| arrival.is_public).map(|arrival| arrival.site);
    let club = crate::request::club_profile();
    let tint = (!club.colour.is_empty()).then(|| format!("--club: {}", club.colour));
    view! {
        <!DOCTYPE html>
        <html lang="en" style=tint>
            <head>
                <meta charset="utf-8" />
                <meta name="viewport" content="width=device-width, initial-scale=1" />
                <meta name="public-url" content=public_url />
                <meta name="viewer" content=viewer />
                <link rel="stylesheet" href=format!("/{assets}/site.css") />
                <link rel="icon" href=club.icon_path(192) />
                <link rel="apple-touch-icon" href=club.icon_path(180) />
                <link rel="manifest" href="/manifest.webmanifest" />
                <meta name="theme-color" content=club.shown_colour().to_owned() />
                <script nonce=nonce.clone() inner_html=restore_theme></script>
                <script nonce=nonce src=format!("/{assets}/page.js")></script>
                <HydrationScripts options />
                <MetaTags />
            </head>
            <body>
                <crate::App />
            </body>
        </html>
    }
}

/// `leptos_meta` writes a title into the server's HTML unescaped, while in the browser it sets it as text.
pub fn title(page: String, club: &str) -> String {
    let title = format!("{page} · {club}");
    if cfg!(feature = "ssr") { title.replace('&', "&amp;").replace('<', "&lt;") } else { title }
}

#[component]
pub fn Header() -> impl IntoView {
    let muted = sound::muted();
    let inbox = Inbox::get();
    let waiting = move || Some(inbox.waiting()).filter(|&count| count > 0);
    let unread = move || {
        Some(inbox.unread.get())
            .filter(|&count| count > 0)
            .map(|count| view! { <span class="count" title="In your inbox">{count}</span> })
    };
    let club = club_profile::get();
    let name = move || club.read().shown_name().to_owned();
    let emblem = move || match club.read().has_logo {
        true => view! { <img src=club.read().icon_path(192) alt="" /> }.into_any(),
        false => view! { <span class="piece white knight" aria-hidden="true"></span> }.into_any(),
    };
    let menu = NodeRef::<leptos::html::Details>::new();
    // A click anywhere closes the menu, unless it is the one that opens it.
    browser::listen(leptos::ev::click, move |event| {
        if let Some(menu) = menu
            .get_untracked()
            .filter(|_| matches!(event_target::<web_sys::Element>(&event).closest("summary"), Ok(None)))
        {
            menu.remove_attribute("open").ok();
        }
    });
    let viewer = viewer::member();
    let entry = |path: String, shape, label: &'static str| view! { <a href=path>{icon(shape)} {label}</a> };
    let own_pages = viewer.as_ref().map(|viewer| {
        let admin = viewer.admin.then(|| entry("/admin".to_owned(), icons::LuShield, "Admin"));
        (
            view! { <a href="/inbox">{icon(icons::LuBell)} "Inbox" {unread}</a> },
            viewer.is_guardian.then(|| entry("/family".to_owned(), icons::LuHeartHandshake, "My juniors")),
            viewer.plays_checkers.then(|| entry("/checkers".to_owned(), icons::LuCircleDot, "Checkers")),
            entry(format!("/@/{}", viewer.name), icons::LuUser, "Profile"),
            entry("/settings".to_owned(), icons::LuSettings, "Settings"),
            admin,
        )
    });
    let (ways_in, last_entries) = match viewer {
        Some(_) => (
            None,
            view! { <form method="post" action=LogOut::PATH on:submit=|_| browser::forget_drafts()><button>{icon(icons::LuLogOut)} "Log out"</button></form> }.into_any(),
        ),
        None => (
            Some(view! {
                <a class="link roomy" href="/login">"Log in"</a>
                <a class="button primary roomy" href="/signup">"Sign up"</a>
            }),
            view! {
                <div class="cramped">
                    {entry("/login".to_owned(), icons::LuLogIn, "Log in")} {entry("/signup".to_owned(), icons::LuUser, "Sign up")}
                </div>
            }
            .into_any(),
        ),
    };
    view! {
        <a class="skip-link" href="#main">"Skip to the content"</a>
        <header class="site-header">
            <a class="brand" href="/" aria-label=name>{emblem} <span class="roomy">{name}</span></a>
            <nav aria-label="Site">
                <A href="/" exact=true>"Play" {move || waiting().map(|count| view! { <span class="count" title="Waiting for you">{count}</span> })}</A>
                <A href="/live">"Live"</A>
                <A href="/players">"Players"</A>
                <A href="/archive">"Archive"</A>
                <A href="/analysis">"Analysis"</A>
            </nav>
            {ways_in}
            <details class="menu" node_ref=menu>
                <summary aria-label="Menu"><span class="roomy">{viewer.map(|viewer| viewer.name)}</span> {icon(icons::LuMenu)} {unread}</summary>
                <div class="card">
                    <div class="overflow">{entry("/players".to_owned(), icons::LuUsers, "Players")}</div>
                    {entry("/club".to_owned(), icons::LuHouse, "The club")}
                    {entry("/tournaments".to_owned(), icons::LuTrophy, "Tournaments")}
                    {entry("/learn".to_owned(), icons::LuGraduationCap, "Learn")}
                    {own_pages}
                    <button type="button" on:click=move |_| muted.update(|muted| *muted = !*muted)>
                        {move || match muted.get() {
                            true => (icon(icons::LuVolume2), "Turn sound on"),
                            false => (icon(icons::LuVolumeX), "Turn sound off"),
                        }}
                    </button>
                    <button type="button" on:click=|_| switch_theme()>{icon(icons::LuSunMoon)} "Light or dark"</button>
                    {last_entries}
                </div>
            </details>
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
