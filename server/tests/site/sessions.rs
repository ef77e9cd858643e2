//! What a member's pages are told when they connect, and what becomes of a page whose login is over.

use kempelen_testing::{ALL_SCOPES, Client, PASSWORD, Server, kempelen, on_both_databases};
use serde_json::json;

on_both_databases!(fn
    a_tab_that_was_offline_learns_of_the_game_that_began,
    a_page_is_told_that_its_session_has_ended,
    a_tab_from_another_login_cannot_act_for_this_one,
    cookies_are_secure_behind_a_trusted_proxy_only,
);

/// Whom the member's pages say that they were drawn for.
fn viewer(member: &Client) -> String {
    let page = member.get("/").body;
    page.split_once(r#"name="viewer" content=""#).unwrap().1.split('"').next().unwrap().to_owned()
}

fn a_tab_that_was_offline_learns_of_the_game_that_began() {
    let server = Server::start();
    let [vera, judit] = ["Vera", "Judit"].map(|name| server.member(name).with_token(ALL_SCOPES));
    let id = vera.post("/api/challenge/judit", "color=white").json()["id"].as_str().unwrap().to_owned();
    judit.post(&format!("/api/challenge/{id}/accept"), "");
    let starting = |member: &Client| member.socket("/socket/member").unwrap().receive().unwrap()["starting"].clone();
    assert_eq!([starting(&vera), starting(&judit)], [json!([id]), json!([id])]);
    vera.post(&format!("/api/board/game/{id}/move/e2e4"), "");
    assert_eq!([starting(&vera), starting(&judit)], [json!([]), json!([id])]);
}

fn a_page_is_told_that_its_session_has_ended() {
    let server = Server::start();
    let vera = server.member("Vera");
    let path = format!("/socket/member?viewer={}", viewer(&vera));
    let mut open = vera.socket(&path).unwrap();
    assert_eq!(open.receive().unwrap()["type"], "state");
    assert!(kempelen(&["user", "suspend", "Vera"], server.data.path()).status().unwrap().success());
    for mut socket in [open, vera.socket(&path).unwrap(), server.member("Judit").socket(&path).unwrap()] {
        assert_eq!(socket.receive().unwrap()["type"], "session_ended");
    }
}

fn a_tab_from_another_login_cannot_act_for_this_one() {
    let server = Server::start();
    let (vera, judit) = (server.member("Vera"), server.member("Judit"));
    let request = json!({"request": {"type": "create_token", "description": "mine", "scopes": []}});
    let from_tab_of = |member| judit.with("kempelen-viewer", &viewer(member)).post_json("/form/account", &request);
    let refusal = from_tab_of(&vera);
    assert!(refusal.status == 403 && refusal.body.contains("Someone else has logged in"), "{}", refusal.body);
    assert_eq!(from_tab_of(&judit).status, 200);
    assert_eq!(judit.get("/data/account").json()[0]["tokens"].as_array().unwrap().len(), 1);
}

fn cookies_are_secure_behind_a_trusted_proxy_only() {
    for (flags, is_secure) in [(&["--trusted-proxy", "127.0.0.1"][..], true), (&[], false)] {
        let server = Server::with(flags);
        let forwarded = server.visitor().with("x-forwarded-proto", "https").with("x-forwarded-for", "192.0.2.7");
        let reply = forwarded.post("/form/sign-up", &format!("name=Vera&password={PASSWORD}"));
        assert_eq!(reply.header("set-cookie").contains("Secure"), is_secure);
    }
}
