//! Signing up, logging in, and who is looking at the page.

mod calls;

use kempelen_game::view::Viewer;
use leptos::prelude::*;
use leptos_meta::Title;
use leptos_router::hooks::use_query_map;

pub use self::calls::LogOut;
use self::calls::{CreateAdmin, LogIn, SignUp};
use crate::problem::{FormProblem, Problem};

/// Logging in or out reloads the page, so the viewer never changes while it is shown.
pub fn provide_viewer() {
    let viewer = SharedValue::new(|| -> Option<Viewer> {
        #[cfg(feature = "ssr")]
        return crate::request::member().map(|member| member.viewer());
        #[cfg(not(feature = "ssr"))]
        None
    });
    if let Some(viewer) = viewer.into_inner() {
        provide_context(viewer);
    }
}

pub fn viewer() -> Option<Viewer> {
    use_context()
}

#[component]
pub fn LogInPage() -> impl IntoView {
    let action = ServerAction::<LogIn>::new();
    let fields = fields("Log in", Password::Known, "next", action.pending(), action.value().into());
    let form = view! { <ActionForm action>{fields}</ActionForm> };
    card("Log in", form.into_any(), Some(("New here? ", "/signup", "Sign up")))
}

#[component]
pub fn SignUpPage() -> impl IntoView {
    let action = ServerAction::<SignUp>::new();
    let fields = fields("Sign up", Password::New, "next", action.pending(), action.value().into());
    let form = view! { <ActionForm action>{fields}</ActionForm> };
    card("Sign up", form.into_any(), Some(("Already a member? ", "/login", "Log in")))
}

#[component]
pub fn SetupPage() -> impl IntoView {
    let action = ServerAction::<CreateAdmin>::new();
    let fields = fields("Create the admin", Password::New, "token", action.pending(), action.value().into());
    let form = view! {
        <p class="muted">"This account will run the site. The link that brought you here works once."</p>
        <ActionForm action>{fields}</ActionForm>
    };
    card("Set up your site", form.into_any(), None)
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Password {
    New,
    Known,
}

/// `elsewhere` is a question, and the path and label of the link that answers it.
fn card(title: &'static str, form: AnyView, elsewhere: Option<(&'static str, &'static str, &'static str)>) -> AnyView {
    let query = use_query_map().get_untracked().to_query_string();
    let elsewhere = elsewhere.map(|(question, path, label)| {
        view! { <p class="muted">{question} <a class="link" href=format!("{path}{query}")>{label}</a></p> }
    });
    view! {
        <Title text=title />
        <section class="card account-card">
            <h1>{title}</h1>
            {form}
            {elsewhere}
        </section>
    }
    .into_any()
}

/// `carried` names a query parameter that the form passes on.
fn fields(
    submit: &'static str,
    password: Password,
    carried: &'static str,
    pending: Memo<bool>,
    outcome: Signal<Option<Result<String, Problem>>>,
) -> AnyView {
    Effect::new(move || {
        if let Some(Ok(next)) = outcome.get() {
            window().location().set_href(&next).ok();
        }
    });
    let is_new = password == Password::New;
    let hint = move |text: &'static str| is_new.then(|| view! { <small>{text}</small> });
    view! {
        <input type="hidden" name=carried value=use_query_map().get_untracked().get(carried).unwrap_or_default() />
        <label class="field">
            "Name"
            <input name="name" required autofocus autocomplete="username" autocapitalize="none" spellcheck="false" />
            {hint("2 to 20 letters, digits, _ or -. Everyone can see it.")}
        </label>
        <label class="field">
            "Password"
            <input
                name="password"
                type="password"
                required
                autocomplete=if is_new { "new-password" } else { "current-password" }
            />
            {hint("At least 8 characters.")}
        </label>
        <FormProblem problem=Signal::derive(move || outcome.get().and_then(Result::err)) />
        <button class="button primary wide" disabled=pending>{submit}</button>
    }
    .into_any()
}
