//! Studies and lessons.

use futures_util::future::join_all;
use kempelen_archive::Reader;
use kempelen_club::{Error, Member, Principal};
use kempelen_game::club::{AdminAction, Detail};
use kempelen_learning::edit::{Change, Edit};
use kempelen_learning::lessons::{Achievement, LessonRequest};
use kempelen_learning::puzzles::Attempt;
use kempelen_learning::study::{Audience, Command, Guest, Mode, Spot, StudyNews};
use kempelen_testing::{PASSWORD, Site, eventually, on_both_databases, pair, principal, terms};

on_both_databases!(
    edits_at_the_same_time_all_hold_and_each_counts_once,
    deleted_lines_and_chapters_come_back,
    an_export_of_lichess_goes_in_and_out_whole,
    a_study_is_seen_only_by_its_audience,
    a_stranger_cannot_write_to_a_junior_through_a_study,
    followers_hear_each_change_until_they_are_shut_out,
    a_coach_sees_who_did_what,
);

const LICHESS: &str = r#"[Event "Endings: Lucena"]
[Site "https://lichess.org/study/aaaaaaaa/bbbbbbbb"]
[Result "*"]
[Variant "From Position"]
[StudyName "Endings"]
[ChapterName "Lucena"]
[FEN "1K1k4/1P6/8/8/8/8/r7/2R5 w - - 0 1"]
[SetUp "1"]
[ChapterMode "gamebook"]

{ Build a bridge. } { [%csl Gb8][%cal Gc1d1] }
1. Rd1+ Ke7 2. Rd4! { Über alles } (2. Kc7?! Rc2+ $10) 2... Ra1 { [%clk 0:01:02.5] } *


[Event "Endings: Empty"]
[Result "*"]
[Orientation "black"]

 *
"#;

/// Returns it with its first chapter.
async fn study(site: &Site, owner: &Member, pgn: &str) -> (i64, i64) {
    let id = site.club.studies().create(owner, rand::random(), "Openings", Some(pgn.into())).await.unwrap();
    (id, site.club.studies().view(&owner.into(), id).await.unwrap().chapters[0].id)
}

fn edit(nonce: i64, path: &str, change: Change) -> Edit {
    Edit { nonce, path: path.split_whitespace().map(str::to_owned).collect(), change }
}

fn share(name: &str, can_edit: bool) -> Command {
    Command::Share { guest: Guest::Member(name.to_owned()), can_edit }
}

async fn moves(site: &Site, owner: &Member, id: i64) -> String {
    let pgn = site.club.studies().export(&owner.into(), id).await.unwrap();
    pgn.lines().filter(|line| !line.starts_with('[') && !line.is_empty()).collect::<Vec<_>>().join(" ")
}

async fn edits_at_the_same_time_all_hold_and_each_counts_once(site: &mut Site) {
    let (vera, judit) = (site.member("Vera").await, site.member("Judit").await);
    let (id, chapter) = study(site, &vera, "1. e4 { Old. } *").await;
    site.club.studies().command(&vera, id, share("judit", true)).await.unwrap();
    let comment = |typed: &str| Change::Comment { seen: "Old.".to_owned(), typed: typed.to_owned() };
    let edits = [
        (&vera, edit(1, "e4 c5", Change::Add)),
        (&judit, edit(2, "e4 c5 Nf3", Change::Add)),
        (&vera, edit(3, "e4", comment("Very Old."))),
        (&judit, edit(4, "e4", comment("Old. Sound."))),
    ];
    let twice =
        edits.iter().chain(&edits).map(|(member, edit)| site.club.studies().edit(member, id, chapter, edit.clone()));
    let mut revisions: Vec<i64> = join_all(twice).await.into_iter().filter_map(Result::unwrap).collect();
    revisions.sort_unstable();
    assert_eq!(revisions, [1, 2, 3, 4]);
    let illegal = site.club.studies().edit(&vera, id, chapter, edit(5, "e4 e4", Change::Add)).await;
    assert!(matches!(illegal, Err(Error::Invalid(_))));
    site.restart().await;
    assert_eq!(moves(site, &vera, id).await, "1. e4 { Very Old. Sound. } 1... c5 2. Nf3 *");
}

async fn deleted_lines_and_chapters_come_back(site: &mut Site) {
    let (vera, studies) = (site.member("Vera").await, site.club.studies());
    let (id, chapter) = study(site, &vera, "1. e4 e5 { Solid. } (1... c5) 2. Nf3 *\n\n1. d4 *").await;
    let whole = moves(site, &vera, id).await;
    studies.edit(&vera, id, chapter, edit(1, "e4 e5", Change::Delete)).await.unwrap();
    assert_eq!(moves(site, &vera, id).await, "1. e4 c5 * 1. d4 *");
    studies.command(&vera, id, Command::DeleteChapter { chapter }).await.unwrap();
    assert!(matches!(
        studies.command(&vera, id, Command::DeleteChapter { chapter: chapter + 1 }).await,
        Err(Error::Invalid(_))
    ));
    for description in ["The chapter Chapter 1", "1… e5 and 1 more, in Chapter 1"] {
        let (deletion, listed) = studies.view(&(&vera).into(), id).await.unwrap().deletions.remove(0);
        assert_eq!(listed, description);
        for brought_back in [Some(chapter), None] {
            assert_eq!(studies.command(&vera, id, Command::Restore { deletion }).await.unwrap(), brought_back);
        }
    }
    assert_eq!(moves(site, &vera, id).await, whole);
}

async fn an_export_of_lichess_goes_in_and_out_whole(site: &mut Site) {
    let (vera, studies) = (site.member("Vera").await, site.club.studies());
    let id = studies.create(&vera, 1, "", Some(LICHESS.into())).await.unwrap();
    assert_eq!(studies.create(&vera, 1, "", Some(LICHESS.into())).await.unwrap(), id);
    let view = studies.view(&(&vera).into(), id).await.unwrap();
    let chapters: Vec<_> = view.chapters.iter().map(|card| (card.name.as_str(), card.mode, card.side.key())).collect();
    assert_eq!(
        (view.card.name.as_str(), chapters),
        ("Endings", vec![("Lucena", Mode::Guess, "white"), ("Empty", Mode::Read, "black")])
    );
    // An edit that changes nothing has the chapter taken apart and written again.
    studies.edit(&vera, id, view.chapters[0].id, edit(1, "Rd1+", Change::Add)).await.unwrap();
    let exported = studies.export(&(&vera).into(), id).await.unwrap();
    let games = |pgn: &str| Reader::new(pgn.as_bytes()).map(Result::unwrap).collect::<Vec<_>>();
    assert_eq!(games(&exported).len(), 2);
    for (before, after) in games(LICHESS).into_iter().zip(games(&exported)) {
        assert_eq!(before.main_line(), after.main_line());
        assert!(before.tags.iter().all(|(name, value)| after.tags.get(name) == Some(value)), "{exported}");
    }
    let diagram = studies.worksheet(&(&vera).into(), id).await.unwrap().diagrams.remove(0);
    assert_eq!([diagram.caption, diagram.answer], ["Lucena: Build a bridge.", "1. Rd1+ Ke7 2. Rd4 Ra1"]);

    for bad in ["1. d4 *\n\n1. e4 e4 *".to_owned(), "1. e4 *\n\n".repeat(99), String::new()] {
        assert!(matches!(studies.import(&vera, id, 2, bad.into()).await, Err(Error::Invalid(_))));
    }
    assert_eq!(site.personal_data(&vera).await["studies"][0], exported);
}

async fn a_study_is_seen_only_by_its_audience(site: &mut Site) {
    let (vera, judit, nona, studies) =
        (site.member("Vera").await, site.member("Judit").await, site.member("Nona").await, site.club.studies());
    let (id, chapter) = study(site, &vera, "1. e4 *").await;
    studies.command(&vera, id, share("Judit", false)).await.unwrap();
    for (audience, readers) in [(Audience::Private, 1), (Audience::Members, 2), (Audience::Public, 3)] {
        studies.command(&vera, id, Command::SetAudience { audience }).await.unwrap();
        for (rank, reader) in [Some(&judit), Some(&nona), None].map(principal).iter().enumerate() {
            let reads = [
                studies.chapter(reader, id, chapter).await.is_ok(),
                studies.export(reader, id).await.is_ok(),
                studies.list(reader).await.unwrap().len() == 1,
            ];
            assert_eq!(reads, [rank < readers; 3], "{audience:?} {reader:?}");
        }
    }
    assert!(matches!(studies.edit(&judit, id, chapter, edit(1, "d4", Change::Add)).await, Err(Error::Forbidden(_))));
    let (own, _) = study(site, &judit, "1. c4 *").await;
    assert!(matches!(studies.edit(&judit, own, chapter, edit(1, "d4", Change::Add)).await, Err(Error::NotFound(_))));

    let _game = pair(site, [&judit, &nona], terms("600+0", true)).await;
    assert!(
        matches!(studies.chapter(&(&judit).into(), id, chapter).await, Err(Error::Forbidden(_))),
        "it would be help"
    );
    site.club.personal_data().delete_own_account(&vera, PASSWORD).await.unwrap();
    assert!(matches!(studies.view(&principal(None), id).await, Err(Error::NotFound(_))));
}

async fn a_stranger_cannot_write_to_a_junior_through_a_study(site: &mut Site) {
    let (stranger, adult, coach) =
        (site.member("Stranger").await, site.member_with("Adult", &[]).await, site.admin().await);
    let (child, studies) = (site.member_with("Child", &[Detail::Junior(true)]).await, site.club.studies());
    let sharing = async |owner: &Member, name| {
        studies.command(owner, study(site, owner, "1. e4 *").await.0, share(name, true)).await
    };
    assert!(matches!(sharing(&stranger, "Child").await, Err(Error::NotFound(_))));
    assert!(matches!(
        (sharing(&adult, "Child").await, sharing(&child, "Adult").await),
        (Err(Error::Invalid(_)), Err(Error::Invalid(_)))
    ));
    assert!(sharing(&coach, "Child").await.is_ok() && sharing(&child, "Wolfgang").await.is_ok());

    let publish = async |owner| {
        studies
            .command(owner, study(site, owner, "1. e4 *").await.0, Command::SetAudience { audience: Audience::Public })
            .await
    };
    assert!(publish(&child).await.is_err() && publish(&adult).await.is_ok());
    site.command(AdminAction::SetDetails { member: adult.id(), details: vec![Detail::Junior(true)] }).await.unwrap();
    assert_eq!(studies.list(&principal(None)).await.unwrap(), []);
}

async fn followers_hear_each_change_until_they_are_shut_out(site: &mut Site) {
    let (vera, judit, studies) = (site.member("Vera").await, site.member("Judit").await, site.club.studies());
    let (id, chapter) = study(site, &vera, "1. e4 *").await;
    studies.command(&vera, id, share("Judit", false)).await.unwrap();
    let spot = Some(Spot { chapter, path: vec!["e4".to_owned()] });
    studies.lead(&vera, id, spot.clone()).await.unwrap();
    let mut follower = studies.follow((&judit).into(), id);
    assert!(
        matches!(follower.next().await, Ok(StudyNews::State { study }) if study.spot == spot && study.shares.is_empty())
    );

    let added = edit(1, "e4 e5", Change::Add);
    studies.edit(&vera, id, chapter, added.clone()).await.unwrap();
    assert_eq!(eventually(follower.next()).await.unwrap(), StudyNews::Edited { chapter, revision: 1, edit: added });
    studies.command(&vera, id, Command::Unshare { guest: Guest::Member("Judit".to_owned()) }).await.unwrap();
    studies.edit(&vera, id, chapter, edit(2, "d4", Change::Add)).await.unwrap();
    assert!(matches!(eventually(follower.next()).await, Err(Error::NotFound(_))));
}

async fn a_coach_sees_who_did_what(site: &mut Site) {
    let (coach, group, studies) = (site.admin().await, || "Class".to_owned(), site.club.studies());
    let in_class = [Detail::Groups(vec![group()])];
    let (ann, bo) = (site.member_with("Ann", &in_class).await, site.member_with("Bob", &in_class).await);
    let (id, chapter) = study(site, &coach, LICHESS).await;
    site.club.training().import(&Principal::CommandLine, crate::training::CSV.as_bytes(), usize::MAX).await.unwrap();
    let set_study = LessonRequest::SetStudy { nonce: 1, group: group(), study: id };
    assert!(matches!(studies.change_lessons(&ann, set_study.clone()).await, Err(Error::Forbidden(_))));
    let set_puzzles = LessonRequest::SetPuzzles { nonce: 2, group: group(), motif: None, rating: 600, count: 1 };
    for request in [set_study.clone(), set_study, set_puzzles] {
        studies.change_lessons(&coach, request).await.unwrap();
    }

    let to_do = studies.lessons(&bo).await.unwrap().to_do;
    assert!(to_do.len() == 2 && to_do.iter().all(|lesson| lesson.pupils.len() == 1), "{to_do:?}");
    let puzzle = to_do[0].path.rsplit('=').next().unwrap().parse().unwrap();
    site.club.training().attempt(&bo, puzzle, Attempt::Failed).await.unwrap();
    for mistakes in [2, 0] {
        studies.finish_chapter(&ann, id, chapter, mistakes).await.unwrap();
    }
    let game = studies.play_out(&bo, id, chapter, "1".parse().unwrap()).await.unwrap();
    let set = studies.lessons(&coach).await.unwrap().set;
    let firsts: Vec<_> = set.iter().flat_map(|lesson| &lesson.pupils).map(|pupil| pupil.results[0]).collect();
    assert_eq!(
        firsts,
        [None, Some(Achievement::Failed), Some(Achievement::Done { mistakes: 2 }), Some(Achievement::Played { game })]
    );
    assert_eq!(studies.puzzle_worksheet(&ann, set[0].id).await.unwrap().diagrams[0].answer, "31. Rb8#");

    studies.command(&coach, id, Command::Delete).await.unwrap();
    assert_eq!(studies.lessons(&ann).await.unwrap().to_do.len(), 1);
}
