use std::ops::ControlFlow;

use kempelen_archive::view::{ImportCounts, ImportJob, JobState, Search};
use kempelen_archive::{Game, Reader};
use kempelen_club::archive::{Destination, Reading};
use kempelen_club::{Club, Error, Member, Principal};
use kempelen_testing::{Site, on_both_databases, pgn_file};

use crate::{OPERATOR, count, counts, export, import, import_into, named, player, rounds, until, until_count};

on_both_databases!(
    games_come_out_as_they_went_in_and_only_once,
    two_processes_importing_the_same_file_store_it_once,
    a_stopped_import_is_completed_by_running_it_again,
    a_member_stops_at_the_quota,
    an_upload_becomes_a_job_that_reports_and_can_be_cancelled,
    an_import_without_games_leaves_no_collection,
    the_count_after_a_crash_is_that_of_the_stored_games,
);

const ANNOTATED: &str =
    "[White \"Ünal, Işık\"] [Odd \"'; --\"] { a } 1. e4! { [%clk 0:01:00] } (1. d4 d5) 1... c5 0-1\n\n";

fn games(pgn: &str) -> Vec<Game> {
    Reader::new(pgn.as_bytes()).filter_map(Result::ok).collect()
}

async fn games_come_out_as_they_went_in_and_only_once(site: &mut Site) {
    let first = format!("{ANNOTATED}{}[Event \"Bad\"]\n\n1. e5 *\n\n{}", rounds("A", 0..5), rounds("A", 3..1500));
    assert_eq!(import(&site.club, OPERATOR, &first).await, counts(1501, 2, 1));
    // A duplicate is one within the same collection.
    let other = import_into(&site.club, OPERATOR, &named("Other", false), ANNOTATED).await;
    assert_eq!(other.unwrap(), counts(1, 0, 0));
    site.restart().await;
    assert_eq!(import(&site.club, OPERATOR, &rounds("A", 1400..1600)).await, counts(100, 100, 0));

    let expected = format!("{ANNOTATED}{}{ANNOTATED}{}", rounds("A", 0..1500), rounds("A", 1500..1600));
    let exported = export(&site.club, OPERATOR, &Search::default()).await;
    assert!(games(&exported) == games(&expected));
    assert_eq!(games(&export(&site.club, OPERATOR, &player("unal")).await), games(&ANNOTATED.repeat(2)));
    assert_eq!(import(&site.club, OPERATOR, &exported).await, counts(0, 1602, 0));
}

async fn two_processes_importing_the_same_file_store_it_once(site: &mut Site) {
    let (command, pgn) = (Club::open(&site.storage).await.unwrap(), rounds("A", 0..12_000));
    let (one, other) = tokio::join!(import(&site.club, OPERATOR, &pgn), import(&command, OPERATOR, &pgn));
    assert_eq!((one.imported + other.imported, one.duplicates + other.duplicates), (12_000, 12_000));
    import(&command, OPERATOR, &rounds("B", 0..3)).await;
    until_count(&site.club, "", 12_003).await;
    command.close().await;
}

/// More than one commit's worth, in few games.
fn padded(games: usize) -> String {
    rounds("A", 0..games).replace("\n\n[", &format!("\n\n{}\n[", " ".repeat(100_000)))
}

async fn a_stopped_import_is_completed_by_running_it_again(site: &mut Site) {
    let pgn = padded(120);
    let mut stopped = site.club.archive().begin_import(OPERATOR, &Destination::default()).await.unwrap();
    assert!(stopped.add(pgn_file(&pgn), Reading::default(), |_| ControlFlow::Break(())).await.unwrap().is_break());
    let stored = stopped.counts().imported;
    drop(stopped);
    site.restart().await;
    assert!((1..120).contains(&stored) && count(&site.club, OPERATOR, "").await == stored);
    assert_eq!(import(&site.club, OPERATOR, &pgn).await, counts(120 - stored, stored, 0));
}

async fn a_member_stops_at_the_quota(site: &mut Site) {
    let (club, vera) = (&site.club, Principal::from(&site.member("Vera").await));
    let pgn: String = (0..50_010).map(|round| format!("[Round \"{round}\"] *\n")).collect();
    let refusal = import_into(club, &vera, &Destination::default(), &pgn).await.unwrap_err();
    assert!(refusal.to_string().contains("50000 games"), "{refusal}");
    assert_eq!(club.archive().collections(&vera).await.unwrap()[0].games, 50_000);
    assert_eq!(import(club, &vera, "[Round \"7\"] *").await, counts(0, 1, 0));
    club.archive().delete_game(&vera, 50_000).await.unwrap();
    assert_eq!(import(club, &vera, "1. d4 *").await, counts(1, 0, 0));
}

async fn upload(club: &Club, member: &Member, pgn: &str) -> ImportJob {
    let mut upload = club.archive().begin_upload(member, &Destination::default(), 0).await.unwrap();
    assert!(matches!(club.archive().begin_upload(member, &Destination::default(), 0).await, Err(Error::Invalid(_))));
    upload.begin_file("games.pgn").unwrap();
    upload.write(pgn.as_bytes()).await.unwrap();
    upload.start(Reading::default()).await.unwrap()
}

async fn outcome(club: &Club, member: &Member) -> ImportJob {
    let latest = async || club.archive().imports(member).await.unwrap().remove(0);
    until(async || latest().await.state != JobState::Running).await;
    latest().await
}

async fn an_upload_becomes_a_job_that_reports_and_can_be_cancelled(site: &mut Site) {
    let (club, vera, ben) = (&site.club, site.member("Vera").await, site.member("Ben").await);
    upload(club, &vera, &format!("{}{}", rounds("A", 0..3), "1. e4 Ke7 *\n\n".repeat(150))).await;
    let job = outcome(club, &vera).await;
    assert_eq!(
        (job.state, job.percent, job.counts, job.rejections.len()),
        (JobState::Done, 100, counts(3, 0, 150), 100)
    );
    assert!(job.rejections[0].starts_with("line 16, at \"Ke7\": the move is not legal"), "{}", job.rejections[0]);

    upload(club, &vera, "Dear Vera, here are the games.").await;
    assert!(outcome(club, &vera).await.failure.unwrap().contains("No game was found"));

    let job = upload(club, &vera, &"1. e4 e5 2. Nf3 Nc6 3. Bb5 a6 *\n\n[Round \"1\"]\n".repeat(2_000_000)).await;
    assert!(matches!(club.archive().cancel_import(&ben, job.id).await, Err(Error::NotFound(_))));
    club.archive().cancel_import(&vera, job.id).await.unwrap();
    assert_eq!(outcome(club, &vera).await.state, JobState::Cancelled);
    assert_eq!(club.archive().imports(&ben).await.unwrap(), []);

    let too_large = club.archive().begin_upload(&vera, &Destination::default(), 129 << 20).await;
    assert!(too_large.err().unwrap().to_string().contains("128 MiB"));
}

async fn an_import_without_games_leaves_no_collection(site: &mut Site) {
    let (club, admin) = (&site.club, crate::admin(site).await);
    drop(club.archive().begin_upload(&admin, &named("Dropped", false), 0).await.unwrap());
    let nothing = import_into(club, OPERATOR, &named("Empty", false), "Dear all").await.unwrap();
    assert_eq!(nothing, ImportCounts { skipped_files: 1, ..counts(0, 0, 0) });
    assert_eq!(import_into(club, OPERATOR, &named("Bad", false), "1. e5 *").await.unwrap(), counts(0, 0, 1));
    assert_eq!(club.archive().collections(OPERATOR).await.unwrap(), []);
}

async fn the_count_after_a_crash_is_that_of_the_stored_games(site: &mut Site) {
    let vera = site.member("Vera").await;
    let as_begun = upload(&site.club, &vera, &rounds("A", 0..30)).await;
    outcome(&site.club, &vera).await;
    // As if the server had stopped right after the commit, before the job's report was saved again.
    let report = serde_json::to_string(&as_begun).unwrap();
    site.sql_in("archive.db", &format!("UPDATE archive_imports SET report = '{report}', updated_at = 0")).await;
    let job = outcome(&site.club, &vera).await;
    assert_eq!((job.state, job.counts), (JobState::Failed, counts(30, 0, 0)));
}
