//! Signing up, logging in, and settings.

mod calls;
mod settings;

use leptos::prelude::*;
use leptos_meta::Title;
use leptos_router::hooks::use_query_map;

pub use self::calls::LogOut;
use self::calls::{CreateAdmin, Entrance, LogIn, ResetPassword, SignUp, check_entrance};
pub use self::settings::{SettingsPage, saved_at_once};
use crate::problem::{Problem, dead_end, problem_of};

const MEMBER_ALREADY: (&str, &str, &str) = ("Already a member? ", "/login", "Log in");

#[component]
pub fn ResetPage() -> impl IntoView {
    if_open(Entrance::Reset, "token", reset_form)
}

fn reset_form() -> AnyView {
    let action = ServerAction::<ResetPassword>::new();
    let fields = fields("Set the password", Password::Replacement, &["token"], action.pending(), action.value().into());
    card("Choose a new password", view! { <ActionForm action>{fields}</ActionForm> }.into_any(), None)
}

#[component]
pub fn LogInPage() -> impl IntoView {
    let action = ServerAction::<LogIn>::new();
    let fields = fields("Log in", Password::Known, &["next"], action.pending(), action.value().into());
    let form = view! { <ActionForm action>{fields}</ActionForm> };
    card("Log in", form.into_any(), Some(("New here? ", "/signup", "Sign up")))
}

#[component]
pub fn SignUpPage() -> impl IntoView {
    if_open(Entrance::SignUp, "invitation", sign_up_form)
}

fn sign_up_form() -> AnyView {
    let action = ServerAction::<SignUp>::new();
    let fields = fields("Sign up", Password::New, &["next", "invitation"], action.pending(), action.value().into());
    let form = view! { <ActionForm action>{fields}</ActionForm> };
    card("Sign up", form.into_any(), Some(MEMBER_ALREADY))
}

#[component]
pub fn SetupPage() -> impl IntoView {
    if_open(Entrance::Setup, "token", setup_form)
}

fn setup_form() -> AnyView {
    let action = ServerAction::<CreateAdmin>::new();
    let fields = fields("Create the admin", Password::New, &["token"], action.pending(), action.value().into());
    let form = view! {
        <p class="muted">"This account will run the site. The link that brought you here works once."</p>
        <ActionForm action>{fields}</ActionForm>
    };
    card("Set up your site", form.into_any(), None)
}

/// Draws the form, or in its place the reason why it is of no use. `parameter` holds the link's token.
fn if_open(entrance: Entrance, parameter: &'static str, form: fn() -> AnyView) -> AnyView {
    let query = use_query_map();
    let refusal = Resource::new(move || query.read().get(parameter), move |token| check_entrance(entrance, token));
    let content = move || {
        Suspend::new(async move {
            match refusal.await {
                Ok(None) => form(),
                Ok(Some(reason)) => card(
                    "This way in is closed",
                    view! { <p role="alert">{reason}</p> }.into_any(),
                    Some(MEMBER_ALREADY),
                ),
                Err(problem) => dead_end(problem),
            }
        })
    };
    view! { <Suspense>{content}</Suspense> }.into_any()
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
        <button class="button primary wide" aria-disabled=move || (pending.get() || matches!(*outcome.read(), Some(Ok(_)))).to_string()>{submit}</button>
    }
    .into_any()
}
