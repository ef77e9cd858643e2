//! What goes with games of days for each move: whose turn it is, reminders, conditional moves and holidays.

mod holidays;
mod plans;

use std::sync::Arc;

use kempelen_game::club::NotificationKind;
use kempelen_game::{GameId, Millis, Side, UserId};
use serde_json::{Value, json};
use sqlx::AnyPool;

use crate::accounts::MEMBER_DELETED;
use crate::games::{Command, Games, SLOW_GAME_CHANGED};
use crate::inbox::News;
use crate::outbox::{Outbox, Runs};
use crate::platform::Platform;
use crate::store::{Download, MemberColumn, OnDeletion, Store, damaged, rows_as_json};
use crate::timers::Timer;
use crate::{Error, mail, time};

pub(crate) const MEMBER_COLUMNS: &[MemberColumn] = &[
    MemberColumn::new("planned_lines", "user_id", OnDeletion::DeleteRows, Download::Key("slow_games")),
    MemberColumn::new("holidays", "user_id", OnDeletion::DeleteRows, Download::Key("slow_games")),
];

const REMINDER: Timer = Timer("reminder");
/// A player is reminded when this share of their time is left, or a day if that is less.
const SHARE_LEFT: i64 = 3;
const LONGEST_WARNING: Millis = Millis::days(1);

pub struct Correspondence {
    store: Store,
    outbox: Arc<Outbox>,
    games: Arc<Games>,
}

impl Correspondence {
    pub(crate) fn new(platform: &Platform, games: &Arc<Games>) -> Arc<Correspondence> {
        let Platform { store, outbox, timers, .. } = platform;
        let service = Arc::new(Correspondence { store: store.clone(), outbox: outbox.clone(), games: games.clone() });
        outbox.subscribe(SLOW_GAME_CHANGED, "follow slow game", Runs::InServer, &service, Self::follow_all);
        outbox.subscribe(MEMBER_DELETED, "call off slow games", Runs::InServer, &service, Self::call_off_games);
        timers.on_due(REMINDER, &service, |service, id| service.follow_all(id.parse().into_iter().collect()));
        service
    }

    /// For their download.
    pub(crate) async fn data_of(&self, user: UserId) -> sqlx::Result<Value> {
        Ok(json!({
            "plans": rows_as_json(self.db(), "SELECT game_id, moves FROM planned_lines WHERE user_id = $1", user).await?,
            "holidays": rows_as_json(self.db(), "SELECT starts_at, ends_at FROM holidays WHERE user_id = $1", user).await?,
        }))
    }

    async fn follow_all(self: Arc<Self>, games: Vec<GameId>) -> Result<(), Error> {
        for game in games {
            self.follow(game).await?;
        }
        Ok(())
    }

    /// Brings the plans, the inboxes and the reminder into step with the game as it is stored.
    async fn follow(&self, id: GameId) -> Result<(), Error> {
        let stored = self.games.stored(id).await?;
        let (game, users) = (stored.view(), stored.users());
        let turn = game.any_line().map_err(damaged)?.turn();
        let mover = users[turn].filter(|_| game.status.ending.is_none());
        if self.play_planned_move(&game, turn, mover).await? {
            return Ok(());
        }
        let left = match mover {
            Some(mover) => self.games.time_left(id, mover).await?,
            None => None,
        };
        let warning =
            Millis(Millis::days(game.info.rules.days.unwrap_or(0).into()).0 / SHARE_LEFT).min(LONGEST_WARNING);
        let news = |kind| News::new(kind, id, game.moves.len() as i64);
        let mut transaction = self.store.begin_write().await?;
        for user in Side::BOTH.into_iter().filter_map(|side| users[side]) {
            let wanted = match left {
                _ if game.status.ending.is_some() => Some(NotificationKind::GameOver),
                _ if mover != Some(user) => None,
                Some(left) if left <= warning => Some(NotificationKind::TimeShort),
                _ => Some(NotificationKind::YourTurn),
            };
            for kind in [NotificationKind::YourTurn, NotificationKind::TimeShort, NotificationKind::GameOver] {
                if wanted != Some(kind) {
                    news(kind).withdraw(&self.outbox, &mut transaction, user).await?;
                } else if news(kind).tell(&self.outbox, &mut transaction, user).await?
                    && kind == NotificationKind::TimeShort
                {
                    mail::queue_reminder(&mut transaction, user, id).await?;
                }
            }
        }
        match left.filter(|&left| left > warning) {
            Some(left) => REMINDER.set(&mut transaction, id.as_str(), time::wall() + (left - warning)).await?,
            None => REMINDER.clear(&mut transaction, id.as_str()).await?,
        }
        Ok(self.outbox.commit(transaction).await?)
    }

    /// Nobody has to wait for weeks to delete their account.
    async fn call_off_games(self: Arc<Self>, users: Vec<UserId>) -> Result<(), Error> {
        for user in users {
            for id in self.unfinished_games(user).await? {
                let game = self.games.live(id).await?;
                game.send(Command::CallOff).await?;
                game.send(Command::ReloadPlayers).await?;
            }
        }
        Ok(())
    }

    async fn unfinished_games(&self, user: UserId) -> sqlx::Result<Vec<GameId>> {
        let ids = sqlx::query_scalar(
            "SELECT id FROM games WHERE white_user = $1 AND finished_at IS NULL AND days IS NOT NULL
             UNION ALL SELECT id FROM games WHERE black_user = $1 AND finished_at IS NULL AND days IS NOT NULL",
        );
        let ids: Vec<String> = ids.bind(user.0).fetch_all(self.db()).await?;
        Ok(ids.iter().filter_map(|id| id.parse().ok()).collect())
    }

    fn db(&self) -> &AnyPool {
        self.store.pool()
    }
}
