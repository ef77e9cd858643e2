//! Keeps tournaments and their games in step.

use std::sync::Arc;
use std::time::Duration;

use kempelen_game::tournaments::{Format, TournamentGame, TournamentId};
use kempelen_game::{BoardId, BySide, GameId, Millis, Odds, Rules, Side, Terms};
use sqlx::AssertSqlSafe;

use super::event::{Event, GameReport, Observed, Pairing, Played};
use super::{Author, Tournaments};
use crate::games::{Entrant, Origin, require_room_for_a_game, terms};
use crate::{Error, accounts, time};

const TICK: Duration = Duration::from_secs(2);
/// After a start, players get so long to reconnect before anyone is paired.
const RECONNECTION: Millis = Millis::seconds(8);
/// Black's share of the time in Armageddon, in fifths.
const ARMAGEDDON_FIFTHS: i64 = 4;

/// Work for a tournament or an entrant that has since been removed is done.
pub fn unless_gone(error: Error) -> Result<(), Error> {
    if matches!(error, Error::NotFound(_)) { Ok(()) } else { Err(error) }
}

fn quoted(games: &[GameId]) -> String {
    games.iter().map(|game| format!("'{game}'")).collect::<Vec<_>>().join(", ")
}

impl Tournaments {
    /// A tournament keeps its hour whatever outage there has been, so it has no stored timer.
    pub(crate) fn start(self: &Arc<Self>) {
        let (service, begins) = (self.clone(), time::steady() + RECONNECTION);
        self.tasks.spawn(async move {
            time::sleep_until(Some(begins)).await;
            service.tasks.every(TICK, "move tournaments on", &service, Self::advance_due);
        });
    }

    async fn advance_due(self: Arc<Self>) -> Result<(), Error> {
        let due = sqlx::query_scalar("SELECT id FROM tournaments WHERE due_at <= $1").bind(time::wall().0);
        self.advance_each(due.fetch_all(self.db()).await?).await
    }

    /// One that fails holds up no other.
    async fn advance_each(&self, ids: Vec<i64>) -> Result<(), Error> {
        let mut outcome = Ok(());
        for id in ids {
            outcome = outcome.and(self.advance(TournamentId(id)).await.or_else(unless_gone));
        }
        outcome
    }

    pub(super) async fn follow_games(self: Arc<Self>, games: Vec<GameId>) -> Result<(), Error> {
        // An arena that is under way looks for itself at every tick, which spares it a change for each game.
        let query = format!(
            "SELECT DISTINCT pairings.tournament_id FROM pairings JOIN games ON games.id = game_id WHERE game_id IN ({})
             AND (reason = 'voided' OR games.tournament_id IS NULL OR tournament_round IS NOT NULL)",
            quoted(&games)
        );
        self.advance_each(sqlx::query_scalar(AssertSqlSafe(query)).fetch_all(self.db()).await?).await
    }

    pub(super) async fn follow_board_games(self: Arc<Self>, games: Vec<GameId>) -> Result<(), Error> {
        let query = format!(
            "SELECT DISTINCT pairings.tournament_id FROM pairings JOIN games ON board_id = robot_board
             WHERE games.id IN ({}) AND game_id IS NULL AND outcome IS NULL ORDER BY pairings.tournament_id",
            quoted(&games)
        );
        self.advance_each(sqlx::query_scalar(AssertSqlSafe(query)).fetch_all(self.db()).await?).await
    }

    pub(super) async fn advance(&self, id: TournamentId) -> Result<(), Error> {
        let mut observed = Observed { now: time::wall(), online: self.notices.online(), ..Observed::default() };
        let ended = sqlx::query_as(
            "SELECT game_id, finished_at FROM pairings JOIN games ON games.id = game_id
             WHERE pairings.tournament_id = $1 AND overruled = 0 AND finished_at IS NOT NULL
             AND (outcome IS NULL OR reason = 'voided' AND outcome IN ('white_wins', 'draw', 'black_wins'))",
        );
        let ended: Vec<(String, i64)> = ended.bind(id.0).fetch_all(self.db()).await?;
        for (game, ended_at) in ended.into_iter().filter_map(|(game, at)| Some((game.parse().ok()?, at))) {
            let view = self.games.stored(game).await?.view();
            let played = Played {
                plies: view.moves.len(),
                berserk: view.info.rules.berserk(),
                ended_at: kempelen_game::Timestamp(ended_at),
            };
            observed.endings.extend(view.status.ending.map(|ending| GameReport { game, ending, played }));
        }
        let on_boards = sqlx::query_as(
            "SELECT board_id, id FROM games WHERE finished_at IS NULL AND on_board = 1 AND seated_side = 'both'
             AND board_id IN (SELECT robot_board FROM pairings WHERE robot_board IS NOT NULL AND tournament_id = $1)
             AND NOT EXISTS (SELECT 1 FROM pairings WHERE game_id = games.id)",
        );
        let on_boards: Vec<(i64, String)> = on_boards.bind(id.0).fetch_all(self.db()).await?;
        observed
            .board_games
            .extend(on_boards.into_iter().filter_map(|(board, game)| Some((BoardId(board), game.parse().ok()?))));
        let advance = move |event: &mut Event| {
            event.advance(&observed);
            Ok(())
        };
        self.change(id, Author::SITE, advance).await.map(drop)
    }

    /// Each in a transaction of its own, so that the moves of other games go between.
    pub(super) async fn make_games(self: Arc<Self>, mut ids: Vec<TournamentId>) -> Result<(), Error> {
        ids.dedup();
        for id in ids {
            let unmade = sqlx::query_scalar(
                "SELECT id FROM pairings WHERE tournament_id = $1 AND outcome IS NULL AND game_id IS NOT NULL
                 AND NOT EXISTS (SELECT 1 FROM games WHERE games.id = game_id)",
            );
            let unmade: Vec<i64> = unmade.bind(id.0).fetch_all(self.db()).await?;
            if !unmade.is_empty() {
                let shown = self.current(id).await?;
                for pairing in shown.event.pairings.iter().filter(|pairing| unmade.contains(&pairing.id)) {
                    self.make_game(&shown.event, pairing).await?;
                }
            }
        }
        Ok(())
    }

    async fn make_game(&self, event: &Event, pairing: &Pairing) -> Result<(), Error> {
        let Some((game, players)) = pairing.game.zip(pairing.players()) else { return Ok(()) };
        let members = BySide::from_fn(|side| event.entrant(players[side]).ok().and_then(|it| it.person.member.clone()));
        let mut transaction = self.store.begin_write().await?;
        accounts::lock(&mut transaction, Side::BOTH.into_iter().filter_map(|side| Some(members[side].as_ref()?.0)))
            .await?;
        let is_wanted = sqlx::query(
            "SELECT 1 FROM pairings WHERE game_id = $1 AND outcome IS NULL AND NOT EXISTS (SELECT 1 FROM games WHERE id = $1)",
        );
        if is_wanted.bind(game.as_str()).fetch_optional(&mut *transaction).await?.is_none() {
            return Ok(());
        }
        let mut entrants = BySide::default();
        for side in Side::BOTH {
            let Some((id, name)) = members[side].clone() else { continue };
            let is_active = accounts::require_active(&mut *transaction, id).await;
            match is_active.and(require_room_for_a_game(&mut *transaction, id, false).await) {
                Ok(()) => entrants[side] = Some(Entrant::Member { id, name }),
                Err(Error::Suspended | Error::Deleted | Error::Full(..)) => {}
                Err(failure) => return Err(failure),
            }
        }
        if let BySide { white: Some(white), black: Some(black) } = entrants {
            let (entrants, rules) = (BySide { white, black }, rules(event, pairing));
            self.games.create(&mut transaction, Origin::Tournament(game), entrants, rules, None).await?;
            return Ok(self.outbox.commit(transaction).await?);
        }
        transaction.rollback().await?;
        let can_play = BySide::from_fn(|side| entrants[side].is_some());
        let give_up = move |event: &mut Event| {
            event.give_up_game(game, can_play, time::wall());
            Ok(())
        };
        self.change(event.id, Author::SITE, give_up).await.map(drop)
    }
}

fn rules(event: &Event, pairing: &Pairing) -> Rules {
    let (settings, is_arena) = (&event.settings, event.settings.format == Format::Arena);
    let terms = Terms { time_control: settings.time_control, chess960: settings.chess960, ..Terms::default() };
    let black_clock = settings.time_control.map(|control| Millis(control.start().0 * ARMAGEDDON_FIFTHS / 5));
    let odds = black_clock.filter(|_| event.is_armageddon(pairing)).map(|clock| Odds { side: Side::Black, clock });
    let allows_berserk =
        is_arena && settings.allows_berserk && settings.time_control.is_some_and(|it| it.base() > Millis::ZERO);
    let tournament = TournamentGame {
        id: event.id,
        name: settings.name.clone(),
        round: (!is_arena).then_some(pairing.round),
        berserk: allows_berserk.then(BySide::default),
    };
    Rules {
        rated: settings.rated && odds.is_none(),
        odds,
        tournament: Some(tournament),
        ..terms::rules(&terms, Side::White)
    }
}
