//! Time in which the server did not run is nobody's thinking time.

use std::time::{Duration, Instant};

use kempelen_testing::{Server, on_both_databases};
use serde_json::json;

on_both_databases!(fn
    a_frozen_server_charges_no_clock_and_sets_the_screens_right,
);

/// Returns for how long it was frozen.
pub fn freeze(server: &Server, length: Duration) -> Duration {
    server.signal("STOP");
    let began = Instant::now();
    std::thread::sleep(length);
    let frozen = began.elapsed();
    server.signal("CONT");
    frozen
}

pub fn charged_to_white(server: &Server, game: &str, starting_millis: u64) -> Duration {
    let remaining = server.visitor().join(game).1["status"]["clock"]["remaining"]["white"].as_u64().unwrap();
    Duration::from_millis(starting_millis - remaining)
}

fn a_frozen_server_charges_no_clock_and_sets_the_screens_right() {
    let server = Server::start();
    let vera = server.member("Vera");
    let id = vera.play_engine("600+0");
    let (mut socket, _) = vera.join(&id);
    assert_eq!(socket.ask(json!({"type": "move", "ply": 0, "uci": "e2e4"}))["type"], "ack");
    socket.until(|news| news.to_string().contains(r#""running":"white""#));

    for (length, times) in [(Duration::from_millis(300), 6), (Duration::from_secs(2), 1)] {
        let (began, before) = (Instant::now(), charged_to_white(&server, &id, 600_000));
        let frozen: Duration = (0..times).map(|_| freeze(&server, length)).sum();
        let charged = charged_to_white(&server, &id, 600_000) - before;
        assert!(charged + frozen.mul_f32(0.9) < began.elapsed(), "{charged:?} were charged for stalls of {length:?}");
    }
    socket.until(|news| news.to_string().contains(r#""running":"white""#));
    assert_eq!(socket.ask(json!({"type": "move", "ply": 2, "uci": "g1f3"}))["type"], "ack");
}
