//! A game's two chat rooms. Players never see the spectators' room, so it cannot carry advice to them.

use kempelen_game::club::Page;
use kempelen_game::protocol::{ChatLine, Room};
use kempelen_game::view::GameId;
use sqlx::any::AnyRow;
use sqlx::{AnyPool, Row};

use super::Games;
use super::record::side_of;
use crate::cluster::Bulletin;
use crate::paging::{Paging, name_pattern};
use crate::store::{Columns, damaged, variant_name};
use crate::{Club, Error, Member, time};

const MAX_LINE_CHARS: usize = 140;
/// How many of a game's latest lines its visitors are shown.
const LINES_KEPT: usize = 200;

pub(super) async fn load(db: &AnyPool, game: GameId) -> sqlx::Result<Vec<ChatLine>> {
    let rows = sqlx::query(
        "SELECT chat_lines.*, name FROM chat_lines JOIN users ON users.id = user_id
         WHERE game_id = $1 ORDER BY chat_lines.id DESC LIMIT $2",
    );
    rows.bind(game.as_str()).bind(LINES_KEPT as i64).fetch_all(db).await?.iter().rev().map(read_line).collect()
}

impl Games {
    pub fn show_line(&self, game: GameId, line: ChatLine) {
        let Some(live) = self.find(game) else { return };
        live.chat.send_modify(|lines| {
            // The game may have been loaded since the line was stored.
            if !lines.contains(&line) {
                lines.drain(..lines.len().saturating_sub(LINES_KEPT - 1));
                lines.push(line);
            }
        });
    }

    pub fn hide_line(&self, game: GameId, id: i64) {
        self.find(game).inspect(|live| live.chat.send_modify(|lines| lines.retain(|line| line.id != id)));
    }

    pub fn hide_lines_of(&self, name: &str) {
        for live in self.all() {
            live.chat.send_if_modified(|lines| {
                lines.extract_if(.., |line| line.name.eq_ignore_ascii_case(name)).count() > 0
            });
        }
    }
}

impl Club {
    /// Players may also write to the spectators' room, as bots do to greet it.
    pub async fn say(&self, member: &Member, game: GameId, room: Room, text: &str) -> Result<(), Error> {
        let live = self.live_game(game).await?;
        if room == Room::Player && side_of(live.users, Some(member)).is_none() {
            return Err(Error::Forbidden("Only the players can write in their room."));
        }
        let text = text
            .split(|c: char| c.is_whitespace() || c.is_control())
            .filter(|word| !word.is_empty())
            .collect::<Vec<_>>()
            .join(" ");
        if !(1..=MAX_LINE_CHARS).contains(&text.chars().count()) {
            return Err(Error::invalid(format!("A chat line has 1 to {MAX_LINE_CHARS} characters.")));
        }
        self.0.games.chat_lines.spend(&member.id)?;
        let mut transaction = self.0.store.begin_write().await?;
        let id = sqlx::query_scalar(
            "INSERT INTO chat_lines (game_id, room, user_id, text, created_at)
             SELECT $1, $2, id, $3, $4 FROM users WHERE id = $5 AND muted = 0 RETURNING id",
        )
        .bind(game.as_str())
        .bind(variant_name(room))
        .bind(&text)
        .bind(time::wall().0)
        .bind(member.id.0)
        .fetch_optional(&mut *transaction)
        .await?
        .ok_or(Error::Forbidden("An admin has muted you."))?;
        transaction.commit().await?;
        self.announce(Bulletin::Said(game, ChatLine { id, room, name: member.name.clone(), text }));
        Ok(())
    }

    /// The room that the member belongs to in this game.
    pub async fn chat(&self, member: &Member, game: GameId) -> Result<Vec<ChatLine>, Error> {
        let live = self.live_game(game).await?;
        let room = Room::of(side_of(live.users, Some(member)));
        Ok(live.chat.borrow().iter().filter(|line| line.room == room).cloned().collect())
    }

    pub(crate) async fn remove_chat_line(&self, id: i64) -> Result<GameId, Error> {
        let row =
            sqlx::query("SELECT game_id FROM chat_lines WHERE id = $1").bind(id).fetch_optional(self.db()).await?;
        let game = row.map(|row| row.parsed("game_id")).transpose()?.flatten().ok_or(Error::NotFound("chat line"))?;
        sqlx::query("DELETE FROM chat_lines WHERE id = $1").bind(id).execute(&mut *self.writer().await?).await?;
        self.announce(Bulletin::Unsaid(game, id));
        Ok(game)
    }

    /// Takes a deleted member's lines off the screens that show them.
    pub(crate) fn forget_chat(&self, name: &str) {
        self.announce(Bulletin::Forgotten(name.to_owned()));
    }

    pub(crate) async fn reload_chats(self) {
        for live in self.0.games.all() {
            let id = live.editions.borrow().as_published().info.id;
            if let Ok(lines) = load(self.db(), id).await {
                live.chat.send_replace(lines);
            }
        }
    }

    pub(crate) async fn recent_chat(&self, author: &str, paging: Paging) -> Result<Page<(GameId, ChatLine)>, Error> {
        let query = sqlx::query(
            "SELECT chat_lines.*, name FROM chat_lines JOIN users ON users.id = user_id
             WHERE name_key LIKE $1 ESCAPE '!' ORDER BY chat_lines.id DESC LIMIT $2 OFFSET $3",
        );
        let rows =
            query.bind(name_pattern(author)).bind(paging.limit()).bind(paging.offset()).fetch_all(self.db()).await?;
        let read = |row: &AnyRow| Ok((row.try_get::<&str, _>("game_id")?.parse().map_err(damaged)?, read_line(row)?));
        Ok(paging.page(rows.iter().map(read).collect::<sqlx::Result<_>>()?))
    }
}

fn read_line(row: &AnyRow) -> sqlx::Result<ChatLine> {
    let room = row.variant("room")?.unwrap_or(Room::Player);
    Ok(ChatLine { id: row.try_get("id")?, room, name: row.try_get("name")?, text: row.try_get("text")? })
}
