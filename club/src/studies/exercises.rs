//! What a member has done of a study's chapters.

use kempelen_archive::write_position;
use kempelen_game::engines::EngineChoice;
use kempelen_game::{GameId, Terms};

use super::Studies;
use super::chapters::{self, ChapterRecord, read_game};
use crate::{Error, Member, Missing, accounts};

impl Studies {
    /// Only the first time counts.
    pub async fn finish_chapter(&self, member: &Member, study: i64, chapter: i64, mistakes: u32) -> Result<(), Error> {
        self.open(&member.into(), study).await?;
        self.record_result(member, study, chapter, mistakes, None).await
    }

    /// Starts a casual game from the chapter's first position.
    pub async fn play_out(
        &self,
        member: &Member,
        study: i64,
        chapter: i64,
        engine: EngineChoice,
    ) -> Result<GameId, Error> {
        self.open(&member.into(), study).await?;
        let card = chapters::cards(self.db(), study, None).await?.into_iter().find(|card| card.id == chapter);
        let (side, record) = (
            card.ok_or(Error::NotFound(Missing::Chapter))?.side,
            ChapterRecord::load(self.db(), study, chapter).await?,
        );
        let game = self.archive.read(member.into(), move || read_game(&record.pgn)).await??;
        let terms = Terms {
            side: Some(side),
            fen: Some(write_position(game.start())),
            chess960: game.is_chess960(),
            ..Terms::default()
        };
        let id = self.games.play_engine(member, engine, terms).await?;
        self.record_result(member, study, chapter, 0, Some(id)).await.map(|()| id)
    }

    async fn record_result(
        &self,
        member: &Member,
        study: i64,
        chapter: i64,
        mistakes: u32,
        game: Option<GameId>,
    ) -> Result<(), Error> {
        let mut transaction = self.store.begin_write().await?;
        accounts::lock_existing(&mut transaction, member.id).await?;
        let record = sqlx::query(
            "INSERT INTO chapter_results (chapter_id, user_id, mistakes, game_id)
             SELECT id, $3, $4, $5 FROM chapters WHERE id = $1 AND study_id = $2 ON CONFLICT DO NOTHING",
        );
        let record = record.bind(chapter).bind(study).bind(member.id.0).bind(i64::from(mistakes));
        record.bind(game.map(|game| game.to_string())).execute(&mut *transaction).await?;
        Ok(transaction.commit().await?)
    }
}
