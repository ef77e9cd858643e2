//! Signing up, logging in, and settings.

mod calls;
mod settings;

use leptos::prelude::*;
use leptos_meta::Title;
use leptos_router::any_nested_route::IntoAnyNestedRoute;
use leptos_router::components::Route;
use leptos_router::hooks::use_query_map;
use leptos_router::{SsrMode, path};

pub use self::calls::LogOut;
use self::calls::{CreateAdmin, LogIn, ResetPassword, SignUp};
use crate::problem::{Problem, problem_of};

#[component(transparent)]
pub fn Routes() -> impl leptos_router::MatchNestedRoutes + Clone {
    let routes = (
        view! { <Route path=path!("/login") view=LogInPage ssr=SsrMode::Async /> }.into_inner(),
        view! { <Route path=path!("/signup") view=SignUpPage ssr=SsrMode::Async /> }.into_inner(),
        view! { <Route path=path!("/setup") view=SetupPage ssr=SsrMode::Async /> }.into_inner(),
        view! { <Route path=path!("/reset") view=ResetPage ssr=SsrMode::Async /> }.into_inner(),
        view! { <Route path=path!("/settings") view=settings::SettingsPage ssr=SsrMode::Async /> }.into_inner(),
    );
    routes.into_any_nested_route()
}

#[component]
fn ResetPage() -> impl IntoView {
    let action = ServerAction::<ResetPassword>::new();
    let fields = fields("Set the password", Password::Replacement, &["token"], action.pending(), action.value().into());
    card("Choose a new password", view! { <ActionForm action>{fields}</ActionForm> }.into_any(), None)
}

#[component]
fn LogInPage() -> impl IntoView {
    let action = ServerAction::<LogIn>::new();
    let fields = fields("Log in", Password::Known, &["next"], action.pending(), action.value().into());
    let form = view! { <ActionForm action>{fields}</ActionForm> };
    card("Log in", form.into_any(), Some(("New here? ", "/signup", "Sign up")))
}

#[component]
fn SignUpPage() -> impl IntoView {
    let action = ServerAction::<SignUp>::new();
    let fields = fields("Sign up", Password::New, &["next", "invitation"], action.pending(), action.value().into());
    let form = view! { <ActionForm action>{fields}</ActionForm> };
    card("Sign up", form.into_any(), Some(("Already a member? ", "/login", "Log in")))
}

#[component]
fn SetupPage() -> impl IntoView {
    let action = ServerAction::<CreateAdmin>::new();
    let fields = fields("Create the admin", Password::New, &["token"], action.pending(), action.value().into());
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
    /// The link says whose it is, so no name is asked for.
    Replacement,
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

/// `carried` names the query parameters that the form passes on.
fn fields(
    submit: &'static str,
    password: Password,
    carried: &[&'static str],
    pending: Memo<bool>,
    outcome: Signal<Option<Result<String, Problem>>>,
) -> AnyView {
    Effect::new(move || {
        if let Some(Ok(next)) = outcome.get() {
            window().location().set_href(&next).ok();
        }
    });
    let is_new = password != Password::Known;
    let hint = move |text: &'static str| is_new.then(|| view! { <small>{text}</small> });
    let query = use_query_map().get_untracked();
    let carry =
        |&name: &&'static str| view! { <input type="hidden" name=name value=query.get(name).unwrap_or_default() /> };
    let name = (password != Password::Replacement).then(|| view! {
        <label class="field">
            "Name"
            <input name="name" required autofocus autocomplete="username" autocapitalize="none" spellcheck="false" />
            {hint("2 to 20 letters, digits, _ or -. Everyone can see it.")}
        </label>
    });
    view! {
        {carried.iter().map(carry).collect_view()}
        {name}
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
        {problem_of(outcome)}
        <button class="button primary wide" disabled=pending>{submit}</button>
    }
    .into_any()
}
