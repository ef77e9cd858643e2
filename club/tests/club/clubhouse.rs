//! The club's name, pages and calendar, and its daily backups.

use kempelen_club::backup::Schedule;
use kempelen_club::{ClubRule, Error, Invalid, Principal};
use kempelen_game::club::{AdminAction, Article, CalendarEntry, ClubPage, ClubSetting, ClubhouseEdit, Concern, Duty};
use kempelen_testing::{Site, on_both_databases, principal, skip_seconds, until};

on_both_databases!(
    an_edit_from_an_old_tab_does_not_undo_a_newer_one,
    a_weekly_evening_keeps_its_hour_when_the_clocks_change,
    a_backup_is_made_each_day_and_only_old_dailies_are_removed,
);

async fn an_edit_from_an_old_tab_does_not_undo_a_newer_one(site: &mut Site) {
    let clubhouse = site.club.clubhouse();
    let save = async |article: &Article, markdown: &str| {
        let article = Article { markdown: markdown.to_owned(), ..article.clone() };
        clubhouse.edit(&Principal::CommandLine, ClubhouseEdit::SaveArticle { article }).await
    };
    let shown = async || clubhouse.view(&principal(None), 1).await.unwrap().pages.remove(0);
    save(&Article { page: Some(ClubPage::Rules), title: "Rules".to_owned(), ..Article::default() }, "One")
        .await
        .unwrap();
    let seen = shown().await.article;
    save(&seen, "*Touch* <b>move</b>").await.unwrap();
    assert!(matches!(save(&seen, "Three").await, Err(Error::Invalid(Invalid::Club(ClubRule::EditOvertaken)))));
    assert_eq!(shown().await.html.trim(), "<p><em>Touch</em> &lt;b&gt;move&lt;/b&gt;</p>");
}

async fn a_weekly_evening_keeps_its_hour_when_the_clocks_change(site: &mut Site) {
    let settings = vec![ClubSetting::TimeZone("Europe/Berlin".to_owned()), ClubSetting::MembersOnly(true)];
    site.command(AdminAction::SetUpClub { settings }).await.unwrap();
    let entry = CalendarEntry {
        title: "Club night, upstairs".to_owned(),
        starts: "2099-03-17T19:00".to_owned(),
        minutes: 180,
        weekly_until: "2099-03-31".to_owned(),
        ..CalendarEntry::default()
    };
    let clubhouse = site.club.clubhouse();
    clubhouse.edit(&Principal::CommandLine, ClubhouseEdit::SaveEntry { entry }).await.unwrap();
    let view = clubhouse.view(&principal(Some(&site.admin().await)), 1).await.unwrap();
    let skip = ClubhouseEdit::SkipDay { id: view.entries[0].id, day: "2099-03-24".to_owned(), skipped: true };
    clubhouse.edit(&Principal::CommandLine, skip).await.unwrap();

    let feed = async |key| clubhouse.feed(&principal(None), key, "https://club.test").await;
    assert!(feed("guess").await.is_err());
    let feed = feed(view.feed_path.rsplit('=').next().unwrap()).await.unwrap();
    let starts: Vec<&str> = feed.lines().filter_map(|line| line.strip_prefix("DTSTART:")).collect();
    assert_eq!(starts, ["20990317T180000Z", "20990331T170000Z"]);
    assert!(feed.contains("SUMMARY:Club night\\, upstairs"), "{feed}");
}

async fn a_backup_is_made_each_day_and_only_old_dailies_are_removed(site: &mut Site) {
    let folder = site.storage.folder.join("backups");
    std::fs::create_dir(&folder).unwrap();
    for name in ["daily-2020-01-01.backup", "daily-2020-01-02.backup", "mine.backup"] {
        std::fs::write(folder.join(name), "").unwrap();
    }
    site.club.backup().start(Some(Schedule { folder: folder.clone(), kept: 2 })).await.unwrap();
    let overview = async || site.club.admin().overview().await.unwrap();
    assert_eq!(overview().await.last_backup, None);
    skip_seconds(301).await;
    until(async || overview().await.last_backup.is_some()).await;
    let mut names: Vec<_> = folder.read_dir().unwrap().map(|entry| entry.unwrap().file_name()).collect();
    names.sort();
    assert!(
        matches!(&names[..], [old, _, other] if old == "daily-2020-01-02.backup" && other == "mine.backup"),
        "{names:?}"
    );

    std::fs::remove_dir_all(&folder).unwrap();
    std::fs::write(&folder, "in the way").unwrap();
    assert!(matches!(
        site.command(AdminAction::BackUp).await,
        Err(Error::Invalid(Invalid::Club(ClubRule::BackupFailed(_))))
    ));
    assert!(overview().await.concerns.iter().any(|concern| matches!(concern, Concern::Failure(Duty::Backup, _))));
}
