use kempelen_club::notices::Listener;
use kempelen_club::{Error, Member};
use kempelen_game::club::AdminAction;
use kempelen_game::tournaments::{Attendance, Command, Format, Mode, Outcome, Settings, Stage};
use kempelen_game::{Action, GameId, Millis, Ply, Refusal, Timestamp};
use kempelen_testing::{Screen, Site, eventually, on_both_databases, skip_seconds};

use crate::Desk;

on_both_databases!(
    a_swiss_runs_through_a_no_show_a_restart_a_void_and_a_suspension,
    an_arena_pairs_those_who_are_there_and_pays_for_berserk,
    games_by_arrangement_begin_when_both_are_ready_and_are_forfeited_at_the_deadline,
);

/// By the club's clock, which tests wind forward.
pub async fn now(site: &Site, desk: &Desk) -> Timestamp {
    site.club.tournaments().news(None, desk.id, None).await.unwrap().now
}

async fn announce(site: &Site, settings: Settings, players: &[&str]) -> (Desk, Vec<Member>) {
    let desk = Desk::create(site, &site.admin().await, Settings::default()).await;
    let (seen, starts_at) = (desk.view(site).await.card.settings, now(site, &desk).await + Millis::minutes(60));
    let settings = Settings { name: seen.name.clone(), starts_at, time_control: "300+2".parse().ok(), ..settings };
    desk.insist(site, Command::Configure { seen: Box::new(seen), settings: Box::new(settings) }).await;
    let mut members = Vec::new();
    for name in players {
        let member = site.member(name).await;
        desk.ask_as(site, &member, Command::Join).await.unwrap();
        members.push(member);
    }
    desk.insist(site, Command::Schedule { at: now(site, &desk).await }).await;
    (desk, members)
}

/// Winds the clock on, a little at a time.
async fn wait_until(site: &Site, is_so: impl AsyncFn() -> bool) {
    eventually(async {
        while !is_so().await {
            skip_seconds(1).await;
            tokio::time::sleep(std::time::Duration::from_millis(20)).await;
            site.settle().await;
        }
    })
    .await;
    site.settle().await;
}

async fn games(site: &Site, desk: &Desk, count: usize) -> Vec<GameId> {
    let games = async || desk.pending(site).await.into_iter().filter_map(|pairing| pairing.game).collect::<Vec<_>>();
    wait_until(site, async || games().await.len() == count).await;
    games().await
}

/// White and Black.
async fn sit_down(site: &Site, game: GameId, members: &[Member]) -> [Screen; 2] {
    let players = site.club.games().view(game, None).await.unwrap().0.info.players;
    let member = |name: String| members.iter().find(|member| member.name() == name);
    [
        Screen::open(site, game, member(players.white.identity.to_string())).await,
        Screen::open(site, game, member(players.black.identity.to_string())).await,
    ]
}

async fn play(screens: &mut [Screen; 2], moves: &str) {
    for uci in moves.split(' ') {
        let ply = screens[0].game.moves.len();
        screens[ply % 2].play(uci).await.unwrap();
        for screen in screens.iter_mut() {
            screen.until(|game| game.moves.len() > ply).await;
        }
    }
}

async fn black_wins(site: &Site, game: GameId, members: &[Member]) {
    play(&mut sit_down(site, game, members).await, "f2f3 e7e5 g2g4 d8h4").await;
}

async fn a_swiss_runs_through_a_no_show_a_restart_a_void_and_a_suspension(site: &mut Site) {
    let settings = Settings { mode: Mode::Online, rounds: 2, seconds_between_rounds: 600, ..Settings::default() };
    let (desk, members) = announce(site, settings, &["Ann", "Bo", "Cy", "Di"]).await;
    let first = games(site, &desk, 2).await;
    let [white, _] = sit_down(site, first[0], &members).await;
    assert!(matches!(white.subscription.act(Action::Abort).await, Err(Error::Refused(Refusal::NotInTournament))));
    black_wins(site, first[0], &members).await;
    assert!(
        site.club.games().stored(first[0]).await.unwrap().pgn("", false).unwrap().contains("[Event \"Club <night>\"]")
    );
    site.restart().await;
    wait_until(site, async || desk.view(site).await.next_round_at.is_some()).await;
    let section = desk.section(site).await;
    let outcomes: Vec<_> = section.pairings.iter().filter_map(|pairing| pairing.outcome).collect();
    assert_eq!(outcomes, [Outcome::BlackWins, Outcome::BlackWinsByForfeit]);
    assert_eq!(section.entrant(section.pairings[1].white).unwrap().attendance, Attendance::Withdrawn);

    site.command(AdminAction::VoidGame { id: first[0] }).await.unwrap();
    let barred = site.id_of(&section.entrant(section.pairings[0].white).unwrap().details.name).await;
    site.command(AdminAction::Suspend { member: barred, suspended: true }).await.unwrap();
    site.settle().await;
    assert_eq!(desk.section(site).await.pairings[0].outcome, Some(Outcome::DoubleForfeit));
    desk.insist(site, Command::Schedule { at: now(site, &desk).await }).await;
    black_wins(site, games(site, &desk, 1).await[0], &members).await;
    wait_until(site, async || desk.view(site).await.card.stage == Stage::Finished).await;
    assert_eq!(desk.section(site).await.entrants.iter().map(|entrant| entrant.points).sum::<f64>(), 2.0);
}

async fn an_arena_pairs_those_who_are_there_and_pays_for_berserk(site: &mut Site) {
    let settings = Settings { mode: Mode::Online, format: Format::Arena, minutes: 10, ..Settings::default() };
    let (desk, members) = announce(site, settings, &["Ann", "Bo", "Away"]).await;
    let listen =
        |site: &Site| -> Vec<Listener> { members[..2].iter().map(|it| site.club.notices().listen(it)).collect() };
    let whole = async |site: &Site| site.club.tournaments().whole(desk.id, None).await.unwrap().sections.remove(0);
    let game = async |site: &Site, number: usize| {
        wait_until(site, async || whole(site).await.pairings.len() > number).await;
        whole(site).await.pairings[number].game.unwrap()
    };
    let _online = listen(site);
    let first = game(site, 0).await;
    sit_down(site, first, &members).await[1].subscription.act(Action::Berserk).await.unwrap();
    site.restart().await;
    let (_online, mut screens) = (listen(site), sit_down(site, first, &members).await);
    assert!(!screens[0].game.status.has_started);
    play(&mut screens, "e2e4 e7e5 a2a3 a7a6 b2b3 b7b6 c2c3 c7c6 d2d3 d7d6 h2h3 h7h6 g2g3 g7g6").await;
    assert!(matches!(screens[0].subscription.act(Action::Berserk).await, Err(Error::Refused(Refusal::NoBerserk))));
    let clock = |Ply(ply)| screens[0].game.moves[ply].clock.unwrap();
    assert!(clock(Ply(12)) > Millis::seconds(300) && clock(Ply(13)) <= Millis::seconds(150));
    screens[0].subscription.act(Action::Resign).await.unwrap();

    let unfinished = game(site, 1).await;
    let mut screens = sit_down(site, unfinished, &members).await;
    play(&mut screens, "e2e4 e7e5").await;
    desk.insist(site, Command::SetFinished { is_finished: true }).await;
    screens[0].subscription.act(Action::Resign).await.unwrap();
    site.settle().await;
    let sheets = async |site: &Site| whole(site).await.entrants.into_iter().map(|it| it.sheet).collect::<Vec<_>>();
    assert_eq!(sheets(site).await, [vec![3], vec![0], vec![]]);
    site.command(AdminAction::VoidGame { id: first }).await.unwrap();
    site.settle().await;
    assert!(sheets(site).await.iter().all(Vec::is_empty));
}

async fn games_by_arrangement_begin_when_both_are_ready_and_are_forfeited_at_the_deadline(site: &mut Site) {
    let settings = Settings { mode: Mode::ByArrangement, format: Format::Knockout, ..Settings::default() };
    let (desk, members) = announce(site, settings, &["Ann", "Bo", "Cy"]).await;
    wait_until(site, async || desk.pending(site).await.len() == 1).await;
    let ready = async |player: usize| {
        let pairing = desk.pending(site).await[0].id;
        desk.ask_as(site, &members[player], Command::SetReady { pairing, is_ready: true }).await
    };
    assert!(matches!(ready(0).await, Err(Error::Forbidden(_))), "Ann has the bye");
    ready(1).await.unwrap();
    ready(2).await.unwrap();
    assert_eq!(desk.pending(site).await[0].game, None, "Bo has closed the site");
    let _online = site.club.notices().listen(&members[2]);
    ready(1).await.unwrap();
    black_wins(site, games(site, &desk, 1).await[0], &members).await;

    wait_until(site, async || desk.section(site).await.rounds == ["Semi-finals", "Final"]).await;
    ready(0).await.unwrap();
    skip_seconds(7 * 24 * 3600).await;
    wait_until(site, async || desk.view(site).await.card.stage == Stage::Finished).await;
    assert_eq!(desk.table(site).await[0], "Ann 2");
}
