//! The clocks on the page. They only show time: the server decides who has lost on it.

use std::time::Duration;

use kempelen_game::protocol::ClientMessage;
use kempelen_game::{Action, ClockReading, Millis, Side, Timestamp};
use leptos::prelude::*;

use super::session::Session;
use crate::browser;
use crate::browser::socket::Connectivity;
use crate::browser::sound::{self, Sound};

const REFRESH: Duration = Duration::from_millis(100);
const SLOW_REFRESH: Duration = Duration::from_secs(1);
/// In a slow game.
const LOW_TIME: Millis = Millis::minutes(6 * 60);
const TENTHS_UNDER: Millis = Millis::seconds(10);
const WARNING_SHOWN_FOR: Duration = Duration::from_secs(2);
const WARNING_GAP: Millis = Millis::seconds(20);

/// Keeps the reading current, warns the player of low time, and owns up when theirs is gone.
pub fn run(session: Session) -> Memo<Option<ClockReading>> {
    let now = RwSignal::new(Timestamp::default());
    let reading = Memo::new(move |_| session.clock(now.get()));
    if session.game.read_untracked().info.rules.days.is_some() {
        browser::every(SLOW_REFRESH, move || now.set(browser::now()));
    }
    let Some(control) = session.game.read_untracked().info.rules.time_control else { return reading };
    browser::every(REFRESH, move || now.set(browser::now()));

    let own_time = Memo::new(move |_| {
        let (reading, side) = reading.get().zip(session.you.get())?;
        (reading.running == Some(side) && session.socket.link.get() == Connectivity::Live)
            .then(|| reading.remaining[side])
    });
    let mut warning = Warning::default();
    Effect::new(move || match own_time.get() {
        Some(Millis::ZERO) => drop(session.socket.send(&ClientMessage::Action(Action::Flag))),
        Some(left) if warning.is_due(left, control.low_time(), browser::now()) => {
            sound::play(Sound::LowTime);
            session.flash(format!("{} left.", spoken(left)), WARNING_SHOWN_FOR);
        }
        _ => {}
    });
    reading
}

pub fn face(session: Session, reading: Memo<Option<ClockReading>>, side: Signal<Side>) -> Option<AnyView> {
    let rules = session.game.read_untracked().info.rules.clone();
    let low_time = rules.time_control.map(|control| control.low_time()).or(rules.days.map(|_| LOW_TIME))?;
    let left = move || reading.get().map_or(Millis::ZERO, |reading| reading.remaining[side.get()]);
    let text = Memo::new(move |_| if rules.days.is_some() { in_days(left()) } else { written(left()) });
    let face = view! {
        <div
            class="clock"
            class:running=move || reading.get().is_some_and(|reading| reading.running == Some(side.get()))
            class:low=move || { left() < low_time }
            hidden=move || reading.get().is_none()
            class:slow=rules.days.is_some()
            role="timer"
            aria-label=move || format!("{}'s clock", side.get())
        >
            {text}
        </div>
    };
    Some(face.into_any())
}

fn written(left: Millis) -> String {
    let (hours, minutes, seconds) = (left.0 / 3_600_000, left.0 / 60_000 % 60, left.0 / 1000 % 60);
    if hours > 0 {
        format!("{hours}:{minutes:02}:{seconds:02}")
    } else if left < TENTHS_UNDER {
        format!("0:{seconds:02}.{}", left.0 / 100 % 10)
    } else {
        format!("{minutes}:{seconds:02}")
    }
}

/// It rounds up, so that a fresh three days read as three.
fn in_days(left: Millis) -> String {
    let minutes = (left.0 + 59_999) / 60_000;
    match ((minutes + 59) / 60, minutes) {
        (_, ..120) => format!("{minutes} min"),
        (hours @ ..24, _) => format!("{hours} h"),
        (hours, _) if hours % 24 == 0 => format!("{} d", hours / 24),
        (hours, _) => format!("{} d {} h", hours / 24, hours % 24),
    }
}

pub fn spoken(left: Millis) -> String {
    let count = |number: i64, unit: &str| format!("{number} {unit}{}", if number == 1 { "" } else { "s" });
    match (left.0 / 60_000, left.0 / 1000 % 60) {
        (0, seconds) => count(seconds, "second"),
        (minutes, 0) => count(minutes, "minute"),
        (minutes, seconds) => format!("{} {}", count(minutes, "minute"), count(seconds, "second")),
    }
}

/// Sounds once as time gets low, and again only after the clock has recovered.
#[derive(Default)]
struct Warning {
    spent: bool,
    quiet_until: Timestamp,
}

impl Warning {
    fn is_due(&mut self, left: Millis, low_time: Millis, now: Timestamp) -> bool {
        self.spent &= left * 2 <= low_time * 3;
        let is_due = left < low_time && !self.spent && now >= self.quiet_until;
        if is_due {
            *self = Warning { spent: true, quiet_until: now + WARNING_GAP };
        }
        is_due
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn tenths_show_only_under_ten_seconds() {
        assert_eq!(
            [3_723_000, 180_000, 10_000, 9_990].map(|left| written(Millis(left))),
            ["1:02:03", "3:00", "0:10", "0:09.9"]
        );
    }

    #[test]
    fn the_warning_rearms_above_one_and_a_half_times_its_level() {
        let mut warning = Warning::default();
        let readings = [(11, 0), (9, 2), (14, 30), (9, 35), (16, 36), (9, 43), (16, 44), (9, 51)];
        let due =
            readings.map(|(left, at)| warning.is_due(Millis::seconds(left), Millis::seconds(10), Timestamp(at * 1000)));
        assert_eq!(due, [false, true, false, false, false, true, false, false]);
    }
}
