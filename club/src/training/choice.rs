//! Which puzzle comes next. A puzzle is seen only by those who may see its game at that moment.

use kempelen_analysis::tactics::Motif;
use kempelen_archive::view::Collection;
use kempelen_game::Millis;
use kempelen_learning::puzzles::{PuzzleCollection, PuzzleView, TrainerView, Wish};
use rand::Rng;
use sqlx::AssertSqlSafe;

use super::Training;
use super::attempts::{FIRST_RATING, standing};
use super::record::{PuzzleRecord, bit, read_ids};
use crate::games::OPENING;
use crate::store::id_list;

use crate::{Error, LearningRule, Missing, Principal, time};

/// Puzzles are drawn from this far around a rating.
const RATING_SPREAD: i64 = 100;
const DAILY_RATING: i64 = 1_500;
/// Of each query's puzzles, so many are looked at until one may be shown.
const CANDIDATES: usize = 8;

/// Conditions on the table of puzzles. They are made of numbers and checked ids, never of typed text.
struct Filter {
    conditions: Vec<String>,
    /// Few enough pass for all to be sorted.
    is_narrow: bool,
}

impl Filter {
    fn new(collections: &[Collection], motif: Option<Motif>, except: Vec<i64>) -> Filter {
        let visible =
            id_list(collections.iter().filter(|collection| collection.searchable).map(|collection| collection.id));
        let mut conditions = vec![
            format!("(collection IS NULL OR collection IN ({visible}))"),
            format!("id NOT IN ({})", id_list(except)),
        ];
        conditions.extend(motif.map(|motif| format!("motifs & {} <> 0", bit(motif))));
        Filter { conditions, is_narrow: false }
    }

    fn narrow(&mut self, condition: String) {
        self.conditions.push(condition);
        self.is_narrow = true;
    }
}

impl Training {
    /// A repeat that is due comes first, and then a new puzzle near the solver's rating.
    pub async fn trainer(&self, principal: &Principal, wish: &Wish) -> Result<TrainerView, Error> {
        self.games.require_no_rated_game(principal).await?;
        let unknown = |text: &str| Error::from(LearningRule::Wish(text.to_owned()));
        let motif = (!wish.theme.is_empty()).then(|| Motif::of_theme(&wish.theme).ok_or_else(|| unknown(&wish.theme)));
        let (collections, list) = (self.archive.collections(principal).await?, read_ids(&wish.list)?);
        let mut filter = Filter::new(&collections, motif.transpose()?, read_ids(&wish.seen)?);
        let (user, mut waiting_games) = (principal.user().map_or(0, |user| user.0), 0);
        if !list.is_empty() {
            filter.narrow(format!("id IN ({})", id_list(list.iter().copied())));
        } else if !wish.game.is_empty() {
            let (subject, is_waiting) = self.queue_asked(principal, &wish.game).await?;
            filter.narrow(format!("subject = '{subject}'"));
            waiting_games = is_waiting.into();
        } else if wish.from == "mine" {
            waiting_games = self.queue_games_of(principal.require_member()?.id).await?;
            let own = id_list(self.archive.own_collection(principal.require_member()?).await?);
            filter.narrow(format!(
                "(subject IN (SELECT game_id FROM game_insights WHERE user_id = {user}) OR collection IN ({own}))"
            ));
        } else if !wish.from.is_empty() {
            let collection = collections.iter().find(|it| it.searchable && it.id.to_string() == wish.from);
            let collection = collection.ok_or(Error::NotFound(Missing::Collection))?.id;
            filter.narrow(format!("collection = {collection}"));
            waiting_games = self.waiting_in(collection).await?;
        }

        let rating = match principal.user() {
            Some(user) => Some(standing(self.db(), user).await?.0),
            None => None,
        };
        let target = rating.unwrap_or(FIRST_RATING) + rand::rng().random_range(-RATING_SPREAD..=RATING_SPREAD);
        let due = format!(
            "id IN (SELECT puzzle FROM puzzle_attempts WHERE user_id = {user} AND due_at <= {})",
            time::wall().0
        );
        let untried =
            format!("NOT EXISTS (SELECT 1 FROM puzzle_attempts WHERE user_id = {user} AND puzzle = puzzles.id)");
        let mut puzzle = self.first_shown(principal, self.select(&filter, &due, "id", CANDIDATES).await?, true).await?;
        if puzzle.is_none() {
            puzzle =
                self.first_shown(principal, self.nearest(&filter, &untried, target, CANDIDATES).await?, false).await?;
        }
        // A link to one puzzle or one game still works once that has been tried.
        if puzzle.is_none() && (list.len() == 1 || !wish.game.is_empty()) {
            puzzle = self.first_shown(principal, self.select(&filter, "1 = 1", "id", CANDIDATES).await?, false).await?;
        }
        let collections = collections.into_iter().filter(|it| it.searchable && !it.site && it.games > 0);
        let collections =
            collections.map(|it| PuzzleCollection { id: it.id, name: it.name, is_manageable: it.manageable }).collect();
        Ok(TrainerView { puzzle, rating: rating.map(|rating| rating as i32), waiting_games, collections })
    }

    /// The same for everyone, by the day in UTC.
    pub async fn daily(&self, principal: &Principal) -> Result<Option<PuzzleView>, Error> {
        match self.games.require_no_rated_game(principal).await {
            Err(Error::Forbidden(_)) => return Ok(None),
            allowed => allowed?,
        }
        let (day, filter) = (time::wall().0 / Millis::days(1).0, self.public_filter(None, Vec::new()).await?);
        let todays = self
            .select(&filter, &format!("id IN (SELECT puzzle FROM daily_puzzles WHERE day = {day})"), "id", 1)
            .await?;
        if let Some(puzzle) = self.first_shown(&Principal::Site, todays, false).await? {
            return Ok(Some(puzzle));
        }
        let mut fresh =
            self.nearest(&filter, "id NOT IN (SELECT puzzle FROM daily_puzzles)", DAILY_RATING, CANDIDATES).await?;
        if fresh.is_empty() {
            let longest_ago = "(SELECT MAX(day) FROM daily_puzzles WHERE puzzle = puzzles.id)";
            fresh = self.select(&filter, "id IN (SELECT puzzle FROM daily_puzzles)", longest_ago, CANDIDATES).await?;
        }
        let Some(puzzle) = self.first_shown(&Principal::Site, fresh, false).await? else { return Ok(None) };
        let choose = sqlx::query(
            "INSERT INTO daily_puzzles (day, puzzle) VALUES ($1, $2) ON CONFLICT (day) DO UPDATE SET puzzle = $2",
        );
        choose.bind(day).bind(puzzle.id).execute(&mut *self.store.writer().await?).await?;
        Ok(Some(puzzle))
    }

    /// Public puzzles for a lesson.
    pub(crate) async fn pick(
        &self,
        motif: Option<Motif>,
        rating: u16,
        count: usize,
        except: Vec<i64>,
    ) -> Result<Vec<i64>, Error> {
        let nearest = self.nearest(&self.public_filter(motif, except).await?, "1 = 1", rating.into(), count).await?;
        Ok(nearest.iter().map(|puzzle| puzzle.id).take(count).collect())
    }

    pub(crate) async fn puzzle(&self, principal: &Principal, id: i64) -> Result<Option<PuzzleView>, Error> {
        self.first_shown(principal, self.record(id).await?.into_iter().collect(), false).await
    }

    pub(super) async fn visible_puzzle(&self, principal: &Principal, id: i64) -> Result<Option<PuzzleRecord>, Error> {
        let Some(puzzle) = self.record(id).await? else { return Ok(None) };
        Ok(self.is_visible(principal, &puzzle).await?.then_some(puzzle))
    }

    async fn record(&self, id: i64) -> sqlx::Result<Option<PuzzleRecord>> {
        sqlx::query_as("SELECT * FROM puzzles WHERE id = $1").bind(id).fetch_optional(self.db()).await
    }

    async fn public_filter(&self, motif: Option<Motif>, except: Vec<i64>) -> Result<Filter, Error> {
        Ok(Filter::new(&self.archive.collections(&Principal::Site).await?, motif, except))
    }

    async fn select(&self, filter: &Filter, also: &str, order: &str, most: usize) -> sqlx::Result<Vec<PuzzleRecord>> {
        let query = format!(
            "SELECT * FROM puzzles WHERE {} AND {also} ORDER BY {order} LIMIT {most}",
            filter.conditions.join(" AND ")
        );
        sqlx::query_as(AssertSqlSafe(query)).persistent(false).fetch_all(self.db()).await
    }

    /// Among millions, the index is followed both ways from the rating.
    async fn nearest(&self, filter: &Filter, also: &str, rating: i64, most: usize) -> sqlx::Result<Vec<PuzzleRecord>> {
        if filter.is_narrow {
            return self.select(filter, also, &format!("ABS(rating - ({rating})), id"), most).await;
        }
        let mut found = self.select(filter, &format!("{also} AND rating >= {rating}"), "rating, id", most).await?;
        found
            .extend(self.select(filter, &format!("{also} AND rating < {rating}"), "rating DESC, id DESC", most).await?);
        found.sort_by_key(|puzzle| (puzzle.rating - rating).abs());
        Ok(found)
    }

    async fn first_shown(
        &self,
        principal: &Principal,
        candidates: Vec<PuzzleRecord>,
        is_repeat: bool,
    ) -> Result<Option<PuzzleView>, Error> {
        for puzzle in candidates {
            let Some(game) = puzzle.game() else { continue };
            let question = &kempelen_learning::main_line(&game).positions[1];
            let is_guarded = self.games.rated_game_at(question).await?.is_some_and(|ply| ply >= OPENING);
            if !is_guarded && self.is_visible(principal, &puzzle).await? {
                return Ok(Some(puzzle.view(&game, is_repeat)));
            }
        }
        Ok(None)
    }

    /// The puzzles of a game that has been deleted from the archive go when they are next come upon.
    async fn is_visible(&self, principal: &Principal, puzzle: &PuzzleRecord) -> Result<bool, Error> {
        let Some(subject) = &puzzle.subject else { return Ok(true) };
        let Some(id) = super::searches::archive_id(subject) else { return Ok(true) };
        match self.archive.whole_game(principal, id).await {
            Err(Error::NotFound(_)) if self.archive.filed_game(id).await?.is_none() => {
                let remove = sqlx::query("DELETE FROM puzzles WHERE subject = $1").bind(subject);
                remove.execute(&mut *self.store.writer().await?).await?;
                Ok(false)
            }
            Err(Error::NotFound(_)) => Ok(false),
            game => game.map(|_| true),
        }
    }
}
