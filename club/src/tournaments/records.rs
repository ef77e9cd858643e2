//! The moves of games over the board, which go to the archive under the tournament's name.

use std::sync::Arc;

use kempelen_archive::{Game, Tags};
use kempelen_game::tournaments::{Outcome, TournamentId};
use kempelen_game::{GameId, Side};
use shakmaty::KnownOutcome;

use super::Tournaments;
use crate::{Error, Member, TournamentRule};

const MAX_MOVES_KIB: usize = 64;

impl Tournaments {
    /// As PGN with no tags, since the names are the pairing's. None for no text.
    pub(super) async fn read_moves(&self, member: &Member, pgn: String) -> Result<Option<String>, Error> {
        if pgn.trim().is_empty() {
            return Ok(None);
        } else if pgn.len() > MAX_MOVES_KIB << 10 {
            return Err(TournamentRule::MovesTooLong(MAX_MOVES_KIB).into());
        }
        let mut game = self.archive.read_game(member.into(), pgn).await?;
        game.tags = Tags::default();
        Ok(Some(game.to_pgn()))
    }

    pub(super) async fn archive_records(self: Arc<Self>, mut pairings: Vec<i64>) -> Result<(), Error> {
        pairings.dedup();
        for pairing in pairings {
            let game = sqlx::query_scalar("SELECT game_id FROM pairings WHERE id = $1 AND moves IS NULL").bind(pairing);
            let game: Option<String> = game.fetch_optional(self.db()).await?.flatten();
            // A game from a physical board already has a copy, which gets the players' names and the event's.
            let (game, own_key) = (game.and_then(|game| game.parse::<GameId>().ok()), format!("pairing {pairing}"));
            let copy = self
                .archive
                .keep_event_game(game.as_ref().map_or(&own_key, GameId::as_str), self.record(pairing))
                .await?;
            let mut transaction = self.store.begin_write().await?;
            let touch = "UPDATE tournaments SET revision = revision + 1 WHERE id = (SELECT tournament_id FROM pairings WHERE id = $1)";
            sqlx::query(touch).bind(pairing).execute(&mut *transaction).await?;
            sqlx::query("UPDATE pairings SET archive_id = $2 WHERE id = $1")
                .bind(pairing)
                .bind(copy)
                .execute(&mut *transaction)
                .await?;
            transaction.commit().await?;
        }
        Ok(())
    }

    async fn record(&self, id: i64) -> Result<Option<Game>, Error> {
        let tournament = sqlx::query_scalar("SELECT tournament_id FROM pairings WHERE id = $1").bind(id);
        let Some(tournament) = tournament.fetch_optional(self.db()).await? else { return Ok(None) };
        let shown = self.current(TournamentId(tournament)).await?;
        let (event, settings) = (&shown.event, &shown.event.settings);
        let Some(pairing) = event.pairings.iter().find(|pairing| pairing.id == id) else { return Ok(None) };
        let game = match (&pairing.moves, pairing.game) {
            (Some(moves), _) => Some(self.archive.read_game(crate::limits::Source::Site, moves.clone()).await?),
            (None, Some(game)) => self.games.finished(game).await?,
            (None, None) => None,
        };
        let Some((mut game, players)) = game.zip(pairing.players()) else { return Ok(None) };
        let result = pairing.outcome.and_then(Outcome::played);
        game.result = result
            .map_or(shakmaty::Outcome::Unknown, |it| KnownOutcome::from_winner(it.winner().map(Into::into)).into());
        game.tags.set("Event", &settings.name);
        game.tags.set("Round", &format!("{}.{}", pairing.round + 1, pairing.board));
        settings.sections.get(pairing.section).into_iter().for_each(|section| game.tags.set("Section", &section.name));
        if pairing.moves.is_some() {
            let start = jiff::Timestamp::from_millisecond(settings.starts_at.0).unwrap_or_default();
            game.tags.set("Date", &start.strftime("%Y.%m.%d").to_string());
        }
        for side in Side::BOTH {
            let entrant = event.entrant(players[side])?;
            game.tags.set(&side.to_string(), &entrant.person.name);
            entrant.rating.into_iter().for_each(|rating| game.tags.set(&format!("{side}Elo"), &rating.to_string()));
        }
        Ok(Some(game))
    }
}
