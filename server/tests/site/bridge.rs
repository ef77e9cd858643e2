use kempelen_game::bridge::PATH;
use kempelen_game::senses::Equipment;
use kempelen_testing::{Server, kempelen, on_both_databases};
use serde_json::json;

on_both_databases!(fn
    a_bridge_needs_a_live_token_and_the_right_version,
);

fn a_bridge_needs_a_live_token_and_the_right_version() {
    let server = Server::start();
    let board = |verb| kempelen(&["board", verb, "Hall"], server.data.path()).output().unwrap().stdout;
    let token = String::from_utf8(board("add")).unwrap();
    let bridge = server.visitor().with("authorization", &format!("Bearer {}", token.trim()));
    assert_eq!(server.visitor().socket(PATH).err(), Some(401));
    assert_eq!(server.visitor().with("authorization", "Bearer guess").socket(PATH).err(), Some(401));

    let corner = json!({"x": 4, "y": 4});
    let layout =
        json!({"far_corner": corner, "a1": corner, "h8": corner, "square_mm": 64, "piece_mm": 28, "slots": []});
    let hello = |version| json!({"type": "hello", "version": version, "simulated": false, "layout": layout, "equipment": Equipment::default()});
    assert!(bridge.socket(PATH).unwrap().ask(hello(99))["reason"].as_str().unwrap().contains("version 1"));

    let mut socket = bridge.socket(PATH).unwrap();
    socket.send(hello(1));
    socket.send(json!({"type": "from the future"}));
    socket.send(json!({"type": "state", "state": {"kind": "ready"}}));
    socket.until(|message| message["type"] == "show");
    board("revoke");
    assert_eq!(socket.receive(), None);
    assert_eq!(bridge.socket(PATH).err(), Some(401));
}
