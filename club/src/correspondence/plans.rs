//! Conditional moves: "if they play this, I answer that".

use kempelen_game::club::{Plan, PlanChange};
use kempelen_game::view::GameView;
use kempelen_game::{Action, GameId, Lag, MoveCode, Ply, Side, UserId};
use sqlx::AnyExecutor;

use super::Correspondence;
use crate::games::{Command, SLOW_GAME_CHANGED};
use crate::store::{Transaction, damaged};
use crate::{ClubRule, Error, Forbidden, Member, Resource, accounts};

const MAX_LINES: usize = 30;
/// Of each side.
const MAX_MOVES: usize = 15;

struct PlannedLine {
    user: UserId,
    /// From the game's first.
    moves: Vec<MoveCode>,
    next_ply: usize,
}

impl PlannedLine {
    /// What is still to come, if the game has kept to it.
    fn rest(&self, played: &[MoveCode]) -> Option<&[MoveCode]> {
        self.moves.strip_prefix(played).filter(|rest| !rest.is_empty() && played.len() >= self.next_ply)
    }
}

fn moves_of(game: &GameView) -> Vec<MoveCode> {
    game.moves.iter().map(|played| played.uci).collect()
}

fn as_text(moves: &[MoveCode]) -> String {
    moves.iter().map(ToString::to_string).collect::<Vec<_>>().join(" ")
}

async fn lines_of(db: impl AnyExecutor<'_>, game: GameId) -> sqlx::Result<Vec<PlannedLine>> {
    let rows = sqlx::query_as("SELECT user_id, moves, next_ply FROM planned_lines WHERE game_id = $1 ORDER BY moves");
    let read = |(user, moves, next_ply): (i64, String, i64)| {
        let moves = moves.split(' ').map(str::parse).collect::<Result<_, _>>().map_err(damaged)?;
        Ok(PlannedLine { user: UserId(user), moves, next_ply: next_ply as usize })
    };
    rows.bind(game.as_str()).fetch_all(db).await?.into_iter().map(read).collect()
}

async fn remove(transaction: &mut Transaction, game: GameId, line: &PlannedLine) -> sqlx::Result<()> {
    let remove = sqlx::query("DELETE FROM planned_lines WHERE game_id = $1 AND user_id = $2 AND moves = $3");
    remove.bind(game.as_str()).bind(line.user.0).bind(as_text(&line.moves)).execute(&mut **transaction).await.map(drop)
}

/// Whether two lines from a position in which the opponent moves can both be followed, and neither holds the other.
fn are_branches(one: &[MoveCode], other: &[MoveCode]) -> bool {
    one.iter().zip(other).position(|(one, other)| one != other).is_some_and(|parting| parting % 2 == 0)
}

impl Correspondence {
    pub async fn plan(&self, member: &Member, id: GameId) -> Result<Plan, Error> {
        let (game, side) = self.games.view(id, Some(member)).await?;
        let (side, played) = (side.ok_or(Forbidden::NotPlaying)?, moves_of(&game));
        let own = lines_of(self.db(), id).await?.into_iter().filter(|line| line.user == member.id);
        Ok(Plan { lines: own.filter_map(|line| Some(line.rest(&played)?.to_vec())).collect(), game, side })
    }

    /// A new line replaces any that gives another answer to the same moves.
    pub async fn change_plan(&self, member: &Member, id: GameId, change: PlanChange) -> Result<(), Error> {
        let Plan { game, side, .. } = self.plan(member, id).await?;
        let (mut line, played) = (game.any_line().map_err(damaged)?, moves_of(&game));
        if change.from != line.ply() {
            return Err(ClubRule::PlanOvertaken.into());
        } else if game.info.rules.days.is_none() || game.status.ending.is_some() || line.turn() == side {
            return Err(ClubRule::NothingToPlan.into());
        }
        let fits = (2..=2 * MAX_MOVES).contains(&change.moves.len()) && change.moves.len().is_multiple_of(2);
        // Castling has two spellings, and the game stores one.
        let spell =
            |&code: &MoveCode| line.spelling_at(line.ply(), code).filter(|&code| fits && line.play(code).is_some());
        let wanted = change.moves.iter().map(spell).collect::<Option<Vec<_>>>().filter(|_| fits);
        let wanted = wanted.ok_or(ClubRule::PlannedLine { most: MAX_MOVES })?;

        let mut transaction = self.store.begin_write().await?;
        accounts::lock_existing(&mut transaction, member.id).await?;
        let mut kept = 0;
        for known in lines_of(&mut *transaction, id).await?.iter().filter(|known| known.user == member.id) {
            match known.rest(&played) {
                Some(rest) if change.is_wanted && rest.starts_with(&wanted) => return Ok(()),
                Some(rest) if are_branches(rest, &wanted) || !change.is_wanted && rest != wanted => kept += 1,
                _ => remove(&mut transaction, id, known).await?,
            }
        }
        if change.is_wanted {
            if kept >= MAX_LINES {
                return Err(Error::Full(MAX_LINES as i64, Resource::PlannedLines));
            }
            let add =
                sqlx::query("INSERT INTO planned_lines (game_id, user_id, moves, next_ply) VALUES ($1, $2, $3, $4)");
            let add = add.bind(id.as_str()).bind(member.id.0).bind(as_text(&[played, wanted].concat()));
            add.bind(change.from.0 as i64).execute(&mut *transaction).await?;
            // The opponent may have moved since the game was read.
            self.outbox.publish(&mut transaction, SLOW_GAME_CHANGED, id).await?;
        }
        Ok(self.outbox.commit(transaction).await?)
    }

    /// Drops the lines that the game has left, and plays the next move of another. True if the game has
    /// changed since it was read. No `mover` means that it is over.
    pub(super) async fn play_planned_move(
        &self,
        game: &GameView,
        turn: Side,
        mover: Option<UserId>,
    ) -> Result<bool, Error> {
        let (id, played) = (game.info.id, moves_of(game));
        let lines = lines_of(self.db(), id).await?;
        if lines.is_empty() {
            return Ok(false);
        }
        // A line may have been added for a later position. The change that led there brings the game here again.
        if moves_of(&self.games.stored(id).await?.view()) != played {
            return Ok(true);
        }
        let mut transaction = self.store.begin_write().await?;
        for line in lines.iter().filter(|line| mover.is_none() || line.rest(&played).is_none()) {
            remove(&mut transaction, id, line).await?;
        }
        let advance = sqlx::query("UPDATE planned_lines SET next_ply = $2 WHERE game_id = $1 AND next_ply < $2");
        advance.bind(id.as_str()).bind(played.len() as i64).execute(&mut *transaction).await?;
        transaction.commit().await?;

        let answer = lines.iter().filter(|line| Some(line.user) == mover).find_map(|line| line.rest(&played));
        let Some(&[uci, ..]) = answer else { return Ok(false) };
        let action = Action::Move { ply: Ply(played.len()), uci, lag: Lag::default() };
        match self.games.live(id).await?.send(Command::Act(turn, action)).await {
            // The game has changed meanwhile, which brings it here again.
            Ok(()) | Err(Error::Refused(_)) => Ok(true),
            Err(failure) => Err(failure),
        }
    }
}
