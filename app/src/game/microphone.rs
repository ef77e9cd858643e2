//! Playing by voice, and having the moves read aloud.

use std::time::Duration;

use icondata_lu as icons;
use kempelen_game::speech::{Command, Dialogue, Event, Expects, Prompt};
use kempelen_game::{Action, Millis, Ply, Timestamp};
use leptos::prelude::*;
use send_wrapper::SendWrapper;
use shakmaty::Move;

use super::session::Session;
use super::voice::move_in_words;
use crate::board::Control;
use crate::browser;
use crate::browser::speech::{self, Heard, Listening};
use crate::widgets::{button, icon, primary_button};

/// Short enough that the gap between one utterance's recogniser and the next loses no word.
const TICK: Duration = Duration::from_millis(100);
/// The page's voice rings on in the room, and in a wireless speaker's buffer.
const ECHO: Millis = Millis(400);
/// Longer than anything the page says. Chrome can claim to be speaking for ever, which would leave the page deaf.
const LONGEST_SPEECH: Millis = Millis::seconds(15);
/// A recogniser that gives up at once is not started more often than this.
const RESTART_PERIOD: Millis = Millis(500);
/// A move and its reply can arrive together. More than that is a page catching up.
const MOST_MOVES_READ: usize = 2;
const ALOUD_KEY: &str = "read-aloud";

#[derive(Clone, Copy)]
struct Microphone {
    session: Session,
    is_on: RwSignal<bool>,
    is_aloud: RwSignal<bool>,
    dialogue: StoredValue<Dialogue>,
    prompt: RwSignal<Prompt>,
    seconds_left: RwSignal<i64>,
    /// The last utterance, so that the player can see why nothing happened.
    transcript: RwSignal<String>,
    problem: RwSignal<&'static str>,
    ear: StoredValue<Ear>,
}

#[derive(Default)]
struct Ear {
    listening: Option<SendWrapper<Listening>>,
    has_ended: bool,
    opens_at: Timestamp,
    /// When the page last gave its voice something to say, until the voice falls silent.
    spoke_at: Option<Timestamp>,
}

pub fn panel(session: Session) -> AnyView {
    let microphone = Microphone {
        session,
        is_on: RwSignal::new(false),
        is_aloud: RwSignal::new(false),
        dialogue: StoredValue::default(),
        prompt: RwSignal::default(),
        seconds_left: RwSignal::new(0),
        transcript: RwSignal::default(),
        problem: RwSignal::new(""),
        ear: StoredValue::default(),
    };
    let Microphone { is_on, is_aloud, prompt, transcript, problem, .. } = microphone;
    // The server cannot know what the browser has, so the buttons come after hydration.
    let (can_listen, can_speak) = (RwSignal::new(false), RwSignal::new(false));
    Effect::new(move || {
        can_listen.set(speech::can_listen());
        can_speak.set(speech::can_speak());
        is_aloud.set(browser::recall(ALOUD_KEY).is_some_and(|aloud| aloud == "true"));
    });
    let is_offered = Memo::new(move |_| can_listen.get() && session.control.get() != Control::Watch);
    Effect::watch(move || is_offered.get(), move |_, _, _| microphone.switch(false), false);
    browser::every(TICK, move || microphone.tick());
    microphone.read_game_aloud();

    let toggle_aloud = move || {
        let aloud = !is_aloud.get_untracked();
        is_aloud.set(aloud);
        browser::remember(ALOUD_KEY, &aloud.to_string());
        // Safari lets a page speak only once it has done so in answer to a tap.
        if aloud { microphone.say("Moves will be read aloud.") } else { speech::hush() }
    };
    let toggle_listening = move || microphone.switch(!is_on.get_untracked());
    let hint = move || match transcript.get() {
        _ if !is_on.get() => "Your browser may send what the microphone hears to its maker.".to_owned(),
        heard if heard.is_empty() => "Listening. Say a move, such as “knight to f3”.".to_owned(),
        heard => format!("Heard “{heard}”"),
    };
    view! {
        <div class="speech">
            <div class="dialogue" class:open=move || !prompt.read().words.is_empty()>
                <p role="status">{move || prompt.read().words.clone()}</p>
                {move || microphone.answers(prompt.get().expects)}
            </div>
            <div class="buttons">
                {move || is_offered.get().then(|| toggle(icons::LuMic, "Speak moves", is_on, toggle_listening))}
                {move || can_speak.get().then(|| toggle(icons::LuVolume2, "Read aloud", is_aloud, toggle_aloud))}
            </div>
            <p class="trouble" role="status">{problem}</p>
            {move || is_offered.get().then(|| view! { <small class="muted">{hint}</small> })}
        </div>
    }
    .into_any()
}

fn toggle(
    shape: &'static icondata_core::IconData,
    label: &'static str,
    is_on: RwSignal<bool>,
    press: impl Fn() + Send + 'static,
) -> AnyView {
    view! {
        <button type="button" class="button" aria-pressed=move || is_on.get().to_string() on:click=move |_| press()>
            {icon(shape)} {label}
        </button>
    }
    .into_any()
}

impl Microphone {
    fn answers(self, expects: Expects) -> AnyView {
        let choice = move |(legal, notation): (Move, String)| {
            let choose = move |_| self.step(Event::Choose(legal));
            view! { <button type="button" class="button primary" on:click=choose>{notation}</button> }
        };
        let confirm = move || self.step(Event::Confirm);
        let offered = match expects {
            Expects::Nothing => return ().into_any(),
            Expects::Objection(_) => view! {
                <span class="countdown" aria-hidden="true">{move || format!("{} s", self.seconds_left.get())}</span>
                {primary_button(icons::LuCheck, "Play now", confirm)}
            }
            .into_any(),
            Expects::Choice(choices) => choices.into_iter().map(choice).collect_view().into_any(),
            Expects::Resignation => primary_button(icons::LuFlag, "Yes, resign", confirm),
        };
        view! { <div class="buttons">{offered} {button(icons::LuX, "Cancel", move || self.step(Event::Cancel))}</div> }
            .into_any()
    }

    fn switch(self, on: bool) {
        self.is_on.set(on);
        self.problem.set("");
        self.transcript.set(String::new());
        self.ear.write_value().listening = None;
        self.step(Event::Cancel);
        // Some browsers ask for the microphone only in answer to a tap.
        self.tick();
    }

    fn tick(self) {
        let now = browser::now();
        let spoke_at = self.ear.read_value().spoke_at;
        match spoke_at {
            Some(at) if now - at > LONGEST_SPEECH && speech::is_speaking() => speech::hush(),
            Some(_) if speech::is_speaking() => self.step(Event::Talking),
            Some(_) => self.ear.update_value(|ear| (ear.spoke_at, ear.opens_at) = (None, now + ECHO)),
            None => {}
        }
        if self.is_on.get_untracked() {
            self.step(Event::Tick);
            self.keep_listening(now);
        }
    }

    fn keep_listening(self, now: Timestamp) {
        let is_due =
            |ear: &Ear| (ear.listening.is_none() || ear.has_ended) && ear.spoke_at.is_none() && now >= ear.opens_at;
        if !self.ear.with_value(is_due) {
            return;
        }
        self.ear.set_value(Ear { opens_at: now + RESTART_PERIOD, ..Ear::default() });
        match Listening::start(move |heard| self.receive(heard)) {
            Ok(listening) => self.ear.write_value().listening = Some(SendWrapper::new(listening)),
            Err(problem) => self.fail(problem),
        }
    }

    fn receive(self, heard: Heard) {
        match heard {
            Heard::Partly => self.step(Event::Talking),
            Heard::Utterance(alternatives) => {
                self.transcript.set(alternatives.first().map(|text| text.trim().to_owned()).unwrap_or_default());
                self.step(Event::Heard(&alternatives));
            }
            Heard::Failure(problem) => self.fail(problem),
            Heard::End => self.ear.write_value().has_ended = true,
        }
    }

    /// A proposed move is dropped too, since a "no" could not be heard.
    fn fail(self, problem: &'static str) {
        self.switch(false);
        self.problem.set(problem);
    }

    fn step(self, event: Event) {
        let Microphone { session, .. } = self;
        let now = browser::now();
        let may_move = matches!(session.control.get_untracked(), Control::Move(_));
        let (command, prompt, due) = {
            let (line, mut dialogue) = (session.chess.read_untracked(), self.dialogue.write_value());
            (dialogue.step(event, may_move.then(|| line.position()), now), dialogue.prompt().clone(), dialogue.due())
        };
        let seconds_left = ((due - now).0.max(0) + 999) / 1000;
        self.seconds_left.maybe_update(|shown| std::mem::replace(shown, seconds_left) != seconds_left);
        if *self.prompt.read_untracked() != prompt {
            self.say(&prompt.words);
            self.prompt.set(prompt);
        }
        match command {
            Some(Command::Play(legal)) => session.play(legal),
            Some(Command::Resign) => session.act(Action::Resign),
            None => {}
        }
    }

    /// The recogniser is dropped first, with all that it has heard, so the page never takes its own voice for a move.
    fn say(self, words: &str) {
        if self.is_aloud.get_untracked() && !words.is_empty() {
            self.ear.set_value(Ear { spoke_at: Some(browser::now()), ..Ear::default() });
            speech::speak(words);
        }
    }

    fn read_game_aloud(self) {
        let Session { line, status, .. } = self.session;
        Effect::new(move |before: Option<(Ply, bool)>| {
            let (line, ending) = (line.read(), status.read().ending);
            if let Some((read, was_over)) = before {
                if line.ply() < read {
                    self.say("Move taken back.");
                }
                for ply in read.0.max(line.ply().0.saturating_sub(MOST_MOVES_READ))..line.ply().0 {
                    self.say(&move_in_words(&line, Ply(ply + 1)));
                }
                if let Some(ending) = ending.filter(|_| !was_over) {
                    self.say(&ending.describe());
                }
            }
            (line.ply(), ending.is_some())
        });
    }
}
