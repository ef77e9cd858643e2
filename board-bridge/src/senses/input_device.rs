//! A sensor board's keys from a Linux input device, for a bridge that has no terminal.

use std::{io, path::Path};

use evdev::{Device, EventSummary, InputEvent, KeyCode};
use tokio::{
    sync::mpsc,
    time::{Instant, sleep},
};

use crate::backoff;

/// A key's value is 0 when it is let go, and 2 when it repeats.
const PRESSED: i32 = 1;

/// A device reports places on the keyboard, and the boards are built for the American layout.
const KEYS: [(KeyCode, char); 16] = [
    (KeyCode::KEY_A, 'a'),
    (KeyCode::KEY_B, 'b'),
    (KeyCode::KEY_C, 'c'),
    (KeyCode::KEY_D, 'd'),
    (KeyCode::KEY_E, 'e'),
    (KeyCode::KEY_F, 'f'),
    (KeyCode::KEY_G, 'g'),
    (KeyCode::KEY_H, 'h'),
    (KeyCode::KEY_1, '1'),
    (KeyCode::KEY_2, '2'),
    (KeyCode::KEY_3, '3'),
    (KeyCode::KEY_4, '4'),
    (KeyCode::KEY_5, '5'),
    (KeyCode::KEY_6, '6'),
    (KeyCode::KEY_7, '7'),
    (KeyCode::KEY_8, '8'),
];

/// Passes the keys on, opens the device again whenever it has gone, and reports each time that it comes or goes.
pub async fn read(path: &Path, keys: mpsc::Sender<(char, Instant)>, mut report: impl FnMut(Result<(), &io::Error>)) {
    let (mut waits, mut reported) = (backoff::waits(), None);
    while !keys.is_closed() {
        let Err(error) = read_until_gone(path, &keys, || {
            (waits, reported) = (backoff::waits(), None);
            report(Ok(()));
        })
        .await;
        if reported.replace(error.kind()) != Some(error.kind()) {
            report(Err(&error));
        }
        sleep(waits.next().unwrap_or_default()).await;
    }
}

async fn read_until_gone(
    path: &Path,
    keys: &mpsc::Sender<(char, Instant)>,
    opened: impl FnOnce(),
) -> io::Result<std::convert::Infallible> {
    let mut device = Device::open(path)?;
    // Otherwise the squares would also be typed at the computer's login prompt.
    device.grab()?;
    let mut events = device.into_event_stream()?;
    opened();
    loop {
        if let Some(key) = character(events.next_event().await?) {
            keys.send((key, Instant::now())).await.map_err(|_| io::Error::other("the bridge is stopping"))?;
        }
    }
}

fn character(event: InputEvent) -> Option<char> {
    let EventSummary::Key(_, code, PRESSED) = event.destructure() else { return None };
    KEYS.into_iter().find_map(|(known, character)| (known == code).then_some(character))
}

#[cfg(test)]
mod tests {
    use evdev::EventType;

    use super::*;

    #[test]
    fn only_the_press_of_a_squares_key_is_a_character() {
        // The codes are those of the kernel's input-event-codes.h: 18 is E, 3 is 2, and 28 is Enter.
        let events = [(18, 1), (18, 2), (18, 0), (28, 1), (3, 1), (3, 0)];
        let keys = events.map(|(code, value)| InputEvent::new(EventType::KEY.0, code, value));
        let scan = InputEvent::new(EventType::MISC.0, 4, 1);
        assert_eq!(keys.into_iter().chain([scan]).filter_map(character).collect::<String>(), "e2");
    }

    #[tokio::test(start_paused = true)]
    async fn a_missing_device_is_reported_once_and_waited_for() {
        let (folder, (keys, _reader), mut reports) = (tempfile::tempdir().unwrap(), mpsc::channel(1), Vec::new());
        let path = folder.path().join("event0");
        let reading = read(&path, keys, |outcome| reports.push(outcome.map_err(io::Error::kind)));
        assert!(tokio::time::timeout(std::time::Duration::from_secs(600), reading).await.is_err());
        assert_eq!(reports, [Err(io::ErrorKind::NotFound)]);
    }
}
