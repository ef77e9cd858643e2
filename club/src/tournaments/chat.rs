//! A tournament's chat room, which is public.

use kempelen_game::UserId;
use kempelen_game::tournaments::{TournamentId, TournamentLine};

use super::Tournaments;
use super::event::tidy_text;
use crate::{Error, Forbidden, Member, accounts, audit, time};

const MAX_LINE_CHARS: usize = 140;
const LINES_SHOWN: i64 = 50;

impl Tournaments {
    pub async fn say(&self, member: &Member, id: TournamentId, text: &str) -> Result<(), Error> {
        let text = tidy_text("A message", text, MAX_LINE_CHARS)?;
        self.chat_lines.spend(&member.id)?;
        super::storage::revision(self.db(), id).await?;
        let mut transaction = self.store.begin_write().await?;
        accounts::lock_existing(&mut transaction, member.id).await?;
        accounts::require_may_say(&mut transaction, member.id, None, &text).await?;
        let line = sqlx::query(
            "INSERT INTO tournament_chat (tournament_id, user_id, text, created_at)
             SELECT $1, id, $2, $3 FROM users WHERE id = $4 AND muted = 0",
        );
        if line
            .bind(id.0)
            .bind(text)
            .bind(time::wall().0)
            .bind(member.id.0)
            .execute(&mut *transaction)
            .await?
            .rows_affected()
            == 0
        {
            return Err(Forbidden::Muted.into());
        }
        Ok(transaction.commit().await?)
    }

    pub async fn remove_line(&self, member: &Member, id: TournamentId, line: i64) -> Result<(), Error> {
        member.require_organiser()?;
        let mut transaction = self.store.begin_write().await?;
        let removal =
            sqlx::query("DELETE FROM tournament_chat WHERE id = $1 AND tournament_id = $2").bind(line).bind(id.0);
        if removal.execute(&mut *transaction).await?.rows_affected() > 0 {
            audit::record(&mut *transaction, Some(member.id), &format!("removed a chat line from tournament {id}"))
                .await?;
        }
        Ok(transaction.commit().await?)
    }

    pub(super) async fn chat(&self, id: TournamentId, viewer: Option<&Member>) -> Result<Vec<TournamentLine>, Error> {
        let lines = sqlx::query_as(
            "SELECT tournament_chat.id, user_id, name, text FROM tournament_chat JOIN users ON users.id = user_id
             WHERE tournament_id = $1 ORDER BY tournament_chat.id DESC LIMIT $2",
        );
        let mut lines: Vec<(i64, i64, String, String)> =
            lines.bind(id.0).bind(LINES_SHOWN).fetch_all(self.db()).await?;
        if !lines.is_empty() {
            let filter = self.accounts.chat_filter(viewer).await?;
            lines.retain(|(_, author, _, text)| filter.shows(UserId(*author), text));
        }
        Ok(lines.into_iter().rev().map(|(id, _, name, text)| TournamentLine { id, name, text }).collect())
    }
}
