//! The page of a member's notifications, where they also ask for push messages.

use js_sys::{Array, Function, Promise, Reflect};
use kempelen_game::club::{InboxRequest, InboxView, Notification};
use leptos::prelude::*;
use leptos::server_fn::codec::{GetUrl, Json};
use leptos::task::spawn_local;
use leptos_meta::Title;
use wasm_bindgen::JsValue;
use wasm_bindgen_futures::JsFuture;

use crate::inbox::Inbox;
use crate::problem::{Problem, when_loaded};
#[cfg(feature = "ssr")]
use crate::request::{club, require_member};
use crate::submission::Submission;
use crate::tournaments::times::local_time;

#[server(prefix = "/data", endpoint = "inbox", input = GetUrl)]
async fn load_inbox() -> Result<InboxView, Problem> {
    Ok(club().inbox().view(&require_member()?).await?)
}

#[server(prefix = "/form", endpoint = "inbox", input = Json, client = crate::client::PageClient)]
async fn ask_inbox(request: InboxRequest) -> Result<(), Problem> {
    Ok(club().inbox().ask(&require_member()?, request).await?)
}

#[component]
pub fn InboxPage() -> impl IntoView {
    when_loaded(Resource::new(|| (), |()| load_inbox()), page)
}

fn page(InboxView { notifications, push_key, is_push_on }: InboxView) -> AnyView {
    let (listed, unread) = (RwSignal::new(notifications), Inbox::get().unread);
    // What is on the screen has been read. It stays marked as new until the page is left.
    Effect::new(move || {
        if let Some(up_to) = listed.read().iter().find(|it| !it.is_read).map(|it| it.at) {
            spawn_local(async move { drop(ask_inbox(InboxRequest::MarkRead { up_to }).await) });
        }
    });
    let refresh = move |&count: &usize, _: Option<&usize>, _| {
        if count > 0 && !document().hidden() {
            spawn_local(async move { drop(load_inbox().await.map(|fresh| listed.try_set(fresh.notifications))) });
        }
    };
    Effect::watch(move || unread.get(), refresh, false);
    let row = |notification: Notification| {
        view! {
            <li>
                <a class="tournament-link" href=notification.path()><strong>{notification.words()}</strong> <small>{local_time(notification.at)}</small></a>
                {(!notification.is_read).then(|| view! { <span class="state">"New"</span> })}
            </li>
        }
    };
    view! {
        <Title text="Inbox" />
        <div class="page narrow">
            <h1>"Inbox"</h1>
            <p class="empty" hidden=move || !listed.read().is_empty()>"Nothing is waiting for you."</p>
            <ul class="card rows" hidden=move || listed.read().is_empty()><For each=move || listed.get() key=|it| (it.id, it.at.0) children=row /></ul>
            {push_card(push_key, is_push_on)}
        </div>
    }
    .into_any()
}

fn push_card(key: String, is_on: bool) -> AnyView {
    let (is_on, submission, key) = (RwSignal::new(is_on), Submission::new(), StoredValue::new(key));
    submission.on_success(move |is_now_on| is_on.set(is_now_on));
    let switch = move |_| match is_on.get_untracked() {
        true => submission.send(async { ask_inbox(InboxRequest::StopPush).await.map(|()| false) }),
        false => {
            // Safari asks for permission only during the click itself.
            let subscribing = subscribe(&key.read_value());
            submission.send(async move { ask_inbox(subscribing.await?).await.map(|()| true) });
        }
    };
    view! {
        <section class="card stack">
            <h2>"Push messages"</h2>
            <p class="muted">"This device can tell you of your turn, a challenge, a free robot or a new round while the site is closed. Logging out ends that."</p>
            <button type="button" class="button" class:primary=move || !is_on.get() on:click=switch>
                {move || if is_on.get() { "Turn them off on this device" } else { "Turn them on for this device" }}
            </button>
            {submission.problem()}
        </section>
    }
    .into_any()
}

/// By `subscribeToPush` in `scripts/installation.js`.
fn subscribe(key: &str) -> impl Future<Output = Result<InboxRequest, Problem>> + use<> {
    let called = Reflect::get(&window(), &"subscribeToPush".into())
        .and_then(|it| Function::from(it).call1(&JsValue::NULL, &key.into()));
    async move {
        let answer = async { JsFuture::from(Promise::from(called?)).await }.await;
        let parts = Array::from(&answer.map_err(|why| Problem::new(why.as_string().unwrap_or_default()))?);
        let [endpoint, public_key, auth] = [0, 1, 2].map(|place| parts.get(place).as_string().unwrap_or_default());
        Ok(InboxRequest::StartPush { endpoint, public_key, auth })
    }
}
