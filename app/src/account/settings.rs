//! A member's own settings.

use kempelen_game::club::{
    AccessView, AccountRequest, AccountView, BoardColours, Holiday, Preference, Preferences, Scope,
};
use leptos::ev::SubmitEvent;
use leptos::prelude::*;
use leptos::server_fn::codec::{GetUrl, Json};
use leptos_meta::Title;

use crate::correspondence::holiday_card;
use crate::pages::{confirm, copy_field, date};
use crate::problem::{Problem, when_loaded};
#[cfg(feature = "ssr")]
use crate::request;
use crate::submission::Submission;
use crate::widgets::{choice, field, icon, switch};

/// With their holiday, and whether the site sends mail.
#[server(prefix = "/data", endpoint = "account", input = GetUrl)]
async fn load_account() -> Result<(AccountView, Holiday, bool), Problem> {
    let (club, member) = (request::club(), request::require_member()?);
    Ok((club.accounts().account(&member).await?, club.correspondence().holiday(&member).await?, club.mail().is_on()))
}

#[server(prefix = "/form", endpoint = "account", input = Json, client = crate::client::PageClient)]
pub async fn change_account(request: AccountRequest) -> Result<Option<String>, Problem> {
    Ok(request::club().accounts().change_account(&request::require_member()?, request).await?)
}

#[server(prefix = "/form", endpoint = "delete-account", client = crate::client::PageClient)]
async fn delete_account(password: String) -> Result<(), Problem> {
    Ok(request::club().personal_data().delete_own_account(&request::require_member()?, &password).await?)
}

#[component]
pub fn SettingsPage() -> impl IntoView {
    when_loaded(Resource::new(|| (), |()| load_account()), |(first, holiday, sends_mail)| {
        let (name, account) =
            (crate::viewer::member().map(|viewer| viewer.name).unwrap_or_default(), RwSignal::new(first));
        view! {
            <Title text="Settings" />
            <div class="page narrow">
                <h1>"Settings"</h1>
                {board(account.read_untracked().preferences)} {details(account, sends_mail)} {holiday_card(holiday)} {blocks(account)}
                {password(account)} {sessions(account)} {tokens(account)} {data(&name)}
            </div>
        }
        .into_any()
    })
}

/// Sends one card's requests, and brings the account up to date after each.
#[derive(Clone, Copy)]
struct Changer {
    submission: Submission<Option<String>>,
    account: RwSignal<AccountView>,
}

impl Changer {
    fn new(account: RwSignal<AccountView>) -> Changer {
        Changer { submission: Submission::new(), account }
    }

    fn send(self, request: AccountRequest) {
        self.submission.send(async move {
            let outcome = change_account(request).await;
            load_account().await.map(|(fresh, ..)| self.account.try_set(fresh)).ok();
            outcome
        });
    }

    fn on_submit(self, request: impl Fn() -> Option<AccountRequest> + 'static) -> impl Fn(SubmitEvent) + 'static {
        move |event| {
            event.prevent_default();
            untrack(&request).into_iter().for_each(|request| self.send(request));
        }
    }

    fn succeeded(self) -> bool {
        self.submission.success().is_some()
    }

    fn card(self, title: &'static str, content: AnyView) -> AnyView {
        card(title, content, self.submission.problem())
    }
}

fn card(title: &'static str, content: AnyView, problem: AnyView) -> AnyView {
    view! { <section class="card stack"><h2>{title}</h2> {content} {problem}</section> }.into_any()
}

fn password_field(label: &'static str, autocomplete: &'static str, value: RwSignal<String>) -> AnyView {
    view! { <label class="field">{label} <input type="password" required autocomplete=autocomplete bind:value=value /></label> }.into_any()
}

/// Saves a control's value whenever it changes, and puts the saved one back if that fails.
pub fn saved_at_once<T>(value: RwSignal<T>, preference: fn(T) -> Preference) -> AnyView
where
    T: Clone + PartialEq + Send + Sync + 'static,
{
    let (submission, saved, current) =
        (Submission::new(), StoredValue::new(value.get_untracked()), crate::viewer::preferences());
    // It may change again while a request is under way.
    let save = move || async move {
        while let Some(wanted) = value.try_get_untracked().filter(|wanted| *wanted != *saved.read_value()) {
            let preference = preference(wanted.clone());
            let outcome = change_account(AccountRequest::SetPreference { preference }).await;
            outcome.inspect_err(|_| _ = saved.try_get_value().map(|saved| value.set(saved)))?;
            saved.try_set_value(wanted);
            current.update(|preferences| preferences.set(preference));
        }
        Ok(())
    };
    let is_unsaved = move || *value.read() != *saved.read_value();
    Effect::watch(is_unsaved, move |&is_unsaved, _, _| _ = is_unsaved.then(|| submission.send(save())), false);
    submission.problem()
}

fn board(first: Preferences) -> AnyView {
    let colours = RwSignal::new(first.colours.key().to_owned());
    let chosen_colours = |key: String| {
        Preference::Colours(BoardColours::ALL.into_iter().find(|known| known.key() == key).unwrap_or_default())
    };
    let option = move |label, is_on: bool, preference: fn(bool) -> Preference| {
        let is_on = RwSignal::new(is_on);
        (switch(label, is_on), saved_at_once(is_on, preference))
    };
    let swatch = |known: BoardColours| {
        let face =
            view! { <span class=format!("board swatch colours-{}", known.key())></span> <small>{known.key()}</small> };
        choice("colours", known.key().to_owned(), colours, face.into_any())
    };
    let content = view! {
        <fieldset><legend>"Colours"</legend><div class="choices">{BoardColours::ALL.map(swatch)}</div></fieldset>
        {saved_at_once(colours, chosen_colours)}
        {option("Show where a piece can go", first.move_hints, Preference::MoveHints)}
        {option("Show coordinates", first.coordinates, Preference::Coordinates)}
        {option("Slide the pieces", first.animation, Preference::Animation)}
        {option("Allow premoves", first.premoves, Preference::Premoves)}
        {option("Always promote to a queen", first.always_queen, Preference::AlwaysQueen)}
    };
    card("Board", content.into_any(), ().into_any())
}

fn details(account: RwSignal<AccountView>, sends_mail: bool) -> AnyView {
    let AccountView { details: first, preferences, .. } = account.get_untracked();
    if first.junior {
        let guardian = if first.guardian.is_empty() {
            "an admin".to_owned()
        } else {
            format!("your guardian, {},", first.guardian)
        };
        let words = format!(
            "This is a junior's account. Only the club's members can see it, and {guardian} can read its chat."
        );
        return card(
            "About you",
            view! { <p>{first.real_name}</p> <p class="muted">{words}</p> }.into_any(),
            ().into_any(),
        );
    }
    let changer = Changer::new(account);
    let [name, email, password] = [first.real_name, first.email, String::new()].map(RwSignal::new);
    let reminders = RwSignal::new(preferences.mail_reminders);
    let by_mail = sends_mail.then(|| view! {
        <form on:submit=changer.on_submit(move || Some(AccountRequest::SetEmail { email: email.get(), password: password.get() }))>
            {field("Email address", "email", "For a forgotten password, and for reminders. Only admins see it.", email)}
            {password_field("Confirm with your password", "current-password", password)}
            <button class="button">"Save the address"</button>
        </form>
        {switch("Mail me when time is short in a slow game", reminders)} {saved_at_once(reminders, Preference::MailReminders)}
    });
    let content = view! {
        <form on:submit=changer.on_submit(move || Some(AccountRequest::SetRealName { name: name.get() }))>
            {field("Real name", "text", "Only members whom the club has approved see it.", name)}
            <button class="button">"Save the name"</button>
        </form>
        {by_mail}
        <p class="notice" role="status">{move || changer.succeeded().then_some("Saved.")}</p>
    };
    changer.card("About you", content.into_any())
}

fn blocks(account: RwSignal<AccountView>) -> AnyView {
    let changer = Changer::new(account);
    let row = move |name: String| {
        let request = AccountRequest::Block { name: name.clone(), blocked: false };
        view! { <li><span>{name}</span> <button type="button" class="button" on:click=move |_| changer.send(request.clone())>"Unblock"</button></li> }
    };
    let list = view! { <ul class="rows">{move || account.get().blocked.into_iter().map(row).collect_view()}</ul> };
    view! { <div hidden=move || account.read().blocked.is_empty()>{changer.card("Blocked members", list.into_any())}</div> }.into_any()
}

fn password(account: RwSignal<AccountView>) -> AnyView {
    let (changer, old, new) = (Changer::new(account), RwSignal::new(String::new()), RwSignal::new(String::new()));
    let content = view! {
        <form on:submit=changer.on_submit(move || Some(AccountRequest::ChangePassword { old: old.get(), new: new.get() }))>
            {password_field("Current password", "current-password", old)}
            {password_field("New password", "new-password", new)}
            <button class="button">"Change password"</button>
        </form>
        <p class="notice" role="status">{move || changer.succeeded().then_some("Your password is changed, and your other sessions have ended.")}</p>
    };
    changer.card("Password", content.into_any())
}

fn access_list(changer: Changer, list: impl Fn() -> Vec<AccessView> + Send + 'static, verb: &'static str) -> AnyView {
    let row = move |AccessView { id, description, scopes, created_at, is_current }| {
        let question = format!("{verb} “{description}”? That cannot be undone.");
        let revoke = move |_| {
            if confirm(&question) {
                changer.send(AccountRequest::Revoke { id: id.clone() });
            }
        };
        let action = match is_current {
            true => view! { <span class="state">"This one"</span> }.into_any(),
            false => view! { <button type="button" class="button" on:click=revoke>{verb}</button> }.into_any(),
        };
        let details =
            scopes.iter().fold(format!("Since {}", date(created_at)), |text, scope| text + " · " + scope.key());
        view! { <li><span><strong>{description}</strong> <small>{details}</small></span> {action}</li> }
    };
    view! { <ul class="rows">{move || list().into_iter().map(row).collect_view()}</ul> }.into_any()
}

fn sessions(account: RwSignal<AccountView>) -> AnyView {
    let changer = Changer::new(account);
    changer.card("Where you are logged in", access_list(changer, move || account.read().sessions.clone(), "End"))
}

fn tokens(account: RwSignal<AccountView>) -> AnyView {
    let (changer, description) = (Changer::new(account), RwSignal::new(String::new()));
    let granted = Scope::ALL.map(|scope| (scope, RwSignal::new(scope != Scope::BotPlay)));
    let request = move || {
        let scopes = granted.iter().filter(|(_, is_on)| is_on.get()).map(|(scope, _)| *scope).collect();
        Some(AccountRequest::CreateToken { description: description.get(), scopes })
    };
    let secret = move || {
        let token = changer.submission.success()??;
        Some(copy_field("Your new token. Copy it now: it is not shown again.", move || token.clone()))
    };
    let content = view! {
        <p class="muted">"A token lets a program that speaks the Lichess API act as you. Keep it as secret as a password."</p>
        {access_list(changer, move || account.read().tokens.clone(), "Revoke")}
        <form on:submit=changer.on_submit(request)>
            <label class="field">"What is it for?" <input required bind:value=description /></label>
            <div class="buttons">{granted.map(|(scope, is_on)| switch(scope.key(), is_on))}</div>
            <button class="button">"Create a token"</button>
        </form>
        {secret}
    };
    changer.card("API tokens", content.into_any())
}

fn data(name: &str) -> AnyView {
    let (deletion, password) = (Submission::new(), RwSignal::new(String::new()));
    deletion.on_success(|()| _ = window().location().set_href("/"));
    let question = format!("Delete the account {name} for good?");
    let delete = move |event: SubmitEvent| {
        event.prevent_default();
        if confirm(&question) {
            deletion.send(delete_account(password.get_untracked()));
        }
    };
    let content = view! {
        <div class="buttons">
            <a class="button" href="/account/export" download=format!("{name}.json")>{icon(icondata_lu::LuDownload)} "Download my data"</a>
        </div>
        <p class="muted">"Deleting your account cannot be undone. Your games stay, with no name on them. Games that you imported are deleted."</p>
        <form on:submit=delete>
            {password_field("Your password, to confirm", "current-password", password)}
            <button class="button danger">"Delete my account"</button>
        </form>
    };
    card("Your data", content.into_any(), deletion.problem())
}
