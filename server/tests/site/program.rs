use std::io::Write;
use std::net::TcpListener;
use std::process::{Command, Stdio};

use crate::harness::{Server, kempelen};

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

#[test]
fn an_account_can_be_added_beside_a_running_server() {
    let server = Server::start();
    let mut command = kempelen(&["user", "add", "Vera", "--password-stdin"], server.data.path());
    let mut adding = command.stdin(Stdio::piped()).stdout(Stdio::null()).spawn().unwrap();
    adding.stdin.take().unwrap().write_all(b"typed on Windows\r\n").unwrap();
    assert!(adding.wait().unwrap().success());
    assert_eq!(server.visitor().post("/form/log-in", "name=Vera&password=typed on Windows").status, 200);
    assert_eq!(server.visitor().get("/healthz").status, 200);
}
