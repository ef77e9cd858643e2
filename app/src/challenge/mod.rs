//! Challenges between members: how one is described and answered, wherever it is shown.

mod page;
mod tray;

use icondata_lu as icons;
use kempelen_game::club::{Challenge, ChallengeAnswer, ChallengeKind};
use kempelen_game::{GameId, Side};
use leptos::prelude::*;
use leptos::server_fn::codec::Json;
use leptos_router::NavigateOptions;
use leptos_router::hooks::{use_location, use_navigate, use_query_map};

pub use self::page::ChallengePage;
pub use self::tray::{Tray, card};
use crate::inbox::is_viewer;
use crate::problem::Problem;
use crate::submission::Submission;
use crate::viewer;
use crate::widgets::{button, primary_button};

/// Returns the game, if the answer began one.
#[server(prefix = "/form", endpoint = "challenge", input = Json, client = crate::client::PageClient)]
async fn answer_challenge(id: GameId, answer: ChallengeAnswer) -> Result<Option<GameId>, Problem> {
    let (club, member) = (crate::request::club(), crate::request::require_member()?);
    let game = (answer == ChallengeAnswer::Accept).then_some(id);
    if game.is_some() && matches!(club.challenges().can_start(id).await, Ok(false)) {
        return Err(kempelen_club::Error::from(kempelen_club::Forbidden::ChallengerAway).into());
    }
    club.challenges().answer(&member, id, answer).await?;
    Ok(game)
}

/// Goes to a game. It takes the place of its challenge's page in the history, or Back would lead here again.
fn game_opener() -> impl Fn(GameId) + Clone {
    let (navigate, here) = (use_navigate(), use_location().pathname);
    move |game| {
        let replace = here.read_untracked().ends_with(game.as_str());
        navigate(&format!("/{game}"), NavigateOptions { replace, ..NavigateOptions::default() });
    }
}

/// What the viewer can do about the challenge.
pub fn answers(challenge: &Challenge) -> AnyView {
    let (id, submission, open_game) = (challenge.id, Submission::new(), StoredValue::new(game_opener()));
    let send = move |answer: ChallengeAnswer| {
        move || {
            // The challenge's card may be gone by the time that the answer comes.
            let (answering, open_game) = (answer_challenge(id, answer.clone()), open_game.get_value());
            submission.send(async move { answering.await.map(|game| game.into_iter().for_each(open_game)) });
        }
    };
    let accept = || primary_button(icons::LuCheck, "Accept", send(ChallengeAnswer::Accept));
    let (is_own, cancel) = (is_viewer(&challenge.from), || button(icons::LuX, "Cancel", send(ChallengeAnswer::Cancel)));
    let buttons = match &challenge.to {
        _ if viewer::member().is_none() => {
            view! { <a class="button primary" href=format!("/login?next=/challenge/{id}")>"Log in to play"</a> }
                .into_any()
        }
        _ if challenge.kind == ChallengeKind::Open => {
            let color = use_query_map().read_untracked().get("color");
            let side = Side::BOTH.into_iter().find(|side| color.as_deref() == Some(side.key()));
            (primary_button(icons::LuCheck, "Join", send(ChallengeAnswer::Join { side })), is_own.then(cancel))
                .into_any()
        }
        _ if is_own => cancel(),
        Some(to) if is_viewer(to) => {
            (accept(), button(icons::LuX, "Decline", send(ChallengeAnswer::Decline { reason: None }))).into_any()
        }
        Some(_) => ().into_any(),
        None => accept(),
    };
    view! { <div class="buttons">{buttons}</div> {submission.problem()} }.into_any()
}

/// The terms, with what is particular to the challenge's maker.
pub fn terms(Challenge { terms, from, .. }: &Challenge) -> String {
    let side = terms.side.map(|side| format!(" · {} plays {side}", from.identity));
    let odds = terms
        .own_clock
        .map(|clock| format!(" · {} has {}:{:02}", from.identity, clock.0 / 60_000, clock.0 / 1000 % 60));
    format!("{}{}{}", terms.describe(), side.unwrap_or_default(), odds.unwrap_or_default())
}
