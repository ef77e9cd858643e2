//! Tournaments on screen, and what must hold of them.

use kempelen_club::accounts::Hidden;
use kempelen_club::tournaments::Listing;
use kempelen_club::{Club, Error, Member};
use kempelen_game::Timestamp;
use kempelen_game::tournaments::{Command, Format, Mode, Settings};

/// Each finds the pairings that break one rule.
pub const FAULTS: [(&str, &str); 4] = [
    ("has no game", "SELECT game_id FROM pairings WHERE outcome IS NULL AND game_id NOT IN (SELECT id FROM games)"),
    (
        "has a game between others",
        "SELECT game_id FROM pairings JOIN games ON games.id = game_id JOIN people ON people.id = white_person
         WHERE user_id <> white_user OR games.tournament_id <> pairings.tournament_id",
    ),
    (
        "does not have its game's result",
        "SELECT game_id FROM pairings JOIN games ON games.id = game_id WHERE finished_at IS NOT NULL AND tournament_round IS NOT NULL
         AND (outcome IS NULL OR result <> 'void' AND outcome <> result)",
    ),
    (
        "has a player who is in two games of one tournament",
        "SELECT one.game_id FROM pairings one JOIN pairings other ON one.tournament_id = other.tournament_id AND one.id <> other.id
         WHERE one.outcome IS NULL AND other.outcome IS NULL AND one.white_person IN (other.white_person, other.black_person)",
    ),
];

pub async fn join(club: &Club, organiser: &Member, format: Format, players: [&Member; 3]) -> Result<(), Error> {
    let tournaments = club.tournaments();
    let id = match tournaments.list_all(Listing::Open, None, &Hidden::default()).await?.pop() {
        Some(card) => card.id,
        None => {
            // Only the club knows how far its clock has been wound, and it tells that with a tournament.
            let seen = Settings { name: "Simulated".to_owned(), starts_at: Timestamp(0), ..Settings::default() };
            let id = tournaments.create(organiser, seen.clone()).await?;
            let starts_at = tournaments.news(None, id, None).await?.now;
            let settings = Settings {
                format,
                mode: Mode::Online,
                starts_at,
                minutes: 5,
                seconds_between_rounds: 0,
                time_control: "180+2".parse().ok(),
                ..seen.clone()
            };
            let configure = Command::Configure { seen: Box::new(seen), settings: Box::new(settings) };
            let configured = tournaments.command(organiser, id, configure, true).await;
            if configured.is_err() {
                tournaments.command(organiser, id, Command::Delete, true).await?;
            }
            id
        }
    };
    for player in players {
        tournaments.command(player, id, Command::Join, true).await?;
    }
    Ok(())
}

pub async fn leave(club: &Club, member: &Member) -> Result<(), Error> {
    for card in club.tournaments().list_all(Listing::Open, None, &Hidden::default()).await? {
        club.tournaments().command(member, card.id, Command::Withdraw, true).await?;
    }
    Ok(())
}
