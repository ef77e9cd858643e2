//! The page of one challenge, which follows it until it has become a game or has gone.

use std::time::Duration;

use kempelen_game::club::{Challenge, ChallengeKind, ErrorKind};
use kempelen_game::view::Picture;
use kempelen_game::{GameId, GameKind, Side};
use leptos::prelude::*;
use leptos::server_fn::codec::GetUrl;
use leptos::task::spawn_local;
use leptos_meta::Title;
use leptos_router::NavigateOptions;
use leptos_router::components::Redirect;
use leptos_router::hooks::use_params_map;
use serde::{Deserialize, Serialize};

use super::{answers, terms};
use crate::inbox::{Inbox, is_viewer};
use crate::pages::{absolute, copy_field};
use crate::problem::{Problem, dead_end, when_loaded};
use crate::widgets::player_name;
use crate::{board, browser};

#[cfg(feature = "ssr")]
const GONE: &str = "This challenge has been declined or withdrawn, or has expired.";
const REFRESH: Duration = Duration::from_secs(2);

#[derive(Clone, PartialEq, Serialize, Deserialize)]
pub enum Stage {
    Open { challenge: Box<Challenge>, can_start: bool },
    Begun(GameId),
}

#[server(prefix = "/data", endpoint = "challenge", input = GetUrl)]
async fn load_challenge(id: String) -> Result<Stage, Problem> {
    use kempelen_club::{Error, Missing};

    let (club, id) = (crate::request::club(), id.parse().map_err(|_| Error::NotFound(Missing::Challenge))?);
    let open = async {
        let challenge = Box::new(club.challenges().find(id, crate::request::member().as_ref()).await?);
        let title = format!("{} invites you to play", challenge.from.identity);
        crate::club_profile::describe_link(
            title,
            challenge.terms.describe(),
            crate::request::club_profile().icon_path(512),
        );
        Ok(Stage::Open { challenge, can_start: club.challenges().can_start(id).await? })
    };
    match open.await {
        Err(Error::NotFound(_)) if club.games().stored(id).await.is_ok() => Ok(Stage::Begun(id)),
        Err(gone @ Error::NotFound(_)) => Err(Problem { error: GONE.to_owned(), ..gone.into() }),
        stage => Ok(stage?),
    }
}

#[component]
pub fn ChallengePage() -> impl IntoView {
    let params = use_params_map();
    when_loaded(Resource::new(move || params.read().get("id").unwrap_or_default(), load_challenge), page)
}

fn page(first: Stage) -> AnyView {
    let latest = RwSignal::new(Ok::<_, Problem>(first));
    let stage = Memo::new(move |_| latest.get());
    let refresh = move || {
        if let Some(Ok(Stage::Open { challenge, .. })) = stage.try_get_untracked() {
            spawn_local(async move {
                let fresh = load_challenge(challenge.id.to_string()).await;
                if fresh.as_ref().err().is_none_or(|problem| problem.kind == Some(ErrorKind::NotFound)) {
                    latest.try_set(fresh);
                }
            });
        }
    };
    browser::every(REFRESH, refresh);
    let inbox = Inbox::get();
    Effect::watch(move || inbox.challenges.track(), move |(), _, _| refresh(), false);
    (move || match stage.get() {
        Ok(Stage::Open { challenge, can_start }) => invitation(&challenge, can_start),
        Ok(Stage::Begun(game)) => {
            let options = NavigateOptions { replace: true, ..NavigateOptions::default() };
            view! { <Redirect path=format!("/{game}") options /> }.into_any()
        }
        Err(gone) => dead_end(gone),
    })
    .into_any()
}

fn invitation(challenge: &Challenge, can_start: bool) -> AnyView {
    let (id, maker, is_own) = (challenge.id, &challenge.from.identity, is_viewer(&challenge.from));
    let is_open = challenge.kind == ChallengeKind::Open;
    let title = match is_own {
        _ if is_open => format!("{maker} has set up a game for two players"),
        true => "Waiting for an opponent".to_owned(),
        false => format!("{maker} invites you to play"),
    };
    let link = (is_own && challenge.kind != ChallengeKind::Direct).then(|| {
        let label = match is_open {
            true => "Send this link to both players.",
            false if challenge.terms.days.is_some() => "Send this link. The first to accept it plays you.",
            false => "Send this link, and keep the site open. The first to accept it plays you.",
        };
        copy_field(label, move || absolute(&format!("/challenge/{id}")))
    });
    let picture = challenge.terms.fen.as_ref().and_then(|fen| match challenge.terms.kind {
        GameKind::Chess => Some(Picture::Chess { fen: fen.parse().ok()?, last_move: None }),
        GameKind::Checkers => Some(Picture::Checkers { fen: fen.parse().ok()?, last_move: None }),
    });
    let position = picture.map(|picture| board::picture(Signal::stored(picture), Side::White));
    let way_on = match is_own || can_start {
        true => answers(challenge),
        false => {
            let words =
                format!("{maker} is not on the site at the moment. You can accept here as soon as they are back.");
            view! { <p class="notice" role="status">{words}</p> }.into_any()
        }
    };
    view! {
        <Title text=title.clone() />
        <section class="card account-card invitation">
            <h1>{title}</h1>
            <div>{player_name(&challenge.from, None)} <p class="muted">{terms(challenge)}</p></div>
            {position} {link} {way_on}
        </section>
    }
    .into_any()
}
