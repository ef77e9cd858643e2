//! The club's name and looks, who may join, and the first invitations: one page for a new admin, and later two tabs.

use kempelen_game::club::{AdminAction, ClubProfile, ClubSetting, Registration};
use leptos::ev::SubmitEvent;
use leptos::prelude::*;
use leptos::server_fn::codec::{GetUrl, Json};
use leptos_meta::Title;
use serde::{Deserialize, Serialize};

use super::desk::administer;
use super::{heading, roster};
use crate::files;
use crate::pages::{absolute, copy_field};
use crate::problem::{Problem, when_loaded};
#[cfg(feature = "ssr")]
use crate::request;
use crate::submission::Submission;
use crate::tournaments::times::time_zone;
use crate::widgets::field;
use crate::{browser, club_profile, viewer};

const MAX_LOGO_KIB: f64 = 750.0;

#[derive(Clone, Serialize, Deserialize)]
pub struct SetUp {
    profile: ClubProfile,
    registration: Registration,
    sends_mail: bool,
}

#[server(prefix = "/data", endpoint = "set-up", input = GetUrl)]
async fn load_set_up() -> Result<SetUp, Problem> {
    let club = request::club();
    let (profile, registration) = club.admin().set_up(&request::principal()).await?;
    Ok(SetUp { profile, registration, sends_mail: club.mail().is_on() })
}

/// The file is in base64. Without one, the logo is removed.
#[server(prefix = "/form", endpoint = "logo", input = Json, client = crate::client::PageClient)]
async fn set_logo(file: Option<String>) -> Result<(), Problem> {
    let file = file.as_deref().map(files::from_base64).transpose()?;
    Ok(request::club().identity().set_logo(&request::principal(), file).await?)
}

fn when_set_up(page: fn(SetUp) -> AnyView) -> AnyView {
    when_loaded(Resource::new(|| (), |()| load_set_up()), page)
}

#[component]
pub fn WelcomePage() -> impl IntoView {
    when_set_up(|SetUp { profile, registration, sends_mail }| {
        view! {
            <Title text="Set up your club" />
            <div class="page narrow">
                <h1>"Welcome, " {viewer::member().map(|viewer| viewer.name)}</h1>
                <p class="muted">"Three steps make this your club's site. All of it can be changed later, under Admin."</p>
                {looks("1. Your club", profile.clone())}
                {access("2. Who may join", registration, profile.members_only)}
                {roster::card("3. Invite your members", sends_mail, single_invitation())}
                <div class="buttons"><a class="button" href="/club">"Write the first news"</a> <a class="button primary" href="/">"Go to the site"</a></div>
            </div>
        }
        .into_any()
    })
}

#[component]
pub fn ClubPage() -> impl IntoView {
    when_set_up(|SetUp { profile, registration, .. }| {
        view! {
            <Title text="Admin" />
            <div class="page">
                {heading()}
                <div class="tiles wide">{looks("Your club", profile.clone())} {access("Who may join", registration, profile.members_only)}</div>
                <p class="muted">"News, the calendar and pages such as the rules are written on " <a class="link" href="/club">"the club's page"</a> "."</p>
            </div>
        }
        .into_any()
    })
}

#[component]
pub fn RosterPage() -> impl IntoView {
    when_set_up(|SetUp { sends_mail, .. }| {
        view! { <Title text="Admin" /> <div class="page">{heading()} {roster::card("Invite members", sends_mail, single_invitation())}</div> }.into_any()
    })
}

/// Brings the header and the colours up to date with what is stored.
async fn show_stored(shown: RwSignal<ClubProfile>) -> Result<ClubProfile, Problem> {
    let profile = load_set_up().await?.profile;
    if !profile.colour.is_empty() {
        browser::set_root_attribute("style", &format!("--club: {}", profile.colour));
    }
    shown.set(profile.clone());
    Ok(profile)
}

fn settings_of(name: String, colour: String, zone: String) -> [ClubSetting; 3] {
    [ClubSetting::Name(name), ClubSetting::Colour(colour), ClubSetting::TimeZone(zone)]
}

fn looks(title: &'static str, first: ClubProfile) -> AnyView {
    let [name, colour, zone] =
        [first.name.clone(), first.shown_colour().to_owned(), first.time_zone.clone()].map(RwSignal::new);
    let is_new = first.name.is_empty();
    Effect::new(move |_| is_new.then(|| zone.set(time_zone())));
    let (stored, shown, saving, logo) =
        (RwSignal::new(first), club_profile::get(), Submission::new(), Submission::new());
    saving.on_success(move |profile| stored.set(profile));
    logo.on_success(move |ClubProfile { has_logo, revision, .. }| {
        stored.update(|it| (it.has_logo, it.revision) = (has_logo, revision))
    });
    let save = move |event: SubmitEvent| {
        event.prevent_default();
        let seen = stored
            .with_untracked(|it| settings_of(it.name.clone(), it.shown_colour().to_owned(), it.time_zone.clone()));
        let typed = settings_of(name.get_untracked(), colour.get_untracked(), zone.get_untracked());
        let settings =
            typed.into_iter().filter(|it| !seen.contains(it) || *it == ClubSetting::Name(String::new())).collect();
        saving.send(async move {
            administer(AdminAction::SetUpClub { settings }).await?;
            show_stored(shown).await
        });
    };
    let send_logo = move |file: Option<web_sys::File>| {
        logo.send(async move {
            let file = match file {
                Some(file) => Some(files::to_base64(&files::read(file, "A logo", MAX_LOGO_KIB).await?)),
                None => None,
            };
            set_logo(file).await?;
            show_stored(shown).await
        });
    };
    view! {
        <section class="card stack">
            <h2>{title}</h2>
            <form on:submit=save>
                {field("The club's name", "text", "", name)}
                {field("Colour", "color", "Buttons take its hue, at a brightness that can be read.", colour)}
                {field("Time zone", "text", "For the calendar, as in Europe/Vienna.", zone)}
                {saving.problem()}
                <button class="button primary">"Save"</button>
            </form>
            <p class="notice" role="status">{move || saving.success().map(|_| "Saved.")}</p>
            <div class="logo-field">
                <img src=move || stored.read().icon_path(192) alt="The site's icon" />
                <label class="field">
                    "Logo" <input type="file" accept="image/png,image/jpeg" on:change=move |event| _ = files::take_chosen(&event).map(|file| send_logo(Some(file))) />
                </label>
            </div>
            <button type="button" class="button" hidden=move || !stored.read().has_logo on:click=move |_| send_logo(None)>"Remove the logo"</button>
            {logo.problem()}
        </section>
    }
    .into_any()
}

fn access(title: &'static str, registration: Registration, members_only: bool) -> AnyView {
    let (stored, submission) = (RwSignal::new((registration, members_only)), Submission::new());
    let send = move |action: AdminAction| {
        submission.send(async move {
            let outcome = administer(action).await;
            // Set again in any case, so that no control shows what was not saved.
            let fresh = load_set_up().await;
            stored.try_update(|stored| fresh.map(|fresh| *stored = (fresh.registration, fresh.profile.members_only)));
            outcome
        });
    };
    let option = move |(known, label, hint): (Registration, &'static str, &'static str)| {
        view! {
            <label class="switch">
                <input type="radio" name="registration" checked=known == registration prop:checked=move || stored.get().0 == known on:change=move |_| send(AdminAction::SetRegistration { registration: known }) />
                <span>{label} <small>{hint}</small></span>
            </label>
        }
    };
    let options = [
        (Registration::Open, "Anyone may sign up", "They see no juniors or real names until you approve them."),
        (Registration::Approval, "Anyone may ask", "They can log in once you have approved them."),
        (Registration::Invitation, "By invitation", "Only with a link from you."),
        (Registration::Closed, "Closed", "Only those on the roster who have not joined yet."),
    ];
    let close = move |event| {
        send(AdminAction::SetUpClub { settings: vec![ClubSetting::MembersOnly(event_target_checked(&event))] })
    };
    view! {
        <section class="card stack">
            <h2>{title}</h2>
            {options.map(option)}
            <hr />
            <label class="switch">
                <input type="checkbox" checked=members_only prop:checked=move || stored.get().1 on:change=close />
                <span>"For members only" <small>"Visitors see nothing but the login page."</small></span>
            </label>
            {submission.problem()}
        </section>
    }
    .into_any()
}

fn single_invitation() -> AnyView {
    let submission = Submission::<Option<String>>::new();
    let link = move || {
        let link = absolute(&submission.success()??);
        Some(copy_field("Pass this link on. It lets one adult sign up, and is not shown again.", move || link.clone()))
    };
    view! {
        <button type="button" class="button" on:click=move |_| submission.send(administer(AdminAction::Invite))>"Make an invitation"</button>
        {link} {submission.problem()}
    }
    .into_any()
}
