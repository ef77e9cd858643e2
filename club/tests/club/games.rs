use kempelen_club::{Error, Member};
use kempelen_game::elo::{RatingPool, Standing};
use kempelen_game::engines::EngineId;
use kempelen_game::protocol::ServerMessage;
use kempelen_game::{Action, Ending, GameKind, GameResult, Hold, Millis, Reason, Refusal, Side, Speed, Terms};
use kempelen_testing::{Screen, Site, on_both_databases, pair, skip_seconds, terms};

on_both_databases!(
    a_flag_stores_result_clocks_and_rating_together_once,
    games_that_end_together_each_count,
    aborted_casual_and_untimed_games_are_not_rated,
    after_an_outage_the_clocks_go_back_and_wait_for_the_mover,
    after_an_outage_the_clocks_wait_one_minute_at_most,
    a_move_that_cannot_be_stored_is_not_played,
    a_stale_actor_cannot_fork_a_game,
    a_takeback_drops_the_engines_reply,
    a_slow_watcher_gets_a_snapshot_and_cannot_act,
    a_rematch_swaps_colours_once,
    challenges_have_limits,
    a_delay_and_time_odds_are_in_the_tags,
);

async fn standing(site: &Site, member: &Member, pool: RatingPool) -> Standing {
    let standings = site.club.lobby().view(Some(member), GameKind::Chess).await.unwrap().standings;
    standings.into_iter().find(|(known, _)| *known == pool).unwrap().1
}

async fn a_flag_stores_result_clocks_and_rating_together_once(site: &mut Site) {
    let vera = site.member("Vera").await;
    let mut screen = Screen::under_way(site, &vera, "180+0", true).await;
    skip_seconds(183).await;
    screen.until_over().await;
    assert!(matches!(screen.subscription.act(Action::Resign).await, Err(Error::Refused(Refusal::GameOver))));

    site.restart().await;
    let stored = Screen::open(site, screen.id(), None).await.game.status;
    let expected =
        Standing::default().after(RatingPool::Engines, screen.game.info.players.black.rating.unwrap().rating, 0.0);
    assert_eq!(stored.ending, Some(Ending { result: GameResult::BlackWins, reason: Reason::OutOfTime }));
    assert_eq!(stored.clock.unwrap().remaining.white, Millis::ZERO);
    assert_eq!((stored.rating_changes.white, stored.rating_changes.black), (Some(expected.rating.0 - 1500), None));
    assert_eq!(standing(site, &vera, RatingPool::Engines).await, expected);

    let pgn = site.club.games().stored(screen.id()).await.unwrap().pgn("http://club", true).unwrap();
    for part in ["[Result \"0-1\"]", "[Termination \"Time forfeit\"]", "[TimeControl \"180+0\"]", "[%clk 0:03:00]"] {
        assert!(pgn.contains(part), "{part} in {pgn}");
    }
}

async fn games_that_end_together_each_count(site: &mut Site) {
    let blitz = RatingPool::Online(Speed::Blitz);
    let vera = site.member("Vera").await;
    let [judit, nona] = [site.member("Judit").await, site.member("Nona").await];
    let [one, _] = pair(site, [&vera, &judit], terms("300+0", true)).await;
    let [two, _] = pair(site, [&vera, &nona], terms("300+0", true)).await;
    tokio::try_join!(one.subscription.act(Action::Resign), two.subscription.act(Action::Resign)).unwrap();
    let newcomer = Standing::default().rating;
    assert_eq!(
        standing(site, &vera, blitz).await,
        Standing::default().after(blitz, newcomer, 0.0).after(blitz, newcomer, 0.0)
    );
}

async fn aborted_casual_and_untimed_games_are_not_rated(site: &mut Site) {
    let vera = site.member("Vera").await;
    let unplayed = site.club.games().play_engine(&vera, EngineId::Level(1).into(), terms("180+0", true)).await.unwrap();
    Screen::open(site, unplayed, Some(&vera)).await.subscription.act(Action::Abort).await.unwrap();
    for (time_control, rated) in [("180+0", false), ("untimed", true)] {
        let screen = Screen::under_way(site, &vera, time_control, rated).await;
        assert!(!screen.game.info.rules.rated);
        screen.subscription.act(Action::Resign).await.unwrap();
    }
    let lobby = site.club.lobby().view(Some(&vera), GameKind::Chess).await.unwrap();
    assert!(lobby.standings.iter().all(|(_, standing)| standing.games == 0));
    assert_eq!((lobby.yours.len(), lobby.finished.len()), (0, 2));
}

async fn after_an_outage_the_clocks_go_back_and_wait_for_the_mover(site: &mut Site) {
    let vera = site.member("Vera").await;
    let mut before = Screen::under_way(site, &vera, "180+0", true).await;
    skip_seconds(20).await;
    before.play("g1f3").await.unwrap();
    before.until(|game| game.moves.len() == 4).await;
    skip_seconds(50).await;

    site.restart().await;
    skip_seconds(30).await;
    let mut spectator = Screen::open(site, before.id(), None).await;
    let clock = spectator.game.status.clock.unwrap();
    assert_eq!((&spectator.game.moves, spectator.game.status.hold), (&before.game.moves, Some(Hold::Outage)));
    assert_eq!((Some(clock.remaining.white), clock.running), (before.game.moves[2].clock, None));

    // She moves at once, which must not be refused because the hold has yet to be lifted.
    Screen::open(site, before.id(), Some(&vera)).await.play("f1e2").await.unwrap();
    spectator.until(|game| game.moves.len() == 6).await;
    assert_eq!(spectator.game.status.clock.unwrap().running, Some(Side::White));
}

async fn after_an_outage_the_clocks_wait_one_minute_at_most(site: &mut Site) {
    let id = Screen::under_way(site, &site.member("Vera").await, "180+0", true).await.id();
    site.restart().await;
    let mut spectator = Screen::open(site, id, None).await;
    assert_eq!(spectator.game.status.hold, Some(Hold::Outage));
    skip_seconds(60).await;
    spectator.until(|game| game.status.hold.is_none()).await;
    assert_eq!(spectator.game.status.clock.unwrap().running, Some(Side::White));
}

async fn a_move_that_cannot_be_stored_is_not_played(site: &mut Site) {
    let screen = Screen::under_way(site, &site.member("Vera").await, "180+0", true).await;
    site.sql("ALTER TABLE games RENAME TO hidden").await;
    assert!(matches!(screen.play("g1f3").await, Err(Error::Database(_))));
    assert_eq!(Screen::open(site, screen.id(), None).await.game.moves.len(), 2);
    site.sql("ALTER TABLE hidden RENAME TO games").await;
    screen.play("g1f3").await.unwrap();
}

async fn a_stale_actor_cannot_fork_a_game(site: &mut Site) {
    let mut screen = Screen::under_way(site, &site.member("Vera").await, "untimed", false).await;
    site.sql("UPDATE games SET moves = 'd2d4 d7d5', revision = revision + 1").await;
    assert!(screen.play("g1f3").await.is_err());
    screen.until(|game| game.moves[0].uci.to_string() == "d2d4").await;
    screen.play("c2c4").await.unwrap();
}

async fn a_takeback_drops_the_engines_reply(site: &mut Site) {
    let vera = site.member("Vera").await;
    let id = site.club.games().play_engine(&vera, EngineId::Level(1).into(), terms("untimed", false)).await.unwrap();
    let mut screen = Screen::open(site, id, Some(&vera)).await;
    screen.play("e2e4").await.unwrap();
    screen.subscription.act(Action::Takeback).await.unwrap();
    screen.play("d2d4").await.unwrap();
    screen.until(|game| game.moves.len() == 2 && game.moves[0].uci.to_string() == "d2d4").await;
    site.restart().await;
    assert_eq!(Screen::open(site, id, None).await.game.moves, screen.game.moves);
}

async fn a_slow_watcher_gets_a_snapshot_and_cannot_act(site: &mut Site) {
    let mut player = Screen::under_way(site, &site.member("Vera").await, "180+0", true).await;
    let mut watcher = Screen::open(site, player.id(), Some(&site.member("Judit").await)).await;
    assert!(matches!(watcher.play("g1f3").await, Err(Error::Forbidden(_))));
    player.play("g1f3").await.unwrap();
    player.until(|game| game.moves.len() == 4).await;
    assert!(
        matches!(watcher.subscription.next().await, Some(ServerMessage::Snapshot { game, you: None }) if game.moves.len() == 4)
    );
    assert!(matches!(player.subscription.pong(), ServerMessage::Pong { audience, .. } if audience.spectators == 1));
}

async fn a_rematch_swaps_colours_once(site: &mut Site) {
    let vera = site.member("Vera").await;
    let mut first = Screen::under_way(site, &vera, "180+2", true).await;
    assert!(first.subscription.rematch(true).await.is_err());
    first.subscription.act(Action::Resign).await.unwrap();
    tokio::try_join!(first.subscription.rematch(true), first.subscription.rematch(true)).unwrap();
    first.until(|game| game.status.rematch.is_some()).await;

    let yours = site.club.lobby().view(Some(&vera), GameKind::Chess).await.unwrap().yours;
    let [second] = &yours[..] else { panic!("{} games", yours.len()) };
    assert_eq!((Some(second.info.id), second.you), (first.game.status.rematch, Some(Side::Black)));
    assert_eq!(second.info.terms(), "Rated blitz · 3+2");
}

async fn challenges_have_limits(site: &mut Site) {
    let vera = site.member("Vera").await;
    let refusal = async |level, terms| {
        site.club.games().play_engine(&vera, EngineId::Level(level).into(), terms).await.unwrap_err().to_string()
    };
    let from = |fen: &str| Terms { fen: Some(fen.to_owned()), ..Terms::default() };
    assert!(refusal(9, Terms::default()).await.contains("1 to 8"));
    assert!(refusal(1, from("e4")).await.contains("FEN cannot be read"));
    assert!(refusal(1, from("8/8/8/8/8/8/8/K7 w - - 0 1")).await.contains("missing king"));
    assert!(refusal(1, from("k7/8/8/8/8/8/8/K7 w - - 0 1")).await.contains("already over"));
    for _ in 0..8 {
        site.club.games().play_engine(&vera, EngineId::Level(1).into(), terms("60+0", false)).await.unwrap();
    }
    assert!(refusal(1, terms("60+0", true)).await.contains("8 unfinished games"));
}

async fn a_delay_and_time_odds_are_in_the_tags(site: &mut Site) {
    let odds = Terms { side: Some(Side::White), own_clock: Some(Millis::seconds(60)), ..terms("300d5", false) };
    let id = site.club.games().play_engine(&site.member("Vera").await, EngineId::Level(1).into(), odds).await.unwrap();
    let pgn = site.club.games().stored(id).await.unwrap().pgn("", false).unwrap();
    for tag in ["TimeControl \"300+0", "TimeDelay \"5", "WhiteTimeControl \"60+0", "BlackTimeControl \"300+0"] {
        assert!(pgn.contains(&format!("[{tag}\"]")), "{pgn}");
    }
}
