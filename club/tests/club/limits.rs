//! Limits on what is stored hold however many ask at once.

use futures_util::future::join_all;
use kempelen_club::Error;
use kempelen_game::Terms;
use kempelen_game::club::{AccountRequest, ChallengeAnswer};
use kempelen_game::engines::EngineId;
use kempelen_testing::{Site, on_both_databases};

on_both_databases!(
    parallel_challenges_stop_at_the_limit_of_games,
    parallel_requests_stop_at_the_limits_of_challenges_and_tokens,
    a_download_of_ones_data_has_every_row_once,
);

/// How many went through. The others must have met a limit.
fn passed<T>(outcomes: Vec<Result<T, Error>>) -> usize {
    let through = |outcome: &Result<T, Error>| match outcome {
        Ok(_) => true,
        Err(Error::Full(..)) => false,
        Err(error) => panic!("{error:?}"),
    };
    outcomes.into_iter().filter(through).count()
}

async fn parallel_challenges_stop_at_the_limit_of_games(site: &mut Site) {
    let (club, vera, mut challenges) = (&site.club, site.member("Vera").await, Vec::new());
    for name in ["Judit", "Nona"] {
        let rival = site.member(name).await;
        for _ in 0..6 {
            challenges.push(club.challenges().challenge(&rival, Some("Vera"), Terms::default()).await.unwrap().id);
        }
    }
    let (accepted, against_the_engine) = tokio::join!(
        join_all(challenges.iter().map(|&id| club.challenges().answer(&vera, id, ChallengeAnswer::Accept))),
        join_all((0..6).map(|_| club.games().play_engine(&vera, EngineId::Level(1).into(), Terms::default()))),
    );
    let accepted = passed(accepted);
    assert_eq!(accepted + passed(against_the_engine), 8);
    assert_eq!(club.games().unfinished(&vera).await.unwrap().len(), 8);
    assert_eq!(club.challenges().of_member(&vera).await.unwrap().len(), 12 - accepted, "a refused one stays open");
}

async fn parallel_requests_stop_at_the_limits_of_challenges_and_tokens(site: &mut Site) {
    let (club, vera) = (&site.club, site.member("Vera").await);
    assert_eq!(passed(join_all((0..18).map(|_| club.challenges().challenge(&vera, None, Terms::default()))).await), 10);
    let token = || AccountRequest::CreateToken { description: "one of many".to_owned(), scopes: Vec::new() };
    assert_eq!(passed(join_all((0..30).map(|_| club.accounts().change_account(&vera, token()))).await), 20);
}

async fn a_download_of_ones_data_has_every_row_once(site: &mut Site) {
    const ROWS: usize = 2_500;
    let vera = site.member("Vera").await;
    let numbers = format!(
        "WITH RECURSIVE numbers (n) AS (SELECT 1000 UNION ALL SELECT n + 1 FROM numbers WHERE n < 999 + {ROWS})"
    );
    // The games are nobody's, which keeps them out of the download. Many rows share one time.
    site.sql(&format!(
        "{numbers} INSERT INTO games (id, white_provisional, black_provisional, chess960, rated, created_at, finished_at)
         SELECT 'Game' || n, 0, 0, 0, 0, 1, 2 FROM numbers;
         INSERT INTO rating_changes (game_id, user_id, speed, rating_before, change, created_at)
         SELECT games.id, users.id, CASE WHEN games.id < 'Game2200' THEN 'rapid' ELSE 'blitz' END, 1500, 1, 5 FROM games, users;
         INSERT INTO chat_lines (game_id, room, user_id, text, created_at)
         SELECT games.id, 'player', users.id, 'hello', 5 FROM games, users"
    ))
    .await;
    let data = site.personal_data(&vera).await;
    for list in ["rating_changes", "chat"] {
        let mut games: Vec<_> =
            data[list].as_array().unwrap().iter().map(|row| row["game"].as_str().unwrap()).collect();
        games.sort_unstable();
        assert!(games.into_iter().eq((1000..).take(ROWS).map(|n| format!("Game{n}"))), "{list}");
    }
    assert_eq!(data["games"], serde_json::json!([]));
}
