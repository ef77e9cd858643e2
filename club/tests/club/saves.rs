//! One game's trouble with the database is nobody else's, and nobody's thinking time.

use std::time::Duration;

use futures_util::future::join_all;
use kempelen_club::{Club, Error, Member};
use kempelen_game::club::ChallengeAnswer;
use kempelen_game::{Action, GameId, Lag, Millis, Ply};
use kempelen_testing::{Site, on_both_databases, pair, skip_seconds, terms};

on_both_databases!(
    a_failed_statement_fails_only_its_own_game,
    the_wait_for_a_save_is_not_charged_to_the_next_player,
    crossing_results_on_two_servers_all_count,
);

/// After 1. e4 e5, with the first member as White.
async fn begin(club: &Club, [white, black]: [&Member; 2]) -> GameId {
    let id = club.challenges().challenge(white, Some(black.name()), terms("600+0", true)).await.unwrap().id;
    club.challenges().answer(black, id, ChallengeAnswer::Accept).await.unwrap();
    club.games().act(id, white, move_at(0, "e2e4")).await.unwrap();
    club.games().act(id, black, move_at(1, "e7e5")).await.unwrap();
    id
}

fn move_at(ply: usize, uci: &str) -> Action {
    Action::Move { ply: Ply(ply), uci: uci.parse().unwrap(), lag: Lag::default() }
}

async fn a_failed_statement_fails_only_its_own_game(site: &mut Site) {
    let (club, vera, judit, mut games) =
        (&site.club, site.member("Vera").await, site.member("Judit").await, Vec::new());
    for _ in 0..8 {
        games.push(begin(club, [&vera, &judit]).await);
    }
    // The fourth game's next revision clashes with the last game's.
    let (ahead, unlucky) = (games.pop().unwrap(), games[3]);
    club.games().act(ahead, &vera, move_at(2, "g1f3")).await.unwrap();
    site.sql(&format!("CREATE UNIQUE INDEX clash ON games (revision) WHERE id IN ('{ahead}', '{unlucky}')")).await;

    let outcomes = join_all(games.iter().map(|&id| club.games().act(id, &vera, move_at(2, "g1f3")))).await;
    let failed: Vec<_> = games.iter().zip(&outcomes).filter(|(_, outcome)| outcome.is_err()).collect();
    assert!(matches!(failed[..], [(&id, Err(Error::Database(_)))] if id == unlucky), "{failed:?}");
}

async fn the_wait_for_a_save_is_not_charged_to_the_next_player(site: &mut Site) {
    let players = [&site.member("Vera").await, &site.member("Judit").await];
    let [white, mut black] = pair(site, players, terms("60+0", true)).await;
    let mut blocker = site.connect().await;
    sqlx::raw_sql("BEGIN; UPDATE games SET rated = rated").execute(&mut blocker).await.unwrap();
    let unblock = async {
        tokio::time::sleep(Duration::from_millis(300)).await;
        skip_seconds(8).await;
        sqlx::raw_sql("COMMIT").execute(&mut blocker).await.unwrap();
    };
    tokio::join!(white.play("g1f3"), unblock).0.unwrap();
    black.until(|game| game.moves.len() == 3).await;
    let clocks = black.game.status.clock.unwrap().remaining;
    assert!(clocks.white.min(clocks.black) > Millis::seconds(55), "{clocks:?}");
}

/// Each server ends games between the same members at once, with the colours and the order of the games reversed.
async fn crossing_results_on_two_servers_all_count(site: &mut Site) {
    const ROUNDS: usize = 4;
    let (other, mut members) = (Club::open(&site.storage).await.unwrap(), Vec::new());
    for number in 0..6 {
        members.push(site.member(&format!("Member{number}")).await);
    }
    for _ in 0..ROUNDS {
        let mut games = Vec::new();
        for (one, two) in (0..members.len()).map(|seat| (seat, (seat + 1) % members.len())) {
            let last = members.len() - 1;
            for (club, white, black) in [(&site.club, one, two), (&other, last - one, last - two)] {
                games.push((club, begin(club, [&members[white], &members[black]]).await, &members[white]));
            }
        }
        let results =
            join_all(games.into_iter().map(|(club, id, white)| club.games().act(id, white, Action::Resign))).await;
        assert!(results.iter().all(Result::is_ok), "{results:?}");
    }
    other.close().await;

    let ledger = sqlx::query_as(
        "SELECT games, rating - 1500, (SELECT CAST(SUM(change) AS BIGINT) FROM rating_changes WHERE user_id = ratings.user_id)
         FROM ratings",
    );
    let ledger: Vec<(i64, i64, i64)> = ledger.fetch_all(&mut site.connect().await).await.unwrap();
    assert_eq!(ledger.len(), members.len());
    assert!(ledger.iter().all(|&(games, gain, sum)| games == 4 * ROUNDS as i64 && gain == sum), "{ledger:?}");
}
