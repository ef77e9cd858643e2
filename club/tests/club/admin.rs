use kempelen_club::{Club, Error, Member, Principal};
use kempelen_game::club::*;
use kempelen_game::elo::Standing;
use kempelen_game::protocol::Room;
use kempelen_game::{Action, Reason};
use kempelen_testing::{HOME, PASSWORD, Site, eventually, on_both_databases, pair, terms};

on_both_databases!(
    a_suspension_from_another_process_ends_sessions_and_tokens,
    the_last_admin_cannot_be_removed,
    invitations_and_reset_links_work_once,
    voiding_refunds_the_rating_once_and_is_logged,
    a_voided_game_leaves_no_trace_in_the_peak_or_the_chart,
    a_deleted_members_games_stay_without_their_name,
    members_manage_their_own_access,
);

async fn act(site: &Site, admin: &Member, action: AdminAction) -> Result<Option<String>, Error> {
    site.club.admin().act(&Principal::from(admin), action).await
}

async fn a_suspension_from_another_process_ends_sessions_and_tokens(site: &mut Site) {
    let vera = site.member("Vera").await;
    let token = site.club.accounts().create_token_for("vera").await.unwrap();
    let program = site.club.accounts().api_member(&token).await.unwrap();
    let command_line = Club::open(&site.storage).await.unwrap();
    let suspend = |suspended| {
        command_line.admin().act(&Principal::CommandLine, AdminAction::Suspend { member: vera.id(), suspended })
    };
    let both_ended = async {
        tokio::join!(
            site.club.accounts().session_ended(&vera),
            site.club.accounts().session_ended(&program),
            suspend(true)
        )
    };
    eventually(both_ended).await.2.unwrap();
    assert_eq!(
        site.club.accounts().log_in("Vera", PASSWORD, HOME).await.unwrap_err().to_string(),
        "This account is suspended."
    );

    suspend(false).await.unwrap();
    site.club.accounts().log_in("Vera", PASSWORD, HOME).await.unwrap();
    assert!(matches!(site.club.accounts().api_member(&token).await, Err(Error::BadToken)));
    command_line.close().await;
}

async fn the_last_admin_cannot_be_removed(site: &mut Site) {
    let admin = site.admin().await;
    let demote = |member| AdminAction::SetAdmin { member, admin: false };
    for action in [
        demote(admin.id()),
        AdminAction::Suspend { member: admin.id(), suspended: true },
        AdminAction::Delete { member: admin.id() },
    ] {
        assert!(act(site, &admin, action).await.unwrap_err().to_string().contains("last admin"));
    }
    assert!(site.club.personal_data().delete_own_account(&admin, PASSWORD).await.is_err());
    let token = site
        .club
        .accounts()
        .api_member(&site.club.accounts().create_token_for("Wolfgang").await.unwrap())
        .await
        .unwrap();
    assert!(matches!(act(site, &token, AdminAction::Invite).await, Err(Error::Forbidden(_))));

    site.club.accounts().add_user("Johann", PASSWORD, true).await.unwrap();
    let johann = site.id_of("Johann").await;
    let (one, other) = tokio::join!(act(site, &admin, demote(admin.id())), act(site, &admin, demote(johann)));
    assert_ne!(one.is_ok(), other.is_ok());
}

async fn invitations_and_reset_links_work_once(site: &mut Site) {
    let (admin, vera) = (site.admin().await, site.member("Vera").await);
    let link = async |action| act(site, &admin, action).await.unwrap().unwrap().split_once('=').unwrap().1.to_owned();
    let register = |registration| act(site, &admin, AdminAction::SetRegistration { registration });
    let join = async |invitation: &str, name| {
        site.club.accounts().sign_up(Some(invitation), name, PASSWORD, HOME.into()).await
    };
    let (invitation, reset) =
        (link(AdminAction::Invite).await, link(AdminAction::ResetPassword { member: vera.id() }).await);

    register(Registration::Closed).await.unwrap();
    assert!(join(&invitation, "Judit").await.is_err());
    register(Registration::Invitation).await.unwrap();
    assert!(
        site.club.accounts().sign_up(None, "Judit", PASSWORD, HOME.into()).await.is_err()
            && join(&reset, "Judit").await.is_err()
    );
    assert!(site.club.accounts().reset_password(&invitation, "a new password", HOME.into()).await.is_err());
    join(&invitation, "Judit").await.unwrap();
    assert!(join(&invitation, "Nona").await.is_err());

    site.club.accounts().reset_password(&reset, "a new password", HOME.into()).await.unwrap();
    eventually(site.club.accounts().session_ended(&vera)).await;
    assert!(site.club.accounts().reset_password(&reset, "another password", HOME.into()).await.is_err());
    site.club.accounts().log_in("Vera", "a new password", HOME).await.unwrap();
}

async fn voiding_refunds_the_rating_once_and_is_logged(site: &mut Site) {
    let (admin, vera, judit) = (site.admin().await, site.member("Vera").await, site.member("Judit").await);
    let [mut white, _] = pair(site, [&vera, &judit], terms("180+0", true)).await;
    let blitz = async || site.club.profiles().card("Vera", None).await.unwrap().standings[1].1;
    white.subscription.act(Action::Resign).await.unwrap();
    let too_late = act(site, &admin, AdminAction::AbortGame { id: white.id() }).await;
    assert!(too_late.unwrap_err().to_string().contains("keeps its result"));
    assert_eq!(blitz().await.rating.0, 1480);
    for _ in 0..2 {
        act(site, &admin, AdminAction::VoidGame { id: white.id() }).await.unwrap();
        assert_eq!(blitz().await, Standing::default());
    }
    white.until(|game| game.status.ending.is_some_and(|ending| ending.reason == Reason::Voided)).await;
    assert!(site.club.games().finished(white.id()).await.unwrap().is_none());

    let [live, _] = pair(site, [&vera, &judit], terms("180+0", true)).await;
    let AdminSection::Games(games) = site.club.admin().section(&admin, "games", "", 1).await.unwrap() else { panic!() };
    assert_eq!(games.rows.iter().map(|game| game.info.id).collect::<Vec<_>>(), [live.id(), white.id()]);
    assert!(act(site, &admin, AdminAction::VoidGame { id: live.id() }).await.is_err());
    act(site, &admin, AdminAction::AbortGame { id: live.id() }).await.unwrap();
    let AdminSection::Audit(log) = site.club.admin().section(&admin, "audit", "", 1).await.unwrap() else { panic!() };
    assert_eq!(
        (log.rows[0].admin.clone(), &log.rows[0].action),
        (Some(LoggedMember::Current("Wolfgang".to_owned())), &format!("aborted the game {}", live.id()))
    );
    let AdminSection::Overview(overview) = site.club.admin().section(&admin, "", "", 1).await.unwrap() else {
        panic!()
    };
    assert_eq!((overview.members, overview.live_games, overview.games_today), (3, 0, 2));
}

async fn a_voided_game_leaves_no_trace_in_the_peak_or_the_chart(site: &mut Site) {
    let (admin, vera, judit) = (site.admin().await, site.member("Vera").await, site.member("Judit").await);
    let mut wins = Vec::new();
    for _ in 0..2 {
        let [_, black] = pair(site, [&vera, &judit], terms("180+0", true)).await;
        black.subscription.act(Action::Resign).await.unwrap();
        wins.push(black.id());
    }
    let peak_and_chart = async |site: &Site| {
        let profile = site.club.profiles().profile("Vera", None, 1, None).await.unwrap();
        let chart: Vec<i32> = profile.history[1].points.iter().map(|(_, rating)| rating.0).collect();
        (profile.card.standings[1].1.peak.0, chart)
    };
    assert_eq!(peak_and_chart(site).await, (1538, vec![1500, 1520, 1538]));
    act(site, &admin, AdminAction::VoidGame { id: wins[0] }).await.unwrap();
    assert_eq!(peak_and_chart(site).await, (1518, vec![1500, 1518]));

    // As the first release left it.
    site.sql("UPDATE ratings SET peak = 1538 WHERE peak = 1518; DELETE FROM migrations WHERE version = 7").await;
    site.restart().await;
    assert_eq!(peak_and_chart(site).await.0, 1518);
    assert_eq!(site.club.profiles().card("Judit", None).await.unwrap().standings[1].1.peak.0, 1500);
}

async fn a_deleted_members_games_stay_without_their_name(site: &mut Site) {
    let (admin, vera, judit) = (site.admin().await, site.member("Vera").await, site.member("Judit").await);
    let [white, _] = pair(site, [&vera, &judit], terms("180+0", true)).await;
    for member in [&vera, &judit] {
        site.club.chat().say(member, white.id(), Room::Player, "hello").await.unwrap();
    }
    let AdminSection::Chat(chat) = site.club.admin().section(&admin, "chat", "jud", 1).await.unwrap() else { panic!() };
    act(site, &admin, AdminAction::RemoveChatLine { id: chat.rows[0].1.id }).await.unwrap();
    act(site, &admin, AdminAction::Mute { member: judit.id(), muted: true }).await.unwrap();
    assert!(matches!(site.club.chat().say(&judit, white.id(), Room::Player, "hello").await, Err(Error::Forbidden(_))));
    assert_eq!(site.personal_data(&vera).await["chat"][0]["text"], "hello");

    let delete = || site.club.personal_data().delete_own_account(&vera, PASSWORD);
    assert!(delete().await.unwrap_err().to_string().contains("game in progress"));
    white.subscription.act(Action::Resign).await.unwrap();
    delete().await.unwrap();
    site.settle().await;
    assert!(site.club.chat().lines(&judit, white.id()).await.unwrap().is_empty());
    let pgn = site.club.games().stored(white.id()).await.unwrap().pgn("", true).unwrap();
    assert!(pgn.contains("[White \"Anonymous\"]") && !pgn.contains("Vera"));
    site.member("Vera").await;
    assert_eq!(site.club.profiles().profile("Vera", None, 1, None).await.unwrap().results.overall.games(), 0);
}

async fn members_manage_their_own_access(site: &mut Site) {
    let (vera, judit) = (site.member("Vera").await, site.member("Judit").await);
    let (club, elsewhere) = (&site.club, site.club.accounts().log_in("Vera", PASSWORD, HOME).await.unwrap());
    let create = AccountRequest::CreateToken { description: "My board".into(), scopes: vec![Scope::BoardPlay] };
    let token = club.accounts().change_account(&vera, create).await.unwrap().unwrap();
    assert_eq!(club.accounts().api_member(&token).await.unwrap().scopes(), [Scope::BoardPlay]);
    let revoke = AccountRequest::Revoke { id: club.accounts().account(&vera).await.unwrap().tokens[0].id.clone() };
    assert!(club.accounts().change_account(&judit, revoke.clone()).await.is_err());
    club.accounts().change_account(&vera, revoke).await.unwrap();
    assert!(club.accounts().api_member(&token).await.is_err());

    let change = |old: &str| {
        club.accounts()
            .change_account(&vera, AccountRequest::ChangePassword { old: old.into(), new: "a new password".into() })
    };
    assert!(change("a guess").await.is_err());
    change(PASSWORD).await.unwrap();
    assert_eq!(
        (
            club.accounts().member(&elsewhere).await.unwrap(),
            club.accounts().account(&vera).await.unwrap().sessions.len()
        ),
        (None, 1)
    );
}
