//! Juniors, guardians, blocks and reports.

use kempelen_club::{Error, Forbidden, Member};
use kempelen_game::Action;
use kempelen_game::club::{
    AccountRequest, AdminSection, ChallengeAnswer, Detail, GuardianAction, NewReport, ReportReason,
};
use kempelen_game::protocol::{PRESET_PHRASES, Room};
use kempelen_testing::{PASSWORD, Site, on_both_databases, pair, principal, terms};

on_both_databases!(
    only_approved_members_meet_a_junior,
    a_junior_chats_by_presets_until_their_guardian_allows_more,
    a_block_ends_challenges_and_chat,
    a_report_keeps_the_chat_when_its_author_leaves,
);

/// With Vera as their guardian.
async fn junior(site: &Site) -> (Member, Member) {
    let vera = site.member("Vera").await;
    (site.member_with("Knightly", &[Detail::Junior(true), Detail::Guardian("Vera".to_owned())]).await, vera)
}

async fn only_approved_members_meet_a_junior(site: &mut Site) {
    let ((junior, _), stranger) = (junior(site).await, site.member("Stranger").await);
    let (challenges, blitz) = (site.club.challenges(), terms("300+0", false));
    assert!(matches!(challenges.challenge(&stranger, Some("Knightly"), blitz.clone()).await, Err(Error::NotFound(_))));
    assert!(challenges.challenge(&junior, Some("Stranger"), blitz.clone()).await.is_err());
    for (maker, taker) in [(&junior, &stranger), (&stranger, &junior)] {
        let link = challenges.challenge(maker, None, blitz.clone()).await.unwrap().id;
        assert!(challenges.answer(taker, link, ChallengeAnswer::Accept).await.is_err());
    }
    pair(site, [&site.member_with("Judit", &[]).await, &junior], blitz).await;
}

async fn a_junior_chats_by_presets_until_their_guardian_allows_more(site: &mut Site) {
    let ((junior, vera), judit) = (junior(site).await, site.member_with("Judit", &[]).await);
    let [game, _] = pair(site, [&judit, &junior], terms("300+0", false)).await;
    let say = async |member, text| site.club.chat().say(member, game.id(), Room::Player, text).await;
    assert!(matches!(say(&junior, "I live at").await, Err(Error::Forbidden(Forbidden::PresetsOnly))));
    assert!(matches!(say(&judit, "Where do you live?").await, Err(Error::Forbidden(Forbidden::OpponentTakesPresets))));
    say(&junior, PRESET_PHRASES[0]).await.unwrap();

    let allow = || GuardianAction::AllowFreeChat { allowed: true };
    for impostor in [&judit, &junior] {
        assert!(site.club.family().act(impostor, junior.id(), allow()).await.is_err());
    }
    site.club.family().act(&vera, junior.id(), allow()).await.unwrap();
    say(&judit, "Nice opening").await.unwrap();
    let seen = site.club.family().children(&vera).await.unwrap().remove(0).chat;
    assert_eq!(seen.iter().map(|line| line.text.as_str()).collect::<Vec<_>>(), [PRESET_PHRASES[0], "Nice opening"]);
}

async fn a_block_ends_challenges_and_chat(site: &mut Site) {
    let (vera, pest, challenges) = (site.member("Vera").await, site.member("Pest").await, site.club.challenges());
    let [game, _] = pair(site, [&vera, &pest], terms("300+0", false)).await;
    let challenge = async || challenges.challenge(&pest, Some("Vera"), terms("60+0", false)).await;
    let block = async |blocked| {
        site.club
            .accounts()
            .change_account(&vera, AccountRequest::Block { name: "pest".to_owned(), blocked })
            .await
            .unwrap();
        site.settle().await;
    };
    challenge().await.unwrap();
    block(true).await;
    assert!(challenges.of_member(&vera).await.unwrap().is_empty());
    assert!(matches!(challenge().await, Err(Error::Forbidden(Forbidden::CannotMeet))));
    assert!(site.club.chat().say(&pest, game.id(), Room::Player, "hey").await.is_err());
    block(false).await;
    challenge().await.unwrap();
}

async fn a_report_keeps_the_chat_when_its_author_leaves(site: &mut Site) {
    let (admin, vera, pest) = (site.admin().await, site.member("Vera").await, site.member("Pest").await);
    let [game, _] = pair(site, [&vera, &pest], terms("300+0", false)).await;
    site.club.chat().say(&pest, game.id(), Room::Player, "you stink").await.unwrap();
    game.subscription.act(Action::Resign).await.unwrap();
    let report = |reason| NewReport { member: None, game: Some(game.id()), reason, note: "Rude".to_owned() };
    for (reporter, reason) in
        [(None, ReportReason::ChildSafety), (Some(&vera), ReportReason::Abuse), (Some(&vera), ReportReason::Abuse)]
    {
        site.club.reports().file(&principal(reporter), report(reason)).await.unwrap();
    }
    site.club.personal_data().delete_own_account(&pest, PASSWORD).await.unwrap();
    site.settle().await;

    let AdminSection::Reports(queue) = site.club.admin().section(&admin, "reports", "", 1).await.unwrap() else {
        panic!()
    };
    let reasons: Vec<_> = queue.rows.iter().map(|report| report.reason).collect();
    assert_eq!(reasons, [ReportReason::ChildSafety, ReportReason::Abuse]);
    let own = &queue.rows[1];
    assert_eq!((own.subject.as_ref().unwrap().0, own.chat[0].text.as_str()), (pest.id(), "you stink"));
    assert_eq!(own.game.as_ref().unwrap().info.id, game.id());
    assert_eq!(site.club.inbox().unread(&admin).await.unwrap(), 2);
}
