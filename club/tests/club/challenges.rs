use kempelen_club::{Authority, Error, Member, Notice};
use kempelen_game::club::{AdminAction, ChallengeAnswer, Tally, Terms};
use kempelen_game::protocol::{Room, ServerMessage};
use kempelen_game::{Action, Hold, Millis, Reason, Side};

use crate::harness::{Site, eventually, skip_seconds};
use crate::play::{Screen, terms};

on_both_databases!(
    two_who_accept_one_seek_make_one_game,
    two_who_seek_the_same_game_are_paired,
    a_seeker_at_the_limit_of_games_holds_nobody_up,
    a_suspended_or_deleted_member_gets_no_rematch,
    odds_and_variants_carry_into_the_game_and_its_rematch,
    a_game_can_be_claimed_from_an_opponent_who_has_left,
    an_agreed_pause_outlasts_a_restart,
    chat_rooms_are_apart_and_limited,
    profiles_and_leaderboards_count_finished_games,
);

/// A game in which both have moved. The first member has White.
pub async fn pair(site: &Site, members: [&Member; 2], terms: Terms) -> [Screen; 2] {
    let id = site.club.challenge(members[0], Some(members[1].name()), terms).await.unwrap().id;
    site.club.answer_challenge(members[1], id, ChallengeAnswer::Accept).await.unwrap();
    let mut screens = [Screen::open(site, id, Some(members[0])).await, Screen::open(site, id, Some(members[1])).await];
    for (mover, uci) in ["e2e4", "e7e5"].into_iter().enumerate() {
        screens[mover].play(uci).await.unwrap();
        for screen in &mut screens {
            screen.until(|game| game.moves.len() > mover).await;
        }
    }
    screens
}

async fn two_who_accept_one_seek_make_one_game(site: &mut Site) {
    let [vera, judit, nona] = [site.member("Vera").await, site.member("Judit").await, site.member("Nona").await];
    let id = site.club.seek(&vera, terms("180+2", true)).await.unwrap();
    assert!(site.club.lobby(None).await.unwrap().seeks.is_empty(), "she is not online");
    let mut listener = site.club.listen(&vera);
    assert_eq!(site.club.lobby(None).await.unwrap().seeks.len(), 1);

    let accept = |member| site.club.answer_challenge(member, id, ChallengeAnswer::Accept);
    assert!(matches!(accept(&vera).await, Err(Error::Forbidden(_))));
    let outcomes = tokio::join!(accept(&judit), accept(&nona));
    assert!(matches!(outcomes, (Ok(()), Err(Error::NotFound(_))) | (Err(Error::NotFound(_)), Ok(()))));
    assert_eq!(eventually(listener.next()).await, Some(Notice::GameStarted(id)));
    assert_eq!(site.club.lobby(None).await.unwrap().live.len(), 1);
}

async fn two_who_seek_the_same_game_are_paired(site: &mut Site) {
    let [vera, judit] = [site.member("Vera").await, site.member("Judit").await];
    let _online = (site.club.listen(&vera), site.club.listen(&judit));
    let (white, either) = (terms("180+2", true), Terms { side: None, ..terms("180+2", true) });
    let unmatched = site.club.seek(&vera, terms("180+2", false)).await.unwrap();
    let (one, other) = tokio::try_join!(site.club.seek(&judit, white), site.club.seek(&vera, either)).unwrap();
    assert_eq!(site.club.game(one, Some(&judit)).await.unwrap().1, Some(Side::White));
    assert!(one == other && site.club.find_challenge(unmatched).await.is_err());
}

async fn a_seeker_at_the_limit_of_games_holds_nobody_up(site: &mut Site) {
    let [vera, judit, nona] = [site.member("Vera").await, site.member("Judit").await, site.member("Nona").await];
    let _online = [&vera, &judit, &nona].map(|member| site.club.listen(member));
    let seek = |member| site.club.seek(member, Terms { side: None, ..terms("180+2", true) });
    let veras = seek(&vera).await.unwrap();
    for _ in 0..8 {
        site.club.play_engine(&vera, 1, Terms::default()).await.unwrap();
    }
    let game = seek(&judit).await.unwrap();
    assert_ne!(game, veras);
    assert!(matches!(seek(&vera).await, Err(Error::Full(8, _))));
    assert_eq!(seek(&nona).await.unwrap(), game);
}

async fn a_suspended_or_deleted_member_gets_no_rematch(site: &mut Site) {
    let judit = site.member("Judit").await;
    for (name, removal, refusal) in [
        ("Vera", AdminAction::Suspend { name: "Vera".into(), suspended: true }, "That account is suspended."),
        ("Nona", AdminAction::Delete { name: "Nona".into() }, "That account has been deleted."),
    ] {
        let [white, black] = pair(site, [&site.member(name).await, &judit], terms("180+0", true)).await;
        white.visit.act(Action::Resign).await.unwrap();
        white.visit.rematch(true).await.unwrap();
        site.club.administer(Authority::CommandLine, removal).await.unwrap();
        assert_eq!(black.visit.rematch(true).await.unwrap_err().to_string(), refusal);
    }
    assert!(site.club.unfinished_games(&judit).await.unwrap().is_empty());
}

async fn odds_and_variants_carry_into_the_game_and_its_rematch(site: &mut Site) {
    let [vera, judit] = [site.member("Vera").await, site.member("Judit").await];
    let odds = Terms { chess960: true, own_clock: Some(Millis::minutes(1)), ..terms("300d3", true) };
    let [mut white, black] = pair(site, [&vera, &judit], odds).await;
    assert_eq!(white.game.info.terms(), "Casual blitz · 5d3 · Chess960 · time odds");
    assert_eq!(
        white.game.moves.iter().map(|played| played.clock).collect::<Vec<_>>(),
        [1, 5].map(|n| Some(Millis::minutes(n)))
    );

    white.visit.act(Action::Resign).await.unwrap();
    black.visit.rematch(true).await.unwrap();
    white.visit.rematch(false).await.unwrap();
    assert!(black.visit.rematch(true).await.is_err());
    white.visit.rematch(true).await.unwrap();
    black.visit.rematch(true).await.unwrap();
    white.until(|game| game.status.rematch.is_some()).await;
    site.restart().await;
    let (second, side) = site.club.game(white.game.status.rematch.unwrap(), Some(&vera)).await.unwrap();
    assert_eq!((side, &second.info.rules.start), (Some(Side::Black), &white.game.info.rules.start));
    assert_eq!(second.status.clock.unwrap().remaining.black, Millis::minutes(1));
}

async fn a_game_can_be_claimed_from_an_opponent_who_has_left(site: &mut Site) {
    let [vera, judit] = [site.member("Vera").await, site.member("Judit").await];
    let [white, mut black] = pair(site, [&vera, &judit], terms("300+0", true)).await;
    drop(white);
    black.until(|game| game.status.claim.is_some()).await;
    let back = Screen::open(site, black.id(), Some(&vera)).await;
    black.until(|game| game.status.claim.is_none()).await;
    skip_seconds(45).await;
    drop(back);
    black.until(|game| game.status.claim.is_some()).await;
    assert!(black.visit.act(Action::ClaimWin).await.is_err());
    skip_seconds(40).await;
    black.visit.act(Action::ClaimWin).await.unwrap();
    black.until_over().await;
    assert_eq!(
        (black.game.status.ending.unwrap().reason, black.game.status.rating_changes.black),
        (Reason::Abandoned, Some(20))
    );
}

async fn an_agreed_pause_outlasts_a_restart(site: &mut Site) {
    let [vera, judit] = [site.member("Vera").await, site.member("Judit").await];
    let [mut white, black] = pair(site, [&vera, &judit], terms("300+0", true)).await;
    skip_seconds(30).await;
    for screen in [&white, &black] {
        screen.visit.act(Action::Pause).await.unwrap();
    }
    white.until(|game| game.status.hold.is_some()).await;
    site.restart().await;
    skip_seconds(3600).await;
    let mut back = Screen::open(site, white.id(), Some(&vera)).await;
    assert_eq!((back.game.status.hold, back.game.status.clock), (Some(Hold::Agreed), white.game.status.clock));
    for member in [&vera, &judit] {
        site.club.act(back.id(), member, Action::Pause).await.unwrap();
    }
    back.until(|game| game.status.hold.is_none()).await;
    back.play("g1f3").await.unwrap();
}

async fn chat_rooms_are_apart_and_limited(site: &mut Site) {
    let [vera, judit, nona] = [site.member("Vera").await, site.member("Judit").await, site.member("Nona").await];
    let [_, mut black] = pair(site, [&vera, &judit], terms("untimed", false)).await;
    let (club, id) = (&site.club, black.id());
    assert!(matches!(club.say(&nona, id, Room::Player, "Qh5!").await, Err(Error::Forbidden(_))));
    club.say(&nona, id, Room::Spectator, "Qh5!").await.unwrap();
    club.say(&vera, id, Room::Player, " good\n\0luck ").await.unwrap();
    let heard = loop {
        if let Some(ServerMessage::Chat { lines, .. }) = eventually(black.visit.next()).await {
            break lines;
        }
    };
    assert_eq!(heard.iter().map(|line| line.text.as_str()).collect::<Vec<_>>(), ["good luck"]);
    assert_eq!(club.chat(&nona, id).await.unwrap()[0].text, "Qh5!");
    assert!(club.say(&vera, id, Room::Player, &"x".repeat(141)).await.is_err());
    let flood = futures_util::future::join_all((0..9).map(|_| club.say(&judit, id, Room::Player, "hurry"))).await;
    assert_eq!(flood.iter().filter(|said| matches!(said, Err(Error::TooMany { .. }))).count(), 4);
}

async fn profiles_and_leaderboards_count_finished_games(site: &mut Site) {
    let [vera, judit] = [site.member("Vera").await, site.member("Judit").await];
    for round in 0..10 {
        assert!(site.club.directory("").await.unwrap().leaderboards.iter().all(|(_, leaders)| leaders.is_empty()));
        let members = if round < 6 { [&vera, &judit] } else { [&judit, &vera] };
        let [white, black] = pair(site, members, terms("180+0", true)).await;
        if round == 0 {
            white.visit.act(Action::Draw).await.unwrap();
        }
        black.visit.act(if round == 0 { Action::Draw } else { Action::Resign }).await.unwrap();
    }
    Screen::under_way(site, &vera, "untimed", false).await.visit.act(Action::Resign).await.unwrap();

    let profile = site.club.profile("vera", None, 1, None).await.unwrap();
    let tally = |won, drawn, lost| Tally { won, drawn, lost };
    let results = &profile.results;
    assert_eq!(
        [results.overall, results.as_white, results.as_black, results.against_engine],
        [tally(5, 1, 5), tally(5, 1, 1), tally(0, 0, 4), tally(0, 0, 1)]
    );
    assert_eq!(results.head_to_head, [("Judit".to_owned(), tally(5, 1, 4))]);
    assert_eq!(profile.history[1].points.last().unwrap().1, profile.card.standings[1].1.rating);
    assert_eq!(profile.games.rows.len(), 11);
    assert_eq!(site.club.profile("vera", Some("judit".into()), 1, None).await.unwrap().games.rows.len(), 10);
    assert!(site.club.profile("vera", None, 2, None).await.unwrap().games.rows.is_empty());

    let directory = site.club.directory("U").await.unwrap();
    assert_eq!((directory.leaderboards[1].1.len(), directory.members), (2, vec!["Judit".to_owned()]));
    assert!(site.club.directory("%").await.unwrap().members.is_empty());
}
