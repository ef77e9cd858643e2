//! What only a hand inside the club can bring about: a panic, and an engine with no free thread.

use std::net::IpAddr;
use std::sync::atomic::Ordering;
use std::time::Duration;

use kempelen_game::engines::EngineId;
use kempelen_game::view::GameView;
use kempelen_game::{Action, Hold, Lag, Millis, Ply, Side, Terms};
use tokio::task::JoinSet;

use super::{Command, Subscription};
use crate::limits::Source;
use crate::{Club, Error, Member, Storage};

async fn open(folder: &tempfile::TempDir) -> Club {
    let club = Club::open(&Storage { folder: folder.path().to_owned(), postgres_url: None }).await.unwrap();
    club.start().await.unwrap();
    club
}

async fn member(club: &Club, name: &str) -> Member {
    let token =
        club.accounts().sign_up(None, name, "correct horse", IpAddr::from([127, 0, 0, 1]).into()).await.unwrap();
    club.accounts().member(&token).await.unwrap().unwrap()
}

/// A minute each against the weakest level, after both have moved.
async fn under_way(club: &Club, member: &Member) -> Subscription {
    let terms = Terms { side: Some(Side::White), time_control: "60+0".parse().ok(), ..Terms::default() };
    let mut subscription = club
        .games()
        .subscribe(club.games().play_engine(member, EngineId::Level(1).into(), terms).await.unwrap(), Some(member))
        .await
        .unwrap();
    play(&subscription, "e2e4").await;
    until(&mut subscription, |game| game.moves.len() == 2).await;
    subscription
}

async fn play(subscription: &Subscription, uci: &str) {
    let ply = Ply(subscription.view().moves.len());
    subscription.act(Action::Move { ply, uci: uci.parse().unwrap(), lag: Lag::default() }).await.unwrap();
}

async fn until(subscription: &mut Subscription, is_so: impl Fn(&GameView) -> bool) -> GameView {
    while !is_so(&subscription.view()) {
        tokio::time::timeout(Duration::from_secs(50), subscription.next()).await.expect("it never happened");
    }
    subscription.view()
}

/// Asks for more searches than there are threads, none of which ends before the answer is dropped.
async fn occupy_the_engines(club: &Club, source: Source) -> JoinSet<Result<(), Error>> {
    let mut searches = JoinSet::new();
    for club in std::iter::repeat_n(club.clone(), 6) {
        searches.spawn(async move {
            let search = club.games().searches.run_cancellable(source, |_, cancelled| {
                while !cancelled.load(Ordering::Relaxed) {
                    std::thread::sleep(Duration::from_millis(5));
                }
            });
            search.await
        });
    }
    tokio::task::yield_now().await;
    searches
}

#[tokio::test]
async fn a_game_whose_actor_panics_goes_on_from_its_stored_state() {
    let folder = tempfile::tempdir().unwrap();
    let club = open(&folder).await;
    let mut subscription = under_way(&club, &member(&club, "Vera").await).await;
    let before = subscription.view();
    let live = club.games().live(before.info.id).await.unwrap();
    assert!(live.send(Command::Panic).await.is_err());
    until(&mut subscription, |game| game.status.hold == Some(Hold::Outage)).await;

    assert_eq!(until(&mut subscription, |game| game.status.hold.is_none()).await.moves, before.moves);
    play(&subscription, "g1f3").await;
    until(&mut subscription, |game| game.moves.len() == 4).await;
    club.close().await;
}

#[tokio::test]
async fn the_engine_is_not_charged_for_its_wait_in_the_queue() {
    let folder = tempfile::tempdir().unwrap();
    let club = open(&folder).await;
    let mut subscription = under_way(&club, &member(&club, "Vera").await).await;
    let searches = occupy_the_engines(&club, Source::Site).await;
    play(&subscription, "g1f3").await;
    tokio::time::pause();
    tokio::time::advance(Duration::from_secs(300)).await;
    tokio::time::resume();
    tokio::time::sleep(Duration::from_millis(100)).await;
    assert_eq!((subscription.view().moves.len(), subscription.view().status.ending), (3, None));

    drop(searches);
    let game = until(&mut subscription, |game| game.moves.len() == 4 || game.status.ending.is_some()).await;
    assert!(game.moves[3].clock > Some(Millis::seconds(55)), "{game:?}");
    club.close().await;
}

#[tokio::test]
async fn one_members_endless_searches_hold_up_no_other_members_game() {
    let folder = tempfile::tempdir().unwrap();
    let club = open(&folder).await;
    let _searches = occupy_the_engines(&club, (&member(&club, "Greedy").await).into()).await;
    assert_eq!(under_way(&club, &member(&club, "Vera").await).await.view().moves.len(), 2);
    club.close().await;
}
