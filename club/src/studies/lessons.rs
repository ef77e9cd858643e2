//! Studies and puzzles that a coach sets for a group, and who has done what of them.

use std::collections::HashMap;

use kempelen_analysis::tactics::Motif;
use kempelen_game::{Timestamp, UserId};
use kempelen_learning::lessons::{Achievement, Lesson, LessonRequest, Lessons, Pupil};
use kempelen_learning::puzzles::Attempt;
use kempelen_learning::study::Right;

use super::following::Signal;
use super::{Studies, access, chapters, sharing};
use crate::store::from_row;
use crate::training::read_ids;
use crate::{Error, LearningRule, Member, Missing, Resource, accounts, time};

const MAX_PUZZLES: usize = 24;
/// Two a week through a season.
const MAX_LESSONS_EACH: i64 = 100;

pub struct LessonRecord {
    id: i64,
    group_name: String,
    study_id: Option<i64>,
    study_name: Option<String>,
    motif: Option<String>,
    pub puzzles: String,
    set_at: i64,
    coach: i64,
}

from_row!(LessonRecord { id, group_name, study_id, study_name, motif, puzzles, set_at, coach });

impl LessonRecord {
    pub fn title(&self) -> String {
        let motif = self.motif.as_deref().and_then(Motif::of_theme);
        self.study_name
            .clone()
            .unwrap_or_else(|| format!("Puzzles: {}", motif.map_or("mixed", Motif::name).to_lowercase()))
    }
}

impl Studies {
    pub async fn lessons(&self, member: &Member) -> Result<Lessons, Error> {
        let mut lessons = Lessons { groups: sharing::groups_for(self.db(), Some(member)).await?, ..Lessons::default() };
        for record in self.lessons_of(member).await? {
            match (record.coach == member.id.0, member.require_organiser()) {
                (true, Ok(())) => lessons.set.push(self.describe(record, None).await?),
                (true, Err(_)) => {}
                (false, _) => lessons.to_do.push(self.describe(record, Some(member.id)).await?),
            }
        }
        Ok(lessons)
    }

    pub async fn change_lessons(&self, coach: &Member, request: LessonRequest) -> Result<(), Error> {
        coach.require_organiser()?;
        let (nonce, group, study, motif, puzzles) = match request {
            LessonRequest::Remove { lesson } => {
                let remove =
                    sqlx::query("DELETE FROM lessons WHERE id = $1 AND coach = $2").bind(lesson).bind(coach.id.0);
                return Ok(remove.execute(&mut *self.store.writer().await?).await.map(drop)?);
            }
            LessonRequest::SetStudy { nonce, group, study } => (nonce, group, Some(study), None, Vec::new()),
            LessonRequest::SetPuzzles { nonce, group, motif, rating, count } => {
                let puzzles = self.pick_puzzles(coach, &group, motif, rating, count).await?;
                (nonce, group, None, motif, puzzles)
            }
        };
        let mut transaction = self.store.begin_write().await?;
        accounts::lock_existing(&mut transaction, coach.id).await?;
        sharing::require_group(&mut transaction, coach, &group).await?;
        if let Some(study) = study {
            access::lock(&mut transaction, coach, study, Right::Own).await?;
            let share = sqlx::query(
                "INSERT INTO study_groups (study_id, group_name, can_edit) VALUES ($1, $2, 0) ON CONFLICT DO NOTHING",
            );
            share.bind(study).bind(&group).execute(&mut *transaction).await?;
        }
        let add = sqlx::query(
            "INSERT INTO lessons (coach, nonce, group_name, study_id, motif, puzzles, set_at) SELECT $1, $2, $3, $4, $5, $6, $7
             WHERE NOT EXISTS (SELECT 1 FROM lessons WHERE study_id = $4 AND group_name = $3) ON CONFLICT DO NOTHING",
        );
        let add =
            add.bind(coach.id.0).bind(nonce).bind(&group).bind(study).bind(motif.map(|motif| motif.theme().to_owned()));
        add.bind(puzzles.iter().map(i64::to_string).collect::<Vec<_>>().join(","))
            .bind(time::wall().0)
            .execute(&mut *transaction)
            .await?;
        let count = sqlx::query_scalar("SELECT COUNT(*) FROM lessons WHERE coach = $1").bind(coach.id.0);
        if MAX_LESSONS_EACH < count.fetch_one(&mut *transaction).await? {
            return Err(Error::Full(MAX_LESSONS_EACH, Resource::Lessons));
        }
        Ok(self.commit_and_tell(transaction, study.unwrap_or(0), vec![Signal::Changed]).await?)
    }

    pub(super) async fn lesson(&self, member: &Member, id: i64) -> Result<LessonRecord, Error> {
        self.lessons_of(member)
            .await?
            .into_iter()
            .find(|lesson| lesson.id == id)
            .ok_or(Error::NotFound(Missing::Lesson))
    }

    /// None that the coach has set for this group before.
    async fn pick_puzzles(
        &self,
        coach: &Member,
        group: &str,
        motif: Option<Motif>,
        rating: u16,
        count: usize,
    ) -> Result<Vec<i64>, Error> {
        if !(1..=MAX_PUZZLES).contains(&count) {
            return Err(LearningRule::LessonSize { most: MAX_PUZZLES }.into());
        }
        let mut earlier = Vec::new();
        for lesson in self.lessons_of(coach).await?.iter().filter(|lesson| lesson.group_name == group) {
            earlier.extend(read_ids(&lesson.puzzles)?);
        }
        let puzzles = self.training.pick(motif, rating, count, earlier).await?;
        if puzzles.is_empty() { Err(LearningRule::NoPuzzles.into()) } else { Ok(puzzles) }
    }

    /// Those that the member has set or been set, the latest first.
    async fn lessons_of(&self, member: &Member) -> sqlx::Result<Vec<LessonRecord>> {
        let lessons = sqlx::query_as(
            "SELECT lessons.*, studies.name AS study_name FROM lessons LEFT JOIN studies ON studies.id = study_id
             WHERE coach = $1 OR group_name IN (SELECT name FROM member_groups WHERE user_id = $1) ORDER BY lessons.id DESC LIMIT $2",
        );
        lessons.bind(member.id.0).bind(2 * MAX_LESSONS_EACH).fetch_all(self.db()).await
    }

    /// With the results of one pupil, or of all.
    async fn describe(&self, record: LessonRecord, pupil: Option<UserId>) -> Result<Lesson, Error> {
        let (items, path, results) = match record.study_id {
            Some(study) => {
                let items = chapters::cards(self.db(), study, None)
                    .await?
                    .into_iter()
                    .map(|chapter| (chapter.id, chapter.name));
                (items.collect::<Vec<_>>(), format!("/studies/{study}"), self.chapter_results(study).await?)
            }
            None => {
                let puzzles = read_ids(&record.puzzles)?;
                let achievement = |attempt| {
                    if attempt == Attempt::Solved { Achievement::Done { mistakes: 0 } } else { Achievement::Failed }
                };
                let results = self
                    .training
                    .first_attempts(&puzzles)
                    .await?
                    .into_iter()
                    .map(|(key, attempt)| (key, achievement(attempt)));
                let items = puzzles.into_iter().zip(1..).map(|(id, number)| (id, format!("Puzzle {number}")));
                (items.collect(), format!("/puzzles?list={}", record.puzzles), results.collect())
            }
        };
        let pupils = sqlx::query_as(
            "SELECT id, COALESCE(NULLIF(real_name, ''), users.name) FROM member_groups JOIN users ON id = user_id
             WHERE member_groups.name = $1 AND id <> $2 AND $3 IN (0, id) ORDER BY 2",
        );
        let pupils = pupils.bind(&record.group_name).bind(record.coach).bind(pupil.map_or(0, |user| user.0));
        let pupil = |(user, name): (i64, String)| Pupil {
            name,
            results: items.iter().map(|&(item, _)| results.get(&(user, item)).copied()).collect(),
        };
        Ok(Lesson {
            id: record.id,
            title: record.title(),
            pupils: pupils.fetch_all(self.db()).await?.into_iter().map(pupil).collect(),
            items: items.into_iter().map(|(_, name)| name).collect(),
            group: record.group_name,
            set_at: Timestamp(record.set_at),
            path,
        })
    }

    /// By member and chapter.
    async fn chapter_results(&self, study: i64) -> sqlx::Result<HashMap<(i64, i64), Achievement>> {
        let rows = sqlx::query_as(
            "SELECT user_id, id, mistakes, game_id FROM chapter_results JOIN chapters ON id = chapter_id WHERE study_id = $1",
        );
        let read = |(user, chapter, mistakes, game): (i64, i64, i64, Option<String>)| {
            let game = game.and_then(|game| game.parse().ok());
            (
                (user, chapter),
                game.map_or(Achievement::Done { mistakes: mistakes as u32 }, |game| Achievement::Played { game }),
            )
        };
        Ok(rows.bind(study).fetch_all(self.db()).await?.into_iter().map(read).collect())
    }
}
