//! A roster on the command line, and what other programs fetch of the site.

use kempelen_testing::{ALL_SCOPES, PASSWORD, Server, kempelen};

#[test]
fn a_roster_prints_links_that_work_and_its_export_holds_no_formula() {
    let server = Server::with(&["--public-url", "https://club.test"]);
    let file = server.data.path().join("roster.csv");
    std::fs::write(&file, "Name,Group\nVera Menchik,=1+1\n,Lost\n").unwrap();
    let import = || kempelen(&["user", "import"], server.data.path()).arg(&file).output().unwrap();
    let output = import();
    assert!(!output.status.success() && String::from_utf8(output.stderr).unwrap().contains("Row 3"));
    let printed = String::from_utf8(output.stdout).unwrap();
    let token =
        printed.strip_prefix("Vera Menchik\thttps://club.test/signup?").unwrap().trim().rsplit('=').next().unwrap();
    let joined = server.visitor().post("/form/sign-up", &format!("name=Vera&password={PASSWORD}&invitation={token}"));
    assert_eq!(joined.status, 200);
    assert!(import().stdout.is_empty());
    let export = kempelen(&["user", "export"], server.data.path()).output().unwrap().stdout;
    assert!(String::from_utf8(export).unwrap().contains("Vera Menchik,Vera,,,'=1+1,no,"));
}

#[test]
fn a_link_unfolds_as_its_position_and_a_finished_game_is_a_gif() {
    let server = Server::with(&["--public-url", "https://club.test"]);
    let vera = server.member("Vera").with_token(ALL_SCOPES);
    let game = vera.play_engine("untimed");
    let bytes = |path: &str| server.visitor().begin("GET", path, "").into_body().read_to_vec().unwrap();
    let picture = || {
        let page = server.visitor().get(&format!("/{game}")).body;
        let tag = page.split('<').find(|tag| tag.contains("\"og:image\"")).unwrap();
        bytes(tag.split_once("content=\"https://club.test").unwrap().1.split('"').next().unwrap())
    };
    let before = picture();
    assert!(before.starts_with(b"\x89PNG"));
    let (mut socket, _) = vera.join(&game);
    socket.send(r#"{"type":"move","ply":0,"uci":"e2e4"}"#);
    while vera.join(&game).1["moves"].as_array().unwrap().len() < 2 {
        socket.receive();
    }
    assert_ne!(picture(), before);
    assert_eq!(server.visitor().get(&format!("/{game}/moves.gif")).status, 400);

    vera.post(&format!("/api/board/game/{game}/resign"), "");
    let animation = bytes(&format!("/{game}/moves.gif"));
    assert_eq!(gif::Decoder::new(&animation[..]).unwrap().into_iter().count(), 3);
}
