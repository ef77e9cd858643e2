//! No link, session or token outlives the change that was meant to end it.

use std::time::Duration;

use kempelen_club::{Error, Principal};
use kempelen_game::club::{AccountRequest, AdminAction};
use kempelen_testing::{HOME, PASSWORD, Site, on_both_databases};

on_both_databases!(
    a_reset_link_ends_with_a_newer_one_or_a_new_password,
    a_login_under_way_fails_when_the_account_changes,
    a_request_under_way_makes_no_secret_after_a_reset,
);

const NEW_PASSWORD: &str = "a new password";

async fn reset_link(site: &Site, name: &str) -> String {
    let path = site
        .club
        .admin()
        .act(&Principal::CommandLine, AdminAction::ResetPassword { member: site.id_of(name).await })
        .await;
    path.unwrap().unwrap().split_once('=').unwrap().1.to_owned()
}

fn password_change(old: &str) -> AccountRequest {
    AccountRequest::ChangePassword { old: old.into(), new: "yet another one".into() }
}

async fn a_reset_link_ends_with_a_newer_one_or_a_new_password(site: &mut Site) {
    let (vera, _) = (site.member("Vera").await, site.member("Judit").await);
    let works = async |link: &str| site.club.accounts().reset_password(link, NEW_PASSWORD, HOME.into()).await.is_ok();
    let (older, newer) = (reset_link(site, "Judit").await, reset_link(site, "Judit").await);
    let veras = reset_link(site, "Vera").await;
    site.club.accounts().change_account(&vera, password_change(PASSWORD)).await.unwrap();
    assert_eq!([works(&veras).await, works(&older).await, works(&newer).await], [false, false, true]);
}

async fn a_login_under_way_fails_when_the_account_changes(site: &mut Site) {
    for (name, change, refusal) in [
        ("Vera", "BEGIN; UPDATE users SET password_hash = 'reset' WHERE name = 'Vera'", "Wrong name or password."),
        ("Judit", "BEGIN; UPDATE users SET suspended = 1 WHERE name = 'Judit'", "This account is suspended."),
    ] {
        site.member(name).await;
        let mut admin = site.connect().await;
        sqlx::raw_sql(change).execute(&mut admin).await.unwrap();
        // The login reads the account as it was, and then has to wait for this.
        let commit = async {
            tokio::time::sleep(Duration::from_millis(500)).await;
            sqlx::raw_sql("COMMIT").execute(&mut admin).await.unwrap();
        };
        let (login, ()) = tokio::join!(site.club.accounts().log_in(name, PASSWORD, HOME), commit);
        assert_eq!(login.unwrap_err().to_string(), refusal);
    }
}

async fn a_request_under_way_makes_no_secret_after_a_reset(site: &mut Site) {
    let thief = site.member("Vera").await;
    site.club.accounts().reset_password(&reset_link(site, "Vera").await, NEW_PASSWORD, HOME.into()).await.unwrap();
    let token = AccountRequest::CreateToken { description: "a way back in".into(), scopes: Vec::new() };
    for request in [token, password_change(NEW_PASSWORD)] {
        assert!(matches!(site.club.accounts().change_account(&thief, request).await, Err(Error::NotLoggedIn)));
    }
}
