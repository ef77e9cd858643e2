//! Letters, to a mail server on this machine.

use kempelen_club::mail::Smtp;
use kempelen_club::roster::Mode;
use kempelen_club::{ClubRule, Error, Invalid, Principal};
use kempelen_game::club::{Concern, Detail, Duty};
use kempelen_testing::{HOME, PASSWORD, Site, eventually, on_both_databases, pair, skip_seconds, slow_terms, until};
use tokio::io::{AsyncBufReadExt, AsyncWriteExt, BufReader};
use tokio::net::TcpListener;

on_both_databases!(invitations_resets_and_reminders_go_by_mail, a_failing_mail_server_is_shown_and_tried_again);

async fn mail_server(site: &Site) -> TcpListener {
    let server = TcpListener::bind("127.0.0.1:0").await.unwrap();
    let url = format!("smtp://{}", server.local_addr().unwrap());
    site.club.mail().start(Some(Smtp::new(&url, "chess@club.test", "https://club.test").unwrap())).await.unwrap();
    server
}

/// All that is said on the next connection, with the soft line breaks and escaped equals signs of its encoding undone.
async fn receive(server: &TcpListener) -> String {
    let (mut stream, mut said) = (BufReader::new(eventually(server.accept()).await.unwrap().0), String::new());
    stream.write_all(b"220 test\r\n").await.unwrap();
    while stream.read_line(&mut said).await.unwrap() > 0 {
        if said.ends_with("\r\nDATA\r\n") {
            stream.write_all(b"354 go on\r\n").await.unwrap();
        } else if !said.contains("\r\nDATA\r\n") || said.contains("\r\n.\r\n") {
            stream.write_all(b"250 ok\r\n").await.ok();
        }
    }
    said.replace("=\r\n", "").replace("=3D", "=")
}

fn token_in(letter: &str) -> &str {
    letter.split_whitespace().find(|word| word.starts_with("https://club.test/")).unwrap().rsplit('=').next().unwrap()
}

async fn invitations_resets_and_reminders_go_by_mail(site: &mut Site) {
    let (mail, accounts) = (site.club.mail(), site.club.accounts());
    let source = Principal::Visitor(HOME).source();
    assert!(matches!(mail.request_reset(source, "Vera").await, Err(Error::Invalid(Invalid::Club(ClubRule::NoMail)))));
    let server = mail_server(site).await;
    let roster = "Name,Email\nVera Menchik,vera@example.org\nNo Address,";
    site.club.roster().import(&Principal::CommandLine, roster.into(), Mode::ImportAndMail).await.unwrap();
    let invitation = receive(&server).await;
    assert!(invitation.contains("RCPT TO:<vera@example.org>"), "{invitation}");
    accounts.sign_up(Some(token_in(&invitation)), "Vera", "soon forgotten", HOME.into()).await.unwrap();

    for asked in ["nobody@example.org", " Vera@Example.org"] {
        mail.request_reset(source, asked).await.unwrap();
    }
    accounts.reset_password(token_in(&receive(&server).await), PASSWORD, HOME.into()).await.unwrap();

    let game = pair(site, [&site.log_in("Vera").await, &site.member("Judit").await], slow_terms(1)).await[0].id();
    site.settle().await;
    skip_seconds(17 * 3_600).await;
    assert!(receive(&server).await.contains(&format!("https://club.test/{game}")));
}

async fn a_failing_mail_server_is_shown_and_tried_again(site: &mut Site) {
    let server = mail_server(site).await;
    site.member_with("Vera", &[Detail::Email("vera@example.org".to_owned())]).await;
    site.club.mail().request_reset(Principal::Visitor(HOME).source(), "vera").await.unwrap();
    eventually(server.accept()).await.unwrap().0.write_all(b"421 closed for lunch\r\n").await.unwrap();
    let is_shown = async || {
        let concerns = site.club.admin().overview().await.unwrap().concerns;
        concerns
            .iter()
            .any(|it| matches!(it, Concern::Failure(Duty::Mail, cause) if cause.contains("closed for lunch")))
    };
    until(is_shown).await;
    skip_seconds(601).await;
    assert!(receive(&server).await.contains("A new password"));
    until(async || !is_shown().await).await;
}
