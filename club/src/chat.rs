//! A game's two chat rooms. Players never see the spectators' room, so it cannot carry advice to them.

use std::collections::HashMap;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError, Weak};

use kempelen_game::club::Page;
use kempelen_game::protocol::{ChatLine, Room, ServerMessage};
use kempelen_game::{GameId, Side, UserId};
use serde::{Deserialize, Serialize};
use sqlx::Row;
use sqlx::any::AnyRow;
use tokio::sync::{OnceCell, watch};

use crate::accounts::{self, Accounts, ChatFilter, MEMBER_DELETED};
use crate::cluster::{Cluster, ClusterEvent, EventsMissed};
use crate::games::Games;
use crate::limits::{Rate, RateLimit};
use crate::outbox::Runs;
use crate::paging::{Paging, name_pattern};
use crate::platform::Platform;
use crate::store::{self, Columns, Download, MemberColumn, OnDeletion, Store, damaged, from_row, variant_name};
use crate::tasks::Tasks;
use crate::{Error, Forbidden, Invalid, Member, Missing, Resource, audit, time};

const MAX_LINE_CHARS: usize = 140;
/// How many of each room's latest lines are shown.
const LINES_KEPT: usize = 200;
const ROOMS: [Room; 2] = [Room::Player, Room::Spectator];

pub(crate) const MEMBER_COLUMNS: &[MemberColumn] =
    &[MemberColumn::new("chat_lines", "user_id", OnDeletion::DeleteRows, Download::Key("chat"))];

pub struct Chat {
    store: Store,
    tasks: Tasks,
    cluster: Arc<Cluster>,
    accounts: Arc<Accounts>,
    games: Arc<Games>,
    /// Of the games that someone on this server is following.
    transcripts: Mutex<HashMap<GameId, Weak<Transcript>>>,
    rate_in_a_game: RateLimit<(UserId, GameId)>,
    /// Room for a bot that greets everyone in all its games.
    rate: RateLimit<UserId>,
}

/// The latest lines of both rooms.
#[derive(Default)]
struct Transcript {
    lines: watch::Sender<Vec<ChatLine>>,
    is_read: OnceCell<()>,
}

#[derive(Serialize, Deserialize)]
enum ChatEvent {
    Said(GameId, ChatLine),
    Removed(GameId, i64),
    AuthorDeleted(UserId),
}

impl ClusterEvent for ChatEvent {
    const NAME: &'static str = "chat";
}

/// A line as its author downloads it.
#[derive(Serialize)]
pub(crate) struct OwnLine {
    #[serde(skip)]
    id: i64,
    game: String,
    room: String,
    text: String,
    at: i64,
}

from_row!(OwnLine { id, game, room, text, at });

impl Chat {
    pub(crate) fn new(
        Platform { store, tasks, cluster, outbox, .. }: &Platform,
        accounts: &Arc<Accounts>,
        games: &Arc<Games>,
    ) -> Arc<Chat> {
        let chat = Arc::new(Chat {
            store: store.clone(),
            tasks: tasks.clone(),
            cluster: cluster.clone(),
            accounts: accounts.clone(),
            games: games.clone(),
            transcripts: Mutex::default(),
            rate_in_a_game: RateLimit::new(Resource::ChatLines, Rate::one_in(3, 5)),
            rate: RateLimit::new(Resource::ChatLines, Rate::one_in(1, 40)),
        });
        outbox.subscribe(MEMBER_DELETED, "hide chat", Runs::InServer, &chat, |chat, users| async move {
            users.into_iter().for_each(|user| chat.cluster.announce(ChatEvent::AuthorDeleted(user)));
            Ok(())
        });
        cluster.on_event(&chat, Chat::hear);
        cluster.on_event(&chat, |chat, EventsMissed| chat.tasks.spawn(chat.clone().read_all_again()));
        chat
    }

    /// Players may also write to the spectators' room, as bots do to greet it.
    pub async fn say(&self, member: &Member, game: GameId, room: Room, text: &str) -> Result<(), Error> {
        let players = self.games.players(game).await?;
        let opponent = match room {
            Room::Player => {
                players[!players.find(|&player| player == Some(member.id)).ok_or(Forbidden::PlayersRoom)?]
            }
            Room::Spectator => None,
        };
        let words = text.split(|c: char| c.is_whitespace() || c.is_control()).filter(|word| !word.is_empty());
        let text = words.collect::<Vec<_>>().join(" ");
        if !(1..=MAX_LINE_CHARS).contains(&text.chars().count()) {
            return Err(Invalid::ChatLength { most: MAX_LINE_CHARS }.into());
        }
        self.rate_in_a_game.spend(&(member.id, game))?;
        self.rate.spend(&member.id)?;
        let mut transaction = self.store.begin_write().await?;
        accounts::lock_existing(&mut transaction, member.id).await?;
        accounts::require_may_say(&mut transaction, member.id, opponent, &text).await?;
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
        .ok_or(Forbidden::Muted)?;
        let (cluster, line) =
            (self.cluster.clone(), ChatLine { id, room, author: member.id, name: member.name.clone(), text });
        Ok(store::commit_then(transaction, move || cluster.announce(ChatEvent::Said(game, line))).await?)
    }

    /// Of the room that the member belongs to in this game.
    pub async fn lines(&self, member: &Member, game: GameId) -> Result<Vec<ChatLine>, Error> {
        let side = self.games.players(game).await?.find(|&player| player == Some(member.id));
        Ok(self.follow(game, side, Some(member)).await?.current())
    }

    /// Follows the room of someone who plays this side, or none.
    pub async fn follow(&self, game: GameId, side: Option<Side>, viewer: Option<&Member>) -> Result<ChatFeed, Error> {
        let filter = self.accounts.chat_filter(viewer).await?;
        let transcript = self.transcript(game).await?;
        let mut lines = transcript.lines.subscribe();
        lines.mark_changed();
        Ok(ChatFeed { _transcript: transcript, room: Room::of(side), filter, lines, told: Vec::new() })
    }

    pub(crate) async fn remove_line(&self, admin: Option<UserId>, id: i64) -> Result<(), Error> {
        let mut transaction = self.store.begin_write().await?;
        let removal = sqlx::query("DELETE FROM chat_lines WHERE id = $1 RETURNING game_id").bind(id);
        let game =
            read_game(removal.fetch_all(&mut *transaction).await?.first().ok_or(Error::NotFound(Missing::ChatLine))?)?;
        audit::record(&mut *transaction, admin, &format!("removed a chat line from the game {game}")).await?;
        let cluster = self.cluster.clone();
        Ok(store::commit_then(transaction, move || cluster.announce(ChatEvent::Removed(game, id))).await?)
    }

    /// The latest lines of those whose name holds `author`.
    pub(crate) async fn recent(&self, author: &str, paging: Paging) -> Result<Page<(GameId, ChatLine)>, Error> {
        let query = sqlx::query(
            "SELECT chat_lines.*, name FROM chat_lines JOIN users ON users.id = user_id
             WHERE name_key LIKE $1 ESCAPE '!' ORDER BY chat_lines.id DESC LIMIT $2 OFFSET $3",
        );
        let query = query.bind(name_pattern(author)).bind(paging.limit()).bind(paging.offset());
        let rows = query.fetch_all(self.store.pool()).await?;
        Ok(paging.page(rows.iter().map(|row| Ok((read_game(row)?, read_line(row)?))).collect::<sqlx::Result<_>>()?))
    }

    /// The member's next lines, oldest first.
    pub(crate) async fn written_by(
        &self,
        user: UserId,
        after: Option<&OwnLine>,
        most: i64,
    ) -> sqlx::Result<Vec<OwnLine>> {
        let lines = sqlx::query_as(
            "SELECT id, game_id AS game, room, text, created_at AS at FROM chat_lines WHERE user_id = $1 AND id > $2
             ORDER BY id LIMIT $3",
        );
        lines.bind(user.0).bind(after.map_or(0, |line| line.id)).bind(most).fetch_all(self.store.pool()).await
    }

    /// It is listed before it is read, so that it misses no line said meanwhile.
    async fn transcript(&self, game: GameId) -> sqlx::Result<Arc<Transcript>> {
        let transcript = {
            let mut transcripts = self.transcripts();
            if transcripts.len() == transcripts.capacity() {
                transcripts.retain(|_, transcript| transcript.strong_count() > 0);
            }
            let transcript = transcripts.get(&game).and_then(Weak::upgrade).unwrap_or_default();
            transcripts.insert(game, Arc::downgrade(&transcript));
            transcript
        };
        let read = async || self.read(game).await.map(|stored| transcript.add(stored));
        transcript.is_read.get_or_try_init(read).await?;
        Ok(transcript)
    }

    async fn read(&self, game: GameId) -> sqlx::Result<Vec<ChatLine>> {
        let mut lines = Vec::new();
        for room in ROOMS {
            let rows = sqlx::query(
                "SELECT chat_lines.*, name FROM chat_lines JOIN users ON users.id = user_id
                 WHERE game_id = $1 AND room = $2 ORDER BY chat_lines.id DESC LIMIT $3",
            );
            let rows = rows.bind(game.as_str()).bind(variant_name(room)).bind(LINES_KEPT as i64);
            for row in rows.fetch_all(self.store.pool()).await?.iter().rev() {
                lines.push(read_line(row)?);
            }
        }
        Ok(lines)
    }

    async fn read_all_again(self: Arc<Self>) {
        for (game, transcript) in self.followed() {
            if let Ok(lines) = self.read(game).await {
                transcript.lines.send_replace(lines);
            }
        }
    }

    fn hear(self: &Arc<Self>, event: ChatEvent) {
        let find = |game| self.transcripts().get(&game).and_then(Weak::upgrade);
        match event {
            ChatEvent::Said(game, line) => _ = find(game).map(|transcript| transcript.add(vec![line])),
            ChatEvent::Removed(game, id) => _ = find(game).map(|transcript| transcript.remove(|line| line.id == id)),
            ChatEvent::AuthorDeleted(user) => {
                self.followed().iter().for_each(|(_, transcript)| transcript.remove(|line| line.author == user));
            }
        }
    }

    fn followed(&self) -> Vec<(GameId, Arc<Transcript>)> {
        self.transcripts().iter().filter_map(|(&game, transcript)| Some((game, transcript.upgrade()?))).collect()
    }

    fn transcripts(&self) -> MutexGuard<'_, HashMap<GameId, Weak<Transcript>>> {
        self.transcripts.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

impl Transcript {
    fn add(&self, more: Vec<ChatLine>) {
        self.lines.send_modify(|lines| {
            lines.extend(more);
            lines.sort_by_key(|line| line.id);
            lines.dedup_by_key(|line| line.id);
            for room in ROOMS {
                let surplus = lines.iter().filter(|line| line.room == room).count().saturating_sub(LINES_KEPT);
                lines.extract_if(.., |line| line.room == room).take(surplus).for_each(drop);
            }
        });
    }

    fn remove(&self, is_it: impl Fn(&ChatLine) -> bool) {
        self.lines.send_if_modified(|lines| lines.extract_if(.., |line| is_it(line)).count() > 0);
    }
}

/// One connection's view of a room.
pub struct ChatFeed {
    _transcript: Arc<Transcript>,
    room: Room,
    filter: ChatFilter,
    lines: watch::Receiver<Vec<ChatLine>>,
    told: Vec<i64>,
}

impl ChatFeed {
    fn current(&mut self) -> Vec<ChatLine> {
        let is_shown = |line: &&ChatLine| line.room == self.room && self.filter.shows(line.author, &line.text);
        self.lines.borrow_and_update().iter().filter(is_shown).cloned().collect()
    }
    /// Waits for new lines, or after a removal for all of them. It is safe to cancel.
    pub async fn next(&mut self) -> ServerMessage {
        loop {
            self.lines.changed().await.expect("the feed keeps its transcript");
            let mut lines = self.current();
            let told = std::mem::replace(&mut self.told, lines.iter().map(|line| line.id).collect());
            let replace = told.is_empty() || !self.told.starts_with(&told);
            if !replace {
                lines.drain(..told.len());
            }
            if told != self.told {
                return ServerMessage::Chat { lines, replace };
            }
        }
    }
}

fn read_game(row: &AnyRow) -> sqlx::Result<GameId> {
    row.try_get::<&str, _>("game_id")?.parse().map_err(damaged)
}

fn read_line(row: &AnyRow) -> sqlx::Result<ChatLine> {
    Ok(ChatLine {
        id: row.try_get("id")?,
        room: row.variant("room")?.unwrap_or(Room::Player),
        author: UserId(row.try_get("user_id")?),
        name: row.try_get("name")?,
        text: row.try_get("text")?,
    })
}
