use std::io::{BufRead, BufReader, Write};
use std::net::TcpListener;
use std::process::{Command, Stdio};

use kempelen_testing::{Client, Server, kempelen, on_both_databases};

on_both_databases!(fn
    an_account_can_be_added_beside_a_running_server,
    metrics_are_served_apart_and_name_nobody,
);

fn one_line_failure(mut command: Command) -> String {
    let output = command.output().unwrap();
    let message = String::from_utf8(output.stderr).unwrap();
    assert_eq!((output.status.code(), message.lines().count()), (Some(1), 1), "{message}");
    message
}

#[test]
fn a_server_that_cannot_start_says_why_in_one_line() {
    let (running, spare) = (Server::start(), tempfile::tempdir().unwrap());
    let taken = TcpListener::bind("127.0.0.1:0").unwrap();
    let taken = taken.local_addr().unwrap().to_string();
    std::fs::write(spare.path().join("file"), "").unwrap();
    kempelen(&["user", "invite"], spare.path()).output().unwrap();
    let anywhere = ["serve", "--listen", "127.0.0.1:0"];
    for (command, cause) in [
        (
            kempelen(&["serve", "--listen", &taken], spare.path()),
            format!("cannot listen on {taken}: Address already in use"),
        ),
        (kempelen(&anywhere, &spare.path().join("file/data")), "cannot write to".to_owned()),
        (kempelen(&anywhere, running.data.path()), "another server is using".to_owned()),
        (kempelen(&["serve", "--database-url", "club.db"], spare.path()), "must start with postgres://".to_owned()),
    ] {
        let message = one_line_failure(command);
        assert!(message.contains(&cause), "{message}");
    }
}

fn an_account_can_be_added_beside_a_running_server() {
    let server = Server::start();
    let mut command = kempelen(&["user", "add", "Vera", "--password-stdin"], server.data.path());
    let mut adding = command.stdin(Stdio::piped()).stdout(Stdio::null()).spawn().unwrap();
    adding.stdin.take().unwrap().write_all(b"typed on Windows\r\n").unwrap();
    assert!(adding.wait().unwrap().success());
    assert_eq!(server.visitor().post("/form/log-in", "name=Vera&password=typed on Windows").status, 200);
    assert_eq!(server.visitor().get("/healthz").status, 200);
}

fn metrics_are_served_apart_and_name_nobody() {
    let data = tempfile::tempdir().unwrap();
    let words = ["serve", "--listen", "127.0.0.1:0", "--metrics-listen", "127.0.0.1:0"];
    let mut server = kempelen(&words, data.path()).stdout(Stdio::piped()).spawn().unwrap();
    let mut lines = BufReader::new(server.stdout.take().unwrap()).lines().map(Result::unwrap);
    let [metrics, site] = ["Metrics are at http://", "running at http://"].map(|words| {
        Client::new(&lines.find_map(|line| Some(line.split_once(words)?.1.replace("/metrics", ""))).unwrap())
    });
    site.sign_up("Vera").get("/@/Vera");
    let (report, public) = (metrics.get("/metrics").body, site.get("/metrics").status);
    server.kill().unwrap();
    server.wait().unwrap();

    for line in ["kempelen_members 1", r#"kempelen_http_response_seconds_count{route="/@/{name}",status="200"} 1"#] {
        assert!(report.contains(line), "{report}");
    }
    assert_eq!((report.contains("Vera"), public), (false, 404));
}

#[test]
fn only_a_command_that_adds_something_makes_a_site_and_it_says_so() {
    let spare = tempfile::tempdir().unwrap();
    let mistyped = spare.path().join("mistyped");
    for command in [&["user", "list"][..], &["export"], &["search"], &["board", "revoke", "Hall"]] {
        let output = kempelen(command, &mistyped).output().unwrap();
        assert!(!output.status.success() && String::from_utf8_lossy(&output.stderr).contains("there is no site"));
        assert!(!mistyped.exists());
    }
    let add = |name| kempelen(&["board", "add", name], &mistyped).output().unwrap().stderr;
    assert!(String::from_utf8_lossy(&add("Hall")).starts_with("Made a new site in"));
    assert!(add("Library").is_empty());
}
