//! Challenges between members: the page of one, and the tray that follows a member around the site.

mod tray;

use icondata_lu as icons;
use kempelen_game::club::{Challenge, ChallengeAnswer, ChallengeKind};
use kempelen_game::view::PlayerView;
use kempelen_game::{GameId, Side};
use leptos::prelude::*;
use leptos::server_fn::codec::{GetUrl, Json};
use leptos_meta::Title;
use leptos_router::components::Redirect;
use leptos_router::hooks::{use_navigate, use_params_map};

pub use self::tray::Tray;
use crate::board::Diagram;
use crate::pages::{absolute, copy_field};
use crate::problem::{Problem, problem_of, when_loaded};
#[cfg(feature = "ssr")]
use crate::request;
use crate::viewer;
use crate::widgets::{button, player_name, primary_button};

/// The challenge, or the game that it has become.
#[server(prefix = "/data", endpoint = "challenge", input = GetUrl)]
async fn load_challenge(id: String) -> Result<Result<Challenge, GameId>, Problem> {
    let id = id.parse().map_err(|_| kempelen_club::Error::NotFound(kempelen_club::Missing::Challenge))?;
    match request::club().games().stored(id).await {
        Ok(_) => Ok(Err(id)),
        Err(_) => Ok(Ok(request::club().challenges().find(id).await?)),
    }
}

/// Returns the game, if the answer began one.
#[server(prefix = "/form", endpoint = "challenge", input = Json, client = crate::client::PageClient)]
async fn answer_challenge(id: GameId, answer: ChallengeAnswer) -> Result<Option<GameId>, Problem> {
    let game = (answer == ChallengeAnswer::Accept).then_some(id);
    request::club().challenges().answer(&request::require_member()?, id, answer).await?;
    Ok(game)
}

/// Answers challenges, and goes to the game when one is accepted.
#[derive(Clone, Copy)]
pub struct Answerer(ServerAction<AnswerChallenge>);

impl Answerer {
    pub fn new() -> Answerer {
        let (action, navigate) = (ServerAction::<AnswerChallenge>::new(), use_navigate());
        Effect::new(move || {
            if let Some(Ok(Some(game))) = action.value().get() {
                navigate(&format!("/{game}"), Default::default());
            }
        });
        Answerer(action)
    }

    /// What the viewer can do about the challenge.
    pub fn buttons(self, challenge: &Challenge) -> AnyView {
        let id = challenge.id;
        let send = move |answer: ChallengeAnswer| {
            move || drop(self.0.dispatch(AnswerChallenge { id, answer: answer.clone() }))
        };
        let accept = || primary_button(icons::LuCheck, "Accept", send(ChallengeAnswer::Accept));
        let buttons = match &challenge.to {
            _ if viewer::member().is_none() => {
                view! { <a class="button primary" href=format!("/login?next=/challenge/{id}")>"Log in to play"</a> }
                    .into_any()
            }
            _ if is_viewer(&challenge.from) => button(icons::LuX, "Cancel", send(ChallengeAnswer::Cancel)),
            Some(to) if is_viewer(to) => {
                (accept(), button(icons::LuX, "Decline", send(ChallengeAnswer::Decline { reason: None }))).into_any()
            }
            Some(_) => ().into_any(),
            None => accept(),
        };
        view! { <div class="buttons">{buttons}</div> }.into_any()
    }

    pub fn problem(self) -> AnyView {
        problem_of(self.0.value().into())
    }
}

fn is_viewer(player: &PlayerView) -> bool {
    viewer::member().is_some_and(|viewer| viewer.name == player.identity.to_string())
}

/// The terms, with what is particular to the challenge's maker.
pub fn terms(Challenge { terms, from, .. }: &Challenge) -> String {
    let side = terms.side.map(|side| format!(" · {} plays {side}", from.identity));
    let odds = terms
        .own_clock
        .map(|clock| format!(" · {} has {}:{:02}", from.identity, clock.0 / 60_000, clock.0 / 1000 % 60));
    format!("{}{}{}", terms.describe(), side.unwrap_or_default(), odds.unwrap_or_default())
}

#[component]
pub fn ChallengePage() -> impl IntoView {
    let params = use_params_map();
    when_loaded(Resource::new(move || params.read().get("id").unwrap_or_default(), load_challenge), |found| match found
    {
        Ok(challenge) => invitation(&challenge),
        Err(game) => view! { <Redirect path=format!("/{game}") /> }.into_any(),
    })
}

fn invitation(challenge: &Challenge) -> AnyView {
    let (answerer, id) = (Answerer::new(), challenge.id);
    let is_own = is_viewer(&challenge.from);
    let title = if is_own {
        "Waiting for an opponent".to_owned()
    } else {
        format!("{} invites you to play", challenge.from.identity)
    };
    let link = (is_own && challenge.kind != ChallengeKind::Direct).then(|| {
        copy_field("Send this link. The first to accept it plays you.", move || absolute(&format!("/challenge/{id}")))
    });
    let position = challenge.terms.fen.as_ref().and_then(|fen| fen.parse::<shakmaty::fen::Fen>().ok()).map(|fen| {
        view! { <Diagram board=Signal::stored(fen.into_setup().board) last_move=Signal::stored(None) orientation=Side::White /> }
    });
    let is_withdrawn = move || matches!(*answerer.0.value().read(), Some(Ok(None)));
    view! {
        <Title text=title.clone() />
        <section class="card account-card invitation">
            <h1>{title}</h1>
            <div>{player_name(&challenge.from, None)} <p class="muted">{terms(challenge)}</p></div>
            {position} {link} {answerer.buttons(challenge)} {answerer.problem()}
            {move || is_withdrawn().then(|| view! { <Redirect path="/" /> })}
        </section>
    }
    .into_any()
}
