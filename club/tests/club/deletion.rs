//! Deleting an account, and the download of all that it would remove.

use std::collections::BTreeSet;

use kempelen_analysis::{Analyst, Effort, Finding, Key, Task};
use kempelen_archive::view::{JobState, Search};
use kempelen_club::archive::Destination;
use kempelen_club::personal_data::member_columns;
use kempelen_club::{Club, Download, Member, OnDeletion, Principal};
use kempelen_game::club::{AdminAction, AdminSection, LoggedMember, NewReport, ReportReason};
use kempelen_game::protocol::{Room, ServerMessage};
use kempelen_game::{Action, GameId};
use kempelen_testing::{
    Bridge, PASSWORD, Screen, Site, eventually, join, on_both_databases, pair, sqlite_file_of, terms, until,
};
use sqlx::Executor;

on_both_databases!(
    a_locked_archive_and_a_crash_only_delay_a_deletion,
    a_deletion_by_a_command_reaches_open_pages,
    a_command_with_no_server_beside_it_erases_the_other_databases_too,
    the_download_has_what_a_deletion_removes,
    the_audit_log_remembers_who_acted_and_whom_an_admin_deleted,
);

/// Gives Vera something in most tables. Returns her, Judit, and a game of theirs.
async fn settled_in(site: &Site) -> (Member, Member, GameId) {
    let (club, vera, judit) = (&site.club, site.member("Vera").await, site.member("Judit").await);
    let [white, _] = pair(site, [&vera, &judit], terms("180+0", true)).await;
    club.chat().say(&vera, white.id(), Room::Player, "hello").await.unwrap();
    white.subscription.act(Action::Resign).await.unwrap();
    club.challenges().challenge(&vera, Some("Judit"), terms("60+0", false)).await.unwrap();
    Bridge::install(site).await.ask(site, &vera, join()).await.unwrap();

    let mut upload = club.archive().begin_upload(&vera, &Destination::default(), 0).await.unwrap();
    upload.begin_file("mine.pgn").unwrap();
    upload.write(b"[White \"Menchik\"]\n\n1. d4 d5 1-0").await.unwrap();
    upload.start(Default::default()).await.unwrap();
    until(async || club.archive().imports(&vera).await.unwrap()[0].state == JobState::Done).await;
    let collection = club.archive().imports(&vera).await.unwrap()[0].collection.unwrap();
    club.archive().share_collection(&(&vera).into(), collection, true).await.unwrap();

    club.studies().create(&vera, 1, "Endings", None).await.unwrap();
    let task = Task { position: Key::of(&shakmaty::Chess::new()).unwrap(), effort: Effort::REVIEW };
    let finding = Finding { evaluation: Analyst::default().evaluate(&task), task, build: Analyst::build().clone() };
    club.analysis().contribute(&(&vera).into(), finding).await.unwrap();
    site.settle().await;
    (vera, judit, white.id())
}

/// The columns that should have lost the member, and have not.
async fn traces_of(site: &Site, member: &Member) -> Vec<String> {
    let mut traces = Vec::new();
    for rule in member_columns().into_iter().filter(|rule| !matches!(rule.on_deletion, OnDeletion::Keep(_))) {
        let query = format!("SELECT COUNT(*) FROM {} WHERE {} = {}", rule.table, rule.column, member.id());
        if site.count_in(sqlite_file_of(rule.table), &query).await > 0 {
            traces.push(rule.table.to_owned());
        }
    }
    traces
}

async fn archive_as_pgn(club: &Club) -> String {
    let (mut export, mut pgn) =
        (club.archive().export(&Principal::CommandLine, &Search::default()).await.unwrap(), String::new());
    while let Some(part) = export.next().await.unwrap() {
        pgn += &part;
    }
    pgn
}

async fn a_locked_archive_and_a_crash_only_delay_a_deletion(site: &mut Site) {
    let (vera, ..) = settled_in(site).await;
    assert!(traces_of(site, &vera).await.len() >= 8);
    let mut lock = site.connect_to("archive.db").await;
    lock.execute("BEGIN; UPDATE archive_log SET revision = revision").await.unwrap();
    site.club.personal_data().delete_own_account(&vera, PASSWORD).await.unwrap();
    until(async || traces_of(site, &vera).await == ["archive_collections", "archive_imports"]).await;

    let release = async {
        tokio::task::yield_now().await;
        lock.execute("ROLLBACK").await.unwrap();
    };
    tokio::join!(biased; site.club.close(), release);
    assert!(traces_of(site, &vera).await.contains(&"archive_collections".to_owned()));
    site.restart().await;
    site.settle().await;
    assert_eq!(traces_of(site, &vera).await, [""; 0]);
    let pgn = archive_as_pgn(&site.club).await;
    assert!(pgn.contains("Anonymous") && !pgn.contains("Vera") && !pgn.contains("Menchik"), "{pgn}");
}

async fn a_deletion_by_a_command_reaches_open_pages(site: &mut Site) {
    let (vera, judit, game) = settled_in(site).await;
    let mut screen = Screen::open(site, game, Some(&judit)).await;
    let mut chat = site.club.chat().follow(game, screen.subscription.side(), None).await.unwrap();
    assert!(matches!(chat.next().await, ServerMessage::Chat { lines, .. } if lines.len() == 1));
    let mut notices = site.club.notices().listen(&judit);

    let command = Club::open(&site.storage).await.unwrap();
    command.admin().act(&Principal::CommandLine, AdminAction::Delete { member: vera.id() }).await.unwrap();
    command.close().await;
    assert_eq!(eventually(chat.next()).await, ServerMessage::Chat { lines: Vec::new(), replace: true });
    screen.until(|game| game.info.title() == "Anonymous – Judit").await;
    assert!(matches!(eventually(notices.next()).await, Some(kempelen_club::notices::Notice::Canceled(_))));
    until(async || site.club.boards().list()[0].queue.is_empty()).await;
}

async fn a_command_with_no_server_beside_it_erases_the_other_databases_too(site: &mut Site) {
    let (vera, ..) = settled_in(site).await;
    site.club.close().await;
    let command = Club::open(&site.storage).await.unwrap();
    command.admin().act(&Principal::CommandLine, AdminAction::Delete { member: vera.id() }).await.unwrap();
    command.outbox().deliver_without_server().await.unwrap();
    assert_eq!(traces_of(site, &vera).await, ["challenges"]);
    command.close().await;
}

async fn the_download_has_what_a_deletion_removes(site: &mut Site) {
    let (vera, ..) = settled_in(site).await;
    let engine = kempelen_game::engines::EngineId::Level(1).into();
    let game = site.club.games().play_engine(&vera, engine, terms("60+0", false)).await.unwrap();
    site.sql(&format!("INSERT INTO impressions VALUES ('{game}', {}, 'person', NULL, 0)", vera.id())).await;
    let columns = "name, rating, user_id, created_at";
    site.sql(&format!("INSERT INTO trained_engines ({columns}) VALUES ('Like Vera', 900, {}, 0)", vera.id())).await;
    let report = NewReport { member: None, game: Some(game), reason: ReportReason::Other, note: String::new() };
    site.club.reports().file(&(&vera).into(), report).await.unwrap();
    let data = site.personal_data(&vera).await;
    for rule in member_columns() {
        if let Download::Key(key) = rule.download {
            assert!(data[key].is_object() || !data[key][0].is_null(), "{key} has nothing for {}", rule.table);
        }
    }
    assert!(data["imported_games"][0].as_str().unwrap().contains("Menchik"));
    assert_eq!((&data["imports"][0]["file"], &data["contributions"]["results"]), (&"mine.pgn".into(), &1.into()));
}

async fn the_audit_log_remembers_who_acted_and_whom_an_admin_deleted(site: &mut Site) {
    let (admin, vera, judit) = (site.admin().await, site.member("Vera").await, site.member("Judit").await);
    for action in [AdminAction::Mute { member: judit.id(), muted: true }, AdminAction::Delete { member: vera.id() }] {
        site.club.admin().act(&(&admin).into(), action).await.unwrap();
    }
    site.club.accounts().add_user("Vera", PASSWORD, true).await.unwrap();
    for member in [&judit, &admin] {
        site.club.personal_data().delete_own_account(member, PASSWORD).await.unwrap();
    }
    let section = site.club.admin().section(&site.log_in("Vera").await, "audit", "", 1).await.unwrap();
    let AdminSection::Audit(log) = section else { panic!() };
    let deleted = |member: &Member, is_named: bool| {
        Some(LoggedMember::Deleted { id: member.id(), name: is_named.then(|| member.name().to_owned()) })
    };
    let people: Vec<_> = log.rows[..3].iter().map(|entry| (entry.admin.clone(), entry.subject.clone())).collect();
    let namesake = Some(LoggedMember::Current("Vera".to_owned()));
    assert_eq!(
        people,
        [
            (None, namesake),
            (deleted(&admin, true), deleted(&vera, true)),
            (deleted(&admin, true), deleted(&judit, false))
        ]
    );
}

/// The other two databases can have no references to members, so there the columns are known by their names.
#[tokio::test]
async fn every_column_that_holds_a_member_has_a_rule() {
    const WORDS_FOR_MEMBERS: [&str; 8] = ["user", "member", "admin", "owner", "sender", "holder", "author", "player"];
    let (site, mut found) = (Site::new().await, BTreeSet::new());
    for file in ["kempelen.db", "archive.db", "analysis.db"] {
        let columns = sqlx::query_as(
            "SELECT tables.name, columns.name, (SELECT COUNT(*) FROM pragma_foreign_key_list(tables.name)
                                                WHERE \"table\" = 'users' AND \"from\" = columns.name)
             FROM sqlite_schema tables, pragma_table_info(tables.name) columns
             WHERE tables.type = 'table' AND tables.name <> 'users' AND columns.type = 'INTEGER'",
        );
        let columns: Vec<(String, String, i64)> = columns.fetch_all(&mut site.connect_to(file).await).await.unwrap();
        for (table, column, references) in columns {
            if references > 0 || column.split('_').any(|word| WORDS_FOR_MEMBERS.contains(&word)) {
                found.insert(format!("{table}.{column}"));
            }
        }
    }
    let ruled: BTreeSet<String> =
        member_columns().iter().map(|rule| format!("{}.{}", rule.table, rule.column)).collect();
    assert_eq!(found, ruled);
    site.club.close().await;
}
