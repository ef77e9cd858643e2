//! Whom a report is about, and their games.

use std::collections::HashSet;

use kempelen_archive::index::folded;
use kempelen_archive::view::Search;
use kempelen_fair_play::{GameLink, Report, Scoresheet};
use kempelen_game::elo::RatingPool;
use kempelen_game::view::GameInfo;
use kempelen_game::{GameId, Side, UserId};

use super::FairPlay;
use super::request::{Request, Subject};
use crate::store::damaged;
use crate::{Error, Invalid, Missing, Principal};

/// A player's latest games, newest first.
pub struct Record {
    pub player: String,
    pub sheets: Vec<Scoresheet>,
    /// For each of a member's games, where its rating comes from.
    pub pools: Vec<Option<RatingPool>>,
}

impl FairPlay {
    pub(super) async fn member_as_subject(&self, user: UserId) -> Result<Subject, Error> {
        let has_played = !self.finished_games_of(user, false, 1).await?.is_empty();
        if has_played { Ok(Subject::Member(user)) } else { Err(Invalid::MemberHasNoGames.into()) }
    }

    /// A member who has played here comes first. In the archive, part of a name will do if only one player has it.
    pub(super) async fn subject_named(&self, name: &str) -> Result<Subject, Error> {
        let is_member = match self.accounts.user_named(name).await {
            Ok(user) if !self.finished_games_of(user, false, 1).await?.is_empty() => return Ok(Subject::Member(user)),
            Ok(_) => true,
            Err(Error::NotFound(_)) => false,
            Err(error) => return Err(error),
        };
        let mut names = self.archive.players(&Principal::CommandLine, &whole_name(name)).await?;
        if names.is_empty() && !is_member {
            let search = Search { player: name.to_owned(), ..Search::default() };
            names = self.archive.players(&Principal::CommandLine, &search).await?;
        }
        match &names[..] {
            [] if is_member => Err(Error::Invalid(Invalid::MemberHasNoGames)),
            [] => Err(Error::NotFound(Missing::Player)),
            [first, others @ ..] if others.iter().all(|other| folded(&other.name) == folded(&first.name)) => {
                Ok(Subject::Archived(first.name.clone()))
            }
            _ => Err(Invalid::SeveralPlayers(names.into_iter().map(|player| player.name).collect()).into()),
        }
    }

    pub(super) async fn record(&self, request: &Request) -> Result<Record, Error> {
        let record = match &request.subject {
            Subject::Archived(name) => {
                let sheets = self.archived_sheets(name, request.games as usize).await?;
                Record { player: name.clone(), sheets, pools: Vec::new() }
            }
            &Subject::Member(user) => {
                let record = self.member_record(user, !request.with_casual, request.games).await?;
                if record.sheets.is_empty() && !request.with_casual {
                    return Err(Invalid::MemberHasNoRatedGames.into());
                }
                record
            }
        };
        if record.sheets.is_empty() { Err(Error::Invalid(Invalid::PlayerHasNoGames)) } else { Ok(record) }
    }

    /// Members are named only when a report is read, so that deleting an account leaves its name in none.
    pub(super) async fn name_opponents(&self, report: &mut Report) -> Result<(), Error> {
        for game in &mut report.games {
            if let Some(GameLink::Site(id)) = game.heading.link {
                let players = self.games.stored(id).await?.view().info.players;
                game.heading.opponent = players[!game.heading.side].identity.to_string();
            }
        }
        Ok(())
    }

    async fn finished_games_of(&self, user: UserId, rated_only: bool, most: u32) -> Result<Vec<(GameId, Side)>, Error> {
        let games = sqlx::query_as(
            "SELECT id, white_user FROM games
             WHERE (white_user = $1 OR black_user = $1) AND result <> 'void' AND rated >= $2 AND checkers_start IS NULL
             AND days IS NULL
             ORDER BY finished_at DESC, created_at DESC LIMIT $3",
        )
        .bind(user.0)
        .bind(i64::from(rated_only))
        .bind(i64::from(most))
        .fetch_all(self.db())
        .await?;
        seats(user, games)
    }

    async fn member_record(&self, user: UserId, rated_only: bool, most: u32) -> Result<Record, Error> {
        let mut record = Record { player: self.accounts.get(user).await?.name, sheets: Vec::new(), pools: Vec::new() };
        for (id, side) in self.finished_games_of(user, rated_only, most).await? {
            let Some((mut sheet, info)) = self.site_sheet(id, side).await? else { continue };
            record.pools.push(info.rules.rating_pool());
            if info.rules.rated && !info.venue.is_some_and(|venue| venue.seated[side]) {
                sheet.lost_focus = Some(self.focus_losses(user, id).await?);
            }
            record.sheets.push(sheet);
        }
        Ok(record)
    }

    pub(super) async fn site_sheet(&self, id: GameId, side: Side) -> Result<Option<(Scoresheet, GameInfo)>, Error> {
        let Some(game) = self.games.finished(id).await? else { return Ok(None) };
        let info = self.games.stored(id).await?.view().info;
        let mut sheet = Scoresheet::new(&game, side);
        sheet.heading.link = Some(GameLink::Site(id));
        sheet.heading.opponent.clear();
        sheet.rating = info.players[side].rating;
        Ok(Some((sheet, info)))
    }

    async fn archived_sheets(&self, name: &str, most: usize) -> Result<Vec<Scoresheet>, Error> {
        let (mut sheets, mut seen) = (Vec::new(), HashSet::new());
        let players = self.archive.players(&Principal::CommandLine, &whole_name(name)).await?;
        let merged = players.iter().flat_map(|player| &player.spellings).map(|spelling| spelling.name.as_str());
        let spellings: HashSet<String> = merged.chain([name]).map(folded).collect();
        for page in 1_u32.. {
            let search = Search { page: page.to_string(), ..whole_name(name) };
            let found = self.archive.search(&Principal::CommandLine, &search).await?;
            for summary in found.games {
                let game = self.archive.whole_game(&Principal::CommandLine, summary.id).await?;
                let side = if spellings.contains(&folded(&summary.white)) { Side::White } else { Side::Black };
                // Two collections may hold the same game, which is no more evidence than one.
                if seen.insert((side, game.start().clone(), game.moves())) {
                    let mut sheet = Scoresheet::new(&game, side);
                    sheet.heading.link = Some(GameLink::Archive(summary.id));
                    sheets.push(sheet);
                }
                if sheets.len() == most {
                    return Ok(sheets);
                }
            }
            if page >= found.pages {
                break;
            }
        }
        Ok(sheets)
    }
}

/// The user's side in each of their games, from rows of the game's id and its White.
pub fn seats(user: UserId, games: Vec<(String, Option<i64>)>) -> Result<Vec<(GameId, Side)>, Error> {
    let side = |white: Option<i64>| if white == Some(user.0) { Side::White } else { Side::Black };
    games.into_iter().map(|(id, white)| Ok((id.parse().map_err(damaged)?, side(white)))).collect()
}

fn whole_name(name: &str) -> Search {
    Search { player: format!("\"{name}\""), ..Search::default() }
}
