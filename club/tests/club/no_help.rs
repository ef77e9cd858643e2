//! What a member is refused while they play a rated game.

use kempelen_analysis::Key;
use kempelen_archive::view::Search;
use kempelen_club::{Error, Forbidden, Member};
use kempelen_game::engines::EngineId;
use kempelen_game::{Action, Side};
use kempelen_testing::{Screen, Site, on_both_databases, pair, principal, skip_seconds, terms};
use shakmaty::Chess;

on_both_databases!(every_kind_of_help_waits_for_the_end, an_engine_game_that_is_under_way_waits_too);

/// Whether each kind of help is refused for the rated game.
async fn refusals(site: &Site, member: &Member, finished: &str) -> [bool; 7] {
    let (club, asker) = (&site.club, principal(Some(member)));
    let by_position = Search { fen: "4k3/8/8/8/8/8/4P3/4K3 w - - 0 1".to_owned(), ..Search::default() };
    let position = Key::of(&Chess::default()).unwrap();
    [
        club.analysis().look_up(&asker, &position, 1).await.err(),
        club.analysis().look_up_trusted(&asker, &position, 1).await.err(),
        club.analysis().review(&asker, finished).await.err(),
        club.analysis().request_review(&asker, finished).await.err(),
        club.archive().explore(&asker, &Search::default()).await.err(),
        club.archive().search(&asker, &by_position).await.err(),
        club.games().play_engine(member, EngineId::Level(1).into(), terms("untimed", false)).await.err(),
    ]
    .map(|error| {
        error.is_some_and(|error| matches!(error, Error::Forbidden(Forbidden::InRatedGame)) || panic!("{error}"))
    })
}

async fn every_kind_of_help_waits_for_the_end(site: &mut Site) {
    let [vera, judit, nona] = [site.member("Vera").await, site.member("Judit").await, site.member("Nona").await];
    let [earlier, _] = pair(site, [&vera, &judit], terms("600+0", false)).await;
    earlier.subscription.act(Action::Resign).await.unwrap();
    let finished = earlier.id().to_string();
    let [white, _black] = pair(site, [&vera, &judit], terms("600+0", true)).await;
    assert_eq!(refusals(site, &vera, &finished).await, [true; 7]);
    assert_eq!(refusals(site, &judit, &finished).await, [true; 7]);
    assert_eq!(refusals(site, &nona, &finished).await, [false; 7]);
    let by_name = Search { player: "Judit".to_owned(), ..Search::default() };
    site.club.archive().search(&principal(Some(&vera)), &by_name).await.unwrap();

    white.subscription.act(Action::Resign).await.unwrap();
    assert_eq!(refusals(site, &vera, &finished).await, [false; 7]);
}

async fn an_engine_game_that_is_under_way_waits_too(site: &mut Site) {
    let [vera, judit] = [site.member("Vera").await, site.member("Judit").await];
    let mut adviser = Screen::under_way(site, &vera, "60+0", false).await;
    let [white, _black] = pair(site, [&vera, &judit], terms("600+0", true)).await;
    adviser.play("g1f3").await.unwrap();
    for _ in 0..20 {
        skip_seconds(5).await;
    }
    assert_eq!(adviser.subscription.view().moves.len(), 3);

    white.subscription.act(Action::Resign).await.unwrap();
    adviser.until(|game| game.moves.len() == 4).await;
    assert_eq!(adviser.game.status.ending, None);
    assert_eq!(adviser.game.status.clock.unwrap().running, Some(Side::White));
}
