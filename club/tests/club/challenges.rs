use kempelen_club::notices::Notice;
use kempelen_club::{Error, Principal};
use kempelen_game::club::{AdminAction, ChallengeAnswer, Tally};
use kempelen_game::engines::EngineId;
use kempelen_game::protocol::{Room, ServerMessage};
use kempelen_game::{Action, GameKind, Hold, Millis, Reason, Side, Terms};
use kempelen_testing::{Screen, Site, eventually, on_both_databases, pair, skip_seconds, terms};

on_both_databases!(
    two_who_accept_one_seek_make_one_game,
    two_who_seek_the_same_game_are_paired,
    a_seeker_at_the_limit_of_games_holds_nobody_up,
    a_seek_is_paired_only_within_both_rating_ranges,
    two_who_join_an_open_challenge_at_once_play_each_other,
    a_suspended_or_deleted_member_gets_no_rematch,
    odds_and_variants_carry_into_the_game_and_its_rematch,
    a_game_can_be_claimed_from_an_opponent_who_has_left,
    an_agreed_pause_outlasts_a_restart,
    chat_rooms_are_apart_and_limited,
    spectators_do_not_push_the_players_lines_out,
    a_takeback_to_the_first_move_outlasts_a_restart,
    profiles_and_leaderboards_count_finished_games,
);

async fn two_who_accept_one_seek_make_one_game(site: &mut Site) {
    let [vera, judit, nona] = [site.member("Vera").await, site.member("Judit").await, site.member("Nona").await];
    let id = site.club.challenges().seek(&vera, terms("180+2", true)).await.unwrap();
    assert!(site.club.lobby().view(None, GameKind::Chess).await.unwrap().seeks.is_empty(), "she is not online");
    let mut listener = site.club.notices().listen(&vera);
    assert_eq!(site.club.lobby().view(None, GameKind::Chess).await.unwrap().seeks.len(), 1);

    let accept = |member| site.club.challenges().answer(member, id, ChallengeAnswer::Accept);
    assert!(matches!(accept(&vera).await, Err(Error::Forbidden(_))));
    let outcomes = tokio::join!(accept(&judit), accept(&nona));
    assert!(matches!(outcomes, (Ok(()), Err(Error::NotFound(_))) | (Err(Error::NotFound(_)), Ok(()))));
    assert_eq!(eventually(listener.next()).await, Some(Notice::GameStarted(id)));
    assert_eq!(site.club.lobby().view(None, GameKind::Chess).await.unwrap().live.len(), 1);
}

async fn two_who_seek_the_same_game_are_paired(site: &mut Site) {
    let [vera, judit] = [site.member("Vera").await, site.member("Judit").await];
    let _online = (site.club.notices().listen(&vera), site.club.notices().listen(&judit));
    let (white, either) = (terms("180+2", true), Terms { side: None, ..terms("180+2", true) });
    let unmatched = site.club.challenges().seek(&vera, terms("180+2", false)).await.unwrap();
    let (one, other) =
        tokio::try_join!(site.club.challenges().seek(&judit, white), site.club.challenges().seek(&vera, either))
            .unwrap();
    assert_eq!(site.club.games().view(one, Some(&judit)).await.unwrap().1, Some(Side::White));
    assert!(one == other && site.club.challenges().find(unmatched, None).await.is_err());
}

async fn a_seek_is_paired_only_within_both_rating_ranges(site: &mut Site) {
    let [vera, judit] = [site.member("Vera").await, site.member("Judit").await];
    let _online = (site.club.notices().listen(&vera), site.club.notices().listen(&judit));
    let seek = async |member, clock, rating_range| {
        site.club.challenges().seek(member, Terms { side: None, rating_range, ..terms(clock, true) }).await.unwrap()
    };
    let choosy = seek(&vera, "180+2", Some((1600, 2000))).await;
    assert_ne!(seek(&judit, "180+2", None).await, choosy);
    let refusal = site.club.challenges().answer(&judit, choosy, ChallengeAnswer::Accept).await.unwrap_err();
    assert_eq!(refusal.to_string(), "That seek is for ratings from 1600 to 2000.");
    let easy = seek(&vera, "300+3", Some((1400, 1600))).await;
    assert_ne!(seek(&judit, "300+3", Some((0, 1400))).await, easy);
    assert_eq!(seek(&judit, "300+3", Some((1500, 1500))).await, easy);
}

async fn two_who_join_an_open_challenge_at_once_play_each_other(site: &mut Site) {
    let [vera, judit, nona] = [site.member("Vera").await, site.member("Judit").await, site.member("Nona").await];
    let challenges = site.club.challenges();
    let id = challenges.open(&nona, None, terms("180+2", true)).await.unwrap().id;
    let join = |member, side| challenges.answer(member, id, ChallengeAnswer::Join { side: Some(side) });
    tokio::try_join!(join(&vera, Side::Black), join(&judit, Side::White), join(&vera, Side::Black)).unwrap();
    assert_eq!(site.club.games().view(id, None).await.unwrap().0.info.title(), "Judit – Vera");

    let players = kempelen_game::BySide { white: "vera", black: "judit" };
    let id = challenges.open(&nona, Some(players), terms("180+2", true)).await.unwrap().id;
    let accept = |member| challenges.answer(member, id, ChallengeAnswer::Accept);
    for player in [&judit, &vera] {
        assert!(matches!(accept(&nona).await, Err(Error::Forbidden(_))));
        accept(player).await.unwrap();
    }
    assert_eq!(site.club.games().view(id, None).await.unwrap().0.info.title(), "Vera – Judit");
}

async fn a_seeker_at_the_limit_of_games_holds_nobody_up(site: &mut Site) {
    let [vera, judit, nona] = [site.member("Vera").await, site.member("Judit").await, site.member("Nona").await];
    let _online = [&vera, &judit, &nona].map(|member| site.club.notices().listen(member));
    let seek = |member| site.club.challenges().seek(member, Terms { side: None, ..terms("180+2", true) });
    let veras = seek(&vera).await.unwrap();
    for _ in 0..8 {
        site.club.games().play_engine(&vera, EngineId::Level(1).into(), Terms::default()).await.unwrap();
    }
    let game = seek(&judit).await.unwrap();
    assert_ne!(game, veras);
    assert!(matches!(seek(&vera).await, Err(Error::Full(8, _))));
    assert_eq!(seek(&nona).await.unwrap(), game);
}

async fn a_suspended_or_deleted_member_gets_no_rematch(site: &mut Site) {
    let [vera, nona, judit] = [site.member("Vera").await, site.member("Nona").await, site.member("Judit").await];
    for (member, removal, refusal) in [
        (&vera, AdminAction::Suspend { member: vera.id(), suspended: true }, "That account is suspended."),
        (&nona, AdminAction::Delete { member: nona.id() }, "That account has been deleted."),
    ] {
        let [white, black] = pair(site, [member, &judit], terms("180+0", true)).await;
        white.subscription.act(Action::Resign).await.unwrap();
        white.subscription.rematch(true).await.unwrap();
        site.club.admin().act(&Principal::CommandLine, removal).await.unwrap();
        assert_eq!(black.subscription.rematch(true).await.unwrap_err().to_string(), refusal);
    }
    assert!(site.club.games().unfinished(&judit).await.unwrap().is_empty());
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

    white.subscription.act(Action::Resign).await.unwrap();
    black.subscription.rematch(true).await.unwrap();
    white.subscription.rematch(false).await.unwrap();
    assert!(black.subscription.rematch(true).await.is_err());
    white.subscription.rematch(true).await.unwrap();
    black.subscription.rematch(true).await.unwrap();
    white.until(|game| game.status.rematch.is_some()).await;
    site.restart().await;
    let (second, side) = site.club.games().view(white.game.status.rematch.unwrap(), Some(&vera)).await.unwrap();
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
    assert!(black.subscription.act(Action::ClaimWin).await.is_err());
    skip_seconds(40).await;
    black.subscription.act(Action::ClaimWin).await.unwrap();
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
        screen.subscription.act(Action::Pause).await.unwrap();
    }
    white.until(|game| game.status.hold.is_some()).await;
    site.restart().await;
    skip_seconds(3600).await;
    let mut back = Screen::open(site, white.id(), Some(&vera)).await;
    assert_eq!((back.game.status.hold, back.game.status.clock), (Some(Hold::Agreed), white.game.status.clock));
    for member in [&vera, &judit] {
        site.club.games().act(back.id(), member, Action::Pause).await.unwrap();
    }
    back.until(|game| game.status.hold.is_none()).await;
    back.play("g1f3").await.unwrap();
}

async fn chat_rooms_are_apart_and_limited(site: &mut Site) {
    let [vera, judit, nona] = [site.member("Vera").await, site.member("Judit").await, site.member("Nona").await];
    let [_, black] = pair(site, [&vera, &judit], terms("untimed", false)).await;
    let (club, id) = (&site.club, black.id());
    let mut feed = club.chat().follow(id, Some(Side::Black), None).await.unwrap();
    assert!(matches!(club.chat().say(&nona, id, Room::Player, "Qh5!").await, Err(Error::Forbidden(_))));
    club.chat().say(&nona, id, Room::Spectator, "Qh5!").await.unwrap();
    club.chat().say(&vera, id, Room::Player, " good\n\0luck ").await.unwrap();
    let ServerMessage::Chat { lines: heard, .. } = eventually(feed.next()).await else { panic!("not chat") };
    assert_eq!(heard.iter().map(|line| line.text.as_str()).collect::<Vec<_>>(), ["good luck"]);
    assert_eq!(club.chat().lines(&nona, id).await.unwrap()[0].text, "Qh5!");
    assert!(club.chat().say(&vera, id, Room::Player, &"x".repeat(141)).await.is_err());
    let flood =
        futures_util::future::join_all((0..9).map(|_| club.chat().say(&judit, id, Room::Player, "hurry"))).await;
    assert_eq!(flood.iter().filter(|said| matches!(said, Err(Error::TooMany { .. }))).count(), 4);
}

async fn spectators_do_not_push_the_players_lines_out(site: &mut Site) {
    let [vera, judit, nona] = [site.member("Vera").await, site.member("Judit").await, site.member("Nona").await];
    let id = pair(site, [&vera, &judit], terms("untimed", false)).await[0].id();
    site.club.chat().say(&vera, id, Room::Player, "good luck").await.unwrap();
    site.sql(&format!(
        "WITH RECURSIVE numbers (n) AS (SELECT 1 UNION ALL SELECT n + 1 FROM numbers WHERE n < 250)
         INSERT INTO chat_lines (game_id, room, user_id, text, created_at) SELECT '{id}', 'spectator', {}, 'go', n FROM numbers",
        nona.id()
    ))
    .await;
    let _follower = site.club.chat().follow(id, None, None).await.unwrap();
    site.club.chat().say(&nona, id, Room::Spectator, "one more").await.unwrap();
    assert_eq!(site.club.chat().lines(&judit, id).await.unwrap().len(), 1);
    let shown = site.club.chat().lines(&nona, id).await.unwrap();
    assert_eq!((shown.len(), shown[199].text.as_str()), (200, "one more"));
}

async fn a_takeback_to_the_first_move_outlasts_a_restart(site: &mut Site) {
    let [vera, judit] = [site.member("Vera").await, site.member("Judit").await];
    let [white, black] = pair(site, [&vera, &judit], terms("600+0", false)).await;
    white.subscription.act(Action::Takeback).await.unwrap();
    black.subscription.act(Action::AcceptTakeback).await.unwrap();
    site.restart().await;
    let mut white = Screen::open(site, white.id(), Some(&vera)).await;
    white.until(|game| game.status.hold.is_none()).await;
    let status = &white.game.status;
    assert_eq!((white.game.moves.len(), status.has_started, status.first_move_within), (0, true, None));
}

async fn profiles_and_leaderboards_count_finished_games(site: &mut Site) {
    let [vera, judit] = [site.member("Vera").await, site.member("Judit").await];
    for round in 0..10 {
        assert!(
            site.club
                .profiles()
                .directory(None, "", "")
                .await
                .unwrap()
                .leaderboards
                .iter()
                .all(|(_, leaders)| leaders.is_empty())
        );
        let members = if round < 6 { [&vera, &judit] } else { [&judit, &vera] };
        let [white, black] = pair(site, members, terms("180+0", true)).await;
        if round == 0 {
            white.subscription.act(Action::Draw).await.unwrap();
        }
        black.subscription.act(if round == 0 { Action::Draw } else { Action::Resign }).await.unwrap();
    }
    Screen::under_way(site, &vera, "untimed", false).await.subscription.act(Action::Resign).await.unwrap();

    let profile = site.club.profiles().profile("vera", None, 1, None).await.unwrap();
    let tally = |won, drawn, lost| Tally { won, drawn, lost };
    let results = &profile.results;
    assert_eq!(
        [results.overall, results.as_white, results.as_black, results.against_engine],
        [tally(5, 1, 5), tally(5, 1, 1), tally(0, 0, 4), tally(0, 0, 1)]
    );
    assert_eq!(results.head_to_head, [("Judit".to_owned(), tally(5, 1, 4))]);
    assert_eq!(profile.history[1].points.last().unwrap().1, profile.card.standings[1].1.rating);
    assert_eq!(profile.games.rows.len(), 11);
    assert_eq!(site.club.profiles().profile("vera", Some("judit".into()), 1, None).await.unwrap().games.rows.len(), 10);
    assert!(site.club.profiles().profile("vera", None, 2, None).await.unwrap().games.rows.is_empty());

    let directory = site.club.profiles().directory(None, "U", "").await.unwrap();
    let found: Vec<&str> = directory.members.iter().map(|member| member.name.as_str()).collect();
    assert_eq!((directory.leaderboards[1].1.len(), found), (2, vec!["Judit"]));
    assert!(site.club.profiles().directory(None, "%", "").await.unwrap().members.is_empty());
}
