use kempelen_testing::{PASSWORD, Server, kempelen, on_both_databases};

on_both_databases!(fn
    assets_come_in_an_encoding_that_the_browser_takes,
    the_session_cookie_is_out_of_reach_of_scripts_and_other_sites,
    writes_and_sockets_from_another_origin_are_refused,
    pages_allow_only_their_own_scripts,
    refusals_have_a_fitting_status_and_a_reason,
    logging_in_leads_only_to_pages_of_the_site,
    names_and_chat_stay_text,
);

fn the_session_cookie_is_out_of_reach_of_scripts_and_other_sites() {
    let server = Server::start();
    let reply = server.visitor().post("/form/sign-up", &format!("name=Vera&password={PASSWORD}"));
    let cookie = reply.header("set-cookie");
    assert!(cookie.contains("HttpOnly") && cookie.contains("SameSite=Lax"), "{cookie}");

    let token = cookie.split(['=', ';']).nth(1).unwrap();
    let stored = server.stored_text();
    assert!(stored.contains("$argon2id$") && !stored.contains(token) && !stored.contains(PASSWORD));
}

fn writes_and_sockets_from_another_origin_are_refused() {
    let server = Server::start();
    let vera = server.member("Vera");
    let socket =
        format!("/socket/game/{}", vera.with("origin", &format!("http://{}", server.address)).play_engine("60+0"));
    for origin in ["http://other.invalid", "null", "http://127.0.0.1:1"] {
        assert_eq!(vera.with("origin", origin).post("/form/log-out", "").status, 403);
        assert_eq!(vera.with("origin", origin).socket(&socket).err(), Some(403));
    }
    assert!(vera.get("/").body.contains("Log out"));
}

fn pages_allow_only_their_own_scripts() {
    let server = Server::start();
    let page = server.visitor().get("/");
    let nonce = page.header("content-security-policy").split("'nonce-").nth(1).unwrap().split('\'').next().unwrap();
    assert_eq!(page.body.matches("<script").count(), page.body.matches(&format!("nonce=\"{nonce}\"")).count());
    assert!(!server.visitor().get("/").body.contains(nonce));
}

fn refusals_have_a_fitting_status_and_a_reason() {
    let server = Server::start();
    let (visitor, vera) = (server.visitor(), server.member("Vera"));
    for (reply, status, reason) in [
        (visitor.post("/form/new-game", "opponent=engine&level=1&side=white&clock=untimed"), 401, "Log in"),
        (vera.post("/form/new-game", "opponent=engine&level=1&side=white&clock=custom&minutes=0"), 400, "base time"),
        (vera.post("/form/new-game", "side=white&clock=untimed"), 400, "opponent"),
        (vera.post("/form/log-in", &"x".repeat(20_000)), 413, "16 KiB"),
        (visitor.get("/game/export/Abcdefg1"), 404, "no such game"),
        (visitor.get("/Abcdefg1"), 404, "no such game"),
        (visitor.get("/no/such/page"), 404, "no such page"),
    ] {
        assert_eq!((reply.status, reply.body.contains(reason)), (status, true), "{reason}: {}", reply.body);
    }
}

fn logging_in_leads_only_to_pages_of_the_site() {
    let server = Server::start();
    server.member("Vera");
    for (next, page) in [("/live", "/live"), ("//other.invalid", "/"), ("/%5Cother", "/"), ("javascript:x", "/")] {
        assert_eq!(
            server.visitor().post("/form/log-in", &format!("name=Vera&password={PASSWORD}&next={next}")).json(),
            page
        );
    }
}

fn names_and_chat_stay_text() {
    let mut server = Server::start();
    let markup = "</title><b>&amp;\"</script>";
    assert!(kempelen(&["board", "add", markup], server.data.path()).output().unwrap().status.success());
    server.crash_and_restart();
    let admin = server.member("Vera");
    assert!(kempelen(&["user", "role", "Vera", "admin"], server.data.path()).status().unwrap().success());
    let (mut socket, _) = admin.join(&admin.play_engine("untimed"));
    socket.send(serde_json::json!({"type": "chat", "text": markup}));
    assert_eq!(socket.until(|news| news["type"] == "chat")["lines"][0]["text"], markup);
    for path in ["/", "/live", "/admin", "/admin/chat", "/admin/audit"] {
        let page = admin.get(path).body;
        assert!(page.contains("&lt;/title&gt;&lt;b&gt;&amp;amp;") && !page.contains("<b>"), "{path}");
    }
}

fn assets_come_in_an_encoding_that_the_browser_takes() {
    let server = Server::start();
    let page = server.visitor().get("/").body;
    let styles = page.split('"').find(|part| part.ends_with("/site.css")).unwrap();
    for (accepted, encoding) in [("gzip, br", "br"), ("gzip, br;q=0", "gzip"), ("identity", "")] {
        let reply = server.visitor().with("accept-encoding", accepted).get(styles);
        assert_eq!((reply.header("content-encoding"), reply.header("content-type")), (encoding, "text/css"));
        assert!(reply.header("cache-control").contains("immutable") && reply.body.len() > 1000);
    }
    let missing = server.visitor().get(&styles.replace("site", "absent"));
    assert_eq!((missing.status, missing.header("cache-control")), (404, "no-store"));
}
