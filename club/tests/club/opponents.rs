use kempelen_club::archive::Destination;
use kempelen_club::opponents::Teacher;
use kempelen_club::{Member, Principal};
use kempelen_game::elo::{RatingPool, Standing};
use kempelen_game::engines::{Difficulty, EngineChoice, EngineId, Impression, Likeness};
use kempelen_game::view::Identity;
use kempelen_game::{Action, GameResult, Side, Speed, Terms};
use kempelen_testing::{PASSWORD, Screen, Site, import, on_both_databases, pair, principal, terms, until};

on_both_databases!(
    the_fitting_opponent_follows_results_and_only_the_engine_rating_moves,
    old_games_against_engines_are_taken_out_of_the_ratings_among_people,
    a_mystery_is_kept_everywhere_until_the_answer_is_in,
    only_the_player_answers_and_the_answers_go_with_their_account,
    an_engine_takes_a_draw_when_it_stands_worse,
    a_trained_opponent_plays_and_its_game_outlives_it,
    an_opponent_trained_on_a_member_goes_with_their_account,
    likely_moves_are_no_help_in_a_rated_game,
);

const PERSON: Impression = Impression { likeness: Some(Likeness::Person), difficulty: None };
const FAIR: Impression = Impression { likeness: None, difficulty: Some(Difficulty::Fair) };

/// Both have moved. The clock is short, so that the engine hardly pretends to think.
async fn under_way(site: &Site, member: &Member, engine: EngineChoice, rated: bool) -> Screen {
    let id = site.club.games().play_engine(member, engine, terms("60+0", rated)).await.unwrap();
    let mut screen = Screen::open(site, id, Some(member)).await;
    screen.play("e2e4").await.unwrap();
    screen.until(|game| game.moves.len() == 2).await;
    screen
}

async fn resigned(site: &Site, member: &Member, engine: EngineChoice, rated: bool) -> Screen {
    let mut screen = under_way(site, member, engine, rated).await;
    screen.subscription.act(Action::Resign).await.unwrap();
    screen.until_over().await;
    screen
}

async fn standing(site: &Site, name: &str, pool: RatingPool) -> Standing {
    site.club
        .profiles()
        .card(name, None)
        .await
        .unwrap()
        .standings
        .into_iter()
        .find(|(known, _)| *known == pool)
        .unwrap()
        .1
}

fn opponent(screen: &Screen) -> String {
    screen.game.info.players.black.identity.to_string()
}

async fn the_fitting_opponent_follows_results_and_only_the_engine_rating_moves(site: &mut Site) {
    let vera = site.member("Vera").await;
    assert_eq!(opponent(&resigned(site, &vera, EngineChoice::Fitting, true).await), "Clubmate 1000");
    assert_eq!(opponent(&resigned(site, &vera, EngineChoice::Fitting, false).await), "Clubmate 800");
    assert_eq!(site.club.engines().menu(Some(&vera)).await.unwrap().fitting.name, "Clubmate 600");
    assert_eq!(standing(site, "Vera", RatingPool::Online(Speed::Bullet)).await, Standing::default());
    let among_engines = standing(site, "Vera", RatingPool::Engines).await;
    assert_eq!((among_engines.rating.0, among_engines.games), (1374, 1));
    under_way(site, &vera, EngineId::SelfTaught.into(), false).await;
}

async fn old_games_against_engines_are_taken_out_of_the_ratings_among_people(site: &mut Site) {
    let (vera, judit) = (site.member("Vera").await, site.member("Judit").await);
    resigned(site, &vera, EngineId::Level(1).into(), true).await;
    // As the first release would have had it: the loss to the engine is in her bullet rating.
    site.sql(
        "UPDATE rating_changes SET speed = 'bullet', change = -36; UPDATE ratings SET speed = 'bullet', rating = 1464",
    )
    .await;
    let [mut white, black] = pair(site, [&vera, &judit], terms("60+0", true)).await;
    black.subscription.act(Action::Resign).await.unwrap();
    white.until_over().await;
    assert_eq!(white.game.status.rating_changes.black, Some(-22));

    let migration = include_str!("../../../migrations/sqlite/0011_engines.sql");
    let about_ratings =
        migration.split(';').filter(|sql| sql.contains("UPDATE rating_changes") || sql.contains("INSERT INTO stale"));
    let about_ratings = about_ratings.collect::<Vec<_>>().join(";");
    site.restart_after(async |site| site.sql(&about_ratings).await).await;
    let bullet = async |name| standing(site, name, RatingPool::Online(Speed::Bullet)).await;
    let (hers, theirs) = (bullet("Vera").await, bullet("Judit").await);
    assert_eq!((hers.rating.0, hers.peak.0, hers.games, theirs.rating.0), (1520, 1520, 1, 1480));
    let profile = site.club.profiles().profile("Vera", None, 1, None).await.unwrap();
    let lines = profile.history.iter().filter_map(|line| Some((line.pool, line.points.last()?.1)));
    let among_engines = standing(site, "Vera", RatingPool::Engines).await;
    assert_eq!(
        lines.collect::<Vec<_>>(),
        [(RatingPool::Online(Speed::Bullet), hers.rating), (RatingPool::Engines, among_engines.rating)]
    );
    assert_eq!((profile.games.rows.len(), among_engines.games), (2, 1));
}

async fn archived(site: &Site) -> String {
    site.settle().await;
    let mut export = site.club.archive().export(&Principal::CommandLine, &Default::default()).await.unwrap();
    export.next().await.unwrap().unwrap()
}

async fn a_mystery_is_kept_everywhere_until_the_answer_is_in(site: &mut Site) {
    let vera = site.member("Vera").await;
    let mut screen = resigned(site, &vera, EngineChoice::Mystery, true).await;
    let (opponents, id) = (site.club.opponents(), screen.id());
    assert!(!screen.game.info.rules.rated && screen.game.info.players.black.rating.is_none());
    opponents.tell(&vera, id, FAIR).await.unwrap();
    let is_told = |text: &str| ["Clubmate", "Kempelen level", "BlackElo"].iter().any(|word| text.contains(word));
    for text in [archived(site).await, site.personal_data(&vera).await.to_string(), format!("{:?}", screen.game)] {
        assert!(text.contains("Mystery opponent") && !is_told(&text), "{text}");
    }
    assert!(opponents.tallies(&Principal::CommandLine).await.unwrap().is_empty());

    assert_eq!(opponents.tell(&vera, id, PERSON).await.unwrap(), Impression { likeness: PERSON.likeness, ..FAIR });
    screen.until(|game| matches!(game.info.players.black.identity, Identity::Engine { id: Some(_), .. })).await;
    assert!(archived(site).await.contains(&format!("[Black \"{}\"]", opponent(&screen))));
    let second_thoughts = Impression { likeness: Some(Likeness::Machine), difficulty: None };
    assert!(opponents.tell(&vera, id, second_thoughts).await.unwrap_err().to_string().contains("answer stands"));
    let [tally] = &opponents.tallies(&Principal::CommandLine).await.unwrap()[..] else { panic!() };
    assert_eq!(
        (&tally.engine, tally.blind, tally.person, tally.fair, tally.machine),
        (&opponent(&screen), true, 1, 1, 0)
    );

    screen.subscription.rematch(true).await.unwrap();
    let rematch = site.club.games().unfinished(&vera).await.unwrap().remove(0);
    assert_eq!(rematch.info.players.white.identity.to_string(), "Mystery opponent");
}

async fn only_the_player_answers_and_the_answers_go_with_their_account(site: &mut Site) {
    let (vera, judit) = (site.member("Vera").await, site.member("Judit").await);
    let (opponents, mut screen) =
        (site.club.opponents(), under_way(site, &vera, EngineId::Clubmate(1200).into(), false).await);
    assert!(opponents.tell(&vera, screen.id(), FAIR).await.is_err());
    screen.subscription.act(Action::Resign).await.unwrap();
    screen.until_over().await;
    assert!(opponents.tell(&judit, screen.id(), FAIR).await.is_err());
    assert!(opponents.tallies(&principal(Some(&vera))).await.is_err());
    for _ in 0..2 {
        opponents.tell(&vera, screen.id(), FAIR).await.unwrap();
    }
    let own = &site.personal_data(&vera).await["impressions"];
    assert_eq!(
        (own[0]["opponent"].as_str(), own[0]["score"].as_f64(), own.get(1)),
        (Some("Clubmate 1200"), Some(0.0), None)
    );
    site.club.personal_data().delete_own_account(&vera, PASSWORD).await.unwrap();
    assert!(opponents.all_impressions(&Principal::CommandLine).await.unwrap().is_empty());
}

async fn an_engine_takes_a_draw_when_it_stands_worse(site: &mut Site) {
    let vera = site.member("Vera").await;
    let level = under_way(site, &vera, EngineId::Clubmate(1500).into(), false).await;
    assert!(level.subscription.act(Action::Draw).await.unwrap_err().to_string().contains("rather play on"));
    assert!(level.subscription.act(Action::Draw).await.unwrap_err().to_string().contains("a short while ago"));

    let ahead = Terms { fen: Some("6k1/5ppp/8/8/8/8/4PPPP/Q5K1 w - - 0 30".to_owned()), ..terms("60+0", false) };
    let id = site.club.games().play_engine(&vera, EngineId::Clubmate(1500).into(), ahead).await.unwrap();
    let mut screen = Screen::open(site, id, Some(&vera)).await;
    screen.play("e2e4").await.unwrap();
    screen.until(|game| game.moves.len() == 2).await;
    screen.subscription.act(Action::Draw).await.unwrap();
    screen.until_over().await;
    assert_eq!(screen.game.status.ending.unwrap().result, GameResult::Draw);
}

async fn a_trained_opponent_plays_and_its_game_outlives_it(site: &mut Site) {
    let game = |round| {
        format!(
            "[White \"Sokolsky, A\"]\n[Black \"N{round}\"]\n[WhiteElo \"1840\"]\n[Round \"{round}\"]\n\n1. b4 e5 2. Bb2 *\n\n"
        )
    };
    let to = Destination { collection: Some("Old".to_owned()), private: false };
    import(&site.club, &Principal::CommandLine, &to, &(0..300).map(game).collect::<String>()).await.unwrap();
    let train = async |name: &str, player: &str| {
        let teacher = Teacher::Collection { name: "Old".to_owned(), player: Some(player.to_owned()) };
        site.club.opponents().train(name, teacher, None, |_, _| {}).await.map_err(|error| error.to_string())
    };
    assert!(train("One", "N299").await.err().unwrap().contains("at least 10 games, and there are 1"));
    assert!(train("clubmate  1500", "Sokolsky").await.err().unwrap().contains("taken"));
    let engine = train("Orang <b>", "Sokolsky").await.unwrap().engine;
    assert_eq!((engine.rating.0, &site.club.engines().menu(None).await.unwrap().engines[0]), (1840, &engine));

    site.restart().await;
    let (vera, as_black) = (site.member("Vera").await, || Terms { side: Some(Side::Black), ..terms("60+0", true) });
    let id = site.club.games().play_engine(&vera, engine.id.into(), as_black()).await.unwrap();
    let mut screen = Screen::open(site, id, Some(&vera)).await;
    screen.until(|game| game.moves.len() == 1).await;
    assert_eq!(screen.game.moves[0].uci.to_string(), "b2b4");

    assert!(site.club.engines().remove(&principal(Some(&vera)), engine.id).await.is_err());
    site.club.engines().remove(&Principal::CommandLine, engine.id).await.unwrap();
    site.restart().await;
    let mut screen = Screen::open(site, id, Some(&vera)).await;
    until(async || screen.play("e7e5").await.is_ok()).await;
    screen.until(|game| game.moves.len() == 3).await;
    assert_eq!(screen.game.info.players.white.identity.to_string(), "Orang <b>");
    screen.subscription.act(Action::Resign).await.unwrap();
    assert!(screen.subscription.rematch(true).await.unwrap_err().to_string().contains("has been removed"));
}

async fn an_opponent_trained_on_a_member_goes_with_their_account(site: &mut Site) {
    let vera = site.member("Vera").await;
    for _ in 0..10 {
        resigned(site, &vera, EngineId::Clubmate(400).into(), false).await;
    }
    let teacher = Teacher::Member("vera".to_owned());
    let engine = site.club.opponents().train("Like Vera", teacher, Some(900), |_, _| {}).await.unwrap().engine;
    assert_eq!(site.personal_data(&vera).await["opponents_trained_on_you"][0], "Like Vera");
    site.club.personal_data().delete_own_account(&vera, PASSWORD).await.unwrap();
    assert!(!site.club.engines().menu(None).await.unwrap().engines.iter().any(|card| card.id == engine.id));
    let kept = "SELECT COUNT(*) FROM trained_engines WHERE network IS NOT NULL OR name LIKE '%Vera%'";
    assert_eq!(site.count_in("kempelen.db", kept).await, 0);
}

async fn likely_moves_are_no_help_in_a_rated_game(site: &mut Site) {
    let (vera, start) = (site.member("Vera").await, shakmaty::fen::Fen::default().to_string());
    let ask = async |moves: &str| {
        let moves = moves.split_whitespace().map(|uci| uci.parse().unwrap()).collect();
        site.club.opponents().likely_moves(&principal(Some(&vera)), &start, moves, 1500).await
    };
    assert_eq!(ask("e2e4 d7d5 e4d5").await.unwrap()[0].san, "Qxd5");
    assert!(ask("f2f3 e7e5 g2g4 d8h4").await.unwrap().is_empty());
    assert!(ask("e2e5").await.is_err());
    under_way(site, &vera, EngineChoice::Fitting, true).await;
    assert!(ask("").await.unwrap_err().to_string().contains("until your rated game is over"));
}
