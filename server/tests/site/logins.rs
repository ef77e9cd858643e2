//! Behind a proxy that nobody has listed, everyone has one address. A stranger there still cannot lock a member out.

use kempelen_testing::{Client, PASSWORD, Server, on_both_databases};

on_both_databases!(fn
    a_proxy_that_names_its_clients_has_only_the_guesser_refused,
    behind_a_proxy_that_names_nobody_a_member_waits_but_gets_in,
    a_known_browser_passes_a_line_that_guessers_have_filled,
);

fn log_in(client: &Client, password: &str) -> u16 {
    client.post("/form/log-in", &format!("name=Vera&password={password}")).status
}

fn a_proxy_that_names_its_clients_has_only_the_guesser_refused() {
    let server = Server::start();
    server.member("Vera");
    let from = |address| server.visitor().with("x-forwarded-for", address);
    let guesses: Vec<u16> = (0..30).map(|_| log_in(&from("192.0.2.66"), "guess")).collect();
    assert_eq!((guesses[7], guesses[29]), (401, 429));
    assert_eq!(log_in(&from("192.0.2.7"), PASSWORD), 200);
}

fn behind_a_proxy_that_names_nobody_a_member_waits_but_gets_in() {
    let server = Server::start();
    server.member("Vera");
    assert!((0..9).all(|_| log_in(&server.visitor(), "guess") == 401));
    assert_eq!(log_in(&server.visitor(), PASSWORD), 200);
}

fn a_known_browser_passes_a_line_that_guessers_have_filled() {
    let server = Server::start();
    let signed_up = server.visitor().post("/form/sign-up", &format!("name=Vera&password={PASSWORD}"));
    let mark = signed_up.cookie("kempelen_browser");
    let (stranger, (answers, statuses)) = (server.visitor(), std::sync::mpsc::channel());
    for number in 0..30 {
        // Forged addresses gain a guesser nothing.
        let (guesser, answers) = (stranger.with("x-forwarded-for", &format!("192.0.2.{number}")), answers.clone());
        let guesser = guesser.with("content-type", "application/x-www-form-urlencoded");
        std::thread::spawn(move || {
            let reply = guesser.try_request("POST", "/form/log-in", "name=Vera&password=guess");
            reply.map(|reply| answers.send(reply.status)).ok();
        });
    }
    drop(answers);
    assert!(statuses.iter().any(|status| status == 429), "the line never filled");

    assert_eq!(log_in(&stranger.with("cookie", mark), PASSWORD), 200);
}
