//! The place beside the board where a player is asked one thing at a time. With no question, it has the headline.

use std::time::Duration;

use kempelen_game::protocol::ClientMessage;
use kempelen_game::{Action, Hold, Millis, Timestamp};
use leptos::html::Div;
use leptos::prelude::*;

use super::headline::headline;
use super::session::Session;
use crate::browser;
use crate::browser::socket::Connectivity;
use crate::browser::sound::{self, Sound};

/// A question that has only just appeared takes no answer, since the tap was meant for what was there before.
const READING_TIME: Duration = Duration::from_millis(400);

#[derive(Clone, Copy, PartialEq, Eq)]
enum Question {
    Resignation,
    Draw,
    Takeback,
    Pause,
    PlayOn,
    Claim,
    Rematch,
}

/// A button's label, and what it sends.
type Answer = (&'static str, Option<ClientMessage>);

impl Question {
    fn words(self) -> (&'static str, [Answer; 2]) {
        use Action::*;
        let act = |label, action| (label, Some(ClientMessage::Action(action)));
        match self {
            Question::Resignation => ("Resign this game?", [act("Yes, resign", Resign), ("Keep playing", None)]),
            Question::Draw => {
                ("Your opponent offers a draw", [act("Accept the draw", AcceptDraw), act("Decline", DeclineDraw)])
            }
            Question::Takeback => (
                "Your opponent asks for a takeback",
                [act("Allow the takeback", AcceptTakeback), act("Decline", DeclineTakeback)],
            ),
            Question::Pause => {
                ("Your opponent asks to pause", [act("Accept the pause", AcceptPause), act("Decline", DeclinePause)])
            }
            Question::PlayOn => {
                ("Your opponent asks to play on", [act("Play on", AcceptPause), act("Decline", DeclinePause)])
            }
            Question::Claim => {
                ("Your opponent has left", [act("Claim the win", ClaimWin), act("Call it a draw", ClaimDraw)])
            }
            Question::Rematch => (
                "Your opponent offers a rematch",
                [
                    ("Accept the rematch", Some(ClientMessage::Rematch)),
                    ("Decline", Some(ClientMessage::DeclineRematch)),
                ],
            ),
        }
    }
}

pub fn prompt(session: Session, is_resigning: RwSignal<bool>) -> AnyView {
    let now = RwSignal::new(Timestamp::default());
    browser::every(Duration::from_millis(250), move || now.set(browser::now()));
    // The question that is shown stays until it is answered, whatever else is asked meanwhile.
    let question = Memo::new(move |shown: Option<&Option<Question>>| {
        if is_resigning.get() && session.is_playing() {
            return Some(Question::Resignation);
        }
        let open = open_questions(session, now.get());
        shown.copied().flatten().filter(|shown| open.contains(shown)).or(open.first().copied())
    });
    view! {
        <div class="game-prompt">
            <div class="state-line" class:visually-hidden=move || question.get().is_some()>{headline(session, now.into())}</div>
            {move || question.get().map(|question| ask(session, question, is_resigning))}
        </div>
    }
    .into_any()
}

fn open_questions(session: Session, now: Timestamp) -> Vec<Question> {
    let is_cut_off = session.socket.link.get() == Connectivity::Reconnecting || session.overdue_move().is_some();
    let Some(you) = session.you.get().filter(|_| !is_cut_off) else { return Vec::new() };
    let (status, opponent) = (session.status.get(), Some(!you));
    let pause = if status.hold == Some(Hold::Agreed) { Question::PlayOn } else { Question::Pause };
    let questions = [
        (Question::Draw, status.offers.draw == opponent),
        (Question::Takeback, status.offers.takeback == opponent),
        (pause, status.offers.pause == opponent),
        (Question::Claim, session.claim(now).is_some_and(|claim| claim.by == you && claim.wait == Millis::ZERO)),
        (Question::Rematch, status.rematch_offer == opponent),
    ];
    questions.into_iter().filter(|(_, is_open)| *is_open).map(|(question, _)| question).collect()
}

fn ask(session: Session, question: Question, is_resigning: RwSignal<bool>) -> AnyView {
    let (is_own, group) = (question == Question::Resignation, NodeRef::<Div>::new());
    let is_ready = RwSignal::new(is_own);
    group.on_load(move |group| {
        if is_own {
            request_animation_frame(move || _ = group.focus());
        } else {
            sound::play(Sound::Prompt);
            set_timeout(move || _ = is_ready.try_set(true), READING_TIME);
        }
    });
    let (words, [yes, no]) = question.words();
    let button = move |class: &'static str, (label, message): Answer| {
        let press = move |_| {
            message.clone().into_iter().for_each(|message| session.request(message));
            is_resigning.set(false);
        };
        view! {
            <button type="button" class=class aria-disabled=move || (!is_ready.get()).to_string() on:click=press>{label}</button>
        }
    };
    view! {
        <div class="question" role="group" aria-label=words tabindex="-1" node_ref=group>
            <strong>{words}</strong>
            {button(if is_own { "button danger" } else { "button primary" }, yes)}
            {button("button", no)}
        </div>
    }
    .into_any()
}
