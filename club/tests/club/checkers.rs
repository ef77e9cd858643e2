use kempelen_club::archive::Destination;
use kempelen_club::{Error, Forbidden, Invalid, Member, Principal};
use kempelen_game::checkers::{CheckersSearch, CheckersSubject, Verdict};
use kempelen_game::club::{AccountRequest, AdminAction, ChallengeAnswer, Preference};
use kempelen_game::elo::RatingPool;
use kempelen_game::engines::{EngineChoice, EngineId};
use kempelen_game::{Action, GameKind, Reason, Refusal, Side, Terms};
use kempelen_testing::{PASSWORD, Screen, Site, import, on_both_databases, principal, terms};

on_both_databases!(
    a_rated_game_counts_for_checkers_alone_and_outlives_a_restart,
    a_ballot_is_played_again_with_the_colours_swapped,
    the_engine_plays_casually_at_a_level,
    a_member_is_left_alone_until_they_ask_and_an_admin_can_turn_it_off,
    pdn_is_imported_searched_exported_and_erased,
    a_review_marks_the_move_that_loses,
);

const GAME: &str = "[Black \"MF Tinsley\"]\n[White \"Müller, Jörg\"]\n1. 11-15 22-18 2. 15x22 25x18 0-1\n\n";

fn checkers(clock: &str, rated: bool) -> Terms {
    Terms { kind: GameKind::Checkers, side: Some(Side::Black), ..terms(clock, rated) }
}

/// The first member has Black.
async fn begin(site: &Site, members: [&Member; 2], terms: Terms) -> [Screen; 2] {
    let id = site.club.challenges().challenge(members[0], None, terms).await.unwrap().id;
    let _online = site.club.notices().listen(members[0]);
    site.club.challenges().answer(members[1], id, ChallengeAnswer::Accept).await.unwrap();
    [Screen::open(site, id, Some(members[0])).await, Screen::open(site, id, Some(members[1])).await]
}

async fn play(screens: &mut [Screen; 2], moves: &[&str]) {
    for text in moves {
        let (plies, mover) = (screens[0].game.moves.len(), screens[0].game.any_line().unwrap().turn());
        screens[usize::from(mover == Side::White)].play(text).await.unwrap();
        for screen in &mut *screens {
            screen.until(|game| game.moves.len() > plies).await;
        }
    }
}

async fn found(site: &Site, viewer: Option<&Member>, player: &str, fen: &str) -> Vec<String> {
    let search = CheckersSearch { player: player.to_owned(), fen: fen.to_owned(), ..CheckersSearch::default() };
    let found = site.club.archive().search_checkers(&principal(viewer), &search, 1).await.unwrap();
    found
        .games
        .rows
        .iter()
        .map(|game| format!("{}/{} {} at {}", game.black, game.white, game.result, game.ply))
        .collect()
}

async fn a_rated_game_counts_for_checkers_alone_and_outlives_a_restart(site: &mut Site) {
    let (vera, bo) = (site.member("Vera").await, site.member("Bo").await);
    let mut screens = begin(site, [&vera, &bo], checkers("300+3", true)).await;
    play(&mut screens, &["11-15", "22-18"]).await;
    for illegal in ["9-13", "e2e4"] {
        assert!(matches!(screens[0].play(illegal).await, Err(Error::Refused(Refusal::IllegalMove))));
    }
    let help = site.club.checkers().evaluate(&principal(Some(&bo)), "B:W21-32:B1-12", "", false).await;
    assert!(matches!(help, Err(Error::Forbidden(Forbidden::InRatedGame))));

    let id = screens[0].id();
    drop(screens);
    site.restart().await;
    let mut screens = [Screen::open(site, id, Some(&vera)).await, Screen::open(site, id, Some(&bo)).await];
    play(&mut screens, &["15-22"]).await;
    assert_eq!(screens[1].game.moves[2].uci.to_string(), "15x22");
    screens[1].subscription.act(Action::Resign).await.unwrap();
    site.settle().await;

    let profile = site.club.profiles().profile("Vera", None, 1, None).await.unwrap();
    let rated = profile.card.standings.iter().filter(|(_, standing)| standing.games > 0);
    assert_eq!(
        rated.map(|(pool, standing)| (*pool, standing.rating.0)).collect::<Vec<_>>(),
        [(RatingPool::Checkers, 1520)]
    );
    assert_eq!((profile.results.checkers.won, profile.results.overall.games()), (1, 0));
    assert_eq!(found(site, None, "vera", "").await, ["Vera/Bo 1-0 at 0"]);
    assert!(site.club.archive().collections(&Principal::CommandLine).await.unwrap().iter().all(|it| it.games == 0));
    assert!(site.personal_data(&vera).await["games"][0].as_str().unwrap().contains("1. 11-15 22-18 2. 15x22"));

    site.club.personal_data().delete_own_account(&vera, PASSWORD).await.unwrap();
    site.settle().await;
    assert_eq!(found(site, None, "bo", "").await, ["Anonymous/Bo 1-0 at 0"]);
    site.command(AdminAction::VoidGame { id }).await.unwrap();
    site.settle().await;
    assert_eq!(found(site, None, "", "").await, [""; 0]);
}

async fn a_ballot_is_played_again_with_the_colours_swapped(site: &mut Site) {
    let (vera, bo) = (site.member("Vera").await, site.member("Bo").await);
    let mut screens = begin(site, [&vera, &bo], Terms { ballot: true, ..checkers("300+3", true) }).await;
    let start = screens[0].game.info.rules.checkers.clone().unwrap();
    assert_eq!(
        (start.ballot.as_ref().unwrap().split(' ').count(), screens[0].game.any_line().unwrap().turn()),
        (3, Side::White)
    );
    for _ in 0..2 {
        let first = screens[0].game.any_line().unwrap().checkers().unwrap().position().legal_moves()[0];
        play(&mut screens, &[&first.to_string()]).await;
    }
    screens[0].subscription.act(Action::Resign).await.unwrap();
    let record = site.club.checkers().game(&principal(None), CheckersSubject::Played(screens[0].id())).await.unwrap();
    assert_eq!((record.main_line().len(), record.positions()[3]), (5, start.position));

    for screen in &screens {
        screen.subscription.rematch(true).await.unwrap();
    }
    screens[0].until(|game| game.status.rematch.is_some()).await;
    let (again, side) = site.club.games().view(screens[0].game.status.rematch.unwrap(), Some(&vera)).await.unwrap();
    assert_eq!((again.info.rules.checkers, side), (Some(start), Some(Side::White)));
}

async fn the_engine_plays_casually_at_a_level(site: &mut Site) {
    let (vera, games) = (site.member("Vera").await, site.club.games());
    let refused = games.play_engine(&vera, EngineChoice::Fitting, checkers("300+3", true)).await;
    assert!(matches!(refused, Err(Error::Invalid(Invalid::CheckersEngine))));
    let terms = Terms { fen: Some("B:W18:B9.".to_owned()), ..checkers("300+3", true) };
    let id = games.play_engine(&vera, EngineId::Level(2).into(), terms).await.unwrap();
    let mut screen = Screen::open(site, id, Some(&vera)).await;
    screen.play("9-14").await.unwrap();
    screen.until_over().await;
    let ending = screen.game.status.ending.unwrap();
    assert_eq!(
        (ending.reason, ending.result.winner(), screen.game.info.rules.rated),
        (Reason::NoMove, Some(Side::White), false)
    );
}

async fn a_member_is_left_alone_until_they_ask_and_an_admin_can_turn_it_off(site: &mut Site) {
    let (vera, bo, challenges) = (site.member("Vera").await, site.member("Bo").await, site.club.challenges());
    let _online = site.club.notices().listen(&vera);
    challenges.seek(&vera, checkers("300+3", true)).await.unwrap();
    let seeks = async |kind| site.club.lobby().view(Some(&bo), kind).await.map(|lobby| lobby.seeks.len());
    assert_eq!((seeks(GameKind::Chess).await.unwrap(), seeks(GameKind::Checkers).await.unwrap()), (0, 1));
    let challenge = async || challenges.challenge(&vera, Some("Bo"), checkers("300+3", true)).await;
    assert!(matches!(challenge().await, Err(Error::Invalid(Invalid::TakesNoCheckers(_)))));
    site.club
        .accounts()
        .change_account(&bo, AccountRequest::SetPreference { preference: Preference::Checkers(true) })
        .await
        .unwrap();
    let id = challenge().await.unwrap().id;
    assert!(site.log_in("Bo").await.viewer().plays_checkers);

    site.command(AdminAction::OfferCheckers { offered: false }).await.unwrap();
    let refusals = [
        seeks(GameKind::Checkers).await.err(),
        challenge().await.err(),
        challenges.answer(&bo, id, ChallengeAnswer::Accept).await.err(),
        import(&site.club, &Principal::CommandLine, &Destination::default(), GAME).await.err(),
    ];
    assert!(refusals.iter().all(|it| matches!(it, Some(Error::Forbidden(Forbidden::CheckersOff)))), "{refusals:?}");
    assert!(!site.log_in("Bo").await.viewer().plays_checkers);
}

async fn pdn_is_imported_searched_exported_and_erased(site: &mut Site) {
    let vera = site.member("Vera").await;
    let text = format!("{GAME}{GAME}[Black \"E Tinsley\"]\n1. 9-14 22-18 *\n\n[Black \"Bad\"]\n1. 11-18 *");
    let counts = import(&site.club, &principal(Some(&vera)), &Destination::default(), &text).await.unwrap();
    assert_eq!((counts.imported, counts.checkers, counts.duplicates, counts.rejected), (2, 2, 1, 1));

    let hers = async |player, fen| found(site, Some(&vera), player, fen).await;
    for typed in ["Marion Tinsley", "tinsley, m", "jorg muller"] {
        assert_eq!(hers(typed, "").await, ["MF Tinsley/Müller, Jörg 0-1 at 0"], "{typed}");
    }
    assert_eq!((hers("Tins", "").await.len(), hers("%'", "").await.len()), (2, 0));
    assert_eq!(hers("", "W:W21-32:B1-8,10-12,14").await, ["E Tinsley/ * at 1"]);
    assert_eq!(found(site, None, "", "").await, [""; 0], "her collection is private");
    assert_eq!(site.personal_data(&vera).await["imported_checkers_games"].as_array().unwrap().len(), 2);

    site.club.personal_data().delete_own_account(&vera, PASSWORD).await.unwrap();
    site.settle().await;
    for table in ["checkers_games", "checkers_positions"] {
        assert_eq!(site.count_in("archive.db", &format!("SELECT COUNT(*) FROM {table}")).await, 0);
    }
}

async fn a_review_marks_the_move_that_loses(site: &mut Site) {
    let (anyone, game) = (principal(None), "1. 10-14 22-18 2. 14-17 21x14 *");
    import(&site.club, &Principal::CommandLine, &Destination::default(), game).await.unwrap();
    let id =
        site.club.archive().search_checkers(&anyone, &CheckersSearch::default(), 1).await.unwrap().games.rows[0].id;
    let review = site.club.checkers().review(&anyone, CheckersSubject::Archived(id)).await.unwrap();
    assert!(review[..2].iter().all(|it| it.fault.is_none()) && review[2].fault.is_some(), "{review:?}");
    assert!(matches!(review[3].after, Verdict::Lead(..-40)), "{review:?}");
}
