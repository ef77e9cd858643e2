use kempelen_club::{Club, Error, OpenError};
use kempelen_testing::{HOME, PASSWORD, Site, eventually, on_both_databases};

on_both_databases!(
    a_browsers_mark_cannot_be_forged_and_ends_with_the_password,
    sessions_last_until_logout_or_expiry,
    bad_names_and_passwords_are_refused_with_their_rule,
    guessing_is_slowed_without_locking_the_member_out,
    only_the_latest_setup_link_works_and_only_once,
    a_database_from_a_newer_version_is_refused,
);

async fn sessions_last_until_logout_or_expiry(site: &mut Site) {
    let first = site.club.accounts().sign_up(None, "Vera", PASSWORD, HOME.into()).await.unwrap();
    site.restart().await;
    let second = site.club.accounts().log_in(" VERA ", PASSWORD, HOME).await.unwrap();
    let member = site.club.accounts().member(&first).await.unwrap().unwrap();
    assert_eq!((member.viewer().name.as_str(), member.viewer().admin), ("Vera", false));

    let ((), logged_out) = eventually(async {
        tokio::join!(site.club.accounts().session_ended(&member), site.club.accounts().log_out(&member))
    })
    .await;
    logged_out.unwrap();
    assert_eq!(site.club.accounts().member(&first).await.unwrap(), None);
    assert!(site.club.accounts().member(&second).await.unwrap().is_some());
    site.sql("UPDATE sessions SET expires_at = 1").await;
    assert_eq!(site.club.accounts().member(&second).await.unwrap(), None);
}

async fn bad_names_and_passwords_are_refused_with_their_rule(site: &mut Site) {
    site.member("Vera").await;
    for (name, password, rule) in [
        ("vERA", PASSWORD, "taken"),
        ("V", PASSWORD, "2 to 20"),
        ("Vеra", PASSWORD, "only the letters"),
        ("a'; DROP TABLE users", PASSWORD, "only the letters"),
        ("--help", PASSWORD, "starts with"),
        ("Kempelen", PASSWORD, "reserved"),
        ("Judit", "short", "8 to 256"),
    ] {
        let error = site.club.accounts().sign_up(None, name, password, HOME.into()).await.unwrap_err().to_string();
        assert!(error.contains(rule), "{name}: {error}");
    }
}

async fn guessing_is_slowed_without_locking_the_member_out(site: &mut Site) {
    site.member("Vera").await;
    for _ in 0..8 {
        assert!(matches!(site.club.accounts().log_in("Vera", "a guess", HOME).await, Err(Error::WrongCredentials)));
    }
    assert!(matches!(site.club.accounts().log_in("vera", PASSWORD, HOME).await, Err(Error::TooMany { .. })));
    site.club.accounts().log_in("Vera", PASSWORD, std::net::IpAddr::from([127, 0, 0, 2])).await.unwrap();
}

async fn only_the_latest_setup_link_works_and_only_once(site: &mut Site) {
    let club = &site.club;
    let (old, link) = (
        club.accounts().new_setup_link().await.unwrap().unwrap(),
        club.accounts().new_setup_link().await.unwrap().unwrap(),
    );
    assert!(matches!(
        club.accounts().create_first_admin(&old, "Wolfgang", PASSWORD, HOME.into()).await,
        Err(Error::Forbidden(_))
    ));
    site.member("Taken").await;
    assert!(matches!(
        club.accounts().create_first_admin(&link, "Taken", PASSWORD, HOME.into()).await,
        Err(Error::Invalid(_))
    ));

    let session = club.accounts().create_first_admin(&link, "Wolfgang", PASSWORD, HOME.into()).await.unwrap();
    assert!(club.accounts().member(&session).await.unwrap().unwrap().viewer().admin);
    assert!(matches!(
        club.accounts().create_first_admin(&link, "Johann", PASSWORD, HOME.into()).await,
        Err(Error::Forbidden(_))
    ));
    assert_eq!(club.accounts().new_setup_link().await.unwrap(), None);
}

async fn a_database_from_a_newer_version_is_refused(site: &mut Site) {
    site.sql("UPDATE migrations SET version = 9999 WHERE version = 1").await;
    assert!(matches!(Club::open(&site.storage).await, Err(OpenError::Newer(9999))));
}

async fn a_browsers_mark_cannot_be_forged_and_ends_with_the_password(site: &mut Site) {
    let (club, session) =
        (&site.club, site.club.accounts().sign_up(None, "Vera", PASSWORD, HOME.into()).await.unwrap());
    site.member("Judit").await;
    let mark = club.accounts().browser_mark(&session).await.unwrap().unwrap();
    assert!(club.accounts().recognise_browser(&mark).await.unwrap().is_some());
    for forged in [format!("{mark}0"), mark.replacen('1', "2", 1), "1.".to_owned(), String::new()] {
        assert_eq!(club.accounts().recognise_browser(&forged).await.unwrap(), None, "{forged}");
    }
    let change =
        kempelen_game::club::AccountRequest::ChangePassword { old: PASSWORD.into(), new: "a new password".into() };
    club.accounts().change_account(&club.accounts().member(&session).await.unwrap().unwrap(), change).await.unwrap();
    assert_eq!(club.accounts().recognise_browser(&mark).await.unwrap(), None);
}
