//! Requests that come twice, come from an old tab, or are dropped halfway.

use std::task::Poll;

use kempelen_club::Error;
use kempelen_game::club::{AccountRequest, AdminAction, BoardColours, ChallengeAnswer, Preference};
use kempelen_game::engines::EngineId;
use kempelen_testing::{Site, on_both_databases, terms};

on_both_databases!(
    an_old_settings_tab_changes_only_what_was_chosen_in_it,
    an_old_admin_page_does_not_reach_the_next_owner_of_a_name,
    accepting_twice_gives_the_one_game,
    a_request_dropped_at_any_point_leaves_no_game_without_an_actor,
);

async fn an_old_settings_tab_changes_only_what_was_chosen_in_it(site: &mut Site) {
    let vera = site.member("Vera").await;
    let choose = |preference| site.club.accounts().change_account(&vera, AccountRequest::SetPreference { preference });
    tokio::try_join!(choose(Preference::Colours(BoardColours::Green)), choose(Preference::Premoves(false))).unwrap();
    let preferences = site.log_in("Vera").await.viewer().preferences;
    assert_eq!((preferences.colours, preferences.premoves, preferences.animation), (BoardColours::Green, false, true));
}

async fn an_old_admin_page_does_not_reach_the_next_owner_of_a_name(site: &mut Site) {
    let member = site.member("Vera").await.id();
    site.command(AdminAction::Delete { member }).await.unwrap();
    site.member("Vera").await;
    for stale in [
        AdminAction::SetAdmin { member, admin: true },
        AdminAction::ResetPassword { member },
        AdminAction::Delete { member },
    ] {
        assert!(matches!(site.command(stale).await, Err(Error::Deleted)));
    }
    assert!(!site.log_in("Vera").await.viewer().admin);
}

async fn accepting_twice_gives_the_one_game(site: &mut Site) {
    let [vera, judit, nona] = [site.member("Vera").await, site.member("Judit").await, site.member("Nona").await];
    let id = site.club.challenges().challenge(&vera, None, terms("180+0", true)).await.unwrap().id;
    let accept = |member| site.club.challenges().answer(member, id, ChallengeAnswer::Accept);
    tokio::try_join!(accept(&judit), accept(&judit)).unwrap();
    assert!(matches!(accept(&nona).await, Err(Error::NotFound(_))));
    assert_eq!(site.club.games().starting(&vera).await.unwrap().iter().map(|game| game.id).collect::<Vec<_>>(), [id]);
}

async fn a_request_dropped_at_any_point_leaves_no_game_without_an_actor(site: &mut Site) {
    let (vera, games, mut dropped_after_commit) = (site.member("Vera").await, site.club.games(), 0);
    let mut polls = 1;
    for tries in 1.. {
        let (mut request, mut left) =
            (Box::pin(games.play_engine(&vera, EngineId::Level(1).into(), terms("600+0", false))), polls);
        let outcome = std::future::poll_fn(|context| {
            left -= 1;
            if left < 0 { Poll::Ready(None) } else { request.as_mut().poll(context).map(Some) }
        });
        let is_answered = outcome.await.transpose().unwrap().is_some();
        drop(request);
        // A write waits for a commit that was under way.
        site.command(AdminAction::Mute { member: vera.id(), muted: false }).await.unwrap();
        site.settle().await;
        for game in games.unfinished(&vera).await.unwrap() {
            assert!(games.is_loaded(game.info.id), "after {polls} polls");
            games.act(game.info.id, &vera, kempelen_game::Action::Abort).await.unwrap();
            dropped_after_commit += u32::from(!is_answered);
        }
        kempelen_testing::skip_seconds(5).await;
        if is_answered && dropped_after_commit > 0 {
            break;
        }
        // How many polls a request takes varies, so a sweep can step over the commit.
        polls = if is_answered { 1 } else { polls + 1 };
        assert!(tries < 600, "no request was dropped after its commit");
    }
}
