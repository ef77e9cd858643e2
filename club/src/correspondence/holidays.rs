//! Days on which none of a member's slow games can be lost on time.

use kempelen_game::club::Holiday;
use kempelen_game::{Millis, UserId};
use sqlx::AnyConnection;

use super::Correspondence;
use crate::games::{SLOW_GAME_CHANGED, holiday_end};
use crate::{ClubRule, Error, Member, accounts, time};

const DAYS_A_YEAR: i64 = 30;
const YEAR: Millis = Millis::days(365);
const DAY: Millis = Millis::days(1);

/// Each day that was begun counts, so that a string of short holidays gives no more time than a long one.
async fn days_left(db: &mut AnyConnection, user: UserId) -> sqlx::Result<i64> {
    let lengths = sqlx::query_scalar("SELECT ends_at - starts_at FROM holidays WHERE user_id = $1 AND ends_at > $2");
    let lengths: Vec<i64> = lengths.bind(user.0).bind(time::wall().0 - YEAR.0).fetch_all(db).await?;
    Ok(DAYS_A_YEAR - lengths.into_iter().map(|length| (length - 1).max(0) / DAY.0 + 1).sum::<i64>())
}

impl Correspondence {
    pub async fn holiday(&self, member: &Member) -> Result<Holiday, Error> {
        let until = holiday_end(self.db(), member.id).await?.filter(|&end| end > time::wall());
        Ok(Holiday { until, days_left: days_left(&mut *self.db().acquire().await?, member.id).await?.max(0) })
    }

    /// Begins a holiday now, unless one is under way. With no days, it ends that one.
    pub async fn take_holiday(&self, member: &Member, days: u16) -> Result<(), Error> {
        let games = self.unfinished_games(member.id).await?;
        let (mut transaction, now) = (self.store.begin_write().await?, time::wall());
        accounts::lock_existing(&mut transaction, member.id).await?;
        let left = days_left(&mut transaction, member.id).await?;
        let change = match days {
            0 => sqlx::query("UPDATE holidays SET ends_at = $2 WHERE user_id = $1 AND ends_at > $2")
                .bind(member.id.0)
                .bind(now.0),
            _ if holiday_end(&mut *transaction, member.id).await? > Some(now) => return Ok(()),
            _ if i64::from(days) > left => return Err(ClubRule::HolidayTooLong(left.max(0)).into()),
            _ => {
                let add = sqlx::query("INSERT INTO holidays (user_id, starts_at, ends_at) VALUES ($1, $2, $3)");
                add.bind(member.id.0).bind(now.0).bind((now + Millis::days(days.into())).0)
            }
        };
        if change.execute(&mut *transaction).await?.rows_affected() > 0 {
            // Their reminders move.
            for game in games {
                self.outbox.publish(&mut transaction, SLOW_GAME_CHANGED, game).await?;
            }
        }
        Ok(self.outbox.commit(transaction).await?)
    }
}
