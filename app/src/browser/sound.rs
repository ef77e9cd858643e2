//! Sounds, synthesised from a few tones each.

use std::cell::OnceCell;

use leptos::ev;
use leptos::prelude::*;
use wasm_bindgen::JsValue;
use web_sys::{AudioContext, AudioContextState, OscillatorType};

const MUTED_KEY: &str = "muted";
/// An exponential ramp cannot reach zero.
const SILENCE: f32 = 0.001;

thread_local! {
    static AUDIO: OnceCell<Option<AudioContext>> = const { OnceCell::new() };
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Sound {
    Move,
    Capture,
    Check,
    LowTime,
    /// Something needs an answer.
    Prompt,
    End,
}

/// A note that starts at `delay` and dies away over `length`, both in seconds, while its pitch glides.
struct Tone {
    delay: f64,
    length: f64,
    hertz: (f32, f32),
    volume: f32,
}

/// A fast fall in pitch is heard as wood on wood.
const fn knock(delay: f64, hertz: f32) -> Tone {
    Tone { delay, length: 0.07, hertz: (hertz, hertz / 3.0), volume: 0.5 }
}

const fn chime(delay: f64, hertz: f32) -> Tone {
    Tone { delay, length: 0.35, hertz: (hertz, hertz), volume: 0.16 }
}

impl Sound {
    fn tones(self) -> Vec<Tone> {
        match self {
            Sound::Move => vec![knock(0.0, 480.0)],
            Sound::Capture => vec![knock(0.0, 820.0), knock(0.05, 420.0)],
            Sound::Check => vec![knock(0.0, 480.0), chime(0.03, 880.0)],
            Sound::LowTime => vec![chime(0.0, 988.0), chime(0.14, 988.0), chime(0.28, 988.0)],
            Sound::Prompt => vec![chime(0.0, 523.0), chime(0.13, 659.0), chime(0.26, 784.0)],
            Sound::End => vec![chime(0.1, 659.0), chime(0.25, 523.0), chime(0.25, 392.0)],
        }
    }
}

#[derive(Clone, Copy)]
struct Muted(RwSignal<bool>);

pub fn provide() {
    let muted = RwSignal::new(false);
    provide_context(Muted(muted));
    Effect::new(move || muted.set(is_muted()));
    // Browsers let a page make sound only after a gesture.
    super::listen(ev::pointerup, |_| wake());
    super::listen(ev::keydown, |_| wake());
    Effect::watch(move || muted.get(), |muted, _, _| super::remember(MUTED_KEY, &muted.to_string()), false);
}

pub fn muted() -> RwSignal<bool> {
    expect_context::<Muted>().0
}

pub fn play(sound: Sound) {
    AUDIO.with(|audio| {
        let running = audio.get().and_then(Option::as_ref).filter(|audio| audio.state() == AudioContextState::Running);
        if let Some(audio) = running.filter(|_| !is_muted()) {
            sound.tones().iter().try_for_each(|tone| schedule(audio, tone)).ok();
        }
    });
}

fn is_muted() -> bool {
    super::recall(MUTED_KEY).is_some_and(|muted| muted == "true")
}

fn wake() {
    AUDIO.with(|audio| drop(audio.get_or_init(|| AudioContext::new().ok()).as_ref().map(AudioContext::resume)));
}

fn schedule(audio: &AudioContext, tone: &Tone) -> Result<(), JsValue> {
    let start = audio.current_time() + tone.delay;
    let end = start + tone.length;
    let (oscillator, envelope) = (audio.create_oscillator()?, audio.create_gain()?);
    oscillator.set_type(OscillatorType::Triangle);
    oscillator
        .frequency()
        .set_value_at_time(tone.hertz.0, start)?
        .exponential_ramp_to_value_at_time(tone.hertz.1, end)?;
    envelope.gain().set_value_at_time(tone.volume, start)?.exponential_ramp_to_value_at_time(SILENCE, end)?;
    oscillator.connect_with_audio_node(&envelope)?.connect_with_audio_node(&audio.destination())?;
    oscillator.start_with_when(start)?;
    oscillator.stop_with_when(end)
}
