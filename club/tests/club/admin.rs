use kempelen_club::{Authority, Club, Error, Member};
use kempelen_game::club::*;
use kempelen_game::elo::Standing;
use kempelen_game::protocol::Room;
use kempelen_game::{Action, Reason};

use crate::challenges::pair;
use crate::harness::{HOME, PASSWORD, Site, eventually};
use crate::play::terms;

on_both_databases!(
    a_suspension_from_another_process_ends_sessions_and_tokens,
    the_last_admin_cannot_be_removed,
    invitations_and_reset_links_work_once,
    voiding_refunds_the_rating_once_and_is_logged,
    a_voided_game_leaves_no_trace_in_the_peak_or_the_chart,
    a_deleted_members_games_stay_without_their_name,
    members_manage_their_own_access,
);

async fn order(site: &Site, admin: &Member, action: AdminAction) -> Result<Option<String>, Error> {
    site.club.administer(Authority::Member(admin), action).await
}

async fn a_suspension_from_another_process_ends_sessions_and_tokens(site: &mut Site) {
    let vera = site.member("Vera").await;
    let token = site.club.create_token_for("vera").await.unwrap();
    let program = site.club.api_member(&token).await.unwrap();
    let command_line = Club::open(&site.storage).await.unwrap();
    let suspend = |suspended| {
        command_line.administer(Authority::CommandLine, AdminAction::Suspend { name: "Vera".into(), suspended })
    };
    let both_ended =
        async { tokio::join!(site.club.session_ended(&vera), site.club.session_ended(&program), suspend(true)) };
    eventually(both_ended).await.2.unwrap();
    assert_eq!(site.club.log_in("Vera", PASSWORD, HOME).await.unwrap_err().to_string(), "This account is suspended.");

    suspend(false).await.unwrap();
    site.club.log_in("Vera", PASSWORD, HOME).await.unwrap();
    assert!(matches!(site.club.api_member(&token).await, Err(Error::BadToken)));
    command_line.close().await;
}

async fn the_last_admin_cannot_be_removed(site: &mut Site) {
    let (admin, name) = (site.admin().await, || "Wolfgang".to_owned());
    let demote = |name| AdminAction::SetAdmin { name, admin: false };
    for action in
        [demote(name()), AdminAction::Suspend { name: name(), suspended: true }, AdminAction::Delete { name: name() }]
    {
        assert!(order(site, &admin, action).await.unwrap_err().to_string().contains("last admin"));
    }
    assert!(site.club.change_account(&admin, AccountRequest::Delete { password: PASSWORD.into() }).await.is_err());
    let token = site.club.api_member(&site.club.create_token_for("Wolfgang").await.unwrap()).await.unwrap();
    assert!(matches!(order(site, &token, AdminAction::Invite).await, Err(Error::Forbidden(_))));

    site.club.add_user("Johann", PASSWORD, true).await.unwrap();
    let (one, other) = tokio::join!(order(site, &admin, demote(name())), order(site, &admin, demote("Johann".into())));
    assert_ne!(one.is_ok(), other.is_ok());
}

async fn invitations_and_reset_links_work_once(site: &mut Site) {
    let (admin, vera) = (site.admin().await, site.member("Vera").await);
    let link = async |action| order(site, &admin, action).await.unwrap().unwrap().split_once('=').unwrap().1.to_owned();
    let register = |registration| order(site, &admin, AdminAction::SetRegistration { registration });
    let join =
        async |invitation: &str, name| site.club.sign_up_with(Some(invitation), name, PASSWORD, HOME.into()).await;
    let (invitation, reset) =
        (link(AdminAction::Invite).await, link(AdminAction::ResetPassword { name: "vera".into() }).await);

    register(Registration::Closed).await.unwrap();
    assert!(join(&invitation, "Judit").await.is_err());
    register(Registration::Invitation).await.unwrap();
    assert!(site.club.sign_up("Judit", PASSWORD, HOME).await.is_err() && join(&reset, "Judit").await.is_err());
    assert!(site.club.reset_password(&invitation, "a new password", HOME.into()).await.is_err());
    join(&invitation, "Judit").await.unwrap();
    assert!(join(&invitation, "Nona").await.is_err());

    site.club.reset_password(&reset, "a new password", HOME.into()).await.unwrap();
    eventually(site.club.session_ended(&vera)).await;
    assert!(site.club.reset_password(&reset, "another password", HOME.into()).await.is_err());
    site.club.log_in("Vera", "a new password", HOME).await.unwrap();
}

async fn voiding_refunds_the_rating_once_and_is_logged(site: &mut Site) {
    let (admin, vera, judit) = (site.admin().await, site.member("Vera").await, site.member("Judit").await);
    let [mut white, _] = pair(site, [&vera, &judit], terms("180+0", true)).await;
    let blitz = async || site.club.member_card("Vera").await.unwrap().standings[1].1;
    white.visit.act(Action::Resign).await.unwrap();
    let too_late = order(site, &admin, AdminAction::AbortGame { id: white.id() }).await;
    assert!(too_late.unwrap_err().to_string().contains("keeps its result"));
    assert_eq!(blitz().await.rating.0, 1480);
    for _ in 0..2 {
        order(site, &admin, AdminAction::VoidGame { id: white.id() }).await.unwrap();
        assert_eq!(blitz().await, Standing::default());
    }
    white.until(|game| game.status.ending.is_some_and(|ending| ending.reason == Reason::Voided)).await;
    assert!(site.club.finished_game(white.id()).await.unwrap().is_none());

    let [live, _] = pair(site, [&vera, &judit], terms("180+0", true)).await;
    let AdminSection::Games(games) = site.club.admin_section(&admin, "games", "", 1).await.unwrap() else { panic!() };
    assert_eq!(games.rows.iter().map(|game| game.info.id).collect::<Vec<_>>(), [live.id(), white.id()]);
    assert!(order(site, &admin, AdminAction::VoidGame { id: live.id() }).await.is_err());
    order(site, &admin, AdminAction::AbortGame { id: live.id() }).await.unwrap();
    let AdminSection::Audit(log) = site.club.admin_section(&admin, "audit", "", 1).await.unwrap() else { panic!() };
    assert_eq!(
        (log.rows[0].admin.as_deref(), &log.rows[0].action),
        (Some("Wolfgang"), &format!("aborted the game {}", live.id()))
    );
    let AdminSection::Overview(overview) = site.club.admin_section(&admin, "", "", 1).await.unwrap() else { panic!() };
    assert_eq!((overview.members, overview.live_games, overview.games_today), (3, 0, 2));
}

async fn a_voided_game_leaves_no_trace_in_the_peak_or_the_chart(site: &mut Site) {
    let (admin, vera, judit) = (site.admin().await, site.member("Vera").await, site.member("Judit").await);
    let mut wins = Vec::new();
    for _ in 0..2 {
        let [_, black] = pair(site, [&vera, &judit], terms("180+0", true)).await;
        black.visit.act(Action::Resign).await.unwrap();
        wins.push(black.id());
    }
    let peak_and_chart = async |site: &Site| {
        let profile = site.club.profile("Vera", None, 1, None).await.unwrap();
        let chart: Vec<i32> = profile.history[1].points.iter().map(|(_, rating)| rating.0).collect();
        (profile.card.standings[1].1.peak.0, chart)
    };
    assert_eq!(peak_and_chart(site).await, (1538, vec![1500, 1520, 1538]));
    order(site, &admin, AdminAction::VoidGame { id: wins[0] }).await.unwrap();
    assert_eq!(peak_and_chart(site).await, (1518, vec![1500, 1518]));

    // As the first release left it.
    site.sql("UPDATE ratings SET peak = 1538 WHERE peak = 1518; DELETE FROM migrations WHERE version = 7").await;
    site.restart().await;
    assert_eq!(peak_and_chart(site).await.0, 1518);
    assert_eq!(site.club.member_card("Judit").await.unwrap().standings[1].1.peak.0, 1500);
}

async fn a_deleted_members_games_stay_without_their_name(site: &mut Site) {
    let (admin, vera, judit) = (site.admin().await, site.member("Vera").await, site.member("Judit").await);
    let [white, _] = pair(site, [&vera, &judit], terms("180+0", true)).await;
    for member in [&vera, &judit] {
        site.club.say(member, white.id(), Room::Player, "hello").await.unwrap();
    }
    let AdminSection::Chat(chat) = site.club.admin_section(&admin, "chat", "jud", 1).await.unwrap() else { panic!() };
    order(site, &admin, AdminAction::RemoveChatLine { id: chat.rows[0].1.id }).await.unwrap();
    order(site, &admin, AdminAction::Mute { name: "Judit".into(), muted: true }).await.unwrap();
    assert!(matches!(site.club.say(&judit, white.id(), Room::Player, "hello").await, Err(Error::Forbidden(_))));
    assert_eq!(site.personal_data(&vera).await["chat"][0]["text"], "hello");

    let delete = || site.club.change_account(&vera, AccountRequest::Delete { password: PASSWORD.into() });
    assert!(delete().await.unwrap_err().to_string().contains("game in progress"));
    white.visit.act(Action::Resign).await.unwrap();
    delete().await.unwrap();
    assert!(site.club.chat(&judit, white.id()).await.unwrap().is_empty());
    let pgn = site.club.stored_game(white.id()).await.unwrap().pgn("", true).unwrap();
    assert!(pgn.contains("[White \"Anonymous\"]") && !pgn.contains("Vera"));
    site.member("Vera").await;
    assert_eq!(site.club.profile("Vera", None, 1, None).await.unwrap().results.overall.games(), 0);
}

async fn members_manage_their_own_access(site: &mut Site) {
    let (vera, judit) = (site.member("Vera").await, site.member("Judit").await);
    let (club, elsewhere) = (&site.club, site.club.log_in("Vera", PASSWORD, HOME).await.unwrap());
    let create = AccountRequest::CreateToken { description: "My board".into(), scopes: vec![Scope::BoardPlay] };
    let token = club.change_account(&vera, create).await.unwrap().unwrap();
    assert_eq!(club.api_member(&token).await.unwrap().scopes(), [Scope::BoardPlay]);
    let revoke = AccountRequest::Revoke { id: club.account(&vera).await.unwrap().tokens[0].id.clone() };
    assert!(club.change_account(&judit, revoke.clone()).await.is_err());
    club.change_account(&vera, revoke).await.unwrap();
    assert!(club.api_member(&token).await.is_err());

    let change = |old: &str| {
        club.change_account(&vera, AccountRequest::ChangePassword { old: old.into(), new: "a new password".into() })
    };
    assert!(change("a guess").await.is_err());
    change(PASSWORD).await.unwrap();
    assert_eq!((club.member(&elsewhere).await.unwrap(), club.account(&vera).await.unwrap().sessions.len()), (None, 1));
}
