use std::collections::HashMap;

use kempelen_game::UserId;
use kempelen_game::club::NotificationKind;
use kempelen_game::tournaments::{Format, PersonId, Stage, TournamentId};
use serde_json::json;
use sqlx::AssertSqlSafe;

use crate::inbox::News;
use crate::store::{Transaction, variant_name};
use crate::tournaments::event::{Entrant, Event, Pairing};
use crate::tournaments::{PAIRED, RECORD_CHANGED, RESULTS_CHANGED, Tournaments};
use crate::{Error, time};

impl Tournaments {
    /// Stores the difference, and the work that follows from it. False if `before` is no longer what is stored.
    pub(in crate::tournaments) async fn save(
        &self,
        before: &Event,
        after: &Event,
        author: Option<UserId>,
    ) -> Result<bool, Error> {
        let mut transaction = self.store.begin_write().await?;
        if !self.write(&mut transaction, before, after).await? {
            return Ok(false);
        }
        for ((deed, person), author) in after.deeds.iter().filter_map(|deed| Some(deed).zip(author)) {
            let entry = sqlx::query(
                "INSERT INTO tournament_log (tournament_id, user_id, deed, person_id, created_at) VALUES ($1, $2, $3, $4, $5)",
            );
            let entry = entry.bind(after.id.0).bind(author.0).bind(deed).bind(person.map(|person| person.0));
            entry.bind(time::wall().0).execute(&mut *transaction).await?;
        }
        if after.is_deleted {
            for (table, column) in
                [("tournament_log", "tournament_id"), ("tournament_chat", "tournament_id"), ("tournaments", "id")]
            {
                let removal = sqlx::query(AssertSqlSafe(format!("DELETE FROM {table} WHERE {column} = $1")));
                removal.bind(after.id.0).execute(&mut *transaction).await?;
            }
        } else if before.stage == Stage::Scheduled
            && after.stage != Stage::Scheduled
            && let Some(next) = after.successor(time::wall())
        {
            self.insert(&mut transaction, &next).await?;
        }
        self.outbox.commit(transaction).await?;
        Ok(true)
    }

    pub(in crate::tournaments) async fn insert(
        &self,
        transaction: &mut Transaction,
        event: &Event,
    ) -> sqlx::Result<TournamentId> {
        let insert = sqlx::query_scalar(
            "INSERT INTO tournaments (settings, name, starts_at, counts_for_club_rating, organiser_id, stage, initial_color)
             VALUES ('', '', 0, 0, $1, '', $2) RETURNING id",
        );
        let insert = insert.bind(event.organiser.0.0).bind(variant_name(event.initial_color));
        let id = TournamentId(insert.fetch_one(&mut **transaction).await?);
        let empty = Event { id, ..Event::new(event.settings.clone(), event.organiser.clone()) };
        self.write(transaction, &empty, &Event { id, ..event.clone() }).await?;
        Ok(id)
    }

    async fn write(&self, transaction: &mut Transaction, before: &Event, after: &Event) -> sqlx::Result<bool> {
        let (settings, is_over_the_board) = (&after.settings, !after.settings.is_on_screen());
        let update = sqlx::query(
            "UPDATE tournaments SET settings = $1, name = $2, starts_at = $3, counts_for_club_rating = $4, stage = $5,
                                    next_round_at = $6, due_at = $7, revision = revision + 1
             WHERE id = $8 AND revision = $9",
        )
        .bind(json!(settings).to_string())
        .bind(&settings.name)
        .bind(settings.starts_at.0)
        .bind(i64::from(settings.rated && is_over_the_board))
        .bind(variant_name(after.stage))
        .bind(after.next_round_at.map(|at| at.0))
        .bind(after.due_at().map(|at| at.0))
        .bind(before.id.0)
        .bind(before.revision);
        if update.execute(&mut **transaction).await?.rows_affected() == 0 {
            return Ok(false);
        }
        let mut old: HashMap<i64, &Pairing> = before.pairings.iter().map(|pairing| (pairing.id, pairing)).collect();
        let are_all_changed = is_over_the_board && before.settings != after.settings;
        let (mut has_new_games, mut has_new_results) = (false, are_all_changed);
        // Each player's latest new round.
        let mut paired = HashMap::new();
        for pairing in &after.pairings {
            let old = old.remove(&pairing.id);
            if old != Some(pairing) {
                write_pairing(transaction, after.id, pairing).await?;
                if old.is_none() && pairing.is_pending() && settings.format != Format::Arena {
                    paired.extend(
                        [Some(pairing.white), pairing.black]
                            .into_iter()
                            .flatten()
                            .map(|person| (person, pairing.round)),
                    );
                }
                has_new_games |= pairing.game.is_some() && old.is_none_or(|old| old.game != pairing.game);
                has_new_results |= pairing.outcome != old.and_then(|old| old.outcome);
            }
            if (old != Some(pairing) || are_all_changed)
                && (pairing.has_record() || old.is_some_and(Pairing::has_record))
            {
                self.outbox.publish(transaction, RECORD_CHANGED, pairing.id).await?;
            }
        }
        for gone in old.into_values() {
            sqlx::query("DELETE FROM pairings WHERE id = $1").bind(gone.id).execute(&mut **transaction).await?;
            has_new_results |= !gone.is_pending();
            if gone.has_record() {
                self.outbox.publish(transaction, RECORD_CHANGED, gone.id).await?;
            }
        }
        write_entrants(transaction, before, after).await?;
        for entrant in &after.entrants {
            if let Some((user, &round)) = entrant.person.user().zip(paired.get(&entrant.person.id)) {
                News::new(NotificationKind::Paired, after.id, round as i64)
                    .tell(&self.outbox, transaction, user)
                    .await?;
            }
        }
        if is_over_the_board && has_new_results {
            self.outbox.publish(transaction, RESULTS_CHANGED, after.id).await?;
        } else if !is_over_the_board && has_new_games {
            self.outbox.publish(transaction, PAIRED, after.id).await?;
        }
        Ok(true)
    }
}

async fn write_entrants(transaction: &mut Transaction, before: &Event, after: &Event) -> sqlx::Result<()> {
    let mut old: HashMap<PersonId, &Entrant> =
        before.entrants.iter().map(|entrant| (entrant.person.id, entrant)).collect();
    for entrant in &after.entrants {
        if old.remove(&entrant.person.id) == Some(entrant) {
            continue;
        }
        sqlx::query(
            "INSERT INTO entrants (tournament_id, person_id, section, rating, attendance, seed, final_rank)
             VALUES ($1, $2, $3, $4, $5, $6, $7) ON CONFLICT (tournament_id, person_id)
             DO UPDATE SET section = $3, rating = $4, attendance = $5, seed = $6, final_rank = $7",
        )
        .bind(after.id.0)
        .bind(entrant.person.id.0)
        .bind(entrant.section as i64)
        .bind(entrant.rating.map(i64::from))
        .bind(variant_name(entrant.attendance))
        .bind(entrant.seed.map(|seed| seed as i64))
        .bind(entrant.final_rank.map(|rank| rank as i64))
        .execute(&mut **transaction)
        .await?;
    }
    for gone in old.into_keys() {
        let removal = sqlx::query("DELETE FROM entrants WHERE tournament_id = $1 AND person_id = $2");
        removal.bind(after.id.0).bind(gone.0).execute(&mut **transaction).await?;
        // So that a name which was entered by mistake is not kept.
        let unknown = "DELETE FROM people WHERE id = $1 AND user_id IS NULL AND NOT EXISTS (SELECT 1 FROM entrants WHERE person_id = $1)";
        sqlx::query(unknown).bind(gone.0).execute(&mut **transaction).await?;
    }
    Ok(())
}

async fn write_pairing(transaction: &mut Transaction, tournament: TournamentId, pairing: &Pairing) -> sqlx::Result<()> {
    const COLUMNS: &str =
        "(section, round, board, white_person, black_person, outcome, rated, overruled, game_id, played,
                            robot_board, white_ready_until, black_ready_until, deadline, moves";
    const VALUES: &str = "($1, $2, $3, $4, $5, $6, $7, $8, $9, $10, $11, $12, $13, $14, $15";
    let (statement, key) = match pairing.id {
        0 => (format!("INSERT INTO pairings {COLUMNS}, tournament_id) VALUES {VALUES}, $16)"), tournament.0),
        id => (format!("UPDATE pairings SET {COLUMNS}) = {VALUES}) WHERE id = $16"), id),
    };
    sqlx::query(AssertSqlSafe(statement))
        .bind(pairing.section as i64)
        .bind(pairing.round as i64)
        .bind(pairing.board as i64)
        .bind(pairing.white.0)
        .bind(pairing.black.map(|person| person.0))
        .bind(pairing.outcome.and_then(variant_name))
        .bind(i64::from(pairing.is_rated))
        .bind(i64::from(pairing.is_overruled))
        .bind(pairing.game.map(String::from))
        .bind(pairing.played.map(|played| json!(played).to_string()))
        .bind(pairing.robot_board.map(|board| board.0))
        .bind(pairing.ready_until.white.map(|until| until.0))
        .bind(pairing.ready_until.black.map(|until| until.0))
        .bind(pairing.deadline.map(|deadline| deadline.0))
        .bind(pairing.moves.as_deref())
        .bind(key)
        .execute(&mut **transaction)
        .await?;
    Ok(())
}

/// After a change to someone's own row: their tournaments get a new revision. Returns their pairings that have moves.
pub async fn touch_events_of(transaction: &mut Transaction, person: PersonId) -> sqlx::Result<Vec<i64>> {
    let touch = sqlx::query(
        "UPDATE tournaments SET revision = revision + 1 WHERE id IN (SELECT tournament_id FROM entrants WHERE person_id = $1)",
    );
    touch.bind(person.0).execute(&mut **transaction).await?;
    let recorded = sqlx::query_scalar(
        "SELECT id FROM pairings WHERE tournament_id IN (SELECT tournament_id FROM entrants WHERE person_id = $1)
         AND $1 IN (white_person, black_person) AND (moves IS NOT NULL OR robot_board IS NOT NULL)",
    );
    recorded.bind(person.0).fetch_all(&mut **transaction).await
}
