//! Signing up, logging in, and settings.

mod calls;
mod settings;

use kempelen_game::club::Welcome;
use leptos::ev::SubmitEvent;
use leptos::prelude::*;
use leptos_meta::Title;
use leptos_router::hooks::use_query_map;

pub use self::calls::LogOut;
use self::calls::{CreateAdmin, Doorway, Entrance, LogIn, ResetPassword, SignUp, check_entrance, forgot_password};
pub use self::settings::{SettingsPage, change_account, saved_at_once};
use crate::club_profile;
use crate::problem::{Problem, dead_end, problem_of};
use crate::submission::Submission;

const MEMBER_ALREADY: (&str, &str, &str) = ("Already a member? ", "/login", "Log in");

#[component]
pub fn ResetPage() -> impl IntoView {
    if_open(Entrance::Reset, "token", reset_form)
}

fn reset_form(_: Doorway) -> AnyView {
    let action = ServerAction::<ResetPassword>::new();
    let fields =
        fields("Set the password", Password::Replacement, None, &["token"], action.pending(), action.value().into());
    card("Choose a new password", view! { <ActionForm action>{fields}</ActionForm> }.into_any(), None)
}

#[component]
pub fn LogInPage() -> impl IntoView {
    if_open(Entrance::LogIn, "token", log_in_form)
}

fn log_in_form(Doorway { sends_mail, .. }: Doorway) -> AnyView {
    let action = ServerAction::<LogIn>::new();
    let fields = fields("Log in", Password::Known, None, &["next"], action.pending(), action.value().into());
    let note = match use_query_map().read_untracked().get("waiting") {
        Some(_) => Some("Thank you. An admin has to approve your account, and then you can log in.".to_owned()),
        None => club_profile::get()
            .with_untracked(|club| club.members_only.then(|| format!("{} is for members only.", club.shown_name()))),
    };
    let way_back = match sends_mail {
        true => view! { <a class="link" href="/forgot">"Get a link by mail"</a> }.into_any(),
        false => "Ask one of the club's admins for a link that sets a new one. A junior can also ask their guardian."
            .into_any(),
    };
    let form = view! {
        {note.map(|note| view! { <p class="notice" role="status">{note}</p> })}
        <ActionForm action>{fields}</ActionForm>
        <p class="muted">"Forgotten your password? " {way_back}</p>
    };
    card("Log in", form.into_any(), Some(("New here? ", "/signup", "Sign up")))
}

#[component]
pub fn ForgotPage() -> impl IntoView {
    let (name, submission) = (RwSignal::new(String::new()), Submission::new());
    let ask = move |event: SubmitEvent| {
        event.prevent_default();
        submission.send(forgot_password(name.get_untracked()));
    };
    let sent =
        "If that account has an email address, a link is on its way. If none comes, ask one of the club's admins.";
    let form = view! {
        <form on:submit=ask>
            <label class="field">"Your name or email address" <input required autofocus autocapitalize="none" spellcheck="false" bind:value=name /></label>
            {submission.problem()}
            <button class="button primary wide">"Mail me a link"</button>
        </form>
        <p class="notice" role="status">{move || submission.success().map(|()| sent)}</p>
    };
    card("Forgotten password", form.into_any(), Some(("Remembered it? ", "/login", "Log in")))
}

#[component]
pub fn SignUpPage() -> impl IntoView {
    if_open(Entrance::SignUp, "invitation", sign_up_form)
}

fn sign_up_form(Doorway { welcome, .. }: Doorway) -> AnyView {
    let (action, club) = (ServerAction::<SignUp>::new(), club_profile::get().read_untracked().shown_name().to_owned());
    let (greeting, suggested) = match welcome.clone() {
        Welcome::Anyone => (None, None),
        Welcome::Applicant => (Some(format!("An admin of {club} approves each new member.")), None),
        Welcome::Invitee { name, real_name, junior } => {
            let advice = if junior {
                "Choose a name that is not your real one, and a password."
            } else {
                "Choose a name and a password."
            };
            (
                Some(format!("Welcome to {club}, {}. {advice}", if real_name.is_empty() { &name } else { &real_name })),
                Some(name),
            )
        }
    };
    let real_name = (welcome == Welcome::Applicant).then(|| {
view! { <label class="field">"Who you are" <input name="real_name" required autocomplete="name" /> <small>"Your full real name. Only members see it."</small></label> }
});
    let fields =
        fields("Sign up", Password::New, suggested, &["next", "invitation"], action.pending(), action.value().into());
    let form =
        view! { {greeting.map(|words| view! { <p>{words}</p> })} <ActionForm action>{real_name} {fields}</ActionForm> };
    card("Sign up", form.into_any(), Some(MEMBER_ALREADY))
}

#[component]
pub fn SetupPage() -> impl IntoView {
    if_open(Entrance::Setup, "token", setup_form)
}

fn setup_form(_: Doorway) -> AnyView {
    let action = ServerAction::<CreateAdmin>::new();
    let fields = fields("Create the admin", Password::New, None, &["token"], action.pending(), action.value().into());
    let form = view! {
        <p class="muted">"This account will run the site. The link that brought you here works once."</p>
        <ActionForm action>{fields}</ActionForm>
    };
    card("Set up your site", form.into_any(), None)
}

/// Draws the form, or in its place the reason why it is of no use. `parameter` holds the link's token.
fn if_open(entrance: Entrance, parameter: &'static str, form: fn(Doorway) -> AnyView) -> AnyView {
    let query = use_query_map();
    let refusal = Resource::new(move || query.read().get(parameter), move |token| check_entrance(entrance, token));
    let content = move || {
        Suspend::new(async move {
            match refusal.await {
                Ok(Ok(doorway)) => form(doorway),
                Ok(Err(reason)) => card(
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
    suggested_name: Option<String>,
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
            <input name="name" value=suggested_name required autofocus autocomplete="username" autocapitalize="none" spellcheck="false" />
            {hint("2 to 20 letters, digits, _ or -. Others see it in your games.")}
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
