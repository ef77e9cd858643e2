use kempelen_analysis::review::ReviewState;
use kempelen_club::backup::{BackupError, Unreadable, restore};
use kempelen_game::{Action, GameId};
use kempelen_testing::{Screen, Site, on_both_databases, principal, until};

on_both_databases!(a_site_moves_whole_between_databases, a_damaged_backup_changes_nothing);

async fn back_up(site: &Site) -> (Vec<u8>, u64) {
    let mut file = Vec::new();
    let rows = site.club.backup().save(&mut file).await.unwrap();
    (file, rows)
}

fn restoring(file: &[u8]) -> impl AsyncFnOnce(&kempelen_club::Storage) {
    async move |storage| assert_eq!(restore(storage, file).await.unwrap(), None)
}

async fn archived_games(site: &Site) -> u64 {
    site.club.archive().count(&kempelen_club::Principal::Site, &Default::default()).await.unwrap()
}

async fn pgn(site: &Site, id: GameId) -> String {
    site.club.games().stored(id).await.unwrap().pgn("", true).unwrap()
}

async fn a_site_moves_whole_between_databases(site: &mut Site) {
    let vera = site.member("Vera").await;
    site.add_board("Hall \"1\" é").await;
    let mut screen = Screen::under_way(site, &vera, "600+0", true).await;
    screen.subscription.act(Action::Resign).await.unwrap();
    // The first game now refers to a later one.
    screen.subscription.rematch(true).await.unwrap();
    screen.until(|game| game.status.rematch.is_some()).await;
    let (first, subject) = (screen.id(), screen.id().to_string());
    site.club.analysis().request_review(&principal(None), &subject).await.unwrap();
    until(async || {
        matches!(site.club.analysis().review(&principal(None), &subject).await.unwrap().state, ReviewState::Done(_))
    })
    .await;
    until(async || archived_games(site).await == 1).await;

    let on_sqlite = Site::on_sqlite(restoring(&back_up(site).await.0)).await;
    let copy = Site::prepared(restoring(&back_up(&on_sqlite).await.0)).await;
    assert_eq!(pgn(&copy, first).await, pgn(site, first).await);
    assert_eq!(
        copy.club.analysis().review(&principal(None), &subject).await.unwrap().state,
        site.club.analysis().review(&principal(None), &subject).await.unwrap().state
    );
    assert_eq!(
        copy.club.profiles().card("Vera", None).await.unwrap().standings,
        site.club.profiles().card("Vera", None).await.unwrap().standings
    );
    until(async || archived_games(&copy).await == 1).await;

    let vera = copy.log_in("Vera").await;
    assert_eq!(Some(copy.club.games().unfinished(&vera).await.unwrap()[0].info.id), screen.game.status.rematch);
    let judit = copy.member("Judit").await;
    assert!(copy.club.games().unfinished(&judit).await.unwrap().is_empty());
    copy.club.close().await;
}

async fn a_damaged_backup_changes_nothing(site: &mut Site) {
    site.member("Vera").await;
    let ((file, rows), postgres) = (back_up(site).await, site.storage.postgres_url.is_some());
    let copy = Site::prepared(async |storage| {
        // Only the checksum is missing, so every row has been read.
        assert!(matches!(
            restore(storage, &file[..file.len() - 1]).await,
            Err(BackupError::Unreadable(Unreadable::Damaged(_)))
        ));
        assert_eq!(std::fs::read_dir(&storage.folder).unwrap().count(), 0);
        restore(storage, &file[..]).await.unwrap();
    })
    .await;
    assert_eq!(back_up(&copy).await.1, rows);

    copy.member("Judit").await;
    copy.club.close().await;
    match restore(&copy.storage, &file[..]).await {
        Ok(replaced) => assert!(!postgres && replaced.unwrap().join("kempelen.db").exists()),
        Err(error) => assert!(postgres && matches!(error, BackupError::Occupied), "{error}"),
    }
    copy.club.close().await;
}
